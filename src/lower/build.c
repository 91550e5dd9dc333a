/* Building instructions, with constants interned and equal values numbered. */
#include "lower/meaning.h"

/* Flags that change what an instruction computes. */
#define MEANING_FLAGS (LOWER_ROUNDING | LOWER_FINE | LOWER_NON_UNIFORM)

lower_block *lower_block_new(lower_builder *b)
{
    return UTIL_NEW(b->arena, lower_block, 1);
}

static lower_inst *allocate(lower_builder *b, lower_op op, unsigned bits, unsigned lanes,
                            unsigned num_srcs)
{
    lower_inst *inst = util_alloc(b->arena, sizeof *inst + num_srcs * sizeof(lower_src));
    memset(inst, 0, sizeof *inst);
    inst->op = op;
    inst->bits = bits;
    inst->lanes = lanes;
    inst->num_srcs = num_srcs;
    inst->loc = b->loc;
    inst->ones = bits ? lower_all_ones(bits) : 0;
    return inst;
}

lower_inst *lower_inst_new(lower_builder *b, lower_op op, unsigned bits, unsigned lanes)
{
    lower_inst *inst = allocate(b, op, bits, lanes, lower_ops[op].num_srcs);
    memset(inst->src, 0, inst->num_srcs * sizeof(lower_src));
    return inst;
}

lower_inst *lower_phi_new(lower_builder *b, lower_block *block, unsigned bits, unsigned lanes)
{
    lower_inst *phi = allocate(b, LOWER_PHI, bits, lanes, block->preds.count);
    phi->block = block;
    UTIL_PUSH(b->arena, block->phis, phi);
    return phi;
}

/* Numbering */

static uint32_t hash_of(const lower_inst *inst)
{
    uint64_t hash = util_hash(inst->op, inst->value[0] ^ inst->bits);
    hash = util_hash(hash, inst->value[1] + 31 * inst->value[2] + 961 * inst->value[3]);
    uint64_t operands = 0; /* a sum, so that their order does not count */
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        uint32_t swizzle;
        memcpy(&swizzle, inst->src[i].swizzle, 4);
        operands += util_hash((uintptr_t)inst->src[i].def, swizzle) >> 16;
    }
    return (uint32_t)(util_hash(hash, (uint32_t)operands) >> 32);
}

static bool same_details(const lower_inst *x, const lower_inst *y)
{
    if (lower_is(x, LOWER_MEMORY))
        return memcmp(&x->mem, &y->mem, sizeof x->mem) == 0;
    if (lower_is(x, LOWER_TEXTURE) && (x->tex.dim != y->tex.dim || x->tex.type != y->tex.type ||
                                       x->tex.component != y->tex.component))
        return false;
    /* The words of a constant overlay all of `io`, and the descriptors of `tex`. */
    return memcmp(x->value, y->value, sizeof x->value) == 0;
}

static bool is_equal(const lower_inst *x, const lower_inst *y)
{
    if (x->op != y->op || x->bits != y->bits || x->lanes != y->lanes ||
        ((x->flags ^ y->flags) & MEANING_FLAGS) || !same_details(x, y))
        return false;
    if (lower_is(x, LOWER_COMMUTATIVE) && lower_same(x->src[0], y->src[1]) &&
        lower_same(x->src[1], y->src[0]))
        return true;
    for (unsigned i = 0; i < x->num_srcs; i++) {
        if (!lower_same(x->src[i], y->src[i]))
            return false;
    }
    return true;
}

static lower_inst **probe(const lower_table *table, const lower_inst *inst)
{
    uint32_t at = hash_of(inst) & (table->size - 1);
    while (table->entries[at] && !is_equal(table->entries[at], inst))
        at = (at + 1) & (table->size - 1);
    return &table->entries[at];
}

/* The entry that holds an equal instruction, or an empty one that the caller fills. */
static lower_inst **find_entry(lower_builder *b, lower_table *table, const lower_inst *inst)
{
    if (UTIL_UNLIKELY(table->count * 2 >= table->size)) {
        lower_table old = *table;
        table->size = old.size ? old.size * 4 : 256;
        table->entries = UTIL_NEW(b->scratch, lower_inst *, table->size);
        for (uint32_t i = 0; i < old.size; i++) {
            if (old.entries[i] && old.entries[i]->op != LOWER_MOVED)
                *probe(table, old.entries[i]) = old.entries[i];
        }
    }
    lower_inst **entry = probe(table, inst);
    table->count += !*entry;
    return entry;
}

void lower_restart_numbering(lower_builder *b)
{
    if (b->values.count)
        memset(b->values.entries, 0, b->values.size * sizeof *b->values.entries);
    b->values.count = 0;
    b->is_numbering = true;
}

static bool depends_on_operands_alone(const lower_inst *inst)
{
    if (inst->op == LOWER_LOAD || inst->op == LOWER_IMAGE_LOAD)
        return inst->flags & LOWER_READ_ONLY;
    return !lower_is(inst, LOWER_EFFECT) && !(inst->flags & LOWER_VOLATILE);
}

static lower_src number(lower_builder *b, lower_inst *inst)
{
    if (b->is_numbering && depends_on_operands_alone(inst)) {
        lower_inst **entry = find_entry(b, &b->values, inst);
        lower_inst *known = *entry;
        if (known &&
            (lower_needs_quad(inst) ? known->block == b->block
                                    : lower_dominates(known->block, b->block)) &&
            (lower_is(inst, LOWER_IO) || opt_permit(b->opt, OPT_NUMBERING))) {
            known->flags |= inst->flags & LOWER_FLOAT_FLAGS;
            known->flags &= inst->flags | ~LOWER_RELAXED;
            return lower_whole(known);
        }
        *entry = inst;
    }
    inst->block = b->block;
    inst->ones = lower_possible_ones(b, inst);
    UTIL_PUSH(b->arena, b->block->insts, inst);
    return lower_whole(inst);
}

lower_src lower_emit(lower_builder *b, lower_inst *inst)
{
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        lower_src *src = &inst->src[i];
        if (!src->def)
            continue;
        *src = lower_place(b, *src);
        if (src->def->op == LOWER_UNDEF)
            src->def = lower_int(b, src->def->bits, 0).def;
    }
    return number(b, inst);
}

/* Constants and lanes */

static lower_src intern(lower_builder *b, lower_op op, unsigned bits, unsigned lanes,
                        const uint32_t *values)
{
    lower_inst key = {.op = op, .bits = bits, .lanes = lanes, .flags = LOWER_PER_DRAW};
    for (unsigned i = 0; i < lanes; i++) {
        key.value[i] = values[i];
        key.ones |= op == LOWER_CONST ? values[i] : lower_all_ones(bits);
    }
    lower_inst **entry = find_entry(b, &b->constants, &key);
    if (!*entry)
        *entry = memcpy(util_alloc(b->arena, sizeof key), &key, sizeof key);
    return lower_whole(*entry);
}

lower_src lower_int(lower_builder *b, unsigned bits, uint32_t value)
{
    value &= lower_all_ones(bits);
    return intern(b, LOWER_CONST, bits, 1, &value);
}

lower_src lower_float(lower_builder *b, unsigned bits, double value)
{
    return lower_int(b, bits,
                     (uint32_t)arith_float_convert(&(arith_float_status){0}, bits, 64,
                                                   arith_double_bits(value)));
}

lower_src lower_undef(lower_builder *b, unsigned bits)
{
    return intern(b, LOWER_UNDEF, bits, 1, (uint32_t[]){0});
}

/* One value in every lane is a scalar, so that lower_is_splat recognizes it. */
lower_src lower_constant(lower_builder *b, unsigned bits, unsigned lanes, const uint32_t *values)
{
    bool is_splat = true;
    for (unsigned i = 1; i < lanes; i++)
        is_splat &= values[i] == values[0];
    lower_src result = intern(b, LOWER_CONST, bits, is_splat ? 1 : lanes, values);
    result.lanes = lanes;
    return result;
}

lower_src lower_gather(lower_builder *b, unsigned count, const lower_src *lanes)
{
    assert(count >= 1 && count <= 4);
    lower_src traced[4], defined = LOWER_ABSENT;
    bool is_one_value = true, is_constant = true;
    for (unsigned i = 0; i < count; i++) {
        traced[i] = lower_lane(lanes[i], 0);
        if (traced[i].def->op == LOWER_UNDEF)
            continue;
        is_one_value &= !defined.def || defined.def == traced[i].def;
        is_constant &= traced[i].def->op == LOWER_CONST;
        defined = traced[i];
    }
    if (!defined.def)
        return (lower_src){.def = traced[0].def, .lanes = count};
    if (is_constant) {
        uint32_t values[4] = {0};
        for (unsigned i = 0; i < count; i++)
            values[i] = traced[i].def->value[traced[i].swizzle[0]];
        return lower_constant(b, defined.def->bits, count, values);
    }
    if (is_one_value) {
        lower_src result = {.def = defined.def, .lanes = count};
        for (unsigned i = 0; i < 4; i++) {
            lower_src lane = traced[UTIL_MIN(i, count - 1)];
            result.swizzle[i] = (lane.def == defined.def ? lane : defined).swizzle[0];
        }
        return result;
    }
    lower_inst *vec = allocate(b, LOWER_VEC, defined.def->bits, count, count);
    vec->ones = 0;
    for (unsigned i = 0; i < count; i++) {
        vec->src[i] = lower_resolve(b, traced[i]);
        vec->ones |= vec->src[i].def->ones;
    }
    return lower_whole(vec);
}

lower_src lower_place(lower_builder *b, lower_src src)
{
    src = lower_resolve(b, src);
    if (src.def->op != LOWER_VEC)
        return src;
    /* One conversion of a whole vector is cheaper than one for each of its parts. */
    lower_src half = b->options->scalar ? LOWER_ABSENT : lower_as_half(b, src, false);
    if (half.def && opt_permit(b->opt, OPT_HALVES))
        return lower_convert(b, LOWER_F2F, 32, half);
    return number(b, src.def); /* resolving made it, so it floats and is whole */
}

void lower_place_phi_operands(lower_builder *b)
{
    b->flags = 0;
    IR_FOR_EACH(lower_block, block, b->shader->blocks) {
        IR_FOR_EACH(lower_inst, phi, block->phis) {
            b->loc = phi->loc;
            for (unsigned i = 0; i < phi->num_srcs; i++) {
                b->block = block->preds.data[i];
                phi->src[i] = lower_place(b, phi->src[i]);
            }
        }
    }
}

/* Arithmetic */

/* Where the lanes of the result are at hand one by one, though no rule fits them all. */
static lower_src pick_lanes(lower_builder *b, lower_op op, unsigned bits, const lower_src *src)
{
    if (op == LOWER_F2F && bits == 16 && src[0].def->op == LOWER_VEC) {
        lower_src half = lower_as_half(b, src[0], !(b->flags & LOWER_ROUND_ZERO));
        return half.def && opt_permit(b->opt, OPT_HALVES) ? half : LOWER_ABSENT;
    }
    if (op != LOWER_SELECT || !lower_is_const(src[0]) || !opt_permit(b->opt, OPT_LANES))
        return LOWER_ABSENT;
    lower_src lanes[4];
    for (unsigned i = 0; i < src[0].lanes; i++)
        lanes[i] = lower_lane(src[lower_const_lane(src[0], i) ? 1 : 2], i);
    return lower_gather(b, src[0].lanes, lanes);
}

static unsigned flags_for(const lower_builder *b, lower_op op, unsigned bits)
{
    unsigned kept = lower_ops[op].traits & LOWER_READS_FLOAT ? LOWER_FLOAT_FLAGS : 0;
    if (op == LOWER_F2F && bits == 16) {
        if ((b->shader->rounds_to_zero & 16) && !(b->flags & LOWER_ROUND_EVEN))
            return (b->flags & (kept | LOWER_RELAXED)) | LOWER_ROUND_ZERO;
        bool rounds_even = b->opt->options->float_exact && !(b->flags & LOWER_ROUND_ZERO);
        return (b->flags & (kept | LOWER_ROUNDING | LOWER_RELAXED)) |
               (rounds_even ? LOWER_ROUND_EVEN : 0);
    }
    if (op == LOWER_DDX || op == LOWER_DDY)
        kept |= LOWER_FINE;
    return b->flags & kept;
}

/* The operands all have as many lanes as the result, which is as many as the target takes. */
static lower_src build_alu(lower_builder *b, lower_op op, unsigned bits, lower_src *src,
                           lower_inst *reuse)
{
    unsigned count = lower_ops[op].num_srcs, lanes = src[0].lanes;
    bool is_constant = true, is_splat = true;
    for (unsigned i = 0; i < count; i++) {
        src[i] = lower_resolve(b, src[i]);
        if (src[i].def->op == LOWER_UNDEF) {
            if (op == LOWER_SELECT && i > 0 && opt_permit(b->opt, OPT_UNDEF))
                return src[3 - i];
            src[i].def = lower_int(b, src[i].def->bits, 0).def;
        }
        is_constant &= lower_is_const(src[i]);
        is_splat &= lower_is_splat(src[i]);
    }
    lower_src result =
        is_constant ? lower_evaluate(b, op, bits, src) : pick_lanes(b, op, bits, src);
    if (result.def)
        return result;
    for (unsigned i = 0; is_splat && i < count; i++)
        src[i].lanes = 1;
    if ((lower_ops[op].traits & LOWER_COMMUTATIVE) && lower_is_const(src[0])) {
        lower_src first = src[0];
        src[0] = src[1];
        src[1] = first;
    }

    unsigned flags = flags_for(b, op, bits);
    lower_view view = lower_view_of(b, op, bits, flags, src);
    result = lower_rewrite(b, &view);
    if (!result.def) {
        lower_inst *inst = reuse && reuse->lanes == src[0].lanes
                               ? reuse
                               : allocate(b, op, bits, src[0].lanes, count);
        inst->flags = flags;
        for (unsigned i = 0; i < count; i++)
            inst->src[i] = src[i].def->op == LOWER_VEC ? lower_place(b, src[i]) : src[i];
        result = number(b, inst);
    }
    result.lanes = lanes;
    return result;
}

lower_src lower_alu(lower_builder *b, lower_op op, unsigned bits, const lower_src *operands,
                    lower_inst *reuse)
{
    unsigned count = lower_ops[op].num_srcs, lanes = 1;
    lower_src src[3] = {0};
    for (unsigned i = 0; i < count; i++)
        lanes = UTIL_MAX(lanes, operands[i].lanes);
    if (lanes == 1 || !b->options->scalar) {
        for (unsigned i = 0; i < count; i++) {
            src[i] = operands[i];
            src[i].lanes = lanes;
        }
        return build_alu(b, op, bits, src, reuse);
    }
    lower_src results[4];
    for (unsigned lane = 0; lane < lanes; lane++) {
        for (unsigned i = 0; i < count; i++)
            src[i] = lower_lane(operands[i], lane);
        results[lane] = build_alu(b, op, bits, src, NULL);
    }
    return lower_gather(b, lanes, results);
}
