/* The source lines of machine code. */
#include "backend/backend.h"

const char *backend_next_line(backend_lines *lines, uint32_t loc)
{
    const char *file;
    uint32_t line;
    if (!loc || !ir_source_line(lines->m, &(ir_inst){.loc = loc}, &file, &line) ||
        (file == lines->file && line == lines->line))
        return NULL;
    lines->file = file;
    lines->line = line;
    /* A line break in the name would end the listing's comment. */
    return util_format(lines->m->arena, "%.*s:%u", (int)strcspn(file, "\r\n"), file, line);
}
