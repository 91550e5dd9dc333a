/* Chooses how many registers a shader gets, which decides how many waves run, and makes it fit. */
#include "scalar/fit.h"

/* Half registers that the scheduler leaves free, as vectors never pack perfectly. */
#define PACKING_MARGIN 4
/* Waves are worth this much more once under half of the most are left to hide what is not cached.
 */
#define SCARCITY 2.4

typedef struct fitter {
    scalar_shader *s;
    scalar_scheduler *scheduler; /* NULL if the order is to stay */
    unsigned most, need;         /* quads, and half registers */
    unsigned main_nodes;
} fitter;

/* A size for the file, and a schedule that may fit it. */
typedef struct option {
    unsigned quads, margin;
    double price; /* of a slot, given the waves */
    scalar_schedule schedule;
} option;

/* The most quads that cost no more waves than these do. */
static unsigned round_up(const scalar_shader *s, unsigned quads, unsigned most)
{
    quads = UTIL_MIN(UTIL_MAX(quads, 1), most);
    while (quads < most && s->target->waves(s, quads + 1) == s->target->waves(s, quads))
        quads++;
    return quads;
}

static unsigned limit_for(unsigned quads, unsigned margin)
{
    return 8 * quads - UTIL_MIN(margin, 8 * quads);
}

static double cost_of(const fitter *f, const option *o)
{
    return (f->main_nodes + o->schedule.idle) * o->price;
}

/* From the schedule that it has, if any. */
static option scheduled(const fitter *f, option o)
{
    if (f->scheduler)
        o.schedule = scalar_try_schedule(f->scheduler, limit_for(o.quads, o.margin),
                                         o.schedule.blocks ? &o.schedule : NULL);
    return o;
}

static option wider(const fitter *f, option o)
{
    const scalar_shader *s = f->s;
    unsigned before = s->target->waves(s, o.quads);
    o.quads = round_up(s, o.quads + 1, f->most);
    o.margin = PACKING_MARGIN;
    unsigned after = s->target->waves(s, o.quads);
    double weight = s->target->wave_worth * (2 * after >= s->target->waves(s, 1) ? 1 : SCARCITY);
    o.price *= 1 + weight * ((double)before - after) / before;
    return o;
}

/* Small steps first. Half registers may reach only part of a file, so in the end it leaves the
 * scheduler nothing to spend. */
static option tighter(const fitter *f, option o)
{
    unsigned limit = limit_for(o.quads, o.margin);
    o.margin += limit <= f->need         ? limit
                : o.margin > 2 * o.quads ? (limit + 2) / 3
                                         : PACKING_MARGIN + o.quads / 2;
    return o;
}

/* Starts from the most waves that the code allows, and steps down while that pays. */
static option choose_option(const fitter *f, unsigned quads)
{
    option best = scheduled(f, (option){.quads = quads, .margin = PACKING_MARGIN, .price = 1});
    while (f->s->target->trades_waves && best.schedule.is_cramped && best.quads < f->most) {
        option next = wider(f, best);
        if (f->main_nodes * next.price >= cost_of(f, &best))
            break;
        next = scheduled(f, next);
        if (cost_of(f, &next) >= cost_of(f, &best))
            break;
        best = next;
    }
    return best;
}

/* If the values do not pack, the scheduler gets less room, or the shader fewer waves. Returns the
 * quads used, or 0 if the most are too few. */
static unsigned assign(const fitter *f, option o)
{
    for (;;) {
        if (f->scheduler)
            scalar_apply_schedule(f->scheduler, &o.schedule);
        unsigned used = scalar_assign_registers(f->s, o.quads);
        bool can_widen = o.quads < f->most;
        bool can_tighten = f->scheduler && limit_for(o.quads, o.margin) > 0;
        if (used || !(can_widen || can_tighten))
            return used;
        option tight = can_tighten ? scheduled(f, tighter(f, o)) : o;
        bool widens = can_widen && (!can_tighten || f->s->target->trades_waves);
        o = widens ? scheduled(f, wider(f, o)) : tight;
        if (can_tighten && cost_of(f, &tight) <= cost_of(f, &o))
            o = tight;
    }
}

/* What an order may need before scheduling. Where waves go first it stays well within the file, so
 * that it packs. */
static unsigned room_in(const scalar_shader *s, unsigned quads)
{
    return (s->target->trades_waves ? 8 : 5) * quads;
}

static unsigned schedule_and_assign(scalar_shader *s, unsigned most, bool may_hoist)
{
    scalar_find_liveness(s);
    fitter f = {.s = s, .most = most};
    f.need = scalar_order_for_pressure(s, room_in(s, round_up(s, 1, most)));
    if (f.need > 8 * most)
        return 0;
    unsigned quads = round_up(s, (f.need + 7) / 8, most);
    /* Hoisting must not be what makes a shader spill. */
    unsigned room = UTIL_MIN(room_in(s, quads), limit_for(most, 2 * PACKING_MARGIN));
    if (may_hoist && scalar_hoist(s, room))
        scalar_find_liveness(s);
    for (uint32_t i = s->main_block; i < s->blocks.count; i++)
        f.main_nodes += s->blocks.data[i]->nodes.count;
    util_arena_mark start = util_arena_save(s->scratch);
    f.scheduler = opt_permit(s->opt, OPT_SCHEDULE) ? scalar_start_scheduling(s) : NULL;
    unsigned used = assign(&f, choose_option(&f, quads));
    util_arena_rewind(s->scratch, start);
    return used;
}

unsigned scalar_fit_registers(scalar_shader *s, unsigned asked, unsigned ceiling)
{
    unsigned most = asked ? UTIL_MIN(asked, ceiling) : ceiling;
    bool has_spilled = scalar_spill_distant(s);
    if (has_spilled)
        scalar_group_vectors(s);
    for (unsigned limit = 8 * most;; has_spilled = true) {
        scalar_check_private_memory(s);
        unsigned used = schedule_and_assign(s, most, !has_spilled);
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
