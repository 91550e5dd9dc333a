/* OpExtInst: picks its opcode of ours, and parts the operands of sets that have literals. */
#include "grammar/extended.h"
#include "ir/debug_info.h"
#include "spirv/reader.h"

void spv_take_import(spv_reader *r, ir_inst *import)
{
    ir_module *m = r->m;
    const char *name = ir_string(import, 0);
    ir_inst **known = strcmp(name, "GLSL.std.450") == 0 ? &m->glsl_import
                      : ir_is_debug_set(import)         ? &m->debug_import
                                                        : NULL;
    if (known && *known && strcmp(ir_string(*known, 0), name) == 0) {
        ir_replace(m, import, *known);
        return;
    }
    if (known && !*known)
        *known = import;
    r->has_literal_sets |= known != &m->glsl_import && !ir_is_non_semantic_set(import);
    ir_list_append(&m->imports, import);
}

spv_op spv_classify_extended(const spv_reader *r, const ir_inst *set, uint32_t number)
{
    if (set != r->m->debug_import && !ir_is_debug_set(set))
        return ir_is_non_semantic_set(set) ? OP_NonSemantic : OP_ExtInst;
    /* In the oldest set DebugValue names no variable, so passes cannot use either. */
    if (r->has_literal_sets && strcmp(ir_string(set, 0), "DebugInfo") == 0)
        return OP_DebugInfo;
    return number == IR_DEBUG_DECLARE ? OP_DebugDeclare
           : number == IR_DEBUG_VALUE ? OP_DebugValue
                                      : OP_DebugInfo;
}

void spv_part_extended(spv_reader *r, ir_inst *inst)
{
    ir_module *m = r->m;
    const ir_inst *set = inst->words[0] < r->id_bound ? m->defs[inst->words[0]] : NULL;
    if (!set || set->op != OP_ExtInstImport)
        spv_reject(r, r->offset, "the set of OpExtInst is not an import");
    uint32_t number = ir_lits(inst)[0], count = inst->num_args - 1u;
    uint16_t mask;
    if (!spv_find_literal_mask(ir_string(set, 0), number, &mask))
        spv_give_up(r, "unknown instruction of the extended set", ir_string(set, 0));
    /* After the opcode, the type, the result, the set and the number. */
    const uint32_t *operands = r->words.data + r->offset + 5;
    uint32_t *out = inst->words + 1;
    for (uint32_t i = 0; i < count; i++) {
        if (!spv_is_literal_at(mask, i))
            *out++ = operands[i];
    }
    inst->num_args = (uint16_t)(out - inst->words);
    inst->num_lits = (uint16_t)(count + 2 - inst->num_args);
    *out++ = number;
    for (uint32_t i = 0; i < count; i++) {
        if (spv_is_literal_at(mask, i))
            *out++ = operands[i];
    }
}

void spv_give_site_a_constant(spv_reader *r, ir_inst *inst)
{
    if (inst->op != OP_DebugInfo || inst->num_lits != 2 || ir_lits(inst)[0] != IR_DEBUG_INLINED_AT)
        return;
    const ir_inst *line = ir_const_uint(r->m, ir_lits(inst)[1]);
    memmove(inst->words + 2, inst->words + 1, inst->num_args * sizeof *inst->words);
    ir_set_arg(inst, 1, line);
    inst->num_args++;
    inst->num_lits--;
}
