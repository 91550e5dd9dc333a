/* Appendix A of GLSL ES 1.00 wants an index to be an expression of loop counters and constants.
 * SPIRV-Cross gives a variable to any value that is read twice or outside its loop, so each access
 * gets an expression of its own. Dead code must follow. */
#include "opt/alias.h"
#include "opt/translators.h"

/* Of one access: its chains and their indices' operations. */
#define MAX_OPERATIONS 32

typedef struct speller {
    ir_module *m;
    ir_block *block;
    ir_inst **link;
    unsigned operations;
    bool computes, counts;
} speller;

/* opt_restore_for_loops leaves a loop's counter as its only phi. */
static bool is_counter(const ir_inst *value)
{
    const ir_block *header = value->block;
    return value->op == OP_Phi && header->loop == header && !header->phis.first->next;
}

static bool is_leaf(const ir_inst *value)
{
    return !value->block || value->op == OP_Variable || is_counter(value);
}

static bool is_operation(const ir_inst *value)
{
    return value->op != OP_Phi && spv_is(value->op, SPV_PURE) && value->type->lanes &&
           value->op != OP_CopyObject && !(value->flags & IR_DECORATED);
}

static bool is_spelled_out(speller *s, const ir_inst *value)
{
    if (is_leaf(value)) {
        s->counts |= value->op == OP_Phi;
        return true;
    }
    if (++s->operations > MAX_OPERATIONS)
        return false;
    if (ir_is_access_chain(value)) {
        bool is_base_known = ir_arg(s->m, value, 0)->op == OP_FunctionParameter;
        for (unsigned i = is_base_known; i < value->num_args; i++) {
            if (!is_spelled_out(s, ir_arg(s->m, value, i)))
                return false;
        }
        return true;
    }
    s->computes = true;
    for (unsigned i = 0; is_operation(value) && i < value->num_args; i++) {
        if (!is_spelled_out(s, ir_arg(s->m, value, i)))
            return false;
    }
    return is_operation(value);
}

static ir_inst *insert(speller *s, ir_inst *inst)
{
    inst->loc = (*s->link)->loc;
    s->link = opt_link_at(s->block, s->link, inst);
    return inst;
}

/* A change of precision is a variable too, so all of an index gets the full one. */
static ir_inst *repeat(speller *s, ir_inst *value)
{
    if (is_counter(value)) {
        ir_inst *step = ir_arg(s->m, value, value->num_args - 2u);
        value->flags &= ~(uint32_t)IR_RELAXED;
        step->flags &= ~(uint32_t)IR_RELAXED;
    }
    if (is_leaf(value) || value->op == OP_FunctionParameter)
        return value;
    ir_inst *copy = ir_clone(s->m, value);
    copy->flags &= ~(uint32_t)(IR_NAMED | (copy->type->lanes ? IR_RELAXED : 0));
    for (unsigned i = 0; i < copy->num_args; i++)
        ir_set_arg(copy, i, repeat(s, ir_arg(s->m, value, i)));
    return insert(s, copy);
}

static bool repeat_operand(opt_context *opt, speller *s, ir_inst *inst, unsigned arg)
{
    s->operations = 0;
    s->computes = s->counts = false;
    ir_inst *value = ir_arg(s->m, inst, arg);
    if (!is_spelled_out(s, value) || !s->computes || !s->counts || !opt_permit(opt, OPT_ESSL_100))
        return false;
    ir_set_arg(inst, arg, repeat(s, value));
    return true;
}

/* A load is written out at each use, with its index. */
static void load_once(speller *s, ir_inst *load)
{
    ir_inst *once = insert(s, ir_clone(s->m, load));
    once->flags &= ~(uint32_t)IR_NAMED;
    load->op = OP_CopyObject;
    load->num_args = 1;
    load->num_lits = 0;
    ir_set_arg(load, 0, once);
}

static void spell_out(opt_context *opt, speller *s, ir_inst *inst)
{
    switch (inst->op) {
    case OP_Store: repeat_operand(opt, s, inst, 0); break;
    case OP_VectorExtractDynamic: repeat_operand(opt, s, inst, 1); break;
    case OP_VectorInsertDynamic: repeat_operand(opt, s, inst, 2); break;
    case OP_Load:
        if (repeat_operand(opt, s, inst, 0) && inst->type->is_plain &&
            !(inst->flags & (IR_DECORATED | IR_VOLATILE)))
            load_once(s, inst);
        break;
    default: break;
    }
}

/* SPIRV-Cross would copy the counter to the other precision in the header, which ends the `for`. */
static void copy_counters(opt_context *opt, speller *s, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *counter = ir_arg(s->m, inst, i);
        if (is_counter(counter) && opt_changes_precision(inst, counter) &&
            opt_permit(opt, OPT_ESSL_100))
            ir_set_arg(inst, i, insert(s, opt_make_copy(s->m, counter)));
    }
}

static void for_each_in_loops(opt_context *opt, ir_func *func,
                              void (*visit)(opt_context *, speller *, ir_inst *))
{
    speller s = {.m = opt->m};
    ir_for_block(block, func) {
        s.block = block;
        bool is_body = block->loop && block->loop != block && !block->in_continue;
        for (s.link = &block->body.first; is_body && *s.link; s.link = &(*s.link)->next)
            visit(opt, &s, *s.link);
    }
}

void opt_spell_out_indices(opt_context *opt, ir_func *func)
{
    for_each_in_loops(opt, func, spell_out);
    for_each_in_loops(opt, func, copy_counters);
}
