/* Between jansson's heap and the arenas. */
#ifndef HONE_REPORT_JSON_H
#define HONE_REPORT_JSON_H

#include "util/text.h"

#include <jansson.h>

/* JSON holds only Unicode, so in a name that is not UTF-8 each high byte becomes \xNN. */
const char *report_as_utf8(util_arena *arena, const char *text);
json_t *report_json_text(util_arena *arena, const char *text);
/* An integer where the value is one, and null for NaN. */
json_t *report_json_number(double value);
/* Appends the value and frees it. NULL, from a failed constructor, springs the trap. */
void report_json_append(util_text *out, json_t *value, size_t flags);
/* The same inside a page, in the place of its {{data}}. */
void report_fill_page(util_text *out, const unsigned char *template, json_t *value);

#endif
