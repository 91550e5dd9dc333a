/* Pointers as offsets: access chains, the layout of types, and tight address arithmetic. */
#include "lower/translate.h"

/* How far into the sums behind an index to look for constants, and how large they may be. */
#define MAX_PEEL_DEPTH 4
#define MAX_PEELED 0xffff
/* An index into fewer bytes than this fits IMUL24. */
#define MUL24_RANGE (1u << 22)

/* A variable pointer's offset is a multiple of the size of its scalars, as a stride would be. What
 * that takes is made in the current block, so the result is not kept. */
static const lower_pointer *pointer_from_words(lower_translator *t, const ir_inst *value)
{
    const lower_src *words = lower_words(t, value);
    bool is_shared = value->type->storage == SPV_StorageClass_Workgroup;
    lower_pointer *p = UTIL_NEW_RAW(t->b->scratch, lower_pointer, 1);
    *p = (lower_pointer){.variable = is_shared ? &t->any_shared : &t->any_buffer,
                         .type = value->type->element,
                         .end = UINT32_MAX,
                         .base = is_shared ? LOWER_ABSENT : words[LOWER_POINTER_ELEMENT],
                         .origin = words[LOWER_POINTER_VARIABLE]};
    p->layout = p->variable->layout;
    p->is_volatile = p->variable->is_volatile;
    uint32_t unit = UTIL_MIN(lower_shape_of(t, p->type)->align, 4);
    lower_term *term = UTIL_NEW_RAW(t->b->scratch, lower_term, 1);
    *term = (lower_term){
        lower_opi(t->b, LOWER_USHR, words[LOWER_POINTER_OFFSET], (uint32_t)__builtin_ctz(unit)),
        unit, 0, NULL};
    p->terms = term;
    return p;
}

const lower_pointer *lower_pointer_of(lower_translator *t, const ir_inst *value)
{
    lower_value *entry = &t->values[value->ref];
    if (entry->pointer)
        return entry->pointer;
    if (value->op != OP_Variable && lower_can_vary(t, value->type))
        return pointer_from_words(t, value);
    if (value->type->op != OP_TypePointer)
        lower_refuse(t, spv_op_name(value->type->op));
    lower_pointer *pointer = entry->pointer = UTIL_NEW(t->b->scratch, lower_pointer, 1);
    pointer->type = value->type->element;
    if (lower_is_address(value->type)) {
        pointer->layout = LOWER_DECORATED;
        pointer->base = lower_pick(t->b, lower_words(t, value), 2, 1);
        return pointer;
    }
    if (value->op != OP_Variable)
        lower_refuse(t, "variable pointers");
    lower_variable *variable = pointer->variable = lower_variable_of(t, value);
    pointer->layout = variable->layout;
    pointer->is_volatile = variable->is_volatile;
    pointer->is_read_only = variable->is_read_only;
    if (variable->home == LOWER_IN_MEMORY)
        pointer->offset = variable->start;
    if (variable->resource != LOWER_NONE)
        pointer->base = lower_int(t->b, 32, 0);
    return pointer;
}

static uint32_t decorated(const lower_translator *t, const uint32_t *literal)
{
    if (!literal)
        lower_refuse(t, "buffers without an explicit layout");
    return *literal;
}

static uint32_t lane_size(const lower_translator *t, const lower_pointer *p, const ir_type *scalar)
{
    const lower_shape *shape = lower_shape_of(t, scalar);
    return p->layout == LOWER_BY_WORDS ? 4 * shape->words : shape->size;
}

/* Makes the pointer point at its first element, and returns the distance to the next. */
static uint32_t enter_element(const lower_translator *t, lower_pointer *p)
{
    const ir_type *whole = p->type;
    p->type = whole->element;
    if (p->layout != LOWER_DECORATED)
        return lane_size(t, p, p->type);
    if (whole->op == OP_TypeVector)
        return p->lane_stride ? p->lane_stride : lane_size(t, p, p->type);
    if (whole->op != OP_TypeMatrix)
        return decorated(t, ir_decoration(t->m, whole->def, SPV_Decoration_ArrayStride));
    p->lane_stride = p->is_row_major ? p->matrix_stride : 0;
    return p->is_row_major ? lane_size(t, p, p->type->element) : p->matrix_stride;
}

/* What its decorations say of each member of a struct, kept as the type's `pointer`. The one past
 * the last has the `first` of the member that starts last. */
static const lower_pointer *members_of(const lower_translator *t, const ir_type *type)
{
    lower_pointer **members = &t->values[type->def->ref].pointer;
    if (*members)
        return *members;
    *members = UTIL_NEW(t->b->scratch, lower_pointer, type->count + 1);
    lower_pointer *last = &(*members)[type->count];
    ir_for_note(note, t->m, type->def) {
        const uint32_t *lits = ir_lits(note);
        if (note->op != OP_MemberDecorate || lits[0] >= type->count)
            continue;
        lower_pointer *member = &(*members)[lits[0]];
        member->is_row_major |= lits[1] == SPV_Decoration_RowMajor;
        member->is_volatile |=
            lits[1] == SPV_Decoration_Volatile || lits[1] == SPV_Decoration_Coherent;
        if (lits[1] == SPV_Decoration_MatrixStride)
            member->matrix_stride = lits[2];
        if (lits[1] != SPV_Decoration_Offset)
            continue;
        member->layout = LOWER_DECORATED;
        member->offset = lits[2];
        if (member->offset >= last->offset)
            *last = (lower_pointer){.offset = member->offset, .first = lits[0]};
    }
    return *members;
}

static void enter_member(const lower_translator *t, lower_pointer *p, uint32_t member)
{
    const ir_type *whole = p->type;
    p->type = ir_member_type(t->m, whole, member);
    if (p->layout != LOWER_DECORATED) {
        const lower_shape *shape = lower_shape_of(t, whole);
        p->offset += p->layout == LOWER_PACKED ? shape->member_offsets[member]
                                               : 4 * shape->member_words[member];
        return;
    }
    const lower_pointer *layout = &members_of(t, whole)[member];
    p->is_row_major = layout->is_row_major;
    p->is_volatile |= layout->is_volatile;
    p->matrix_stride = layout->matrix_stride;
    p->offset += decorated(t, layout->layout == LOWER_DECORATED ? &layout->offset : NULL);
}

/* Access chains */

/* Returns the index less the constants in it, which it adds to `constant`. Accesses that differ
 * only by those then share their arithmetic, and can be joined. */
static lower_src peel(lower_builder *b, lower_src index, uint32_t *constant, unsigned depth)
{
    uint32_t value, inner = 0;
    lower_op op = index.def->op;
    if (lower_splat_value(index, &value) && (!depth || value + MAX_PEELED <= 2 * MAX_PEELED)) {
        *constant += value;
        return lower_int(b, 32, 0);
    }
    bool is_sum = op == LOWER_IADD ||
                  (op == LOWER_IOR && !(index.def->src[0].def->ones & index.def->src[1].def->ones));
    bool scales = (op == LOWER_ISHL || op == LOWER_IMUL) && lower_match_const(b, index, op, &value);
    if (depth == MAX_PEEL_DEPTH || !(is_sum || scales))
        return index;
    lower_src left = peel(b, lower_inner(b, index, 0), &inner, depth + 1);
    lower_src right = lower_inner(b, index, 1);
    if (is_sum)
        right = peel(b, right, &inner, depth + 1);
    else
        inner *= op == LOWER_ISHL ? 1u << (value & 31) : value;
    if (!inner || inner + MAX_PEELED > 2 * MAX_PEELED)
        return index;
    *constant += inner;
    return lower_op2(b, is_sum ? LOWER_IADD : op, left, right);
}

static void add_index(lower_translator *t, lower_pointer *p, lower_src index, uint32_t stride,
                      uint32_t count)
{
    uint32_t constant = 0;
    index = lower_resolve(t->b, index);
    if (!lower_is_const(index) && !p->terms) {
        uint64_t end = p->offset + (uint64_t)count * stride;
        bool is_strided = p->is_row_major && p->type->lanes > 1;
        p->first = p->offset;
        p->end = count && !is_strided && end < UINT32_MAX ? (uint32_t)end : UINT32_MAX;
    }
    if (p->variable->home == LOWER_IN_MEMORY || lower_is_const(index))
        index = peel(t->b, index, &constant, 0);
    p->offset += constant * stride;
    p->is_astray |= p->variable->home != LOWER_IN_MEMORY && constant >= count;
    if (!index.def->ones)
        return;
    lower_term *term = UTIL_NEW_RAW(t->b->scratch, lower_term, 1);
    *term = (lower_term){index, stride, count, p->terms};
    p->terms = term;
}

/* An index is signed, and the sum has 64 bits. */
static void advance_address(lower_translator *t, lower_pointer *p, const ir_inst *index,
                            uint32_t stride, bool is_negative_allowed)
{
    lower_builder *b = t->b;
    uint64_t value;
    if (ir_const_scalar(index, &value) && util_sign_extend(value, index->type->bits) >= 0 &&
        value <= MAX_PEELED && value * stride + p->offset <= MAX_PEELED) {
        p->offset += (uint32_t)value * stride;
        return;
    }
    lower_wide step = {lower_int(b, 32, stride), lower_int(b, 32, 0)};
    step = lower_wide_multiply(b, lower_wide_value(t, index, is_negative_allowed), step);
    step = lower_wide_add(b, (lower_wide){lower_lane(p->base, 0), lower_lane(p->base, 1)}, step);
    p->base = lower_gather(b, 2, (lower_src[]){step.low, step.high});
}

static bool is_descriptor_array(const lower_pointer *p)
{
    if (!p->variable || p->variable->resource == LOWER_NONE)
        return false;
    for (const ir_type *type = p->variable->def->type->element;
         type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray; type = type->element) {
        if (type == p->type)
            return true;
    }
    return false;
}

static void follow_index(lower_translator *t, lower_pointer *p, const ir_inst *index)
{
    uint32_t count = p->type->count;
    uint64_t member = 0;
    if (p->type->op == OP_TypeStruct) {
        ir_const_scalar(index, &member);
        enter_member(t, p, (uint32_t)member);
    } else if (is_descriptor_array(p)) {
        lower_src outer = lower_opi(t->b, LOWER_IMUL, p->base, count);
        p->base = lower_op2(t->b, LOWER_IADD, outer, lower_value32(t, index, false));
        p->type = p->type->element;
        /* Front ends put NonUniform on any of several values, and the optimizer may drop those. */
        p->is_non_uniform =
            !lower_is_const(p->base) && ir_has_capability(t->m, SPV_Capability_ShaderNonUniform);
        if (!lower_is_const(p->base) && !t->options->allow_descriptor_indexing)
            lower_refuse(t, "indexing arrays of descriptors by a variable");
    } else if (!p->variable) {
        advance_address(t, p, index, enter_element(t, p), false);
    } else {
        uint32_t stride = enter_element(t, p);
        add_index(t, p, lower_value32(t, index, false), stride, count);
    }
}

/* The distance between the elements that OpPtrAccessChain and OpPtrDiff count. */
static uint32_t stride_of(const lower_translator *t, const lower_pointer *p, const ir_type *type)
{
    if (p->variable && !lower_can_vary(t, type))
        lower_refuse(t, "variable pointers");
    if (p->layout == LOWER_DECORATED)
        return decorated(t, ir_decoration(t->m, type->def, SPV_Decoration_ArrayStride));
    return lower_shape_of(t, p->type)->size;
}

/* The step may go back, so nothing is known of the range. */
static void step_over_elements(lower_translator *t, lower_pointer *p, const ir_inst *index,
                               uint32_t stride)
{
    if (ir_decoration(t->m, p->type->def, SPV_Decoration_Block))
        lower_refuse(t, "OpPtrAccessChain from one block to another");
    add_index(t, p, lower_value32(t, index, true), stride, 0);
    p->first = 0;
    p->end = UINT32_MAX;
}

void lower_translate_access_chain(lower_translator *t)
{
    const ir_inst *chain = t->inst, *base = lower_ir_arg(t, 0);
    lower_pointer *p = UTIL_NEW_RAW(t->b->scratch, lower_pointer, 1);
    *p = *lower_pointer_of(t, base);
    if (p->texel)
        lower_refuse(t, "pointers into texels");
    unsigned first = 1;
    if (!ir_is_access_chain(chain)) {
        uint32_t stride = stride_of(t, p, base->type);
        if (p->variable)
            step_over_elements(t, p, lower_ir_arg(t, first++), stride);
        else
            advance_address(t, p, lower_ir_arg(t, first++), stride, true);
    }
    for (unsigned i = first; i < chain->num_args; i++)
        follow_index(t, p, lower_ir_arg(t, i));
    t->values[chain->ref].pointer = p;
    if (!p->variable) {
        lower_wide address =
            lower_wide_add(t->b, (lower_wide){lower_lane(p->base, 0), lower_lane(p->base, 1)},
                           (lower_wide){lower_int(t->b, 32, p->offset), lower_int(t->b, 32, 0)});
        lower_src *words = lower_new_result(t);
        words[0] = address.low;
        words[1] = address.high;
    }
}

/* Variable pointers */

static bool is_in_matrix(const lower_pointer *p)
{
    const ir_type *type = p->type;
    while (type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray)
        type = type->element;
    return p->layout == LOWER_DECORATED &&
           (type->op == OP_TypeMatrix || (type->op == OP_TypeVector && p->lane_stride));
}

lower_src *lower_pointer_words(lower_translator *t, const ir_inst *value)
{
    lower_builder *b = t->b;
    const lower_pointer *p = lower_pointer_of(t, value);
    /* SPIR-V allows neither, and the words have no room for their strides. */
    if (is_in_matrix(p) || is_descriptor_array(p))
        lower_refuse(t, "variable pointers to matrices or to arrays of blocks");
    bool is_shared = p->variable->space == LOWER_SHARED;
    lower_src *words = UTIL_NEW_RAW(b->scratch, lower_src, LOWER_POINTER_WORDS);
    words[LOWER_POINTER_VARIABLE] =
        p->origin.def ? p->origin : lower_int(b, 32, is_shared ? 1 : p->variable->def->ref);
    words[LOWER_POINTER_ELEMENT] = is_shared ? lower_int(b, 32, 0) : p->base;
    lower_src offset = lower_int(b, 32, p->offset);
    for (const lower_term *term = p->terms; term; term = term->next)
        offset =
            lower_op2(b, LOWER_IADD, lower_opi(b, LOWER_IMUL, term->index, term->stride), offset);
    words[LOWER_POINTER_OFFSET] = offset;
    return words;
}

void lower_translate_pin(lower_translator *t)
{
    lower_pointer *p = UTIL_NEW_RAW(t->b->scratch, lower_pointer, 1);
    const lower_pointer *whole = lower_pointer_of(t, lower_ir_arg(t, 1));
    *p = *lower_pointer_of(t, lower_ir_arg(t, 0));
    p->variable = whole->variable;
    p->is_volatile |= whole->is_volatile || whole->type->has_volatile;
    p->is_read_only = whole->is_read_only;
    p->is_non_uniform = is_descriptor_array(whole);
    if (!p->is_non_uniform)
        p->base = whole->base;
    t->values[t->inst->ref].pointer = p;
}

void lower_compare_pointers(lower_translator *t)
{
    lower_builder *b = t->b;
    const ir_inst *left = lower_ir_arg(t, 0), *right = lower_ir_arg(t, 1);
    if (!lower_can_vary(t, left->type) || !lower_can_vary(t, right->type))
        lower_refuse(t, spv_op_name(t->inst->op));
    const lower_src *x = lower_words(t, left), *y = lower_words(t, right);
    if (t->inst->op == OP_PtrDiff) { /* the remainders are equal, so they cancel */
        lower_src stride = lower_int(b, 32, stride_of(t, lower_pointer_of(t, left), left->type));
        lower_wide to = {lower_udiv(b, x[LOWER_POINTER_OFFSET], stride, false),
                         lower_int(b, 32, 0)};
        lower_wide from = {lower_udiv(b, y[LOWER_POINTER_OFFSET], stride, false), to.high};
        lower_set_wide_result(t, lower_wide_binary(t, OP_ISub, to, from));
        return;
    }
    lower_src same = lower_int(b, 1, 1);
    for (unsigned i = 0; i < LOWER_POINTER_WORDS; i++)
        same = lower_op2(b, LOWER_IAND, lower_op2(b, LOWER_IEQ, x[i], y[i]), same);
    lower_set_result(t, t->inst->op == OP_PtrEqual ? same : lower_op1(b, LOWER_INOT, same));
}

/* Addresses */

static unsigned choose_shift(const lower_translator *t, const lower_pointer *p,
                             const lower_mem *mem)
{
    unsigned shift = t->options->max_shift[mem->space];
    if (mem->bits < 32)
        shift = UTIL_MIN(shift, mem->bits / 16u);
    for (const lower_term *term = p->terms; term; term = term->next)
        shift = UTIL_MIN(shift, (unsigned)__builtin_ctz(term->stride | 1u << 31));
    return shift;
}

void lower_address(lower_translator *t, const lower_pointer *p, uint32_t offset, lower_inst *inst)
{
    lower_builder *b = t->b;
    lower_mem *mem = &inst->mem;
    mem->space = p->variable ? p->variable->space : LOWER_GLOBAL;
    mem->resource = p->variable ? p->variable->resource : LOWER_NONE;
    mem->offset = offset;
    mem->first = p->first;
    mem->end = p->end;
    mem->shift = choose_shift(t, p, mem);
    inst->src[LOWER_MEM_BASE] = p->base;
    inst->flags |= p->is_non_uniform ? LOWER_NON_UNIFORM : 0;
    bool is_small = t->options->has_mul24 && p->end - p->first < MUL24_RANGE;
    lower_src sum = lower_int(b, 32, 0);
    for (const lower_term *term = p->terms; term; term = term->next) {
        lower_src part = lower_opi(b, is_small ? LOWER_IMUL24 : LOWER_IMUL, term->index,
                                   term->stride >> mem->shift);
        sum = lower_op2(b, LOWER_IADD, part, sum);
    }
    inst->src[LOWER_MEM_OFFSET] = p->terms ? sum : LOWER_ABSENT;
}

/* Leaves */

/* `count` lanes of a scalar type, adjacent in memory. */
static void add_leaves(lower_translator *t, const lower_pointer *p, ir_type *scalar,
                       uint32_t offset, unsigned count, uint32_t first, unsigned step)
{
    bool is_narrow = p->layout != LOWER_BY_WORDS && (scalar->bits == 8 || scalar->bits == 16);
    unsigned words = count * lower_shape_of(t, scalar)->words;
    for (unsigned done = 0; done < words; done += 4) {
        UTIL_PUSH(t->b->scratch, t->leaves,
                  (lower_leaf){scalar, offset + 4 * done, first + done, UTIL_MIN(words - done, 4),
                               step, lower_word_bits(scalar), is_narrow ? scalar->bits : 32});
    }
}

/* False if the type has to be taken apart further. */
static bool add_whole(lower_translator *t, const lower_pointer *p, uint32_t first)
{
    ir_type *type = p->type;
    if (type->op == OP_TypeMatrix && p->is_row_major) {
        unsigned rows = type->element->count;
        for (unsigned row = 0; row < rows; row++)
            add_leaves(t, p, type->element->element, p->offset + row * p->matrix_stride,
                       type->count, first + row, rows);
        return true;
    }
    if (ir_is_aggregate(type) || type->op == OP_TypeMatrix ||
        (type->op == OP_TypeVector && p->lane_stride))
        return false;
    add_leaves(t, p, ir_lane_type(type), p->offset, UTIL_MAX(type->lanes, 1), first, 1);
    return true;
}

typedef struct open_part {
    lower_pointer pointer;
    uint32_t next;
} open_part;

void lower_find_leaves(lower_translator *t, const lower_pointer *pointer)
{
    UTIL_VEC(open_part) stack = {0};
    uint32_t first = 0;
    t->leaves.count = 0;
    lower_count_words(t, pointer->type);
    for (lower_pointer part = *pointer;;) {
        if (add_whole(t, &part, first))
            first += lower_shape_of(t, part.type)->words;
        else
            UTIL_PUSH(t->b->scratch, stack, (open_part){part, 0});
        while (stack.count && UTIL_LAST(stack).next == UTIL_LAST(stack).pointer.type->count)
            stack.count--;
        if (!stack.count)
            return;
        uint32_t index = UTIL_LAST(stack).next++;
        part = UTIL_LAST(stack).pointer;
        if (part.type->op == OP_TypeStruct) {
            enter_member(t, &part, index);
        } else {
            uint32_t stride = enter_element(t, &part);
            part.offset += index * stride;
        }
    }
}

void lower_find_value_leaves(lower_translator *t, ir_type *type)
{
    lower_find_leaves(t, &(lower_pointer){.type = type, .layout = LOWER_BY_WORDS});
}

uint32_t lower_decorated_size(lower_translator *t, ir_type *type)
{
    lower_pointer p = {.type = type, .layout = LOWER_DECORATED};
    while (p.type->count && p.type->op != OP_TypePointer) {
        uint32_t count = p.type->count;
        if (p.type->op == OP_TypeStruct) {
            /* Members cannot overlap, so the one that starts last ends last. */
            enter_member(t, &p, members_of(t, p.type)[count].first);
        } else {
            uint32_t stride = enter_element(t, &p);
            p.offset += (count - 1) * stride;
        }
    }
    return p.offset + lower_shape_of(t, p.type)->size;
}
