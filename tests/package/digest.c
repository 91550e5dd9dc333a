/* Prints a line for each module with digests of what libhone makes of it, to compare machines.
 * Every thread does all the work, with its own context and with shared options and prepared
 * modules, and all must agree.
 *
 *     digest THREADS FILE... */
#include "../../examples/file.h"

#include <hone/hone.h>
#include <pthread.h>

enum {
    LEVELS = HONE_LEVEL_SIZE + 1,
    RESULTS = LEVELS + 1, /* the last is specialized */
    MAX_THREADS = 64
};

typedef struct module {
    void *bytes;
    size_t size;
    hone_prepared *prepared;
} module;

typedef struct worker {
    pthread_t thread;
    hone_options *const *options;
    const module *modules;
    int count;
    uint32_t *digests;
} worker;

/* FNV-1a by words. A failure gives its status. */
static uint32_t digest_result(const worker *w, hone_context *context, const module *m, int which)
{
    const uint32_t values[] = {2, 1}, *words;
    const hone_specialization_entry entries[] = {{0, 0, 4}, {1, 4, 4}};
    const hone_specialization_info info = {2, entries, sizeof values, values};
    size_t size;
    hone_status status =
        which < LEVELS ? hone_optimize(context, w->options[which], m->bytes, m->size, &words, &size)
                       : hone_specialize(context, m->prepared, &info, &words, &size);
    if (status != HONE_OK)
        return status;
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < size / 4; i++)
        hash = (hash ^ words[i]) * 16777619u;
    return hash;
}

static void *work(void *argument)
{
    worker *w = argument;
    hone_context *context = hone_context_create();
    for (int i = 0; i < w->count * RESULTS; i++)
        w->digests[i] = digest_result(w, context, &w->modules[i / RESULTS], i % RESULTS);
    hone_context_destroy(context);
    return NULL;
}

static void require(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "digest: failed: %s\n", what);
        exit(1);
    }
}

static hone_options *make_options(const hone_context *context, hone_level level)
{
    static const char rule[] = "twice: (iadd x x) => (ishl x 1)";
    hone_options *options = hone_options_create(context);
    require(hone_options_set_level(options, level) == HONE_OK, "the level");
    if (level == HONE_LEVEL_SIZE)
        require(!hone_options_add_rules(options, "mine", rule, sizeof rule - 1) &&
                    !hone_options_disable(options, "ior_self") &&
                    !hone_options_set_spec_constant(options, 3, "0.1"),
                hone_options_error(options));
    return options;
}

int main(int argc, char **argv)
{
    int threads = argc > 2 ? atoi(argv[1]) : 0, count = argc - 2;
    require(threads > 0 && threads <= MAX_THREADS, "usage: digest THREADS FILE...");
    hone_context *context = hone_context_create();
    hone_options *options[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        options[level] = make_options(context, (hone_level)level);
    module *modules = calloc((size_t)count, sizeof *modules);
    for (int i = 0; i < count; i++) {
        module *m = &modules[i];
        m->bytes = read_file(argv[i + 2], &m->size);
        require(m->bytes && !hone_prepare(context, NULL, m->bytes, m->size, &m->prepared),
                argv[i + 2]);
    }

    worker workers[MAX_THREADS];
    for (worker *w = workers; w < workers + threads; w++) {
        *w = (worker){.options = options, .modules = modules, .count = count};
        w->digests = calloc((size_t)count * RESULTS, sizeof *w->digests);
        require(pthread_create(&w->thread, NULL, work, w) == 0, "starting a thread");
    }
    for (worker *w = workers; w < workers + threads; w++) {
        pthread_join(w->thread, NULL);
        for (int i = 0; i < count * RESULTS; i++)
            require(w->digests[i] == workers[0].digests[i], "the threads agree");
    }
    for (int i = 0; i < count; i++) {
        for (int which = 0; which < RESULTS; which++)
            printf("%08lx ", (unsigned long)workers[0].digests[i * RESULTS + which]);
        puts(argv[i + 2]);
    }
    return 0;
}
