/* Makes the places of read_locals.h. */
#include "spirv/read_locals.h"

#define MAX_DEPTH 6
/* Each request for parts earns this many, which keeps memory linear. */
#define PARTS_BY_REQUEST 4
#define FREE_PARTS 4096

static uint32_t add_places(spv_reader *r, uint32_t whole, uint32_t count)
{
    uint32_t first = UTIL_MAX(r->places.count, 1);
    UTIL_RESERVE(r->m->scratch, r->places, UTIL_MAX((size_t)first + count, 256));
    for (r->places.count = first; count--;)
        r->places.data[r->places.count++] = (spv_place){.whole = whole};
    return first;
}

void spv_add_place(spv_reader *r, const ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    if (r->how.forwards_locals && spv_is_own_memory(variable) && type && type->is_plain &&
        !type->has_volatile && type->depth <= MAX_DEPTH && !(variable->flags & IR_DECORATED))
        r->ids[variable->ref].place = add_places(r, 0, 1);
}

bool spv_add_parts(spv_reader *r, uint32_t whole, uint32_t count)
{
    r->parts_over_budget -= PARTS_BY_REQUEST;
    if (r->parts_over_budget + count > FREE_PARTS)
        return false;
    r->parts_over_budget += count;
    uint32_t first = add_places(r, whole, count);
    r->places.data[whole].first_part = first;
    return true;
}
