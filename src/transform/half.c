/* --convert-relaxed-to-half: does RelaxedPrecision arithmetic in 16 bits, and removes every such
 * decoration. Memory, images, derivatives and signatures keep their 32 bits.
 *
 * A value that is wanted in its other width is converted once, just after its definition, and a
 * constant is converted here and now. */
#include "util/half.h"
#include "transform/precision.h"

typedef struct twin {
    ir_inst *value;
    const ir_func *func; /* where it is known, as a global needs one in each */
} twin;

typedef struct halver {
    ir_module *m;
    ir_func *func;
    twin *twins; /* by ref: the value in its other width */
    UTIL_VEC(ir_inst *) insts;
} halver;

/* An instruction's `mark`. */
enum {
    KEPT,
    HALVED
};

static ir_type *with_bits(ir_module *m, const ir_type *type, unsigned bits)
{
    const ir_type *column = type->op == OP_TypeMatrix ? type->element : type;
    ir_type *result =
        ir_type_with_lanes(m, ir_type_scalar(m, IR_FLOAT, bits, false), column->lanes);
    return column == type ? result
                          : ir_type_make(m, OP_TypeMatrix, 1, &result->def, 1, &type->count);
}

static bool should_halve(const ir_module *m, const ir_inst *inst)
{
    transform_float_role role = transform_float_role_of(inst->op);
    if (role == TRANSFORM_OTHER || role == TRANSFORM_FETCHES || (inst->flags & IR_DECORATED) ||
        (role != TRANSFORM_COMPARES && transform_float_bits(inst->type) != 32))
        return false;
    bool has_half = false, has_full = false;
    for (unsigned i = 0; i < inst->num_args; i += 1 + (inst->op == OP_Phi)) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->mark == HALVED && arg->type->kind != IR_BOOL)
            has_half = true;
        else if (transform_float_bits(arg->type) == 32)
            has_full |= arg->op != OP_Undef;
        else if (arg->type->kind != IR_INT && arg->type->kind != IR_BOOL)
            return false;
    }
    /* Moving or comparing halves alone rounds nothing, so it needs no permission. */
    return (role != TRANSFORM_COMPARES && (inst->flags & IR_RELAXED)) ||
           (role != TRANSFORM_COMPUTES && has_half && !has_full);
}

static void choose(void *user, ir_inst *inst)
{
    halver *h = user;
    UTIL_PUSH(h->m->scratch, h->insts, inst);
    inst->mark = KEPT;
    if (!should_halve(h->m, inst))
        return;
    inst->mark = HALVED;
    transform_add_capability(h->m, SPV_Capability_Float16);
    if (inst->type->kind != IR_BOOL)
        inst->type = with_bits(h->m, inst->type, 16);
}

static ir_inst *halve_constant(ir_module *m, const ir_inst *value, ir_type *type)
{
    uint64_t lanes[IR_MAX_LANES];
    if (value->op == OP_Undef)
        return ir_undef(m, type);
    if (!type->lanes || !ir_const_lanes(m, value, lanes))
        return NULL;
    for (unsigned i = 0; i < type->lanes; i++)
        lanes[i] = util_single_to_half((uint32_t)lanes[i], false);
    return ir_const_vector(m, type, lanes);
}

/* OpFConvert takes no matrix. */
static ir_inst *append_conversion(ir_module *m, ir_block *block, ir_inst *value, ir_type *type)
{
    if (type->op != OP_TypeMatrix)
        return opt_append(m, block, 0, OP_FConvert, type, 1, &value);
    ir_inst *columns[4];
    for (uint32_t i = 0; i < type->count; i++)
        columns[i] = append_conversion(m, block, transform_append_extract(m, block, value, i),
                                       type->element);
    return opt_append(m, block, 0, OP_CompositeConstruct, type, type->count, columns);
}

static ir_inst *make_twin(const halver *h, ir_inst *value)
{
    ir_module *m = h->m;
    ir_type *type = with_bits(m, value->type, value->mark == HALVED ? 32 : 16);
    ir_inst *result = value->block ? NULL : halve_constant(m, value, type);
    if (result)
        return result;
    ir_block code = {0};
    result = append_conversion(m, &code, value, type);
    bool is_in_body = value->block && value->op != OP_Phi && value->op != OP_FunctionParameter;
    ir_block *block = value->block ? value->block : h->func->blocks.data[0];
    ir_inst *previous = is_in_body ? value : NULL;
    for (ir_inst *inst = code.body.first, *next; inst; previous = inst, inst = next) {
        next = inst->next;
        transform_insert_after(block, previous, inst);
    }
    return result;
}

static void convert_operands(const halver *h, ir_inst *inst)
{
    /* Debug information describes whichever value there is, and must add no code. */
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        ir_inst *arg = ir_arg(h->m, inst, i);
        if (!ir_is_value(arg) || !transform_float_bits(arg->type) || arg->mark == inst->mark)
            continue;
        twin *other = &h->twins[arg->ref];
        if (other->func != h->func)
            *other = (twin){make_twin(h, arg), h->func};
        ir_set_arg(inst, i, other->value);
        if (inst->op == OP_FConvert && inst->type == arg->type) {
            inst->op = OP_CopyObject;
            ir_set_arg(inst, i, arg);
        }
    }
}

static bool is_relaxed_member(const ir_inst *note)
{
    return note->op == OP_MemberDecorate && ir_lits(note)[1] == SPV_Decoration_RelaxedPrecision;
}

static void drop_decoration(void *m, ir_inst *inst)
{
    inst->flags &= ~(uint32_t)IR_RELAXED;
    if (inst->op == OP_TypeStruct)
        transform_remove_notes_if(m, inst, is_relaxed_member);
}

void transform_convert_to_half(transform_context *pass)
{
    ir_module *m = pass->m;
    halver h = {.m = m, .twins = UTIL_NEW(m->scratch, twin, m->ref_bound)};
    transform_clear_marks(m);
    ir_for_func(func, m) {
        h.func = func;
        h.insts.count = 0;
        ir_visit_func(func, choose, &h);
        for (uint32_t i = 0; i < h.insts.count; i++)
            convert_operands(&h, h.insts.data[i]);
    }
    transform_visit_module(m, drop_decoration, m);
}
