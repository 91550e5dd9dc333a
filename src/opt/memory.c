/* A load looks back through the writes of its space, past those that cannot touch it. It ends at
 * the store that it reads, or at a state that becomes part of its value number. Each look is
 * bounded, so the whole is linear. */
#include "opt/memory.h"

#include "opt/numbering.h"

#define MAX_LOOK_BACK 24
#define ALL_ROOTS UINT64_MAX
#define NOT_ENTERED 0
#define FIRST_STATE 1

static uint64_t root_bits(ir_module *m, opt_space space, ir_inst *root)
{
    if (space == OPT_SPACE_BUFFER || !opt_root_is_distinct(m, root))
        return ALL_ROOTS;
    /* Bits are handed out in order of use, as ids would let debug information change the code. */
    if (!(root->flags >> IR_SERIAL_SHIFT))
        root->flags |= (1 + m->num_serials++ % 64) << IR_SERIAL_SHIFT;
    return (uint64_t)1 << ((root->flags >> IR_SERIAL_SHIFT) - 1);
}

static void push_write(opt_builder *b, opt_space space, ir_inst *store, uint64_t roots)
{
    opt_memory *memory = b->memory;
    UTIL_PUSH(b->m->scratch, memory->writes, (opt_write){store, roots, memory->now.of[space]});
    memory->now.of[space] = memory->writes.count - 1;
}

void opt_memory_init(opt_builder *b, const ir_func *func)
{
    opt_memory *memory = b->memory;
    *memory = (opt_memory){.at_exit = UTIL_NEW(b->m->scratch, opt_states, func->blocks.count)};
    while (memory->writes.count <= FIRST_STATE)
        push_write(b, 0, NULL, ALL_ROOTS);
    for (int space = 0; space < OPT_WRITABLE_SPACES; space++)
        memory->now.of[space] = FIRST_STATE;
}

static bool is_plain_store(const ir_inst *inst)
{
    return inst->op == OP_Store && !(inst->flags & IR_VOLATILE);
}

/* A volatile load may be how an invocation waits for another, so it orders what follows. */
static bool may_write(const ir_inst *inst)
{
    return (!spv_is(inst->op, SPV_KEEPS_MEMORY) && !(inst->flags & IR_NO_EFFECT)) ||
           (inst->flags & IR_VOLATILE);
}

static void add_writes(ir_module *m, const ir_inst *inst, opt_loop_writes *writes)
{
    if (is_plain_store(inst)) {
        ir_inst *pointer = ir_arg(m, inst, 0);
        opt_space space = opt_space_of(m, pointer);
        if (space < OPT_WRITABLE_SPACES)
            writes->roots[space] |= root_bits(m, space, opt_root(m, pointer));
        return;
    }
    unsigned spaces = opt_touched_spaces(m, inst);
    for (int space = 0; space < OPT_WRITABLE_SPACES; space++)
        writes->roots[space] |= spaces >> space & 1 ? ALL_ROOTS : 0;
}

/* Covers the first loop and all after it, as the sweep has not touched them yet. */
static void find_loop_writes(opt_builder *b)
{
    const ir_func *func = b->block->func;
    opt_loop_writes *loops = UTIL_NEW(b->m->scratch, opt_loop_writes, func->blocks.count);
    for (uint32_t i = func->blocks.count; i-- > b->block->index;) {
        const ir_block *block = func->blocks.data[i];
        if (!block->loop)
            continue;
        ir_for_inst(inst, block) {
            if (may_write(inst))
                add_writes(b->m, inst, &loops[block->loop->index]);
        }
        const ir_block *outer =
            block->loop == block && block->construct ? block->construct->loop : NULL;
        for (int space = 0; outer && space < OPT_WRITABLE_SPACES; space++)
            loops[outer->index].roots[space] |= loops[i].roots[space];
    }
    b->memory->in_loop = loops;
}

static uint64_t roots_written_since(const opt_memory *memory, uint32_t state, uint32_t base)
{
    uint64_t roots = 0;
    for (int steps = 0; state != base; steps++) {
        if (steps == MAX_LOOK_BACK || state < base)
            return ALL_ROOTS;
        roots |= memory->writes.data[state].roots;
        state = memory->writes.data[state].previous;
    }
    return roots;
}

void opt_memory_enter(opt_builder *b)
{
    opt_memory *memory = b->memory;
    const ir_block *block = b->block;
    memory->epoch++;
    if (!block->idom)
        return;
    const opt_states *only = NULL;
    unsigned num_live = 0;
    for (uint32_t p = 0; p < block->num_preds; p++) {
        if (memory->at_exit[block->preds[p]->index].of[0] != NOT_ENTERED) {
            only = &memory->at_exit[block->preds[p]->index];
            num_live++;
        }
    }
    memory->now = num_live == 1 ? *only : memory->at_exit[block->idom->index];
    if (block->loop == block && !memory->in_loop)
        find_loop_writes(b);
    bool differs = block->loop == block;
    for (uint32_t p = 0; num_live > 1 && !differs && p < block->num_preds; p++)
        differs =
            memcmp(&memory->at_exit[block->preds[p]->index], &memory->now, sizeof memory->now) != 0;
    for (int space = 0; differs && space < OPT_WRITABLE_SPACES; space++) {
        uint64_t roots = block->loop == block ? memory->in_loop[block->index].roots[space] : 0;
        for (uint32_t p = 0; p < block->num_preds; p++) {
            uint32_t state = memory->at_exit[block->preds[p]->index].of[space];
            if (state != NOT_ENTERED)
                roots |= roots_written_since(memory, state, memory->now.of[space]);
        }
        if (roots)
            push_write(b, space, NULL, roots);
    }
}

void opt_memory_leave(opt_builder *b)
{
    b->memory->at_exit[b->block->index] = b->memory->now;
}

/* The latest state that may have changed what the path leads to. If that is a store which covers
 * it, `stored` is set to the store's path. */
static uint32_t look_back(opt_builder *b, opt_space space, const opt_path *path, opt_path *stored,
                          bool *is_covered)
{
    const opt_memory *memory = b->memory;
    uint64_t bits = root_bits(b->m, space, path->root);
    uint32_t state = memory->now.of[space];
    *is_covered = false;
    for (int steps = 0; steps < MAX_LOOK_BACK; steps++) {
        const opt_write *write = &memory->writes.data[state];
        if (write->roots & bits) {
            if (!write->store)
                break;
            opt_trace_path(b->m, ir_arg(b->m, write->store, 0), stored);
            opt_overlap overlap = opt_compare_paths(b->m, stored, path);
            *is_covered = overlap == OPT_COVERS;
            if (overlap != OPT_DISJOINT)
                break;
        }
        state = write->previous;
    }
    return state;
}

static ir_inst *forward(opt_builder *b, const ir_inst *load, ir_inst *value, const opt_path *path,
                        unsigned stored_length)
{
    uint32_t indices[OPT_MAX_PATH];
    unsigned count = 0;
    const ir_type *type = value->type;
    for (unsigned i = stored_length; i < path->length; i++) {
        uint64_t index;
        if (!type->is_plain || !ir_const_scalar(path->indices[i], &index) || index >= type->count)
            return NULL;
        indices[count++] = (uint32_t)index;
        type = ir_member_type(b->m, type, (uint32_t)index);
    }
    /* A conversion with its own rounding mode may be used by stores alone. */
    if (type != load->type || (value->flags & IR_DECORATED) || !opt_permit(b->opt, OPT_FORWARD))
        return NULL;
    return count
               ? opt_build_with_lits(b, OP_CompositeExtract, load->type, 1, &value, count, indices)
               : value;
}

ir_inst *opt_memory_load(opt_builder *b, ir_inst *load)
{
    ir_inst *pointer = ir_arg(b->m, load, 0);
    opt_space space = opt_space_of(b->m, pointer);
    if (space == OPT_SPACE_READ_ONLY)
        return opt_number_value(b, load, load->flags & IR_HANDLE ? b->block->label->ref : 0);
    if (space == OPT_SPACE_UNKNOWN || !opt_enabled(b->opt, OPT_FORWARD))
        return NULL;
    opt_path path, stored;
    bool is_covered;
    opt_trace_path(b->m, pointer, &path);
    uint32_t state = look_back(b, space, &path, &stored, &is_covered);
    ir_inst *value = NULL;
    if (is_covered)
        value = forward(b, load, ir_arg(b->m, b->memory->writes.data[state].store, 1), &path,
                        stored.length);
    if (value)
        return value;

    return opt_number_value(b, load, state);
}

bool opt_memory_holds(opt_builder *b, ir_inst *store)
{
    ir_inst *pointer = ir_arg(b->m, store, 0), *value = ir_arg(b->m, store, 1);
    opt_space space = opt_space_of(b->m, pointer);
    if (space >= OPT_WRITABLE_SPACES)
        return false;
    const ir_inst *last = b->memory->writes.data[b->memory->now.of[space]].store;
    return last && ir_arg(b->m, last, 0) == pointer && ir_arg(b->m, last, 1) == value &&
           !(store->num_lits &&
             (spv_memory_operands_forbid(ir_lits(store)[0]) & SPV_FORBIDS_SUBSTITUTION));
}

void opt_memory_write(opt_builder *b, ir_inst *inst)
{
    if (!may_write(inst))
        return;
    opt_loop_writes writes = {{0}};
    add_writes(b->m, inst, &writes);
    b->memory->epoch += !is_plain_store(inst);
    for (int space = 0; space < OPT_WRITABLE_SPACES; space++) {
        if (writes.roots[space])
            push_write(b, space, is_plain_store(inst) ? inst : NULL, writes.roots[space]);
    }
}
