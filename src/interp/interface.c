/* Execution modes, and the types and qualifiers of the inputs and outputs that both sides have. */
#include "interp/interface.h"

#include <stdlib.h>

#define INTERPOLATION (INTERP_FLAT | INTERP_NO_PERSPECTIVE | INTERP_CENTROID | INTERP_PER_SAMPLE)

/* An entry point in its module. */
typedef struct stage {
    const ir_module *m;
    const ir_inst *entry;
} stage;

/* A decoration of an input or an output, or of a member of one, that acts without any code. */
typedef struct duty {
    uint32_t storage, location, builtin, decoration, value;
} duty;

typedef struct duties {
    UTIL_VEC(duty) list;
    bool is_per_sample;
} duties;

static bool is_mode_of(stage s, const ir_inst *mode)
{
    return ir_arg(s.m, mode, 0) == ir_arg(s.m, s.entry, 0);
}

/* The workgroup's size may be spelled in several ways, and is compared by value. */
static bool gives_size(uint32_t mode)
{
    return mode == SPV_ExecutionMode_LocalSize || mode == SPV_ExecutionMode_LocalSizeId;
}

/* Operands are types, known by their width, or constants. A specialized one may be any. */
static bool have_equal_operands(stage a, const ir_inst *ours, stage b, const ir_inst *theirs)
{
    bool are_equal = ours->num_args == theirs->num_args;
    for (unsigned i = 1; are_equal && i < ours->num_args; i++) {
        const ir_inst *x = ir_arg(a.m, ours, i), *y = ir_arg(b.m, theirs, i);
        uint64_t x_bits, y_bits;
        if (ir_const_scalar(x, &x_bits) && ir_const_scalar(y, &y_bits))
            are_equal = x_bits == y_bits;
        else if (x->type && y->type)
            are_equal = x->type->bits == y->type->bits;
    }
    return are_equal;
}

static bool has_mode(stage s, stage owner, const ir_inst *wanted)
{
    ir_for_list(mode, s.m->modes) {
        if (is_mode_of(s, mode) && mode->num_lits == wanted->num_lits &&
            !memcmp(ir_lits(mode), ir_lits(wanted), mode->num_lits * sizeof(uint32_t)) &&
            have_equal_operands(s, mode, owner, wanted))
            return true;
    }
    return false;
}

static bool name_lone_mode(util_text *text, stage owner, stage other, const char *side)
{
    ir_for_list(mode, owner.m->modes) {
        if (!is_mode_of(owner, mode) || gives_size(ir_lits(mode)[0]) ||
            has_mode(other, owner, mode))
            continue;
        util_text_printf(text, "only the %s has the execution mode %s", side,
                         spv_enumerant_name(SPV_KIND_ExecutionMode, ir_lits(mode)[0]));
        for (unsigned i = 1; i < mode->num_lits; i++)
            util_text_printf(text, " %u", ir_lits(mode)[i]);
        return true;
    }
    return false;
}

static uint32_t value_or_none(const uint32_t *value)
{
    return value ? *value : INTERP_NONE;
}

static void add_duty(util_arena *arena, duties *all, duty place, const uint32_t *lits,
                     unsigned count)
{
    place.decoration = lits[0];
    place.value = count > 1 ? lits[1] : 0;
    bool names_sample =
        place.decoration == SPV_Decoration_BuiltIn &&
        (place.value == SPV_BuiltIn_SampleId || place.value == SPV_BuiltIn_SamplePosition);
    all->is_per_sample |= place.storage == SPV_StorageClass_Input &&
                          (names_sample || place.decoration == SPV_Decoration_Sample);
    if (place.decoration == SPV_Decoration_PassthroughNV ||
        place.decoration == SPV_Decoration_Offset)
        UTIL_PUSH(arena, all->list, place);
}

static int compare_duties(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(duty));
}

static duties duties_of(util_arena *arena, stage s)
{
    duties all = {0};
    UTIL_RESERVE(arena, all.list, 1);
    for (unsigned i = 1; i < s.entry->num_args; i++) {
        const ir_inst *variable = ir_arg(s.m, s.entry, i);
        const ir_type *type = variable->op == OP_Variable ? variable->type->element : NULL;
        if (!type || (variable->type->storage != SPV_StorageClass_Input &&
                      variable->type->storage != SPV_StorageClass_Output))
            continue;
        duty place = {
            .storage = variable->type->storage,
            .location = value_or_none(ir_decoration(s.m, variable, SPV_Decoration_Location)),
            .builtin = value_or_none(ir_decoration(s.m, variable, SPV_Decoration_BuiltIn))};
        ir_for_note(note, s.m, variable) {
            if (note->op == OP_Decorate)
                add_duty(arena, &all, place, ir_lits(note), note->num_lits);
        }
        while (type->op == OP_TypeArray)
            type = type->element;
        ir_for_note(note, s.m, type->def) {
            if (note->op == OP_MemberDecorate)
                add_duty(arena, &all, place, ir_lits(note) + 1, note->num_lits - 1);
        }
    }
    qsort(all.list.data, all.list.count, sizeof(duty), compare_duties);
    return all;
}

static bool name_lost_duty(util_text *text, stage original, stage candidate)
{
    duties ours = duties_of(text->arena, original), theirs = duties_of(text->arena, candidate);
    if (ours.is_per_sample != theirs.is_per_sample &&
        ir_lits(original.entry)[0] == SPV_ExecutionModel_Fragment) {
        util_text_printf(text, "only the %s runs once for each sample",
                         ours.is_per_sample ? "original" : "second module");
        return true;
    }
    bool captures =
        ir_execution_mode(original.m, ir_arg(original.m, original.entry, 0), SPV_ExecutionMode_Xfb);
    for (const duty *d = ours.list.data; d < UTIL_END(ours.list); d++) {
        bool is_offset = d->decoration == SPV_Decoration_Offset;
        if ((is_offset && !(captures && d->storage == SPV_StorageClass_Output)) ||
            bsearch(d, theirs.list.data, theirs.list.count, sizeof *d, compare_duties))
            continue;
        util_text_printf(text, "only the original %s ", is_offset ? "captures" : "passes through");
        if (d->location != INTERP_NONE)
            util_text_printf(text, "location %u", d->location);
        else
            util_text_printf(text, "a built-in or a block");
        if (is_offset)
            util_text_printf(text, " at offset %u", d->value);
        return true;
    }
    return false;
}

const char *interp_declaration_difference(util_arena *arena, const ir_module *original,
                                          const ir_inst *entry, const ir_module *candidate,
                                          const ir_inst *candidate_entry)
{
    stage a = {original, entry}, b = {candidate, candidate_entry};
    util_text text = {.arena = arena};
    bool differs = name_lone_mode(&text, a, b, "original") ||
                   name_lone_mode(&text, b, a, "second module") || name_lost_duty(&text, a, b);
    return differs ? util_text_string(&text) : NULL;
}

static bool name_other_size(util_text *text, const uint32_t a[3], const uint32_t b[3])
{
    if (!memcmp(a, b, 3 * sizeof *a))
        return false;
    util_text_printf(text, "the workgroup is %ux%ux%u in the original, but %ux%ux%u", a[0], a[1],
                     a[2], b[0], b[1], b[2]);
    return true;
}

int interp_compare_leaves(const void *left, const void *right)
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
    qsort(sorted, leaves->count, sizeof *sorted, interp_compare_leaves);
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
        if (space == SPACE_INPUTS ? original->sources && interp_has_location(a)
                                  : interp_is_only_handed_on(original, a))
            continue;
        const interp_leaf *b = bsearch(a, others, theirs->count, sizeof *a, interp_compare_leaves);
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
                   name_other_declaration(&text, a, SPACE_INPUTS, &a->inputs, &b->inputs) ||
                   name_other_declaration(&text, a, SPACE_OUTPUTS, &a->outputs, &b->outputs);
    return differs ? util_text_string(&text) : NULL;
}
