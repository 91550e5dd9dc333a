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

static const prove_meaning on_integers[RULES_VARIABLE] = {
    [RULES_INEG] = {.value = "(bvneg %a)"},
    [RULES_IABS] = {.value = "(ite (bvslt %a %{0}) (bvneg %a) %a)"},
    [RULES_ISIGN] = {.value = "(ite (bvslt %a %{0}) %{-1} (ite (= %a %{0}) %a %{1}))"},
    [RULES_IADD] = {.value = "(bvadd %a %b)"},
    [RULES_ISUB] = {.value = "(bvsub %a %b)"},
    [RULES_IMUL] = {.value = "(bvmul %a %b)"},
    [RULES_UDIV] = {"(bvudiv %a %b)", ZERO_DIVISOR, NULL, true},
    [RULES_UMOD] = {"(bvurem %a %b)", ZERO_DIVISOR, NULL, true},
    [RULES_IDIV] = {"(bvsdiv %a %b)", BAD_DIVISOR, NULL, true},
    [RULES_IREM] = {"(bvsrem %a %b)", BAD_DIVISOR, NULL, true},
    [RULES_IMOD] = {"(bvsmod %a %b)", BAD_DIVISOR, NULL, true},
    [RULES_IMIN] = {.value = "(ite (bvslt %a %b) %a %b)"},
    [RULES_IMAX] = {.value = "(ite (bvslt %a %b) %b %a)"},
    [RULES_UMIN] = {.value = "(ite (bvult %a %b) %a %b)"},
    [RULES_UMAX] = {.value = "(ite (bvult %a %b) %b %a)"},
    [RULES_ICLAMP] = {.value = "(ite (bvslt %a %b) %b (ite (bvslt %c %a) %c %a))",
                      .open = "(bvslt %c %b)"},
    [RULES_UCLAMP] = {.value = "(ite (bvult %a %b) %b (ite (bvult %c %a) %c %a))",
                      .open = "(bvult %c %b)"},
    [RULES_INOT] = {.value = "(bvnot %a)"},
    [RULES_IAND] = {.value = "(bvand %a %b)"},
    [RULES_IOR] = {.value = "(bvor %a %b)"},
    [RULES_IXOR] = {.value = "(bvxor %a %b)"},
    [RULES_ISHL] = {.value = "(bvshl %a %B)", .open = WIDE_SHIFT},
    [RULES_ISHR] = {.value = "(bvashr %a %B)", .open = WIDE_SHIFT},
    [RULES_USHR] = {.value = "(bvlshr %a %B)", .open = WIDE_SHIFT},
    [RULES_UBFE] = {.value = "(bvand (bvlshr %a %B) " LOW_BITS("%C") ")", .open = WIDE_FIELD},
    [RULES_IBFE] = {.value = "(let ((spare (bvsub (_ bv%w %w) %C))) "
                             "(bvashr (bvshl (bvlshr %a %B) spare) spare))",
                    .open = WIDE_FIELD},
    [RULES_BFI] = {.value = "(bvxor %a (bvand (bvxor %a (bvshl %b %C)) "
                            "(bvshl " LOW_BITS("%D") " %C)))",
                   .open = "(bvugt (bvadd %2 %3) %W)"},
    [RULES_REVERSE] = {.value = "(reverse%e %a)"},
    [RULES_BIT_COUNT] = {.value = "(count%e %a)"},
    [RULES_FIND_LSB] = {.value = "(highest%e (bvand %a (bvneg %a)))"},
    [RULES_UFIND_MSB] = {.value = "(highest%e %a)"},
    [RULES_IFIND_MSB] = {.value = "(highest%e (ite (bvslt %a %{0}) (bvnot %a) %a))"},
    [RULES_IEQ] = {.value = "(= %a %b)"},
    [RULES_INE] = {.value = "(distinct %a %b)"},
    [RULES_ILT] = {.value = "(bvslt %a %b)"},
    [RULES_IGE] = {.value = "(bvsge %a %b)"},
    [RULES_ULT] = {.value = "(bvult %a %b)"},
    [RULES_UGE] = {.value = "(bvuge %a %b)"},
    [RULES_I2I] = {.value = "%s"},
    [RULES_U2U] = {.value = "%z"},
    [RULES_BCSEL] = {.value = "(ite %a %b %c)"},
    [RULES_ISHL_WRAP] = {.value = "(bvshl %a " WRAPPED_COUNT ")"},
    [RULES_ISHR_WRAP] = {.value = "(bvashr %a " WRAPPED_COUNT ")"},
    [RULES_USHR_WRAP] = {.value = "(bvlshr %a " WRAPPED_COUNT ")"},
    [RULES_IMUL24] = {.value = "(bvmul %a %b)",
                      .open = "(or " WIDE_FACTOR("%a") WIDE_FACTOR("%b") ")"},
    [RULES_UMUL_HIGH] = {.value = HIGH_PRODUCT("zero")},
    [RULES_IMUL_HIGH] = {.value = HIGH_PRODUCT("sign")},
    [RULES_LOG2] = {.value = "(highest%e %a)"},
    [RULES_POW2] = {.value = "(and (distinct %a %[0]) (= (bvand %a (bvsub %a %[1])) %[0]))"},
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

static const prove_meaning on_floats[RULES_VARIABLE] = {
    [RULES_AS_INT] = {.value = "%x"},
    [RULES_AS_FLOAT] = {.value = "(%F %a)"},
    [RULES_I2F] = {.value = "(%F RNE %a)"},
    [RULES_U2F] = {.value = "(%U RNE %a)"},
    [RULES_F2I] = {.value = "((_ fp.to_sbv %w) RTZ %a)", .open = OUT_OF_RANGE},
    [RULES_F2U] = {.value = "((_ fp.to_ubv %w) RTZ %a)", .open = OUT_OF_RANGE},
    [RULES_F2F] = {.value = "(%F RNE %a)"},
    [RULES_F2I_SAT] = {.value = SATURATED("fp.to_sbv", "(bvshl %{1} (_ bv%t %w))")},
    [RULES_F2U_SAT] = {.value = SATURATED("fp.to_ubv", "%{0}")},
    [RULES_F2F_RTZ] = {.value = "(%F RTZ %a)"},
    [RULES_FEQ] = {.value = "(fp.eq %a %b)"},
    [RULES_FNEO] = {.value = "(or (fp.lt %a %b) (fp.gt %a %b))"},
    [RULES_FLT] = {.value = "(fp.lt %a %b)"},
    [RULES_FGE] = {.value = "(fp.geq %a %b)"},
    [RULES_FEQU] = {.value = "(or " UNORDERED " (fp.eq %a %b))"},
    [RULES_FNEU] = {.value = "(not (fp.eq %a %b))"},
    [RULES_FLTU] = {.value = "(or " UNORDERED " (fp.lt %a %b))"},
    [RULES_FGEU] = {.value = "(or " UNORDERED " (fp.geq %a %b))"},
    [RULES_FISNAN] = {.value = "(fp.isNaN %a)"},
    [RULES_FISINF] = {.value = "(fp.isInfinite %a)"},
    [RULES_FNEG] = {.value = "(fp.neg %a)"},
    [RULES_FABS] = {.value = "(fp.abs %a)"},
    [RULES_FSIGN] = {"(ite (fp.isZero %a) %a (ite (fp.isNegative %a) %{-1} %{1}))",
                     "(or (fp.isNaN %a) (= %a (fp.neg %{0})))",
                     "(ite (or (fp.isNaN %a) (fp.isZero %k)) %k %a)", false},
    [RULES_FADD] = {.value = "(add%e %a %b)"},
    [RULES_FSUB] = {.value = "(add%e %a (fp.neg %b))"},
    [RULES_FMUL] = {.value = "(mul%e %a %b)"},
    [RULES_FDIV] = {.value = "(div%e %a %b)"},
    [RULES_FFLOOR] = {.value = "(fp.roundToIntegral RTN %a)"},
    [RULES_FCEIL] = {.value = "(fp.roundToIntegral RTP %a)"},
    [RULES_FTRUNC] = {.value = "(fp.roundToIntegral RTZ %a)"},
    [RULES_FROUND] =
        {"(fp.roundToIntegral RNE %a)",
         "(let ((twice (fp.add RNE %a %a))) (and (= twice (fp.roundToIntegral RTZ twice)) "
         "(distinct %a (fp.roundToIntegral RTZ %a))))",
         "(let ((up (fp.roundToIntegral RTP %a))) "
         "(ite (= %k up) up (fp.roundToIntegral RTN %a)))",
         false},
    [RULES_FROUND_EVEN] = {.value = "(fp.roundToIntegral RNE %a)"},
    [RULES_FFRACT] = {.value = "(add%e %a (fp.neg (fp.roundToIntegral RTN %a)))"},
    [RULES_FMIN] = {"(lesser%e %a %b)", "(or " UNORDERED " " ZEROS ")", EITHER, false},
    [RULES_FMAX] = {"(greater%e %a %b)", "(or " UNORDERED " " ZEROS ")", EITHER, false},
    [RULES_NMIN] = {"(lesser%e %a %b)", ZEROS, EITHER, false},
    [RULES_NMAX] = {"(greater%e %a %b)", ZEROS, EITHER, false},
    [RULES_FCLAMP] = {CLAMPED, "(or (fp.isNaN %a) " BAD_BOUNDS " " ZERO_AT_BOUND ")",
                      "(ite (or " BAD_BOUNDS " (ite (fp.isNaN %a) (or (= %k %a) (= %k %c)) "
                      "(fp.isZero %k))) %k " CLAMPED ")",
                      false},
    [RULES_NCLAMP] = {CLAMPED, "(or " BAD_BOUNDS " " ZERO_AT_BOUND ")",
                      "(ite (or " BAD_BOUNDS " (fp.isZero %k)) %k " CLAMPED ")", false},
    [RULES_FSTEP] = {.value = "(ite (fp.lt %b %a) %{0} %{1})"},
    [RULES_FSQRT] = {.value = "(fp.sqrt RNE %a)", .open = "(fp.lt %a %{0})"},
    [RULES_NORMAL] = {.value = "(fp.isNormal %a)"},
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
static const prove_meaning on_reals[RULES_VARIABLE] = {
    [RULES_F2F] = {.value = "%a"},
    [RULES_FEQ] = {.value = "(= %a %b)"},
    [RULES_FEQU] = {.value = "(= %a %b)"},
    [RULES_FNEO] = {.value = "(distinct %a %b)"},
    [RULES_FNEU] = {.value = "(distinct %a %b)"},
    [RULES_FLT] = {.value = "(< %a %b)"},
    [RULES_FLTU] = {.value = "(< %a %b)"},
    [RULES_FGE] = {.value = "(>= %a %b)"},
    [RULES_FGEU] = {.value = "(>= %a %b)"},
    [RULES_FISNAN] = {.value = "false"},
    [RULES_FISINF] = {.value = "false"},
    [RULES_FNEG] = {.value = "(- %a)"},
    [RULES_FABS] = {.value = "(ite (< %a 0.0) (- %a) %a)"},
    [RULES_FSIGN] = {.value = "(ite (< %a 0.0) (- 1.0) (ite (> %a 0.0) 1.0 0.0))"},
    [RULES_FADD] = {.value = "(+ %a %b)"},
    [RULES_FSUB] = {.value = "(- %a %b)"},
    [RULES_FMUL] = {.value = "(* %a %b)"},
    [RULES_FDIV] = {.value = "(/ %a %b)", .open = "(= %b 0.0)"},
    [RULES_FMOD] = {.value = "(- %a (* %b " FLOOR("(/ %a %b)") "))", .open = "(= %b 0.0)"},
    [RULES_FREM] = {.value = "(- %a (* %b " TRUNCATE("(/ %a %b)") "))", .open = "(= %b 0.0)"},
    [RULES_FFLOOR] = {.value = FLOOR("%a")},
    [RULES_FCEIL] = {.value = "(- " FLOOR("(- %a)") ")"},
    [RULES_FTRUNC] = {.value = TRUNCATE("%a")},
    [RULES_FFRACT] = {.value = "(- %a " FLOOR("%a") ")"},
    [RULES_FMIN] = {.value = "(ite (< %a %b) %a %b)"},
    [RULES_NMIN] = {.value = "(ite (< %a %b) %a %b)"},
    [RULES_FMAX] = {.value = "(ite (< %a %b) %b %a)"},
    [RULES_NMAX] = {.value = "(ite (< %a %b) %b %a)"},
    [RULES_FCLAMP] = {.value = REAL_CLAMP("%a", "%b", "%c"), .open = "(> %b %c)"},
    [RULES_NCLAMP] = {.value = REAL_CLAMP("%a", "%b", "%c"), .open = "(> %b %c)"},
    [RULES_FSTEP] = {.value = "(ite (< %b %a) 0.0 1.0)"},
    [RULES_FFMA] = {.value = "(+ (* %a %b) %c)"},
    [RULES_FLRP] = {.value = "(+ (* %a (- 1.0 %c)) (* %b %c))"},
    [RULES_FSMOOTHSTEP] = {.value = "(let ((raw (/ (- %c %a) (- %b %a)))) "
                                    "(let ((t " REAL_CLAMP("raw", "0.0",
                                                           "1.0") ")) "
                                                                  "(* t t (- 3.0 (* 2.0 t)))))",
                           .open = "(>= %a %b)"},
    [RULES_FSQRT] = {.value = "(root %a)", .open = "(< %a 0.0)"},
    [RULES_FRSQ] = {.value = "(/ 1.0 (root %a))", .open = "(<= %a 0.0)"},
    [RULES_FLOG] = {.open = "(<= %a 0.0)"},
    [RULES_FLOG2] = {.value = "(binary_log %a)", .open = "(<= %a 0.0)"},
    [RULES_FPOW] = {.value = POWER, .open = "(or (< %a 0.0) (and (= %a 0.0) (<= %b 0.0)))"},
    [RULES_FEXP2] = {.value = "(power_of_two %a)"},
    [RULES_NORMAL] = {.value = "(and (distinct %a 0.0) (in_range %a))"},
};

#define ROOT_AXIOM "(or (< %a 0.0) (and (>= (root %a) 0.0) (= (* (root %a) (root %a)) %a)))"

const char *prove_real_axiom(rules_op op)
{
    if (op == RULES_FPOW)
        return "(and " ROOT_AXIOM " (or (<= %a 0.0) (= " POWER
               " (power_of_two (* %b (binary_log %a))))))";
    if (op == RULES_FEXP2)
        return "(> (power_of_two %a) 0.0)";
    return op == RULES_FSQRT || op == RULES_FRSQ ? ROOT_AXIOM : NULL;
}

prove_meaning prove_meaning_of(rules_op op, bool on_bools, bool over_reals)
{
    if (on_bools && op >= RULES_INOT && op <= RULES_IXOR) {
        static const char *const logic[] = {"(not %a)", "(and %a %b)", "(or %a %b)", "(xor %a %b)"};
        return (prove_meaning){.value = logic[op - RULES_INOT]};
    }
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
    return rules_double_of(rules_float_convert(&(rules_float_status){0}, 64, bits, value));
}

static void print_real(util_text *out, unsigned bits, uint64_t value)
{
    double number = prove_float_value(bits, value), magnitude = fabs(number);
    /* Printed in full, the decimal is the float exactly. */
    int places = magnitude == 0 ? 1 : UTIL_MAX(1, 1075 - (int)(rules_double_bits(magnitude) >> 52));
    util_text_printf(out, signbit(number) ? "(- %.*f)" : "%.*f", places, magnitude);
}

void prove_print_literal(util_text *out, rules_type type, bool over_reals, uint64_t bits)
{
    unsigned width = rules_type_bits(type), fraction = rules_fraction_bits(width);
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
    unsigned fraction = rules_fraction_bits(width);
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
