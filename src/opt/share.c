/* Computes once, ahead of a selection, what is computed inside it and again elsewhere. Drivers
 * share a value only with the code that it dominates.
 *
 * The work may then also run where it did not, so it must be safe anywhere, unless it starts both
 * arms of an `if`. The cases of one switch share nothing, as a draw mostly takes just one of them.
 * Linear time. */
#include "opt/alias.h"
#include "opt/edit.h"
#include "opt/motion.h"
#include "opt/passes.h"

#define MAX_DISTANCE 64 /* in blocks, over which a value may newly hold a register */

typedef struct entry {
    ir_ref ref;
    uint32_t hash;
} entry;

typedef struct sharer {
    opt_context *opt;
    ir_module *m;
    entry *table; /* the latest of each computation inside a selection */
    uint32_t mask, room;
} sharer;

/* A block's `mark`. */
enum {
    MAY_END_EARLY = 1, /* it reports a hit, or calls a function, which may kill */
    HAS_MOVED = 2
};

static bool are_equal(const ir_module *m, const ir_inst *a, const ir_inst *b)
{
    if (a->op != b->op || a->type != b->type || a->num_args != b->num_args ||
        a->num_lits != b->num_lits || ((a->flags ^ b->flags) & IR_INHERITED))
        return false;
    if (spv_is(a->op, SPV_COMMUTATIVE) && a->num_args == 2 && ir_arg(m, a, 0) == ir_arg(m, b, 1))
        return ir_arg(m, a, 1) == ir_arg(m, b, 0);
    for (unsigned i = 0; i < a->num_args; i++) {
        if (ir_arg(m, a, i) != ir_arg(m, b, i))
            return false;
    }
    return memcmp(ir_lits(a), ir_lits(b), a->num_lits * sizeof(uint32_t)) == 0;
}

static bool starts_arm_of(const ir_block *block, const ir_block *header)
{
    return block->num_preds == 1 && block->preds[0] == header && !(block->mark & MAY_END_EARLY);
}

/* The index of a descriptor may be uniform in each arm, and not ahead of them. */
static bool may_pick_descriptor(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_Load)
        return false;
    opt_path path;
    opt_trace_path(m, ir_arg(m, inst, 0), &path);
    return opt_is_descriptor_array(path.root) && !(path.length && ir_is_const(path.indices[0]));
}

/* The block at whose end the earlier one can stand for both, or NULL. */
static ir_block *place_for(const sharer *s, const ir_inst *earlier, const ir_inst *later)
{
    ir_block *first = earlier->block, *second = later->block, *top = first;
    if (ir_dominates(first, second))
        return first;
    if (first->loop != second->loop)
        return NULL;
    while (!ir_dominates(top, second) && second->index - top->index <= MAX_DISTANCE)
        top = top->idom;
    if (second->index - top->index > MAX_DISTANCE || top->loop != first->loop || !top->merge ||
        ir_is_loop_header(top))
        return NULL;
    if (top->exit->op != OP_BranchConditional)
        return second->index >= ir_merge_block(s->m, top)->index &&
                       opt_may_run_unasked(s->m, earlier)
                   ? top
                   : NULL;
    bool is_in_both = starts_arm_of(first, top) && starts_arm_of(second, top) &&
                      !may_pick_descriptor(s->m, earlier);
    return is_in_both || opt_may_run_unasked(s->m, earlier) ? top : NULL;
}

static void share(sharer *s, ir_inst *earlier, ir_inst *later, ir_block *place)
{
    if (place != earlier->block) {
        earlier->block->mark |= HAS_MOVED;
        earlier = opt_move_up(s->m, earlier, place);
    }
    earlier->flags &= later->flags | ~(uint32_t)(IR_NO_SIGNED_WRAP | IR_NO_UNSIGNED_WRAP);
    later->block->mark |= HAS_MOVED;
    for (unsigned i = 0; i < later->num_args; i++)
        opt_drop_use(ir_arg(s->m, later, i));
    opt_replace(s->m, later, earlier);
}

/* Outside selections nothing is recorded, so only what depends on no value of the block itself is
 * looked for. */
static void visit(sharer *s, ir_inst *inst, bool records)
{
    const ir_module *m = s->m;
    uint32_t sum = inst->op + (inst->num_lits ? ir_lits(inst)[0] << 8 : 0);
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!records && arg->block == inst->block)
            return;
        sum += arg->ref * (arg->ref | 0x10001);
    }
    uint32_t hash = (uint32_t)(util_hash(0, sum) >> 32), at = hash;
    while (s->table[at & s->mask].ref && s->table[at & s->mask].hash != hash)
        at++;
    entry *found = &s->table[at & s->mask];
    ir_inst *earlier = found->ref ? m->defs[found->ref] : NULL;
    ir_block *place = earlier && are_equal(m, earlier, inst) ? place_for(s, earlier, inst) : NULL;
    if (place && opt_may_move(m, inst) && opt_may_move(m, earlier) &&
        opt_permit(s->opt, OPT_SHARE)) {
        share(s, earlier, inst, place);
    } else if (records && (earlier || s->room)) {
        s->room -= !earlier;
        *found = (entry){inst->ref, hash};
    }
}

bool opt_share(opt_context *opt, ir_func *func)
{
    if (!opt_enabled(opt, OPT_SHARE))
        return false;
    sharer s = {.opt = opt, .m = opt->m};
    uint32_t last_recorded = 0;
    ir_for_block(block, func) {
        bool records = block->construct && block->construct != block->loop;
        block->mark = 0;
        if (records && !s.table) {
            s.mask = UINT32_MAX >> util_leading_zeros32(func->size | 1);
            s.room = s.mask - s.mask / 4;
            s.table = UTIL_NEW(s.m->scratch, entry, (size_t)s.mask + 1);
        }
        last_recorded = records ? block->index : last_recorded;
        if (!last_recorded || block->index - last_recorded > MAX_DISTANCE)
            continue;
        ir_for_inst(inst, block) {
            if (spv_is(inst->op, SPV_PURE) || inst->op == OP_Load)
                visit(&s, inst, records);
            else if (inst->op == OP_FunctionCall || inst->op == OP_ReportIntersectionKHR)
                block->mark |= MAY_END_EARLY;
        }
    }
    bool changed = false;
    ir_for_block(block, func) {
        if (block->mark & HAS_MOVED) {
            opt_unlink_replaced(s.m, block);
            changed = true;
        }
    }
    return changed;
}
