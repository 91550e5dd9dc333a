/* Products of matrices, determinants and inverses, and the geometric functions. */
#include "lower/translate.h"

/* Element (row, column) is words[row * row_step + column * column_step]. */
typedef struct matrix {
    const lower_src *words;
    unsigned rows, columns, row_step, column_step;
} matrix;

static matrix matrix_arg(lower_translator *t, unsigned index)
{
    const ir_inst *value = lower_ir_arg(t, index);
    const lower_src *words = lower_words(t, value);
    if (value->type->op != OP_TypeMatrix)
        lower_refuse(t, "a matrix operation on what is not a matrix");
    unsigned rows = value->type->element->count;
    return (matrix){words, rows, value->type->count, 1, rows};
}

static matrix transposed(matrix a)
{
    return (matrix){a.words, a.columns, a.rows, a.column_step, a.row_step};
}

static lower_src column_of(lower_builder *b, matrix a, unsigned column)
{
    return lower_pick(b, a.words + column * a.column_step, a.rows, a.row_step);
}

static unsigned count_scattered_columns(lower_builder *b, matrix a)
{
    unsigned count = 0;
    for (unsigned i = 0; i < a.columns; i++)
        count += column_of(b, a, i).def->op == LOWER_VEC;
    return count;
}

/* By whichever of its rows and its columns the matrix holds as whole vectors. */
static lower_src transform(lower_translator *t, matrix a, lower_src x)
{
    lower_builder *b = t->b;
    if (!b->options->scalar &&
        count_scattered_columns(b, transposed(a)) < count_scattered_columns(b, a)) {
        lower_src lanes[4];
        for (unsigned row = 0; row < a.rows; row++)
            lanes[row] = lower_dot(b, lower_relax(t, column_of(b, transposed(a), row)), x);
        return lower_gather(b, a.rows, lanes);
    }
    lower_src sum = LOWER_ABSENT;
    for (unsigned i = 0; i < a.columns; i++) {
        unsigned at = lower_nth_term(b, i, a.columns);
        lower_src term =
            lower_op2(b, LOWER_FMUL, lower_relax(t, column_of(b, a, at)), lower_lane(x, at));
        sum = i ? lower_op2(b, LOWER_FADD, sum, term) : term;
    }
    return sum;
}

/* The determinant of the rows and the columns in two masks. Minors repeat, and numbering shares
 * them. The recursion is at most 4 deep. */
static lower_src determinant(lower_builder *b, matrix a, unsigned rows, unsigned columns)
{
    unsigned column = __builtin_ctz(columns), terms = 0;
    lower_src sum = LOWER_ABSENT;
    for (unsigned row = 0; row < a.rows; row++) {
        if (!(rows >> row & 1))
            continue;
        lower_src term = a.words[row * a.row_step + column * a.column_step];
        if (columns != 1u << column)
            term = lower_op2(b, LOWER_FMUL, term,
                             determinant(b, a, rows & ~(1u << row), columns & (columns - 1)));
        sum = !terms      ? term
              : terms % 2 ? lower_fsub(b, sum, term)
                          : lower_op2(b, LOWER_FADD, sum, term);
        terms++;
    }
    return sum;
}

static lower_src inverse_column(lower_builder *b, matrix a, unsigned column)
{
    unsigned all = (1u << a.rows) - 1;
    lower_src lanes[4];
    for (unsigned row = 0; row < a.rows; row++) {
        lanes[row] = determinant(b, a, all & ~(1u << column), all & ~(1u << row));
        if ((row + column) % 2)
            lanes[row] = lower_op1(b, LOWER_FNEG, lanes[row]);
    }
    return lower_fdiv(b, lower_gather(b, a.rows, lanes), determinant(b, a, all, all));
}

static lower_src result_column(lower_translator *t, unsigned column)
{
    lower_builder *b = t->b;
    if (t->inst->op == OP_OuterProduct) {
        lower_src left = lower_arg(t, 0);
        return lower_op2(b, LOWER_FMUL, left, lower_lane(lower_arg(t, 1), column));
    }
    matrix a = matrix_arg(t, 0);
    switch (t->inst->op) {
    case OP_Transpose: return column_of(b, transposed(a), column);
    case OP_GlslMatrixInverse: return inverse_column(b, a, column);
    case OP_MatrixTimesMatrix:
        return transform(t, a, lower_relax(t, column_of(b, matrix_arg(t, 1), column)));
    default: {
        lower_src factor = lower_arg(t, 1);
        return lower_op2(b, LOWER_FMUL, lower_relax(t, column_of(b, a, column)), factor);
    }
    }
}

static lower_src length_of(lower_builder *b, lower_src x)
{
    return x.lanes == 1 ? lower_op1(b, LOWER_FABS, x)
                        : lower_op1(b, LOWER_FSQRT, lower_dot(b, x, x));
}

static lower_src cross(lower_builder *b, lower_src x, lower_src y)
{
    static const uint8_t next[] = {1, 2, 0}, previous[] = {2, 0, 1};
    lower_src plus =
        lower_op2(b, LOWER_FMUL, lower_swizzle(x, 3, next), lower_swizzle(y, 3, previous));
    return lower_fsub(
        b, plus,
        lower_op2(b, LOWER_FMUL, lower_swizzle(x, 3, previous), lower_swizzle(y, 3, next)));
}

static lower_src refract(lower_builder *b, lower_src incident, lower_src normal, lower_src eta)
{
    unsigned bits = incident.def->bits;
    lower_src one = lower_float(b, bits, 1), cosine = lower_dot(b, normal, incident);
    eta = lower_convert(b, LOWER_F2F, bits, eta);
    lower_src k = lower_fsub(b, one, lower_op2(b, LOWER_FMUL, cosine, cosine));
    k = lower_fsub(b, one, lower_op2(b, LOWER_FMUL, lower_op2(b, LOWER_FMUL, eta, eta), k));
    lower_src root = lower_op1(b, LOWER_FSQRT, k);
    lower_src bend = lower_op2(b, LOWER_FADD, lower_op2(b, LOWER_FMUL, eta, cosine), root);
    bend = lower_op2(b, LOWER_FMUL, normal, bend);
    lower_src result = lower_fsub(b, lower_op2(b, LOWER_FMUL, incident, eta), bend);
    return lower_select(b, lower_opf(b, LOWER_FLT, k, 0), lower_float(b, bits, 0), result);
}

static lower_src translate_vectors(lower_translator *t, spv_op op)
{
    lower_builder *b = t->b;
    lower_src x = lower_arg(t, 0);
    if (op == OP_GlslLength)
        return length_of(b, x);
    if (op == OP_GlslNormalize)
        return lower_op2(b, LOWER_FMUL, x, lower_op1(b, LOWER_FRSQ, lower_dot(b, x, x)));
    if (op == OP_VectorTimesMatrix)
        return transform(t, transposed(matrix_arg(t, 1)), x);
    lower_src y = lower_arg(t, 1);
    switch (op) {
    case OP_Dot: return lower_dot(b, x, y);
    case OP_GlslDistance: return length_of(b, lower_fsub(b, x, y));
    case OP_GlslCross: return cross(b, x, y);
    case OP_GlslRefract: return refract(b, x, y, lower_arg(t, 2));
    case OP_GlslReflect: {
        lower_src scale = lower_opf(b, LOWER_FMUL, lower_dot(b, y, x), -2);
        return lower_op2(b, LOWER_FADD, x, lower_op2(b, LOWER_FMUL, y, scale));
    }
    default: {
        lower_src faces = lower_opf(b, LOWER_FLT, lower_dot(b, lower_arg(t, 2), y), 0);
        return lower_select(b, faces, x, lower_op1(b, LOWER_FNEG, x));
    }
    }
}

bool lower_translate_geometry(lower_translator *t)
{
    const ir_type *type = t->inst->type;
    switch (t->inst->op) {
    case OP_Dot:
    case OP_VectorTimesMatrix:
    case OP_GlslLength:
    case OP_GlslDistance:
    case OP_GlslCross:
    case OP_GlslNormalize:
    case OP_GlslFaceForward:
    case OP_GlslReflect:
    case OP_GlslRefract: lower_set_result(t, translate_vectors(t, t->inst->op)); return true;
    case OP_MatrixTimesVector:
        lower_set_result(t, transform(t, matrix_arg(t, 0), lower_arg(t, 1)));
        return true;
    case OP_GlslDeterminant: {
        matrix a = matrix_arg(t, 0);
        lower_set_result(t, determinant(t->b, a, (1u << a.rows) - 1, (1u << a.columns) - 1));
        return true;
    }
    case OP_Transpose:
    case OP_OuterProduct:
    case OP_MatrixTimesScalar:
    case OP_MatrixTimesMatrix:
    case OP_GlslMatrixInverse: {
        lower_src *words = lower_new_result(t);
        for (unsigned i = 0; i < type->count; i++)
            lower_put(t, words + i * type->element->count, type->element, result_column(t, i));
        return true;
    }
    default: return false;
    }
}
