/* Local variables that begin as a copy of a whole value, as each inlined parameter does.
 *
 * Such a variable lives from that store to its last use. If it copies another local, and neither is
 * written in that time, the module is rewritten to use that local in its place. So passing an array
 * to a function costs nothing. */
#include "lower/translate.h"

/* Times count instructions, in the order of the blocks. */
typedef struct local {
    const ir_inst *def;
    ir_inst *filling;     /* the store of the whole that comes before every other use, or NULL */
    const ir_block *home; /* of `filling` */
    uint32_t first, last;
    UTIL_VEC(uint32_t) writes;
    struct local *becomes;
} local;

typedef struct copies {
    ir_module *m;
    local **behind;           /* by ref of a pointer */
    uint32_t *read_at;        /* by ref of a load */
    uint32_t *uses;           /* by ref */
    UTIL_VEC(local *) locals; /* by `first` */
    uint32_t *starts;         /* by block: the time before its first instruction */
    uint32_t now;
} copies;

static local *local_behind(copies *c, const ir_inst *pointer)
{
    local **entry = &c->behind[pointer->ref];
    if (!*entry && pointer->op == OP_Variable && !pointer->num_args &&
        pointer->type->storage == SPV_StorageClass_Function &&
        ir_is_aggregate(pointer->type->element)) {
        *entry = UTIL_NEW(c->m->scratch, local, 1);
        (*entry)->def = pointer;
    }
    return *entry;
}

/* A use in a loop that the filling is not in lasts to the end of that loop. */
static void note_use(const copies *c, local *used, const ir_block *block)
{
    if (used->filling && !ir_dominates(used->home, block))
        used->filling = NULL;
    used->last = UTIL_MAX(used->last, c->now);
    for (const ir_block *loop = block->loop;
         used->filling && loop && loop->index > used->home->index;
         loop = loop->construct ? loop->construct->loop : NULL)
        used->last = UTIL_MAX(used->last, c->starts[ir_merge_block(c->m, loop)->index]);
}

static void survey(copies *c, ir_inst *inst, const ir_block *block)
{
    const ir_module *m = c->m;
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
            UTIL_PUSH(c->m->scratch, c->locals, used);
        }
        note_use(c, used, block);
        if (inst->op != OP_Load)
            UTIL_PUSH(c->m->scratch, used->writes, c->now);
    }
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
    const ir_inst *value = ir_arg(c->m, copy->filling, 1);
    if (copy->writes.count != 1 || value->op != OP_Load || value->block != copy->filling->block)
        return NULL;
    const ir_inst *pointer = ir_arg(c->m, value, 0);
    local *original = pointer->op == OP_Variable ? c->behind[pointer->ref] : NULL;
    if (original && original->becomes)
        original = original->becomes;
    return original && !is_written_between(original, c->read_at[value->ref], copy->last) ? original
                                                                                         : NULL;
}

static void forward_copies(opt_context *opt, const copies *c)
{
    IR_FOR_EACH(local, copy, c->locals) {
        local *original = copy->filling ? original_of(c, copy) : NULL;
        if (!original || !opt_permit(opt, OPT_ARRAYS))
            continue;
        copy->becomes = original;
        ir_inst *load = ir_arg(c->m, copy->filling, 1);
        lower_erase(copy->filling);
        if (!--c->uses[load->ref])
            lower_erase(load);
    }
    IR_FOR_EACH(local, copy, c->locals) {
        if (copy->becomes)
            ir_replace(c->m, copy->def, ir_def(c->m, copy->becomes->def->ref));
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

void lower_merge_copies(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    if (!has_aggregate_locals(func))
        return;
    util_arena_mark mark = util_arena_save(m->scratch);
    copies c = {.m = m,
                .behind = UTIL_NEW(m->scratch, local *, m->ref_bound),
                .read_at = UTIL_NEW(m->scratch, uint32_t, m->ref_bound),
                .uses = UTIL_NEW(m->scratch, uint32_t, m->ref_bound),
                .starts = UTIL_NEW_RAW(m->scratch, uint32_t, func->blocks.count)};
    ir_for_block(block, func) {
        c.starts[block->index] = c.now;
        ir_for_inst(inst, block)
            c.now++;
    }
    c.now = 0;
    ir_for_block(block, func) {
        ir_for_phi(phi, block) {
            for (unsigned i = 0; i < phi->num_args; i++)
                c.uses[ir_arg(m, phi, i)->ref]++;
        }
        ir_for_inst(inst, block) {
            c.now++;
            if (!spv_is(inst->op, SPV_DEBUG))
                survey(&c, inst, block);
        }
    }
    forward_copies(opt, &c);
    util_arena_rewind(m->scratch, mark);
}
