/* Chooses how many registers a shader gets, which decides how many waves run, and makes it fit. */
#include "scalar/fit.h"

/* Half registers that the scheduler leaves free, as vectors never pack perfectly. */
#define PACKING_MARGIN 2

/* The most registers that cost no more waves than these do. */
static unsigned round_up(const scalar_shader *s, unsigned quads, unsigned most)
{
    quads = UTIL_MIN(UTIL_MAX(quads, 1), most);
    while (quads < most && s->target->waves(s, quads + 1) == s->target->waves(s, quads))
        quads++;
    return quads;
}

/* The order of every block, as one list. */
typedef struct plan {
    scalar_nodes nodes;
    unsigned main_nodes;
    bool is_final; /* the scheduler may not change it */
} plan;

static plan save_plan(scalar_shader *s)
{
    plan p = {.is_final = !opt_permit(s->opt, OPT_SCHEDULE)};
    scalar_for_block(block, s) {
        p.main_nodes += block->index >= s->main_block ? block->nodes.count : 0;
        scalar_for_node(node, block->nodes)
            UTIL_PUSH(s->arena, p.nodes, node);
    }
    return p;
}

static unsigned limit_for(unsigned quads, unsigned margin)
{
    return 8 * quads - UTIL_MIN(margin, 8 * quads);
}

/* Returns the slots that the shader then takes. */
static unsigned schedule_from(scalar_shader *s, const plan *p, unsigned limit)
{
    uint32_t at = 0;
    scalar_for_block(block, s) {
        for (uint32_t i = 0; i < block->nodes.count; i++)
            block->nodes.data[i] = p->nodes.data[at++];
    }
    return p->main_nodes + (p->is_final ? 0 : scalar_schedule(s, limit));
}

/* Takes the most waves that the code allows, unless a step down saves a share of the slots that is
 * at least half its share of the waves. Leaves the code scheduled for the registers it returns. */
static unsigned choose_registers(scalar_shader *s, const plan *p, unsigned need, unsigned most)
{
    unsigned quads = round_up(s, (need + 7) / 8, most);
    unsigned slots = schedule_from(s, p, limit_for(quads, PACKING_MARGIN));
    while (quads < most) {
        unsigned more = round_up(s, quads + 1, most), waves = s->target->waves(s, quads);
        unsigned lost_waves = waves - s->target->waves(s, more);
        uint64_t enough = slots - (uint64_t)slots * lost_waves / waves / 2;
        if (enough < p->main_nodes)
            break;
        slots = schedule_from(s, p, limit_for(more, PACKING_MARGIN));
        if (slots >= enough) {
            schedule_from(s, p, limit_for(quads, PACKING_MARGIN));
            break;
        }
        quads = more;
    }
    return quads;
}

/* If the values do not pack, the scheduler gets less room, and in the end the shader fewer waves.
 * Returns the registers used, or 0 if `most` are too few. */
static unsigned schedule_and_assign(scalar_shader *s, unsigned most)
{
    scalar_find_liveness(s);
    /* A quarter of the registers that cost no wave is enough to fill delay slots with. */
    unsigned need = scalar_order_for_pressure(s, 8 * round_up(s, 1, most) * 3 / 4);
    if (need > 8 * most)
        return 0;
    plan p = save_plan(s);
    unsigned wanted = choose_registers(s, &p, need, most), margin = PACKING_MARGIN;
    for (;;) {
        unsigned used = scalar_assign_registers(s, wanted);
        bool is_last_try = limit_for(wanted, margin) <= need || margin > 2 * wanted;
        if (used || (is_last_try && wanted == most))
            return used;
        wanted = is_last_try ? round_up(s, wanted + 1, most) : wanted;
        margin = is_last_try ? PACKING_MARGIN : 2 * margin + wanted / 2;
        schedule_from(s, &p, limit_for(wanted, margin));
    }
}

unsigned scalar_fit_registers(scalar_shader *s, unsigned asked, unsigned ceiling)
{
    unsigned most = asked ? UTIL_MIN(asked, ceiling) : ceiling;
    if (scalar_spill_distant(s))
        scalar_group_vectors(s);
    for (unsigned limit = 8 * most;;) {
        scalar_check_private_memory(s);
        unsigned used = schedule_and_assign(s, most);
        if (used)
            return used;
        bool spilled = false;
        while (!spilled && limit) {
            limit -= UTIL_MIN(limit, limit / 8 + 4);
            spilled = scalar_spill(s, limit);
        }
        /* The inputs, the outputs and the operands of one instruction cannot be spilled. */
        if (spilled)
            scalar_group_vectors(s);
        else if (most++ == ceiling)
            util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
                      "%s lacks the registers for these inputs and outputs", s->gpu);
    }
}
