/* Front ends write a load or a store for nearly every use of a variable. While a block is read,
 * this keeps what each Function and Private variable holds, part by part. A load of a known value,
 * or a second access chain to one part, then never becomes an instruction: its id leads to the
 * first.
 *
 * Stores all stay, and promotion alone looks across blocks. Times are word offsets. */
#ifndef HONE_SPIRV_READ_LOCALS_H
#define HONE_SPIRV_READ_LOCALS_H

#include "spirv/reader.h"

/* A pointer leads to a place, given by its index; 0 is none. With this bit, to somewhere inside. */
#define SPV_INSIDE_PLACE 0x80000000u

/* A variable, or a member, element, column or lane of another place. */
struct spv_place {
    ir_inst *chain;
    ir_inst *value;
    uint32_t whole, first_part;
    uint32_t known_at, stored_at;
};

/* Gives a new variable its place, if it is to be followed. */
void spv_add_place(spv_reader *r, const ir_inst *variable);
/* False if there would be too many. */
bool spv_add_parts(spv_reader *r, uint32_t whole, uint32_t count);

/* The short way for an OpVariable of four words, which the caller links. NULL on any doubt. */
static inline ir_inst *spv_read_variable(spv_reader *r, const uint32_t *at)
{
    ir_type *type = spv_find_type(r, at[1]);
    if (!type || type->op != OP_TypePointer || type->storage != at[3] || !type->element ||
        type->element->op == OP_TypeFunction || !spv_is_new_id(r, at[2]))
        return NULL;
    ir_inst *variable = r->ids[at[2]].value = spv_new_inst(r, OP_Variable, type, 0, 1);
    variable->block = r->block;
    variable->words[0] = at[3];
    spv_define(r, variable, at[2]);
    spv_add_place(r, variable);
    return variable;
}

static inline bool spv_is_own_memory(const ir_inst *pointer)
{
    return pointer->type->storage == SPV_StorageClass_Function ||
           pointer->type->storage == SPV_StorageClass_Private;
}

/* `member` is out of range if it is not known. */
static inline uint32_t spv_enter_place(spv_reader *r, uint32_t where, uint32_t count,
                                       uint32_t member)
{
    if ((where & SPV_INSIDE_PLACE) || member >= count ||
        (!r->places.data[where].first_part && !spv_add_parts(r, where, count)))
        return where | SPV_INSIDE_PLACE;
    return r->places.data[where].first_part + member;
}

/* NULL also if the result `id` has a decoration that must not be lost. */
static inline spv_place *spv_exact_place(const spv_reader *r, uint32_t where, uint32_t id)
{
    bool is_bare = !(r->ids[id].flags & ~(uint32_t)(IR_NAMED | IR_RELAXED));
    return where - 1 < SPV_INSIDE_PLACE - 1 && is_bare ? &r->places.data[where] : NULL;
}

static inline void spv_lead_to(spv_reader *r, uint32_t id, ir_inst *value)
{
    r->m->defs[id] = value;
    r->num_pending -= r->ids[id].noted_at != 0;
    r->ids[id] = (spv_id){.value = value};
}

/* For two equal instructions, of which the first stays and takes the higher precision. */
static inline void spv_share(spv_reader *r, uint32_t id, ir_inst *first)
{
    first->flags &= r->ids[id].flags | ~(uint32_t)IR_RELAXED;
    spv_lead_to(r, id, first);
}

static inline void spv_remember(const spv_reader *r, spv_place *place, ir_inst *value)
{
    place->value = value;
    place->known_at = r->offset;
}

static inline bool spv_forward_load(spv_reader *r, const spv_place *place, uint32_t id)
{
    if (place->known_at <= r->forgotten_at)
        return false;
    for (uint32_t at = place->whole; at; at = r->places.data[at].whole) {
        if (r->places.data[at].stored_at > place->known_at)
            return false;
    }
    if (place->known_at == place->stored_at)
        spv_lead_to(r, id, place->value);
    else
        spv_share(r, id, place->value);
    return true;
}

static inline void spv_note_store(spv_reader *r, const spv_id *pointer, ir_inst *value)
{
    uint32_t where = pointer->place;
    if (!where) {
        if (spv_is_own_memory(pointer->value))
            r->forgotten_at = r->offset;
        return;
    }
    spv_place *place = &r->places.data[where & ~SPV_INSIDE_PLACE];
    place->stored_at = r->offset;
    spv_remember(r, place, value);
    /* A conversion with its own rounding mode may be used by stores alone. */
    if ((where & SPV_INSIDE_PLACE) || (value->flags & IR_DECORATED))
        place->known_at = 0;
    for (uint32_t at = place->whole; at; at = r->places.data[at].whole)
        r->places.data[at].known_at = 0;
}

#endif
