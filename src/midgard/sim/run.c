/* Running threads. Each goes on alone until it needs its quad or meets a barrier. Pixels also wait
 * for each other between the turns of a loop, or one that skips a sample would get a turn ahead. */
#include "midgard/sim/simulator.h"

#define NOWHERE UINT32_MAX
/* Helpers may spin on the undefined result of an atomic, so they are only followed this far. */
#define HELPER_STEPS (1u << 14)
#define GARBAGE 0x7b5d3c91u /* what a register holds that nothing has written */

void midgard_sim_stop(const simulator *sim, const sim_thread *thread, interp_stop_kind kind,
                      const char *cause)
{
    interp_stop(sim->run, kind, "byte %u of the code: %s", sim->code.steps.data[thread->step].byte,
                cause);
}

const midgard_entry *midgard_sim_entry(const simulator *sim, const sim_thread *thread,
                                       const midgard_table *table, uint32_t index)
{
    if (index >= table->count)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT,
                         "uses a descriptor that the manifest lacks");
    return &table->data[index];
}

interp_address midgard_sim_resource(const simulator *sim, const midgard_entry *entry)
{
    return interp_resource(sim->run, entry->binding.set, entry->binding.binding,
                           entry->binding.element);
}

static void spoil(sim_register *registers, unsigned count)
{
    for (unsigned i = 0; i < 4 * count; i++)
        registers[i / 4].word[i % 4] = GARBAGE + i;
}

static void start(const simulator *sim, sim_thread *thread, uint32_t invocation)
{
    const midgard_manifest *manifest = sim->manifest;
    *thread =
        (sim_thread){.invocation = invocation, .waits_at = NOWHERE, .scratch = thread->scratch};
    spoil(thread->reg, UTIL_COUNT(thread->reg));
    spoil(thread->texture_argument, 2);
    memset(thread->scratch, 0x5b, manifest->scratch_bytes);
    for (uint32_t i = 0; i < manifest->uniform_words.count; i++) {
        midgard_word word = manifest->uniform_words.data[i];
        if (word.buffer != LOWER_NONE)
            thread->reg[MIDGARD_FILE_REGISTERS - 1 - i / 4].word[i % 4] =
                midgard_sim_uniform_word(sim, thread, word.buffer, word.offset);
    }
}

static void go_to(const simulator *sim, sim_thread *thread, uint32_t step)
{
    thread->step = step;
    thread->is_done = step == sim->code.steps.count;
}

static void advance(const simulator *sim, sim_thread *thread)
{
    bool ends = sim->code.steps.data[thread->step].bundle.next_tag == MIDGARD_TAG_END;
    go_to(sim, thread, ends ? sim->code.steps.count : thread->step + 1);
}

/* Every other pixel finds the tile buffer busy once. A blend shader then spoils r0 to r3. */
static bool tile_is_busy(const simulator *sim, sim_thread *thread, const midgard_bundle *bundle)
{
    thread->has_retried = thread->invocation % 2 && !thread->has_retried;
    if (thread->has_retried)
        return true;
    midgard_sim_write_out(sim, thread, bundle);
    spoil(thread->reg, 4);
    return false;
}

static void run_arithmetic(const simulator *sim, sim_thread *thread, const midgard_step *step)
{
    const midgard_branch *branch = &step->bundle.branch;
    midgard_sim_run_units(thread, step);
    bool is_taken =
        branch->op && branch->condition >> (thread->reg[MIDGARD_R_CONDITION].word[3] & 1) & 1;
    if (is_taken && branch->op >= MIDGARD_DISCARD && thread->is_helper) {
        thread->is_done = true;
        return;
    }
    if (is_taken && branch->op == MIDGARD_WRITEOUT)
        is_taken = tile_is_busy(sim, thread, &step->bundle);
    if (!is_taken) {
        advance(sim, thread);
    } else if (branch->op == MIDGARD_DISCARD) {
        interp_discard(sim->run, thread->invocation);
        thread->is_done = true;
    } else {
        bool goes_back = step->target <= thread->step;
        go_to(sim, thread, step->target);
        if (goes_back && sim->manifest->stage == LOWER_FRAGMENT)
            thread->waits_at = sim->code.steps.data[step->target].loop_end;
    }
}

static void run_alone(simulator *sim, sim_thread *thread)
{
    while (!thread->is_done && thread->waits_at == NOWHERE) {
        const midgard_step *step = &sim->code.steps.data[thread->step];
        const midgard_bundle *bundle = &step->bundle;
        if (thread->is_helper && (thread->helpers_ended || !sim->steps_left)) {
            thread->is_done = true;
            return;
        }
        if (!sim->steps_left--)
            midgard_sim_stop(sim, thread, INTERP_STOP_ASTRAY, "the program runs on and on");
        thread->bundles += !thread->has_retried;
        if (bundle->tag >= MIDGARD_TAG_ALU) {
            run_arithmetic(sim, thread, step);
            continue;
        }
        if (bundle->tag == MIDGARD_TAG_LOAD_STORE) {
            midgard_sim_run_transfer(sim, thread, &bundle->ldst[0]);
            midgard_sim_run_transfer(sim, thread, &bundle->ldst[1]);
        } else if (bundle->texture.op == MIDGARD_TEX_LEVEL ||
                   bundle->texture.op == MIDGARD_TEX_FETCH) {
            midgard_sim_run_texture(sim, thread, &bundle->texture, NULL);
        } else {
            thread->waits_at = thread->step;
            return;
        }
        advance(sim, thread);
    }
}

/* Those that wait earliest in the code go on, so that the others can be caught up with. */
static bool resume(const simulator *sim, sim_thread *threads, uint32_t count)
{
    uint32_t earliest = NOWHERE;
    for (uint32_t i = 0; i < count; i++)
        earliest = UTIL_MIN(earliest, threads[i].waits_at);
    if (earliest == NOWHERE)
        return false;
    const midgard_bundle *bundle = &sim->code.steps.data[earliest].bundle;
    sim_thread *quad[4] = {NULL};
    for (uint32_t i = 0; i < count && i < 4; i++)
        quad[i] = threads[i].waits_at == earliest ? &threads[i] : NULL;
    for (sim_thread *thread = threads; thread < threads + count; thread++) {
        if (thread->waits_at != earliest)
            continue;
        thread->waits_at = NOWHERE;
        if (bundle->tag >= MIDGARD_TAG_ALU)
            continue;
        if (bundle->tag != MIDGARD_TAG_BARRIER)
            midgard_sim_run_texture(sim, thread, &bundle->texture, quad);
        advance(sim, thread);
    }
    return true;
}

static void run_group(simulator *sim, sim_thread *threads, uint32_t count)
{
    do {
        for (uint32_t i = 0; i < count; i++)
            run_alone(sim, &threads[i]);
    } while (resume(sim, threads, count));
}

static bool may_write_memory(const midgard_code *code)
{
    for (uint32_t i = 0; i < code->steps.count; i++) {
        const midgard_bundle *bundle = &code->steps.data[i].bundle;
        for (unsigned slot = 0; slot < 2 && bundle->tag == MIDGARD_TAG_LOAD_STORE; slot++) {
            const midgard_ldst_info *info = &midgard_ldst_ops[bundle->ldst[slot].op];
            if (info->stores || info->form == MIDGARD_FORM_ATOMIC)
                return true;
        }
    }
    return false;
}

/* No pixel of the interpreter's starts as a helper. So a quad first runs with no coverage, to see
 * that it then leaves memory alone. */
static void run_helpers(simulator *sim, sim_thread *quad, uint32_t first)
{
    uint64_t steps_left = sim->steps_left;
    sim->steps_left = HELPER_STEPS;
    for (uint32_t i = 0; i < 4; i++) {
        start(sim, &quad[i], first + i);
        quad[i].is_helper = true;
    }
    run_group(sim, quad, 4);
    sim->steps_left = steps_left;
}

static void check_launch(const simulator *sim, const interp_launch *launch)
{
    static const uint32_t models[] = {[LOWER_VERTEX] = SPV_ExecutionModel_Vertex,
                                      [LOWER_FRAGMENT] = SPV_ExecutionModel_Fragment,
                                      [LOWER_COMPUTE] = SPV_ExecutionModel_GLCompute};
    if (sim->code.fault)
        interp_stop(sim->run, INTERP_STOP_FAULT, "byte %u of the code: %s", sim->code.fault_byte,
                    sim->code.fault);
    if (launch->model != models[sim->manifest->stage])
        interp_stop(sim->run, INTERP_STOP_FAULT, "the code is for another stage");
    if (sim->manifest->shared_bytes > MIDGARD_SHARED_SIZE)
        interp_stop(sim->run, INTERP_STOP_FAULT,
                    "the code needs more than 32 KiB of shared memory");
    /* midgard_ra.c */
    unsigned registers = sim->manifest->work_registers;
    bool together = sim->manifest->shared_bytes;
    for (uint32_t i = 0; i < sim->code.steps.count; i++)
        together |= sim->code.steps.data[i].bundle.tag == MIDGARD_TAG_BARRIER;
    if (together && launch->group_size > (registers <= 4 ? 256 : registers <= 8 ? 128 : 64))
        interp_stop(sim->run, INTERP_STOP_FAULT, "a workgroup of %u cannot run with %u registers",
                    launch->group_size, registers);
}

void midgard_simulate(void *user, interp_run *run)
{
    const backend_program *program = user;
    const interp_launch *launch = interp_launch_of(run);
    const midgard_manifest *manifest = program->manifest;
    util_arena *arena = interp_arena(run);
    simulator sim = {.run = run,
                     .manifest = manifest,
                     .code = manifest->verified
                                 ? *manifest->verified
                                 : midgard_verify(arena, program->code, program->size, manifest),
                     .shared = UTIL_NEW_RAW(arena, uint8_t, manifest->shared_bytes),
                     .steps_left = launch->step_limit};
    check_launch(&sim, launch);
    sim_thread *threads = UTIL_NEW(arena, sim_thread, launch->group_size);
    for (uint32_t i = 0; i < launch->group_size; i++)
        threads[i].scratch = UTIL_NEW_RAW(arena, uint8_t, manifest->scratch_bytes);
    bool has_helpers = manifest->stage == LOWER_FRAGMENT && may_write_memory(&sim.code);
    for (uint32_t first = 0; first < launch->invocations; first += launch->group_size) {
        memset(sim.shared, 0x5b, manifest->shared_bytes);
        if (has_helpers)
            run_helpers(&sim, threads, first);
        for (uint32_t i = 0; i < launch->group_size; i++)
            start(&sim, &threads[i], first + i);
        run_group(&sim, threads, launch->group_size);
        for (uint32_t i = 0; i < launch->group_size; i++)
            interp_count_cycles(run, first + i, threads[i].bundles);
    }
    interp_count_steps(run, launch->step_limit - sim.steps_left);
}
