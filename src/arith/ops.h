/* The operations that rules speak of. They are named as in Mesa's NIR. */
#ifndef HONE_ARITH_OPS_H
#define HONE_ARITH_OPS_H

#include "arith/softfloat.h"
#include "grammar/grammar.h"

#define ARITH_MAX_OPERANDS 4

enum {
    ARITH_COMMUTES = 1 << 0,      /* in its first two operands */
    ARITH_ONE_TYPE = 1 << 1,      /* SPIR-V wants operands with the signedness of the result */
    ARITH_UNSIGNED = 1 << 2,      /* SPIR-V wants an unsigned result */
    ARITH_ESTIMATED = 1 << 3,     /* a GPU may round differently than we do */
    ARITH_FACT = 1 << 4,          /* asks what is known of a variable */
    ARITH_ANALYSIS = 1 << 5,      /* and is answered from its known bits, range or booleanness */
    ARITH_TRACKED = 1 << 6,       /* what is known of its operands tells of its result */
    ARITH_SHIFT = 1 << 7,         /* undefined if the count reaches the width */
    ARITH_UNORDERED = 1 << 8,     /* a comparison that a NaN makes true */
    ARITH_SKIPS_NAN = 1 << 9,     /* takes the operand that is a number */
    ARITH_NOT_ESSL_100 = 1 << 10, /* GLSL ES 1.00 lacks it for integers */
    ARITH_FLOAT = 1 << 11,        /* computes on floats: no select, bitcast or function */
    ARITH_REAL_BOUND = 1 << 12,   /* a fact that holds over the reals, but maybe not when rounded */
    ARITH_USES = 1 << 13,         /* asks how the pattern's value is used */
    ARITH_MOVES = 1 << 14,        /* only moves lanes */
    /* These follow from the list that the row is in. */
    ARITH_LOWERED = 1 << 15,
    ARITH_FUNCTION = 1 << 16,
    ARITH_VECTOR = 1 << 17
};

/* A signature has a letter for the result, then one for each operand. These letters all stand for
 * the same type: a (any), i (integer), x (integer or bool), w (32-bit integer), f (float) and
 * h (16- or 32-bit float). Each of these is a type of its own: b (bool), I (integer), F (float),
 * n (integer, and a scalar even where the others are vectors), s (32-bit float), and 1, 2, 4 and 8
 * (integers of so many bytes). */
#define ARITH_OPS(X)                                                                               \
    X(INEG, "ineg", "ii", SNegate, ARITH_TRACKED)                                                  \
    X(IABS, "iabs", "ii", GlslSAbs, ARITH_ONE_TYPE)                                                \
    X(ISIGN, "isign", "ii", GlslSSign, ARITH_ONE_TYPE)                                             \
    X(IADD, "iadd", "iii", IAdd, ARITH_COMMUTES | ARITH_TRACKED)                                   \
    X(ISUB, "isub", "iii", ISub, ARITH_TRACKED)                                                    \
    X(IMUL, "imul", "iii", IMul, ARITH_COMMUTES | ARITH_TRACKED)                                   \
    X(UDIV, "udiv", "iii", UDiv, ARITH_ONE_TYPE | ARITH_UNSIGNED | ARITH_TRACKED)                  \
    X(UMOD, "umod", "iii", UMod, ARITH_ONE_TYPE | ARITH_UNSIGNED | ARITH_TRACKED)                  \
    X(IDIV, "idiv", "iii", SDiv, ARITH_TRACKED)                                                    \
    X(IREM, "irem", "iii", SRem, ARITH_TRACKED)                                                    \
    X(IMOD, "imod", "iii", SMod, ARITH_TRACKED)                                                    \
    X(IMIN, "imin", "iii", GlslSMin,                                                               \
      ARITH_COMMUTES | ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)                        \
    X(IMAX, "imax", "iii", GlslSMax,                                                               \
      ARITH_COMMUTES | ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)                        \
    X(UMIN, "umin", "iii", GlslUMin,                                                               \
      ARITH_COMMUTES | ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)                        \
    X(UMAX, "umax", "iii", GlslUMax,                                                               \
      ARITH_COMMUTES | ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)                        \
    X(ICLAMP, "iclamp", "iiii", GlslSClamp, ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)   \
    X(UCLAMP, "uclamp", "iiii", GlslUClamp, ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)   \
    X(INOT, "inot", "xx", Not, ARITH_TRACKED | ARITH_NOT_ESSL_100)                                 \
    X(IAND, "iand", "xxx", BitwiseAnd, ARITH_COMMUTES | ARITH_TRACKED | ARITH_NOT_ESSL_100)        \
    X(IOR, "ior", "xxx", BitwiseOr, ARITH_COMMUTES | ARITH_TRACKED | ARITH_NOT_ESSL_100)           \
    X(IXOR, "ixor", "xxx", BitwiseXor, ARITH_COMMUTES | ARITH_TRACKED | ARITH_NOT_ESSL_100)        \
    X(ISHL, "ishl", "iiI", ShiftLeftLogical, ARITH_TRACKED | ARITH_SHIFT | ARITH_NOT_ESSL_100)     \
    X(ISHR, "ishr", "iiI", ShiftRightArithmetic, ARITH_TRACKED | ARITH_SHIFT | ARITH_NOT_ESSL_100) \
    X(USHR, "ushr", "iiI", ShiftRightLogical, ARITH_TRACKED | ARITH_SHIFT | ARITH_NOT_ESSL_100)    \
    X(UBFE, "ubitfield_extract", "wwnn", BitFieldUExtract,                                         \
      ARITH_ONE_TYPE | ARITH_TRACKED | ARITH_NOT_ESSL_100)                                         \
    X(IBFE, "ibitfield_extract", "wwnn", BitFieldSExtract, ARITH_ONE_TYPE | ARITH_NOT_ESSL_100)    \
    X(BFI, "bitfield_insert", "wwwnn", BitFieldInsert, ARITH_ONE_TYPE | ARITH_NOT_ESSL_100)        \
    X(REVERSE, "bitfield_reverse", "ww", BitReverse, ARITH_ONE_TYPE | ARITH_NOT_ESSL_100)          \
    X(BIT_COUNT, "bit_count", "ww", BitCount, ARITH_NOT_ESSL_100)                                  \
    X(FIND_LSB, "find_lsb", "ww", GlslFindILsb, ARITH_NOT_ESSL_100)                                \
    X(UFIND_MSB, "ufind_msb", "ww", GlslFindUMsb, ARITH_NOT_ESSL_100)                              \
    X(IFIND_MSB, "ifind_msb", "ww", GlslFindSMsb, ARITH_NOT_ESSL_100)                              \
    X(IEQ, "ieq", "bxx", IEqual, ARITH_COMMUTES)                                                   \
    X(INE, "ine", "bxx", INotEqual, ARITH_COMMUTES)                                                \
    X(ILT, "ilt", "bii", SLessThan, 0)                                                             \
    X(IGE, "ige", "bii", SGreaterThanEqual, 0)                                                     \
    X(ULT, "ult", "bii", ULessThan, 0)                                                             \
    X(UGE, "uge", "bii", UGreaterThanEqual, 0)                                                     \
    X(I2I, "i2i", "II", SConvert, ARITH_TRACKED)                                                   \
    X(U2U, "u2u", "II", UConvert, ARITH_UNSIGNED | ARITH_TRACKED)                                  \
    X(BCSEL, "bcsel", "abaa", Select, ARITH_ONE_TYPE | ARITH_TRACKED)                              \
    X(AS_INT, "as_int", "IF", Bitcast, 0)                                                          \
    X(AS_FLOAT, "as_float", "FI", Nop, 0)                                                          \
    X(I2F, "i2f", "FI", ConvertSToF, ARITH_FLOAT)                                                  \
    X(U2F, "u2f", "FI", ConvertUToF, ARITH_FLOAT)                                                  \
    X(F2I, "f2i", "IF", ConvertFToS, ARITH_FLOAT)                                                  \
    X(F2U, "f2u", "IF", ConvertFToU, ARITH_FLOAT | ARITH_UNSIGNED)                                 \
    X(F2F, "f2f", "FF", FConvert, ARITH_FLOAT)                                                     \
    X(FEQ, "feq", "bff", FOrdEqual, ARITH_FLOAT | ARITH_COMMUTES)                                  \
    X(FNEO, "fneo", "bff", FOrdNotEqual, ARITH_FLOAT | ARITH_COMMUTES)                             \
    X(FLT, "flt", "bff", FOrdLessThan, ARITH_FLOAT)                                                \
    X(FGE, "fge", "bff", FOrdGreaterThanEqual, ARITH_FLOAT)                                        \
    X(FEQU, "fequ", "bff", FUnordEqual, ARITH_FLOAT | ARITH_COMMUTES | ARITH_UNORDERED)            \
    X(FNEU, "fneu", "bff", FUnordNotEqual, ARITH_FLOAT | ARITH_COMMUTES | ARITH_UNORDERED)         \
    X(FLTU, "fltu", "bff", FUnordLessThan, ARITH_FLOAT | ARITH_UNORDERED)                          \
    X(FGEU, "fgeu", "bff", FUnordGreaterThanEqual, ARITH_FLOAT | ARITH_UNORDERED)                  \
    X(FISNAN, "fisnan", "bf", IsNan, ARITH_FLOAT)                                                  \
    X(FISINF, "fisinf", "bf", IsInf, ARITH_FLOAT)                                                  \
    X(FNEG, "fneg", "ff", FNegate, ARITH_FLOAT)                                                    \
    X(FABS, "fabs", "ff", GlslFAbs, ARITH_FLOAT)                                                   \
    X(FSIGN, "fsign", "ff", GlslFSign, ARITH_FLOAT)                                                \
    X(FADD, "fadd", "fff", FAdd, ARITH_FLOAT | ARITH_COMMUTES)                                     \
    X(FSUB, "fsub", "fff", FSub, ARITH_FLOAT)                                                      \
    X(FMUL, "fmul", "fff", FMul, ARITH_FLOAT | ARITH_COMMUTES)                                     \
    X(FDIV, "fdiv", "fff", FDiv, ARITH_FLOAT | ARITH_ESTIMATED)                                    \
    X(FREM, "frem", "fff", FRem, ARITH_FLOAT | ARITH_ESTIMATED)                                    \
    X(FMOD, "fmod", "fff", FMod, ARITH_FLOAT | ARITH_ESTIMATED)                                    \
    X(FFLOOR, "ffloor", "ff", GlslFloor, ARITH_FLOAT)                                              \
    X(FCEIL, "fceil", "ff", GlslCeil, ARITH_FLOAT)                                                 \
    X(FTRUNC, "ftrunc", "ff", GlslTrunc, ARITH_FLOAT)                                              \
    X(FROUND, "fround", "ff", GlslRound, ARITH_FLOAT)                                              \
    X(FROUND_EVEN, "fround_even", "ff", GlslRoundEven, ARITH_FLOAT)                                \
    X(FFRACT, "ffract", "ff", GlslFract, ARITH_FLOAT | ARITH_ESTIMATED)                            \
    X(FMIN, "fmin", "fff", GlslFMin, ARITH_FLOAT | ARITH_COMMUTES)                                 \
    X(FMAX, "fmax", "fff", GlslFMax, ARITH_FLOAT | ARITH_COMMUTES)                                 \
    X(FCLAMP, "fclamp", "ffff", GlslFClamp, ARITH_FLOAT)                                           \
    X(NMIN, "nmin", "fff", GlslNMin, ARITH_FLOAT | ARITH_COMMUTES | ARITH_SKIPS_NAN)               \
    X(NMAX, "nmax", "fff", GlslNMax, ARITH_FLOAT | ARITH_COMMUTES | ARITH_SKIPS_NAN)               \
    X(NCLAMP, "nclamp", "ffff", GlslNClamp, ARITH_FLOAT | ARITH_SKIPS_NAN)                         \
    X(FSTEP, "fstep", "fff", GlslStep, ARITH_FLOAT)                                                \
    X(FFMA, "ffma", "ffff", GlslFma, ARITH_FLOAT | ARITH_COMMUTES | ARITH_ESTIMATED)               \
    X(FLRP, "flrp", "ffff", GlslFMix, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FSMOOTHSTEP, "fsmoothstep", "ffff", GlslSmoothStep, ARITH_FLOAT | ARITH_ESTIMATED)           \
    X(LDEXP, "ldexp", "ffI", GlslLdexp, ARITH_FLOAT)                                               \
    X(FSQRT, "fsqrt", "ff", GlslSqrt, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FRSQ, "frsq", "ff", GlslInverseSqrt, ARITH_FLOAT | ARITH_ESTIMATED)                          \
    X(FRADIANS, "fradians", "hh", GlslRadians, ARITH_FLOAT | ARITH_ESTIMATED)                      \
    X(FDEGREES, "fdegrees", "hh", GlslDegrees, ARITH_FLOAT | ARITH_ESTIMATED)                      \
    X(FEXP, "fexp", "hh", GlslExp, ARITH_FLOAT | ARITH_ESTIMATED)                                  \
    X(FEXP2, "fexp2", "hh", GlslExp2, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FLOG, "flog", "hh", GlslLog, ARITH_FLOAT | ARITH_ESTIMATED)                                  \
    X(FLOG2, "flog2", "hh", GlslLog2, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FPOW, "fpow", "hhh", GlslPow, ARITH_FLOAT | ARITH_ESTIMATED)                                 \
    X(FSIN, "fsin", "hh", GlslSin, ARITH_FLOAT | ARITH_ESTIMATED)                                  \
    X(FCOS, "fcos", "hh", GlslCos, ARITH_FLOAT | ARITH_ESTIMATED)                                  \
    X(FTAN, "ftan", "hh", GlslTan, ARITH_FLOAT | ARITH_ESTIMATED)                                  \
    X(FASIN, "fasin", "hh", GlslAsin, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FACOS, "facos", "hh", GlslAcos, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FATAN, "fatan", "hh", GlslAtan, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FATAN2, "fatan2", "hhh", GlslAtan2, ARITH_FLOAT | ARITH_ESTIMATED)                           \
    X(FSINH, "fsinh", "hh", GlslSinh, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FCOSH, "fcosh", "hh", GlslCosh, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FTANH, "ftanh", "hh", GlslTanh, ARITH_FLOAT | ARITH_ESTIMATED)                               \
    X(FASINH, "fasinh", "hh", GlslAsinh, ARITH_FLOAT | ARITH_ESTIMATED)                            \
    X(FACOSH, "facosh", "hh", GlslAcosh, ARITH_FLOAT | ARITH_ESTIMATED)                            \
    X(FATANH, "fatanh", "hh", GlslAtanh, ARITH_FLOAT | ARITH_ESTIMATED)

/* What the lowered form has and SPIR-V lacks: shifts that take their count modulo the width, a
 * product of operands that fit in 24 signed bits, conversions that saturate, and the like. */
#define ARITH_LOWERED_OPS(X)                                                                       \
    X(ISHL_WRAP, "ishl_wrap", "iii", Nop, 0)                                                       \
    X(ISHR_WRAP, "ishr_wrap", "iii", Nop, 0)                                                       \
    X(USHR_WRAP, "ushr_wrap", "iii", Nop, 0)                                                       \
    X(IMUL24, "imul24", "www", Nop, ARITH_COMMUTES)                                                \
    X(UMUL_HIGH, "umul_high", "www", Nop, ARITH_COMMUTES)                                          \
    X(IMUL_HIGH, "imul_high", "www", Nop, ARITH_COMMUTES)                                          \
    X(F2I_SAT, "f2i_sat", "IF", Nop, ARITH_FLOAT)                                                  \
    X(F2U_SAT, "f2u_sat", "IF", Nop, ARITH_FLOAT)                                                  \
    X(F2F_RTZ, "f2f_rtz", "FF", Nop, ARITH_FLOAT)

/* These are worked out when a rule is applied, and are never instructions. */
#define ARITH_FUNCTIONS(X)                                                                         \
    X(LOG2, "log2", "ii", Nop, 0)                                                                  \
    X(POW2, "pow2", "bi", Nop, 0)                                                                  \
    X(NORMAL, "normal", "bf", Nop, 0)                                                              \
    X(BIT_SIZE, "bit_size", "Ia", Nop, ARITH_FACT)                                                 \
    X(KNOWN_ZEROS, "known_zeros", "ii", Nop, ARITH_FACT | ARITH_ANALYSIS)                          \
    X(KNOWN_ONES, "known_ones", "ii", Nop, ARITH_FACT | ARITH_ANALYSIS)                            \
    X(LOWER_BOUND, "lower_bound", "ii", Nop, ARITH_FACT | ARITH_ANALYSIS)                          \
    X(UPPER_BOUND, "upper_bound", "ii", Nop, ARITH_FACT | ARITH_ANALYSIS)                          \
    X(IS_MASK, "zero_or_ones", "bi", Nop, ARITH_FACT | ARITH_ANALYSIS)                             \
    X(DEFINED, "defined", "ba", Nop, ARITH_FACT)                                                   \
    X(FLOWER_BOUND, "flower_bound", "ff", Nop, ARITH_FACT | ARITH_REAL_BOUND)                      \
    X(FUPPER_BOUND, "fupper_bound", "ff", Nop, ARITH_FACT | ARITH_REAL_BOUND)                      \
    X(USED_ONCE, "used_once", "ba", Nop, ARITH_FACT)                                               \
    X(USED_BITS, "used_bits", "i", Nop, ARITH_USES)                                                \
    X(ONLY_ONE_USE, "only_one_use", "b", Nop, ARITH_USES)                                          \
    X(ONLY_AS_FLOAT, "only_as_float", "b", Nop, ARITH_USES)                                        \
    X(ONLY_COMPARED, "only_compared", "b", Nop, ARITH_USES)                                        \
    X(ONLY_ZERO_TESTED, "only_zero_tested", "b", Nop, ARITH_USES)                                  \
    X(ONLY_AS_CONDITION, "only_as_condition", "b", Nop, ARITH_USES)

/* All others work lane by lane. The last column has the lanes of the result and then of each
 * operand: a number, v (one number from 2 to 4), u (one from 1 to 4) or * (as its picks need). */
#define ARITH_VECTOR_OPS(X)                                                                        \
    X(LANE, "lane", "aa4", CompositeExtract, ARITH_MOVES, "1v1")                                   \
    X(SWIZZLE, "swizzle", "aa", VectorShuffle, ARITH_MOVES, "**")                                  \
    X(SHUFFLE, "shuffle", "aaa", VectorShuffle, ARITH_MOVES, "***")                                \
    X(SPLAT, "splat", "aa", CompositeConstruct, ARITH_MOVES, "v1")                                 \
    X(VEC2, "vec2", "aaa", CompositeConstruct, ARITH_MOVES, "211")                                 \
    X(VEC3, "vec3", "aaaa", CompositeConstruct, ARITH_MOVES, "3111")                               \
    X(VEC4, "vec4", "aaaaa", CompositeConstruct, ARITH_MOVES, "41111")                             \
    X(BANY, "bany", "bb", Any, 0, "1v")                                                            \
    X(BALL, "ball", "bb", All, 0, "1v")                                                            \
    X(FDOT, "fdot", "fff", Dot, ARITH_FLOAT | ARITH_ESTIMATED | ARITH_COMMUTES, "1vv")             \
    X(FLENGTH, "flength", "ff", GlslLength, ARITH_FLOAT | ARITH_ESTIMATED, "1u")                   \
    X(FDISTANCE, "fdistance", "fff", GlslDistance, ARITH_FLOAT | ARITH_ESTIMATED | ARITH_COMMUTES, \
      "1uu")                                                                                       \
    X(FNORMALIZE, "fnormalize", "ff", GlslNormalize, ARITH_FLOAT | ARITH_ESTIMATED, "uu")          \
    X(FCROSS, "fcross", "fff", GlslCross, ARITH_FLOAT | ARITH_ESTIMATED, "333")                    \
    X(FREFLECT, "freflect", "fff", GlslReflect, ARITH_FLOAT | ARITH_ESTIMATED, "uuu")              \
    X(PACK_HALF_2X16, "pack_half_2x16", "4s", GlslPackHalf2x16, ARITH_FLOAT, "12")                 \
    X(UNPACK_HALF_2X16, "unpack_half_2x16", "s4", GlslUnpackHalf2x16, ARITH_FLOAT, "21")           \
    X(PACK_UNORM_2X16, "pack_unorm_2x16", "4s", GlslPackUnorm2x16, ARITH_FLOAT, "12")              \
    X(UNPACK_UNORM_2X16, "unpack_unorm_2x16", "s4", GlslUnpackUnorm2x16, ARITH_FLOAT, "21")        \
    X(PACK_SNORM_2X16, "pack_snorm_2x16", "4s", GlslPackSnorm2x16, ARITH_FLOAT, "12")              \
    X(UNPACK_SNORM_2X16, "unpack_snorm_2x16", "s4", GlslUnpackSnorm2x16, ARITH_FLOAT, "21")        \
    X(PACK_UNORM_4X8, "pack_unorm_4x8", "4s", GlslPackUnorm4x8, ARITH_FLOAT, "14")                 \
    X(UNPACK_UNORM_4X8, "unpack_unorm_4x8", "s4", GlslUnpackUnorm4x8, ARITH_FLOAT, "41")           \
    X(PACK_SNORM_4X8, "pack_snorm_4x8", "4s", GlslPackSnorm4x8, ARITH_FLOAT, "14")                 \
    X(UNPACK_SNORM_4X8, "unpack_snorm_4x8", "s4", GlslUnpackSnorm4x8, ARITH_FLOAT, "41")           \
    X(PACK_64_2X32, "pack_64_2x32", "84", Bitcast, 0, "12")                                        \
    X(UNPACK_64_2X32, "unpack_64_2x32", "48", Bitcast, 0, "21")                                    \
    X(PACK_32_2X16, "pack_32_2x16", "42", Bitcast, 0, "12")                                        \
    X(UNPACK_32_2X16, "unpack_32_2x16", "24", Bitcast, 0, "21")                                    \
    X(PACK_32_4X8, "pack_32_4x8", "41", Bitcast, 0, "14")                                          \
    X(UNPACK_32_4X8, "unpack_32_4x8", "14", Bitcast, 0, "41")

typedef enum arith_op {
    ARITH_NONE,
#define X(id, ...) ARITH_##id,
    /* clang-format off */
    ARITH_OPS(X) ARITH_LOWERED_OPS(X) ARITH_FUNCTIONS(X) ARITH_VECTOR_OPS(X)
#undef X
    /* The leaves of a rule. */
    ARITH_VARIABLE,
    /* clang-format on */
    ARITH_LITERAL,
    ARITH_OPTION
} arith_op;

/* For the sizes of tables. */
#define ARITH_FIRST_LOWERED ARITH_ISHL_WRAP
#define ARITH_FIRST_FUNCTION ARITH_LOG2
#define ARITH_FIRST_VECTOR ARITH_LANE

typedef struct arith_op_info {
    char name[18];
    char signature[ARITH_MAX_OPERANDS + 2];
    uint8_t num_operands;
    uint16_t opcode;
    uint32_t flags;
} arith_op_info;

extern const arith_op_info arith_ops[ARITH_OPTION + 1];

/* The arith_op of each opcode. With ARITH_MIRRORED it takes the two operands in the other order, as
 * a > b is b < a. Every OpBitcast gives ARITH_AS_INT, and its types tell what it really is. */
#define ARITH_MIRRORED 0x80u
extern const uint8_t arith_op_of[OP_COUNT];

/* Whether the operation has any of these traits. */
static inline bool arith_is(arith_op op, unsigned traits)
{
    return arith_ops[op].flags & traits;
}

static inline bool arith_computes_on_floats(arith_op op)
{
    return arith_is(op, ARITH_FLOAT);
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
