/* The IR as text, for traces, reports and tests. */
#include "ir/ir.h"

#include <inttypes.h>
#include <math.h>

/* Deeper types and constants are cut short, which also bounds the recursion. */
#define MAX_DEPTH 3
#define MAX_PARTS 16

typedef struct printer {
    ir_module *m;
    util_text *text;
    uint32_t *numbers; /* by ref, from 1 */
    uint32_t num_values, num_globals;
} printer;

static void print_type(printer *p, const ir_type *type, unsigned depth)
{
    if (type->lanes) {
        char letter = type->kind == IR_FLOAT ? 'f' : type->is_signed ? 'i' : 'u';
        if (type->kind == IR_BOOL)
            util_text_printf(p->text, "bool");
        else
            util_text_printf(p->text, "%c%u", letter, type->bits);
        if (type->lanes > 1)
            util_text_printf(p->text, "x%u", type->lanes);
    } else if (type->element && depth < MAX_DEPTH) {
        print_type(p, type->element, depth + 1);
        if (type->op == OP_TypePointer)
            util_text_printf(p->text, "*");
        else if (type->count)
            util_text_printf(p->text, type->op == OP_TypeMatrix ? "x%u" : "[%u]", type->count);
        else
            util_text_printf(p->text, "[]");
    } else {
        const char *name = type->op == OP_TypeStruct ? ir_name(p->m, type->def) : NULL;
        util_text_printf(p->text, "%s", name && *name ? name : spv_op_name(type->op) + 4);
    }
}

static double float_value(uint64_t bits, unsigned width)
{
    int fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
    int max_exponent = (int)util_mask(width - 1 - fraction_bits);
    int exponent = (int)(bits >> fraction_bits) & max_exponent;
    uint64_t fraction = bits & util_mask(fraction_bits);
    double magnitude = fraction ? NAN : INFINITY;
    if (exponent != max_exponent)
        magnitude = ldexp((double)(fraction | (uint64_t)(exponent != 0) << fraction_bits),
                          UTIL_MAX(exponent, 1) - max_exponent / 2 - fraction_bits);
    return bits >> (width - 1) ? -magnitude : magnitude;
}

static void print_scalar(printer *p, const ir_type *type, uint64_t bits)
{
    if (type->kind == IR_BOOL)
        util_text_printf(p->text, "%s", bits ? "true" : "false");
    else if (type->kind == IR_FLOAT)
        util_text_printf(p->text, "%.*g", type->bits == 64 ? 17 : 9, float_value(bits, type->bits));
    else if (type->is_signed)
        util_text_printf(p->text, "%" PRId64, util_sign_extend(bits, type->bits));
    else
        util_text_printf(p->text, "%" PRIu64, bits);
}

static void print_value(printer *p, const ir_inst *value, unsigned depth)
{
    uint64_t bits;
    const char *name = ir_name(p->m, value);
    if (value->op == OP_Label) {
        util_text_printf(p->text, "b%u", p->numbers[value->ref] - 1);
    } else if (ir_is_const(value) && ir_const_scalar(value, &bits)) {
        print_scalar(p, value->type, bits);
    } else if (value->op == OP_Undef || value->op == OP_ConstantNull) {
        util_text_printf(p->text, "%s", value->op == OP_Undef ? "undef" : "zero");
    } else if (value->op == OP_ConstantComposite && depth < MAX_DEPTH) {
        for (unsigned i = 0; i < UTIL_MIN(value->num_args, MAX_PARTS); i++) {
            util_text_printf(p->text, "%s", i ? " " : "{");
            print_value(p, ir_arg(p->m, value, i), depth + 1);
        }
        util_text_printf(p->text, "%s", value->num_args > MAX_PARTS ? " ...}" : "}");
    } else if (value->block && value->op != OP_Function) {
        util_text_printf(p->text, "%%%u", p->numbers[value->ref] - 1);
    } else if (value->type && value->type->def == value) {
        print_type(p, value->type, 0);
    } else if (name && *name) {
        util_text_printf(p->text, "@%s", name);
    } else {
        if (!p->numbers[value->ref])
            p->numbers[value->ref] = ++p->num_globals;
        util_text_printf(p->text, "@%u", p->numbers[value->ref] - 1);
    }
}

static void print_inst(printer *p, const ir_inst *inst)
{
    static const char flag_names[][16] = {"relaxed", "nonuniform", "precise", "nsw", "nuw"};
    util_text_printf(p->text, "  ");
    if (inst->ref && inst->type && inst->type->op != OP_TypeVoid)
        util_text_printf(p->text, "%%%u = ", p->numbers[inst->ref] - 1);
    util_text_printf(p->text, "%s", spv_op_name(inst->op));
    if (inst->type && inst->type->op != OP_TypeVoid) {
        util_text_printf(p->text, " ");
        print_type(p, inst->type, 0);
    }
    for (unsigned i = 0; i < inst->num_args; i++) {
        util_text_printf(p->text, "%s", i ? ", " : " ");
        print_value(p, ir_arg(p->m, inst, i), 0);
    }
    bool has_default_control = inst == inst->block->merge && !ir_lits(inst)[0];
    for (unsigned i = 0; i < inst->num_lits && inst->op != OP_Variable && !has_default_control; i++)
        util_text_printf(p->text, " #%" PRId32, (int32_t)ir_lits(inst)[i]);
    for (unsigned bit = 0; bit < UTIL_COUNT(flag_names); bit++) {
        if (inst->flags >> bit & 1)
            util_text_printf(p->text, " [%s]", flag_names[bit]);
    }
    util_text_printf(p->text, "%s\n", inst->flags & IR_VOLATILE ? " [volatile]" : "");
}

static void print_list(printer *p, ir_list list)
{
    ir_for_list(inst, list)
        print_inst(p, inst);
}

static void number_value(void *user, ir_inst *inst)
{
    printer *p = user;
    if (inst->ref && inst->op != OP_Function && inst->type && inst->type->op != OP_TypeVoid)
        p->numbers[inst->ref] = ++p->num_values;
}

static void print_func(printer *p, ir_func *func)
{
    p->num_values = 0;
    ir_visit_func(func, number_value, p);
    for (uint32_t i = 0; i < func->blocks.count; i++)
        p->numbers[func->blocks.data[i]->label->ref] = i + 1;
    util_text_printf(p->text, "function ");
    print_value(p, func->def, 0);
    util_text_printf(p->text, "\n");
    print_list(p, func->params);
    print_list(p, func->locals);
    ir_for_block(block, func) {
        if (block != func->blocks.data[0])
            util_text_printf(p->text, "b%u:\n", p->numbers[block->label->ref] - 1);
        print_list(p, block->phis);
        print_list(p, block->body);
        if (block->merge)
            print_inst(p, block->merge);
        print_inst(p, block->exit);
    }
}

void ir_print_func(ir_module *m, const ir_func *only, util_text *text)
{
    printer p = {.m = m, .text = text, .numbers = UTIL_NEW(text->arena, uint32_t, m->ref_bound)};
    ir_for_func(func, m) {
        if (!only || func == only)
            print_func(&p, func);
    }
}

void ir_print(ir_module *m, util_text *text)
{
    ir_print_func(m, NULL, text);
}
