/* hone-generate: random shaders, written to a folder or put through the optimizer and the lowering
 * and compared with the reference interpreter. docs/testing.md describes it. */
#include "adreno/adreno.h"
#include "api/context.h"
#include "generator/generator.h"
#include "midgard/midgard.h"
#include "support/files.h"
#include "support/lowered.h"

#include <argp.h>

typedef struct settings {
    unsigned long first, count;
    unsigned features;
    const char *folder;
    bool lowers, is_verbose;
} settings;

static const struct argp_option flags[] = {
    {"first", 'f', "SEED", 0, "The first seed (default 0)", 0},
    {"count", 'n', "N", 0, "How many shaders (default 100)", 0},
    {"target", 't', "NAME", 0, "Use only what a630, a750, t860 or g610 has", 0},
    {"lower", 'l', NULL, 0, "Check the lowered form, not the optimized SPIR-V", 0},
    {"write", 'o', "FOLDER", 0, "Write SEED.spv into an existing folder, and check nothing", 0},
    {"verbose", 'v', NULL, 0, "Say why shaders are skipped", 0},
    {0},
};

static unsigned long number(struct argp_state *state, const char *text)
{
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    if (*end || *text < '0' || *text > '9')
        argp_error(state, "'%s' is not a number", text);
    return value;
}

static error_t take_flag(int key, char *value, struct argp_state *state)
{
    settings *s = state->input;
    switch (key) {
    case 'f': s->first = number(state, value); break;
    case 'n': s->count = number(state, value); break;
    case 'o': s->folder = value; break;
    case 'v': s->is_verbose = true; break;
    case 'l':
        s->lowers = true;
        s->features &= GEN_NARROW | GEN_INT64;
        break;
    case 't':
        if (strcmp(value, "a630") != 0 && strcmp(value, "a750") != 0 &&
            strcmp(value, "t860") != 0 && strcmp(value, "g610") != 0)
            argp_error(state, "no target is named '%s'", value);
        s->features &= strcmp(value, "t860") == 0 ? 0 : GEN_NARROW | GEN_INT64;
        break;
    default: return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static void write_shader(util_arena *arena, const char *folder, unsigned long seed, gen_words words)
{
    util_text path = {.arena = arena};
    util_text_printf(&path, "%s/%lu.spv", folder, seed);
    test_write_words(util_text_string(&path), words.data, words.count);
}

/* The seed picks the options: a quarter are exact, an eighth -Os, and half of the lowered scalar.
 * An eighth of the lowered stop rewriting early. Half get tame inputs, and the others the inputs of
 * their own seed. */
static interp_result check(hone_context *context, const settings *s, unsigned long seed,
                           gen_words words)
{
    opt_options options = opt_default_options();
    interp_options comparison = {.first_seed = seed / 8 % 2 ? seed : 0, .seeds = 3};
    size_t size = 4 * (size_t)words.count;
    comparison.float_exact = options.float_exact = !s->lowers && seed % 4 == 1;
    options.level = !s->lowers && seed % 8 == 2 ? HONE_LEVEL_SIZE : HONE_LEVEL_SPEED;
    if (s->lowers) {
        const backend *target = seed % 2 ? &midgard_backend : &a630_backend;
        options.bisect = seed % 16 < 2 ? seed / 16 * 7 % 400 : options.bisect;
        const lower_shader *shader = backend_lower(context, target, &options, words.data, size);
        spv_words original = {words.data, words.count};
        return test_compare_lowered(spv_read(&context->arena, &context->scratch, original, NULL),
                                    shader, target->lowering, &comparison);
    }
    spv_words result = spv_write(api_optimize_module(context, &options, words.data, size));
    return interp_compare_spirv(words.data, size, result.data, 4 * result.count, &comparison);
}

static interp_result run_seed(hone_context *context, const settings *s, unsigned long seed)
{
    api_reset(context);
    if (setjmp(context->trap.jump) != 0) {
        interp_result failure = {.verdict = INTERP_DIFFERENT};
        snprintf(failure.message, sizeof failure.message, "%.500s", context->trap.message);
        return failure;
    }
    gen_words words = gen_shader(&context->arena, seed, s->features);
    if (!s->folder)
        return check(context, s, seed, words);
    write_shader(&context->arena, s->folder, seed, words);
    return (interp_result){.verdict = INTERP_SAME};
}

int main(int argc, char **argv)
{
    settings s = {.count = 100, .features = GEN_EVERYTHING};
    argp_err_exit_status = 2;
    argp_parse(&(struct argp){.options = flags, .parser = take_flag}, argc, argv, 0, NULL, &s);
    hone_context *context = hone_context_create();
    if (!context)
        error(1, ENOMEM, "cannot start");
    unsigned long totals[3] = {0}, agreed = 0, excused = 0;
    for (unsigned long seed = s.first; seed - s.first < s.count; seed++) {
        interp_result result = run_seed(context, &s, seed);
        totals[result.verdict]++;
        agreed += result.agreed;
        excused += result.excused;
        if (result.verdict == INTERP_DIFFERENT ||
            (result.verdict == INTERP_SKIPPED && s.is_verbose))
            printf("shader %lu: %s\n", seed, result.message);
        fflush(stdout);
    }
    hone_context_destroy(context);
    if (!s.folder)
        printf("%lu values agreed, %lu excused\n%lu same, %lu different, %lu skipped\n", agreed,
               excused, totals[INTERP_SAME], totals[INTERP_DIFFERENT], totals[INTERP_SKIPPED]);
    /* A run that compares little must not pass for a clean one. */
    return totals[INTERP_DIFFERENT] || totals[INTERP_SKIPPED] > (s.count + 3) / 4;
}
