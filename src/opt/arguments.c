/* New signatures for functions that may stay functions.
 *
 * Front ends pass everything through pointers to temporaries, which keeps variables in memory on
 * both sides of the call. Such a parameter becomes a value, and what the callee leaves in it comes
 * back as part of the result, unless no caller looks. */
#include "opt/alias.h"
#include "opt/calls.h"
#include "opt/edit.h"

#define MAX_LEAVES 32
#define MAX_PARAMETERS 254
#define FREE_OUTPUT_LOADS 1024

/* A pointer parameter's `mark` while it is examined. */
enum {
    ESCAPES = 1,
    IS_WRITTEN = 2
};
/* A caller's variable's `mark`: one of these, and above it the last block that stored to all of it.
 */
enum {
    ONLY_PASSED = 1,
    OBSERVED = 2,
    USAGE = 3
};

static bool is_local_pointer(const ir_inst *value)
{
    return ir_is_value(value) && value->type->op == OP_TypePointer &&
           value->type->storage == SPV_StorageClass_Function;
}

static void examine_use(void *user, ir_inst *inst)
{
    const ir_module *m = user;
    if (opt_takes_no_pointer(inst) || spv_is(inst->op, SPV_DEBUG))
        return;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *root = ir_arg(m, inst, i);
        if (!is_local_pointer(root))
            continue;
        root = opt_root(m, root);
        if (root->op != OP_FunctionParameter)
            continue;
        bool is_plain = i == 0 && !(inst->flags & IR_VOLATILE) &&
                        (inst->op == OP_Load || inst->op == OP_Store || ir_is_access_chain(inst));
        if (ir_is_access_chain(inst)) {
            is_plain &= ir_arg(m, inst, 0) == root || ir_arg(m, ir_arg(m, inst, 0), 0) == root;
            for (unsigned index = 1; index < inst->num_args; index++)
                is_plain &= ir_is_const(ir_arg(m, inst, index));
        }
        root->mark |= !is_plain ? ESCAPES : inst->op == OP_Store ? IS_WRITTEN : 0;
    }
}

static void examine_variable_use(void *user, ir_inst *inst)
{
    if (opt_takes_no_pointer(inst) || spv_is(inst->op, SPV_DEBUG))
        return;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *variable = ir_arg(user, inst, i);
        if (variable->op != OP_Variable || !variable->block)
            continue;
        uint32_t here = (inst->block->index + 1) << 2;
        if (inst->op == OP_Store && i == 0)
            variable->mark = here | (variable->mark & USAGE);
        else
            variable->mark |=
                inst->op == OP_FunctionCall && variable->mark == here ? ONLY_PASSED : OBSERVED;
    }
}

static bool some_caller_observes(ir_module *m, opt_call_graph *graph, const opt_node *node,
                                 unsigned arg)
{
    /* Callers change only after their callees, so they have all their variables by now. */
    if (!graph->only_passed)
        graph->only_passed = util_bitset_new(m->arena, m->ref_bound);
    for (uint32_t i = 0; i < node->calls.count; i++) {
        const ir_inst *call = node->calls.data[i], *variable = ir_arg(m, call, arg);
        opt_node *caller = &graph->nodes[call->block->func->node];
        if (!caller->has_scanned_locals) {
            ir_for_list(local, caller->func->locals)
                local->mark = 0;
            ir_visit_func(caller->func, examine_variable_use, m);
            ir_for_list(local, caller->func->locals) {
                if ((local->mark & USAGE) == ONLY_PASSED)
                    util_bit_set(graph->only_passed, local->ref);
            }
            caller->has_scanned_locals = true;
        }
        if (variable->op != OP_Variable || !util_bit_test(graph->only_passed, variable->ref))
            return true;
    }
    return false;
}

/* A copy would miss what the callee writes to the same variable under another name. */
static bool arguments_may_alias(const ir_module *m, const opt_node *node)
{
    for (uint32_t c = 0; c < node->calls.count; c++) {
        const ir_inst *call = node->calls.data[c];
        for (unsigned i = 1; i < call->num_args; i++) {
            if (!is_local_pointer(ir_arg(m, call, i)))
                continue;
            const ir_inst *root = opt_root(m, ir_arg(m, call, i));
            if ((root->op != OP_Variable && root->op != OP_FunctionParameter) ||
                (root->flags & IR_VOLATILE_POINTER) ||
                ir_decoration(m, root, SPV_Decoration_Aliased))
                return true;
            for (unsigned j = 1; j < i; j++) {
                if (opt_root(m, ir_arg(m, call, j)) == root)
                    return true;
            }
        }
    }
    return false;
}

static void update_type(ir_module *m, ir_func *func, ir_type *result)
{
    ir_inst *parts[MAX_PARAMETERS + 1] = {result->def};
    unsigned count = 1;
    ir_for_list(param, func->params)
        parts[count++] = param->type->def;
    func->def->type = result;
    ir_set_arg(func->def, 0, ir_type_make(m, OP_TypeFunction, count, parts, 0, NULL)->def);
}

/* Returns the type of the old result and the outputs together. */
static ir_type *return_outputs(ir_module *m, ir_func *func, ir_inst **outputs, unsigned num_outputs)
{
    ir_inst *parts[MAX_PARAMETERS + 1] = {func->def->type->def};
    unsigned first = func->def->type->op != OP_TypeVoid, count = first + num_outputs;
    for (unsigned i = 0; i < num_outputs; i++)
        parts[first + i] = outputs[i]->type->element->def;
    ir_type *type =
        count == 1 ? parts[0]->type : ir_type_make(m, OP_TypeStruct, count, parts, 0, NULL);
    func->def->flags &= ~(uint32_t)IR_RELAXED;
    ir_for_block(block, func) {
        uint32_t loc = block->exit->loc;
        if (block->exit->op != OP_Return && block->exit->op != OP_ReturnValue)
            continue;
        if (first)
            parts[0] = ir_arg(m, block->exit, 0);
        for (unsigned i = 0; i < num_outputs; i++)
            parts[first + i] = opt_append_load(m, block, loc, outputs[i]);
        ir_inst *value = count == 1
                             ? parts[0]
                             : opt_append(m, block, loc, OP_CompositeConstruct, type, count, parts);
        ir_set_exit(block, ir_make(m, OP_ReturnValue, NULL, 1, &value, 0, NULL));
        block->exit->loc = loc;
    }
    return type;
}

static void copy_in_and_out(ir_module *m, ir_func *func, const uint8_t *passing)
{
    ir_inst *outputs[MAX_PARAMETERS];
    unsigned num_outputs = 0;
    ir_block *entry = func->blocks.data[0], rest = {.body = entry->body};
    entry->body = (ir_list){0};
    for (ir_inst *param = ir_list_take(&func->params), *next; param; param = next, passing++) {
        next = param->next;
        if (*passing != OPT_PASS_AS_IS) {
            ir_inst *local = ir_local_new(m, func, param->type->element),
                    *value = ir_clone(m, param);
            local->flags = param->flags & IR_RELAXED;
            value->type = param->type->element;
            ir_replace(m, param, local);
            opt_append_store(m, entry, 0, local, value);
            if (*passing == OPT_PASS_IN_OUT)
                outputs[num_outputs++] = local;
            param = value;
        }
        ir_list_append(&func->params, param);
    }
    opt_move_body(entry, &rest);
    update_type(m, func,
                num_outputs ? return_outputs(m, func, outputs, num_outputs) : func->def->type);
}

static unsigned count_parameters(const ir_func *func)
{
    unsigned count = 0;
    ir_for_list(param, func->params)
        count++;
    return count;
}

/* Each return loads every output, which must not outgrow the function. */
static uint32_t count_affordable_outputs(const ir_func *func)
{
    uint32_t num_returns = 0;
    ir_for_block(block, func)
        num_returns += block->exit->op == OP_Return || block->exit->op == OP_ReturnValue;
    return (FREE_OUTPUT_LOADS + func->size) / UTIL_MAX(num_returns, 1);
}

bool opt_pass_by_value(opt_context *opt, opt_call_graph *graph, opt_node *node)
{
    ir_module *m = opt->m;
    ir_func *func = node->func;
    bool has_candidate = false;
    ir_for_list(param, func->params) {
        const ir_type *pointee = param->type->element;
        bool is_small = is_local_pointer(param) && !(param->flags & IR_DECORATED) &&
                        pointee->is_plain && pointee->leaves && pointee->leaves <= MAX_LEAVES;
        param->mark = is_small ? 0 : ESCAPES;
        has_candidate |= is_small;
    }
    unsigned count = count_parameters(func), index = 0;
    bool has_plain_result = func->def->type->is_plain || func->def->type->op == OP_TypeVoid;
    if (!has_candidate || count > MAX_PARAMETERS || !has_plain_result ||
        arguments_may_alias(m, node) || !opt_permit(opt, OPT_ARGUMENTS))
        return false;
    ir_visit_func(func, examine_use, m);
    node->passing = UTIL_NEW(m->arena, uint8_t, count);
    uint32_t outputs_left = count_affordable_outputs(func);
    ir_for_list(param, func->params) {
        uint8_t *passing = &node->passing[index++];
        if (param->mark & ESCAPES)
            continue;
        if (!(param->mark & IS_WRITTEN) || !some_caller_observes(m, graph, node, index)) {
            *passing = OPT_PASS_IN;
        } else if (outputs_left) {
            *passing = OPT_PASS_IN_OUT;
            outputs_left--;
        }
    }
    copy_in_and_out(m, func, node->passing);
    return true;
}

/* The global that every call passes, or NULL. */
static ir_inst *common_argument(const ir_module *m, const opt_node *node, unsigned arg)
{
    ir_inst *common = NULL;
    for (uint32_t i = 0; i < node->calls.count; i++) {
        ir_inst *value = ir_arg(m, node->calls.data[i], arg);
        if (value->block || (common && common != value))
            return NULL;
        common = value;
    }
    return common;
}

bool opt_drop_parameters(opt_context *opt, opt_node *node)
{
    ir_module *m = opt->m;
    ir_func *func = node->func;
    unsigned count = count_parameters(func), index = 0;
    if (count > MAX_PARAMETERS || !opt_enabled(opt, OPT_ARGUMENTS))
        return false;
    for (ir_inst *param = ir_list_take(&func->params), *next; param; param = next, index++) {
        next = param->next;
        ir_inst *value = common_argument(m, node, index + 1);
        if (!value && !param->uses && param->type->is_plain)
            value = ir_undef(m, param->type);
        if (!value || (param->flags & IR_DECORATED) || !opt_permit(opt, OPT_ARGUMENTS)) {
            ir_list_append(&func->params, param);
            continue;
        }
        if (!node->passing)
            node->passing = UTIL_NEW(m->arena, uint8_t, count);
        node->passing[index] = OPT_PASS_NOTHING;
        ir_replace(m, param, value);
    }
    if (node->passing)
        update_type(m, func, func->def->type);
    return node->passing;
}

ir_inst *opt_adapt_call(ir_module *m, ir_block *block, const ir_inst *call, const opt_node *callee)
{
    ir_inst *adapted = ir_clone(m, call);
    adapted->type = callee->func->def->type;
    if (adapted->type != call->type)
        adapted->flags &= ~(uint32_t)IR_RELAXED;
    adapted->num_args = 1;
    for (unsigned i = 1; i < call->num_args; i++) {
        ir_inst *arg = ir_arg(m, call, i);
        opt_passing passing = callee->passing[i - 1];
        if (passing != OPT_PASS_NOTHING)
            ir_set_arg(adapted, adapted->num_args++,
                       passing == OPT_PASS_AS_IS ? arg : opt_append_load(m, block, call->loc, arg));
    }
    return adapted;
}

static ir_inst *part_of_result(ir_module *m, ir_block *block, ir_inst *result, uint32_t index,
                               unsigned count)
{
    if (count == 1)
        return result;
    return ir_append(block, ir_make(m, OP_CompositeExtract, ir_member_type(m, result->type, index),
                                    1, &result, 1, &index));
}

void opt_finish_call(ir_module *m, ir_block *block, const ir_inst *old_call, ir_inst *result,
                     const opt_node *callee)
{
    unsigned next = old_call->type->op != OP_TypeVoid, count = next;
    for (unsigned i = 1; i < old_call->num_args; i++)
        count += callee->passing[i - 1] == OPT_PASS_IN_OUT;
    if (next)
        opt_replace(m, old_call, part_of_result(m, block, result, 0, count));
    for (unsigned i = 1; i < old_call->num_args; i++) {
        if (callee->passing[i - 1] == OPT_PASS_IN_OUT)
            opt_append_store(m, block, old_call->loc, ir_arg(m, old_call, i),
                             part_of_result(m, block, result, next++, count));
    }
}
