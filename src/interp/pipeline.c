#include "interp/pipeline.h"

#include <stdlib.h>

static bool is_of_first_vertex(const interp_leaf *leaf)
{
    return !(leaf->offset >> INTERP_STAGE_SHIFT);
}

static void find_sources(util_arena *arena, const interp_program *from, interp_program *to)
{
    interp_leaves outputs = {0};
    UTIL_RESERVE(arena, outputs, 1);
    for (uint32_t i = 0; i < from->outputs.count; i++) {
        if (is_of_first_vertex(&from->outputs.data[i]))
            UTIL_PUSH(arena, outputs, from->outputs.data[i]);
    }
    qsort(outputs.data, outputs.count, sizeof(interp_leaf), interp_compare_leaves);
    to->sources = UTIL_NEW(arena, const interp_leaf *, to->inputs.count);
    for (uint32_t i = 0; i < to->inputs.count; i++) {
        const interp_leaf *input = &to->inputs.data[i];
        interp_leaf key = {.offset = input->offset & util_mask(INTERP_STAGE_SHIFT)};
        const interp_leaf *output =
            bsearch(&key, outputs.data, outputs.count, sizeof key, interp_compare_leaves);
        /* The rasterizer makes a fragment's built-ins. */
        if (output && output->want.kind == input->want.kind &&
            output->want.width == input->want.width &&
            !((output->want.qualifiers ^ input->want.qualifiers) & INTERP_PER_PRIMITIVE) &&
            (interp_has_location(input) || to->model != SPV_ExecutionModel_Fragment))
            to->sources[i] = output;
    }
}

void interp_decode_upstream(interp_upstream *upstream, util_arena *arena,
                            interp_program *const next[2])
{
    for (unsigned side = 0; side < 2; side++) {
        interp_program *to = next[side];
        for (unsigned i = upstream->count; i-- > 0;) {
            interp_feeder *stage = &upstream->stages[i];
            const ir_module *m = stage->modules[side];
            const ir_inst *entry = interp_find_entry_point(arena->trap, m, NULL);
            interp_decoding how = next[side]->how;
            how.invariants = NULL;
            how.hints = side ? NULL : stage->hints;
            how.feeds_next = true;
            stage->programs[side] =
                interp_decode(arena, m, entry, ir_func_of(ir_arg(m, entry, 0)), &how);
            find_sources(arena, stage->programs[side], to);
            to = stage->programs[side];
        }
    }
}

void interp_connect_upstream(const interp_upstream *upstream, interp_run *reference,
                             interp_run *candidate)
{
    reference->previous = upstream->last[0];
    candidate->previous = upstream->last[1];
    for (uint32_t i = 0; upstream->is_doubtful && i < reference->world->launch.invocations; i++)
        interp_mark_doubtful(reference, i);
}

const char *interp_run_upstream(interp_upstream *upstream, util_arena *arena, uint64_t seed,
                                uint32_t subgroup_size, uint64_t step_limit)
{
    *upstream = (interp_upstream){.stages = upstream->stages, .count = upstream->count};
    for (unsigned i = 0; i < upstream->count; i++) {
        interp_program *const *programs = upstream->stages[i].programs;
        interp_world *world = interp_world_for(arena, programs[0], seed, subgroup_size);
        interp_join_groups(world, programs[1]);
        interp_run *reference = interp_run_new(world), *candidate = interp_run_new(world);
        interp_connect_upstream(upstream, reference, candidate);
        reference->step_limit = step_limit;
        candidate->step_limit = 16 * step_limit;
        bool has_ended = interp_execute(programs[0], reference);
        upstream->steps += reference->steps;
        /* The check of that stage itself finds out if only the other side fails. */
        if (!has_ended || !interp_execute(programs[1], candidate))
            return "an earlier stage does not end";
        if (!reference->num_vertices || !candidate->num_vertices)
            return "an earlier stage gives no vertex";
        upstream->is_doubtful = reference->any_doubtful;
        upstream->last[0] = reference;
        upstream->last[1] = candidate;
    }
    return NULL;
}

/* False unless the output is a float with so many digits that they identify it. */
static bool find_telling_bits(interp_run *run, const interp_leaf *leaf, uint64_t *bits)
{
    if (!interp_has_location(leaf) || !is_of_first_vertex(leaf) || leaf->want.kind != IR_FLOAT)
        return false;
    unsigned width = leaf->want.width == 64 ? 64 : 32;
    interp_cell cell = interp_handed_output(run, 0, leaf);
    double value = interp_float_value(*bits = cell.bits, width);
    return !cell.unknown && isfinite(value) && !real_is_short(value, (interp_format){32, 0});
}

/* Bit 1 if an Invariant output has the value, and bit 0 if another has. */
static unsigned find_holders(const interp_program *p, interp_run *run, uint64_t wanted)
{
    unsigned holders = 0;
    for (uint32_t i = 0; i < p->outputs.count; i++) {
        uint64_t bits;
        if (find_telling_bits(run, &p->outputs.data[i], &bits) && bits == wanted)
            holders |= p->outputs.data[i].want.qualifiers & INTERP_INVARIANT ? 2 : 1;
    }
    return holders;
}

const char *interp_lost_invariance(interp_program *const programs[2], interp_run *reference,
                                   interp_run *candidate)
{
    const interp_program *original = programs[0];
    for (uint32_t i = 0; i < original->outputs.count; i++) {
        const interp_leaf *leaf = &original->outputs.data[i];
        uint64_t bits;
        if (!(leaf->want.qualifiers & INTERP_INVARIANT) ||
            !find_telling_bits(reference, leaf, &bits) ||
            find_holders(original, reference, bits) != 2 ||
            find_holders(programs[1], candidate, bits) != 1)
            continue;
        util_text text = {.arena = reference->world->arena};
        interp_append_name(&text, original, interp_stage_address(SPACE_OUTPUTS, 0, leaf->offset),
                           0);
        util_text_printf(&text, " is handed on as Invariant only in the original");
        return util_text_string(&text);
    }
    return NULL;
}
