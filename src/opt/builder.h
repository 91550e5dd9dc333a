/* The folding builder. A sweep empties each block, in order, and sends its instructions back
 * through here. So an instruction's operands are already as simple as they get, but for those of a
 * loop's phis, and whatever a fold builds lands in front of the instruction that it replaces.
 *
 * A fold is given an instruction that is not linked yet. It returns the value to use instead, of
 * exactly the same type, or NULL. It leaves the instruction as it was. */
#ifndef HONE_OPT_BUILDER_H
#define HONE_OPT_BUILDER_H

#include "opt/opt.h"

typedef struct opt_numbering opt_numbering;
typedef struct opt_memory opt_memory;
typedef struct opt_facts opt_facts;
typedef struct opt_insert_chains opt_insert_chains;
typedef struct opt_rewrite opt_rewrite;
typedef struct opt_uses opt_uses;

typedef struct opt_builder {
    opt_context *opt;
    ir_module *m;
    ir_block *block;
    uint32_t loc, flags; /* given to what is built; from the instruction being folded */
    unsigned depth;      /* of folds inside folds */
    /* Set once exactness is marked and uses are counted. Before that no fold may change the bits
     * of a float, and `uses` means nothing. */
    bool is_late;
    bool changed;
    bool has_vector_roots; /* some rule's pattern is a dot product, a shuffle or the like */
    const opt_uses *uses;  /* NULL unless it is late, and some rule asks about them */
    opt_numbering *numbering;
    opt_memory *memory;
    opt_facts *facts;                 /* NULL when a sweep starts */
    opt_insert_chains *insert_chains; /* likewise */
    opt_rewrite *rewrite;             /* the innermost rule that is building its result, or NULL */
} opt_builder;

/* Folds stop at this depth, which bounds the stack and ends rules that undo each other. */
#define OPT_MAX_DEPTH 24

/* Folds and numbers an unlinked instruction, and appends it if it is still needed. Returns its
 * value. */
ir_inst *opt_emit(opt_builder *b, ir_inst *inst);

ir_inst *opt_build(opt_builder *b, spv_op op, ir_type *type, unsigned num_args,
                   ir_inst *const *args);
ir_inst *opt_build_with_lits(opt_builder *b, spv_op op, ir_type *type, unsigned num_args,
                             ir_inst *const *args, unsigned num_lits, const uint32_t *lits);
ir_inst *opt_build_extract(opt_builder *b, ir_inst *composite, uint32_t index);
/* The value itself if it has the type, else a bitcast: for results of the other signedness. */
ir_inst *opt_build_cast(opt_builder *b, ir_type *type, ir_inst *value);

/* Rebuilds a function. Returns whether anything changed. */
bool opt_sweep(opt_context *opt, ir_func *func, bool is_late);

/* The folds, in the order in which opt_emit tries them. They see only undecorated instructions
 * whose type is plain, and never a phi. */

/* The rules whose patterns do not end lane by lane. */
ir_inst *opt_fold_vector_roots(opt_builder *b, ir_inst *inst);
/* Arithmetic whose operands are all constants. Also serves OpSpecConstantOp, so it needs no block.
 * `may_round` allows results that a GPU need not match bit for bit, such as a sine. */
ir_inst *opt_fold_constants(ir_module *m, const ir_inst *inst, bool may_round);
ir_inst *opt_fold_undef(opt_builder *b, ir_inst *inst);
ir_inst *opt_fold_undefined_side(opt_builder *b, const ir_inst *select);
bool opt_has_only_undefined_parts(const ir_module *m, const ir_inst *constant);
/* Extract, insert, construct, shuffle and copy. */
ir_inst *opt_fold_lanes(opt_builder *b, ir_inst *inst);
/* Selects whose condition or sides decide them. It sees every type. */
ir_inst *opt_fold_select(opt_builder *b, ir_inst *inst);
/* The rules, then what known bits and ranges decide. */
ir_inst *opt_fold_algebra(opt_builder *b, ir_inst *inst);

/* `insert` or an aggregate further up its chain, where the insertions between the two all lie
 * elsewhere than the path. */
ir_inst *opt_skip_inserts(opt_builder *b, ir_inst *insert, const uint32_t *path, unsigned length);

/* OpUndef, or a constant composite of nothing else. */
static inline bool opt_is_undefined(const ir_module *m, const ir_inst *value)
{
    return value->op == OP_Undef ||
           (value->op == OP_ConstantComposite && opt_has_only_undefined_parts(m, value));
}

/* OpIsNan, OpIsInf, and the comparisons that stand for them: of a float with itself or with an
 * infinity, of an integer with the bits of an infinity, and of x - x or x * 0 with zero. */
bool opt_tests_for_nan(const ir_module *m, const ir_inst *inst);

#endif
