/* Bundles to bytes and back. Each layout is written once, as a walk over its fields that either
 * stores them or fetches them. Layouts are from Mesa's midgard.h and disassemble.c. */
#include "midgard/isa.h"

#include "util/bitset.h"

enum {
    FIRST_UNIT_BIT = 17, /* of an ALU bundle's control word; each unit takes two */
    NEAR_BRANCH_BIT = 26,
    FAR_BRANCH_BIT = 27,
    EVERY_CASE = 0x5555 /* a far branch repeats its condition in a table of 16 bits */
};

typedef struct walk {
    uint64_t words[MIDGARD_MAX_BUNDLE / 8 + 1]; /* a field may reach into the next */
    unsigned bit;
    bool stores;
} walk;

static inline void field(walk *w, uint32_t *value, unsigned bits)
{
    uint64_t *at = w->words + w->bit / 64;
    unsigned shift = w->bit % 64;
    if (w->stores) {
        uint64_t piece = *value & util_mask(bits);
        at[0] |= piece << shift;
        at[1] |= piece >> 1 >> (63 - shift);
    } else {
        *value = (uint32_t)((at[0] >> shift | at[1] << 1 << (63 - shift)) & util_mask(bits));
    }
    w->bit += bits;
}

/* For a field that is worked out from the structure when storing, and taken apart when fetching. */
static uint32_t derived(walk *w, uint32_t value, unsigned bits)
{
    field(w, &value, bits);
    return value;
}

static void signed_field(walk *w, int32_t *value, unsigned bits)
{
    *value = (int32_t)util_sign_extend(derived(w, (uint32_t)*value, bits), bits);
}

/* The low 11 bits of an immediate lie in pieces where the second source would be. */
static void immediate_piece(walk *w, midgard_alu *alu, unsigned first, unsigned bits)
{
    alu->immediate |= (uint16_t)(derived(w, alu->immediate >> first, bits) << first);
}

static void walk_registers(walk *w, midgard_alu *alu)
{
    field(w, &alu->src[0].reg, 5);
    uint32_t second = derived(w, alu->has_immediate ? alu->immediate >> 11u : alu->src[1].reg, 5);
    field(w, &alu->reg, 5);
    alu->has_immediate = derived(w, alu->has_immediate, 1);
    if (alu->has_immediate)
        alu->immediate |= (uint16_t)(second << 11);
    else
        alu->src[1].reg = second;
}

static void walk_vector_source(walk *w, midgard_source *src)
{
    field(w, &src->mod, 2);
    field(w, &src->expand, 3);
    field(w, &src->swizzle, 8);
}

static void walk_vector(walk *w, midgard_alu *alu)
{
    field(w, &alu->op, 8);
    field(w, &alu->mode, 2);
    walk_vector_source(w, &alu->src[0]);
    if (alu->has_immediate) {
        w->bit += 2;
        immediate_piece(w, alu, 8, 3);
        immediate_piece(w, alu, 0, 8);
    } else {
        walk_vector_source(w, &alu->src[1]);
    }
    field(w, &alu->shrink, 2);
    field(w, &alu->outmod, 2);
    field(w, &alu->mask, 8);
}

/* A scalar names a 16-bit element, and says whether it takes the next one too. */
static unsigned walk_element(walk *w, bool *full, unsigned element)
{
    *full = derived(w, *full, 1);
    return derived(w, element << *full, 3) >> *full;
}

static unsigned scalar_lane(const midgard_alu *alu)
{
    return alu->mask ? (unsigned)__builtin_ctz(alu->mask) / 2 : 0;
}

static void walk_scalar_source(walk *w, const midgard_alu *alu, midgard_source *src)
{
    field(w, &src->mod, 2);
    bool full = src->expand == MIDGARD_PASS;
    unsigned element = walk_element(w, &full, midgard_source_element(alu, src, scalar_lane(alu)));
    src->expand = full ? MIDGARD_PASS : MIDGARD_WIDEN_LOW + element / 4;
    src->swizzle = element % 4 * 0x55;
}

static void walk_scalar(walk *w, midgard_alu *alu)
{
    alu->mode = MIDGARD_MODE_32;
    field(w, &alu->op, 8);
    walk_scalar_source(w, alu, &alu->src[0]);
    if (alu->has_immediate) {
        immediate_piece(w, alu, 9, 2);
        immediate_piece(w, alu, 8, 1);
        immediate_piece(w, alu, 5, 3);
        immediate_piece(w, alu, 0, 5);
    } else {
        walk_scalar_source(w, alu, &alu->src[1]);
        w->bit += 5;
    }
    w->bit += 1;
    field(w, &alu->outmod, 2);
    bool full = alu->shrink == MIDGARD_SHRINK_NONE;
    unsigned upper = alu->shrink == MIDGARD_SHRINK_HIGH;
    unsigned element = walk_element(w, &full, scalar_lane(alu) + 4 * upper);
    alu->shrink = full ? MIDGARD_SHRINK_NONE : element / 4;
    alu->mask = 3u << 2 * (element % 4);
}

static void walk_branch(walk *w, midgard_branch *branch)
{
    field(w, &branch->op, 3);
    field(w, &branch->target_tag, 4);
    if (branch->is_far) {
        field(w, &branch->call_mode, 2);
        signed_field(w, &branch->offset, 23);
        uint32_t table = derived(w, branch->condition * EVERY_CASE, 16);
        branch->condition = table % EVERY_CASE ? 0 : table / EVERY_CASE;
    } else if (branch->op == MIDGARD_JUMP) {
        field(w, &branch->call_mode, 2);
        signed_field(w, &branch->offset, 7);
        branch->condition = MIDGARD_ALWAYS;
    } else {
        signed_field(w, &branch->offset, 7);
        field(w, &branch->condition, 2);
    }
}

static unsigned body_quadwords(const midgard_bundle *bundle)
{
    unsigned bytes = 4 + 8 * (unsigned)__builtin_popcount(bundle->units) -
                     2 * (unsigned)__builtin_popcount(bundle->units & MIDGARD_ON_SCALAR);
    if (bundle->branch.op)
        bytes += bundle->branch.is_far ? 6 : 2;
    return (bytes + MIDGARD_QUADWORD - 1) / MIDGARD_QUADWORD;
}

unsigned midgard_alu_tag(const midgard_bundle *bundle)
{
    unsigned base = bundle->branch.op == MIDGARD_WRITEOUT ? MIDGARD_TAG_WRITEOUT : MIDGARD_TAG_ALU;
    return base + body_quadwords(bundle) + bundle->has_constants - 1;
}

static void walk_alu(walk *w, midgard_bundle *bundle)
{
    midgard_branch *branch = &bundle->branch;
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        w->bit = FIRST_UNIT_BIT + 2 * unit;
        bundle->units |= derived(w, bundle->units >> unit & 1, 1) << unit;
    }
    w->bit = NEAR_BRANCH_BIT;
    bool is_near = derived(w, branch->op && !branch->is_far, 1);
    branch->is_far = derived(w, branch->is_far, 1);
    w->bit = 32;
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        if (bundle->units >> unit & 1)
            walk_registers(w, &bundle->alu[unit]);
    }
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        if (bundle->units >> unit & 1)
            (MIDGARD_ON_SCALAR >> unit & 1 ? walk_scalar : walk_vector)(w, &bundle->alu[unit]);
    }
    if (is_near || branch->is_far)
        walk_branch(w, branch);
    unsigned body = body_quadwords(bundle);
    bundle->has_constants = midgard_quadwords(bundle->tag) > body;
    w->bit = 8 * MIDGARD_QUADWORD * body;
    for (unsigned i = 0; bundle->has_constants && i < 4; i++)
        field(w, &bundle->constants[i], 32);
}

static void walk_ldst(walk *w, midgard_ldst *word)
{
    field(w, &word->op, 8);
    field(w, &word->reg, 5);
    field(w, &word->mask, 4);
    field(w, &word->swizzle, 8);
    field(w, &word->arg_lane, 2);
    field(w, &word->arg_reg, 3);
    field(w, &word->wide, 1);
    field(w, &word->format, 2);
    field(w, &word->index_lane, 2);
    field(w, &word->index_reg, 3);
    field(w, &word->shift, 4);
    signed_field(w, &word->offset, 18);
}

static void walk_texture(walk *w, midgard_texture *word)
{
    const struct {
        uint32_t *value;
        unsigned bits;
    } fields[] = {
        {&word->op, 4},
        {&word->mode, 4},
        {&word->helpers, 2},
        {&word->dimensions, 2},
        {&word->sampler_in_register, 1},
        {&word->texture_in_register, 1},
        {&word->lod_in_register, 1},
        {&word->offset_in_register, 1},
        {&word->in_full, 1},
        {&word->in_reg, 1},
        {&word->in_upper, 1},
        {&word->in_swizzle, 8},
        {&word->unknown1, 2},
        {&word->out_full, 1},
        {&word->type, 2},
        {&word->out_reg, 1},
        {&word->out_upper, 1},
        {&word->mask, 4},
        {&word->outmod, 2},
        {&word->swizzle, 8},
        {&word->overlap, 4},
        {&word->unknown2, 8},
        {&word->offset, 12},
        {&word->lod, 16},
        {&word->sampler, 16},
        {&word->texture, 16},
    };
    for (size_t i = 0; i < UTIL_COUNT(fields); i++)
        field(w, fields[i].value, fields[i].bits);
}

static void walk_bundle(walk *w, midgard_bundle *bundle)
{
    field(w, &bundle->tag, 4);
    field(w, &bundle->next_tag, 4);
    if (bundle->tag >= MIDGARD_TAG_ALU) {
        walk_alu(w, bundle);
    } else if (bundle->tag == MIDGARD_TAG_LOAD_STORE) {
        walk_ldst(w, &bundle->ldst[0]);
        walk_ldst(w, &bundle->ldst[1]);
    } else {
        walk_texture(w, &bundle->texture);
    }
}

void midgard_encode(const midgard_bundle *bundle, uint8_t *code)
{
    walk w = {.stores = true};
    midgard_bundle copy = *bundle;
    walk_bundle(&w, &copy);
    for (unsigned i = 0; i < midgard_quadwords(bundle->tag) * MIDGARD_QUADWORD; i++)
        code[i] = (uint8_t)(w.words[i / 8] >> 8 * (i % 8));
}

static const char *check_alu(const midgard_bundle *bundle)
{
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        const midgard_alu *alu = &bundle->alu[unit];
        if (!(bundle->units >> unit & 1))
            continue;
        if (!midgard_alu_ops[alu->op].name)
            return "unknown arithmetic opcode";
        if (!alu->mode || alu->shrink > MIDGARD_SHRINK_NONE ||
            (alu->mode == MIDGARD_MODE_16 && alu->shrink != MIDGARD_SHRINK_NONE))
            return "8-bit lanes";
        for (unsigned i = 0; i < 2u - alu->has_immediate; i++) {
            unsigned expand = alu->src[i].expand;
            bool repeats = expand != MIDGARD_PASS && expand < MIDGARD_WIDEN_LOW;
            if (expand > MIDGARD_WIDEN_HIGH || (repeats && alu->mode != MIDGARD_MODE_16))
                return "a source mode that does not suit the width";
        }
    }
    unsigned op = bundle->branch.op;
    if (op > MIDGARD_BRANCH && op != MIDGARD_DISCARD && op != MIDGARD_WRITEOUT)
        return "unknown branch opcode";
    if (op && !bundle->branch.condition)
        return "unknown branch condition";
    return bundle->tag % 4 == midgard_alu_tag(bundle) % 4 ? NULL : "the tag gives the wrong size";
}

static const char *check_texture(const midgard_bundle *bundle)
{
    const unsigned ops = 1 << MIDGARD_TEX_SAMPLE | 1 << MIDGARD_TEX_LEVEL | 1 << MIDGARD_TEX_FETCH |
                         1 << MIDGARD_TEX_BARRIER | 1 << MIDGARD_TEX_DERIVATIVE;
    const unsigned modes = 1 << MIDGARD_TEX_PLAIN | 1 << MIDGARD_TEX_SHADOW |
                           1 << MIDGARD_TEX_GATHER_SHADOW | 0xf << MIDGARD_TEX_GATHER;
    const midgard_texture *word = &bundle->texture;
    if (!(ops >> word->op & 1))
        return "unknown texture opcode";
    if ((word->op == MIDGARD_TEX_BARRIER) != (bundle->tag == MIDGARD_TAG_BARRIER))
        return "a barrier and its tag do not go together";
    if (word->op == MIDGARD_TEX_BARRIER)
        return NULL;
    bool known = word->op == MIDGARD_TEX_DERIVATIVE ? word->mode < 2 : modes >> word->mode & 1;
    return known && word->type && word->helpers ? NULL : "unknown texture mode";
}

const char *midgard_decode(const uint8_t *code, size_t size, midgard_bundle *bundle)
{
    *bundle = (midgard_bundle){0};
    unsigned tag = size ? code[0] & 15u : 0, bytes = midgard_quadwords(tag) * MIDGARD_QUADWORD;
    if (size < bytes)
        return "the bundle is cut short";
    if (tag <= MIDGARD_TAG_END || (tag > MIDGARD_TAG_LOAD_STORE && tag < MIDGARD_TAG_ALU))
        return "unknown tag";
    walk w = {.stores = false};
    for (unsigned i = 0; i < bytes; i++)
        w.words[i / 8] |= (uint64_t)code[i] << 8 * (i % 8);
    walk_bundle(&w, bundle);

    const char *problem = NULL;
    if (tag >= MIDGARD_TAG_ALU) {
        problem = check_alu(bundle);
    } else if (tag != MIDGARD_TAG_LOAD_STORE) {
        problem = check_texture(bundle);
    } else {
        for (unsigned i = 0; i < 2; i++) {
            unsigned op = bundle->ldst[i].op;
            if (op != MIDGARD_LDST_NOP && !midgard_ldst_ops[op].name)
                problem = "unknown load/store opcode";
        }
    }
    if (problem)
        return problem;
    uint8_t again[MIDGARD_MAX_BUNDLE];
    midgard_encode(bundle, again);
    return memcmp(again, code, bytes) ? "stray bits" : NULL;
}

size_t midgard_trim(const uint8_t *code, size_t size)
{
    size_t used = size, end = 0;
    while (used && !code[used - 1])
        used--;
    while (end < used)
        end += midgard_quadwords(code[end] & 15u) * MIDGARD_QUADWORD;
    return UTIL_MIN(end, size);
}
