/* A copy of a large value is translated as all its loads and then all its stores, which would keep
 * every word in a register at once. So each load moves down to the store that takes it. */
#include "lower/build.h"

/* Fewer loads than this fit in registers, and are better off early. */
#define MIN_LOADS 16

typedef struct range {
    uint32_t first, end;
} range;

/* Instructions without effects from `begin` on, and from `middle` on stores and arithmetic. */
typedef struct run {
    lower_inst **insts;
    uint32_t begin, middle, end;
    range written[LOWER_SPACE_COUNT];
} run;

static bool is_ordered(const lower_inst *inst)
{
    return lower_is(inst, LOWER_EFFECT) || (inst->flags & LOWER_VOLATILE);
}

static void find_stores(run *r, uint32_t count)
{
    for (r->end = r->middle; r->end < count; r->end++) {
        const lower_inst *inst = r->insts[r->end];
        if (inst->op == LOWER_VEC || lower_is(inst, LOWER_LANEWISE))
            continue;
        if (inst->op != LOWER_STORE || (inst->flags & LOWER_VOLATILE))
            return;
        range *written = &r->written[inst->mem.space];
        written->first = written->end ? UTIL_MIN(written->first, inst->mem.first) : inst->mem.first;
        written->end = UTIL_MAX(written->end, UTIL_MAX(inst->mem.end, 1));
    }
}

static bool can_pass_stores(const run *r, const lower_inst *inst)
{
    if (inst->op != LOWER_LOAD)
        return inst->op == LOWER_VEC;
    if (inst->flags & LOWER_READ_ONLY)
        return true;
    if (inst->mem.space == LOWER_BUFFER || inst->mem.space == LOWER_GLOBAL)
        return !r->written[LOWER_BUFFER].end && !r->written[LOWER_GLOBAL].end;
    range written = r->written[inst->mem.space];
    return inst->mem.end <= written.first || inst->mem.first >= written.end;
}

/* Leaves in each mark the place that the instruction must come before, or 0 if it stays. */
static void find_places(const run *r)
{
    const lower_inst *first = r->insts[r->begin];
    for (uint32_t i = r->begin; i < r->end; i++)
        r->insts[i]->mark = i < r->middle ? LOWER_NONE : i;
    for (uint32_t i = r->end; i-- > r->begin;) {
        lower_inst *inst = r->insts[i];
        if (i < r->middle && (inst->mark == LOWER_NONE || !can_pass_stores(r, inst)))
            inst->mark = 0;
        for (unsigned k = 0; k < inst->num_srcs; k++) {
            lower_inst *def = inst->src[k].def;
            if (def && def->block == first->block && def->index >= first->index)
                def->mark = UTIL_MIN(def->mark, inst->mark);
        }
    }
}

/* A stable counting sort by those places. */
static void reorder(lower_builder *b, const run *r)
{
    uint32_t count = r->end - r->begin;
    uint32_t *starts = UTIL_NEW(b->scratch, uint32_t, r->end - r->middle + 2);
    lower_inst **sorted = UTIL_NEW_RAW(b->scratch, lower_inst *, count);
    for (uint32_t i = r->begin; i < r->end; i++) {
        lower_inst *inst = r->insts[i];
        inst->mark = inst->mark ? inst->mark - r->middle + 1 : 0;
        starts[inst->mark + 1]++;
    }
    for (uint32_t place = 0; place <= r->end - r->middle; place++)
        starts[place + 1] += starts[place];
    for (uint32_t i = r->begin; i < r->end; i++)
        sorted[starts[r->insts[i]->mark]++] = r->insts[i];
    memcpy(r->insts + r->begin, sorted, count * sizeof(lower_inst *));
}

bool lower_interleave_copies(lower_builder *b)
{
    bool changed = false;
    IR_FOR_EACH(lower_block, block, b->shader->blocks) {
        uint32_t count = block->insts.count;
        for (uint32_t begin = 0; begin + MIN_LOADS < count;) {
            run r = {.insts = block->insts.data, .begin = begin, .middle = begin};
            uint32_t loads = 0;
            for (; r.middle < count && !is_ordered(r.insts[r.middle]); r.middle++)
                loads += r.insts[r.middle]->op == LOWER_LOAD;
            begin = r.middle + 1;
            if (loads < MIN_LOADS)
                continue;
            find_stores(&r, count);
            if (r.end - r.middle < MIN_LOADS || !opt_permit(b->opt, OPT_INTERLEAVE))
                continue;
            find_places(&r);
            reorder(b, &r);
            begin = r.end;
            changed = true;
        }
    }
    return changed;
}
