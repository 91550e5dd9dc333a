/* Local variables that begin as a copy of a whole value, as each inlined parameter does.
 *
 * Such a variable lives from that store to its last use. If it copies another local, and neither is
 * written in that time, the module is rewritten to use that local in its place. So passing an array
 * to a function costs nothing. */
#include "lower/translate.h"

/* Times count instructions, in the order of the blocks. */
typedef struct local {
    const ir_inst *def;
    ir_inst *filling;        /* the store of the whole that comes before every other use, or NULL */
    const lower_block *home; /* of `filling` */
    uint32_t first, last;
    UTIL_VEC(uint32_t) writes;
    struct local *becomes;
} local;

typedef struct copies {
    lower_translator *t;
    local **behind;           /* by ref of a pointer */
    uint32_t *read_at;        /* by ref of a load */
    uint32_t *uses;           /* by ref */
    UTIL_VEC(local *) locals; /* by `first` */
    uint32_t now;
} copies;

static local *local_behind(copies *c, const ir_inst *pointer)
{
    local **entry = &c->behind[pointer->ref];
    if (!*entry && pointer->op == OP_Variable && !pointer->num_args &&
        pointer->type->storage == SPV_StorageClass_Function &&
        ir_is_aggregate(pointer->type->element)) {
        *entry = UTIL_NEW(c->t->b->scratch, local, 1);
        (*entry)->def = pointer;
    }
    return *entry;
}

/* `ends` has the time at which each block ends. A use in a loop that the filling is not in
 * lasts to the end of that loop. */
static void note_use(local *used, const lower_block *block, uint32_t now, const uint32_t *ends)
{
    if (used->filling && !lower_dominates(used->home, block))
        used->filling = NULL;
    used->last = UTIL_MAX(used->last, now);
    for (const lower_block *loop = block->loop;
         used->filling && loop && loop->index > used->home->index; loop = loop->outer_loop)
        used->last = UTIL_MAX(used->last, ends[loop->loop_end->index]);
}

static void survey(copies *c, ir_inst *inst, const lower_block *block, const uint32_t *ends)
{
    const ir_module *m = c->t->m;
    if (ir_is_access_chain(inst) || inst->op == OP_CopyObject) {
        c->behind[inst->ref] = local_behind(c, ir_arg(m, inst, 0));
        c->uses[ir_arg(m, inst, 0)->ref]++;
        return;
    }
    if (inst->op == OP_Load)
        c->read_at[inst->ref] = c->now;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        local *used = local_behind(c, arg);
        c->uses[arg->ref]++;
        if (!used)
            continue;
        if (!used->first) {
            bool fills =
                inst->op == OP_Store && arg == used->def && !ir_is_const(ir_arg(m, inst, 1));
            used->filling = fills ? inst : NULL;
            used->home = block;
            used->first = c->now;
            UTIL_PUSH(c->t->b->scratch, c->locals, used);
        }
        note_use(used, block, c->now, ends);
        if (inst->op != OP_Load)
            UTIL_PUSH(c->t->b->scratch, used->writes, c->now);
    }
}

/* By block: the time of its last instruction, or of the last before it. */
static const uint32_t *find_ends(const lower_translator *t)
{
    uint32_t count = t->shader->blocks.count, now = 0;
    uint32_t *ends = UTIL_NEW(t->b->scratch, uint32_t, count);
    ir_for_block(block, t->func) {
        if (!block->reachable)
            continue;
        ir_for_inst(inst, block)
            now++;
        ends[t->blocks[block->index]->index] = now;
    }
    for (uint32_t i = 1; i < count; i++)
        ends[i] = UTIL_MAX(ends[i], ends[i - 1]);
    return ends;
}

static bool is_written_between(const local *variable, uint32_t first, uint32_t last)
{
    uint32_t low = 0;
    for (uint32_t high = variable->writes.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (variable->writes.data[middle] < first)
            low = middle + 1;
        else
            high = middle;
    }
    return low < variable->writes.count && variable->writes.data[low] <= last;
}

/* The local that holds the same as `copy` for all its life, or NULL. */
static local *original_of(const copies *c, const local *copy)
{
    const ir_inst *value = ir_arg(c->t->m, copy->filling, 1);
    if (copy->writes.count != 1 || value->op != OP_Load || value->block != copy->filling->block)
        return NULL;
    const ir_inst *pointer = ir_arg(c->t->m, value, 0);
    local *original = pointer->op == OP_Variable ? c->behind[pointer->ref] : NULL;
    if (original && original->becomes)
        original = original->becomes;
    return original && !is_written_between(original, c->read_at[value->ref], copy->last) ? original
                                                                                         : NULL;
}

static void erase(ir_inst *inst)
{
    inst->op = OP_Nop;
    inst->num_args = inst->num_lits = 0;
}

static void forward_copies(const copies *c)
{
    IR_FOR_EACH(local, copy, c->locals) {
        copy->becomes = copy->filling ? original_of(c, copy) : NULL;
        if (!copy->becomes)
            continue;
        ir_inst *load = ir_arg(c->t->m, copy->filling, 1);
        erase(copy->filling);
        if (!--c->uses[load->ref])
            erase(load);
    }
}

static void rename_variables(const copies *c)
{
    ir_for_block(block, c->t->func) {
        ir_for_inst(inst, block) {
            for (unsigned i = 0; i < inst->num_args; i++) {
                const local *used = c->behind[inst->words[i]];
                if (used && used->becomes && used->def->ref == inst->words[i])
                    inst->words[i] = used->becomes->def->ref;
            }
        }
    }
}

static bool has_aggregate_locals(const ir_func *func)
{
    ir_for_list(variable, func->locals) {
        if (variable->op == OP_Variable && ir_is_aggregate(variable->type->element))
            return true;
    }
    return false;
}

void lower_merge_copies(lower_translator *t)
{
    if (!has_aggregate_locals(t->func))
        return;
    util_arena *scratch = t->b->scratch;
    util_arena_mark mark = util_arena_save(scratch);
    copies c = {.t = t,
                .behind = UTIL_NEW(scratch, local *, t->m->ref_bound),
                .read_at = UTIL_NEW(scratch, uint32_t, t->m->ref_bound),
                .uses = UTIL_NEW(scratch, uint32_t, t->m->ref_bound)};
    const uint32_t *ends = find_ends(t);
    ir_for_block(block, t->func) {
        if (!block->reachable)
            continue;
        ir_for_phi(phi, block) {
            for (unsigned i = 0; i < phi->num_args; i++)
                c.uses[phi->words[i]]++;
        }
        ir_for_inst(inst, block) {
            c.now++;
            if (!spv_is(inst->op, SPV_DEBUG))
                survey(&c, inst, t->blocks[block->index], ends);
        }
    }
    forward_copies(&c);
    rename_variables(&c);
    util_arena_rewind(scratch, mark);
}
