/* Adding branches to a function. */
#ifndef HONE_IR_BRANCHES_H
#define HONE_IR_BRANCHES_H

#include "ir/ir.h"

/* Where `pred` stands among the block's predecessors, and so among its phis' inputs. */
uint32_t ir_pred_position(const ir_block *block, const ir_block *pred);
/* Makes the phis of the successors of `to` say that what came from `from` comes from `to`. The last
 * analysis must have seen `from` with this terminator. */
void ir_rename_pred(ir_module *m, const ir_block *from, const ir_block *to);
void ir_set_selection_merge(ir_module *m, ir_block *header, const ir_block *merge);

/* Copies of an instruction under a switch, in the middle of its block.
 *
 * The caller takes a block's body and appends to `block`, which a switch moves on. The
 * control flow must have been analyzed, and needs that again if a switch was made. */

typedef struct ir_refill {
    ir_module *m;
    ir_block *original, *block;
    ir_inst *merge, *exit; /* for the last block */
} ir_refill;

/* Appends a case's copy and returns it. `value` holds the number of the case, and may be changed to
 * what the selector is there. Case 0 is the default. */
typedef ir_inst *(*ir_case_maker)(void *user, ir_block *arm, uint32_t *value);

ir_refill ir_begin_refill(ir_module *m, ir_block *block);
/* In the place of `inst`. The selector has 32 bits. */
void ir_append_switch(ir_refill *r, const ir_inst *inst, const ir_inst *selector,
                      uint32_t num_cases, ir_case_maker make_case, void *user);
void ir_end_refill(const ir_refill *r);

#endif
