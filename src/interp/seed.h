/* A seed names all of a run's inputs. A plain one is a number below 2^31. A bred one is a plain one
 * and a row of changes, each of which draws a part of the inputs anew. So the search can build on a
 * run that got far, and the seed alone still repeats the result. */
#ifndef HONE_INTERP_SEED_H
#define HONE_INTERP_SEED_H

#include <stdbool.h>
#include <stdint.h>

#define SEED_BRED ((uint64_t)1 << 62)
#define SEED_BASE_BITS 10
#define SEED_CHANGE_BITS 8
#define SEED_MAX_CHANGES 6

typedef enum seed_change_kind {
    CHANGE_SPECS,
    CHANGE_SCENE, /* the launch, the built-ins and the images */
    CHANGE_PLACES,
    CHANGE_USES /* all the inputs that flow to one use */
} seed_change_kind;

typedef struct seed_change {
    seed_change_kind kind;
    uint64_t key;
    unsigned share; /* in percent */
} seed_change;

typedef struct seed_lineage {
    uint32_t base;
    unsigned count;
    seed_change changes[SEED_MAX_CHANGES];
} seed_lineage;

static inline uint64_t interp_mix(uint64_t a, uint64_t b)
{
    uint64_t x = (a ^ a >> 29) * 0x9e3779b97f4a7c15u + b + 1;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93u;
    x = (x ^ x >> 32) * 0xd6e8feb86659fd93u;
    return x ^ x >> 32;
}

seed_lineage seed_lineage_of(uint64_t seed);
/* With one more change, or another last one if there is no room. If it can, the change covers
 * `name`, which is a specialization constant's id or the name of a use's hint. */
uint64_t seed_child(uint64_t parent, uint64_t dice, seed_change_kind kind, uint64_t name);

static inline bool seed_change_hits(const seed_change *change, uint64_t name)
{
    return interp_mix(~change->key, name) % 100 < change->share;
}

#endif
