/* Chooses how many registers a shader gets, which decides how many waves run, and makes it fit. */
#include "adreno/machine.h"

#define MOST_REGISTERS (A6XX_GENERAL_REGISTERS / 4)
/* Half registers that the scheduler leaves free, as vectors never pack perfectly. */
#define PACKING_MARGIN 2

/* A barrier waits for the whole workgroup, so all its waves must fit on the core together. */
static unsigned most_registers(const a6xx_shader *s)
{
    const a6xx_manifest *m = s->manifest;
    unsigned invocations = s->has_barrier ? m->workgroup_x * m->workgroup_y * m->workgroup_z : 1;
    for (unsigned registers = MOST_REGISTERS; registers; registers--) {
        unsigned size = a6xx_wave_size(m, registers);
        bool splits_subgroups =
            m->uses_subgroups && m->stage != LOWER_VERTEX && size < A6XX_SUBGROUP_SIZE;
        if (a6xx_waves(m, registers) * size >= invocations && !splits_subgroups)
            return registers;
    }
    util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
              "a630 lacks a branch stack deep enough for a nesting of %u", m->branch_stack);
}

/* The most registers that cost no more waves than these do. */
static unsigned round_up(const a6xx_shader *s, unsigned registers, unsigned most)
{
    registers = UTIL_MIN(UTIL_MAX(registers, 1), most);
    while (registers < most &&
           a6xx_waves(s->manifest, registers + 1) == a6xx_waves(s->manifest, registers))
        registers++;
    return registers;
}

/* The order of every block, as one list. */
typedef struct plan {
    a6xx_nodes nodes;
    unsigned main_nodes;
    bool is_final; /* the scheduler may not change it */
} plan;

static plan save_plan(a6xx_shader *s)
{
    plan p = {.is_final = !opt_permit(s->opt, OPT_SCHEDULE)};
    a6xx_for_block(block, s) {
        p.main_nodes += block->index >= A6XX_MAIN_BLOCK ? block->nodes.count : 0;
        a6xx_for_node(node, block->nodes)
            UTIL_PUSH(s->arena, p.nodes, node);
    }
    return p;
}

static unsigned limit_for(unsigned registers, unsigned margin)
{
    return 8 * registers - UTIL_MIN(margin, 8 * registers);
}

/* Returns the slots that the shader then takes. */
static unsigned schedule_from(a6xx_shader *s, const plan *p, unsigned limit)
{
    uint32_t at = 0;
    a6xx_for_block(block, s) {
        for (uint32_t i = 0; i < block->nodes.count; i++)
            block->nodes.data[i] = p->nodes.data[at++];
    }
    return p->main_nodes + (p->is_final ? 0 : a6xx_schedule(s, limit));
}

/* Takes the most waves that the code allows, unless a step down saves a share of the slots that is
 * at least half its share of the waves. Leaves the code scheduled for the registers it returns. */
static unsigned choose_registers(a6xx_shader *s, const plan *p, unsigned need, unsigned most)
{
    unsigned registers = round_up(s, (need + 7) / 8, most);
    unsigned slots = schedule_from(s, p, limit_for(registers, PACKING_MARGIN));
    while (registers < most) {
        unsigned more = round_up(s, registers + 1, most),
                 waves = a6xx_waves(s->manifest, registers);
        unsigned lost_waves = waves - a6xx_waves(s->manifest, more);
        uint64_t enough = slots - (uint64_t)slots * lost_waves / waves / 2;
        if (enough < p->main_nodes)
            break;
        slots = schedule_from(s, p, limit_for(more, PACKING_MARGIN));
        if (slots >= enough) {
            schedule_from(s, p, limit_for(registers, PACKING_MARGIN));
            break;
        }
        registers = more;
    }
    return registers;
}

/* If the values do not pack, the scheduler gets less room, and in the end the shader fewer waves.
 * Returns the registers used, or 0 if `most` are too few. */
static unsigned schedule_and_assign(a6xx_shader *s, unsigned most)
{
    a6xx_find_liveness(s);
    /* A quarter of the registers that cost no wave is enough to fill delay slots with. */
    unsigned need = a6xx_order_for_pressure(s, 8 * round_up(s, 1, most) * 3 / 4);
    if (need > 8 * most)
        return 0;
    plan p = save_plan(s);
    unsigned wanted = choose_registers(s, &p, need, most), margin = PACKING_MARGIN;
    for (;;) {
        unsigned used = a6xx_assign_registers(s, wanted);
        bool is_last_try = limit_for(wanted, margin) <= need || margin > 2 * wanted;
        if (used || (is_last_try && wanted == most))
            return used;
        wanted = is_last_try ? round_up(s, wanted + 1, most) : wanted;
        margin = is_last_try ? PACKING_MARGIN : 2 * margin + wanted / 2;
        schedule_from(s, &p, limit_for(wanted, margin));
    }
}

unsigned a6xx_fit_registers(a6xx_shader *s, unsigned asked)
{
    unsigned ceiling = most_registers(s), most = asked ? UTIL_MIN(asked, ceiling) : ceiling;
    if (a6xx_spill_distant(s))
        a6xx_group_vectors(s);
    for (unsigned limit = 8 * most;;) {
        a6xx_check_private_memory(s);
        unsigned used = schedule_and_assign(s, most);
        if (used)
            return used;
        bool spilled = false;
        while (!spilled && limit) {
            limit -= UTIL_MIN(limit, limit / 8 + 4);
            spilled = a6xx_spill(s, limit);
        }
        /* The inputs, the outputs and the operands of one instruction cannot be spilled. */
        if (spilled)
            a6xx_group_vectors(s);
        else if (most++ == ceiling)
            util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
                      "a630 lacks the registers for these inputs and outputs");
    }
}
