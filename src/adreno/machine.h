/* The machine IR: a6xx instructions in SSA, on scalar values. compile.c lists the passes.
 *
 * A vector result is a run of values, and a vector operand is a run of a node's `srcs`. a0, a1, p0
 * and the shared registers are named directly, and the scheduler keeps their accesses in order.
 * Until a6xx_fix_operands, any source may be a constant or an immediate of 32 bits. */
#ifndef HONE_ADRENO_MACHINE_H
#define HONE_ADRENO_MACHINE_H

#include "adreno/manifest.h"
#include "lower/lower.h"

typedef struct a6xx_block a6xx_block;

/* What accesses must stay in order with. */
enum {
    A6XX_MEMORY_GLOBAL = 1 << 0, /* buffers and images, which may alias */
    A6XX_MEMORY_SHARED = 1 << 1,
    A6XX_MEMORY_PRIVATE = 1 << 2,
    A6XX_MEMORY_SPILLS = 1 << 3,
    A6XX_MEMORY_VARYINGS = 1 << 4, /* a kill must follow the last read (ir3_sched.c) */
    A6XX_MEMORY_KINDS = 5
};

typedef struct a6xx_node {
    a6xx_inst inst; /* of its sources only the counts matter, unless `srcs` points at them */
    a6xx_operand *srcs;
    a6xx_block *block;
    uint32_t num_srcs;
    uint32_t loc;
    uint32_t mark;         /* free for any pass */
    uint8_t reads, writes; /* A6XX_MEMORY_ bits */
    bool is_pinned; /* it depends on where it runs, or is guarded, so it stays in its block */
    bool leaves;    /* a kill that must also branch to the end */
} a6xx_node;

typedef UTIL_VEC(a6xx_node *) a6xx_nodes;

struct a6xx_block {
    uint32_t index;
    a6xx_nodes phis; /* a source for each of `preds`; an undefined one is A6XX_NONE */
    a6xx_nodes nodes;
    a6xx_node *exit;     /* a conditional branch to succ[0], `end`, or NULL */
    a6xx_block *succ[2]; /* with two, neither has phis */
    UTIL_VEC(a6xx_block *) preds;
    a6xx_words live_in, live_out; /* from a6xx_find_liveness; a phi's sources are live out */
    uint32_t pred_index; /* its place among the preds of its successor, if it has just one */
    uint32_t loop_depth;
    uint32_t mark;
};

#define A6XX_GROUP_SLOTS 24

/* Values that must lie in consecutive registers. */
typedef struct a6xx_group {
    uint32_t slots[A6XX_GROUP_SLOTS]; /* 0 is vacant */
    uint8_t first, end;
} a6xx_group;

typedef struct a6xx_value {
    a6xx_node *def;
    uint32_t uses; /* as of a6xx_remove_dead */
    uint32_t group;
    uint8_t slot, reg;
    bool is_half;
    bool is_spill_temporary;
} a6xx_value;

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

#define A6XX_RANGE_WORDS 16 /* Mesa copies in these units, from and to multiples of them */

/* The register for an invocation's share counts to 255, in 512 bytes (MEMSIZEPERITEM, a6xx.xml). */
#define A6XX_MOST_PRIVATE_BYTES (255 * 512)

/* The blocks that every shader starts with. */
enum {
    A6XX_ENTRY_BLOCK, /* inputs and prefetches, then shps */
    A6XX_ELECT_BLOCK, /* getone */
    A6XX_PREAMBLE_BLOCK,
    A6XX_MAIN_BLOCK
};

typedef struct a6xx_shader {
    util_arena *arena, *scratch;
    opt_context *opt;
    const lower_shader *source;
    a6xx_manifest *manifest;
    UTIL_VEC(a6xx_block *) blocks;
    UTIL_VEC(a6xx_value) values; /* 0 is none */
    UTIL_VEC(a6xx_group) groups; /* likewise */
    UTIL_VEC(a6xx_uniform_block) uniform_blocks;
    UTIL_VEC(a6xx_range) ranges;
    uint32_t const_words, const_limit;
    uint32_t pixel_ij; /* the value that must be in r0.x for the prefetches, or 0 */
    bool has_barrier;
    bool holds_varyings; /* some are read after the first block, so none is marked (ei) */

    /* Where new nodes go. */
    a6xx_block *cursor;
    uint32_t loc;
} a6xx_shader;

#define a6xx_for_block(block, s) IR_FOR_EACH(a6xx_block, block, (s)->blocks)
#define a6xx_for_node(node, nodes) IR_FOR_EACH(a6xx_node, node, nodes)
#define a6xx_for_src(src, node)                                                                    \
    for (a6xx_operand * (src) = (node)->srcs; (src) != (node)->srcs + (node)->num_srcs; (src)++)

static inline a6xx_value *a6xx_value_of(const a6xx_shader *s, uint32_t value)
{
    return &s->values.data[value];
}

/* NULL unless the operand is a value. */
static inline a6xx_node *a6xx_def_of(const a6xx_shader *s, a6xx_operand operand)
{
    return operand.kind == A6XX_VALUE ? s->values.data[operand.value].def : NULL;
}

static inline unsigned a6xx_num_results(const a6xx_node *node)
{
    return node->inst.dst.kind == A6XX_VALUE ? node->inst.dst.count : 0;
}

/* A texture instruction leaves the registers outside its mask alone. */
static inline bool a6xx_writes_lane(const a6xx_inst *inst, unsigned lane)
{
    return !inst->mask || (inst->mask >> lane & 1);
}

static inline a6xx_operand a6xx_lane(a6xx_operand vector, unsigned lane)
{
    return (a6xx_operand){vector.value + lane, vector.kind, vector.flags, 1};
}

static inline a6xx_operand a6xx_immediate(uint32_t bits, bool half)
{
    return a6xx_operand_of(A6XX_IMMEDIATE, half ? bits & 0xffff : bits, half);
}

/* In half registers. */
static inline unsigned a6xx_size_of(const a6xx_shader *s, uint32_t value)
{
    return s->values.data[value].is_half ? 1 : 2;
}

static inline bool a6xx_is_copy(const a6xx_node *node)
{
    return node->inst.op == A6XX_MOV && node->inst.type == node->inst.src_type &&
           node->inst.dst.kind == A6XX_VALUE;
}

static inline bool a6xx_is_constant(a6xx_operand operand)
{
    return operand.kind == A6XX_CONST || operand.kind == A6XX_IMMEDIATE ||
           operand.kind == A6XX_UNIFORM;
}

/* Building (machine.c). Nodes are appended to the cursor. */

void a6xx_shader_init(a6xx_shader *s, opt_context *opt);
a6xx_block *a6xx_new_block(a6xx_shader *s);
void a6xx_link(a6xx_shader *s, a6xx_block *from, a6xx_block *to);
/* Makes the block the cursor, and empties it for a pass that appends back what stays. */
a6xx_nodes a6xx_take_nodes(a6xx_shader *s, a6xx_block *block);
a6xx_node *a6xx_append(a6xx_shader *s, a6xx_node *node);
/* In no list yet. Each of the first three sources is a scalar, unless the caller says otherwise. */
a6xx_node *a6xx_new_node(a6xx_shader *s, a6xx_op op, unsigned num_srcs, const a6xx_operand *srcs);
a6xx_operand a6xx_define(a6xx_shader *s, a6xx_node *node, unsigned lanes, bool half);
/* The result is as wide as the last source. Sources past the opcode's number are ignored. */
a6xx_operand a6xx_alu(a6xx_shader *s, a6xx_op op, a6xx_operand a, a6xx_operand b, a6xx_operand c);
a6xx_operand a6xx_convert(a6xx_shader *s, a6xx_type from, a6xx_type to, a6xx_operand source);
a6xx_operand a6xx_copy(a6xx_shader *s, a6xx_operand source);
/* To a0, a1 or a shared register. */
a6xx_node *a6xx_set_register(a6xx_shader *s, unsigned reg, a6xx_type type, a6xx_operand source);
/* Loads `lanes` words from the component `first` of the vec4 at `index`. */
a6xx_node *a6xx_load_uniform(a6xx_shader *s, a6xx_uniform_block block, a6xx_operand index,
                             unsigned first, unsigned lanes);
/* The first of `words` words of the constant file, or UINT32_MAX if `spare` more would not fit. */
uint32_t a6xx_reserve_constants(a6xx_shader *s, uint32_t words, uint32_t alignment, uint32_t spare);

/* Refuses a shader that needs more than there is. */
void a6xx_check_private_memory(const a6xx_shader *s);

/* print.c. Not after a6xx_apply_registers. */
void a6xx_print_shader(const void *shader, util_text *text);

/* The passes, in their order. */

void a6xx_select(a6xx_shader *s);
void a6xx_remove_dead(a6xx_shader *s);
/* Leaves out the lanes of vector results that a6xx_remove_dead found unused. */
void a6xx_trim_results(a6xx_shader *s);
void a6xx_build_preamble(a6xx_shader *s);
void a6xx_fold_conversions(a6xx_shader *s);
void a6xx_propagate_copies(a6xx_shader *s);
void a6xx_fix_operands(a6xx_shader *s);
void a6xx_group_vectors(a6xx_shader *s);
/* Runs the next six until the shader fits in `asked` vec4 registers, or if 0 in what there is.
 * Returns how many it takes. */
unsigned a6xx_fit_registers(a6xx_shader *s, unsigned asked);
void a6xx_find_liveness(a6xx_shader *s);
/* Puts each block that needs over `enough` half registers in an order that needs few, and returns
 * the greatest need. */
unsigned a6xx_order_for_pressure(a6xx_shader *s, unsigned enough);
/* Fills delay slots, without raising the need above `limit` half registers. Returns the nops
 * that are left. */
unsigned a6xx_schedule(a6xx_shader *s, unsigned limit);
/* Returns the number of vec4 registers that it used, or 0 if `most` are too few. */
unsigned a6xx_assign_registers(a6xx_shader *s, unsigned most);
/* Brings the need toward `limit` half registers. False if nothing more can be spilled. */
bool a6xx_spill(a6xx_shader *s, unsigned limit);
/* If far more values live through the blocks than the registers could hold, spills those that go
 * far, without the cost of finding their liveness. */
bool a6xx_spill_distant(a6xx_shader *s);
/* Leaves SSA: values become registers, and phis copies. */
void a6xx_apply_registers(a6xx_shader *s);
void a6xx_fill_branch_delays(a6xx_shader *s);

/* Live ranges (liveness.c), over positions that count two for each node: reading, then writing. */

typedef struct a6xx_span {
    uint32_t from, to; /* inclusive */
    uint32_t next;     /* the value's next span, further on; 0 is none */
} a6xx_span;

typedef struct a6xx_lifetimes {
    UTIL_VEC(a6xx_span) spans;
    uint32_t *first;     /* by value; the spans of a web are with its root */
    uint32_t *parent;    /* by value, toward that root */
    uint32_t *block_end; /* by block: where the copies for phis happen */
    uint32_t positions;
} a6xx_lifetimes;

/* In the scratch arena. Needs a6xx_find_liveness. */
a6xx_lifetimes a6xx_find_lifetimes(a6xx_shader *s);
/* The half registers in use at each position. */
int *a6xx_find_pressure(a6xx_shader *s, const a6xx_lifetimes *l);

/* A web is values that are never live together and share a place. Each starts in its own. */
uint32_t a6xx_web_of(const a6xx_lifetimes *l, uint32_t value);
bool a6xx_webs_overlap(const a6xx_lifetimes *l, uint32_t web, uint32_t other);
void a6xx_merge_webs(a6xx_lifetimes *l, uint32_t into, uint32_t other);

/* Final code (layout.c, legalize.c, statistics.c) */

typedef struct a6xx_line {
    a6xx_inst inst; /* a branch's offset is at first the index of a stretch */
    uint32_t loc;
} a6xx_line;

typedef UTIL_VEC(a6xx_line) a6xx_lines;

/* Code that is entered only at its start, and falls into the next unless it ends in a jump. */
typedef UTIL_VEC(a6xx_lines) a6xx_stretches;

a6xx_stretches a6xx_lay_out(a6xx_shader *s);
a6xx_lines a6xx_legalize(a6xx_shader *s, const a6xx_stretches *stretches);

/* The waves that fit on a core, for a shader of this many vec4 registers. */
unsigned a6xx_waves(const a6xx_manifest *manifest, unsigned registers);
unsigned a6xx_wave_size(const a6xx_manifest *manifest, unsigned registers);
/* Roughly how many slots a result that needs (ss) or (sy) takes to arrive. */
unsigned a6xx_soft_latency(const a6xx_inst *inst, lower_stage stage);

#endif
