#include "opt/lanes.h"

/* Operands are already simplified, so real chains are short. */
#define MAX_TRACE 16

/* NULL if the way leads past a vector that has no `lanes`, as passes do not look inside those. */
static ir_inst *step_into_construct(const ir_module *m, const ir_inst *construct, uint32_t *index)
{
    if (construct->num_args == construct->type->lanes) {
        ir_inst *part = ir_arg(m, construct, *index);
        *index = part->type->lanes ? 0 : *index;
        return part->type->lanes ? part : NULL;
    }
    for (unsigned i = 0, rest = *index;; i++) {
        ir_inst *part = ir_arg(m, construct, i);
        if (!part->type->lanes)
            return NULL;
        if (rest < part->type->lanes) {
            *index = rest;
            return part;
        }
        rest -= part->type->lanes;
    }
}

opt_lane opt_trace_lane(const opt_context *opt, ir_inst *value, uint32_t index)
{
    ir_module *m = opt->m;
    ir_inst *scalar = NULL;
    for (int steps = 0; steps < MAX_TRACE && !(value->flags & IR_DECORATED); steps++) {
        if (value->op == OP_VectorShuffle) {
            uint32_t pick = ir_lits(value)[index];
            if (pick == SPV_UNDEFINED_LANE) {
                if (opt_enabled(opt, OPT_UNDEF))
                    return (opt_lane){0};
                break;
            }
            unsigned split = ir_arg(m, value, 0)->type->lanes;
            ir_inst *source = ir_arg(m, value, pick >= split);
            if (!split || !source->type->lanes)
                break;
            index = pick >= split ? pick - split : pick;
            value = source;
        } else if (value->op == OP_CompositeConstruct) {
            ir_inst *part = step_into_construct(m, value, &index);
            if (!part)
                break;
            value = part;
        } else if (value->op == OP_CompositeInsert) {
            bool is_inserted = ir_lits(value)[0] == index;
            value = ir_arg(m, value, !is_inserted);
            index = is_inserted ? 0 : index;
        } else if (value->op == OP_CompositeExtract && ir_arg(m, value, 0)->type->lanes) {
            scalar = value;
            index = ir_lits(value)[0];
            value = ir_arg(m, value, 0);
        } else if (value->op == OP_ConstantComposite || value->op == OP_ConstantNull) {
            value = ir_const_member(m, value, index);
            index = 0;
        } else if (value->op == OP_Undef && opt_enabled(opt, OPT_UNDEF)) {
            return (opt_lane){0};
        } else {
            break;
        }
    }
    return value->type->lanes == 1 ? (opt_lane){.scalar = value} : (opt_lane){scalar, value, index};
}

static bool is_undefined(opt_lane lane)
{
    return !lane.scalar && !lane.vector;
}

static bool is_constant(opt_lane lane)
{
    return !lane.vector && lane.scalar && ir_is_const(lane.scalar);
}

static bool is_computed_scalar(opt_lane lane)
{
    return !lane.vector && lane.scalar && !ir_is_const(lane.scalar);
}

/* The vector of `count` lanes that these are, in order and but for `except`, or NULL. */
static ir_inst *whole_vector(const opt_lane *lanes, unsigned count, unsigned except)
{
    ir_inst *vector = NULL;
    for (unsigned i = 0; i < count; i++) {
        if (i == except || is_undefined(lanes[i]))
            continue;
        if (!lanes[i].vector || lanes[i].index != i || (vector && lanes[i].vector != vector))
            return NULL;
        vector = lanes[i].vector;
    }
    return vector && vector->type->count == count ? vector : NULL;
}

/* The operands of one shuffle. Constants count as one vector, and so do computed scalars. */
typedef struct sources {
    ir_inst *vectors[OPT_MAX_LANES];
    unsigned num_vectors, num_constants, num_scalars;
} sources;

static sources find_sources(const opt_lane *lanes, unsigned count)
{
    sources found = {0};
    for (unsigned i = 0; i < count; i++) {
        found.num_constants += is_constant(lanes[i]);
        found.num_scalars += is_computed_scalar(lanes[i]);
        unsigned at = 0;
        while (at < found.num_vectors && found.vectors[at] != lanes[i].vector)
            at++;
        if (lanes[i].vector && at == found.num_vectors)
            found.vectors[found.num_vectors++] = lanes[i].vector;
    }
    return found;
}

/* The length of the next operand of a construct, and whether it takes an instruction to make. */
static unsigned next_part(const opt_lane *lanes, unsigned left, bool *needs_work)
{
    *needs_work = false;
    if (!lanes[0].vector)
        return 1;
    unsigned length = lanes[0].vector->type->count;
    if (length <= left && whole_vector(lanes, length, length))
        return length;
    *needs_work = true;
    const ir_inst *second = NULL; /* a shuffle takes two vectors */
    for (length = 1; length < left && lanes[length].vector; length++) {
        const opt_lane *next = &lanes[length];
        bool starts_whole = next->vector->type->count <= left - length &&
                            whole_vector(next, next->vector->type->count, OPT_MAX_LANES);
        if (starts_whole || (second && next->vector != second && next->vector != lanes->vector))
            break;
        second = next->vector != lanes->vector ? next->vector : second;
    }
    return length;
}

typedef enum method {
    UNDEFINED,
    CONSTANT,
    WHOLE,
    CONSTRUCT,
    SHUFFLE,
    INSERT
} method;

typedef struct plan {
    method method;
    unsigned cost;
    unsigned inserted;
} plan;

enum {
    FROM_CONSTANT = 1,
    FROM_SCALAR = 2,
    FROM_VECTOR = 4
};

static plan make_plan(const opt_lane *lanes, unsigned count)
{
    unsigned kinds = 0;
    for (unsigned i = 0; i < count; i++)
        kinds |= lanes[i].vector          ? FROM_VECTOR
                 : is_undefined(lanes[i]) ? 0
                 : is_constant(lanes[i])  ? FROM_CONSTANT
                                          : FROM_SCALAR;
    if (kinds <= FROM_CONSTANT)
        return (plan){kinds ? CONSTANT : UNDEFINED, 0, 0};
    if (!(kinds & FROM_VECTOR))
        return (plan){CONSTRUCT, 1, 0};
    if (kinds == FROM_VECTOR && whole_vector(lanes, count, count))
        return (plan){WHOLE, 0, 0};

    plan best = {CONSTRUCT, 1, 0};
    bool needs_work;
    for (unsigned i = 0; i < count; best.cost += needs_work)
        i += next_part(lanes + i, count - i, &needs_work);
    for (unsigned i = 0; best.cost > 1 && i < count; i++) {
        if (!lanes[i].vector && whole_vector(lanes, count, i))
            return (plan){INSERT, 1, i};
    }
    if (best.cost == 1)
        return best;
    sources from = find_sources(lanes, count);
    unsigned num_others = from.num_constants + from.num_scalars;
    if (from.num_vectors + (num_others != 0) <= 2 && 1u + (from.num_scalars != 0) < best.cost)
        return (plan){SHUFFLE, 1 + (from.num_scalars != 0), 0};
    return best;
}

unsigned opt_gather_cost(const opt_lane *lanes, unsigned count)
{
    return count == 1 ? lanes[0].vector && !lanes[0].scalar : make_plan(lanes, count).cost;
}

/* The lanes that are not from vectors, as one vector with each in its place. */
static ir_inst *gather_scalars(opt_builder *b, ir_type *type, const opt_lane *lanes)
{
    ir_inst *parts[OPT_MAX_LANES] = {0}, *filler = NULL;
    bool is_constant_vector = true;
    for (unsigned i = 0; i < type->lanes; i++) {
        if (!lanes[i].vector && lanes[i].scalar)
            filler = lanes[i].scalar;
        is_constant_vector &= !is_computed_scalar(lanes[i]);
    }
    for (unsigned i = 0; i < type->lanes; i++) {
        parts[i] = !lanes[i].vector && lanes[i].scalar ? lanes[i].scalar : filler;
        if (is_constant_vector && is_undefined(lanes[i]))
            parts[i] = ir_const_zero(b->m, type->element);
    }
    return is_constant_vector ? ir_const_composite(b->m, type, type->lanes, parts)
                              : opt_build(b, OP_CompositeConstruct, type, type->lanes, parts);
}

static ir_inst *gather_by_shuffle(opt_builder *b, ir_type *type, const opt_lane *lanes)
{
    sources from = find_sources(lanes, type->lanes);
    ir_inst *args[] = {from.vectors[0], from.vectors[from.num_vectors - 1]};
    if (from.num_constants + from.num_scalars)
        args[1] = gather_scalars(b, type, lanes);
    uint32_t picks[OPT_MAX_LANES];
    for (unsigned i = 0; i < type->lanes; i++) {
        uint32_t offset = lanes[i].vector == args[0] ? 0 : args[0]->type->count;
        picks[i] = is_undefined(lanes[i]) ? SPV_UNDEFINED_LANE
                                          : offset + (lanes[i].vector ? lanes[i].index : i);
    }
    return opt_build_with_lits(b, OP_VectorShuffle, type, 2, args, type->lanes, picks);
}

static ir_inst *gather_by_construct(opt_builder *b, ir_type *type, const opt_lane *lanes)
{
    ir_inst *parts[OPT_MAX_LANES];
    unsigned num_parts = 0;
    for (unsigned i = 0, length; i < type->lanes; i += length) {
        bool needs_work;
        length = next_part(lanes + i, type->lanes - i, &needs_work);
        parts[num_parts++] = opt_gather(b, ir_type_with_lanes(b->m, type, length), lanes + i);
    }
    return opt_build(b, OP_CompositeConstruct, type, num_parts, parts);
}

ir_inst *opt_gather(opt_builder *b, ir_type *type, const opt_lane *lanes)
{
    if (type->lanes == 1) {
        if (lanes[0].scalar)
            return lanes[0].scalar;
        return lanes[0].vector ? opt_build_extract(b, lanes[0].vector, lanes[0].index)
                               : ir_undef(b->m, type);
    }
    plan chosen = make_plan(lanes, type->lanes);
    switch (chosen.method) {
    case UNDEFINED: return ir_undef(b->m, type);
    case CONSTANT: return gather_scalars(b, type, lanes);
    case WHOLE: return whole_vector(lanes, type->lanes, type->lanes);
    case SHUFFLE: return gather_by_shuffle(b, type, lanes);
    case CONSTRUCT: return gather_by_construct(b, type, lanes);
    default: break;
    }
    ir_inst *args[] = {opt_gather(b, type->element, &lanes[chosen.inserted]),
                       whole_vector(lanes, type->lanes, chosen.inserted)};
    return opt_build_with_lits(b, OP_CompositeInsert, type, 2, args, 1, &chosen.inserted);
}
