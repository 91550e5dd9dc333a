/* The opcodes and their fields, from the facts in Mesa's valhall/ISA.xml and va_pack.c. Included by
 * isa.h. */
#ifndef HONE_VALHALL_OPCODES_H
#define HONE_VALHALL_OPCODES_H

/* X(identifier, first bit, bits, text). The text names each value after a dot; an empty name is not
 * shown, and "?" is reserved. Any other text is the label of a number after the sources. */
/* clang-format off */
#define VALHALL_FIELDS(X)                                                                          \
    X(ROUND, 30, 2, "..rtp.rtn.rtz")                                                               \
    X(CLAMP, 32, 2, "..clamp_0_inf.clamp_m1_1.clamp_0_1")                                          \
    X(CONDITION, 32, 3, ".eq.gt.ge.ne.lt.le.gtlt.total")                                           \
    X(RESULT, 30, 2, ".i1.f1.m1.u1")                                                               \
    X(SATURATE, 30, 1, "..saturate")                                                               \
    X(ROUND_UP, 30, 1, "..rhadd")                                                                  \
    X(NOT_RESULT, 30, 1, "..not_result")                                                           \
    X(MUX_MODE, 32, 2, ".neg..fp_zero.bit")                                                        \
    X(FOR_SQRT, 24, 1, "..sqrt")                                                                   \
    X(FOR_LOG, 25, 1, "..log")                                                                     \
    X(NAN_MODE, 8, 2, ".none.flush_nan.quiet_nan")                                                 \
    X(FLUSH_TINY, 10, 1, "..ftz")                                                                  \
    X(FLUSH_INF, 11, 1, "..flush_inf")                                                             \
    X(SUBGROUP, 36, 2, ".subgroup2.subgroup4.subgroup8.")                                          \
    X(LANE_OP, 32, 2, "..xor.accumulate.shift")                                                    \
    X(INACTIVE, 22, 4, "..umax.i1.v2i1.smin.smax.v2smin.v2smax.v4smin.v4smax.f1.v2f1.infn.inf"     \
                       ".v2infn.v2inf")                                                            \
    X(CONSTANT, 8, 32, "#")                                                                        \
    X(SHIFT, 20, 3, "shift:")                                                                      \
    X(IF_ZERO, 36, 1, "..eq")                                                                      \
    X(ABSOLUTE, 40, 1, "..absolute")                                                               \
    X(DISTANCE, 8, 27, "offset:") /* in instructions, from the next one */                         \
    X(SLOT, 30, 3, ".slot0.slot1.slot2.?.?.?.?.slot7")                                             \
    X(SIZE, 27, 3, ".i8.i16.i24.i32.i48.i64.i96.i128") /* see valhall_set_bytes */                 \
    X(LOAD_LANE, 36, 3, "")                                                                        \
    X(UNSIGNED, 39, 1, "..unsigned")                                                               \
    X(ACCESS, 24, 2, "..istream.estream.force")                                                    \
    X(OFFSET, 8, 16, "offset:")                                                                    \
    X(SHORT_OFFSET, 8, 8, "offset:")                                                               \
    X(ATOMIC, 22, 4, ".?.?.aadd.?.?.?.?.?.asmin.asmax.aumin.aumax.aand.aor.axor.axchg")            \
    X(ATOMIC1, 22, 3, ".ainc.adec.aumax1.asmax1.aor1")                                             \
    X(COMPARE, 26, 1, "..compare") /* with axchg: the value is staged, then the comparand */       \
    X(VECTOR, 28, 2, "..v2.v3.v4") /* the components, less one */                                  \
    X(FORMAT, 24, 3, ".auto.?.f32.f16.s32.s16.u32.u16")                                            \
    X(SAMPLE, 38, 2, ".center.centroid.sample.explicit")                                           \
    X(UPDATE, 36, 2, ".store.retrieve.?.clobber")                                                  \
    X(TABLE, 8, 4, "table:")                                                                       \
    X(INDEX, 12, 8, "index:")                                                                      \
    X(SHORT_TABLE, 16, 4, "table:")                                                                \
    X(SHORT_INDEX, 20, 4, "index:")                                                                \
    X(SPECIAL_INDEX, 12, 4, "index:")                                                              \
    X(DEPTH, 25, 1, "..z")                                                                         \
    X(STENCIL, 24, 1, "..stencil")                                                                 \
    X(TARGET, 8, 8, "target:") /* the instructions that fixed-function blending skips */           \
    X(SKIP, 39, 1, "..skip")       /* helpers get no result */                                     \
    X(TEXEL_TYPE, 26, 2, ".reserved.f.u.s") /* Mesa leaves it zero */                              \
    X(WIDTH, 46, 1, ".16.32")                                                                      \
    X(MASK, 22, 4, ".?.r.g.rg.b.rb.gb.rgb.a.ra.ga.rga.ba.rba.gba.") /* the results are packed */   \
    X(DIMENSION, 28, 2, ".1d.2d.3d.cube")                                                          \
    X(WIDE, 8, 1, "..wide_indices")                                                                \
    X(ARRAY, 10, 1, "..array_enable")                                                              \
    X(TEXEL_OFFSET, 11, 1, "..texel_offset")                                                       \
    X(SHADOW, 12, 1, "..shadow")                                                                   \
    X(LOD, 13, 3, ".zero.computed.?.?.explicit.computed_bias.grdesc")                              \
    X(INTEGER, 13, 1, "..integer_coordinates")                                                     \
    X(COMPONENT, 14, 2, ".gather4_r.gather4_g.gather4_b.gather4_a")                                \
    X(FORCE_DELTA, 12, 1, "..")                                                                    \
    X(NO_BIAS, 13, 1, "..lod_mode")                                                                \
    X(NO_CLAMP, 14, 1, "..lod_mode")                                                               \
    X(DERIVATIVES, 15, 1, "..")                                                                    \
    X(FLAT_SAMPLE, 38, 1, "..") /* Mesa sets it */

/* X(identifier, bits 48 to 56, bits from 16 up, unit, result, types, sources, fields...).
 *
 * The result is NONE, a REGister, or staging registers that are read (IN), written (OUT) or BOTH.
 * The types are lists in opcodes.c; an opcode of type ONE takes only type 0. The sources are:
 *   .  a word                             a  a pair of words, such as an address
 *   f  a float: abs, neg, and h0 or h1 (32 bits, widened) or any two halves (16 bits)
 *   n  a float with abs and neg alone     s  the swizzles of f alone
 *   w  an integer, which may be extended from a part of the word, as the type's sign says
 *   c  a count, in any one byte           ~  a word that `neg` inverts
 *   h  either half                        H  the same, with abs and neg
 *   b  any byte (B is the same)           p  any two bytes
 *   v  two halves, as w of 16 bits        V  two halves, as f of 16 bits
 *   z  a condition: the word or either half */
#define VALHALL_TEXTURE_FIELDS SLOT, SKIP, TEXEL_TYPE, WIDTH, MASK, DIMENSION, WIDE
#define VALHALL_OPCODES(X)                                                                         \
    X(NOP, 0x00, 0, CVT, NONE, ONE, "", END)                                                       \
    X(BRANCHZ, 0x1f, 0, CVT, NONE, ONE, "z", IF_ZERO, DISTANCE)                                    \
    X(BRANCHZI, 0x2f, 0, CVT, NONE, ONE, "z.", IF_ZERO, ABSOLUTE)                                  \
    X(DISCARD, 0x20, 0, CVT, NONE, F32, "ff", CONDITION)                                           \
    X(MOV, 0x91, 0, CVT, REG, I32, ".", END)                                                       \
    X(FADD, 0xa4, 0, FMA, REG, FLOATS, "ff", ROUND, CLAMP, ROUND) /* as Mesa lists it */           \
    X(FADD_IMM, 0x114, 0, FMA, REG, FLOATS, ".", CONSTANT)                                         \
    X(FMA, 0xb2, 0, FMA, REG, FLOATS, "fff", CLAMP, ROUND)                                         \
    X(FMA_RSCALE, 0x160, 0, FMA, REG, F32, "nnn.", CLAMP)                                          \
    X(FMA_RSCALE_N, 0x161, 0, FMA, REG, F32, "nnn.", CLAMP)                                        \
    X(FMA_RSCALE_LEFT, 0x162, 0, FMA, REG, F32, "nnn.", CLAMP)                                     \
    X(FMIN, 0xa4, 2, CVT, REG, FLOATS, "ff", CLAMP)                                                \
    X(FMAX, 0xa4, 3, CVT, REG, FLOATS, "ff", CLAMP)                                                \
    X(LDEXP, 0xa4, 6, FMA, REG, FLOATS, "n.", ROUND)                                               \
    X(FEXP, 0xa4, 8, SFU, REG, F32, ".n", CLAMP)                                                   \
    X(FADD_LSCALE, 0xa4, 9, FMA, REG, F32, "nn", CLAMP)                                            \
    X(FROUND, 0x90, 13, CVT, REG, FLOATS, "f", ROUND)                                              \
    X(FLUSH, 0x98, 0, CVT, REG, FLOATS, "f", NAN_MODE, FLUSH_TINY, FLUSH_INF)                      \
    X(FREXPM, 0x99, 0, CVT, REG, FLOATS, "s", FOR_SQRT, FOR_LOG)                                   \
    X(FREXPE, 0x99, 2, CVT, REG, FLOATS, "s", FOR_SQRT, FOR_LOG)                                   \
    X(FRCP, 0x9c, 0, SFU, REG, SCALARS, "f", END)                                                  \
    X(FRSQ, 0x9c, 2, SFU, REG, SCALARS, "f", END)                                                  \
    X(FLOGD, 0x9c, 8, SFU, REG, F32, "f", END)                                                     \
    X(FSIN_TABLE, 0x9c, 4, SFU, REG, U6, ".", END)                                                 \
    X(FCOS_TABLE, 0x9c, 5, SFU, REG, U6, ".", END)                                                 \
    X(CUBEFACE1, 0xc0, 0, SFU, REG, ONE, "nnn", END)                                               \
    X(CUBEFACE2_V9, 0xc1, 0, SFU, REG, ONE, "nnn", END)                                            \
    X(CUBE_SSEL, 0xbc, 0, SFU, REG, ONE, "nn.", END)                                               \
    X(CUBE_TSEL, 0xbc, 0x100, SFU, REG, ONE, "nn.", END)                                           \
    X(FCMP_OR, 0xf4, 0, CVT, REG, FLOATS, "ff.", CONDITION, RESULT)                                \
    X(FCMP_AND, 0xf4, 0x100, CVT, REG, FLOATS, "ff.", CONDITION, RESULT)                           \
    X(FCSEL, 0x154, 0, CVT, REG, FLOATS, "....", CONDITION) /* listed as CSEL */                   \
    X(CSEL, 0x150, 0, CVT, REG, NO_BYTES, "....", CONDITION)                                       \
    X(ICMP_OR, 0xf0, 0, CVT, REG, INTEGERS, "ww.", CONDITION, RESULT)                              \
    X(ICMP_AND, 0xf0, 0x100, CVT, REG, INTEGERS, "ww.", CONDITION, RESULT)                         \
    X(ICMP_MULTI, 0xf0, 0x200, CVT, REG, WORDS, "ww.", CONDITION, RESULT)                          \
    X(IADD, 0xa0, 0, CVT, REG, ALL_INTEGERS, "ww", SATURATE)                                       \
    X(ISUB, 0xa0, 1, CVT, REG, ALL_INTEGERS, "ww", SATURATE)                                       \
    X(IADD_IMM, 0x110, 0, CVT, REG, BITS, ".", CONSTANT)                                           \
    X(HADD, 0xa0, 11, CVT, REG, INTEGERS, "ww", ROUND_UP)                                          \
    X(SHADDX, 0xa0, 7, CVT, REG, LONGS, ".w", SHIFT)                                               \
    X(IMUL, 0xa0, 10, SFU, REG, FACTORS, "ww", SATURATE)                                           \
    X(IMULD, 0xa0, 10, SFU, REG, U64, "ww", SATURATE)                                              \
    X(IDPADD, 0xc2, 0, FMA, REG, BYTES, "...", SATURATE)                                           \
    X(IABS, 0x91, 8, CVT, REG, SIGNED, "w", END)                                                   \
    X(CLZ, 0x91, 4, CVT, REG, U32, ".", END)                                                       \
    X(POPCOUNT, 0x91, 12, SFU, REG, I32, ".", END)                                                 \
    X(BITREV, 0x91, 13, SFU, REG, I32, ".", END)                                                   \
    X(LSHIFT_AND, 0xb4, 0x10000, SFU, REG, BITS, "wc~", NOT_RESULT)                                \
    X(LSHIFT_OR, 0xb4, 0x10100, SFU, REG, BITS, "wc~", NOT_RESULT)                                 \
    X(LSHIFT_XOR, 0xb4, 0x10200, SFU, REG, BITS, "wc~", NOT_RESULT)                                \
    X(RSHIFT_AND, 0xb4, 0, SFU, REG, BITS, "wc~", NOT_RESULT)                                      \
    X(RSHIFT_OR, 0xb4, 0x100, SFU, REG, BITS, "wc~", NOT_RESULT)                                   \
    X(RSHIFT_XOR, 0xb4, 0x200, SFU, REG, BITS, "wc~", NOT_RESULT)                                  \
    X(ARSHIFT_AND, 0xb4, 0x40000, SFU, REG, BITS, "wc~", NOT_RESULT)                               \
    X(ARSHIFT_OR, 0xb4, 0x40100, SFU, REG, BITS, "wc~", NOT_RESULT)                                \
    X(ARSHIFT_XOR, 0xb4, 0x40200, SFU, REG, BITS, "wc~", NOT_RESULT)                               \
    X(MUX, 0xb8, 0, SFU, REG, BITS, "sss", MUX_MODE) /* only v2i16 has the swizzles */             \
    X(MKVEC_V2I16, 0xa1, 5, CVT, REG, ONE, "hh", END)                                              \
    X(MKVEC_V2I8, 0xbd, 0, CVT, REG, ONE, "BB.", END)                                              \
    X(CLPER, 0xa0, 15, SFU, REG, I32, ".c", SUBGROUP, LANE_OP, INACTIVE)                           \
    X(WMASK, 0x95, 0, CVT, REG, ONE, ".", SUBGROUP)                                                \
    X(V2F32_TO_V2F16, 0xa5, 4, CVT, REG, ONE, "nn", CLAMP, ROUND)                                  \
    X(S8_TO_S32, 0x90, 0, CVT, REG, ONE, "b", END)                                                 \
    X(S8_TO_F32, 0x90, 1, CVT, REG, ONE, "b", END)                                                 \
    X(V2S8_TO_V2S16, 0x90, 2, CVT, REG, ONE, "p", END)                                             \
    X(V2S8_TO_V2F16, 0x90, 3, CVT, REG, ONE, "p", END)                                             \
    X(S16_TO_S32, 0x90, 4, CVT, REG, ONE, "h", END)                                                \
    X(S16_TO_F32, 0x90, 5, CVT, REG, ONE, "h", END)                                                \
    X(V2S16_TO_V2F16, 0x90, 7, CVT, REG, ONE, "v", ROUND)                                          \
    X(S32_TO_F32, 0x90, 9, CVT, REG, ONE, "w", ROUND)                                              \
    X(F16_TO_S32, 0x90, 10, CVT, REG, ONE, "H", ROUND)                                             \
    X(F16_TO_F32, 0x90, 11, CVT, REG, ONE, "H", ROUND)                                             \
    X(F32_TO_S32, 0x90, 12, CVT, REG, ONE, "n", ROUND)                                             \
    X(V2F16_TO_V2S16, 0x90, 14, CVT, REG, ONE, "V", ROUND)                                         \
    X(U8_TO_U32, 0x90, 16, CVT, REG, ONE, "b", END)                                                \
    X(U8_TO_F32, 0x90, 17, CVT, REG, ONE, "b", END)                                                \
    X(V2U8_TO_V2U16, 0x90, 18, CVT, REG, ONE, "p", END)                                            \
    X(V2U8_TO_V2F16, 0x90, 19, CVT, REG, ONE, "p", END)                                            \
    X(U16_TO_U32, 0x90, 20, CVT, REG, ONE, "h", END)                                               \
    X(U16_TO_F32, 0x90, 21, CVT, REG, ONE, "h", END)                                               \
    X(V2U16_TO_V2F16, 0x90, 23, CVT, REG, ONE, "v", ROUND)                                         \
    X(U32_TO_F32, 0x90, 25, CVT, REG, ONE, "w", ROUND)                                             \
    X(F16_TO_U32, 0x90, 26, CVT, REG, ONE, "H", ROUND)                                             \
    X(F32_TO_U32, 0x90, 28, CVT, REG, ONE, "n", ROUND)                                             \
    X(V2F16_TO_V2U16, 0x90, 30, CVT, REG, ONE, "V", ROUND)                                         \
    X(LOAD, 0x60, 0, LS, OUT, ONE, "a", SIZE, ACCESS, LOAD_LANE, UNSIGNED, SLOT, OFFSET)           \
    X(LD_PKA, 0x6a, 0, LS, OUT, ONE, "..", SIZE, LOAD_LANE, UNSIGNED, SLOT)                        \
    X(STORE, 0x61, 0, LS, IN, ONE, "a", SIZE, ACCESS, SLOT, OFFSET)                                \
    X(ATOM, 0x68, 0, LS, IN, ONE, "a", SIZE, SLOT, ATOMIC, SHORT_OFFSET)                           \
    X(ATOM_RETURN, 0x120, 0, LS, BOTH, ONE, "a", SIZE, SLOT, COMPARE, ATOMIC, SHORT_OFFSET)        \
    X(ATOM1_RETURN, 0x69, 0, LS, OUT, ONE, "a", SIZE, SLOT, ATOMIC1, SHORT_OFFSET)                 \
    X(LD_CVT, 0x70, 0, LS, OUT, ONE, "a.", SLOT, VECTOR, FORMAT, SHORT_OFFSET)                     \
    X(ST_CVT, 0x71, 0, LS, IN, ONE, "a.", SLOT, VECTOR, FORMAT, SHORT_OFFSET)                      \
    X(LD_TEX, 0x76, 0x200000, LS, OUT, ONE, "...", VECTOR, FORMAT, SLOT)                           \
    X(LD_TEX_IMM, 0x66, 0x200000, LS, OUT, ONE, "..", VECTOR, FORMAT, SLOT, SHORT_INDEX,           \
      SHORT_TABLE)                                                                                 \
    X(LD_ATTR, 0x76, 0, LS, OUT, ONE, "...", VECTOR, FORMAT, SLOT)                                 \
    X(LD_ATTR_IMM, 0x66, 0, LS, OUT, ONE, "..", VECTOR, FORMAT, SLOT, SHORT_INDEX, SHORT_TABLE)    \
    X(LEA_PKA, 0x6b, 0, LS, OUT, ONE, "..", SLOT)                                                  \
    X(LEA_BUF, 0x6e, 0, LS, OUT, ONE, "..", SLOT)                                                  \
    X(LEA_BUF_IMM, 0x5e, 0, LS, OUT, ONE, ".", SLOT, TABLE, INDEX)                                 \
    X(LEA_TEX, 0x77, 0x200000, LS, OUT, ONE, "...", VECTOR, SLOT)                                  \
    X(LEA_TEX_IMM, 0x67, 0x200000, LS, OUT, ONE, "..", SLOT, SHORT_TABLE, SHORT_INDEX)             \
    X(LD_VAR, 0x64, 0, V, OUT, ONE, "..", SLOT, VECTOR, FORMAT, SAMPLE, UPDATE)                    \
    X(LD_VAR_IMM, 0x54, 0, V, OUT, ONE, ".", SLOT, VECTOR, FORMAT, SAMPLE, UPDATE, TABLE, INDEX)   \
    X(LD_VAR_FLAT, 0x55, 0, V, OUT, ONE, ".", SLOT, VECTOR, FORMAT, FLAT_SAMPLE)                   \
    X(LD_VAR_FLAT_IMM, 0x41, 0, V, OUT, ONE, "", SLOT, VECTOR, FORMAT, FLAT_SAMPLE, TABLE, INDEX)  \
    X(LD_VAR_SPECIAL, 0x56, 0, V, OUT, ONE, ".", VECTOR, FORMAT, SAMPLE, UPDATE, SLOT,             \
      SPECIAL_INDEX)                                                                               \
    X(TEX_SINGLE, 0x128, 0, T, BOTH, ONE, "a", VALHALL_TEXTURE_FIELDS, ARRAY, TEXEL_OFFSET,        \
      SHADOW, LOD)                                                                                 \
    X(TEX_FETCH, 0x125, 0, T, BOTH, ONE, "a", VALHALL_TEXTURE_FIELDS, ARRAY, TEXEL_OFFSET)         \
    X(TEX_GATHER, 0x129, 0, T, BOTH, ONE, "a", VALHALL_TEXTURE_FIELDS, ARRAY, TEXEL_OFFSET,        \
      INTEGER, COMPONENT, SHADOW)                                                                  \
    X(TEX_GRADIENT, 0x12a, 0, T, BOTH, ONE, "a", VALHALL_TEXTURE_FIELDS, FORCE_DELTA, NO_BIAS,     \
      NO_CLAMP, DERIVATIVES)                                                                       \
    X(BARRIER, 0x45, 0, OTHER, NONE, ONE, "", SLOT)                                                \
    X(ATEST, 0x7d, 0, OTHER, OUT, ONE, ".s.", END) /* in slot 0 */                                 \
    X(ZS_EMIT, 0x7e, 0, OTHER, OUT, ONE, "...", DEPTH, STENCIL, SLOT)                              \
    X(LD_TILE, 0x78, 0, OTHER, OUT, ONE, "...", VECTOR, FORMAT, SLOT)                              \
    X(BLEND, 0x7f, 0, OTHER, IN, ONE, "a.", SLOT, VECTOR, FORMAT, TARGET)
/* clang-format on */

#endif
