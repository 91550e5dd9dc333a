/* Extract, insert, construct, shuffle and copy: takes each part from where it was computed.
 *
 * A vector is gathered anew only if that frees an instruction which moves lanes, at no greater
 * cost. Every such fold shortens a chain, so folding ends. */
#include "opt/builder.h"
#include "opt/lanes.h"

#define MAX_INDICES 16
#define MAX_INSERTS_PASSED 64
#define INSERTS_PASSED_SINGLY 16

static bool has_known_members(const ir_type *type)
{
    return type->count && type->op != OP_TypePointer;
}

/* A vector may also be built from shorter ones. */
static bool has_member_as_part(const ir_module *m, const ir_inst *construct, uint32_t index)
{
    return !ir_is_vector(construct->type) || (construct->num_args == construct->type->count &&
                                              !ir_is_vector(ir_arg(m, construct, index)->type));
}

static bool only_moves_lanes(const ir_module *m, const ir_inst *inst)
{
    return opt_moves_lanes(inst) && inst->type->lanes && !(inst->flags & IR_DECORATED) &&
           (inst->op != OP_CompositeExtract || ir_arg(m, inst, 0)->type->lanes);
}

/* The instructions that move lanes for this one alone. */
static unsigned count_private_moves(const ir_module *m, const ir_inst *inst, unsigned depth)
{
    unsigned count = 0;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        unsigned first = i, uses_here = 0;
        for (unsigned j = inst->num_args; j-- > 0;) {
            if (inst->words[j] == inst->words[i]) {
                first = j;
                uses_here++;
            }
        }
        if (first == i && arg->uses <= uses_here && only_moves_lanes(m, arg))
            count += 1 + (depth ? count_private_moves(m, arg, depth - 1) : 0);
    }
    return count;
}

static ir_inst *fold_vector(opt_builder *b, ir_inst *inst)
{
    bool is_indirect = false, is_needed = inst->op == OP_VectorShuffle;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(b->m, inst, i);
        bool is_computed = !ir_is_const(arg) && arg->op != OP_Undef && arg->type != inst->type;
        is_needed =
            inst->op == OP_VectorShuffle ? is_needed & is_computed : is_needed | is_computed;
        is_indirect |= only_moves_lanes(b->m, arg);
    }
    /* The result is no constant and none of the operands, so the lanes need no tracing. */
    if (is_needed && !is_indirect)
        return NULL;
    opt_lane lanes[OPT_MAX_LANES];
    for (unsigned i = 0; i < inst->type->lanes; i++)
        lanes[i] = opt_trace_lane(b->opt, inst, i);
    unsigned cost = opt_gather_cost(lanes, inst->type->lanes);
    bool pays = cost == 0 || (is_indirect && cost == 1) ||
                (is_indirect && b->is_late && cost <= count_private_moves(b->m, inst, 3));
    for (unsigned i = 0; pays && i < inst->type->lanes; i++) /* a trace that was cut short */
        pays = !lanes[i].vector || !only_moves_lanes(b->m, lanes[i].vector);
    return pays && opt_permit(b->opt, OPT_LANES) ? opt_gather(b, inst->type, lanes) : NULL;
}

static ir_inst *fold_lane(opt_builder *b, ir_inst *extract, ir_inst *vector)
{
    opt_lane lane = opt_trace_lane(b->opt, vector, ir_lits(extract)[0]);
    return lane.vector != vector && opt_permit(b->opt, OPT_LANES)
               ? opt_gather(b, extract->type, &lane)
               : NULL;
}

static ir_inst *fold_extract(opt_builder *b, ir_inst *extract)
{
    ir_module *m = b->m;
    ir_inst *const source = ir_arg(m, extract, 0), *value = source;
    if (value->type->lanes)
        return value->type->is_plain ? fold_lane(b, extract, value) : NULL;
    const uint32_t *path = ir_lits(extract);
    unsigned length = extract->num_lits;
    for (int passed = 0; length && !value->type->lanes && has_known_members(value->type) &&
                         !(value->flags & IR_DECORATED) && passed < MAX_INSERTS_PASSED;) {
        if ((value->op == OP_CompositeConstruct || value->op == OP_ConstantComposite) &&
            has_member_as_part(m, value, *path)) {
            value = ir_arg(m, value, *path++);
            length--;
        } else if (value->op == OP_ConstantNull && value->type->is_plain) {
            value = ir_const_zero(m, extract->type);
            length = 0;
        } else if (value->op == OP_CompositeInsert) {
            unsigned common = UTIL_MIN(length, value->num_lits);
            bool is_elsewhere = memcmp(path, ir_lits(value), common * sizeof *path) != 0;
            if (!is_elsewhere && value->num_lits > length)
                break;
            value = ir_arg(m, value, is_elsewhere);
            path += is_elsewhere ? 0 : common;
            length -= is_elsewhere ? 0 : common;
            if (++passed >= INSERTS_PASSED_SINGLY && is_elsewhere &&
                value->op == OP_CompositeInsert)
                value = opt_skip_inserts(b, value, path, length);
            /* To stop part of the way would only begin the search anew. */
            if (passed == MAX_INSERTS_PASSED && length == extract->num_lits &&
                value->op == OP_CompositeInsert)
                return NULL;
        } else {
            break;
        }
    }
    if (value == source || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    return length
               ? opt_build_with_lits(b, OP_CompositeExtract, extract->type, 1, &value, length, path)
               : value;
}

/* One extraction with both paths, where the outer is the inner's only use. */
static ir_inst *join_extracts(opt_builder *b, ir_inst *outer)
{
    const ir_inst *inner = ir_arg(b->m, outer, 0);
    uint32_t path[MAX_INDICES];
    if (inner->uses != 1 || (inner->flags & IR_DECORATED) ||
        inner->num_lits + outer->num_lits > MAX_INDICES || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    memcpy(path, ir_lits(inner), inner->num_lits * sizeof *path);
    memcpy(path + inner->num_lits, ir_lits(outer), outer->num_lits * sizeof *path);
    ir_inst *whole = ir_arg(b->m, inner, 0);
    return opt_build_with_lits(b, OP_CompositeExtract, outer->type, 1, &whole,
                               inner->num_lits + outer->num_lits, path);
}

/* The composite that every part of a construct was taken from, in order, or NULL. */
static ir_inst *common_source(opt_builder *b, const ir_inst *construct)
{
    const ir_inst *first = ir_arg(b->m, construct, 0);
    if (first->op != OP_CompositeExtract)
        return NULL;
    ir_inst *source = ir_arg(b->m, first, 0);
    unsigned depth = first->num_lits - 1u;
    const ir_type *type = source->type;
    for (unsigned i = 0; i < depth; i++)
        type = ir_member_type(b->m, type, ir_lits(first)[i]);
    for (unsigned i = 0; type == construct->type && i < construct->num_args; i++) {
        const ir_inst *part = ir_arg(b->m, construct, i);
        if (part->op != OP_CompositeExtract || ir_arg(b->m, part, 0) != source ||
            part->num_lits != first->num_lits || ir_lits(part)[depth] != i ||
            memcmp(ir_lits(part), ir_lits(first), depth * sizeof(uint32_t)) != 0)
            return NULL;
    }
    if (type != construct->type || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    return depth ? opt_build_with_lits(b, OP_CompositeExtract, construct->type, 1, &source, depth,
                                       ir_lits(first))
                 : source;
}

static ir_inst *fold_construct(opt_builder *b, ir_inst *construct)
{
    if (!has_known_members(construct->type) || construct->num_args != construct->type->count)
        return NULL;
    for (unsigned i = 0; i < construct->num_args; i++) {
        if (!ir_is_const(ir_arg(b->m, construct, i)))
            return common_source(b, construct);
    }
    if (!construct->type->is_plain || !opt_permit(b->opt, OPT_FOLD))
        return NULL;
    ir_inst **parts = UTIL_NEW_RAW(b->m->scratch, ir_inst *, construct->num_args);
    for (unsigned i = 0; i < construct->num_args; i++)
        parts[i] = ir_arg(b->m, construct, i);
    return ir_const_composite(b->m, construct->type, construct->num_args, parts);
}

/* An insertion into a small aggregate whose parts are all at hand is a construct of them. */
static ir_inst *fold_insert(opt_builder *b, ir_inst *insert)
{
    ir_module *m = b->m;
    ir_inst *base = ir_arg(m, insert, 1), *parts[MAX_INDICES];
    const ir_type *type = insert->type;
    bool is_at_hand =
        base->op == OP_CompositeConstruct || base->op == OP_Undef || ir_is_const(base);
    if (!is_at_hand || !type->is_plain || type->lanes || !has_known_members(type) ||
        type->count > UTIL_COUNT(parts) || (base->flags & IR_DECORATED) ||
        !opt_permit(b->opt, OPT_LANES))
        return NULL;
    for (unsigned i = 0; i < type->count; i++)
        parts[i] =
            base->op == OP_CompositeConstruct ? ir_arg(m, base, i) : ir_const_member(m, base, i);
    ir_inst **changed = &parts[ir_lits(insert)[0]];
    ir_inst *args[] = {ir_arg(m, insert, 0), *changed};
    *changed = insert->num_lits == 1
                   ? args[0]
                   : opt_build_with_lits(b, OP_CompositeInsert, args[1]->type, 2, args,
                                         insert->num_lits - 1u, ir_lits(insert) + 1);
    return opt_build(b, OP_CompositeConstruct, insert->type, type->count, parts);
}

static ir_inst *fold_dynamic(opt_builder *b, ir_inst *inst)
{
    ir_inst *vector = ir_arg(b->m, inst, 0);
    uint64_t index;
    if (!ir_const_scalar(ir_arg(b->m, inst, inst->num_args - 1u), &index) ||
        index >= vector->type->count || !opt_permit(b->opt, OPT_LANES))
        return NULL;
    if (inst->op == OP_VectorExtractDynamic)
        return opt_build_extract(b, vector, (uint32_t)index);
    return opt_build_with_lits(b, OP_CompositeInsert, inst->type, 2,
                               (ir_inst *[]){ir_arg(b->m, inst, 1), vector}, 1,
                               (uint32_t[]){(uint32_t)index});
}

ir_inst *opt_fold_lanes(opt_builder *b, ir_inst *inst)
{
    ir_inst *value;
    switch (inst->op) {
    case OP_CopyObject:
        /* A constant cannot carry NonUniform, and needs none. */
        return opt_permit(b->opt, OPT_LANES) ? ir_arg(b->m, inst, 0) : NULL;
    case OP_CopyLogical: return NULL;
    case OP_CompositeExtract:
        value = fold_extract(b, inst);
        if (value || !b->is_late)
            return value;
        return ir_arg(b->m, inst, 0)->op == OP_CompositeExtract ? join_extracts(b, inst)
                                                                : opt_fold_narrow(b, inst);
    case OP_VectorExtractDynamic:
    case OP_VectorInsertDynamic: return fold_dynamic(b, inst);
    default: break;
    }
    if (opt_has_tracked_lanes(inst->type)) {
        value = fold_vector(b, inst);
        if (value || !b->is_late || inst->op == OP_CompositeInsert)
            return value;
        return inst->op == OP_VectorShuffle ? opt_fold_narrow(b, inst)
                                            : opt_fold_vectorize(b, inst);
    }
    if (inst->op == OP_VectorShuffle)
        return NULL;
    return inst->op == OP_CompositeInsert ? fold_insert(b, inst) : fold_construct(b, inst);
}
