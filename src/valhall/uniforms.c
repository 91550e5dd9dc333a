/* What the 128 fast-access uniforms hold. The driver fills them word by word, so any word can be
 * anywhere, even twice. That matters, as an instruction reads only one slot of two words. */
#include "lower/guards.h"
#include "valhall/machine.h"

#include <stdlib.h>

enum {
    DRIVER_WORDS = 14, /* the most that a shader can want, besides two for each colour */
    SPARE_WORDS = 10   /* kept from blocks, for the immediates that are used most */
};

static uint32_t find_word(const valhall_shader *shader, valhall_uniform word)
{
    uint32_t i = 0;
    while (i < shader->words.count && memcmp(&shader->words.data[i], &word, sizeof word) != 0)
        i++;
    return i;
}

valhall_operand valhall_word(valhall_shader *shader, valhall_uniform word)
{
    uint32_t index = find_word(shader, word);
    if (index == shader->words.count)
        UTIL_PUSH(shader->source->m->arena, shader->words, word);
    assert(index < VALHALL_UNIFORMS);
    return valhall_constant(VALHALL_REGISTER, index);
}

valhall_uniform valhall_word_of(const valhall_shader *shader, const lower_mem *mem, unsigned lane)
{
    if (mem->space == LOWER_PUSH)
        return (valhall_uniform){VALHALL_MEANS_PUSH_CONSTANT, mem->offset + 4 * lane, 0};
    const valhall_binding *binding = &shader->manifest->bindings.data[mem->resource];
    return (valhall_uniform){VALHALL_MEANS_BLOCK, mem->offset + 4 * lane,
                             (binding->table << 24) + binding->index +
                                 mem->element * binding->stride};
}

static void promote(valhall_shader *shader, const lower_inst *load, uint32_t room)
{
    uint32_t count = shader->words.count;
    for (unsigned i = 0; i < load->lanes; i++)
        count += (load->read_mask >> i & 1) &&
                 find_word(shader, valhall_word_of(shader, &load->mem, i)) == shader->words.count;
    if (count > room ||
        (load->mem.space == LOWER_UNIFORM && !opt_permit(shader->opt, OPT_UNIFORMS)))
        return;
    util_bit_set(shader->promoted, load->index);
    for (unsigned i = 0; i < load->lanes; i++) {
        if (load->read_mask >> i & 1)
            valhall_word(shader, valhall_word_of(shader, &load->mem, i));
    }
}

void valhall_promote_blocks(valhall_shader *shader)
{
    const lower_shader *source = shader->source;
    lower_insts loads = lower_rank_bound_loads(source);
    uint32_t colors = source->stage == LOWER_FRAGMENT ? UTIL_MIN(source->outputs.count, 8) : 0;
    uint32_t room = VALHALL_UNIFORMS - SPARE_WORDS - (colors ? 4 + 2 * colors : DRIVER_WORDS);
    shader->promoted = util_bitset_new(source->m->arena, source->num_values);
    IR_FOR_EACH(const lower_inst, load, loads)
        promote(shader, load, room);
}

/* One immediate, or two words in one slot, and the moves that this would save. */
typedef struct wish {
    uint64_t first, second;
    uint32_t weight;
} wish;

typedef struct placer {
    util_arena *scratch;
    UTIL_VEC(wish) wishes;
    uint64_t *slots;                    /* the pairs so far */
    uint64_t singles[VALHALL_UNIFORMS]; /* that are promised a place, and are in no pair */
    unsigned paired, single;
} placer;

static unsigned find_key(const uint64_t *keys, unsigned count, uint64_t key)
{
    unsigned i = 0;
    while (i < count && keys[i] != key)
        i++;
    return i;
}

static bool needs_place(valhall_operand x)
{
    return x.kind == SCALAR_IMMEDIATE || (x.kind == SCALAR_CONSTANT && x.value < 256);
}

static void note_node(placer *k, const scalar_node *node, uint32_t weight)
{
    scalar_for_src(src, node) {
        uint64_t key = valhall_key_of(*src);
        if (src->kind == SCALAR_CONSTANT && needs_place(*src) &&
            find_key(k->singles, k->single, key) == k->single)
            k->singles[k->single++] = key;
    }
    valhall_claims claims = valhall_claims_of(node);
    if (claims.pair && needs_place(claims.pair[0]))
        UTIL_PUSH(
            k->scratch, k->wishes,
            (wish){valhall_key_of(claims.pair[0]), valhall_key_of(claims.pair[1]), 2 * weight});
    uint64_t keys[4];
    unsigned count = 0;
    bool has_other = claims.pair;
    for (unsigned i = 0; i < claims.count; i++) {
        keys[count] = valhall_key_of(*claims.words[i]);
        if (claims.words[i]->kind == SCALAR_IMMEDIATE)
            UTIL_PUSH(k->scratch, k->wishes, (wish){keys[count], 0, weight});
        has_other |= !needs_place(*claims.words[i]);
        count += needs_place(*claims.words[i]) && find_key(keys, count, keys[count]) == count;
    }
    if (count >= 2 && !has_other)
        UTIL_PUSH(k->scratch, k->wishes,
                  (wish){UTIL_MIN(keys[0], keys[1]), UTIL_MAX(keys[0], keys[1]), weight});
}

static int compare_keys(const void *a, const void *b)
{
    const wish *x = a, *y = b;
    if (x->first != y->first)
        return x->first < y->first ? -1 : 1;
    return (x->second > y->second) - (x->second < y->second);
}

static int compare_weights(const void *a, const void *b)
{
    const wish *x = a, *y = b;
    return x->weight == y->weight ? compare_keys(a, b) : x->weight > y->weight ? -1 : 1;
}

static void rank_wishes(placer *k)
{
    wish *wishes = k->wishes.data;
    if (!k->wishes.count)
        return;
    qsort(wishes, k->wishes.count, sizeof *wishes, compare_keys);
    uint32_t last = 0;
    for (uint32_t i = 1; i < k->wishes.count; i++) {
        if (compare_keys(&wishes[last], &wishes[i]))
            wishes[++last] = wishes[i];
        else
            wishes[last].weight += wishes[i].weight;
    }
    k->wishes.count = last + 1;
    qsort(wishes, k->wishes.count, sizeof *wishes, compare_weights);
}

static void grant(placer *k, wish w)
{
    const uint64_t keys[] = {w.first, w.second};
    unsigned count = w.second ? 2 : 1, used = k->paired + k->single + count;
    for (unsigned i = 0; i < (w.first == w.second ? 1 : count); i++)
        used -= find_key(k->singles, k->single, keys[i]) < k->single;
    if (used > VALHALL_UNIFORMS ||
        (!w.second && find_key(k->slots, k->paired, w.first) < k->paired))
        return;
    for (unsigned i = 0; i < count; i++) {
        unsigned at = find_key(k->singles, k->single, keys[i]);
        if (at < k->single)
            k->singles[at] = k->singles[--k->single];
        *(w.second ? &k->slots[k->paired++] : &k->singles[k->single++]) = keys[i];
    }
}

void valhall_place_uniforms(valhall_shader *shader, valhall_program *programs, unsigned count)
{
    placer k = {.scratch = shader->source->m->scratch, .slots = shader->placed};
    util_arena_mark start = util_arena_save(k.scratch);
    for (unsigned i = 0; i < count; i++) {
        scalar_for_block(block, &programs[i].core) {
            scalar_for_node(phi, block->phis)
                note_node(&k, phi, 0);
            scalar_for_node(node, block->nodes)
                note_node(&k, node, 1 + UTIL_MIN(block->loop_depth, 3));
            if (block->exit)
                note_node(&k, block->exit, 1);
        }
    }
    rank_wishes(&k);
    for (uint32_t i = 0; i < k.wishes.count; i++)
        grant(&k, k.wishes.data[i]);
    memcpy(k.slots + k.paired, k.singles, k.single * sizeof *k.singles);
    for (unsigned i = 0; i < k.paired + k.single; i++) {
        uint32_t value = (uint32_t)k.slots[i];
        UTIL_PUSH(shader->source->m->arena, shader->manifest->uniforms,
                  k.slots[i] >> 32 == SCALAR_IMMEDIATE
                      ? (valhall_uniform){VALHALL_MEANS_IMMEDIATE, value, 0}
                      : shader->words.data[value]);
    }
    util_arena_rewind(k.scratch, start);
}
