/* What each instruction costs: its issue slots, and the wait for its result. The latencies are
 * those of `sstall` and `systall`, but a wait counts in whichever block it comes. */
#include "adreno/costs.h"

enum {
    UNIT_ALU,
    UNIT_SFU,
    UNIT_TEXTURE,
    UNIT_MEMORY
};

const backend_cost_model a6xx_cost_model = {.cycle = "issue slots and stalls of one wave",
                                            .units = {"alu", "sfu", "tex", "ldst"},
                                            .pipes = {1, 1, 1, 1},
                                            .registers = "vec4 registers",
                                            .waves = "waves",
                                            .cells_per_register = 8};

/* A queue of results is known by its place here. */
static const unsigned wait_flags[] = {A6XX_SS, A6XX_SY};

static unsigned queue_of(const a6xx_inst *inst)
{
    return a6xx_is(inst->op, A6XX_WAIT_SY) || inst->op == A6XX_ATOMIC_L;
}

static unsigned latency_of(const a6xx_inst *inst, const a6xx_manifest *manifest)
{
    return a6xx_soft_latency(inst, inst->dst, manifest->stage);
}

static unsigned slots_of(const a6xx_inst *inst)
{
    return 1u + inst->repeat + inst->nops;
}

unsigned a6xx_tick(a6xx_clock *clock, const a6xx_inst *inst, const a6xx_manifest *manifest)
{
    unsigned slots = slots_of(inst), stalls = 0, latency = latency_of(inst, manifest);
    for (unsigned queue = 0; queue < 2; queue++) {
        unsigned *owed = &clock->owed[queue];
        bool waits = inst->flags & wait_flags[queue];
        stalls += waits ? *owed : 0;
        *owed -= waits ? *owed : UTIL_MIN(*owed, slots);
    }
    if (latency)
        clock->owed[queue_of(inst)] = latency;
    return slots + stalls;
}

static unsigned unit_of(const a6xx_inst *inst)
{
    unsigned category = a6xx_category(inst->op);
    return category == 4   ? UNIT_SFU
           : category == 5 ? UNIT_TEXTURE
           : category == 6 ? UNIT_MEMORY
                           : UNIT_ALU;
}

static unsigned spill_of(const a6xx_line *line)
{
    return !line->is_spill             ? BACKEND_NO_SPILL
           : line->inst.op == A6XX_LDP ? BACKEND_SPILL_LOAD
                                       : BACKEND_SPILL_STORE;
}

/* The wait for the result of the instruction at `at`, on the way that takes only the branches back.
 * -1 if a later result takes its place first. */
static int stall_after(const a6xx_shader *s, const a6xx_lines *code, uint32_t at)
{
    const a6xx_inst *inst = &code->data[at].inst;
    unsigned queue = queue_of(inst);
    for (int owed = (int)latency_of(inst, s->manifest); owed > 0; owed -= (int)slots_of(inst)) {
        bool jumps = a6xx_is(inst->op, A6XX_JUMPS) && (inst->op == A6XX_JUMP || inst->offset <= 0);
        at += jumps ? (uint32_t)inst->offset : 1;
        if (at >= code->count)
            break;
        inst = &code->data[at].inst;
        if (inst->flags & wait_flags[queue])
            return owed;
        if (queue_of(inst) == queue && latency_of(inst, s->manifest))
            return -1;
    }
    return 0;
}

/* Results that are in flight together share the wait for the last. */
static void charge_waits(const a6xx_shader *s, const a6xx_lines *code, backend_account *account)
{
    UTIL_VEC(backend_charge *) in_flight[2] = {0};
    for (backend_charge *c = account->charges.data; c < UTIL_END(account->charges); c++) {
        const a6xx_inst *inst = &code->data[c->instruction].inst;
        if (!latency_of(inst, s->manifest))
            continue;
        unsigned queue = queue_of(inst);
        if (in_flight[queue].count && in_flight[queue].data[0]->origin != c->origin)
            in_flight[queue].count = 0;
        UTIL_PUSH(s->arena, in_flight[queue], c);
        int stall = stall_after(s, code, c->instruction);
        if (stall < 0)
            continue;
        IR_FOR_EACH(backend_charge, sharer, in_flight[queue])
            sharer->cycles += (double)stall / in_flight[queue].count;
        in_flight[queue].count = 0;
    }
}

static void add_registers(uint64_t *cells, a6xx_operand operand, unsigned lane, unsigned count)
{
    unsigned size = a6xx_is_half(operand) ? 1 : 2;
    if (operand.kind == A6XX_REGISTER && operand.value < A6XX_GENERAL_REGISTERS)
        backend_add_cells(cells, size * (operand.value + lane), size * count);
}

static void note_registers(const a6xx_manifest *m, const a6xx_inst *inst, backend_instruction *to)
{
    bool is_swap = inst->op == A6XX_SWZ;
    for (unsigned i = 0; i < 3; i++) {
        a6xx_operand src = inst->src[i];
        add_registers(is_swap && i == 2 ? to->writes : to->reads, src, 0,
                      src.count + (src.flags & A6XX_ADVANCES ? inst->repeat : 0u));
    }
    for (unsigned lane = 0; lane < inst->dst.count + (is_swap ? 0u : inst->repeat); lane++)
        add_registers(to->writes, inst->dst, lane, a6xx_writes_lane(inst, lane));
    for (uint32_t i = 0; inst->op == A6XX_END && i < m->outputs.count; i++) {
        const a6xx_port *port = &m->outputs.data[i];
        a6xx_operand output =
            a6xx_operand_of(A6XX_REGISTER, port->place, a6xx_type_is_half(port->type));
        for (unsigned lane = 0; lane < 4; lane++)
            add_registers(to->reads, output, lane, port->mask >> lane & 1);
    }
}

/* An alias reads its source, so its texture instruction does not read the register that it names.
 */
static void drop_aliased_reads(const a6xx_lines *code, uint32_t at, backend_instruction *to)
{
    if (code->data[at].inst.op == A6XX_ALIAS_TEX)
        return;
    while (at-- > 0 && code->data[at].inst.op == A6XX_ALIAS_TEX) {
        for (unsigned half = 0; half < 2; half++)
            util_bit_clear(to->reads, 2 * (size_t)code->data[at].inst.offset + half);
    }
}

static void list_instructions(const a6xx_shader *s, const a6xx_lines *code,
                              backend_account *account)
{
    for (uint32_t i = 0; i < code->count; i++) {
        const a6xx_inst *inst = &code->data[i].inst;
        util_text text = {.arena = s->arena};
        a6xx_print(s->gpu, inst, i, &text);
        backend_instruction listed = {
            util_text_string(&text), code->data[i].loc,
            .target = a6xx_is(inst->op, A6XX_JUMPS) ? i + (uint32_t)inst->offset : LOWER_NONE,
            .stops = inst->op == A6XX_JUMP || inst->op == A6XX_END};
        note_registers(s->manifest, inst, &listed);
        drop_aliased_reads(code, i, &listed);
        UTIL_PUSH(s->arena, account->instructions, listed);
    }
}

/* Waves of 64 and of 128 compare by their invocations. */
static void find_more_waves(const a6xx_shader *s, backend_account *account)
{
    const a6xx_manifest *m = s->manifest;
    unsigned invocations = account->waves * m->wave_size;
    for (unsigned fewer = 1; fewer < m->registers; fewer++) {
        if (a6xx_waves(s, fewer) * a6xx_wave_size(s, fewer) > invocations) {
            account->fewer_registers = fewer;
            account->more_waves = a6xx_waves(s, fewer);
            account->more_wave_size = a6xx_wave_size(s, fewer);
        }
    }
}

backend_account a6xx_account(const a6xx_shader *s, const a6xx_lines *code,
                             const backend_options *options)
{
    const a6xx_manifest *m = s->manifest;
    backend_account account = {
        .registers = m->registers, .waves = a6xx_waves(s, m->registers), .wave_size = m->wave_size};
    find_more_waves(s, &account);
    UTIL_RESERVE(s->arena, account.charges, code->count);
    bool in_preamble = false;
    for (uint32_t i = 0; i < code->count; i++) {
        const a6xx_line *line = &code->data[i];
        const a6xx_block *block =
            s->core.blocks.data[UTIL_MIN(line->stretch, s->core.blocks.count - 1)];
        in_preamble |= line->inst.op == A6XX_SHPS;
        if (!in_preamble)
            account.charges.data[account.charges.count++] = (backend_charge){i,
                                                                             block->origin,
                                                                             line->loc,
                                                                             unit_of(&line->inst),
                                                                             spill_of(line),
                                                                             slots_of(&line->inst)};
        in_preamble &= line->inst.op != A6XX_SHPE;
    }
    charge_waits(s, code, &account);
    if (options->wants_explanation)
        list_instructions(s, code, &account);
    return account;
}
