/* What each operation means, in SMT-LIB, as the SPIR-V and GLSL.std.450 specifications have it. */
#include "prove/encode.h"

#include <inttypes.h>
#include <math.h>

#define WIDE_SHIFT "(bvuge %1 %W)"
#define WIDE_FIELD "(bvugt (bvadd %1 %2) %W)"
#define ZERO_DIVISOR "(= %b %{0})"
#define BAD_DIVISOR "(or (= %b %{0}) (and (= %b %{-1}) (= %a (bvshl %{1} (_ bv%t %w)))))"
#define WRAPPED_COUNT "(bvand %b (_ bv%t %w))"
#define WIDE_FACTOR(x) "(bvuge (bvadd " x " %{8388608}) %{16777216})"
#define HIGH_PRODUCT(how)                                                                          \
    "((_ extract %t 0) (bvlshr (bvmul ((_ " how "_extend %w) %a) ((_ " how                         \
    "_extend %w) %b)) ((_ zero_extend %w) (_ bv%w %w))))"
#define LOW_BITS(count) "(bvnot (bvshl %{-1} " count "))"

static const prove_meaning on_integers[ARITH_VARIABLE] = {
    [ARITH_INEG] = {.value = "(bvneg %a)"},
    [ARITH_IABS] = {.value = "(ite (bvslt %a %{0}) (bvneg %a) %a)"},
    [ARITH_ISIGN] = {.value = "(ite (bvslt %a %{0}) %{-1} (ite (= %a %{0}) %a %{1}))"},
    [ARITH_IADD] = {.value = "(bvadd %a %b)"},
    [ARITH_ISUB] = {.value = "(bvsub %a %b)"},
    [ARITH_IMUL] = {.value = "(bvmul %a %b)"},
    [ARITH_UDIV] = {"(bvudiv %a %b)", ZERO_DIVISOR, NULL, true},
    [ARITH_UMOD] = {"(bvurem %a %b)", ZERO_DIVISOR, NULL, true},
    [ARITH_IDIV] = {"(bvsdiv %a %b)", BAD_DIVISOR, NULL, true},
    [ARITH_IREM] = {"(bvsrem %a %b)", BAD_DIVISOR, NULL, true},
    [ARITH_IMOD] = {"(bvsmod %a %b)", BAD_DIVISOR, NULL, true},
    [ARITH_IMIN] = {.value = "(ite (bvslt %a %b) %a %b)"},
    [ARITH_IMAX] = {.value = "(ite (bvslt %a %b) %b %a)"},
    [ARITH_UMIN] = {.value = "(ite (bvult %a %b) %a %b)"},
    [ARITH_UMAX] = {.value = "(ite (bvult %a %b) %b %a)"},
    [ARITH_ICLAMP] = {.value = "(ite (bvslt %a %b) %b (ite (bvslt %c %a) %c %a))",
                      .open = "(bvslt %c %b)"},
    [ARITH_UCLAMP] = {.value = "(ite (bvult %a %b) %b (ite (bvult %c %a) %c %a))",
                      .open = "(bvult %c %b)"},
    [ARITH_INOT] = {.value = "(bvnot %a)"},
    [ARITH_IAND] = {.value = "(bvand %a %b)"},
    [ARITH_IOR] = {.value = "(bvor %a %b)"},
    [ARITH_IXOR] = {.value = "(bvxor %a %b)"},
    [ARITH_ISHL] = {.value = "(bvshl %a %B)", .open = WIDE_SHIFT},
    [ARITH_ISHR] = {.value = "(bvashr %a %B)", .open = WIDE_SHIFT},
    [ARITH_USHR] = {.value = "(bvlshr %a %B)", .open = WIDE_SHIFT},
    [ARITH_UBFE] = {.value = "(bvand (bvlshr %a %B) " LOW_BITS("%C") ")", .open = WIDE_FIELD},
    [ARITH_IBFE] = {.value = "(let ((spare (bvsub (_ bv%w %w) %C))) "
                             "(bvashr (bvshl (bvlshr %a %B) spare) spare))",
                    .open = WIDE_FIELD},
    [ARITH_BFI] = {.value = "(bvxor %a (bvand (bvxor %a (bvshl %b %C)) "
                            "(bvshl " LOW_BITS("%D") " %C)))",
                   .open = "(bvugt (bvadd %2 %3) %W)"},
    [ARITH_REVERSE] = {.value = "(reverse%e %a)"},
    [ARITH_BIT_COUNT] = {.value = "(count%e %a)"},
    [ARITH_FIND_LSB] = {.value = "(highest%e (bvand %a (bvneg %a)))"},
    [ARITH_UFIND_MSB] = {.value = "(highest%e %a)"},
    [ARITH_IFIND_MSB] = {.value = "(highest%e (ite (bvslt %a %{0}) (bvnot %a) %a))"},
    [ARITH_IEQ] = {.value = "(= %a %b)"},
    [ARITH_INE] = {.value = "(distinct %a %b)"},
    [ARITH_ILT] = {.value = "(bvslt %a %b)"},
    [ARITH_IGE] = {.value = "(bvsge %a %b)"},
    [ARITH_ULT] = {.value = "(bvult %a %b)"},
    [ARITH_UGE] = {.value = "(bvuge %a %b)"},
    [ARITH_I2I] = {.value = "%s"},
    [ARITH_U2U] = {.value = "%z"},
    [ARITH_BCSEL] = {.value = "(ite %a %b %c)"},
    [ARITH_ISHL_WRAP] = {.value = "(bvshl %a " WRAPPED_COUNT ")"},
    [ARITH_ISHR_WRAP] = {.value = "(bvashr %a " WRAPPED_COUNT ")"},
    [ARITH_USHR_WRAP] = {.value = "(bvlshr %a " WRAPPED_COUNT ")"},
    [ARITH_IMUL24] = {.value = "(bvmul %a %b)",
                      .open = "(or " WIDE_FACTOR("%a") WIDE_FACTOR("%b") ")"},
    [ARITH_UMUL_HIGH] = {.value = HIGH_PRODUCT("zero")},
    [ARITH_IMUL_HIGH] = {.value = HIGH_PRODUCT("sign")},
    [ARITH_LOG2] = {.value = "(highest%e %a)"},
    [ARITH_POW2] = {.value = "(and (distinct %a %[0]) (= (bvand %a (bvsub %a %[1])) %[0]))"},
};

#define UNORDERED "(fp.isNaN %a) (fp.isNaN %b)"
#define ZEROS "(and (fp.isZero %a) (fp.isZero %b) (distinct %a %b))"
#define EITHER "(ite (= %k %b) %b %a)"
#define OUT_OF_RANGE                                                                               \
    "(let ((whole (fp.roundToIntegral RTZ %a))) "                                                  \
    "(or (fp.isInfinite %a) (not (and (fp.geq whole %<) (fp.lt whole %>)))))"
#define SATURATED(convert, least)                                                                  \
    "(ite (fp.isNaN %a) %{0} (ite " OUT_OF_RANGE " (ite (fp.isNegative %a) " least                 \
    " (bvnot " least ")) ((_ " convert " %w) RTZ %a)))"
#define CLAMPED "(lesser%e (greater%e %a %b) %c)"
#define BAD_BOUNDS "(not (fp.leq %b %c))"
#define ZERO_AT_BOUND                                                                              \
    "(and (fp.isZero " CLAMPED ") (or " ZEROS " (= (fp.neg %c) (greater%e %a %b))))"

static const prove_meaning on_floats[ARITH_VARIABLE] = {
    [ARITH_AS_INT] = {.value = "%x"},
    [ARITH_AS_FLOAT] = {.value = "(%F %a)"},
    [ARITH_I2F] = {.value = "(%F RNE %a)"},
    [ARITH_U2F] = {.value = "(%U RNE %a)"},
    [ARITH_F2I] = {.value = "((_ fp.to_sbv %w) RTZ %a)", .open = OUT_OF_RANGE},
    [ARITH_F2U] = {.value = "((_ fp.to_ubv %w) RTZ %a)", .open = OUT_OF_RANGE},
    [ARITH_F2F] = {.value = "(%F RNE %a)"},
    [ARITH_F2I_SAT] = {.value = SATURATED("fp.to_sbv", "(bvshl %{1} (_ bv%t %w))")},
    [ARITH_F2U_SAT] = {.value = SATURATED("fp.to_ubv", "%{0}")},
    [ARITH_F2F_RTZ] = {.value = "(%F RTZ %a)"},
    [ARITH_FEQ] = {.value = "(fp.eq %a %b)"},
    [ARITH_FNEO] = {.value = "(or (fp.lt %a %b) (fp.gt %a %b))"},
    [ARITH_FLT] = {.value = "(fp.lt %a %b)"},
    [ARITH_FGE] = {.value = "(fp.geq %a %b)"},
    [ARITH_FEQU] = {.value = "(or " UNORDERED " (fp.eq %a %b))"},
    [ARITH_FNEU] = {.value = "(not (fp.eq %a %b))"},
    [ARITH_FLTU] = {.value = "(or " UNORDERED " (fp.lt %a %b))"},
    [ARITH_FGEU] = {.value = "(or " UNORDERED " (fp.geq %a %b))"},
    [ARITH_FISNAN] = {.value = "(fp.isNaN %a)"},
    [ARITH_FISINF] = {.value = "(fp.isInfinite %a)"},
    [ARITH_FNEG] = {.value = "(fp.neg %a)"},
    [ARITH_FABS] = {.value = "(fp.abs %a)"},
    [ARITH_FSIGN] = {"(ite (fp.isZero %a) %a (ite (fp.isNegative %a) %{-1} %{1}))",
                     "(or (fp.isNaN %a) (= %a (fp.neg %{0})))",
                     "(ite (or (fp.isNaN %a) (fp.isZero %k)) %k %a)", false},
    [ARITH_FADD] = {.value = "(add%e %a %b)"},
    [ARITH_FSUB] = {.value = "(add%e %a (fp.neg %b))"},
    [ARITH_FMUL] = {.value = "(mul%e %a %b)"},
    [ARITH_FDIV] = {.value = "(div%e %a %b)"},
    [ARITH_FFLOOR] = {.value = "(fp.roundToIntegral RTN %a)"},
    [ARITH_FCEIL] = {.value = "(fp.roundToIntegral RTP %a)"},
    [ARITH_FTRUNC] = {.value = "(fp.roundToIntegral RTZ %a)"},
    [ARITH_FROUND] =
        {"(fp.roundToIntegral RNE %a)",
         "(let ((twice (fp.add RNE %a %a))) (and (= twice (fp.roundToIntegral RTZ twice)) "
         "(distinct %a (fp.roundToIntegral RTZ %a))))",
         "(let ((up (fp.roundToIntegral RTP %a))) "
         "(ite (= %k up) up (fp.roundToIntegral RTN %a)))",
         false},
    [ARITH_FROUND_EVEN] = {.value = "(fp.roundToIntegral RNE %a)"},
    [ARITH_FFRACT] = {.value = "(add%e %a (fp.neg (fp.roundToIntegral RTN %a)))"},
    [ARITH_FMIN] = {"(lesser%e %a %b)", "(or " UNORDERED " " ZEROS ")", EITHER, false},
    [ARITH_FMAX] = {"(greater%e %a %b)", "(or " UNORDERED " " ZEROS ")", EITHER, false},
    [ARITH_NMIN] = {"(lesser%e %a %b)", ZEROS, EITHER, false},
    [ARITH_NMAX] = {"(greater%e %a %b)", ZEROS, EITHER, false},
    [ARITH_FCLAMP] = {CLAMPED, "(or (fp.isNaN %a) " BAD_BOUNDS " " ZERO_AT_BOUND ")",
                      "(ite (or " BAD_BOUNDS " (ite (fp.isNaN %a) (or (= %k %a) (= %k %c)) "
                      "(fp.isZero %k))) %k " CLAMPED ")",
                      false},
    [ARITH_NCLAMP] = {CLAMPED, "(or " BAD_BOUNDS " " ZERO_AT_BOUND ")",
                      "(ite (or " BAD_BOUNDS " (fp.isZero %k)) %k " CLAMPED ")", false},
    [ARITH_FSTEP] = {.value = "(ite (fp.lt %b %a) %{0} %{1})"},
    [ARITH_FSQRT] = {.value = "(fp.sqrt RNE %a)", .open = "(fp.lt %a %{0})"},
    [ARITH_NORMAL] = {.value = "(fp.isNormal %a)"},
};

#define FLOOR(x) "(to_real (to_int " x "))"
#define TRUNCATE(x) "(ite (< " x " 0.0) (- " FLOOR("(- " x ")") ") " FLOOR(x) ")"
#define REAL_CLAMP(x, low, high)                                                                   \
    "(ite (< " x " " low ") " low " (ite (> " x " " high ") " high " " x "))"

#define POWER                                                                                      \
    "(ite (= %b 0.0) 1.0 (ite (= %b 1.0) %a (ite (= %b 2.0) (* %a %a) (ite (= %b 0.5) (root %a) "  \
    "(ite (= %b (- 1.0)) (/ 1.0 %a) (ite (= %b (- 0.5)) (/ 1.0 (root %a)) "                        \
    "(ite (= %b 3.0) (* %a %a %a) (ite (= %b 4.0) (* %a %a %a %a) "                                \
    "(ite (= %a 2.0) (power_of_two %b) (power %a %b))))))))))"

/* Here `open` is where the operation has no real value. */
static const prove_meaning on_reals[ARITH_VARIABLE] = {
    [ARITH_F2F] = {.value = "%a"},
    [ARITH_FEQ] = {.value = "(= %a %b)"},
    [ARITH_FEQU] = {.value = "(= %a %b)"},
    [ARITH_FNEO] = {.value = "(distinct %a %b)"},
    [ARITH_FNEU] = {.value = "(distinct %a %b)"},
    [ARITH_FLT] = {.value = "(< %a %b)"},
    [ARITH_FLTU] = {.value = "(< %a %b)"},
    [ARITH_FGE] = {.value = "(>= %a %b)"},
    [ARITH_FGEU] = {.value = "(>= %a %b)"},
    [ARITH_FISNAN] = {.value = "false"},
    [ARITH_FISINF] = {.value = "false"},
    [ARITH_FNEG] = {.value = "(- %a)"},
    [ARITH_FABS] = {.value = "(ite (< %a 0.0) (- %a) %a)"},
    [ARITH_FSIGN] = {.value = "(ite (< %a 0.0) (- 1.0) (ite (> %a 0.0) 1.0 0.0))"},
    [ARITH_FADD] = {.value = "(+ %a %b)"},
    [ARITH_FSUB] = {.value = "(- %a %b)"},
    [ARITH_FMUL] = {.value = "(* %a %b)"},
    [ARITH_FDIV] = {.value = "(/ %a %b)", .open = "(= %b 0.0)"},
    [ARITH_FMOD] = {.value = "(- %a (* %b " FLOOR("(/ %a %b)") "))", .open = "(= %b 0.0)"},
    [ARITH_FREM] = {.value = "(- %a (* %b " TRUNCATE("(/ %a %b)") "))", .open = "(= %b 0.0)"},
    [ARITH_FFLOOR] = {.value = FLOOR("%a")},
    [ARITH_FCEIL] = {.value = "(- " FLOOR("(- %a)") ")"},
    [ARITH_FTRUNC] = {.value = TRUNCATE("%a")},
    [ARITH_FFRACT] = {.value = "(- %a " FLOOR("%a") ")"},
    [ARITH_FMIN] = {.value = "(ite (< %a %b) %a %b)"},
    [ARITH_NMIN] = {.value = "(ite (< %a %b) %a %b)"},
    [ARITH_FMAX] = {.value = "(ite (< %a %b) %b %a)"},
    [ARITH_NMAX] = {.value = "(ite (< %a %b) %b %a)"},
    [ARITH_FCLAMP] = {.value = REAL_CLAMP("%a", "%b", "%c"), .open = "(> %b %c)"},
    [ARITH_NCLAMP] = {.value = REAL_CLAMP("%a", "%b", "%c"), .open = "(> %b %c)"},
    [ARITH_FSTEP] = {.value = "(ite (< %b %a) 0.0 1.0)"},
    [ARITH_FFMA] = {.value = "(+ (* %a %b) %c)"},
    [ARITH_FLRP] = {.value = "(+ (* %a (- 1.0 %c)) (* %b %c))"},
    [ARITH_FSMOOTHSTEP] = {.value = "(let ((raw (/ (- %c %a) (- %b %a)))) "
                                    "(let ((t " REAL_CLAMP("raw", "0.0",
                                                           "1.0") ")) "
                                                                  "(* t t (- 3.0 (* 2.0 t)))))",
                           .open = "(>= %a %b)"},
    [ARITH_FSQRT] = {.value = "(root %a)", .open = "(< %a 0.0)"},
    [ARITH_FRSQ] = {.value = "(/ 1.0 (root %a))", .open = "(<= %a 0.0)"},
    [ARITH_FLOG] = {.open = "(<= %a 0.0)"},
    [ARITH_FLOG2] = {.value = "(binary_log %a)", .open = "(<= %a 0.0)"},
    [ARITH_FPOW] = {.value = POWER, .open = "(or (< %a 0.0) (and (= %a 0.0) (<= %b 0.0)))"},
    [ARITH_FEXP2] = {.value = "(power_of_two %a)"},
    [ARITH_NORMAL] = {.value = "(and (distinct %a 0.0) (in_range %a))"},
};

#define ROOT_AXIOM "(or (< %a 0.0) (and (>= (root %a) 0.0) (= (* (root %a) (root %a)) %a)))"

/* A power's definition, and the laws that take a factor out of it and that square its base. */
#define POWER_AXIOM                                                                                \
    "(and (or (distinct %a 0.0) (<= %b 0.0) (= " POWER " 0.0)) (or (<= %a 0.0) (and "              \
    "(= " POWER " (power_of_two (* %b (binary_log %a))) "                                          \
    "(* %a (power_of_two (* (- %b 1.0) (binary_log %a))))) "                                       \
    "(= (binary_log (* %a %a)) (* 2.0 (binary_log %a))))))"

const char *prove_real_axiom(arith_op op)
{
    if (op == ARITH_FPOW)
        return "(and " ROOT_AXIOM " " POWER_AXIOM ")";
    if (op == ARITH_FEXP2)
        return "(> (power_of_two %a) 0.0)";
    return op == ARITH_FSQRT || op == ARITH_FRSQ ? ROOT_AXIOM : NULL;
}

prove_meaning prove_meaning_of(arith_op op, bool on_bools, bool over_reals)
{
    static const char *const logic[UTIL_COUNT(arith_ops)] = {[ARITH_INOT] = "(not %a)",
                                                             [ARITH_IAND] = "(and %a %b)",
                                                             [ARITH_IOR] = "(or %a %b)",
                                                             [ARITH_IXOR] = "(xor %a %b)"};
    if (on_bools && logic[op])
        return (prove_meaning){.value = logic[op]};
    if (on_integers[op].value)
        return on_integers[op];
    return over_reals ? on_reals[op] : on_floats[op];
}

const char *prove_sort(rules_type type, bool over_reals)
{
    static const char *const sorts[] = {"Bool",          "(_ BitVec 8)",  "(_ BitVec 16)",
                                        "(_ BitVec 32)", "(_ BitVec 64)", "Float16",
                                        "Float32",       "Float64"};
    return over_reals && rules_is_float(type) ? "Real" : sorts[type];
}

double prove_float_value(unsigned bits, uint64_t value)
{
    return arith_double_of(arith_float_convert(&(arith_float_status){0}, 64, bits, value));
}

static void print_real(util_text *out, unsigned bits, uint64_t value)
{
    double number = prove_float_value(bits, value), magnitude = fabs(number);
    /* Printed in full, the decimal is the float exactly. */
    int places = magnitude == 0 ? 1 : UTIL_MAX(1, 1075 - (int)(arith_double_bits(magnitude) >> 52));
    util_text_printf(out, signbit(number) ? "(- %.*f)" : "%.*f", places, magnitude);
}

void prove_print_literal(util_text *out, rules_type type, bool over_reals, uint64_t bits)
{
    unsigned width = rules_type_bits(type), fraction = arith_fraction_bits(width);
    if (type == RULES_BOOL)
        util_text_printf(out, "%s", bits ? "true" : "false");
    else if (!rules_is_float(type))
        util_text_printf(out, "(_ bv%" PRIu64 " %u)", bits & util_mask(width), width);
    else if (over_reals)
        print_real(out, width, bits);
    else
        util_text_printf(out, "((_ to_fp %u %u) (_ bv%" PRIu64 " %u))", width - 1 - fraction,
                         fraction + 1, bits, width);
}

static void define_integer_helpers(util_text *out, unsigned w)
{
    util_text_printf(out, "(define-fun highest_i%u ((a (_ BitVec %u))) (_ BitVec %u) ", w, w, w);
    for (unsigned i = w; i--;)
        util_text_printf(out, "(ite (= ((_ extract %u %u) a) #b1) (_ bv%u %u) ", i, i, i, w);
    util_text_printf(out, "(bvnot (_ bv0 %u))", w);
    for (unsigned i = 0; i <= w; i++)
        util_text_printf(out, ")");
    util_text_printf(out, "\n(define-fun count_i%u ((a (_ BitVec %u))) (_ BitVec %u) (bvadd", w, w,
                     w);
    for (unsigned i = 0; i < w; i++)
        util_text_printf(out, " ((_ zero_extend %u) ((_ extract %u %u) a))", w - 1, i, i);
    util_text_printf(out, "))\n(define-fun reverse_i%u ((a (_ BitVec %u))) (_ BitVec %u) (concat",
                     w, w, w);
    for (unsigned i = 0; i < w; i++)
        util_text_printf(out, " ((_ extract %u %u) a)", i, i);
    util_text_printf(out, "))\n");
}

/* In these, $ is the width and & its parts. Bit-blasting a 64-bit adder twice to learn that a + b
 * is b + a takes minutes, so the second set knows only that + and * commute, and how signs pass
 * through +, * and /. What is true of all such functions is true of IEEE 754's. */
#define BINARY(name) "(define-fun " name "_f$ ((a Float$) (b Float$)) Float$ "
#define UNLESS_NAN(body) "(ite (fp.isNaN a) a (ite (fp.isNaN b) b " body ")))\n"
/* clang-format off */
static const char min_and_max[] =
    BINARY("lesser") "(ite (or (fp.isNaN a) (fp.lt b a)) b a))\n"
    BINARY("greater") "(ite (or (fp.isNaN a) (fp.lt a b)) b a))\n";
static const char exact_arithmetic[] = BINARY("add") "(fp.add RNE a b))\n"
    BINARY("mul") "(fp.mul RNE a b))\n"
    BINARY("div") "(fp.div RNE a b))\n";
static const char symmetric_arithmetic[] =
    "(declare-fun sum_f$ (Float$ Float$) Float$)\n"
    "(declare-fun product_f$ (Float$ Float$) Float$)\n"
    "(declare-fun quotient_f$ (Float$ Float$) Float$)\n"
    "(define-fun difference_f$ ((a Float$)) Float$ (ite (fp.isInfinite a) (_ NaN &) (_ +zero &)))\n"
    BINARY("signed") "(ite (fp.isNegative a) (fp.neg b) b))\n"
    BINARY("ordered_sum") "(ite (= a (fp.neg b)) (difference_f$ (fp.abs a))\n"
                          "  (signed_f$ a (sum_f$ (fp.abs a) (signed_f$ a b)))))\n"
    BINARY("add") UNLESS_NAN("(let ((swap (fp.lt (fp.abs a) (fp.abs b))))\n"
                             "  (ordered_sum_f$ (ite swap b a) (ite swap a b)))")
    BINARY("mul") UNLESS_NAN("(signed_f$ a (signed_f$ b (product_f$\n"
                             "  (lesser_f$ (fp.abs a) (fp.abs b)) (greater_f$ (fp.abs a) (fp.abs b)))))")
    BINARY("div") UNLESS_NAN("(signed_f$ a (signed_f$ b (quotient_f$ (fp.abs a) (fp.abs b))))");
/* clang-format on */

static void print_with_width(util_text *out, const char *text, unsigned width)
{
    unsigned fraction = arith_fraction_bits(width);
    for (size_t run; text[run = strcspn(text, "$&")]; text += run + 1) {
        if (text[run] == '$')
            util_text_printf(out, "%.*s%u", (int)run, text, width);
        else
            util_text_printf(out, "%.*s%u %u", (int)run, text, width - 1 - fraction, fraction + 1);
    }
    util_text_printf(out, "%s", text);
}

void prove_define_helpers(util_text *out, rules_type type, bool symmetric_only)
{
    unsigned width = rules_type_bits(type);
    if (!rules_is_float(type)) {
        define_integer_helpers(out, width);
        return;
    }
    print_with_width(out, min_and_max, width);
    print_with_width(out, symmetric_only ? symmetric_arithmetic : exact_arithmetic, width);
}
