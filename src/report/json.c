#include "report/json.h"

#include <math.h>

#define DATA_MARKER "{{data}}"

const char *report_as_utf8(util_arena *arena, const char *text)
{
    json_t *string = json_string(text);
    json_decref(string);
    if (string)
        return text;
    util_text escaped = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        util_text_printf(&escaped, *at < 0x80 ? "%c" : "\\x%02x", *at);
    return util_text_string(&escaped);
}

json_t *report_json_text(util_arena *arena, const char *text)
{
    json_t *string = json_string(text);
    return string ? string : json_string(report_as_utf8(arena, text));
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

void report_fill_page(util_text *out, const unsigned char *template, json_t *value)
{
    const char *page = (const char *)template, *marker = strstr(page, DATA_MARKER);
    util_text data = {.arena = out->arena};
    report_json_append(&data, value, JSON_COMPACT);

    /* '<' occurs only inside strings, and without it nothing can end the script element. */
    util_text_append(out, page, (size_t)(marker - page));
    for (const char *at = util_text_string(&data); *at;) {
        size_t plain = strcspn(at, "<");
        util_text_append(out, at, plain);
        if (at[plain])
            util_text_printf(out, "\\u003c");
        at += plain + (at[plain] != '\0');
    }
    util_text_printf(out, "%s", marker + strlen(DATA_MARKER));
}
