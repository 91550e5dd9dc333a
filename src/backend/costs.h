/* Costs that follow execution. A back end says what each piece of its final code costs if it runs
 * once, and with which lowered block it runs. How often that is, is worked out here. */
#ifndef HONE_BACKEND_COSTS_H
#define HONE_BACKEND_COSTS_H

#include "lower/trips.h"

#define BACKEND_MAX_UNITS 7
#define BACKEND_GUESSED_TRIPS 8
#define BACKEND_MAX_CELLS 384 /* the 16-bit halves of an invocation's registers */

/* What a back end gives */

typedef struct backend_cost_model {
    const char *cycle;                    /* what one is, such as "bundles" */
    const char *units[BACKEND_MAX_UNITS]; /* their names, up to a NULL */
    uint8_t pipes[BACKEND_MAX_UNITS];     /* how many of each unit share the work */
    const char *registers, *waves;        /* what its statistics call them, with an s */
    unsigned cells_per_register;
} backend_cost_model;

/* Of a value that lacks a register. */
enum {
    BACKEND_NO_SPILL,
    BACKEND_SPILL_STORE,
    BACKEND_SPILL_LOAD
};

/* An instruction may have several, or none if it runs once a draw. */
typedef struct backend_charge {
    uint32_t instruction;
    uint32_t origin; /* the index of the lowered block that it runs as often as */
    uint32_t loc;
    uint8_t unit, spill;
    double cycles;
} backend_charge;

/* An instruction or a bundle, as the listing and the search for the register peak need it. */
typedef struct backend_instruction {
    const char *text;
    uint32_t loc;
    uint32_t target; /* the instruction that it may branch to, or LOWER_NONE */
    bool stops;      /* the next one never follows it */
    uint64_t reads[UTIL_BITSET_WORDS(BACKEND_MAX_CELLS)];
    uint64_t writes[UTIL_BITSET_WORDS(BACKEND_MAX_CELLS)];
} backend_instruction;

typedef struct backend_account {
    UTIL_VEC(backend_charge) charges;
    UTIL_VEC(backend_instruction) instructions; /* only if the options want an explanation */
    unsigned registers, waves;
    unsigned fewer_registers, more_waves; /* the most that give more waves; 0 if none do */
    unsigned wave_size, more_wave_size;   /* 0 if the GPU has only one */
} backend_account;

static inline void backend_add_cells(uint64_t *cells, unsigned first, unsigned count)
{
    for (unsigned cell = first; cell < UTIL_MIN(first + count, BACKEND_MAX_CELLS); cell++)
        util_bit_set(cells, cell);
}

/* What follows from it (weigh.c) */

/* Each unit's figure is on the path that is shortest or longest for that unit. */
typedef struct backend_cycles {
    double all, units[BACKEND_MAX_UNITS];
} backend_cycles;

typedef struct backend_loop {
    const lower_block *header;
    const lower_block *test; /* where it is taken to end; may be NULL */
    lower_trips_kind kind;   /* the least certain of all its entries */
    double entries, trips;   /* in all */
    double cycles;           /* with those of the loops inside */
} backend_loop;

typedef struct backend_costs {
    const double *runs; /* by lowered block. Both sides of an open branch count. */
    backend_cycles weighted, shortest, longest;
    UTIL_VEC(backend_loop) loops; /* that can be reached, in order */
} backend_costs;

backend_costs backend_weigh(const lower_shader *shader, const backend_account *account,
                            unsigned guessed_trips);
/* The unit that is busy longest. */
unsigned backend_bound(const backend_cost_model *model, const backend_cycles *cycles);

/* The most that the registers hold after any instruction (peak.c) */

typedef struct backend_writer {
    uint32_t instruction, cells;
} backend_writer;

typedef struct backend_peak {
    uint32_t instruction, cells;
    UTIL_VEC(backend_writer) writers; /* the other cells are inputs */
} backend_peak;

backend_peak backend_find_peak(util_arena *arena, const backend_account *account);

#endif
