/* What the parts of instruction selection share. */
#ifndef HONE_ADRENO_SELECT_H
#define HONE_ADRENO_SELECT_H

#include "adreno/machine.h"

#define A6XX_RECENT_NODES 256
#define A6XX_NOTHING ((a6xx_operand){0})

typedef struct a6xx_selector {
    a6xx_shader *s;
    /* By lower_inst.index. A float may still have (neg) or (abs) to apply; a bool is a half that is
     * 0 or 1. */
    a6xx_operand (*lanes)[4];
    uint32_t *adding_uses; /* of a product: those that a mad could stand in for */
    a6xx_operand inputs[A6XX_MEANING_COUNT];
    a6xx_operand attributes[32];
    UTIL_VEC(a6xx_operand) outputs; /* four for each port */
    a6xx_node *recent[A6XX_RECENT_NODES];
    a6xx_operand a0, a1; /* what each holds, within the block */
    unsigned kills;
    bool retries_atomics; /* in a loop, which takes an entry of the branch stack */
    /* Sets of lower_inst.index: what every invocation runs, and the discards that must branch to
     * the end. */
    uint64_t *is_sure, *leaves;
    uint64_t *may_be_cached; /* likewise: loads that the texture cache may answer */
} a6xx_selector;

/* Ask before one instruction takes on the work of two. */
static inline bool a6xx_may_fuse(const a6xx_selector *sel)
{
    return opt_permit(sel->s->opt, OPT_FUSE);
}

/* select.c */

_Noreturn void a6xx_refuse(const a6xx_selector *sel, const char *feature);
a6xx_operand a6xx_float_source(const a6xx_selector *sel, lower_src src, unsigned lane);
/* With no modifier left. An undefined lane is A6XX_NONE. */
a6xx_operand a6xx_lane_source(a6xx_selector *sel, lower_src src, unsigned lane);
/* The first lane, with zero for an undefined one. */
a6xx_operand a6xx_source(a6xx_selector *sel, lower_src src);
/* Like a6xx_alu and a6xx_convert, but an equal node nearby is used again. */
a6xx_operand a6xx_shared_alu(a6xx_selector *sel, a6xx_op op, a6xx_operand a, a6xx_operand b);
a6xx_operand a6xx_shared_convert(a6xx_selector *sel, a6xx_type from, a6xx_type to, a6xx_operand a);
/* With a constant second operand, which may make the operation vanish. */
a6xx_operand a6xx_with_constant(a6xx_selector *sel, a6xx_op op, a6xx_operand a, uint32_t b);
a6xx_operand a6xx_widen(a6xx_selector *sel, a6xx_operand value, lower_type type);
a6xx_type a6xx_type_for(lower_type type, bool half);
/* Appends a node whose three sources are runs of these lengths. */
a6xx_node *a6xx_vector_node(a6xx_selector *sel, a6xx_op op, const a6xx_operand *srcs,
                            unsigned first, unsigned second, unsigned third);
void a6xx_set_results(a6xx_selector *sel, const lower_inst *inst, a6xx_operand first,
                      unsigned lanes);
/* Sets a0 or a1, unless it holds this already. */
void a6xx_load_address(a6xx_selector *sel, unsigned reg, a6xx_operand value);

/* select_alu.c */

void a6xx_count_adding_uses(a6xx_selector *sel);
a6xx_operand a6xx_select_alu(a6xx_selector *sel, const lower_inst *inst);
a6xx_operand a6xx_compare(a6xx_shader *s, a6xx_op op, a6xx_condition condition, a6xx_operand a,
                          a6xx_operand b, bool half_result);
/* An operation of two 32-bit operands. */
a6xx_operand a6xx_combine(a6xx_selector *sel, lower_op op, a6xx_operand a, a6xx_operand b);
/* Puts a bool in a component of p0, and returns that, perhaps to be inverted. */
a6xx_operand a6xx_predicate(a6xx_selector *sel, lower_src condition, unsigned component);

/* select_io.c */

a6xx_operand a6xx_system_value(a6xx_selector *sel, a6xx_meaning meaning);
void a6xx_select_input(a6xx_selector *sel, const lower_inst *inst);
void a6xx_select_builtin(a6xx_selector *sel, const lower_inst *inst);
void a6xx_select_output(a6xx_selector *sel, const lower_inst *inst);
a6xx_node *a6xx_select_end(a6xx_selector *sel);

/* select_descriptors.c */

void a6xx_lay_out_descriptors(a6xx_selector *sel);
/* The slot of an element of a resource, `extra` slots on. */
a6xx_operand a6xx_descriptor(a6xx_selector *sel, uint32_t resource, uint32_t element,
                             lower_src index, unsigned extra);
/* Makes the node one that reaches this resource through its descriptor. */
void a6xx_bind(const a6xx_selector *sel, a6xx_node *node, const lower_inst *inst,
               uint32_t resource);

/* select_guards.c */

/* Also lists the shader's uniform blocks. Needs the descriptors' layout. */
void a6xx_find_guards(a6xx_selector *sel);
/* Whether it is an access that may not run where the shader would not have run it. */
bool a6xx_is_guarded(const a6xx_selector *sel, const lower_inst *inst);
a6xx_uniform_block a6xx_uniform_block_of(const a6xx_selector *sel, const lower_mem *mem);
/* Its index in `uniform_blocks`, for a load whose descriptor is known. */
uint32_t a6xx_find_uniform_block(const a6xx_selector *sel, const lower_mem *mem);
/* Likewise for the driver's parameters, where they come in a buffer. */
uint32_t a6xx_find_parameters(const a6xx_selector *sel);

/* select_cached.c */

void a6xx_find_cached_loads(a6xx_selector *sel);
/* Whether it is a load from a storage buffer or image that goes through the texture cache. */
bool a6xx_is_cached(const a6xx_selector *sel, const lower_inst *inst);
/* Keeps such a load ahead of the writes that follow it. */
void a6xx_order_cached(a6xx_node *node, const lower_inst *inst);
/* Loads `count` elements from `index` + `near` on. */
void a6xx_load_cached(a6xx_selector *sel, const lower_inst *inst, a6xx_operand index, unsigned near,
                      unsigned count, a6xx_operand *results);

/* select_memory.c */

void a6xx_order_access(a6xx_node *node, const lower_inst *inst, unsigned memory);
void a6xx_set_atomic(a6xx_shader *s, a6xx_node *node, lower_atomic atomic);
/* Of an access to a buffer, `extra` bytes on: where that byte lies in its word, and a load, store
 * or atomic from that word on, still without its size and its result. */
a6xx_operand a6xx_byte_in_word(a6xx_selector *sel, const lower_inst *inst, uint32_t extra);
a6xx_node *a6xx_access_words(a6xx_selector *sel, const lower_inst *inst, lower_op op,
                             uint32_t extra, const a6xx_operand *data, unsigned count);
/* The same for a load of `count` words, with its result. */
void a6xx_load_words(a6xx_selector *sel, const lower_inst *inst, uint32_t extra, unsigned count,
                     a6xx_operand *results);
void a6xx_select_memory(a6xx_selector *sel, const lower_inst *inst);

/* select_narrow.c */

void a6xx_select_narrow(a6xx_selector *sel, const lower_inst *inst);

/* select_blocks.c */

/* Starts a block, and returns the one that this ends. The caller links them. */
a6xx_block *a6xx_next_block(a6xx_selector *sel);
a6xx_block *a6xx_fall_through(a6xx_selector *sel);
/* Ends the block with a branch, and goes on where it is not taken. The caller links the target. */
a6xx_block *a6xx_branch_away(a6xx_selector *sel, a6xx_op op, a6xx_operand predicate);
void a6xx_rejoin(a6xx_selector *sel, a6xx_block *branch);
/* Those that `branch` sends away go round again, and the others leave the loop from here. */
void a6xx_close_loop(a6xx_selector *sel, a6xx_block *branch, a6xx_block *header);
a6xx_operand a6xx_test(a6xx_shader *s, a6xx_condition condition, a6xx_operand a, a6xx_operand b);
a6xx_node *a6xx_new_phi(a6xx_shader *s, a6xx_operand first, a6xx_operand second);

/* select_wide.c */

void a6xx_select_wide_atomic(a6xx_selector *sel, const lower_inst *inst);

/* select_wave.c */

void a6xx_select_wave(a6xx_selector *sel, const lower_inst *inst);

/* select_texture.c */

/* The slots and sets that a texture instruction names. */
typedef struct a6xx_texture_slots {
    a6xx_operand texture, sampler;
    uint32_t resource, sampler_base;
} a6xx_texture_slots;

/* Appends a node whose sources are `first` and `second` lanes; `srcs` has room for two more. */
a6xx_node *a6xx_texture_node(a6xx_selector *sel, const lower_inst *inst, a6xx_op op,
                             a6xx_texture_slots slots, a6xx_operand *srcs, unsigned first,
                             unsigned second);
void a6xx_select_texture(a6xx_selector *sel, const lower_inst *inst);
a6xx_operand a6xx_derivative(a6xx_selector *sel, a6xx_op op, a6xx_operand value);

#endif
