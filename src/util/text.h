/* Text that grows in an arena. */
#ifndef HONE_UTIL_TEXT_H
#define HONE_UTIL_TEXT_H

#include "util/arena.h"

/* Start one as `util_text text = {.arena = arena};`. */
typedef struct util_text {
    util_arena *arena;
    UTIL_VEC(char) chars;
} util_text;

void util_text_append(util_text *text, const char *chars, size_t length);
void util_text_printf(util_text *text, const char *format, ...) UTIL_PRINTF(2, 3);
char *util_format(util_arena *arena, const char *format, ...) UTIL_PRINTF(2, 3);

static inline const char *util_text_string(const util_text *text)
{
    return text->chars.count ? text->chars.data : "";
}

#endif
