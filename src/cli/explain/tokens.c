#include "cli/explain/tokens.h"

#include "util/split.h"

#include <ctype.h>

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static const char *end_of_joined_lines(const char *at)
{
    for (at = util_line_end(at); *at && at[-1] == '\\';)
        at = util_line_end(at + 1);
    return at;
}

static const char *end_of_token(const char *at, bool is_directive)
{
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (at[0] == '/' && at[1] == '/')
        return end_of_joined_lines(at);
    const char *end = at + 1;
    if (is_directive) {
        const char *line_end = end_of_joined_lines(at);
        while (end < line_end && !(end[0] == '/' && (end[1] == '*' || end[1] == '/')))
            end++;
    }
    while (is_in_word(*at) && is_in_word(*end))
        end++;
    return end;
}

explain_tokens explain_tokenize(util_arena *arena, const char *text)
{
    explain_tokens tokens = {0};
    UTIL_PUSH(arena, tokens.list, (explain_token){.start = text});
    uint32_t line = 1;
    const char *at = text;
    while (*at) {
        const char *end = end_of_token(at, *at == '#');
        bool is_comment = *at == '/' && end > at + 1;
        if (!is_comment && !isspace((unsigned char)*at))
            UTIL_PUSH(arena, tokens.list,
                      (explain_token){at, (uint32_t)(end - at), line,
                                      is_in_word(*at) && !isdigit((unsigned char)*at), *at == '#'});
        for (; at < end; at++)
            line += *at == '\n';
    }
    for (unsigned i = 0; i < 2; i++)
        UTIL_PUSH(arena, tokens.list, (explain_token){at, .line = line});
    return tokens;
}
