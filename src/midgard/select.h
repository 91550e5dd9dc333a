/* What the files of instruction selection share. */
#ifndef HONE_MIDGARD_SELECT_H
#define HONE_MIDGARD_SELECT_H

#include "lower/guards.h"
#include "midgard/build.h"

#define MIDGARD_MAX_TARGETS 8
#define MIDGARD_MAX_TABLE 255

/* A value that a phi gets ahead of time, so that the edges which bring it need no copy. */
typedef struct midgard_preset {
    const lower_inst *phi;
    lower_src value;
    struct midgard_preset *next;
} midgard_preset;

typedef struct selector {
    mir_builder b;
    const lower_shader *shader;
    midgard_manifest *manifest;
    mir_value *values;  /* by index of the lowered instruction */
    mir_value *outputs; /* by varying or target; they are stored at the very end */
    mir_value depth;
    midgard_preset **presets; /* by the block at whose end they are copied */
    bool **is_served;         /* by index of a phi and by edge: whether a preset does for it */
    const lower_bound *bound;
    uint32_t bound_bytes[MIDGARD_MAX_TABLE]; /* the program's */
    bool has_half_type; /* the module has 16-bit floats of its own, which must be rounded */
    uint32_t demoted;   /* the register of the flag, if demoting does not discard at once */
} selector;

_Noreturn void midgard_refuse(const selector *s, const char *feature);
mir_value midgard_operand(const selector *s, lower_src src);
/* Between 16 and 32 bits. */
mir_value midgard_resize_int(selector *s, mir_value value, bool half, bool is_signed);
mir_value midgard_resize_as(selector *s, mir_value value, bool half, lower_type type);

/* Phis (select_phis.c) */

void midgard_prepare_phis(selector *s);
/* At the end of a block, before its branch. */
void midgard_copy_to_phis(selector *s, const lower_block *from);
mir_value midgard_read_phi(selector *s, uint32_t carrier, unsigned lanes);

/* The driver's tables, and memory (select_memory.c) */

uint32_t midgard_table_index(selector *s, midgard_table *table, midgard_entry entry);
midgard_binding midgard_binding_of(const selector *s, uint32_t resource, uint32_t element);
mir_value midgard_system_value(selector *s, midgard_system_kind kind, midgard_binding binding);
mir_inst *midgard_ldst_new(selector *s, unsigned op, midgard_ldst word);
/* On the 64-bit address in the first two lanes of `pointer`. */
mir_value midgard_atomic_at(selector *s, lower_atomic atomic, mir_value pointer, mir_value data,
                            mir_value compare, const mir_access *access);
mir_value midgard_select_memory(selector *s, const lower_inst *inst);

/* Stage inputs and outputs (select_io.c) */

/* What to add to the opcode of a typed load or store. */
unsigned midgard_type_offset(lower_type type);
/* 0 in a helper pixel. */
mir_value midgard_coverage(selector *s);
void midgard_assign_slots(selector *s);
mir_value midgard_select_input(selector *s, const lower_inst *inst);
void midgard_select_output(selector *s, const lower_inst *inst);
void midgard_store_outputs(selector *s);

/* The texture pipe, and images (select_texture.c) */

mir_value midgard_select_texture(selector *s, const lower_inst *inst);
mir_value midgard_select_derivative(selector *s, const lower_inst *inst);
void midgard_select_barrier(selector *s, const lower_inst *inst);

#endif
