/* Constant folding of the operations that mix lanes. */
#include "opt/fold_constants.h"

/* Float arithmetic at one width that remembers whether any step was undefined. */
typedef struct machine {
    arith_float_status *status;
    unsigned bits;
    bool undefined;
} machine;

static uint64_t apply(machine *x, arith_op op, uint64_t a, uint64_t b)
{
    uint64_t result;
    x->undefined |= !arith_evaluate(x->status, op, x->bits, x->bits, (uint64_t[]){a, b}, &result);
    return result;
}

static uint64_t mul(machine *x, uint64_t a, uint64_t b)
{
    return apply(x, ARITH_FMUL, a, b);
}

static uint64_t sub(machine *x, uint64_t a, uint64_t b)
{
    return apply(x, ARITH_FSUB, a, b);
}

static uint64_t dot(machine *x, unsigned count, const uint64_t *a, unsigned stride,
                    const uint64_t *b)
{
    uint64_t sum = mul(x, a[0], b[0]);
    for (unsigned i = 1; i < count; i++)
        sum = apply(x, ARITH_FADD, sum, mul(x, a[i * stride], b[i]));
    return sum;
}

static unsigned size_of(const opt_constant *value)
{
    return value->rows * value->columns;
}

/* Each of the products is one of matrices, once a vector on the left is seen as a row. */
static bool multiply(machine *x, spv_op op, const opt_constant *in, opt_constant *result)
{
    bool left_is_row = op == OP_Dot || op == OP_VectorTimesMatrix;
    unsigned rows = left_is_row ? 1 : in[0].rows, inner = left_is_row ? in[0].rows : in[0].columns;
    unsigned columns = op == OP_OuterProduct ? in[1].rows : in[1].columns;
    if (size_of(&in[1]) != inner * columns || size_of(result) != rows * columns)
        return false;
    for (unsigned i = 0; i < rows * columns; i++)
        result->lanes[i] =
            dot(x, inner, in[0].lanes + i % rows, rows, in[1].lanes + i / rows * inner);
    return true;
}

/* Of the square made by the rows and the columns in two bit sets. At most four deep. */
static uint64_t determinant(machine *x, const opt_constant *matrix, unsigned rows, unsigned columns)
{
    const uint64_t *column =
        matrix->lanes + (unsigned)util_trailing_zeros32(columns) * matrix->rows;
    if (!(rows & (rows - 1)))
        return column[util_trailing_zeros32(rows)];
    uint64_t sum = 0;
    for (unsigned left = rows, term = 0; left; left &= left - 1, term++) {
        uint64_t product =
            mul(x, column[util_trailing_zeros32(left)],
                determinant(x, matrix, rows ^ (left & -left), columns & (columns - 1)));
        sum = term ? apply(x, term & 1 ? ARITH_FSUB : ARITH_FADD, sum, product) : product;
    }
    return sum;
}

static bool square_matrix_op(machine *x, spv_op op, const opt_constant *in, opt_constant *result)
{
    unsigned n = in->rows, all = (1u << n) - 1;
    if (n < 2 || n != in->columns || size_of(result) != (op == OP_GlslDeterminant ? 1 : n * n))
        return false;
    uint64_t whole = result->lanes[0] = determinant(x, in, all, all);
    for (unsigned i = 0; op == OP_GlslMatrixInverse && i < n * n; i++) {
        uint64_t minor = determinant(x, in, all ^ 1u << i / n, all ^ 1u << i % n);
        result->lanes[i] =
            apply(x, ARITH_FDIV, (i / n + i % n) & 1 ? sub(x, 0, minor) : minor, whole);
    }
    return op == OP_GlslDeterminant || arith_float_abs(x->bits, whole) != 0;
}

static uint64_t length(machine *x, unsigned count, const uint64_t *v)
{
    return apply(x, ARITH_FSQRT, dot(x, count, v, 1, v), 0);
}

static bool is_negative(const machine *x, uint64_t a)
{
    return arith_float_rank(x->bits, a) < 0;
}

static void refract(machine *x, const opt_constant *in, uint64_t *out)
{
    unsigned n = in[0].rows;
    uint64_t one = arith_float_one(x->bits), eta = in[2].lanes[0];
    uint64_t cosine = dot(x, n, in[1].lanes, 1, in[0].lanes);
    uint64_t k = sub(x, one, mul(x, mul(x, eta, eta), sub(x, one, mul(x, cosine, cosine))));
    memset(out, 0, n * sizeof *out);
    if (is_negative(x, k))
        return;
    uint64_t bend = apply(x, ARITH_FADD, mul(x, eta, cosine), apply(x, ARITH_FSQRT, k, 0));
    for (unsigned i = 0; i < n; i++)
        out[i] = sub(x, mul(x, eta, in[0].lanes[i]), mul(x, bend, in[1].lanes[i]));
}

static bool geometry(machine *x, spv_op op, unsigned count, const opt_constant *in,
                     opt_constant *result)
{
    unsigned n = in[0].rows;
    for (unsigned i = 1; i < (op == OP_GlslRefract ? 2 : count); i++) {
        if (in[i].rows != n)
            return false;
    }
    bool gives_scalar = op == OP_GlslLength || op == OP_GlslDistance;
    if (size_of(result) != (gives_scalar ? 1 : n) || (op == OP_GlslCross && n != 3))
        return false;
    const uint64_t *a = in[0].lanes, *b = in[1].lanes;
    uint64_t *out = result->lanes, factor;
    switch (op) {
    case OP_GlslLength: out[0] = length(x, n, a); break;
    case OP_GlslDistance:
        for (unsigned i = 0; i < n; i++)
            out[i] = sub(x, a[i], b[i]);
        out[0] = length(x, n, out);
        break;
    case OP_GlslCross:
        for (unsigned i = 0; i < 3; i++)
            out[i] = sub(x, mul(x, a[(i + 1) % 3], b[(i + 2) % 3]),
                         mul(x, b[(i + 1) % 3], a[(i + 2) % 3]));
        break;
    case OP_GlslNormalize:
        factor = length(x, n, a);
        for (unsigned i = 0; i < n; i++)
            out[i] = apply(x, ARITH_FDIV, a[i], factor);
        break;
    case OP_GlslFaceForward:
        factor = dot(x, n, in[2].lanes, 1, b);
        for (unsigned i = 0; i < n; i++)
            out[i] = is_negative(x, factor) ? a[i] : apply(x, ARITH_FNEG, a[i], 0);
        break;
    case OP_GlslReflect:
        factor = dot(x, n, b, 1, a);
        for (unsigned i = 0; i < n; i++)
            out[i] = sub(x, a[i], mul(x, apply(x, ARITH_FADD, factor, factor), b[i]));
        break;
    default: refract(x, in, out); break;
    }
    return true;
}

/* The first lane is the least significant. */
static bool recut(const opt_constant *from, opt_constant *to)
{
    if (from->rows * from->bits != size_of(to) * to->bits || from->columns != 1)
        return false;
    unsigned piece = UTIL_MIN(from->bits, to->bits);
    memset(to->lanes, 0, sizeof to->lanes);
    for (unsigned at = 0; at < from->rows * from->bits; at += piece) {
        uint64_t bits = from->lanes[at / from->bits] >> at % from->bits & util_mask(piece);
        to->lanes[at / to->bits] |= bits << at % to->bits;
    }
    return true;
}

static bool is_signed_packing(spv_op op)
{
    return op == OP_GlslPackSnorm4x8 || op == OP_GlslPackSnorm2x16 || op == OP_GlslUnpackSnorm4x8 ||
           op == OP_GlslUnpackSnorm2x16;
}

static uint64_t packing_scale(machine *x, spv_op op, unsigned bits)
{
    return arith_float_from_integer(x->status, 32, false, util_mask(bits - is_signed_packing(op)));
}

static bool pack(machine *x, spv_op op, const opt_constant *in, opt_constant *result)
{
    opt_constant fields = {.rows = in->rows, .columns = 1, .bits = 32 / in->rows};
    if (in->bits != 32 || (in->rows != 2 && in->rows != 4))
        return false;
    uint64_t one = arith_float_one(32),
             lowest = is_signed_packing(op) ? one | arith_sign_bit(32) : 0;
    for (unsigned i = 0; i < in->rows; i++) {
        uint64_t value = in->lanes[i], *field = &fields.lanes[i];
        if (op == OP_GlslPackHalf2x16) {
            x->undefined |= !arith_evaluate(x->status, ARITH_F2F, 16, 32, &value, field);
            continue;
        }
        value = apply(x, ARITH_FMIN, apply(x, ARITH_FMAX, value, lowest), one);
        value = apply(x, ARITH_FROUND, mul(x, value, packing_scale(x, op, fields.bits)), 0);
        x->undefined |= !arith_evaluate(x->status, ARITH_F2I, 32, 32, &value, field);
    }
    return recut(&fields, result);
}

static bool unpack(machine *x, spv_op op, const opt_constant *in, opt_constant *result)
{
    opt_constant fields = {.rows = result->rows, .columns = 1, .bits = 32 / result->rows};
    if (result->bits != 32 || (size_of(result) != 2 && size_of(result) != 4) || !recut(in, &fields))
        return false;
    bool is_half = op == OP_GlslUnpackHalf2x16;
    arith_op widen = is_half ? ARITH_F2F : is_signed_packing(op) ? ARITH_I2F : ARITH_U2F;
    if (is_half && fields.bits != 16)
        return false;
    for (unsigned i = 0; i < result->rows; i++) {
        uint64_t *lane = &result->lanes[i];
        x->undefined |= !arith_evaluate(x->status, widen, 32, fields.bits, &fields.lanes[i], lane);
        if (!is_half)
            *lane =
                apply(x, ARITH_FMAX, apply(x, ARITH_FDIV, *lane, packing_scale(x, op, fields.bits)),
                      arith_float_one(32) | arith_sign_bit(32));
    }
    return true;
}

static bool quantize(machine *x, const opt_constant *in, opt_constant *result)
{
    if (in->bits != 32 || size_of(result) != in->rows)
        return false;
    for (unsigned i = 0; i < in->rows; i++) {
        /* SPIR-V itself says what becomes of a half's denormals here, whatever the modes. */
        uint64_t half = arith_float_convert(&(arith_float_status){0}, 16, 32, in->lanes[i]);
        if (arith_float_is_denormal(16, half))
            half &= arith_sign_bit(16);
        result->lanes[i] = arith_float_convert(x->status, 32, 16, half);
    }
    return true;
}

static bool evaluate_floats(machine *x, spv_op op, unsigned count, const opt_constant *in,
                            opt_constant *result)
{
    if (x->bits != 16 && x->bits != 32 && x->bits != 64)
        return false;
    for (unsigned i = 0; i < count; i++) {
        if (in[i].bits != x->bits)
            return false;
    }
    if (op >= OP_GlslPackSnorm4x8 && op <= OP_GlslPackHalf2x16)
        return pack(x, op, in, result);
    if (op >= OP_GlslUnpackSnorm2x16 && op <= OP_GlslUnpackUnorm4x8)
        return unpack(x, op, in, result);
    if (op >= OP_GlslLength && op <= OP_GlslRefract)
        return geometry(x, op, count, in, result);
    if (op == OP_GlslDeterminant || op == OP_GlslMatrixInverse)
        return square_matrix_op(x, op, in, result);
    if (op >= OP_VectorTimesMatrix && op <= OP_Dot)
        return multiply(x, op, in, result);
    return op == OP_QuantizeToF16 && quantize(x, in, result);
}

bool opt_evaluate_vector_op(arith_float_status *status, spv_op op, unsigned count,
                            const opt_constant *in, opt_constant *result)
{
    if (count != spv_ops[op].leading_ids)
        return false;
    if (op == OP_Bitcast || op == OP_GlslPackDouble2x32 || op == OP_GlslUnpackDouble2x32)
        return recut(in, result);
    if (op == OP_Any || op == OP_All) {
        unsigned set = 0;
        for (unsigned i = 0; i < in->rows; i++)
            set += in->lanes[i] != 0;
        result->lanes[0] = op == OP_Any ? set > 0 : set == in->rows;
        return size_of(result) == 1;
    }
    if (op == OP_Transpose) {
        for (unsigned i = 0; i < size_of(in); i++)
            result->lanes[i % in->rows * in->columns + i / in->rows] = in->lanes[i];
        return size_of(result) == size_of(in);
    }
    machine x = {status, in->bits, false};
    if (!evaluate_floats(&x, op, count, in, result) || x.undefined)
        return false;
    /* A GPU may add in another order. The width of a packed half has modes of its own. */
    status->approximate |= status->inexact;
    return !(status->denormal && (op == OP_GlslPackHalf2x16 || op == OP_GlslUnpackHalf2x16));
}
