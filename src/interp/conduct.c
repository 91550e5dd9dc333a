/* Records, for each resource and each invariant operation, what a run asked; and compares that. */
#include "interp/conduct.h"

/* A block that is shorter than its declaration still ends on a whole vector. */
#define BLOCK_GRAIN 16
/* Made-up buffer addresses lie this far apart. */
#define PHYSICAL_SHIFT 32
#define MAX_RECIPES 65536

typedef struct footprint {
    interp_address address;
    uint64_t end, volatile_count;
} footprint;

/* An operation is known by its result, which all of its bits make unique. */
typedef struct recipe {
    interp_address key;
    uint16_t code;
    uint8_t ways; /* a bit for each set of RECIPE_ bits that it had; of OP_Select, each TERM_ */
} recipe;

static footprint *footprint_at(interp_run *run, interp_address address)
{
    bool is_bound = interp_space_of(address) >= SPACE_FIRST_BINDING;
    address &= ~util_mask(is_bound ? INTERP_ELEMENT_SHIFT : PHYSICAL_SHIFT);
    return interp_need_page(run->world->arena, &run->footprints, address, sizeof(footprint));
}

void interp_note_access(interp_run *run, interp_address address, uint64_t size,
                        unsigned volatile_count)
{
    unsigned space = interp_space_of(address);
    if (run->world->is_foreign || space == SPACE_PUSH_CONSTANTS ||
        (space == SPACE_SHARED && !volatile_count))
        return;
    footprint *f = footprint_at(run, address);
    f->volatile_count += volatile_count;
    if (size && space != SPACE_SHARED)
        f->end = UTIL_MAX(f->end, address + size - f->address);
}

static void note_way(interp_run *run, const interp_op *op, uint64_t bits, uint64_t salt,
                     unsigned way)
{
    double value = interp_float_value(bits, op->format.width);
    if (run->recipes.list.count >= MAX_RECIPES || !isfinite(value) ||
        real_is_short(value, (interp_format){32, 0}))
        return;
    uint64_t key = interp_mix(interp_mix(op->code, bits), salt);
    recipe *r = interp_need_page(run->world->arena, &run->recipes, key, sizeof *r);
    r->code = op->code;
    r->ways |= 1u << way;
}

void interp_do_note_recipe(interp_thread *t, const interp_op *op)
{
    for (uint32_t i = 0; i < op->count; i++)
        note_way(t->run, op, t->cells[op->dst + i].bits, 0, op->number);
}

void interp_do_note_choice(interp_thread *t, const interp_op *op)
{
    interp_cell condition = t->cells[op->args[0]];
    *(uint8_t *)op->data |= condition.doubt ? 0 : 1u << (condition.bits & 1);
}

/* A choice that has gone only one way may be none. */
void interp_do_note_term(interp_thread *t, const interp_op *op)
{
    bool is_fixed = op->number == TERM_CHOICE && *(const uint8_t *)op->data != 3;
    for (uint32_t i = 0; i < op->count; i++)
        note_way(t->run, op, t->cells[op->args[0] + i].bits, t->cells[op->dst + i].bits,
                 is_fixed ? TERM_OTHER : op->number);
}

void interp_do_note_divergence(const interp_lanes *lanes, const interp_op *op)
{
    const interp_cell *first = NULL;
    bool differs = false;
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        if (!lanes->active[lane])
            continue;
        const interp_cell *cells = lanes->threads[lane].cells + op->args[0];
        first = first ? first : cells;
        for (uint32_t i = 0; i < op->count; i++)
            differs |= cells[i].bits != first[i].bits ||
                       (cells[i].doubt && interp_is_original(lanes->threads->program));
    }
    interp_run *run = lanes->threads->run;
    if (differs && op->number)
        interp_need_page(run->world->arena, &run->divergences, op->number, sizeof(interp_address));
    else if (differs)
        run->has_divergent_value = true;
}

static void append_resource(util_text *text, const interp_program *p, interp_address address)
{
    unsigned space = interp_space_of(address);
    for (uint32_t i = 0; space >= SPACE_FIRST_BINDING && i < p->variables.count; i++) {
        const interp_variable *v = &p->variables.data[i];
        if (v->place.layout != LAYOUT_EXPLICIT || v->place.offset != interp_space(space))
            continue;
        util_text_printf(text, "%s", interp_variable_name(text->arena, p->shapes.m, v->inst));
        if (address != v->place.offset)
            util_text_printf(text, "[%u]",
                             (unsigned)(address >> INTERP_ELEMENT_SHIFT) % INTERP_MAX_ELEMENTS);
        return;
    }
    const interp_binding *binding = interp_binding_at(p->how.bindings, address);
    if (binding)
        util_text_printf(text, "set%u_binding%u", binding->set, binding->binding);
    else if (space == SPACE_SHARED)
        util_text_printf(text, "shared memory");
    else
        util_text_printf(text, "the buffer at 0x%llx", (unsigned long long)address);
}

static bool name_wider_access(util_text *text, const interp_program *p, const interp_run *reference,
                              const interp_run *candidate)
{
    if (reference->has_strayed)
        return false;
    for (uint32_t i = 0; i < candidate->footprints.list.count; i++) {
        const footprint *theirs = candidate->footprints.list.data[i];
        const footprint *ours = interp_find_page(&reference->footprints, theirs->address);
        if (interp_space_of(theirs->address) == SPACE_SHARED ||
            (ours && theirs->end <= (ours->end + BLOCK_GRAIN - 1) / BLOCK_GRAIN * BLOCK_GRAIN))
            continue;
        append_resource(text, p, theirs->address);
        if (ours)
            util_text_printf(text, " need be only %llu bytes long in the original, but %llu",
                             (unsigned long long)ours->end, (unsigned long long)theirs->end);
        else
            util_text_printf(text, " need not be bound in the original, but the other uses it");
        return true;
    }
    if (candidate->has_read_astray)
        util_text_printf(text, "only the second module reads memory out of bounds");
    return candidate->has_read_astray;
}

static bool name_lost_access(util_text *text, const interp_program *p, const interp_run *reference,
                             const interp_run *candidate)
{
    for (uint32_t i = 0; i < reference->footprints.list.count; i++) {
        const footprint *ours = reference->footprints.list.data[i];
        const footprint *theirs = interp_find_page(&candidate->footprints, ours->address);
        uint64_t count = theirs ? theirs->volatile_count : 0;
        if (count >= ours->volatile_count)
            continue;
        append_resource(text, p, ours->address);
        util_text_printf(text, " has %llu volatile accesses in the original, but %llu",
                         (unsigned long long)ours->volatile_count, (unsigned long long)count);
        return true;
    }
    return false;
}

static bool name_divergence(util_text *text, const interp_program *p, const interp_run *reference,
                            const interp_run *candidate)
{
    if (candidate->has_divergent_value && !reference->has_divergent_value) {
        util_text_printf(text, "only in the second module does a value that is decorated Uniform "
                               "vary within a subgroup");
        return true;
    }
    for (uint32_t i = 0; i < candidate->divergences.list.count; i++) {
        interp_address array = *(const interp_address *)candidate->divergences.list.data[i];
        if (interp_find_page(&reference->divergences, array))
            continue;
        util_text_printf(text, "only in the second module does the index into ");
        append_resource(text, p, array);
        util_text_printf(text, " vary within a subgroup, with no NonUniform");
        return true;
    }
    return false;
}

static bool name_other_recipe(util_text *text, const interp_run *reference,
                              const interp_run *candidate)
{
    if (reference->recipes.list.count >= MAX_RECIPES)
        return false;
    for (uint32_t i = 0; i < candidate->recipes.list.count; i++) {
        const recipe *theirs = candidate->recipes.list.data[i];
        const recipe *ours = interp_find_page(&reference->recipes, theirs->key);
        if (!ours || !(theirs->ways & ~ours->ways))
            continue;
        if (ours->code == OP_Select) {
            if (ours->ways != 1u << TERM_CHOICE || !(theirs->ways & 1u << TERM_PRODUCT))
                continue;
            util_text_printf(text, "an Invariant output depends on a sum that may be fused with "
                                   "a product only in the second module");
            return true;
        }
        unsigned way = __builtin_ctz(theirs->ways & ~ours->ways);
        unsigned changed = way ^ __builtin_ctz(ours->ways);
        unsigned bit = changed & RECIPE_RELAXED ? RECIPE_RELAXED : RECIPE_STRICT;
        util_text_printf(text, "an Invariant output depends on an Op%s that is %s only in the %s",
                         spv_op_name(ours->code),
                         bit == RECIPE_RELAXED ? "RelaxedPrecision" : "NoContraction",
                         way & bit ? "second module" : "original");
        return true;
    }
    return false;
}

const char *interp_conduct_difference(const interp_program *original, const interp_run *reference,
                                      const interp_run *candidate)
{
    if (original->how.is_foreign || reference->any_doubtful || reference->has_raced)
        return NULL;
    util_text text = {.arena = reference->world->arena};
    bool differs = name_wider_access(&text, original, reference, candidate) ||
                   name_lost_access(&text, original, reference, candidate) ||
                   name_divergence(&text, original, reference, candidate) ||
                   name_other_recipe(&text, reference, candidate);
    return differs ? util_text_string(&text) : NULL;
}
