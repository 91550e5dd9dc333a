/* Removes names, source text, lines and debug information. DebugPrintf is an effect, and stays. */
#include "ir/debug_info.h"
#include "opt/passes.h"

static bool is_debug_record(const ir_module *m, const ir_inst *inst)
{
    return spv_is(inst->op, SPV_DEBUG) ||
           (inst->op == OP_ExtInstWithForwardRefsKHR &&
            ir_arg(m, inst, 0)->op == OP_ExtInstImport && ir_is_debug_set(ir_arg(m, inst, 0)));
}

/* Marks what the instruction uses, so that the strings which are still needed stay. */
static void strip_inst(ir_module *m, ir_inst *inst)
{
    inst->loc = 0;
    for (unsigned i = 0; i < inst->num_args; i++)
        ir_arg(m, inst, i)->mark = true;
    if (!(inst->flags & IR_NAMED))
        return;
    ir_list kept = {0};
    ir_for_note(note, m, inst) {
        if (!ir_is_name(note))
            ir_list_append(&kept, ir_clone(m, note));
    }
    m->notes[inst->ref] = kept.first;
    inst->flags &= ~(uint32_t)IR_NAMED;
}

static bool uses_debug_record(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->type && arg->op != OP_Function && is_debug_record(m, arg))
            return true;
    }
    return false;
}

static void strip_list(ir_module *m, ir_list *list)
{
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        if (inst->op == OP_NonSemantic && uses_debug_record(m, inst))
            inst->op = OP_DebugInfo; /* so that its own users go too */
        if (!is_debug_record(m, inst)) {
            strip_inst(m, inst);
            ir_list_append(list, inst);
        }
    }
}

static void keep_marked(ir_module *m, ir_list *list)
{
    for (ir_inst *inst = ir_list_take(list), *next; inst; inst = next) {
        next = inst->next;
        if (inst->mark) {
            strip_inst(m, inst);
            ir_list_append(list, inst);
        }
    }
}

bool opt_strip_debug(opt_context *opt)
{
    ir_module *m = opt->m;
    ir_for_list(source, m->sources)
        source->mark = false;
    ir_for_list(import, m->imports)
        import->mark = !ir_is_debug_set(import);
    strip_list(m, &m->settings);
    strip_list(m, &m->globals);
    ir_for_func(func, m) {
        strip_inst(m, func->def);
        strip_list(m, &func->params);
        strip_list(m, &func->locals);
        ir_for_block(block, func) {
            strip_inst(m, block->label);
            strip_list(m, &block->phis);
            strip_list(m, &block->body);
            strip_inst(m, block->exit);
        }
    }
    strip_list(m, &m->trailer);
    keep_marked(m, &m->sources);
    keep_marked(m, &m->imports);
    m->processes = (ir_list){0};
    m->debug_import = NULL;
    return true;
}
