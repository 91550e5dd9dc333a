/* What one ALU bundle can hold (midgard_schedule.c and midgard_ra.c).
 *
 * The second stage sees what the first wrote. Within a stage, a unit may overwrite what an earlier
 * unit reads. There is one condition, and four words of constants. */
#include "midgard/pack.h"

static bool reads_result_of(const mir_inst *reader, const mir_inst *writer)
{
    for (const mir_src *src = reader->src; src < reader->src + MIR_SRCS; src++) {
        if (src->reg == writer->dest && mir_lanes_read(src) & writer->mask)
            return true;
    }
    return false;
}

static bool add(mir_packing *packing, mir_inst *inst, unsigned units)
{
    unsigned index = packing->count++;
    if (index == MIDGARD_UNITS || !mir_add_constants(&packing->constants, inst))
        return false;
    packing->inst[index] = inst;
    packing->precedes[index] = 0;
    for (unsigned i = 0; i < index; i++) {
        const mir_inst *later = packing->inst[i];
        if (reads_result_of(later, inst) ||
            (later->dest == inst->dest && later->mask & inst->mask)) {
            units &= MIDGARD_FIRST_STAGE;
            packing->units[i] &= MIDGARD_SECOND_STAGE;
        } else if (reads_result_of(inst, later)) {
            packing->precedes[index] |= 1u << i;
        }
    }
    packing->units[index] = units;
    return units != 0;
}

typedef struct search {
    const mir_packing *packing;
    uint8_t unit[MIDGARD_UNITS], best[MIDGARD_UNITS];
    int best_scalars; /* -1 until there is an answer */
    bool wants_best;
} search;

static void assign(search *s, unsigned index, unsigned taken)
{
    if (index == s->packing->count) {
        int scalars = (int)mir_count((taken & MIDGARD_ON_SCALAR) >> 1);
        if (scalars > s->best_scalars)
            memcpy(s->best, s->unit, sizeof s->best);
        s->best_scalars = UTIL_MAX(s->best_scalars, scalars);
        return;
    }
    unsigned open = s->packing->units[index] & ~taken;
    mir_for_lane(later, s->packing->precedes[index])
        open &= (1u << s->unit[later]) - 1;
    mir_for_lane(unit, open) {
        s->unit[index] = unit;
        assign(s, index + 1, taken | 1u << unit);
        if (s->best_scalars >= 0 && !s->wants_best)
            return;
    }
}

bool mir_pack(mir_packing *packing, mir_inst *inst, mir_inst *condition)
{
    if (condition && packing->has_condition)
        return false;
    mir_packing trial = *packing;
    unsigned condition_unit = MIDGARD_ON_SMUL;
    if (inst->kind == MIR_ALU) {
        bool is_vector = inst->op == MIDGARD_ICSEL_V || inst->op == MIDGARD_FCSEL_V;
        condition_unit = is_vector ? MIDGARD_ON_VMUL : MIDGARD_ON_SADD;
        if (!add(&trial, inst, mir_units(inst)))
            return false;
    } else if (packing->branch) {
        return false;
    } else {
        trial.branch = inst;
    }
    if (condition && !add(&trial, condition, condition_unit))
        return false;
    trial.has_condition |= condition != NULL;
    search s = {.packing = &trial, .best_scalars = -1};
    assign(&s, 0, 0);
    if (s.best_scalars >= 0)
        *packing = trial;
    return s.best_scalars >= 0;
}

mir_bundle mir_finish_packing(const mir_packing *packing)
{
    search s = {.packing = packing, .best_scalars = -1, .wants_best = true};
    assign(&s, 0, 0);
    mir_bundle bundle = {.kind = MIR_ALU, .branch = packing->branch};
    for (unsigned i = 0; i < packing->count; i++)
        bundle.slot[s.best[i]] = packing->inst[i];
    return bundle;
}
