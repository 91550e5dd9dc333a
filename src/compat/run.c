/* Runs the steps in their order. Each reads what the one before it wrote. That costs little, and so
 * the verifier stands between any two, and no pass meets another's stale analyses. */
#include "compat/passes.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct run {
    hone_context *context;
    const compat_settings *settings;
    spv_words words;
    bool is_raw_hlsl;       /* or may be */
    bool allow_loose_types; /* until the first step has mended them */
    bool keeps_ids;
    bool is_opaque; /* hone cannot take the module apart */
} run;

void compat_warn(const compat_pass *pass, const char *format, ...)
{
    char message[sizeof pass->m->arena->trap->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pass->settings->warn(pass->settings->user, message);
}

void compat_optimize(compat_pass *pass, uint64_t passes)
{
    opt_options options = pass->options;
    /* Any pass may be the last, so each leaves what translators take. */
    options.disabled |= ~(passes | COMPAT_PASS(TRANSLATORS));
    opt_context opt = opt_begin(pass->m, &options);
    opt_run(&opt);
}

void compat_load(compat_pass *pass, spv_words words)
{
    spv_read_options how = {.max_id_bound = pass->options.max_id_bound,
                            .allow_loaded_operands = pass->m->has_loaded_operands};
    pass->m = spv_read(pass->m->arena, pass->m->scratch, words, &how);
    pass->input = words;
}

spv_words compat_write(const compat_pass *pass)
{
    ir_module *m = pass->m;
    if (pass->ids)
        return spv_write_with_ids(m, pass->ids, pass->id_bound);
    if (!pass->keeps_ids)
        return spv_write(m);
    /* The reader makes each id its value's ref. */
    uint32_t id_bound = pass->input.data[3], *ids = UTIL_NEW(m->scratch, uint32_t, m->ref_bound);
    for (uint32_t ref = 0; ref < id_bound; ref++)
        ids[ref] = ref;
    return spv_write_with_ids(m, ids, id_bound);
}

static ir_module *read_current(run *r)
{
    api_reset(r->context);
    spv_read_options how = {.max_id_bound = r->settings->max_id_bound,
                            .allow_loose_types = r->allow_loose_types,
                            .allow_loaded_operands = r->is_raw_hlsl};
    return spv_read(&r->context->arena, &r->context->scratch, r->words, &how);
}

static void set_current(run *r, spv_words words)
{
    size_t size = words.count * sizeof *words.data;
    util_arena_reset(&r->context->request);
    words.data = memcpy(util_alloc(&r->context->request, size), words.data, size);
    r->words = words;
}

static void print_current(const run *r, const char *when, const char *name)
{
    if (!r->settings->print)
        return;
    util_arena_mark mark = util_arena_save(&r->context->scratch);
    util_text text = {.arena = &r->context->scratch};
    util_text_printf(&text, "; IR %s pass%s%s\n", when, *name ? " " : "", name + strspn(name, "-"));
    compat_disassemble(&text, r->words);
    r->settings->print(r->settings->user, util_text_string(&text));
    util_arena_rewind(&r->context->scratch, mark);
}

static spv_words write_result(const compat_pass *pass)
{
    spv_words words = compat_write(pass);
    uint32_t limit =
        pass->options.max_id_bound ? pass->options.max_id_bound : SPV_DEFAULT_MAX_ID_BOUND;
    if (words.data[3] > limit)
        util_fail(pass->m->arena->trap, HONE_ERROR_LIMIT,
                  "the result needs more ids than the limit of %u; try --compact-ids first",
                  (unsigned)limit);
    return words;
}

static void run_step(run *r, const compat_step *step)
{
    const compat_settings *settings = r->settings;
    unsigned traits = step->flag->traits;
    compat_pass pass = {.m = read_current(r),
                        .options = opt_default_options(),
                        .settings = settings,
                        .step = step,
                        .input = r->words,
                        .keeps_ids = r->keeps_ids};
    print_current(r, "before", step->flag->name);
    opt_options *options = &pass.options;
    options->max_id_bound = settings->max_id_bound;
    options->preserve_spec_constants = settings->preserve_spec_constants;
    options->preserve_bindings = settings->preserve_bindings || (traits & COMPAT_KEEPS_VARIABLES);
    options->preserve_interface = settings->preserve_interface || step->preserve_interface ||
                                  (traits & (COMPAT_KEEPS_VARIABLES | COMPAT_KEEPS_INPUTS));
    if (r->allow_loose_types)
        compat_mend_types(&pass);
    r->allow_loose_types = false;
    if (step->flag->run)
        step->flag->run(&pass);
    if (!pass.keeps_input)
        set_current(r, write_result(&pass));
    r->keeps_ids = pass.keeps_ids;
}

/* With no step it only verifies. Returns false if that sprang the trap, which is set as it was. */
static bool try_step(run *r, const compat_step *step)
{
    util_trap *trap = &r->context->trap;
    jmp_buf outer;
    memcpy(outer, trap->jump, sizeof outer);
    if (setjmp(trap->jump) != 0) {
        memcpy(trap->jump, outer, sizeof outer);
        return false;
    }
    if (step)
        run_step(r, step);
    else
        read_current(r);
    memcpy(trap->jump, outer, sizeof outer);
    return true;
}

/* `previous` is the step that wrote the module, or NULL. */
static void take_step(run *r, const compat_step *step, const compat_step *previous)
{
    bool is_required = step && (step->flag->traits & COMPAT_REQUIRED);
    if ((r->is_opaque && !is_required) || try_step(r, step))
        return;
    util_trap *trap = &r->context->trap;
    char cause[sizeof trap->message];
    memcpy(cause, trap->message, sizeof cause);
    if (trap->status != HONE_ERROR_UNSUPPORTED && previous)
        util_fail(trap, trap->status, "after %s: %.900s", previous->flag->name, cause);
    if (trap->status != HONE_ERROR_UNSUPPORTED)
        longjmp(trap->jump, 1);
    if (is_required)
        util_fail(trap, trap->status, "%.900s, so hone cannot do %s", cause, step->flag->name);
    r->is_opaque = true;
    snprintf(trap->message, sizeof trap->message, "%.900s; the module passes through unchanged",
             cause);
    if (step)
        r->settings->warn(r->settings->user, trap->message);
}

static void check_version(const run *r)
{
    uint32_t version = r->words.data[1], limit = r->settings->max_version;
    if (limit && version > limit && version <= SPV_VERSION(1, 6))
        util_fail(&r->context->trap, HONE_ERROR_INPUT,
                  "word 1: the target environment takes SPIR-V up to 1.%u, and this is 1.%u",
                  (unsigned)(limit >> 8 & 0xff), (unsigned)(version >> 8 & 0xff));
}

spv_words compat_run(hone_context *context, const compat_settings *settings, compat_steps steps,
                     const void *spirv, size_t size)
{
    run r = {.context = context,
             .settings = settings,
             .allow_loose_types = settings->allow_loose_types || settings->skip_validation};
    /* Reflection calls what has no name by its id, so ids are a part of what is preserved. */
    r.keeps_ids = settings->preserve_bindings || settings->preserve_interface ||
                  settings->preserve_spec_constants;
    for (uint32_t i = 0; i < steps.count; i++) {
        r.allow_loose_types |= (steps.data[i].flag->traits & COMPAT_LEGALIZES) != 0;
        r.keeps_ids |= steps.data[i].preserve_interface;
    }
    r.is_raw_hlsl = r.allow_loose_types;
    util_arena_reset(&context->request);
    r.words = spv_load(&context->request, spirv, size);
    if (!settings->skip_validation)
        check_version(&r);

    const compat_step *last = NULL;
    for (uint32_t i = 0; i < steps.count; last = &steps.data[i++])
        take_step(&r, &steps.data[i], last);
    if (last ? settings->validate_after_all : !settings->skip_validation || settings->print)
        take_step(&r, NULL, last);
    if (!r.is_opaque)
        print_current(&r, "after last", "");
    return last && !r.is_opaque ? r.words : (spv_words){spirv, size / sizeof(uint32_t)};
}
