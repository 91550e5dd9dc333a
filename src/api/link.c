/* Linking a pipeline. Each stage is optimized alone; constants and duplicates then flow toward the
 * last stage, and what is unread is removed from there back to the first. A stage is optimized
 * again after each edit, as that is what finds the next one's work. */
#include "api/link.h"

#include "spirv/entry_points.h"
#include "transform/transform.h"

#include <stdio.h>

typedef struct linker {
    hone_context *context;
    opt_options options; /* with the rewrites that --bisect still allows */
    api_stage *stages, *current;
    bool is_apart[API_MAX_STAGES]; /* from the next stage */
    util_text warning;
} linker;

_Noreturn void api_blame(util_trap *trap, const char *name)
{
    char cause[sizeof trap->message];
    if (trap->status == HONE_ERROR_MEMORY)
        longjmp(trap->jump, 1);
    memcpy(cause, trap->message, sizeof cause);
    util_fail(trap, trap->status, "%s: %s", name, cause);
}

void api_order_stages(util_trap *trap, api_stage *stages, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        api_stage stage = stages[i];
        size_t at = i;
        for (; at > 0 && stages[at - 1].kind->rank > stage.kind->rank; at--)
            stages[at] = stages[at - 1];
        stages[at] = stage;
        if (at > 0 && stages[at - 1].kind == stage.kind)
            util_fail(trap, HONE_ERROR_INPUT, "%s and %s are both %s stages; a pipeline has one",
                      stages[at - 1].name, stage.name, stage.kind->name);
    }
    for (const api_stage *s = stages; s + 1 < stages + count; s++) {
        if (!(s->kind->next & s[1].kind->bit))
            util_fail(trap, HONE_ERROR_INPUT, "%s: a %s stage cannot follow the %s stage (%s)",
                      s[1].name, s[1].kind->name, s->kind->name, s->name);
    }
}

static void write_current(const linker *l, ir_module *m)
{
    l->current->words =
        l->options.preserve_ids ? transform_write_keeping_ids(m, l->current->words) : spv_write(m);
}

/* One count of rewrites goes through all stages. */
static void leave_rewrites(linker *l, uint64_t count)
{
    if (l->options.bisect != UINT64_MAX)
        l->options.bisect = count;
}

static void optimize_current(void *argument)
{
    linker *l = argument;
    for (bool is_done = false; !is_done;) {
        spv_words words = l->current->words;
        opt_context opt =
            api_begin(l->context, &l->options, words.data, words.count * sizeof *words.data);
        opt_run(&opt);
        api_add_counts(l->context, &opt);
        leave_rewrites(l, opt.rewrites_left);
        is_done = !opt.rewrites_left || !link_drop_unlisted(opt.m);
        write_current(l, opt.m);
    }
}

static void start_warning(linker *l, const api_stage *stage, const char *cause)
{
    util_text_printf(&l->warning, "%s%s: %s", l->warning.chars.count ? "; " : "", stage->name,
                     cause);
}

/* A module that hone cannot read passes through, as in hone_optimize, and binds its neighbours. */
static void optimize_alone(linker *l, size_t index)
{
    util_trap *trap = &l->context->trap;
    const opt_options *options = &l->options;
    l->current = &l->stages[index];
    if (util_try(trap, optimize_current, l))
        return;
    if (trap->status != HONE_ERROR_UNSUPPORTED || options->strip_debug || options->specs.count ||
        options->freeze_all_specs)
        api_blame(trap, l->current->name);
    start_warning(l, l->current, trap->message);
    util_text_printf(&l->warning, ", so it passes through unchanged and unlinked");
    l->is_apart[index] = l->is_apart[index ? index - 1 : 0] = true;
}

static void optimize_edited(linker *l, size_t index, ir_module *m)
{
    l->current = &l->stages[index];
    write_current(l, m);
    if (util_try(&l->context->trap, optimize_current, l))
        return;
    if (l->context->trap.status == HONE_ERROR_INPUT) /* the words are our own */
        l->context->trap.status = HONE_ERROR_INTERNAL;
    api_blame(&l->context->trap, l->current->name);
}

static link_seam find_seam(const linker *l, size_t index)
{
    ir_module *modules[2];
    spv_read_options how = {.max_id_bound = l->options.max_id_bound, .is_verified = true};
    for (size_t i = 0; i < 2; i++)
        modules[i] =
            spv_read(&l->context->arena, &l->context->scratch, l->stages[index + i].words, &how);
    return link_find_seam(modules[0], modules[1]);
}

static void examine_seam(linker *l, size_t index)
{
    const api_stage *from = &l->stages[index], *to = from + 1;
    link_seam seam = find_seam(l, index);
    const char *obstacle = seam.from.obstacle ? seam.from.obstacle : seam.to.obstacle;
    if (!obstacle) {
        link_require_match(&seam, from->name, to->name);
        return;
    }
    start_warning(l, seam.from.obstacle ? from : to, obstacle);
    util_text_printf(&l->warning, ", so the %s and %s stages stay unlinked", from->kind->name,
                     to->kind->name);
    l->is_apart[index] = true;
}

/* Each edit counts as one rewrite. */
static void edit_seam(linker *l, size_t index, bool (*edit)(const link_seam *), bool edits_both)
{
    if (l->is_apart[index] || l->options.level == HONE_LEVEL_NONE || !l->options.bisect)
        return;
    link_seam seam = find_seam(l, index);
    if (!edit(&seam))
        return;
    leave_rewrites(l, l->options.bisect - 1);
    optimize_edited(l, index + 1, seam.to.m);
    if (edits_both)
        optimize_edited(l, index, seam.from.m);
}

void api_link(hone_context *context, const opt_options *options, api_stage *stages, size_t count)
{
    linker l = {context, *options, stages, .warning.arena = &context->arena};
    for (size_t i = 0; i < count; i++)
        optimize_alone(&l, i);
    for (size_t i = 0; i + 1 < count; i++) {
        /* A task stage hands on a payload, which has no locations. */
        l.is_apart[i] |= stages[i].kind == link_kind_of(SPV_ExecutionModel_TaskEXT);
        if (!l.is_apart[i])
            examine_seam(&l, i);
    }
    for (size_t i = 0; i + 1 < count; i++)
        edit_seam(&l, i, link_forward, false);
    for (size_t i = count; i > 1 && !options->preserve_interface; i--)
        edit_seam(&l, i - 2, link_pack, true);
    context->has_message = l.warning.chars.count != 0;
    context->severity = HONE_SEVERITY_WARNING;
    snprintf(context->trap.message, sizeof context->trap.message, "%s",
             util_text_string(&l.warning));
}

typedef struct choice {
    hone_context *context;
    const hone_stage *given;
    api_stage *stage;
} choice;

static void choose_entry_point(void *argument)
{
    const choice *c = argument;
    const hone_stage *given = c->given;
    util_arena *scratch = &c->context->scratch;
    spv_words words = spv_load(scratch, given->spirv, given->size);
    spv_entry_points all = spv_list_entry_points(scratch, words);
    const spv_entry_point *chosen = NULL;
    for (uint32_t i = 0; i < all.count; i++) {
        const link_kind *kind = link_kind_of(all.data[i].model);
        if (!kind || (given->stage && given->stage != kind->bit) ||
            (given->entry_point && strcmp(given->entry_point, all.data[i].name) != 0))
            continue;
        if (chosen)
            util_fail(scratch->trap, HONE_ERROR_ARGUMENT,
                      "several entry points fit; give the name or the stage");
        chosen = &all.data[i];
        c->stage->kind = kind;
    }
    if (!chosen && !all.count)
        spv_read(&c->context->arena, scratch, words, NULL); /* which may know a better cause */
    if (!chosen)
        util_fail(scratch->trap,
                  given->stage || given->entry_point ? HONE_ERROR_ARGUMENT : HONE_ERROR_INPUT,
                  "no entry point of a graphics stage fits");
    c->stage->words = spv_keep_entry_point(scratch, words, chosen->word);
}

/* The inputs may be the last call's results, so they are copied before those are freed. The new
 * results lie in the arena that hone_optimize leaves alone, so that any may be its input. */
static void link_pipeline(hone_context *context, const opt_options *options,
                          const hone_stage *given, size_t count, hone_module *results)
{
    api_stage stages[API_MAX_STAGES];
    if (!count || count > API_MAX_STAGES)
        util_fail(&context->trap, HONE_ERROR_ARGUMENT, "a pipeline has 1 to %d stages",
                  API_MAX_STAGES);
    util_arena_reset(&context->scratch);
    for (size_t i = 0; i < count; i++) {
        stages[i] = (api_stage){.name = util_format(&context->scratch, "stage %u", (unsigned)i),
                                .index = i};
        choice c = {context, &given[i], &stages[i]};
        if (!util_try(&context->trap, choose_entry_point, &c))
            api_blame(&context->trap, stages[i].name);
    }
    util_arena_reset(&context->arena);
    util_arena_reset(&context->request);
    context->last_result = NULL;
    api_order_stages(&context->trap, stages, count);
    api_link(context, options, stages, count);
    hone_module made[API_MAX_STAGES];
    for (const api_stage *s = stages; s < stages + count; s++) {
        size_t size = s->words.count * sizeof *s->words.data;
        made[s->index].words = memcpy(util_alloc(&context->request, size), s->words.data, size);
        made[s->index].size = size;
    }
    memcpy(results, made, count * sizeof *results);
}

static bool lacks_pointer(const hone_stage *stages, size_t count)
{
    for (size_t i = 0; stages && i < count; i++) {
        if (!stages[i].spirv && stages[i].size)
            return true;
    }
    return !stages;
}

hone_status hone_link(hone_context *context, const hone_options *options, const hone_stage *stages,
                      size_t count, hone_module *results)
{
    for (size_t i = 0; results && i < count; i++)
        results[i] = (hone_module){NULL, 0};
    if (!context || !results || lacks_pointer(stages, count))
        return api_refuse_null(context);
    if (setjmp(context->trap.jump) != 0)
        return api_report_failure(context);
    opt_options values = options ? options->values : opt_default_options();
    link_pipeline(context, &values, stages, count, results);
    return HONE_OK;
}
