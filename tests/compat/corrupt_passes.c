/* hone-corrupt-passes FIRST COUNT FILE...: runs random lists of spirv-opt's flags on damaged copies
 * of modules. Each must give a result or an error. A seed that crashes is the last one printed. */
#include "compat/compat.h"
#include "fuzz/corrupt.h"
#include "support/files.h"
#include "support/random.h"

#define SPARE_WORDS 256

static void ignore(void *user, const char *text)
{
    (void)user;
    (void)text;
}

static bool survives(hone_context *context, uint64_t *random, const uint32_t *words, size_t count)
{
    uint32_t num_flags = 1;
    while (compat_flags[num_flags].name)
        num_flags++;
    const opt_spec_value value = {.id = test_below(random, 3), .text = "1"};
    compat_step steps[3];
    for (size_t i = 0; i < UTIL_COUNT(steps); i++) /* the recipes lead the table */
        steps[i] =
            (compat_step){&compat_flags[test_below(random, test_below(random, 3) ? num_flags : 3)],
                          &value, 1, test_below(random, 2) ? "0:0 0:1" : "1,PointSize", false};
    compat_settings settings = {.allow_loose_types = test_below(random, 2),
                                .preserve_bindings = test_below(random, 2),
                                .validate_after_all = true,
                                .warn = ignore,
                                .print = test_below(random, 8) ? NULL : ignore};
    if (setjmp(context->trap.jump) != 0)
        return false;
    compat_run(context, &settings,
               (compat_steps){steps, 1 + test_below(random, UTIL_COUNT(steps)), 0}, words,
               count * sizeof *words);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("usage: hone-corrupt-passes FIRST COUNT FILE...\n", stderr);
        return 2;
    }
    unsigned long first = strtoul(argv[1], NULL, 10), runs = strtoul(argv[2], NULL, 10), done = 0;
    hone_context *context = hone_context_create();
    for (unsigned long seed = first; context && seed < first + runs; seed++) {
        uint64_t random = seed;
        size_t count;
        const char *path = argv[3 + test_below(&random, (uint32_t)argc - 3)];
        uint32_t *words = test_read_words(path, SPARE_WORDS, &count);
        size_t capacity = count + SPARE_WORDS;
        for (uint32_t changes = 1 + test_below(&random, 2); changes; changes--)
            count = fuzz_corrupt(&random, words, count, capacity);
        fprintf(stderr, "\r%lu", seed);
        done += survives(context, &random, words, count);
        free(words);
    }
    printf("%lu results, %lu errors\n", done, runs - done);
    hone_context_destroy(context);
    return 0;
}
