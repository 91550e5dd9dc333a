/* Front ends: other programs that turn text into SPIR-V. Each function adds its modules to
 * `shaders`, or springs the job's trap with the front end's own words. */
#ifndef HONE_CLI_FRONT_FRONT_H
#define HONE_CLI_FRONT_FRONT_H

#include "cli/internal.h"

typedef struct front_edit {
    uint32_t text; /* among a trace's */
    size_t start, length;
    const char *replacement;
} front_edit;

/* In the order of their places, and not overlapping. */
typedef struct front_edits {
    UTIL_VEC(front_edit) list;
} front_edits;

typedef struct front_task {
    cli_job *job;
    const cli_file *file;
    os_name name;
    os_bytes text;            /* clean */
    const char *folder;       /* empty at first, and removed afterwards */
    const front_edits *edits; /* if not NULL, to the traced texts, which replace the files */
    cli_shaders shaders;
} front_task;

void front_compile_source(front_task *task);
void front_assemble(front_task *task);
void front_compile_shader_test(front_task *task);
void front_compile_opengl(front_task *task, const char *stage);

/* hlsl.c. Makes the last shader legal, for every command. Then parts the registers of different
 * classes that glslang gave one binding, or fails if the user may have chosen the numbers. */
void front_finish_hlsl(front_task *task, bool are_chosen);

/* includes.c */

typedef struct front_directive {
    size_t start, end; /* of the name with its quotes or brackets */
    uint32_t target;
} front_directive;

typedef struct front_text {
    const char *path;
    os_bytes text;
    os_status status; /* not of the first */
    uint32_t parent;
    UTIL_VEC(front_directive) directives;
} front_text;

typedef struct front_texts {
    UTIL_VEC(front_text) list;
} front_texts;

/* The shader, and then each file that it may include, whatever its conditionals say. */
front_texts front_find_includes(util_arena *arena, const cli_source_options *options,
                                const char *path, os_bytes text);
/* If the texts are traced, or glslang would stumble over how an included file was saved, puts clean
 * copies of all in the task's folder and returns the path of the shader's. Otherwise NULL. */
const char *front_copy_if_unclean(front_task *task, front_texts texts);

/* validate.c */

/* What spirv-val says against a module, or NULL. `env` may be NULL. */
const char *front_complaint_about(front_task *task, os_bytes module, const char *env,
                                  bool is_optional);

/* tool.c */

typedef struct front_command {
    UTIL_VEC(const char *) words; /* without the program */
    bool runs_in_folder;
    bool is_optional;                             /* nothing is done if the tool is not on PATH */
    const char *(*advise)(const char *complaint); /* gives text to follow it; may be NULL */
} front_command;

typedef struct front_tool {
    const char *names[2]; /* the present one, then an older one */
    const char *how_to_install;
} front_tool;

extern const front_tool front_glslang, front_spirv_as, front_spirv_val;

/* Gives the task its folder while `convert` runs. */
void front_run_in_folder(front_task *task, void (*convert)(void *task));
/* Adds words up to a NULL. */
void front_add_words(front_task *task, front_command *command, ...) __attribute__((sentinel));
/* Adds the user's -D flags. */
void front_add_macros(front_task *task, front_command *command);
/* Returns what the tool wrote to standard output. */
os_bytes front_run_tool(front_task *task, const front_tool *tool, const front_command *command);
const char *front_path(front_task *task, const char *name);
os_bytes front_read_file(front_task *task, const char *name);
/* Writes a file in the task's folder, and returns its path. */
const char *front_put_file(front_task *task, const char *name, const char *text, size_t size);
/* Adds the module in this file of the task's folder to the task's shaders. */
void front_take_module(front_task *task, const char *name, const char *part);

/* trace.c */

/* The line records number the lines as they lie in these texts, whatever #line says, unless the
 * code could tell the difference. */
typedef struct front_trace {
    os_name name;
    front_texts texts;  /* clean */
    const char *folder; /* a file of the records that is in here stands for the shader's own */
    bool obeys_line_directives;
} front_trace;

/* What follows the word, if the line is a #line directive. Otherwise NULL. */
const char *front_line_directive(const char *line);
/* For a session with a trace: fills that in or applies the task's edits to it, and gives the texts
 * to compile. The first becomes the task's. */
front_texts front_trace_texts(front_task *task);
void front_ask_for_lines(front_task *task, front_command *command);
/* Compiles the traced shader again. Any thread may. */
cli_shader front_compile_edited(cli_job *job, const cli_shader *shader, const front_edits *edits);

/* legacy_glsl.c */

typedef struct front_section {
    const char *stage;
    const char *text;
    unsigned first_line;
} front_section;

/* Rewrites an OpenGL shader as GLSL for Vulkan, with its lines numbered as they were. */
const char *front_modernize_glsl(front_task *task, front_section section);

#endif
