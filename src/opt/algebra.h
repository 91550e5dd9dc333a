/* The parts of opt_fold_algebra. */
#ifndef HONE_OPT_ALGEBRA_H
#define HONE_OPT_ALGEBRA_H

#include "arith/facts.h"
#include "opt/builder.h"
#include "rules/match.h"

/* What is known of an integer scalar or vector. Worked out when first asked for, and kept for the
 * rest of the sweep. */
arith_facts opt_facts_of(opt_builder *b, const ir_inst *value);
/* False if nothing at all is known. */
bool opt_has_facts(opt_builder *b, const ir_inst *value);

/* A finite bound, in the value's own format, on all its lanes. It holds over the reals, so rounding
 * may overstep it. False if none is known. */
bool opt_float_bound(const ir_module *m, const ir_inst *value, bool is_upper, uint64_t *bits);

/* True only if no later pass can find the value to be undefined. */
bool opt_is_defined(const ir_module *m, const ir_inst *value);

/* A rule that is ready to build its result. */
struct opt_rewrite {
    const rules_rule *rule;
    uint32_t index;                 /* of the rule, in the set */
    opt_rewrite *outer, *outermost; /* the rewrites that this one is a part of */
    ir_ref first_new_ref;
    unsigned num_nested;
    rules_match match;
    opt_pass pass;                    /* that counts it: the analysis that it asked, if any */
    uint32_t flags;                   /* for the new instructions */
    ir_type *types[RULES_MAX_NODES];  /* of the result's nodes; NULL inside a constant */
    ir_inst *values[RULES_MAX_NODES]; /* of its leaves and constants, then of the rest */
    /* If the rule mixes lanes: how many each node has, and which one of its value a variable is. */
    uint8_t lanes[RULES_MAX_NODES], indices[RULES_MAX_VARIABLES];
};

#define OPT_WHOLE 0xff /* as such an index */

/* For the rules that mix lanes (rewrite_vectors.c). The first is like rules_match_pattern. */
bool opt_match_vectors(const opt_builder *b, opt_rewrite *rewrite, ir_inst *root, bool swapped,
                       bool again);
ir_inst *opt_build_variable(opt_builder *b, const opt_rewrite *rewrite, unsigned index);
ir_inst *opt_build_vector_op(opt_builder *b, const opt_rewrite *rewrite, unsigned index);

/* Given the rule and the match: whether the conditions hold, the floats permit the rewrite and the
 * module can express the result. Builds no instruction. */
bool opt_plan_rewrite(opt_builder *b, opt_rewrite *rewrite);
ir_inst *opt_build_rewrite(opt_builder *b, opt_rewrite *rewrite);

/* These remove bitcasts that SPIR-V does not need. */
ir_inst *opt_fold_bitcast(opt_builder *b, const ir_inst *cast);
ir_inst *opt_drop_operand_casts(opt_builder *b, const ir_inst *inst);

#endif
