/* What the parts of instruction selection share. */
#ifndef HONE_VALHALL_SELECT_H
#define HONE_VALHALL_SELECT_H

#include "lower/needs.h"
#include "util/half.h"
#include "valhall/machine.h"

#define VALHALL_LOCATIONS 32
#define VALHALL_TARGETS 8
#define NOTHING ((valhall_operand){0})
#define IMM(bits) valhall_immediate(bits)
#define REAL(number) valhall_immediate(util_bits_of(number))
#define WORD(s, what, n) valhall_word((s)->shader, (valhall_uniform){VALHALL_MEANS_##what, n, 0})
#define FMUL(p, a, b) OP(p, FMA, a, b, REAL(-0.0f))
/* (a shifted by n) combined with b */
#define SHIFT(p, op, a, n, b) OP(p, op, a, valhall_swizzled(IMM(n), VALHALL_B0), b)

/* The address of a storage buffer, and the block that has found it. */
typedef struct valhall_base {
    const lower_block *block;
    valhall_operand address;
    uint32_t element;
} valhall_base;

typedef struct valhall_selector {
    valhall_program *p;
    valhall_shader *shader;
    const lower_shader *source;
    lower_needs needs;
    const lower_insts *insts; /* by block */
    lower_horizon horizon;
    valhall_operand (*lanes)[4]; /* by lower_inst.index; a float may have sign flags to apply */
    const uint8_t *products;     /* from lower_choose_products */
    valhall_base *bases;         /* by resource */
    valhall_operand preloads[16];
    const lower_inst **outputs; /* by the index of the shader's output */
} valhall_selector;

/* describe.c */

_Noreturn void valhall_refuse(const valhall_shader *shader, const char *feature);
_Noreturn void valhall_refuse_builtin(const valhall_shader *shader, uint32_t builtin,
                                      const char *role);

/* select.c */

/* SCALAR_NONE if it is absent or undefined. */
valhall_operand valhall_lane(const valhall_selector *s, lower_src src, unsigned lane);
/* Appends a message that writes this many registers, which are the node's `dst`. */
scalar_node *valhall_message(valhall_program *p, valhall_inst inst, const valhall_operand *srcs,
                             unsigned results);
/* Lane `index` of those of `bits` that are packed into the result. */
valhall_operand valhall_result_lane(valhall_program *p, const scalar_node *node, unsigned bits,
                                    unsigned index);
/* Ends the block, and returns it. The caller links it. */
scalar_block *valhall_next_block(valhall_program *p);
/* Ends the block with a branch that is taken if the condition holds, and goes on where it is not.
 * The caller links the target. */
scalar_block *valhall_branch_away(valhall_program *p, valhall_operand condition);

static inline unsigned valhall_count_lanes(const valhall_selector *s, const lower_inst *inst)
{
    return 32 - (unsigned)__builtin_clz(s->needs.lanes[inst->index] | 1u);
}

static inline unsigned valhall_format_of(unsigned type, unsigned bits)
{
    return VALHALL_F32 + 2 * type + (bits == 16);
}

/* select_alu.c and select_math.c */

valhall_operand valhall_select_alu(valhall_selector *s, const lower_inst *inst);
/* An operation of two operands, or a comparison. */
valhall_operand valhall_binary(valhall_program *p, lower_op op, valhall_operand a,
                               valhall_operand b);
valhall_operand valhall_choose(valhall_program *p, valhall_operand condition,
                               valhall_operand if_true, valhall_operand if_false);
/* A BRANCHZ or a DISCARD that acts if the bool is true, in no list yet. */
scalar_node *valhall_conditional(valhall_selector *s, unsigned op, lower_src condition);
valhall_operand valhall_negate(valhall_operand x);
valhall_operand valhall_widen(valhall_program *p, valhall_operand x, unsigned type);
/* `flags` are those of a lowered instruction. */
valhall_operand valhall_narrow(valhall_program *p, valhall_operand x, unsigned flags);
/* The low halves, or the low bytes, of the operands in one word. */
valhall_operand valhall_pack_halves(valhall_program *p, valhall_operand low, valhall_operand high);
valhall_operand valhall_pack_bytes(valhall_program *p, const valhall_operand lanes[4]);
/* SCALAR_NONE unless it is one that takes a sequence of instructions. */
valhall_operand valhall_select_math(valhall_selector *s, const lower_inst *inst);

/* select_io.c and select_outputs.c */

void valhall_select_input(valhall_selector *s, const lower_inst *inst);
valhall_operand valhall_builtin(valhall_selector *s, uint32_t builtin, unsigned lane);
valhall_operand valhall_preload(valhall_selector *s, unsigned reg);
void valhall_select_outputs(valhall_selector *s, bool is_varying_program);

/* select_memory.c and select_texture.c */

/* Of an element of a resource, `extra` descriptors on. */
valhall_operand valhall_handle(valhall_selector *s, uint32_t resource, uint32_t element,
                               lower_src index, unsigned extra);
valhall_operand valhall_descriptor_word(valhall_selector *s, uint32_t resource,
                                        valhall_operand handle, unsigned word);
/* Sets `pair` to itself plus the index, extended and shifted. */
void valhall_advance(valhall_program *p, valhall_operand pair[2], valhall_operand index,
                     unsigned shift, bool is_signed);
scalar_node *valhall_transfer(valhall_program *p, valhall_inst inst, const valhall_operand *srcs,
                              unsigned bytes);
void valhall_order_access(scalar_node *node, const lower_inst *inst, unsigned memory);
/* `srcs` are the address, the data and any comparand. */
void valhall_select_atomic(valhall_selector *s, const lower_inst *inst, const valhall_operand *srcs,
                           uint32_t offset, unsigned memory);
void valhall_select_memory(valhall_selector *s, const lower_inst *inst);
void valhall_select_texture(valhall_selector *s, const lower_inst *inst);

/* select_wave.c */

valhall_operand valhall_select_wave(valhall_selector *s, const lower_inst *inst);
/* A descriptor must be the same for all the threads of a message. If those of the instruction may
 * differ, this opens a loop in which they take turns, and returns it. */
scalar_block *valhall_begin_turns(valhall_selector *s, const lower_inst *inst);
void valhall_end_turns(valhall_program *p, scalar_block *header);

#endif
