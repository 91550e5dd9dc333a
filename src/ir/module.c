/* Making modules, functions, blocks and instructions. */
#include "ir/ir.h"

ir_module *ir_module_new(util_arena *arena, util_arena *scratch, uint32_t ref_bound)
{
    ir_module *m = UTIL_NEW(arena, ir_module, 1);
    m->arena = arena;
    m->scratch = scratch;
    m->version = SPV_VERSION(1, 0);
    m->ref_bound = UTIL_MAX(ref_bound, 1);
    m->ref_capacity = m->ref_bound + UTIL_MIN(m->ref_bound, 1u << 16) + 64;
    m->defs = UTIL_NEW_RAW(arena, ir_inst *, m->ref_capacity);
    m->notes = UTIL_NEW_RAW(arena, ir_inst *, m->ref_capacity);
    memset(m->defs, 0, m->ref_bound * sizeof *m->defs);
    UTIL_PUSH(arena, m->locs, (ir_loc){0});
    for (size_t i = 0; i < UTIL_COUNT(m->float_modes); i++)
        m->float_modes[i].allows = IR_ALLOW_ALL;
    return m;
}

static void grow_tables(ir_module *m)
{
    uint32_t same_capacity = m->ref_capacity;
    m->notes = util_grow(m->arena, m->notes, sizeof *m->notes, m->ref_bound, &same_capacity, 0);
    m->defs = util_grow(m->arena, m->defs, sizeof *m->defs, m->ref_bound, &m->ref_capacity, 0);
}

static void give_ref(ir_module *m, ir_inst *inst)
{
    if (UTIL_UNLIKELY(m->ref_bound == m->ref_capacity))
        grow_tables(m);
    inst->ref = m->ref_bound++;
    m->defs[inst->ref] = inst;
}

static ir_inst *allocate(ir_module *m, size_t num_words)
{
    if (UTIL_UNLIKELY(num_words >= SPV_MAX_WORDS))
        util_fail(m->arena->trap, HONE_ERROR_LIMIT, "an instruction would exceed 65535 words");
    return util_alloc(m->arena, sizeof(ir_inst) + num_words * sizeof(uint32_t));
}

ir_inst *ir_new(ir_module *m, spv_op op, ir_type *type, unsigned num_args, unsigned num_lits)
{
    ir_inst *inst = allocate(m, (size_t)num_args + num_lits);
    *inst = (ir_inst){.type = type, .op = op, .num_args = num_args, .num_lits = num_lits};
    if (spv_ops[op].has_result)
        give_ref(m, inst);
    return inst;
}

ir_inst *ir_make(ir_module *m, spv_op op, ir_type *type, unsigned num_args, ir_inst *const *args,
                 unsigned num_lits, const uint32_t *lits)
{
    ir_inst *inst = ir_new(m, op, type, num_args, num_lits);
    for (unsigned i = 0; i < num_args; i++)
        inst->words[i] = args[i]->ref;
    for (unsigned i = 0; i < num_lits; i++)
        inst->words[num_args + i] = lits[i];
    return inst;
}

ir_inst *ir_make_string(ir_module *m, spv_op op, const ir_inst *target, const char *text)
{
    size_t length = strlen(text);
    ir_inst *inst = ir_new(m, op, NULL, target != NULL, (unsigned)(length / 4 + 1));
    if (target)
        ir_set_arg(inst, 0, target);
    ir_lits(inst)[length / 4] = 0;
    memcpy(ir_lits(inst), text, length + 1);
    return inst;
}

ir_inst *ir_clone(ir_module *m, const ir_inst *inst)
{
    size_t num_words = (size_t)inst->num_args + inst->num_lits;
    ir_inst *copy = allocate(m, num_words);
    *copy = *inst;
    for (size_t i = 0; i < num_words; i++)
        copy->words[i] = inst->words[i];
    copy->next = NULL;
    if (inst->ref) {
        give_ref(m, copy);
        if (inst->flags & (IR_DECORATED | IR_NAMED))
            m->notes[copy->ref] = m->notes[inst->ref];
    }
    return copy;
}

ir_inst *ir_resize(ir_module *m, const ir_inst *inst, unsigned num_args, unsigned num_lits)
{
    ir_inst *copy = allocate(m, (size_t)num_args + num_lits);
    *copy = *inst;
    copy->next = NULL;
    copy->num_args = num_args;
    copy->num_lits = num_lits;
    memcpy(copy->words, inst->words, UTIL_MIN(num_args, inst->num_args) * sizeof(uint32_t));
    memcpy(ir_lits(copy), ir_lits(inst), UTIL_MIN(num_lits, inst->num_lits) * sizeof(uint32_t));
    if (copy->ref)
        m->defs[copy->ref] = copy;
    return copy;
}

ir_block *ir_block_new(ir_module *m, ir_func *func)
{
    ir_block *block = UTIL_NEW(m->arena, ir_block, 1);
    block->func = func;
    block->label = ir_new(m, OP_Label, NULL, 0, 0);
    block->label->block = block;
    UTIL_PUSH(m->arena, func->blocks, block);
    return block;
}

ir_inst *ir_local_new(ir_module *m, ir_func *func, ir_type *pointee)
{
    const uint32_t storage = SPV_StorageClass_Function;
    ir_type *type = ir_type_pointer(m, storage, pointee);
    ir_inst *variable = ir_make(m, OP_Variable, type, 0, NULL, 1, &storage);
    variable->block = func->blocks.data[0];
    ir_list_append(&func->locals, variable);
    return variable;
}

void ir_set_exit(ir_block *block, ir_inst *exit)
{
    block->exit = exit;
    exit->block = block;
    exit->next = NULL;
}

void ir_set_jump(ir_module *m, ir_block *from, const ir_block *to)
{
    ir_inst *jump = ir_make(m, OP_Branch, NULL, 1, &to->label, 0, NULL);
    jump->loc = from->exit ? from->exit->loc : 0;
    ir_set_exit(from, jump);
}

/* An OpFunction belongs to a block of its own, which is in no list and leads to the function. */
ir_func *ir_func_new(ir_module *m, ir_inst *def)
{
    ir_func *func = UTIL_NEW(m->arena, ir_func, 1);
    func->def = def;
    def->block = UTIL_NEW(m->arena, ir_block, 1);
    def->block->func = func;
    UTIL_PUSH(m->arena, m->funcs, func);
    return func;
}

ir_func *ir_func_of(const ir_inst *def)
{
    assert(def->op == OP_Function);
    return def->block->func;
}
