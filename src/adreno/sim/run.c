/* The simulator's control flow. Of a wave's fibers, those furthest behind run, and the others wait
 * where they branched to. The hardware looks for waiting fibers only at (jp), so they must be found
 * at one (ir3-notes.rst). The waves of a workgroup take turns from barrier to barrier. */
#include "adreno/sim/simulator.h"

static void decode_all(a6xx_machine *m, const backend_program *program)
{
    m->length = (uint32_t)(program->size / 8);
    m->is_target = util_bitset_new(interp_arena(m->run), m->length);
    m->code = UTIL_NEW_RAW(interp_arena(m->run), a6xx_inst, m->length);
    for (uint32_t i = 0; i < m->length; i++) {
        if (!a6xx_decode(m->gpu, a6xx_word_at(program->code, i), &m->code[i]))
            interp_stop(m->run, INTERP_STOP_UNSUPPORTED, "instruction %u is not known", i);
        uint32_t target = i + (uint32_t)m->code[i].offset;
        if (a6xx_is(m->code[i].op, A6XX_JUMPS) && target < m->length)
            util_bit_set(m->is_target, target);
    }
}

/* Gathers the fibers that run next, and returns where the nearest of the others waits. */
static uint32_t gather(a6xx_machine *m, uint32_t *pc)
{
    a6xx_wave *wave = m->wave;
    uint32_t next = *pc = UINT32_MAX;
    for (uint32_t i = 0; i < wave->count; i++)
        *pc = wave->fibers[i].is_done ? *pc : UTIL_MIN(*pc, wave->fibers[i].pc);
    wave->num_active = 0;
    for (a6xx_fiber *f = wave->fibers; f < wave->fibers + wave->count; f++) {
        if (f->is_done)
            continue;
        if (f->pc == *pc && f->is_waiting && *pc < m->length && !(m->code[*pc].flags & A6XX_JP)) {
            m->inst = &m->code[*pc];
            a6xx_fault(m, INTERP_STOP_FAULT, "missing (jp) where fibers wait");
        }
        f->is_waiting = f->pc != *pc;
        if (f->is_waiting)
            next = UTIL_MIN(next, f->pc);
        else if (!f->is_masked)
            wave->active[wave->num_active++] = f;
    }
    return next;
}

static bool predicate(const a6xx_machine *m, a6xx_fiber *f, unsigned source)
{
    return (a6xx_read(m, f, source, 0, false) != 0) !=
           ((m->inst->src[source].flags & A6XX_NEG) != 0);
}

/* Of the first eight fibers in line of which any is active, all that are but the last. */
static bool precedes_last_in_cluster(const a6xx_wave *wave, const a6xx_fiber *f)
{
    const a6xx_fiber *end = wave->fibers + ((wave->active[0] - wave->fibers) / 8 + 1) * 8;
    for (uint32_t i = 0; i < wave->num_active && wave->active[i] < end; i++) {
        if (wave->active[i] > f)
            return true;
    }
    return false;
}

static bool takes_branch(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_wave *wave = m->wave;
    unsigned op = m->inst->op, agreeing = 0;
    switch (op) {
    case A6XX_BR: return predicate(m, f, 0);
    case A6XX_BRAO:
    case A6XX_BRAA: return predicate(m, f, 0) + predicate(m, f, 1) > (op == A6XX_BRAA);
    case A6XX_BANY:
    case A6XX_BALL:
        for (uint32_t i = 0; i < wave->num_active; i++)
            agreeing += predicate(m, wave->active[i], 0);
        return op == A6XX_BANY ? agreeing > 0 : agreeing == wave->num_active;
    case A6XX_GETONE: return f != wave->active[0];
    case A6XX_GETLAST: return precedes_last_in_cluster(wave, f);
    case A6XX_SHPS: m->in_preamble = !m->has_run_preamble; return m->has_run_preamble;
    default: return true;
    }
}

/* predt and predf mask fibers by p0.x, without a branch. */
static void mask_fiber(const a6xx_machine *m, a6xx_fiber *f)
{
    unsigned op = m->inst->op;
    if (!f->in_predicated && op != A6XX_PREDE)
        f->took_true = a6xx_read_register(m, f, A6XX_P0, false, 0) != 0;
    f->in_predicated = op != A6XX_PREDE;
    f->is_masked = f->in_predicated && f->took_true != (op == A6XX_PREDT);
}

static void run_flow(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    if (a6xx_is(inst->op, A6XX_JUMPS)) {
        f->pc += takes_branch(m, f) ? (uint32_t)inst->offset - 1 : 0;
    } else if (inst->op == A6XX_END) {
        a6xx_finish_fiber(m, f);
    } else if (inst->op == A6XX_KILL && predicate(m, f, 0) && !f->is_killed) {
        f->is_killed = true;
        interp_discard(m->run, f->invocation);
    } else if (inst->op == A6XX_SHPE) {
        if ((inst->flags & (A6XX_SS | A6XX_SY)) != (A6XX_SS | A6XX_SY))
            a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) or (sy) at the end of the preamble");
        m->has_run_preamble = true;
        m->in_preamble = false;
    }
}

static void run_fiber(a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_inst *inst = m->inst;
    unsigned category = a6xx_category(inst->op);
    if (category == 0)
        run_flow(m, f);
    else if (category == 6)
        a6xx_run_memory(m, f);
    else if (category == 7)
        f->owed_flags = A6XX_SS | A6XX_SY;
    for (unsigned i = 0; category >= 1 && category <= 4 && i <= inst->repeat; i++) {
        a6xx_run_alu(m, f, i);
        f->slot++;
    }
    /* These read each repetition's source a slot later, but fill no delay. */
    f->slot -= category == 4 || m->on_scalar_alu ? 1 + inst->repeat : 0;
}

static void run_active(a6xx_machine *m)
{
    const a6xx_wave *wave = m->wave;
    const a6xx_inst *inst = m->inst;
    if (a6xx_form_of(inst->op) == A6XX_FORM_ALIAS) {
        a6xx_run_alias(m);
    } else if (a6xx_category(inst->op) >= 5 && inst->dst.value == A6XX_NO_REGISTER) {
        /* It only brings its descriptors into the cache. */
    } else if (a6xx_category(inst->op) == 5 || inst->op == A6XX_SHFL) {
        a6xx_run_texture(m);
    } else if (!a6xx_is_shared(inst->dst)) {
        for (uint32_t i = 0; i < wave->num_active; i++)
            run_fiber(m, wave->active[i]);
    } else {
        /* The first fiber's result stays, and only a vector ALU works for the others too. */
        bool runs_once = m->on_scalar_alu || !a6xx_is_alu(inst->op);
        if (!runs_once && a6xx_category(inst->op) != 1)
            a6xx_fault(m, INTERP_STOP_FAULT, "no scalar ALU can run this");
        for (uint32_t i = runs_once ? UTIL_MIN(wave->num_active, 1) : wave->num_active; i-- > 0;)
            run_fiber(m, wave->active[i]);
    }
}

/* Masked fibers see the instruction go by, with its slots and its flags. */
static void step(a6xx_machine *m, uint32_t pc)
{
    a6xx_wave *wave = m->wave;
    const a6xx_inst *inst = m->inst = &m->code[pc];
    bool masks = a6xx_is(inst->op, A6XX_MASKS);
    m->on_scalar_alu = a6xx_runs_on_scalar_alu(m->gpu, inst);
    bool fills_delay = a6xx_fills_delay(inst->op) && !m->on_scalar_alu;
    a6xx_synchronize_wave(m);
    for (a6xx_fiber *f = wave->fibers; f < wave->fibers + wave->count; f++) {
        if (!f->is_done && !f->is_waiting) {
            a6xx_synchronize(m, f);
            f->pc = pc + 1;
            if (!m->in_preamble && inst->op != A6XX_SHPS)
                interp_count_cycles(m->run, f->invocation, a6xx_tick(&f->clock, inst, m->manifest));
        }
    }
    run_active(m);
    for (a6xx_fiber *f = wave->fibers; f < wave->fibers + wave->count; f++) {
        if (f->is_done || f->is_waiting)
            continue;
        bool is_counted = a6xx_is_alu(inst->op) && !f->is_masked;
        if (masks)
            mask_fiber(m, f);
        f->slot += inst->nops + (fills_delay && !is_counted ? 1 + inst->repeat : 0);
    }
    a6xx_settle_wave(wave);
    wave->num_aliases = inst->op == A6XX_ALIAS_TEX ? wave->num_aliases : 0;
    wave->has_released_varyings |= a6xx_reads_varying(inst->op) && (inst->flags & A6XX_EI);
    m->steps += UTIL_MAX(wave->num_active, 1);
    if (m->steps > interp_launch_of(m->run)->step_limit)
        a6xx_fault(m, INTERP_STOP_ASTRAY, "over the limit of steps");
}

/* Returns whether the wave stopped at a barrier, and not at its end. */
static bool run_wave(a6xx_machine *m, a6xx_wave *wave)
{
    m->wave = wave;
    for (;;) {
        uint32_t pc, meeting = gather(m, &pc);
        if (pc == UINT32_MAX && !wave->num_active)
            return false;
        for (bool goes_on = true; goes_on && pc != meeting; pc++) {
            if (pc >= m->length)
                a6xx_fault(m, INTERP_STOP_FAULT, "the next instruction is outside the code");
            step(m, pc);
            if (m->inst->op == A6XX_BAR)
                return true;
            goes_on = a6xx_category(m->inst->op) != 0 || m->inst->op == A6XX_NOP;
        }
    }
}

static void run_group(a6xx_machine *m, uint32_t first, uint32_t count)
{
    const a6xx_manifest *manifest = m->manifest;
    util_arena *arena = interp_arena(m->run);
    uint32_t size = manifest->wave_size, num_waves = (count + size - 1) / size;
    a6xx_wave *waves = UTIL_NEW(arena, a6xx_wave, num_waves);
    a6xx_fiber *fibers = UTIL_NEW(arena, a6xx_fiber, count);
    m->local_memory = UTIL_NEW(arena, uint8_t, manifest->shared_bytes);
    m->inst = NULL;
    for (uint32_t i = 0; i < count; i++) {
        m->wave = &waves[i / size];
        m->wave->fibers = &fibers[i - m->wave->count++];
        fibers[i].invocation = first + i;
        fibers[i].cells = UTIL_NEW_RAW(arena, a6xx_cell, a6xx_num_cells(manifest));
        fibers[i].private_memory = UTIL_NEW(arena, uint8_t, manifest->private_bytes);
        a6xx_start_fiber(m, &fibers[i]);
    }
    for (bool at_barrier = true; at_barrier;) {
        at_barrier = false;
        for (uint32_t i = 0; i < num_waves; i++)
            at_barrier |= run_wave(m, &waves[i]);
    }
}

static void simulate(const a6xx_gpu *gpu, const backend_program *program, interp_run *run)
{
    const interp_launch *launch = interp_launch_of(run);
    a6xx_machine *m = UTIL_NEW(interp_arena(run), a6xx_machine, 1);
    m->run = run;
    m->gpu = gpu;
    m->manifest = program->manifest;
    if (m->manifest->wave_size != 64 && m->manifest->wave_size != A6XX_MOST_FIBERS)
        a6xx_fault(m, INTERP_STOP_FAULT, "a wave has 64 or 128 fibers");
    m->found_slots = UTIL_NEW(interp_arena(run), a6xx_found_slot, A6XX_FOUND_SLOTS);
    decode_all(m, program);
    a6xx_upload_constants(m);
    /* Vertices and pixels go in small waves, so that the later ones skip the preamble. For the
     * interpreter a subgroup ends with the quad or the vertex. */
    uint32_t group = m->manifest->stage == LOWER_COMPUTE || m->manifest->uses_subgroups
                         ? launch->group_size
                         : UTIL_MAX(launch->invocations / 8 * 4, 4);
    for (uint32_t first = 0; first < launch->invocations; first += group)
        run_group(m, first, UTIL_MIN(group, launch->invocations - first));
    interp_count_steps(run, m->steps);
}

void a630_simulate(void *program, interp_run *run)
{
    simulate(&a630_gpu, program, run);
}

void a750_simulate(void *program, interp_run *run)
{
    simulate(&a750_gpu, program, run);
}
