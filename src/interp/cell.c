/* Half floats, and turning a float's error into open bits. */
#include "interp/cell.h"

double interp_half_value(uint16_t bits)
{
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31  ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? fraction * 0x1p-24
                                  : (double)((uint64_t)(fraction + 1024) << exponent) * 0x1p-25;
    return bits >> 15 ? -size : size;
}

uint16_t interp_half_bits(double value)
{
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return sign | (isnan(value) ? 0x7e00 : 0x7c00);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    /* A fraction that rounds up to 2 carries into the exponent. */
    return sign | (((exponent + 14) << 10) + (unsigned)rint(ldexp(size, 10 - exponent)));
}

uint64_t interp_doubtful_bits(interp_cell cell, unsigned width)
{
    uint64_t all = util_mask(width);
    if (cell.unknown)
        return width == 64 ? all : cell.unknown & all;
    if (width < 16)
        return all;
    double value = interp_float_value(cell.bits, width);
    if (cell.error <= 0)
        return value == 0 ? all - (all >> 1) : isnan(value) ? all : 0;
    uint64_t changed =
        interp_float_bits(value - cell.error, width) ^ interp_float_bits(value + cell.error, width);
    return changed ? UINT64_MAX >> __builtin_clzll(changed) : 0;
}
