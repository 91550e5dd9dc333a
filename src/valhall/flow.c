/* Dependency slots and waits, the end of the helper threads, and last uses. The rules are those of
 * Mesa's va_insert_flow.c and va_mark_last.c. A flow acts after its instruction, so a wait goes on
 * the one before, or on a NOP. Nothing is in flight round a loop, so one sweep finds all. */
#include "valhall/machine.h"

enum {
    ALL_SLOTS = (1 << VALHALL_SLOTS) - 1,
    MEMORY = SCALAR_FIXED_REGISTERS - 1,
    FENCED = SCALAR_MEMORY_GLOBAL | SCALAR_MEMORY_SHARED,
    INTERPOLATOR = SCALAR_FIXED_REGISTERS /* its hidden state, which each varying load overwrites */
};

/* What the messages of a slot have yet to do. */
typedef struct slot {
    uint64_t results, staged;
    uint8_t reads, writes;
} slot;

typedef struct step {
    slot *arriving;        /* over the branches to it, so far */
    uint32_t from, next;   /* 1 + the first of those branches; and of a branch, the next */
    uint64_t staged, live; /* before it */
    uint8_t before, after; /* the slots to wait for in a NOP, and in the instruction */
} step;

typedef struct flow {
    valhall_program *p;
    valhall_line *lines;
    step *steps;
    uint32_t count;
    slot slots[VALHALL_SLOTS];
    unsigned turn;
} flow;

static bool is_jump(const valhall_inst *inst)
{
    return inst->op == VALHALL_BRANCHZ && inst->src[0].kind == VALHALL_IMMEDIATE &&
           !inst->src[0].index && valhall_get(inst, VALHALL_FIELD_IF_ZERO);
}

/* A blend shader also reads the second source. */
static uint64_t reads_of(const valhall_line *line)
{
    bool is_dual = line->inst.op == VALHALL_BLEND && valhall_inst_of(line->node)->staging_count > 4;
    return valhall_reads(&line->inst) | (is_dual ? 0xf0 : 0);
}

static slot effects_of(const flow *f, const valhall_line *line)
{
    const valhall_inst *inst = &line->inst;
    slot e = {valhall_writes(inst), valhall_span(inst->staging, inst->staging_count), 0, 0};
    if (valhall_opcodes[inst->op].unit == VALHALL_UNIT_V)
        e.writes = INTERPOLATOR;
    if (valhall_opcodes[inst->op].unit != VALHALL_UNIT_LS)
        return e;
    e.reads = line->node->reads & MEMORY;
    e.writes = line->node->writes & MEMORY;
    if (f->p->shader->has_fence && ((e.reads | e.writes) & FENCED))
        e.writes = FENCED;
    return e;
}

static unsigned slots_awaited(const flow *f, uint32_t at, slot effects)
{
    const valhall_line *line = &f->lines[at];
    unsigned op = line->inst.op, mask = 0;
    if (op == VALHALL_ATEST || op == VALHALL_ZS_EMIT || op == VALHALL_BLEND)
        return valhall_waits(op == VALHALL_BLEND ? VALHALL_WAIT_ALL : VALHALL_WAIT_0126);
    bool drains = op == VALHALL_BARRIER || (op == VALHALL_BRANCHZ && line->target <= at);
    uint64_t touched = reads_of(line) | effects.results;
    /* The interpolator is the quad's, and its other threads may take another path. */
    effects.writes |= op == VALHALL_BRANCHZ ? INTERPOLATOR : 0;
    for (unsigned i = 0; i < VALHALL_SLOTS; i++) {
        const slot *s = &f->slots[i];
        if ((s->results & touched) || (s->writes & (effects.reads | effects.writes)) ||
            (s->reads & effects.writes) || (drains && (s->results || s->staged || s->writes)))
            mask |= 1u << i;
    }
    return mask;
}

/* Whether the line before this one can wait for it. */
static bool follows_free_line(const flow *f, uint32_t at)
{
    return at && !f->lines[at].is_target && !f->lines[at - 1].inst.flow &&
           f->lines[at - 1].inst.op != VALHALL_BRANCHZI;
}

/* Tests, or else makes, a wait before the last line of each way into this one. */
static bool wait_on_the_way(flow *f, uint32_t at, unsigned mask, bool makes)
{
    bool falls = at && !is_jump(&f->lines[at - 1].inst);
    for (uint32_t end = falls ? at : f->steps[at].from; end;) {
        if (valhall_is_message(f->lines[end - 1].inst.op) || !follows_free_line(f, end - 1))
            return false;
        f->steps[end - 2].after |= makes ? mask : 0;
        end = falls ? f->steps[at].from : f->steps[end - 1].next;
        falls = false;
    }
    return at && mask <= ALL_SLOTS;
}

static void clear_slots(flow *f, unsigned mask)
{
    for (unsigned i = 0; i < VALHALL_SLOTS; i++)
        f->slots[i] = mask >> i & 1 ? (slot){0} : f->slots[i];
}

static void join(slot *into, const slot *from, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        into[i] = (slot){into[i].results | from[i].results, into[i].staged | from[i].staged,
                         into[i].reads | from[i].reads, into[i].writes | from[i].writes};
}

/* Slots take turns, but one that owes no result comes first. ATEST and ZS_EMIT need the first. */
static void start_message(flow *f, uint32_t at, slot effects)
{
    valhall_inst *inst = &f->lines[at].inst;
    if (inst->op == VALHALL_BARRIER || inst->op == VALHALL_ATEST) {
        f->steps[at].after = inst->op == VALHALL_ATEST ? 1 : valhall_waits(VALHALL_WAIT_ALL);
        return;
    }
    f->turn = inst->op == VALHALL_ZS_EMIT ? 0 : f->turn; /* all are free by now */
    for (unsigned tried = 0; tried < VALHALL_SLOTS && f->slots[f->turn].results; tried++)
        f->turn = (f->turn + 1) % VALHALL_SLOTS;
    valhall_set(inst, VALHALL_FIELD_SLOT, f->turn);
    join(&f->slots[f->turn], &effects, 1);
    f->turn = (f->turn + 1) % VALHALL_SLOTS;
}

static void add_waits(flow *f, uint32_t at)
{
    const valhall_line *line = &f->lines[at];
    step *here = &f->steps[at];
    if (here->arriving)
        join(f->slots, here->arriving, VALHALL_SLOTS);
    slot effects = effects_of(f, line);
    unsigned mask = slots_awaited(f, at, effects);
    if (mask && follows_free_line(f, at))
        f->steps[at - 1].after |= mask;
    else if (mask && wait_on_the_way(f, at, mask, false))
        wait_on_the_way(f, at, mask, true);
    else
        here->before = (uint8_t)mask;
    clear_slots(f, mask);
    if (valhall_is_message(line->inst.op))
        start_message(f, at, effects);
    for (unsigned i = 0; i < VALHALL_SLOTS; i++)
        here->staged |= f->slots[i].staged;
    if (line->inst.op == VALHALL_BRANCHZ && line->target > at) {
        step *there = &f->steps[line->target];
        if (!there->arriving)
            there->arriving = UTIL_NEW(f->p->core.scratch, slot, VALHALL_SLOTS);
        join(there->arriving, f->slots, VALHALL_SLOTS);
        here->next = there->from;
        there->from = at + 1;
    }
    if (is_jump(&line->inst))
        clear_slots(f, ALL_SLOTS);
}

/* Helpers end at the first free instruction that all of them reach, once none needs them. */
static void end_helpers(flow *f)
{
    uint32_t needed = 0, skipped = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        const valhall_line *line = &f->lines[i];
        if (valhall_needs_helpers(&line->inst) ||
            (line->inst.op == VALHALL_BRANCHZ && line->target < needed && line->target <= i))
            needed = i + 1;
    }
    for (uint32_t i = 0; i < f->count && f->lines[i].inst.op != VALHALL_ATEST; i++) {
        valhall_line *line = &f->lines[i];
        skipped = UTIL_MAX(skipped, line->target);
        if (i + 1 >= needed && i >= skipped && !line->inst.flow && !f->steps[i].after) {
            line->inst.flow = VALHALL_END_HELPERS;
            return;
        }
    }
}

static uint64_t live_after(const flow *f, uint32_t at)
{
    const valhall_line *line = &f->lines[at];
    return (line->inst.op == VALHALL_BRANCHZ ? f->steps[line->target].live : 0) |
           (is_jump(&line->inst) ? 0 : f->steps[at + 1].live);
}

/* A register that a message in flight has staged gets no mark, nor does what a blend shader reads.
 */
static void mark_last_uses(flow *f)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = f->count; i-- > 0;) {
            uint64_t live =
                (live_after(f, i) & ~valhall_writes(&f->lines[i].inst)) | reads_of(&f->lines[i]);
            changed |= f->lines[i].is_target && live != f->steps[i].live;
            f->steps[i].live = live;
        }
    }
    for (uint32_t i = 0; i < f->count; i++) {
        valhall_inst *inst = &f->lines[i].inst;
        uint64_t kept = (live_after(f, i) & ~valhall_writes(inst)) | f->steps[i].staged;
        for (unsigned k = 0; k < valhall_opcodes[inst->op].num_sources; k++)
            inst->src[k].is_last =
                inst->src[k].kind == VALHALL_REGISTER && inst->op != VALHALL_BLEND &&
                !(kept & valhall_span(inst->src[k].index, valhall_operands_of(inst, k)));
    }
}

static uint8_t wait_flow(unsigned mask)
{
    return mask <= ALL_SLOTS              ? (uint8_t)mask
           : mask >> VALHALL_BARRIER_SLOT ? VALHALL_WAIT_ALL
                                          : VALHALL_WAIT_0126;
}

static valhall_lines with_nops(flow *f)
{
    valhall_lines code = {0};
    uint32_t *starts = UTIL_NEW_RAW(f->p->core.scratch, uint32_t, f->count);
    UTIL_RESERVE(f->p->core.arena, code, f->count + f->count / 8);
    for (uint32_t i = 0; i < f->count; i++) {
        valhall_line line = f->lines[i];
        starts[i] = code.count;
        if (f->steps[i].before)
            UTIL_PUSH(f->p->core.arena, code,
                      (valhall_line){{.flow = wait_flow(f->steps[i].before)},
                                     .loc = line.loc,
                                     .origin = line.origin});
        line.inst.flow = line.inst.flow ? line.inst.flow : wait_flow(f->steps[i].after);
        UTIL_PUSH(f->p->core.arena, code, line);
    }
    for (uint32_t i = 0; i < code.count; i++) {
        if (code.data[i].inst.op == VALHALL_BRANCHZ) {
            code.data[i].target = starts[code.data[i].target];
            valhall_set(&code.data[i].inst, VALHALL_FIELD_DISTANCE, code.data[i].target - i - 1);
        }
    }
    return code;
}

valhall_lines valhall_add_flow(valhall_program *p, valhall_lines code)
{
    util_arena_mark start = util_arena_save(p->core.scratch);
    flow f = {p, code.data, UTIL_NEW(p->core.scratch, step, code.count + 1), .count = code.count};
    for (uint32_t i = 0; i < code.count; i++)
        add_waits(&f, i);
    if (p->shader->source->stage == LOWER_FRAGMENT)
        end_helpers(&f);
    mark_last_uses(&f);
    code = with_nops(&f);
    util_arena_rewind(p->core.scratch, start);
    return code;
}
