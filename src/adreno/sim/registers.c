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
    a6xx_print(m->gpu, m->inst, index, &text);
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

/* Likewise. */
static unsigned shared_cell(unsigned reg, bool half)
{
    return (reg - A6XX_FIRST_SHARED) * (half ? 1 : 2);
}

static uint64_t shared_mask(unsigned reg, bool half)
{
    return (uint64_t)(half ? 1 : 3) << shared_cell(reg, half);
}

uint32_t a6xx_peek(const a6xx_machine *m, const a6xx_fiber *f, unsigned reg, bool half)
{
    if (is_shared(reg)) {
        const uint16_t *bits = &m->wave->shared[shared_cell(reg, half)];
        return half ? bits[0] : bits[0] | (uint32_t)bits[1] << 16;
    }
    const a6xx_cell *cell = &f->cells[cell_of(m, reg, half)];
    return half ? cell->bits : cell[0].bits | (uint32_t)cell[1].bits << 16;
}

void a6xx_poke(const a6xx_machine *m, a6xx_fiber *f, unsigned reg, bool half, uint32_t bits)
{
    if (is_shared(reg)) {
        for (unsigned i = 0; i < (half ? 1 : 2); i++)
            m->wave->shared[shared_cell(reg, half) + i] = (uint16_t)(bits >> 16 * i);
        return;
    }
    a6xx_cell *cell = &f->cells[cell_of(m, reg, half)];
    cell[0].bits = (uint16_t)bits;
    if (!half)
        cell[1].bits = (uint16_t)(bits >> 16);
}

/* The scalar ALU has its own results at once, if it reads them at the size that it wrote. */
static void check_shared_arrived(const a6xx_machine *m, unsigned reg, bool half)
{
    const a6xx_shared_account *account = &m->wave->in_flight;
    uint64_t due = account->awaits_ss | account->from_scalar_alu[!half] |
                   (m->on_scalar_alu ? 0 : account->from_scalar_alu[half]);
    if (due & shared_mask(reg, half))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) after a write of a shared register");
    if (account->awaits_sy & shared_mask(reg, half))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (sy) after a load of a shared register");
}

static uint32_t read_shared(const a6xx_machine *m, const a6xx_fiber *f, unsigned reg, bool half)
{
    a6xx_shared_account *starting = &m->wave->starting;
    check_shared_arrived(m, reg, half);
    if (m->on_scalar_alu)
        starting->read_by_scalar_alu |= shared_mask(reg, half);
    else if (a6xx_is(m->inst->op, A6XX_WAIT_SY))
        starting->read_by_sy |= shared_mask(reg, half);
    else if (a6xx_category(m->inst->op) >= 4)
        starting->read_by_ss |= shared_mask(reg, half);
    return a6xx_peek(m, f, reg, half);
}

static void note_shared_write(const a6xx_machine *m, unsigned reg, bool half)
{
    const a6xx_shared_account *account = &m->wave->in_flight;
    a6xx_shared_account *starting = &m->wave->starting;
    check_shared_arrived(m, reg, half);
    uint64_t unread = account->read_by_ss | account->read_by_sy |
                      (m->on_scalar_alu ? 0 : account->read_by_scalar_alu);
    if (unread & shared_mask(reg, half))
        a6xx_fault(m, INTERP_STOP_FAULT,
                   "missing (ss): the shared register may not have been read yet");
    if (m->on_scalar_alu)
        starting->from_scalar_alu[half] |= shared_mask(reg, half);
    else if (a6xx_is(m->inst->op, A6XX_WAIT_SY))
        starting->awaits_sy |= shared_mask(reg, half);
    else
        starting->awaits_ss |= shared_mask(reg, half);
}

/* An early preamble runs before any wave has its registers (ir3_legalize.c). */
static void check_has_registers(const a6xx_machine *m, unsigned reg, bool writes)
{
    bool is_per_wave = is_special(reg) && (!writes || (m->inst->flags & A6XX_PER_WAVE));
    if (m->in_preamble && m->manifest->early_preamble && !is_per_wave && reg != A6XX_A0)
        a6xx_fault(m, INTERP_STOP_FAULT, "an early preamble uses an invocation's own register");
    if (m->on_scalar_alu && !is_special(reg))
        a6xx_fault(m, INTERP_STOP_FAULT, "the scalar ALU reads an invocation's own register");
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
    if (is_shared(reg))
        return read_shared(m, f, reg, half);
    check_has_registers(m, reg, false);
    unsigned op = m->inst->op, first = cell_of(m, reg, half);
    int delay = a6xx_is_alu(op) && !is_special(reg) ? m->gpu->alu_delay : m->gpu->other_delay;
    for (unsigned i = first; i < first + (half ? 1 : 2); i++) {
        const int64_t *written = f->cells[i].written;
        check_arrived(m, f, i);
        if (op != A6XX_END && (f->slot + slack < written[half] + delay ||
                               f->slot + slack < written[!half] + m->gpu->other_delay))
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

static void check_constant_arrived(const a6xx_machine *m, uint32_t place)
{
    if (util_bit_test(m->is_constant_due[0], place))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) after a write of a constant");
    if (util_bit_test(m->is_constant_due[1], place))
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (sy) after a load of a constant");
}

uint32_t a6xx_read(const a6xx_machine *m, a6xx_fiber *f, unsigned source, unsigned lane,
                   bool is_float)
{
    a6xx_operand operand = a6xx_source_lane(m, source, lane);
    bool half = a6xx_is_half(operand);
    int slack = source == 2 && a6xx_is(m->inst->op, A6XX_LATE_ADDEND) ? m->gpu->addend_slack : 0;
    uint32_t place = operand.value;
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
    if (m->in_preamble)
        check_constant_arrived(m, place);
    uint32_t word = m->constants[place];
    return !half ? word : is_float ? util_single_to_half(word, true) : word & 0xffff;
}

uint32_t a6xx_read_other(const a6xx_machine *m, const a6xx_fiber *other, unsigned source,
                         unsigned lane)
{
    a6xx_operand operand = a6xx_source_lane(m, source, lane);
    /* A constant is the same for all, and reading one changes no fiber. */
    return operand.kind == A6XX_REGISTER ? a6xx_peek(m, other, operand.value, a6xx_is_half(operand))
                                         : a6xx_read(m, m->wave->active[0], source, lane, true);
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
        note_shared_write(m, reg, half);
        return;
    }
    check_has_registers(m, reg, true);
    f->holds_address |= reg == A6XX_A0;
    /* What mova.u writes outside an early preamble takes the usual delay (ir3_legalize.c). */
    bool is_per_wave =
        m->on_scalar_alu || (reg == A6XX_A1 && m->in_preamble && m->manifest->early_preamble);
    unsigned first = cell_of(m, reg, half);
    for (unsigned i = first; i < first + (half ? 1 : 2); i++) {
        if (!follows_own_part(m->inst)) {
            check_arrived(m, f, i);
            if (util_bit_test(f->was_unread, i))
                a6xx_fault(m, INTERP_STOP_FAULT,
                           "missing (ss): the register may not have been read yet");
        }
        if (a6xx_is_alu(op) && !is_per_wave) {
            f->cells[i].written[half] = f->slot + 1;
        } else {
            f->cells[i].written[0] = f->cells[i].written[1] = 0;
            util_bit_set(a6xx_is(op, A6XX_WAIT_SY) ? f->awaits_sy : f->awaits_ss, i);
        }
    }
}

void a6xx_synchronize(const a6xx_machine *m, a6xx_fiber *f)
{
    unsigned flags = m->inst->flags;
    if (flags & A6XX_SS) {
        memset(f->awaits_ss, 0, sizeof f->awaits_ss);
        memset(f->read_by_ss, 0, sizeof f->read_by_ss);
    }
    if (flags & A6XX_SY)
        memset(f->awaits_sy, 0, sizeof f->awaits_sy);
    if (flags & (A6XX_SS | A6XX_SY))
        memset(f->read_by_sy, 0, sizeof f->read_by_sy);
    for (size_t i = 0; i < UTIL_BITSET_WORDS(a6xx_num_cells(m->manifest)); i++)
        f->was_unread[i] = f->read_by_ss[i] | f->read_by_sy[i];

    /* Mesa does not carry this debt into another block. */
    f->owed_flags &= util_bit_test(m->is_target, (size_t)(m->inst - m->code)) ? 0 : ~flags;
    if (f->owed_flags && m->inst->op != A6XX_NOP && m->inst->op != A6XX_ALIAS_TEX)
        a6xx_fault(m, INTERP_STOP_FAULT, "missing (ss) or (sy) after a barrier or a fence");
    f->holds_address &= !(flags & A6XX_UL);
}

void a6xx_synchronize_wave(a6xx_machine *m)
{
    a6xx_shared_account *account = &m->wave->in_flight;
    if (m->inst->flags & A6XX_SS)
        *account = (a6xx_shared_account){.awaits_sy = account->awaits_sy};
    if (m->inst->flags & A6XX_SY)
        account->awaits_sy = account->read_by_sy = 0;
    for (unsigned i = 0; i < 2 && m->in_preamble; i++) {
        if (m->inst->flags & (i ? A6XX_SY : A6XX_SS))
            memset(m->is_constant_due[i], 0, sizeof m->is_constant_due[i]);
    }
}

void a6xx_settle_wave(a6xx_wave *wave)
{
    a6xx_shared_account *account = &wave->in_flight, started = wave->starting;
    account->awaits_ss |= started.awaits_ss;
    account->awaits_sy |= started.awaits_sy;
    account->read_by_ss |= started.read_by_ss;
    account->read_by_sy |= started.read_by_sy;
    account->read_by_scalar_alu |= started.read_by_scalar_alu;
    for (unsigned half = 0; half < 2; half++)
        account->from_scalar_alu[half] |= started.from_scalar_alu[half];
    wave->starting = (a6xx_shared_account){0};
}

void a6xx_set_constant(a6xx_machine *m, uint32_t place, uint32_t bits)
{
    if (place >= 4 * m->manifest->constlen)
        a6xx_fault(m, INTERP_STOP_FAULT, "a constant past those that the manifest asks for");
    m->constants[place] = bits;
    util_bit_set(m->is_constant_set, place);
    if (m->in_preamble)
        util_bit_set(m->is_constant_due[m->inst->op == A6XX_LDC_K], place);
}
