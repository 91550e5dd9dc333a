/* Conversions, bitcasts that change the count of lanes, and packing. */
#include "interp/program.h"

static interp_cell float_to_integer(interp_real x, unsigned width, bool is_signed)
{
    interp_real whole = real_monotone(trunc, x);
    double end = ldexp(1, (int)width - is_signed);
    if (!(whole.value >= (is_signed ? -end : 0) && whole.value < end))
        return cell_with_unknown(0, UINT64_MAX, width);
    uint64_t bits = is_signed ? (uint64_t)(int64_t)whole.value : (uint64_t)whole.value;
    return cell_with_unknown(bits, whole.error == 0 ? 0 : UINT64_MAX, width);
}

/* The direction of rounding is the implementation's, unless the value fits. */
static interp_real narrow(interp_real x, interp_format f)
{
    bool fits = x.error == 0 && (f.width == 64 || real_fits(x.value, f));
    if (isinf(x.value) && !real_is_unknown(x))
        return real_exact(x.value);
    return real_round(x, fits || !isfinite(x.value) ? 0 : fabs(x.value), f);
}

static interp_cell integer_to_float(interp_cell cell, const interp_op *op)
{
    interp_format f = op->format;
    bool is_negative =
        op->code == OP_ConvertSToF && util_sign_extend(cell.bits, op->from.width) < 0;
    uint64_t size = is_negative ? -cell.bits & util_mask(op->from.width) : cell.bits;
    bool is_long = size >> 53;
    if (is_long && (f.width < 64 || (f.mode & REAL_TO_ZERO))) {
        /* Cut to what a double holds. A sticky last bit keeps the second rounding right. */
        uint64_t lost = util_mask(11 - __builtin_clzll(size));
        size = (size & ~lost) | (f.width < 64 && (size & lost) ? lost + 1 : 0);
    }
    interp_real x = {is_negative ? -(double)size : (double)size, 0};
    if (cell_unknown(cell, op->from.width))
        x.error = INFINITY;
    else if (is_long && (f.mode & REAL_BOUNDS))
        x.error = (double)size * DBL_EPSILON;
    f.mode |= REAL_SIGNED_ZERO;
    return real_cell(narrow(x, f), f);
}

static interp_cell quantize(interp_real x, interp_format f)
{
    interp_format half = {16, (f.mode & ~REAL_TO_ZERO) | REAL_FLUSH};
    interp_real y = narrow(x, half);
    if (y.value == 0 && x.value != 0)
        f.mode &= ~REAL_SIGNED_ZERO;
    return real_cell(y, f);
}

static interp_cell convert_lane(interp_cell cell, const interp_op *op)
{
    interp_format f = op->format;
    if (op->code == OP_ConvertSToF || op->code == OP_ConvertUToF)
        return integer_to_float(cell, op);
    interp_real x = real_of(cell, op->from);
    if (op->code == OP_ConvertFToS || op->code == OP_ConvertFToU)
        return float_to_integer(x, f.width, op->code == OP_ConvertFToS);
    if (signbit(cell.error))
        f.mode &= ~REAL_SIGNED_ZERO;
    return op->code == OP_QuantizeToF16 ? quantize(x, f) : real_cell(narrow(x, f), f);
}

void interp_do_convert(interp_thread *t, const interp_op *op)
{
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = convert_lane(interp_lane(t, op, 0, i), op);
}

void interp_do_bitcast(interp_thread *t, const interp_op *op)
{
    unsigned to = op->format.width, from = op->from.width, piece = UTIL_MIN(to, from);
    for (uint32_t i = 0; i < op->count; i++) {
        uint64_t bits = 0, unknown = 0;
        for (unsigned at = 0; at < to; at += piece) {
            unsigned position = i * to + at, shift = position % from;
            interp_cell cell = t->cells[op->args[0] + position / from];
            bits |= (cell.bits >> shift & util_mask(piece)) << at;
            unknown |= (cell_unknown(cell, from) >> shift & util_mask(piece)) << at;
        }
        t->cells[op->dst + i] = cell_with_unknown(bits, unknown, to);
    }
}

static interp_cell pack_lane(spv_op code, interp_real x, unsigned width, interp_format f)
{
    if (code == OP_GlslPackHalf2x16) {
        interp_format half = {16, f.mode & (REAL_BOUNDS | REAL_IEEE)};
        return real_cell(narrow(x, half), half);
    }
    bool is_signed = code == OP_GlslPackSnorm4x8 || code == OP_GlslPackSnorm2x16;
    bool is_open = isnan(x.value);
    x = real_min(real_max(x, real_exact(-is_signed)), real_exact(1));
    x = real_multiply(x, real_exact((double)util_mask(width - is_signed)), f);
    interp_real steps = real_monotone(rint, x);
    if (is_open || real_is_unknown(steps))
        return cell_undefined();
    steps.error += (f.mode & REAL_BOUNDS) && fabs(x.value - steps.value) == 0.5;
    return cell_with_unknown((uint64_t)(int64_t)steps.value, steps.error ? UINT64_MAX : 0, width);
}

void interp_do_pack(interp_thread *t, const interp_op *op)
{
    unsigned lanes = op->number > 2 ? 4 : 2, width = 32 / lanes;
    uint64_t bits = 0, unknown = 0;
    for (unsigned i = 0; i < lanes; i++) {
        interp_real x = real_of(t->cells[op->args[0] + i], op->from);
        interp_cell lane = pack_lane(op->code, x, width, op->from);
        bits |= lane.bits << i * width;
        unknown |= cell_unknown(lane, width) << i * width;
    }
    t->cells[op->dst] = cell_with_unknown(bits, unknown, 32);
}

void interp_do_unpack(interp_thread *t, const interp_op *op)
{
    interp_format f = op->format;
    unsigned width = op->count > 2 ? 8 : 16;
    bool is_signed = op->code == OP_GlslUnpackSnorm4x8 || op->code == OP_GlslUnpackSnorm2x16;
    interp_cell packed = t->cells[op->args[0]];
    for (uint32_t i = 0; i < op->count && i < 4; i++) {
        interp_cell lane = cell_with_unknown(packed.bits >> i * width,
                                             cell_unknown(packed, 32) >> i * width, width);
        interp_real x = {is_signed ? (double)util_sign_extend(lane.bits, width) : (double)lane.bits,
                         lane.unknown ? INFINITY : 0};
        if (op->code == OP_GlslUnpackHalf2x16)
            x = real_of(lane, (interp_format){16, f.mode & (REAL_BOUNDS | REAL_IEEE)});
        else
            x = real_max(real_divide(x, real_exact((double)util_mask(width - is_signed)), f),
                         real_exact(-1));
        t->cells[op->dst + i] = real_cell(x, f);
    }
}
