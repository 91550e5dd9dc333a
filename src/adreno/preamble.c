/* The preamble: code that one invocation runs once a draw, and that leaves results in the
 * constants.
 *
 * Whatever is computed from constants alone moves there, but for guarded accesses, which selection
 * has pinned. The words of uniform blocks that the rest
 * still reads are copied in with ldc.k, or loaded where they are used if the constants are full.
 * The shape (shps, getone, stc, shpe) is that of Mesa's output. */
#include "adreno/machine.h"

#include <stdlib.h>

#define SPARE_FOR_IMMEDIATES 64
#define LONGEST_RANGE (256 * 4) /* of one ldc.k */

/* A half constant is a whole word: a float instruction narrows it, and any other takes its low
 * bits (ir3_cp.c). So a half value may need a place in each form. */
typedef struct result {
    uint32_t value;
    bool as_float;
} result;

typedef struct hoister {
    a6xx_shader *s;
    uint32_t (*places)[2]; /* by value and as_float: 1 + the index in `results` */
    UTIL_VEC(result) results;
    uint32_t first_place;
    uint32_t stored, a1;
} hoister;

static bool is_uniform(const a6xx_shader *s, const a6xx_node *node)
{
    if (node->dst.kind != A6XX_VALUE || node->is_pinned || node->reads || node->writes ||
        (a6xx_inst_of(node)->flags & A6XX_USES_A1))
        return false;
    scalar_for_src(src, node) {
        const a6xx_node *def = a6xx_def_of(s, *src);
        if (def ? !def->mark : !scalar_is_constant(*src) && src->kind != A6XX_NONE)
            return false;
    }
    return true;
}

/* Marks the first `most` uniform nodes, and returns how many it marked. */
static uint32_t mark_uniform(const a6xx_shader *s, uint32_t most)
{
    uint32_t count = 0;
    scalar_for_block(block, &s->core) {
        scalar_for_node(phi, block->phis)
            phi->mark = false;
        scalar_for_node(node, block->nodes) {
            node->mark = block->index >= A6XX_MAIN_BLOCK && count < most && is_uniform(s, node);
            count += node->mark;
        }
    }
    return count;
}

typedef void visit_fn(void *context, a6xx_node *node);

/* Every node that stays in the shader proper. */
static void visit_main(const a6xx_shader *s, visit_fn *visit, void *context)
{
    for (uint32_t i = A6XX_MAIN_BLOCK; i < s->core.blocks.count; i++) {
        const a6xx_block *block = s->core.blocks.data[i];
        scalar_for_node(phi, block->phis)
            visit(context, phi);
        scalar_for_node(node, block->nodes) {
            if (!node->mark)
                visit(context, node);
        }
        if (block->exit)
            visit(context, block->exit);
    }
}

static bool reads_half_float(const a6xx_node *node, a6xx_operand src)
{
    if (a6xx_inst_of(node)->op == A6XX_MOV)
        return a6xx_inst_of(node)->src_type == A6XX_F16;
    /* The special functions take no constant, so theirs goes through a plain copy. */
    return a6xx_is_half(src) && a6xx_is(a6xx_inst_of(node)->op, A6XX_IS_FLOAT) &&
           a6xx_is_alu(a6xx_inst_of(node)->op);
}

static void note_results(void *context, a6xx_node *node)
{
    hoister *h = context;
    scalar_for_src(src, node) {
        const a6xx_node *def = a6xx_def_of(h->s, *src);
        bool as_float = reads_half_float(node, *src);
        if (def && def->mark && !h->places[src->value][as_float]) {
            UTIL_PUSH(h->s->scratch, h->results, (result){src->value, as_float});
            h->places[src->value][as_float] = h->results.count;
        }
    }
}

static void read_results(void *context, a6xx_node *node)
{
    const hoister *h = context;
    scalar_for_src(src, node) {
        const a6xx_node *def = a6xx_def_of(h->s, *src);
        if (def && def->mark) {
            src->value = h->first_place + h->places[src->value][reads_half_float(node, *src)] - 1;
            src->kind = A6XX_CONST;
        }
    }
}

static int compare_results(const void *a, const void *b)
{
    const result *x = a, *y = b;
    return x->value != y->value ? (x->value < y->value ? -1 : 1) : x->as_float - y->as_float;
}

/* Chooses what to hoist: all of it if the results fit in half of the free constants. */
static void choose(hoister *h)
{
    a6xx_shader *s = h->s;
    uint32_t budget = (s->const_limit - s->const_words) / 2;
    uint32_t count;
    uint64_t allowed = opt_enabled(s->opt, OPT_PREAMBLE) ? s->opt->rewrites_left : 0;
    for (uint32_t most = (uint32_t)UTIL_MIN(allowed, UINT32_MAX);; most = count * 3 / 4) {
        count = mark_uniform(s, most);
        memset(h->places, 0, sizeof *h->places * s->core.values.count);
        h->results.count = 0;
        visit_main(s, note_results, h);
        if (h->results.count <= budget)
            break;
    }
    while (count--) /* each is one rewrite, and no more were marked than are allowed */
        opt_permit(s->opt, OPT_PREAMBLE);
    /* In the order of their making, results are stored soon after they are made. */
    if (h->results.count)
        qsort(h->results.data, h->results.count, sizeof(result), compare_results);
    for (uint32_t i = 0; i < h->results.count; i++)
        h->places[h->results.data[i].value][h->results.data[i].as_float] = i + 1;
    h->first_place = a6xx_reserve_constants(s, h->results.count, 1, 0);
}

static a6xx_operand as_word(a6xx_shader *s, result r)
{
    a6xx_operand value =
        a6xx_operand_of(A6XX_VALUE, r.value, scalar_value_of(&s->core, r.value)->is_half);
    if (!a6xx_is_half(value))
        return value;
    return r.as_float ? a6xx_convert(s, A6XX_F16, A6XX_F32, value)
                      : a6xx_convert(s, A6XX_U16, A6XX_U32, value);
}

static bool is_hoisted(const hoister *h, uint32_t index)
{
    const a6xx_node *def = scalar_value_of(&h->s->core, h->results.data[index].value)->def;
    return def->block->index == A6XX_PREAMBLE_BLOCK;
}

/* Stores the next results in fours, as far as the preamble has made them. */
static void store_results(hoister *h)
{
    a6xx_shader *s = h->s;
    while (h->stored < h->results.count) {
        uint32_t place = h->first_place + h->stored;
        uint32_t count = UTIL_MIN(h->results.count - h->stored, 4);
        for (uint32_t lane = 0; lane < count; lane++) {
            if (!is_hoisted(h, h->stored + lane))
                return;
        }
        a6xx_operand words[4];
        for (uint32_t lane = 0; lane < count; lane++)
            words[lane] = as_word(s, h->results.data[h->stored++]);
        if (place - h->a1 > 255)
            a6xx_set_register(s, A6XX_A1, A6XX_U16, a6xx_immediate(h->a1 = place & ~255u, true));
        a6xx_inst *store = a6xx_inst_of(a6xx_append(s, a6xx_new_node(s, A6XX_STC, count, words)));
        store->src[0].count = store->src[2].count = 0;
        store->src[1].count = store->size = count;
        store->type = A6XX_U32;
        store->offset = (int32_t)(place - h->a1);
        store->flags = h->a1 ? A6XX_USES_A1 : 0;
    }
}

static void hoist(a6xx_shader *s)
{
    hoister h = {.s = s, .places = util_alloc(s->scratch, sizeof *h.places * s->core.values.count)};
    choose(&h);
    visit_main(s, read_results, &h);
    s->core.cursor = s->core.blocks.data[A6XX_PREAMBLE_BLOCK];
    for (uint32_t i = A6XX_MAIN_BLOCK; i < s->core.blocks.count; i++) {
        a6xx_nodes *nodes = &s->core.blocks.data[i]->nodes;
        uint32_t kept = 0;
        scalar_for_node(node, *nodes) {
            if (node->mark)
                a6xx_append(s, node);
            else
                nodes->data[kept++] = node;
            /* An early preamble keeps this order, and has few registers. */
            if (s->gpu->has_early_preamble)
                store_results(&h);
        }
        nodes->count = kept;
    }
    store_results(&h);
}

/* Uniform operands, each rounded down to a unit of copying. */
typedef struct wanted_units {
    a6xx_shader *s;
    a6xx_words list;
} wanted_units;

static void note_units(void *context, a6xx_node *node)
{
    wanted_units *units = context;
    scalar_for_src(src, node) {
        uint32_t unit = src->value - src->value % units->s->gpu->range_words;
        if (src->kind == A6XX_UNIFORM && !(units->list.count && UTIL_LAST(units->list) == unit))
            UTIL_PUSH(units->s->scratch, units->list, unit);
    }
}

static int compare_words(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static uint32_t place_of(const a6xx_shader *s, uint32_t uniform)
{
    for (uint32_t i = 0; i < s->ranges.count; i++) {
        const a6xx_range *range = &s->ranges.data[i];
        if (range->block == uniform >> 16 && (uniform & 0xffff) - range->first < range->words)
            return range->place + (uniform & 0xffff) - range->first;
    }
    return UINT32_MAX;
}

static void choose_ranges(wanted_units units, uint32_t spare)
{
    a6xx_shader *s = units.s;
    if (units.list.count)
        qsort(units.list.data, units.list.count, sizeof(uint32_t), compare_words);
    for (uint32_t i = 0; i < units.list.count; i++) {
        uint32_t unit = units.list.data[i];
        if (place_of(s, unit) != UINT32_MAX || !opt_permit(s->opt, OPT_UNIFORMS))
            continue;
        a6xx_range range = {unit >> 16, unit & 0xffff, s->gpu->range_words, 0};
        range.place = a6xx_reserve_constants(s, range.words, range.words, spare);
        if (range.place == UINT32_MAX)
            return;
        a6xx_range *last = s->ranges.count ? &UTIL_LAST(s->ranges) : NULL;
        if (last && last->block == range.block && last->first + last->words == range.first &&
            last->place + last->words == range.place)
            last->words += range.words;
        else
            UTIL_PUSH(s->arena, s->ranges, range);
    }
}

static void choose_all_ranges(a6xx_shader *s)
{
    wanted_units units = {.s = s};
    visit_main(s, note_units, &units);
    choose_ranges(units, SPARE_FOR_IMMEDIATES);
    if (!s->gpu->has_early_preamble)
        return;
    /* The scalar ALU has too few registers to load whole matrices. */
    units.list.count = 0;
    scalar_for_node(node, s->core.blocks.data[A6XX_PREAMBLE_BLOCK]->nodes)
        note_units(&units, node);
    choose_ranges(units, s->const_limit / 2);
}

static void copy_ranges(a6xx_shader *s)
{
    s->core.cursor = s->core.blocks.data[A6XX_PREAMBLE_BLOCK];
    /* They go first if the rest of the preamble reads them. */
    a6xx_nodes rest = {0};
    if (s->gpu->has_early_preamble)
        rest = scalar_take_nodes(&s->core, s->core.cursor);
    for (uint32_t i = 0; i < s->ranges.count; i++) {
        a6xx_range range = s->ranges.data[i];
        for (uint32_t done = 0; done < range.words; done += LONGEST_RANGE) {
            a6xx_set_register(s, A6XX_A1, A6XX_U16, a6xx_immediate(range.place + done, true));
            a6xx_operand index = a6xx_immediate((range.first + done) / 4, false);
            a6xx_node *copy =
                a6xx_load_uniform(s, s->uniform_blocks.data[range.block], index, 0, 0);
            a6xx_inst_of(copy)->op = A6XX_LDC_K;
            a6xx_inst_of(copy)->size = UTIL_MIN(range.words - done, LONGEST_RANGE) / 4;
            a6xx_inst_of(copy)->flags |= A6XX_USES_A1;
        }
    }
    scalar_for_node(node, rest)
        a6xx_append(s, node);
}

/* The last few groups of four words that a block has loaded. Few, to keep them from piling up. */
typedef struct recent_loads {
    uint32_t group[8];
    a6xx_operand loaded[8];
    unsigned count;
} recent_loads;

static a6xx_operand load_word(a6xx_shader *s, recent_loads *recent, uint32_t uniform)
{
    const unsigned size = UTIL_COUNT(recent->group);
    unsigned i = 0;
    while (i < UTIL_MIN(recent->count, size) && recent->group[i] != uniform / 4)
        i++;
    if (i == UTIL_MIN(recent->count, size)) {
        a6xx_operand index = a6xx_immediate((uniform & 0xffff) / 4, false);
        i = recent->count++ % size;
        recent->group[i] = uniform / 4;
        recent->loaded[i] =
            a6xx_load_uniform(s, s->uniform_blocks.data[uniform >> 16], index, 0, 4)->dst;
    }
    return scalar_lane(recent->loaded[i], uniform % 4);
}

static void place_operand(a6xx_shader *s, recent_loads *recent, a6xx_operand *src)
{
    if (src->kind != A6XX_UNIFORM)
        return;
    bool has_copies = s->core.cursor->index >= A6XX_MAIN_BLOCK || s->gpu->has_early_preamble;
    uint32_t place = has_copies ? place_of(s, src->value) : UINT32_MAX;
    src->kind = place == UINT32_MAX ? A6XX_VALUE : A6XX_CONST;
    src->value = place == UINT32_MAX ? load_word(s, recent, src->value).value : place;
}

static void place_uniforms(a6xx_shader *s, a6xx_block *block)
{
    recent_loads recent = {.count = 0};
    a6xx_nodes nodes = scalar_take_nodes(&s->core, block);
    scalar_for_node(node, nodes) {
        s->core.loc = node->loc;
        scalar_for_src(src, node)
            place_operand(s, &recent, src);
        a6xx_append(s, node);
    }
    if (block->exit) {
        scalar_for_src(src, block->exit)
            place_operand(s, &recent, src);
    } else if (block->succ[0]) {
        unsigned index = block->pred_index;
        scalar_for_node(phi, block->succ[0]->phis)
            place_operand(s, &recent, &phi->srcs[index]);
    }
}

void a6xx_build_preamble(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    s->core.loc = 0;
    hoist(s);
    choose_all_ranges(s);
    scalar_for_block(block, &s->core)
        place_uniforms(s, block);
    s->core.loc = 0;
    copy_ranges(s);
    util_arena_rewind(s->scratch, start);
}
