/* The T860's row in the table of back ends. */
#include "midgard/midgard.h"

static const char *const pipe_names[MIDGARD_PIPES] = {"alu", "ldst", "tex"};

static const backend_column columns[] = {
#define X(id, name)                                                                                \
    {name, MIDGARD_COLUMN_##id == MIDGARD_COLUMN_THREADS,                                          \
     MIDGARD_COLUMN_##id == MIDGARD_COLUMN_BOUND ? pipe_names : NULL},
    MIDGARD_COLUMNS(X)
#undef X
};

static struct json_t *write_manifest(const backend_program *program)
{
    return midgard_write_layout(program->layout);
}

static void read_manifest(util_arena *arena, struct json_t *manifest, backend_program *program)
{
    const midgard_layout *layout = midgard_read_layout(arena, manifest);
    program->layout = layout;
    program->stage = midgard_stage_name(layout->stage);
}

const backend midgard_backend = {.name = "t860",
                                 .columns = columns,
                                 .num_columns = MIDGARD_NUM_COLUMNS,
                                 .compile = midgard_compile,
                                 .write_manifest = write_manifest,
                                 .read_manifest = read_manifest,
                                 .disassemble = midgard_disassemble,
                                 .simulate = midgard_simulate};
