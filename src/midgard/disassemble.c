/* Listings, in the assembly language of Mesa's disassembler with units named, so that the two can
 * be compared. What that language leaves out, such as signedness, follows a semicolon. */
#include "midgard/isa.h"
#include "util/bitset.h"
#include "util/half.h"

#include <inttypes.h>

#define PRINT(...) util_text_printf(text, __VA_ARGS__)

static const char letters[] = "xyzwefghijklmnop";
static const char *const clamps[] = {"", ".clamp_0_inf", ".clamp_m1_1", ".clamp_0_1"};

static void print_swizzle(unsigned swizzle, unsigned mask, util_text *text)
{
    if (swizzle == MIDGARD_IDENTITY)
        return;
    PRINT(".");
    for (unsigned i = 0; i < 4; i++) {
        if (mask >> i & 1)
            PRINT("%c", letters[midgard_swizzle_lane(swizzle, i)]);
    }
}

static void print_lanes(unsigned lanes, unsigned first, util_text *text)
{
    PRINT(".");
    for (unsigned i = 0; i < 8; i++) {
        if (lanes >> i & 1)
            PRINT("%c", letters[first + i]);
    }
}

static void print_register(unsigned reg, bool is_write, uint32_t *written, util_text *text)
{
    if (is_write && reg < MIDGARD_WORK_REGISTERS)
        *written |= 1u << reg;
    unsigned pair = reg & ~1u;
    if (pair == MIDGARD_R_PIPELINE)
        PRINT("TMP%u", reg % 2);
    else if (pair == MIDGARD_R_LOAD_STORE)
        PRINT("AL%u", reg % 2);
    else if (pair == MIDGARD_R_TEXTURE)
        PRINT("%s%u", is_write ? "AT" : "TA", reg % 2);
    else if (reg >= 8 && reg < MIDGARD_FILE_REGISTERS && !(*written >> reg & 1))
        PRINT("U%u", MIDGARD_FILE_REGISTERS - 1 - reg);
    else if (reg == MIDGARD_R_CONDITION && !is_write)
        PRINT("PC_SP");
    else
        PRINT("R%u", reg);
}

static void print_constant(const midgard_bundle *bundle, const midgard_alu *alu,
                           const midgard_source *src, unsigned lane, util_text *text)
{
    bool widens = src->expand >= MIDGARD_WIDEN_LOW;
    unsigned bits = UTIL_MIN((8u << alu->mode) >> widens, 32);
    unsigned at = midgard_source_element(alu, src, lane) * bits;
    uint32_t value = (uint32_t)(bundle->constants[at / 32] >> at % 32 & util_mask(bits));
    if (!midgard_alu_is(alu->op, MIDGARD_READS_INT)) {
        value = bits == 16 ? util_half_to_single((uint16_t)value) : value;
        value &= src->mod & MIDGARD_ABS ? INT32_MAX : UINT32_MAX;
        PRINT("%g", util_float_of(value ^ (src->mod & MIDGARD_NEG ? 1u << 31 : 0)));
    } else if (alu->op >= MIDGARD_IAND && alu->op <= MIDGARD_IPOPCNT) {
        PRINT("0x%X", value);
    } else if (midgard_alu_is(alu->op, MIDGARD_UNSIGNED) || (widens && src->mod)) {
        PRINT("%u", value);
    } else {
        PRINT("%" PRId64, util_sign_extend(value, bits));
    }
}

static void print_constants(const midgard_bundle *bundle, const midgard_alu *alu,
                            const midgard_source *src, util_text *text)
{
    unsigned lanes = midgard_lanes_read(alu);
    bool several = lanes & (lanes - 1);
    const char *before = several ? "<" : "#";
    for (unsigned lane = 0; lane < 8; lane++) {
        if (lanes >> lane & 1) {
            PRINT("%s", before);
            print_constant(bundle, alu, src, lane, text);
            before = ", ";
        }
    }
    PRINT("%s", several ? ">" : "");
}

static void print_elements(const midgard_alu *alu, const midgard_source *src, util_text *text)
{
    PRINT(".");
    for (unsigned lane = 0; lane < 8; lane++) {
        if (!(midgard_lanes_read(alu) >> lane & 1))
            continue;
        unsigned element = midgard_source_element(alu, src, lane);
        if (alu->mode != MIDGARD_MODE_64 || src->expand != MIDGARD_PASS) {
            PRINT("%c", letters[element]);
            continue;
        }
        unsigned high = midgard_swizzle_lane(src->swizzle, 2 * lane + 1);
        if (high == element + 1)
            PRINT("%c", "XY"[element / 2]);
        else
            PRINT("[%c%c]", letters[element], letters[high]);
    }
}

static void print_source(const midgard_bundle *bundle, const midgard_alu *alu, unsigned index,
                         uint32_t *written, util_text *text)
{
    static const char *const extensions[] = {".sext", ".zext", ".replicate", ".lshift"};
    const midgard_source *src = &alu->src[index];
    bool is_int = midgard_alu_is(alu->op, MIDGARD_READS_INT);
    bool widens = src->expand >= MIDGARD_WIDEN_LOW;
    PRINT(", ");
    if (index == 1 && alu->has_immediate) {
        if (is_int)
            PRINT("#%u", alu->immediate);
        else
            PRINT("#%g", util_float_of(util_half_to_single(alu->immediate)));
        return;
    }
    if (src->reg == MIDGARD_R_CONSTANTS) {
        print_constants(bundle, alu, src, text);
        return;
    }
    print_register(src->reg, false, written, text);
    if (src->swizzle != MIDGARD_IDENTITY || src->expand != MIDGARD_PASS)
        print_elements(alu, src, text);
    if (is_int)
        PRINT("%s", widens ? extensions[src->mod] : "");
    else
        PRINT("%s%s%s", src->mod & MIDGARD_ABS ? ".abs" : "", src->mod & MIDGARD_NEG ? ".neg" : "",
              widens ? ".widen" : "");
}

static void print_alu(const midgard_bundle *bundle, unsigned unit, uint32_t *written,
                      util_text *text)
{
    static const char *const units[] = {"vmul", "sadd", "vadd", "smul", "lut"};
    static const char *const narrowings[] = {".ssat", ".usat", ".keeplo", ".keephi"};
    const midgard_alu *alu = &bundle->alu[unit];
    bool is_int = midgard_alu_is(alu->op, MIDGARD_WRITES_INT);
    bool shrinks = alu->shrink != MIDGARD_SHRINK_NONE;
    PRINT("%s.%s.%c%u ", units[unit], midgard_alu_ops[alu->op].name, is_int ? 'i' : 'f',
          8u << alu->mode);
    print_register(alu->reg, true, written, text);
    if (shrinks || alu->mask != 0xff)
        print_lanes(midgard_lanes_written(alu),
                    alu->shrink == MIDGARD_SHRINK_HIGH ? 16u >> alu->mode : 0, text);
    if (is_int)
        PRINT("%s", shrinks ? narrowings[alu->outmod] : "");
    else
        PRINT("%s%s", shrinks ? ".shrink" : "", clamps[alu->outmod]);
    print_source(bundle, alu, 0, written, text);
    print_source(bundle, alu, 1, written, text);
    PRINT("%s\n", midgard_alu_is(alu->op, MIDGARD_UNSIGNED) ? " ; unsigned" : "");
}

static void print_branch(const midgard_branch *branch, util_text *text)
{
    static const char *const tags[] = {
        "invalid", "break", "tex/vt", "tex",    "tex/bar", "ldst",   "unk1",    "unk2",
        "alu/4",   "alu/8", "alu/12", "alu/16", "aluw/4",  "aluw/8", "aluw/12", "aluw/16"};
    static const char *const modes[] = {".reserved", "", ".call", ".return"};
    static const char *const conditions[] = {"", "false", "true", "always"};
    static const char *const ops[] = {[MIDGARD_JUMP] = "uncond",
                                      [MIDGARD_BRANCH] = "cond",
                                      [MIDGARD_DISCARD] = "discard",
                                      [MIDGARD_WRITEOUT] = "write"};
    if (branch->is_far)
        PRINT("brx%s.%s.%s", modes[branch->call_mode], ops[branch->op],
              conditions[branch->condition]);
    else if (branch->op == MIDGARD_JUMP)
        PRINT("br.uncond%s", modes[branch->call_mode]);
    else
        PRINT("br.%s.%s", ops[branch->op], conditions[branch->condition]);
    PRINT(" %+d -> %s\n", branch->offset, tags[branch->target_tag]);
}

static const char *argument_name(unsigned reg)
{
    static const char *const names[] = {"AL0",
                                        "AL1",
                                        "PC_SP",
                                        "LOCAL_STORAGE_PTR",
                                        "LOCAL_THREAD_ID",
                                        "GROUP_ID",
                                        "GLOBAL_THREAD_ID",
                                        "0"};
    return names[reg % 8];
}

static void print_index(const midgard_ldst *word, const char *format, util_text *text)
{
    PRINT("%s%s.%c", argument_name(word->index_reg), format, letters[word->index_lane]);
    if (word->shift)
        PRINT(" << %u", word->shift);
}

static void print_offset(int32_t offset, util_text *text)
{
    if (offset)
        PRINT(" %c 0x%X", offset < 0 ? '-' : '+', (unsigned)(offset < 0 ? -offset : offset));
}

static void print_address(const midgard_ldst *word, util_text *text)
{
    static const char *const formats[] = {"", ".u64", ".u32", ".s32"};
    bool compares = word->op == MIDGARD_ATOMIC_CMPXCHG;
    PRINT(", %s.u%u.%c", argument_name(word->arg_reg), 32u << word->wide, letters[word->arg_lane]);
    if (!compares && word->index_reg != MIDGARD_ARG_ZERO) {
        PRINT(" + ");
        print_index(word, formats[word->format], text);
    }
    print_offset(word->offset, text);
    if (midgard_ldst_ops[word->op].form == MIDGARD_FORM_ATOMIC)
        PRINT(", %s.%c", argument_name(word->swizzle >> 2), letters[word->swizzle & 3]);
    if (compares)
        PRINT(", %s.%c", argument_name(word->index_reg), letters[word->index_lane]);
}

static void print_ldst_data(const midgard_ldst *word, uint32_t *written, util_text *text)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[word->op];
    if (info->stores) {
        PRINT(" %s", argument_name(word->reg));
        print_swizzle(word->swizzle, word->mask, text);
        return;
    }
    bool plain = info->form == MIDGARD_FORM_REGISTER || info->form == MIDGARD_FORM_ATOMIC;
    PRINT(" ");
    print_register(word->reg, true, written, text);
    PRINT(".");
    for (unsigned i = 0; i < 4; i++) {
        unsigned lane = plain ? i : midgard_swizzle_lane(word->swizzle, i);
        PRINT("%c", word->mask >> i & 1 ? letters[lane] : '~');
    }
}

static void print_interpolation(unsigned bits, util_text *text)
{
    if (bits & MIDGARD_VARY_FLAT)
        PRINT(" ; flat");
    else
        PRINT(" ; %s%s", bits & MIDGARD_VARY_PERSPECTIVE ? "smooth" : "noperspective",
              bits & MIDGARD_VARY_CENTROID ? " centroid" : "");
    if (bits & MIDGARD_VARY_DIVISOR)
        PRINT(", divided by %c", letters[bits & MIDGARD_VARY_DIVISOR]);
}

static void print_ldst(const midgard_ldst *word, uint32_t *written, util_text *text)
{
    const midgard_ldst_info *info = &midgard_ldst_ops[word->op];
    bool has_slot = info->form == MIDGARD_FORM_SLOT || info->form == MIDGARD_FORM_IMAGE;
    PRINT("%s%s", info->name, has_slot && word->format & MIDGARD_TYPE_FROM_TABLE ? ".a32" : "");
    if (info->form == MIDGARD_FORM_REGISTER && word->op != MIDGARD_LDST_MOV)
        PRINT(".f%u", 16u << word->wide);
    print_ldst_data(word, written, text);
    if (info->form == MIDGARD_FORM_ADDRESS || info->form == MIDGARD_FORM_ATOMIC) {
        print_address(word, text);
    } else if (info->form == MIDGARD_FORM_REGISTER) {
        PRINT(", %s", argument_name(word->arg_reg));
        print_swizzle(word->swizzle, 0xf, text);
    } else if (info->form == MIDGARD_FORM_UNIFORM) {
        PRINT(", ubo%u, ", midgard_uniform_buffer(word));
        print_index(word, "", text);
        print_offset(word->offset >> MIDGARD_UNIFORM_SHIFT, text);
    } else {
        PRINT(", ");
        print_index(word, "", text);
        print_offset(word->offset >> MIDGARD_SLOT_SHIFT, text);
    }
    if (info->form == MIDGARD_FORM_IMAGE)
        PRINT(", %s.u%u.%c", argument_name(word->arg_reg), 32u << word->wide,
              letters[word->arg_lane]);
    else if (has_slot)
        PRINT(", %s.%c", argument_name(word->arg_reg), letters[word->arg_lane]);
    if ((word->op & ~3u) == MIDGARD_LD_VARY)
        print_interpolation((unsigned)word->offset, text);
    PRINT("\n");
}

/* A texture's scalar argument: bits for full, register and upper, then the lane. */
static void print_texture_scalar(unsigned bits, util_text *text)
{
    PRINT("AT%u.%c.%u", bits >> 1 & 1, letters[(bits >> 3 & 3) + (bits & 4)], 16u << (bits & 1));
}

static void print_descriptor(unsigned in_register, unsigned handle, util_text *text)
{
    if (in_register) {
        PRINT("[");
        print_texture_scalar(handle, text);
        PRINT("]");
    } else {
        PRINT("%u", handle);
    }
}

static void print_texture_vector(unsigned bits, util_text *text)
{
    PRINT("AT%u%s", bits >> 1 & 1, bits & 4 ? "'" : "");
    print_swizzle(bits >> 3 & 0xff, 0xf, text);
    PRINT(".%u", 16u << (bits & 1));
}

static void print_level(const midgard_texture *word, util_text *text)
{
    bool is_bias = word->op == MIDGARD_TEX_SAMPLE;
    double lod = (double)util_sign_extend(word->lod, 16) / 256;
    if (word->lod_in_register) {
        PRINT(", lod %c ", is_bias ? '+' : '=');
        print_texture_scalar(word->lod, text);
    } else if (word->op == MIDGARD_TEX_FETCH) {
        PRINT(", lod = %u", word->lod);
    } else if (word->lod) {
        PRINT(", lod %s %f", !is_bias ? "=" : lod < 0 ? "-" : "+", is_bias && lod < 0 ? -lod : lod);
    }
}

static void print_texture(const midgard_bundle *bundle, util_text *text)
{
    static const char *const ops[] = {[MIDGARD_TEX_SAMPLE] = "TEX",
                                      [MIDGARD_TEX_LEVEL] = "TEX_GRAD",
                                      [MIDGARD_TEX_FETCH] = "TEX_FETCH",
                                      [MIDGARD_TEX_DERIVATIVE] = "DERIVATIVE"};
    static const char *const modes[] = {
        "", "",         "",         "",         "",        ".shadow", ".gather.shadow",
        "", ".gatherX", ".gatherY", ".gatherZ", ".gatherW"};
    static const char *const shapes[] = {"cube", "1d", "2d", "3d"};
    static const char *const helpers[] = {"", ".skip", ".kill", ""};
    const midgard_texture *word = &bundle->texture;
    const char *axis = word->mode ? ".y" : ".x";
    bool is_float = word->type == MIDGARD_TEXEL_FLOAT;
    PRINT("%s%s%s.%s%s", ops[word->op], bundle->tag == MIDGARD_TAG_TEXTURE_NO_QUAD ? ".vtx" : "",
          word->op == MIDGARD_TEX_DERIVATIVE ? axis : modes[word->mode], shapes[word->dimensions],
          helpers[word->helpers]);
    if (word->overlap)
        PRINT(".ooo%u", word->overlap);
    PRINT(" TA%u", word->out_reg);
    if (word->mask != 0xf)
        print_lanes(word->mask, 4 * word->out_upper, text);
    else if (word->out_upper)
        PRINT("'");
    PRINT(".%c%u%s, texture", is_float ? 'f' : 'i', 16u << word->out_full,
          is_float ? clamps[word->outmod] : "");
    print_descriptor(word->texture_in_register, word->texture, text);
    PRINT(", %csampler", "?fui"[word->type]);
    print_descriptor(word->sampler_in_register, word->sampler, text);
    print_swizzle(word->swizzle, 0xf, text);
    PRINT(", ");
    print_texture_vector(
        word->in_full | word->in_reg << 1 | word->in_upper << 2 | word->in_swizzle << 3, text);
    if (word->offset_in_register) {
        PRINT(" + ");
        print_texture_vector(word->offset, text);
    } else if (word->offset) {
        PRINT(" + <%u, %u, %u>", word->offset & 15, word->offset >> 4 & 15, word->offset >> 8);
    }
    print_level(word, text);
    PRINT("\n");
}

void midgard_print_bundle(const midgard_bundle *bundle, uint32_t *written, util_text *text)
{
    const uint32_t *constants = bundle->constants;
    if (bundle->tag == MIDGARD_TAG_BARRIER) {
        PRINT("BARRIER\n");
    } else if (bundle->tag < MIDGARD_TAG_BARRIER) {
        print_texture(bundle, text);
    } else if (bundle->tag == MIDGARD_TAG_LOAD_STORE) {
        for (unsigned i = 0; i < 2; i++) {
            if (bundle->ldst[i].op != MIDGARD_LDST_NOP)
                print_ldst(&bundle->ldst[i], written, text);
        }
    }
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++) {
        if (bundle->units >> unit & 1)
            print_alu(bundle, unit, written, text);
    }
    if (bundle->branch.op)
        print_branch(&bundle->branch, text);
    if (bundle->has_constants)
        PRINT("uconstants 0x%X, 0x%X, 0x%X, 0x%X\n", constants[0], constants[1], constants[2],
              constants[3]);
    PRINT("%s%s\n", bundle->tag >= MIDGARD_TAG_WRITEOUT ? "writeout\n" : "",
          bundle->next_tag == MIDGARD_TAG_END ? "break\n" : "");
}

bool midgard_disassemble(const uint8_t *code, size_t size, util_text *text)
{
    uint32_t written = 0, announced = MIDGARD_TAG_END;
    bool valid = true;
    size_t end = midgard_trim(code, size);
    for (size_t at = 0; at < end; at += midgard_quadwords(code[at] & 15u) * MIDGARD_QUADWORD) {
        midgard_bundle bundle;
        const char *problem = midgard_decode(code + at, size - at, &bundle);
        if (!problem && announced != MIDGARD_TAG_END && announced != bundle.tag)
            problem = "the bundle before announces another tag";
        if (problem)
            PRINT("; byte %zu: %s\n\n", at, problem);
        else
            midgard_print_bundle(&bundle, &written, text);
        valid &= !problem;
        announced = problem ? MIDGARD_TAG_END : bundle.next_tag;
    }
    if (!end || announced != MIDGARD_TAG_END)
        PRINT("; no bundle ends the program\n");
    return valid && end && announced == MIDGARD_TAG_END;
}
