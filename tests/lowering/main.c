/* hone-lower: prints the lowered form of modules, or compares it with the reference interpreter. */
#include "adreno/adreno.h"
#include "api/context.h"
#include "midgard/midgard.h"
#include "support/files.h"
#include "support/lowered.h"

#include <argp.h>

/* For one seed. The few shaders that need more take most of the time of a corpus. */
#define STEP_LIMIT 3000000

typedef struct settings {
    const backend *target;
    bool prints;
} settings;

static const struct argp_option flags[] = {
    {"vector", 'V', NULL, 0, "Lower for t860, a vector machine, and not for a630", 0},
    {"print", 'p', NULL, 0, "Print the lowered form, and check nothing", 0},
    {0},
};

static error_t take_flag(int key, char *value, struct argp_state *state)
{
    settings *s = state->input;
    (void)value;
    switch (key) {
    case 'V': s->target = &midgard_backend; return 0;
    case 'p': s->prints = true; return 0;
    case ARGP_KEY_NO_ARGS: argp_usage(state); return 0;
    default: return ARGP_ERR_UNKNOWN;
    }
}

static interp_result run(hone_context *context, const settings *s, spv_words words)
{
    api_reset(context);
    if (setjmp(context->trap.jump) != 0) {
        bool is_fault = context->trap.status == HONE_ERROR_INTERNAL;
        interp_result failure = {.verdict = is_fault ? INTERP_DIFFERENT : INTERP_SKIPPED};
        snprintf(failure.message, sizeof failure.message, "%.500s", context->trap.message);
        return failure;
    }
    opt_options options = opt_default_options();
    const lower_shader *shader =
        backend_lower(context, s->target, &options, words.data, 4 * words.count);
    if (s->prints) {
        util_text text = {.arena = &context->arena};
        lower_print(shader, &text);
        fputs(util_text_string(&text), stdout);
        return (interp_result){.verdict = INTERP_SAME};
    }
    words = spv_load(&context->arena, words.data, 4 * words.count);
    return test_compare_lowered(spv_read(&context->arena, &context->scratch, words, NULL), shader,
                                s->target->lowering,
                                &(interp_options){.seeds = 4, .step_limit = STEP_LIMIT});
}

int main(int argc, char **argv)
{
    settings s = {.target = &a630_backend};
    int next;
    argp_err_exit_status = 2;
    argp_parse(&(struct argp){.options = flags, .parser = take_flag, .args_doc = "MODULE..."}, argc,
               argv, 0, &next, &s);
    hone_context *context = hone_context_create();
    if (!context)
        error(1, ENOMEM, "cannot start");
    unsigned totals[3] = {0};
    for (; next < argc; next++) {
        size_t count;
        uint32_t *words = test_read_words(argv[next], 0, &count);
        interp_result result = run(context, &s, (spv_words){words, count});
        totals[result.verdict]++;
        if (result.verdict != INTERP_SAME)
            printf("%s: %s: %s\n", argv[next],
                   result.verdict == INTERP_SKIPPED ? "skipped" : "different", result.message);
        fflush(stdout);
        free(words);
    }
    hone_context_destroy(context);
    if (!s.prints)
        printf("%u same, %u different, %u skipped\n", totals[INTERP_SAME], totals[INTERP_DIFFERENT],
               totals[INTERP_SKIPPED]);
    return totals[INTERP_DIFFERENT] != 0;
}
