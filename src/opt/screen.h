/* Tells at a glance that no fold applies to an instruction, as is so of most arithmetic. It asks
 * the index of the rules what opt_fold_algebra would, without a branch on what the operands are. */
#ifndef HONE_OPT_SCREEN_H
#define HONE_OPT_SCREEN_H

#include "opt/builder.h"
#include "rules/match.h"

#define OPT_UNUSUAL_CLASS 0x100u
_Static_assert(RULES_CLASS_COUNT <= OPT_UNUSUAL_CLASS, "a class fits the top byte of the flags");

/* An operand's class for the rules, or OPT_UNUSUAL_CLASS. A constant remembers its own. */
static UTIL_ALWAYS_INLINE unsigned opt_class_of(const ir_module *m, ir_inst *value)
{
    unsigned op = value->op;
    unsigned is_constant = op - OP_ConstantTrue <= OP_ConstantNull - OP_ConstantTrue;
    unsigned found =
        (arith_op_of[op] & ~ARITH_MIRRORED) | (value->flags >> IR_SERIAL_SHIFT & -is_constant);
    if (!UTIL_UNLIKELY((is_constant & !found) | (op == OP_Bitcast) | (op == OP_Undef)))
        return found;
    found = is_constant && value->type->lanes ? rules_class_of_constant(m, value) : 0;
    value->flags |= (uint32_t)found << IR_SERIAL_SHIFT;
    return found ? found : OPT_UNUSUAL_CLASS;
}

/* Makes the operands current. False if one is unusual, or all are constants. */
static UTIL_ALWAYS_INLINE bool opt_usual_key_of(const ir_module *m, ir_inst *inst, rules_key *key)
{
    unsigned mirrored = arith_op_of[inst->op] >= ARITH_MIRRORED;
    unsigned other = (inst->num_args > 1) ^ mirrored, *classes = key->classes;
    ir_inst *first = ir_arg(m, inst, mirrored), *last = ir_arg(m, inst, other);
    ir_set_arg(inst, mirrored, first);
    ir_set_arg(inst, other, last);
    key->same_operands = first == last;
    classes[0] = opt_class_of(m, first);
    classes[1] = classes[2] = opt_class_of(m, last);
    if (inst->num_args > 2) {
        last = ir_arg(m, inst, 2);
        ir_set_arg(inst, 2, last);
        classes[2] = opt_class_of(m, last);
    }
    key->kind = (unsigned)last->type->kind - IR_BOOL;
    bool is_unusual = (classes[0] | classes[1] | classes[2]) & OPT_UNUSUAL_CLASS;
    bool varies = UTIL_MIN(classes[0], UTIL_MIN(classes[1], classes[2])) < RULES_CLASS_ZERO;
    return !is_unusual & varies & (last->type->lanes != 0);
}

/* Both are for an instruction with an arith_op, and false only if it just needs its number. Its
 * operands are then current. The first also notes what the second asks. */

static UTIL_ALWAYS_INLINE bool opt_may_fold_early(const opt_builder *b, ir_inst *inst)
{
    const opt_options *options = b->opt->options;
    const rules_table *table = &rules_builtin;
    unsigned op = arith_op_of[inst->op] & ~ARITH_MIRRORED;
    rules_key key = {.is_late = true};
    inst->flags &= ~(uint32_t)IR_FITS_NO_RULE;
    if (UTIL_UNLIKELY((inst->num_args > RULES_INDEXED_OPERANDS) | (op == ARITH_BCSEL) |
                      (op == ARITH_AS_INT) | (options->rules != NULL) |
                      ((inst->flags & (IR_DECORATED | IR_VOLATILE)) != 0)) ||
        !opt_usual_key_of(b->m, inst, &key) ||
        (inst->type->kind == IR_BOOL && opt_tests_for_nan(b->m, inst)))
        return true;
    uint64_t forms = 0, early_forms = 0;
    for (unsigned form = table->first_form[op], end = table->first_lowered_form[op]; form < end;
         form = (form | 63) + 1) {
        uint64_t own = util_mask(UTIL_MIN(end - form, 64)) << form % 64;
        uint64_t found = rules_candidates(table, &key, form / 64) & own;
        forms |= found;
        early_forms |= found & ~table->rows[form / 64 * RULES_ROW_COUNT + RULES_ROW_LATE];
    }
    inst->flags |= forms ? 0 : IR_FITS_NO_RULE;
    return options->is_prepared ? forms : early_forms;
}

static inline bool opt_may_fold_late(const opt_builder *b, ir_inst *inst)
{
    ir_inst *const *defs = b->m->defs;
    ir_ref first = inst->words[0], second = inst->words[inst->num_args > 1];
    ir_ref last = inst->words[inst->num_args - 1];
    if (!((defs[first]->ref ^ first) | (defs[second]->ref ^ second) | (defs[last]->ref ^ last) |
          (~inst->flags & IR_FITS_NO_RULE)))
        return false;
    inst->flags &= ~(uint32_t)IR_FITS_NO_RULE;
    return true;
}

#endif
