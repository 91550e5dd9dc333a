/* Setting the defaults of specialization constants, freezing them and folding them. */
#include "opt/spec_value.h"
#include "transform/transform.h"

#include <stdlib.h>

/* spirv-opt reads an integer with a leading zero as octal. */
static const char *without_octal(util_arena *arena, const char *text)
{
    const char *digits = text + (*text == '-');
    if (*digits != '0' || digits[strspn(digits, "01234567")])
        return text;
    return util_format(arena, "%s%llu", *text == '-' ? "-" : "", strtoull(digits, NULL, 8));
}

/* "bits:" and eight hexadecimal digits for each of the constant's words. */
static bool take_bits(opt_spec_value *value, const ir_inst *constant)
{
    const char *prefix = "bits:";
    if (strncmp(value->text, prefix, strlen(prefix)) != 0)
        return false;
    const char *digits = value->text + strlen(prefix);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    if (digits[length] || length != 8 * UTIL_MAX(constant->num_lits, 1u))
        return false;
    value->bits = strtoull(digits, NULL, 16);
    if (constant->num_lits)
        value->bits &= util_mask(UTIL_MIN(constant->type->def->words[0], 64));
    return true;
}

static void set_default(ir_module *m, ir_inst *constant, opt_spec_value value)
{
    const ir_type *type = constant->type;
    if (type->kind == IR_INT)
        value.text = without_octal(m->scratch, value.text);
    uint64_t bits = take_bits(&value, constant) ? value.bits
                                                : opt_read_spec_value(m->arena->trap, &value, type);
    if (type->is_signed)
        bits = (uint64_t)util_sign_extend(bits, type->bits);
    if (constant->op != OP_SpecConstant)
        constant->op = bits ? OP_SpecConstantTrue : OP_SpecConstantFalse;
    for (unsigned i = 0; i < constant->num_lits; i++)
        constant->words[i] = (uint32_t)(bits >> 32 * i);
}

/* An id that the module lacks is no error. */
void transform_set_spec_defaults(transform_context *pass)
{
    ir_for_list(global, pass->m->globals) {
        bool is_scalar = global->op == OP_SpecConstant || global->op == OP_SpecConstantTrue ||
                         global->op == OP_SpecConstantFalse;
        const uint32_t *id =
            is_scalar ? ir_decoration(pass->m, global, SPV_Decoration_SpecId) : NULL;
        for (uint32_t i = 0; id && i < pass->num_values; i++) {
            if (pass->values[i].id == *id)
                set_default(pass->m, global, pass->values[i]);
        }
    }
}

void transform_fold_specs(transform_context *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_specialize(&opt);
}

void transform_freeze_specs(transform_context *pass)
{
    pass->options.freeze_all_specs = true;
    transform_fold_specs(pass);
}
