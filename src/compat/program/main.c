/* hone-spirv-opt: hone behind spirv-opt's command line. That syntax is not getopt's (-Os is one
 * flag, and none may be abbreviated), so it is parsed here. */
#include "compat/compat.h"
#include "os/os.h"
#include "spirv/environments.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SPACES " \t\n\v\f"
#define SET_DEFAULTS "--set-spec-const-default-value"

typedef struct command {
    util_arena arena;
    hone_context *context;
    compat_settings settings;
    compat_steps steps;
    const char *input, *output;
    const char *culprit; /* the file that an error is about, if its message names none */
    bool wants_print, ignored;
    bool is_answered; /* --help or --version */
} command;

typedef UTIL_VEC(char *) arguments;

typedef struct setting {
    const char *name;
    size_t offset; /* of the bool that it sets */
    const char *summary;
} setting;

#define AT(field) offsetof(command, field)
#define LOOSE AT(settings.allow_loose_types)

static const setting switches[] = {
    {"--preserve-bindings", AT(settings.preserve_bindings), "Keep unused resources"},
    {"--preserve-interface", AT(settings.preserve_interface), "Keep unused inputs"},
    {"--preserve-spec-constants", AT(settings.preserve_spec_constants),
     "Keep unused specialization constants"},
    {"--print-all", AT(wants_print), "Print the module before each pass and after the last"},
    {"--skip-validation", AT(settings.skip_validation), "Check only what the passes rely on"},
    {"--validate-after-all", AT(settings.validate_after_all), "Verify the last pass's result too"},
    {"--before-hlsl-legalization", LOOSE, "Take calls and stores whose types differ in layout"},
    {"--relax-logical-pointer", LOOSE, "The same"},
    {"--relax-struct-store", LOOSE, "The same"},
    {"--relax-block-layout", AT(ignored), "Always so: hone neither checks nor changes layouts"},
    {"--scalar-block-layout", AT(ignored), "The same"},
    {"--skip-block-layout", AT(ignored), "The same"},
    {"--workgroup-scalar-block-layout", AT(ignored), "The same"},
};

static void print_flag(const char *name, const char *summary)
{
    printf("  %-42s %s\n", name, summary);
}

static void print_help(void)
{
    puts("Usage: hone-spirv-opt [OPTION...] [IN] -o OUT\n"
         "Optimize a SPIR-V module with hone, by the flags of spirv-opt. - is standard input or\n"
         "output, and IN is standard input if it is not given.\n\nSettings:");
    print_flag("-Oconfig=FILE", "Take flags from FILE, in this place");
    print_flag("--target-env=ENV", "Refuse SPIR-V too new for ENV, such as vulkan1.1");
    print_flag("--max-id-bound=N", "Allow ids up to N");
    for (size_t i = 0; i < UTIL_COUNT(switches); i++)
        print_flag(switches[i].name, switches[i].summary);
    print_flag("-h, --help, --version", "Print this help, or the version");
    puts("\nPasses, which run in the order given:");
    for (const compat_flag *flag = compat_flags; flag->name; flag++)
        print_flag(flag->name, flag->summary);
    puts("\nAny other flag is refused. Exit status: 0 done, 1 any error.");
}

/* What follows "NAME=", or NULL. */
static const char *value_of(const char *word, const char *name)
{
    size_t length = strlen(name);
    if (strncmp(word, name, length) != 0 || (word[length] && word[length] != '='))
        return NULL;
    return word + length + (word[length] == '=');
}

static void set_environment(command *c, const char *name)
{
    int index = spv_find_environment(name);
    if (index < 0)
        util_fail(c->arena.trap, HONE_ERROR_ARGUMENT,
                  "--target-env=ENV takes a name such as vulkan1.3 or spv1.5, not '%.200s'", name);
    c->settings.max_version = SPV_VERSION(1, spv_environments[index].minor);
}

static void set_id_bound(command *c, const char *text)
{
    char *end;
    unsigned long long bound = strtoull(text, &end, 10);
    if (*end || bound < SPV_DEFAULT_MAX_ID_BOUND || bound > UINT32_MAX)
        util_fail(c->arena.trap, HONE_ERROR_ARGUMENT,
                  "--max-id-bound=N takes a number from %u to %u, not '%.200s'",
                  SPV_DEFAULT_MAX_ID_BOUND, UINT32_MAX, text);
    c->settings.max_id_bound = (uint32_t)bound;
}

static void take_flag(command *c, const char *word)
{
    for (size_t i = 0; i < UTIL_COUNT(switches); i++) {
        if (!strcmp(word, switches[i].name)) {
            *(bool *)((char *)c + switches[i].offset) = true;
            return;
        }
    }
    const char *environment = value_of(word, "--target-env");
    const char *bound = value_of(word, "--max-id-bound");
    if (environment) {
        set_environment(c, environment);
    } else if (bound) {
        set_id_bound(c, bound);
    } else if (!strcmp(word, "-h") || !strcmp(word, "--help")) {
        print_help();
        c->is_answered = true;
    } else if (!strcmp(word, "--version")) {
        printf("hone-spirv-opt %s\n", hone_version());
        c->is_answered = true;
    } else {
        compat_add_step(&c->arena, &c->steps, word);
    }
}

static arguments read_config(command *c, const char *path)
{
    arguments words = {0};
    char *rest = (char *)os_read_text(&c->arena, path).data;
    for (char *line; (line = strtok_r(rest, "\n", &rest));) {
        for (char *word; (word = strtok_r(line, SPACES, &line)) && *word != '#';)
            UTIL_PUSH(&c->arena, words, word);
    }
    return words;
}

static void set_once(command *c, const char **place, const char *what, const char *path)
{
    if (*place)
        util_fail(c->arena.trap, HONE_ERROR_ARGUMENT, "more than one %s: '%.300s' and '%.300s'",
                  what, *place, path);
    *place = path;
}

static void parse(command *c, arguments words, const char *config)
{
    c->culprit = config;
    for (uint32_t i = 0; i < words.count && !c->is_answered; i++) {
        const char *word = words.data[i], *path = value_of(word, "-Oconfig");
        bool is_output = !strcmp(word, "-o");
        if (is_output || !strcmp(word, SET_DEFAULTS)) {
            if (++i == words.count)
                util_fail(c->arena.trap, HONE_ERROR_ARGUMENT, "%s needs a value", word);
            if (is_output)
                set_once(c, &c->output, "output", words.data[i]);
            else
                take_flag(c, util_format(&c->arena, "%s=%s", word, words.data[i]));
        } else if (path) {
            if (config || !*path)
                util_fail(c->arena.trap, HONE_ERROR_ARGUMENT,
                          "-Oconfig=FILE needs a file, and cannot stand inside one");
            parse(c, read_config(c, path), path);
        } else if (word[0] == '-' && word[1]) {
            take_flag(c, word);
        } else {
            set_once(c, &c->input, "input", word);
        }
    }
    c->culprit = NULL;
}

static void print_warning(void *user, const char *message)
{
    fprintf(stderr, "warning: %s: %s\n", ((command *)user)->input, message);
}

static void print_module(void *user, const char *text)
{
    (void)user;
    fprintf(stderr, "%s\n", text);
}

static void optimize_file(command *c)
{
    if (!c->output)
        util_fail(c->arena.trap, HONE_ERROR_ARGUMENT, "-o required; --help lists the flags");
    c->input = c->input ? c->input : "-";
    c->settings.warn = print_warning;
    c->settings.print = c->wants_print ? print_module : NULL;
    c->settings.report = print_module;
    c->settings.user = c;
    os_bytes input = os_read_file(&c->arena, c->input);
    c->culprit = c->input;
    spv_words words = compat_run(c->context, &c->settings, c->steps, input.data, input.size);
    c->culprit = NULL;
    os_result result = {c->output, words.data, words.count * sizeof *words.data, c->input};
    os_write_results(&c->arena, &result, 1, OS_ALONE);
}

static int run_under_trap(command *c, arguments words)
{
    if (setjmp(c->context->trap.jump) != 0) {
        fprintf(stderr, "error: %s%s%s\n", c->culprit ? c->culprit : "", c->culprit ? ": " : "",
                c->context->trap.message);
        return EXIT_FAILURE;
    }
    parse(c, words, NULL);
    if (!c->is_answered)
        optimize_file(c);
    if (fflush(stdout) != 0)
        util_fail(c->arena.trap, HONE_ERROR_INPUT, "cannot write: %s", strerror(errno));
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    os_start_program(&argc, &argv);
    os_catch_interrupts();
    command c = {.context = hone_context_create()};
    if (!c.context) {
        fputs("error: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    util_arena_init(&c.arena, util_system_allocator(), &c.context->trap);
    int status = run_under_trap(&c, (arguments){argv + 1, argc > 1 ? (uint32_t)argc - 1 : 0, 0});
    util_arena_destroy(&c.arena);
    hone_context_destroy(c.context);
    return status;
}
