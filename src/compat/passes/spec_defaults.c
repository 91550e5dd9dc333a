/* --set-spec-const-default-value. The constants stay specialization constants, and an id that the
 * module lacks is no error. */
#include "compat/passes.h"
#include "opt/spec_value.h"

#include <stdlib.h>

/* spirv-opt reads an integer with a leading zero as octal. */
static const char *without_octal(util_arena *arena, const char *text)
{
    const char *digits = text + (*text == '-');
    if (*digits != '0' || digits[strspn(digits, "01234567")])
        return text;
    util_text decimal = {.arena = arena};
    util_text_printf(&decimal, "%s%llu", *text == '-' ? "-" : "", strtoull(digits, NULL, 8));
    return util_text_string(&decimal);
}

static void set_default(ir_module *m, ir_inst *constant, opt_spec_value value)
{
    const ir_type *type = constant->type;
    if (type->kind == IR_INT)
        value.text = without_octal(m->scratch, value.text);
    uint64_t bits = opt_read_spec_value(m->arena->trap, &value, type);
    if (type->is_signed)
        bits = (uint64_t)util_sign_extend(bits, type->bits);
    if (constant->op != OP_SpecConstant)
        constant->op = bits ? OP_SpecConstantTrue : OP_SpecConstantFalse;
    for (unsigned i = 0; i < constant->num_lits; i++)
        constant->words[i] = (uint32_t)(bits >> 32 * i);
}

void compat_set_spec_defaults(compat_pass *pass)
{
    ir_for_list(global, pass->m->globals) {
        bool is_scalar = global->op == OP_SpecConstant || global->op == OP_SpecConstantTrue ||
                         global->op == OP_SpecConstantFalse;
        const uint32_t *id =
            is_scalar ? ir_decoration(pass->m, global, SPV_Decoration_SpecId) : NULL;
        for (uint32_t i = 0; id && i < pass->step->num_values; i++) {
            if (pass->step->values[i].id == *id)
                set_default(pass->m, global, pass->step->values[i]);
        }
    }
}
