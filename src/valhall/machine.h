/* The machine IR: Valhall instructions on the values of scalar/. compile.c lists the passes.
 *
 * Every value is a whole register. A 16-bit operand names its half by a swizzle, and a bool is all
 * zeros or all ones. A node's `srcs` are its opcode's sources, two for each pair of words, and then
 * what it stages. Until valhall_fix_operands, any of them may be a constant or an immediate. */
#ifndef HONE_VALHALL_MACHINE_H
#define HONE_VALHALL_MACHINE_H

#include "scalar/scalar.h"
#include "valhall/manifest.h"

typedef scalar_operand valhall_operand;

/* An operand's flags, of which the rest is its swizzle. */
enum {
    VALHALL_NEG = 2, /* on a '~' source, it inverts */
    VALHALL_ABS = 4,
    VALHALL_SIGN_FLAGS = VALHALL_NEG | VALHALL_ABS,
    VALHALL_SWIZZLE_SHIFT = 3
};

/* A discard writes it. What it may guard, and what looks at other threads, reads it. */
#define VALHALL_PRESENCE SCALAR_OWN_RESOURCE
#define VALHALL_RECENT_NODES 256
#define VALHALL_MOST_PRIVATE_BYTES (1 << 17)

typedef struct valhall_record {
    valhall_inst inst; /* its registers are filled in last */
    bool must_round;   /* a narrowing that RelaxedPrecision does not excuse, */
    bool is_exact;     /* and that must round on its own */
    bool is_paired;    /* it fills both halves */
} valhall_record;

/* What the programs of a shader share. */
typedef struct valhall_shader {
    opt_context *opt;
    const lower_shader *source;
    valhall_manifest *manifest;
    UTIL_VEC(valhall_uniform) words;   /* that the code wants among the uniforms */
    uint64_t *promoted;                /* the loads that those stand in for, by lower_inst.index */
    uint64_t placed[VALHALL_UNIFORMS]; /* the valhall_key_of what each uniform holds */
    bool has_fence;
} valhall_shader;

typedef struct valhall_program {
    scalar_shader core;
    valhall_shader *shader;
    scalar_node *recent[VALHALL_RECENT_NODES];
    uint32_t far_base; /* the value that spills last counted from, and its address */
    valhall_operand far_address[2];
} valhall_program;

static inline valhall_record *valhall_record_of(const scalar_node *node)
{
    return scalar_inst_of(node);
}

static inline valhall_inst *valhall_inst_of(const scalar_node *node)
{
    return &valhall_record_of(node)->inst;
}

/* The node behind the operand, if it has this opcode. */
static inline scalar_node *valhall_def(const valhall_program *p, valhall_operand x, unsigned op)
{
    scalar_node *def = scalar_def_of(&p->core, x);
    return def && valhall_inst_of(def)->op == op ? def : NULL;
}

static inline unsigned valhall_swizzle_of(valhall_operand x)
{
    return x.flags >> VALHALL_SWIZZLE_SHIFT;
}

static inline valhall_operand valhall_swizzled(valhall_operand x, unsigned swizzle)
{
    x.flags = (x.flags & VALHALL_SIGN_FLAGS) | swizzle << VALHALL_SWIZZLE_SHIFT;
    return x;
}

static inline valhall_operand valhall_bare(valhall_operand x)
{
    x.flags = 0;
    return x;
}

static inline valhall_operand valhall_immediate(uint32_t bits)
{
    return (valhall_operand){bits, SCALAR_IMMEDIATE, 0, 1};
}

/* A uniform, an entry of the table or a special value. With VALHALL_REGISTER as its kind, it is one
 * of the shader's `words` that has no place yet. */
static inline valhall_operand valhall_constant(unsigned kind, unsigned index)
{
    return (valhall_operand){kind << 8 | index, SCALAR_CONSTANT, 0, 1};
}

#define SPECIAL(name, word) valhall_constant(VALHALL_SPECIAL, VALHALL_##name + (word))

static inline uint64_t valhall_key_of(valhall_operand x)
{
    return (uint64_t)x.kind << 32 | x.value;
}

static inline bool valhall_is_zero(valhall_operand x)
{
    return x.kind == SCALAR_IMMEDIATE && !x.value;
}

/* Two for a pair of words. */
static inline unsigned valhall_operands_of(const valhall_inst *inst, unsigned source)
{
    return 1 + (inst->type % 4 == VALHALL_64 || valhall_opcodes[inst->op].sources[source] == 'a');
}

/* A value for valhall_inst.fields. */
#define FIELD(name, value)                                                                         \
    ((uint64_t)(value) << valhall_fields[VALHALL_FIELD_##name].first &                             \
     valhall_field_mask(VALHALL_FIELD_##name))

/* Building (machine.c). Nodes are appended to the cursor. C leaves the order of arguments open, so
 * two calls that build are never arguments of one call. */

/* In no list yet. What the opcode cannot take of an operand's flags is worked out first. */
scalar_node *valhall_node(valhall_program *p, valhall_inst inst, const valhall_operand *srcs);
/* Arithmetic, unless an equal node nearby serves. A type of 16 bits gives a 16-bit operand. */
valhall_operand valhall_alu(valhall_program *p, unsigned op, unsigned type, uint64_t fields,
                            const valhall_operand *srcs);
#define ALU(p, op, type, fields, ...)                                                              \
    valhall_alu(p, VALHALL_##op, type, fields, (valhall_operand[4]){__VA_ARGS__})
#define OP(p, op, ...) ALU(p, op, VALHALL_32, 0, __VA_ARGS__)
/* With no flags left. A 16-bit operand ends up in the low half. */
valhall_operand valhall_plain(valhall_program *p, valhall_operand x);
valhall_operand valhall_copy(scalar_shader *core, valhall_operand source, bool is_typed);
bool valhall_takes_operand(const valhall_inst *inst, unsigned source, valhall_operand x);
/* Whether it reads other threads, so that helpers must run as far as this. */
bool valhall_needs_helpers(const valhall_inst *inst);

extern const scalar_target valhall_target;

/* The passes, in their order. */

void valhall_describe_shader(valhall_shader *shader);
void valhall_promote_blocks(valhall_shader *shader);
/* What a lane of a promoted load reads. */
valhall_uniform valhall_word_of(const valhall_shader *shader, const lower_mem *mem, unsigned lane);
/* The word, which is added to the shader's if it is new. */
valhall_operand valhall_word(valhall_shader *shader, valhall_uniform word);
/* Of a vertex shader, the position program or the other. False if that one has nothing to do. */
bool valhall_select(valhall_program *p, bool is_varying_program);
void valhall_fuse_invert(valhall_program *p);
void valhall_pair_halves(valhall_program *p);
void valhall_fold_conversions(valhall_program *p);
void valhall_skip_helpers(valhall_program *p);
/* Finds immediates in the hardware's table, or room for them in their instructions. */
void valhall_use_table(valhall_program *p);
void valhall_place_uniforms(valhall_shader *shader, valhall_program *programs, unsigned count);
void valhall_fix_operands(valhall_program *p);

/* The operands of a node that compete for its two words of uniforms and constants (operands.c). */
typedef struct valhall_claims {
    valhall_operand *pair; /* a source whose two words are both constant, or NULL */
    valhall_operand *words[4];
    unsigned count;
} valhall_claims;

valhall_claims valhall_claims_of(const scalar_node *node);

/* Final code (layout.c, flow.c) */

typedef struct valhall_line {
    valhall_inst inst;
    const scalar_node *node; /* NULL for what the layout adds */
    uint32_t loc, origin;
    uint32_t target; /* of a BRANCHZ: a line */
    bool is_target;
} valhall_line;

typedef UTIL_VEC(valhall_line) valhall_lines;

valhall_lines valhall_lay_out(valhall_program *p);
/* Adds slots, waits, the helpers' end and last uses, and works out the branches' distances. */
valhall_lines valhall_add_flow(valhall_program *p, valhall_lines code);

#endif
