/* --replace-desc-array-access-using-var-index: each use of a descriptor that a variable index picks
 * becomes a switch on that index, with a constant one in each case.
 *
 * A round takes one index of each use, as a texture and its sampler may have different ones. The
 * `mark` of a pointer or handle that comes from such an index is its distance from it, from 1. */
#include "transform/transform.h"

#define MAX_DISTANCE 16
#define MAX_CASES 16383 /* SPIR-V's limit on a switch */
#define MAX_COPIES (1u << 21)

typedef struct indexer {
    ir_module *m;
    ir_inst *user, *index;
    uint32_t num_cases, num_copies;
    bool has_changed;
} indexer;

static void check_limit(const indexer *x, bool is_within)
{
    if (!is_within)
        util_fail(x->m->arena->trap, HONE_ERROR_LIMIT,
                  "replacing the variable indices of descriptors would take too many cases");
}

/* The length of the array of descriptors that the instruction indexes with a variable, or 0. */
static uint32_t length_indexed(const ir_module *m, const ir_inst *inst)
{
    if (!ir_is_access_chain(inst) || inst->num_args < 2 || ir_is_const(ir_arg(m, inst, 1)))
        return 0;
    const ir_inst *base = ir_arg(m, inst, 0);
    return transform_is_descriptor(m, base) && base->type->element->op == OP_TypeArray
               ? base->type->element->count
               : 0;
}

static uint32_t farthest_operand(const ir_module *m, const ir_inst *inst)
{
    uint32_t distance = 0;
    for (unsigned i = 0; i < inst->num_args; i++)
        distance = UTIL_MAX(distance, ir_arg(m, inst, i)->mark);
    return distance;
}

static bool passes_descriptor_on(const ir_inst *inst)
{
    return ir_is_access_chain(inst) || inst->op == OP_CopyObject ||
           inst->op == OP_ImageTexelPointer || inst->op == OP_SampledImage ||
           inst->op == OP_Image || (inst->op == OP_Load && inst->type->has_handle);
}

/* This and copy_for_case recurse to MAX_DISTANCE. */
static void find_index(indexer *x, const ir_inst *inst)
{
    uint32_t length = inst->mark ? length_indexed(x->m, inst) : 0;
    if (length && (!x->index || x->index == ir_arg(x->m, inst, 1))) {
        x->index = ir_arg(x->m, inst, 1);
        x->num_cases = UTIL_MAX(x->num_cases, length);
    }
    check_limit(x, x->num_cases <= MAX_CASES && ++x->num_copies <= MAX_COPIES);
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (ir_arg(x->m, inst, i)->mark)
            find_index(x, ir_arg(x->m, inst, i));
    }
}

static ir_inst *copy_for_case(indexer *x, ir_block *block, const ir_inst *inst, uint32_t value)
{
    ir_module *m = x->m;
    check_limit(x, ++x->num_copies <= MAX_COPIES);
    ir_inst *copy = ir_clone(m, inst);
    copy->mark = 0;
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (ir_arg(m, inst, i)->mark)
            ir_set_arg(copy, i, copy_for_case(x, block, ir_arg(m, inst, i), value));
    }
    uint32_t length = length_indexed(m, inst);
    if (length && ir_arg(m, inst, 1) == x->index) {
        ir_inst *constant = ir_const_uint(m, value < length ? value : 0);
        constant->mark = 0;
        ir_set_arg(copy, 1, constant);
    }
    return ir_append(block, copy);
}

static ir_inst *make_case(void *user, ir_block *arm, uint32_t *value)
{
    indexer *x = user;
    return copy_for_case(x, arm, x->user, *value);
}

static void replace_use(indexer *x, ir_refill *refill)
{
    x->index = NULL;
    x->num_cases = 0;
    x->has_changed = true;
    find_index(x, x->user);
    if (x->num_cases > 1) {
        ir_inst *selector = transform_append_as_uint(x->m, refill->block, x->index);
        ir_append_switch(refill, x->user, selector, x->num_cases, make_case, x);
        return;
    }
    ir_inst *copy = copy_for_case(x, refill->block, x->user, 0);
    if (copy->ref)
        ir_replace(x->m, x->user, copy);
}

static void refuse_choice(const indexer *x)
{
    util_fail(x->m->arena->trap, HONE_ERROR_INPUT,
              "a descriptor with a variable index goes through a phi, a select or a call's result; "
              "run --legalize-hlsl first");
}

static void replace_in(indexer *x, ir_block *block)
{
    ir_module *m = x->m;
    ir_refill refill = ir_begin_refill(m, block);
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        uint32_t distance = farthest_operand(m, inst);
        if (!distance && !length_indexed(m, inst)) {
            ir_append(refill.block, inst);
        } else if (passes_descriptor_on(inst)) {
            inst->mark = distance + 1;
            check_limit(x, inst->mark <= MAX_DISTANCE);
        } else if (!spv_is(inst->op, SPV_DEBUG)) {
            if (inst->type &&
                (inst->type->has_handle || (inst->op != OP_Load && ir_is_pointer(inst->type))))
                refuse_choice(x);
            x->user = inst;
            replace_use(x, &refill);
        }
    }
    ir_end_refill(&refill);
}

static void check_rest(void *user, ir_inst *inst)
{
    if (farthest_operand(((indexer *)user)->m, inst))
        refuse_choice(user);
}

void transform_replace_descriptor_indices(transform_context *pass)
{
    indexer x = {.m = pass->m, .has_changed = true};
    while (x.has_changed) {
        x.has_changed = false;
        transform_clear_marks(x.m);
        ir_for_func(func, x.m) {
            uint32_t count = func->blocks.count;
            for (uint32_t i = 0; i < count; i++)
                replace_in(&x, func->blocks.data[i]);
            ir_visit_func(func, check_rest, &x);
            if (func->blocks.count != count)
                ir_analyze_cfg(x.m, func);
        }
    }
}
