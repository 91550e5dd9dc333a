/* The table of back ends, and the choice of an entry point to give them. */
#ifndef HONE_CLI_TARGETS_H
#define HONE_CLI_TARGETS_H

#include "backend/backend.h"
#include "cli/cli.h"
#include "interp/check.h"

#define CLI_TARGET_NAMES "a630|a750|t860|g610"
#define CLI_TARGET_HELP "The GPU: Adreno 630 or 750, Mali T860 or G610"

/* NULL if no back end has this name. */
const backend *cli_find_target(const char *name);

/* The same for the value of --target, which is bad usage if it is NULL or unknown. */
const backend *cli_require_target(const cli_session *session, const char *name);

/* Where a vertex shader's varying program lies: x.varying.bin beside x.bin. */
const char *cli_varying_path(util_arena *arena, const char *path);

/* Its `user` is a backend_program. */
interp_simulator cli_simulator_of(const backend *target);

/* Entry points (entry_point.c) */

typedef struct cli_entry_point {
    const char *name, *stage;
    size_t word; /* where its OpEntryPoint starts */
} cli_entry_point;

typedef struct cli_entry_points {
    UTIL_VEC(cli_entry_point) list;
} cli_entry_points;

cli_entry_points cli_list_entry_points(util_arena *arena, const cli_shader *shader);
/* A copy without the other entry points. */
cli_shader cli_with_entry_point(util_arena *arena, const cli_shader *shader,
                                const cli_entry_point *entry);
/* The same for the one that `name`, which may be NULL, and --stage pick. Fails with the names
 * unless they pick exactly one. */
cli_shader cli_choose_entry_point(cli_job *job, const cli_shader *shader, const char *name);
/* Stores the value of --entry-point, which is also the default of --entry. */
void cli_take_entry_point(cli_session *session, const char **place, const char *name);

#endif
