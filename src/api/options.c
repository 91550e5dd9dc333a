/* The setters of hone_options. */
#include "api/context.h"
#include "rules/rules.h"
#include "spirv/environments.h"

#include <stdio.h>

hone_options *hone_options_create(const hone_context *context)
{
    if (!context)
        return NULL;
    util_allocator allocator = context->arena.allocator;
    hone_options *options = allocator.allocate(allocator.user, sizeof *options);
    if (!options)
        return NULL;
    options->values = opt_default_options();
    options->trap.message[0] = '\0';
    util_arena_init(&options->arena, allocator, &options->trap);
    return options;
}

void hone_options_destroy(hone_options *options)
{
    if (!options)
        return;
    util_arena_destroy(&options->arena);
    options->arena.allocator.release(options->arena.allocator.user, options);
}

const char *hone_options_error(const hone_options *options)
{
    return options ? options->trap.message : "";
}

static hone_status refuse(hone_options *options, const char *what, const char *name)
{
    if (options)
        snprintf(options->trap.message, sizeof options->trap.message, "%s%s%.200s%s", what,
                 name ? " '" : "", name ? name : "", name ? "'" : "");
    return HONE_ERROR_ARGUMENT;
}

hone_status hone_options_set_level(hone_options *options, hone_level level)
{
    if (!options || (unsigned)level > HONE_LEVEL_SIZE)
        return refuse(options, "unknown level", NULL);
    options->values.level = level;
    return HONE_OK;
}

hone_status hone_options_set_flag(hone_options *options, hone_flag flag, int enabled)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    switch (flag) {
    case HONE_PRESERVE_BINDINGS: options->values.preserve_bindings = enabled; break;
    case HONE_PRESERVE_INTERFACE: options->values.preserve_interface = enabled; break;
    case HONE_PRESERVE_SPEC_CONSTANTS: options->values.preserve_spec_constants = enabled; break;
    case HONE_PRESERVE_IDS: options->values.preserve_ids = enabled; break;
    case HONE_STRIP_DEBUG: options->values.strip_debug = enabled; break;
    case HONE_FLOAT_FAST: options->values.float_fast = enabled; break;
    case HONE_FLOAT_EXACT: options->values.float_exact = enabled; break;
    default: return refuse(options, "unknown flag", NULL);
    }
    return HONE_OK;
}

hone_status hone_options_set_target_env(hone_options *options, const char *name)
{
    int index =
        name && strncmp(name, "opencl", strlen("opencl")) != 0 ? spv_find_environment(name) : -1;
    if (!options || index < 0)
        return refuse(options, "unknown target environment", name);
    options->values.max_version = SPV_VERSION(1, spv_environments[index].minor);
    return HONE_OK;
}

hone_status hone_options_set_max_id_bound(hone_options *options, uint32_t bound)
{
    if (!options || !bound)
        return refuse(options, "the id bound must be above zero", NULL);
    options->values.max_id_bound = bound;
    return HONE_OK;
}

hone_status hone_options_set_bisect(hone_options *options, uint64_t rewrites)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    options->values.bisect = rewrites;
    return HONE_OK;
}

hone_status hone_options_set_trace(hone_options *options, hone_trace_fn trace, void *user)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    options->values.trace = trace;
    options->values.trace_user = user;
    return HONE_OK;
}

hone_status hone_options_disable(hone_options *options, const char *name)
{
    if (!options || !name)
        return refuse(options, "the name is NULL", NULL);
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    for (int pass = 0; pass < OPT_PASS_COUNT; pass++) {
        if (strcmp(name, opt_pass_name(pass)) == 0) {
            options->values.disabled |= (uint64_t)1 << pass;
            return HONE_OK;
        }
    }
    if (rules_disable(&options->arena, &options->values.rules, name))
        return HONE_OK;
    return refuse(options, "no pass or rule is named", name);
}

hone_status hone_options_set_spec_constant(hone_options *options, uint32_t spec_id,
                                           const char *value)
{
    if (!options || !value || !*value)
        return refuse(options, "a specialization constant needs a value", NULL);
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    opt_spec_value spec = {.id = spec_id,
                           .text = util_copy_string(&options->arena, value, strlen(value))};
    UTIL_PUSH(&options->arena, options->values.specs, spec);
    return HONE_OK;
}

hone_status hone_options_add_rules(hone_options *options, const char *name, const char *text,
                                   size_t size)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    if (!text && size)
        util_fail(&options->trap, HONE_ERROR_ARGUMENT, "the text of the rules is NULL");
    rules_add(&options->arena, &options->values.rules, name ? name : "rules", text, size);
    return HONE_OK;
}

hone_status hone_options_add_target_option(hone_options *options, const char *name)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    if (!name || !rules_add_option(&options->arena, &options->values.rules, name))
        util_fail(&options->trap, HONE_ERROR_ARGUMENT,
                  "no rule depends on a target option '%.200s'", name ? name : "");
    return HONE_OK;
}
