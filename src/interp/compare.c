/* Walks over the scalars that either run wrote. Only the original's doubt excuses anything. */
#include "interp/compare.h"

#include "interp/conduct.h"

/* Bounds are sums of first-order terms, so they get a margin. */
#define MARGIN 2

typedef struct comparer {
    const interp_program *program;
    interp_run *reference, *candidate;
    interp_comparison result;
} comparer;

static uint32_t invocation_of(interp_address address)
{
    return interp_offset_of(address) >> INTERP_STAGE_SHIFT;
}

static bool is_discard(interp_address address)
{
    return interp_space_of(address) == SPACE_OUTPUTS &&
           (address & util_mask(INTERP_STAGE_SHIFT)) == INTERP_DISCARD_OFFSET;
}

static bool is_in_range(const interp_run *candidate, interp_address address, interp_cell wanted)
{
    double value = interp_float_value(wanted.bits, 32), slack = MARGIN * cell_error(wanted);
    for (uint32_t i = 0; i < candidate->ranges.count; i++) {
        const interp_range *r = &candidate->ranges.data[i];
        if (r->address == address)
            return (value + slack >= r->low && value - slack <= r->high) ||
                   (isinf(r->low) && isinf(r->high));
    }
    return false;
}

static bool agrees(interp_cell wanted, interp_cell found, unsigned width)
{
    if (wanted.unknown || !wanted.doubt) {
        uint64_t known = ~cell_unknown(wanted, width);
        found.error = 0;
        return !(((wanted.bits ^ found.bits) | cell_unknown(found, width)) & known);
    }
    double a = interp_float_value(wanted.bits, width), b = interp_float_value(found.bits, width);
    return !found.unknown &&
           (a == b || (isnan(a) && isnan(b)) || fabs(a - b) <= MARGIN * cell_error(wanted));
}

static void append_side(util_text *text, const interp_run *run, const ir_type *type,
                        interp_address address, unsigned size, interp_cell cell)
{
    bool is_written = interp_was_written(run, address);
    if (is_discard(address)) {
        interp_append_value(text, type, is_written, size);
    } else if (!is_written && interp_space_of(address) == SPACE_OUTPUTS) {
        util_text_printf(text, "not written");
    } else if (cell_unknown(cell, 8 * size) == util_mask(8 * size) && cell.unknown) {
        util_text_printf(text, "undefined");
    } else {
        interp_append_value(text, type, cell.bits, size);
        if (cell.unknown)
            util_text_printf(text, " (undefined in bits 0x%x)", cell.unknown);
        else if (cell.error > 0)
            util_text_printf(text, " (within %.2g)", MARGIN * (double)cell.error);
        if (!is_written)
            util_text_printf(text, " (not written)");
    }
}

static const char *describe(const comparer *c, interp_address address, unsigned size,
                            interp_cell wanted, interp_cell found)
{
    util_text text = {.arena = c->reference->world->arena};
    const ir_type *type = interp_append_name(&text, c->program, address, size).type;
    ir_type float_type = {.kind = IR_FLOAT};
    if (wanted.error > 0 && (!type || type->kind != IR_FLOAT)) {
        util_text_printf(&text, " as a float");
        type = &float_type;
    }
    uint32_t model = c->program->model;
    if (interp_space_of(address) == SPACE_OUTPUTS && !interp_shares_outputs(model))
        util_text_printf(&text, " of %s %u",
                         interp_has_own_outputs(model) ? "invocation" : "vertex",
                         invocation_of(address));
    util_text_printf(&text, " is ");
    append_side(&text, c->reference, type, address, size, wanted);
    util_text_printf(&text, " in the original, but ");
    append_side(&text, c->candidate, type, address, size, found);
    return util_text_string(&text);
}

static void note_mismatch(comparer *c, interp_address address, unsigned size, interp_cell wanted,
                          interp_cell found)
{
    const interp_run *reference = c->reference;
    bool is_own =
        interp_space_of(address) == SPACE_OUTPUTS && interp_has_own_outputs(c->program->model);
    if (reference->has_raced || (reference->any_doubtful && (!is_own || c->program->writes_memory)))
        c->result.is_undecided = true;
    else if (!is_own || !reference->doubtful[invocation_of(address)])
        c->result.difference = describe(c, address, size, wanted, found);
    c->result.excused++;
    c->result.has_mismatch = true;
}

/* Invocations take turns here, so a plain update would give the same value. */
static void compare_atomicity(comparer *c, interp_address address, unsigned size)
{
    const interp_run *reference = c->reference;
    if (c->program->how.is_foreign || reference->any_doubtful || reference->has_raced ||
        !interp_was_atomic(reference, address) || interp_was_atomic(c->candidate, address) ||
        !interp_was_written(c->candidate, address))
        return;
    util_text text = {.arena = reference->world->arena};
    interp_append_name(&text, c->program, address, size);
    util_text_printf(&text, " is written atomically only in the original");
    c->result.difference = util_text_string(&text);
}

/* Another shader with the same expression must give the same bits, so nothing may round otherwise.
 */
static void compare_invariants(comparer *c)
{
    const interp_program *p = c->program;
    for (uint32_t i = 0; i < p->outputs.count; i++) {
        const interp_leaf *leaf = &p->outputs.data[i];
        unsigned size = leaf->want.width == 64 ? 8 : 4;
        if (!(leaf->want.qualifiers & INTERP_INVARIANT) || leaf->want.kind != IR_FLOAT ||
            interp_is_only_handed_on(p, leaf))
            continue;
        for (uint32_t n = 0; n < c->reference->world->launch.invocations; n++) {
            interp_address address = interp_stage_address(SPACE_OUTPUTS, n, leaf->offset);
            interp_cell wanted = interp_read(c->reference, address, size, NULL);
            interp_cell found = interp_read(c->candidate, address, size, NULL);
            wanted.error = -0.0f;
            if (!c->result.difference && !wanted.unknown && !agrees(wanted, found, 8 * size))
                note_mismatch(c, address, size, wanted, found);
        }
    }
}

static void compare_scalar(comparer *c, interp_address address, unsigned size)
{
    interp_cell wanted = interp_read(c->reference, address, size, NULL);
    if (wanted.unknown && cell_unknown(wanted, 8 * size) == util_mask(8 * size)) {
        c->result.excused++;
        return;
    }
    bool is_missing =
        interp_space_of(address) == SPACE_OUTPUTS && !interp_was_written(c->candidate, address);
    interp_cell found =
        is_missing ? cell_undefined() : interp_read(c->candidate, address, size, NULL);
    if (!agrees(wanted, found, 8 * size) && !is_in_range(c->candidate, address, wanted)) {
        note_mismatch(c, address, size, wanted, found);
        return;
    }
    c->result.agreed++;
    c->result.discards += is_discard(address);
    compare_atomicity(c, address, size);
}

/* Without a built-in such as SampleMask or Layer, the pipeline takes a value of its own. Machine
 * code may have to write that value itself. */
static bool has_default(const comparer *c, interp_address address)
{
    uint32_t offset = address & util_mask(INTERP_STAGE_SHIFT);
    return offset >= INTERP_BUILTIN_OFFSET(SPV_BuiltIn_ClipDistance, 0) &&
           !c->program->how.is_foreign;
}

/* An output that the original leaves alone is undefined, but memory must keep its contents. */
static void compare_extra(comparer *c, interp_address address, unsigned size)
{
    bool is_known = true;
    for (unsigned i = 0; i < size; i++)
        is_known &= interp_was_written(c->reference, address + i);
    if (is_known)
        return;
    interp_cell found = interp_read(c->candidate, address, size, NULL);
    if (interp_space_of(address) == SPACE_OUTPUTS && !is_discard(address)) {
        if (has_default(c, address) && !found.unknown)
            note_mismatch(c, address, size, cell_undefined(), found);
        return;
    }
    interp_cell wanted =
        is_discard(address) ? cell_sure(0) : interp_read(c->reference, address, size, NULL);
    if (!agrees(wanted, found, 8 * size))
        note_mismatch(c, address, size, wanted, found);
}

static void visit_scalars(comparer *c, const interp_run *run,
                          void (*visit)(comparer *, interp_address, unsigned))
{
    for (uint32_t i = 0; i < run->pages.list.count && !c->result.difference; i++) {
        const interp_page *page = run->pages.list.data[i];
        uint64_t left = interp_space_of(page->address) == SPACE_SHARED ? 0 : page->written;
        while (left && !c->result.difference) {
            unsigned at = __builtin_ctzll(left), size = interp_stored_size(page, at);
            visit(c, page->address + at, size);
            left &= ~(util_mask(size) << at);
        }
    }
}

interp_comparison interp_compare_runs(const interp_program *program, interp_run *reference,
                                      interp_run *candidate)
{
    comparer c = {program, reference, candidate, {0}};
    /* First, so that a stray discard is named and not the outputs that it loses. */
    visit_scalars(&c, candidate, compare_extra);
    visit_scalars(&c, reference, compare_scalar);
    if (program->how.invariants && program->model == SPV_ExecutionModel_Vertex)
        compare_invariants(&c);
    if (!c.result.difference)
        c.result.difference = interp_conduct_difference(program, reference, candidate);
    return c.result;
}
