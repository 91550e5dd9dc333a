/* Looks for a cheaper form, from the leaves up. A product gathers its constant, uniform and scalar
 * factors, also from inside dot products and the like. A sum takes out common factors and becomes
 * one chain of multiply-adds. Terms are never cancelled. */
#include "opt/regroup.h"

#define MAX_FACTORS 12
#define MAX_TERMS (REGROUP_MAX_TREE + 1)
#define MAX_FACTORINGS 12 /* that are tried for one sum */
#define PARTS_APART 8     /* binary digits */
#define SHORT_FUNCTION 32 /* instructions */
#define WAIT 3            /* issue slots between dependent operations (Mesa's ir3_delay.c) */

typedef regroup_form form;

typedef struct factors {
    unsigned count;
    bool is_negative;
    form *at[MAX_FACTORS];
} factors;

typedef struct terms {
    unsigned count;
    form *at[MAX_TERMS];
} terms;

static form *improve(regrouper *r, form *f, bool is_addend);

static int price(const form *f, bool is_addend)
{
    int fused = is_addend && f->takes_addend ? f->lanes * REGROUP_UNIT : 0;
    return f->cost.all + f->cost.varying - (f->rank == RANK_VARYING ? 2 * fused : fused);
}

static form *cheaper(form *old, form *other, bool is_addend)
{
    return price(other, is_addend) < price(old, is_addend) ? other : old;
}

static form *with_sign(regrouper *r, form *f, bool is_negative)
{
    return is_negative ? regroup_negation(r, f) : f;
}

static form *with_operands(regrouper *r, form *f, form *a, form *b)
{
    if (a == f->a && b == f->b)
        return f;
    switch (f->kind) {
    case FORM_NEGATION: return regroup_negation(r, a);
    case FORM_SUM: return regroup_sum(r, a, b);
    case FORM_PRODUCT: return regroup_product(r, a, b);
    case FORM_MIX: return regroup_mix(r, a, b, f->weight);
    default: return regroup_operation(r, f->op, f->types[0], f->types[1], a, b);
    }
}

/* Stable, so that equals keep the author's order. */
static void sort(form **forms, unsigned count, unsigned (*key)(const form *))
{
    for (unsigned i = 1; i < count; i++) {
        form *moved = forms[i];
        unsigned at = i, place = key(moved);
        for (; at > 0 && key(forms[at - 1]) > place; at--)
            forms[at] = forms[at - 1];
        forms[at] = moved;
    }
}

/* Products */

static void collect_factors(regrouper *r, form *f, factors *list);
static form *unscale_operands(regrouper *r, form *f, factors *scalars);

/* Moves a vector's scalar factors to the list, and returns what is left. */
static form *unscale(regrouper *r, form *f, factors *scalars)
{
    if (f->lanes < 2)
        return f;
    if (f->kind == FORM_NEGATION) {
        scalars->is_negative ^= true;
        return unscale(r, f->a, scalars);
    }
    if (f->kind == FORM_PRODUCT && (f->a->lanes == 1 || f->b->lanes == 1)) {
        collect_factors(r, f->a->lanes == 1 ? f->a : f->b, scalars);
        return unscale(r, f->a->lanes == 1 ? f->b : f->a, scalars);
    }
    return f->kind == FORM_PRODUCT || f->kind == FORM_OPERATION ? unscale_operands(r, f, scalars)
                                                                : f;
}

/* A reflection is linear only in its first operand. */
static form *unscale_operands(regrouper *r, form *f, factors *scalars)
{
    if (f->op == OP_GlslNormalize)
        return f;
    form *a = unscale(r, f->a, scalars);
    return with_operands(r, f, a, f->op == OP_GlslReflect ? f->b : unscale(r, f->b, scalars));
}

static void collect_factors(regrouper *r, form *f, factors *list)
{
    if (f->kind == FORM_NEGATION) {
        list->is_negative ^= true;
        collect_factors(r, f->a, list);
    } else if (f->kind == FORM_PRODUCT) {
        collect_factors(r, f->a, list);
        collect_factors(r, f->b, list);
    } else {
        f = f->kind == FORM_OPERATION ? unscale_operands(r, f, list) : f;
        if (list->count < MAX_FACTORS)
            list->at[list->count++] = f;
        else
            r->has_failed = true;
    }
}

static void factors_of(regrouper *r, form *f, factors *list)
{
    list->count = 0;
    list->is_negative = false;
    collect_factors(r, f, list);
}

/* Reciprocals come last, where they are divisions. */
static unsigned factor_order(const form *f)
{
    return f->rank * 2u + (f->kind == FORM_RECIPROCAL);
}

static form *times(regrouper *r, form *a, form *b)
{
    if (!a || !b)
        return a ? a : b;
    return regroup_product(r, a, b);
}

/* A constant factor costs nothing inside a dot product with a constant. */
static form *scale_dot(regrouper *r, form *dot, form *constant)
{
    if (dot->op != OP_Dot || (dot->a->kind != FORM_CONSTANT && dot->b->kind != FORM_CONSTANT))
        return NULL;
    return dot->a->kind == FORM_CONSTANT
               ? with_operands(r, dot, regroup_product(r, dot->a, constant), dot->b)
               : with_operands(r, dot, dot->a, regroup_product(r, dot->b, constant));
}

static form *multiply(regrouper *r, factors *list)
{
    form *constant = NULL, *scalar = NULL, *vector = NULL;
    bool is_negative = list->is_negative;
    sort(list->at, list->count, factor_order);
    unsigned i = 0;
    for (; i < list->count && list->at[i]->kind == FORM_CONSTANT; i++)
        constant = times(r, constant, list->at[i]);
    if (constant && !regroup_is_one(constant)) {
        constant = with_sign(r, constant, is_negative);
        is_negative = false;
    }
    for (; i < list->count; i++) {
        form *f = list->at[i];
        form *scaled = constant && constant->lanes == 1 ? scale_dot(r, f, constant) : NULL;
        if (scaled) {
            f = scaled;
            constant = NULL;
        } else if (constant && (constant->lanes == 1) == (f->lanes == 1)) {
            f = regroup_product(r, f, constant);
            constant = NULL;
        }
        form **group = f->lanes == 1 ? &scalar : &vector;
        /* Uniform scalars join the uniform vectors, unless a varying scalar needs them. */
        bool is_first_varying =
            f->lanes > 1 && f->rank == RANK_VARYING && vector && vector->rank != RANK_VARYING;
        for (unsigned k = 0; is_first_varying && k < list->count; k++)
            is_first_varying = list->at[k]->lanes > 1 || list->at[k]->rank != RANK_VARYING;
        if (is_first_varying) {
            vector = times(r, vector, times(r, scalar, constant));
            scalar = constant = NULL;
        }
        *group = times(r, *group, f);
    }
    if (constant && constant->lanes > 1)
        vector = constant;
    else
        scalar = times(r, scalar, constant);
    form *product = times(r, vector, scalar);
    return with_sign(r, product ? product : regroup_one(r), is_negative);
}

static form *multiply_two(regrouper *r, form *a, form *b)
{
    factors list;
    factors_of(r, a, &list);
    collect_factors(r, b, &list);
    return multiply(r, &list);
}

/* Sums */

/* A sum of values that are not rounded yet may be exact, as a difference of near values is. So it
 * stays one term. */
static void collect_terms(regrouper *r, form *f, bool is_negative, terms *list)
{
    if (f->kind == FORM_NEGATION) {
        collect_terms(r, f->a, !is_negative, list);
    } else if (f->kind == FORM_SUM && f->is_rounded) {
        collect_terms(r, f->a, is_negative, list);
        collect_terms(r, f->b, is_negative, list);
    } else if (list->count < MAX_TERMS) {
        list->at[list->count++] = with_sign(r, f, is_negative);
    } else {
        r->has_failed = true;
    }
}

static void terms_of(regrouper *r, form *sum, terms *list)
{
    list->count = 0;
    collect_terms(r, sum->a, false, list);
    collect_terms(r, sum->b, false, list);
}

static unsigned term_order(const form *f)
{
    unsigned width = f->kind == FORM_CONSTANT && f->lanes == 1 ? 0 : f->lanes == 1 ? 1 : 2;
    return width * 8u + f->rank * 2u + f->takes_addend;
}

static form *add_up(regrouper *r, const terms *given)
{
    form *at[MAX_TERMS];
    memcpy(at, given->at, given->count * sizeof(form *));
    sort(at, given->count, term_order);
    form *sum = at[0];
    for (unsigned i = 1; i < given->count; i++)
        sum = regroup_sum(r, sum, at[i]);
    return sum;
}

static bool are_equal(const form *a, const form *b)
{
    if (a == b || a->kind != b->kind || a->lanes != b->lanes)
        return a == b;
    if (a->kind == FORM_CONSTANT)
        return memcmp(a->bits, b->bits, sizeof a->bits) == 0;
    if (a->kind == FORM_INVERSE_LENGTH)
        return a->a->value == b->a->value;
    if (a->kind == FORM_RECIPROCAL)
        return are_equal(a->a, b->a);
    return a->kind == FORM_LEAF && a->name == b->name;
}

static form *magnitude(form *f)
{
    return f->kind == FORM_NEGATION ? f->a : f;
}

/* As in x - k * 6.28125 - k * 0.0019353, where the two parts of a constant have more digits than a
 * float holds. */
static bool are_parts_of_a_multiple(const form *a, const form *b)
{
    if (a->kind != FORM_PRODUCT || b->kind != FORM_PRODUCT)
        return false;
    const form *first = a->a->kind == FORM_CONSTANT ? a->a : a->b;
    const form *second = b->a->kind == FORM_CONSTANT ? b->a : b->b;
    if (first->kind != FORM_CONSTANT || second->kind != FORM_CONSTANT)
        return false;
    int apart = (int)(first->bits[0] >> 23 & 0xff) - (int)(second->bits[0] >> 23 & 0xff);
    return (apart >= PARTS_APART || apart <= -PARTS_APART) && first->lanes + second->lanes == 2 &&
           are_equal(first == a->a ? a->b : a->a, second == b->a ? b->b : b->a);
}

/* Also as in (x * y + big) - big, which rounds on purpose. */
static bool relies_on_order(const terms *list)
{
    for (unsigned i = 1; i < list->count; i++) {
        const form *term = magnitude(list->at[i]);
        for (unsigned k = 0; k < i; k++) {
            const form *other = magnitude(list->at[k]);
            if (term->kind == FORM_LEAF ? are_equal(term, other)
                                        : are_parts_of_a_multiple(term, other))
                return true;
        }
    }
    return false;
}

static bool has_factor(const form *f, const form *factor)
{
    if (f->kind == FORM_NEGATION)
        return has_factor(f->a, factor);
    return f->kind == FORM_PRODUCT ? has_factor(f->a, factor) || has_factor(f->b, factor)
                                   : are_equal(f, factor);
}

static bool is_multiple(form *term, const form *factor)
{
    return magnitude(term)->kind != FORM_CONSTANT && has_factor(term, factor);
}

static form *without_factor(regrouper *r, form *f, const form *factor)
{
    if (f->kind == FORM_NEGATION)
        return regroup_negation(r, without_factor(r, f->a, factor));
    if (f->kind != FORM_PRODUCT)
        return regroup_one(r);
    return has_factor(f->a, factor) ? regroup_product(r, without_factor(r, f->a, factor), f->b)
                                    : regroup_product(r, f->a, without_factor(r, f->b, factor));
}

typedef struct factoring {
    terms list;
    form *sum; /* of the list */
    unsigned tries_left;
    bool is_addend;
} factoring;

static form *shape_sum(regrouper *r, const terms *list, bool is_addend, unsigned tries);

/* Takes a factor of the term `own` out of all that have it, if that is cheaper. Two products were
 * tried from the earlier one. */
static bool take_out(regrouper *r, factoring *s, unsigned own, form *factor)
{
    unsigned next = 0;
    while (next < s->list.count &&
           ((next <= own && magnitude(s->list.at[next])->kind == FORM_PRODUCT) ||
            !is_multiple(s->list.at[next], factor)))
        next++;
    if (next == s->list.count || !s->tries_left)
        return false;
    s->tries_left--;
    terms inside, outside;
    inside.count = outside.count = 0;
    for (unsigned i = 0; i < s->list.count; i++) {
        form *term = s->list.at[i];
        if (is_multiple(term, factor))
            collect_terms(r, without_factor(r, term, factor), false, &inside);
        else
            outside.at[outside.count++] = term;
    }
    form *rest = shape_sum(r, &inside, false, s->tries_left / 4);
    outside.at[outside.count++] = multiply_two(r, rest, factor);
    form *sum = add_up(r, &outside);
    if (cheaper(s->sum, sum, s->is_addend) != sum)
        return false;
    s->list = outside;
    s->sum = sum;
    return true;
}

static bool take_out_any(regrouper *r, factoring *s, unsigned term, form *f)
{
    f = magnitude(f);
    if (f->kind == FORM_PRODUCT)
        return take_out_any(r, s, term, f->b) || take_out_any(r, s, term, f->a);
    return f->kind < FORM_SUM && take_out(r, s, term, f);
}

static form *shape_sum(regrouper *r, const terms *list, bool is_addend, unsigned tries)
{
    factoring s;
    s.list.count = list->count;
    memcpy(s.list.at, list->at, list->count * sizeof(form *));
    s.sum = add_up(r, list);
    s.tries_left = tries;
    s.is_addend = is_addend;
    for (unsigned i = 0; i < s.list.count && s.tries_left;) {
        bool is_taken =
            magnitude(s.list.at[i])->kind == FORM_PRODUCT && take_out_any(r, &s, i, s.list.at[i]);
        i = is_taken ? 0 : i + 1;
    }
    return s.sum;
}

/* Whether a factor is 1 - t. Drivers simplify blends, but know them only in their plain form. */
static bool is_blended(form *f)
{
    f = magnitude(f);
    if (f->kind == FORM_PRODUCT)
        return is_blended(f->a) || is_blended(f->b);
    return f->kind == FORM_SUM && regroup_is_one(f->a) && f->b->kind == FORM_NEGATION;
}

/* Multiplies each term of a sum. An exact sum allows that only for a power of two. */
static form *distribute(regrouper *r, const factors *list, unsigned which)
{
    form *sum = list->at[which];
    factors inside = {.is_negative = list->is_negative}, outside = {0};
    for (unsigned i = 0; i < list->count; i++) {
        form *f = list->at[i];
        bool is_cheap = f->lanes < sum->lanes || f->rank < sum->rank;
        factors *side =
            is_cheap && (sum->is_rounded || regroup_is_power_of_two(f)) ? &inside : &outside;
        if (i != which)
            side->at[side->count++] = f;
    }
    if (!inside.count)
        return NULL;
    form *scale = multiply(r, &inside);
    terms parts;
    terms_of(r, sum, &parts);
    if (relies_on_order(&parts))
        return NULL;
    for (unsigned i = 0; i < parts.count; i++) {
        if (is_blended(parts.at[i]))
            return NULL;
        parts.at[i] = multiply_two(r, parts.at[i], scale);
    }
    outside.at[outside.count++] = add_up(r, &parts);
    return multiply(r, &outside);
}

static form *shape_product(regrouper *r, form *f, bool is_addend)
{
    factors list;
    factors_of(r, f, &list);
    form *best = f;
    if (list.count > 2 || f->a->kind == FORM_OPERATION || f->b->kind == FORM_OPERATION ||
        f->kind == FORM_OPERATION)
        best = cheaper(f, multiply(r, &list), is_addend);
    for (unsigned i = 0; i < list.count; i++) {
        form *spread = list.at[i]->kind == FORM_SUM ? distribute(r, &list, i) : NULL;
        best = spread ? cheaper(best, spread, is_addend) : best;
    }
    return best;
}

/* Vectors and matrices */

/* Uniform arithmetic is free on some GPUs and dear on others. Where the GPU is unknown, it counts
 * only with --float=fast. */
static bool counts_uniform_work(const regrouper *r)
{
    const opt_options *options = r->builder.opt->options;
    return options->uniform_work == OPT_UNIFORM_WORK_UNKNOWN
               ? options->float_fast
               : options->uniform_work == OPT_UNIFORM_WORK_EACH;
}

/* (A * B) * v as A * (B * v), and v * (A * B) as (v * A) * B. */
static form *shape_chain(regrouper *r, form *f)
{
    bool is_column = f->op == OP_MatrixTimesVector;
    form *matrix = is_column ? f->a : f->b;
    if (matrix->op != OP_MatrixTimesMatrix ||
        (matrix->rank != RANK_VARYING && !counts_uniform_work(r)))
        return f;
    ir_type *left = matrix->types[1], *middle = ir_type_with_lanes(r->m, f->types[0], left->count);
    form *chain;
    if (is_column) {
        ir_type *right =
            matrix->b->kind == FORM_LEAF ? matrix->b->value->type : matrix->b->types[0];
        form *inner = shape_chain(r, regroup_operation(r, f->op, middle, right, matrix->b, f->b));
        chain = regroup_operation(r, f->op, f->types[0], left, matrix->a, inner);
    } else {
        form *inner =
            shape_chain(r, regroup_operation(r, f->op, middle, f->types[1], f->a, matrix->a));
        chain = regroup_operation(r, f->op, f->types[0], middle, inner, matrix->b);
    }
    return cheaper(f, shape_chain(r, chain), false);
}

/* Normalizing on the way makes no difference to a direction. Ahead of a cross product it stays, as
 * it keeps that of two tiny vectors from vanishing, and so does a constant scale. */
static form *shape_direction(regrouper *r, form *f)
{
    const form *source = magnitude(f->a);
    if (source->op == OP_MatrixTimesVector || source->op == OP_VectorTimesMatrix)
        source = source->op == OP_MatrixTimesVector ? source->b : source->a;
    if (source->kind != FORM_PRODUCT || source->a->kind == FORM_OPERATION ||
        source->b->kind == FORM_OPERATION)
        return f;
    factors scalars = {0};
    form *vector = unscale(r, f->a, &scalars);
    if (scalars.count != 1 || scalars.at[0]->kind != FORM_INVERSE_LENGTH)
        return f;
    return cheaper(f, with_operands(r, f, with_sign(r, vector, scalars.is_negative), NULL), false);
}

static form *shape_mix(regrouper *r, form *f, bool is_addend)
{
    if (magnitude(f->a)->kind != FORM_PRODUCT && magnitude(f->b)->kind != FORM_PRODUCT)
        return f;
    form *rest = regroup_sum(r, regroup_one(r), regroup_negation(r, f->weight));
    terms list = {2, {multiply_two(r, f->a, rest), multiply_two(r, f->b, f->weight)}};
    return cheaper(f, shape_sum(r, &list, is_addend, MAX_FACTORINGS), is_addend);
}

/* Improves the operands of a run of sums, or of products. */
static form *improve_within(regrouper *r, form *f, regroup_kind run)
{
    if (f->kind == FORM_NEGATION)
        return with_operands(r, f, improve_within(r, f->a, run), NULL);
    if (f->kind != run || (run == FORM_SUM && !f->is_rounded))
        return f->kind < FORM_SUM ? f : improve(r, f, run == FORM_SUM);
    form *a = improve_within(r, f->a, run);
    return with_operands(r, f, a, improve_within(r, f->b, run));
}

static form *improve(regrouper *r, form *f, bool is_addend)
{
    if (f->kind == FORM_NEGATION)
        return with_operands(r, f, improve(r, f->a, is_addend), NULL);
    if (f->kind < FORM_SUM)
        return f;
    bool is_run = f->kind == FORM_SUM || f->kind == FORM_PRODUCT;
    form *a = is_run ? improve_within(r, f->a, f->kind) : improve(r, f->a, false);
    form *b = is_run ? improve_within(r, f->b, f->kind) : f->b ? improve(r, f->b, false) : NULL;
    f = with_operands(r, f, a, b);
    if (f->kind == FORM_SUM) {
        terms list;
        terms_of(r, f, &list);
        if ((list.count == 2 && !(a->takes_addend && b->takes_addend)) || relies_on_order(&list))
            return f;
        return cheaper(f, shape_sum(r, &list, is_addend, MAX_FACTORINGS), is_addend);
    }
    if (f->kind == FORM_MIX)
        return shape_mix(r, f, is_addend);
    if (f->op == OP_GlslNormalize)
        return shape_direction(r, f);
    if (f->op == OP_MatrixTimesVector || f->op == OP_VectorTimesMatrix)
        f = shape_chain(r, f);
    bool multiplies = f->kind == FORM_PRODUCT || (f->kind == FORM_OPERATION && f->lanes);
    return multiplies ? shape_product(r, f, is_addend) : f;
}

form *regroup_search(regrouper *r, form *f)
{
    form *best = improve(r, f, false);
    bool is_no_worse = best->cost.all <= f->cost.all &&
                       (best->cost.varying <= f->cost.varying || counts_uniform_work(r));
    /* A short shader has no other work to do while it waits, so a longer chain must earn more. */
    if (f->lanes > 1 && best->depth > f->depth && r->root->block->func->size < SHORT_FUNCTION)
        is_no_worse &= best->cost.varying + WAIT * REGROUP_UNIT <= f->cost.varying;
    return is_no_worse && !r->has_failed ? cheaper(f, best, false) : f;
}
