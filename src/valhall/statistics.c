/* What a shader costs. The counts and the units' rates are those of Mesa's va_perf.c. */
#include "valhall/statistics.h"

#define COLUMN(name) VALHALL_COLUMN_##name

const backend_column valhall_columns[VALHALL_COLUMN_COUNT] = {
#define X(name) {#name, .higher_is_better = COLUMN(name) == COLUMN(threads)},
    VALHALL_COLUMNS(X)
#undef X
};

/* By unit: its column, and the 64ths of a cycle that each of the things counted there takes. */
static const uint8_t unit_columns[] = {COLUMN(fma),  COLUMN(cvt),     COLUMN(sfu),
                                       COLUMN(ldst), COLUMN(varying), COLUMN(texture)};
static const uint8_t unit_costs[] = {1, 1, 4, 64, 4, 8, 0};

static unsigned amount_of(const valhall_inst *inst)
{
    unsigned unit = valhall_opcodes[inst->op].unit;
    if (unit != VALHALL_UNIT_V)
        return inst->type % 4 == VALHALL_64 ? 2 : 1;
    /* The odd formats have 16 bits, both in a register and in memory. */
    return (valhall_get(inst, VALHALL_FIELD_VECTOR) + 1) *
           (valhall_get(inst, VALHALL_FIELD_FORMAT) % 2 ? 1 : 2);
}

unsigned valhall_cost(const valhall_inst *inst)
{
    return amount_of(inst) * unit_costs[valhall_opcodes[inst->op].unit];
}

/* Adds one program to the columns. A loop's way back brings no register that is still unwritten and
 * that its way in did not, so one pass finds those that are read before they are written. */
static void count_program(util_arena *arena, const uint8_t *code, size_t size, uint64_t *stats,
                          uint32_t *registers, uint32_t *preloads)
{
    size_t length = valhall_length(code, size);
    uint64_t *unwritten = UTIL_NEW(arena, uint64_t, length + 1);
    uint64_t amounts[UTIL_COUNT(unit_costs)] = {0}, touched = 0, needed = 0, cycles = 0;
    unwritten[0] = UINT64_MAX;
    for (size_t i = 0; i < length; i++) {
        valhall_inst inst;
        if (!valhall_decode(valhall_word_at(code, i), &inst))
            util_fail(arena->trap, HONE_ERROR_INTERNAL, "instruction %zu has no encoding", i);
        uint64_t reads = valhall_reads(&inst), writes = valhall_writes(&inst);
        amounts[valhall_opcodes[inst.op].unit] += amount_of(&inst);
        touched |= reads | writes;
        needed |= reads & unwritten[i];
        unwritten[i + 1] |= unwritten[i] & ~(inst.half ? 0 : writes);
        size_t target = i + 1 + (size_t)valhall_get_signed(&inst, VALHALL_FIELD_DISTANCE);
        if (inst.op == VALHALL_BRANCHZ && target < length)
            unwritten[target] |= unwritten[i];
        for (unsigned s = 0; s < valhall_opcodes[inst.op].num_sources; s++) {
            uint64_t slots = inst.src[s].kind == VALHALL_UNIFORM ? inst.src[s].index / 2u + 1 : 0;
            stats[COLUMN(uniforms)] = UTIL_MAX(stats[COLUMN(uniforms)], slots);
        }
    }
    for (unsigned unit = 0; unit < UTIL_COUNT(unit_columns); unit++) {
        stats[unit_columns[unit]] += amounts[unit];
        cycles = UTIL_MAX(cycles, amounts[unit] * unit_costs[unit]);
    }
    stats[COLUMN(instrs)] += length;
    stats[COLUMN(cycles)] += cycles;
    stats[COLUMN(code_bytes)] += size;
    uint64_t count = (uint64_t)util_count_ones64(touched);
    stats[COLUMN(registers)] = UTIL_MAX(stats[COLUMN(registers)], count);
    *registers = touched & VALHALL_EXTRA_REGISTERS ? 64 : 32;
    *preloads = (uint32_t)((needed & valhall_span(VALHALL_LOCAL_ID, 8)) >> 48);
}

void valhall_count(util_arena *arena, backend_program *program, valhall_manifest *manifest)
{
    uint64_t *stats = program->stats;
    count_program(arena, program->code, program->size, stats, &manifest->registers,
                  &manifest->preloads);
    if (manifest->stage == LOWER_VERTEX) {
        stats[COLUMN(position_instrs)] = stats[COLUMN(instrs)];
        stats[COLUMN(position_cycles)] = stats[COLUMN(cycles)];
    }
    if (program->varying_size)
        count_program(arena, program->varying_code, program->varying_size, stats,
                      &manifest->varying_registers, &manifest->varying_preloads);
    stats[COLUMN(threads)] =
        UTIL_MAX(manifest->registers, manifest->varying_registers) > 32 ? 1 : 2;
}
