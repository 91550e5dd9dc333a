#include "interp/distance.h"

enum {
    SEEDS = 2,   /* the tame ones */
    GROUPS = 16, /* of vertices or quads */
    STEP_LIMIT = 3000000,
    MOST_VALUES = 1 << 16
};

typedef struct meter {
    interp_program *programs[2];
    interp_run *runs[2];
    interp_distance distance;
    double sum;
} meter;

static void compare_scalar(meter *m, interp_address address, unsigned size)
{
    interp_distance *d = &m->distance;
    interp_cell before = interp_read(m->runs[0], address, size, NULL);
    if (before.unknown)
        return;
    d->values++;
    if (!interp_was_written(m->runs[1], address)) {
        d->broken++;
        return;
    }
    interp_cell after = interp_read(m->runs[1], address, size, NULL);
    util_text name = {.arena = interp_arena(m->runs[0])};
    const ir_type *type = interp_append_name(&name, m->programs[0], address, size).type;
    double x = NAN, y = NAN;
    if (type && type->kind == IR_FLOAT && size > 1) {
        x = interp_float_value(before.bits, 8 * size);
        y = interp_float_value(after.bits, 8 * size);
        if (isnan(x) && isnan(y))
            return;
    }
    if (!isfinite(x - y)) {
        d->broken += before.bits != after.bits;
        return;
    }
    m->sum += fabs(x - y);
    d->largest = fmax(d->largest, fabs(x - y));
    d->scale = fmax(d->scale, fabs(x));
}

/* Compares what the first side wrote. Of the second, counts what it alone wrote. */
static void compare_side(meter *m, unsigned side)
{
    const interp_pages *pages = &m->runs[side]->pages;
    for (uint32_t i = 0; i < pages->list.count && m->distance.values < MOST_VALUES; i++) {
        const interp_page *page = pages->list.data[i];
        uint64_t left = interp_space_of(page->address) == SPACE_SHARED ? 0 : page->written;
        while (left) {
            unsigned at = util_trailing_zeros64(left), size = interp_stored_size(page, at);
            left &= ~(util_mask(size) << at);
            if (!side) {
                compare_scalar(m, page->address + at, size);
            } else if (!interp_was_written(m->runs[0], page->address + at)) {
                m->distance.values++;
                m->distance.broken++;
            }
        }
    }
}

/* False if a side did not end. */
static bool run_seed(meter *m, util_arena *arena, uint64_t seed, uint32_t groups,
                     const interp_settings *settings)
{
    interp_world *world = interp_world_for(arena, m->programs[0], seed, INTERP_SUBGROUP_SIZE);
    interp_launch_groups(world, (const uint32_t[]){groups, 1, 1});
    interp_apply_settings(world, settings);
    for (unsigned side = 0; side < 2; side++) {
        m->runs[side] = interp_run_new(world);
        m->runs[side]->step_limit = (uint64_t)STEP_LIMIT << side;
        if (!interp_execute(m->programs[side], m->runs[side])) {
            m->distance.obstacle =
                util_format(arena, "the interpreter stopped%s: %s", side ? " after the change" : "",
                            m->runs[side]->message);
            return false;
        }
    }
    compare_side(m, 0);
    compare_side(m, 1);
    return true;
}

interp_distance interp_measure_distance(util_arena *arena, const ir_module *before,
                                        const ir_module *after, interp_given_specs specs,
                                        const interp_source *inputs)
{
    meter m = {0};
    interp_decoding how = {
        .is_coarse = true, .given_specs = specs, .bindings = interp_bindings_new(arena)};
    for (unsigned side = 0; side < 2; side++) {
        const ir_module *module = side ? after : before;
        const ir_inst *entry = interp_find_entry_point(arena->trap, module, NULL);
        how.hints = side ? NULL : interp_find_hints(arena, module);
        m.programs[side] =
            interp_decode(arena, module, entry, ir_func_of(ir_arg(module, entry, 0)), &how);
    }
    interp_settings settings = {0};
    if (inputs)
        settings = interp_read_settings(arena, m.programs[0], inputs);
    uint32_t groups = m.programs[0]->model == SPV_ExecutionModel_GLCompute ? 1 : GROUPS;
    for (uint64_t seed = 0; seed < SEEDS;) {
        if (run_seed(&m, arena, seed, groups, &settings) || groups == 1)
            seed++;
        else
            groups = 1;
    }
    interp_distance *d = &m.distance;
    d->obstacle = d->values ? NULL : d->obstacle ? d->obstacle : "it wrote nothing on these inputs";
    d->mean = d->values > d->broken ? m.sum / (double)(d->values - d->broken) : 0;
    return *d;
}
