/* Machine IR as text, for --trace. A register is shown with a letter for its file. */
#include "midgard/machine.h"

static void print_register(const mir_program *program, uint32_t reg, util_text *text)
{
    static const char *const files[] = {"r", "al", "at", "ta", "c"};
    const mir_reg *described = mir_reg_at(program, reg);
    util_text_printf(text, "%s%s%u.", described->half ? "h" : "", files[described->file], reg);
}

static void print_source(const mir_program *program, const mir_src *src, util_text *text)
{
    if (src->kind == MIR_REG)
        print_register(program, src->reg, text);
    else if (src->kind == MIR_PROMOTED)
        util_text_printf(text, "U%u.", MIDGARD_FILE_REGISTERS - 1 - src->reg);
    const char *before = "<";
    mir_for_lane(i, src->read) {
        uint32_t lane = src->lane[i];
        if (src->kind == MIR_CONSTANT)
            util_text_printf(text, "%s0x%x", before, lane);
        else if (src->kind == MIR_UNIFORM)
            util_text_printf(text, "%subo%u+%u", before, MIDGARD_WORD_BUFFER(lane),
                             MIDGARD_WORD_BYTE(lane));
        else
            util_text_printf(text, "%c", "xyzw"[lane]);
        before = " ";
    }
    util_text_printf(text, "%s", src->kind == MIR_CONSTANT || src->kind == MIR_UNIFORM ? ">" : "");
    if (src->mod)
        util_text_printf(text, ".mod%u", src->mod);
}

static void print_inst(const mir_program *program, const mir_inst *inst, util_text *text)
{
    static const char *const kinds[] = {[MIR_ALU] = "",
                                        [MIR_LOAD_STORE] = "",
                                        [MIR_TEXTURE] = "TEX",
                                        [MIR_FENCE] = "fence",
                                        [MIR_DISCARD] = "discard",
                                        [MIR_BRANCH] = "branch",
                                        [MIR_WRITEOUT] = "writeout "};
    util_text_printf(text, "    ");
    if (inst->dest) {
        print_register(program, inst->dest, text);
        mir_for_lane(lane, inst->mask)
            util_text_printf(text, "%c", "xyzw"[lane]);
        util_text_printf(text, " = ");
    }
    util_text_printf(text, "%s%s", inst->flags & MIR_INVERT ? "not " : "", kinds[inst->kind]);
    if (inst->kind == MIR_ALU || inst->kind == MIR_WRITEOUT)
        util_text_printf(text, "%s%s", midgard_alu_ops[inst->op].name,
                         inst->outmod ? ".clamp" : "");
    else if (inst->kind == MIR_LOAD_STORE)
        util_text_printf(text, "%s@%d", midgard_ldst_ops[inst->op].name, inst->ldst->offset);
    else if (inst->kind == MIR_TEXTURE)
        util_text_printf(text, ".op%u@%u", inst->op, inst->texture->texture);
    for (const mir_src *src = inst->src; src < inst->src + MIR_SRCS; src++) {
        if (src->kind) {
            util_text_printf(text, " ");
            print_source(program, src, text);
        }
    }
    util_text_printf(text, "\n");
}

void mir_print(const void *code, util_text *text)
{
    const mir_program *program = code;
    mir_for_block(block, program) {
        util_text_printf(text, "block %u:\n", block->index);
        mir_for_inst(inst, block)
            print_inst(program, inst, text);
        for (unsigned i = 0; i < 2 && block->succ[i]; i++)
            util_text_printf(text, "    %s block %u\n", i ? "else" : "to", block->succ[i]->index);
    }
}
