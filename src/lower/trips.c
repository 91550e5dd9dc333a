/* Follows the counters of loops. A value is known as a number, or as a distance from a value that
 * is not known, which counts a loop from x - 2 to x + 2 as well. A counter with a constant step can
 * be set to any trip at once; any other is stepped there. */
#include "lower/trips.h"

#include "lower/meaning.h"

enum {
    MOST_OPERATIONS = 256, /* that are looked at for one value */
    MOST_COMPARISONS = 8,
    TRIPS_BEFORE_LEAP = 16,
    MOST_STEPPED_TRIPS = 1 << 15,
    WORK_BUDGET = 1 << 21 /* operations in all, past which no long loop is stepped through */
};

/* Why a number is only an estimate. */
enum {
    FROM_INVOCATION = 1 << 0, /* LocalInvocationId was taken for 0 */
    FROM_LIMIT = 1 << 1       /* min(x, n) was taken for n */
};

typedef struct value {
    const lower_inst *base; /* NULL, or what `bits` is added to */
    uint8_t lane, doubts;
    uint32_t bits;
} value;

typedef struct counter {
    const lower_inst *phi;
    unsigned lane;
    value first, now, next;
    bool is_affine;
    uint32_t step;
} counter;

typedef struct loop {
    const lower_block *header;
    unsigned back_edge; /* among the header's preds */
    uint32_t first_counter, trip;
} loop;

struct lower_counters {
    util_arena *arena;
    uint32_t *counter_of; /* by phi: 1 + the place of its first lane among `counters`, or 0 */
    UTIL_VEC(counter) counters;
    UTIL_VEC(loop) loops;
    uint64_t work;
    unsigned operations_left;

    /* What evaluation has met since the last probe began. */
    int64_t gaps[MOST_COMPARISONS]; /* between the operands of comparisons of integers */
    unsigned num_gaps;
    bool has_compared, has_read_stepped;
};

lower_counters *lower_counters_new(util_arena *arena, const lower_shader *shader)
{
    lower_counters *c = UTIL_NEW(arena, lower_counters, 1);
    c->arena = arena;
    c->counter_of = UTIL_NEW(arena, uint32_t, shader->num_values);
    return c;
}

/* Values */

static value unknown(const lower_inst *inst, unsigned lane)
{
    return (value){.base = inst, .lane = lane};
}

static bool is_certain(value v)
{
    return !v.base && !v.doubts;
}

static bool have_same_base(value a, value b)
{
    return a.base == b.base && (!a.base || a.lane == b.lane);
}

static value compare_integers(lower_counters *c, const lower_inst *inst, value a, value b)
{
    unsigned bits = inst->src[0].def->bits;
    int64_t gap = a.base ? util_sign_extend((a.bits - b.bits) & util_mask(bits), bits)
                  : inst->op == LOWER_ULT || inst->op == LOWER_UGE
                      ? (int64_t)a.bits - b.bits
                      : util_sign_extend(a.bits, bits) - util_sign_extend(b.bits, bits);
    if (c->num_gaps < MOST_COMPARISONS)
        c->gaps[c->num_gaps++] = gap;
    bool holds = inst->op == LOWER_IEQ                            ? gap == 0
                 : inst->op == LOWER_INE                          ? gap != 0
                 : inst->op == LOWER_ILT || inst->op == LOWER_ULT ? gap < 0
                                                                  : gap >= 0;
    return (value){.bits = holds, .doubts = a.doubts | b.doubts};
}

/* Whether something may follow from the operation although an operand is no number. */
static bool takes_unknowns(const lower_inst *inst)
{
    switch (inst->op) {
    case LOWER_IADD:
    case LOWER_ISUB:
    case LOWER_IMIN:
    case LOWER_UMIN: return true;
    case LOWER_IAND:
    case LOWER_IOR: return inst->bits == 1;
    default: return lower_is(inst, LOWER_COMPARES) && !lower_is(inst, LOWER_READS_FLOAT);
    }
}

static value combine_unknowns(const lower_inst *inst, unsigned lane, value a, value b)
{
    value number = a.base ? b : a, result = a.base ? a : b;
    result.doubts = a.doubts | b.doubts;
    if (inst->op == LOWER_ISUB && (!b.base || have_same_base(a, b))) {
        result.base = b.base ? NULL : a.base;
        result.bits = (a.bits - b.bits) & util_mask(inst->bits);
        return result;
    }
    if (number.base)
        return unknown(inst, lane);
    switch (inst->op) {
    case LOWER_IADD: result.bits = (a.bits + b.bits) & util_mask(inst->bits); return result;
    case LOWER_IMIN:
    case LOWER_UMIN: number.doubts |= FROM_LIMIT; return number;
    case LOWER_IAND: return number.bits ? unknown(inst, lane) : number;
    case LOWER_IOR: return number.bits ? number : unknown(inst, lane);
    default: return unknown(inst, lane);
    }
}

static value compute(const lower_inst *inst, unsigned lane, const value *operands)
{
    static const lower_options half_turns = {.angles = LOWER_HALF_TURNS}; /* no sine is followed */
    arith_op op =
        lower_meaning(&(lower_builder){.options = &half_turns}, inst->op, inst->flags, inst->src);
    uint64_t bits[ARITH_MAX_OPERANDS] = {operands[0].bits, operands[1].bits}, result;
    if (op == ARITH_INEG) {
        op = ARITH_ISUB;
    } else if (op == ARITH_FDIV) {
        bits[1] = bits[0];
        bits[0] = arith_float_one(inst->bits);
    }
    if (!op || arith_ops[op].num_operands > 2 ||
        !arith_evaluate(&(arith_float_status){0}, op, inst->bits, inst->src[0].def->bits, bits,
                        &result))
        return unknown(inst, lane);
    return (value){.bits = (uint32_t)result, .doubts = operands[0].doubts | operands[1].doubts};
}

static value follow(lower_counters *c, lower_src src, unsigned position);

static value follow_lanewise(lower_counters *c, const lower_inst *inst, unsigned lane)
{
    value operands[2] = {follow(c, inst->src[0], lane)};
    if (inst->op == LOWER_SELECT)
        return is_certain(operands[0]) ? follow(c, inst->src[operands[0].bits ? 1 : 2], lane)
                                       : unknown(inst, lane);
    if (operands[0].base && !takes_unknowns(inst))
        return unknown(inst, lane);
    if (inst->num_srcs > 1)
        operands[1] = follow(c, inst->src[1], lane);
    if (lower_is(inst, LOWER_COMPARES) && have_same_base(operands[0], operands[1])) {
        c->has_compared = true;
        if (takes_unknowns(inst))
            return compare_integers(c, inst, operands[0], operands[1]);
    }
    if (!operands[0].base && !operands[1].base)
        return compute(inst, lane, operands);
    return takes_unknowns(inst) ? combine_unknowns(inst, lane, operands[0], operands[1])
                                : unknown(inst, lane);
}

static value follow_dot(lower_counters *c, const lower_inst *inst)
{
    arith_float_status status = {0};
    uint64_t sum[ARITH_MAX_OPERANDS] = {0};
    for (unsigned lane = 0; lane < inst->src[0].lanes; lane++) {
        value a = follow(c, inst->src[0], lane), b = a.base ? a : follow(c, inst->src[1], lane);
        uint64_t factors[ARITH_MAX_OPERANDS] = {a.bits, b.bits};
        if (!is_certain(a) || !is_certain(b) ||
            !arith_evaluate(&status, ARITH_FMUL, inst->bits, inst->bits, factors, &sum[1]) ||
            !arith_evaluate(&status, ARITH_FADD, inst->bits, inst->bits, sum, &sum[0]))
            return unknown(inst, 0);
    }
    return (value){.bits = (uint32_t)sum[0]};
}

static bool spend(lower_counters *c)
{
    if (!c->operations_left)
        return false;
    c->operations_left--;
    c->work++;
    return true;
}

static bool may_take(value condition, unsigned side)
{
    return !is_certain(condition) || condition.bits != side;
}

/* Whether the branches between `top` and a block that it dominates may lead to that block. */
static bool may_reach(lower_counters *c, const lower_block *top, const lower_block *block)
{
    for (; block != top && spend(c); block = block->idom) {
        const lower_block *fork = block->idom;
        if (block->preds.count == 1 && fork->succ[1] &&
            !may_take(follow(c, fork->condition, 0), block == fork->succ[1]))
            return false;
    }
    return true;
}

/* Where branches join, a value is known if all ways that may be taken bring the same. */
static value follow_join(lower_counters *c, const lower_inst *phi, unsigned lane)
{
    value joined = unknown(phi, lane);
    for (uint32_t i = 0; i < phi->num_srcs; i++) {
        if (!may_reach(c, phi->block->idom, phi->block->preds.data[i]))
            continue;
        value way = follow(c, phi->src[i], lane);
        if (way.doubts ||
            (joined.base != phi && (!have_same_base(way, joined) || way.bits != joined.bits)))
            return unknown(phi, lane);
        joined = way;
    }
    return joined;
}

static value follow(lower_counters *c, lower_src src, unsigned position)
{
    const lower_inst *inst = src.def;
    unsigned lane = src.swizzle[position];
    if (inst->op == LOWER_CONST)
        return (value){.bits = inst->value[lane]};
    if (inst->op == LOWER_BUILTIN && inst->io.builtin == SPV_BuiltIn_LocalInvocationId)
        return (value){.doubts = FROM_INVOCATION};
    if (inst->op == LOWER_PHI && c->counter_of[inst->index]) {
        const counter *read = &c->counters.data[c->counter_of[inst->index] - 1 + lane];
        c->has_read_stepped |= !read->is_affine && read->now.base != inst;
        c->has_compared |= inst->bits == 1 && !read->now.base; /* in an earlier trip */
        return read->now;
    }
    if (!spend(c))
        return unknown(inst, lane);
    if (inst->op == LOWER_PHI && !inst->block->loop_end)
        return follow_join(c, inst, lane);
    if (inst->op == LOWER_FDOT)
        return follow_dot(c, inst);
    if (inst->op == LOWER_VEC)
        return follow(c, inst->src[lane], 0);
    return lower_is(inst, LOWER_LANEWISE) ? follow_lanewise(c, inst, lane) : unknown(inst, lane);
}

static value evaluate(lower_counters *c, lower_src src, unsigned position)
{
    c->operations_left = MOST_OPERATIONS;
    return follow(c, src, position);
}

bool lower_may_branch(lower_counters *c, const lower_block *block, unsigned side)
{
    if (!block->succ[1])
        return block->succ[side] != NULL;
    return may_take(evaluate(c, block->condition, 0), side);
}

/* Counters */

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in parentheses */
#define for_counter(k, c)                                                                          \
    for (counter *k = (c)->counters.data + UTIL_LAST((c)->loops).first_counter;                    \
         k != UTIL_END((c)->counters); k++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void find_counters(lower_counters *c, const lower_block *header)
{
    loop l = {.header = header, .first_counter = c->counters.count};
    while (header->preds.data[l.back_edge] != header->loop_end)
        l.back_edge++;
    UTIL_PUSH(c->arena, c->loops, l);
    IR_FOR_EACH(lower_inst, phi, header->phis) {
        for (unsigned lane = 0; lane < phi->lanes; lane++) {
            counter k = {phi, lane, .first = unknown(phi, lane), .now = unknown(phi, lane)};
            if (header->preds.count == 2)
                k.first = evaluate(c, phi->src[!l.back_edge], lane);
            UTIL_PUSH(c->arena, c->counters, k);
        }
        c->counter_of[phi->index] = 1 + c->counters.count - phi->lanes;
    }
    for_counter(k, c)
    {
        value next = evaluate(c, k->phi->src[l.back_edge], k->lane);
        k->is_affine = have_same_base(next, k->now) && k->first.base != k->phi;
        k->first.doubts |= k->is_affine ? next.doubts : 0;
        k->step = next.bits;
    }
    for_counter(k, c) k->now = k->first;
}

/* Forgets the counters that are not affine, unless the trip is the first. */
static void leap_to(lower_counters *c, uint32_t trip)
{
    UTIL_LAST(c->loops).trip = trip;
    for_counter(k, c)
    {
        k->now = k->is_affine || !trip ? k->first : unknown(k->phi, k->lane);
        if (k->is_affine)
            k->now.bits = (k->first.bits + trip * k->step) & util_mask(k->phi->bits);
    }
}

/* False, with nothing changed, if no counter that is still known needs stepping. */
static bool step(lower_counters *c)
{
    const loop *l = &UTIL_LAST(c->loops);
    bool has_stepped = false;
    for_counter(k, c)
    {
        k->next = unknown(k->phi, k->lane);
        if (k->is_affine || k->now.base == k->phi)
            continue;
        has_stepped = true;
        value next = evaluate(c, k->phi->src[l->back_edge], k->lane);
        /* What the loop computes is another value in the next trip. */
        const lower_block *home = next.base ? next.base->block : NULL;
        if (!home || home->index < l->header->index)
            k->next = next;
    }
    if (!has_stepped)
        return false;
    leap_to(c, l->trip + 1);
    for_counter(k, c)
    {
        k->now = k->is_affine ? k->now : k->next;
        c->work++;
    }
    return true;
}

static bool can_step_to(const lower_counters *c, uint32_t trip)
{
    return trip <= TRIPS_BEFORE_LEAP || (trip <= MOST_STEPPED_TRIPS && c->work < WORK_BUDGET);
}

void lower_go_to_trip(lower_counters *c, uint32_t trip)
{
    const loop *l = &UTIL_LAST(c->loops);
    if (trip < l->trip)
        leap_to(c, 0);
    while (l->trip < trip) {
        if (!can_step_to(c, trip) || !step(c))
            leap_to(c, trip);
    }
}

void lower_leave_loop(lower_counters *c)
{
    for_counter(k, c) c->counter_of[k->phi->index] = 0;
    c->counters.count = UTIL_POP(c->loops).first_counter;
}

/* Trips */

typedef struct search {
    lower_counters *c;
    const lower_test *tests;
    unsigned num_tests;
    const lower_test *first_open; /* that was not certain in some trip */
    const lower_test *by_draw;    /* likewise, and the same for all invocations */
    const lower_test *leaves;     /* in the last trip that was probed */
    uint8_t doubts;               /* of that */
    uint64_t open;                /* a bit for each of the first tests */
} search;

/* Whether a test leaves the loop in the current trip. */
static bool probe(search *s)
{
    lower_counters *c = s->c;
    c->num_gaps = 0;
    c->has_compared = c->has_read_stepped = false;
    for (unsigned i = 0; i < s->num_tests; i++) {
        const lower_test *test = &s->tests[i];
        value condition = evaluate(c, test->block->condition, 0);
        if (!is_certain(condition)) {
            s->open |= (uint64_t)1 << UTIL_MIN(i, 63);
            s->first_open = s->first_open ? s->first_open : test;
        }
        bool hangs_on_draw =
            condition.base ? !test->block->branch_diverges : condition.doubts & FROM_LIMIT;
        if (hangs_on_draw && !s->by_draw)
            s->by_draw = test;
        if (!condition.base && condition.bits != test->leaving_side) {
            s->leaves = test;
            s->doubts = condition.doubts;
            return true;
        }
    }
    return false;
}

static bool leaves_in(search *s, uint32_t trip)
{
    leap_to(s->c, trip);
    return probe(s);
}

/* The operands of a comparison of affine counters near each other at a constant rate, so two trips
 * tell where they meet. Returns the trip that leaves, or 0. */
static uint32_t find_meeting(search *s, uint32_t from)
{
    lower_counters *c = s->c;
    int64_t gaps[MOST_COMPARISONS], rates[MOST_COMPARISONS];
    leaves_in(s, from);
    unsigned count = c->num_gaps;
    memcpy(gaps, c->gaps, sizeof gaps);
    if (leaves_in(s, from + 1))
        return from + 1;
    count = UTIL_MIN(count, c->num_gaps);
    for (unsigned i = 0; i < count; i++)
        rates[i] = gaps[i] - c->gaps[i];
    uint32_t best = 0;
    for (unsigned i = 0; i < 2 * count; i++) {
        int64_t trip = rates[i / 2] ? from + gaps[i / 2] / rates[i / 2] + i % 2 : 0;
        if (trip > from && trip < (best ? best : UINT32_MAX) && !leaves_in(s, (uint32_t)trip - 1) &&
            leaves_in(s, (uint32_t)trip))
            best = (uint32_t)trip;
    }
    return best && leaves_in(s, best) ? best : 0;
}

/* False if no trip is known to leave. */
static bool find_last_trip(search *s, uint32_t *last)
{
    lower_counters *c = s->c;
    for (*last = 0; can_step_to(c, *last); ++*last) {
        lower_go_to_trip(c, *last);
        if (probe(s))
            return true;
        if (!c->has_compared)
            return false;
        if (*last == TRIPS_BEFORE_LEAP && !c->has_read_stepped) {
            uint32_t meeting = find_meeting(s, *last);
            if (meeting) {
                *last = meeting;
                return true;
            }
        }
    }
    return false;
}

static void end_at(lower_trips *trips, const lower_block *header, const lower_test *test)
{
    const lower_block *rest = test ? test->block->succ[!test->leaving_side] : NULL;
    trips->last_test = test;
    trips->ends_in_test = !rest || (rest == header->loop_end && !rest->insts.count);
}

lower_trips lower_enter_loop(lower_counters *c, const lower_block *header, const lower_test *tests,
                             unsigned num_tests, unsigned guess)
{
    UTIL_RESERVE(c->arena, c->counters, c->counters.count + 1);
    find_counters(c, header);
    search s = {.c = c, .tests = tests, .num_tests = num_tests};
    lower_trips counted = {0}, guessed = {.kind = LOWER_TRIPS_GUESSED};
    /* That the first invocation has nothing to do says nothing of the others. */
    bool has_end = find_last_trip(&s, &counted.repeats) && (counted.repeats || !s.doubts);
    leap_to(c, 0);

    end_at(&guessed, header, s.by_draw ? s.by_draw : s.first_open ? s.first_open : tests);
    guessed.repeats = guess - guessed.ends_in_test;
    guessed.most_repeats = has_end ? counted.repeats : guessed.repeats;
    if (!has_end || (s.by_draw && guessed.repeats < counted.repeats))
        return guessed;

    end_at(&counted, header, s.leaves);
    counted.most_repeats = counted.repeats;
    counted.is_forced = !(s.open >> UTIL_MIN(s.leaves - tests, 63) & 1);
    counted.kind = s.doubts == FROM_INVOCATION ? LOWER_TRIPS_FIRST_INVOCATION
                   : s.open                    ? LOWER_TRIPS_AT_MOST
                                               : LOWER_TRIPS_COUNTED;
    return counted;
}
