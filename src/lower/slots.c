/* Variables in SSA values: outputs, and the small arrays that the optimizer left in memory because
 * they are indexed. Each word has a slot, and an index picks among the slots with selects. */
#include "lower/translate.h"

void lower_add_slots(lower_translator *t, lower_variable *variable)
{
    variable->home = LOWER_IN_SLOTS;
    variable->start = t->slots.count;
    lower_find_value_leaves(t, variable->def->type->element);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        for (unsigned lane = 0; lane < leaf->count; lane++) {
            unsigned group = t->options->scalar ? 1 : lane ? 0 : leaf->count;
            UTIL_PUSH(t->b->scratch, t->slots, (lower_slot){variable, leaf->bits, group, false});
        }
    }
}

static void own_state(lower_translator *t)
{
    if (t->owns_state)
        return;
    lower_src *copy = UTIL_NEW_RAW(t->b->scratch, lower_src, t->slots.count);
    for (uint32_t i = 0; i < t->slots.count; i++)
        copy[i] = t->state ? t->state[i] : lower_undef(t->b, t->slots.data[i].bits);
    t->state = copy;
    t->owns_state = true;
}

void lower_survey_demotion(lower_translator *t, uint32_t block)
{
    if (!t->demoted.is_placed) {
        t->demoted = (lower_variable){.is_placed = true, .start = t->slots.count};
        UTIL_PUSH(t->b->scratch, t->slots, (lower_slot){&t->demoted, 1, 1, false});
    }
    UTIL_PUSH(t->b->scratch, t->demoted.stores, block);
}

void lower_demote(lower_translator *t)
{
    lower_emit(t->b, lower_inst_new(t->b, LOWER_DEMOTE, 0, 0));
    own_state(t);
    t->state[t->demoted.start] = lower_int(t->b, 1, 1);
}

lower_src lower_is_helper(lower_translator *t, lower_src began_as_helper)
{
    if (!t->demoted.is_placed)
        return began_as_helper;
    return lower_op2(t->b, LOWER_IOR, began_as_helper, t->state[t->demoted.start]);
}

/* Headers come in order, so the search goes on from where it was. */
static bool is_written_in_loop(lower_variable *variable, const lower_block *header)
{
    while (variable->next_store < variable->stores.count &&
           variable->stores.data[variable->next_store] < header->index)
        variable->next_store++;
    return variable->next_store < variable->stores.count &&
           variable->stores.data[variable->next_store] <= header->loop_end->index;
}

static bool needs_phi(lower_translator *t, const lower_block *block, uint32_t first)
{
    const lower_slot *slot = &t->slots.data[first];
    if (block->loop_end && is_written_in_loop(slot->variable, block))
        return true;
    IR_FOR_EACH(lower_block, pred, block->preds) {
        const lower_src *state = t->states[pred->index];
        for (uint32_t i = first; pred->index < block->index && i < first + slot->group; i++) {
            if (!state || !lower_same(state[i], t->state[i]))
                return true;
        }
    }
    return false;
}

void lower_enter_block(lower_translator *t)
{
    const lower_block *block = t->b->block;
    bool preds_agree = !block->loop_end;
    t->state = NULL;
    t->owns_state = false;
    IR_FOR_EACH(lower_block, pred, block->preds)
        t->state = t->state ? t->state : t->states[pred->index];
    IR_FOR_EACH(lower_block, pred, block->preds)
        preds_agree &= t->states[pred->index] == t->state;
    if (!t->state)
        own_state(t);
    for (uint32_t first = 0; !preds_agree && first < t->slots.count; first++) {
        const lower_slot *slot = &t->slots.data[first];
        if (!slot->group || !needs_phi(t, block, first))
            continue;
        own_state(t);
        lower_src phi = lower_open_phi_new(t, NULL, first, slot->bits, slot->group);
        for (unsigned lane = 0; lane < slot->group; lane++)
            t->state[first + lane] = lower_lane(phi, lane);
    }
}

static uint32_t count_choices(const lower_pointer *p)
{
    uint32_t count = 1;
    for (const lower_term *term = p->terms; term; term = term->next)
        count *= term->count;
    return count;
}

/* Returns whether the pointer picks this one of its choices, whose first word goes to `first`. */
static lower_src test_choice(lower_builder *b, const lower_pointer *p, uint32_t choice,
                             uint32_t *first)
{
    lower_src is_picked = lower_int(b, 1, 1);
    *first = p->offset / 4;
    for (const lower_term *term = p->terms; term; choice /= term->count, term = term->next) {
        *first += choice % term->count * (term->stride / 4);
        is_picked = lower_op2(b, LOWER_IAND, is_picked,
                              lower_opi(b, LOWER_IEQ, term->index, choice % term->count));
    }
    return is_picked;
}

/* Sets `to` to `from` where the condition holds, vector by vector as t->leaves has them. */
static void blend(lower_translator *t, lower_src condition, const lower_src *from, lower_src *to)
{
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        lower_src value =
            lower_select(t->b, condition, lower_pick(t->b, from + leaf->first, leaf->count, 1),
                         lower_pick(t->b, to + leaf->first, leaf->count, 1));
        for (unsigned lane = 0; lane < leaf->count; lane++)
            to[leaf->first + lane] = lower_lane(value, lane);
    }
}

void lower_load_words(lower_translator *t, const lower_pointer *p, const lower_src *source,
                      lower_src *words)
{
    uint32_t count = lower_count_words(t, p->type), first = p->offset / 4;
    if (!p->terms && !p->is_astray) {
        memcpy(words, source + first, count * sizeof *words);
        return;
    }
    lower_find_value_leaves(t, p->type);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        for (unsigned lane = 0; lane < t->leaves.data[i].count; lane++)
            words[t->leaves.data[i].first + lane] = lower_undef(t->b, t->leaves.data[i].bits);
    }
    for (uint32_t choice = 0; !p->is_astray && choice < count_choices(p); choice++) {
        lower_src is_picked = test_choice(t->b, p, choice, &first);
        blend(t, is_picked, source + first, words);
    }
}

void lower_store_slots(lower_translator *t, const lower_pointer *p, const lower_src *words)
{
    uint32_t count = lower_count_words(t, p->type), first;
    own_state(t);
    if (p->terms)
        lower_find_value_leaves(t, p->type);
    for (uint32_t choice = 0; !p->is_astray && choice < count_choices(p); choice++) {
        lower_src is_picked = test_choice(t->b, p, choice, &first);
        first += p->variable->start;
        if (p->terms)
            blend(t, is_picked, words, t->state + first);
        else
            memcpy(t->state + first, words, count * sizeof *words);
        for (uint32_t i = 0; i < count; i++)
            t->slots.data[first + i].is_written |= words[i].def->op != LOWER_UNDEF;
    }
}
