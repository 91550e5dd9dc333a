/* Places phis on the iterated dominance frontier of each slot's stores.
 *
 * Two cheap bounds prune them in place of liveness, which would cost slots times blocks: a slot is
 * dead outside what its first whole store dominates, if that covers all its accesses, and dead
 * after the last block from which a load can be reached. */
#include "opt/promote.h"

/* What fits in one instruction. */
#define MAX_PHI_INPUTS 32766

typedef struct link {
    uint32_t block, next;
} link;

typedef struct site {
    uint32_t slot;
    ir_block *block;
} site;

typedef struct placer {
    promoter *p;
    UTIL_VEC(link) links;
    uint32_t *frontiers;  /* by block index: heads of lists */
    uint32_t *has_phi;    /* by block index: the last slot that got one there, plus 1 */
    UTIL_VEC(site) sites; /* of the phis of one variable */
    uint64_t num_inputs;  /* to those */
    struct {
        const ir_block *loop, *killer, *outermost;
    } last_climb; /* neighbouring slots mostly ask the same, and loops may nest deep */
} placer;

static void add_link(placer *s, uint32_t *head, uint32_t block)
{
    UTIL_PUSH(s->p->m->scratch, s->links, (link){block, *head});
    *head = s->links.count - 1;
}

static void note_store(placer *s, promote_slot *slot, const ir_block *block)
{
    if (slot->stored_in != block->index + 1)
        add_link(s, &slot->stores, block->index);
    slot->stored_in = block->index + 1;
}

static void note_access(placer *s, promote_slot *slot, const ir_block *block, bool reads,
                        bool writes)
{
    if (!slot->is_accessed && !reads)
        slot->killer = block;
    else if (slot->killer && slot->killer != block && !ir_dominates(slot->killer, block))
        slot->killer = NULL;
    slot->is_accessed = true;
    if (reads && slot->stored_in != block->index + 1)
        slot->live_until = block->index + 1;
    if (writes)
        note_store(s, slot, block);
}

/* A load in a loop is reached again from all of it, unless going round passes the killer. Only the
 * last load matters: a loop around an earlier one ends before it or holds it too. */
static void extend_over_loops(placer *s, promote_slot *slot)
{
    const ir_block *loop = s->p->func->blocks.data[slot->live_until - 1]->loop;
    if (loop != s->last_climb.loop || slot->killer != s->last_climb.killer) {
        s->last_climb.loop = loop;
        s->last_climb.killer = slot->killer;
        s->last_climb.outermost = NULL;
        for (; loop && (!slot->killer || loop->index > slot->killer->index);
             loop = loop->construct ? loop->construct->loop : NULL)
            s->last_climb.outermost = loop;
    }
    if (s->last_climb.outermost)
        slot->live_until = ir_merge_block(s->p->m, s->last_climb.outermost)->index;
}

static void find_frontiers(placer *s)
{
    ir_for_block(block, s->p->func) {
        for (uint32_t p = 0; block->num_preds > 1 && p < block->num_preds; p++) {
            const ir_block *at = block->preds[p];
            for (; at->reachable && at != block->idom; at = at->idom) {
                uint32_t *head = &s->frontiers[at->index];
                if (*head && s->links.data[*head].block == block->index)
                    break;
                add_link(s, head, block->index);
            }
        }
    }
}

static bool find_sites(placer *s, const promote_variable *variable, uint32_t index)
{
    promoter *p = s->p;
    promote_slot *slot = &p->slots[index];
    extend_over_loops(s, slot);
    for (uint32_t work = slot->stores; work;) {
        uint32_t from = s->links.data[work].block;
        work = s->links.data[work].next;
        for (uint32_t at = s->frontiers[from]; at; at = s->links.data[at].next) {
            ir_block *join = p->func->blocks.data[s->links.data[at].block];
            if (s->has_phi[join->index] == index + 1 || join->index >= slot->live_until ||
                (slot->killer && (join == slot->killer || !ir_dominates(slot->killer, join))))
                continue;
            s->num_inputs += join->num_preds + PROMOTE_INPUTS_LIKE_A_PHI;
            if (join->num_preds > MAX_PHI_INPUTS || !promote_can_afford(p, variable, s->num_inputs))
                return false;
            s->has_phi[join->index] = index + 1;
            UTIL_PUSH(p->m->scratch, s->sites, (site){index, join});
            add_link(s, &work, join->index);
        }
    }
    return true;
}

static bool place_for_variable(placer *s, const promote_variable *variable)
{
    promoter *p = s->p;
    s->num_inputs = s->sites.count = 0;
    for (uint32_t i = variable->first_slot, end = i + promote_count_slots(variable); i < end; i++) {
        uint32_t num_links = s->links.count;
        bool fits = !p->slots[i].live_until || find_sites(s, variable, i);
        s->links.count = num_links;
        if (!fits) {
            /* A search that fails must cost too, or each variable could repeat it. */
            p->budget -= (int64_t)s->num_inputs / 2;
            return false;
        }
    }
    p->budget -= (int64_t)s->num_inputs;
    for (uint32_t i = 0; i < s->sites.count; i++) {
        site at = s->sites.data[i];
        ir_inst *phi = ir_new(p->m, OP_Phi, p->slots[at.slot].type, 2 * at.block->num_preds, 0);
        phi->flags = p->slots[at.slot].flags;
        phi->mark = at.slot;
        phi->block = at.block;
        ir_list_append(&p->phis[at.block->index], phi);
    }
    return true;
}

bool promote_place_phis(promoter *p)
{
    ir_module *m = p->m;
    uint32_t num_blocks = p->func->blocks.count;
    p->phis = UTIL_NEW(m->scratch, ir_list, num_blocks);
    if (num_blocks == 1)
        return true;
    placer s = {.p = p, .frontiers = UTIL_NEW(m->scratch, uint32_t, num_blocks)};
    UTIL_RESERVE(m->scratch, s.links, 2 * (p->num_slots + num_blocks));
    s.links.count = 1;
    for (uint32_t i = 0; i < p->accesses.count; i++) {
        const promote_access *access = &p->accesses.data[i];
        const promote_place *place = &p->places.data[access->place];
        if (p->variables[place->variable].stays)
            continue;
        bool writes = access->inst->op == OP_Store;
        promote_slot *slots = p->slots + promote_first_slot(p, place);
        for (uint32_t n = promote_num_slots(p, place); n-- > 0;)
            note_access(&s, &slots[n], access->inst->block, !writes || place->depth, writes);
    }
    find_frontiers(&s);
    s.has_phi = UTIL_NEW(m->scratch, uint32_t, num_blocks);
    bool is_any = false;
    for (uint32_t i = 0; i < p->num_variables; i++) {
        promote_variable *variable = &p->variables[i];
        variable->stays = variable->stays || !place_for_variable(&s, variable);
        is_any |= !variable->stays;
    }
    return is_any;
}
