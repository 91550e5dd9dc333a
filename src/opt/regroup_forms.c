/* Makes the forms of float arithmetic, and prices them. */
#include "arith/softfloat.h"
#include "opt/regroup.h"

#define MAX_RANK_DEPTH 12
#define SLOW_DEPTH 3 /* of a reciprocal or a root */
#define ONE 0x3f800000u
#define SIGN 0x80000000u

/* What is the same in each trip of a loop counts as uniform there, as it too is computed once. */
static bool is_invariant(const ir_inst *value, const ir_block *place)
{
    return place->loop && value->block && value->block->index < place->loop->index;
}

static regroup_rank rank_of(const ir_module *m, ir_inst *value, int depth)
{
    if (!value->block) {
        bool varies = ir_is_pointer(value->type) &&
                      value->type->storage != SPV_StorageClass_Uniform &&
                      value->type->storage != SPV_StorageClass_PushConstant;
        return varies ? RANK_VARYING : RANK_UNIFORM;
    }
    if (value->mark & REGROUP_RANK)
        return value->mark & REGROUP_RANK;
    bool follows_operands = value->op == OP_Load || spv_is(value->op, SPV_PURE);
    regroup_rank rank = follows_operands && depth < MAX_RANK_DEPTH ? RANK_UNIFORM : RANK_VARYING;
    for (unsigned i = 0; i < value->num_args && rank != RANK_VARYING; i++) {
        ir_inst *arg = ir_arg(m, value, i);
        if (!ir_is_value(arg))
            rank = RANK_VARYING;
        else if (value->op == OP_Load || !is_invariant(arg, value->block))
            rank = rank_of(m, arg, depth + 1);
    }
    value->mark |= rank;
    return rank;
}

static regroup_form *new_form(regrouper *r, regroup_kind kind, regroup_form *a, regroup_form *b)
{
    regroup_form *form = UTIL_NEW_RAW(r->m->scratch, regroup_form, 1);
    *form =
        (regroup_form){.kind = (uint8_t)kind, .rank = RANK_CONSTANT, .lanes = 1, .a = a, .b = b};
    if (a) {
        form->rank = a->rank;
        form->lanes = a->lanes;
        form->depth = a->depth;
        form->cost = a->cost;
    }
    if (b) {
        form->rank = UTIL_MAX(form->rank, b->rank);
        form->lanes = UTIL_MAX(form->lanes, b->lanes);
        form->depth = UTIL_MAX(form->depth, b->depth);
        form->cost.all += b->cost.all;
        form->cost.varying += b->cost.varying;
    }
    return form;
}

static void charge(regroup_form *form, unsigned operations, regroup_rank rank)
{
    form->cost.all += (int)operations * REGROUP_UNIT;
    form->cost.varying += rank == RANK_VARYING ? (int)operations * REGROUP_UNIT : 0;
    form->depth += rank == RANK_VARYING && form->lanes == 1;
}

bool regroup_is_splat(const ir_inst *value)
{
    unsigned count = value->type->lanes;
    bool is_construct = value->op == OP_CompositeConstruct && value->num_args == count;
    if (!count || (!is_construct && value->op != OP_VectorShuffle) || (value->flags & IR_DECORATED))
        return false;
    const uint32_t *parts = is_construct ? value->words : ir_lits(value);
    for (unsigned i = 1; i < count; i++) {
        if (parts[i] != parts[0])
            return false;
    }
    return true;
}

static uint64_t name_of(const ir_module *m, const ir_inst *value, bool is_splat)
{
    if (is_splat && value->op == OP_CompositeConstruct)
        value = ir_arg(m, value, 0);
    else if (is_splat && ir_lits(value)[0] >= ir_arg(m, value, 0)->type->lanes)
        return value->ref;
    bool is_lane = value->op == OP_VectorShuffle
                       ? is_splat
                       : value->op == OP_CompositeExtract && ir_arg(m, value, 0)->type->lanes;
    return is_lane ? (uint64_t)(ir_lits(value)[0] + 1) << 32 | ir_arg(m, value, 0)->ref
                   : value->ref;
}

regroup_form *regroup_leaf(regrouper *r, ir_inst *value)
{
    regroup_form *form = new_form(r, FORM_LEAF, NULL, NULL);
    uint64_t lanes[IR_MAX_LANES];
    unsigned count = value->type->lanes;
    form->value = value;
    if (!value->block && count && ir_const_lanes(r->m, value, lanes)) {
        form->kind = FORM_CONSTANT;
        for (unsigned i = 0; i < REGROUP_MAX_LANES; i++) {
            form->bits[i] = (uint32_t)lanes[i < count ? i : 0];
            form->lanes = form->bits[i] == form->bits[0] ? form->lanes : (uint8_t)count;
        }
        return form;
    }
    bool is_splat = regroup_is_splat(value);
    form->rank =
        (uint8_t)(is_invariant(value, r->root->block) ? RANK_UNIFORM : rank_of(r->m, value, 0));
    form->lanes = (uint8_t)(is_splat ? 1 : count);
    form->is_whole = regroup_is_whole(r->m, value);
    form->name = name_of(r->m, value, is_splat);
    return form;
}

regroup_form *regroup_one(regrouper *r)
{
    regroup_form *form = new_form(r, FORM_CONSTANT, NULL, NULL);
    for (unsigned i = 0; i < REGROUP_MAX_LANES; i++)
        form->bits[i] = ONE;
    return form;
}

bool regroup_is_one(const regroup_form *form)
{
    return form->kind == FORM_CONSTANT && form->lanes == 1 && form->bits[0] == ONE;
}

bool regroup_is_power_of_two(const regroup_form *form)
{
    return form->kind == FORM_CONSTANT &&
           !((form->bits[0] | form->bits[1] | form->bits[2] | form->bits[3]) & util_mask(23));
}

static regroup_form *fold(regrouper *r, regroup_form *a, regroup_form *b,
                          uint64_t (*operation)(arith_float_status *, unsigned, uint64_t, uint64_t))
{
    regroup_form *form = new_form(r, FORM_CONSTANT, a, b);
    arith_float_status status = {0};
    for (unsigned i = 0; i < REGROUP_MAX_LANES; i++) {
        form->bits[i] = i < form->lanes ? (uint32_t)operation(&status, 32, a->bits[i], b->bits[i])
                                        : form->bits[0];
        r->has_failed |= !arith_float_is_finite(32, form->bits[i]);
    }
    r->has_failed |= status.denormal || status.overflow;
    return form;
}

regroup_form *regroup_negation(regrouper *r, regroup_form *a)
{
    if (a->kind == FORM_NEGATION)
        return a->a;
    regroup_form *form = new_form(r, a->kind == FORM_CONSTANT ? a->kind : FORM_NEGATION, a, NULL);
    for (unsigned i = 0; a->kind == FORM_CONSTANT && i < REGROUP_MAX_LANES; i++)
        form->bits[i] = a->bits[i] ^ SIGN;
    form->takes_addend = a->takes_addend;
    form->is_rounded = a->is_rounded;
    form->is_whole = a->is_whole;
    return form;
}

/* No regrouping changes the number of these two, so they are free. */
regroup_form *regroup_reciprocal(regrouper *r, regroup_form *a)
{
    if (a->kind == FORM_CONSTANT)
        return fold(r, regroup_one(r), a, arith_float_div);
    regroup_form *form = new_form(r, FORM_RECIPROCAL, a, NULL);
    form->depth += a->rank == RANK_VARYING ? SLOW_DEPTH : 0;
    return form;
}

regroup_form *regroup_inverse_length(regrouper *r, regroup_form *a)
{
    regroup_form *form = new_form(r, FORM_INVERSE_LENGTH, a, NULL);
    form->lanes = 1;
    form->depth += a->rank == RANK_VARYING ? SLOW_DEPTH : 0;
    form->rank = UTIL_MAX(form->rank, RANK_UNIFORM);
    return form;
}

static bool is_product(const regroup_form *form)
{
    return (form->kind == FORM_NEGATION ? form->a : form)->kind == FORM_PRODUCT;
}

static void charge_addition(regroup_form *form, const regroup_form *a, const regroup_form *b)
{
    bool fuses_a = is_product(a) && a->lanes == form->lanes;
    bool fuses_b = is_product(b) && b->lanes == form->lanes;
    if (!fuses_a && !fuses_b)
        form->cost.all += form->lanes * REGROUP_UNIT;
    if (form->rank == RANK_VARYING && !(fuses_a && a->rank == RANK_VARYING) &&
        !(fuses_b && b->rank == RANK_VARYING))
        form->cost.varying += form->lanes * REGROUP_UNIT;
}

regroup_form *regroup_sum(regrouper *r, regroup_form *a, regroup_form *b)
{
    if (a->kind == FORM_CONSTANT && b->kind == FORM_CONSTANT)
        return fold(r, a, b, arith_float_add);
    regroup_form *form = new_form(r, FORM_SUM, a, b);
    charge_addition(form, a, b);
    form->takes_addend = a->takes_addend && b->takes_addend;
    form->is_rounded = a->is_rounded || b->is_rounded;
    return form;
}

static bool may_multiply_exactly(const regroup_form *factor)
{
    return factor->is_whole || regroup_is_power_of_two(factor);
}

regroup_form *regroup_product(regrouper *r, regroup_form *a, regroup_form *b)
{
    if (a->kind == FORM_CONSTANT && b->kind == FORM_CONSTANT)
        return fold(r, a, b, arith_float_mul);
    if (regroup_is_one(a) || regroup_is_one(b))
        return regroup_is_one(a) ? b : a;
    regroup_form *form = new_form(r, FORM_PRODUCT, a, b);
    charge(form, form->lanes, form->rank);
    form->takes_addend = true;
    form->is_rounded = may_multiply_exactly(a)   ? b->is_rounded
                       : may_multiply_exactly(b) ? a->is_rounded
                                                 : true;
    return form;
}

/* Drivers compute a + weight * (b - a). */
regroup_form *regroup_mix(regrouper *r, regroup_form *a, regroup_form *b, regroup_form *weight)
{
    regroup_form *form = new_form(r, FORM_MIX, a, b);
    if (form->rank != RANK_CONSTANT)
        charge_addition(form, b, b);
    form->weight = weight;
    form->rank = UTIL_MAX(form->rank, weight->rank);
    form->rank = UTIL_MAX(form->rank, RANK_UNIFORM);
    form->lanes = UTIL_MAX(form->lanes, weight->lanes);
    charge(form, form->lanes, form->rank);
    return form;
}

regroup_form *regroup_operation(regrouper *r, spv_op op, ir_type *type, ir_type *first_type,
                                regroup_form *a, regroup_form *b)
{
    regroup_form *form = new_form(r, FORM_OPERATION, a, b);
    form->op = (uint16_t)op;
    form->types[0] = type;
    form->types[1] = first_type;
    form->lanes = type->lanes;
    form->rank = UTIL_MAX(form->rank, RANK_UNIFORM);
    form->is_rounded = op == OP_Dot;
    /* A matrix counts its columns, which is the length of the sums. */
    unsigned results = type->lanes ? type->lanes : type->count * type->element->lanes;
    unsigned each = op == OP_GlslCross || op == OP_GlslReflect || op == OP_GlslNormalize
                        ? 2
                        : first_type->count;
    charge(form, results * each, form->rank);
    return form;
}
