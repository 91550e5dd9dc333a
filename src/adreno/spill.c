/* Spilling to private memory. A spilled value is stored where it is made and loaded where it is
 * used; a constant is made again instead. */
#include "adreno/spill.h"

#define OFFSET_RANGE 4096 /* of ldp and stp */
#define MOST_REACH 16

/* The register that last held a spilled value, and where in its block. */
typedef struct copy {
    uint32_t value, position;
} copy;

/* A home that the edge at hand overwrites. */
typedef struct overwrite {
    const a6xx_block *from;
    uint32_t saved_at; /* 1 + the address of its old contents, if the edge still needs them */
} overwrite;

typedef struct spiller {
    a6xx_shader *s;
    a6xx_home *homes;
    copy *copies;
    overwrite *overwrites; /* by the word of private memory, from `first_word` */
    uint32_t first_word;
    a6xx_words spare_words; /* for those old contents */
    uint32_t num_values;    /* before spilling */
    a6xx_operand base;      /* of addresses, in the block at hand */
    uint32_t base_address;
    uint32_t reach; /* nodes over which one load serves several uses */
} spiller;

static a6xx_operand temporary(a6xx_shader *s, a6xx_operand value)
{
    a6xx_value_of(s, value.value)->is_spill_temporary = true;
    return value;
}

/* `data` is stored, or else says only the size of what is loaded. */
static a6xx_node *transfer(spiller *p, a6xx_op op, uint32_t address, a6xx_operand data)
{
    a6xx_shader *s = p->s;
    uint32_t base_address = address / OFFSET_RANGE * OFFSET_RANGE;
    if (p->base.kind == A6XX_NONE || p->base_address != base_address) {
        p->base = temporary(s, a6xx_copy(s, a6xx_immediate(base_address, false)));
        p->base_address = base_address;
    }
    const a6xx_operand srcs[] = {p->base, data};
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, op, op == A6XX_STP ? 2 : 1, srcs));
    node->inst.type = a6xx_is_half(data) ? A6XX_U16 : A6XX_U32;
    node->inst.offset = (int32_t)(address - base_address);
    node->inst.size = 1;
    *(op == A6XX_STP ? &node->writes : &node->reads) = A6XX_MEMORY_SPILLS;
    return node;
}

static bool is_spilled(const spiller *p, a6xx_operand operand)
{
    return operand.kind == A6XX_VALUE && operand.value < p->num_values &&
           p->homes[operand.value].is_spilled;
}

static a6xx_operand load(spiller *p, uint32_t address, a6xx_operand like)
{
    a6xx_node *node = transfer(p, A6XX_LDP, address, like);
    return temporary(p->s, a6xx_define(p->s, node, 1, a6xx_is_half(like)));
}

static overwrite *overwrite_of(const spiller *p, a6xx_operand value)
{
    return &p->overwrites[p->homes[value.value].address / 4 - p->first_word];
}

static uint32_t current_address(const spiller *p, a6xx_operand value)
{
    const overwrite *o = overwrite_of(p, value);
    return o->from == p->s->cursor && o->saved_at ? o->saved_at - 1 : p->homes[value.value].address;
}

static void reload(spiller *p, a6xx_operand *src)
{
    a6xx_shader *s = p->s;
    if (!is_spilled(p, *src))
        return;
    copy *c = &p->copies[src->value];
    const a6xx_node *def = a6xx_def_of(s, *src);
    if (!c->value || a6xx_value_of(s, c->value)->def->block != s->cursor ||
        s->cursor->nodes.count - c->position > p->reach) {
        a6xx_operand loaded =
            a6xx_makes_constant(def)
                ? temporary(s, a6xx_convert(s, def->inst.src_type, def->inst.type, def->srcs[0]))
                : load(p, current_address(p, *src), *src);
        *c = (copy){loaded.value, s->cursor->nodes.count};
    }
    src->value = c->value;
}

static void store_results(spiller *p, const a6xx_node *node)
{
    for (unsigned lane = 0; lane < a6xx_num_results(node); lane++) {
        a6xx_operand result = a6xx_lane(node->inst.dst, lane);
        if (is_spilled(p, result))
            transfer(p, A6XX_STP, p->homes[result.value].address, result);
    }
}

static bool is_in_memory(const spiller *p, a6xx_operand operand)
{
    return is_spilled(p, operand) && !a6xx_makes_constant(a6xx_def_of(p->s, operand));
}

static bool needs_copy(const spiller *p, const a6xx_node *phi, a6xx_operand src)
{
    return src.kind != A6XX_NONE &&
           !(is_spilled(p, phi->inst.dst) && is_in_memory(p, src) &&
             p->homes[src.value].address == p->homes[phi->inst.dst.value].address);
}

/* The phis of an edge all read before any writes, so a home that is both read and written is first
 * saved elsewhere. */
static void save_overwritten(spiller *p, const a6xx_block *block)
{
    a6xx_for_node(phi, block->succ[0]->phis) {
        if (is_spilled(p, phi->inst.dst) && needs_copy(p, phi, phi->srcs[block->pred_index]))
            *overwrite_of(p, phi->inst.dst) = (overwrite){block, 0};
    }
    uint32_t used = 0;
    a6xx_for_node(phi, block->succ[0]->phis) {
        a6xx_operand src = phi->srcs[block->pred_index];
        overwrite *o = is_in_memory(p, src) ? overwrite_of(p, src) : NULL;
        if (!o || o->from != block || o->saved_at)
            continue;
        if (used == p->spare_words.count)
            UTIL_PUSH(p->s->scratch, p->spare_words, a6xx_new_private_word(p->s));
        uint32_t address = p->spare_words.data[used++];
        transfer(p, A6XX_STP, address, load(p, p->homes[src.value].address, src));
        o->saved_at = address + 1;
    }
}

static void feed_phis(spiller *p, const a6xx_block *block, bool spilled)
{
    a6xx_for_node(phi, block->succ[0]->phis) {
        a6xx_operand *src = &phi->srcs[block->pred_index];
        if (is_spilled(p, phi->inst.dst) != spilled || !needs_copy(p, phi, *src))
            continue;
        reload(p, src);
        if (spilled)
            transfer(p, A6XX_STP, p->homes[phi->inst.dst.value].address, *src);
    }
}

static void rewrite(spiller *p, a6xx_block *block)
{
    a6xx_shader *s = p->s;
    a6xx_nodes nodes = a6xx_take_nodes(s, block);
    p->base.kind = A6XX_NONE;
    /* Nothing may come before the preamble, so the inputs wait until it is over. */
    if (block->index == A6XX_MAIN_BLOCK) {
        a6xx_for_node(input, s->blocks.data[A6XX_ENTRY_BLOCK]->nodes)
            store_results(p, input);
    }
    a6xx_for_node(node, nodes) {
        if (a6xx_makes_constant(node) && is_spilled(p, node->inst.dst))
            continue;
        s->loc = node->loc;
        a6xx_for_src(src, node)
            reload(p, src);
        store_results(p, a6xx_append(s, node));
    }
    if (block->exit) {
        a6xx_for_src(src, block->exit)
            reload(p, src);
    } else {
        save_overwritten(p, block);
        feed_phis(p, block, true);
        feed_phis(p, block, false);
    }
}

static spiller start_spiller(a6xx_shader *s, uint32_t reach)
{
    return (spiller){.s = s,
                     .homes = UTIL_NEW(s->scratch, a6xx_home, s->values.count),
                     .first_word = s->manifest->private_bytes / 4,
                     .num_values = s->values.count,
                     .reach = reach};
}

static void spill_chosen(spiller *p)
{
    a6xx_shader *s = p->s;
    p->copies = UTIL_NEW(s->scratch, copy, p->num_values);
    p->overwrites = UTIL_NEW(s->scratch, overwrite, s->manifest->private_bytes / 4 - p->first_word);
    for (uint32_t v = 1; v < p->num_values; v++)
        s->values.data[v].is_spill_temporary |= p->homes[v].is_spilled;
    for (uint32_t i = A6XX_PREAMBLE_BLOCK; i < s->blocks.count; i++)
        rewrite(p, s->blocks.data[i]);
    a6xx_for_block(block, s) {
        uint32_t kept = 0;
        a6xx_for_node(phi, block->phis) {
            if (!is_spilled(p, phi->inst.dst))
                block->phis.data[kept++] = phi;
        }
        block->phis.count = kept;
    }
}

bool a6xx_spill(a6xx_shader *s, unsigned limit)
{
    util_arena_mark start = util_arena_save(s->scratch);
    spiller p = start_spiller(s, UTIL_MIN(limit / 16, MOST_REACH));
    bool any = a6xx_choose_spills(s, p.homes, limit);
    if (any)
        spill_chosen(&p);
    util_arena_rewind(s->scratch, start);
    return any;
}

bool a6xx_spill_distant(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    spiller p = start_spiller(s, 0);
    bool any = a6xx_choose_distant_spills(s, p.homes);
    if (any)
        spill_chosen(&p);
    util_arena_rewind(s->scratch, start);
    return any;
}
