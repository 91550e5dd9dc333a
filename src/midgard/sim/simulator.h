/* What the files of the simulator share. It runs the encoded bytes, and knows nothing of the
 * compiler but the manifest. */
#ifndef HONE_MIDGARD_SIM_SIMULATOR_H
#define HONE_MIDGARD_SIM_SIMULATOR_H

#include "interp/env.h"
#include "midgard/verify.h"

/* An interp_simulator; `user` is a backend_program. */
void midgard_simulate(void *user, interp_run *run);

/* The upper words of addresses of the simulator's own, far from any resource's. */
#define SIM_SCRATCH_BASE 0xfff10000u
#define SIM_SHARED_BASE 0xfff20000u
#define SIM_CONSTANTS_BASE 0xfff30000u

typedef struct sim_register {
    uint32_t word[4];
} sim_register;

typedef struct sim_thread {
    /* By number. r26 and r27 are the load/store pipe's, and r28 and r29 the texture pipe's results.
     */
    sim_register reg[32];
    sim_register texture_argument[2];
    uint32_t invocation, step;
    uint32_t waits_at; /* a bundle of the texture pipe, or the last one of a loop */
    uint8_t *scratch;
    uint64_t bundles; /* that it has issued */
    bool is_done;
    bool is_helper;     /* a pixel with no coverage */
    bool has_retried;   /* the writeout that it is at */
    bool helpers_ended; /* so nothing may need the quad any more */
} sim_thread;

typedef struct sim_direction {
    float axis[3];
} sim_direction;

typedef struct simulator {
    interp_run *run;
    const midgard_manifest *manifest;
    midgard_code code;
    uint8_t *shared;
    uint64_t steps_left;
    UTIL_VEC(sim_direction) directions; /* what a cube map coordinate stands for */
} simulator;

/* Names the bundle that the thread is at. */
_Noreturn void midgard_sim_stop(const simulator *sim, const sim_thread *thread,
                                interp_stop_kind kind, const char *cause);
const midgard_entry *midgard_sim_entry(const simulator *sim, const sim_thread *thread,
                                       const midgard_table *table, uint32_t index);
interp_address midgard_sim_resource(const simulator *sim, const midgard_entry *entry);
unsigned midgard_sim_image_axes(const interp_image_info *info);

void midgard_sim_run_units(sim_thread *thread, const midgard_step *step);
void midgard_sim_run_transfer(simulator *sim, sim_thread *thread, const midgard_ldst *word);
uint32_t midgard_sim_uniform_word(const simulator *sim, const sim_thread *thread, uint32_t buffer,
                                  uint32_t byte);
/* `quad` has the threads that are at this instruction together, and NULL for the others. */
void midgard_sim_run_texture(const simulator *sim, sim_thread *thread, const midgard_texture *word,
                             sim_thread *const quad[4]);
double midgard_sim_clamp(double value, unsigned outmod);

/* The stage's inputs and outputs (io.c) */

uint32_t midgard_sim_system_value(const simulator *sim, const sim_thread *thread,
                                  const midgard_entry *entry, unsigned lane);
sim_register midgard_sim_load_slot(const simulator *sim, const sim_thread *thread,
                                   const midgard_ldst *word);
void midgard_sim_store_varying(const simulator *sim, const sim_thread *thread, uint32_t index,
                               sim_register value);
void midgard_sim_write_out(const simulator *sim, const sim_thread *thread,
                           const midgard_bundle *bundle);

#endif
