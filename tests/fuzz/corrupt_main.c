/* hone-corrupt: damaged copies of real modules, each of which must give a result or an error. */
#include "fuzz/corrupt.h"
#include "support/files.h"
#include "support/random.h"

#include <argp.h>
#include <string.h>
#include <unistd.h>

#define SPARE_WORDS 1024
#define SECONDS_FOR_ONE 20

typedef struct settings {
    unsigned long first, count;
    const char *keep;
} settings;

static const struct argp_option flags[] = {
    {"first", 'f', "SEED", 0, "The first seed (default 0)", 0},
    {"count", 'n', "N", 0, "How many damaged modules (default 1000)", 0},
    {"keep", 'o', "FILE", 0, "Write each here first, so that a crash leaves its input", 0},
    {0},
};

static error_t take_flag(int key, char *value, struct argp_state *state)
{
    settings *s = state->input;
    char *end;
    if (key == 'o') {
        s->keep = value;
    } else if (key == 'f' || key == 'n') {
        *(key == 'f' ? &s->first : &s->count) = strtoul(value, &end, 10);
        if (*end || end == value)
            argp_error(state, "'%s' is not a number", value);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_usage(state);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static int run_seed(const settings *s, const char *path, uint64_t random)
{
    size_t count;
    uint32_t *words = test_read_words(path, SPARE_WORDS, &count);
    size_t capacity = count + SPARE_WORDS;
    words[2] = test_below(&random, 256); /* the options */
    do
        count = fuzz_corrupt(&random, words, count, capacity);
    while (test_below(&random, 3) == 0);
    if (s->keep)
        test_write_words(s->keep, words, count);
    /* Without the spare words, so that a read past the end is seen. */
    void *exact = memcpy(malloc(4 * count + !count), words, 4 * count);
    alarm(SECONDS_FOR_ONE);
    int accepted = fuzz_pipeline(exact, 4 * count);
    free(exact);
    free(words);
    return accepted;
}

int main(int argc, char **argv)
{
    settings s = {.count = 1000};
    int first_path;
    argp_err_exit_status = 2;
    argp_parse(&(struct argp){.options = flags, .parser = take_flag, .args_doc = "MODULE..."}, argc,
               argv, 0, &first_path, &s);
    unsigned long accepted = 0;
    for (unsigned long seed = s.first; seed - s.first < s.count; seed++)
        accepted += run_seed(&s, argv[first_path + seed % (argc - first_path)], seed << 20);
    printf("%lu accepted, %lu refused\n", accepted, s.count - accepted);
    return 0;
}
