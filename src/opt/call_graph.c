#include "opt/calls.h"

static void note_uses(ir_module *m, opt_call_graph *graph, opt_node *user, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(m, inst, i);
        if (arg->op != OP_Function)
            continue;
        if (user)
            inst->block->is_call_free = false;
        opt_node *used = &graph->nodes[ir_func_of(arg)->node];
        if (inst->op == OP_FunctionCall)
            UTIL_PUSH(m->arena, used->calls, inst);
        else
            used->is_pinned = true;
        if (user)
            UTIL_PUSH(m->arena, user->callees, arg);
    }
}

static void scan(ir_module *m, opt_call_graph *graph, opt_node *node)
{
    node->is_live = node->is_visiting = true;
    if (m->funcs.count == 1 && node->func->is_entry_point)
        return;
    ir_for_block(block, node->func) {
        node->max_depth = UTIL_MAX(node->max_depth, block->depth);
        if (block->is_call_free)
            continue;
        block->is_call_free = true;
        ir_for_inst(inst, block) {
            if (ir_may_name_function(inst->op))
                note_uses(m, graph, node, inst);
        }
    }
}

static void visit_from(ir_module *m, opt_call_graph *graph, opt_node *root)
{
    struct frame {
        opt_node *node;
        uint32_t next;
    };
    UTIL_VEC(struct frame) stack = {0};
    scan(m, graph, root);
    UTIL_PUSH(m->scratch, stack, (struct frame){root, 0});
    while (stack.count) {
        opt_node *node = UTIL_LAST(stack).node;
        if (UTIL_LAST(stack).next == node->callees.count) {
            node->is_visiting = false;
            UTIL_PUSH(m->arena, graph->order, node);
            stack.count--;
            continue;
        }
        opt_node *callee =
            &graph->nodes[ir_func_of(node->callees.data[UTIL_LAST(stack).next++])->node];
        callee->is_pinned |= callee->is_visiting; /* recursion */
        if (!callee->is_live) {
            scan(m, graph, callee);
            UTIL_PUSH(m->scratch, stack, (struct frame){callee, 0});
        }
    }
}

static void count_paths(const opt_call_graph *graph)
{
    for (uint32_t i = graph->order.count; i-- > 0;) {
        opt_node *node = graph->order.data[i];
        uint64_t count = node->is_pinned;
        for (uint32_t c = 0; c < node->calls.count; c++)
            count += graph->nodes[node->calls.data[c]->block->func->node].num_paths;
        node->num_paths = (uint32_t)UTIL_MIN(count, UINT32_MAX);
    }
}

opt_call_graph opt_build_call_graph(opt_context *opt)
{
    ir_module *m = opt->m;
    opt_call_graph graph = {.nodes = UTIL_NEW(m->arena, opt_node, m->funcs.count)};
    for (uint32_t i = 0; i < m->funcs.count; i++) {
        ir_func *func = graph.nodes[i].func = m->funcs.data[i];
        func->node = i;
        graph.nodes[i].is_pinned = func->is_entry_point || func->is_exported;
    }
    ir_for_list(inst, m->trailer)
        note_uses(m, &graph, NULL, inst);
    for (ir_inst *inst = m->globals.first; m->has_global_function_uses && inst; inst = inst->next)
        note_uses(m, &graph, NULL, inst);
    ir_for_list(mode, m->modes)
        note_uses(m, &graph, NULL, mode);
    for (uint32_t i = 0; i < m->funcs.count; i++) {
        if (graph.nodes[i].is_pinned && !graph.nodes[i].is_live)
            visit_from(m, &graph, &graph.nodes[i]);
    }
    count_paths(&graph);
    opt_keep_parameters_ordered(opt, &graph);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < m->funcs.count; i++) {
        graph.nodes[i].is_pinned |= !graph.nodes[i].func->blocks.count;
        if (graph.nodes[i].is_live)
            m->funcs.data[kept++] = graph.nodes[i].func;
    }
    m->funcs.count = kept;
    return graph;
}
