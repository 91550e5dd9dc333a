/* Packs and unpacks bred seeds. */
#include "interp/seed.h"

#include "util/bitset.h"

#define MAX_TRIES 256

static unsigned shift_of(unsigned change)
{
    return SEED_BASE_BITS + change * SEED_CHANGE_BITS;
}

static seed_change_kind kind_of(uint64_t code)
{
    static const seed_change_kind kinds[] = {CHANGE_SPECS,  CHANGE_SPECS,  CHANGE_SCENE,
                                             CHANGE_PLACES, CHANGE_PLACES, CHANGE_USES,
                                             CHANGE_USES,   CHANGE_USES};
    return kinds[code % UTIL_COUNT(kinds)];
}

seed_lineage seed_lineage_of(uint64_t seed)
{
    static const unsigned shares[] = {8, 15, 30, 50};
    if (!(seed & SEED_BRED))
        return (seed_lineage){.base = (uint32_t)seed};
    seed_lineage lineage = {.base = seed & util_mask(SEED_BASE_BITS)};
    for (unsigned i = 0; i < SEED_MAX_CHANGES; i++) {
        uint64_t code = seed >> shift_of(i) & util_mask(SEED_CHANGE_BITS);
        if (!code)
            break;
        uint64_t key = interp_mix(SEED_BRED, seed & util_mask(shift_of(i + 1)));
        lineage.changes[lineage.count++] =
            (seed_change){kind_of(code), key, shares[key % UTIL_COUNT(shares)]};
    }
    return lineage;
}

uint64_t seed_child(uint64_t parent, uint64_t dice, seed_change_kind kind, uint64_t name)
{
    unsigned place = UTIL_MIN(seed_lineage_of(parent).count, SEED_MAX_CHANGES - 1);
    uint64_t child = 0;
    for (unsigned tries = 0; !child || tries < MAX_TRIES; tries++) {
        uint64_t code = interp_mix(dice, tries) & util_mask(SEED_CHANGE_BITS);
        if (!code || kind_of(code) != kind)
            continue;
        child = SEED_BRED | code << shift_of(place) | (parent & util_mask(shift_of(place)));
        seed_lineage lineage = seed_lineage_of(child);
        if (seed_change_hits(&lineage.changes[place], name))
            break;
    }
    return child;
}
