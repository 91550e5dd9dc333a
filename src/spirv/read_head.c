/* The short way through what stands before the functions. Most of that is names, layouts,
 * constants, pointer types and variables. Any other instruction is left to read.c, and so is any
 * that seems wrong. */
#include "spirv/operands.h"
#include "spirv/read_locals.h"

static inline bool may_note(const spv_reader *r, uint32_t section, uint32_t id)
{
    return r->section <= section && spv_is_new_id(r, id);
}

/* `at` is the instruction's first word. */
static inline ir_inst *copy_note(spv_reader *r, spv_op op, const uint32_t *at, uint32_t length)
{
    ir_inst *note = spv_new_inst(r, op, NULL, 1, length - 2);
    memcpy(note->words, at + 1, (length - 1) * sizeof *at);
    return note;
}

/* The string starts at `at[first]`. */
static inline bool read_name(spv_reader *r, spv_op op, const uint32_t *at, uint32_t first,
                             uint32_t length)
{
    uint32_t last = first;
    while (last < length && !spv_ends_string(at[last]))
        last++;
    if (last + 1 != length || !may_note(r, SPV_SECTION_DEBUG, at[1]))
        return false;
    r->section = SPV_SECTION_DEBUG;
    spv_note_ahead(r, at[1], IR_NAMED, copy_note(r, op, at, length));
    return true;
}

/* With its parameters. These forbid no reordering. */
static inline uint32_t count_words_of(uint32_t decoration)
{
    static const uint8_t counts[] = {
        [SPV_Decoration_RelaxedPrecision] = 1, [SPV_Decoration_Block] = 1,
        [SPV_Decoration_RowMajor] = 1,         [SPV_Decoration_ColMajor] = 1,
        [SPV_Decoration_NonWritable] = 1,      [SPV_Decoration_Flat] = 1,
        [SPV_Decoration_NoContraction] = 1,    [SPV_Decoration_SpecId] = 2,
        [SPV_Decoration_ArrayStride] = 2,      [SPV_Decoration_MatrixStride] = 2,
        [SPV_Decoration_Location] = 2,         [SPV_Decoration_Binding] = 2,
        [SPV_Decoration_DescriptorSet] = 2,    [SPV_Decoration_Offset] = 2};
    return decoration < UTIL_COUNT(counts) ? counts[decoration] : 0;
}

/* The decoration is `at[first]`. */
static inline bool read_decoration(spv_reader *r, spv_op op, const uint32_t *at, uint32_t first,
                                   uint32_t length)
{
    if (length <= first || length != first + count_words_of(at[first]) ||
        !may_note(r, SPV_SECTION_ANNOTATIONS, at[1]))
        return false;
    r->section = SPV_SECTION_ANNOTATIONS;
    r->m->forbids |= spv_decoration_forbids(at + first);
    if (op == OP_Decorate && at[first] == SPV_Decoration_RelaxedPrecision)
        spv_note_ahead(r, at[1], IR_RELAXED, NULL);
    else if (op == OP_Decorate && at[first] == SPV_Decoration_NoContraction)
        spv_note_ahead(r, at[1], IR_NO_CONTRACTION, NULL);
    else
        spv_note_ahead(r, at[1], IR_DECORATED, copy_note(r, op, at, length));
    return true;
}

static inline bool may_define(const spv_reader *r, uint32_t id)
{
    return spv_is_new_id(r, id) && !r->ids[id].noted_at && !r->how.keep_duplicates;
}

/* Returns the equal global that came first, or this one. */
static inline ir_inst *add_global(spv_reader *r, ir_inst *inst, uint32_t id)
{
    inst->ref = id;
    ir_inst *first = r->m->defs[id] = ir_intern(r->m, inst);
    if (first == inst)
        ir_list_append(&r->m->globals, inst);
    r->section = SPV_SECTION_GLOBALS;
    return first;
}

static inline bool read_constant(spv_reader *r, const uint32_t *at)
{
    ir_type *type = spv_find_type(r, at[1]);
    if (!type || type->lanes != 1 || type->kind == IR_BOOL || type->bits > 32 ||
        !may_define(r, at[2]))
        return false;
    ir_inst *constant = spv_new_inst(r, OP_Constant, type, 0, 1);
    constant->words[0] = at[3];
    r->ids[at[2]].value = add_global(r, constant, at[2]);
    return true;
}

/* One of zeros has another spelling. */
static inline bool read_vector_constant(spv_reader *r, const uint32_t *at, uint32_t count)
{
    ir_type *type = spv_find_type(r, at[1]);
    if (!type || type->lanes != count || !may_define(r, at[2]))
        return false;
    ir_inst *constant = spv_new_inst(r, OP_ConstantComposite, type, count, 0);
    bool is_zero = true;
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *lane = spv_find_value(r, at[3 + i]);
        if (!lane || lane->op != OP_Constant || lane->type != type->element)
            return false;
        constant->words[i] = lane->ref;
        is_zero = is_zero && ir_is_zero(lane);
    }
    if (!is_zero)
        r->ids[at[2]].value = add_global(r, constant, at[2]);
    return !is_zero;
}

static inline bool read_variable(spv_reader *r, const uint32_t *at)
{
    ir_inst *variable = at[3] != SPV_StorageClass_Function ? spv_read_variable(r, at) : NULL;
    if (variable)
        ir_list_append(&r->m->globals, variable);
    return variable;
}

static inline bool read_pointer_type(spv_reader *r, const uint32_t *at)
{
    const ir_type *pointee = spv_find_type(r, at[3]);
    if (!pointee || !spv_has_word_before_id(OP_TypePointer, at[2]) || !may_define(r, at[1]))
        return false;
    ir_inst *def = spv_new_inst(r, OP_TypePointer, NULL, 1, 1);
    def->words[0] = pointee->def->ref;
    def->words[1] = at[2];
    if (add_global(r, def, at[1]) == def)
        ir_type_describe(r->m, def);
    return true;
}

static inline bool read_usual(spv_reader *r, const uint32_t *at, uint32_t length)
{
    switch (spv_op_of_word(*at)) {
    case OP_Name: return read_name(r, OP_Name, at, 2, length);
    case OP_MemberName: return read_name(r, OP_MemberName, at, 3, length);
    case OP_Decorate: return read_decoration(r, OP_Decorate, at, 2, length);
    case OP_MemberDecorate: return read_decoration(r, OP_MemberDecorate, at, 3, length);
    case OP_Constant: return length == 4 && read_constant(r, at);
    case OP_ConstantComposite: return length > 4 && read_vector_constant(r, at, length - 3);
    case OP_Variable: return length == 4 && read_variable(r, at);
    case OP_TypePointer: return length == 4 && read_pointer_type(r, at);
    default: return false;
    }
}

void spv_read_usual_head(spv_reader *r)
{
    const uint32_t *at = r->words.data + r->offset, *end = r->words.data + r->words.count;
    while (at != end) {
        uint32_t length = *at >> 16;
        if (length > (size_t)(end - at) || !read_usual(r, at, length))
            return;
        at += length;
        r->offset += length;
    }
}
