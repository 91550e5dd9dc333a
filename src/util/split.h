/* Cutting text into pieces, for which ISO C has nothing. */
#ifndef HONE_UTIL_SPLIT_H
#define HONE_UTIL_SPLIT_H

#include <string.h>

/* The line's LF, or the end of the text. */
static inline const char *util_line_end(const char *line)
{
    return line + strcspn(line, "\n");
}

/* Ends the piece at the next separator, and returns it. `*rest` is NULL after the last. */
static inline char *util_split(char **rest, char separator)
{
    char *piece = *rest;
    if (piece && (*rest = strchr(piece, separator)))
        *(*rest)++ = '\0';
    return piece;
}

#endif
