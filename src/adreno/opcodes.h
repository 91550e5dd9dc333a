/* The opcodes: identifier, mnemonic, form, number within the form, sources and traits.
 * A flow opcode's number has the kind of branch in its top three bits. Included by isa.h. */
#ifndef HONE_ADRENO_OPCODES_H
#define HONE_ADRENO_OPCODES_H

#define A6XX_SAMPLES (A6XX_WAIT_SY | A6XX_HAS_TEXTURE | A6XX_HAS_SAMPLER)
#define A6XX_MAD (A6XX_LATE_ADDEND | A6XX_NOT_SCALAR)
#define A6XX_SUMS (A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_NOT_SCALAR | A6XX_SINCE_7XX)
#define A6XX_CROSSES (A6XX_WAIT_SY | A6XX_SHUFFLES | A6XX_SINCE_7XX)

#define A6XX_OPCODES(X)                                                                            \
    X(NOP, "nop", FLOW, 0x00, 0, 0)                                                                \
    X(BR, "br", FLOW, 0x01, 1, A6XX_JUMPS | A6XX_EFFECT)                                           \
    X(BRAO, "brao", FLOW, 0x21, 2, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(BRAA, "braa", FLOW, 0x41, 2, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(BANY, "bany", FLOW, 0x81, 1, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(BALL, "ball", FLOW, 0xa1, 1, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(JUMP, "jump", FLOW, 0x02, 0, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(KILL, "kill", FLOW, 0x05, 1, A6XX_EFFECT)                                                    \
    X(END, "end", FLOW, 0x06, 0, A6XX_EFFECT)                                                      \
    X(GETLAST, "getlast.w8", FLOW, 0x14, 0, A6XX_JUMPS | A6XX_EFFECT | A6XX_SINCE_7XX)             \
    X(GETONE, "getone", FLOW, 0x15, 0, A6XX_JUMPS | A6XX_EFFECT)                                   \
    X(SHPS, "shps", FLOW, 0x17, 0, A6XX_JUMPS | A6XX_EFFECT)                                       \
    X(SHPE, "shpe", FLOW, 0x18, 0, A6XX_EFFECT)                                                    \
    X(PREDT, "predt", FLOW, 0x1d, 0, A6XX_EFFECT | A6XX_MASKS)                                     \
    X(PREDF, "predf", FLOW, 0x1e, 0, A6XX_EFFECT | A6XX_MASKS)                                     \
    X(PREDE, "prede", FLOW, 0x1f, 0, A6XX_EFFECT | A6XX_MASKS)                                     \
    X(MOV, "mov", MOVE, 0, 1, 0)                                                                   \
    X(SWZ, "swz", MOVE, 2, 2, 0)                                                                   \
    X(MOVMSK, "movmsk", MOVE, 3, 0, A6XX_NOT_SCALAR)                                               \
    X(MOVS, "movs", MOVE, 0, 2, A6XX_NOT_SCALAR | A6XX_SINCE_7XX)                                  \
    X(ADD_F, "add.f", ALU2, 0, 2, A6XX_IS_FLOAT | A6XX_COMMUTES | A6XX_CONVERTS)                   \
    X(MIN_F, "min.f", ALU2, 1, 2, A6XX_IS_FLOAT | A6XX_COMMUTES)                                   \
    X(MAX_F, "max.f", ALU2, 2, 2, A6XX_IS_FLOAT | A6XX_COMMUTES)                                   \
    X(MUL_F, "mul.f", ALU2, 3, 2, A6XX_IS_FLOAT | A6XX_COMMUTES | A6XX_CONVERTS)                   \
    X(SIGN_F, "sign.f", ALU2, 4, 1, A6XX_IS_FLOAT)                                                 \
    X(CMPS_F, "cmps.f", ALU2, 5, 2, A6XX_IS_FLOAT | A6XX_COMPARES | A6XX_CONVERTS)                 \
    X(ABSNEG_F, "absneg.f", ALU2, 6, 1, A6XX_IS_FLOAT)                                             \
    X(FLOOR_F, "floor.f", ALU2, 9, 1, A6XX_IS_FLOAT)                                               \
    X(CEIL_F, "ceil.f", ALU2, 10, 1, A6XX_IS_FLOAT)                                                \
    X(RNDNE_F, "rndne.f", ALU2, 11, 1, A6XX_IS_FLOAT)                                              \
    X(RNDAZ_F, "rndaz.f", ALU2, 12, 1, A6XX_IS_FLOAT)                                              \
    X(TRUNC_F, "trunc.f", ALU2, 13, 1, A6XX_IS_FLOAT)                                              \
    X(ADD_U, "add.u", ALU2, 16, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(ADD_S, "add.s", ALU2, 17, 2, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_CONVERTS)                 \
    X(SUB_U, "sub.u", ALU2, 18, 2, A6XX_CONVERTS)                                                  \
    X(SUB_S, "sub.s", ALU2, 19, 2, A6XX_IS_SIGNED | A6XX_CONVERTS)                                 \
    X(CMPS_U, "cmps.u", ALU2, 20, 2, A6XX_COMPARES | A6XX_CONVERTS)                                \
    X(CMPS_S, "cmps.s", ALU2, 21, 2, A6XX_COMPARES | A6XX_CONVERTS)                                \
    X(MIN_U, "min.u", ALU2, 22, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(MIN_S, "min.s", ALU2, 23, 2, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_CONVERTS)                 \
    X(MAX_U, "max.u", ALU2, 24, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(MAX_S, "max.s", ALU2, 25, 2, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_CONVERTS)                 \
    X(ABSNEG_S, "absneg.s", ALU2, 26, 1, A6XX_IS_SIGNED | A6XX_CONVERTS)                           \
    X(AND_B, "and.b", ALU2, 28, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(OR_B, "or.b", ALU2, 29, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                    \
    X(NOT_B, "not.b", ALU2, 30, 1, A6XX_CONVERTS)                                                  \
    X(XOR_B, "xor.b", ALU2, 31, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(MUL_U24, "mul.u24", ALU2, 48, 2, A6XX_COMMUTES | A6XX_CONVERTS)                              \
    X(MUL_S24, "mul.s24", ALU2, 49, 2, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_CONVERTS)             \
    X(MULL_U, "mull.u", ALU2, 50, 2, A6XX_COMMUTES | A6XX_CONVERTS)                                \
    X(BFREV_B, "bfrev.b", ALU2, 51, 1, 0)                                                          \
    X(CLZ_S, "clz.s", ALU2, 52, 1, 0)                                                              \
    X(CLZ_B, "clz.b", ALU2, 53, 1, 0)                                                              \
    X(SHL_B, "shl.b", ALU2, 54, 2, A6XX_CONVERTS)                                                  \
    X(SHR_B, "shr.b", ALU2, 55, 2, A6XX_CONVERTS)                                                  \
    X(ASHR_B, "ashr.b", ALU2, 56, 2, A6XX_CONVERTS)                                                \
    X(BARY_F, "bary.f", ALU2, 57, 2, A6XX_CONVERTS | A6XX_NOT_SCALAR)                              \
    X(FLAT_B, "flat.b", ALU2, 57, 2, A6XX_NOT_SCALAR)                                              \
    X(CBITS_B, "cbits.b", ALU2, 61, 1, 0)                                                          \
    X(MAD_U16, "mad.u16", ALU3, 0, 3, A6XX_COMMUTES | A6XX_MAD | A6XX_ON_HALVES)                   \
    X(MAD_S16, "mad.s16", ALU3, 2, 3, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_MAD | A6XX_ON_HALVES)  \
    X(MADSH_M16, "madsh.m16", ALU3, 3, 3, A6XX_MAD)                                                \
    X(MAD_U24, "mad.u24", ALU3, 4, 3, A6XX_COMMUTES | A6XX_MAD | A6XX_CONVERTS)                    \
    X(MAD_S24, "mad.s24", ALU3, 5, 3, A6XX_IS_SIGNED | A6XX_COMMUTES | A6XX_MAD | A6XX_CONVERTS)   \
    X(MAD_F16, "mad.f16", ALU3, 6, 3,                                                              \
      A6XX_IS_FLOAT | A6XX_COMMUTES | A6XX_MAD | A6XX_CONVERTS | A6XX_ON_HALVES)                   \
    X(MAD_F32, "mad.f32", ALU3, 7, 3, A6XX_IS_FLOAT | A6XX_COMMUTES | A6XX_MAD | A6XX_CONVERTS)    \
    X(SEL_B16, "sel.b16", ALU3, 8, 3, A6XX_ON_HALVES)                                              \
    X(SEL_B32, "sel.b32", ALU3, 9, 3, 0)                                                           \
    X(SAD_S16, "sad.s16", ALU3, 14, 3, A6XX_SUMS | A6XX_ON_HALVES)                                 \
    X(SAD_S32, "sad.s32", ALU3, 15, 3, A6XX_SUMS)                                                  \
    X(SHRM, "shrm", SHIFT3, 8, 3, A6XX_CONVERTS)                                                   \
    X(SHLM, "shlm", SHIFT3, 9, 3, A6XX_CONVERTS)                                                   \
    X(SHRG, "shrg", SHIFT3, 10, 3, A6XX_CONVERTS)                                                  \
    X(SHLG, "shlg", SHIFT3, 11, 3, A6XX_CONVERTS)                                                  \
    X(ANDG, "andg", SHIFT3, 12, 3, A6XX_COMMUTES | A6XX_CONVERTS)                                  \
    X(DP4ACC, "dp4acc", SHIFT3, 13, 3, A6XX_NOT_SCALAR | A6XX_SINCE_7XX)                           \
    X(RCP, "rcp", SFU, 0, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                         \
    X(RSQ, "rsq", SFU, 1, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS | A6XX_HALF_TWIN)                        \
    X(LOG2, "log2", SFU, 2, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS | A6XX_HALF_TWIN)                      \
    X(EXP2, "exp2", SFU, 3, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS | A6XX_HALF_TWIN)                      \
    X(SIN, "sin", SFU, 4, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                         \
    X(COS, "cos", SFU, 5, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                         \
    X(SQRT, "sqrt", SFU, 6, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                       \
    X(HRSQ, "hrsq", SFU, 9, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                       \
    X(HLOG2, "hlog2", SFU, 10, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                    \
    X(HEXP2, "hexp2", SFU, 11, 1, A6XX_IS_FLOAT | A6XX_WAIT_SS)                                    \
    X(ISAM, "isam", TEXTURE, 0, 1, A6XX_SAMPLES | A6XX_FETCHES)                                    \
    X(ISAM_V, "isam.v", TEXTURE, 0, 1, A6XX_SAMPLES | A6XX_FETCHES | A6XX_SINCE_7XX)               \
    X(ISAML, "isaml", TEXTURE, 1, 2, A6XX_SAMPLES | A6XX_FETCHES)                                  \
    X(ISAMM, "isamm", TEXTURE, 2, 1, A6XX_SAMPLES | A6XX_FETCHES)                                  \
    X(SAM, "sam", TEXTURE, 3, 1, A6XX_SAMPLES)                                                     \
    X(SAMB, "samb", TEXTURE, 4, 2, A6XX_SAMPLES)                                                   \
    X(SAML, "saml", TEXTURE, 5, 2, A6XX_SAMPLES)                                                   \
    X(SAMGQ, "samgq", TEXTURE, 6, 1, A6XX_SAMPLES)                                                 \
    X(GETLOD, "getlod", TEXTURE, 7, 1, A6XX_SAMPLES)                                               \
    X(GETSIZE, "getsize", TEXTURE, 10, 1, A6XX_WAIT_SY | A6XX_HAS_TEXTURE)                         \
    X(GETBUF, "getbuf", TEXTURE, 11, 0, A6XX_WAIT_SY | A6XX_HAS_TEXTURE)                           \
    X(GETINFO, "getinfo", TEXTURE, 13, 0, A6XX_WAIT_SY | A6XX_HAS_TEXTURE)                         \
    X(DSX, "dsx", TEXTURE, 14, 1, A6XX_WAIT_SY)                                                    \
    X(DSY, "dsy", TEXTURE, 15, 1, A6XX_WAIT_SY)                                                    \
    X(GATHER4R, "gather4r", TEXTURE, 16, 1, A6XX_SAMPLES | A6XX_GATHERS)                           \
    X(GATHER4G, "gather4g", TEXTURE, 17, 1, A6XX_SAMPLES | A6XX_GATHERS)                           \
    X(GATHER4B, "gather4b", TEXTURE, 18, 1, A6XX_SAMPLES | A6XX_GATHERS)                           \
    X(GATHER4A, "gather4a", TEXTURE, 19, 1, A6XX_SAMPLES | A6XX_GATHERS)                           \
    X(SAMGP0, "samgp0", TEXTURE, 20, 1, A6XX_SAMPLES | A6XX_ONE_PIXEL)                             \
    X(SAMGP1, "samgp1", TEXTURE, 21, 1, A6XX_SAMPLES | A6XX_ONE_PIXEL)                             \
    X(SAMGP2, "samgp2", TEXTURE, 22, 1, A6XX_SAMPLES | A6XX_ONE_PIXEL)                             \
    X(SAMGP3, "samgp3", TEXTURE, 23, 1, A6XX_SAMPLES | A6XX_ONE_PIXEL)                             \
    X(DSXPP, "dsxpp.1", TEXTURE, 24, 1, A6XX_WAIT_SY)                                              \
    X(DSYPP, "dsypp.1", TEXTURE, 25, 1, A6XX_WAIT_SY)                                              \
    X(RGETPOS, "rgetpos", TEXTURE, 26, 1, A6XX_WAIT_SY)                                            \
    X(RGETINFO, "rgetinfo", TEXTURE, 27, 0, A6XX_WAIT_SY)                                          \
    X(BRCST_ACTIVE, "brcst.active", TEXTURE, 31, 1, A6XX_CROSSES)                                  \
    X(QUAD_BRCST, "quad_shuffle.brcst", TEXTURE, 31, 2, A6XX_CROSSES)                              \
    X(QUAD_HORIZ, "quad_shuffle.horiz", TEXTURE, 31, 1, A6XX_CROSSES)                              \
    X(QUAD_VERT, "quad_shuffle.vert", TEXTURE, 31, 1, A6XX_CROSSES)                                \
    X(QUAD_DIAG, "quad_shuffle.diag", TEXTURE, 31, 1, A6XX_CROSSES)                                \
    X(LDG, "ldg", LOAD, 0, 1, A6XX_WAIT_SY)                                                        \
    X(LDL, "ldl", LOAD, 1, 1, A6XX_WAIT_SS)                                                        \
    X(LDP, "ldp", LOAD, 2, 1, A6XX_WAIT_SY)                                                        \
    X(STG, "stg", STORE, 3, 2, A6XX_EFFECT)                                                        \
    X(STL, "stl", STORE, 4, 2, A6XX_EFFECT)                                                        \
    X(STP, "stp", STORE, 5, 2, A6XX_EFFECT)                                                        \
    X(STC, "stc", STORE, 28, 2, A6XX_EFFECT)                                                       \
    X(STSC, "stsc", STORE, 29, 1, A6XX_EFFECT | A6XX_SINCE_7XX)                                    \
    X(ATOMIC_L, "atomic", ATOMIC, 0, 2, A6XX_WAIT_SS | A6XX_EFFECT)                                \
    X(ATOMIC_G, "atomic.g", ATOMIC, 1, 2, A6XX_WAIT_SY | A6XX_EFFECT)                              \
    X(SHFL, "shfl", SHUFFLE, 27, 2, A6XX_WAIT_SS)                                                  \
    X(LDIB_B, "ldib.b", BINDLESS, 6, 3, A6XX_WAIT_SY)                                              \
    X(RESINFO_B, "resinfo.b", BINDLESS, 15, 3, A6XX_WAIT_SS)                                       \
    X(ATOMIC_B, "atomic.b", BINDLESS, 16, 3, A6XX_WAIT_SY | A6XX_EFFECT)                           \
    X(STIB_B, "stib.b", BINDLESS, 29, 3, A6XX_EFFECT)                                              \
    X(LDC, "ldc", BINDLESS, 30, 3, A6XX_WAIT_SY)                                                   \
    X(LDC_K, "ldc", BINDLESS, 30, 3, A6XX_EFFECT)                                                  \
    X(GETFIBERID, "getfiberid", BINDLESS, 38, 0, A6XX_WAIT_SS | A6XX_SINCE_7XX)                    \
    X(BAR, "bar", BARRIER, 0, 0, A6XX_EFFECT)                                                      \
    X(FENCE, "fence", BARRIER, 1, 0, A6XX_EFFECT)                                                  \
    X(CCINV, "ccinv", BARRIER, 5, 0, A6XX_EFFECT | A6XX_SINCE_7XX)                                 \
    X(ALIAS_TEX, "alias.tex", ALIAS, 0, 1, A6XX_EFFECT | A6XX_SINCE_7XX)                           \
    X(ALIAS_RT, "alias.rt", ALIAS, 1, 1, A6XX_EFFECT | A6XX_SINCE_7XX)                             \
    X(PHI, "phi", PSEUDO, 0, 0, 0)                                                                 \
    X(INPUT, "input", PSEUDO, 0, 0, 0)                                                             \
    X(PREFETCH, "prefetch", PSEUDO, 0, 1, A6XX_WAIT_SY)

#endif
