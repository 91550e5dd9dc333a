/* Times spirv-opt's library, hone's and a driver inside one process. The scripts beside it feed it
 * jobs, one a line with tabs between the fields, and it answers each with CPU seconds or "failed".
 *
 *   peer        IN OUT FLAG...        reads, runs these flags without the validator, and writes
 *   hone        IN OUT                the same with hone's defaults
 *   pipeline    IN FIELD...           compiles it with a Vulkan driver; see pipeline.h
 *   specialize  IN (OUT VALUES)...    VALUES is "ID:SIZE:HEX ..."; gives the time to prepare, and
 *                                     the mean time of a call as the calls go round the values */
#include "file.h"
#include "pipeline.h"

#include <hone/hone.h>
#include <spirv-tools/libspirv.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    JOB_SECONDS = 60, /* then the process ends, as it would in a crash */
    MAX_VARIANTS = 64,
    MAX_CONSTANTS = 256,
    ROUNDS = 10
};

typedef struct variant {
    const char *output;
    hone_specialization_entry entries[MAX_CONSTANTS];
    uint64_t data[MAX_CONSTANTS];
    hone_specialization_info info;
} variant;

double bench_cpu_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* Without a consumer, a warning of spirv-opt's ends the process. */
static void ignore(spv_message_level_t level, const char *source, const spv_position_t *position,
                   const char *text)
{
    (void)level, (void)source, (void)position, (void)text;
}

static bool run_peer(const char *input, char *fields)
{
    double start = bench_cpu_seconds();
    size_t size = 0;
    uint32_t *words = read_file(input, &size);
    const char *output = strsep(&fields, "\t");
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_UNIVERSAL_1_6);
    spvOptimizerSetMessageConsumer(optimizer, ignore);
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    spvOptimizerOptionsSetRunValidator(options, false);

    bool done = words && output;
    for (const char *flag; done && (flag = strsep(&fields, "\t"));)
        done = spvOptimizerRegisterPassFromFlag(optimizer, flag);
    spv_binary result = NULL;
    done = done && spvOptimizerRun(optimizer, words, size / 4, &result, options) == SPV_SUCCESS &&
           write_file(output, result->code, result->wordCount * 4);

    spvBinaryDestroy(result);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    free(words);
    if (done)
        printf("%.9f\n", bench_cpu_seconds() - start);
    return done;
}

static bool run_hone(hone_context *context, const char *input, const char *output)
{
    double start = bench_cpu_seconds();
    size_t size = 0, result_size;
    void *spirv = read_file(input, &size);
    const uint32_t *result;
    bool done = spirv &&
                hone_optimize(context, NULL, spirv, size, &result, &result_size) == HONE_OK &&
                write_file(output, result, result_size);
    free(spirv);
    if (done)
        printf("%.9f\n", bench_cpu_seconds() - start);
    return done;
}

static bool run_pipeline(const char *input, char *fields)
{
    size_t size = 0;
    double seconds;
    uint32_t *words = read_file(input, &size);
    bool done = words && bench_compile_pipeline(words, size, fields, &seconds);
    free(words);
    if (done)
        printf("%.9f\n", seconds);
    return done;
}

static void parse_values(variant *v, char *text)
{
    uint32_t count = 0;
    for (; *text && count < MAX_CONSTANTS; count++) {
        hone_specialization_entry *entry = &v->entries[count];
        entry->constant_id = (uint32_t)strtoul(text, &text, 10);
        entry->offset = count * sizeof *v->data;
        entry->size = strtoul(text + 1, &text, 10);
        v->data[count] = strtoull(text + 1, &text, 16);
    }
    v->info = (hone_specialization_info){count, v->entries, sizeof v->data, v->data};
}

static bool specialize_each(hone_context *context, const hone_prepared *prepared,
                            const variant *variants, size_t count, bool writes)
{
    for (const variant *v = variants; v < variants + count; v++) {
        const uint32_t *words;
        size_t size;
        if (hone_specialize(context, prepared, &v->info, &words, &size) != HONE_OK ||
            (writes && !write_file(v->output, words, size)))
            return false;
    }
    return true;
}

static bool run_specialize(hone_context *context, const char *input, char *fields)
{
    variant *variants = calloc(MAX_VARIANTS, sizeof *variants);
    size_t count = 0, size = 0;
    for (; variants && fields && count < MAX_VARIANTS; count++) {
        variants[count].output = strsep(&fields, "\t");
        parse_values(&variants[count], fields ? strsep(&fields, "\t") : "");
    }
    void *spirv = read_file(input, &size);
    hone_prepared *prepared = NULL;

    double start = bench_cpu_seconds();
    bool done = count && spirv && hone_prepare(context, NULL, spirv, size, &prepared) == HONE_OK;
    double prepared_at = bench_cpu_seconds();
    for (int round = 0; done && round < ROUNDS; round++)
        done = specialize_each(context, prepared, variants, count, false);
    double end = bench_cpu_seconds();
    done = done && specialize_each(context, prepared, variants, count, true);
    if (done)
        printf("%.9f %.9f\n", prepared_at - start, (end - prepared_at) / ROUNDS / (double)count);

    hone_prepared_destroy(prepared);
    free(spirv);
    free(variants);
    return done;
}

static bool run_job(hone_context *context, char *fields)
{
    const char *kind = strsep(&fields, "\t"), *input = strsep(&fields, "\t");
    if (!fields)
        return false;
    return !strcmp(kind, "peer")       ? run_peer(input, fields)
           : !strcmp(kind, "hone")     ? run_hone(context, input, fields)
           : !strcmp(kind, "pipeline") ? run_pipeline(input, fields)
                                       : run_specialize(context, input, fields);
}

int main(void)
{
    hone_context *context = hone_context_create();
    char *line = NULL;
    for (size_t capacity = 0; context && getline(&line, &capacity, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        alarm(JOB_SECONDS);
        if (!run_job(context, line))
            puts("failed");
        fflush(stdout);
    }
    free(line);
    hone_context_destroy(context);
    return 0;
}
