/* Runs the steps in their order. Each, or each run of them that fuse.c makes one, reads what the
 * one before it wrote. So the verifier stands between any two, and no pass meets stale analyses. */
#include "compat/compat.h"
#include "legalize/legalize.h"
#include "spirv/assembly.h"
#include "spirv/environments.h"

#include <stdio.h>

typedef struct run {
    hone_context *context;
    const compat_settings *settings;
    spv_words words;
    const compat_step *step;            /* NULL only verifies */
    uint32_t num_steps;                 /* from `step` on */
    bool spreads_volatile;              /* at some point, and so also at the start */
    bool legalizes;                     /* some step is meant for raw HLSL */
    bool is_raw_hlsl;                   /* or may be */
    bool allow_loose_types, has_recipe; /* until the first step has mended the types */
    bool keeps_ids;
    bool inlines_all;
    bool is_opaque; /* hone cannot take the module apart */
} run;

static ir_module *read_current(run *r)
{
    api_reset(r->context);
    spv_read_options how = {.max_id_bound = r->settings->max_id_bound,
                            .allow_loose_types = r->allow_loose_types,
                            .allow_loaded_operands = r->is_raw_hlsl};
    ir_module *m = (r->has_recipe ? legalize_read_raw : spv_read)(
        &r->context->arena, &r->context->scratch, r->words, &how);
    r->is_raw_hlsl |= m->has_loaded_operands;
    r->has_recipe = r->allow_loose_types = false;
    return m;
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
    spv_disassemble(&text, r->words);
    r->settings->print(r->settings->user, util_text_string(&text));
    util_arena_rewind(&r->context->scratch, mark);
}

static spv_words write_result(const transform_context *pass)
{
    spv_words words = transform_write(pass);
    uint32_t limit =
        pass->options.max_id_bound ? pass->options.max_id_bound : SPV_DEFAULT_MAX_ID_BOUND;
    if (words.data[3] > limit)
        util_fail(pass->m->arena->trap, HONE_ERROR_LIMIT,
                  "the result needs more ids than the limit of %u; try --compact-ids first",
                  (unsigned)limit);
    return words;
}

static bool is_still_raw(const ir_module *m)
{
    bool bundles_resources = false;
    ir_for_list(global, m->globals)
        bundles_resources |= global->op == OP_TypeStruct && global->type->has_handle;
    return legalize_misplaces_resources(m) || (bundles_resources && legalize_may_be_hlsl(m));
}

static void run_step(void *argument)
{
    run *r = argument;
    const compat_step *step = r->step;
    ir_module *m = read_current(r);
    if (!step)
        return;
    const compat_settings *settings = r->settings;
    transform_context pass = {.m = m,
                              .options = opt_default_options(),
                              .warn = settings->warn,
                              .user = settings->user,
                              .report = settings->report ? settings->report : settings->warn,
                              .argument = step->argument,
                              .values = step->values,
                              .num_values = step->num_values,
                              .input = r->words,
                              .keeps_ids = r->keeps_ids};
    print_current(r, "before", step->flag->name);
    opt_options *options = &pass.options;
    options->max_id_bound = settings->max_id_bound;
    options->preserve_spec_constants = settings->preserve_spec_constants;
    options->preserve_bindings = settings->preserve_bindings;
    options->preserve_interface = settings->preserve_interface;
    /* SwiftShader cannot run a call, and so asks for this ahead of -O. */
    r->inlines_all |= step->flag->run == transform_remove_dont_inline;
    options->inline_eagerly = r->inlines_all;
    if (m->has_loose_types)
        legalize_mend_types(&pass);
    /* DXC asks for this last, by when hone would have shared the loads that it protects. */
    if (r->spreads_volatile)
        transform_spread_volatile(&pass);
    compat_run_fused(&pass, step, r->num_steps);
    /* Older glslang legalizes with a list of its own, and hone's single passes are not enough. */
    if (r->legalizes && r->num_steps > 1 && (pass.passes & TRANSFORM_PASS(INLINE)) &&
        (pass.passes & TRANSFORM_PASS(PROMOTE)) && is_still_raw(pass.m)) {
        transform_load(&pass, transform_write(&pass));
        legalize_module(&pass);
    }
    if (!pass.keeps_input)
        set_current(r, write_result(&pass));
    r->keeps_ids = pass.keeps_ids;
    r->spreads_volatile = false;
}

/* False if the steps are to be taken singly, which also finds the one to blame for a failure. */
static bool take_fused_steps(run *r, const compat_step *steps, uint32_t count)
{
    run before = *r;
    if (count == 1 || r->is_opaque || r->settings->print)
        return false;
    r->step = steps;
    r->num_steps = count;
    if (util_try(&r->context->trap, run_step, r))
        return true;
    if (r->context->trap.status == HONE_ERROR_MEMORY ||
        r->context->trap.status == HONE_ERROR_INTERNAL)
        longjmp(r->context->trap.jump, 1);
    *r = before;
    return false;
}

/* `previous` is the step that wrote the module, or NULL. */
static void take_step(run *r, const compat_step *step, const compat_step *previous)
{
    bool is_required = step && (step->flag->traits & COMPAT_REQUIRED);
    util_trap *trap = &r->context->trap;
    r->step = step;
    r->num_steps = 1;
    if ((r->is_opaque && !is_required) || util_try(trap, run_step, r))
        return;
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
        r.legalizes |= (steps.data[i].flag->traits & COMPAT_LEGALIZES) != 0;
        r.has_recipe |= (steps.data[i].flag->traits & COMPAT_RECIPE) != 0;
        r.spreads_volatile |= i > 0 && steps.data[i].flag->run == transform_spread_volatile;
        r.keeps_ids |= steps.data[i].preserve_interface;
    }
    r.is_raw_hlsl = r.allow_loose_types |= r.legalizes;
    util_arena_reset(&context->request);
    r.words = spv_load(&context->request, spirv, size);
    if (!settings->skip_validation)
        spv_check_version(&context->trap, r.words, settings->max_version);

    const compat_step *last = NULL;
    for (uint32_t first = 0, count; first < steps.count; first += count) {
        count = compat_count_fusable(steps.data + first, steps.count - first);
        bool is_done = take_fused_steps(&r, steps.data + first, count);
        for (uint32_t i = first; i < first + count; last = &steps.data[i++]) {
            if (!is_done)
                take_step(&r, &steps.data[i], last);
        }
    }
    if (last ? settings->validate_after_all : !settings->skip_validation || settings->print)
        take_step(&r, NULL, last);
    if (!r.is_opaque)
        print_current(&r, "after last", "");
    return last && !r.is_opaque ? r.words : (spv_words){spirv, size / sizeof(uint32_t)};
}
