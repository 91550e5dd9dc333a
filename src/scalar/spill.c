/* Spilling to private memory. A spilled value is stored where it is made and loaded where it is
 * used; a constant is made again instead. */
#include "scalar/spill.h"

#define MOST_REACH 16

/* The register that last held a spilled value, and where in its block. */
typedef struct copy {
    uint32_t value, position;
} copy;

/* A home that the edge at hand overwrites. */
typedef struct overwrite {
    const scalar_block *from;
    uint32_t saved_at; /* 1 + the address of its old contents, if the edge still needs them */
} overwrite;

typedef struct spiller {
    scalar_shader *s;
    scalar_home *homes;
    copy *copies;
    overwrite *overwrites; /* by the word of private memory, from `first_word` */
    uint32_t first_word;
    scalar_words spare_words; /* for those old contents */
    uint32_t num_values;      /* before spilling */
    scalar_operand base;      /* of addresses, in the block at hand */
    uint32_t base_address;
    uint32_t reach; /* nodes over which one load serves several uses */
} spiller;

static scalar_operand temporary(scalar_shader *s, scalar_operand value)
{
    scalar_value_of(s, value.value)->is_spill_temporary = true;
    return value;
}

/* `data` is stored, or if it is absent says only the size of what is loaded. */
static scalar_node *transfer(spiller *p, uint32_t address, scalar_operand data)
{
    scalar_shader *s = p->s;
    uint32_t range = s->target->offset_range, base_address = range ? address / range * range : 0;
    if (range && (p->base.kind == SCALAR_NONE || p->base_address != base_address)) {
        scalar_operand immediate = {base_address, SCALAR_IMMEDIATE, 0, 1};
        p->base = temporary(s, s->target->copy(s, immediate, false));
        p->base_address = base_address;
    }
    scalar_node *node = s->target->transfer(s, p->base, address - base_address, data);
    *(data.kind == SCALAR_NONE ? &node->reads : &node->writes) = SCALAR_MEMORY_SPILLS;
    return node;
}

static bool is_spilled(const spiller *p, scalar_operand operand)
{
    return operand.kind == SCALAR_VALUE && operand.value < p->num_values &&
           p->homes[operand.value].is_spilled;
}

static scalar_operand load(spiller *p, uint32_t address, scalar_operand like)
{
    scalar_node *node = transfer(p, address, (scalar_operand){.flags = like.flags & SCALAR_HALF});
    return temporary(p->s, scalar_define(p->s, node, 1, scalar_is_half(like)));
}

static overwrite *overwrite_of(const spiller *p, scalar_operand value)
{
    return &p->overwrites[p->homes[value.value].address / 4 - p->first_word];
}

static uint32_t current_address(const spiller *p, scalar_operand value)
{
    const overwrite *o = overwrite_of(p, value);
    return o->from == p->s->cursor && o->saved_at ? o->saved_at - 1 : p->homes[value.value].address;
}

static void reload(spiller *p, scalar_operand *src)
{
    scalar_shader *s = p->s;
    if (!is_spilled(p, *src))
        return;
    copy *c = &p->copies[src->value];
    const scalar_node *def = scalar_def_of(s, *src);
    if (!c->value || scalar_value_of(s, c->value)->def->block != s->cursor ||
        s->cursor->nodes.count - c->position > p->reach) {
        scalar_operand loaded = scalar_makes_constant(def)
                                    ? temporary(s, s->target->copy(s, def->srcs[0], def->is_typed))
                                    : load(p, current_address(p, *src), *src);
        *c = (copy){loaded.value, s->cursor->nodes.count};
    }
    src->value = c->value;
}

static void store_results(spiller *p, const scalar_node *node)
{
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++) {
        scalar_operand result = scalar_lane(node->dst, lane);
        if (is_spilled(p, result))
            transfer(p, p->homes[result.value].address, result);
    }
}

static bool is_in_memory(const spiller *p, scalar_operand operand)
{
    return is_spilled(p, operand) && !scalar_makes_constant(scalar_def_of(p->s, operand));
}

static bool needs_copy(const spiller *p, const scalar_node *phi, scalar_operand src)
{
    return src.kind != SCALAR_NONE &&
           !(is_spilled(p, phi->dst) && is_in_memory(p, src) &&
             p->homes[src.value].address == p->homes[phi->dst.value].address);
}

/* The phis of an edge all read before any writes, so a home that is both read and written is first
 * saved elsewhere. */
static void save_overwritten(spiller *p, const scalar_block *block)
{
    scalar_for_node(phi, block->succ[0]->phis) {
        if (is_spilled(p, phi->dst) && needs_copy(p, phi, phi->srcs[block->pred_index]))
            *overwrite_of(p, phi->dst) = (overwrite){block, 0};
    }
    uint32_t used = 0;
    scalar_for_node(phi, block->succ[0]->phis) {
        scalar_operand src = phi->srcs[block->pred_index];
        overwrite *o = is_in_memory(p, src) ? overwrite_of(p, src) : NULL;
        if (!o || o->from != block || o->saved_at)
            continue;
        if (used == p->spare_words.count)
            UTIL_PUSH(p->s->scratch, p->spare_words, scalar_new_private_word(p->s));
        uint32_t address = p->spare_words.data[used++];
        transfer(p, address, load(p, p->homes[src.value].address, src));
        o->saved_at = address + 1;
    }
}

static void feed_phis(spiller *p, const scalar_block *block, bool spilled)
{
    scalar_for_node(phi, block->succ[0]->phis) {
        scalar_operand *src = &phi->srcs[block->pred_index];
        if (is_spilled(p, phi->dst) != spilled || !needs_copy(p, phi, *src))
            continue;
        reload(p, src);
        if (spilled)
            transfer(p, p->homes[phi->dst.value].address, *src);
    }
}

static void rewrite(spiller *p, scalar_block *block)
{
    scalar_shader *s = p->s;
    scalar_nodes nodes = scalar_take_nodes(s, block);
    p->base.kind = SCALAR_NONE;
    /* Nothing may come before a preamble, so the inputs wait until it is over. */
    if (block->index == s->main_block) {
        scalar_for_node(input, s->blocks.data[SCALAR_ENTRY_BLOCK]->nodes)
            store_results(p, input);
    }
    scalar_for_node(node, nodes) {
        if (scalar_makes_constant(node) && is_spilled(p, node->dst))
            continue;
        s->loc = node->loc;
        scalar_for_src(src, node)
            reload(p, src);
        store_results(p, scalar_append(s, node));
    }
    if (block->exit) {
        scalar_for_src(src, block->exit)
            reload(p, src);
    } else {
        save_overwritten(p, block);
        feed_phis(p, block, true);
        feed_phis(p, block, false);
    }
}

static spiller start_spiller(scalar_shader *s, uint32_t reach)
{
    return (spiller){.s = s,
                     .homes = UTIL_NEW(s->scratch, scalar_home, s->values.count),
                     .first_word = *s->private_bytes / 4,
                     .num_values = s->values.count,
                     .reach = reach};
}

static void spill_chosen(spiller *p)
{
    scalar_shader *s = p->s;
    p->copies = UTIL_NEW(s->scratch, copy, p->num_values);
    p->overwrites = UTIL_NEW(s->scratch, overwrite, *s->private_bytes / 4 - p->first_word);
    for (uint32_t v = 1; v < p->num_values; v++)
        s->values.data[v].is_spill_temporary |= p->homes[v].is_spilled;
    for (uint32_t i = SCALAR_ENTRY_BLOCK + 1; i < s->blocks.count; i++)
        rewrite(p, s->blocks.data[i]);
    scalar_for_block(block, s) {
        uint32_t kept = 0;
        scalar_for_node(phi, block->phis) {
            if (!is_spilled(p, phi->dst))
                block->phis.data[kept++] = phi;
        }
        block->phis.count = kept;
    }
}

bool scalar_spill(scalar_shader *s, unsigned limit)
{
    util_arena_mark start = util_arena_save(s->scratch);
    spiller p = start_spiller(s, UTIL_MIN(limit / 16, MOST_REACH));
    bool any = scalar_choose_spills(s, p.homes, limit);
    if (any)
        spill_chosen(&p);
    util_arena_rewind(s->scratch, start);
    return any;
}

bool scalar_spill_distant(scalar_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    spiller p = start_spiller(s, 0);
    bool any = scalar_choose_distant_spills(s, p.homes);
    if (any)
        spill_chosen(&p);
    util_arena_rewind(s->scratch, start);
    return any;
}
