/* Runs one invocation, and a launch of them.
 *
 * An invocation runs alone until it ends or has to wait. Among the lanes of a subgroup that wait
 * for each other, those that are least far in the code go first. As the blocks are in structured
 * order, that is maximal reconvergence. */
#include "interp/program.h"

#include <stdlib.h>

/* The invocations of a thinned workgroup: its first few, and about as many at random. */
#define THINNED_FIRST 2
#define THINNED_OTHERS 4

/* From this count of cells on, a move is the C library's. */
#define LONG_MOVE 32

int interp_compare_cases(const void *left, const void *right)
{
    uint64_t a = ((const interp_case *)left)->value, b = ((const interp_case *)right)->value;
    return (a > b) - (a < b);
}

static uint32_t choose_case(interp_thread *thread, const interp_op *op)
{
    interp_cell selector = thread->cells[op->args[0]];
    if (op->number && cell_unknown(selector, op->from.width))
        interp_mark_doubtful(thread->run, thread->invocation);
    interp_mark_side(thread, op, 1);
    const interp_case *found = bsearch(&(interp_case){.value = selector.bits}, op->data, op->number,
                                       sizeof *found, interp_compare_cases);
    return found ? found->block : op->args[1];
}

static void discard(interp_thread *thread)
{
    thread->is_helper = true;
    thread->run->has_strayed = true; /* on hardware it may go on, with values not meant for it */
    interp_discard(thread->run, thread->invocation);
}

static void pass_limit(interp_run *run)
{
    if (run->extend)
        run->step_limit = run->extend(run->user, run);
    if (run->steps > run->step_limit)
        interp_stop(run, INTERP_STOP_ASTRAY, "no end within %llu steps",
                    (unsigned long long)run->step_limit);
}

void interp_advance(interp_thread *thread)
{
    const interp_program *program = thread->program;
    const interp_op *ops = program->ops.data, *op = ops + thread->position[thread->depth];
    const uint32_t *starts = program->block_starts.data;
    interp_cell *cells = thread->cells;
    interp_run *run = thread->run;
    for (;;) {
        switch ((interp_op_kind)op->kind) {
        case DO_HANDLER: op->run(thread, op); break;
        case DO_MOVE:
            if (UTIL_UNLIKELY(op->count >= LONG_MOVE)) {
                memmove(cells + op->dst, cells + op->args[0], op->count * sizeof *cells);
                break;
            }
            for (uint32_t i = 0, dst = op->dst, source = op->args[0], n = op->count; i < n; i++)
                cells[dst + i] = cells[source + i];
            break;
        case DO_ENTER:
            program->reached[op->args[0]] |= interp_mark(thread->invocation);
            run->steps += op->count;
            if (UTIL_UNLIKELY(run->steps > run->step_limit))
                pass_limit(run);
            break;
        case DO_JUMP: op = ops + starts[op->args[1]]; continue;
        case DO_BRANCH: {
            unsigned side = cells[op->args[0]].bits & 1 ? 1 : 2;
            if (UTIL_UNLIKELY(cells[op->args[0]].unknown & 1))
                interp_mark_doubtful(run, thread->invocation);
            interp_mark_side(thread, op, side);
            op = ops + starts[op->args[side]];
            continue;
        }
        case DO_SWITCH: op = ops + starts[choose_case(thread, op)]; continue;
        case DO_CALL:
            if (thread->depth == program->max_depth)
                interp_stop(run, INTERP_STOP_UNSUPPORTED, "calls nested over %u deep",
                            program->max_depth);
            thread->position[thread->depth++] = op - ops;
            op = ops + starts[op->args[1]];
            continue;
        case DO_RETURN:
            if (thread->depth) {
                op = ops + thread->position[--thread->depth];
                break;
            }
            thread->has_returned = true;
            thread->state = THREAD_DONE;
            return;
        case DO_DEMOTE: discard(thread); break;
        case DO_KILL:
        case DO_UNREACHABLE:
            if (op->kind == DO_KILL)
                discard(thread);
            else
                interp_mark_doubtful(run, thread->invocation);
            thread->state = THREAD_DONE;
            return;
        case DO_BARRIER:
        case DO_TOGETHER:
            thread->position[thread->depth] = op - ops;
            thread->state = op->kind == DO_BARRIER ? THREAD_AT_BARRIER : THREAD_WITH_LANES;
            return;
        }
        op++;
    }
}

static void start_thread(interp_thread *thread, interp_run *run, uint32_t invocation)
{
    const interp_program *p = thread->program;
    thread->run = run;
    thread->invocation = invocation;
    thread->state = THREAD_READY;
    thread->is_helper = thread->has_returned = false;
    thread->depth = thread->position[0] = 0;
    for (uint32_t reset = 0; reset < p->resets.count; reset++) {
        const interp_reset *r = &p->resets.data[reset];
        for (uint32_t i = 0; i < r->count; i++)
            thread->cells[r->cell + i] =
                r->source ? thread->cells[r->source + i] : cell_undefined();
        run->steps += r->count / 4;
    }
    interp_read_inputs(thread);
    run->steps += 4 * (p->inputs.count + (p->shared_outputs ? 0 : p->outputs.count));
    if (p->shared_outputs && invocation == 0)
        interp_copy_outputs(p, p->shared_outputs, thread->cells);
}

/* One thread runs at a time, so outputs are shared by passing them from each to the next. */
static void advance(interp_thread *thread)
{
    const interp_program *p = thread->program;
    thread->run->invocation = thread->invocation;
    if (p->shared_outputs)
        interp_copy_outputs(p, thread->cells, p->shared_outputs);
    interp_advance(thread);
    if (p->shared_outputs) {
        interp_copy_outputs(p, p->shared_outputs, thread->cells);
        thread->run->steps += p->outputs.count / 4;
    }
    if (thread->has_returned && !thread->is_helper && interp_has_own_outputs(p->model))
        interp_write_outputs(thread, thread->invocation);
}

static void resume(interp_thread *thread)
{
    thread->position[thread->depth]++;
    thread->state = THREAD_READY;
}

static int compare_positions(const interp_thread *a, const interp_thread *b)
{
    for (uint32_t i = 0; i <= a->depth && i <= b->depth; i++) {
        if (a->position[i] != b->position[i])
            return a->position[i] < b->position[i] ? -1 : 1;
    }
    return 0;
}

/* Until each lane has ended or is at a barrier. */
static void run_subgroup(interp_thread *threads, unsigned count)
{
    interp_lanes lanes = {.threads = threads, .count = count};
    for (;;) {
        const interp_thread *last = NULL;
        for (unsigned i = 0; i < count; i++) {
            if (threads[i].state == THREAD_READY)
                advance(&threads[i]);
            if (threads[i].state == THREAD_WITH_LANES &&
                (!last || compare_positions(&threads[i], last) < 0))
                last = &threads[i];
        }
        if (!last)
            return;
        for (unsigned i = 0; i < count; i++)
            lanes.active[i] =
                threads[i].state == THREAD_WITH_LANES && !compare_positions(&threads[i], last);
        const interp_op *op = &last->program->ops.data[last->position[last->depth]];
        if (op->together)
            op->together(&lanes, op);
        for (unsigned i = 0; i < count; i++) {
            if (lanes.active[i])
                resume(&threads[i]);
        }
    }
}

static uint32_t team_size(const interp_program *p, const interp_world *world)
{
    return p->team >= world->team ? world->team : world->launch.group_size;
}

static void run_group(interp_program *p, interp_run *run, uint32_t first)
{
    const interp_launch *launch = &run->world->launch;
    uint32_t size = team_size(p, run->world);
    for (uint32_t i = 0; i < p->shared_zeros.count; i++) {
        const interp_leaf *leaf = &p->shared_zeros.data[i];
        interp_write(run, leaf->offset + ((uint64_t)(first / size) << INTERP_SHARED_SHIFT),
                     leaf->want.width / 8, cell_sure(0));
    }
    bool shares_cells = size > 1 && p->threads[0].cells == p->threads[1].cells;
    for (uint32_t i = 0; i < size; i++) {
        p->threads[i].state = THREAD_DONE;
        if (run->world->is_thinned && i >= THINNED_FIRST &&
            interp_mix(run->world->key, first + i) % size >= THINNED_OTHERS)
            continue;
        start_thread(&p->threads[i], run, first + i);
        if (shares_cells)
            advance(&p->threads[i]);
    }
    for (bool waits = !shares_cells; waits; run->epoch++) {
        for (uint32_t i = 0; i < size; i += launch->subgroup_size) {
            p->threads[i].run = run;
            run_subgroup(p->threads + i, UTIL_MIN(launch->subgroup_size, size - i));
            run->epoch += !run->world->is_foreign;
        }
        waits = false;
        for (uint32_t i = 0; i < size; i++) {
            if (p->threads[i].state == THREAD_AT_BARRIER) {
                resume(&p->threads[i]);
                waits = true;
            }
        }
    }
}

static void run_groups(interp_program *program, interp_run *run)
{
    const interp_launch *launch = &run->world->launch;
    if (program->model != SPV_ExecutionModel_Geometry &&
        program->model != SPV_ExecutionModel_MeshEXT)
        run->num_vertices = launch->invocations;
    for (uint32_t first = 0; first < launch->invocations; first += team_size(program, run->world))
        run_group(program, run, first);
    if (program->shared_outputs) {
        interp_write_outputs(
            &(interp_thread){.cells = program->shared_outputs, .run = run, .program = program}, 0);
        run->steps += 4 * (uint64_t)program->outputs.count;
    }
}

void interp_join_groups(interp_world *world, const interp_program *program)
{
    if (program->team > world->launch.group_size)
        world->team = world->launch.invocations;
}

interp_world *interp_world_for(util_arena *arena, const interp_program *program, uint64_t seed,
                               uint32_t subgroup_size)
{
    const interp_decoding *how = &program->how;
    interp_world *world = interp_world_new(
        arena, how->bindings, how->hints ? interp_module_hint(how->hints) : NULL, seed);
    unsigned allows = ir_float_mode_of(program->shapes.m, 32)->allows;
    world->keeps_specials = how->keeps_specials || !(allows & (IR_ALLOW_NNAN | IR_ALLOW_NINF));
    world->is_foreign = how->is_foreign;
    world->rounds_levels = how->is_valhall;
    /* Valhall's code undoes the perspective of an input by multiplying with w. */
    for (uint32_t i = 0; how->is_valhall && i < program->inputs.count; i++)
        world->has_simple_w |= program->inputs.data[i].want.qualifiers & INTERP_NO_PERSPECTIVE;
    interp_plan_launch(world, program->model, program->local_size, subgroup_size);
    interp_join_groups(world, program);
    return world;
}

bool interp_execute(interp_program *program, interp_run *run)
{
    if (setjmp(run->jump) != 0)
        return false;
    run_groups(program, run);
    return true;
}
