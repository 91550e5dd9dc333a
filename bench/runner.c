/* Times spirv-opt's library, and hone_specialize, inside one process. The scripts beside it feed it
 * jobs, one a line with tabs between the fields, and it answers each with CPU seconds or "failed".
 *
 *   peer        IN OUT FLAG...        reads, runs these flags without the validator, and writes
 *   specialize  IN (OUT VALUES)...    VALUES is "ID:SIZE:HEX ..."; gives the time to prepare, and
 *                                     the mean time of a call as the calls go round the values */
#include "file.h"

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

static double cpu_seconds(void)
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
    double start = cpu_seconds();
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
        printf("%.9f\n", cpu_seconds() - start);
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

    double start = cpu_seconds();
    bool done = count && spirv && hone_prepare(context, NULL, spirv, size, &prepared) == HONE_OK;
    double prepared_at = cpu_seconds();
    for (int round = 0; done && round < ROUNDS; round++)
        done = specialize_each(context, prepared, variants, count, false);
    double end = cpu_seconds();
    done = done && specialize_each(context, prepared, variants, count, true);
    if (done)
        printf("%.9f %.9f\n", prepared_at - start, (end - prepared_at) / ROUNDS / (double)count);

    hone_prepared_destroy(prepared);
    free(spirv);
    free(variants);
    return done;
}

int main(void)
{
    hone_context *context = hone_context_create();
    char *line = NULL;
    for (size_t capacity = 0; context && getline(&line, &capacity, stdin) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        char *fields = line;
        const char *kind = strsep(&fields, "\t"), *input = strsep(&fields, "\t");
        alarm(JOB_SECONDS);
        if (!input || !(strcmp(kind, "peer") != 0 ? run_specialize(context, input, fields)
                                                  : run_peer(input, fields)))
            puts("failed");
        fflush(stdout);
    }
    free(line);
    hone_context_destroy(context);
    return 0;
}
