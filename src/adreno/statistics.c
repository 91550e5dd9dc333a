/* What a shader costs. The counting and the occupancy follow ir3_collect_info in Mesa's ir3.c, the
 * latencies its ir3.h, and the sizes that all our GPUs share the figures that Mesa prints. */
#include "adreno/statistics.h"

enum {
    FILE_REGISTERS = 96, /* vec4 registers for each of 64 invocations, in each half of a core */
    MOST_WAVES = 16,
    BRANCH_STACK = 64,
    LOCAL_BYTES = 32 * 1024
};

static unsigned workgroup_size(const a6xx_manifest *m)
{
    return m->workgroup_x * m->workgroup_y * m->workgroup_z;
}

unsigned a6xx_wave_size(const a6xx_shader *s, unsigned registers)
{
    const a6xx_manifest *m = s->manifest;
    bool must = m->uses_subgroups || workgroup_size(m) > 64 * MOST_WAVES;
    bool pays = (m->stage == LOWER_FRAGMENT || workgroup_size(m) > 64) &&
                registers <= s->gpu->most_doubled_registers;
    bool can = m->stage != LOWER_VERTEX && 2 * registers <= FILE_REGISTERS &&
               m->branch_stack <= BRANCH_STACK;
    return can && (must || pays) ? 128 : 64;
}

unsigned a6xx_waves(const a6xx_shader *s, unsigned registers)
{
    const a6xx_manifest *m = s->manifest;
    unsigned size = a6xx_wave_size(s, registers), per_entry = s->gpu->waits_per_stack_entry;
    unsigned pairs = UTIL_MIN(MOST_WAVES / 2, FILE_REGISTERS / UTIL_MAX(registers * size / 64, 1));
    /* A wave cannot wait at more places than it has invocations. */
    unsigned entries = (UTIL_MIN(m->branch_stack, size) + per_entry - 1) / per_entry;
    if (entries)
        pairs = UTIL_MIN(pairs, BRANCH_STACK / entries);
    if (m->shared_bytes) {
        unsigned workgroups = LOCAL_BYTES / ((m->shared_bytes + 1023) / 1024 * 1024);
        pairs = UTIL_MIN(pairs, workgroups * ((workgroup_size(m) + 2 * size - 1) / (2 * size)));
    }
    return 2 * pairs;
}

unsigned a6xx_soft_latency(const a6xx_inst *inst, a6xx_operand dst, lower_stage stage)
{
    static const uint8_t texture[2][4] = {{51, 53, 62, 64}, {29, 30, 38, 39}};
    if (a6xx_form_of(inst->op) == A6XX_FORM_SFU || inst->op == A6XX_LDL ||
        inst->op == A6XX_GETFIBERID)
        return 10;
    if (!a6xx_is(inst->op, A6XX_WAIT_SY) && inst->op != A6XX_ATOMIC_L)
        return a6xx_is_shared(dst) || (inst->flags & A6XX_PER_WAVE) || inst->op == A6XX_SHFL ? 6
                                                                                             : 0;
    /* A wave of 128 takes two cycles over most instructions, so half as many fit in a wait. */
    bool doubled = stage != LOWER_VERTEX;
    unsigned lanes = inst->mask ? a6xx_lanes_of(inst->mask) : UTIL_MAX(inst->size, 1);
    if (inst->mask)
        return texture[doubled][lanes - 1];
    if (inst->op == A6XX_LDC)
        return doubled ? (21 + 8 * lanes) / 2 : 18 + 4 * lanes;
    return doubled ? (172 + lanes) / 2 : 109 + lanes;
}

static void count_kind(const a6xx_inst *inst, uint64_t *stats)
{
    unsigned issued = 1u + inst->repeat;
    stats[A6XX_COLUMN_cat0 + a6xx_category(inst->op)] += issued;
    stats[A6XX_COLUMN_cat0] += inst->nops;
    stats[A6XX_COLUMN_nops] += inst->nops + (inst->op == A6XX_NOP ? issued : 0);
    if (inst->op == A6XX_MOV)
        stats[inst->type == inst->src_type ? A6XX_COLUMN_movs : A6XX_COLUMN_covs] += issued;
    if (a6xx_reads_varying(inst->op) && (inst->flags & A6XX_EI))
        stats[A6XX_COLUMN_last_baryf] = stats[A6XX_COLUMN_instrs];
    stats[A6XX_COLUMN_instrs] += issued + inst->nops;
}

/* `owed` is what is left of the latency of the last result that this flag would wait for. */
static void count_wait(const a6xx_inst *inst, unsigned flag, unsigned latency, unsigned *owed,
                       uint64_t *stats)
{
    if (inst->flags & flag) {
        stats[flag == A6XX_SS ? A6XX_COLUMN_ss : A6XX_COLUMN_sy]++;
        stats[flag == A6XX_SS ? A6XX_COLUMN_sstall : A6XX_COLUMN_systall] += *owed;
        *owed = 0;
    }
    *owed = latency ? latency : *owed - UTIL_MIN(*owed, 1u + inst->repeat + inst->nops);
}

typedef struct debts {
    unsigned ss, sy;
} debts;

static void carry(debts *to, debts from)
{
    *to = (debts){UTIL_MAX(to->ss, from.ss), UTIL_MAX(to->sy, from.sy)};
}

static const uint64_t *find_block_starts(util_arena *arena, const a6xx_lines *code)
{
    uint64_t *starts = util_bitset_new(arena, code->count + 1);
    for (uint32_t i = 0; i < code->count; i++) {
        if (a6xx_is(code->data[i].inst.op, A6XX_JUMPS)) {
            util_bit_set(starts, i + 1);
            util_bit_set(starts, i + (uint32_t)code->data[i].inst.offset);
        }
    }
    return starts;
}

/* At the start of a block Mesa 25.0 forgets what is in flight, and 26.1 takes the most of the
 * blocks before it that lead there. */
void a6xx_count(const a6xx_shader *s, const a6xx_lines *code, uint64_t *stats)
{
    const uint64_t *starts_block = find_block_starts(s->arena, code);
    debts owed = {0}, *arriving = UTIL_NEW(s->arena, debts, code->count + 1);
    bool in_preamble = false;
    for (uint32_t i = 0; i < code->count; i++) {
        const a6xx_inst *inst = &code->data[i].inst;
        if (inst->op == A6XX_STP || inst->op == A6XX_LDP)
            stats[inst->op == A6XX_STP ? A6XX_COLUMN_stp : A6XX_COLUMN_ldp] += inst->size;
        stats[A6XX_COLUMN_aliases] += inst->op == A6XX_ALIAS_TEX;
        in_preamble |= inst->op == A6XX_SHPS;
        if (in_preamble) {
            stats[A6XX_COLUMN_preamble] += 1u + inst->repeat + inst->nops;
            in_preamble = inst->op != A6XX_SHPE;
            continue;
        }
        if (util_bit_test(starts_block, i))
            owed = s->gpu->carries_stalls ? arriving[i] : (debts){0};
        unsigned latency = a6xx_soft_latency(inst, inst->dst, s->manifest->stage);
        bool is_long = a6xx_is(inst->op, A6XX_WAIT_SY) || inst->op == A6XX_ATOMIC_L;
        count_kind(inst, stats);
        count_wait(inst, A6XX_SS, is_long ? 0 : latency, &owed.ss, stats);
        count_wait(inst, A6XX_SY, is_long ? latency : 0, &owed.sy, stats);
        if (a6xx_is(inst->op, A6XX_JUMPS))
            carry(&arriving[i + (uint32_t)inst->offset], owed);
        if (inst->op != A6XX_JUMP)
            carry(&arriving[i + 1], owed);
        stats[A6XX_COLUMN_loops] += a6xx_is(inst->op, A6XX_JUMPS) && inst->offset <= 0;
    }
    stats[A6XX_COLUMN_cycles] =
        stats[A6XX_COLUMN_instrs] + stats[A6XX_COLUMN_sstall] + stats[A6XX_COLUMN_systall];
}
