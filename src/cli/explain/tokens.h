/* The words and signs of GLSL and HLSL, without preprocessing. */
#ifndef HONE_CLI_EXPLAIN_TOKENS_H
#define HONE_CLI_EXPLAIN_TOKENS_H

#include "util/arena.h"

typedef struct explain_token {
    const char *start;
    uint32_t length, line;
    bool is_word;      /* a name or a keyword */
    bool is_directive; /* a whole line that starts with # */
} explain_token;

typedef struct explain_tokens {
    UTIL_VEC(explain_token) list;
} explain_tokens;

/* Without comments. One empty token stands before the first, and two after the last. */
explain_tokens explain_tokenize(util_arena *arena, const char *text);

static inline bool explain_token_is(const explain_token *token, const char *text)
{
    return strlen(text) == token->length && !memcmp(token->start, text, token->length);
}

static inline bool explain_token_starts(const explain_token *token, const char *prefix)
{
    return strlen(prefix) <= token->length && !memcmp(token->start, prefix, strlen(prefix));
}

#endif
