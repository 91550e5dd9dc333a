/* The frame that every command is built on: flags, inputs, the parallel runner and safe output.
 * cmd_opt.c shows all of it in use.
 *
 * Functions here fail by springing the trap of the arena or job that they are given. The session's
 * trap ends the command with its message and status 1. A job's trap fails one shader. */
#ifndef HONE_CLI_CLI_H
#define HONE_CLI_CLI_H

#include "api/context.h"
#include "os/os.h"

#include <argp.h>

enum {
    CLI_DONE = 0,
    CLI_FAILED = 1, /* bad input or a failed check */
    CLI_BAD_USAGE = 2
};

typedef struct cli_job cli_job;

typedef UTIL_VEC(const char *) cli_paths;

/* A shared flag as it was given, so that options can be built more than once. */
typedef struct cli_flag {
    int key;
    const char *value;
    os_bytes text; /* of a file of rules, which may be a pipe that can be read only once */
} cli_flag;

/* How to compile GLSL and HLSL. */
typedef struct cli_source_options {
    cli_paths folders, macros; /* -I and -D, ready for glslang */
    cli_paths shifts;          /* the words of the --shift flags, likewise */
    const char *stage, *entry, *target_env;
    bool is_opengl;
    bool has_entry_flag; /* else `entry` is the value of --entry-point */
    bool lists_includes; /* in cli_job */
    /* If not NULL, the one source file is compiled with line records, and described here. */
    struct front_trace *trace;
} cli_source_options;

typedef struct cli_session {
    util_trap trap;
    util_arena arena;    /* lives as long as the command; for the main thread only */
    const char *command; /* such as "hone opt" */

    /* From cli_parse. */
    char **operands;
    unsigned num_operands;
    hone_options *options; /* what the optimizer's flags say; `options->values` for the IR */
    unsigned threads;      /* 0 is one for each core */
    cli_source_options source;
    UTIL_VEC(cli_flag) flags;
    uint32_t first_rule_of_last_file;

    UTIL_VEC(hone_options *) owned_options;
    UTIL_VEC(cli_job *) jobs;
} cli_session;

/* Each command is `int cmd_NAME(cli_session *, int argc, char **argv)` in cmd_NAME.c. */
#define CLI_COMMANDS(X)                                                                            \
    X(opt, "Optimize a shader, or a folder of them")                                               \
    X(link, "Optimize the stages of one pipeline together")                                        \
    X(compile, "Compile a shader to a GPU's machine code")                                         \
    X(disasm, "Disassemble raw machine code")                                                      \
    X(stats, "Print one row of statistics a shader")                                               \
    X(report, "Compare two files of statistics")                                                   \
    X(try, "Prove rewrite rules, then report their effect on shaders")                             \
    X(explain, "Show what each line of a shader costs, and what would pay")                        \
    X(run, "Interpret a shader, and print or draw its outputs")                                    \
    X(check, "Compare two shaders, or a shader and its machine code, by running them")             \
    X(prove, "Prove the built-in rewrite rules, or your own")                                      \
    /* end of the commands */

#define X(name, summary) int cmd_##name(cli_session *session, int argc, char **argv);
CLI_COMMANDS(X)
#undef X

/* Flags (flags.c) */

/* The groups of shared flags. */
enum {
    CLI_OPTIMIZER_FLAGS = 1 << 0, /* -O, --disable, --float and so on */
    CLI_SOURCE_FLAGS = 1 << 1,    /* -I, -D, --stage and so on */
    CLI_THREAD_FLAGS = 1 << 2,    /* -j */
    CLI_ALL_FLAGS = 7
};

/* A command's own options without a letter take keys from here on. */
#define CLI_FIRST_KEY 0x100
/* Those that only set a bool, or keep their text, name its field in cli_parse's `user` instead. */
#define CLI_FIELD_KEY 0x10000
#define CLI_FIELD(type, field) (CLI_FIELD_KEY + (int)offsetof(type, field))
#define CLI_ANY_NUMBER UINT32_MAX

typedef struct cli_syntax {
    const char *operands; /* such as "IN..." */
    const char *doc;      /* what the command does, then "\v" and examples */
    unsigned min_operands, max_operands;
    unsigned shared_flags;
    bool first_operand_is_rules;       /* and is taken as the last --rules */
    const struct argp_option *options; /* may be NULL */
    /* Called for each of `options` that is given. */
    void (*take_option)(cli_session *session, void *user, int key, const char *value);
} cli_syntax;

/* Fills in the session. Exits after --help and on bad usage. */
void cli_parse(cli_session *session, const cli_syntax *syntax, int argc, char **argv, void *user);
/* Prints the message and a pointer to --help, and exits with CLI_BAD_USAGE. */
_Noreturn void cli_bad_usage(const cli_session *session, const char *format, ...) UTIL_PRINTF(2, 3);
/* The flag's value as a number in the range, or bad usage. */
uint64_t cli_number(const cli_session *session, const char *flag, const char *text, uint64_t min,
                    uint64_t max);
/* The value of --subgroup-size. */
unsigned cli_subgroup_size(const cli_session *session, const char *text);
/* The value of --trips. */
unsigned cli_guessed_trips(const cli_session *session, const char *text);
#define CLI_TRIPS_HELP "Guess N trips for a loop that nothing counts (default: 8)"
/* Another copy of `session->options`, which the session frees. */
hone_options *cli_new_options(cli_session *session);

/* Finding shaders (walk.c) */

typedef struct cli_file {
    const char *path;
    const char *relative; /* the end of `path`: below the folder that was named, or the base name */
    const char *error;    /* why it cannot be read, if that is known already */
    uint64_t size;        /* when it was found, or 0 */
    uint64_t device, inode; /* likewise, of a regular file */
    const char *rival;      /* its source, if the files' times leave open whether that was edited */
} cli_file;

typedef struct cli_files {
    UTIL_VEC(cli_file) list; /* in the order of the operands, and by path within a folder */
    bool from_folder;        /* some operand is a folder */
    unsigned num_headers;    /* sources in folders that were passed over for want of a stage */
} cli_files;

/* The files that the paths name, and the shaders in the folders that they name. Fails if that
 * makes none. `except` is a folder to stay out of, or NULL. */
cli_files cli_find_shaders(cli_session *session, char *const *paths, unsigned count,
                           const char *except);
bool cli_is_folder(const char *path);
/* For the end of a summary: such as "; 2 sources without a stage taken for headers", or "". */
const char *cli_note_on_headers(util_arena *arena, const cli_files *files);

/* Loading shaders (load.c) */

typedef struct cli_shader {
    const cli_file *file;
    const char *part; /* "", or such as ".frag" for one of the shaders of a file with several */
    const void *spirv;
    size_t size;
} cli_shader;

typedef struct cli_shaders {
    UTIL_VEC(cli_shader) list;
} cli_shaders;

/* SPIR-V, its assembly, GLSL, HLSL or a .shader_test. Gives at least one shader. */
cli_shaders cli_load(cli_job *job, const cli_file *file);
/* For a second input beside the job's own: its only shader, or else that part. Failures name it. */
cli_shader cli_load_one(cli_job *job, const char *path, const char *part);
/* The file's path, and the part if there is one. */
const char *cli_shader_name(util_arena *arena, const cli_shader *shader);

/* Working on many shaders (run.c) */

typedef struct cli_origin {
    os_kind language;
    cli_paths includes; /* if the session asks for them */
} cli_origin;

/* One thread's state. Every arena here springs `context->trap`, which the runner has set. */
struct cli_job {
    const cli_session *session;
    hone_context *context; /* its arenas are emptied before each shader */
    util_arena arena;      /* emptied before each file, or group of small ones */
    util_arena keep;       /* lives as long as the session */
    unsigned thread;       /* from 0, below cli_thread_count */
    cli_origin origin;     /* of the current file's shaders */
    unsigned languages;    /* a bit for each os_kind that the thread has loaded */

    /* For the current shader. The texts are printed in the order of the files. */
    util_text out, err;
    void *result; /* in `keep` */
};

typedef struct cli_outcome {
    const cli_file *file;
    const char *part;
    hone_status status;
    const char *error; /* NULL on success */
    void *result;      /* as the work left it, even if it failed */
} cli_outcome;

typedef struct cli_outcomes {
    UTIL_VEC(cli_outcome) list; /* one a shader, and one for each file that did not load */
    unsigned failures;
} cli_outcomes;

typedef struct cli_work {
    /* Called on any thread. It fails by util_fail(&job->context->trap, ...). */
    void (*run)(cli_job *job, const cli_shader *shader, void *user);
    void *user;
    bool silent_failures; /* else each is printed as "hone: PATH: message" */
    /* If not NULL, it follows each `run` that succeeded, with its `job->result` and `job->arena`.
     * Other small modules may run in between, as system calls are quicker in a row. */
    void (*finish)(cli_job *job, const cli_shader *shader, void *user);
} cli_work;

/* Loads each file and works on its shaders, on all threads, with a progress bar on a terminal. The
 * outcomes and what is printed do not depend on the number of threads. Fails before any work if no
 * shader has one of the constants that --spec names. */
cli_outcomes cli_run(cli_session *session, const cli_files *files, cli_work work);
double cli_seconds(void); /* on a steady clock */
unsigned cli_thread_count(const cli_session *session);
/* hone_optimize for a job, whose trap a direct call would overwrite. Warnings go to `job->err`. */
spv_words cli_optimize(cli_job *job, const hone_options *options, const cli_shader *shader);

/* Fails with spirv-val's words unless it accepts the module (front/validate.c). If not strict, it
 * judges only what came from GLSL or HLSL, of which glslang lets some faults through; and it passes
 * what needs an optional feature or a newer spirv-val, and everything if there is none on PATH. */
void cli_validate(cli_job *job, spv_words words, bool is_strict);

/* Where results go (output.c) */

typedef struct cli_output {
    const char *path; /* what -o said */
    bool is_folder;
    os_place place;
    bool is_discard; /* the null device */
    const cli_files *inputs;
} cli_output;

/* The output is a folder if the inputs are several or a folder, or if `path` is one or ends in a
 * slash. Fails if two inputs would be written to one place. */
cli_output cli_open_output(cli_session *session, const cli_files *inputs, const char *path);
/* The path of a shader's result: the output file, or one in the output folder with `extension`,
 * such as ".spv", in the place of the input's. */
const char *cli_result_path(cli_job *job, const cli_output *output, const cli_shader *shader,
                            const char *extension);
/* Returns once a file that is changed would count as newer than the results (forms.c). */
void cli_let_results_age(const cli_session *session);

/* Dependency files (depfile.c) */

/* The prerequisites of the one rule in `text`, which is changed and must outlive them. */
cli_paths cli_parse_depfile(util_arena *arena, char *text);
/* A rule for Make or Ninja: `target` depends on every file that went into the shader. */
const char *cli_dependency_rule(cli_job *job, const char *target, const cli_shader *shader);

#endif
