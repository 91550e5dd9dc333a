/* Instructions to bits and back. Each form is described once, by a function that works in either
 * direction: `inst->x = field(c, low, width, inst->x)` stores x or loads it. */
#include "adreno/isa.h"

#include <assert.h>

typedef struct codec {
    uint64_t word;
    bool decoding, matches;
    bool is_7xx;
    a6xx_inst *inst;
} codec;

static uint32_t field(codec *c, unsigned low, unsigned width, uint32_t value)
{
    if (c->decoding)
        return (uint32_t)(c->word >> low & util_mask(width));
    c->word |= (value & util_mask(width)) << low;
    return value;
}

static bool fixed(codec *c, unsigned low, unsigned width, uint32_t value)
{
    c->matches &= field(c, low, width, value) == value;
    return c->matches;
}

static void flag(codec *c, unsigned bit, unsigned which)
{
    if (field(c, bit, 1, !!(c->inst->flags & which)))
        c->inst->flags |= which;
}

static void operand_flag(codec *c, unsigned bit, a6xx_operand *operand, unsigned which)
{
    if (field(c, bit, 1, !!(operand->flags & which)))
        operand->flags |= which;
}

static void set_operand(a6xx_operand *operand, a6xx_operand_kind kind, uint32_t value, bool half)
{
    operand->kind = kind;
    operand->value = value;
    operand->flags |= half ? A6XX_HALF : 0;
    operand->count = 1;
}

static void reg(codec *c, unsigned low, a6xx_operand *operand, bool half)
{
    set_operand(operand, A6XX_REGISTER, field(c, low, 8, operand->value), half);
}

static void reg_or_immediate(codec *c, unsigned low, a6xx_operand *operand, bool immediate)
{
    reg(c, low, operand, false);
    operand->kind = immediate ? A6XX_IMMEDIATE : A6XX_REGISTER;
}

static void relative(codec *c, unsigned low, a6xx_operand *operand, bool half)
{
    bool is_const = field(c, low + 10, 1, operand->kind == A6XX_RELATIVE_CONST);
    uint32_t offset = (uint32_t)util_sign_extend(field(c, low, 10, operand->value), 10);
    set_operand(operand, is_const ? A6XX_RELATIVE_CONST : A6XX_RELATIVE_REGISTER, offset, half);
}

static void hinted_reg(codec *c, unsigned low, a6xx_operand *source, bool half)
{
    reg(c, low, source, half);
    if (c->is_7xx)
        operand_flag(c, low + 10, source, A6XX_LAST);
}

/* The 13 bits that sources of categories 2 to 4 have in common. */
static void addressed_source(codec *c, unsigned low, a6xx_operand *source, bool half)
{
    if (field(c, low + 12, 1, source->kind == A6XX_CONST))
        set_operand(source, A6XX_CONST, field(c, low, 11, source->value), half);
    else if (field(c, low + 11, 1, a6xx_is_relative(*source)))
        relative(c, low, source, half);
    else
        hinted_reg(c, low, source, half);
}

static void wide_source(codec *c, unsigned low, a6xx_operand *source, bool half)
{
    bool in_table = source->kind == A6XX_TABLE_FLOAT;
    if (!field(c, low + 13, 1, in_table || source->kind == A6XX_IMMEDIATE)) {
        addressed_source(c, low, source, half);
    } else if (field(c, low + 11, 1, in_table)) {
        uint32_t index = field(c, low, 10, source->value);
        c->matches &= index < A6XX_TABLE_FLOATS;
        set_operand(source, A6XX_TABLE_FLOAT, index, field(c, low + 10, 1, a6xx_is_half(*source)));
    } else {
        uint32_t value = (uint32_t)util_sign_extend(field(c, low, 11, source->value), 11);
        set_operand(source, A6XX_IMMEDIATE, value, half);
    }
    operand_flag(c, low + 14, source, A6XX_NEG);
    operand_flag(c, low + 15, source, A6XX_ABS);
}

/* Without a repeat, the (r) bits of the first two sources count nops instead. */
static void repeat_or_nops(codec *c, unsigned first_bit, unsigned second_bit)
{
    a6xx_inst *inst = c->inst;
    inst->repeat = field(c, 40, 2, inst->repeat);
    if (inst->repeat) {
        operand_flag(c, first_bit, &inst->src[0], A6XX_ADVANCES);
        operand_flag(c, second_bit, &inst->src[1], A6XX_ADVANCES);
    } else {
        unsigned low = field(c, first_bit, 1, inst->nops & 1);
        inst->nops = low | field(c, second_bit, 1, inst->nops >> 1) << 1;
    }
}

static void alu_result(codec *c, bool half_sources)
{
    a6xx_operand *dst = &c->inst->dst;
    /* The numbers of a0 stand for p0, as the scalar ALU writes it. */
    unsigned number = dst->value - (c->inst->flags & A6XX_PER_WAVE ? A6XX_P0 - A6XX_A0 : 0);
    number = field(c, 32, 8, number);
    if (c->is_7xx && number / 4 == A6XX_A0 / 4) {
        c->inst->flags |= A6XX_PER_WAVE;
        number += A6XX_P0 - A6XX_A0;
    }
    set_operand(dst, A6XX_REGISTER, number, false);
    if (c->inst->op == A6XX_DP4ACC) {
        fixed(c, 46, 1, 1);
    } else if (dst->value < A6XX_P0 || dst->value >= A6XX_NO_REGISTER) {
        bool converts = field(c, 46, 1, a6xx_is_half(*dst) != half_sources);
        dst->flags |= converts != half_sources ? A6XX_HALF : 0;
    }
    flag(c, 44, A6XX_SS);
    flag(c, 45, A6XX_UL);
}

static void flow(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    fixed(c, 55, 4, opcode->code & 15);
    fixed(c, 49, 1, opcode->code >> 4 & 1);
    fixed(c, 37, 3, opcode->code >> 5);
    if (opcode->traits & A6XX_JUMPS)
        inst->offset = (int32_t)field(c, 0, 32, (uint32_t)inst->offset);
    else if (!opcode->num_sources)
        inst->repeat = field(c, 40, 3, inst->repeat);
    flag(c, 44, A6XX_SS);
    flag(c, 48, A6XX_END_HELPERS);
    if (inst->op == A6XX_GETLAST)
        fixed(c, 53, 1, 1);
    if (inst->op == A6XX_NOP && c->is_7xx) {
        flag(c, 32, A6XX_END_LOCAL);
        flag(c, 33, A6XX_END_GLOBAL);
    }
    for (unsigned i = 0; i < opcode->num_sources; i++) {
        a6xx_operand *predicate = &inst->src[i];
        unsigned low = i ? 45 : 52;
        operand_flag(c, low, predicate, A6XX_NEG);
        unsigned component = field(c, low + 1, 2, predicate->value & 3);
        set_operand(predicate, A6XX_REGISTER, A6XX_P0 + component, false);
    }
}

/* The invocation to read from. */
static void broadcast_source(codec *c)
{
    a6xx_operand *from = &c->inst->src[1];
    fixed(c, 31, 1, 1);
    if (field(c, 30, 1, from->kind == A6XX_REGISTER))
        set_operand(from, A6XX_REGISTER, A6XX_A0, false);
    else
        set_operand(from, A6XX_IMMEDIATE, field(c, 23, 7, from->value), false);
}

static void move(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    a6xx_operand *source = &inst->src[0];
    fixed(c, 57, 2, opcode->code);
    inst->type = field(c, 46, 3, inst->type);
    inst->src_type = field(c, 50, 3, inst->src_type);
    bool half = a6xx_type_is_half(inst->src_type);
    bool relative_dst = field(c, 49, 1, a6xx_is_relative(inst->dst));
    reg(c, 32, &inst->dst, a6xx_type_is_half(inst->type));
    inst->dst.kind = relative_dst ? A6XX_RELATIVE_REGISTER : A6XX_REGISTER;
    flag(c, 44, A6XX_SS);
    flag(c, 45, A6XX_UL);
    if (inst->op == A6XX_SWZ) {
        reg(c, 0, source, half);
        reg(c, 8, &inst->src[1], half);
        reg(c, 16, &inst->src[2], a6xx_type_is_half(inst->type));
        return;
    }
    inst->repeat = field(c, 40, 2, inst->repeat);
    if (inst->op == A6XX_MOVMSK)
        return;

    inst->mode = field(c, 55, 2, inst->mode);
    if (c->is_7xx && inst->dst.value / 4 == A6XX_A0 / 4)
        flag(c, 43, A6XX_PER_WAVE);
    else
        operand_flag(c, 43, source, A6XX_ADVANCES);
    if (inst->op == A6XX_MOVS) {
        hinted_reg(c, 0, source, half);
        broadcast_source(c);
        return;
    }
    if (field(c, 54, 1, source->kind == A6XX_IMMEDIATE))
        set_operand(source, A6XX_IMMEDIATE, field(c, 0, 32, source->value), half);
    else if (field(c, 53, 1, source->kind == A6XX_CONST))
        set_operand(source, A6XX_CONST, field(c, 0, 11, source->value), half);
    else if (field(c, 11, 1, a6xx_is_relative(*source)))
        relative(c, 0, source, half);
    else
        hinted_reg(c, 0, source, half);
}

/* Category 4 is laid out as category 2 is. */
static void alu2(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    if (!fixed(c, 53, 6, opcode->code))
        return;
    bool half = !field(c, 52, 1, !a6xx_is_half(inst->src[0]));
    for (unsigned i = 0; i < opcode->num_sources; i++)
        wide_source(c, 16 * i, &inst->src[i], half);
    alu_result(c, half);
    flag(c, 42, A6XX_SAT);
    if (opcode->form == A6XX_FORM_SFU) {
        inst->repeat = field(c, 40, 2, inst->repeat);
        operand_flag(c, 43, &inst->src[0], A6XX_ADVANCES);
        return;
    }
    repeat_or_nops(c, 43, 51);
    flag(c, 47, A6XX_EI);
    if (opcode->traits & A6XX_COMPARES) {
        inst->mode = field(c, 48, 3, inst->mode);
        c->matches &= inst->mode <= A6XX_NE;
    } else {
        fixed(c, 50, 1, inst->op == A6XX_FLAT_B);
    }
}

static void alu3(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    bool shifts = opcode->form == A6XX_FORM_SHIFT3, half = opcode->traits & A6XX_ON_HALVES;
    if (!fixed(c, 55, 4, opcode->code) || !fixed(c, 13, 1, shifts))
        return;
    if (shifts && inst->op != A6XX_DP4ACC)
        half = !field(c, 42, 1, !a6xx_is_half(inst->src[1]));
    else
        flag(c, 42, A6XX_SAT);
    for (unsigned i = 0; i < 3; i += 2) {
        a6xx_operand *source = &inst->src[i];
        /* The shifts take an immediate where the others take a constant. */
        if (shifts && field(c, 8 * i + 12, 1, source->kind == A6XX_IMMEDIATE))
            set_operand(source, A6XX_IMMEDIATE, field(c, 8 * i, 12, source->value), half);
        else
            addressed_source(c, 8 * i, source, half);
    }
    reg(c, 47, &inst->src[1], half);
    operand_flag(c, 14, &inst->src[0], A6XX_NEG);
    operand_flag(c, 30, &inst->src[1], A6XX_NEG);
    operand_flag(c, 31, &inst->src[2], A6XX_NEG);
    operand_flag(c, 29, &inst->src[2], A6XX_ADVANCES);
    repeat_or_nops(c, 43, 15);
    alu_result(c, half);
}

/* How a texture instruction names its descriptors, by the three bits of its mode. */
static const struct {
    uint16_t flags;
    bool in_registers;
} descriptor_modes[8] = {
    {0, true},
    {A6XX_BINDLESS | A6XX_USES_A1, true},
    {A6XX_BINDLESS | A6XX_NONUNIFORM, true},
    {A6XX_BINDLESS | A6XX_USES_A1 | A6XX_NONUNIFORM, true},
    {A6XX_NONUNIFORM, true},
    {A6XX_BINDLESS, true},
    {A6XX_BINDLESS, false},
    {A6XX_BINDLESS | A6XX_USES_A1, false},
};

static void texture_descriptors(codec *c)
{
    a6xx_inst *inst = c->inst;
    bool in_registers = inst->src[2].kind == A6XX_REGISTER;
    if (!field(c, 51, 1, in_registers || (inst->flags & A6XX_BINDLESS))) {
        inst->sampler = field(c, 21, 4, inst->sampler);
        inst->texture = field(c, 25, 7, inst->texture);
        return;
    }
    unsigned wanted = inst->flags & (A6XX_BINDLESS | A6XX_USES_A1 | A6XX_NONUNIFORM), mode = 7;
    while (mode && (descriptor_modes[mode].flags != wanted ||
                    descriptor_modes[mode].in_registers != in_registers))
        mode--;
    mode = field(c, 29, 3, mode);
    inst->flags |= descriptor_modes[mode].flags;
    unsigned low = field(c, 47, 1, inst->base & 1);
    inst->base = low | field(c, 19, 2, inst->base >> 1) << 1;
    if (descriptor_modes[mode].in_registers) {
        reg(c, 21, &inst->src[2], !(inst->flags & A6XX_BINDLESS));
    } else if (inst->flags & A6XX_USES_A1) {
        /* a1.x names the other of the two (ir3_compiler_nir.c). */
        uint8_t *held = c->is_7xx ? &inst->texture : &inst->sampler;
        *held = field(c, 21, 8, *held);
    } else {
        inst->sampler = field(c, 21, 4, inst->sampler);
        inst->texture = field(c, 25, 4, inst->texture);
    }
}

/* One opcode serves all. The mode of brcst.active is the logarithm of its cluster, less one. */
static void texture_shuffle(codec *c)
{
    a6xx_inst *inst = c->inst;
    if (fixed(c, 53, 1, inst->op != A6XX_BRCST_ACTIVE) && inst->op == A6XX_BRCST_ACTIVE)
        inst->mode = field(c, 19, 2, inst->mode);
    else
        fixed(c, 19, 2, inst->op - A6XX_QUAD_BRCST);
}

static void texture_modifiers(codec *c)
{
    a6xx_inst *inst = c->inst;
    if (a6xx_is(inst->op, A6XX_SHUFFLES)) {
        texture_shuffle(c);
    } else if (inst->op == A6XX_ISAM_V) {
        fixed(c, 18, 1, 1);
        fixed(c, 50, 1, 1);
        if (field(c, 53, 1, inst->offset != 0))
            inst->offset = (int32_t)field(c, 9, 8, (uint32_t)inst->offset);
    } else {
        flag(c, 48, A6XX_3D);
        flag(c, 49, A6XX_ARRAYED);
        flag(c, 50, A6XX_SHADOW);
        flag(c, 52, A6XX_OFFSET);
        flag(c, 53, A6XX_PROJECTED);
        if (c->is_7xx && !a6xx_is(inst->op, A6XX_FETCHES))
            flag(c, 18, A6XX_CLAMPED);
    }
}

static void texture(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    if (!fixed(c, 54, 5, opcode->code))
        return;
    texture_modifiers(c);
    if (opcode->num_sources) {
        bool half = !field(c, 0, 1, !a6xx_is_half(inst->src[0]));
        reg(c, 1, &inst->src[0], half);
        if (opcode->num_sources > 1 || (inst->flags & (A6XX_OFFSET | A6XX_CLAMPED)))
            reg(c, 9, &inst->src[1], half);
    }
    inst->mask = field(c, 40, 4, inst->mask);
    inst->type = field(c, 44, 3, inst->type);
    reg(c, 32, &inst->dst, a6xx_type_is_half(inst->type));
    if (opcode->traits & A6XX_HAS_TEXTURE)
        texture_descriptors(c);
}

static void load(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    fixed(c, 54, 5, opcode->code);
    fixed(c, 0, 1, 1);
    fixed(c, 23, 1, 1);
    inst->offset = (int32_t)util_sign_extend(field(c, 1, 13, (uint32_t)inst->offset), 13);
    inst->size = field(c, 24, 3, inst->size);
    reg(c, 14, &inst->src[0], false);
    reg(c, 32, &inst->dst, a6xx_type_is_half(inst->type));
}

static void store(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    fixed(c, 54, 5, opcode->code);
    fixed(c, 23, 1, 1);
    if (inst->op == A6XX_STSC) {
        fixed(c, 22, 1, 1);
        inst->size = field(c, 24, 7, inst->size);
        reg_or_immediate(c, 1, &inst->src[0], true);
    } else {
        inst->size = field(c, 24, 3, inst->size);
        reg(c, 1, &inst->src[1], a6xx_type_is_half(inst->type));
    }
    uint32_t low = field(c, 32, 8, (uint32_t)inst->offset & 255);
    if (inst->op == A6XX_STC) {
        inst->offset = (int32_t)low;
        flag(c, 40, A6XX_USES_A1);
        return;
    }
    uint32_t high = field(c, 9, 5, (uint32_t)inst->offset >> 8);
    inst->offset = (int32_t)util_sign_extend(high << 8 | low, 13);
    if (inst->op == A6XX_STSC)
        return;
    fixed(c, 40, 1, 1);
    reg(c, 41, &inst->src[0], false);
}

static void atomic_kind(codec *c, unsigned low)
{
    c->inst->mode = field(c, low, 4, c->inst->mode);
    c->matches &= c->inst->mode <= A6XX_ATOMIC_XOR;
    fixed(c, low + 4, 1, 1);
}

/* For an atomic, the type u8 means 64 bits (instr-a3xx.h). We mark one by a result of two words. */
static bool memory_type(codec *c)
{
    a6xx_inst *inst = c->inst;
    bool may_be_wide = c->is_7xx && (inst->op == A6XX_ATOMIC_B || inst->op == A6XX_ATOMIC_G);
    unsigned type = field(c, 49, 3, may_be_wide && inst->dst.count == 2 ? A6XX_U8 : inst->type);
    bool is_wide = may_be_wide && type == A6XX_U8;
    inst->type = is_wide ? A6XX_U32 : type;
    return is_wide;
}

static void atomic(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    atomic_kind(c, 54);
    fixed(c, 52, 1, opcode->code);
    fixed(c, 0, 1, 1);
    reg(c, 14, &inst->src[0], false);
    reg(c, 24, &inst->src[1], false);
    reg(c, 32, &inst->dst, false);
}

static void shuffle(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    fixed(c, 54, 5, opcode->code);
    fixed(c, 53, 1, 1);
    inst->mode = field(c, 45, 3, inst->mode);
    reg(c, 1, &inst->src[0], a6xx_type_is_half(inst->type));
    reg_or_immediate(c, 24, &inst->src[1], field(c, 23, 1, inst->src[1].kind == A6XX_IMMEDIATE));
    reg(c, 32, &inst->dst, a6xx_type_is_half(inst->type));
}

static void constant_load(codec *c)
{
    a6xx_inst *inst = c->inst;
    fixed(c, 20, 3, 4);
    reg_or_immediate(c, 24, &inst->src[0], field(c, 23, 1, inst->src[0].kind == A6XX_IMMEDIATE));
    if (inst->op == A6XX_LDC_K) {
        inst->size = field(c, 32, 8, inst->size - 1) + 1;
        inst->flags |= A6XX_USES_A1;
    } else {
        inst->offset = (int32_t)field(c, 9, 2, (uint32_t)inst->offset);
        inst->size = field(c, 12, 2, inst->size - 1) + 1;
        reg(c, 32, &inst->dst, a6xx_type_is_half(inst->type));
        if (c->is_7xx)
            flag(c, 11, A6XX_PER_WAVE);
    }
}

/* In elements, and added to the index. */
static void buffer_offset(codec *c)
{
    a6xx_inst *inst = c->inst;
    if (!field(c, 23, 1, inst->offset != 0))
        return;
    uint32_t low = field(c, 54, 5, (uint32_t)inst->offset);
    inst->offset = (int32_t)(low | field(c, 4, 2, (uint32_t)inst->offset >> 5) << 5);
}

static void bindless(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    if (inst->op == A6XX_ATOMIC_B)
        atomic_kind(c, 14);
    else
        fixed(c, 14, 6, opcode->code);
    fixed(c, 52, 2, inst->op == A6XX_ATOMIC_B || inst->op == A6XX_LDC_K ? 3 : 2);
    if (inst->op == A6XX_GETFIBERID) {
        fixed(c, 20, 4, 12);
        reg(c, 32, &inst->dst, false);
        return;
    }
    inst->base = field(c, 1, 3, inst->base);
    flag(c, 7, A6XX_NONUNIFORM);
    flag(c, 8, A6XX_BINDLESS);
    bool in_register =
        (inst->flags & A6XX_NONUNIFORM) || field(c, 6, 1, inst->src[2].kind == A6XX_REGISTER);
    reg_or_immediate(c, 41, &inst->src[2], !in_register);
    if (inst->op == A6XX_LDC || inst->op == A6XX_LDC_K) {
        constant_load(c);
        return;
    }
    fixed(c, 20, 3, 6);
    if (c->is_7xx && (inst->op == A6XX_LDIB_B || inst->op == A6XX_STIB_B))
        buffer_offset(c);
    inst->dimensions = field(c, 9, 2, inst->dimensions - 1) + 1;
    flag(c, 11, A6XX_TYPED);
    inst->size = field(c, 12, 2, inst->size - 1) + 1;
    if (inst->op != A6XX_RESINFO_B)
        reg(c, 24, &inst->src[0], false);
    reg(c, 32, inst->op == A6XX_STIB_B ? &inst->src[1] : &inst->dst, a6xx_type_is_half(inst->type));
}

static void barrier(codec *c, const a6xx_opcode *opcode)
{
    fixed(c, 55, 4, opcode->code);
    fixed(c, 49, 1, 1);
    flag(c, 44, A6XX_SS);
    if (c->inst->op == A6XX_CCINV)
        fixed(c, 51, 4, 10);
    else
        c->inst->mode = field(c, 51, 4, c->inst->mode);
}

static void alias(codec *c, const a6xx_opcode *opcode)
{
    a6xx_inst *inst = c->inst;
    a6xx_operand *source = &inst->src[0];
    fixed(c, 55, 4, 8);
    fixed(c, 47, 1, opcode->code);
    fixed(c, 48, 1, 1); /* bits, and not a float, which only changes the text */
    flag(c, 44, A6XX_SS);
    inst->size = field(c, 40, 4, inst->size);
    inst->offset = (int32_t)field(c, 32, inst->op == A6XX_ALIAS_RT ? 5 : 8, (uint32_t)inst->offset);
    bool half = !field(c, 50, 1, !a6xx_is_half(*source));
    if (field(c, 52, 1, source->kind == A6XX_IMMEDIATE))
        set_operand(source, A6XX_IMMEDIATE, field(c, 0, half ? 16 : 32, source->value), half);
    else if (field(c, 51, 1, source->kind == A6XX_CONST))
        set_operand(source, A6XX_CONST, field(c, 0, 11, source->value), half);
    else
        reg(c, 0, source, half);
}

static void transcode(codec *c)
{
    static void (*const of_form[])(codec *, const a6xx_opcode *) = {
        flow, move,  alu2,   alu3,    alu3,     alu2,    texture,
        load, store, atomic, shuffle, bindless, barrier, alias};
    unsigned op = c->inst->op;
    assert(a6xx_form_of(op) != A6XX_FORM_PSEUDO);
    fixed(c, 61, 3, a6xx_category(op));
    flag(c, 59, A6XX_JP);
    flag(c, 60, A6XX_SY);
    bool is_wide = a6xx_category(op) == 6 && memory_type(c);
    of_form[a6xx_form_of(op)](c, &a6xx_opcodes[op]);
    a6xx_operand *dst = &c->inst->dst;
    dst->count += is_wide;
    /* Its data follows its result (ir3_a6xx.c). */
    if (op == A6XX_ATOMIC_B)
        set_operand(&c->inst->src[1], A6XX_REGISTER, dst->value + dst->count, false);
}

uint64_t a6xx_encode(const a6xx_gpu *gpu, const a6xx_inst *inst)
{
    a6xx_inst copy = *inst;
    codec c = {.matches = true, .is_7xx = gpu->generation >= 7, .inst = &copy};
    transcode(&c);
    return c.word;
}

bool a6xx_decode(const a6xx_gpu *gpu, uint64_t word, a6xx_inst *inst)
{
    bool is_7xx = gpu->generation >= 7;
    for (unsigned op = 0; op < A6XX_OP_COUNT; op++) {
        if (a6xx_category(op) != word >> 61 || (a6xx_is(op, A6XX_SINCE_7XX) && !is_7xx))
            continue;
        *inst = (a6xx_inst){.op = op};
        codec c = {word, true, true, is_7xx, inst};
        transcode(&c);
        if (c.matches && a6xx_encode(gpu, inst) == word)
            return true;
    }
    return false;
}

uint64_t a6xx_word_at(const uint8_t *code, size_t index)
{
    uint64_t word = 0;
    for (unsigned i = 0; i < 8; i++)
        word |= (uint64_t)code[index * 8 + i] << 8 * i;
    return word;
}
