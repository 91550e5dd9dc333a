/* Questions about a module and its instructions. */
#include "ir/ir.h"

bool ir_has_capability(const ir_module *m, uint32_t capability)
{
    ir_for_list(inst, m->capabilities) {
        if (inst->words[0] == capability)
            return true;
    }
    return false;
}

ir_inst *ir_execution_mode(const ir_module *m, const ir_inst *function, uint32_t mode)
{
    ir_for_list(inst, m->modes) {
        if (ir_lits(inst)[0] == mode && ir_arg(m, inst, 0) == function)
            return inst;
    }
    return NULL;
}

const ir_float_mode *ir_float_mode_of(const ir_module *m, unsigned bits)
{
    return &m->float_modes[UTIL_MIN(bits / 32, 2)];
}

static unsigned float_bits(const ir_type *type)
{
    if (type && type->op == OP_TypeMatrix)
        type = type->element;
    return type && type->kind == IR_FLOAT ? type->bits : 0;
}

unsigned ir_float_allows(const ir_module *m, const ir_inst *inst)
{
    if (m->floats_exact || (inst->flags & (IR_EXACT | IR_NO_CONTRACTION)))
        return 0;
    unsigned allows = IR_ALLOW_ALL;
    if (inst->flags & IR_FAST_MATH) {
        allows &= ~(inst->flags >> IR_DENIED_SHIFT);
    } else {
        unsigned result_bits = float_bits(inst->type);
        unsigned operand_bits = inst->num_args ? float_bits(ir_arg(m, inst, 0)->type) : 0;
        if (result_bits)
            allows &= ir_float_mode_of(m, result_bits)->allows;
        if (operand_bits)
            allows &= ir_float_mode_of(m, operand_bits)->allows;
    }
    /* Reordering can make or lose an overflow, so it goes with the other two. */
    if (inst->flags & IR_KEEPS_NAN)
        allows &= IR_ALLOW_NSZ;
    return allows;
}

bool ir_source_line(const ir_module *m, const ir_inst *inst, const char **file, uint32_t *line)
{
    const ir_loc *loc = &m->locs.data[inst->loc];
    const ir_inst *name = NULL;
    uint64_t number = 0;
    if (loc->line) {
        name = ir_arg(m, loc->line, 0);
        number = ir_lits(loc->line)[0];
    } else if (loc->debug_line && loc->debug_line->num_args > 2) {
        const ir_inst *source = ir_arg(m, loc->debug_line, 1);
        if (source->op == OP_DebugInfo && source->num_args > 1 &&
            ir_const_scalar(ir_arg(m, loc->debug_line, 2), &number))
            name = ir_arg(m, source, 1);
    }
    if (!name || name->op != OP_String)
        return false;
    *file = ir_string(name, 0);
    *line = (uint32_t)number;
    return true;
}

void ir_visit_func(ir_func *func, void (*visit)(void *user, ir_inst *inst), void *user)
{
    visit(user, func->def);
    ir_for_list(param, func->params)
        visit(user, param);
    ir_for_list(local, func->locals)
        visit(user, local);
    ir_for_block(block, func) {
        ir_for_phi(phi, block)
            visit(user, phi);
        ir_for_inst(inst, block)
            visit(user, inst);
        if (block->merge)
            visit(user, block->merge);
        visit(user, block->exit);
    }
}

uint64_t ir_case_value(const ir_module *m, const ir_inst *exit, unsigned arg)
{
    unsigned bits = ir_arg(m, exit, 0)->type->bits;
    if (bits <= 32)
        return ir_lits(exit)[arg - 2] & util_mask(bits);
    const uint32_t *words = ir_lits(exit) + 2 * (arg - 2);
    return words[0] | (uint64_t)words[1] << 32;
}

ir_inst *ir_phi_input(const ir_module *m, const ir_inst *phi, const ir_block *pred)
{
    for (unsigned i = 0; i < phi->num_args; i += 2) {
        if (ir_target(m, phi, i + 1) == pred)
            return ir_arg(m, phi, i);
    }
    return NULL;
}
