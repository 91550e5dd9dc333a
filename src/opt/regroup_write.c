/* Turns a form into instructions behind its tree's root. */
#include "opt/regroup.h"

static ir_type *type_of(regrouper *r, unsigned lanes)
{
    return ir_type_with_lanes(r->m, r->root->type, lanes);
}

static ir_inst *insert(regrouper *r, ir_inst *inst)
{
    ir_block *block = r->root->block;
    inst->block = r->builder.block = block;
    inst->loc = r->root->loc;
    inst->flags = ir_only_moves_data(inst->op) ? 0 : r->root->flags & IR_INHERITED;
    inst->mark = 0;
    ir_inst *known = opt_number_value(&r->builder, inst, 0);
    if (known)
        return known;
    inst->next = r->cursor->next;
    r->cursor->next = inst;
    if (block->body.last == r->cursor)
        block->body.last = inst;
    return r->cursor = inst;
}

static ir_inst *build(regrouper *r, spv_op op, ir_type *type, ir_inst *a, ir_inst *b, ir_inst *c)
{
    return insert(r, ir_make(r->m, op, type, c ? 3 : b ? 2 : 1, (ir_inst *[]){a, b, c}, 0, NULL));
}

/* For a value whose lanes are all equal. */
static ir_inst *with_lanes(regrouper *r, ir_inst *value, unsigned lanes)
{
    if (value->type->lanes == lanes)
        return value;
    if (value->op == OP_CompositeConstruct && value->num_args == value->type->lanes) {
        value = ir_arg(r->m, value, 0);
    } else if (value->type->lanes > 1) {
        uint32_t lane = 0;
        if (value->op == OP_VectorShuffle &&
            ir_lits(value)[0] < ir_arg(r->m, value, 0)->type->lanes) {
            lane = ir_lits(value)[0];
            value = ir_arg(r->m, value, 0);
        }
        value = insert(r, ir_make(r->m, OP_CompositeExtract, type_of(r, 1), 1, &value, 1, &lane));
    }
    ir_inst *parts[REGROUP_MAX_LANES] = {value, value, value, value};
    return lanes == 1 ? value
                      : insert(r, ir_make(r->m, OP_CompositeConstruct, type_of(r, lanes), lanes,
                                          parts, 0, NULL));
}

static ir_inst *build_on(regrouper *r, spv_op op, unsigned lanes, regroup_form *a, regroup_form *b,
                         regroup_form *c)
{
    ir_inst *first = regroup_write(r, a, lanes);
    ir_inst *second = b ? regroup_write(r, b, lanes) : NULL;
    return build(r, op, type_of(r, lanes), first, second, c ? regroup_write(r, c, lanes) : NULL);
}

static bool is_at_hand(const regroup_form *form, unsigned lanes)
{
    return form->lanes == lanes || form->kind == FORM_CONSTANT ||
           (form->value && form->value->type->lanes == lanes);
}

static bool fits_fma(const regroup_form *product, unsigned lanes)
{
    return product->kind == FORM_PRODUCT && !product->value && product->lanes == lanes &&
           product->a->kind != FORM_RECIPROCAL && product->b->kind != FORM_RECIPROCAL &&
           is_at_hand(product->a, lanes) && is_at_hand(product->b, lanes);
}

static ir_inst *write_sum(regrouper *r, regroup_form *a, regroup_form *b, unsigned lanes)
{
    if (r->has_fma && fits_fma(b, lanes))
        return build_on(r, OP_GlslFma, lanes, b->a, b->b, a);
    if (r->has_fma && fits_fma(a, lanes))
        return build_on(r, OP_GlslFma, lanes, a->a, a->b, b);
    if (b->kind == FORM_NEGATION)
        return build_on(r, OP_FSub, lanes, a, b->a, NULL);
    if (a->kind == FORM_NEGATION)
        return build_on(r, OP_FSub, lanes, b, a->a, NULL);
    return build_on(r, OP_FAdd, lanes, a, b, NULL);
}

static ir_inst *write_product(regrouper *r, regroup_form *a, regroup_form *b, unsigned lanes)
{
    if (b->kind == FORM_RECIPROCAL && !b->value && is_at_hand(b->a, lanes))
        return build_on(r, OP_FDiv, lanes, a, b->a, NULL);
    if (a->kind == FORM_RECIPROCAL && !a->value && is_at_hand(a->a, lanes))
        return build_on(r, OP_FDiv, lanes, b, a->a, NULL);
    bool scales_a = b->lanes < lanes && (b->kind == FORM_CONSTANT || !is_at_hand(b, lanes));
    bool scales_b = a->lanes < lanes && (a->kind == FORM_CONSTANT || !is_at_hand(a, lanes));
    if (!scales_a && !scales_b)
        return build_on(r, OP_FMul, lanes, a, b, NULL);
    ir_inst *vector = regroup_write(r, scales_a ? a : b, lanes);
    return build(r, OP_VectorTimesScalar, vector->type, vector,
                 regroup_write(r, scales_a ? b : a, 1), NULL);
}

static ir_inst *write_operation(regrouper *r, const regroup_form *form)
{
    const ir_type *first_type = form->types[1];
    ir_inst *a = regroup_write(r, form->a, first_type->lanes);
    bool takes_matrix = form->op == OP_VectorTimesMatrix || form->op == OP_MatrixTimesMatrix;
    unsigned lanes = first_type->lanes ? first_type->lanes : first_type->count;
    ir_inst *b = form->b ? regroup_write(r, form->b, takes_matrix ? 0 : lanes) : NULL;
    return build(r, form->op, form->types[0], a, b, NULL);
}

static ir_inst *write_form(regrouper *r, regroup_form *form)
{
    unsigned lanes = form->lanes;
    ir_inst *vector;
    switch (form->kind) {
    case FORM_NEGATION: return build_on(r, OP_FNegate, lanes, form->a, NULL, NULL);
    case FORM_RECIPROCAL: return build_on(r, OP_FDiv, lanes, regroup_one(r), form->a, NULL);
    case FORM_INVERSE_LENGTH:
        vector = form->a->value;
        return build(r, OP_GlslInverseSqrt, type_of(r, 1),
                     build(r, OP_Dot, type_of(r, 1), vector, vector, NULL), NULL, NULL);
    case FORM_SUM: return write_sum(r, form->a, form->b, lanes);
    case FORM_PRODUCT: return write_product(r, form->a, form->b, lanes);
    case FORM_MIX: return build_on(r, OP_GlslFMix, lanes, form->a, form->b, form->weight);
    default: return write_operation(r, form);
    }
}

ir_inst *regroup_write(regrouper *r, regroup_form *form, unsigned lanes)
{
    if (form->kind == FORM_CONSTANT) {
        const uint32_t *bits = form->bits;
        uint64_t wide[REGROUP_MAX_LANES] = {bits[0], bits[1], bits[2], bits[3]};
        return form->lanes == 1 ? ir_const(r->m, type_of(r, lanes), wide[0])
                                : ir_const_vector(r->m, type_of(r, lanes), wide);
    }
    if (!form->value)
        form->value = write_form(r, form);
    return with_lanes(r, form->value, lanes);
}
