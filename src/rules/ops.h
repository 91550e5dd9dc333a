/* The operations that rules speak of. Each works lane by lane, and is named as in Mesa's NIR. */
#ifndef HONE_RULES_OPS_H
#define HONE_RULES_OPS_H

#include "grammar/grammar.h"
#include "rules/softfloat.h"

#define RULES_MAX_OPERANDS 4

enum {
    RULES_COMMUTES = 1 << 0,  /* in its first two operands */
    RULES_ONE_TYPE = 1 << 1,  /* SPIR-V wants operands with the signedness of the result */
    RULES_UNSIGNED = 1 << 2,  /* SPIR-V wants an unsigned result */
    RULES_ESTIMATED = 1 << 3, /* a GPU may round differently than we do */
    RULES_FACT = 1 << 4       /* asks what is known of a variable */
};

/* A signature has a letter for the result, then one for each operand. These letters all stand for
 * the same type: a (any), i (integer), x (integer or bool), w (32-bit integer), f (float) and
 * h (16- or 32-bit float). Each of these is a type of its own: b (bool), I (integer), F (float) and
 * n (integer, and a scalar even where the others are vectors). */
#define RULES_OPS(X)                                                                               \
    X(INEG, "ineg", "ii", SNegate, 0)                                                              \
    X(IABS, "iabs", "ii", GlslSAbs, RULES_ONE_TYPE)                                                \
    X(ISIGN, "isign", "ii", GlslSSign, RULES_ONE_TYPE)                                             \
    X(IADD, "iadd", "iii", IAdd, RULES_COMMUTES)                                                   \
    X(ISUB, "isub", "iii", ISub, 0)                                                                \
    X(IMUL, "imul", "iii", IMul, RULES_COMMUTES)                                                   \
    X(UDIV, "udiv", "iii", UDiv, RULES_ONE_TYPE | RULES_UNSIGNED)                                  \
    X(UMOD, "umod", "iii", UMod, RULES_ONE_TYPE | RULES_UNSIGNED)                                  \
    X(IDIV, "idiv", "iii", SDiv, 0)                                                                \
    X(IREM, "irem", "iii", SRem, 0)                                                                \
    X(IMOD, "imod", "iii", SMod, 0)                                                                \
    X(IMIN, "imin", "iii", GlslSMin, RULES_COMMUTES | RULES_ONE_TYPE)                              \
    X(IMAX, "imax", "iii", GlslSMax, RULES_COMMUTES | RULES_ONE_TYPE)                              \
    X(UMIN, "umin", "iii", GlslUMin, RULES_COMMUTES | RULES_ONE_TYPE)                              \
    X(UMAX, "umax", "iii", GlslUMax, RULES_COMMUTES | RULES_ONE_TYPE)                              \
    X(ICLAMP, "iclamp", "iiii", GlslSClamp, RULES_ONE_TYPE)                                        \
    X(UCLAMP, "uclamp", "iiii", GlslUClamp, RULES_ONE_TYPE)                                        \
    X(INOT, "inot", "xx", Not, 0)                                                                  \
    X(IAND, "iand", "xxx", BitwiseAnd, RULES_COMMUTES)                                             \
    X(IOR, "ior", "xxx", BitwiseOr, RULES_COMMUTES)                                                \
    X(IXOR, "ixor", "xxx", BitwiseXor, RULES_COMMUTES)                                             \
    X(ISHL, "ishl", "iiI", ShiftLeftLogical, 0)                                                    \
    X(ISHR, "ishr", "iiI", ShiftRightArithmetic, 0)                                                \
    X(USHR, "ushr", "iiI", ShiftRightLogical, 0)                                                   \
    X(UBFE, "ubitfield_extract", "wwnn", BitFieldUExtract, RULES_ONE_TYPE)                         \
    X(IBFE, "ibitfield_extract", "wwnn", BitFieldSExtract, RULES_ONE_TYPE)                         \
    X(BFI, "bitfield_insert", "wwwnn", BitFieldInsert, RULES_ONE_TYPE)                             \
    X(REVERSE, "bitfield_reverse", "ww", BitReverse, RULES_ONE_TYPE)                               \
    X(BIT_COUNT, "bit_count", "ww", BitCount, 0)                                                   \
    X(FIND_LSB, "find_lsb", "ww", GlslFindILsb, 0)                                                 \
    X(UFIND_MSB, "ufind_msb", "ww", GlslFindUMsb, 0)                                               \
    X(IFIND_MSB, "ifind_msb", "ww", GlslFindSMsb, 0)                                               \
    X(IEQ, "ieq", "bxx", IEqual, RULES_COMMUTES)                                                   \
    X(INE, "ine", "bxx", INotEqual, RULES_COMMUTES)                                                \
    X(ILT, "ilt", "bii", SLessThan, 0)                                                             \
    X(IGE, "ige", "bii", SGreaterThanEqual, 0)                                                     \
    X(ULT, "ult", "bii", ULessThan, 0)                                                             \
    X(UGE, "uge", "bii", UGreaterThanEqual, 0)                                                     \
    X(I2I, "i2i", "II", SConvert, 0)                                                               \
    X(U2U, "u2u", "II", UConvert, RULES_UNSIGNED)                                                  \
    X(BCSEL, "bcsel", "abaa", Select, RULES_ONE_TYPE)                                              \
    X(AS_INT, "as_int", "IF", Bitcast, 0)                                                          \
    X(AS_FLOAT, "as_float", "FI", Nop, 0)                                                          \
    X(I2F, "i2f", "FI", ConvertSToF, 0)                                                            \
    X(U2F, "u2f", "FI", ConvertUToF, 0)                                                            \
    X(F2I, "f2i", "IF", ConvertFToS, 0)                                                            \
    X(F2U, "f2u", "IF", ConvertFToU, RULES_UNSIGNED)                                               \
    X(F2F, "f2f", "FF", FConvert, 0)                                                               \
    X(FEQ, "feq", "bff", FOrdEqual, RULES_COMMUTES)                                                \
    X(FNEO, "fneo", "bff", FOrdNotEqual, RULES_COMMUTES)                                           \
    X(FLT, "flt", "bff", FOrdLessThan, 0)                                                          \
    X(FGE, "fge", "bff", FOrdGreaterThanEqual, 0)                                                  \
    X(FEQU, "fequ", "bff", FUnordEqual, RULES_COMMUTES)                                            \
    X(FNEU, "fneu", "bff", FUnordNotEqual, RULES_COMMUTES)                                         \
    X(FLTU, "fltu", "bff", FUnordLessThan, 0)                                                      \
    X(FGEU, "fgeu", "bff", FUnordGreaterThanEqual, 0)                                              \
    X(FISNAN, "fisnan", "bf", IsNan, 0)                                                            \
    X(FISINF, "fisinf", "bf", IsInf, 0)                                                            \
    X(FNEG, "fneg", "ff", FNegate, 0)                                                              \
    X(FABS, "fabs", "ff", GlslFAbs, 0)                                                             \
    X(FSIGN, "fsign", "ff", GlslFSign, 0)                                                          \
    X(FADD, "fadd", "fff", FAdd, RULES_COMMUTES)                                                   \
    X(FSUB, "fsub", "fff", FSub, 0)                                                                \
    X(FMUL, "fmul", "fff", FMul, RULES_COMMUTES)                                                   \
    X(FDIV, "fdiv", "fff", FDiv, RULES_ESTIMATED)                                                  \
    X(FREM, "frem", "fff", FRem, RULES_ESTIMATED)                                                  \
    X(FMOD, "fmod", "fff", FMod, RULES_ESTIMATED)                                                  \
    X(FFLOOR, "ffloor", "ff", GlslFloor, 0)                                                        \
    X(FCEIL, "fceil", "ff", GlslCeil, 0)                                                           \
    X(FTRUNC, "ftrunc", "ff", GlslTrunc, 0)                                                        \
    X(FROUND, "fround", "ff", GlslRound, 0)                                                        \
    X(FROUND_EVEN, "fround_even", "ff", GlslRoundEven, 0)                                          \
    X(FFRACT, "ffract", "ff", GlslFract, RULES_ESTIMATED)                                          \
    X(FMIN, "fmin", "fff", GlslFMin, RULES_COMMUTES)                                               \
    X(FMAX, "fmax", "fff", GlslFMax, RULES_COMMUTES)                                               \
    X(FCLAMP, "fclamp", "ffff", GlslFClamp, 0)                                                     \
    X(NMIN, "nmin", "fff", GlslNMin, RULES_COMMUTES)                                               \
    X(NMAX, "nmax", "fff", GlslNMax, RULES_COMMUTES)                                               \
    X(NCLAMP, "nclamp", "ffff", GlslNClamp, 0)                                                     \
    X(FSTEP, "fstep", "fff", GlslStep, 0)                                                          \
    X(FFMA, "ffma", "ffff", GlslFma, RULES_COMMUTES | RULES_ESTIMATED)                             \
    X(FLRP, "flrp", "ffff", GlslFMix, RULES_ESTIMATED)                                             \
    X(FSMOOTHSTEP, "fsmoothstep", "ffff", GlslSmoothStep, RULES_ESTIMATED)                         \
    X(LDEXP, "ldexp", "ffI", GlslLdexp, 0)                                                         \
    X(FSQRT, "fsqrt", "ff", GlslSqrt, RULES_ESTIMATED)                                             \
    X(FRSQ, "frsq", "ff", GlslInverseSqrt, RULES_ESTIMATED)                                        \
    X(FRADIANS, "fradians", "hh", GlslRadians, RULES_ESTIMATED)                                    \
    X(FDEGREES, "fdegrees", "hh", GlslDegrees, RULES_ESTIMATED)                                    \
    X(FEXP, "fexp", "hh", GlslExp, RULES_ESTIMATED)                                                \
    X(FEXP2, "fexp2", "hh", GlslExp2, RULES_ESTIMATED)                                             \
    X(FLOG, "flog", "hh", GlslLog, RULES_ESTIMATED)                                                \
    X(FLOG2, "flog2", "hh", GlslLog2, RULES_ESTIMATED)                                             \
    X(FPOW, "fpow", "hhh", GlslPow, RULES_ESTIMATED)                                               \
    X(FSIN, "fsin", "hh", GlslSin, RULES_ESTIMATED)                                                \
    X(FCOS, "fcos", "hh", GlslCos, RULES_ESTIMATED)                                                \
    X(FTAN, "ftan", "hh", GlslTan, RULES_ESTIMATED)                                                \
    X(FASIN, "fasin", "hh", GlslAsin, RULES_ESTIMATED)                                             \
    X(FACOS, "facos", "hh", GlslAcos, RULES_ESTIMATED)                                             \
    X(FATAN, "fatan", "hh", GlslAtan, RULES_ESTIMATED)                                             \
    X(FATAN2, "fatan2", "hhh", GlslAtan2, RULES_ESTIMATED)                                         \
    X(FSINH, "fsinh", "hh", GlslSinh, RULES_ESTIMATED)                                             \
    X(FCOSH, "fcosh", "hh", GlslCosh, RULES_ESTIMATED)                                             \
    X(FTANH, "ftanh", "hh", GlslTanh, RULES_ESTIMATED)                                             \
    X(FASINH, "fasinh", "hh", GlslAsinh, RULES_ESTIMATED)                                          \
    X(FACOSH, "facosh", "hh", GlslAcosh, RULES_ESTIMATED)                                          \
    X(FATANH, "fatanh", "hh", GlslAtanh, RULES_ESTIMATED)

/* What the lowered form has and SPIR-V lacks: shifts that take their count modulo the width, a
 * product of operands that fit in 24 signed bits, conversions that saturate, and the like. */
#define RULES_LOWERED_OPS(X)                                                                       \
    X(ISHL_WRAP, "ishl_wrap", "iii", Nop, 0)                                                       \
    X(ISHR_WRAP, "ishr_wrap", "iii", Nop, 0)                                                       \
    X(USHR_WRAP, "ushr_wrap", "iii", Nop, 0)                                                       \
    X(IMUL24, "imul24", "www", Nop, RULES_COMMUTES)                                                \
    X(UMUL_HIGH, "umul_high", "www", Nop, RULES_COMMUTES)                                          \
    X(IMUL_HIGH, "imul_high", "www", Nop, RULES_COMMUTES)                                          \
    X(F2I_SAT, "f2i_sat", "IF", Nop, 0)                                                            \
    X(F2U_SAT, "f2u_sat", "IF", Nop, 0)                                                            \
    X(F2F_RTZ, "f2f_rtz", "FF", Nop, 0)

/* These are worked out when a rule is applied, and are never instructions. */
#define RULES_FUNCTIONS(X)                                                                         \
    X(LOG2, "log2", "ii", Nop, 0)                                                                  \
    X(POW2, "pow2", "bi", Nop, 0)                                                                  \
    X(NORMAL, "normal", "bf", Nop, 0)                                                              \
    X(BIT_SIZE, "bit_size", "Ia", Nop, RULES_FACT)                                                 \
    X(KNOWN_ZEROS, "known_zeros", "ii", Nop, RULES_FACT)                                           \
    X(KNOWN_ONES, "known_ones", "ii", Nop, RULES_FACT)                                             \
    X(LOWER_BOUND, "lower_bound", "ii", Nop, RULES_FACT)                                           \
    X(UPPER_BOUND, "upper_bound", "ii", Nop, RULES_FACT)                                           \
    X(IS_MASK, "zero_or_ones", "bi", Nop, RULES_FACT)                                              \
    X(DEFINED, "defined", "ba", Nop, RULES_FACT)

typedef enum rules_op {
    RULES_NONE,
#define X(id, name, signature, opcode, flags) RULES_##id,
    RULES_OPS(X)
    RULES_LOWERED_OPS(X) RULES_FUNCTIONS(X)
#undef X
        /* The leaves of a rule. */
        RULES_VARIABLE,
    RULES_LITERAL,
    RULES_OPTION
} rules_op;

#define RULES_FIRST_LOWERED RULES_ISHL_WRAP
#define RULES_FIRST_FUNCTION RULES_LOG2

typedef struct rules_op_info {
    char name[18];
    char signature[RULES_MAX_OPERANDS + 2];
    uint8_t num_operands, flags;
    uint16_t opcode;
} rules_op_info;

extern const rules_op_info rules_ops[RULES_OPTION + 1];

/* The rules_op of each opcode. With RULES_MIRRORED it takes the two operands in the other order, as
 * a > b is b < a. Every OpBitcast gives RULES_AS_INT, and its types tell what it really is. */
#define RULES_MIRRORED 0x80u
extern const uint8_t rules_op_of[OP_COUNT];

/* Float arithmetic, comparisons and conversions; not selects, bitcasts or functions. */
static inline bool rules_computes_on_floats(rules_op op)
{
    return (op >= RULES_I2F && op < RULES_FIRST_LOWERED) ||
           (op >= RULES_F2I_SAT && op < RULES_FIRST_FUNCTION);
}

static inline bool rules_is_lowered(rules_op op)
{
    return op >= RULES_FIRST_LOWERED && op < RULES_FIRST_FUNCTION;
}

/* Whether the function's answer comes from the known bits, the range or the booleanness. */
static inline bool rules_reads_analysis(rules_op op)
{
    return op >= RULES_KNOWN_ZEROS && op <= RULES_IS_MASK;
}

spv_op rules_opcode(rules_op op, bool on_bools);

/* One lane of an operation on constants. `bits` is the width of the result, and `operand_bits` that
 * of the first operand. False if the result is undefined, or is a NaN that arithmetic made. */
bool rules_evaluate(rules_float_status *status, rules_op op, unsigned bits, unsigned operand_bits,
                    const uint64_t *operands, uint64_t *result);

/* RULES_FRADIANS to RULES_FATANH on finite doubles, good to far more digits than a float has.
 * False outside the function's domain. */
bool rules_elementary(rules_op op, uint64_t a, uint64_t b, uint64_t *result);

#endif
