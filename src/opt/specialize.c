/* Freezes specialization constants, and folds the constants, and array lengths, that follow. */
#include "ir/verify.h"
#include "opt/passes.h"
#include "opt/spec_check.h"
#include "opt/spec_value.h"

static const opt_spec_value *given_value(const opt_context *opt, const ir_inst *constant)
{
    const uint32_t *id = ir_decoration(opt->m, constant, SPV_Decoration_SpecId);
    return id ? opt_find_spec_value(opt->options, *id) : NULL;
}

/* In place, so that it keeps its name, and its role if it is the workgroup size. */
static void freeze_scalar(opt_context *opt, ir_inst *constant)
{
    const opt_spec_value *given = given_value(opt, constant);
    if (!given && !opt->options->freeze_all_specs)
        return;
    uint64_t bits = given ? opt_read_spec_value(opt->m->arena->trap, given, constant->type)
                          : constant->op == OP_SpecConstantTrue;
    ir_undecorate(opt->m, constant, SPV_Decoration_SpecId);
    constant->flags |= IR_TOUCHED;
    if (constant->op != OP_SpecConstant) {
        constant->op = bits ? OP_ConstantTrue : OP_ConstantFalse;
        return;
    }
    constant->op = OP_Constant;
    if (constant->type->is_signed)
        bits = (uint64_t)util_sign_extend(bits, constant->type->bits);
    for (unsigned i = 0; given && i < constant->num_lits; i++)
        constant->words[i] = (uint32_t)(bits >> 32 * i);
}

static bool has_constant_operands(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!ir_is_const(ir_arg(m, inst, i)))
            return false;
    }
    return true;
}

static ir_inst *fold_composite(ir_module *m, const ir_inst *inst)
{
    ir_inst *value = ir_arg(m, inst, inst->op == OP_CompositeInsert), *parts[IR_MAX_LANES];
    if (inst->op == OP_CompositeExtract) {
        for (unsigned i = 0; i < inst->num_lits; i++) {
            if (!ir_is_const(value) || ir_lits(inst)[i] >= value->type->count ||
                (value->op == OP_ConstantComposite && ir_lits(inst)[i] >= value->num_args))
                return NULL;
            value = ir_const_member(m, value, ir_lits(inst)[i]);
        }
        return value;
    }
    for (uint32_t i = 0; i < inst->type->lanes; i++) {
        uint32_t pick = inst->op == OP_VectorShuffle ? ir_lits(inst)[i] : i;
        if (inst->op == OP_CompositeInsert && ir_lits(inst)[0] == i)
            parts[i] = ir_arg(m, inst, 0);
        else if (pick < value->type->count || pick == SPV_UNDEFINED_LANE)
            parts[i] = ir_const_member(m, value, pick == SPV_UNDEFINED_LANE ? 0 : pick);
        else
            parts[i] = ir_const_member(m, ir_arg(m, inst, 1), pick - value->type->count);
    }
    return inst->type->lanes ? ir_const_composite(m, inst->type, inst->type->lanes, parts) : NULL;
}

static ir_inst *fold_operation(ir_module *m, const ir_inst *spec)
{
    ir_inst *inst = ir_new(m, spv_op_of_opcode[ir_lits(spec)[0]], spec->type, spec->num_args,
                           spec->num_lits - 1u);
    memcpy(inst->words, spec->words, spec->num_args * sizeof *spec->words);
    memcpy(ir_lits(inst), ir_lits(spec) + 1, inst->num_lits * sizeof *spec->words);
    if (!spv_is(inst->op, SPV_PURE) || !inst->num_args || !inst->type->is_plain)
        return NULL;
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!ir_is_value(ir_arg(m, inst, i)) || !ir_arg(m, inst, i)->type->is_plain)
            return NULL;
    }
    uint64_t condition;
    if (ir_verify_types(m, inst))
        return NULL;
    if (inst->op == OP_Select && ir_const_splat(m, ir_arg(m, inst, 0), &condition))
        return ir_arg(m, inst, condition ? 1 : 2);
    if (!has_constant_operands(m, inst))
        return NULL;
    bool is_composite = inst->op == OP_CompositeExtract || inst->op == OP_CompositeInsert ||
                        inst->op == OP_VectorShuffle;
    return is_composite ? fold_composite(m, inst) : opt_fold_constants(m, inst, false);
}

/* What the global has become: itself, or an equal one that is already in the list. */
static ir_inst *settle(opt_context *opt, ir_inst *global)
{
    ir_module *m = opt->m;
    if (global->op == OP_SpecConstant || global->op == OP_SpecConstantTrue ||
        global->op == OP_SpecConstantFalse)
        freeze_scalar(opt, global);
    else if ((global->flags & IR_DECORATED) && given_value(opt, global))
        util_fail(m->arena->trap, HONE_ERROR_UNSUPPORTED, "the value of an Op%s cannot be set",
                  spv_op_name(global->op));
    if (global->op == OP_SpecConstantComposite && has_constant_operands(m, global)) {
        global->op = OP_ConstantComposite;
        global->flags |= IR_TOUCHED;
    }
    if (global->op == OP_SpecConstantOp)
        opt_mark_undefined_quotient(m, global);
    if (global->flags & IR_DECORATED)
        return global;
    if (global->op == OP_SpecConstantOp) {
        ir_inst *value = fold_operation(m, global);
        return value ? value : ir_intern(m, global);
    }
    if (ir_is_const(global) && global->type->is_plain && global->op == OP_ConstantComposite) {
        bool is_zero = true;
        for (unsigned i = 0; i < global->num_args; i++)
            is_zero &= ir_is_zero(ir_arg(m, global, i));
        if (is_zero)
            return ir_const_zero(m, global->type);
    }
    bool is_shared =
        ir_is_const(global) || global->op == OP_Undef || global->op == OP_SpecConstantComposite;
    return is_shared ? ir_intern(m, global) : global;
}

/* Arrays whose lengths became equal stay two types, which SPIR-V allows. */
static void update_type(ir_module *m, ir_inst *def)
{
    bool had_no_length = def->op == OP_TypeArray && !def->type->count;
    opt_check_dimensions(m, def);
    if (ir_is_aggregate(def->type))
        ir_type_describe(m, def);
    def->mark = had_no_length && ir_is_const(ir_arg(m, def, 1));
    if (def->op == OP_TypeStruct || (def->flags & IR_DECORATED) || ir_intern(m, def) == def ||
        def->op == OP_TypeArray)
        return;
    /* Other types may not be declared twice, so this one gets a constant of its own. */
    for (unsigned i = 0; i < def->num_args; i++) {
        if (ir_is_const(ir_arg(m, def, i))) {
            ir_list_append(&m->globals, ir_clone(m, ir_arg(m, def, i)));
            ir_set_arg(def, i, m->globals.last);
            return;
        }
    }
}

bool opt_specialize(opt_context *opt)
{
    ir_module *m = opt->m;
    bool has_spec_constant = false;
    ir_for_list(global, m->globals)
        has_spec_constant |= spv_is(global->op, SPV_SPEC_CONSTANT) ||
                             global->op == OP_SpecConstantDataKHR ||
                             global->op == OP_SpecConstantStringAMDX;
    if (!has_spec_constant)
        return false;
    /* Folding may need a plain number type that is declared later, so those move to the front. */
    ir_forget_interned(m);
    ir_list rest = {0};
    for (ir_inst *global = ir_list_take(&m->globals), *next; global; global = next) {
        next = global->next;
        bool is_number = spv_is(global->op, SPV_TYPE) && global->type->lanes;
        if (is_number)
            update_type(m, global);
        ir_list_append(is_number ? &m->globals : &rest, global);
    }
    bool has_resized_array = false;
    for (ir_inst *global = rest.first, *next; global; global = next) {
        next = global->next;
        for (unsigned i = 0; i < global->num_args; i++)
            ir_set_arg(global, i, ir_arg(m, global, i));
        if (spv_is(global->op, SPV_TYPE)) {
            update_type(m, global);
            has_resized_array |= global->mark;
        }
        ir_inst *value = settle(opt, global);
        if (value != global)
            ir_replace(m, global, value);
        else
            ir_list_append(&m->globals, global);
    }
    opt_check_workgroup_sizes(m);
    if (has_resized_array)
        opt_check_resized_arrays(m);
    return true;
}
