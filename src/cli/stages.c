/* stages.c: load the files of one pipeline, and put its stages in order. */
#include "cli/stages.h"

#include "spirv/entry_points.h"

typedef struct loaded {
    cli_stage_source source;
    spv_words words;
    spv_entry_points entries;
} loaded;

static void keep_shader(cli_job *job, const cli_shader *shader, void *user)
{
    (void)user;
    loaded *l = job->result = UTIL_NEW(&job->keep, loaded, 1);
    l->source = (cli_stage_source){*shader, job->origin.language};
    l->source.shader.part = util_format(&job->keep, "%s", shader->part);
    l->source.shader.spirv = util_copy_string(&job->keep, shader->spirv, shader->size);
    l->words = spv_load(&job->keep, l->source.shader.spirv, shader->size);
    l->entries = spv_list_entry_points(&job->keep, l->words);
    if (!l->entries.count) /* the reader may know a better cause than that there is none */
        spv_read(&job->arena, &job->context->scratch, l->words, NULL);
}

static bool is_wanted(const loaded *l, const spv_entry_point *entry, const cli_paths *names)
{
    bool is_named = !names->count || l->entries.count == 1;
    for (uint32_t i = 0; i < names->count; i++)
        is_named |= !strcmp(names->data[i], entry->name);
    return is_named && link_kind_of(entry->model);
}

static void add_stages(cli_session *session, cli_pipeline *pipeline, const loaded *l,
                       const cli_paths *names)
{
    util_arena *arena = &session->arena;
    const char *name = cli_shader_name(arena, &l->source.shader);
    unsigned count = 0;
    for (uint32_t i = 0; i < l->entries.count; i++)
        count += is_wanted(l, &l->entries.data[i], names);
    if (!count)
        util_fail(&session->trap, HONE_ERROR_INPUT, "%s: no entry point of a graphics stage%s",
                  name, names->count && l->entries.count > 1 ? " has a name that was given" : "");
    uint32_t taken = 0;
    for (const spv_entry_point *entry = l->entries.data; entry < UTIL_END(l->entries); entry++) {
        if (!is_wanted(l, entry, names))
            continue;
        const link_kind *kind = link_kind_of(entry->model);
        if (taken & kind->bit)
            util_fail(&session->trap, HONE_ERROR_INPUT,
                      "%s: '%.100s' is one of several %s entry points; give --entry-point", name,
                      entry->name, kind->name);
        taken |= kind->bit;
        cli_stage_source source = l->source;
        if (count > 1)
            source.shader.part = util_format(arena, "%s.%s", source.shader.part, kind->extension);
        api_stage stage = {cli_shader_name(arena, &source.shader),
                           spv_keep_entry_point(arena, l->words, entry->word), kind,
                           pipeline->sources.count};
        UTIL_PUSH(arena, pipeline->stages, stage);
        UTIL_PUSH(arena, pipeline->sources, source);
    }
}

bool cli_load_pipeline(cli_session *session, char *const *paths, unsigned count, const char *except,
                       const cli_paths *entry_points, cli_pipeline *pipeline)
{
    pipeline->files = cli_find_shaders(session, paths, count, except);
    cli_outcomes outcomes = cli_run(session, &pipeline->files, (cli_work){.run = keep_shader});
    if (outcomes.failures)
        return false;
    for (uint32_t i = 0; i < outcomes.list.count; i++)
        add_stages(session, pipeline, outcomes.list.data[i].result, entry_points);
    api_order_stages(&session->trap, pipeline->stages.data, pipeline->stages.count);
    if (pipeline->stages.count < 2)
        util_fail(&session->trap, HONE_ERROR_INPUT,
                  "%s is the only stage; name all the stages of the pipeline",
                  pipeline->stages.data[0].name);
    pipeline->job = session->jobs.data[0];
    return true;
}

typedef struct read_call {
    cli_job *job;
    const void *spirv;
    size_t size;
    const link_kind *kind;
    const ir_module *m;
} read_call;

static void perform_read(void *argument)
{
    read_call *call = argument;
    util_arena *arena = &call->job->arena;
    spv_words words = spv_load(arena, call->spirv, call->size);
    spv_entry_points all = spv_list_entry_points(arena, words);
    spv_read_options how = {.max_id_bound = call->job->session->options->values.max_id_bound};
    for (uint32_t i = 0; i < all.count && !call->m; i++) {
        if (link_kind_of(all.data[i].model) == call->kind)
            call->m = spv_read(arena, &call->job->context->scratch,
                               spv_keep_entry_point(arena, words, all.data[i].word), &how);
    }
}

const ir_module *cli_read_stage(cli_job *job, const char *name, const void *spirv, size_t size,
                                const link_kind *kind)
{
    read_call call = {job, spirv, size, kind, NULL};
    if (!util_try(job->arena.trap, perform_read, &call))
        api_blame(job->arena.trap, name);
    return call.m;
}

void cli_work_on_pipeline(cli_session *session, const cli_pipeline *pipeline,
                          void (*work)(void *argument), void *argument)
{
    util_trap *trap = &pipeline->job->context->trap;
    if (!util_try(trap, work, argument))
        util_fail(&session->trap, trap->status, "%s", trap->message);
}
