#include "cli/given.h"

#include "cli/picture.h"

interp_source cli_read_inputs(cli_session *session, const char *path)
{
    if (!path)
        return (interp_source){0};
    os_bytes text = os_read_text(&session->arena, path);
    json_error_t error;
    json_t *root = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &error);
    if (!root)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s:%d:%d: %s", path, error.line, error.column,
                  error.text);
    return (interp_source){path, root, cli_read_png};
}
