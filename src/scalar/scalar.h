/* The machine IR of GPUs with scalar register files, and the passes that fit it into registers.
 *
 * It is SSA on values of one register each. A vector result is a run of values, and a vector
 * operand is a run of a node's `srcs`. What an instruction does is known only to its back end,
 * which answers through a scalar_target. docs/scalar.md gives the order of the passes.
 *
 * Register need is counted in halves of a register, and a file's size in quads of four registers.
 */
#ifndef HONE_SCALAR_SCALAR_H
#define HONE_SCALAR_SCALAR_H

#include "lower/lower.h"
#include "scalar/operand.h"

typedef struct scalar_block scalar_block;
typedef struct scalar_shader scalar_shader;
typedef UTIL_VEC(uint32_t) scalar_words;

/* What is no value, but must keep its writes and reads in order. */
enum {
    SCALAR_MEMORY_GLOBAL = 1 << 0, /* buffers and images, which may alias */
    SCALAR_MEMORY_SHARED = 1 << 1,
    SCALAR_MEMORY_PRIVATE = 1 << 2,
    SCALAR_MEMORY_SPILLS = 1 << 3,
    SCALAR_FIXED_REGISTERS = 1 << 4,
    SCALAR_OWN_RESOURCE = 1 << 5, /* the first of a back end's own */
    SCALAR_RESOURCES = 16
};

/* The back end's own record of the instruction follows it in memory: see scalar_inst_of. */
typedef struct scalar_node {
    scalar_operand dst; /* a node that has a result other than values always stays */
    scalar_operand *srcs;
    scalar_block *block;
    uint32_t num_srcs;
    uint32_t loc;
    uint32_t mark;          /* free for any pass */
    uint16_t reads, writes; /* resources; a node that writes one always stays */
    uint8_t skipped_lanes;  /* of its result: a mask of the registers that it leaves alone */
    bool is_phi;
    bool is_copy;    /* to a value, of its one source, which has no modifier */
    bool is_typed;   /* a copy whose result from a constant differs from a plain one's */
    bool has_effect; /* it stays although nothing uses its result */
    bool reads_late; /* so its result shares no register with its sources */
    bool is_pinned;  /* it depends on where it runs, or is guarded, so it stays in its block */
    bool leaves;     /* a discard that must also branch to the end */
} scalar_node;

typedef UTIL_VEC(scalar_node *) scalar_nodes;

/* Blocks are in the order of the code, in which only a loop's edges go back. */
struct scalar_block {
    uint32_t index;
    scalar_nodes phis; /* a source for each of `preds`; an undefined one is SCALAR_NONE */
    scalar_nodes nodes;
    scalar_node *exit;     /* a conditional branch to succ[0], the end of the shader, or NULL */
    scalar_block *succ[2]; /* with two, neither has phis */
    UTIL_VEC(scalar_block *) preds;
    scalar_words live_in, live_out; /* from scalar_find_liveness; a phi's sources are live out */
    uint32_t pred_index; /* its place among the preds of its successor, if it has just one */
    uint32_t loop_depth;
    uint32_t need;   /* half registers, from scalar_order_for_pressure */
    uint32_t origin; /* the index of the lowered block that it runs as often as */
    uint32_t mark;
};

/* It holds only nodes that stand for what the hardware writes before the shader starts. */
#define SCALAR_ENTRY_BLOCK 0
#define SCALAR_GROUP_SLOTS 24

/* Values that must lie in consecutive registers. */
typedef struct scalar_group {
    uint32_t slots[SCALAR_GROUP_SLOTS]; /* 0 is vacant */
    uint8_t first, end;
} scalar_group;

typedef struct scalar_value {
    scalar_node *def;
    uint32_t uses; /* as of scalar_remove_dead */
    uint32_t group;
    uint8_t slot, reg;
    bool is_half : 1;
    bool is_spill_temporary : 1;
    bool is_fixed : 1; /* `reg` was given */
} scalar_value;

/* A result that needs a wait comes through a queue, and the wait is for all that is in it. */
enum {
    SCALAR_QUICK_QUEUE = 1,
    SCALAR_SLOW_QUEUE,
    SCALAR_QUEUES = SCALAR_SLOW_QUEUE
};

/* When a node's result arrives. */
typedef struct scalar_timing {
    uint8_t latency; /* roughly how many slots a wait for it takes */
    uint8_t queue;   /* 0 if it needs no wait */
    bool is_alu;     /* its readers may need delay slots */
    bool takes_slot; /* issuing it fills one of those */
} scalar_timing;

/* What a family of GPUs tells the passes. Hooks that make nodes append them to the cursor. */
typedef struct scalar_target {
    size_t inst_size;
    uint8_t quads; /* in the whole file */
    const uint8_t
        *quad_rank;         /* a file of n quads is those with a rank below n; NULL: the first n */
    uint8_t alignment;      /* of a vector's first register: 1 or 2 */
    uint8_t alu_delay;      /* slots between an ALU instruction and another that reads it */
    uint8_t resource_delay; /* between a write of one of `slow_resources` and a read */
    uint16_t slow_resources;
    uint32_t offset_range; /* of a spill, past which it needs a base in a register; 0 is none */
    uint32_t most_private_bytes;
    bool trades_waves; /* for less waiting; else it gives them up only to fit */
    float wave_worth; /* then giving up a share of them must save this part of that share of time */

    /* How many waves run if the shader takes this many quads. Only ratios matter. */
    unsigned (*waves)(const scalar_shader *s, unsigned quads);
    scalar_timing (*timing)(const scalar_shader *s, const scalar_node *node);
    /* Optional: the slots that must lie between the producer and this source of the consumer. */
    unsigned (*delay)(const scalar_shader *s, const scalar_node *producer,
                      const scalar_node *consumer, unsigned source);
    /* Optional: adds the resources that the node's own fields leave out. */
    void (*add_resources)(const scalar_node *node, unsigned *reads, unsigned *writes);
    /* Optional: a mask of the registers in which no value survives the node. */
    uint64_t (*clobbers)(const scalar_node *node);

    /* Calls scalar_group_sources or scalar_group_in_place for each vector that the node reads.
     * Exits come here too. */
    void (*group_operands)(scalar_shader *s, scalar_node *node);
    /* A node that sets `is_copy` and defines a value. `source` is a value, a constant or an
     * immediate. `is_typed` is false unless the back end has made such copies. */
    scalar_operand (*copy)(scalar_shader *s, scalar_operand source, bool is_typed);
    /* A node that stores `data` in private memory, or if its kind is SCALAR_NONE loads something of
     * its size, which the caller defines. `base` is absent unless there is an `offset_range`. */
    scalar_node *(*transfer)(scalar_shader *s, scalar_operand base, uint32_t offset,
                             scalar_operand data);
    /* Once `dst` is a register, asks scalar_registers_of for the sources. Exits come here too.
     * False drops the node. */
    bool (*place)(scalar_shader *s, scalar_node *node);
    /* Finished nodes that copy one register to another, or that swap them. */
    void (*move)(scalar_shader *s, scalar_operand to, scalar_operand from, bool swaps);
    /* One line, for --trace. */
    void (*print)(const scalar_node *node, util_text *text);
} scalar_target;

/* A back end makes it the first member of its own shader, so that hooks can reach the rest. */
struct scalar_shader {
    util_arena *arena, *scratch;
    opt_context *opt;
    const scalar_target *target;
    const char *gpu;         /* its name, for refusals */
    uint32_t *private_bytes; /* the back end's count, which spilling raises */
    UTIL_VEC(scalar_block *) blocks;
    UTIL_VEC(scalar_value) values; /* 0 is none */
    UTIL_VEC(scalar_group) groups; /* likewise */
    uint32_t main_block;           /* those between the entry and this one run once a draw */
    uint32_t anchor;               /* the first lane of a vector that must be in register 0, or 0 */
    bool has_fixed;                /* some value has a fixed register */

    /* Where new nodes go. */
    scalar_block *cursor;
    uint32_t loc;
};

#define scalar_for_block(block, s) IR_FOR_EACH(scalar_block, block, (s)->blocks)
#define scalar_for_node(node, nodes) IR_FOR_EACH(scalar_node, node, nodes)
#define scalar_for_src(src, node)                                                                  \
    for (scalar_operand * (src) = (node)->srcs; (src) != (node)->srcs + (node)->num_srcs; (src)++)

/* The target's `inst_size` bytes, which start as zeros. */
static inline void *scalar_inst_of(const scalar_node *node)
{
    return (void *)(node + 1);
}

static inline scalar_value *scalar_value_of(const scalar_shader *s, uint32_t value)
{
    return &s->values.data[value];
}

/* NULL unless the operand is a value. */
static inline scalar_node *scalar_def_of(const scalar_shader *s, scalar_operand operand)
{
    return operand.kind == SCALAR_VALUE ? s->values.data[operand.value].def : NULL;
}

static inline unsigned scalar_num_results(const scalar_node *node)
{
    return node->dst.kind == SCALAR_VALUE ? node->dst.count : 0;
}

static inline bool scalar_writes_lane(const scalar_node *node, unsigned lane)
{
    return !(node->skipped_lanes >> lane & 1);
}

/* The first that it writes. */
static inline unsigned scalar_first_lane(const scalar_node *node)
{
    unsigned lane = 0;
    while (!scalar_writes_lane(node, lane))
        lane++;
    return lane;
}

static inline scalar_operand scalar_lane(scalar_operand vector, unsigned lane)
{
    return (scalar_operand){vector.value + lane, vector.kind, vector.flags, 1};
}

static inline bool scalar_is_half(scalar_operand operand)
{
    return operand.flags & SCALAR_HALF;
}

static inline bool scalar_is_constant(scalar_operand operand)
{
    return operand.kind == SCALAR_CONSTANT || operand.kind == SCALAR_IMMEDIATE ||
           operand.kind == SCALAR_UNIFORM;
}

/* In halves of a register. */
static inline unsigned scalar_size_of(const scalar_shader *s, uint32_t value)
{
    return s->values.data[value].is_half ? 1 : 2;
}

/* Building (build.c) */

/* Makes a chain of blocks from the entry to `main_block`, which is at least 1 and becomes the
 * cursor. The caller then sets `gpu` and `private_bytes`. */
void scalar_init(scalar_shader *s, opt_context *opt, const scalar_target *target,
                 uint32_t main_block);
scalar_block *scalar_new_block(scalar_shader *s);
void scalar_link(scalar_shader *s, scalar_block *from, scalar_block *to);
/* Makes the block the cursor, and empties it for a pass that appends back what stays. */
scalar_nodes scalar_take_nodes(scalar_shader *s, scalar_block *block);
/* In no list yet. If `srcs` is NULL, they start undefined. */
scalar_node *scalar_new_node(scalar_shader *s, unsigned num_srcs, const scalar_operand *srcs);
scalar_node *scalar_append(scalar_shader *s, scalar_node *node);
/* Gives the node new values as its result, and returns the first. */
scalar_operand scalar_define(scalar_shader *s, scalar_node *node, unsigned lanes, bool half);
/* What the hardware leaves in a register before the shader starts. Ask once for each. `input` is a
 * new node, which goes to the entry block. The result is an ordinary value: a copy, which goes if
 * the register can be kept. */
scalar_operand scalar_read_fixed(scalar_shader *s, scalar_node *input, unsigned reg);
/* Makes a source of the node one that lies in this register, likewise by a copy. Call it before
 * the node is appended, and group no such source. */
void scalar_fix_source(scalar_shader *s, scalar_node *node, unsigned source, unsigned reg);
/* Refuses a shader that needs more than there is. */
void scalar_check_private_memory(const scalar_shader *s);
/* For a backend_tracer. */
void scalar_print_shader(const void *shader, util_text *text);

/* The passes, in their order. */

/* Any source may then be a constant or an immediate, a phi's too, until the back end has made each
 * one that its instruction can take. From there on, those of phis and the lanes of vectors are
 * values or undefined. */
void scalar_propagate_copies(scalar_shader *s);
void scalar_remove_dead(scalar_shader *s);
/* Puts each vector in a group, with copies where a value is wanted in two. Removes dead code. */
void scalar_group_vectors(scalar_shader *s);
/* Orders, spills and assigns until the shader fits in `asked` quads, or if that is 0 or too few in
 * `ceiling`. Returns how many it takes, apart from fixed registers. */
unsigned scalar_fit_registers(scalar_shader *s, unsigned asked, unsigned ceiling);
/* Results become registers, phis become moves, and copies within one register go. */
void scalar_leave_ssa(scalar_shader *s);

/* For the hook `group_operands`. A single lane needs no call. */
void scalar_group_sources(scalar_shader *s, scalar_operand *lanes, unsigned count);
/* Likewise, but makes no copy: a constant, or a value that has a place elsewhere, stays apart. */
void scalar_group_loosely(scalar_shader *s, scalar_operand *lanes, unsigned count);
/* These lanes lie `offset` registers after the start of the node's result, and do not survive. */
void scalar_group_in_place(scalar_shader *s, const scalar_node *node, scalar_operand *lanes,
                           unsigned count, unsigned offset);

/* For the hook `place`: the registers of a run of lanes, of which some may be undefined. Anything
 * but a value comes back as it is, and what is wholly undefined reads register 0. */
scalar_operand scalar_registers_of(const scalar_shader *s, const scalar_operand *lanes,
                                   unsigned count);

#endif
