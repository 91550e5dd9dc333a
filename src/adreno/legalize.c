/* Adds what the pipeline needs from the code: nops, (ss), (sy), (jp) and (ul). Then folds runs of
 * like instructions into (rptN). The rules are those of Mesa's ir3_legalize.c and ir3_delay.c:
 *
 * - An ALU result takes a few slots to reach an ALU, and more to reach anything else (gpus.c).
 * - A special function, a local load or a write of a shared register needs (ss) before its register
 *   is touched again, and a texture or any other load needs (sy).
 * - Those units, and stores, read their sources late, so overwriting one needs (ss) too.
 * - The scalar ALU waits for none of its own instructions, if their sizes agree.
 * - A texture instruction reads the sources of its aliases, and not the registers that they name.
 *
 * The state at the start of a stretch only ever grows, so going round loops again comes to an end.
 */
#include "adreno/machine.h"

/* Half registers are the unit. The others follow the general ones, each counted as full. */
#define UNITS (2 * 256)
#define WORDS UTIL_BITSET_WORDS(UNITS)
#define LONG_AGO (-16)
#define SHARED_WORD (2 * A6XX_FIRST_SHARED / 64) /* of a set of units: all the shared ones */

typedef struct pending {
    uint64_t ss[WORDS], sy[WORDS], late_reads[WORDS];
    uint64_t from_scalar_alu[2], read_by_scalar_alu; /* shared units; the first by size */
    /* Flags that any next instruction needs, that a read of a constant needs, and that a write to
     * memory needs. */
    uint64_t forced, for_constants, for_writes;
} pending;

typedef struct boundary {
    pending pending;
    uint8_t recency[2][UNITS]; /* by size: the longer delay less the slots since an ALU wrote it */
    bool is_stale;
} boundary;

typedef struct legalizer {
    a6xx_shader *s;
    boundary *starts;
    a6xx_lines *out;
    /* Of the instruction at hand. */
    bool is_scalar;
    a6xx_operand reads[A6XX_MOST_ALIASES];
    unsigned num_reads;
    pending pending;
    int slot;
    int written[2][UNITS]; /* by size: the slot after the last ALU write */
} legalizer;

typedef struct units {
    unsigned first, end;
    bool half;
} units;

static units units_of(a6xx_operand operand)
{
    if (operand.kind != A6XX_REGISTER || operand.value >= A6XX_NO_REGISTER)
        return (units){0};
    bool half = a6xx_is_half(operand) && operand.value < A6XX_A0;
    unsigned size = half ? 1 : 2;
    unsigned first =
        operand.value * size + (half && a6xx_is_shared(operand) ? A6XX_FIRST_SHARED : 0);
    return (units){first, first + operand.count * size, half};
}

static uint64_t shared_units(units u)
{
    return u.first / 64 == SHARED_WORD ? util_mask(u.end - u.first) << u.first % 64 : 0;
}

static bool any_of(const uint64_t *set, units u)
{
    for (unsigned i = u.first; i < u.end; i++) {
        if (util_bit_test(set, i))
            return true;
    }
    return false;
}

static void add_all(uint64_t *set, units u)
{
    for (unsigned i = u.first; i < u.end; i++)
        util_bit_set(set, i);
}

static unsigned flags_to_read(const legalizer *l, units u)
{
    const pending *p = &l->pending;
    uint64_t scalar = p->from_scalar_alu[!u.half] | (l->is_scalar ? 0 : p->from_scalar_alu[u.half]);
    return (any_of(p->ss, u) || (scalar & shared_units(u)) ? A6XX_SS : 0) |
           (any_of(p->sy, u) ? A6XX_SY : 0);
}

static unsigned flags_to_write(const legalizer *l, a6xx_operand operand)
{
    units u = units_of(operand);
    bool is_unread = any_of(l->pending.late_reads, u) ||
                     (!l->is_scalar && (l->pending.read_by_scalar_alu & shared_units(u)));
    return flags_to_read(l, u) | (is_unread ? A6XX_SS : 0);
}

/* `line` is the instruction, and its aliases stand just before it. */
static void find_reads(legalizer *l, const a6xx_line *line, unsigned aliases)
{
    const a6xx_inst *inst = &line->inst;
    l->is_scalar = a6xx_runs_on_scalar_alu(l->s->gpu, inst);
    l->num_reads = 0;
    for (unsigned i = 0; i < 3; i++) {
        if (!aliases)
            l->reads[l->num_reads++] = inst->src[i];
        for (unsigned lane = 0; aliases && lane < inst->src[i].count; lane++) {
            a6xx_operand read = scalar_lane(inst->src[i], lane);
            const a6xx_line *alias = line - aliases;
            while (alias < line && (uint32_t)alias->inst.offset != read.value)
                alias++;
            l->reads[l->num_reads++] = alias < line ? alias->inst.src[0] : read;
        }
    }
}

static bool writes_global_memory(unsigned op)
{
    return op == A6XX_STIB_B || op == A6XX_ATOMIC_B || op == A6XX_STG || op == A6XX_ATOMIC_G ||
           op == A6XX_FENCE;
}

static a6xx_operand written_lane(const a6xx_inst *inst, unsigned lane)
{
    return a6xx_writes_lane(inst, lane) ? scalar_lane(inst->dst, lane) : (a6xx_operand){0};
}

/* The later parts of what is one operation to the hardware must not wait for the earlier. */
static bool continues_previous(const a6xx_inst *inst)
{
    bool is_fine = inst->op == A6XX_DSXPP || inst->op == A6XX_DSYPP;
    return inst->op == A6XX_SAMGP1 || (is_fine && (inst->flags & A6XX_PROJECTED));
}

static unsigned flags_needed(const legalizer *l, const a6xx_inst *inst)
{
    const pending *p = &l->pending;
    unsigned flags = (unsigned)(p->forced | (writes_global_memory(inst->op) ? p->for_writes : 0));
    if (continues_previous(inst))
        return 0;
    if (inst->op == A6XX_SHPE)
        return A6XX_SS | A6XX_SY;
    for (const a6xx_operand *read = l->reads; read < l->reads + l->num_reads; read++)
        flags |= read->kind == A6XX_CONST ? p->for_constants : flags_to_read(l, units_of(*read));
    if (inst->flags & A6XX_USES_A1)
        flags |= flags_to_read(l, units_of(a6xx_operand_of(A6XX_REGISTER, A6XX_A1, false)));
    for (unsigned lane = 0; lane < inst->dst.count; lane++)
        flags |= flags_to_write(l, written_lane(inst, lane));
    if (inst->op == A6XX_SWZ)
        flags |= flags_to_write(l, inst->src[2]);
    for (uint32_t i = 0; inst->op == A6XX_END && i < l->s->manifest->outputs.count; i++) {
        const a6xx_port *port = &l->s->manifest->outputs.data[i];
        a6xx_operand output =
            a6xx_operand_of(A6XX_REGISTER, port->place, a6xx_type_is_half(port->type));
        output.count = a6xx_lanes_of(port->mask);
        flags |= flags_to_read(l, units_of(output));
    }
    return flags;
}

static int ready_slot(const legalizer *l, units u, int delay)
{
    int slot = 0;
    for (unsigned i = u.first; i < u.end; i++) {
        slot = UTIL_MAX(slot, l->written[u.half][i] + delay);
        slot = UTIL_MAX(slot, l->written[!u.half][i] + l->s->gpu->other_delay);
    }
    return slot;
}

static int special_ready_slot(const legalizer *l, unsigned reg)
{
    return l->written[0][2 * reg] + l->s->gpu->other_delay;
}

static int nops_needed(const legalizer *l, const a6xx_inst *inst)
{
    int slot = inst->flags & A6XX_USES_A1 ? special_ready_slot(l, A6XX_A1) : 0;
    int delay = a6xx_is_alu(inst->op) ? l->s->gpu->alu_delay : l->s->gpu->other_delay;
    for (unsigned i = 0; i < l->num_reads; i++) {
        int slack = i == 2 && a6xx_is(inst->op, A6XX_LATE_ADDEND) ? l->s->gpu->addend_slack : 0;
        slot = UTIL_MAX(slot, ready_slot(l, units_of(l->reads[i]), delay) - slack);
        if (a6xx_is_relative(l->reads[i]))
            slot = UTIL_MAX(slot, special_ready_slot(l, A6XX_A0));
    }
    return UTIL_MAX(slot - l->slot, 0);
}

static a6xx_inst *last_inst(const legalizer *l)
{
    return l->out->count ? &UTIL_LAST(*l->out).inst : NULL;
}

static void put_nops(legalizer *l, int count, unsigned flags, uint32_t loc)
{
    a6xx_inst nop = {.op = A6XX_NOP, .repeat = count - 1, .flags = flags};
    UTIL_PUSH(l->s->arena, *l->out, (a6xx_line){nop, .loc = loc});
    l->slot += count;
}

static bool needs_ss(const a6xx_inst *inst)
{
    bool is_per_wave = a6xx_is_shared(inst->dst) || (inst->flags & A6XX_PER_WAVE);
    return a6xx_is(inst->op, A6XX_WAIT_SS) || (is_per_wave && !a6xx_is(inst->op, A6XX_WAIT_SY));
}

/* Waits out the delay, and returns the flags that the instruction or its first alias must still
 * carry. */
static unsigned put_waits(legalizer *l, const a6xx_line *line, unsigned flags, bool has_aliases)
{
    int nops = nops_needed(l, &line->inst);
    a6xx_inst *last = last_inst(l);
    bool last_is_alu = last && a6xx_is_alu(last->op) && !needs_ss(last);
    /* The tools of Mesa 25.0 lose the nops of an instruction that reads a varying. */
    if (last_is_alu && a6xx_category(last->op) > 1 &&
        (!a6xx_reads_varying(last->op) || l->s->gpu->generation >= 7)) {
        last->nops = UTIL_MIN(nops, 3);
        l->slot += last->nops;
        nops -= last->nops;
    }
    /* Categories 5 and 6 have no (ss) bit, and Mesa 25.0 does not trust that of category 7. */
    unsigned category = a6xx_category(line->inst.op);
    bool has_bit = category < 5 || has_aliases || (category == 7 && l->s->gpu->generation >= 7);
    unsigned early = !has_bit ? flags & A6XX_SS : 0;
    if (nops || (early && !last_is_alu))
        put_nops(l, UTIL_MAX(nops, 1), early, line->loc);
    else if (early)
        last->flags |= early;
    return flags & ~early;
}

static void note_write(legalizer *l, a6xx_operand dst, const a6xx_inst *inst, int slot)
{
    units u = units_of(dst);
    bool waits_ss = needs_ss(inst);
    if (l->is_scalar && a6xx_is_shared(dst))
        l->pending.from_scalar_alu[u.half] |= shared_units(u);
    else if (waits_ss || a6xx_is(inst->op, A6XX_WAIT_SY))
        add_all(waits_ss ? l->pending.ss : l->pending.sy, u);
    for (unsigned i = u.first; i < u.end; i++) {
        if (!a6xx_is_alu(inst->op))
            l->written[0][i] = l->written[1][i] = LONG_AGO;
        else if (!waits_ss)
            l->written[u.half][i] = slot;
    }
}

static void note_effects(legalizer *l, const a6xx_inst *inst)
{
    l->slot += a6xx_fills_delay(inst->op) && !l->is_scalar;
    for (unsigned lane = 0; lane < inst->dst.count; lane++)
        note_write(l, written_lane(inst, lane), inst, l->slot);
    if (inst->op == A6XX_SWZ)
        note_write(l, inst->src[2], inst, l->slot + 1);
    l->slot += inst->repeat;
    for (unsigned i = 0; i < l->num_reads && l->is_scalar; i++)
        l->pending.read_by_scalar_alu |= shared_units(units_of(l->reads[i]));
    if (!l->is_scalar && (a6xx_category(inst->op) >= 4 || a6xx_is_shared(inst->dst))) {
        for (unsigned i = 0; i < l->num_reads; i++)
            add_all(l->pending.late_reads, units_of(l->reads[i]));
        if (inst->flags & A6XX_USES_A1)
            add_all(l->pending.late_reads,
                    units_of(a6xx_operand_of(A6XX_REGISTER, A6XX_A1, false)));
    }
    l->pending.forced = a6xx_form_of(inst->op) == A6XX_FORM_BARRIER ? A6XX_SS | A6XX_SY : 0;
    l->pending.for_writes |= inst->flags & A6XX_BEFORE_WRITES ? A6XX_SY : 0;
    if (l->s->gpu->loads_own_constants)
        l->pending.for_constants |= inst->op == A6XX_LDC_K                          ? A6XX_SY
                                    : inst->op == A6XX_STC || inst->op == A6XX_STSC ? A6XX_SS
                                                                                    : 0;
}

static void note_waits(pending *p, unsigned flags)
{
    if (flags & A6XX_SS) {
        memset(p->ss, 0, sizeof p->ss);
        memset(p->late_reads, 0, sizeof p->late_reads);
        p->from_scalar_alu[0] = p->from_scalar_alu[1] = p->read_by_scalar_alu = 0;
    }
    p->for_constants &= ~flags;
    p->for_writes &= ~flags;
    if (flags & A6XX_SY)
        memset(p->sy, 0, sizeof p->sy);
}

/* Returns the bits that are new. */
static uint64_t grow(uint64_t *to, uint64_t from)
{
    uint64_t added = from & ~*to;
    *to |= from;
    return added;
}

static void flow_into(legalizer *l, uint32_t stretch)
{
    boundary *start = &l->starts[stretch];
    const pending *from = &l->pending;
    pending *to = &start->pending;
    uint64_t grown = grow(&to->forced, from->forced) | grow(&to->for_writes, from->for_writes) |
                     grow(&to->read_by_scalar_alu, from->read_by_scalar_alu);
    for (size_t i = 0; i < WORDS; i++)
        grown |= grow(&to->ss[i], from->ss[i]) | grow(&to->sy[i], from->sy[i]) |
                 grow(&to->late_reads[i], from->late_reads[i]);
    for (unsigned half = 0; half < 2; half++)
        grown |= grow(&to->from_scalar_alu[half], from->from_scalar_alu[half]);
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < UNITS; i++) {
            int recency = l->written[half][i] + l->s->gpu->other_delay - l->slot;
            grown |= recency > start->recency[half][i];
            start->recency[half][i] = UTIL_MAX(recency, start->recency[half][i]);
        }
    }
    start->is_stale |= grown != 0;
}

static unsigned aliases_from(const a6xx_line *first)
{
    return first->inst.op == A6XX_ALIAS_TEX ? first->inst.size + 1u : 0;
}

static void legalize_stretch(legalizer *l, const a6xx_stretches *stretches, uint32_t index)
{
    boundary *start = &l->starts[index];
    const a6xx_lines *lines = &stretches->data[index];
    start->is_stale = false;
    l->out->count = l->slot = 0;
    l->pending = start->pending;
    /* The wave may come from another path, which has just used a subgroup operation's registers. */
    if (index > A6XX_MAIN_BLOCK)
        add_all(l->pending.ss, units_of((a6xx_operand){A6XX_FIRST_TEMPORARY, A6XX_REGISTER, 0, 4}));
    for (unsigned half = 0; half < 2; half++) {
        for (unsigned i = 0; i < UNITS; i++)
            l->written[half][i] = start->recency[half][i] - l->s->gpu->other_delay;
    }
    for (uint32_t i = 0; i < lines->count; i++) {
        unsigned aliases = aliases_from(&lines->data[i]);
        a6xx_line line = lines->data[i + aliases];
        find_reads(l, &lines->data[i + aliases], aliases);
        unsigned flags = flags_needed(l, &line.inst), carried = put_waits(l, &line, flags, aliases);
        for (; aliases; aliases--, carried &= ~A6XX_SS) {
            UTIL_PUSH(l->s->arena, *l->out, lines->data[i++]);
            UTIL_LAST(*l->out).inst.flags |= carried & A6XX_SS;
        }
        line.inst.flags |= carried;
        note_waits(&l->pending, flags);
        UTIL_PUSH(l->s->arena, *l->out, line);
        note_effects(l, &line.inst);
        if (line.inst.op == A6XX_RESINFO_B) {
            put_nops(l, 1, A6XX_SS, line.loc);
            note_waits(&l->pending, A6XX_SS);
        } else if (a6xx_is(line.inst.op, A6XX_JUMPS)) {
            flow_into(l, (uint32_t)line.inst.offset);
        }
    }
    if (index + 1 < stretches->count && !(lines->count && UTIL_LAST(*lines).inst.op == A6XX_JUMP))
        flow_into(l, index + 1);
}

static void mark_last_address_uses(const a6xx_lines *lines)
{
    bool is_needed_later = false;
    for (uint32_t i = lines->count; i-- > 0;) {
        a6xx_inst *inst = &lines->data[i].inst;
        if (inst->dst.kind == A6XX_REGISTER && inst->dst.value == A6XX_A0) {
            is_needed_later = false;
        } else if (a6xx_is_relative(inst->src[0]) && !is_needed_later) {
            inst->flags |= A6XX_UL;
            is_needed_later = true;
        }
    }
}

/* Whether a source stays or steps on, as the run's does, and reads nothing that the run writes. */
static bool continues_source(const a6xx_inst *run, a6xx_operand *first, a6xx_operand next)
{
    bool can_step = first->kind == A6XX_REGISTER || first->kind == A6XX_CONST ||
                    (first->kind == A6XX_IMMEDIATE && run->op == A6XX_BARY_F);
    if (first->kind != next.kind || (first->flags & ~A6XX_ADVANCES) != next.flags ||
        a6xx_is_relative(next) || a6xx_is_shared(next))
        return false;
    units read = units_of(next), from = units_of(run->dst);
    if (read.end > from.first &&
        read.first < from.first + (from.end - from.first) * (run->repeat + 1u))
        return false;
    if (!run->repeat && can_step && next.value == first->value + 1)
        first->flags |= A6XX_ADVANCES;
    return next.value == first->value + (first->flags & A6XX_ADVANCES ? run->repeat + 1u : 0);
}

/* Mesa never repeats rcp (ir3_compiler_nir.c). */
static bool try_repeat(a6xx_inst *run, const a6xx_inst *next)
{
    const unsigned at_start = A6XX_SS | A6XX_SY;
    unsigned category = a6xx_category(run->op);
    if (category < 1 || category > 4 || run->op != next->op || run->op == A6XX_SWZ ||
        run->op == A6XX_MOVMSK || run->op == A6XX_RCP || run->repeat == 3 || run->nops ||
        next->nops || (run->flags & ~at_start) != next->flags || run->mode != next->mode ||
        run->type != next->type || run->src_type != next->src_type ||
        run->dst.flags != next->dst.flags || next->dst.value >= A6XX_GENERAL_REGISTERS ||
        next->dst.value != run->dst.value + run->repeat + 1)
        return false;
    a6xx_inst longer = *run;
    for (unsigned i = 0; i < a6xx_opcodes[run->op].num_sources; i++) {
        if (!continues_source(run, &longer.src[i], next->src[i]))
            return false;
    }
    longer.repeat++;
    *run = longer;
    return true;
}

/* Pads the code if these aliases and their texture instruction would cross a line of the
 * instruction cache. Nops that the instruction before them holds can do that for nothing. */
static void align_aliases(a6xx_shader *s, a6xx_lines *code, const a6xx_line *first, bool may_unfold)
{
    if (code->count % A6XX_LINE_INSTRUCTIONS + aliases_from(first) < A6XX_LINE_INSTRUCTIONS)
        return;
    for (uint32_t before = code->count - 1; code->count % A6XX_LINE_INSTRUCTIONS;) {
        a6xx_inst *holder = &code->data[before].inst;
        uint8_t *held = holder->op == A6XX_NOP ? &holder->repeat : &holder->nops;
        *held -= may_unfold && *held;
        UTIL_PUSH(s->arena, *code, (a6xx_line){{.op = A6XX_NOP}, .loc = first->loc});
    }
}

static a6xx_lines join_stretches(a6xx_shader *s, const a6xx_lines *parts, uint32_t count)
{
    a6xx_lines code = {0};
    uint32_t *starts = UTIL_NEW_RAW(s->scratch, uint32_t, count), total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += parts[i].count;
    UTIL_RESERVE(s->arena, code, total);
    for (uint32_t i = 0; i < count; i++) {
        starts[i] = code.count;
        mark_last_address_uses(&parts[i]);
        for (uint32_t j = 0; j < parts[i].count; j++) {
            const a6xx_line *line = &parts[i].data[j];
            if (line->inst.op == A6XX_ALIAS_TEX && (!j || line[-1].inst.op != A6XX_ALIAS_TEX))
                align_aliases(s, &code, line, j > 0);
            if (!j || !try_repeat(&UTIL_LAST(code).inst, &line->inst))
                UTIL_PUSH(s->arena, code, *line);
        }
        for (uint32_t at = starts[i]; at < code.count; at++)
            code.data[at].stretch = i;
    }
    /* Invocations wait at the target of a branch forward, and just after a branch back. */
    for (uint32_t i = 0; i < code.count; i++) {
        a6xx_inst *inst = &code.data[i].inst;
        if (!a6xx_is(inst->op, A6XX_JUMPS))
            continue;
        uint32_t target = starts[inst->offset];
        inst->offset = (int32_t)(target - i);
        if (target > i || inst->op != A6XX_JUMP)
            code.data[target > i ? target : i + 1].inst.flags |= A6XX_JP;
    }
    return code;
}

a6xx_lines a6xx_legalize(a6xx_shader *s, const a6xx_stretches *stretches)
{
    util_arena_mark mark = util_arena_save(s->scratch);
    a6xx_lines *parts = UTIL_NEW(s->scratch, a6xx_lines, stretches->count);
    legalizer l = {.s = s, .starts = UTIL_NEW(s->scratch, boundary, stretches->count)};
    for (uint32_t i = 0; i < stretches->count; i++)
        l.starts[i].is_stale = true;
    for (uint32_t i = 0; i < s->manifest->prefetches.count; i++) {
        const a6xx_prefetch *p = &s->manifest->prefetches.data[i];
        for (unsigned lane = 0; lane < 4; lane++) {
            a6xx_operand reg =
                a6xx_operand_of(A6XX_REGISTER, p->place + lane, a6xx_type_is_half(p->type));
            add_all(l.starts[0].pending.sy, p->mask >> lane & 1 ? units_of(reg) : (units){0});
        }
    }
    for (bool again = true; again;) {
        again = false;
        for (uint32_t i = 0; i < stretches->count; i++) {
            if (l.starts[i].is_stale) {
                l.out = &parts[i];
                UTIL_RESERVE(s->arena, parts[i], stretches->data[i].count * 5 / 4);
                legalize_stretch(&l, stretches, i);
                again = true;
            }
        }
    }
    a6xx_lines code = join_stretches(s, parts, stretches->count);
    util_arena_rewind(s->scratch, mark);
    return code;
}
