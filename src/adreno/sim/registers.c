/* The simulator's registers, and the hazards of using them too soon. The rules are those that
 * Mesa's ir3_legalize.c keeps to; this file shares no code with legalize.c. */
#include "adreno/sim/simulator.h"

#define SPECIAL_REGISTERS 8 /* from a0.x to p0.w */

void a6xx_fault(const a6xx_machine *m, interp_stop_kind kind, const char *what)
{
    if (!m->inst)
        interp_stop(m->run, kind, "%s", what);
    util_text text = {.arena = interp_arena(m->run)};
    size_t index = (size_t)(m->inst - m->code);
    a6xx_print(m->inst, index, &text);
    interp_stop(m->run, kind, "%s, at instruction %zu: %s", what, index, util_text_string(&text));
}

unsigned a6xx_num_cells(const a6xx_manifest *manifest)
{
    return 8 * manifest->registers + 2 * SPECIAL_REGISTERS;
}

static bool is_special(unsigned reg)
{
    return reg >= A6XX_A0 && reg < A6XX_A0 + SPECIAL_REGISTERS;
}

static bool is_shared(unsigned reg)
{
    return a6xx_is_shared(a6xx_operand_of(A6XX_REGISTER, reg, false));
}

/* The first of the register's one or two cells. */
static unsigned cell_of(const a6xx_machine *m, unsigned reg, bool half)
{
    if (is_special(reg))
        return 8 * m->manifest->registers + 2 * (reg - A6XX_A0);
    if (reg >= A6XX_GENERAL_REGISTERS || (half ? reg : 2 * reg) >= 8 * m->manifest->registers)
        a6xx_fault(m, INTERP_STOP_FAULT, "a register past those that the manifest asks for");
    return half ? reg : 2 * reg;
}

static unsigned shared_index(const a6xx_machine *m, unsigned reg, bool half)
{
    if (half)
        a6xx_fault(m, INTERP_STOP_UNSUPPORTED, "a half shared register");
    return reg - A6XX_FIRST_SHARED;
}

uint32_t a6xx_peek(const a6xx_machine *m, const a6xx_fiber *f, unsigned reg, bool half)
{
    if (is_shared(reg))
        return m->wave->shared[shared_index(m, reg, half)];
    const a6xx_cell *cell = &f->cells[cell_of(m, reg, half)];
    return half ? cell->bits : cell[0].bits | (uint32_t)cell[1].bits << 16;
}

void a6xx_poke(const a6xx_machine *m, a6xx_fiber *f, unsigned reg, bool half, uint32_t bits)
{
    if (is_shared(reg)) {
        m->wave->shared[shared_index(m, reg, half)] = bits;
        return;
    }
    a6xx_cell *cell = &f->cells[cell_of(m, reg, half)];
    cell[0].bits = (uint16_t)bits;
    if (!half)
        cell[1].bits = (uint16_t)(bits >> 16);
}

static void check_arrived(const a6xx_machine *m, const a6xx_fiber *f, unsigned cell)
{
    if (util_bit_test(f->awaits_ss, cell))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss): the register's result is still to come");
    if (util_bit_test(f->awaits_sy, cell))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (sy): the register's result is still to come");
}

uint32_t a6xx_read_register(const a6xx_machine *m, a6xx_fiber *f, unsigned reg, bool half,
                            int slack)
{
    if (is_shared(reg)) {
        if (m->wave->shared_awaits_ss >> shared_index(m, reg, half) & 1)
            a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) after a write of a shared register");
        return a6xx_peek(m, f, reg, half);
    }
    unsigned op = m->inst->op, first = cell_of(m, reg, half);
    int delay = a6xx_is_alu(op) && !is_special(reg) ? A6XX_DELAY_ALU : A6XX_DELAY_OTHER;
    for (unsigned i = first; i < first + (half ? 1 : 2); i++) {
        const int64_t *written = f->cells[i].written;
        check_arrived(m, f, i);
        if (op != A6XX_END && (f->slot + slack < written[half] + delay ||
                               f->slot + slack < written[!half] + A6XX_DELAY_OTHER))
            a6xx_fault(m, INTERP_STOP_FAULT, "missing delay: an ALU result is read too soon");
        if (a6xx_category(op) >= 4 && !is_special(reg))
            util_bit_set(a6xx_is(op, A6XX_WAIT_SY) ? f->read_by_sy : f->read_by_ss, i);
    }
    return a6xx_peek(m, f, reg, half);
}

static uint32_t relative_to(const a6xx_machine *m, a6xx_fiber *f, uint32_t offset)
{
    return offset + (uint32_t)util_sign_extend(a6xx_read_register(m, f, A6XX_A0, true, 0), 16);
}

static unsigned relative_register(const a6xx_machine *m, a6xx_fiber *f, uint32_t offset, bool half)
{
    uint32_t reg = relative_to(m, f, offset);
    if (reg >= UTIL_MIN(m->manifest->registers * (half ? 8 : 4), A6XX_GENERAL_REGISTERS))
        a6xx_fault(m, INTERP_STOP_ASTRAY, "a relative register is out of bounds");
    return reg;
}

uint32_t a6xx_read(const a6xx_machine *m, a6xx_fiber *f, unsigned source, unsigned lane,
                   bool is_float)
{
    a6xx_operand operand = m->inst->src[source];
    bool half = a6xx_is_half(operand);
    int slack = source == 2 && a6xx_is(m->inst->op, A6XX_LATE_ADDEND) ? A6XX_ADDEND_SLACK : 0;
    uint32_t place = operand.value + lane;
    switch (operand.kind) {
    case A6XX_IMMEDIATE: return half ? place & 0xffff : place;
    case A6XX_TABLE_FLOAT:
        return half ? a6xx_float_table[operand.value].half : a6xx_float_table[operand.value].full;
    case A6XX_RELATIVE_REGISTER:
        return a6xx_read_register(m, f, relative_register(m, f, place, half), half, slack);
    case A6XX_RELATIVE_CONST: place = relative_to(m, f, place) % A6XX_CONST_WORDS; break;
    case A6XX_CONST:
        if (place >= A6XX_CONST_WORDS || !util_bit_test(m->is_constant_set, place))
            a6xx_fault(m, INTERP_STOP_FAULT, "a constant that nothing has set");
        break;
    default: return a6xx_read_register(m, f, place, half, slack);
    }
    uint32_t word = m->constants[place];
    return !half ? word : is_float ? util_single_to_half(word, true) : word & 0xffff;
}

/* An instruction may overwrite its own sources, and the parts of a split one their destination. */
static bool follows_own_part(const a6xx_inst *inst)
{
    bool is_fine = inst->op == A6XX_DSXPP || inst->op == A6XX_DSYPP;
    return (a6xx_is(inst->op, A6XX_ONE_PIXEL) && inst->op != A6XX_SAMGP0) ||
           (is_fine && (inst->flags & A6XX_PROJECTED));
}

void a6xx_write(const a6xx_machine *m, a6xx_fiber *f, a6xx_operand dst, unsigned lane,
                uint32_t bits)
{
    unsigned op = m->inst->op, reg = dst.value + lane;
    bool half = a6xx_is_half(dst);
    if (a6xx_is_relative(dst))
        reg = relative_register(m, f, reg, half);
    if (dst.value == A6XX_NO_REGISTER)
        return;
    a6xx_poke(m, f, reg, half, bits);
    if (is_shared(reg)) {
        m->wave->shared_being_written |= 1u << shared_index(m, reg, half);
        return;
    }
    unsigned first = cell_of(m, reg, half);
    for (unsigned i = first; i < first + (half ? 1 : 2); i++) {
        if (!follows_own_part(m->inst)) {
            check_arrived(m, f, i);
            if (util_bit_test(f->was_unread, i))
                a6xx_fault(m, INTERP_STOP_FAULT,
                           "missing (ss): the register may not have been read yet");
        }
        if (a6xx_is_alu(op)) {
            f->cells[i].written[half] = f->slot + 1;
        } else {
            f->cells[i].written[0] = f->cells[i].written[1] = 0;
            util_bit_set(a6xx_is(op, A6XX_WAIT_SS) ? f->awaits_ss : f->awaits_sy, i);
        }
    }
}

void a6xx_synchronize(const a6xx_machine *m, a6xx_fiber *f)
{
    unsigned flags = m->inst->flags;
    if (flags & A6XX_SS) {
        memset(f->awaits_ss, 0, sizeof f->awaits_ss);
        memset(f->read_by_ss, 0, sizeof f->read_by_ss);
        m->wave->shared_awaits_ss = 0;
    }
    if (flags & A6XX_SY)
        memset(f->awaits_sy, 0, sizeof f->awaits_sy);
    if (flags & (A6XX_SS | A6XX_SY))
        memset(f->read_by_sy, 0, sizeof f->read_by_sy);
    for (size_t i = 0; i < UTIL_BITSET_WORDS(a6xx_num_cells(m->manifest)); i++)
        f->was_unread[i] = f->read_by_ss[i] | f->read_by_sy[i];

    /* Mesa does not carry this debt into another block. */
    f->owed_flags &= util_bit_test(m->is_target, (size_t)(m->inst - m->code)) ? 0 : ~flags;
    if (f->owed_flags && m->inst->op != A6XX_NOP)
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) or (sy) after a barrier or a fence");
}

void a6xx_set_constant(a6xx_machine *m, uint32_t place, uint32_t bits)
{
    if (place >= 4 * m->manifest->constlen)
        a6xx_fault(m, INTERP_STOP_FAULT, "a constant past those that the manifest asks for");
    m->constants[place] = bits;
    util_bit_set(m->is_constant_set, place);
}
