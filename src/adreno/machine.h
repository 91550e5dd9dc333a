/* a6xx instructions in the machine IR of scalar/. compile.c lists the passes.
 *
 * a0, a1, p0 and the shared registers are named directly, and the scheduler keeps their accesses in
 * order. Until a6xx_fix_operands, any source may be a constant or an immediate of 32 bits. */
#ifndef HONE_ADRENO_MACHINE_H
#define HONE_ADRENO_MACHINE_H

#include "adreno/manifest.h"
#include "scalar/scalar.h"

typedef scalar_node a6xx_node;
typedef scalar_nodes a6xx_nodes;
typedef scalar_block a6xx_block;

/* A kill must follow the last read (ir3_sched.c). */
#define A6XX_MEMORY_VARYINGS SCALAR_OWN_RESOURCE

/* A uniform buffer whose descriptor is known. An A6XX_UNIFORM operand is its index in the high half
 * and a word in the low half. */
typedef struct a6xx_uniform_block {
    uint32_t base, slot;
    uint32_t sure_bytes; /* it is at least this long, as every invocation reads that far */
    bool is_bindless;
} a6xx_uniform_block;

/* Part of a uniform block that the preamble copies to the constants. All are in words. */
typedef struct a6xx_range {
    uint32_t block, first, words, place;
} a6xx_range;

/* The uniform buffers that are not bindless. */
enum {
    A6XX_CONSTANT_DATA_SLOT,
    A6XX_PARAMETERS_SLOT
};

/* The blocks that every shader starts with. */
enum {
    A6XX_ENTRY_BLOCK, /* inputs and prefetches, then shps */
    A6XX_ELECT_BLOCK, /* getone */
    A6XX_PREAMBLE_BLOCK,
    A6XX_MAIN_BLOCK
};

typedef struct a6xx_line {
    a6xx_inst inst; /* a branch's offset is at first the index of a stretch */
    uint32_t loc;
    uint32_t stretch; /* that it came from, once they are joined */
    bool is_spill;
} a6xx_line;

typedef UTIL_VEC(a6xx_line) a6xx_lines;

typedef struct a6xx_shader {
    scalar_shader core; /* its anchor is the barycentrics, which prefetches want in r0.x */
    scalar_target target;
    const a6xx_gpu *gpu;
    util_arena *arena, *scratch;
    opt_context *opt;
    const lower_shader *source;
    a6xx_manifest *manifest;
    UTIL_VEC(a6xx_uniform_block) uniform_blocks;
    UTIL_VEC(a6xx_range) ranges;
    uint32_t const_words, const_limit;
    /* Finished code for the preamble, before and after the nodes of its block. */
    a6xx_lines preamble_head, preamble_tail;
    bool may_lack_descriptors; /* some uniform buffer is an element of an array */
    bool has_barrier;
    bool holds_varyings; /* some are read after the first block, so none is marked (ei) */
} a6xx_shader;

/* Until scalar_leave_ssa its result is the node's, and of its sources only the counts matter,
 * unless the node's `srcs` point at them. */
static inline a6xx_inst *a6xx_inst_of(const a6xx_node *node)
{
    return scalar_inst_of(node);
}

static inline a6xx_node *a6xx_def_of(const a6xx_shader *s, a6xx_operand operand)
{
    return scalar_def_of(&s->core, operand);
}

static inline a6xx_node *a6xx_append(a6xx_shader *s, a6xx_node *node)
{
    return scalar_append(&s->core, node);
}

static inline a6xx_operand a6xx_define(a6xx_shader *s, a6xx_node *node, unsigned lanes, bool half)
{
    return scalar_define(&s->core, node, lanes, half);
}

/* A texture instruction leaves the registers outside its mask alone. */
static inline bool a6xx_writes_lane(const a6xx_inst *inst, unsigned lane)
{
    return !inst->mask || (inst->mask >> lane & 1);
}

static inline a6xx_operand a6xx_immediate(uint32_t bits, bool half)
{
    return a6xx_operand_of(A6XX_IMMEDIATE, half ? bits & 0xffff : bits, half);
}

/* Building (machine.c). Nodes are appended to the cursor. */

void a6xx_shader_init(a6xx_shader *s, const a6xx_gpu *gpu, opt_context *opt);
/* In no list yet. Each of the first three sources is a scalar, unless the caller says otherwise. */
a6xx_node *a6xx_new_node(a6xx_shader *s, a6xx_op op, unsigned num_srcs, const a6xx_operand *srcs);
/* The lanes that a texture instruction or a prefetch writes. */
void a6xx_set_mask(a6xx_node *node, unsigned mask);
/* The result is as wide as the last source. Sources past the opcode's number are ignored. */
a6xx_operand a6xx_alu(a6xx_shader *s, a6xx_op op, a6xx_operand a, a6xx_operand b, a6xx_operand c);
a6xx_operand a6xx_convert(a6xx_shader *s, a6xx_type from, a6xx_type to, a6xx_operand source);
a6xx_operand a6xx_copy(a6xx_shader *s, a6xx_operand source);
/* To a0, a1 or a shared register. */
a6xx_node *a6xx_set_register(a6xx_shader *s, unsigned reg, a6xx_type type, a6xx_operand source);
/* Loads `lanes` words from the component `first` of the vec4 at `index`. */
a6xx_node *a6xx_load_uniform(a6xx_shader *s, a6xx_uniform_block block, a6xx_operand index,
                             unsigned first, unsigned lanes);
/* A finished copy. */
a6xx_inst a6xx_move_of(a6xx_operand to, a6xx_operand from);
/* The first of `words` words of the constant file, or UINT32_MAX if `spare` more would not fit. */
uint32_t a6xx_reserve_constants(a6xx_shader *s, uint32_t words, uint32_t alignment, uint32_t spare);

/* What scalar/ asks (target.c, print.c) */

scalar_target a6xx_target_of(const a6xx_gpu *gpu);
/* The most vec4 registers that the shader may take. */
unsigned a6xx_most_registers(const a6xx_shader *s);
void a6xx_print_node(const a6xx_node *node, util_text *text);

/* Adreno's own passes, in their order. */

void a6xx_select(a6xx_shader *s);
void a6xx_build_preamble(a6xx_shader *s);
void a6xx_fold_conversions(a6xx_shader *s);
/* Leaves out the lanes of vector results that scalar_remove_dead found unused. */
void a6xx_trim_results(a6xx_shader *s);
/* Gives the scalar ALU what is the same for a whole wave from its start. */
void a6xx_use_scalar_alu(a6xx_shader *s);
void a6xx_alias_colours(a6xx_shader *s);
void a6xx_fix_operands(a6xx_shader *s);
/* Adds the constants that the driver does not set, and the branches past the preamble. */
void a6xx_finish_preamble(a6xx_shader *s);
void a6xx_fill_branch_delays(a6xx_shader *s);

/* early_preamble.c */

/* Turns the preamble's nodes into finished code on shared registers. False, with nothing changed,
 * if the scalar ALU cannot run them all. */
bool a6xx_make_preamble_early(a6xx_shader *s);

/* alias.c */

/* Whether the lanes of its sources may lie anywhere, or be constants. */
bool a6xx_takes_aliases(const a6xx_shader *s, const a6xx_node *node);
/* Gives such a node the registers of its sources, after the aliases that those need. */
void a6xx_place_aliased(a6xx_shader *s, a6xx_node *node);

/* Final code (layout.c, legalize.c, statistics.c) */

/* Code that is entered only at its start, and falls into the next unless it ends in a jump. */
typedef UTIL_VEC(a6xx_lines) a6xx_stretches;

a6xx_stretches a6xx_lay_out(a6xx_shader *s);
a6xx_lines a6xx_legalize(a6xx_shader *s, const a6xx_stretches *stretches);

/* The waves that fit on a core, for a shader of this many vec4 registers. */
unsigned a6xx_waves(const a6xx_shader *s, unsigned registers);
unsigned a6xx_wave_size(const a6xx_shader *s, unsigned registers);
/* Roughly how many slots a result that needs (ss) or (sy) takes to arrive. */
unsigned a6xx_soft_latency(const a6xx_inst *inst, a6xx_operand dst, lower_stage stage);

#endif
