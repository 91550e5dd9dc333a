/* A scalar at run time: its bits, and how far another correct implementation may differ. */
#ifndef HONE_INTERP_CELL_H
#define HONE_INTERP_CELL_H

#include "util/bitset.h"

#include <math.h>

#define INTERP_INLINE static inline __attribute__((always_inline))

/* Cells have no type, so a bitcast or a trip through memory keeps the doubt. */
typedef struct interp_cell {
    uint64_t bits; /* zero-extended */
    union {
        struct {
            /* A bound on the distance to the value as a float. With its sign set, the value is
             * exact but for a zero's sign or a NaN's payload, and the size is that of the terms
             * that cancelled in it. */
            float error;
            uint32_t unknown; /* bits that may be anything; all 64 if any, for a 64-bit value */
        };
        uint64_t doubt; /* 0 if the bits are certain */
    };
} interp_cell;

double interp_half_value(uint16_t bits);
uint16_t interp_half_bits(double value);
uint64_t interp_doubtful_bits(interp_cell cell, unsigned width);

INTERP_INLINE double interp_float_value(uint64_t bits, unsigned width)
{
    if (width == 32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    if (width == 16)
        return interp_half_value((uint16_t)bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to the nearest. */
INTERP_INLINE uint64_t interp_float_bits(double value, unsigned width)
{
    if (width == 32) {
        uint32_t bits;
        memcpy(&bits, &(float){(float)value}, sizeof bits);
        return bits;
    }
    if (width == 16)
        return interp_half_bits(value);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

INTERP_INLINE interp_cell cell_sure(uint64_t bits)
{
    return (interp_cell){.bits = bits, .doubt = 0};
}

INTERP_INLINE interp_cell cell_with_unknown(uint64_t bits, uint64_t unknown, unsigned width)
{
    uint64_t mask = util_mask(width);
    interp_cell cell = cell_sure(bits & mask);
    cell.unknown = width == 64 && unknown ? UINT32_MAX : (uint32_t)(unknown & mask);
    return cell;
}

INTERP_INLINE interp_cell cell_undefined(void)
{
    return cell_with_unknown(0, UINT64_MAX, 64);
}

INTERP_INLINE double cell_error(interp_cell cell)
{
    return cell.error > 0 ? cell.error : 0;
}

/* The bits that are open when the cell is read as an integer. */
INTERP_INLINE uint64_t cell_unknown(interp_cell cell, unsigned width)
{
    return cell.doubt ? interp_doubtful_bits(cell, width) : 0;
}

#endif
