/* The words of IR values: the shapes of types, constants, and instructions that only move words. */
#include "lower/translate.h"

/* An insertion into a value of this many words takes them over, where it would else copy them. */
#define MIN_WORDS_IN_PLACE 32

static uint32_t saturate(uint64_t count, uint32_t greatest)
{
    return (uint32_t)UTIL_MIN(count, (uint64_t)greatest + 1);
}

static uint64_t align_up(uint64_t offset, uint32_t align)
{
    return (offset + align - 1) / align * align;
}

const lower_shape *lower_shape_of(const lower_translator *t, const ir_type *type)
{
    /* A pointer may be declared after a struct that holds it, so these need no table. */
    static const lower_shape address = {.words = 2, .size = 8, .align = 8};
    static const lower_shape logical = {.align = 1, .missing = "variable pointers"};
    static const lower_shape variable = {
        .words = LOWER_POINTER_WORDS, .size = 4 * LOWER_POINTER_WORDS, .align = 4};
    if (type->op == OP_TypePointer)
        return lower_is_address(type) ? &address : lower_can_vary(t, type) ? &variable : &logical;
    const lower_shape *shape = t->values[type->def->ref].shape;
    return shape ? shape : &logical;
}

static const char *missing_for_scalar(const ir_type *type)
{
    if (!type->bits)
        return "numbers of unusual formats";
    return type->bits == 64 && type->kind == IR_FLOAT ? "64-bit floats" : NULL;
}

static void describe_struct(lower_translator *t, const ir_type *type, lower_shape *shape)
{
    shape->member_words = UTIL_NEW_RAW(t->b->scratch, uint32_t, type->count);
    shape->member_offsets = UTIL_NEW_RAW(t->b->scratch, uint32_t, type->count);
    for (uint32_t i = 0; i < type->count; i++) {
        const lower_shape *member = lower_shape_of(t, ir_member_type(t->m, type, i));
        shape->member_words[i] = shape->words;
        shape->member_offsets[i] = (uint32_t)align_up(shape->size, member->align);
        shape->words = saturate((uint64_t)shape->words + member->words, LOWER_MAX_WORDS);
        shape->size = saturate((uint64_t)shape->member_offsets[i] + member->size, INT32_MAX / 2);
        shape->align = UTIL_MAX(shape->align, member->align);
        shape->missing = shape->missing ? shape->missing : member->missing;
    }
    shape->size = (uint32_t)align_up(shape->size, shape->align);
    if (!type->count) /* so that no type has more parts than words */
        shape->missing = "values of empty structs";
}

static void describe_type(lower_translator *t, const ir_type *type)
{
    lower_shape *shape = t->values[type->def->ref].shape = UTIL_NEW(t->b->scratch, lower_shape, 1);
    shape->align = 1;
    switch (type->op) {
    case OP_TypeBool:
    case OP_TypeInt:
    case OP_TypeFloat:
        shape->words = type->bits == 64 ? 2 : 1;
        shape->size = shape->align = type->bits > 1 ? type->bits / 8 : 4;
        shape->missing = missing_for_scalar(type);
        break;
    case OP_TypeVector:
    case OP_TypeMatrix:
    case OP_TypeArray:
    case OP_TypeRuntimeArray: {
        const lower_shape *element = lower_shape_of(t, type->element);
        shape->words = saturate((uint64_t)type->count * element->words, LOWER_MAX_WORDS);
        shape->size = saturate((uint64_t)type->count * element->size, INT32_MAX / 2);
        shape->align = element->align;
        shape->missing = type->count ? element->missing : "values of arrays of unknown length";
        if (type->count > 4 && (type->op == OP_TypeVector || type->op == OP_TypeMatrix))
            shape->missing = "vectors of more than 4 lanes";
        break;
    }
    case OP_TypeStruct: describe_struct(t, type, shape); break;
    case OP_TypeImage:
    case OP_TypeSampler: shape->words = 2; break;
    case OP_TypeSampledImage: shape->words = 4; break;
    case OP_TypeVoid: break;
    default: shape->missing = spv_op_name(type->op);
    }
}

uint32_t lower_count_words(const lower_translator *t, const ir_type *type)
{
    const lower_shape *shape = lower_shape_of(t, type);
    if (shape->missing)
        lower_refuse(t, shape->missing);
    if (shape->words > LOWER_MAX_WORDS) {
        lower_check_scratch_size(t, 4 * shape->words);
        lower_refuse(t, "a value or a local variable of more than 1 MiB");
    }
    return shape->words;
}

unsigned lower_word_bits(const ir_type *type)
{
    return type->bits == 1 || type->bits == 16 ? type->bits : 32;
}

static lower_src *new_words(lower_translator *t, const ir_inst *value)
{
    uint32_t count = lower_count_words(t, value->type);
    return t->values[value->ref].words = UTIL_NEW_RAW(t->b->scratch, lower_src, count);
}

lower_src *lower_new_result(lower_translator *t)
{
    return new_words(t, t->inst);
}

static void concatenate(lower_translator *t, const ir_inst *inst)
{
    lower_src *words = new_words(t, inst);
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *part = ir_arg(t->m, inst, i);
        uint32_t count = lower_count_words(t, part->type);
        memcpy(words, lower_words(t, part), count * sizeof *words);
        words += count;
    }
}

static void translate_constant(lower_translator *t, const ir_inst *value)
{
    lower_src *words = new_words(t, value);
    uint64_t bits;
    if (ir_const_scalar(value, &bits)) {
        words[0] = lower_int(t->b, lower_word_bits(value->type), (uint32_t)bits);
        if (value->type->bits == 64)
            words[1] = lower_int(t->b, 32, bits >> 32);
        return;
    }
    if (value->op != OP_ConstantNull && value->op != OP_Undef)
        lower_refuse(t, spv_is(value->op, SPV_SPEC_CONSTANT) ? "an unfrozen specialization constant"
                                                             : spv_op_name(value->op));
    /* The caller may be in the middle of t->leaves. */
    lower_translator copy = *t;
    memset(&copy.leaves, 0, sizeof copy.leaves);
    lower_find_value_leaves(&copy, value->type);
    for (uint32_t i = 0; i < copy.leaves.count; i++) {
        const lower_leaf *leaf = &copy.leaves.data[i];
        for (unsigned lane = 0; lane < leaf->count; lane++)
            words[leaf->first + lane] = value->op == OP_Undef ? lower_undef(t->b, leaf->bits)
                                                              : lower_int(t->b, leaf->bits, 0);
    }
}

/* Parts before wholes, without recursion. */
static void translate_composite_constant(lower_translator *t, const ir_inst *whole)
{
    UTIL_VEC(const ir_inst *) stack = {0};
    UTIL_PUSH(t->b->scratch, stack, whole);
    while (stack.count) {
        const ir_inst *top = UTIL_LAST(stack);
        uint32_t height = stack.count;
        for (unsigned i = 0; i < top->num_args; i++) {
            const ir_inst *part = ir_arg(t->m, top, i);
            if (part->op == OP_ConstantComposite && !t->values[part->ref].words)
                UTIL_PUSH(t->b->scratch, stack, part);
        }
        if (stack.count == height) {
            if (!t->values[top->ref].words)
                concatenate(t, top);
            stack.count--;
        }
    }
}

/* Copies some words of a value that has been translated, whether or not it still has them. Each
 * word is what the first later insertion there replaced, or else is still in place. */
static void copy_words(const lower_translator *t, const lower_value *value, uint32_t first,
                       uint32_t count, lower_src *words)
{
    uint32_t left = count;
    memset(words, 0, count * sizeof *words);
    for (; left && !value->words; value = &t->values[value->undo->successor->ref]) {
        const lower_undo *undo = value->undo;
        uint32_t end = UTIL_MIN(first + count, undo->first + undo->count);
        for (uint32_t i = UTIL_MAX(first, undo->first); i < end; i++) {
            if (!words[i - first].def) {
                words[i - first] = undo->words[i - undo->first];
                left--;
            }
        }
    }
    for (uint32_t i = 0; left && i < count; i++)
        words[i] = words[i].def ? words[i] : value->words[first + i];
}

lower_src *lower_words(lower_translator *t, const ir_inst *value)
{
    lower_value *entry = &t->values[value->ref];
    entry->owns_words = false;
    if (entry->words)
        return entry->words;
    if ((entry->pointer || value->op == OP_Variable) && lower_can_vary(t, value->type))
        return lower_pointer_words(t, value);
    if (entry->undo) {
        lower_value taken = *entry;
        copy_words(t, &taken, 0, lower_count_words(t, value->type), new_words(t, value));
    } else if (value->op == OP_ConstantComposite) {
        translate_composite_constant(t, value);
    } else {
        translate_constant(t, value);
    }
    return entry->words;
}

void lower_describe_globals(lower_translator *t)
{
    ir_for_list(global, t->m->globals) {
        if (spv_is(global->op, SPV_TYPE) && global->ref && global->op != OP_TypePointer)
            describe_type(t, global->type);
    }
}

lower_src lower_pick(lower_builder *b, const lower_src *words, unsigned count, unsigned step)
{
    if (count == 1)
        return words[0];
    lower_src lanes[4];
    for (unsigned i = 0; i < count; i++)
        lanes[i] = words[i * step];
    return lower_gather(b, count, lanes);
}

/* The low words, if they have 64 bits. */
static lower_src vector_of(lower_translator *t, const ir_inst *value)
{
    const lower_src *words = lower_words(t, value);
    if (!value->type->lanes)
        lower_refuse(t, "arithmetic on what is not a scalar or a vector");
    return lower_pick(t->b, words, value->type->lanes, value->type->bits == 64 ? 2 : 1);
}

lower_src lower_relax(lower_translator *t, lower_src value)
{
    return t->is_half ? lower_convert_float(t->b, 16, value, LOWER_RELAXED) : value;
}

lower_src lower_arg(lower_translator *t, unsigned index)
{
    const ir_inst *value = lower_ir_arg(t, index);
    lower_src result = vector_of(t, value);
    return value->type->kind == IR_FLOAT ? lower_relax(t, result) : result;
}

lower_src lower_value32(lower_translator *t, const ir_inst *value, bool is_signed)
{
    lower_src result = vector_of(t, value);
    if (value->type->kind == IR_FLOAT)
        return lower_convert(t->b, LOWER_F2F, 32, result);
    if (value->type->bits == 8 && is_signed)
        return lower_extend_sign(t->b, result, 8);
    return lower_convert(t->b, is_signed ? LOWER_I2I : LOWER_U2U, 32, result);
}

lower_src lower_arg32(lower_translator *t, unsigned index, bool is_signed)
{
    return lower_value32(t, lower_ir_arg(t, index), is_signed);
}

void lower_put(lower_translator *t, lower_src *words, const ir_type *type, lower_src value)
{
    unsigned step = type->bits == 64 ? 2 : 1;
    if (!type->lanes)
        lower_refuse(t, "arithmetic on what is not a scalar or a vector");
    value = lower_convert(t->b, type->kind == IR_FLOAT ? LOWER_F2F : LOWER_U2U,
                          lower_word_bits(type), value);
    if (type->bits == 8)
        value = lower_opi(t->b, LOWER_IAND, value, 0xff);
    for (unsigned i = 0; i < type->lanes; i++) {
        words[i * step] = lower_lane(value, i);
        if (step == 2)
            words[i * step + 1] = lower_int(t->b, 32, 0);
    }
}

void lower_set_result(lower_translator *t, lower_src value)
{
    lower_put(t, lower_new_result(t), t->inst->type, value);
}

/* The first word of the part that the instruction's literals lead to. */
static uint32_t find_part(const lower_translator *t, const ir_type *type)
{
    uint32_t first = 0;
    for (unsigned i = 0; i < t->inst->num_lits; i++) {
        uint32_t index = ir_lits(t->inst)[i];
        first += type->op == OP_TypeStruct ? lower_shape_of(t, type)->member_words[index]
                                           : index * lower_shape_of(t, type->element)->words;
        type = ir_member_type(t->m, type, index);
    }
    return first;
}

static void extract(lower_translator *t)
{
    const ir_inst *whole = lower_ir_arg(t, 0);
    const lower_value *from = &t->values[whole->ref];
    uint32_t first = find_part(t, whole->type);
    if (from->owns_words || from->undo)
        copy_words(t, from, first, lower_count_words(t, t->inst->type), lower_new_result(t));
    else
        t->values[t->inst->ref].words = lower_words(t, whole) + first;
}

/* A chain of insertions works in place, or it would be quadratic. */
static void insert(lower_translator *t)
{
    const ir_inst *part = lower_ir_arg(t, 0), *whole = lower_ir_arg(t, 1);
    lower_value *old = &t->values[whole->ref], *result = &t->values[t->inst->ref];
    const lower_src *inserted = lower_words(t, part);
    uint32_t first = find_part(t, whole->type), count = lower_count_words(t, part->type);
    uint32_t total = lower_count_words(t, whole->type);
    if (old->owns_words) {
        lower_undo *undo = UTIL_NEW_RAW(t->b->scratch, lower_undo, 1);
        lower_src *replaced = UTIL_NEW_RAW(t->b->scratch, lower_src, count);
        memcpy(replaced, old->words + first, count * sizeof *replaced);
        *undo = (lower_undo){t->inst, first, count, replaced};
        result->words = old->words;
        *old = (lower_value){.undo = undo};
    } else {
        const lower_src *words = lower_words(t, whole);
        memcpy(lower_new_result(t), words, total * sizeof *words);
    }
    memcpy(result->words + first, inserted, count * sizeof *inserted);
    result->owns_words = total >= MIN_WORDS_IN_PLACE;
}

static void shuffle(lower_translator *t)
{
    const ir_inst *left = lower_ir_arg(t, 0), *right = lower_ir_arg(t, 1);
    unsigned size = lower_count_words(t, t->inst->type->element);
    lower_src *words = lower_new_result(t);
    for (unsigned i = 0; i < t->inst->num_lits * size; i++) {
        uint32_t lane = ir_lits(t->inst)[i / size];
        if (lane == SPV_UNDEFINED_LANE)
            words[i] = lower_undef(t->b, lower_word_bits(t->inst->type));
        else if (lane < left->type->count)
            words[i] = lower_words(t, left)[lane * size + i % size];
        else
            words[i] = lower_words(t, right)[(lane - left->type->count) * size + i % size];
    }
}

static void index_vector(lower_translator *t, bool inserts)
{
    const ir_inst *vector = lower_ir_arg(t, 0);
    const lower_src *old = lower_words(t, vector);
    unsigned size = lower_count_words(t, vector->type->element);
    lower_src index = lower_arg32(t, inserts ? 2 : 1, false), *words = lower_new_result(t);
    for (unsigned i = 0; i < vector->type->count * size; i++) {
        lower_src is_here = lower_opi(t->b, LOWER_IEQ, index, i / size);
        if (inserts)
            words[i] =
                lower_select(t->b, is_here, lower_words(t, lower_ir_arg(t, 1))[i % size], old[i]);
        else
            words[i % size] =
                i < size ? old[i] : lower_select(t->b, is_here, old[i], words[i % size]);
    }
}

/* Of any type; lower_translate_arithmetic has those of one vector. */
static void select_words(lower_translator *t)
{
    lower_src condition = lower_arg(t, 0), *words = lower_new_result(t);
    const lower_src *if_true = lower_words(t, lower_ir_arg(t, 1));
    const lower_src *if_false = lower_words(t, lower_ir_arg(t, 2));
    for (uint32_t i = 0; i < lower_count_words(t, t->inst->type); i++)
        words[i] = lower_select(t->b, lower_lane(condition, condition.lanes > 1 ? i / 2 : 0),
                                if_true[i], if_false[i]);
}

bool lower_translate_composite(lower_translator *t)
{
    const ir_inst *inst = t->inst;
    lower_value *result = &t->values[inst->ref];
    switch (inst->op) {
    case OP_Undef: translate_constant(t, inst); return true;
    case OP_CompositeConstruct:
    case OP_SampledImage: concatenate(t, inst); return true;
    case OP_CompositeExtract: extract(t); return true;
    case OP_CompositeInsert: insert(t); return true;
    case OP_VectorShuffle: shuffle(t); return true;
    case OP_VectorExtractDynamic:
    case OP_VectorInsertDynamic: index_vector(t, inst->op == OP_VectorInsertDynamic); return true;
    case OP_Select:
        if (inst->type->lanes && inst->type->bits != 64)
            return false;
        select_words(t);
        return true;
    case OP_CopyObject:
    case OP_CopyLogical:
    case OP_ExpectKHR:
    case OP_Image:
        if (inst->type->op == OP_TypePointer && !lower_is_address(inst->type))
            result->pointer = (lower_pointer *)lower_pointer_of(t, lower_ir_arg(t, 0));
        else
            result->words = lower_words(t, lower_ir_arg(t, 0));
        return true;
    default: return false;
    }
}
