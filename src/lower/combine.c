/* Gives loads and stores their final extent: constants leave their operands, a load of uniforms
 * stops at each multiple of 16 bytes, and neighbours in a block are joined. */
#include "lower/build.h"

/* Loads that a later one may still join. A bound keeps the pass linear. */
#define WINDOW 16
#define VECTOR_BYTES 16

/* Whether its place within a vector of uniforms is known. */
static bool is_in_vector(const lower_inst *inst)
{
    return lower_is_uniform_space(inst->mem.space) &&
           (!inst->src[LOWER_MEM_OFFSET].def || inst->mem.shift >= 4);
}

static uint32_t size_of(const lower_inst *inst)
{
    unsigned lanes = inst->op == LOWER_STORE ? inst->src[LOWER_MEM_DATA].lanes : inst->lanes;
    return lanes * inst->mem.bits / 8;
}

static void find_range(lower_inst *inst)
{
    if (!inst->src[LOWER_MEM_OFFSET].def) {
        inst->mem.shift = 0;
        inst->mem.first = inst->mem.offset;
        inst->mem.end = inst->mem.offset + size_of(inst);
    }
}

/* Another load through the same operands. */
static lower_inst *load_like(lower_builder *b, const lower_inst *load, uint32_t offset,
                             unsigned lanes)
{
    lower_inst *result = lower_inst_new(b, LOWER_LOAD, load->bits, lanes);
    memcpy(result, load, sizeof *load + load->num_srcs * sizeof *load->src);
    result->lanes = lanes;
    result->mem.offset = offset;
    find_range(result);
    return result;
}

static lower_src read_table(lower_builder *b, const lower_inst *load)
{
    lower_src lanes[4];
    for (unsigned i = 0; i < load->lanes; i++) {
        uint32_t word = load->mem.offset / 4 + i;
        lanes[i] = word < b->shader->constants.count
                       ? lower_int(b, 32, b->shader->constants.data[word])
                       : lower_undef(b, 32);
    }
    return lower_gather(b, load->lanes, lanes);
}

lower_src lower_emit_access(lower_builder *b, lower_inst *inst)
{
    uint32_t value;
    if (lower_splat_value(lower_resolve(b, inst->src[LOWER_MEM_OFFSET]), &value)) {
        inst->mem.offset += value << inst->mem.shift;
        inst->src[LOWER_MEM_OFFSET] = LOWER_ABSENT;
    }
    if (inst->mem.space != LOWER_GLOBAL &&
        lower_splat_value(lower_resolve(b, inst->src[LOWER_MEM_BASE]), &value)) {
        inst->mem.element += value;
        inst->src[LOWER_MEM_BASE] = LOWER_ABSENT;
    }
    find_range(inst);
    if (inst->op != LOWER_LOAD || !is_in_vector(inst))
        return lower_emit(b, inst);
    if (inst->mem.space == LOWER_CONSTANT && !inst->src[LOWER_MEM_OFFSET].def)
        return read_table(b, inst);
    unsigned room = (VECTOR_BYTES - inst->mem.offset % VECTOR_BYTES + 3) / 4;
    if (inst->lanes <= room)
        return lower_emit(b, inst);
    lower_src low = lower_emit(b, load_like(b, inst, inst->mem.offset, room)), lanes[4];
    lower_src high =
        lower_emit(b, load_like(b, inst, inst->mem.offset + 4 * room, inst->lanes - room));
    for (unsigned i = 0; i < inst->lanes; i++)
        lanes[i] = i < room ? lower_lane(low, i) : lower_lane(high, i - room);
    return lower_gather(b, inst->lanes, lanes);
}

static bool share_operands(const lower_inst *x, const lower_inst *y)
{
    return x->mem.space == y->mem.space && x->mem.resource == y->mem.resource &&
           x->mem.element == y->mem.element && x->mem.bits == y->mem.bits &&
           x->mem.shift == y->mem.shift && x->mem.bits > 8 &&
           !((x->flags ^ y->flags) & (LOWER_READ_ONLY | LOWER_NON_UNIFORM)) &&
           !((x->flags | y->flags) & LOWER_VOLATILE) &&
           lower_same(x->src[LOWER_MEM_OFFSET], y->src[LOWER_MEM_OFFSET]) &&
           lower_same(x->src[LOWER_MEM_BASE], y->src[LOWER_MEM_BASE]);
}

static void join_ranges(lower_inst *joined, const lower_inst *other)
{
    joined->mem.first = UTIL_MIN(joined->mem.first, other->mem.first);
    joined->mem.end = UTIL_MAX(joined->mem.end, other->mem.end);
}

static void take_from(lower_inst *part, lower_inst *joined)
{
    unsigned first = (part->mem.offset - joined->mem.offset) / (joined->mem.bits / 8);
    lower_replace(part, lower_slice(lower_whole(joined), first, part->lanes));
}

/* A load of all that both read, or NULL. */
static lower_inst *join_loads(lower_builder *b, lower_inst *earlier, lower_inst *later)
{
    if (!share_operands(earlier, later))
        return NULL;
    int64_t distance = (int32_t)(later->mem.offset - earlier->mem.offset);
    int64_t first = UTIL_MIN(distance, 0), lane_size = earlier->mem.bits / 8;
    int64_t size = UTIL_MAX(distance + size_of(later), size_of(earlier)) - first;
    uint32_t offset = earlier->mem.offset + (uint32_t)first;
    if (distance % lane_size || size > 4 * lane_size ||
        (is_in_vector(earlier) && offset % VECTOR_BYTES + size > VECTOR_BYTES) ||
        !opt_permit(b->opt, OPT_COMBINE))
        return NULL;
    lower_inst *joined = load_like(b, earlier, offset, size / lane_size);
    join_ranges(joined, later);
    take_from(earlier, joined);
    take_from(later, joined);
    return joined;
}

/* Makes the later store do the work of both, if they touch. */
static bool join_stores(lower_builder *b, const lower_inst *earlier, lower_inst *later)
{
    if (!share_operands(earlier, later))
        return false;
    bool ascends = earlier->mem.offset + size_of(earlier) == later->mem.offset;
    const lower_inst *low = ascends ? earlier : later, *high = ascends ? later : earlier;
    lower_src low_data = low->src[LOWER_MEM_DATA], high_data = high->src[LOWER_MEM_DATA], lanes[4];
    unsigned count = low_data.lanes + high_data.lanes;
    if (low->mem.offset + size_of(low) != high->mem.offset || count > 4 ||
        !opt_permit(b->opt, OPT_COMBINE))
        return false;
    for (unsigned i = 0; i < count; i++)
        lanes[i] = i < low_data.lanes ? lower_lane(low_data, i)
                                      : lower_lane(high_data, i - low_data.lanes);
    later->src[LOWER_MEM_DATA] = lower_gather(b, count, lanes);
    later->mem.offset = low->mem.offset;
    join_ranges(later, earlier);
    return true;
}

typedef struct combiner {
    lower_inst **loads[WINDOW]; /* entries of the block */
    lower_inst **last_store[LOWER_SPACE_COUNT];
    unsigned next;
    bool changed;
} combiner;

/* Spaces that may be the same memory have the same class. Texel buffers may alias buffers too. */
static unsigned alias_class(const lower_inst *inst)
{
    if (lower_is(inst, LOWER_TEXTURE) || inst->mem.space == LOWER_GLOBAL)
        return LOWER_BUFFER;
    return inst->mem.space;
}

static void visit_load(lower_builder *b, combiner *c, lower_inst **entry)
{
    for (unsigned i = 1; i <= WINDOW; i++) {
        lower_inst **open = c->loads[(c->next - i) % WINDOW];
        lower_inst *joined = open ? join_loads(b, *open, *entry) : NULL;
        if (joined) {
            *open = joined;
            *entry = NULL;
            c->changed = true;
            return;
        }
    }
    c->loads[c->next++ % WINDOW] = entry;
}

/* Whether a later load must not join this one across the effect. A discard may be its guard. */
static bool stops_joining(const lower_inst *effect, const lower_inst *load)
{
    if (lower_is_discard(effect))
        return load->mem.space != LOWER_PUSH && load->mem.space != LOWER_CONSTANT;
    return !(load->flags & LOWER_READ_ONLY) &&
           (effect->op != LOWER_STORE || alias_class(load) == alias_class(effect));
}

static void visit_effect(lower_builder *b, combiner *c, lower_inst **entry)
{
    lower_inst *inst = *entry;
    bool is_fence = inst->op != LOWER_STORE;
    for (unsigned i = 0; i < WINDOW; i++) {
        if (c->loads[i] && stops_joining(inst, *c->loads[i]))
            c->loads[i] = NULL;
    }
    if (is_fence) {
        memset(c->last_store, 0, sizeof c->last_store);
        return;
    }
    lower_inst **last = c->last_store[alias_class(inst)];
    if (last && join_stores(b, *last, inst)) {
        *last = NULL;
        c->changed = true;
    }
    c->last_store[alias_class(inst)] = entry;
}

bool lower_combine_accesses(lower_builder *b)
{
    bool changed = false;
    IR_FOR_EACH(lower_block, block, b->shader->blocks) {
        combiner c = {0};
        for (uint32_t i = 0; i < block->insts.count; i++) {
            lower_inst **entry = &block->insts.data[i], *inst = *entry;
            if (lower_is(inst, LOWER_EFFECT) || (inst->flags & LOWER_VOLATILE)) {
                visit_effect(b, &c, entry);
            } else if (inst->op == LOWER_LOAD || inst->op == LOWER_IMAGE_LOAD) {
                if (!(inst->flags & LOWER_READ_ONLY))
                    c.last_store[alias_class(inst)] = NULL;
                if (inst->op == LOWER_LOAD)
                    visit_load(b, &c, entry);
            }
        }
        uint32_t kept = 0;
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (inst)
                block->insts.data[kept++] = inst;
        }
        block->insts.count = kept;
        changed |= c.changed;
    }
    return changed;
}
