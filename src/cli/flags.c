/* flags.c: the flags that commands share, parsed by argp. */
#include "cli/internal.h"
#include "rules/rules.h"
#include "util/split.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_THREADS 1024
#define MAX_SHIFT 65534 /* glslang keeps a binding in 16 bits, and a set in 6 */
#define MAX_SPACE 62
#define MAX_TRIPS 1000000

enum {
    FIRST_SHARED_KEY = 0x1000,
    /* These are in the order of hone_flag. */
    KEY_PRESERVE_BINDINGS = FIRST_SHARED_KEY + HONE_PRESERVE_BINDINGS,
    KEY_PRESERVE_INTERFACE = FIRST_SHARED_KEY + HONE_PRESERVE_INTERFACE,
    KEY_STRIP_DEBUG = FIRST_SHARED_KEY + HONE_STRIP_DEBUG,
    KEY_FLOAT,
    KEY_PRESERVE_SPECS = FIRST_SHARED_KEY + HONE_PRESERVE_SPEC_CONSTANTS,
    KEY_PRESERVE_IDS = FIRST_SHARED_KEY + HONE_PRESERVE_IDS,
    KEY_TARGET_ENV,
    KEY_MAX_ID_BOUND,
    KEY_DISABLE,
    KEY_OPTION,
    KEY_RULES,
    KEY_SPEC,
    KEY_UNROLL_HINTED,
    KEY_TRACE,
    KEY_BISECT,
    KEY_STAGE,
    KEY_ENTRY,
    KEY_OPENGL,
    KEY_SHIFT_B,
    KEY_SHIFT_T,
    KEY_SHIFT_S,
    KEY_SHIFT_U,
    KEY_USAGE
};

static const struct argp_option optimizer_options[] = {
    {NULL, 'O', "s|0", OPTION_ARG_OPTIONAL,
     "-O optimizes for speed (the default), -Os for size, -O0 not at all", 0},
    {"preserve-bindings", KEY_PRESERVE_BINDINGS, NULL, 0, "Keep unused resources", 0},
    {"preserve-interface", KEY_PRESERVE_INTERFACE, NULL, 0, "Keep unused inputs", 0},
    {"preserve-spec-constants", KEY_PRESERVE_SPECS, NULL, 0, "Keep unused specialization constants",
     0},
    {"preserve-ids", KEY_PRESERVE_IDS, NULL, 0, "Keep the ids of what survives", 0},
    {"strip-debug", KEY_STRIP_DEBUG, NULL, 0, "Drop names, lines and debug information", 0},
    {"float", KEY_FLOAT, "MODE", 0,
     "'exact' allows only bit-exact rewrites, 'fast' also regroups positions; or 'default'", 0},
    {"target-env", KEY_TARGET_ENV, "ENV", 0, "Such as vulkan1.2 or spv1.3", 0},
    {"max-id-bound", KEY_MAX_ID_BOUND, "N", 0, "Allow ids up to N, not 4194303", 0},
    {"disable", KEY_DISABLE, "NAME,...", 0, "Switch off passes or rules", 0},
    {"option", KEY_OPTION, "NAME,...", 0, "Set target options, such as has_extract_byte", 0},
    {"rules", KEY_RULES, "FILE", 0, "Add the rewrite rules of a file, without proving them", 0},
    {"spec", KEY_SPEC, "ID=VALUE", 0, "Freeze a specialization constant", 0},
    {"unroll-hinted", KEY_UNROLL_HINTED, NULL, 0, "Unroll loops marked for it, even if they grow",
     0},
    {"trace", KEY_TRACE, NULL, 0, "Print the IR after each pass that changed it", 0},
    {"bisect", KEY_BISECT, "N", 0, "Stop transforming after N rewrites", 0},
    {0}};

static const struct argp_option source_options[] = {
    {NULL, 'I', "DIR", 0, "Look for #include files here", 0},
    {NULL, 'D', "NAME[=VALUE]", 0, "Define a macro", 0},
    {"stage", KEY_STAGE, "STAGE", 0, "vert, frag, comp and so on, if a file's name lacks it", 0},
    {"entry", KEY_ENTRY, "NAME", 0, "The entry point of HLSL (default: main)", 0},
    {"opengl", KEY_OPENGL, NULL, 0, "The GLSL is OpenGL's: rewrite it, for measuring", 0},
    {"shift-cbuffer-binding", KEY_SHIFT_B, "N[,SPACE]", 0, "Add N to HLSL's b registers", 0},
    {"shift-texture-binding", KEY_SHIFT_T, "N[,SPACE]", 0, "Add N to its t registers", 0},
    {"shift-sampler-binding", KEY_SHIFT_S, "N[,SPACE]", 0, "Add N to its s registers", 0},
    {"shift-uav-binding", KEY_SHIFT_U, "N[,SPACE]", 0, "Add N to its u registers", 0},
    {0}};

static const struct argp_option thread_options[] = {
    {"jobs", 'j', "N", 0, "Use N threads (default: one for each core)", 0}, {0}};

static const struct argp_option help_options[] = {
    {"help", 'h', NULL, 0, "Print this help", 0},
    {"usage", KEY_USAGE, NULL, OPTION_HIDDEN, NULL, 0},
    {0}};

typedef struct parse {
    cli_session *session;
    const cli_syntax *syntax;
    void *user;
} parse;

void cli_bad_usage(const cli_session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", session->command);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry '%s --help'.\n", session->command);
    exit(CLI_BAD_USAGE);
}

uint64_t cli_number(const cli_session *session, const char *flag, const char *text, uint64_t min,
                    uint64_t max)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, strncmp(text, "0x", 2) ? 10 : 16);
    if (!isdigit((unsigned char)text[0]) || *end || errno || value < min || value > max)
        cli_bad_usage(session, "%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", flag,
                      min, max, text);
    return value;
}

unsigned cli_guessed_trips(const cli_session *session, const char *text)
{
    return (unsigned)cli_number(session, "--trips", text, 1, MAX_TRIPS);
}

static void print_trace(void *user, const char *pass, const char *text)
{
    (void)user;
    fprintf(stderr, "; after %s\n%s\n", pass, text);
}

static hone_status set_each(cli_session *session, hone_options *options, const char *list,
                            hone_status (*set)(hone_options *, const char *))
{
    hone_status status = HONE_OK;
    char *rest = util_format(&session->arena, "%s", list);
    for (const char *name; status == HONE_OK && (name = strtok_r(rest, ", ", &rest));)
        status = set(options, name);
    return status;
}

static hone_level level_named(const cli_session *session, const char *name)
{
    if (name && strcmp(name, "s") != 0 && strcmp(name, "0") != 0)
        cli_bad_usage(session, "the levels are -O, -Os and -O0, not -O%s", name);
    return !name ? HONE_LEVEL_SPEED : *name == 's' ? HONE_LEVEL_SIZE : HONE_LEVEL_NONE;
}

static hone_status set_spec_constant(cli_session *session, hone_options *options, const char *pair)
{
    const char *equals = strchr(pair, '=');
    if (!equals)
        cli_bad_usage(session, "--spec takes ID=VALUE, not '%s'", pair);
    const char *id = util_copy_string(&session->arena, pair, (size_t)(equals - pair));
    return hone_options_set_spec_constant(
        options, (uint32_t)cli_number(session, "the ID of --spec", id, 0, UINT32_MAX), equals + 1);
}

static hone_status apply_flag(cli_session *session, hone_options *options, cli_flag flag)
{
    const char *value = flag.value;
    switch (flag.key) {
    case 'O': return hone_options_set_level(options, level_named(session, value));
    case KEY_FLOAT:
        if (strcmp(value, "exact") != 0 && strcmp(value, "fast") != 0 &&
            strcmp(value, "default") != 0)
            cli_bad_usage(session, "--float takes 'exact', 'default' or 'fast', not '%s'", value);
        hone_options_set_flag(options, HONE_FLOAT_FAST, !strcmp(value, "fast"));
        return hone_options_set_flag(options, HONE_FLOAT_EXACT, !strcmp(value, "exact"));
    case KEY_TARGET_ENV: return hone_options_set_target_env(options, value);
    case KEY_MAX_ID_BOUND:
        return hone_options_set_max_id_bound(
            options, (uint32_t)cli_number(session, "--max-id-bound", value, 1, UINT32_MAX));
    case KEY_DISABLE: return set_each(session, options, value, hone_options_disable);
    case KEY_OPTION: return set_each(session, options, value, hone_options_add_target_option);
    case KEY_RULES: return HONE_OK;
    case KEY_SPEC: return set_spec_constant(session, options, value);
    case KEY_UNROLL_HINTED: options->values.unroll_hinted = true; return HONE_OK;
    case KEY_TRACE: return hone_options_set_trace(options, print_trace, NULL);
    case KEY_BISECT:
        return hone_options_set_bisect(options,
                                       cli_number(session, "--bisect", value, 0, UINT64_MAX));
    default: return hone_options_set_flag(options, (hone_flag)(flag.key - FIRST_SHARED_KEY), 1);
    }
}

static void add_rules(cli_session *session, hone_options *options, cli_flag *flag)
{
    if (!flag->text.data)
        flag->text = os_read_text(&session->arena, flag->value);
    session->first_rule_of_last_file = rules_count(options->values.rules);
    hone_status status =
        hone_options_add_rules(options, flag->value, flag->text.data, flag->text.size);
    if (status != HONE_OK)
        util_fail(&session->trap, status, "%s", hone_options_error(options));
}

hone_options *cli_new_options(cli_session *session)
{
    UTIL_RESERVE(&session->arena, session->owned_options, session->owned_options.count + 1u);
    hone_context *context = hone_context_create();
    hone_options *options = context ? hone_options_create(context) : NULL;
    hone_context_destroy(context);
    if (!options)
        util_fail(&session->trap, HONE_ERROR_MEMORY, "out of memory");
    UTIL_PUSH(&session->arena, session->owned_options, options);

    /* Rules go first, so that --disable can name them from anywhere on the line. */
    for (uint32_t i = 0; i < session->flags.count; i++) {
        if (session->flags.data[i].key == KEY_RULES)
            add_rules(session, options, &session->flags.data[i]);
    }
    for (uint32_t i = 0; i < session->flags.count; i++) {
        if (apply_flag(session, options, session->flags.data[i]) != HONE_OK)
            cli_bad_usage(session, "%s", hone_options_error(options));
    }
    return options;
}

/* argp's own events, such as the end of the arguments, are not options. */
static bool is_option(int key)
{
    return key > 0 && key <= KEY_USAGE;
}

/* glslang has the same flags, with the space as a further word. */
static void take_shift(cli_session *session, int key, const char *value)
{
    util_arena *arena = &session->arena;
    const struct argp_option *option = source_options;
    while (option->key != key)
        option++;
    const char *flag = util_format(arena, "--%s", option->name);
    char *space = util_format(arena, "%s", value);
    uint64_t shift = cli_number(session, flag, util_split(&space, ','), 0, MAX_SHIFT);
    UTIL_PUSH(arena, session->source.shifts, flag);
    UTIL_PUSH(arena, session->source.shifts, util_format(arena, "%" PRIu64, shift));
    if (space)
        UTIL_PUSH(
            arena, session->source.shifts,
            util_format(arena, "%" PRIu64, cli_number(session, "a SPACE", space, 0, MAX_SPACE)));
}

static error_t take_shared_option(int key, char *value, struct argp_state *state)
{
    if (!is_option(key))
        return ARGP_ERR_UNKNOWN;
    cli_session *session = state->input;
    cli_source_options *source = &session->source;
    util_arena *arena = &session->arena;
    if (key == 'h') {
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    } else if (key == KEY_USAGE) {
        argp_state_help(state, stdout, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
    } else if (key == 'j') {
        session->threads = (unsigned)cli_number(session, "-j", value, 0, MAX_THREADS);
    } else if (key == 'I' || key == 'D') {
        if (!*value)
            cli_bad_usage(session, "-%c needs a value", key);
        cli_paths *list = key == 'I' ? &source->folders : &source->macros;
        UTIL_PUSH(arena, *list, util_format(arena, "-%c%s", key, value));
    } else if (key == KEY_OPENGL) {
        source->is_opengl = true;
    } else if (key == KEY_STAGE) {
        if (!(source->stage = os_stage_named(value, strlen(value))))
            cli_bad_usage(session, "unknown stage '%s'; try vert, frag or comp", value);
    } else if (key == KEY_ENTRY) {
        source->entry = value;
        source->has_entry_flag = true;
    } else if (key >= KEY_SHIFT_B && key <= KEY_SHIFT_U) {
        take_shift(session, key, value);
    } else {
        if (key == KEY_TARGET_ENV)
            source->target_env = value;
        UTIL_PUSH(arena, session->flags, (cli_flag){.key = key, .value = value});
    }
    return 0;
}

static error_t take_own_option(int key, char *value, struct argp_state *state)
{
    const parse *p = state->input;
    if (key == ARGP_KEY_INIT) {
        for (size_t i = 0; state->root_argp->children[i].argp; i++)
            state->child_inputs[i] = p->session;
    } else if (key >= CLI_FIELD_KEY && key < 2 * CLI_FIELD_KEY) {
        char *field = (char *)p->user + (key - CLI_FIELD_KEY);
        if (value)
            *(const char **)field = value;
        else
            *(bool *)field = true;
    } else if (is_option(key)) {
        p->syntax->take_option(p->session, p->user, key, value);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static char *without_argument_note(int key, const char *text, void *input)
{
    (void)input;
    return key == ARGP_KEY_HELP_DUP_ARGS_NOTE ? NULL : (char *)text;
}

void cli_parse(cli_session *session, const cli_syntax *syntax, int argc, char **argv, void *user)
{
    /* In the order of the groups' bits. */
    static const struct argp groups[] = {
        {.options = optimizer_options, .parser = take_shared_option},
        {.options = source_options, .parser = take_shared_option},
        {.options = thread_options, .parser = take_shared_option},
        {.options = help_options, .parser = take_shared_option}};
    static const char *const headings[] = {"Optimizer:", "GLSL and HLSL:", "General:", NULL};
    struct argp_child children[UTIL_COUNT(groups) + 1] = {0}, *child = children;
    for (unsigned i = 0; i < UTIL_COUNT(groups); i++) {
        if (!headings[i] || syntax->shared_flags >> i & 1)
            *child++ = (struct argp_child){&groups[i], 0, headings[i], (int)i + 1};
    }
    const struct argp parser = {.options = syntax->options,
                                .parser = take_own_option,
                                .args_doc = syntax->operands,
                                .doc = syntax->doc,
                                .children = children,
                                .help_filter = without_argument_note};

    int first_operand;
    argv[0] = (char *)session->command;
    argp_err_exit_status = CLI_BAD_USAGE;
    if (argp_parse(&parser, argc, argv, ARGP_NO_HELP, &first_operand,
                   &(parse){session, syntax, user}) != 0)
        util_fail(&session->trap, HONE_ERROR_MEMORY, "out of memory");
    session->operands = argv + first_operand;
    session->num_operands = (unsigned)(argc - first_operand);
    if (session->num_operands < syntax->min_operands)
        cli_bad_usage(session, "too few arguments; expected %s", syntax->operands);
    if (session->num_operands > syntax->max_operands)
        cli_bad_usage(session, "unexpected argument '%s'", session->operands[syntax->max_operands]);
    if (syntax->first_operand_is_rules)
        UTIL_PUSH(&session->arena, session->flags,
                  (cli_flag){.key = KEY_RULES, .value = session->operands[0]});
    session->options = cli_new_options(session);
}

void cli_warn_of_idle_flags(const cli_session *session)
{
    const cli_source_options *source = &session->source;
    const unsigned glsl = 1 << OS_GLSL, hlsl = 1 << OS_HLSL;
    const struct {
        const char *name;
        bool is_given;
        unsigned languages;
    } flags[] = {{"-D", source->macros.count, glsl | hlsl},
                 {"-I", source->folders.count, glsl | hlsl},
                 {"--opengl", source->is_opengl, glsl},
                 {"--entry", source->has_entry_flag, hlsl},
                 {source->shifts.count ? source->shifts.data[0] : "", source->shifts.count, hlsl}};
    unsigned loaded = cli_languages_loaded(session);
    for (size_t i = 0; loaded && i < UTIL_COUNT(flags); i++) {
        unsigned wanted = flags[i].languages;
        if (flags[i].is_given && !(wanted & loaded))
            fprintf(stderr, "hone: warning: %s had no effect, as no input is %s\n", flags[i].name,
                    wanted == glsl   ? "GLSL"
                    : wanted == hlsl ? "HLSL"
                                     : "GLSL or HLSL");
    }
}

unsigned cli_subgroup_size(const cli_session *session, const char *text)
{
    unsigned size = cli_number(session, "--subgroup-size", text, 4, 128);
    if (size & (size - 1))
        cli_bad_usage(session, "--subgroup-size takes a power of two, not '%s'", text);
    return size;
}
