#include "opt/spec_value.h"

#include "arith/softfloat.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool read_bool(const char *text, uint64_t *bits)
{
    *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
}

/* Hexadecimal gives the bits, whatever the type's sign. */
static bool read_integer(const char *text, const ir_type *type, bool is_any, uint64_t *bits)
{
    bool is_negative = *text == '-', is_hex = strpbrk(text, "xX");
    char *end;
    errno = 0;
    *bits = strtoull(text, &end, is_hex ? 16 : 10);
    uint64_t limit =
        util_mask(type->bits) >> (is_negative || (type->is_signed && !is_hex && !is_any));
    bool is_plain =
        text[is_negative] >= '0' && text[is_negative] <= '9' && (type->is_signed || !is_negative);
    return (is_plain || is_any) && end != text && !*end && !errno &&
           (is_negative ? 0 - *bits : *bits) <= limit + is_negative;
}

static bool read_float(const char *text, const ir_type *type, bool is_any, uint64_t *bits)
{
    /* strtod wants the point of the host program's locale. localeconv would tell, but threads
     * may not call it at once. */
    char point[16], local[128], *end;
    snprintf(point, sizeof point, "%#.0f", 0.0);
    int whole = (int)strcspn(text, "."), has_point = text[whole] != '\0';
    int length = snprintf(local, sizeof local, "%.*s%s%s", whole, text, has_point ? point + 1 : "",
                          text + whole + has_point);
    double value = type->bits == 32 ? (double)strtof(local, &end) : strtod(local, &end);
    arith_float_status status = {0};
    *bits = arith_double_bits(value);
    if (type->bits != 64)
        *bits = arith_float_convert(&status, type->bits, 64, *bits);
    return length < (int)sizeof local && end != local && !*end &&
           (is_any || arith_float_is_finite(type->bits, *bits));
}

static uint64_t read_value(util_trap *trap, const opt_spec_value *value, const ir_type *type,
                           bool is_any)
{
    uint64_t bits = 0;
    if (!value->text) {
        size_t size = type->kind == IR_BOOL ? 4 : type->def->words[0] / 8; /* a bool is VkBool32 */
        if (value->size != size)
            util_fail(trap, HONE_ERROR_ARGUMENT, "specialization constant %u has %u bytes, not %u",
                      (unsigned)value->id, (unsigned)size, (unsigned)value->size);
        return type->kind == IR_BOOL ? value->bits != 0 : value->bits;
    }
    bool fits = type->kind == IR_BOOL ? read_bool(value->text, &bits)
                : type->kind == IR_INT
                    ? read_integer(value->text, type, is_any, &bits)
                    : type->kind == IR_FLOAT && read_float(value->text, type, is_any, &bits);
    if (!fits)
        util_fail(trap, HONE_ERROR_ARGUMENT,
                  "specialization constant %u is %s, which '%.64s' is not", (unsigned)value->id,
                  type->kind == IR_BOOL  ? "true or false"
                  : type->kind != IR_INT ? "a finite float"
                  : type->is_signed      ? "a signed integer in its type's range"
                                         : "an unsigned integer in its type's range",
                  value->text);
    return bits;
}

uint64_t opt_read_spec_value(util_trap *trap, const opt_spec_value *value, const ir_type *type)
{
    return read_value(trap, value, type, false);
}

const opt_spec_value *opt_find_spec_value(const opt_options *options, uint32_t id)
{
    for (uint32_t i = options->specs.count; i-- > 0;) {
        if (options->specs.data[i].id == id)
            return &options->specs.data[i];
    }
    return NULL;
}

bool opt_give_spec(const void *options, util_trap *trap, uint32_t id, const ir_type *type,
                   uint64_t *bits)
{
    const opt_spec_value *value = opt_find_spec_value(options, id);
    if (value && bits)
        *bits = read_value(trap, value, type, true);
    return value;
}
