/* Small edits that several passes make. */
#ifndef HONE_OPT_EDIT_H
#define HONE_OPT_EDIT_H

#include "ir/branches.h"
#include "opt/opt.h"

/* ir_replace, which also hands on what the old value's users rely on. */
static inline void opt_replace(ir_module *m, const ir_inst *old, ir_inst *value)
{
    if (value->block)
        value->flags |= old->flags & IR_NON_UNIFORM;
    value->uses = UTIL_MIN(value->uses + old->uses, UINT16_MAX);
    ir_replace(m, old, value);
}

/* Most instructions compute on numbers, and a search for the uses of pointers passes them by. */
static inline bool opt_takes_no_pointer(const ir_inst *inst)
{
    spv_op op = inst->op;
    return (spv_is(op, SPV_LANEWISE) & (op != OP_Select)) | (op == OP_CompositeExtract) |
           (op == OP_VectorShuffle) | (op == OP_Dot);
}

static inline void opt_drop_use(ir_inst *value)
{
    value->uses -= value->uses && value->uses != UINT16_MAX;
}

static inline ir_inst *opt_append(ir_module *m, ir_block *block, uint32_t loc, spv_op op,
                                  ir_type *type, unsigned num_args, ir_inst *const *args)
{
    ir_inst *inst = ir_make(m, op, type, num_args, args, 0, NULL);
    inst->loc = loc;
    return ir_append(block, inst);
}

static inline ir_inst *opt_append_load(ir_module *m, ir_block *block, uint32_t loc,
                                       ir_inst *pointer)
{
    return opt_append(m, block, loc, OP_Load, pointer->type->element, 1, &pointer);
}

static inline void opt_append_store(ir_module *m, ir_block *block, uint32_t loc, ir_inst *pointer,
                                    ir_inst *value)
{
    opt_append(m, block, loc, OP_Store, NULL, 2, (ir_inst *[]){pointer, value});
}

/* The block that now holds what this one did, if it was absorbed. */
static inline ir_block *opt_current_block(const ir_module *m, const ir_block *block)
{
    return ir_def(m, block->label->ref)->block;
}

/* Moves the body of `from` to the end of that of `to`. */
void opt_move_body(ir_block *to, ir_block *from);
/* Joins a block to its only predecessor, which jumps to it. Its label becomes that block's. */
void opt_absorb(ir_module *m, ir_block *pred, ir_block *block);
void opt_retarget(const ir_module *m, ir_inst *exit, const ir_block *from, const ir_block *to);
/* A new block that takes the forward edges into this one, and its role as a merge block. */
ir_block *opt_insert_block_before(ir_module *m, ir_block *block);
/* Whether the loop's continue target is entered in one way, which would still be structured if
 * it were an ordinary block. */
bool opt_never_continues_early(const ir_module *m, const ir_block *header);
/* Whether the block holds nothing that runs. */
bool opt_body_is_empty(const ir_block *block);

void opt_set_marks(ir_func *func, uint32_t mark);

/* Copies of instructions. Each original's `mark` holds its copy's ref, and that of any other value
 * of the function which they use must hold the ref to use instead. */
ir_block *opt_copy_block(ir_module *m, ir_block *block, ir_func *into);
/* Once all blocks are copied: points the copy's operands at the copies. */
void opt_link_copy(ir_module *m, ir_block *copy);

#endif
