#include "interp/evaluate.h"

#include "interp/program.h"

#include <stdio.h>

#define STEP_LIMIT 100000000

typedef struct evaluation {
    util_trap trap;
    util_arena arena;
    const ir_module *m;
    interp_options options;

    const ir_func *func;
    const interp_scalar *args;
    interp_scalar *results;
    const interp_buffer *buffers;
    size_t count; /* of rows or buffers */
} evaluation;

static interp_program *decode(evaluation *e, const ir_inst *entry, const ir_func *func)
{
    interp_decoding how = {.is_exact = true,
                           .given_specs = e->options.given_specs,
                           .bindings = interp_bindings_new(&e->arena)};
    return interp_decode(&e->arena, e->m, entry, func, &how);
}

static interp_run *start_run(evaluation *e, const interp_program *p)
{
    uint32_t subgroup = UTIL_MIN(e->options.subgroup_size, INTERP_MAX_SUBGROUP);
    interp_world *world =
        interp_world_for(&e->arena, p, 0, subgroup ? subgroup : INTERP_SUBGROUP_SIZE);
    interp_launch_groups(world, (const uint32_t[]){1, 1, 1});
    world->zero_by_default = true;
    interp_run *run = interp_run_new(world);
    run->step_limit = e->options.step_limit ? e->options.step_limit : STEP_LIMIT;
    return run;
}

static void execute(evaluation *e, interp_program *p, interp_run *run)
{
    run->steps = 0;
    run->any_doubtful = false;
    if (!interp_execute(p, run))
        util_fail(&e->trap, HONE_ERROR_LIMIT, "%s", run->message);
}

static void call(void *user)
{
    evaluation *e = user;
    interp_program *p = decode(e, NULL, e->func);
    interp_run *run = start_run(e, p);
    interp_cell *cells = p->threads[0].cells;
    for (size_t row = 0; row < e->count; row++) {
        for (uint32_t i = 0; i < p->argument_cells.count; i++, e->args++)
            cells[p->argument_cells.data[i]] =
                cell_with_unknown(e->args->bits, e->args->undefined, 64);
        execute(e, p, run);
        for (uint32_t i = 0; i < p->result_count; i++) {
            interp_cell cell = cells[p->result_cell + i];
            *e->results++ = (interp_scalar){cell.bits, cell.unknown || run->any_doubtful};
        }
    }
}

static void dispatch(void *user)
{
    evaluation *e = user;
    const ir_inst *entry = interp_find_entry_point(&e->trap, e->m, e->options.entry_point);
    interp_program *p = decode(e, entry, ir_func_of(ir_arg(e->m, entry, 0)));
    interp_run *run = start_run(e, p);
    const interp_buffer *end = e->buffers + e->count;
    for (const interp_buffer *buffer = e->buffers; buffer != end; buffer++) {
        interp_given given = {.address = interp_resource(run, buffer->set, buffer->binding, 0),
                              .size = buffer->size};
        UTIL_PUSH(&e->arena, run->world->given, given);
        for (size_t i = 0; i < buffer->size; i++)
            interp_set_initial(run->world, given.address + i, 1, ((uint8_t *)buffer->data)[i]);
    }
    execute(e, p, run);
    for (const interp_buffer *buffer = e->buffers; buffer != end; buffer++) {
        interp_address address = interp_resource(run, buffer->set, buffer->binding, 0);
        for (size_t i = 0; i < buffer->size; i++) {
            interp_cell byte = interp_read(run, address + i, 1, NULL);
            ((uint8_t *)buffer->data)[i] = byte.bits;
            if (buffer->undefined)
                buffer->undefined[i] = run->any_doubtful ? 0xff : byte.unknown;
        }
    }
}

static interp_result evaluate(evaluation *e, void (*step)(void *))
{
    util_arena_init(&e->arena, util_system_allocator(), &e->trap);
    interp_result result = {.verdict = util_try(&e->trap, step, e) ? INTERP_SAME : INTERP_SKIPPED};
    snprintf(result.message, sizeof result.message, "%.500s", e->trap.message);
    util_arena_destroy(&e->arena);
    return result;
}

interp_result interp_call(const ir_module *m, const ir_func *func, size_t rows,
                          const interp_scalar *args, interp_scalar *results)
{
    evaluation e = {.m = m, .func = func, .count = rows, .args = args, .results = results};
    return evaluate(&e, call);
}

interp_result interp_dispatch(const ir_module *m, const interp_buffer *buffers, size_t num_buffers,
                              const interp_options *options)
{
    evaluation e = {.m = m, .buffers = buffers, .count = num_buffers};
    if (options)
        e.options = *options;
    return evaluate(&e, dispatch);
}
