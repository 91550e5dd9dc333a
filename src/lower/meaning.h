/* Lanewise operations of the lowered form, as those that rules and the evaluator know. */
#ifndef HONE_LOWER_MEANING_H
#define HONE_LOWER_MEANING_H

#include "arith/ops.h"
#include "lower/build.h"

/* An operation on resolved operands that all have its lanes. */
typedef struct lower_view {
    arith_op op; /* ARITH_NONE if there is none like it */
    unsigned bits, flags;
    lower_src operands[3];
} lower_view;

arith_op lower_meaning(const lower_builder *b, lower_op op, unsigned flags, const lower_src *src);
lower_view lower_view_of(lower_builder *b, lower_op op, unsigned bits, unsigned flags,
                         const lower_src *src);
/* Whether the target has the operation, on operands of this width. */
bool lower_can_build(const lower_builder *b, arith_op op, unsigned operand_bits);
lower_src lower_build_meaning(lower_builder *b, arith_op op, unsigned bits, const lower_src *src);

/* The result of the first rule that fits, or absent (rewrite.c). */
lower_src lower_rewrite(lower_builder *b, const lower_view *view);
/* The same for an operation that the form lacks, before it is expanded. */
lower_src lower_try_rules(lower_builder *b, arith_op op, lower_src x, lower_src y);

#endif
