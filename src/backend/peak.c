/* Finds where the final code holds most in its registers, and which instructions put it there. */
#include "backend/costs.h"

#define WORDS UTIL_BITSET_WORDS(BACKEND_MAX_CELLS)

typedef struct cells {
    uint64_t words[WORDS];
} cells;

/* `live` is by instruction: what it or a later one reads before anything writes it. */
static cells live_after(const backend_account *account, const cells *live, uint32_t at)
{
    const backend_instruction *inst = &account->instructions.data[at];
    cells after = inst->stops ? (cells){0} : live[at + 1];
    for (size_t i = 0; inst->target < account->instructions.count && i < WORDS; i++)
        after.words[i] |= live[inst->target].words[i];
    return after;
}

static const cells *find_liveness(util_arena *arena, const backend_account *account)
{
    cells *live = UTIL_NEW(arena, cells, account->instructions.count + 1);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t at = account->instructions.count; at-- > 0;) {
            const backend_instruction *inst = &account->instructions.data[at];
            cells before = live_after(account, live, at);
            for (size_t i = 0; i < WORDS; i++)
                before.words[i] = (before.words[i] & ~inst->writes[i]) | inst->reads[i];
            has_grown |= memcmp(&before, &live[at], sizeof before) != 0;
            live[at] = before;
        }
    }
    return live;
}

static unsigned count_cells(const cells *set)
{
    unsigned count = 0;
    for (size_t i = 0; i < WORDS; i++)
        count += (unsigned)util_count_ones64(set->words[i]);
    return count;
}

static void take_writes(util_arena *arena, const backend_account *account, uint32_t at, cells *held,
                        backend_peak *peak)
{
    cells written;
    for (size_t i = 0; i < WORDS; i++) {
        written.words[i] = held->words[i] & account->instructions.data[at].writes[i];
        held->words[i] &= ~written.words[i];
    }
    if (count_cells(&written))
        UTIL_PUSH(arena, peak->writers, (backend_writer){at, count_cells(&written)});
}

/* Goes back from the peak, and round each loop that it is in before leaving that. */
static void find_writers(util_arena *arena, const backend_account *account, cells held,
                         backend_peak *peak)
{
    uint32_t *loop_end = UTIL_NEW(arena, uint32_t, peak->instruction + 1);
    for (uint32_t at = peak->instruction; at < account->instructions.count; at++) {
        if (account->instructions.data[at].target <= peak->instruction)
            loop_end[account->instructions.data[at].target] = at;
    }
    for (uint32_t at = peak->instruction + 1, seen = peak->instruction; at-- > 0;) {
        take_writes(arena, account, at, &held, peak);
        for (uint32_t later = loop_end[at]; later > seen; later--)
            take_writes(arena, account, later, &held, peak);
        seen = UTIL_MAX(seen, loop_end[at]);
    }
}

backend_peak backend_find_peak(util_arena *arena, const backend_account *account)
{
    const cells *live = find_liveness(arena, account);
    backend_peak peak = {0};
    cells held = {0};
    for (uint32_t at = 0; at < account->instructions.count; at++) {
        cells after = live_after(account, live, at);
        if (count_cells(&after) > peak.cells) {
            peak = (backend_peak){at, .cells = count_cells(&after)};
            held = after;
        }
    }
    if (peak.cells)
        find_writers(arena, account, held, &peak);
    return peak;
}
