#include "spirv/assembly.h"

#include "spirv/operands.h"
#include "util/half.h"

#include <inttypes.h>
#include <math.h>

typedef struct printer {
    util_text *text;
    const uint32_t **defs; /* by id */
    const uint32_t *inst;
    const uint32_t *number_type; /* of the instruction's constant or cases */
} printer;

static bool print_float(util_text *text, uint32_t width, uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    if (width != 64)
        value = util_float_of(width == 16 ? util_half_to_single((uint16_t)bits) : (uint32_t)bits);
    if (!isfinite(value))
        return false;
    /* spirv-as cuts decimal halves short instead of rounding them. */
    util_text_printf(text, width == 16 ? " %.*a" : " %.*g",
                     width == 16   ? 3
                     : width == 32 ? 9
                                   : 17,
                     value);
    return true;
}

static void print_number(const printer *p, const uint32_t *at, unsigned count)
{
    const uint32_t *type = p->number_type;
    uint64_t bits = at[0] | (count > 1 ? (uint64_t)at[1] << 32 : 0);
    if (type && spv_op_of_word(*type) == OP_TypeInt) {
        if (type[3])
            util_text_printf(p->text, " %" PRId64, util_sign_extend(bits, 32 * count));
        else
            util_text_printf(p->text, " %" PRIu64, bits);
    } else if (!type || *type >> 16 != 3 || !print_float(p->text, type[2], bits)) {
        for (unsigned i = 0; i < count; i++)
            util_text_printf(p->text, " !0x%08" PRIx32, at[i]);
    }
}

static void print_string(util_text *text, const char *string)
{
    util_text_append(text, " \"", 2);
    for (; *string; string++) {
        if (*string == '"' || *string == '\\')
            util_text_append(text, "\\", 1);
        util_text_append(text, string, 1);
    }
    util_text_append(text, "\"", 1);
}

static void print_choice(util_text *text, unsigned kind, uint32_t value)
{
    bool is_mask = spv_enums[kind - SPV_KIND_FIRST_ENUM].is_mask;
    if (!is_mask && !spv_find_enumerant(kind, value))
        util_text_printf(text, " !%" PRIu32, value);
    else if (!is_mask || !value)
        util_text_printf(text, " %s", spv_enumerant_name(kind, value));
    for (uint32_t left = is_mask ? value : 0; left; left &= left - 1)
        util_text_printf(text, "%c%s", left == value ? ' ' : '|',
                         spv_enumerant_name(kind, left & (0 - left)));
}

static bool is_glsl_number(const printer *p, const uint32_t *at)
{
    const uint32_t *set = spv_op_of_word(*p->inst) == OP_ExtInst ? p->defs[p->inst[3]] : NULL;
    return set && !strcmp((const char *)(set + 2), "GLSL.std.450") &&
           *at - 1 < OP_COUNT - OP_GlslRound;
}

static void print_operand(void *user, unsigned kind, const uint32_t *at, unsigned count)
{
    const printer *p = user;
    switch (kind) {
    case SPV_KIND_ID: util_text_printf(p->text, " %%%" PRIu32, *at); break;
    case SPV_KIND_WORD:
        if (is_glsl_number(p, at))
            util_text_printf(p->text, " %s", spv_op_name(OP_GlslRound + *at - 1) + strlen("Glsl"));
        else
            util_text_printf(p->text, " %" PRIu32, *at);
        break;
    case SPV_KIND_STRING: print_string(p->text, (const char *)at); break;
    case SPV_KIND_NUMBER:
    case SPV_KIND_CASE: print_number(p, at, count); break;
    case SPV_KIND_OPCODE: util_text_printf(p->text, " %s", spv_op_name(spv_op_of_word(*at))); break;
    default: print_choice(p->text, kind, *at);
    }
}

static const uint32_t *type_of(const printer *p, const uint32_t *inst)
{
    return inst && spv_ops[spv_op_of_word(*inst)].has_type ? p->defs[inst[1]] : NULL;
}

static void print_inst(printer *p, const uint32_t *inst)
{
    spv_op op = spv_op_of_word(*inst);
    const spv_op_info *info = &spv_ops[op];
    p->inst = inst;
    p->number_type = type_of(p, op == OP_Switch ? p->defs[inst[1]] : inst);
    if (info->has_result) {
        p->defs[inst[1 + info->has_type]] = inst;
        util_text_printf(p->text, "%%%" PRIu32 " = ", inst[1 + info->has_type]);
    }
    util_text_printf(p->text, "Op%s", spv_op_name(op));
    if (info->has_type)
        util_text_printf(p->text, " %%%" PRIu32, inst[1]);
    const uint32_t *type = p->number_type;
    bool is_wide = type && spv_op_of_word(*type) == OP_TypeInt && type[2] == 64;
    spv_visit_operands(inst, 1u + is_wide, print_operand, p);
    util_text_append(p->text, "\n", 1);
}

void spv_disassemble(util_text *text, spv_words words)
{
    printer p = {.text = text, .defs = UTIL_NEW(text->arena, const uint32_t *, words.data[3])};
    for (size_t at = SPV_HEADER_WORDS; at < words.count; at += words.data[at] >> 16)
        print_inst(&p, words.data + at);
}
