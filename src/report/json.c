#include "report/json.h"

#include <math.h>

json_t *report_json_text(util_arena *arena, const char *text)
{
    json_t *string = json_string(text);
    if (string)
        return string;
    util_text escaped = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        util_text_printf(&escaped, *at < 0x80 ? "%c" : "\\x%02x", *at);
    return json_string(util_text_string(&escaped));
}

json_t *report_json_number(double value)
{
    if (isnan(value))
        return json_null();
    bool is_integer = value == floor(value) && fabs(value) < 0x1p53;
    return is_integer ? json_integer((json_int_t)value) : json_real(value);
}

static int append_chars(const char *chars, size_t size, void *out)
{
    util_text_append(out, chars, size);
    return 0;
}

void report_json_append(util_text *out, json_t *value, size_t flags)
{
    int failed = !value || json_dump_callback(value, append_chars, out, flags);
    json_decref(value);
    if (failed)
        util_fail(out->arena->trap, HONE_ERROR_MEMORY, "out of memory");
}
