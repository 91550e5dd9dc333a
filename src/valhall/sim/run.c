/* The simulator's control flow and hazards. Of a warp's threads, those furthest behind run, and the
 * others wait where they branched to. The warps of a workgroup take turns from barrier to barrier.
 * The rules are those of Mesa's va_insert_flow.c and va_mark_last.c. */
#include "valhall/sim/simulator.h"

#include "util/bitset.h"
#include "valhall/statistics.h"

/* Names each thread `t`. */
#define FOR_ACTIVE(warp)                                                                           \
    for (valhall_thread *t = (warp)->threads; t < (warp)->threads + (warp)->count; t++)            \
        if ((warp)->active >> t->lane & 1)

void valhall_stop(const valhall_machine *m, interp_stop_kind kind, const char *what)
{
    if (!m->inst)
        interp_stop(m->run, kind, "%s", what);
    util_text text = {.arena = interp_arena(m->run)};
    valhall_print(m->inst, &text);
    interp_stop(m->run, kind, "%s, at instruction %u%s: %s", what, m->pc,
                m->is_varying_program ? " of the varying program" : "", util_text_string(&text));
}

void valhall_require(const valhall_machine *m, bool holds, const char *fault)
{
    if (!holds)
        valhall_stop(m, INTERP_STOP_FAULT, fault);
}

static uint64_t special_value(const valhall_machine *m, const valhall_thread *t, unsigned word)
{
    switch (word & ~1u) {
    case VALHALL_ATEST_DATUM: return 0;
    case VALHALL_SAMPLE_POSITIONS: return VALHALL_REGION(VALHALL_IN_SAMPLES);
    case VALHALL_THREAD_STORAGE: return VALHALL_REGION(VALHALL_IN_THREAD);
    case VALHALL_WORKGROUP_STORAGE: return VALHALL_REGION(VALHALL_IN_WORKGROUP);
    case VALHALL_LANE_ID: return t->lane;
    case VALHALL_PROGRAM_COUNTER: return 8 * ((uint64_t)m->pc + 1);
    default: valhall_stop(m, INTERP_STOP_UNSUPPORTED, "a special value that PanVK does not use");
    }
}

uint64_t valhall_source(const valhall_machine *m, const valhall_thread *t, unsigned source)
{
    valhall_src src = m->inst->src[source];
    if (src.kind == VALHALL_IMMEDIATE)
        return valhall_immediates[src.index];
    const uint32_t *words = src.kind == VALHALL_UNIFORM ? m->uniforms : t->reg;
    uint64_t pair = src.kind == VALHALL_SPECIAL
                        ? special_value(m, t, src.index)
                        : words[src.index & ~1] | (uint64_t)words[src.index | 1] << 32;
    return pair >> 32 * (src.index % 2);
}

void valhall_need_helpers(const valhall_machine *m, const valhall_thread *t, uint64_t registers)
{
    valhall_require(m, !t->has_lost_helpers, "needs helper pixels after they have ended");
    valhall_require(m, !(t->skipped & registers), "needs a value that helper pixels skipped");
}

static bool is_aligned(unsigned first, unsigned count)
{
    return count < 2 || (first % 2 == 0 && first + count <= VALHALL_REGISTERS);
}

/* What is wrong with an instruction on any path. */
static void check_statically(const valhall_machine *m, valhall_step *step, unsigned registers)
{
    const valhall_inst *inst = &step->inst;
    bool is_long = inst->type % 4 == VALHALL_64;
    bool aligned = is_aligned(inst->staging, inst->staging_count) &&
                   is_aligned(inst->dst, is_long ? 2 : inst->dst_count);
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        valhall_src src = inst->src[i];
        unsigned words = valhall_source_words(inst, i);
        aligned &= src.kind == VALHALL_IMMEDIATE || src.index % words == 0;
        step->last_uses |= src.is_last ? valhall_span(src.index, words) : 0;
        valhall_require(m, src.kind != VALHALL_UNIFORM || src.index < m->manifest->uniforms.count,
                        "a uniform that the manifest lacks");
    }
    valhall_require(m, aligned, "registers that are not aligned");
    valhall_require(m, valhall_fau_fits(inst), "too many uniforms and constants");
    valhall_require(m, registers > 32 || !((step->reads | step->writes) & VALHALL_EXTRA_REGISTERS),
                    "a register that the manifest does not ask for");
    if (valhall_is_message(inst->op))
        valhall_require(m, (VALHALL_FIELD(m, SLOT) == 7) == (inst->op == VALHALL_BARRIER),
                        "slot 7 is for barriers, and for them alone");
}

static void load_program(valhall_machine *m, const uint8_t *code, size_t size, unsigned registers)
{
    m->length = (uint32_t)valhall_length(code, size);
    m->code = UTIL_NEW(interp_arena(m->run), valhall_step, m->length);
    for (m->pc = 0; m->pc < m->length; m->pc++) {
        valhall_step *step = &m->code[m->pc];
        if (!valhall_decode(valhall_word_at(code, m->pc), &step->inst))
            interp_stop(m->run, INTERP_STOP_UNSUPPORTED, "instruction %u is not known", m->pc);
        m->inst = &step->inst;
        step->reads = valhall_reads(m->inst);
        step->writes = valhall_writes(m->inst);
        step->cost = valhall_cost(m->inst);
        check_statically(m, step, registers);
    }
    m->inst = NULL;
}

static void check_registers(const valhall_machine *m, const valhall_thread *t,
                            const valhall_step *step)
{
    uint64_t awaited = t->awaited[0] | t->awaited[1] | t->awaited[2];
    uint64_t staged = t->staged[0] | t->staged[1] | t->staged[2];
    valhall_require(m, !(step->reads & awaited), "missing wait before a result is read");
    valhall_require(m, !(step->writes & awaited), "missing wait before a result is overwritten");
    valhall_require(m, !(step->reads & t->dead), "reads a register after its last use");
    valhall_require(m, !(step->last_uses & staged), "the last use of a register that is staged");
}

static void commit(const valhall_machine *m, valhall_thread *t, const valhall_step *step,
                   const uint32_t *result)
{
    const valhall_inst *inst = m->inst;
    for (uint64_t left = step->last_uses; left; left &= left - 1)
        t->reg[util_trailing_zeros64(left)] = VALHALL_GARBAGE;
    uint32_t kept = inst->half == VALHALL_LOW_HALF ? 0xffff0000 : inst->half ? 0xffff : 0;
    for (unsigned i = 0; step->writes >> inst->dst >> i & 1; i++)
        t->reg[inst->dst + i] = (t->reg[inst->dst + i] & kept) | (result[i] & ~kept);
    t->dead = (t->dead | step->last_uses) & ~step->writes;
    /* The hardware holds back a write until the messages that stage the register have read it. */
    for (unsigned slot = 0; slot < VALHALL_SLOTS; slot++)
        t->staged[slot] &= ~step->writes;
    bool skips = t->skips_result || (step->reads & t->skipped);
    t->skips_result = false;
    t->skipped = skips ? t->skipped | step->writes : t->skipped & ~step->writes;
    if (valhall_is_message(inst->op) && inst->op != VALHALL_BARRIER) {
        unsigned slot = VALHALL_FIELD(m, SLOT);
        t->awaited[slot] |= step->writes;
        t->staged[slot] |= valhall_span(inst->staging, inst->staging_count);
        t->busy |= 1 << slot;
    }
}

static void follow_flow(valhall_thread *t, unsigned flow)
{
    unsigned slots = valhall_waits(flow);
    for (unsigned slot = 0; slots >> slot && slot < VALHALL_SLOTS; slot++) {
        if (slots >> slot & 1)
            t->awaited[slot] = t->staged[slot] = 0;
    }
    for (unsigned i = 0; slots && i < UTIL_MIN(t->num_accesses, VALHALL_RECENT); i++)
        t->accesses[i].slots &= ~slots;
    t->busy &= ~slots;
    t->waited |= slots;
    t->num_accesses = t->busy ? t->num_accesses : 0;
    t->has_lost_helpers |= flow == VALHALL_END_HELPERS;
    t->is_done = flow == VALHALL_END || (flow == VALHALL_END_HELPERS && t->is_discarded);
}

static bool branches(const valhall_machine *m, const valhall_thread *t)
{
    uint32_t word = (uint32_t)valhall_source(m, t, 0), swizzle = m->inst->src[0].swizzle;
    word = swizzle == VALHALL_H1 ? word >> 16 : swizzle ? word & 0xffff : word;
    return (word == 0) == VALHALL_FIELD(m, IF_ZERO);
}

/* A cube's face reaches the texture unit through a MUX with its coordinate, and through copies. */
static void follow_face(const valhall_inst *inst, valhall_thread *t)
{
    const valhall_src *face = &inst->src[inst->op == VALHALL_MUX];
    if (inst->op == VALHALL_CUBEFACE2_V9)
        t->direction_in[inst->dst] = (t->num_directions - 1) % VALHALL_RECENT;
    else if ((inst->op == VALHALL_MUX || inst->op == VALHALL_MOV) && face->kind == VALHALL_REGISTER)
        t->direction_in[inst->dst] = t->direction_in[face->index];
}

static void execute(valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    const valhall_inst *inst = m->inst;
    t->pc = m->pc + 1;
    switch (inst->op) {
    case VALHALL_NOP: return;
    case VALHALL_BRANCHZ:
        t->pc += branches(m, t) ? (uint32_t)valhall_get_signed(inst, VALHALL_FIELD_DISTANCE) : 0;
        return;
    case VALHALL_BRANCHZI: valhall_stop(m, INTERP_STOP_FAULT, "calls a blend shader unasked");
    case VALHALL_DISCARD:
        valhall_require(m, m->manifest->kills, "a discard that the manifest does not announce");
        valhall_require(m, !t->is_tested, "a discard after ATEST");
        if (!t->is_discarded && (t->is_discarded = valhall_discards(m, t)))
            interp_discard(m->run, t->invocation);
        return;
    case VALHALL_BARRIER:
        valhall_require(m, !t->busy, "missing wait before a barrier");
        valhall_require(m, inst->flow == VALHALL_WAIT_ALL, "missing wait for a barrier");
        return;
    case VALHALL_LD_ATTR:
    case VALHALL_LD_ATTR_IMM: valhall_run_io(m, t, result); return;
    default: break;
    }
    switch (valhall_opcodes[inst->op].unit) {
    case VALHALL_UNIT_LS: valhall_run_memory(m, t, result); break;
    case VALHALL_UNIT_T: valhall_run_texture(m, t, result); break;
    case VALHALL_UNIT_V:
    case VALHALL_UNIT_OTHER: valhall_run_io(m, t, result); break;
    default:
        valhall_compute(m, t, result);
        follow_face(inst, t);
        break;
    }
}

/* Interpolation keeps the sample's position in a register that no instruction names. */
static void check_varying_order(const valhall_machine *m)
{
    bool keeps = !valhall_has_field(m->inst->op, VALHALL_FIELD_UPDATE) ||
                 VALHALL_FIELD(m, UPDATE) == VALHALL_UPDATE_RETRIEVE;
    valhall_require(m, keeps || !m->warp->varying_slots, "missing wait between two varyings");
    m->warp->varying_slots |= 1 << VALHALL_FIELD(m, SLOT);
}

/* All threads read before any writes, as they can see each other's registers. */
static void run_step(valhall_machine *m, const valhall_step *step)
{
    uint32_t results[VALHALL_WARP][8];
    m->inst = &step->inst;
    if (valhall_opcodes[m->inst->op].unit == VALHALL_UNIT_V)
        check_varying_order(m);
    FOR_ACTIVE(m->warp) {
        check_registers(m, t, step);
        memset(results[t->lane], 0xd7, sizeof *results);
        execute(m, t, results[t->lane]);
    }
    FOR_ACTIVE(m->warp) {
        commit(m, t, step, results[t->lane]);
        if (m->inst->flow)
            follow_flow(t, m->inst->flow);
        if (!t->is_discarded && !m->no_perspective)
            interp_count_cycles(m->run, t->invocation, step->cost);
        m->steps++;
    }
    m->warp->varying_slots &= ~valhall_waits(m->inst->flow);
    if (m->steps > interp_launch_of(m->run)->step_limit)
        valhall_stop(m, INTERP_STOP_ASTRAY, "over the limit of steps");
}

/* Mesa leaves the mark off a jump to code that nothing falls into, such as that after a loop. */
static bool leaves_alone(const valhall_machine *m, uint32_t target)
{
    const valhall_inst *before = target - 1 < m->length ? &m->code[target - 1].inst : NULL;
    return target != m->pc + 1 && before && before->op == VALHALL_BRANCHZ &&
           before->src[0].kind == VALHALL_IMMEDIATE;
}

/* Chooses the threads that run next. They are only other ones after .reconverge. */
static uint32_t gather(valhall_machine *m)
{
    valhall_warp *warp = m->warp;
    uint32_t pc = UINT32_MAX, going_on = 0, was_active = warp->active, alive = 0;
    warp->active = 0;
    for (const valhall_thread *t = warp->threads; t < warp->threads + warp->count; t++) {
        alive |= (uint32_t)!t->is_done << t->lane;
        if (t->is_done || t->pc > pc)
            continue;
        warp->active = (t->pc == pc ? warp->active : 0) | 1u << t->lane;
        pc = t->pc;
    }
    was_active &= alive;
    if (!was_active || warp->active == was_active || m->inst->flow == VALHALL_RECONVERGE)
        return pc;
    uint32_t target = warp->threads[util_trailing_zeros32(was_active)].pc;
    for (const valhall_thread *t = warp->threads; t < warp->threads + warp->count; t++)
        going_on |= (uint32_t)(t->pc == target) << t->lane;
    valhall_require(m, !(was_active & ~going_on), "missing .reconverge where threads part");
    valhall_require(m, leaves_alone(m, target), "missing .reconverge where threads wait");
    return pc;
}

/* Returns whether the warp stopped at a barrier, and not at its end. */
static bool run_warp(valhall_machine *m, valhall_warp *warp)
{
    m->warp = warp;
    warp->active = 0;
    for (uint32_t pc = gather(m); warp->active; pc = gather(m)) {
        valhall_require(m, pc < m->length, "the next instruction is outside the code");
        m->pc = pc;
        run_step(m, &m->code[pc]);
        if (m->inst->op == VALHALL_BARRIER)
            return true;
    }
    return false;
}

static valhall_thread *run_group(valhall_machine *m, uint32_t first, uint32_t count)
{
    util_arena *arena = interp_arena(m->run);
    uint32_t num_warps = m->length ? (count + VALHALL_WARP - 1) / VALHALL_WARP : 0;
    valhall_warp *warps = UTIL_NEW(arena, valhall_warp, count / VALHALL_WARP + 1);
    valhall_thread *threads = UTIL_NEW(arena, valhall_thread, count);
    m->workgroup_storage = UTIL_NEW(arena, uint8_t, m->manifest->shared_bytes);
    valhall_fill_uniforms(m, first);
    for (uint32_t i = 0; i < count; i++) {
        valhall_warp *warp = &warps[i / VALHALL_WARP];
        threads[i].invocation = first + i;
        threads[i].lane = warp->count++;
        warp->threads = &threads[i - threads[i].lane];
        valhall_start_thread(m, &threads[i]);
    }
    for (bool at_barrier = true; at_barrier;) {
        at_barrier = false;
        for (uint32_t i = 0; i < num_warps; i++)
            at_barrier |= run_warp(m, &warps[i]);
    }
    m->inst = NULL;
    return threads;
}

/* Each half of the vertices gets its own viewport. Returns the threads of the first. */
static const valhall_thread *run_vertices(valhall_machine *m, uint32_t count)
{
    const valhall_thread *threads = NULL;
    for (uint32_t end = count, first = count / 2; end; end = first, first = 0) {
        threads = run_group(m, first, end - first);
        for (uint32_t i = 0; i < end - first; i++)
            valhall_report_vertex(m, &threads[i]);
    }
    return threads;
}

/* The varying program runs once more, for a fragment shader that wants no perspective. */
static void run_both_programs(valhall_machine *m, const backend_program *p, uint32_t count)
{
    const valhall_thread *positions = run_vertices(m, count);
    m->is_varying_program = true;
    load_program(m, p->varying_code, p->varying_size, m->manifest->varying_registers);
    const valhall_thread *plain = run_vertices(m, count);
    m->no_perspective = m->manifest->writes_memory ? 0 : valhall_smooth_outputs(m->manifest);
    if (m->no_perspective && count)
        valhall_check_no_perspective(m, run_group(m, 0, 1), positions->record, plain->record);
}

void valhall_simulate(void *program, interp_run *run)
{
    const backend_program *p = program;
    const interp_launch *launch = interp_launch_of(run);
    valhall_machine *m = UTIL_NEW(interp_arena(run), valhall_machine, 1);
    m->run = run;
    m->manifest = p->manifest;
    load_program(m, p->code, p->size, m->manifest->registers);
    uint32_t group = m->manifest->stage == LOWER_COMPUTE ? launch->group_size : launch->invocations;
    if (m->manifest->stage == LOWER_VERTEX)
        run_both_programs(m, p, launch->invocations);
    for (uint32_t i = 0; m->manifest->stage != LOWER_VERTEX && i < launch->invocations; i += group)
        run_group(m, i, UTIL_MIN(group, launch->invocations - i));
    interp_count_steps(run, m->steps);
}
