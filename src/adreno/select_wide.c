/* Atomics of 64 bits. The hardware only exchanges, so the others compare and exchange until they
 * find what they expected, as in Mesa's output. Each value is a low and a high word. */
#include "adreno/select.h"
#include "lower/build.h"

/* `words` are the new value and then any expected one. Returns the first word of what was there. */
static a6xx_operand exchange(a6xx_selector *sel, const lower_inst *inst, const a6xx_operand *words)
{
    bool compares = inst->mem.atomic != LOWER_ATOMIC_EXCHANGE;
    a6xx_node *node = a6xx_access_words(sel, inst, LOWER_ATOMIC, 0, words, compares ? 4 : 2);
    a6xx_inst_of(node)->mode = compares ? A6XX_ATOMIC_CMPXCHG : A6XX_ATOMIC_XCHG;
    a6xx_inst_of(node)->size = 1;
    return a6xx_define(sel->s, node, 2, false);
}

static a6xx_operand is_less(a6xx_shader *s, const a6xx_operand *a, const a6xx_operand *b,
                            bool is_signed)
{
    a6xx_operand by_low = a6xx_compare(s, A6XX_CMPS_U, A6XX_LT, a[0], b[0], false);
    a6xx_operand ties = a6xx_compare(s, A6XX_CMPS_U, A6XX_EQ, a[1], b[1], false);
    a6xx_operand by_high =
        a6xx_compare(s, is_signed ? A6XX_CMPS_S : A6XX_CMPS_U, A6XX_LT, a[1], b[1], false);
    return a6xx_alu(s, A6XX_SEL_B32, by_low, ties, by_high);
}

static void combine(a6xx_selector *sel, lower_atomic atomic, const a6xx_operand *old,
                    const a6xx_operand *data, a6xx_operand *result)
{
    static const uint8_t by_words[] = {[LOWER_ATOMIC_ADD] = A6XX_ADD_U,
                                       [LOWER_ATOMIC_AND] = A6XX_AND_B,
                                       [LOWER_ATOMIC_OR] = A6XX_OR_B,
                                       [LOWER_ATOMIC_XOR] = A6XX_XOR_B};
    a6xx_shader *s = sel->s;
    if (atomic >= LOWER_ATOMIC_IMIN && atomic <= LOWER_ATOMIC_UMAX) {
        bool is_min = atomic == LOWER_ATOMIC_IMIN || atomic == LOWER_ATOMIC_UMIN;
        a6xx_operand stays =
            is_less(s, is_min ? old : data, is_min ? data : old, atomic <= LOWER_ATOMIC_IMAX);
        for (unsigned i = 0; i < 2; i++)
            result[i] = a6xx_alu(s, A6XX_SEL_B32, old[i], stays, data[i]);
        return;
    }
    for (unsigned i = 0; i < 2; i++)
        result[i] = a6xx_shared_alu(sel, by_words[atomic], old[i], data[i]);
    if (atomic == LOWER_ATOMIC_ADD)
        result[1] =
            a6xx_shared_alu(sel, A6XX_ADD_U, result[1],
                            a6xx_compare(s, A6XX_CMPS_U, A6XX_LT, result[0], old[0], false));
}

static void read_words(a6xx_selector *sel, lower_src src, a6xx_operand *words)
{
    for (unsigned i = 0; i < 2; i++)
        words[i] = a6xx_source(sel, lower_lane(src, i));
}

/* The first try expects zero, and so serves as the load. */
static a6xx_operand retry(a6xx_selector *sel, const lower_inst *inst, const a6xx_operand *data)
{
    a6xx_shader *s = sel->s;
    a6xx_operand zero = a6xx_immediate(0, false), words[4], differences[2];
    a6xx_block *header = a6xx_fall_through(sel);
    for (unsigned i = 0; i < 2; i++)
        words[2 + i] = a6xx_new_phi(s, zero, zero)->dst;
    combine(sel, inst->mem.atomic, words + 2, data, words);
    a6xx_operand found = exchange(sel, inst, words);
    for (unsigned i = 0; i < 2; i++) {
        header->phis.data[i]->srcs[1] = scalar_lane(found, i);
        differences[i] = a6xx_shared_alu(sel, A6XX_XOR_B, scalar_lane(found, i), words[2 + i]);
    }
    a6xx_operand differs = a6xx_shared_alu(sel, A6XX_OR_B, differences[0], differences[1]);
    a6xx_close_loop(sel, a6xx_branch_away(sel, A6XX_BR, a6xx_test(s, A6XX_NE, differs, zero)),
                    header);
    sel->retries_atomics = true;
    return found;
}

void a6xx_select_wide_atomic(a6xx_selector *sel, const lower_inst *inst)
{
    if (inst->mem.space == LOWER_SHARED) /* tu_device.cc */
        a6xx_refuse(sel, "64-bit atomics on workgroup memory");
    a6xx_operand words[4];
    bool compares = inst->mem.atomic == LOWER_ATOMIC_COMPARE_EXCHANGE;
    read_words(sel, inst->src[LOWER_MEM_DATA], words);
    if (compares)
        read_words(sel, inst->src[LOWER_MEM_COMPARE], words + 2);
    bool is_native = compares || inst->mem.atomic == LOWER_ATOMIC_EXCHANGE;
    a6xx_set_results(sel, inst, (is_native ? exchange : retry)(sel, inst, words), 2);
}
