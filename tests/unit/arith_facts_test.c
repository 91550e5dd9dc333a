/* The transfer functions, checked exhaustively: known bits and booleanness at 8 bits, and ranges,
 * which have far more states, at 5. */
#include "test.h"

#include "arith/facts.h"
#include "rules_values.h"

#include <stdlib.h>

#define STATES 6561 /* each of 8 bits is zero, one or unknown */

/* The bits that are zero in every outcome, then those that are one in every outcome. */
typedef uint16_t summary;

typedef struct state {
    arith_known_bits known;
    /* The states in which one unknown bit is zero and one; both 0 if all bits are known. */
    uint16_t halves[2];
} state;

static state states[STATES];

static int list_states(void **unused)
{
    (void)unused;
    for (unsigned i = 0; i < STATES; i++) {
        states[i].known.zeros = ~util_mask(8);
        for (unsigned bit = 0, weight = 1; bit < 8; bit++, weight *= 3) {
            unsigned digit = i / weight % 3;
            states[i].known.zeros |= (uint64_t)(digit == 0) << bit;
            states[i].known.ones |= (uint64_t)(digit == 1) << bit;
            for (unsigned half = 0; digit == 2 && half < 2; half++)
                states[i].halves[half] = (uint16_t)(i - (2 - half) * weight);
        }
    }
    return 0;
}

static bool evaluate(arith_op op, unsigned bits, unsigned operand_bits, const uint64_t *in,
                     uint64_t *out)
{
    return arith_evaluate(&(arith_float_status){0}, op, bits, operand_bits, in, out);
}

/* Nothing is true of an undefined result. */
static summary outcome(arith_op op, const uint64_t *in)
{
    uint64_t value;
    return evaluate(op, 8, 8, in, &value) ? (summary)((~value & 0xff) << 8 | value) : 0;
}

static bool overclaims(arith_known_bits claim, summary truth)
{
    return ((claim.zeros & 0xff) << 8 | claim.ones) & ~(uint64_t)truth;
}

/* What holds over a state is what holds over both its halves, which come earlier. So every pair of
 * states is checked against all its pairs of values without going through those one by one. */
static void check_pairs(arith_op op, unsigned first_operand)
{
    static summary by_value[STATES][256], by_state[STATES];
    arith_known_bits in[ARITH_MAX_OPERANDS] = {{0}};
    for (unsigned a = 0; a < STATES; a++) {
        const uint16_t *halves = states[a].halves;
        for (unsigned value = 0; value < 256; value++) {
            if (halves[1]) {
                by_value[a][value] = by_value[halves[0]][value] & by_value[halves[1]][value];
            } else if (op == ARITH_BCSEL) {
                by_value[a][value] = outcome(op, (uint64_t[]){0, states[a].known.ones, value}) &
                                     outcome(op, (uint64_t[]){1, states[a].known.ones, value});
            } else {
                by_value[a][value] = outcome(op, (uint64_t[]){states[a].known.ones, value});
            }
        }
        in[first_operand] = states[a].known;
        for (unsigned b = 0; b < (arith_ops[op].num_operands > 1 ? STATES : 1); b++) {
            const state *s = &states[b];
            by_state[b] = s->halves[1] ? by_state[s->halves[0]] & by_state[s->halves[1]]
                                       : by_value[a][s->known.ones];
            in[first_operand + 1] = s->known;
            if (overclaims(arith_transfer_bits(op, 8, 8, in), by_state[b]))
                fail_msg("%s claims too much of states %u and %u", arith_ops[op].name, a, b);
        }
    }
}

static bool holds(arith_known_bits known, uint64_t value)
{
    return !(value & known.zeros) && (value & known.ones) == known.ones;
}

static bool claims_bits(arith_op op)
{
    arith_known_bits three = arith_constant_facts(8, 3).known, in[] = {three, three, three, three};
    return (arith_transfer_bits(op, 8, 8, in).zeros & 0xff) || op == ARITH_IMUL;
}

static void known_bits_of_one_and_two_operands(void **unused)
{
    (void)unused;
    unsigned checked = 0;
    for (arith_op op = ARITH_INEG; op <= ARITH_BCSEL; op++) {
        if (op != ARITH_UBFE && claims_bits(op)) {
            check_pairs(op, op == ARITH_BCSEL);
            checked++;
        }
    }
    assert_int_equal(checked, 18);
}

static void known_bits_of_conversions(void **unused)
{
    (void)unused;
    for (arith_op op = ARITH_I2I; op <= ARITH_U2U; op++) {
        for (unsigned i = 0; i < STATES * 256; i++) {
            uint64_t value = i % 256, result;
            arith_known_bits in[ARITH_MAX_OPERANDS] = {states[i / 256].known};
            for (unsigned bits = 4; holds(in[0], value) && bits <= 64; bits *= 2) {
                assert_true(evaluate(op, bits, 8, &value, &result));
                assert_true(holds(arith_transfer_bits(op, bits, 8, in), result));
            }
        }
    }
}

/* First: a claim needs an offset and a count below 16, whatever the base. Then all of those. */
static void known_bits_of_a_field(void **unused)
{
    (void)unused;
    for (unsigned offset = 0; offset < STATES; offset++) {
        for (unsigned count = 0; count < STATES; count++) {
            arith_known_bits in[] = {
                states[0].known, states[offset].known, states[count].known, {0}};
            if (!(arith_transfer_bits(ARITH_UBFE, 8, 8, in).zeros & 0xff))
                continue;
            assert_true(offset < 81 && count < 81);
            for (unsigned i = 0; i < 256 * 256; i++) {
                uint64_t operands[] = {i % 256, i / 256 % 16, i / 4096};
                if (!holds(in[1], operands[1]) || !holds(in[2], operands[2]))
                    continue;
                summary truth = outcome(ARITH_UBFE, operands);
                /* The states that hold this base are those that forget some of its bits. */
                for (unsigned forget = 0; forget < 256; forget++) {
                    in[0] =
                        (arith_known_bits){~operands[0] & ~(uint64_t)forget, operands[0] & ~forget};
                    if (overclaims(arith_transfer_bits(ARITH_UBFE, 8, 8, in), truth))
                        fail_msg("a field claims too much of states %u and %u", offset, count);
                }
            }
        }
    }
}

static arith_range join(arith_range a, arith_range b)
{
    return (arith_range){UTIL_MIN(a.low, b.low), UTIL_MAX(a.high, b.high)};
}

/* For one range of the first operand and one of the third, every range of the second. */
static void check_ranges(arith_op op, unsigned bits, arith_range *in)
{
    const arith_range nothing = {UINT64_MAX, 0}, anything = {0, util_mask(bits)};
    arith_range by_value[32];
    for (uint64_t b = 0; b <= anything.high; b++) {
        by_value[b] = nothing;
        for (uint64_t a = in[0].low, r; a <= in[0].high; a++) {
            for (uint64_t c = in[2].low; c <= in[2].high; c++) {
                bool defined = evaluate(op, bits, bits, (uint64_t[]){a, b, c, 0}, &r);
                by_value[b] = join(by_value[b], defined ? (arith_range){r, r} : anything);
            }
        }
    }
    for (in[1].low = 0; in[1].low <= anything.high; in[1].low++) {
        arith_range truth = nothing;
        for (in[1].high = in[1].low; in[1].high <= anything.high; in[1].high++) {
            truth = join(truth, by_value[in[1].high]);
            arith_range claim = arith_transfer_range(op, bits, in);
            if (claim.low > truth.low || claim.high < truth.high)
                fail_msg("%s claims too narrow a range", arith_ops[op].name);
        }
    }
}

static bool next_range(arith_range *range, unsigned bits)
{
    if (range->high++ < util_mask(bits))
        return true;
    range->high = range->low = (range->low + 1) & util_mask(bits);
    return range->low != 0;
}

static void ranges(void **unused)
{
    (void)unused;
    for (arith_op op = ARITH_INEG; op <= ARITH_BCSEL; op++) {
        bool has_three = arith_ops[op].num_operands == 3;
        unsigned bits = has_three ? 3 : 5;
        arith_range in[ARITH_MAX_OPERANDS] = {{0}};
        do {
            do
                check_ranges(op, bits, in);
            while (has_three && next_range(&in[2], bits));
        } while (next_range(&in[0], bits));
    }
}

static bool is_boolean(unsigned booleanness, unsigned bits, uint64_t value)
{
    return !(booleanness & ~arith_constant_booleanness(bits, value));
}

static void check_booleanness(arith_op op, unsigned bits, unsigned a, unsigned b)
{
    arith_op logic;
    unsigned claim = arith_transfer_booleanness(op, a, b, &logic);
    for (unsigned i = 0; claim && i < 256 * 256; i++) {
        uint64_t in[] = {i % 256, i / 256}, truths[] = {in[0] != 0, in[1] != 0}, result;
        if (!is_boolean(a, 8, in[0]) || !is_boolean(b, 8, in[1]))
            continue;
        uint64_t truth = truths[0];
        assert_true(evaluate(op, bits, 8, in, &result));
        assert_true(!logic || evaluate(logic, 1, 1, truths, &truth));
        assert_true(is_boolean(claim, bits, result));
        assert_int_equal(result != 0, truth);
    }
}

static void booleanness_and_its_logic(void **unused)
{
    (void)unused;
    for (arith_op op = ARITH_INEG; op < ARITH_FIRST_FUNCTION; op++) {
        for (unsigned both = 0; both < 16; both++)
            check_booleanness(op, op == ARITH_I2I || op == ARITH_U2U ? 16 : 8, both % 4, both / 4);
    }
    arith_op logic;
    assert_int_equal(arith_transfer_booleanness(ARITH_INOT, ARITH_ZERO_OR_ONE, 0, &logic), 0);
    assert_int_equal(arith_transfer_booleanness(ARITH_INOT, ARITH_ZERO_OR_ONES, 0, &logic),
                     ARITH_ZERO_OR_ONES);
}

/* The three together, at the widths that are too wide to go through. */
static void all_facts_on_samples(void **unused)
{
    (void)unused;
    uint64_t seed = 3;
    for (unsigned round = 0; round < 400000; round++) {
        arith_op op = ARITH_INEG + next_random(&seed) % ARITH_BCSEL;
        rules_type type = RULES_INT8 + round % 4;
        unsigned from = rules_type_bits(type);
        unsigned to = op == ARITH_I2I || op == ARITH_U2U ? 8u << round / 4 % 4 : from;
        uint64_t in[ARITH_MAX_OPERANDS], result;
        arith_facts facts[ARITH_MAX_OPERANDS];
        for (unsigned i = 0; i < ARITH_MAX_OPERANDS; i++) {
            in[i] = edge_value(&seed, type);
            facts[i] = arith_join_facts(arith_constant_facts(from, in[i]),
                                        arith_constant_facts(from, edge_value(&seed, type)));
        }
        if (!arith_is(op, ARITH_TRACKED) || !evaluate(op, to, from, in, &result))
            continue;
        arith_facts claim = arith_transfer(op, to, from, facts);
        assert_true(holds(claim.known, result) && is_boolean(claim.booleanness, to, result));
        assert_in_range(result, claim.range.low, claim.range.high);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_bits_of_one_and_two_operands),
        cmocka_unit_test(known_bits_of_conversions),
        cmocka_unit_test(known_bits_of_a_field),
        cmocka_unit_test(ranges),
        cmocka_unit_test(booleanness_and_its_logic),
        cmocka_unit_test(all_facts_on_samples),
    };
    return cmocka_run_group_tests(tests, list_states, NULL);
}
