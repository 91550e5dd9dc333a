/* What the reader's files share. */
#ifndef HONE_SPIRV_READER_H
#define HONE_SPIRV_READER_H

#include "ir/verify.h"
#include "spirv/spirv.h"

/* Before an id's definition, what names and decorations have said of it. Afterwards, what the short
 * way through a body needs of it. */
typedef struct spv_id {
    ir_inst *value; /* NULL unless any instruction may take it as an operand */
    uint32_t flags;
    union {
        uint32_t noted_at; /* the offset of a name or a decoration, or 0 */
        uint32_t place;    /* see read_locals.h */
    };
} spv_id;

typedef struct spv_place spv_place;

/* Each instruction's `mark` holds its word offset until the module is verified. */
typedef struct spv_reader {
    ir_module *m;
    spv_words words;
    uint32_t offset; /* of the instruction being read */
    uint32_t id_bound;
    spv_read_options how;
    bool has_literal_sets; /* an import may have literals among its operands */
    bool is_in_graph;

    uint32_t section;
    spv_id *ids;
    uint32_t num_pending; /* ids that are noted and not yet defined */
    size_t num_group_notes;
    UTIL_VEC(ir_inst *) forward_users; /* instructions with an operand that is defined later */
    UTIL_VEC(ir_inst *) id_notes;
    ir_func *func;
    ir_block *block, *entry;
    ir_list early_records; /* of variables, from before the function's first block */
    ir_loc loc;
    uint32_t loc_index;

    bool verifies;
    ir_unverified unverified;
    uint32_t num_forward_pointers; /* that still lack their definition */

    /* See read_locals.h. */
    UTIL_VEC(spv_place) places;
    uint32_t forgotten_at;
    int64_t parts_over_budget;
} spv_reader;

_Noreturn void spv_reject(spv_reader *r, uint32_t offset, const char *format, ...)
    UTIL_PRINTF(3, 4);
/* For a module that may be valid, but that we cannot take apart. */
_Noreturn void spv_give_up(spv_reader *r, const char *what, const char *name);

/* Reads on in the open block for as long as its instructions are usual ones (read_body.c). */
void spv_read_usual_run(spv_reader *r);
/* The same before the first function (read_head.c). */
void spv_read_usual_head(spv_reader *r);
/* Starts a block of the open function. */
void spv_open_block(spv_reader *r, ir_inst *label);
/* Takes an instruction outside any function (read_globals.c). */
void spv_place_global(spv_reader *r, ir_inst *inst);
/* Extended instructions (read_extended.c). */
void spv_take_import(spv_reader *r, ir_inst *import);
/* For any set but GLSL.std.450. */
spv_op spv_classify_extended(const spv_reader *r, const ir_inst *set, uint32_t number);
/* Parts the operands anew, which were all taken for ids. */
void spv_part_extended(spv_reader *r, ir_inst *inst);
/* If this is a DebugInlinedAt with a literal line, makes that a constant. */
void spv_give_site_a_constant(spv_reader *r, ir_inst *inst);
/* Takes OpLine and its kin. False for any other instruction. */
bool spv_take_location(spv_reader *r, ir_inst *inst);
/* Takes a name or a decoration (read_notes.c). */
void spv_take_note(spv_reader *r, ir_inst *note);
/* Gives a new definition what was said of its id. */
void spv_claim_notes(spv_reader *r, ir_inst *inst);
/* Checks the module as a whole, and works out what follows from it (read_finish.c). */
void spv_finish(spv_reader *r);

/* Whether a new instruction may have this id, and nothing but its notes knows of it. */
static inline bool spv_is_new_id(const spv_reader *r, uint32_t id)
{
    return id - 1 < r->id_bound - 1 && !r->m->defs[id];
}

/* The type that has this id, or NULL. */
static inline ir_type *spv_find_type(const spv_reader *r, uint32_t id)
{
    const ir_inst *def = id < r->id_bound ? r->m->defs[id] : NULL;
    return def && def->type && def->type->def == def ? def->type : NULL;
}

static inline ir_inst *spv_find_value(const spv_reader *r, uint32_t id)
{
    return id < r->id_bound ? r->ids[id].value : NULL;
}

/* Unlinked, without a ref, and with uninitialized words. */
static inline ir_inst *spv_new_inst(spv_reader *r, spv_op op, ir_type *type, unsigned num_args,
                                    unsigned num_lits)
{
    ir_inst *inst = util_alloc(r->m->arena, sizeof *inst + (num_args + num_lits) * sizeof(ir_ref));
    *inst = (ir_inst){.type = type,
                      .op = op,
                      .num_args = (uint16_t)num_args,
                      .num_lits = (uint16_t)num_lits,
                      .loc = r->loc_index,
                      .mark = r->offset};
    return inst;
}

static inline void spv_define(spv_reader *r, ir_inst *inst, uint32_t id)
{
    inst->ref = id;
    r->m->defs[id] = inst;
    if (r->ids[id].noted_at)
        spv_claim_notes(r, inst);
}

/* For an id that is not defined yet. `note` is NULL if the flags say all. */
static inline void spv_note_ahead(spv_reader *r, uint32_t id, uint32_t flags, ir_inst *note)
{
    spv_id *said = &r->ids[id];
    ir_inst **notes = &r->m->notes[id];
    if (!said->noted_at) {
        said->noted_at = r->offset;
        *notes = NULL;
        r->num_pending++;
    }
    said->flags |= flags;
    r->m->decoration_flags |= flags;
    if (note) {
        note->next = *notes;
        *notes = note;
    }
}

static inline void spv_forget_location(spv_reader *r)
{
    r->loc = (ir_loc){0};
    r->loc_index = 0;
}

/* The parts of a module, in their order. */
enum {
    SPV_SECTION_BLOCK, /* only inside a function */
    SPV_SECTION_CAPABILITIES,
    SPV_SECTION_EXTENSIONS,
    SPV_SECTION_IMPORTS,
    SPV_SECTION_MEMORY_MODEL,
    SPV_SECTION_SETTINGS,
    SPV_SECTION_ENTRY_POINTS,
    SPV_SECTION_MODES,
    SPV_SECTION_DEBUG,
    SPV_SECTION_ANNOTATIONS,
    SPV_SECTION_GLOBALS,
    SPV_SECTION_FUNCTIONS
};

static inline bool spv_is_extended(spv_op op)
{
    return op == OP_ExtInst || op == OP_ExtInstWithForwardRefsKHR ||
           (op >= OP_DebugInfo && op <= OP_NonSemantic);
}

/* How many leading words are ids, if all the rest are literals that need no check. Else -1. */
static inline int spv_count_plain_ids(spv_op op, uint32_t count)
{
    const spv_op_info *info = &spv_ops[op];
    if (count == info->leading_ids && info->tail_is_optional)
        return (int)count;
    if (count > info->leading_ids && info->tail == SPV_TAIL_IDS)
        return (int)count;
    if (count > info->leading_ids && info->tail == SPV_TAIL_WORDS)
        return info->leading_ids;
    /* These take any word. The verifier ties a variable's storage class to its type's. */
    static const uint8_t usual_literals[OP_Variable + 1] = {
        [OP_Line] = 2,       [OP_Capability] = 1, [OP_TypeInt] = 2,  [OP_TypeFloat] = 1,
        [OP_TypeVector] = 1, [OP_TypeMatrix] = 1, [OP_Constant] = 1, [OP_Variable] = 1};
    unsigned num_lits = op < UTIL_COUNT(usual_literals) ? usual_literals[op] : 0;
    return num_lits && count == info->leading_ids + num_lits ? info->leading_ids : -1;
}

/* The two common instructions that are a literal and then an id. */
static inline bool spv_has_word_before_id(spv_op op, uint32_t word)
{
    return (op == OP_TypePointer && word <= SPV_StorageClass_StorageBuffer) ||
           (op == OP_Function && !word);
}

/* The section of each opcode that has one of its own, but for types and constants. */
extern const uint8_t spv_sections[OP_COUNT];

static inline bool spv_may_be_in_block(const ir_inst *inst)
{
    return !spv_sections[inst->op] &&
           !spv_is(inst->op, SPV_TYPE | SPV_CONSTANT | SPV_SPEC_CONSTANT);
}

/* Between FPFastMathMode's mask and IR_ALLOW_ bits. */
static inline uint32_t spv_allows_of_mask(uint32_t mask)
{
    return (mask & 0xf) | (mask >> 12 & 0x70);
}

static inline uint32_t spv_mask_of_allows(uint32_t allows)
{
    return (allows & 0xf) | (allows & 0x70) << 12;
}

#endif
