/* The machine IR, and the passes over it in the order in which they run.
 *
 * A virtual register is up to four lanes of 16 or 32 bits that share a physical register, in any
 * order. Each lane is written once, but for those that carry a phi, until mir_coalesce.
 *
 * The load/store and texture pipes and the conditions have registers of their own. What writes such
 * a register stands just before its one reader: together they are a cluster, whose last instruction
 * is its head. Every pass keeps clusters whole, which is what lets the scheduler always find room.
 */
#ifndef HONE_MIDGARD_MACHINE_H
#define HONE_MIDGARD_MACHINE_H

#include "midgard/isa.h"
#include "midgard/manifest.h"
#include "opt/opt.h"

#define MIR_SRCS 3

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in parentheses */
#define mir_for_lane(lane, mask)                                                                   \
    for (unsigned lane, lane##_left = (mask);                                                      \
         lane##_left && (lane = (unsigned)__builtin_ctz(lane##_left), true);                       \
         lane##_left &= lane##_left - 1)
#define mir_for_src(src_, inst)                                                                    \
    for (mir_src *src_ = (inst)->src; src_ < (inst)->src + MIR_SRCS; src_++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define mir_for_block(block, program) IR_FOR_EACH(mir_block, block, (program)->blocks)
#define mir_for_inst(inst, block) IR_FOR_EACH(mir_inst, inst, (block)->insts)

/* A midgard_word in one number. */
#define MIDGARD_WORD(buffer, byte) ((uint32_t)(buffer) << 24 | (byte))
#define MIDGARD_WORD_BUFFER(word) ((word) >> 24)
#define MIDGARD_WORD_BYTE(word) ((word)&0xffffff)

typedef enum mir_file {
    MIR_WORK,
    MIR_FOR_LOAD_STORE, /* r26 and r27 */
    MIR_FOR_TEXTURE,    /* r28 and r29, written */
    MIR_FROM_TEXTURE,   /* r28 and r29, read; by one plain move, which the scheduler may drop */
    MIR_CONDITION       /* r31 */
} mir_file;

typedef enum mir_shape {
    MIR_ANY_ORDER,
    MIR_IN_ORDER,
    MIR_PAIR /* 64 bits: xy or zw */
} mir_shape;

typedef struct mir_reg {
    uint8_t file, shape;
    bool half;
    bool is_phi;
    bool is_preset; /* a phi that some edges leave as it is */
    bool from_spill, never_spill;
    /* From scheduling and allocation. A place counts in lanes of the register's own width. */
    bool placed;
    uint8_t physical, place[4];
} mir_reg;

typedef enum mir_src_kind {
    MIR_NONE,
    MIR_REG,      /* `lane` holds lanes of `reg` */
    MIR_CONSTANT, /* 32-bit values, whatever the result's width */
    MIR_UNIFORM,  /* each a MIDGARD_WORD */
    MIR_PROMOTED  /* lanes of the physical register `reg` */
} mir_src_kind;

/* For a lanewise instruction, position i of a source feeds lane i of the result. */
typedef struct mir_src {
    uint8_t kind;
    uint8_t mod;  /* of a float, or how a 16-bit integer is widened */
    uint8_t read; /* the positions in use */
    uint32_t reg;
    uint32_t lane[4];
} mir_src;

typedef enum mir_kind {
    MIR_ALU,        /* sources as the hardware has them, then a select's condition */
    MIR_LOAD_STORE, /* data, argument, index */
    MIR_TEXTURE,    /* coordinate, level, offset */
    MIR_FENCE,      /* keeps the order of memory accesses, and is no instruction */
    MIR_DISCARD,    /* the third source is the condition, if there is one */
    MIR_BRANCH,     /* likewise; ends a block with two successors */
    MIR_WRITEOUT    /* an ALU instruction that gives the colour; ends a block */
} mir_kind;

enum {
    MIR_SRC_DATA = 0,
    MIR_SRC_ARGUMENT = 1,
    MIR_SRC_INDEX = 2,
    MIR_SRC_COORDINATE = 0,
    MIR_SRC_LEVEL = 1,
    MIR_SRC_OFFSET = 2,
    MIR_SRC_CONDITION = 2,
    MIR_SRC_EXTRA = 2 /* of a writeout: the depth, or all four lanes of a second colour */
};

enum {
    MIR_INVERT = 1 << 0,  /* the result is inverted; a branch or a discard acts on false */
    MIR_NO_NAN = 1 << 1,  /* may assume that no source is NaN */
    MIR_RELAXED = 1 << 2, /* a 16-bit result may keep more precision */
    MIR_HIGH = 1 << 3,    /* the upper half of a 64-bit product, in one lane */
    MIR_SIGNED = 1 << 4,  /* widens by sign, although the opcode does not care */
    MIR_EFFECT = 1 << 5,
    MIR_REPEATABLE = 1 << 6, /* a load with no source that gives the same anywhere */
    MIR_SPILL = 1 << 7       /* a store or a load of a spilled register */
};

/* What keeps its order. Two instructions do if they share one of these and either writes. */
enum {
    MIR_BUFFERS = 1 << 0, /* and images */
    MIR_SHARED = 1 << 1,
    MIR_SCRATCH = 1 << 2,
    MIR_QUAD = 1 << 3, /* which pixels still run */
    MIR_EVERYTHING = 0xf
};

typedef struct mir_access {
    uint8_t touches;
    bool writes;
    uint32_t first, end;   /* bounds within shared or scratch memory; none if `end` is 0 */
    uint64_t base;         /* equal for the same object and index; 0 if unknown */
    uint32_t offset, size; /* from the base */
} mir_access;

typedef struct mir_inst {
    uint8_t kind, op, outmod, flags;
    uint8_t mask;      /* of `dest`, or the positions that are stored */
    uint8_t select[4]; /* which component of a load or a texel each lane takes */
    uint8_t target;    /* of a writeout; MIR_NO_COLOUR for the depth alone */
    uint32_t dest;     /* 0 is none */
    mir_src src[MIR_SRCS];
    const mir_access *access;
    /* The fields of the hardware's word that name no virtual register. */
    const midgard_ldst *ldst;
    const midgard_texture *texture;
    uint32_t loc, block;
    uint32_t reads_at, writes_at; /* for mir_find_ranges */
} mir_inst;

#define MIR_NO_COLOUR 0xff

typedef UTIL_VEC(mir_inst *) mir_list;

typedef struct mir_bundle {
    uint8_t kind;                  /* MIR_ALU, MIR_LOAD_STORE, MIR_TEXTURE or MIR_WRITEOUT */
    mir_inst *slot[MIDGARD_UNITS]; /* by unit, or from the first on */
    mir_inst *branch;
} mir_bundle;

typedef struct mir_lanes {
    uint32_t reg, mask;
} mir_lanes;

typedef struct mir_block {
    uint32_t index, loop_depth;
    uint32_t origin; /* the lowered block that it runs as often as */
    mir_list insts;
    struct mir_block *succ[2]; /* the second only with a MIR_BRANCH, which goes to the first */
    UTIL_VEC(struct mir_block *) preds; /* from mir_find_liveness */
    UTIL_VEC(mir_lanes) live_out;       /* likewise */
    UTIL_VEC(mir_bundle) bundles;
    uint32_t begin, end; /* for mir_find_ranges */
} mir_block;

typedef struct mir_program {
    opt_context *opt;
    util_arena *arena;
    UTIL_VEC(mir_block *) blocks;
    UTIL_VEC(mir_reg) regs;
    midgard_manifest manifest;
    uint32_t loops;
    /* By uniform buffer: the bytes that are known to be there (see lower/guards.h). */
    const uint32_t *bound_bytes;
} mir_program;

/* Basics (machine.c) */

mir_program *mir_program_new(util_arena *arena);
/* Shares only what never changes. */
mir_program *mir_program_copy(const mir_program *program);
mir_block *mir_block_new(mir_program *program, uint32_t origin, uint32_t loop_depth);
uint32_t mir_reg_new(mir_program *program, mir_file file, bool half);
mir_inst *mir_inst_copy(mir_program *program, const mir_inst *model);
/* Moves the instructions of `from` to the end of `to`. */
void mir_list_drain(mir_program *program, mir_list *to, mir_list *from);
/* A plain move of each position of `src` to the same lane. */
mir_inst *mir_move(mir_program *program, uint32_t dest, mir_src src);
mir_src mir_src_of(uint32_t reg, unsigned mask);
/* Lets a pass skip the count of uses where it has nothing to do. */
bool mir_has_any(const mir_program *program, bool (*is_wanted)(const mir_inst *inst));
bool mir_is_plain_move(const mir_program *program, const mir_inst *inst);
/* Makes the instruction compute, in each lane i of `mask`, what it computed in lane from[i]. */
void mir_shuffle(mir_inst *inst, unsigned mask, const uint32_t from[4]);
/* The units that can run it, as MIDGARD_ON_ bits. */
unsigned mir_units(const mir_inst *inst);
bool mir_immediate(const mir_inst *inst, uint16_t *immediate);

/* The four words that the instructions of a bundle share. */
typedef struct mir_constants {
    uint32_t count, word[4];
} mir_constants;

/* False, with `constants` spoilt, if the instruction's do not fit. */
bool mir_add_constants(mir_constants *constants, const mir_inst *inst);
/* A load of the words at `byte` and after, where lane i takes word select[i]. */
mir_inst *mir_uniform_load(mir_program *program, unsigned buffer, uint32_t byte);

/* Whether it reads uniforms that may be missing, and so have to be loaded under their guard. */
bool mir_is_guarded(const mir_program *program, const mir_src *src);
/* For a load of what nothing writes: it stays behind any discard, which may be its guard. */
const mir_access *mir_read_only_access(const mir_program *program);

static inline mir_reg *mir_reg_at(const mir_program *program, uint32_t reg)
{
    return &program->regs.data[reg];
}

static inline unsigned mir_lanes_read(const mir_src *src)
{
    unsigned lanes = 0;
    mir_for_lane(i, src->kind == MIR_REG ? src->read : 0)
        lanes |= 1u << src->lane[i];
    return lanes;
}

static inline bool mir_is_head(const mir_program *program, const mir_inst *inst)
{
    return mir_reg_at(program, inst->dest)->file == MIR_WORK;
}

static inline bool mir_is_lanewise(const mir_inst *inst)
{
    return inst->kind == MIR_ALU && !midgard_alu_ops[inst->op].reduces;
}

static inline bool mir_has_second_colour(const mir_inst *writeout)
{
    return writeout->src[MIR_SRC_EXTRA].read == 0xf;
}

static inline unsigned mir_count(unsigned mask)
{
    return 0x4332322132212110u >> 4 * mask & 7;
}

static inline unsigned mir_first(unsigned mask)
{
    return (unsigned)__builtin_ctz(mask);
}

/* Definitions and uses while lanes are written once (dce.c). Both tables are by 4 * reg + lane. */

typedef struct mir_ssa {
    mir_program *program;
    mir_inst **def; /* NULL for a phi's register */
    uint32_t *uses;
} mir_ssa;

/* Drops the lanes and instructions that nothing needs, and describes the rest. */
mir_ssa mir_remove_dead(mir_program *program);
/* The one instruction that writes all that the source reads, or NULL. */
mir_inst *mir_producer(const mir_ssa *ssa, const mir_src *src);
bool mir_is_only_use(const mir_ssa *ssa, const mir_src *src);
/* The source that reads, at each position of `outer`, what `inner` has for that lane. */
mir_src mir_compose(const mir_src *outer, const mir_src *inner);

/* Liveness (liveness.c) */

/* A lane holds its value from position `begin` up to, but not including, `end`. */
typedef struct mir_range {
    uint32_t begin, end;
    const mir_inst *def; /* NULL if it comes from another block */
    uint32_t def_lane;
    struct mir_range *next; /* begins no earlier */
} mir_range;

void mir_find_liveness(mir_program *program);
/* By 4 * reg + lane. `order` has each block's instructions, whose positions the caller has set. */
mir_range **mir_find_ranges(const mir_program *program, const mir_list *order);

/* What must come before what, within a block (graph.c). */

typedef struct mir_node {
    uint32_t first_pred, num_preds; /* in `preds`; they may repeat */
    uint32_t num_succs;
    uint32_t cluster; /* the index at which its cluster starts */
} mir_node;

typedef struct mir_graph {
    mir_node *nodes; /* by index in the block */
    UTIL_VEC(uint32_t) preds;
} mir_graph;

/* By block. */
mir_graph *mir_build_graphs(const mir_program *program);

/* The blocks and their instructions (print.c). */
void mir_print(const void *code, util_text *text);

/* The passes */

typedef enum mir_measure {
    MIR_IN_BLOCKS,
    MIR_IN_INSTRUCTIONS
} mir_measure;

mir_program *midgard_select(opt_context *opt, const lower_shader *shader);
void mir_propagate_copies(mir_program *program);
void mir_fold_reductions(mir_program *program);
/* Lowers every MIR_INVERT of an ALU instruction; fuses those that it may. */
void mir_fuse_invert(mir_program *program);
/* Turns an instruction into its opposite. False, with nothing changed, if it has none. */
bool mir_invert_result(mir_inst *inst);
void mir_fold_moves(mir_program *program);
/* Gives each condition its own writer in r31, and makes constants fit. */
void mir_legalize(mir_program *program);
/* Spills the longest lives if, by this measure, there are so many that later passes would crawl. */
void mir_spill_crowds(mir_program *program, mir_measure measure);
void mir_hoist_phi_copies(mir_program *program);
void mir_order_for_pressure(mir_program *program);
void mir_coalesce(mir_program *program);
void mir_remove_empty_blocks(mir_program *program);
/* Uniforms get up to `registers`, and the rest are loaded. */
void mir_promote_uniforms(mir_program *program, unsigned registers);
/* Pressure is counted in 16-bit lanes of work registers. Both need liveness. */
unsigned mir_peak_pressure(const mir_program *program);
void mir_schedule(mir_program *program, const mir_graph *graphs, unsigned pressure_limit);
/* False if the registers do not suffice. Then `to_spill`, if given, marks those left out. */
bool mir_allocate(mir_program *program, unsigned registers, bool *to_spill);
void mir_spill(mir_program *program, const bool *to_spill);

typedef struct mir_origin {
    const mir_bundle *bundle; /* NULL for a lone jump */
    uint32_t block;           /* a lowered one */
    uint32_t loc;
} mir_origin;

typedef struct mir_binary {
    uint8_t *code;
    size_t size;
    mir_origin *origins; /* of each bundle */
    uint32_t spills, fills;
} mir_binary;

mir_binary mir_emit(mir_program *program);

#endif
