/* measure.c: one shader's row of statistics, as SPIR-V or through a back end. */
#include "cli/statistics.h"
#include "rules/rules.h"

#include <ctype.h>
#include <stdlib.h>

#define CACHE_LINE_COUNTS 8

typedef struct attempt {
    cli_job *job;
    const cli_meter *meter;
    const cli_shader *shader;
    cli_measurement result;
} attempt;

const backend *cli_stats_target(const cli_session *session, const char *name)
{
    if (!strcmp(name, "spirv"))
        return NULL;
    const backend *target = cli_find_target(name);
    if (!target)
        cli_bad_usage(session, "unknown target '%s'; give --target " CLI_STATS_TARGET_NAMES, name);
    return target;
}

void cli_check_meter(const cli_session *session, const cli_meter *meter)
{
    const char *flag = meter->entry_point                    ? "--entry-point"
                       : meter->target_options.max_registers ? "--max-registers"
                       : meter->target_options.guessed_trips ? "--trips"
                                                             : NULL;
    if (flag && !meter->target)
        cli_bad_usage(session, "%s needs --target " CLI_TARGET_NAMES, flag);
}

static uint32_t number_of_counts(const cli_meter *meter)
{
    return OPT_PASS_COUNT + rules_count(meter->options->values.rules);
}

void cli_start_counting(cli_session *session, cli_meter *meter)
{
    unsigned threads = cli_thread_count(session);
    meter->counts = UTIL_NEW(&session->arena, uint64_t *, threads);
    for (unsigned i = 0; i < threads; i++)
        meter->counts[i] =
            UTIL_NEW(&session->arena, uint64_t, number_of_counts(meter) + CACHE_LINE_COUNTS);
}

static int commonest_first(const void *left, const void *right)
{
    const report_count *a = left, *b = right;
    int order = strcmp(a->kind, b->kind);
    if (!order && a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return order ? order : strcmp(a->name, b->name);
}

void cli_add_counts(cli_session *session, const cli_meter *meter, bool with_passes,
                    uint32_t first_rule, report_table *table)
{
    unsigned threads = cli_thread_count(session);
    for (uint32_t i = 0; i < number_of_counts(meter); i++) {
        bool is_pass = i < OPT_PASS_COUNT;
        if (is_pass ? !with_passes : i - OPT_PASS_COUNT < first_rule)
            continue;
        report_count count = {.kind = is_pass ? "pass" : "rule"};
        count.name = is_pass ? opt_pass_name((opt_pass)i)
                             : rules_at(meter->options->values.rules, i - OPT_PASS_COUNT)->name;
        for (unsigned thread = 0; thread < threads; thread++)
            count.count += meter->counts[thread][i];
        UTIL_PUSH(&session->arena, table->counts, count);
    }
    if (table->counts.count)
        qsort(table->counts.data, table->counts.count, sizeof(report_count), commonest_first);
}

report_table cli_new_table(cli_session *session, const cli_meter *meter, const char *source)
{
    const backend *target = meter->target;
    report_table table = {.source = source, .target = target ? target->lowering->target : "spirv"};
    if (!target)
        report_add_spirv_columns(&session->arena, &table);
    for (unsigned i = 0; target && i < backend_count_columns(target); i++) {
        backend_column column = backend_column_at(target, i);
        UTIL_PUSH(&session->arena, table.columns,
                  (report_column){column.name, column.higher_is_better, column.labels});
    }
    return table;
}

static os_bytes copy_of(util_arena *arena, const void *data, size_t size)
{
    return (os_bytes){util_copy_string(arena, data, size), size};
}

static void measure_spirv(attempt *a)
{
    hone_context *context = a->job->context;
    const opt_options *options = &a->meter->options->values;
    spv_words words = spv_load(&a->job->arena, a->shader->spirv, a->shader->size);
    if (options->level != HONE_LEVEL_NONE || options->strip_debug || options->specs.count)
        words = cli_optimize(a->job, a->meter->options, a->shader);
    else if (options->max_version) /* only to refuse a module that is too new */
        cli_optimize(a->job, a->meter->options, a->shader);
    a->result.code = copy_of(&a->job->arena, words.data, words.count * sizeof *words.data);
    words.data = (const uint32_t *)a->result.code.data;

    api_reset(context);
    spv_read_options read = {.max_id_bound = options->max_id_bound};
    report_measure(spv_read(&context->arena, &context->scratch, words, &read), words,
                   a->result.row.values);
}

static void measure_machine_code(attempt *a)
{
    const cli_meter *meter = a->meter;
    cli_shader chosen = cli_choose_entry_point(a->job, a->shader, meter->entry_point);
    a->result.row.stage = report_stage_of(spv_load(&a->job->arena, chosen.spirv, chosen.size));
    backend_options options = meter->target_options;
    options.wants_costs = true;
    backend_program program =
        backend_compile(a->job->context, meter->target, &meter->options->values, &options,
                        chosen.spirv, chosen.size);
    for (unsigned i = 0; i < a->result.row.num_values; i++)
        a->result.row.values[i] = backend_column_value(meter->target, &program, i);
    util_text code = {.arena = &a->job->arena};
    if (program.listing) {
        util_text_append(&code, program.listing, strlen(program.listing));
    } else {
        util_text_append(&code, (const char *)program.code, program.size);
        if (program.varying_size)
            util_text_append(&code, (const char *)program.varying_code, program.varying_size);
    }
    a->result.code = (os_bytes){util_text_string(&code), code.chars.count};
}

static void measure(void *argument)
{
    attempt *a = argument;
    spv_words words = spv_load(&a->job->arena, a->shader->spirv, a->shader->size);
    a->result.row.stage = report_stage_of(words);
    (a->meter->target ? measure_machine_code : measure_spirv)(a);
}

static const char *status_word(hone_status status)
{
    return status == HONE_ERROR_UNSUPPORTED ? "unsupported" : "failed";
}

/* The stage tells the shaders of a .shader_test apart. The listings of a .spvasm need a number. */
static const char *row_name(util_arena *arena, const cli_file *file, const char *part)
{
    if (!*part || !isdigit((unsigned char)part[1]))
        return file->path;
    return util_format(arena, "%s#%s", file->path, part + 1);
}

cli_measurement cli_measure(cli_job *job, const cli_meter *meter, const cli_shader *shader)
{
    hone_context *context = job->context;
    uint32_t columns =
        meter->target ? backend_count_columns(meter->target) : REPORT_SPIRV_COLUMN_COUNT;
    attempt a = {.job = job, .meter = meter, .shader = shader};
    a.result.row = (report_row){.name = row_name(&job->keep, shader->file, shader->part),
                                .stage = "unknown",
                                .status = "ok",
                                .detail = "",
                                .values = UTIL_NEW(&job->keep, double, columns),
                                .num_values = columns};
    api_reset(context);
    context->pass_counts = meter->counts ? meter->counts[job->thread] : NULL;
    context->rule_counts = meter->counts ? context->pass_counts + OPT_PASS_COUNT : NULL;
    if (!util_try(&context->trap, measure, &a)) {
        a.result.row.status = status_word(context->trap.status);
        a.result.row.detail = util_format(&job->keep, "%s", context->trap.message);
    }
    context->pass_counts = context->rule_counts = NULL;
    return a.result;
}

report_row cli_failed_row(util_arena *arena, const cli_outcome *outcome)
{
    return (report_row){.name = row_name(arena, outcome->file, outcome->part),
                        .stage = "unknown",
                        .status = status_word(outcome->status),
                        .detail = outcome->error};
}
