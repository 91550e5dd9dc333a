/* Operations on whole vectors and matrices, by the formulas that define them. Sums run from the
 * first lane to the last, with each step rounded. */
#include "interp/program.h"

typedef interp_real vector[IR_MAX_LANES];

/* The order within these operations is never fixed. */
static interp_format any_order(interp_format f)
{
    f.mode &= ~REAL_STRICT;
    return f;
}

static void load(const interp_thread *t, uint32_t cell, unsigned count, interp_format f, vector v)
{
    for (unsigned i = 0; i < count; i++)
        v[i] = real_of(t->cells[cell + i], f);
}

static void store(interp_thread *t, const interp_op *op, const vector v)
{
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = real_cell(v[i], op->format);
}

static interp_real times(interp_real a, interp_real b, interp_format f)
{
    return real_multiply(a, b, f);
}

static interp_real minus(interp_real a, interp_real b, interp_format f)
{
    return real_subtract(a, b, f);
}

INTERP_INLINE interp_real dot_in(const interp_real *a, unsigned stride, const interp_real *b,
                                 unsigned count, interp_format f)
{
    interp_real sum = real_multiply(a[0], b[0], f);
    double size = fabs(sum.value);
    unsigned terms = sum.value != 0;
    bool are_short = real_is_short(sum.value, f);
    for (unsigned i = 1; i < count; i++) {
        interp_real term = real_multiply(a[i * stride], b[i], f);
        sum = real_add(sum, term, f);
        size += fabs(term.value);
        terms += term.value != 0;
        are_short &= term.error == 0 && real_is_short(term.value, f);
    }
    /* Terms that cancel exactly in this order need not in another. */
    if ((f.mode & REAL_BOUNDS) && terms > 2 && !are_short && sum.error < size * real_unit(f))
        sum.error = size * real_unit(f);
    return sum;
}

static interp_real dot(const interp_real *a, unsigned stride, const interp_real *b, unsigned count,
                       interp_format f)
{
    if (f.width == 32 && (f.mode & ~REAL_APPROXIMATE) == REAL_BOUNDS)
        return dot_in(a, stride, b, count, (interp_format){32, REAL_BOUNDS});
    return dot_in(a, stride, b, count, f);
}

/* The left operand has args[2] rows and `number` columns. */
void interp_do_matrix_product(interp_thread *t, const interp_op *op)
{
    unsigned rows = op->args[2], inner = op->number;
    vector left = {0}, right = {0};
    load(t, op->args[0], rows * inner, op->format, left);
    load(t, op->args[1], op->count / rows * inner, op->format, right);
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = real_cell(
            dot(left + i % rows, rows, right + i / rows * inner, inner, any_order(op->format)),
            op->format);
}

static void refract(vector incident, const vector normal, interp_real eta, unsigned count,
                    interp_format f)
{
    interp_real one = real_exact(1), cosine = dot(normal, 1, incident, count, f);
    interp_real k =
        minus(one, times(times(eta, eta, f), minus(one, times(cosine, cosine, f), f), f), f);
    interp_real scale = real_add(times(eta, cosine, f), real_sqrt(k, f), f);
    for (unsigned i = 0; i < count; i++) {
        interp_real bent = minus(times(eta, incident[i], f), times(scale, normal[i], f), f);
        incident[i] = k.value < 0 ? real_exact(0) : bent;
        if (!real_are_apart(k, real_exact(0)))
            incident[i].error = INFINITY;
    }
}

static void face_forward(vector normal, interp_real side, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        normal[i] = side.value < 0 ? normal[i] : real_negate(normal[i]);
        if (!real_are_apart(side, real_exact(0)))
            normal[i].error = INFINITY;
    }
}

static void cross(vector a, const vector b, interp_format f)
{
    interp_real old[3] = {a[0], a[1], a[2]};
    for (unsigned i = 0; i < 3; i++) {
        unsigned j = (i + 1) % 3, k = (i + 2) % 3;
        a[i] = minus(times(old[j], b[k], f), times(b[j], old[k], f), f);
    }
}

void interp_do_geometry(interp_thread *t, const interp_op *op)
{
    interp_format f = any_order(op->format);
    unsigned count = op->number;
    vector a = {0}, b = {0}, c = {0};
    load(t, op->args[0], count, op->from, a);
    load(t, op->args[1], op->args[1] ? count : 0, op->from, b);
    interp_real scale;
    switch (op->code) {
    case OP_GlslDistance:
    case OP_GlslLength:
        for (unsigned i = 0; op->code == OP_GlslDistance && i < count; i++)
            a[i] = minus(a[i], b[i], f);
        a[0] = real_sqrt(dot(a, 1, a, count, f), f);
        break;
    case OP_GlslNormalize:
        scale = real_sqrt(dot(a, 1, a, count, f), f);
        for (unsigned i = 0; i < count; i++)
            a[i] = real_divide(a[i], scale, f);
        break;
    case OP_GlslCross: cross(a, b, f); break;
    case OP_GlslFaceForward:
        load(t, op->args[2], count, f, c);
        face_forward(a, dot(c, 1, b, count, f), count);
        break;
    case OP_GlslReflect:
        scale = times(real_exact(2), dot(b, 1, a, count, f), f);
        for (unsigned i = 0; i < count; i++)
            a[i] = minus(a[i], times(scale, b[i], f), f);
        break;
    case OP_GlslRefract: refract(a, b, real_of(t->cells[op->args[2]], f), count, f); break;
    default: a[0] = real_add(dot(a, 1, b, count, f), real_of(t->cells[op->args[2]], f), f); break;
    }
    store(t, op, a);
}

typedef struct square {
    vector at; /* column by column */
    unsigned size;
    interp_format format;
} square;

/* Of the rows and columns in the masks. It calls itself at most four deep. */
static interp_real minor(const square *m, unsigned rows, unsigned columns)
{
    if (!columns)
        return real_exact(1);
    unsigned column = __builtin_ctz(columns), terms = 0;
    interp_real sum = real_exact(0);
    for (unsigned row = 0; row < m->size; row++) {
        if (!(rows >> row & 1))
            continue;
        interp_real term = times(m->at[column * m->size + row],
                                 minor(m, rows & ~(1u << row), columns & (columns - 1)), m->format);
        sum = !terms ? term : minus(sum, terms % 2 ? term : real_negate(term), m->format);
        terms++;
    }
    return sum;
}

void interp_do_matrix_inverse(interp_thread *t, const interp_op *op)
{
    square m = {.size = op->number >= 16  ? 4
                        : op->number >= 9 ? 3
                                          : 2,
                .format = any_order(op->format)};
    load(t, op->args[0], m.size * m.size, m.format, m.at);
    unsigned all = util_mask(m.size);
    interp_real determinant = minor(&m, all, all);
    vector result = {determinant};
    for (unsigned i = 0; op->code == OP_GlslMatrixInverse && i < m.size * m.size; i++) {
        unsigned row = i % m.size, column = i / m.size;
        interp_real cofactor = minor(&m, all & ~(1u << column), all & ~(1u << row));
        result[i] = real_divide((row + column) % 2 ? real_negate(cofactor) : cofactor, determinant,
                                m.format);
        if (determinant.value == 0)
            result[i].error = INFINITY;
    }
    store(t, op, result);
}
