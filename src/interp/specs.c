#include "interp/specs.h"

#include <stdlib.h>

uint32_t interp_spec_id(const ir_module *m, const ir_inst *inst)
{
    const uint32_t *id = ir_decoration(m, inst, SPV_Decoration_SpecId);
    return id ? *id : INTERP_NONE;
}

static int compare_ids(const void *left, const void *right)
{
    const interp_free_spec *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* Of several constants with one id, always the same. */
static interp_free_spec *find_free_spec(const interp_specs *specs, uint32_t id)
{
    return specs->free.count ? bsearch(&(interp_free_spec){.id = id}, specs->free.data,
                                       specs->free.count, sizeof(interp_free_spec), compare_ids)
                             : NULL;
}

static bool give_spec(const void *user, util_trap *trap, uint32_t id, const ir_type *type,
                      uint64_t *bits)
{
    const interp_specs *specs = user;
    const interp_free_spec *spec = bits ? find_free_spec(specs, id) : NULL;
    if (!spec || !spec->is_varied)
        return specs->given.give && specs->given.give(specs->given.user, trap, id, type, bits);
    *bits = type->kind == IR_BOOL ? spec->bits != 0 : spec->bits;
    return true;
}

void interp_free_specs(interp_specs *specs, util_arena *arena, const ir_module *m,
                       interp_hints *hints)
{
    ir_for_list(inst, m->globals) {
        uint32_t id = interp_spec_id(m, inst);
        if (id != INTERP_NONE && inst->type && inst->type->lanes == 1 &&
            !give_spec(specs, arena->trap, id, inst->type, NULL))
            UTIL_PUSH(arena, specs->free,
                      (interp_free_spec){id, inst->type, .hint = interp_hint_of(hints, inst)});
    }
    if (specs->free.count)
        qsort(specs->free.data, specs->free.count, sizeof(interp_free_spec), compare_ids);
}

/* Every third group of plain seeds has the defaults. */
static uint32_t base_variant(const seed_lineage *lineage)
{
    uint32_t group = lineage->base / INTERP_SEEDS_PER_VARIANT;
    return group % 3 ? group : 0;
}

uint64_t interp_variant_of(const interp_specs *specs, uint64_t seed)
{
    seed_lineage lineage = seed_lineage_of(seed);
    uint64_t variant = base_variant(&lineage);
    for (unsigned i = 0; i < lineage.count; i++)
        variant = lineage.changes[i].kind == CHANGE_SPECS ? lineage.changes[i].key : variant;
    return specs->free.count ? variant : 0;
}

/* 0 leaves the constant at its default. */
static uint64_t spec_dice(const seed_lineage *lineage, uint32_t id)
{
    for (unsigned i = lineage->count; i-- > 0;) {
        const seed_change *change = &lineage->changes[i];
        if (change->kind == CHANGE_SPECS && seed_change_hits(change, id))
            return interp_mix(change->key, id);
    }
    return base_variant(lineage) ? interp_mix(base_variant(lineage), id) : 0;
}

static uint64_t vary_spec(const interp_free_spec *spec, uint64_t dice)
{
    const ir_type *type = spec->type;
    const interp_hint *hint = spec->hint;
    if (type->kind == IR_BOOL)
        return dice & 1;
    if (type->kind == IR_FLOAT)
        return interp_float_bits((double)(dice % 17) / 8, type->bits);
    if ((hint->uses & HINT_BITS) && dice >> 8 & 3)
        return dice >> 16 & util_mask(type->bits);
    if (hint->constants.count && dice >> 10 & 1)
        return (uint64_t)(int64_t)hint->constants.data[dice % hint->constants.count];
    static const uint8_t small[] = {0, 1, 1, 2, 2, 3, 4, 4, 8, 16, 32};
    return small[dice % UTIL_COUNT(small)];
}

interp_given_specs interp_choose_specs(interp_specs *specs, uint64_t seed, util_text *text)
{
    seed_lineage lineage = seed_lineage_of(seed);
    bool has_defaults = !interp_variant_of(specs, seed);
    for (uint32_t i = 0; i < specs->free.count; i++) {
        interp_free_spec *spec = &specs->free.data[i];
        const ir_type *type = spec->type;
        uint64_t dice = has_defaults ? 0 : spec_dice(&lineage, spec->id);
        spec->is_varied = dice && (type->kind == IR_BOOL || dice >> 62) &&
                          spec == find_free_spec(specs, spec->id);
        if (!spec->is_varied)
            continue;
        spec->bits = vary_spec(spec, dice) & util_mask(type->bits);
        util_text_printf(text, "%s --spec %u=", text->chars.count ? "" : ", with", spec->id);
        interp_append_value(text, type, spec->bits, UTIL_MAX(type->bits / 8, 1));
    }
    return (interp_given_specs){give_spec, specs};
}
