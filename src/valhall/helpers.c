/* Marks the texture instructions that helper threads may skip, as none needs their results. */
#include "valhall/machine.h"

/* Besides derivatives, it needs what decides where a thread goes and what memory it touches. */
static bool is_root(const valhall_inst *inst)
{
    return valhall_needs_helpers(inst) || inst->op == VALHALL_DISCARD ||
           valhall_opcodes[inst->op].unit == VALHALL_UNIT_LS ||
           (valhall_has_field(inst->op, VALHALL_FIELD_WIDE) &&
            valhall_get(inst, VALHALL_FIELD_WIDE));
}

void valhall_skip_helpers(valhall_program *p)
{
    scalar_shader *core = &p->core;
    util_arena_mark start = util_arena_save(core->scratch);
    scalar_nodes work = {0};
    scalar_for_block(block, core) {
        scalar_for_node(phi, block->phis)
            phi->mark = false;
        scalar_for_node(node, block->nodes) {
            valhall_inst *inst = valhall_inst_of(node);
            node->mark = false;
            inst->fields |= FIELD(SKIP, inst->op == VALHALL_TEX_SINGLE);
            if (is_root(inst))
                UTIL_PUSH(core->scratch, work, node);
        }
        if (block->exit)
            UTIL_PUSH(core->scratch, work, block->exit);
    }
    while (work.count) {
        const scalar_node *node = UTIL_POP(work);
        scalar_for_src(src, node) {
            scalar_node *def = scalar_def_of(core, *src);
            if (!def || def->mark)
                continue;
            def->mark = true;
            if (valhall_inst_of(def)->op == VALHALL_TEX_SINGLE)
                valhall_set(valhall_inst_of(def), VALHALL_FIELD_SKIP, 0);
            UTIL_PUSH(core->scratch, work, def);
        }
    }
    util_arena_rewind(core->scratch, start);
}
