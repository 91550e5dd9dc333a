/* Machine IR as text, for --trace. A value is %n, or %hn if it is half. */
#include "adreno/machine.h"

static void print_operand(a6xx_operand operand, const a6xx_inst *inst, util_text *text)
{
    if (operand.kind == A6XX_NONE) {
        util_text_printf(text, "undef");
    } else if (operand.kind == A6XX_VALUE || operand.kind == A6XX_UNIFORM) {
        util_text_printf(text, "%s%s", operand.flags & A6XX_NEG ? "(neg)" : "",
                         operand.flags & A6XX_ABS ? "(abs)" : "");
        if (operand.kind == A6XX_VALUE)
            util_text_printf(text, "%%%s%u", a6xx_is_half(operand) ? "h" : "", operand.value);
        else
            util_text_printf(text, "block%u[%u]", operand.value >> 16, operand.value & 0xffff);
    } else {
        a6xx_print_operand(text, inst, operand);
    }
}

void a6xx_print_node(const a6xx_node *node, util_text *text)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    util_text_printf(text, "   ");
    for (unsigned lane = 0; lane < node->dst.count; lane++) {
        util_text_printf(text, " ");
        print_operand(scalar_lane(node->dst, lane), inst, text);
    }
    util_text_printf(text, "%s %s%s", node->dst.count ? " =" : "",
                     inst->flags & A6XX_SAT ? "(sat)" : "", a6xx_opcodes[inst->op].name);
    if (inst->op == A6XX_MOV)
        util_text_printf(text, ".%s%s", a6xx_type_names[inst->src_type],
                         a6xx_type_names[inst->type]);
    else if (a6xx_is(inst->op, A6XX_COMPARES))
        util_text_printf(text, ".%s", a6xx_condition_names[inst->mode]);
    scalar_for_src(src, node) {
        util_text_printf(text, src == node->srcs ? " " : ", ");
        print_operand(*src, inst, text);
    }
    if (inst->offset)
        util_text_printf(text, " @%d", inst->offset);
    util_text_printf(text, "\n");
}
