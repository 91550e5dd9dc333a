/* Tokens of rule files, and errors that point into them. */
#include "rules/syntax.h"

#include <stdarg.h>
#include <stdio.h>

#define EXCERPT_REACH 100 /* characters shown on each side of an error */
#define MAX_WORD 100

static bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

void rules_syntax_error(const rules_lexer *lexer, const char *at, const char *format, ...)
{
    char cause[320];
    va_list args;
    va_start(args, format);
    vsnprintf(cause, sizeof cause, format, args);
    va_end(args);

    unsigned line = 1;
    const char *line_start = lexer->start;
    for (const char *c = lexer->start; c < at; c++) {
        if (is_line_end(*c)) {
            line += *c == '\r' || c == lexer->start || c[-1] != '\r';
            line_start = c + 1;
        }
    }
    const char *first = at - line_start > EXCERPT_REACH ? at - EXCERPT_REACH : line_start;
    char excerpt[2 * EXCERPT_REACH + 1];
    size_t length = 0;
    for (const char *c = first; c < lexer->end && !is_line_end(*c) && c - at < EXCERPT_REACH; c++)
        excerpt[length++] = *c >= ' ' && *c <= '~' ? *c : *c == '\t' ? ' ' : '?';
    excerpt[length] = '\0';
    util_fail(lexer->trap, HONE_ERROR_INPUT, "%s:%u:%u: %s\n  %s\n  %*s^", lexer->file, line,
              (unsigned)(at - line_start) + 1, cause, excerpt, (int)(at - first), "");
}

static bool is_word_char(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           is_one_of(c, "_.@#+-");
}

static const char *skip_blanks(const char *c, const char *end)
{
    while (c < end) {
        if (*c == ';') {
            while (c < end && !is_line_end(*c))
                c++;
        } else if (is_one_of(*c, " \t\r\n\f\v")) {
            c++;
        } else if (end - c >= 3 && memcmp(c, "\xef\xbb\xbf", 3) == 0) {
            c += 3; /* joining files puts byte order marks in the middle */
        } else {
            break;
        }
    }
    return c;
}

void rules_lexer_advance(rules_lexer *lexer)
{
    lexer->previous_end = lexer->cursor;
    const char *start = skip_blanks(lexer->cursor, lexer->end), *c = start;
    rules_token_kind kind = RULES_TOKEN_WORD;
    if (c == lexer->end) {
        kind = RULES_TOKEN_END;
    } else if (*c == '(' || *c == ')') {
        kind = *c++ == '(' ? RULES_TOKEN_OPEN : RULES_TOKEN_CLOSE;
    } else if (lexer->end - c >= 2 && memcmp(c, "=>", 2) == 0) {
        kind = RULES_TOKEN_ARROW;
        c += 2;
    } else if (*c == '/' || (*c == '#' && (c + 1 == lexer->end || !is_word_char(c[1])))) {
        rules_syntax_error(lexer, c, "unexpected character '%c'; a comment starts with ';'", *c);
    } else if (is_word_char(*c)) {
        while (c < lexer->end && is_word_char(*c))
            c++;
        if (c - start > MAX_WORD)
            rules_syntax_error(lexer, start, "a word may have %d characters at most", MAX_WORD);
    } else if (*c > ' ' && *c <= '~') {
        rules_syntax_error(lexer, c, "unexpected character '%c'", *c);
    } else {
        rules_syntax_error(lexer, c, "unexpected byte 0x%02x; outside comments, rules are ASCII",
                           (unsigned char)*c);
    }
    lexer->token = (rules_token){kind, start, (int)(c - start)};
    lexer->cursor = c;
    while (c < lexer->end && is_one_of(*c, " \t"))
        c++;
    if (kind == RULES_TOKEN_WORD && c < lexer->end && *c == ':') {
        lexer->token.kind = RULES_TOKEN_LABEL;
        lexer->cursor = c + 1;
    }
}

rules_lexer rules_lexer_start(util_trap *trap, const char *file, const char *text, size_t size)
{
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        util_fail(trap, HONE_ERROR_INPUT, "%s:1:1: the file is UTF-16; save it as UTF-8", file);
    const char *start = size ? text : "", *end = start + size;
    if (size >= 3 && memcmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    rules_lexer lexer = {.trap = trap, .file = file, .start = start, .end = end, .cursor = start};
    rules_lexer_advance(&lexer);
    return lexer;
}
