/* The builder of the lowered form. It applies the rules, splits into lanes for a scalar target, and
 * numbers values as they are built.
 *
 * A vector of lanes from several values starts as a VEC that floats, in no block, and is only
 * placed when an instruction needs it whole. A replaced instruction stays behind as a forwarding
 * address. So pass any operand through lower_resolve before looking at its definition.
 *
 * C leaves the order of arguments open: two calls that build are never arguments of one call. */
#ifndef HONE_LOWER_BUILD_H
#define HONE_LOWER_BUILD_H

#include "arith/facts.h"
#include "lower/lower.h"

#define LOWER_MOVED LOWER_OP_COUNT
#define LOWER_ABSENT ((lower_src){0})
#define LOWER_FLOAT_FLAGS (LOWER_EXACT | LOWER_UNFUSED | LOWER_KEEPS_NAN)
#define LOWER_ROUNDING (LOWER_ROUND_EVEN | LOWER_ROUND_ZERO)
#define LOWER_MAX_NESTING 16 /* of rules, which bounds the stack */
#define LOWER_PI 3.14159265358979323846

typedef struct lower_table {
    lower_inst **entries;
    uint32_t count, size;
} lower_table;

typedef struct lower_builder {
    opt_context *opt;
    lower_shader *shader;
    const lower_options *options;
    util_arena *arena, *scratch;
    lower_block *block;
    uint32_t loc;
    uint16_t flags;               /* given to the arithmetic that is built */
    unsigned depth, num_rewrites; /* of the rules that one instruction has set off */
    uint32_t under_way[LOWER_MAX_NESTING];
    bool is_numbering; /* off while the dominators are stale */
    lower_table values, constants;
} lower_builder;

/* Lanes */

static inline lower_src lower_whole(lower_inst *inst)
{
    lower_src src = {.def = inst, .lanes = inst->lanes};
    for (unsigned i = 1; i < 4; i++)
        src.swizzle[i] = i < inst->lanes ? i : src.swizzle[i - 1];
    return src;
}

static inline lower_src lower_swizzle(lower_src src, unsigned lanes, const uint8_t *swizzle)
{
    lower_src result = {.def = src.def, .lanes = lanes};
    for (unsigned i = 0; i < 4; i++)
        result.swizzle[i] = src.swizzle[swizzle[UTIL_MIN(i, lanes - 1)]];
    return result;
}

static inline lower_src lower_slice(lower_src src, unsigned first, unsigned lanes)
{
    return lower_swizzle(src, lanes, (uint8_t[]){first, first + 1, first + 2, first + 3});
}

/* One lane, traced to the instruction that computes it. */
static inline lower_src lower_lane(lower_src src, unsigned index)
{
    lower_inst *def = src.def;
    uint8_t lane = src.swizzle[index];
    while (def->op == LOWER_VEC || def->op == LOWER_MOVED) {
        const lower_src *next = def->op == LOWER_VEC ? &def->src[lane] : &def->moved;
        lane = next->swizzle[def->op == LOWER_VEC ? 0 : lane];
        def = next->def;
    }
    return (lower_src){def, {lane, lane, lane, lane}, 1};
}

static inline bool lower_same(lower_src x, lower_src y)
{
    return x.def == y.def && x.lanes == y.lanes && memcmp(x.swizzle, y.swizzle, 4) == 0;
}

static inline bool lower_is_splat(lower_src src)
{
    return src.swizzle[0] == src.swizzle[1] && src.swizzle[1] == src.swizzle[2] &&
           src.swizzle[2] == src.swizzle[3];
}

/* Whether a resolved operand is one constant in every lane. */
static inline bool lower_splat_value(lower_src src, uint32_t *value)
{
    bool is_splat = lower_is_const(src) && lower_is_splat(src);
    *value = is_splat ? lower_const_lane(src, 0) : 0;
    return is_splat;
}

static inline uint32_t lower_all_ones(unsigned bits)
{
    return (uint32_t)util_mask(bits);
}

/* Makes every use of `inst` a use of `value`. The caller unlinks it. */
static inline void lower_replace(lower_inst *inst, lower_src value)
{
    inst->op = LOWER_MOVED;
    inst->moved = value;
}

lower_src lower_gather(lower_builder *b, unsigned count, const lower_src *lanes);

static inline lower_src lower_resolve(lower_builder *b, lower_src src)
{
    const lower_inst *def = src.def;
    if (!def || (def->op != LOWER_VEC && def->op != LOWER_MOVED &&
                 (def->op != LOWER_CONST || def->lanes == 1)))
        return src;
    lower_src lanes[4];
    for (unsigned i = 0; i < src.lanes; i++)
        lanes[i] = lower_slice(src, i, 1);
    return lower_gather(b, src.lanes, lanes);
}

/* Resolved, and with its VEC, if it needs one, in the current block or above. */
lower_src lower_place(lower_builder *b, lower_src src);

/* Instructions (build.c) */

lower_block *lower_block_new(lower_builder *b);
/* Zeroed, in no block. */
lower_inst *lower_inst_new(lower_builder *b, lower_op op, unsigned bits, unsigned lanes);
/* Appended to the block, with operands to be filled in. */
lower_inst *lower_phi_new(lower_builder *b, lower_block *block, unsigned bits, unsigned lanes);
/* Places the operands, and appends the instruction unless an equal one serves. */
lower_src lower_emit(lower_builder *b, lower_inst *inst);
/* Forgets the values that were numbered, and numbers from here on. */
void lower_restart_numbering(lower_builder *b);
/* Places the operands of all phis in the predecessors. */
void lower_place_phi_operands(lower_builder *b);

lower_src lower_constant(lower_builder *b, unsigned bits, unsigned lanes, const uint32_t *values);
lower_src lower_int(lower_builder *b, unsigned bits, uint32_t value);
lower_src lower_float(lower_builder *b, unsigned bits, double value);
lower_src lower_undef(lower_builder *b, unsigned bits);

/* A lanewise operation; an operand of one lane serves every lane. `reuse`, if not NULL, is an
 * instruction of this operation that may become the result. */
lower_src lower_alu(lower_builder *b, lower_op op, unsigned bits, const lower_src *operands,
                    lower_inst *reuse);

/* Shorthands, and operations across lanes (operations.c) */

lower_src lower_op1(lower_builder *b, lower_op op, lower_src x);
lower_src lower_op2(lower_builder *b, lower_op op, lower_src x, lower_src y);
/* With an integer, or a float, as the second operand. */
lower_src lower_opi(lower_builder *b, lower_op op, lower_src x, uint32_t y);
lower_src lower_opf(lower_builder *b, lower_op op, lower_src x, double y);
lower_src lower_select(lower_builder *b, lower_src condition, lower_src x, lower_src y);
lower_src lower_convert(lower_builder *b, lower_op op, unsigned bits, lower_src x);
/* With these flags besides the builder's. */
lower_src lower_convert_float(lower_builder *b, unsigned bits, lower_src x, unsigned flags);
lower_src lower_fsub(lower_builder *b, lower_src x, lower_src y);
lower_src lower_fdiv(lower_builder *b, lower_src x, lower_src y);
lower_src lower_ineg(lower_builder *b, lower_src x);
/* SPIR-V leaves the order of a dot product's terms open. The last is often a constant's, so a chain
 * of multiply-adds that starts there is shorter. The order never depends on the operands. */
unsigned lower_nth_term(const lower_builder *b, unsigned n, unsigned count);
lower_src lower_dot(lower_builder *b, lower_src x, lower_src y);
/* ANY or ALL. */
lower_src lower_reduce(lower_builder *b, lower_op op, lower_src x);

/* Constants and known bits (evaluate.c) */

double lower_float_value(uint32_t value, unsigned bits);
/* A lanewise operation on constants. Absent if the GPU must decide, as it must of a NaN. */
lower_src lower_evaluate(lower_builder *b, lower_op op, unsigned bits, const lower_src *src);
arith_facts lower_facts_of(lower_src src);
/* The bits that may be 1, from those of the operands. */
uint32_t lower_possible_ones(const lower_builder *b, const lower_inst *inst);

/* The same 32-bit floats in 16 bits, if that takes no instruction; else absent. With `may_round`,
 * constants need not fit exactly. */
lower_src lower_as_half(lower_builder *b, lower_src src, bool may_round);

/* An operand of the lanewise instruction behind `src`, in the lanes that `src` takes. */
static inline lower_src lower_inner(lower_builder *b, lower_src src, unsigned operand)
{
    return lower_resolve(b, lower_swizzle(src.def->src[operand], src.lanes, src.swizzle));
}

/* Whether `src` is `op` of something and a constant. */
static inline bool lower_match_const(lower_builder *b, lower_src src, lower_op op, uint32_t *value)
{
    return src.def->op == op && lower_splat_value(lower_inner(b, src, 1), value);
}

/* Integer operations that no target has (integer.c), on 32-bit lanes. */

lower_src lower_mul_high(lower_builder *b, lower_src x, lower_src y, bool is_signed);
lower_src lower_udiv(lower_builder *b, lower_src x, lower_src y, bool wants_remainder);
/* OP_SDiv, OP_SRem or OP_SMod. */
lower_src lower_sdiv(lower_builder *b, spv_op op, lower_src x, lower_src y);
lower_src lower_extract_bits(lower_builder *b, lower_src x, lower_src offset, lower_src count,
                             bool is_signed);
lower_src lower_insert_bits(lower_builder *b, lower_src x, lower_src field, lower_src offset,
                            lower_src count);
lower_src lower_reverse_bits(lower_builder *b, lower_src x);
lower_src lower_find_msb(lower_builder *b, lower_src x);
lower_src lower_extend_sign(lower_builder *b, lower_src x, unsigned from_bits);
/* 1 where the bool is true, else 0. */
lower_src lower_bool_to_int(lower_builder *b, lower_src condition);

/* Float functions that no target has (transcendental.c). OP_GlslSin to OP_GlslLog; `y` is absent
 * but for OP_GlslAtan2 and OP_GlslPow. */
lower_src lower_transcendental(lower_builder *b, spv_op op, lower_src x, lower_src y);

/* Passes */

/* Sends every instruction through the builder again, and trims and narrows it (sweep.c). Needs
 * lower_recount and lower_analyze_cfg. */
void lower_sweep(lower_builder *b);
/* Joins neighbouring loads, and stores, into vectors (combine.c). Returns whether it did; a sweep
 * must then follow. */
bool lower_combine_accesses(lower_builder *b);
/* Moves the loads of long copies to their stores (interleave.c). Needs lower_recount, also after it
 * if it returns true. */
bool lower_interleave_copies(lower_builder *b);
/* lower_emit for an instruction with `mem`. */
lower_src lower_emit_access(lower_builder *b, lower_inst *inst);
/* Removes constant branches, turns small ones into selects and joins blocks (flatten.c). Returns
 * whether anything changed; a sweep must then follow. */
bool lower_flatten(lower_builder *b);
/* Fills in index, dominators and loops (cfg.c). */
void lower_analyze_cfg(lower_shader *shader);
void lower_add_edge(lower_builder *b, lower_block *from, unsigned side, lower_block *to);
unsigned lower_pred_index(const lower_block *block, const lower_block *pred);
void lower_remove_pred(lower_block *block, const lower_block *pred);
void lower_split_critical_edges(lower_builder *b);
void lower_analyze_divergence(lower_builder *b);
/* The first promise of lower.h that the shader breaks, or NULL (verify.c). */
const char *lower_verify(const lower_shader *shader, const lower_options *options);

/* After lower_recount, the `mark` of a value says whether a use needs more than 16 bits of it. */
#define LOWER_HAS_WIDE_USE 1u

#endif
