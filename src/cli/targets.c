/* targets.c: the table of back ends. */
#include "cli/targets.h"

#include "adreno/adreno.h"
#include "compat/passes.h"
#include "midgard/midgard.h"

#include <jansson.h>

static const backend *const targets[] = {&a6xx_backend, &midgard_backend, NULL};

const backend *cli_find_target(const char *name)
{
    for (size_t i = 0; targets[i]; i++) {
        if (!strcmp(name, targets[i]->name))
            return targets[i];
    }
    return NULL;
}

const backend *cli_require_target(const cli_session *session, const char *name)
{
    if (!name)
        cli_bad_usage(session, "no target; give --target " CLI_TARGET_NAMES);
    const backend *target = cli_find_target(name);
    if (!target)
        cli_bad_usage(session, "unknown target '%s'; give --target " CLI_TARGET_NAMES, name);
    return target;
}

void cli_compile(hone_context *context, const backend *target, const opt_options *options,
                 const backend_options *target_options, const void *spirv, size_t size,
                 backend_program *program)
{
    opt_options flattening = *options;
    flattening.inline_all = flattening.freeze_all_specs = true;
    if (options->level == HONE_LEVEL_NONE) {
        /* No back end takes calls or specialization constants, so what removes those still runs. */
        flattening.level = HONE_LEVEL_SPEED;
        flattening.disabled |=
            ~(uint64_t)(1 << OPT_INLINE | 1 << OPT_FOLD | 1 << OPT_DCE | 1 << OPT_CFG);
    }
    ir_module *m = api_optimize_module(context, &flattening, spirv, size);
    /* A function that returned one of several images has left a phi of them. Where that cannot be
     * mended, the back end says what is wrong with the module as it was. */
    if (compat_trace_handles(&(compat_pass){.m = m}))
        m = api_optimize_module(context, &flattening, spirv, size);
    opt_context opt = opt_begin(m, &flattening);
    *program = (backend_program){0};
    target->compile(&opt, target_options, program);
    for (unsigned pass = 0; context->pass_counts && pass < OPT_PASS_COUNT; pass++)
        context->pass_counts[pass] += opt.pass_counts[pass];
}

typedef struct manifest_call {
    util_arena *arena;
    const backend *target;
    json_t *manifest;
    backend_program *program;
} manifest_call;

static void read_manifest(void *argument)
{
    const manifest_call *call = argument;
    call->target->read_manifest(call->arena, call->manifest, call->program);
}

void cli_load_program(util_arena *arena, const backend *target, const char *path,
                      backend_program *program)
{
    if (!target->read_manifest)
        util_fail(arena->trap, HONE_ERROR_UNSUPPORTED, "%s cannot load machine code", target->name);
    const char *manifest_path = util_format(arena, "%s.json", path);
    cli_bytes code = cli_read_file(arena, path), text = cli_read_text(arena, manifest_path);
    *program = (backend_program){.code = (const uint8_t *)code.data, .size = code.size};
    json_error_t error;
    json_t *manifest = json_loadb(text.data, text.size, 0, &error);
    if (!manifest)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s:%d: %s", manifest_path, error.line,
                  error.text);
    bool is_read =
        util_try(arena->trap, read_manifest, &(manifest_call){arena, target, manifest, program});
    json_decref(manifest);
    if (!is_read)
        util_fail(arena->trap, arena->trap->status, "%s: %s", manifest_path,
                  util_format(arena, "%s", arena->trap->message));
}
