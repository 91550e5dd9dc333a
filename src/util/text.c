#include "util/text.h"

#include <stdarg.h>
#include <stdio.h>

void util_text_append(util_text *text, const char *chars, size_t length)
{
    UTIL_RESERVE(text->arena, text->chars, text->chars.count + length + 1);
    memcpy(text->chars.data + text->chars.count, chars, length);
    text->chars.count += (uint32_t)length;
    text->chars.data[text->chars.count] = '\0';
}

void util_text_printf(util_text *text, const char *format, ...)
{
    for (size_t wanted = 64;;) {
        UTIL_RESERVE(text->arena, text->chars, text->chars.count + wanted);
        size_t room = text->chars.capacity - text->chars.count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(text->chars.data + text->chars.count, room, format, arguments);
        va_end(arguments);
        if (length < 0)
            util_fail(text->arena->trap, HONE_ERROR_LIMIT, "text too long to format");
        if ((size_t)length < room) {
            text->chars.count += (uint32_t)length;
            return;
        }
        wanted = (size_t)length + 1;
    }
}

char *util_format(util_arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = util_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}
