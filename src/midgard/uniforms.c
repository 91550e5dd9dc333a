/* Promoting uniforms to registers, and loading the rest.
 *
 * The driver fills each word of the uniform registers from any word of any buffer (Mesa's
 * panfrost_ubo_push), so only the words in use take room, and a source may gather words from
 * several rows, as the column of a row-major matrix does. It does so for every draw, so a word that
 * the shader only reads under a guard is loaded there instead. */
#include "midgard/machine.h"

#include <stdlib.h>

enum {
    ROW = 16,
    MAX_REGISTERS = MIDGARD_UNIFORM_WORDS / 4,
    RELOAD_DISTANCE =
        12, /* in instructions: a row that was last used further back is loaded again */
    CACHED_ROWS = 8
};

/* Words that must share a register: those in use of one row, or those of one source. */
typedef struct word_set {
    uint32_t word[4];
    uint32_t count;
    uint64_t key;   /* equal for the same row, or for the same words of several rows */
    uint32_t first; /* use, among all */
    uint32_t block;
    uint32_t gain;
} word_set;

static int find_word(const uint32_t *words, unsigned count, uint32_t word)
{
    for (unsigned i = 0; i < count; i++) {
        if (words[i] == word)
            return (int)i;
    }
    return -1;
}

static void add_word(word_set *set, uint32_t word)
{
    if (set->count < 4 && find_word(set->word, set->count, word) < 0)
        set->word[set->count++] = word;
}

/* The positions that read the same row as the first of `positions`. */
static unsigned first_row(const mir_src *src, unsigned positions)
{
    unsigned same = 0;
    mir_for_lane(i, positions)
        same |= (unsigned)(src->lane[i] / ROW == src->lane[mir_first(positions)] / ROW) << i;
    return same;
}

static word_set set_of(const mir_src *src, const mir_block *block, uint32_t use)
{
    word_set set = {.first = use, .block = block->index};
    mir_for_lane(i, src->read)
        add_word(&set, src->lane[i]);
    unsigned rows = 0;
    for (unsigned left = src->read; left; left &= ~first_row(src, left))
        rows++;
    set.gain = rows << 2 * UTIL_MIN(block->loop_depth, 3);
    for (unsigned i = 0; i < set.count; i++)
        set.key += util_hash(1, set.word[i]) >> 1;
    set.key = rows == 1 ? set.word[0] / ROW : set.key | (uint64_t)1 << 63;
    return set;
}

static int by_key(const void *left, const void *right)
{
    const word_set *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->first > b->first) - (a->first < b->first);
}

static int by_gain_for_each_word(const void *left, const void *right)
{
    const word_set *a = left, *b = right;
    uint64_t x = (uint64_t)a->gain * b->count, y = (uint64_t)b->gain * a->count;
    return x != y ? (x < y) - (x > y) : (a->first > b->first) - (a->first < b->first);
}

typedef UTIL_VEC(word_set) word_sets;

static word_sets find_sets(const mir_program *program)
{
    word_sets sets = {0};
    uint32_t use = 0, kept = 0;
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            use++;
            mir_for_src(src, inst) {
                if (src->kind == MIR_UNIFORM && !mir_is_guarded(program, src))
                    UTIL_PUSH(program->arena, sets,
                              set_of(src, block, MIR_SRCS * use + (uint32_t)(src - inst->src)));
            }
        }
    }
    if (!sets.count)
        return sets;
    qsort(sets.data, sets.count, sizeof(word_set), by_key);
    word_set previous = {0};
    for (uint32_t i = 0; i < sets.count; i++) {
        word_set set = sets.data[i], *merged = &sets.data[kept ? kept - 1 : 0];
        if (!kept || merged->key != set.key) {
            sets.data[kept++] = set;
        } else {
            for (unsigned k = 0; k < set.count; k++)
                add_word(merged, set.word[k]);
            if (set.block != previous.block ||
                set.first - previous.first > MIR_SRCS * RELOAD_DISTANCE)
                merged->gain += set.gain;
        }
        previous = set;
    }
    sets.count = kept;
    qsort(sets.data, sets.count, sizeof(word_set), by_gain_for_each_word);
    return sets;
}

/* Into the register that needs the fewest new words, and is then the fullest. */
static void pack(word_set *registers, unsigned count, const word_set *set)
{
    word_set *best = NULL;
    unsigned best_cost = UINT32_MAX;
    for (word_set *reg = registers; reg < registers + count; reg++) {
        unsigned missing = 0;
        for (unsigned k = 0; k < set->count; k++)
            missing += find_word(reg->word, reg->count, set->word[k]) < 0;
        unsigned cost = 8 * missing + 4 - reg->count;
        if (reg->count + missing <= 4 && cost < best_cost) {
            best = reg;
            best_cost = cost;
        }
    }
    for (unsigned k = 0; best && k < set->count; k++)
        add_word(best, set->word[k]);
}

static bool promote(const word_set *registers, mir_src *src)
{
    for (unsigned reg = 0; reg < MAX_REGISTERS && registers[reg].count; reg++) {
        mir_src promoted = *src;
        bool complete = true;
        mir_for_lane(i, src->read) {
            int lane = find_word(registers[reg].word, registers[reg].count, src->lane[i]);
            promoted.lane[i] = (uint32_t)lane;
            complete &= lane >= 0;
        }
        if (complete) {
            promoted.kind = MIR_PROMOTED;
            promoted.reg = MIDGARD_FILE_REGISTERS - 1 - reg;
            *src = promoted;
            return true;
        }
    }
    return false;
}

typedef struct loaded_row {
    uint32_t row, last_use;
    mir_inst *load;
} loaded_row;

typedef struct loader {
    mir_program *program;
    word_set registers[MAX_REGISTERS];
    mir_list out, cluster;
    loaded_row rows[CACHED_ROWS];
} loader;

static mir_inst *load_row(const loader *l, uint32_t word, uint32_t dest)
{
    mir_inst *load = mir_uniform_load(l->program, MIDGARD_WORD_BUFFER(word),
                                      MIDGARD_WORD_BYTE(word) / ROW * ROW);
    load->dest = dest;
    if (l->program->bound_bytes[MIDGARD_WORD_BUFFER(word)] <= MIDGARD_WORD_BYTE(word) / ROW * ROW)
        load->access = mir_read_only_access(l->program);
    return load;
}

/* One load for each row, which puts every word in the lane of its position. */
static void load_in_place(loader *l, mir_list *list, uint32_t dest, const mir_src *src,
                          uint32_t loc)
{
    for (unsigned left = src->read; left; left &= ~UTIL_LAST(*list)->mask) {
        mir_inst *load = load_row(l, src->lane[mir_first(left)], dest);
        load->mask = first_row(src, left);
        load->loc = loc;
        mir_for_lane(i, load->mask)
            load->select[i] = src->lane[i] % ROW / 4;
        UTIL_PUSH(l->program->arena, *list, load);
    }
}

static void load_source(loader *l, mir_src *src, uint32_t loc)
{
    uint32_t word = src->lane[mir_first(src->read)], now = l->out.count;
    mir_src loaded = mir_src_of(0, src->read);
    loaded.mod = src->mod;
    if (first_row(src, src->read) != src->read) {
        loaded.reg = mir_reg_new(l->program, MIR_WORK, false);
        load_in_place(l, &l->out, loaded.reg, src, loc);
        *src = loaded;
        return;
    }
    loaded_row *entry = &l->rows[word / ROW % CACHED_ROWS];
    if (!entry->load || entry->row != word / ROW || now - entry->last_use > RELOAD_DISTANCE) {
        entry->row = word / ROW;
        entry->load = load_row(l, word, mir_reg_new(l->program, MIR_WORK, false));
        entry->load->loc = loc;
        UTIL_PUSH(l->program->arena, l->out, entry->load);
    }
    entry->last_use = now;
    loaded.reg = entry->load->dest;
    mir_for_lane(i, src->read) {
        loaded.lane[i] = src->lane[i] % ROW / 4;
        entry->load->mask |= 1u << loaded.lane[i];
    }
    *src = loaded;
}

static void rewrite_block(loader *l, mir_block *block)
{
    mir_program *program = l->program;
    l->out = (mir_list){0};
    memset(l->rows, 0, sizeof l->rows);
    mir_for_inst(inst, block) {
        bool is_copy = mir_is_plain_move(program, inst) &&
                       mir_reg_at(program, inst->dest)->file != MIR_CONDITION;
        bool is_replaced = false;
        mir_for_src(src, inst) {
            if (src->kind != MIR_UNIFORM || promote(l->registers, src))
                continue;
            is_replaced = is_copy;
            if (is_copy)
                load_in_place(l, &l->cluster, inst->dest, src, inst->loc);
            else
                load_source(l, src, inst->loc);
        }
        if (!is_replaced)
            UTIL_PUSH(program->arena, l->cluster, inst);
        if (mir_is_head(program, inst))
            mir_list_drain(program, &l->out, &l->cluster);
    }
    block->insts = l->out;
}

void mir_promote_uniforms(mir_program *program, unsigned registers)
{
    loader l = {.program = program};
    word_sets sets = find_sets(program);
    for (uint32_t i = 0; i < sets.count; i++)
        pack(l.registers, registers, &sets.data[i]);
    for (unsigned i = 0; i < 4 * registers && l.registers[i / 4].count; i++) {
        uint32_t word = l.registers[i / 4].word[i % 4];
        midgard_word entry = {LOWER_NONE, LOWER_NONE};
        if (i % 4 < l.registers[i / 4].count)
            entry = (midgard_word){MIDGARD_WORD_BUFFER(word), MIDGARD_WORD_BYTE(word)};
        UTIL_PUSH(program->arena, program->manifest.uniform_words, entry);
    }
    mir_for_block(block, program)
        rewrite_block(&l, block);
}
