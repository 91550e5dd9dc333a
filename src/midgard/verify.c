/* The rules of the hardware that can be checked without running: the chain of tags, what each unit
 * can do, and how long each special register holds its value. They are those that Mesa's
 * midgard_schedule.c, midgard_ra.c and midgard_emit.c keep to, and Mesa's own code passes. */
#include "midgard/verify.h"

/* Lanes are counted in 16 bits here. */
static unsigned halves_written(const midgard_alu *alu)
{
    if (alu->shrink == MIDGARD_SHRINK_NONE)
        return alu->mask;
    unsigned lanes = midgard_lanes_written(alu);
    if (alu->mode == MIDGARD_MODE_64)
        lanes = (lanes & 1) * 3 | (lanes & 2) * 6;
    return lanes << 4 * alu->shrink;
}

static unsigned halves_read(const midgard_alu *alu, unsigned index)
{
    const midgard_source *src = &alu->src[index];
    bool widens = src->expand >= MIDGARD_WIDEN_LOW;
    unsigned halves = 0, bits = (8u << alu->mode) >> widens;
    for (unsigned lane = 0; lane < 8 && midgard_reads_source(alu, index); lane++) {
        if (!(midgard_lanes_read(alu) >> lane & 1))
            continue;
        unsigned element = midgard_source_element(alu, src, lane);
        halves |= bits >= 32 ? 3u << 2 * element : 1u << element * bits / 16;
        if (bits == 64)
            halves |= 3u << 2 * midgard_swizzle_lane(src->swizzle, 2 * lane + 1);
    }
    return halves;
}

static unsigned written_by(const midgard_bundle *bundle, unsigned units, unsigned reg)
{
    unsigned halves = 0;
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        if ((bundle->units & units) >> unit & 1 && bundle->alu[unit].reg == reg)
            halves |= halves_written(&bundle->alu[unit]);
    }
    return halves;
}

static unsigned stage_of(unsigned unit)
{
    return MIDGARD_FIRST_STAGE >> unit & 1 ? MIDGARD_FIRST_STAGE : MIDGARD_SECOND_STAGE;
}

static const char *check_source(const midgard_bundle *bundle, unsigned unit, unsigned index,
                                const midgard_manifest *manifest)
{
    unsigned reg = bundle->alu[unit].src[index].reg,
             halves = halves_read(&bundle->alu[unit], index);
    unsigned racing = stage_of(unit) & ((1u << unit) - 1);
    if (!halves)
        return NULL;
    if (reg == MIDGARD_R_CONSTANTS)
        return bundle->has_constants ? NULL : "reads constants that the bundle lacks";
    if (reg == MIDGARD_R_LOAD_STORE + 1 || reg == MIDGARD_R_TEXTURE + 2)
        return "reads a register that cannot be read";
    if (reg >= MIDGARD_R_TEXTURE)
        return NULL;
    if (reg >= MIDGARD_R_PIPELINE) {
        unsigned held = stage_of(unit) == MIDGARD_SECOND_STAGE
                            ? written_by(bundle, MIDGARD_FIRST_STAGE, reg)
                            : 0;
        return halves & ~held ? "reads a pipeline register that the first stage did not write"
                              : NULL;
    }
    if (reg >= manifest->work_registers &&
        reg < MIDGARD_FILE_REGISTERS - midgard_uniform_registers(manifest))
        return "reads a register that is neither a work register nor a uniform";
    return halves & written_by(bundle, racing, reg) ? "reads what its own stage writes" : NULL;
}

static const char *check_destination(unsigned reg, const midgard_manifest *manifest)
{
    if ((reg >= manifest->work_registers && reg < MIDGARD_FILE_REGISTERS) ||
        reg == MIDGARD_R_TEXTURE + 2)
        return "writes a register that is no work register";
    return NULL;
}

static const char *check_unit(const midgard_bundle *bundle, unsigned unit,
                              const midgard_manifest *manifest)
{
    const midgard_alu *alu = &bundle->alu[unit];
    const midgard_alu_info *info = &midgard_alu_ops[alu->op];
    unsigned lanes = midgard_lanes_written(alu);
    if (!(info->units >> unit & 1))
        return "the unit lacks this operation";
    if (info->reduces && lanes & (lanes - 1))
        return "the operation gives one lane, and several are written";
    bool widens = alu->src[0].expand >= MIDGARD_WIDEN_LOW;
    if (midgard_is_look_up(alu->op) && __builtin_popcount(halves_read(alu, 0)) > 2 - widens)
        return "a table look-up of more than one lane";
    if ((alu->reg & ~1u) == MIDGARD_R_PIPELINE && stage_of(unit) == MIDGARD_SECOND_STAGE)
        return "the second stage writes a pipeline register";
    if (halves_written(alu) & written_by(bundle, stage_of(unit) & ((1u << unit) - 1), alu->reg))
        return "two units of one stage write the same lane";
    if (info->traits & MIDGARD_SELECTS) {
        bool by_lane = alu->op == MIDGARD_ICSEL_V || alu->op == MIDGARD_FCSEL_V;
        unsigned held =
            written_by(bundle, by_lane ? MIDGARD_ON_VMUL : MIDGARD_ON_SADD, MIDGARD_R_CONDITION);
        if (by_lane ? alu->mask & ~held : !(held & 0xc0))
            return "a select's condition is not written by the first stage";
    }
    const char *fault = check_destination(alu->reg, manifest);
    for (unsigned i = 0; i < 2 && !fault; i++)
        fault = check_source(bundle, unit, i, manifest);
    return fault;
}

static const char *check_branch(const midgard_bundle *bundle, const midgard_manifest *manifest)
{
    const midgard_branch *branch = &bundle->branch;
    bool writes_out = branch->op == MIDGARD_WRITEOUT;
    if (writes_out != (bundle->tag >= MIDGARD_TAG_WRITEOUT))
        return "a writeout and its tag do not go together";
    if (branch->op >= MIDGARD_DISCARD && manifest->stage != LOWER_FRAGMENT)
        return "only a fragment shader can discard or write out";
    if (branch->op && branch->condition != MIDGARD_ALWAYS &&
        !(written_by(bundle, MIDGARD_ON_SMUL, MIDGARD_R_CONDITION) & 0xc0))
        return "a branch's condition is not written by SMUL";
    if (writes_out && written_by(bundle, bundle->units, 0) != 0xff)
        return "a writeout's bundle does not write all of r0";
    if (writes_out && !(written_by(bundle, MIDGARD_ON_VADD, 1) & 0xc0))
        return "a writeout's bundle does not put its return address in r1.w";
    return NULL;
}

/* The words of r26 and r27 that an instruction reads, as eight bits. */
static unsigned arguments_read(const midgard_ldst *word)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[word->op];
    unsigned words = 0;
    if (info->form == MIDGARD_FORM_REGISTER)
        return 0x7u << 4 * word->arg_reg;
    if (info->form != MIDGARD_FORM_UNIFORM && info->form != MIDGARD_FORM_SPECIAL)
        words |= (word->wide ? 3u : 1u) << (4 * word->arg_reg + word->arg_lane);
    words |= 1u << (4 * word->index_reg + word->index_lane);
    if (info->form == MIDGARD_FORM_ATOMIC)
        words |= 1u << word->swizzle % 32;
    for (unsigned i = 0; i < 4 && info->stores; i++)
        words |= 1u << (4 * (word->reg % 8) + midgard_swizzle_lane(word->swizzle, i));
    return words;
}

static const char *check_transfers(const midgard_bundle *bundle, const midgard_manifest *manifest)
{
    unsigned fresh = 0;
    for (const midgard_ldst *word = bundle->ldst; word < bundle->ldst + 2; word++) {
        if (word->op == MIDGARD_LDST_NOP)
            continue;
        if (arguments_read(word) & fresh)
            return "the second of a pair of loads and stores reads what the first writes";
        if (midgard_ldst_ops[word->op].stores)
            continue;
        if (check_destination(word->reg, manifest) || (word->reg & ~1u) == MIDGARD_R_PIPELINE ||
            word->reg == MIDGARD_R_CONDITION)
            return "loads into a register that is no work register";
        if ((word->reg & ~1u) == MIDGARD_R_LOAD_STORE)
            fresh = word->mask << 4 * (word->reg % 2);
    }
    return NULL;
}

static const char *check_texture(const midgard_code *code, uint32_t index,
                                 const midgard_manifest *manifest)
{
    const midgard_texture *word = &code->steps.data[index].bundle.texture;
    if (word->op == MIDGARD_TEX_DERIVATIVE && __builtin_popcount(word->mask) > 2)
        return "a derivative of more than two lanes";
    if ((word->op == MIDGARD_TEX_DERIVATIVE || word->op == MIDGARD_TEX_SAMPLE) &&
        (manifest->stage != LOWER_FRAGMENT ||
         code->steps.data[index].bundle.tag != MIDGARD_TAG_TEXTURE))
        return "needs a quad, and has none";
    for (uint32_t i = index + 1; i <= index + word->overlap && i < code->steps.count; i++) {
        const midgard_bundle *next = &code->steps.data[i].bundle;
        if (next->tag <= MIDGARD_TAG_BARRIER || next->branch.op ||
            midgard_bundle_reads(next, MIDGARD_R_TEXTURE + word->out_reg))
            return "a bundle that has to wait for a texel is allowed to overlap";
    }
    return NULL;
}

static uint32_t step_at(const midgard_code *code, int64_t byte)
{
    uint32_t low = 0, high = code->steps.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (code->steps.data[middle].byte < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static const char *check_tags(midgard_code *code, uint32_t index, size_t end)
{
    midgard_step *steps = code->steps.data, *step = &steps[index];
    const midgard_branch *branch = &step->bundle.branch;
    uint32_t count = code->steps.count, next_tag = step->bundle.next_tag;
    if (next_tag != MIDGARD_TAG_END && (index + 1 == count || next_tag != step[1].bundle.tag))
        return "announces the wrong tag for the next bundle";
    if (!branch->op || branch->op == MIDGARD_DISCARD)
        return NULL;
    int64_t byte = step->byte + (int64_t)MIDGARD_QUADWORD *
                                    ((int)midgard_quadwords(step->bundle.tag) + branch->offset);
    step->target = step_at(code, byte);
    if (byte != (int64_t)(step->target < count ? steps[step->target].byte : end))
        return "branches to where no bundle starts";
    if (branch->target_tag !=
        (step->target < count ? steps[step->target].bundle.tag : MIDGARD_TAG_END))
        return "a branch announces the wrong tag for its target";
    if (step->target <= index)
        steps[step->target].loop_end = index;
    return NULL;
}

static const char *check_step(midgard_code *code, uint32_t index, size_t end,
                              const midgard_manifest *manifest)
{
    const midgard_bundle *bundle = &code->steps.data[index].bundle;
    const char *fault = check_tags(code, index, end);
    if (fault)
        return fault;
    if (bundle->tag == MIDGARD_TAG_LOAD_STORE)
        return check_transfers(bundle, manifest);
    if (bundle->tag < MIDGARD_TAG_ALU)
        return check_texture(code, index, manifest);
    for (unsigned unit = 0; unit < MIDGARD_UNITS && !fault; unit++)
        fault = bundle->units >> unit & 1 ? check_unit(bundle, unit, manifest) : NULL;
    return fault ? fault : check_branch(bundle, manifest);
}

midgard_code midgard_verify(util_arena *arena, const uint8_t *bytes, size_t size,
                            const midgard_manifest *manifest)
{
    midgard_code code = {0};
    size_t end = midgard_trim(bytes, size), count = 0;
    for (size_t at = 0; at < end; at += midgard_quadwords(bytes[at] & 15u) * MIDGARD_QUADWORD)
        count++;
    UTIL_RESERVE(arena, code.steps, count);
    for (size_t at = 0; at < end && !code.fault;
         at += midgard_quadwords(bytes[at] & 15u) * MIDGARD_QUADWORD) {
        midgard_step *step = &code.steps.data[code.steps.count++];
        code.fault_byte = step->byte = (uint32_t)at;
        step->target = step->loop_end = 0;
        code.fault = midgard_decode(bytes + at, size - at, &step->bundle);
    }
    if (!code.fault && (!end || code.steps.data[0].bundle.tag != manifest->first_tag)) {
        code.fault = "the first tag is not the manifest's";
        code.fault_byte = 0;
    }
    if (!code.fault &&
        manifest->work_registers + midgard_uniform_registers(manifest) > MIDGARD_FILE_REGISTERS)
        code.fault = "work registers and uniforms overlap";
    for (uint32_t i = 0; i < code.steps.count && !code.fault; i++) {
        code.fault = check_step(&code, i, end, manifest);
        code.fault_byte = code.steps.data[i].byte;
    }
    return code;
}
