/* Gives a function one return, at its end, so that it can be inlined.
 *
 * The result goes through a variable. A return inside a loop or switch sets a flag and breaks, and
 * the flag is tested behind that construct. The returns that are left then break out of a switch
 * with one case that is put around the whole body, and that opt_cfg can usually take away again. */
#include "opt/alias.h"
#include "opt/calls.h"
#include "opt/edit.h"

#define MAX_POINTER_STEPS 32
#define MAX_OTHER_STEPS 4 /* from a pointer to the sampled image or the number made of it */

typedef struct merger {
    ir_module *m;
    ir_func *func;
    ir_inst *flag;
    bool widens;
} merger;

static bool returns(const ir_block *block)
{
    return block->exit->op == OP_Return || block->exit->op == OP_ReturnValue;
}

static ir_block *construct_to_break(const ir_block *block)
{
    ir_block *in = block->loop ? block->loop : block->construct;
    while (in && !block->loop && in->exit->op != OP_Switch)
        in = in->construct;
    return in;
}

/* Returns the block that the construct now ends at, which returns if the flag is set. */
static ir_block *test_flag_behind(merger *g, ir_block *header)
{
    ir_module *m = g->m;
    ir_block *next = ir_merge_block(m, header);
    if (header->mark)
        return next;
    header->mark = true;
    ir_block *test = opt_insert_block_before(m, next), *leave = ir_block_new(m, g->func);
    ir_set_exit(leave, ir_new(m, OP_Return, NULL, 0, 0));
    leave->construct = header->construct;
    leave->loop =
        next->loop == next ? (header->construct ? header->construct->loop : NULL) : next->loop;
    leave->reachable = true;
    if (!next->reachable) {
        ir_set_jump(m, test, leave);
        return test;
    }
    ir_inst *args[] = {opt_append_load(m, test, 0, g->flag), leave->label, next->label};
    ir_set_exit(test, ir_make(m, OP_BranchConditional, NULL, 3, args, 0, NULL));
    ir_set_selection_merge(m, test, next);
    return test;
}

static void store_at_start(merger *g, ir_inst *variable, ir_inst *value)
{
    ir_block *entry = g->func->blocks.data[0], rest = {.body = entry->body};
    entry->body = (ir_list){0};
    opt_append_store(g->m, entry, 0, variable, value);
    opt_move_body(entry, &rest);
}

/* Returns whether there was any return inside a loop or switch. */
static bool break_to_return(merger *g)
{
    ir_module *m = g->m;
    uint32_t num_original = g->func->blocks.count;
    ir_for_block(block, g->func)
        block->mark = false;
    for (uint32_t i = 0; i < g->func->blocks.count; i++) {
        ir_block *block = g->func->blocks.data[i];
        ir_block *header = returns(block) ? construct_to_break(block) : NULL;
        if (!header)
            continue;
        if (!g->flag) {
            g->flag = ir_local_new(m, g->func, ir_type_bool(m, 1));
            store_at_start(g, g->flag, ir_const(m, ir_type_bool(m, 1), false));
        }
        if (i < num_original)
            opt_append_store(m, block, block->exit->loc, g->flag,
                             ir_const(m, ir_type_bool(m, 1), true));
        ir_set_jump(m, block, test_flag_behind(g, header));
    }
    return g->flag;
}

/* Logical pointers, images and numbers that are only for storage cannot go through a phi. */
static bool fits_variable(const ir_type *type)
{
    return type->is_plain || type->storage == SPV_StorageClass_PhysicalStorageBuffer;
}

/* Such a value is made again where it is needed, if that gives the same. Each has few operands of
 * its own kind, so that the copies do not multiply. */
static bool must_repeat(const ir_module *m, const ir_inst *value)
{
    const ir_type *type = value->type;
    if (fits_variable(type))
        return false;
    /* The index of a descriptor may be uniform within one trip of a loop alone. */
    if (value->op == OP_Load) {
        ir_inst *pointer = ir_arg(m, value, 0);
        if (type->has_handle)
            return opt_space_of(m, pointer) != OPT_SPACE_LOCAL;
        return !(value->flags & IR_VOLATILE) && opt_space_of(m, pointer) == OPT_SPACE_READ_ONLY &&
               !opt_is_descriptor_array(opt_root(m, pointer));
    }
    return spv_is(value->op, SPV_PURE) && !(value->flags & IR_VOLATILE) && value->op != OP_Select &&
           (type->op == OP_TypePointer || type->lanes ||
            (type->has_handle && !ir_is_aggregate(type)));
}

static bool repeats_too_far(const ir_module *m, const ir_inst *value)
{
    unsigned steps = 0;
    for (; value->block && value->num_args && must_repeat(m, value); value = ir_arg(m, value, 0)) {
        if (++steps > MAX_POINTER_STEPS - MAX_OTHER_STEPS)
            return true;
    }
    return false;
}

static bool may_carry(const ir_module *m, const ir_type *type, opt_merging how)
{
    if (fits_variable(type) || how == OPT_MERGE_ANYTHING)
        return true;
    if (how == OPT_MERGE_PLAINLY)
        return false;
    if (type->has_handle)
        return how == OPT_MERGE_HANDLES;
    if (type->op != OP_TypePointer)
        return type->op != OP_TypeMatrix && !ir_is_aggregate(type);
    bool is_buffer = type->storage == SPV_StorageClass_StorageBuffer;
    return (is_buffer && ir_has_capability(m, SPV_Capability_VariablePointersStorageBuffer)) ||
           ((is_buffer || type->storage == SPV_StorageClass_Workgroup) &&
            ir_has_capability(m, SPV_Capability_VariablePointers));
}

/* Whether a new break might cut the instruction off from an operand that cannot be brought back. */
static bool may_lose_operand(const ir_module *m, const ir_inst *user, opt_merging how)
{
    for (unsigned i = 0; i < user->num_args && !spv_is(user->op, SPV_DEBUG); i++) {
        const ir_inst *value = ir_arg(m, user, i);
        if (value->block && ir_is_value(value) && value->block->construct &&
            !may_carry(m, value->type, how) &&
            (!must_repeat(m, value) || repeats_too_far(m, value)) &&
            (value->block != user->block || (user->type && must_repeat(m, user))))
            return true;
    }
    return false;
}

bool opt_has_early_return(const ir_func *func)
{
    unsigned count = 0;
    ir_for_block(block, func) {
        if (returns(block))
            count += block->construct ? 2 : 1;
    }
    return count > 1;
}

bool opt_can_merge_returns(const ir_module *m, const ir_func *func, opt_merging how)
{
    bool needs_flag = false;
    ir_for_block(block, func)
        needs_flag = needs_flag || (returns(block) && construct_to_break(block));
    for (uint32_t i = 0; needs_flag && i < func->blocks.count; i++) {
        ir_for_phi(phi, func->blocks.data[i]) {
            if (may_lose_operand(m, phi, how))
                return false;
        }
        ir_for_inst(inst, func->blocks.data[i]) {
            if (may_lose_operand(m, inst, how))
                return false;
        }
    }
    return !func->def->type->has_handle || how >= OPT_MERGE_HANDLES;
}

/* A number that is only for storage may still be converted, and so travels in 32 bits. */
static ir_type *type_to_carry(const merger *g, ir_type *type)
{
    if (!g->widens || type->is_plain || !type->lanes)
        return type;
    return ir_type_with_lanes(g->m, ir_type_scalar(g->m, type->kind, 32, type->is_signed),
                              type->lanes);
}

static ir_inst *convert(ir_module *m, ir_block *block, ir_inst *value, ir_type *type)
{
    spv_op op = type->kind == IR_FLOAT ? OP_FConvert : type->is_signed ? OP_SConvert : OP_UConvert;
    return value->type == type ? value : opt_append(m, block, 0, op, type, 1, &value);
}

/* Makes an operand reach the end of `block`. A value's `mark` is the ref of its variable. */
static void repair_operand(merger *g, ir_block *block, ir_inst *user, unsigned arg, int steps_left)
{
    ir_module *m = g->m;
    ir_inst *value = ir_arg(m, user, arg);
    if (!value->block || !ir_is_value(value) || ir_dominates(value->block, block))
        return;
    if (must_repeat(m, value) && steps_left) {
        ir_inst *copy = ir_clone(m, value);
        for (unsigned i = 0; i < copy->num_args; i++)
            repair_operand(g, block, copy, i, steps_left - 1);
        ir_set_arg(user, arg, ir_append(block, copy));
        return;
    }
    if (!value->mark) {
        ir_type *type = type_to_carry(g, value->type);
        value->mark = ir_local_new(m, g->func, type)->ref;
        opt_append_store(m, value->block, 0, ir_def(m, value->mark),
                         convert(m, value->block, value, type));
    }
    ir_inst *carried = opt_append_load(m, block, user->loc, ir_def(m, value->mark));
    ir_set_arg(user, arg, convert(m, block, carried, value->type));
}

static bool names_lost_value(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->block && ir_is_value(arg) && !ir_dominates(arg->block, inst->block))
            return true;
    }
    return false;
}

/* The new breaks skip definitions that used to dominate the code behind their construct. */
static void repair_dominance(merger *g)
{
    ir_module *m = g->m;
    opt_set_marks(g->func, 0);
    ir_for_block(block, g->func) {
        for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
            next = inst->next;
            if (spv_is(inst->op, SPV_DEBUG) && names_lost_value(m, inst))
                continue;
            for (unsigned i = 0; i < inst->num_args; i++)
                repair_operand(g, block, inst, i, MAX_POINTER_STEPS);
            ir_append(block, inst);
        }
        if (block->exit->op != OP_Branch && block->exit->num_args)
            repair_operand(g, block, block->exit, 0, MAX_POINTER_STEPS);
    }
    ir_for_block(block, g->func) {
        ir_for_phi(phi, block) {
            for (uint32_t p = 0; p < block->num_preds; p++)
                repair_operand(g, block->preds[p], phi, 2 * p, MAX_POINTER_STEPS);
        }
    }
}

/* Returns the block behind the switch, which has no terminator. */
static ir_block *wrap_in_switch(merger *g)
{
    ir_module *m = g->m;
    ir_block *end = ir_block_new(m, g->func);
    ir_for_block(block, g->func) {
        if (block != end && returns(block))
            ir_set_jump(m, block, end);
    }
    ir_block *first = g->func->blocks.data[0], *entry = ir_block_new(m, g->func);
    UTIL_LAST(g->func->blocks) = first;
    g->func->blocks.data[0] = entry;
    ir_inst *args[] = {ir_const_uint(m, 0), first->label};
    ir_set_exit(entry, ir_make(m, OP_Switch, NULL, 2, args, 0, NULL));
    ir_set_selection_merge(m, entry, end);
    for (ir_inst *inst = m->debug_import ? ir_list_take(&first->body) : NULL, *next; inst;
         inst = next) {
        next = inst->next;
        ir_append(opt_is_function_definition(inst) ? entry : first, inst);
    }
    ir_for_list(param, g->func->params)
        param->block = entry;
    ir_for_list(local, g->func->locals)
        local->block = entry;
    return end;
}

void opt_merge_returns(opt_context *opt, ir_func *func, opt_merging how)
{
    ir_module *m = opt->m;
    merger g = {.m = m, .func = func, .widens = how != OPT_MERGE_ANYTHING};
    bool has_result = func->def->type->op != OP_TypeVoid;
    ir_inst *result = has_result ? ir_local_new(m, func, func->def->type) : NULL;
    if (result)
        result->flags = func->def->flags & IR_RELAXED;
    ir_for_block(block, func) {
        if (block->exit->op == OP_ReturnValue) {
            opt_append_store(m, block, block->exit->loc, result, ir_arg(m, block->exit, 0));
            block->exit->op = OP_Return;
            block->exit->num_args = 0;
        }
    }
    if (break_to_return(&g)) {
        ir_analyze_cfg(m, func);
        repair_dominance(&g);
    }

    ir_block *end = wrap_in_switch(&g);
    ir_inst *value = result ? opt_append_load(m, end, 0, result) : NULL;
    ir_set_exit(end, ir_make(m, result ? OP_ReturnValue : OP_Return, NULL, result != NULL, &value,
                             0, NULL));
    ir_analyze_cfg(m, func);
}
