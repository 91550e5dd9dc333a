/* Fields of 8 and 16 bits in buffers. The Adreno 630 reaches buffers only by whole words: Mesa sets
 * storage_16bit from the 650 on (freedreno_devices.py). The driver must round a descriptor's size
 * up to a word.
 *
 * A load takes the word around the field. A store of part of a word clears and sets its bits with
 * two atomics, as other invocations may own the rest. */
#include "adreno/select.h"

/* Lanes that are known to lie in one run of words. */
typedef struct run {
    unsigned first, count;
    uint32_t extra;     /* bytes from the access's start to the run's */
    a6xx_operand shift; /* of the first lane within its word, in bits */
} run;

/* One run holds all the lanes, unless only the running shader knows how they fall into words. */
static run run_at(a6xx_selector *sel, const lower_inst *inst, unsigned lane, unsigned lanes)
{
    uint32_t extra = lane * inst->mem.bits / 8;
    a6xx_operand shift =
        a6xx_with_constant(sel, A6XX_SHL_B, a6xx_byte_in_word(sel, inst, extra), 3);
    return (run){lane, shift.kind == A6XX_IMMEDIATE ? lanes - lane : 1, extra, shift};
}

/* The bit at which a lane starts, from the start of the run's first word or else of the lane. */
static unsigned position_of(const lower_inst *inst, run r, unsigned lane)
{
    return (r.shift.kind == A6XX_IMMEDIATE ? r.shift.value : 0) + lane * inst->mem.bits;
}

static a6xx_operand shifted(a6xx_selector *sel, a6xx_op op, a6xx_operand value, run r,
                            unsigned position)
{
    return r.shift.kind == A6XX_IMMEDIATE ? a6xx_with_constant(sel, op, value, position % 32)
                                          : a6xx_shared_alu(sel, op, value, r.shift);
}

static void load_run(a6xx_selector *sel, const lower_inst *inst, run r)
{
    unsigned words = position_of(inst, r, r.count - 1) / 32 + 1;
    a6xx_operand loaded[4];
    a6xx_load_words(sel, inst, r.extra, words, loaded);
    for (unsigned lane = 0; lane < r.count; lane++) {
        unsigned position = position_of(inst, r, lane);
        a6xx_operand field = shifted(sel, A6XX_SHR_B, loaded[position / 32], r, position);
        if (inst->mem.bits == 8 && position % 32 != 24)
            field = a6xx_with_constant(sel, A6XX_AND_B, field, 255);
        sel->lanes[inst->index][r.first + lane] =
            a6xx_shared_convert(sel, A6XX_U32, A6XX_U16, field);
    }
}

static void store_word(a6xx_selector *sel, const lower_inst *inst, uint32_t extra,
                       a6xx_operand bits, a6xx_operand mask)
{
    if (mask.kind == A6XX_IMMEDIATE && mask.value == UINT32_MAX) {
        a6xx_inst_of(a6xx_access_words(sel, inst, LOWER_STORE, extra, &bits, 1))->size = 1;
        return;
    }
    /* Someone who watches the field would see it cleared. */
    if (inst->flags & LOWER_VOLATILE)
        a6xx_refuse(sel, "8- and 16-bit stores to coherent or volatile buffers");
    a6xx_operand kept = mask.kind == A6XX_IMMEDIATE
                            ? a6xx_immediate(~mask.value, false)
                            : a6xx_shared_alu(sel, A6XX_NOT_B, mask, A6XX_NOTHING);
    a6xx_set_atomic(sel->s, a6xx_access_words(sel, inst, LOWER_ATOMIC, extra, &kept, 1),
                    LOWER_ATOMIC_AND);
    if (bits.kind != A6XX_IMMEDIATE || bits.value)
        a6xx_set_atomic(sel->s, a6xx_access_words(sel, inst, LOWER_ATOMIC, extra, &bits, 1),
                        LOWER_ATOMIC_OR);
}

static a6xx_operand field_to_store(a6xx_selector *sel, const lower_inst *inst, unsigned lane)
{
    a6xx_operand field = a6xx_lane_source(sel, inst->src[LOWER_MEM_DATA], lane);
    if (field.kind == A6XX_NONE)
        return a6xx_immediate(0, false);
    field = a6xx_widen(sel, field, LOWER_TYPE_UINT);
    return inst->mem.bits == 8 ? a6xx_with_constant(sel, A6XX_AND_B, field, 255) : field;
}

static a6xx_operand joined(a6xx_selector *sel, a6xx_operand a, a6xx_operand b)
{
    if (a.kind != A6XX_IMMEDIATE)
        return a6xx_shared_alu(sel, A6XX_OR_B, a, b);
    return a6xx_with_constant(sel, A6XX_OR_B, b, a.value);
}

static void store_run(a6xx_selector *sel, const lower_inst *inst, run r)
{
    a6xx_operand ones = a6xx_immediate((uint32_t)util_mask(inst->mem.bits), false);
    for (unsigned lane = 0; lane < r.count;) {
        unsigned word = position_of(inst, r, lane) / 32;
        a6xx_operand bits = a6xx_immediate(0, false), mask = bits;
        for (; lane < r.count && position_of(inst, r, lane) / 32 == word; lane++) {
            unsigned position = position_of(inst, r, lane);
            a6xx_operand field = field_to_store(sel, inst, r.first + lane);
            bits = joined(sel, bits, shifted(sel, A6XX_SHL_B, field, r, position));
            mask = joined(sel, mask, shifted(sel, A6XX_SHL_B, ones, r, position));
        }
        store_word(sel, inst, r.extra + 4 * word, bits, mask);
    }
}

void a6xx_select_narrow(a6xx_selector *sel, const lower_inst *inst)
{
    unsigned lanes = inst->op == LOWER_LOAD ? inst->lanes : inst->src[LOWER_MEM_DATA].lanes;
    for (unsigned lane = 0; lane < lanes;) {
        run r = run_at(sel, inst, lane, lanes);
        if (inst->op == LOWER_LOAD)
            load_run(sel, inst, r);
        else
            store_run(sel, inst, r);
        lane += r.count;
    }
}
