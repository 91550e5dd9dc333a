/* Making and reading constants. */
#include "ir/ir.h"

static ir_inst *make_scalar(ir_module *m, ir_type *type, uint64_t bits)
{
    if (type->kind == IR_BOOL)
        return ir_intern_new(m, bits & 1 ? OP_ConstantTrue : OP_ConstantFalse, type, 0, 0, NULL);
    /* SPIR-V wants a narrow signed literal sign-extended to its word. */
    bits = type->is_signed ? (uint64_t)util_sign_extend(bits, type->bits)
                           : bits & util_mask(type->bits);
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return ir_intern_new(m, OP_Constant, type, 0, type->bits == 64 ? 2 : 1, words);
}

ir_inst *ir_const_vector(ir_module *m, ir_type *type, const uint64_t *lanes)
{
    assert(type->lanes);
    if (type->lanes == 1)
        return make_scalar(m, type, lanes[0]);
    ir_inst *parts[IR_MAX_LANES] = {0};
    for (unsigned i = 0; i < type->lanes; i++)
        parts[i] = make_scalar(m, type->element, lanes[i]);
    return ir_const_composite(m, type, type->lanes, parts);
}

ir_inst *ir_const(ir_module *m, ir_type *type, uint64_t bits)
{
    uint64_t lanes[IR_MAX_LANES] = {bits};
    for (unsigned i = 1; i < type->lanes; i++)
        lanes[i] = bits;
    return ir_const_vector(m, type, lanes);
}

ir_inst *ir_const_uint(ir_module *m, uint32_t value)
{
    return make_scalar(m, ir_type_uint(m), value);
}

ir_inst *ir_const_zero(ir_module *m, ir_type *type)
{
    return type->lanes == 1 ? make_scalar(m, type, 0)
                            : ir_intern_new(m, OP_ConstantNull, type, 0, 0, NULL);
}

ir_inst *ir_undef(ir_module *m, ir_type *type)
{
    return ir_intern_new(m, OP_Undef, type, 0, 0, NULL);
}

bool ir_is_zero(const ir_inst *value)
{
    uint64_t bits;
    return value->op == OP_ConstantNull || (ir_const_scalar(value, &bits) && bits == 0);
}

ir_inst *ir_const_composite(ir_module *m, ir_type *type, unsigned count, ir_inst *const *parts)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    uint32_t *refs = UTIL_NEW_RAW(m->scratch, uint32_t, count);
    bool all_zero = type->is_plain;
    for (unsigned i = 0; i < count; i++) {
        refs[i] = parts[i]->ref;
        all_zero = all_zero && ir_is_zero(parts[i]);
    }
    ir_inst *result = all_zero ? ir_const_zero(m, type)
                               : ir_intern_new(m, OP_ConstantComposite, type, count, 0, refs);
    util_arena_rewind(m->scratch, mark);
    return result;
}

ir_inst *ir_const_member(ir_module *m, const ir_inst *composite, uint32_t index)
{
    if (composite->op == OP_ConstantComposite)
        return ir_arg(m, composite, index);
    ir_type *type = ir_member_type(m, composite->type, index);
    return composite->op == OP_Undef ? ir_undef(m, type) : ir_const_zero(m, type);
}

bool ir_const_lanes(const ir_module *m, const ir_inst *value, uint64_t *lanes)
{
    if (!ir_is_const(value) || !value->type->lanes)
        return false;
    if (value->type->lanes == 1)
        return ir_const_scalar(value, lanes);
    for (unsigned i = 0; i < value->type->lanes; i++) {
        lanes[i] = 0;
        if (value->op != OP_ConstantNull && !ir_const_scalar(ir_arg(m, value, i), &lanes[i]))
            return false;
    }
    return true;
}

bool ir_const_splat(const ir_module *m, const ir_inst *value, uint64_t *bits)
{
    uint64_t lanes[IR_MAX_LANES];
    if (!ir_const_lanes(m, value, lanes))
        return false;
    for (unsigned i = 1; i < value->type->lanes; i++) {
        if (lanes[i] != lanes[0])
            return false;
    }
    *bits = lanes[0];
    return true;
}
