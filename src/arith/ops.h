/* The operations that rules speak of. Each works lane by lane, and is named as in Mesa's NIR. */
#ifndef HONE_ARITH_OPS_H
#define HONE_ARITH_OPS_H

#include "arith/softfloat.h"
#include "grammar/grammar.h"

#define ARITH_MAX_OPERANDS 4

enum {
    ARITH_COMMUTES = 1 << 0,  /* in its first two operands */
    ARITH_ONE_TYPE = 1 << 1,  /* SPIR-V wants operands with the signedness of the result */
    ARITH_UNSIGNED = 1 << 2,  /* SPIR-V wants an unsigned result */
    ARITH_ESTIMATED = 1 << 3, /* a GPU may round differently than we do */
    ARITH_FACT = 1 << 4       /* asks what is known of a variable */
};

/* A signature has a letter for the result, then one for each operand. These letters all stand for
 * the same type: a (any), i (integer), x (integer or bool), w (32-bit integer), f (float) and
 * h (16- or 32-bit float). Each of these is a type of its own: b (bool), I (integer), F (float) and
 * n (integer, and a scalar even where the others are vectors). */
#define ARITH_OPS(X)                                                                               \
    X(INEG, "ineg", "ii", SNegate, 0)                                                              \
    X(IABS, "iabs", "ii", GlslSAbs, ARITH_ONE_TYPE)                                                \
    X(ISIGN, "isign", "ii", GlslSSign, ARITH_ONE_TYPE)                                             \
    X(IADD, "iadd", "iii", IAdd, ARITH_COMMUTES)                                                   \
    X(ISUB, "isub", "iii", ISub, 0)                                                                \
    X(IMUL, "imul", "iii", IMul, ARITH_COMMUTES)                                                   \
    X(UDIV, "udiv", "iii", UDiv, ARITH_ONE_TYPE | ARITH_UNSIGNED)                                  \
    X(UMOD, "umod", "iii", UMod, ARITH_ONE_TYPE | ARITH_UNSIGNED)                                  \
    X(IDIV, "idiv", "iii", SDiv, 0)                                                                \
    X(IREM, "irem", "iii", SRem, 0)                                                                \
    X(IMOD, "imod", "iii", SMod, 0)                                                                \
    X(IMIN, "imin", "iii", GlslSMin, ARITH_COMMUTES | ARITH_ONE_TYPE)                              \
    X(IMAX, "imax", "iii", GlslSMax, ARITH_COMMUTES | ARITH_ONE_TYPE)                              \
    X(UMIN, "umin", "iii", GlslUMin, ARITH_COMMUTES | ARITH_ONE_TYPE)                              \
    X(UMAX, "umax", "iii", GlslUMax, ARITH_COMMUTES | ARITH_ONE_TYPE)                              \
    X(ICLAMP, "iclamp", "iiii", GlslSClamp, ARITH_ONE_TYPE)                                        \
    X(UCLAMP, "uclamp", "iiii", GlslUClamp, ARITH_ONE_TYPE)                                        \
    X(INOT, "inot", "xx", Not, 0)                                                                  \
    X(IAND, "iand", "xxx", BitwiseAnd, ARITH_COMMUTES)                                             \
    X(IOR, "ior", "xxx", BitwiseOr, ARITH_COMMUTES)                                                \
    X(IXOR, "ixor", "xxx", BitwiseXor, ARITH_COMMUTES)                                             \
    X(ISHL, "ishl", "iiI", ShiftLeftLogical, 0)                                                    \
    X(ISHR, "ishr", "iiI", ShiftRightArithmetic, 0)                                                \
    X(USHR, "ushr", "iiI", ShiftRightLogical, 0)                                                   \
    X(UBFE, "ubitfield_extract", "wwnn", BitFieldUExtract, ARITH_ONE_TYPE)                         \
    X(IBFE, "ibitfield_extract", "wwnn", BitFieldSExtract, ARITH_ONE_TYPE)                         \
    X(BFI, "bitfield_insert", "wwwnn", BitFieldInsert, ARITH_ONE_TYPE)                             \
    X(REVERSE, "bitfield_reverse", "ww", BitReverse, ARITH_ONE_TYPE)                               \
    X(BIT_COUNT, "bit_count", "ww", BitCount, 0)                                                   \
    X(FIND_LSB, "find_lsb", "ww", GlslFindILsb, 0)                                                 \
    X(UFIND_MSB, "ufind_msb", "ww", GlslFindUMsb, 0)                                               \
    X(IFIND_MSB, "ifind_msb", "ww", GlslFindSMsb, 0)                                               \
    X(IEQ, "ieq", "bxx", IEqual, ARITH_COMMUTES)                                                   \
    X(INE, "ine", "bxx", INotEqual, ARITH_COMMUTES)                                                \
    X(ILT, "ilt", "bii", SLessThan, 0)                                                             \
    X(IGE, "ige", "bii", SGreaterThanEqual, 0)                                                     \
    X(ULT, "ult", "bii", ULessThan, 0)                                                             \
    X(UGE, "uge", "bii", UGreaterThanEqual, 0)                                                     \
    X(I2I, "i2i", "II", SConvert, 0)                                                               \
    X(U2U, "u2u", "II", UConvert, ARITH_UNSIGNED)                                                  \
    X(BCSEL, "bcsel", "abaa", Select, ARITH_ONE_TYPE)                                              \
    X(AS_INT, "as_int", "IF", Bitcast, 0)                                                          \
    X(AS_FLOAT, "as_float", "FI", Nop, 0)                                                          \
    X(I2F, "i2f", "FI", ConvertSToF, 0)                                                            \
    X(U2F, "u2f", "FI", ConvertUToF, 0)                                                            \
    X(F2I, "f2i", "IF", ConvertFToS, 0)                                                            \
    X(F2U, "f2u", "IF", ConvertFToU, ARITH_UNSIGNED)                                               \
    X(F2F, "f2f", "FF", FConvert, 0)                                                               \
    X(FEQ, "feq", "bff", FOrdEqual, ARITH_COMMUTES)                                                \
    X(FNEO, "fneo", "bff", FOrdNotEqual, ARITH_COMMUTES)                                           \
    X(FLT, "flt", "bff", FOrdLessThan, 0)                                                          \
    X(FGE, "fge", "bff", FOrdGreaterThanEqual, 0)                                                  \
    X(FEQU, "fequ", "bff", FUnordEqual, ARITH_COMMUTES)                                            \
    X(FNEU, "fneu", "bff", FUnordNotEqual, ARITH_COMMUTES)                                         \
    X(FLTU, "fltu", "bff", FUnordLessThan, 0)                                                      \
    X(FGEU, "fgeu", "bff", FUnordGreaterThanEqual, 0)                                              \
    X(FISNAN, "fisnan", "bf", IsNan, 0)                                                            \
    X(FISINF, "fisinf", "bf", IsInf, 0)                                                            \
    X(FNEG, "fneg", "ff", FNegate, 0)                                                              \
    X(FABS, "fabs", "ff", GlslFAbs, 0)                                                             \
    X(FSIGN, "fsign", "ff", GlslFSign, 0)                                                          \
    X(FADD, "fadd", "fff", FAdd, ARITH_COMMUTES)                                                   \
    X(FSUB, "fsub", "fff", FSub, 0)                                                                \
    X(FMUL, "fmul", "fff", FMul, ARITH_COMMUTES)                                                   \
    X(FDIV, "fdiv", "fff", FDiv, ARITH_ESTIMATED)                                                  \
    X(FREM, "frem", "fff", FRem, ARITH_ESTIMATED)                                                  \
    X(FMOD, "fmod", "fff", FMod, ARITH_ESTIMATED)                                                  \
    X(FFLOOR, "ffloor", "ff", GlslFloor, 0)                                                        \
    X(FCEIL, "fceil", "ff", GlslCeil, 0)                                                           \
    X(FTRUNC, "ftrunc", "ff", GlslTrunc, 0)                                                        \
    X(FROUND, "fround", "ff", GlslRound, 0)                                                        \
    X(FROUND_EVEN, "fround_even", "ff", GlslRoundEven, 0)                                          \
    X(FFRACT, "ffract", "ff", GlslFract, ARITH_ESTIMATED)                                          \
    X(FMIN, "fmin", "fff", GlslFMin, ARITH_COMMUTES)                                               \
    X(FMAX, "fmax", "fff", GlslFMax, ARITH_COMMUTES)                                               \
    X(FCLAMP, "fclamp", "ffff", GlslFClamp, 0)                                                     \
    X(NMIN, "nmin", "fff", GlslNMin, ARITH_COMMUTES)                                               \
    X(NMAX, "nmax", "fff", GlslNMax, ARITH_COMMUTES)                                               \
    X(NCLAMP, "nclamp", "ffff", GlslNClamp, 0)                                                     \
    X(FSTEP, "fstep", "fff", GlslStep, 0)                                                          \
    X(FFMA, "ffma", "ffff", GlslFma, ARITH_COMMUTES | ARITH_ESTIMATED)                             \
    X(FLRP, "flrp", "ffff", GlslFMix, ARITH_ESTIMATED)                                             \
    X(FSMOOTHSTEP, "fsmoothstep", "ffff", GlslSmoothStep, ARITH_ESTIMATED)                         \
    X(LDEXP, "ldexp", "ffI", GlslLdexp, 0)                                                         \
    X(FSQRT, "fsqrt", "ff", GlslSqrt, ARITH_ESTIMATED)                                             \
    X(FRSQ, "frsq", "ff", GlslInverseSqrt, ARITH_ESTIMATED)                                        \
    X(FRADIANS, "fradians", "hh", GlslRadians, ARITH_ESTIMATED)                                    \
    X(FDEGREES, "fdegrees", "hh", GlslDegrees, ARITH_ESTIMATED)                                    \
    X(FEXP, "fexp", "hh", GlslExp, ARITH_ESTIMATED)                                                \
    X(FEXP2, "fexp2", "hh", GlslExp2, ARITH_ESTIMATED)                                             \
    X(FLOG, "flog", "hh", GlslLog, ARITH_ESTIMATED)                                                \
    X(FLOG2, "flog2", "hh", GlslLog2, ARITH_ESTIMATED)                                             \
    X(FPOW, "fpow", "hhh", GlslPow, ARITH_ESTIMATED)                                               \
    X(FSIN, "fsin", "hh", GlslSin, ARITH_ESTIMATED)                                                \
    X(FCOS, "fcos", "hh", GlslCos, ARITH_ESTIMATED)                                                \
    X(FTAN, "ftan", "hh", GlslTan, ARITH_ESTIMATED)                                                \
    X(FASIN, "fasin", "hh", GlslAsin, ARITH_ESTIMATED)                                             \
    X(FACOS, "facos", "hh", GlslAcos, ARITH_ESTIMATED)                                             \
    X(FATAN, "fatan", "hh", GlslAtan, ARITH_ESTIMATED)                                             \
    X(FATAN2, "fatan2", "hhh", GlslAtan2, ARITH_ESTIMATED)                                         \
    X(FSINH, "fsinh", "hh", GlslSinh, ARITH_ESTIMATED)                                             \
    X(FCOSH, "fcosh", "hh", GlslCosh, ARITH_ESTIMATED)                                             \
    X(FTANH, "ftanh", "hh", GlslTanh, ARITH_ESTIMATED)                                             \
    X(FASINH, "fasinh", "hh", GlslAsinh, ARITH_ESTIMATED)                                          \
    X(FACOSH, "facosh", "hh", GlslAcosh, ARITH_ESTIMATED)                                          \
    X(FATANH, "fatanh", "hh", GlslAtanh, ARITH_ESTIMATED)

/* What the lowered form has and SPIR-V lacks: shifts that take their count modulo the width, a
 * product of operands that fit in 24 signed bits, conversions that saturate, and the like. */
#define ARITH_LOWERED_OPS(X)                                                                       \
    X(ISHL_WRAP, "ishl_wrap", "iii", Nop, 0)                                                       \
    X(ISHR_WRAP, "ishr_wrap", "iii", Nop, 0)                                                       \
    X(USHR_WRAP, "ushr_wrap", "iii", Nop, 0)                                                       \
    X(IMUL24, "imul24", "www", Nop, ARITH_COMMUTES)                                                \
    X(UMUL_HIGH, "umul_high", "www", Nop, ARITH_COMMUTES)                                          \
    X(IMUL_HIGH, "imul_high", "www", Nop, ARITH_COMMUTES)                                          \
    X(F2I_SAT, "f2i_sat", "IF", Nop, 0)                                                            \
    X(F2U_SAT, "f2u_sat", "IF", Nop, 0)                                                            \
    X(F2F_RTZ, "f2f_rtz", "FF", Nop, 0)

/* These are worked out when a rule is applied, and are never instructions. */
#define ARITH_FUNCTIONS(X)                                                                         \
    X(LOG2, "log2", "ii", Nop, 0)                                                                  \
    X(POW2, "pow2", "bi", Nop, 0)                                                                  \
    X(NORMAL, "normal", "bf", Nop, 0)                                                              \
    X(BIT_SIZE, "bit_size", "Ia", Nop, ARITH_FACT)                                                 \
    X(KNOWN_ZEROS, "known_zeros", "ii", Nop, ARITH_FACT)                                           \
    X(KNOWN_ONES, "known_ones", "ii", Nop, ARITH_FACT)                                             \
    X(LOWER_BOUND, "lower_bound", "ii", Nop, ARITH_FACT)                                           \
    X(UPPER_BOUND, "upper_bound", "ii", Nop, ARITH_FACT)                                           \
    X(IS_MASK, "zero_or_ones", "bi", Nop, ARITH_FACT)                                              \
    X(DEFINED, "defined", "ba", Nop, ARITH_FACT)

typedef enum arith_op {
    ARITH_NONE,
#define X(id, name, signature, opcode, flags) ARITH_##id,
    ARITH_OPS(X)
    ARITH_LOWERED_OPS(X) ARITH_FUNCTIONS(X)
#undef X
        /* The leaves of a rule. */
        ARITH_VARIABLE,
    ARITH_LITERAL,
    ARITH_OPTION
} arith_op;

#define ARITH_FIRST_LOWERED ARITH_ISHL_WRAP
#define ARITH_FIRST_FUNCTION ARITH_LOG2

typedef struct arith_op_info {
    char name[18];
    char signature[ARITH_MAX_OPERANDS + 2];
    uint8_t num_operands, flags;
    uint16_t opcode;
} arith_op_info;

extern const arith_op_info arith_ops[ARITH_OPTION + 1];

/* The arith_op of each opcode. With ARITH_MIRRORED it takes the two operands in the other order, as
 * a > b is b < a. Every OpBitcast gives ARITH_AS_INT, and its types tell what it really is. */
#define ARITH_MIRRORED 0x80u
extern const uint8_t arith_op_of[OP_COUNT];

/* Float arithmetic, comparisons and conversions; not selects, bitcasts or functions. */
static inline bool arith_computes_on_floats(arith_op op)
{
    return (op >= ARITH_I2F && op < ARITH_FIRST_LOWERED) ||
           (op >= ARITH_F2I_SAT && op < ARITH_FIRST_FUNCTION);
}

static inline bool arith_is_lowered(arith_op op)
{
    return op >= ARITH_FIRST_LOWERED && op < ARITH_FIRST_FUNCTION;
}

/* Whether the function's answer comes from the known bits, the range or the booleanness. */
static inline bool arith_reads_analysis(arith_op op)
{
    return op >= ARITH_KNOWN_ZEROS && op <= ARITH_IS_MASK;
}

spv_op arith_opcode(arith_op op, bool on_bools);

/* One lane of an operation on constants. `bits` is the width of the result, and `operand_bits` that
 * of the first operand. False if the result is undefined, or is a NaN that arithmetic made. */
bool arith_evaluate(arith_float_status *status, arith_op op, unsigned bits, unsigned operand_bits,
                    const uint64_t *operands, uint64_t *result);

/* ARITH_FRADIANS to ARITH_FATANH on finite doubles, good to far more digits than a float has.
 * False outside the function's domain. */
bool arith_elementary(arith_op op, uint64_t a, uint64_t b, uint64_t *result);

#endif
