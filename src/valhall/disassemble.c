/* Listings, in the syntax of Mesa's disassembler. */
#include "valhall/isa.h"

#include <inttypes.h>

static const char flows[] = "..wait0.wait1.wait01.wait2.wait02.wait12.wait012.wait0126.wait"
                            ".reconverge.?.wait_resource.discard.?.end";

/* By the size of the load: the part of the register that it fills. */
static const char *const load_lanes[8] = {
    "..b1.b2.b3.h0.h1.w0", "..h1.w0",        ".", ".", ".?.?.?.?.", ".?.?.?.?.?.?.?.",
    ".?.?.?.?.?.?.",       ".?.?.?.?.?.?.?."};

const char *valhall_special_name(unsigned word)
{
    /* clang-format off */
    static const char *const names[64] = {
        [2] = "warp_id", [4] = "framebuffer_size", "atest_datum", "sample",
        [8] = "blend_descriptor_0", "blend_descriptor_1", "blend_descriptor_2",
        "blend_descriptor_3", "blend_descriptor_4", "blend_descriptor_5", "blend_descriptor_6",
        "blend_descriptor_7", [17] = "thread_local_pointer", [19] = "workgroup_local_pointer",
        [23] = "resource_table_pointer", [49] = "lane_id", [51] = "core_id",
        [63] = "program_counter"};
    /* clang-format on */
    return names[word / 2];
}

/* The dot before the name of a value, or NULL if that is reserved. */
static const char *name_in(const char *names, unsigned value)
{
    for (; names && value; value--)
        names = strchr(names + 1, '.');
    return names && names[1] != '?' ? names : NULL;
}

static const char *text_of(const valhall_inst *inst, valhall_field field)
{
    return field == VALHALL_FIELD_LOAD_LANE ? load_lanes[valhall_get(inst, VALHALL_FIELD_SIZE)]
                                            : valhall_fields[field].text;
}

bool valhall_has_names(const valhall_inst *inst)
{
    for (const uint8_t *field = valhall_opcodes[inst->op].fields; *field; field++) {
        const char *names = text_of(inst, *field);
        if (names[0] == '.' && !name_in(names, valhall_get(inst, *field)))
            return false;
    }
    bool has_width = !valhall_has_field(inst->op, VALHALL_FIELD_SHORT_OFFSET) ||
                     !valhall_has_field(inst->op, VALHALL_FIELD_SIZE) || valhall_bytes(inst) == 4 ||
                     valhall_bytes(inst) == 8;
    return has_width && name_in(flows, inst->flow);
}

static void put_name(util_text *text, const char *names, unsigned value)
{
    const char *name = name_in(names, value);
    size_t length = name ? strcspn(name + 1, ".") : 0;
    if (length)
        util_text_append(text, name, length + 1);
}

static void put_staging(util_text *text, const char *separator, unsigned first, unsigned count)
{
    util_text_printf(text, "%s@", separator);
    for (unsigned i = 0; i < count; i++)
        util_text_printf(text, "%sr%u", i ? ":" : "", first + i);
}

/* A part that serves all lanes is spelt out for each. */
static void put_swizzle(util_text *text, const valhall_inst *inst, char letter, uint32_t swizzle)
{
    unsigned lanes = strchr("cpvV", letter) ? 2 : strchr("hHbB", letter) ? 1 : 1 << inst->type % 4;
    int digits = swizzle > 0xfff ? 4 : swizzle > 0xff ? 2 : 1;
    uint32_t parts = swizzle & ((1u << 4 * digits) - 1);
    util_text_printf(text, ".%c%0*x", "hbw"[(swizzle >> 4 * digits) - 10], digits, parts);
    for (unsigned i = 1; digits == 1 && i < lanes % 8; i++)
        util_text_printf(text, "%x", parts);
}

static void put_source(util_text *text, const valhall_inst *inst, unsigned source)
{
    valhall_src src = inst->src[source];
    char letter = valhall_opcodes[inst->op].sources[source];
    if (src.kind == VALHALL_IMMEDIATE)
        util_text_printf(text, "0x%X", valhall_immediates[src.index]);
    else if (src.kind == VALHALL_SPECIAL)
        util_text_printf(text, "%s.w%u", valhall_special_name(src.index), src.index % 2);
    else
        util_text_printf(text, "%c%u%s", "ru"[src.kind], src.index, src.is_last ? "^" : "");
    if (src.neg)
        util_text_printf(text, letter == '~' ? ".not" : ".neg");
    if (src.abs)
        util_text_printf(text, ".abs");
    if (src.swizzle)
        put_swizzle(text, inst, letter, src.swizzle);
}

void valhall_print(const valhall_inst *inst, util_text *text)
{
    const valhall_opcode *o = &valhall_opcodes[inst->op];
    const char *name = inst->op == VALHALL_FCSEL         ? "CSEL"
                       : inst->op == VALHALL_MKVEC_V2I16 ? "MKVEC.v2i16"
                       : inst->op == VALHALL_MKVEC_V2I8  ? "MKVEC.v2i8"
                                                         : o->name;
    util_text_printf(text, "%s%s", name, o->suffixes[inst->type]);
    for (const uint8_t *field = o->fields; *field; field++) {
        if (text_of(inst, *field)[0] == '.')
            put_name(text, text_of(inst, *field), valhall_get(inst, *field));
    }
    put_name(text, flows, inst->flow);
    if (o->result == VALHALL_RESULT_REG) {
        util_text_printf(text, " r%u", inst->dst);
        put_name(text, "..h0.h1", inst->half);
    } else if (o->result & VALHALL_RESULT_OUT) {
        put_staging(text, " ", inst->dst, inst->dst_count);
    }
    if (o->result & VALHALL_RESULT_IN)
        put_staging(text, o->result == VALHALL_RESULT_IN ? " " : ", ", inst->staging,
                    inst->staging_count);
    for (unsigned i = 0; i < o->num_sources; i++) {
        util_text_printf(text, i || o->result ? ", " : " ");
        put_source(text, inst, i);
    }
    for (const uint8_t *field = o->fields; *field; field++) {
        const char *label = text_of(inst, *field);
        if (*field == VALHALL_FIELD_OFFSET || *field == VALHALL_FIELD_DISTANCE)
            util_text_printf(text, ", %s%d", label, valhall_get_signed(inst, *field));
        else if (label[0] != '.')
            util_text_printf(text, ", %s0x%X", label, valhall_get(inst, *field));
    }
}

bool valhall_list(const uint8_t *code, size_t size, const char *const *comments, util_text *text)
{
    bool is_clean = size % 8 == 0;
    for (size_t i = 0, length = valhall_length(code, size); i < length; i++) {
        valhall_inst inst;
        if (comments && comments[i])
            util_text_printf(text, "; %s\n", comments[i]);
        if (valhall_decode(valhall_word_at(code, i), &inst)) {
            valhall_print(&inst, text);
        } else {
            util_text_printf(text, "raw 0x%016" PRIx64, valhall_word_at(code, i));
            is_clean = false;
        }
        util_text_printf(text, "\n");
    }
    if (size % 8)
        util_text_printf(text, "; %zu bytes are left over\n", size % 8);
    return is_clean;
}

bool valhall_disassemble(const uint8_t *code, size_t size, util_text *text)
{
    return valhall_list(code, size, NULL, text);
}
