/* Execution modes, and the types and qualifiers of the inputs and outputs that both sides have. */
#include "interp/interface.h"

#include <stdlib.h>

#define INTERPOLATION (INTERP_FLAT | INTERP_NO_PERSPECTIVE | INTERP_CENTROID | INTERP_PER_SAMPLE)

static bool is_mode_of(const interp_program *p, const ir_inst *mode)
{
    return ir_arg(p->shapes.m, mode, 0) == ir_arg(p->shapes.m, p->entry_point, 0);
}

/* The workgroup's size may be spelled in several ways, and is compared by value. */
static bool gives_size(uint32_t mode)
{
    return mode == SPV_ExecutionMode_LocalSize || mode == SPV_ExecutionMode_LocalSizeId;
}

static bool has_mode(const interp_program *p, const ir_inst *wanted)
{
    ir_for_list(mode, p->shapes.m->modes) {
        if (is_mode_of(p, mode) && mode->num_lits == wanted->num_lits &&
            !memcmp(ir_lits(mode), ir_lits(wanted), mode->num_lits * sizeof(uint32_t)))
            return true;
    }
    return false;
}

static bool name_lone_mode(util_text *text, const interp_program *owner,
                           const interp_program *other, const char *side)
{
    ir_for_list(mode, owner->shapes.m->modes) {
        if (!is_mode_of(owner, mode) || gives_size(ir_lits(mode)[0]) || has_mode(other, mode))
            continue;
        util_text_printf(text, "only the %s has the execution mode %s", side,
                         spv_enumerant_name(SPV_KIND_ExecutionMode, ir_lits(mode)[0]));
        for (unsigned i = 1; i < mode->num_lits; i++)
            util_text_printf(text, " %u", ir_lits(mode)[i]);
        return true;
    }
    return false;
}

static bool name_other_size(util_text *text, const uint32_t a[3], const uint32_t b[3])
{
    if (!memcmp(a, b, 3 * sizeof *a))
        return false;
    util_text_printf(text, "the workgroup is %ux%ux%u in the original, but %ux%ux%u", a[0], a[1],
                     a[2], b[0], b[1], b[2]);
    return true;
}

static int compare_offsets(const void *left, const void *right)
{
    uint64_t a = ((const interp_leaf *)left)->offset, b = ((const interp_leaf *)right)->offset;
    return (a > b) - (a < b);
}

static void append_declaration(util_text *text, const interp_want *want, unsigned qualifiers)
{
    static const char *const words[] = {"flat", "noperspective", "centroid", "sample", "invariant"};
    for (unsigned i = 0; i < UTIL_COUNT(words); i++) {
        if (want->qualifiers & qualifiers & 1u << i)
            util_text_printf(text, "%s ", words[i]);
    }
    util_text_printf(text, want->kind == IR_FLOAT ? "float" : "integer");
}

/* Integers and built-ins are never interpolated, and a gain of Invariant harms nothing. */
static unsigned qualifiers_that_count(const interp_program *p, unsigned space,
                                      const interp_leaf *leaf)
{
    if (space == SPACE_OUTPUTS)
        return leaf->want.qualifiers & INTERP_INVARIANT;
    bool is_interpolated = p->model == SPV_ExecutionModel_Fragment && leaf->want.kind == IR_FLOAT &&
                           leaf->offset < INTERP_FIRST_BUILTIN_OFFSET;
    return is_interpolated ? INTERPOLATION : 0;
}

static const interp_leaf *sorted_leaves(util_arena *arena, const interp_leaves *leaves)
{
    size_t size = leaves->count * sizeof(interp_leaf);
    interp_leaf *sorted = memcpy(util_alloc(arena, size), leaves->data, size);
    qsort(sorted, leaves->count, sizeof *sorted, compare_offsets);
    return sorted;
}

static bool name_other_declaration(util_text *text, const interp_program *original, unsigned space,
                                   const interp_leaves *ours, const interp_leaves *theirs)
{
    if (!ours->count || !theirs->count)
        return false;
    const interp_leaf *first = sorted_leaves(text->arena, ours), *end = first + ours->count;
    const interp_leaf *others = sorted_leaves(text->arena, theirs);
    for (const interp_leaf *a = first; a < end; a++) {
        /* Variables without locations overlap, and nothing tells which is which. */
        if ((a > first && a[-1].offset == a->offset) || (a + 1 < end && a[1].offset == a->offset))
            continue;
        const interp_leaf *b = bsearch(a, others, theirs->count, sizeof *a, compare_offsets);
        unsigned qualifiers = qualifiers_that_count(original, space, a);
        if (!b || (a->want.kind == b->want.kind &&
                   !((a->want.qualifiers ^ b->want.qualifiers) & qualifiers)))
            continue;
        interp_append_name(text, original, interp_stage_address(space, 0, a->offset), 0);
        util_text_printf(text, " is declared '");
        append_declaration(text, &a->want, qualifiers);
        util_text_printf(text, "' in the original, but '");
        append_declaration(text, &b->want, qualifiers);
        util_text_printf(text, "'");
        return true;
    }
    return false;
}

const char *interp_interface_difference(const interp_program *original,
                                        const interp_program *candidate)
{
    const interp_program *a = original, *b = candidate;
    util_text text = {.arena = a->shapes.arena};
    bool differs = name_other_size(&text, a->local_size, b->local_size) ||
                   name_lone_mode(&text, a, b, "original") ||
                   name_lone_mode(&text, b, a, "second module") ||
                   name_other_declaration(&text, a, SPACE_INPUTS, &a->inputs, &b->inputs) ||
                   name_other_declaration(&text, a, SPACE_OUTPUTS, &a->outputs, &b->outputs);
    return differs ? util_text_string(&text) : NULL;
}
