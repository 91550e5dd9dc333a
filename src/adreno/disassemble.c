/* Instructions as text, in the syntax of Mesa's disassembler and assembler: that of version 25.0
 * for the 6xx, and of 26.1 for the 7xx. */
#include "adreno/isa.h"

#include <inttypes.h>

const char *const a6xx_condition_names[6] = {"lt", "le", "gt", "ge", "eq", "ne"};

static const char *const atomic_names[] = {"add", "sub", "xchg", "inc", "dec", "cmpxchg",
                                           "min", "max", "and",  "or",  "xor"};

static void put(util_text *text, const char *string)
{
    util_text_append(text, string, strlen(string));
}

static void put_flag(util_text *text, const a6xx_inst *inst, unsigned flag, const char *name)
{
    if (inst->flags & flag)
        put(text, name);
}

static void put_register(util_text *text, uint32_t number, bool half)
{
    char file = number / 4 == A6XX_A0 / 4 ? 'a' : number / 4 == A6XX_P0 / 4 ? 'p' : 'r';
    util_text_printf(text, "%s%c%u.%c", half ? "h" : "", file, file == 'r' ? number / 4 : 0,
                     "xyzw"[number % 4]);
}

void a6xx_print_operand(util_text *text, const a6xx_inst *inst, a6xx_operand operand)
{
    static const char *const modifiers[] = {"", "(neg)", "(abs)", "(absneg)"};
    const char *half = a6xx_is_half(operand) ? "h" : "";
    const char *last = operand.flags & A6XX_LAST ? "(last)" : "";
    bool last_leads = a6xx_category(inst->op) != 3;
    util_text_printf(text, "%s%s%s%s", last_leads ? last : "",
                     modifiers[(operand.flags & A6XX_MODIFIERS) / A6XX_NEG],
                     operand.flags & A6XX_ADVANCES ? "(r)" : "", last_leads ? "" : last);
    switch (operand.kind) {
    case A6XX_CONST:
        util_text_printf(text, "%sc%u.%c", half, operand.value / 4, "xyzw"[operand.value % 4]);
        break;
    case A6XX_IMMEDIATE:
        if (*half && a6xx_category(inst->op) != 3)
            util_text_printf(text, "h(%d)", (int)operand.value);
        else
            util_text_printf(text, "%d", (int)operand.value);
        break;
    case A6XX_TABLE_FLOAT:
        util_text_printf(text, "%s(%s)", half, a6xx_float_table[operand.value].name);
        break;
    case A6XX_RELATIVE_REGISTER:
    case A6XX_RELATIVE_CONST:
        util_text_printf(text, "%s%c<a0.x", half, operand.kind == A6XX_RELATIVE_CONST ? 'c' : 'r');
        if (operand.value || a6xx_category(inst->op) == 3)
            util_text_printf(text, " + %d", (int)operand.value);
        put(text, ">");
        break;
    default: put_register(text, operand.value, *half); break;
    }
}

/* Appends ", operand", if there is one. */
static void put_next(util_text *text, const a6xx_inst *inst, a6xx_operand operand)
{
    if (operand.kind == A6XX_NONE)
        return;
    put(text, ", ");
    a6xx_print_operand(text, inst, operand);
}

static void print_flow(util_text *text, const a6xx_inst *inst, size_t index)
{
    const char *separator = " ";
    put(text, a6xx_opcodes[inst->op].name);
    for (unsigned i = 0; i < a6xx_opcodes[inst->op].num_sources; i++, separator = ", ") {
        util_text_printf(text, "%s%s", separator, inst->src[i].flags & A6XX_NEG ? "!" : "");
        put_register(text, inst->src[i].value, false);
    }
    if (!a6xx_is(inst->op, A6XX_JUMPS))
        return;
    int64_t target = (int64_t)index + inst->offset;
    if (target >= 0)
        util_text_printf(text, "%s#l%" PRId64, separator, target);
    else
        util_text_printf(text, "%s#%d", separator, inst->offset);
}

static void print_moved_immediate(util_text *text, const a6xx_inst *inst)
{
    uint32_t value = inst->src[0].value;
    if (inst->src_type == A6XX_F16)
        util_text_printf(text, ", h(%f)", (double)util_float_of(util_half_to_single(value)));
    else if (inst->src_type == A6XX_F32)
        util_text_printf(text, ", (%f)", (double)util_float_of(value));
    else if (inst->src_type == A6XX_U32 && value > 0x1000)
        util_text_printf(text, ", 0x%x", value);
    else if (a6xx_type_is_signed(inst->src_type))
        util_text_printf(text, ", %d", inst->src_type == A6XX_S16 ? (int16_t)value : (int)value);
    else
        util_text_printf(text, ", %u", value);
}

static void print_move(util_text *text, const a6xx_inst *inst)
{
    static const char *const roundings[] = {"", "(even)", "(pos_infinity)", "(neg_infinity)"};
    bool same = inst->type == inst->src_type, direct = inst->dst.kind == A6XX_REGISTER;
    if (inst->op == A6XX_MOVMSK) {
        util_text_printf(text, "movmsk.w%u ", 32 * (inst->repeat + 1u));
        a6xx_print_operand(text, inst, inst->dst);
        return;
    }
    a6xx_operand source = inst->src[0];
    const char *per_wave = inst->flags & A6XX_PER_WAVE ? ".u" : "";
    source.flags |= *per_wave ? A6XX_ADVANCES : 0; /* one bit is shown twice */
    if (same && direct && inst->dst.value == A6XX_A0 && inst->type == A6XX_S16) {
        util_text_printf(text, "mova%s a0.x", per_wave);
    } else if (same && direct && inst->dst.value == A6XX_A1 && inst->type == A6XX_U16) {
        util_text_printf(text, "mova1%s a1.x", per_wave);
    } else {
        util_text_printf(
            text, "%s.%s%s %s", inst->op == A6XX_MOV && !same ? "cov" : a6xx_opcodes[inst->op].name,
            a6xx_type_names[inst->src_type], a6xx_type_names[inst->type], roundings[inst->mode]);
        a6xx_print_operand(text, inst, inst->dst);
    }
    put_next(text, inst, inst->src[2]);
    if (source.kind == A6XX_IMMEDIATE)
        print_moved_immediate(text, inst);
    else
        put_next(text, inst, source);
    put_next(text, inst, inst->src[1]);
}

static void print_alu(util_text *text, const a6xx_inst *inst, bool is_7xx)
{
    put(text, a6xx_opcodes[inst->op].name);
    if (a6xx_is(inst->op, A6XX_COMPARES))
        util_text_printf(text, ".%s", a6xx_condition_names[inst->mode]);
    /* Here the bits for (neg) say which factors are signed. */
    if (inst->op == A6XX_DP4ACC)
        util_text_printf(text, ".%s.%s", inst->src[0].flags & A6XX_NEG ? "mixed" : "unsigned",
                         inst->src[1].flags & A6XX_NEG ? "high" : "low");
    put(text, " ");
    put_flag(text, inst, is_7xx ? A6XX_SAT : 0, "(sat)");
    put_flag(text, inst, A6XX_EI, "(ei)");
    if (inst->flags & A6XX_PER_WAVE)
        util_text_printf(text, "%sup0.%c", a6xx_is_half(inst->src[0]) ? "h" : "",
                         "xyzw"[inst->dst.value % 4]);
    else
        a6xx_print_operand(text, inst, inst->dst);
    for (unsigned i = 0; i < 3; i++) {
        a6xx_operand source = inst->src[i];
        if (inst->op == A6XX_DP4ACC && i < 2)
            source.flags &= ~A6XX_NEG;
        /* Mesa 25.0 shows the nops of these two as the (r) bits that hold them. */
        if (!is_7xx && a6xx_reads_varying(inst->op) && (inst->nops >> i & 1))
            source.flags |= A6XX_ADVANCES;
        put_next(text, inst, source);
    }
}

static void put_base(util_text *text, const a6xx_inst *inst)
{
    if (inst->flags & A6XX_BINDLESS)
        util_text_printf(text, ".base%u", inst->base);
}

static void print_texture(util_text *text, const a6xx_inst *inst, bool is_7xx)
{
    static const char masks[][5] = {"",  "x",  "y",  "xy",  "z",  "xz",  "yz",  "xyz",
                                    "w", "xw", "yw", "xyw", "zw", "xzw", "yzw", "xyzw"};
    bool in_registers = inst->src[2].kind != A6XX_NONE;
    put(text, a6xx_opcodes[inst->op].name);
    if (inst->op == A6XX_BRCST_ACTIVE)
        util_text_printf(text, ".w%u", 2u << inst->mode);
    put_flag(text, inst, A6XX_3D, ".3d");
    put_flag(text, inst, A6XX_ARRAYED, ".a");
    put_flag(text, inst, A6XX_OFFSET, ".o");
    put_flag(text, inst, A6XX_PROJECTED, ".p");
    put_flag(text, inst, A6XX_SHADOW, ".s");
    if (in_registers)
        put(text, inst->flags & A6XX_NONUNIFORM ? ".s2en.nonuniform" : ".s2en.uniform");
    put_base(text, inst);
    put_flag(text, inst, A6XX_CLAMPED, ".clp");
    put(text, inst->op == A6XX_ISAM ? ".1d " : " ");
    if (inst->op != A6XX_DSXPP && inst->op != A6XX_DSYPP)
        util_text_printf(text, "(%s)", a6xx_type_names[inst->type]);
    util_text_printf(text, "(%s)", masks[inst->mask]);
    a6xx_print_operand(text, inst, inst->dst);
    for (unsigned i = 0; i < 3; i++) {
        put_next(text, inst, inst->src[i]);
        if (!i && inst->offset)
            util_text_printf(text, "+%d", inst->offset);
    }
    if (!in_registers && is_7xx && (inst->flags & A6XX_USES_A1))
        util_text_printf(text, ", t#%u", inst->texture);
    else if (!in_registers && a6xx_is(inst->op, A6XX_HAS_SAMPLER))
        util_text_printf(text, ", s#%u", inst->sampler);
    if (inst->flags & A6XX_USES_A1)
        put(text, ", a1.x");
    else if (!in_registers && a6xx_is(inst->op, A6XX_HAS_TEXTURE))
        util_text_printf(text, ", t#%u", inst->texture);
}

static void put_address(util_text *text, const a6xx_inst *inst)
{
    if (inst->op == A6XX_STC) {
        put(text, inst->flags & A6XX_USES_A1 ? "c[a1.x" : "c[");
    } else {
        util_text_printf(text, "%c[", a6xx_opcodes[inst->op].name[2]);
        put_register(text, inst->src[0].value, false);
    }
    if (inst->op == A6XX_STC && !(inst->flags & A6XX_USES_A1))
        util_text_printf(text, "%d", inst->offset);
    else if (inst->offset)
        util_text_printf(text, "%+d", inst->offset);
    put(text, "]");
}

static void print_load_or_store(util_text *text, const a6xx_inst *inst)
{
    bool loads = a6xx_form_of(inst->op) == A6XX_FORM_LOAD;
    a6xx_operand data = loads ? inst->dst : inst->src[1];
    /* Mesa leaves the h off the registers of local and private memory. */
    bool half = a6xx_is_half(data) && (inst->op == A6XX_LDG || inst->op == A6XX_STG);
    util_text_printf(text, "%s.%s ", a6xx_opcodes[inst->op].name, a6xx_type_names[inst->type]);
    if (inst->op == A6XX_STSC) {
        util_text_printf(text, "c[%d], %u", inst->offset, inst->src[0].value);
    } else if (loads) {
        put_register(text, data.value, half);
        put(text, ", ");
        put_address(text, inst);
    } else {
        put_address(text, inst);
        put(text, ", ");
        put_register(text, data.value, half);
    }
    util_text_printf(text, ", %u", inst->size);
}

static const char *type_of_access(const a6xx_inst *inst)
{
    bool is_atomic = inst->op == A6XX_ATOMIC_B || inst->op == A6XX_ATOMIC_G;
    return is_atomic && inst->dst.count == 2 ? "u64" : a6xx_type_names[inst->type];
}

static void print_atomic(util_text *text, const a6xx_inst *inst)
{
    bool local = inst->op == A6XX_ATOMIC_L;
    util_text_printf(text, "%s.%s.untyped.1d.%s.1.%c ", a6xx_opcodes[inst->op].name,
                     atomic_names[inst->mode], type_of_access(inst), local ? 'l' : 'g');
    a6xx_print_operand(text, inst, inst->dst);
    put(text, local ? ", l[" : ", ");
    a6xx_print_operand(text, inst, inst->src[0]);
    put(text, local ? "]" : "");
    put_next(text, inst, inst->src[1]);
}

static void print_shuffle(util_text *text, const a6xx_inst *inst)
{
    static const char *const modes[] = {"0", "xor", "up", "down", "4", "5", "rup", "rdown"};
    util_text_printf(text, "shfl.%s.%s ", modes[inst->mode], a6xx_type_names[inst->type]);
    a6xx_print_operand(text, inst, inst->dst);
    put_next(text, inst, inst->src[0]);
    put_next(text, inst, inst->src[1]);
}

static void print_bindless(util_text *text, const a6xx_inst *inst)
{
    put(text, a6xx_opcodes[inst->op].name);
    if (inst->op == A6XX_GETFIBERID) {
        util_text_printf(text, ".%s ", a6xx_type_names[inst->type]);
        a6xx_print_operand(text, inst, inst->dst);
        return;
    }
    put_flag(text, inst, A6XX_PER_WAVE, ".u");
    if (inst->op == A6XX_ATOMIC_B)
        util_text_printf(text, ".%s", atomic_names[inst->mode]);
    if (inst->op == A6XX_LDC_K)
        util_text_printf(text, ".%u.k", inst->size);
    else if (inst->op == A6XX_LDC)
        util_text_printf(text, ".offset%d.%u", inst->offset, inst->size);
    else
        util_text_printf(text, ".%s.%ud.%s.%u", inst->flags & A6XX_TYPED ? "typed" : "untyped",
                         inst->dimensions, type_of_access(inst), inst->size);
    put(text, inst->src[2].kind == A6XX_IMMEDIATE ? ".imm"
              : inst->flags & A6XX_NONUNIFORM     ? ".nonuniform"
                                                  : ".uniform");
    put_base(text, inst);
    put(text, " ");
    if (inst->op == A6XX_LDC_K)
        put(text, "c[a1.x]");
    else
        a6xx_print_operand(text, inst, inst->op == A6XX_STIB_B ? inst->src[1] : inst->dst);
    put_next(text, inst, inst->src[0]);
    if (inst->offset && inst->op != A6XX_LDC)
        util_text_printf(text, "+%d", inst->offset);
    put_next(text, inst, inst->src[2]);
}

static void print_barrier(util_text *text, const a6xx_inst *inst)
{
    put(text, a6xx_opcodes[inst->op].name);
    for (unsigned bit = 4; bit-- > 0;) {
        if (inst->mode >> bit & 1)
            util_text_printf(text, ".%c", "wrlg"[bit]);
    }
}

static void print_alias(util_text *text, const a6xx_inst *inst)
{
    a6xx_operand source = inst->src[0];
    bool half = a6xx_is_half(source);
    util_text_printf(text, "%s.b%u.%u ", a6xx_opcodes[inst->op].name, half ? 16 : 32, inst->size);
    if (inst->op == A6XX_ALIAS_RT)
        util_text_printf(text, "rt%d.%c", inst->offset / 4, "xyzw"[inst->offset % 4]);
    else
        put_register(text, (uint32_t)inst->offset, half);
    if (source.kind == A6XX_IMMEDIATE)
        util_text_printf(text, ", %s(0x%x)", half ? "h" : "", source.value);
    else
        put_next(text, inst, source);
}

void a6xx_print(const a6xx_gpu *gpu, const a6xx_inst *inst, size_t index, util_text *text)
{
    bool is_7xx = gpu->generation >= 7;
    put_flag(text, inst, A6XX_SY, "(sy)");
    put_flag(text, inst, A6XX_SS, "(ss)");
    put_flag(text, inst, A6XX_END_HELPERS, "(eq)");
    put_flag(text, inst, A6XX_JP, "(jp)");
    put_flag(text, inst, A6XX_END_LOCAL, "(eolm)");
    put_flag(text, inst, A6XX_END_GLOBAL, "(eogm)");
    put_flag(text, inst, is_7xx ? 0 : A6XX_SAT, "(sat)");
    if (inst->repeat && inst->op != A6XX_MOVMSK)
        util_text_printf(text, "(rpt%u)", inst->repeat);
    if (inst->nops && (is_7xx || !a6xx_reads_varying(inst->op)))
        util_text_printf(text, "(nop%u) ", inst->nops);
    put_flag(text, inst, A6XX_UL, "(ul)");
    switch (a6xx_form_of(inst->op)) {
    case A6XX_FORM_FLOW: print_flow(text, inst, index); break;
    case A6XX_FORM_MOVE: print_move(text, inst); break;
    case A6XX_FORM_TEXTURE: print_texture(text, inst, is_7xx); break;
    case A6XX_FORM_LOAD:
    case A6XX_FORM_STORE: print_load_or_store(text, inst); break;
    case A6XX_FORM_ATOMIC: print_atomic(text, inst); break;
    case A6XX_FORM_SHUFFLE: print_shuffle(text, inst); break;
    case A6XX_FORM_BINDLESS: print_bindless(text, inst); break;
    case A6XX_FORM_BARRIER: print_barrier(text, inst); break;
    case A6XX_FORM_ALIAS: print_alias(text, inst); break;
    default: print_alu(text, inst, is_7xx); break;
    }
}

bool a6xx_list(const a6xx_gpu *gpu, const uint8_t *code, size_t size, const char *const *comments,
               util_text *text)
{
    size_t count = size / 8;
    uint64_t *is_target = util_bitset_new(text->arena, count + 1);
    a6xx_inst inst;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = a6xx_word_at(code, i);
        if (word >> 61 == 0 && a6xx_decode(gpu, word, &inst) && a6xx_is(inst.op, A6XX_JUMPS) &&
            i + (size_t)(int64_t)inst.offset < count)
            util_bit_set(is_target, i + (size_t)(int64_t)inst.offset);
    }
    bool clean = size % 8 == 0;
    for (size_t i = 0; i < count; i++) {
        if (util_bit_test(is_target, i))
            util_text_printf(text, "l%zu:\n", i);
        if (comments && comments[i])
            util_text_printf(text, "; %s\n", comments[i]);
        if (a6xx_decode(gpu, a6xx_word_at(code, i), &inst)) {
            a6xx_print(gpu, &inst, i, text);
        } else {
            util_text_printf(text, "raw 0x%016" PRIx64, a6xx_word_at(code, i));
            clean = false;
        }
        put(text, "\n");
    }
    if (size % 8)
        util_text_printf(text, "; %zu bytes are left over\n", size % 8);
    return clean;
}
