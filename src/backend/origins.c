#include "backend/origins.h"

typedef struct marker {
    ir_module *m;
    backend_origins origins;
    const ir_block *block;
    uint32_t old_loc;
} marker;

/* glslang adds the parameters' types to a name, and puts @ before that of HLSL's entry point. */
const char *backend_function_name(const ir_module *m, const ir_func *func)
{
    const char *name = ir_name(m, func->def);
    ir_for_list(entry, m->entry_points) {
        if (!name && func->is_entry_point && ir_arg(m, entry, 0) == func->def)
            name = ir_string(entry, 1);
    }
    if (!name || !*name)
        return util_format(m->arena, "%%%u", func->def->ref);
    name += *name == '@';
    return util_copy_string(m->arena, name, strcspn(name, "("));
}

static void mark(void *user, ir_inst *inst)
{
    marker *k = user;
    ir_module *m = k->m;
    if (!inst->block || inst->op == OP_Function || inst->op == OP_FunctionParameter)
        return;
    if (inst->block != k->block || inst->loc != k->old_loc) {
        backend_place place = {.function = k->origins.functions.count - 1,
                               .block = inst->block->label->ref};
        if (!ir_source_line(m, inst, &place.file, &place.line) || !place.line)
            place.file = NULL;
        UTIL_PUSH(m->arena, k->origins.places, place);
        ir_loc loc = m->locs.data[inst->loc];
        UTIL_PUSH(m->arena, m->locs, loc);
        k->block = inst->block;
        k->old_loc = inst->loc;
    }
    inst->loc = m->locs.count - 1;
}

backend_origins backend_mark_origins(ir_module *m)
{
    marker k = {m, .origins = {m, .first_loc = m->locs.count}};
    m->traces_calls = true;
    ir_for_func(func, m) {
        UTIL_PUSH(m->arena, k.origins.functions, backend_function_name(m, func));
        ir_visit_func(func, mark, &k);
    }
    return k.origins;
}

const uint32_t *backend_find_places(const backend_origins *origins)
{
    const ir_module *m = origins->m;
    uint32_t *places = UTIL_NEW_RAW(m->arena, uint32_t, m->locs.count);
    for (uint32_t loc = 0; loc < m->locs.count; loc++) {
        uint32_t inlined = m->locs.data[loc].inlined, place = loc - origins->first_loc;
        places[loc] = inlined                         ? places[inlined]
                      : place < origins->places.count ? place
                                                      : BACKEND_NO_PLACE;
    }
    return places;
}

/* A loc is younger than those that it was made from, so one pass hands everything down. */
const double *backend_sum_calls(const backend_origins *origins, double *cycles)
{
    const ir_module *m = origins->m;
    double *calls = UTIL_NEW(m->arena, double, m->locs.count);
    for (uint32_t at = m->locs.count; at-- > 0;) {
        const ir_loc *loc = &m->locs.data[at];
        if (!loc->inlined)
            continue;
        cycles[loc->inlined] += cycles[at];
        calls[loc->inlined] += calls[at];
        cycles[loc->call] += cycles[at];
        calls[loc->call] += cycles[at];
    }
    return calls + origins->first_loc;
}
