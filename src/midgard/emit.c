/* From scheduled and allocated machine IR to bytes. */
#include "midgard/machine.h"

enum {
    NO_TARGET = -1,
    ITSELF = -2,
    NEAR_REACH = 64,
    MAX_OVERLAP = 15
};

typedef struct emitted {
    midgard_bundle bundle;
    int target; /* a block */
    uint32_t quadword;
    mir_origin origin;
    bool in_loop;
} emitted;

typedef struct emitter {
    mir_program *program;
    UTIL_VEC(emitted) bundles;
    uint32_t *first_bundle; /* by block, and one for the end */
    mir_binary binary;
} emitter;

static const mir_reg *reg_of(const emitter *e, uint32_t reg)
{
    return mir_reg_at(e->program, reg);
}

/* Arithmetic */

static bool is_half(const emitter *e, const mir_src *src)
{
    return src->kind == MIR_REG && reg_of(e, src->reg)->half;
}

/* Mixed widths compute at 32 bits, and so do table look-ups (midgard_compile.c). */
static unsigned choose_mode(const emitter *e, const mir_inst *inst, const midgard_alu *alu,
                            unsigned unit)
{
    if (inst->flags & MIR_HIGH)
        return MIDGARD_MODE_64;
    unsigned others = MIDGARD_READS_INT | MIDGARD_WRITES_INT | MIDGARD_SELECTS;
    bool narrow = reg_of(e, inst->dest)->half && !(MIDGARD_ON_SCALAR >> unit & 1) &&
                  !midgard_alu_is(inst->op, others) && !midgard_is_look_up(inst->op) &&
                  !midgard_alu_ops[inst->op].reduces;
    for (unsigned s = 0; s < 2u - alu->has_immediate; s++)
        narrow &= !inst->src[s].kind || is_half(e, &inst->src[s]);
    return narrow ? MIDGARD_MODE_16 : MIDGARD_MODE_32;
}

static unsigned element_at(const emitter *e, const mir_src *src, unsigned position,
                           const mir_constants *constants)
{
    if (src->kind == MIR_REG)
        return reg_of(e, src->reg)->place[src->lane[position]];
    unsigned element = src->kind == MIR_PROMOTED ? src->lane[position] : 0;
    while (src->kind == MIR_CONSTANT && constants->word[element] != src->lane[position])
        element++;
    return element;
}

/* `lanes` says which lane of the hardware's operation each position is. */
static midgard_source encode_source(const emitter *e, const mir_src *src, const midgard_alu *alu,
                                    const uint8_t lanes[4], const mir_constants *constants)
{
    if (!src->kind)
        return (midgard_source){.reg = MIDGARD_R_PIPELINE};
    unsigned first = element_at(e, src, mir_first(src->read), constants);
    midgard_source source = {.reg = src->kind == MIR_REG        ? reg_of(e, src->reg)->physical
                                    : src->kind == MIR_CONSTANT ? MIDGARD_R_CONSTANTS
                                                                : src->reg,
                             .mod = src->mod,
                             .swizzle = first % 4 * 0x55};
    if (alu->mode == MIDGARD_MODE_64) {
        source.expand = MIDGARD_WIDEN_LOW + first / 2;
        source.swizzle = first % 2 ? 0xee : 0x44;
        return source;
    }
    if (is_half(e, src))
        source.expand =
            (alu->mode == MIDGARD_MODE_16 ? MIDGARD_REPEAT_LOW : MIDGARD_WIDEN_LOW) + first / 4;
    else if (midgard_alu_is(alu->op, MIDGARD_READS_INT))
        source.mod = 0;
    mir_for_lane(i, src->read) {
        source.swizzle &= ~(3u << 2 * lanes[i]);
        source.swizzle |= element_at(e, src, i, constants) % 4 << 2 * lanes[i];
    }
    return source;
}

static midgard_alu encode_alu(const emitter *e, const mir_inst *inst, unsigned unit,
                              const mir_reg *dest, const mir_constants *constants)
{
    bool is_int = midgard_alu_is(inst->op, MIDGARD_WRITES_INT);
    midgard_alu alu = {.op = inst->op,
                       .shrink = MIDGARD_SHRINK_NONE,
                       .outmod = is_int ? MIDGARD_KEEP_LOW : inst->outmod,
                       .reg = dest->physical};
    alu.has_immediate = !inst->src[1].kind || mir_immediate(inst, &alu.immediate);
    alu.immediate = alu.has_immediate ? alu.immediate : 0;
    alu.mode = choose_mode(e, inst, &alu, unit);
    uint8_t lanes[4] = {0, 1, 2, 3};
    mir_for_lane(lane, inst->mask) {
        unsigned place = dest->place[lane];
        if (!midgard_alu_ops[inst->op].reduces)
            lanes[lane] = place % 4;
        if (alu.mode == MIDGARD_MODE_64) {
            alu.mask = 0xfu << 4 * (place % 2);
            alu.shrink = place / 2;
            alu.outmod = MIDGARD_KEEP_HIGH;
        } else if (alu.mode == MIDGARD_MODE_32) {
            alu.mask |= 3u << 2 * (place % 4);
            alu.shrink = dest->half ? place / 4 : MIDGARD_SHRINK_NONE;
        } else {
            alu.mask |= 1u << place;
        }
    }
    for (unsigned s = 0; s < 2u - alu.has_immediate; s++)
        alu.src[s] = encode_source(e, &inst->src[s], &alu, lanes, constants);
    return alu;
}

/* A condition for single lanes lies in the lanes of the select's result; any other is in w. */
static mir_reg condition_register(const emitter *e, const mir_bundle *bundle, unsigned unit)
{
    mir_reg reg = {.physical = MIDGARD_R_CONDITION, .place = {3}};
    const mir_inst *select = bundle->slot[MIDGARD_VADD];
    mir_for_lane(lane, unit == MIDGARD_VMUL ? select->mask : 0)
        reg.place[select->src[MIR_SRC_CONDITION].lane[lane]] =
            reg_of(e, select->dest)->place[lane] % 4;
    return reg;
}

static void set_constants(midgard_bundle *bundle, const mir_constants *constants)
{
    bundle->has_constants = constants->count;
    memcpy(bundle->constants, constants->word, constants->count * sizeof(uint32_t));
}

static void emit_arithmetic(const emitter *e, const mir_bundle *from, emitted *to)
{
    mir_constants constants = {0};
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        const mir_inst *inst = from->slot[unit];
        if (!inst)
            continue;
        mir_add_constants(&constants, inst);
        mir_reg dest = *reg_of(e, inst->dest);
        if (dest.file == MIR_CONDITION)
            dest = condition_register(e, from, unit);
        to->bundle.units |= 1u << unit;
        to->bundle.alu[unit] = encode_alu(e, inst, unit, &dest, &constants);
    }
    set_constants(&to->bundle, &constants);
    if (from->branch && from->branch->kind == MIR_DISCARD) {
        unsigned sense = from->branch->flags & MIR_INVERT ? MIDGARD_IF_FALSE : MIDGARD_IF_TRUE;
        /* The offset is a fixed part of the encoding (midgard_emit.c). */
        to->bundle.branch = (midgard_branch){
            .op = MIDGARD_DISCARD,
            .condition = from->branch->src[MIR_SRC_CONDITION].kind ? sense : MIDGARD_ALWAYS,
            .offset = 2};
    }
}

/* The colour goes to r0, a second one to r2, the depth to r1.x, the target to r1.z and the place
 * for a blend shader to return to to r1.w (midgard_schedule.c). The bundle is its own retry. */
static void emit_writeout(const emitter *e, const mir_inst *inst, emitted *to)
{
    midgard_bundle *bundle = &to->bundle;
    mir_constants constants = {0};
    mir_add_constants(&constants, inst);
    set_constants(bundle, &constants);
    bundle->units = MIDGARD_ON_VMUL | MIDGARD_ON_VADD;
    bundle->alu[MIDGARD_VMUL] =
        encode_alu(e, inst, MIDGARD_VMUL, &(mir_reg){.place = {0, 1, 2, 3}}, &constants);

    mir_inst counter = {
        .op = MIDGARD_IADD, .mask = 1, .src = {{MIR_PROMOTED, 0, 1, MIDGARD_R_CONDITION, {0}}}};
    bundle->alu[MIDGARD_VADD] =
        encode_alu(e, &counter, MIDGARD_VADD, &(mir_reg){.physical = 1, .place = {3}}, NULL);
    mir_inst move = {.op = MIDGARD_IMOV, .mask = 1, .src[1] = {.kind = MIR_CONSTANT, .read = 1}};
    if (inst->target) {
        move.src[1].lane[0] =
            inst->target == MIR_NO_COLOUR ? MIR_NO_COLOUR : (uint32_t)inst->target << 8;
        bundle->units |= MIDGARD_ON_SADD;
        bundle->alu[MIDGARD_SADD] =
            encode_alu(e, &move, MIDGARD_SADD, &(mir_reg){.physical = 1, .place = {2}}, &constants);
    }
    if (inst->src[MIR_SRC_EXTRA].kind) {
        move.src[1] = inst->src[MIR_SRC_EXTRA];
        move.mask = move.src[1].read;
        unsigned unit = move.mask == 1 ? MIDGARD_SMUL : MIDGARD_LUT;
        mir_reg dest = {.physical = move.mask == 1 ? 1 : 2, .place = {0, 1, 2, 3}};
        bundle->units |= 1u << unit;
        bundle->alu[unit] = encode_alu(e, &move, unit, &dest, &constants);
    }
    bundle->branch =
        (midgard_branch){.op = MIDGARD_WRITEOUT, .condition = MIDGARD_ALWAYS, .is_far = true};
    to->target = ITSELF;
}

/* The other pipes */

static unsigned argument_register(const emitter *e, const mir_src *src)
{
    return reg_of(e, src->reg)->physical % 2;
}

static unsigned argument_swizzle(const emitter *e, const mir_src *src)
{
    unsigned swizzle = 0;
    for (unsigned i = 0; i < 4; i++)
        swizzle |= element_at(e, src, src->read >> i & 1 ? i : mir_first(src->read), NULL) << 2 * i;
    return swizzle;
}

static unsigned result_swizzle(const emitter *e, const mir_inst *inst, uint32_t *mask)
{
    unsigned swizzle = 0;
    mir_for_lane(lane, inst->mask) {
        unsigned place = reg_of(e, inst->dest)->place[lane];
        *mask |= 1u << place;
        swizzle |= (unsigned)inst->select[lane] << 2 * place;
    }
    return swizzle;
}

/* A bit of a store's mask covers a quarter of its size, or a byte (midgard_emit.c). */
static void choose_size(const mir_inst *inst, midgard_ldst *word)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[inst->op];
    unsigned words = 0;
    mir_for_lane(lane, inst->mask)
        words |= 1u << (info->stores ? lane : inst->select[lane]);
    if (info->bytes == 16 && words < 4)
        word->op -= words == 1 ? 8 : 4;
    unsigned bytes = midgard_ldst_ops[word->op].bytes;
    if (info->stores && bytes && bytes < 16)
        word->mask = bytes == 8 ? (words & 1 ? 0x3 : 0) | 0xc : (1u << bytes) - 1;
}

static midgard_ldst encode_transfer(const emitter *e, const mir_inst *inst)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[inst->op];
    const mir_src *data = &inst->src[MIR_SRC_DATA], *argument = &inst->src[MIR_SRC_ARGUMENT],
                  *index = &inst->src[MIR_SRC_INDEX];
    midgard_ldst word = *inst->ldst;
    word.op = inst->op;
    if (info->stores) {
        word.reg = argument_register(e, data);
        word.mask = inst->mask;
        word.swizzle = argument_swizzle(e, data);
    } else {
        word.reg = reg_of(e, inst->dest)->physical;
        word.swizzle = result_swizzle(e, inst, &word.mask);
    }
    if (info->form == MIDGARD_FORM_ATOMIC)
        word.swizzle = argument_register(e, data) << 2 | argument_swizzle(e, data) % 4;
    if (argument->kind) {
        word.arg_reg = argument_register(e, argument);
        word.arg_lane = argument_swizzle(e, argument) % 4;
    }
    if (inst->op == MIDGARD_CUBEMAP)
        word.swizzle = argument_swizzle(e, argument);
    if (index->kind) {
        word.index_reg = argument_register(e, index);
        word.index_lane = argument_swizzle(e, index) % 4;
    }
    choose_size(inst, &word);
    return word;
}

static void emit_texture(const emitter *e, const mir_inst *inst, midgard_bundle *bundle)
{
    const mir_src *level = &inst->src[MIR_SRC_LEVEL], *offset = &inst->src[MIR_SRC_OFFSET];
    midgard_texture *word = &bundle->texture;
    *word = *inst->texture;
    word->helpers = MIDGARD_HELPERS_RUN;
    if (word->op == MIDGARD_TEX_BARRIER) {
        bundle->tag = MIDGARD_TAG_BARRIER;
        return;
    }
    bool has_quad = e->program->manifest.stage == LOWER_FRAGMENT && word->op != MIDGARD_TEX_FETCH;
    bundle->tag = has_quad ? MIDGARD_TAG_TEXTURE : MIDGARD_TAG_TEXTURE_NO_QUAD;
    word->in_full = true;
    word->in_reg = argument_register(e, &inst->src[MIR_SRC_COORDINATE]);
    word->in_swizzle = argument_swizzle(e, &inst->src[MIR_SRC_COORDINATE]);
    word->out_full = !reg_of(e, inst->dest)->half;
    word->out_reg = reg_of(e, inst->dest)->physical % 2;
    word->swizzle = result_swizzle(e, inst, &word->mask);
    word->lod_in_register = level->kind != MIR_NONE;
    word->offset_in_register = offset->kind != MIR_NONE;
    if (level->kind)
        word->lod = 1 | argument_register(e, level) << 1 | argument_swizzle(e, level) % 4 << 3;
    if (offset->kind)
        word->offset = 1 | argument_register(e, offset) << 1 | argument_swizzle(e, offset) << 3;
}

static bool is_texture(const midgard_bundle *bundle)
{
    return bundle->tag <= MIDGARD_TAG_BARRIER;
}

/* Bundles may run alongside a texture instruction until one branches or takes its result
 * (midgard_emit.c). Helper pixels end with the last instruction that needs them. */
static void finish_textures(emitter *e)
{
    bool needs_helpers_later = false;
    uint32_t block = e->program->blocks.count;
    unsigned free_run[2] = {0, 0};
    for (uint32_t i = e->bundles.count; i-- > 0;) {
        midgard_bundle *bundle = &e->bundles.data[i].bundle;
        midgard_texture *word = &bundle->texture;
        for (; e->first_bundle[block] > i; block--)
            free_run[0] = free_run[1] = 0;
        if (is_texture(bundle) && word->op != MIDGARD_TEX_BARRIER) {
            word->overlap = UTIL_MIN(free_run[word->out_reg], MAX_OVERLAP);
            bool needs_quad = word->op == MIDGARD_TEX_SAMPLE || word->op == MIDGARD_TEX_DERIVATIVE;
            if (needs_quad && !needs_helpers_later && !e->bundles.data[i].in_loop)
                word->helpers = MIDGARD_HELPERS_END;
            needs_helpers_later |= needs_quad;
        }
        for (unsigned reg = 0; reg < 2; reg++) {
            bool waits = is_texture(bundle) || bundle->branch.op ||
                         midgard_bundle_reads(bundle, MIDGARD_R_TEXTURE + reg);
            free_run[reg] = waits ? 0 : free_run[reg] + 1;
        }
    }
}

/* Control flow */

static emitted *begin_bundle(emitter *e, const mir_block *block)
{
    UTIL_PUSH(e->program->arena, e->bundles,
              (emitted){.bundle.tag = MIDGARD_TAG_ALU,
                        .target = NO_TARGET,
                        .origin.block = block->origin,
                        .in_loop = block->loop_depth});
    return &UTIL_LAST(e->bundles);
}

static void emit_bundle(emitter *e, const mir_block *block, const mir_bundle *bundle)
{
    emitted *to = begin_bundle(e, block);
    to->origin.bundle = bundle;
    for (unsigned slot = 0; slot < MIDGARD_UNITS && !to->origin.loc; slot++)
        to->origin.loc = bundle->slot[slot] ? bundle->slot[slot]->loc : 0;
    if (bundle->kind == MIR_ALU) {
        emit_arithmetic(e, bundle, to);
    } else if (bundle->kind == MIR_WRITEOUT) {
        emit_writeout(e, bundle->slot[0], to);
    } else if (bundle->kind == MIR_TEXTURE) {
        emit_texture(e, bundle->slot[0], &to->bundle);
    } else {
        to->bundle.tag = MIDGARD_TAG_LOAD_STORE;
        for (unsigned slot = 0; slot < 2; slot++) {
            const mir_inst *inst = bundle->slot[slot];
            to->bundle.ldst[slot] =
                inst ? encode_transfer(e, inst) : (midgard_ldst){.op = MIDGARD_LDST_NOP};
            if (inst && inst->flags & MIR_SPILL)
                ++*(inst->dest ? &e->binary.fills : &e->binary.spills);
        }
    }
}

/* Jumps are conditional branches that are always taken, as in Mesa (midgard_emit.c). */
static void branch_to(emitted *bundle, const mir_block *target, unsigned condition)
{
    bundle->bundle.branch = (midgard_branch){.op = MIDGARD_BRANCH, .condition = condition};
    bundle->target = (int)target->index;
}

static void emit_exit(emitter *e, const mir_block *block)
{
    const mir_block *next = block->succ[0];
    if (block->succ[1]) {
        unsigned taken = block->succ[0]->index == block->index + 1;
        if (!taken && block->succ[1]->index != block->index + 1)
            taken = block->succ[1]->index <= block->index;
        bool inverted = UTIL_LAST(block->bundles).branch->flags & MIR_INVERT;
        branch_to(&UTIL_LAST(e->bundles), block->succ[taken],
                  taken != inverted ? MIDGARD_IF_FALSE : MIDGARD_IF_TRUE);
        next = block->succ[!taken];
    }
    if (!next || next->index == block->index + 1)
        return;
    emitted *last = block->bundles.count ? &UTIL_LAST(e->bundles) : NULL;
    if (!last || last->bundle.tag < MIDGARD_TAG_ALU || last->bundle.branch.op)
        last = begin_bundle(e, block);
    branch_to(last, next, MIDGARD_ALWAYS);
}

/* Returns the size in quadwords, or 0 if a branch turned out to need the far form. */
static uint32_t lay_out(emitter *e)
{
    emitted *bundles = e->bundles.data;
    uint32_t size = 0, count = e->bundles.count;
    for (uint32_t i = 0; i < count; i++) {
        if (bundles[i].bundle.tag >= MIDGARD_TAG_ALU)
            bundles[i].bundle.tag = midgard_alu_tag(&bundles[i].bundle);
        bundles[i].quadword = size;
        size += midgard_quadwords(bundles[i].bundle.tag);
    }
    bool settled = true;
    for (uint32_t i = 0; i < count; i++) {
        midgard_branch *branch = &bundles[i].bundle.branch;
        bundles[i].bundle.next_tag = i + 1 < count ? bundles[i + 1].bundle.tag : MIDGARD_TAG_END;
        if (bundles[i].target == NO_TARGET)
            continue;
        uint32_t target = bundles[i].target == ITSELF ? i : e->first_bundle[bundles[i].target];
        uint32_t after = bundles[i].quadword + midgard_quadwords(bundles[i].bundle.tag);
        branch->target_tag = target < count ? bundles[target].bundle.tag : MIDGARD_TAG_END;
        branch->offset = (int32_t)((target < count ? bundles[target].quadword : size) - after);
        if (!branch->is_far && (branch->offset < -NEAR_REACH || branch->offset >= NEAR_REACH)) {
            branch->is_far = true;
            settled = false;
        }
    }
    return settled ? size : 0;
}

mir_binary mir_emit(mir_program *program)
{
    emitter e = {.program = program,
                 .first_bundle = UTIL_NEW_RAW(program->arena, uint32_t, program->blocks.count + 1)};
    mir_for_block(block, program) {
        e.first_bundle[block->index] = e.bundles.count;
        for (uint32_t i = 0; i < block->bundles.count; i++)
            emit_bundle(&e, block, &block->bundles.data[i]);
        emit_exit(&e, block);
    }
    if (!e.bundles.count) {
        midgard_bundle *idle = &begin_bundle(&e, program->blocks.data[0])->bundle;
        mir_inst move = {.op = MIDGARD_IMOV, .mask = 1};
        idle->units = MIDGARD_ON_SMUL;
        idle->alu[MIDGARD_SMUL] = encode_alu(&e, &move, MIDGARD_SMUL, &(mir_reg){0}, NULL);
    }
    e.first_bundle[program->blocks.count] = e.bundles.count;
    finish_textures(&e);
    while (!e.binary.size)
        e.binary.size = (size_t)lay_out(&e) * MIDGARD_QUADWORD;
    e.binary.code = UTIL_NEW_RAW(program->arena, uint8_t, e.binary.size);
    e.binary.origins = UTIL_NEW_RAW(program->arena, mir_origin, e.bundles.count);
    for (uint32_t i = 0; i < e.bundles.count; i++) {
        midgard_encode(&e.bundles.data[i].bundle,
                       e.binary.code + (size_t)e.bundles.data[i].quadword * MIDGARD_QUADWORD);
        e.binary.origins[i] = e.bundles.data[i].origin;
    }
    program->manifest.first_tag = e.bundles.data[0].bundle.tag;
    return e.binary;
}
