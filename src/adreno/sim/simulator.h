/* A simulator of the encoded bytes. It knows the compiler only through the manifest.
 *
 * Each invocation, or fiber, has its own registers and its own account of what is still in flight,
 * so a missing delay or sync flag is a fault on the very path that lacks it. */
#ifndef HONE_ADRENO_SIM_SIMULATOR_H
#define HONE_ADRENO_SIM_SIMULATOR_H

#include "adreno/costs.h"
#include "interp/env.h"

/* Each is an interp_simulator; `program` is a backend_program. */
void a630_simulate(void *program, interp_run *run);
void a750_simulate(void *program, interp_run *run);

/* The rest is shared by the files of this folder. */

#define A6XX_MOST_FIBERS 128
#define A6XX_BYTE_BUFFER UINT32_MAX
#define A6XX_UNIT_WORDS UTIL_BITSET_WORDS(2 * 256)

/* Half of a register. */
typedef struct a6xx_cell {
    uint16_t bits;
    int64_t written[2]; /* as a full and as a half register: the slot after an ALU wrote it */
} a6xx_cell;

typedef struct a6xx_fiber {
    a6xx_cell *cells; /* the general registers, then a0, a1 and p0 */
    uint64_t awaits_ss[A6XX_UNIT_WORDS], awaits_sy[A6XX_UNIT_WORDS];
    /* Sources that may not have been read yet: by a unit whose result needs (sy), or another. */
    uint64_t read_by_sy[A6XX_UNIT_WORDS], read_by_ss[A6XX_UNIT_WORDS];
    uint64_t was_unread[A6XX_UNIT_WORDS]; /* either, as the running instruction began */
    int64_t slot;
    a6xx_clock clock;
    uint8_t *private_memory;
    uint32_t invocation, pc;
    uint8_t owed_flags; /* after a barrier */
    bool is_done, is_killed, is_waiting;
    bool in_predicated, took_true, is_masked;
    bool holds_address; /* from a mova to its (ul) */
} a6xx_fiber;

/* As a fiber's account, for the halves of the shared registers. */
typedef struct a6xx_shared_account {
    uint64_t awaits_ss, awaits_sy, read_by_ss, read_by_sy;
    uint64_t from_scalar_alu[2], read_by_scalar_alu; /* the first by size */
} a6xx_shared_account;

typedef struct a6xx_wave {
    a6xx_fiber *fibers;
    uint32_t count;
    a6xx_fiber *active[A6XX_MOST_FIBERS];
    uint32_t num_active;
    uint16_t shared[2 * A6XX_SHARED_REGISTERS];
    a6xx_shared_account in_flight, starting; /* the second is of the running instruction */
    uint32_t num_aliases;                    /* just before the running instruction */
    bool has_released_varyings;
} a6xx_wave;

/* Every fiber of a wave asks for the same few slots, and a manifest may list thousands. */
#define A6XX_FOUND_SLOTS 64

typedef struct a6xx_found_slot {
    const a6xx_binding *binding;
    uint32_t slot;
} a6xx_found_slot;

typedef struct a6xx_machine {
    interp_run *run;
    const a6xx_gpu *gpu;
    const a6xx_manifest *manifest;
    a6xx_inst *code;
    uint32_t length;
    uint64_t *is_target;
    uint32_t constants[A6XX_CONST_WORDS];
    uint64_t is_constant_set[UTIL_BITSET_WORDS(A6XX_CONST_WORDS)];
    /* Those that the preamble has written, and not waited for with (ss) or with (sy). */
    uint64_t is_constant_due[2][UTIL_BITSET_WORDS(A6XX_CONST_WORDS)];
    uint32_t aliased_colours[8 * 4];
    uint32_t is_colour_aliased[2]; /* by size */
    uint8_t *local_memory;
    a6xx_found_slot *found_slots;
    uint64_t steps;
    bool has_run_preamble, in_preamble;

    /* What is running. */
    a6xx_wave *wave;
    const a6xx_inst *inst;
    bool on_scalar_alu;
} a6xx_machine;

/* registers.c */

/* Stops the run, naming the instruction. */
_Noreturn void a6xx_fault(const a6xx_machine *m, interp_stop_kind kind, const char *what);
unsigned a6xx_num_cells(const a6xx_manifest *manifest);
/* Without any check of hazards, for the hardware's own accesses and for a quad's other fibers. */
uint32_t a6xx_peek(const a6xx_machine *m, const a6xx_fiber *f, unsigned reg, bool half);
void a6xx_poke(const a6xx_machine *m, a6xx_fiber *f, unsigned reg, bool half, uint32_t bits);
/* The register or constant `lane` on from the running instruction's source. A half constant is
 * narrowed if it is read as a float, and cut short otherwise. */
uint32_t a6xx_read(const a6xx_machine *m, a6xx_fiber *f, unsigned source, unsigned lane,
                   bool is_float);
/* The same from another fiber, which may be anywhere in the code. */
uint32_t a6xx_read_other(const a6xx_machine *m, const a6xx_fiber *other, unsigned source,
                         unsigned lane);
uint32_t a6xx_read_register(const a6xx_machine *m, a6xx_fiber *f, unsigned reg, bool half,
                            int slack);
void a6xx_write(const a6xx_machine *m, a6xx_fiber *f, a6xx_operand dst, unsigned lane,
                uint32_t bits);
void a6xx_synchronize(const a6xx_machine *m, a6xx_fiber *f);
/* Before and after the fibers run an instruction. */
void a6xx_synchronize_wave(a6xx_machine *m);
void a6xx_settle_wave(a6xx_wave *wave);
void a6xx_set_constant(a6xx_machine *m, uint32_t place, uint32_t bits);

/* alias.c */

void a6xx_run_alias(a6xx_machine *m);
/* What a lane of the running instruction's source stands for. */
a6xx_operand a6xx_source_lane(const a6xx_machine *m, unsigned source, unsigned lane);

/* alu.c: one repetition of an instruction of categories 1 to 4. */
void a6xx_run_alu(const a6xx_machine *m, a6xx_fiber *f, unsigned repetition);
/* A 32-bit float or integer at the size of the type, and back. */
uint32_t a6xx_to_type(a6xx_type type, uint32_t word);
uint32_t a6xx_from_type(a6xx_type type, uint32_t bits);

/* memory.c */
void a6xx_run_memory(a6xx_machine *m, a6xx_fiber *f);
/* `kind` is a lower_resource_kind, or A6XX_BYTE_BUFFER for a storage buffer's second slot. */
interp_address a6xx_resolve(const a6xx_machine *m, uint32_t base, uint32_t slot, uint32_t *kind);
/* Faults unless the GPU can reach a buffer in lanes of the running instruction's size. */
void a6xx_check_lane_size(const a6xx_machine *m);

/* texture.c: these take the whole wave, as fibers see each other's registers. */
void a6xx_run_texture(const a6xx_machine *m);
void a6xx_run_prefetch(const a6xx_machine *m, a6xx_fiber *f, const a6xx_prefetch *prefetch);

/* io.c */
void a6xx_upload_constants(a6xx_machine *m);
/* A word of a uniform buffer that is not bindless. */
uint32_t a6xx_driver_word(const a6xx_machine *m, uint32_t slot, uint32_t word);
void a6xx_start_fiber(const a6xx_machine *m, a6xx_fiber *f);
void a6xx_finish_fiber(const a6xx_machine *m, a6xx_fiber *f);
uint32_t a6xx_read_varying(const a6xx_machine *m, uint32_t invocation, uint32_t place);
uint32_t a6xx_interpolate(const a6xx_machine *m, uint32_t invocation, uint32_t place,
                          const uint32_t *ij);

#endif
