/* Reading, writing and optimizing the module that a pass was given. */
#include "transform/transform.h"

#include <stdarg.h>
#include <stdio.h>

void transform_warn(const transform_context *pass, const char *format, ...)
{
    char message[sizeof pass->m->arena->trap->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pass->warn(pass->user, message);
}

void transform_optimize(transform_context *pass, uint64_t passes)
{
    opt_options options = pass->options;
    /* Any pass may be the last, so each leaves what translators take. */
    options.disabled |= ~(passes | TRANSFORM_PASS(TRANSLATORS));
    opt_context opt = opt_begin(pass->m, &options);
    opt_run(&opt);
}

void transform_load(transform_context *pass, spv_words words)
{
    spv_read_options how = {.max_id_bound = pass->options.max_id_bound,
                            .allow_loaded_operands = pass->m->has_loaded_operands};
    pass->m = spv_read(pass->m->arena, pass->m->scratch, words, &how);
    pass->input = words;
}

spv_words transform_write_keeping_ids(ir_module *m, spv_words source)
{
    /* The reader makes each id its value's ref. */
    uint32_t id_bound = source.data[3], *ids = UTIL_NEW(m->scratch, uint32_t, m->ref_bound);
    for (uint32_t ref = 0; ref < id_bound; ref++)
        ids[ref] = ref;
    return spv_write_with_ids(m, ids, id_bound);
}

spv_words transform_write(const transform_context *pass)
{
    ir_module *m = pass->m;
    if (pass->ids)
        return spv_write_with_ids(m, pass->ids, pass->id_bound);
    return pass->keeps_ids ? transform_write_keeping_ids(m, pass->input) : spv_write(m);
}

void transform_drop_unused_types(const transform_context *pass)
{
    opt_options options = opt_default_options();
    options.preserve_bindings = options.preserve_interface = options.preserve_spec_constants = true;
    opt_context opt = opt_begin(pass->m, &options);
    opt_dead_globals(&opt);
}
