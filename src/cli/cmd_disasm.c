/* hone disasm: raw machine code as text. */
#include "cli/internal.h"
#include "cli/targets.h"

#include <stdio.h>

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    (void)session;
    (void)key;
    *(const char **)user = value;
}

static const struct argp_option options[] = {
    {"target", CLI_FIRST_KEY, CLI_TARGET_NAMES, 0, CLI_TARGET_HELP, 0}, {0}};

static const cli_syntax syntax = {
    .operands = "--target GPU RAW",
    .doc = "Disassemble raw machine code, from hone or from Mesa. RAW may be - for standard input. "
           "The status is 1 if some of the bytes are no instruction.\v"
           "Examples:\n"
           "  hone disasm --target a630 lighting.bin\n"
           "  hone disasm --target t860 - < lighting.bin",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .take_option = take_option};

int cmd_disasm(cli_session *session, int argc, char **argv)
{
    const char *target_name = NULL;
    cli_parse(session, &syntax, argc, argv, &target_name);
    const backend *target = cli_require_target(session, target_name);
    const char *path = session->operands[0];
    os_bytes code = os_read_file(&session->arena, path);
    if (!code.size)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: the file is empty", path);
    if (os_starts_as_spirv(code.data, code.size))
        util_fail(&session->trap, HONE_ERROR_INPUT,
                  "%s: this is SPIR-V; 'hone compile -S' shows its machine code", path);

    util_text text = {.arena = &session->arena};
    bool clean = target->disassemble((const uint8_t *)code.data, code.size, &text);
    fputs(util_text_string(&text), stdout);
    if (!clean)
        util_fail(&session->trap, HONE_ERROR_INPUT,
                  "%s: some of the bytes are no %s instruction; the listing marks them", path,
                  target->lowering->target);
    return CLI_DONE;
}
