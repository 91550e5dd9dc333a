/* A simulator of the encoded bytes. It knows the compiler only through the manifest.
 *
 * A message takes effect at once, and each thread keeps its own account of what would still be in
 * flight, so a missing wait is a fault on the very path that lacks it. */
#ifndef HONE_VALHALL_SIM_SIMULATOR_H
#define HONE_VALHALL_SIM_SIMULATOR_H

#include "interp/env.h"
#include "util/half.h"
#include "valhall/manifest.h"

/* An interp_simulator; `program` is a backend_program. */
void valhall_simulate(void *program, interp_run *run);

/* The rest is shared by the files of this folder. */

#define VALHALL_GARBAGE 0xdeadbe57u
#define VALHALL_RECENT 16

/* The simulator's own memory lies above the environment's. */
/* clang-format off */
enum { VALHALL_IN_THREAD, VALHALL_IN_WORKGROUP, VALHALL_IN_CONSTANTS, VALHALL_IN_UNIFORMS,
       VALHALL_IN_SAMPLES, VALHALL_IN_RECORD, VALHALL_IN_EXTRAS, VALHALL_REGIONS };
/* clang-format on */
#define VALHALL_REGION(region) ((uint64_t)(0xfffff000u + (region)) << 32 | 0x10000)

typedef struct valhall_access {
    uint64_t address;
    uint8_t size, slots; /* no slot once it is complete */
    bool writes;
} valhall_access;

typedef struct valhall_thread {
    uint32_t reg[VALHALL_REGISTERS];
    /* Registers that a message in the slot will write, and that it may still be reading. */
    uint64_t awaited[VALHALL_SLOTS], staged[VALHALL_SLOTS];
    uint64_t dead;    /* marked as read for the last time */
    uint64_t skipped; /* what a helper would not have, such as a texel with .skip */
    valhall_access accesses[VALHALL_RECENT];
    float directions[VALHALL_RECENT][3];     /* that went into cube faces */
    uint8_t direction_in[VALHALL_REGISTERS]; /* which of those gave the face that it holds */
    uint32_t num_accesses, num_directions;
    uint8_t *storage, *record, extras[4];
    uint32_t invocation, lane, pc, coverage;
    uint8_t busy, waited; /* slots */
    bool is_done, is_discarded, is_tested, has_lost_helpers, has_skipped_storage, skips_result;
} valhall_thread;

typedef struct valhall_warp {
    valhall_thread *threads;
    uint32_t count, active; /* a mask of lanes */
    uint8_t varying_slots;
} valhall_warp;

typedef struct valhall_step {
    valhall_inst inst;
    uint64_t reads, writes, last_uses;
    unsigned cost;
} valhall_step;

typedef struct valhall_machine {
    interp_run *run;
    const valhall_manifest *manifest;
    valhall_step *code;
    uint32_t length;
    uint32_t uniforms[VALHALL_UNIFORMS];
    uint8_t *workgroup_storage;
    const valhall_binding *found; /* the last */
    uint32_t found_handle;
    uint32_t first_invocation; /* of those that the uniforms are for */
    uint64_t steps;
    uint32_t no_perspective; /* the locations that the next stage reads so */
    bool is_varying_program;

    /* What is running. */
    valhall_warp *warp;
    const valhall_inst *inst;
    uint32_t pc;
} valhall_machine;

/* run.c */

/* Stops the run, naming the instruction. */
_Noreturn void valhall_stop(const valhall_machine *m, interp_stop_kind kind, const char *what);
void valhall_require(const valhall_machine *m, bool holds, const char *fault);
/* A word or a pair, without its modifiers. */
uint64_t valhall_source(const valhall_machine *m, const valhall_thread *t, unsigned source);
/* For an instruction that reads these registers of the thread's neighbours. */
void valhall_need_helpers(const valhall_machine *m, const valhall_thread *t, uint64_t registers);

static inline uint32_t valhall_field_of(const valhall_machine *m, valhall_field field)
{
    return valhall_get(m->inst, field);
}
#define VALHALL_FIELD(m, name) valhall_field_of(m, VALHALL_FIELD_##name)

/* A table in an instruction or a narrow handle is one of the first 12 or the last 4 (valhall.h). */
static inline uint32_t valhall_make_handle(uint32_t table, uint32_t index)
{
    return (table < 12 ? table : table + 48) << 24 | index;
}

/* These give the words that the running instruction writes (alu.c, memory.c, texture.c, io.c). */
void valhall_compute(const valhall_machine *m, valhall_thread *t, uint32_t *result);
void valhall_run_memory(valhall_machine *m, valhall_thread *t, uint32_t *result);
void valhall_run_texture(valhall_machine *m, valhall_thread *t, uint32_t *result);
void valhall_run_io(const valhall_machine *m, valhall_thread *t, uint32_t *result);

/* alu.c: whether the condition of a DISCARD holds. */
bool valhall_discards(const valhall_machine *m, const valhall_thread *t);

/* memory.c: `kinds` is a mask of the lower_resource_kinds that the descriptor may have. */
interp_address valhall_resolve(valhall_machine *m, uint32_t handle, unsigned kinds);
#define VALHALL_BUFFERS (1u << LOWER_UNIFORM_BUFFER | 1u << LOWER_STORAGE_BUFFER)
#define VALHALL_SAMPLERS (1u << LOWER_SAMPLER | 1u << LOWER_COMBINED_SAMPLER)
#define VALHALL_IMAGES (~(VALHALL_BUFFERS | 1u << LOWER_SAMPLER))

/* io.c */
/* Between 32-bit values and registers in a format. Packing checks the instruction's count. */
void valhall_pack(const valhall_machine *m, unsigned format, const uint32_t *values, unsigned count,
                  uint32_t *result);
uint32_t valhall_unpack(unsigned format, const void *words, unsigned index);
void valhall_fill_uniforms(valhall_machine *m, uint32_t first_invocation);
void valhall_start_thread(const valhall_machine *m, valhall_thread *t);
void valhall_report_vertex(const valhall_machine *m, const valhall_thread *t);
/* The locations that can be interpolated, and a check of a run that took them to be so without
 * perspective. */
uint32_t valhall_smooth_outputs(const valhall_manifest *manifest);
void valhall_check_no_perspective(const valhall_machine *m, const valhall_thread *t,
                                  const uint8_t *position, const uint8_t *plain);

#endif
