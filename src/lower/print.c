/* The lowered form as text. */
#include "lower/build.h"

const lower_op_info lower_ops[LOWER_OP_COUNT] = {
#define X(name, text, operands, traits) {text, operands, traits},
    LOWER_OPS(X)
#undef X
};

static void print_operand(util_text *text, lower_src src, bool is_float)
{
    if (src.def->op == LOWER_UNDEF) {
        util_text_printf(text, "undef");
    } else if (src.def->op == LOWER_CONST) {
        for (unsigned i = 0; i < src.lanes; i++) {
            uint32_t value = lower_const_lane(src, i);
            util_text_printf(text, "%s", i ? ":" : "");
            if (is_float)
                util_text_printf(text, "%g", lower_float_value(value, src.def->bits));
            else
                util_text_printf(text, value < 4096 ? "%u" : "0x%x", value);
        }
    } else {
        util_text_printf(text, "%%%u", src.def->index);
        for (unsigned i = 0; i < src.lanes && (src.lanes > 1 || src.def->lanes > 1); i++)
            util_text_printf(text, "%s%c", i ? "" : ".", "xyzw"[src.swizzle[i]]);
    }
}

static void print_descriptor(const lower_shader *shader, util_text *text, uint32_t resource,
                             uint32_t element)
{
    const lower_resource *entry = &shader->resources.data[resource];
    util_text_printf(text, " (%u,%u)", entry->set, entry->binding);
    if (entry->count != 1)
        util_text_printf(text, "[%u]", element);
}

static void print_details(const lower_shader *shader, util_text *text, const lower_inst *inst)
{
    static const char *const spaces[] = {"uniform", "push",   "constant", "buffer",
                                         "global",  "shared", "scratch"};
    static const char *const atomics[] = {"add", "imin", "imax", "umin",     "umax",
                                          "and", "or",   "xor",  "exchange", "compare_exchange"};
    if (inst->op == LOWER_ATOMIC || inst->op == LOWER_IMAGE_ATOMIC)
        util_text_printf(text, " %s",
                         atomics[inst->op == LOWER_ATOMIC ? inst->mem.atomic : inst->tex.atomic]);
    if (lower_is(inst, LOWER_MEMORY)) {
        util_text_printf(text, " %s", spaces[inst->mem.space]);
        if (inst->mem.resource != LOWER_NONE)
            print_descriptor(shader, text, inst->mem.resource, inst->mem.element);
        util_text_printf(text, " +%d", (int32_t)inst->mem.offset);
        if (inst->mem.shift)
            util_text_printf(text, " <<%u", inst->mem.shift);
        if (inst->mem.bits == 8)
            util_text_printf(text, " bytes");
    } else if (lower_is(inst, LOWER_TEXTURE)) {
        util_text_printf(text, " %s", spv_enumerant_name(SPV_KIND_Dim, inst->tex.dim));
        print_descriptor(shader, text, inst->tex.image, inst->tex.image_element);
        if (inst->tex.sampler != LOWER_NONE && inst->tex.sampler != inst->tex.image)
            print_descriptor(shader, text, inst->tex.sampler, inst->tex.sampler_element);
    } else if (lower_is(inst, LOWER_IO)) {
        if (inst->io.builtin != LOWER_NONE)
            util_text_printf(text, " %s", spv_enumerant_name(SPV_KIND_BuiltIn, inst->io.builtin));
        util_text_printf(text, " %u.%c", inst->io.location, "xyzw"[inst->io.component]);
    } else if (inst->op == LOWER_BARRIER) {
        util_text_printf(text, "%s%s%s%s", inst->barrier.waits ? " waits" : "",
                         inst->barrier.shared ? " shared" : "",
                         inst->barrier.buffers ? " buffers" : "",
                         inst->barrier.images ? " images" : "");
    }
}

static void print_inst(const lower_shader *shader, util_text *text, const lower_inst *inst)
{
    static const char *const memory_operands[] = {"offset=", "base=", "data=", "compare="};
    static const char *const texture_operands[LOWER_TEX_SRCS] = {
        "coord=", "layer=",  "compare=", "bias=", "lod=",   "min_lod=", "ddx=",
        "ddy=",   "offset=", "sample=",  "data=", "image=", "sampler="};
    static const char *const flags[] = {"exact",     "keeps_nan", "round_even", "round_zero",
                                        "fine",      "volatile",  "read_only",  "non_uniform",
                                        "divergent", "per_draw",  "relaxed"};
    util_text_printf(text, "  ");
    if (inst->lanes)
        util_text_printf(text, "%%%u:%ux%u = ", inst->index, inst->bits, inst->lanes);
    util_text_printf(text, "%s", lower_ops[inst->op].name);
    print_details(shader, text, inst);
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        if (!inst->src[i].def)
            continue;
        util_text_printf(text, " %s",
                         lower_is(inst, LOWER_MEMORY)    ? memory_operands[i]
                         : lower_is(inst, LOWER_TEXTURE) ? texture_operands[i]
                                                         : "");
        print_operand(text, inst->src[i], lower_is(inst, LOWER_READS_FLOAT));
    }
    for (unsigned i = 0; i < UTIL_COUNT(flags); i++) {
        if (inst->flags >> i & 1)
            util_text_printf(text, " [%s]", flags[i]);
    }
    util_text_printf(text, "\n");
}

void lower_print(const lower_shader *shader, util_text *text)
{
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        util_text_printf(text, "b%u:", block->index);
        IR_FOR_EACH(lower_block, pred, block->preds)
            util_text_printf(text, "%s b%u", pred == block->preds.data[0] ? " from" : "",
                             pred->index);
        util_text_printf(text, "%s%s%s\n", block->loop_end ? " [loop]" : "",
                         block->is_divergent ? " [divergent]" : "",
                         block->reconverges ? " [reconverges]" : "");
        IR_FOR_EACH(lower_inst, phi, block->phis)
            print_inst(shader, text, phi);
        IR_FOR_EACH(lower_inst, inst, block->insts)
            print_inst(shader, text, inst);
        if (block->succ[1]) {
            util_text_printf(text, "  branch ");
            print_operand(text, block->condition, false);
            util_text_printf(text, " b%u b%u\n", block->succ[0]->index, block->succ[1]->index);
        } else if (block->succ[0]) {
            util_text_printf(text, "  jump b%u\n", block->succ[0]->index);
        }
    }
}
