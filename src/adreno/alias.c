/* alias.tex lets a register of the next texture instruction stand for any other, or for a constant,
 * so that its operands need no copies. alias.rt, in the preamble, gives a component of a colour its
 * value for the whole draw. The rules are from Mesa's ir3_alias.c. */
#include "adreno/machine.h"

#define FIRST_SPARE (40 * 4) /* where Mesa starts; an alias needs no register behind its number */

bool a6xx_takes_aliases(const a6xx_shader *s, const a6xx_node *node)
{
    unsigned op = a6xx_inst_of(node)->op;
    bool is_split = op == A6XX_SAMGQ && s->manifest->stage == LOWER_VERTEX;
    return s->gpu->has_aliases && a6xx_is(op, A6XX_HAS_TEXTURE) && op != A6XX_ISAM_V && !is_split &&
           node->num_srcs <= A6XX_MOST_ALIASES;
}

/* One of an instruction's three sources. */
typedef struct vector {
    a6xx_operand lanes[A6XX_MOST_ALIASES];
    unsigned count, first;
} vector;

static bool is_in_place(const vector *v, unsigned first, unsigned lane)
{
    return v->lanes[lane].kind == A6XX_REGISTER && v->lanes[lane].value == first + lane;
}

static unsigned lanes_in_place(const vector *v, unsigned first)
{
    unsigned count = 0;
    for (unsigned lane = 0; lane < v->count; lane++)
        count += is_in_place(v, first, lane);
    return count;
}

static bool is_free(const uint64_t *claimed, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        if (first > A6XX_GENERAL_REGISTERS - count || util_bit_test(claimed, first + i))
            return false;
    }
    return true;
}

/* The free numbers that leave the most lanes where they are. */
static unsigned choose_numbers(const vector *v, const uint64_t *claimed)
{
    unsigned best = FIRST_SPARE;
    while (!is_free(claimed, best, v->count))
        best = (best + 1) % A6XX_GENERAL_REGISTERS;
    for (unsigned lane = 0; lane < v->count; lane++) {
        unsigned first = v->lanes[lane].value - lane;
        if (v->lanes[lane].kind == A6XX_REGISTER && is_free(claimed, first, v->count) &&
            lanes_in_place(v, first) > lanes_in_place(v, best))
            best = first;
    }
    return best;
}

/* Those that need no alias go first, so that no alias hides one of their registers. */
static void number_vectors(vector *vectors)
{
    uint64_t claimed[UTIL_BITSET_WORDS(A6XX_GENERAL_REGISTERS)] = {0};
    for (unsigned turn = 0; turn < 6; turn++) {
        vector *v = &vectors[turn % 3];
        bool is_whole = lanes_in_place(v, v->lanes[0].value) == v->count;
        if (is_whole != (turn < 3))
            continue;
        v->first = is_whole ? v->lanes[0].value : choose_numbers(v, claimed);
        for (unsigned lane = 0; lane < v->count; lane++)
            util_bit_set(claimed, v->first + lane);
    }
}

void a6xx_place_aliased(a6xx_shader *s, a6xx_node *node)
{
    a6xx_inst *inst = a6xx_inst_of(node), *leader = NULL;
    vector vectors[3] = {0};
    const a6xx_operand *next = node->srcs;
    for (unsigned i = 0; i < 3; i++) {
        for (vector *v = &vectors[i]; v->count < inst->src[i].count; next++)
            v->lanes[v->count++] = next->kind == A6XX_NONE ? a6xx_immediate(0, false)
                                                           : scalar_registers_of(&s->core, next, 1);
    }
    number_vectors(vectors);
    for (unsigned i = 0; i < 3; i++) {
        const vector *v = &vectors[i];
        if (v->count)
            inst->src[i] = (a6xx_operand){v->first, A6XX_REGISTER, 0, v->count};
        for (unsigned lane = 0; lane < v->count; lane++) {
            if (is_in_place(v, v->first, lane))
                continue;
            a6xx_inst *alias =
                a6xx_inst_of(a6xx_append(s, a6xx_new_node(s, A6XX_ALIAS_TEX, 0, NULL)));
            alias->offset = (int32_t)(v->first + lane);
            alias->src[0] = v->lanes[lane];
            if (leader)
                leader->size++;
            leader = leader ? leader : alias;
        }
    }
}

static bool try_alias_colour(a6xx_shader *s, a6xx_port *port, unsigned lane, a6xx_operand value)
{
    bool is_constant =
        value.kind == A6XX_IMMEDIATE || (value.kind == A6XX_CONST && !a6xx_is_half(value));
    if (port->meaning != A6XX_MEANS_LOCATION || !is_constant || !opt_permit(s->opt, OPT_COPIES))
        return false;
    a6xx_inst alias = {
        .op = A6XX_ALIAS_RT, .offset = (int32_t)(4 * port->location + lane), .src = {value}};
    UTIL_PUSH(s->arena, s->preamble_tail, (a6xx_line){.inst = alias});
    port->aliased |= 1u << lane;
    port->mask &= ~(1u << lane);
    return true;
}

void a6xx_alias_colours(a6xx_shader *s)
{
    if (!s->gpu->has_aliases || s->manifest->stage != LOWER_FRAGMENT)
        return;
    a6xx_node *end = UTIL_LAST(s->core.blocks)->exit;
    const a6xx_operand *lanes = end->srcs;
    end->num_srcs = 0;
    for (uint32_t i = 0; i < s->manifest->outputs.count; i++) {
        a6xx_port *port = &s->manifest->outputs.data[i];
        a6xx_operand *kept = end->srcs + end->num_srcs;
        unsigned count = a6xx_lanes_of(port->mask);
        for (unsigned lane = 0; lane < count; lane++, lanes++)
            kept[lane] = try_alias_colour(s, port, lane, *lanes)
                             ? a6xx_operand_of(A6XX_NONE, 0, a6xx_is_half(*lanes))
                             : *lanes;
        end->num_srcs += a6xx_lanes_of(port->mask);
    }
}
