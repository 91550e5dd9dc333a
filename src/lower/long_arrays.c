/* A long array that is loaded whole would be taken apart into its words, again at each load. So
 * the module is rewritten: an element of such a value is loaded by itself, and a copy is a loop. */
#include "lower/translate.h"

#define MIN_LONG_LEAVES 512

static bool is_private(const ir_inst *pointer)
{
    return pointer->type->storage == SPV_StorageClass_Function ||
           pointer->type->storage == SPV_StorageClass_Private;
}

static bool is_in_memory(const ir_inst *pointer)
{
    uint32_t storage = pointer->type->storage;
    return pointer->type->op == OP_TypePointer &&
           (is_private(pointer) || storage == SPV_StorageClass_Workgroup ||
            storage == SPV_StorageClass_Uniform || storage == SPV_StorageClass_StorageBuffer);
}

static bool is_long_load(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type;
    return inst->op == OP_Load && type->op == OP_TypeArray && type->count &&
           (!type->leaves || type->leaves >= MIN_LONG_LEAVES) && !type->has_volatile &&
           !(inst->flags & IR_VOLATILE) && is_in_memory(ir_arg(m, inst, 0));
}

/* With room for the indices. */
static ir_inst *new_chain(ir_module *m, const ir_inst *base, ir_type *part, unsigned indices)
{
    ir_inst *chain =
        ir_new(m, OP_AccessChain, ir_type_pointer(m, base->type->storage, part), 1 + indices, 0);
    ir_set_arg(chain, 0, base);
    return chain;
}

static void insert_after(ir_inst *place, ir_inst *inst)
{
    inst->block = place->block;
    inst->loc = place->loc;
    inst->next = place->next;
    place->next = inst;
    if (!inst->next)
        place->block->body.last = inst;
}

static void load_part(ir_module *m, ir_inst *extract)
{
    ir_inst *whole = ir_arg(m, extract, 0);
    ir_inst *chain = new_chain(m, ir_arg(m, whole, 0), extract->type, extract->num_lits);
    for (unsigned i = 0; i < extract->num_lits; i++)
        ir_set_arg(chain, 1 + i, ir_const_uint(m, ir_lits(extract)[i]));
    ir_inst *part = ir_make(m, OP_Load, extract->type, 1, &chain, 0, NULL);
    insert_after(whole, chain);
    insert_after(chain, part);
    ir_replace(m, extract, part);
    lower_erase(extract);
}

static ir_inst *append(ir_module *m, ir_block *block, spv_op op, ir_type *type, ir_inst *x,
                       ir_inst *y)
{
    return ir_append(block, ir_make(m, op, type, y ? 2 : 1, (ir_inst *[]){x, y}, 0, NULL));
}

static ir_inst *append_element(ir_module *m, ir_block *block, const ir_inst *array, ir_inst *index)
{
    ir_inst *chain = new_chain(m, array, array->type->element->element, 1);
    ir_set_arg(chain, 1, index);
    return ir_append(block, chain);
}

/* Ends `before` with a loop that does what the store does, and returns the block behind it. */
static ir_block *append_copy(ir_module *m, ir_block *before, const ir_inst *store)
{
    const ir_inst *whole = ir_arg(m, store, 1);
    ir_block *loop = ir_block_new(m, before->func), *after = ir_block_new(m, before->func);
    ir_type *uint = ir_type_uint(m);
    ir_inst *zero = ir_const_uint(m, 0);
    ir_inst *inputs[] = {zero, before->label, zero, loop->label};
    ir_inst *index = ir_append(loop, ir_make(m, OP_Phi, uint, 4, inputs, 0, NULL));
    ir_inst *from = append_element(m, loop, ir_arg(m, whole, 0), index);
    ir_inst *to = append_element(m, loop, ir_arg(m, store, 0), index);
    ir_inst *element = append(m, loop, OP_Load, whole->type->element, from, NULL);
    element->mark = 0;
    append(m, loop, OP_Store, NULL, to, element);
    ir_inst *next = append(m, loop, OP_IAdd, uint, index, ir_const_uint(m, 1));
    ir_set_arg(index, 2, next);
    ir_type *boolean = ir_type_bool(m, 1);
    ir_inst *goes_on =
        append(m, loop, OP_ULessThan, boolean, next, ir_const_uint(m, whole->type->count));
    loop->merge = ir_make(m, OP_LoopMerge, NULL, 2, (ir_inst *[]){after->label, loop->label}, 1,
                          (uint32_t[]){0});
    loop->merge->block = loop;
    ir_set_exit(loop, ir_make(m, OP_BranchConditional, NULL, 3,
                              (ir_inst *[]){goes_on, loop->label, after->label}, 0, NULL));
    ir_set_jump(m, before, loop);
    return after;
}

/* `effects` counts those of the block so far, and a load's mark those before it. */
static bool is_long_copy(const ir_module *m, const ir_inst *inst, const ir_block *first,
                         const ir_block *current, uint32_t effects)
{
    if (inst->op != OP_Store || (inst->flags & IR_VOLATILE))
        return false;
    const ir_inst *to = ir_arg(m, inst, 0), *value = ir_arg(m, inst, 1);
    /* Two buffers might overlap in part. A header has to stay one with its branch. */
    return is_long_load(m, value) && value->block == current && value->mark == effects &&
           is_in_memory(to) && (is_private(to) || is_private(ir_arg(m, value, 0))) &&
           !ir_is_loop_header(first);
}

static void hand_over_edges(const ir_module *m, const ir_block *from, const ir_block *to)
{
    for (unsigned arg = ir_first_target(to->exit); arg < ir_end_of_targets(to->exit); arg++) {
        ir_for_phi(phi, ir_target(m, to->exit, arg)) {
            for (unsigned i = 1; i < phi->num_args; i += 2) {
                if (ir_arg(m, phi, i) == from->label)
                    ir_set_arg(phi, i, to->label);
            }
        }
    }
}

static void make_loops(ir_module *m, ir_block *block)
{
    ir_inst *exit = block->exit, *merge = block->merge;
    ir_block *current = block;
    uint32_t effects = 0;
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        if (!is_long_copy(m, inst, block, current, effects)) {
            inst->mark = effects;
            effects += ir_has_effect(inst) && inst->op != OP_Nop && !spv_is(inst->op, SPV_DEBUG);
            ir_append(current, inst);
        } else if (ir_arg(m, inst, 0) != ir_arg(m, ir_arg(m, inst, 1), 0)) {
            current = append_copy(m, current, inst);
            effects++;
        }
    }
    if (current == block)
        return;
    block->merge = NULL;
    current->merge = merge;
    if (merge)
        merge->block = current;
    ir_set_exit(current, exit);
    hand_over_edges(m, block, current);
}

static void note_uses(void *module, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        ir_inst *value = ir_arg(module, inst, i);
        if (value->op == OP_Load)
            value->mark = LOWER_NONE;
    }
}

bool lower_split_long_arrays(ir_module *m, ir_func *func)
{
    bool has_any = false;
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            has_any |= is_long_load(m, inst);
            if (inst->op == OP_CompositeExtract && is_long_load(m, ir_arg(m, inst, 0)))
                load_part(m, inst);
        }
    }
    if (!has_any)
        return false;
    for (uint32_t i = 0, count = func->blocks.count; i < count; i++)
        make_loops(m, func->blocks.data[i]);
    ir_visit_func(func, note_uses, m);
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            if (is_long_load(m, inst) && inst->mark != LOWER_NONE)
                lower_erase(inst);
        }
    }
    return true;
}
