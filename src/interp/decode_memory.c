/* Decodes variables, pointers, loads, stores and atomics. A pointer into an invocation's own
 * storage is the index of a cell, and any other is an address. */
#include "interp/decode.h"

/* Machine code may multiply an index in 24 bits, and add offsets in 32. */
#define FOREIGN_INDEX_LIMIT (1u << 23)
#define FOREIGN_BUFFER_LIMIT (1u << 31)

static bool is_in_cells(uint32_t storage)
{
    return storage == SPV_StorageClass_Function || storage == SPV_StorageClass_Private ||
           storage == SPV_StorageClass_Input || storage == SPV_StorageClass_Output;
}

static bool is_writable(uint32_t storage)
{
    return storage != SPV_StorageClass_PushConstant && storage != SPV_StorageClass_UniformConstant;
}

static interp_place *new_place(decoder *d, const ir_inst *pointer)
{
    decode_require(d, pointer->type->op == OP_TypePointer);
    uint32_t storage = pointer->type->storage;
    bool is_packed = (storage == SPV_StorageClass_Workgroup && !d->shared_is_explicit) ||
                     storage == SPV_StorageClass_TaskPayloadWorkgroupEXT;
    interp_place *place = UTIL_NEW(d->arena, interp_place, 1);
    place->type = pointer->type->element;
    place->layout = is_in_cells(storage) ? LAYOUT_CELLS
                    : is_packed          ? LAYOUT_PACKED
                                         : LAYOUT_EXPLICIT;
    place->relaxed = pointer->flags & IR_RELAXED;
    if (ir_decoration(d->m, pointer, SPV_Decoration_Volatile))
        place->qualifiers = INTERP_VOLATILE;
    return d->values[pointer->ref].place = place;
}

static void fix_variable(decoder *d, const ir_inst *variable, uint64_t target)
{
    new_place(d, variable)->offset = target;
    d->values[variable->ref].is_fixed = true;
    d->values[variable->ref].root = variable;
}

static const decode_value *pointer_of(decoder *d, const ir_inst *pointer)
{
    const decode_value *v = &d->values[pointer->ref];
    if (!v->place && pointer->op == OP_Variable)
        decode_global(d, pointer);
    else if (!v->place)
        new_place(d, pointer);
    return v;
}

static interp_want want_of(decoder *d, const interp_walk *walk, const ir_inst *value)
{
    const interp_place *place = &walk->places[walk->depth];
    const ir_type *type = place->type;
    if (type->lanes != 1 && type->op != OP_TypePointer)
        decode_refuse(d, "memory that holds other things than numbers");
    interp_want want = {.kind = type->kind,
                        .width = 8 * interp_scalar_size(type),
                        .is_signed = type->is_signed,
                        .qualifiers = place->qualifiers,
                        .narrows = d->program->how.is_coarse,
                        .relaxed =
                            place->relaxed && type->bits == 32 && interp_relaxes(d->program)};
    if (walk->depth >= 1 && place[-1].type->op == OP_TypeVector) {
        want.lane = walk->indices[walk->depth - 1];
        want.is_pair = place[-1].type->count == 2;
    }
    if (walk->depth >= 2 && place[-2].type->op == OP_TypeMatrix) {
        want.in_matrix = true;
        want.on_diagonal = want.lane == walk->indices[walk->depth - 2];
    }
    if (d->program->how.hints && value)
        want.hint = interp_hint_of(d->program->how.hints, value);
    return want;
}

/* One for each cell of the place. `value` is the one whose uses guide made-up contents. */
static interp_leaf *leaves_of(decoder *d, interp_place place, const ir_inst *value)
{
    uint32_t count = decode_size(d, place.type), i = 0;
    d->leaves += count;
    if (d->leaves > INTERP_MAX_CELLS)
        decode_refuse(d, "code whose loads and stores name over 4 million scalars");
    interp_leaf *leaves = UTIL_NEW_RAW(d->arena, interp_leaf, count);
    interp_walk walk;
    interp_walk_start(&walk, d->shapes, place);
    for (const interp_place *leaf; i < count && (leaf = interp_walk_next(&walk)); i++)
        leaves[i] = (interp_leaf){leaf->offset, i, want_of(d, &walk, value)};
    d->cost += 2 * (uint64_t)count;
    return leaves;
}

void decode_local(decoder *d, const ir_inst *variable)
{
    uint32_t size = decode_size(d, variable->type->element), cell = decode_new_cells(d, size);
    fix_variable(d, variable, cell);
    if (variable->num_args)
        decode_move(d, cell, decode_operand(d, 0, size), size);
    else
        decode_emit(d, (interp_op){.run = interp_do_undefine, .dst = cell, .count = size});
}

/* One that only ever holds a constant is that constant's own cells. */
static void fill_temporary(decoder *d, const ir_inst *variable, const ir_inst *value)
{
    decode_value *v = &d->values[variable->ref];
    uint32_t size = decode_size(d, variable->type->element);
    decode_require(d, decode_size(d, value->type) == size);
    v->is_pooled = v->is_rewritten || !ir_is_const(value);
    fix_variable(d, variable, v->is_pooled ? decode_pooled_cells(d, size) : decode_cell(d, value));
}

/* After early tests the depth and the stencil reference have no effect. Machine code need not write
 * the first, and Valhall's writes neither. */
static bool comes_too_late(const decoder *d, const interp_leaf *output)
{
    const interp_program *p = d->program;
    bool is_depth = output->offset == INTERP_BUILTIN_OFFSET(SPV_BuiltIn_FragDepth, 0);
    bool is_stencil = output->offset == INTERP_BUILTIN_OFFSET(SPV_BuiltIn_FragStencilRefEXT, 0);
    return ((is_depth && p->how.is_foreign) || (is_stencil && p->how.is_valhall)) &&
           ir_execution_mode(d->m, ir_arg(d->m, p->entry_point, 0),
                             SPV_ExecutionMode_EarlyFragmentTests);
}

static void decode_own_global(decoder *d, const ir_inst *variable)
{
    interp_program *p = d->program;
    uint32_t storage = variable->type->storage, size = decode_size(d, variable->type->element);
    interp_reset reset = {decode_new_cells(d, size), size, 0};
    fix_variable(d, variable, reset.cell);
    if (variable->num_args) {
        const ir_inst *initializer = ir_arg(d->m, variable, 0);
        decode_require(d,
                       initializer->op != OP_Variable && decode_size(d, initializer->type) == size);
        reset.source = decode_cell(d, initializer);
    }
    if (storage != SPV_StorageClass_Input)
        UTIL_PUSH(d->arena, p->resets, reset);
    if (storage == SPV_StorageClass_Private)
        return;
    interp_leaf *leaves = leaves_of(d, decode_stage_place(d, variable), variable);
    for (uint32_t i = 0; i < size; i++) {
        leaves[i].cell += reset.cell;
        decode_require(d,
                       (leaves[i].offset & util_mask(INTERP_STAGE_SHIFT)) < INTERP_DISCARD_OFFSET);
        if (storage == SPV_StorageClass_Input)
            UTIL_PUSH(d->arena, p->inputs, leaves[i]);
        else if (!comes_too_late(d, &leaves[i]))
            UTIL_PUSH(d->arena, p->outputs, leaves[i]);
    }
}

static void decode_shared(decoder *d, const ir_inst *variable)
{
    fix_variable(d, variable, interp_space(SPACE_SHARED) + d->shared_size);
    if (variable->num_args) {
        if (ir_arg(d->m, variable, 0)->op != OP_ConstantNull)
            decode_refuse(d, "shared memory that starts with other values than zeros");
        const interp_place *place = d->values[variable->ref].place;
        const interp_leaf *leaves = leaves_of(d, *place, NULL);
        for (uint32_t i = 0, count = decode_size(d, place->type); i < count; i++)
            UTIL_PUSH(d->arena, d->program->shared_zeros, leaves[i]);
    }
    if (d->shared_is_explicit) /* all blocks overlap */
        return;
    d->shared_size += interp_shape_of(d->shapes, variable->type->element)->size[LAYOUT_PACKED];
    UTIL_PUSH(d->arena, d->program->shared_ends, (uint32_t)d->shared_size);
    d->shared_size += d->shared_size & 4;
    if (d->shared_size >> 24)
        decode_refuse(d, "over 16 MiB of shared memory");
}

void decode_global(decoder *d, const ir_inst *variable)
{
    decode_require(d, variable->type->op == OP_TypePointer);
    switch (variable->type->storage) {
    case SPV_StorageClass_Private:
    case SPV_StorageClass_Input:
    case SPV_StorageClass_Output: decode_own_global(d, variable); break;
    case SPV_StorageClass_Workgroup: decode_shared(d, variable); break;
    /* A mesh stage reads it as a made-up buffer, below all made-up addresses. */
    case SPV_StorageClass_TaskPayloadWorkgroupEXT:
        fix_variable(d, variable, interp_space(SPACE_PHYSICAL));
        break;
    case SPV_StorageClass_UniformConstant:
    case SPV_StorageClass_Uniform:
    case SPV_StorageClass_StorageBuffer:
    case SPV_StorageClass_PushConstant:
        fix_variable(d, variable, interp_bind_variable(d->program->how.bindings, d->m, variable));
        break;
    default: decode_refuse(d, spv_enumerant_name(SPV_KIND_StorageClass, variable->type->storage));
    }
}

bool decode_is_descriptor_array(const decoder *d, const ir_type *pointer, const ir_type *type)
{
    if (type->op != OP_TypeArray && type->op != OP_TypeRuntimeArray)
        return false;
    if (pointer->storage == SPV_StorageClass_UniformConstant)
        return true;
    bool is_buffer = pointer->storage == SPV_StorageClass_Uniform ||
                     pointer->storage == SPV_StorageClass_StorageBuffer;
    return is_buffer && interp_shape_of(d->shapes, type->element)->is_block;
}

static interp_index describe_index(const decoder *d, const ir_type *pointer,
                                   const interp_place *place)
{
    uint32_t count = interp_shape_of(d->shapes, place->type)->count;
    if (pointer->storage == SPV_StorageClass_UniformConstant &&
        interp_has_parts(place->type->element))
        decode_refuse(d, "a nested array of descriptors, or a uniform outside a block,");
    if (decode_is_descriptor_array(d, pointer, place->type))
        return (interp_index){.limit = count ? UTIL_MIN(count, INTERP_MAX_ELEMENTS)
                                             : INTERP_MAX_ELEMENTS,
                              .stride = (uint64_t)1 << INTERP_ELEMENT_SHIFT};
    uint64_t stride = interp_stride(d->shapes, place);
    if (place->type->op != OP_TypeRuntimeArray) {
        if (!count)
            decode_refuse_size(d, "an array has no elements");
        return (interp_index){.limit = count, .stride = stride};
    }
    uint64_t step = UTIL_MAX(stride, 1);
    uint64_t limit = d->program->how.is_foreign
                         ? UTIL_MIN(FOREIGN_INDEX_LIMIT, FOREIGN_BUFFER_LIMIT / step)
                         : ((uint64_t)1 << (INTERP_ELEMENT_SHIFT - 1)) / step;
    return (interp_index){.limit = UTIL_MAX(limit, 1), .stride = stride};
}

static interp_index describe_element(const decoder *d, const ir_type *pointer,
                                     const interp_place *place)
{
    const uint32_t *stride = ir_decoration(d->m, pointer->def, SPV_Decoration_ArrayStride);
    decode_require(d, stride || place->layout != LAYOUT_EXPLICIT);
    return (interp_index){.stride =
                              place->layout == LAYOUT_EXPLICIT
                                  ? *stride
                                  : interp_shape_of(d->shapes, place->type)->size[place->layout]};
}

static void decode_chain(decoder *d)
{
    const ir_inst *inst = d->inst, *base = decode_arg(d, 0);
    const decode_value *from = pointer_of(d, base);
    bool has_element = inst->op == OP_PtrAccessChain || inst->op == OP_InBoundsPtrAccessChain;
    interp_place place = *from->place;
    place.offset = 0;
    interp_index *indices = UTIL_NEW_RAW(d->arena, interp_index, inst->num_args);
    uint32_t count = 0;
    for (unsigned i = 1; i < inst->num_args; i++) {
        const ir_inst *index = decode_arg(d, i);
        uint64_t known = 0;
        bool is_known = decode_known(d, index, &known), is_element = has_element && i == 1;
        decode_require(d,
                       index->type->kind == IR_INT && (is_element || interp_has_parts(place.type)));
        if (!is_element && place.type->op == OP_TypeStruct) {
            decode_require(d, is_known);
            place = interp_part(d->shapes, &place, known);
            continue;
        }
        interp_index step = is_element ? describe_element(d, base->type, &place)
                                       : describe_index(d, base->type, &place);
        if (!is_element)
            place = interp_part(d->shapes, &place, 0);
        step.cell = decode_cell(d, index);
        step.width = index->type->bits;
        if (is_known && known < step.limit && util_sign_extend(known, step.width) >= 0)
            place.offset += known * step.stride;
        else
            indices[count++] = step;
    }
    decode_value *result = &d->values[inst->ref];
    decode_require(d, inst->type->op == OP_TypePointer);
    place.offset += from->is_fixed ? from->place->offset : 0;
    *new_place(d, inst) = place;
    result->root = from->root;
    result->is_fixed = from->is_fixed && !count;
    if (result->is_fixed)
        return;
    uint32_t start = from->is_fixed ? 0 : decode_cell(d, base);
    decode_emit(d, (interp_op){.run = interp_do_chain,
                               .args = {start},
                               .dst = decode_result(d),
                               .count = count,
                               .number = place.offset,
                               .data = indices});
    if (has_element && d->program->how.is_foreign &&
        base->type->storage != SPV_StorageClass_PhysicalStorageBuffer)
        decode_emit(d, (interp_op){.run = interp_do_confine,
                                   .args = {decode_cell(d, base)},
                                   .dst = decode_cell(d, inst),
                                   .number = FOREIGN_BUFFER_LIMIT});
}

static void decode_difference(decoder *d)
{
    const ir_inst *left = decode_arg(d, 0);
    uint64_t stride = describe_element(d, left->type, pointer_of(d, left)->place).stride;
    decode_require(d, stride && d->inst->type->kind == IR_INT && d->inst->type->lanes == 1);
    interp_op op = {.run = interp_do_pointer_difference,
                    .args = {decode_operand(d, 0, 1), decode_operand(d, 1, 1)},
                    .number = stride,
                    .format = decode_format(d, d->inst->type)};
    op.dst = decode_result(d);
    decode_emit(d, op);
}

/* args[0] is the pointer, and args[2] its storage class. */
static interp_op access_through(decoder *d, const ir_inst *pointer, interp_handler *run)
{
    return (interp_op){.run = run, .args = {decode_cell(d, pointer), 0, pointer->type->storage}};
}

static const interp_leaf *leaves_behind(decoder *d, const decode_value *pointer,
                                        const ir_inst *value)
{
    interp_place place = *pointer->place;
    place.offset = 0;
    uint32_t must_happen = SPV_MemoryAccess_Volatile | SPV_MemoryAccess_MakePointerVisible;
    if (d->inst->op >= OP_Load && d->inst->op <= OP_CopyMemory && d->inst->num_lits &&
        (ir_lits(d->inst)[0] & must_happen))
        place.qualifiers |= INTERP_VOLATILE;
    return leaves_of(d, place, value);
}

static void decode_load(decoder *d, const ir_inst *pointer, uint32_t dst, uint32_t count)
{
    const decode_value *v = pointer_of(d, pointer);
    const ir_type *type = v->place->type;
    decode_require(d, decode_size(d, type) == count);
    if (pointer->type->storage == SPV_StorageClass_UniformConstant) {
        if (type->lanes || interp_has_parts(type))
            decode_refuse(d, "loading an array of descriptors, or a uniform outside a block,");
        for (uint32_t i = 0; i < count; i++)
            decode_move(d, dst + i, decode_cell(d, pointer), 1);
        return;
    }
    bool in_cells = v->place->layout == LAYOUT_CELLS;
    if (in_cells && v->is_fixed) {
        decode_move(d, dst, v->place->offset, count);
    } else {
        interp_op op = access_through(d, pointer, in_cells ? interp_do_load_cells : interp_do_load);
        op.dst = dst;
        op.number = interp_is_original(d->program) ? v->place->vector_span : 0;
        op.count = count;
        op.data = in_cells ? NULL : leaves_behind(d, v, d->inst->ref ? d->inst : NULL);
        decode_emit(d, op);
    }
    if (v->place->relaxed && !(d->inst->flags & IR_RELAXED))
        decode_relax(d, type, dst);
}

void decode_store(decoder *d, const ir_inst *pointer, uint32_t source, uint32_t count)
{
    const decode_value *v = pointer_of(d, pointer);
    decode_require(d,
                   decode_size(d, v->place->type) == count && is_writable(pointer->type->storage));
    bool in_cells = v->place->layout == LAYOUT_CELLS;
    if (in_cells && v->is_fixed) {
        decode_move(d, v->place->offset, source, count);
        return;
    }
    interp_op op = access_through(d, pointer, in_cells ? interp_do_store_cells : interp_do_store);
    op.args[1] = source;
    op.count = count;
    op.data = in_cells ? NULL : leaves_behind(d, v, NULL);
    d->program->writes_memory |= !in_cells;
    decode_emit(d, op);
}

static void decode_copy(decoder *d)
{
    const ir_inst *source = decode_arg(d, 1);
    uint32_t count = decode_size(d, pointer_of(d, source)->place->type);
    uint32_t cells = decode_pooled_cells(d, count);
    decode_load(d, source, cells, count);
    decode_store(d, decode_arg(d, 0), cells, count);
    decode_free_cells(d, cells, count);
}

/* args[1] is the value, args[3] the comparator, and `number` whether anything uses the result. */
static void decode_atomic(decoder *d)
{
    const ir_inst *inst = d->inst, *pointer = decode_arg(d, 0);
    const decode_value *v = pointer_of(d, pointer);
    if (v->place->layout == LAYOUT_CELLS || v->place->type->lanes != 1)
        decode_refuse(d, "an atomic on a vector or on an invocation's own variable");
    interp_op op = access_through(d, pointer, interp_do_atomic);
    bool compares =
        inst->op == OP_AtomicCompareExchange || inst->op == OP_AtomicCompareExchangeWeak;
    op.args[1] = inst->num_args > 3 ? decode_operand(d, compares ? 4 : 3, 1) : 0;
    op.args[3] = compares ? decode_operand(d, 5, 1) : 0;
    op.format = decode_format(d, v->place->type);
    op.format.mode &= ~REAL_STRICT; /* the invocations come in any order */
    op.data = leaves_behind(d, v, inst->ref ? inst : NULL);
    op.dst = inst->ref ? decode_result(d) : decode_new_cells(d, 1);
    op.number = inst->ref && d->values[inst->ref].last_use;
    d->program->writes_memory = true;
    decode_emit(d, op);
}

static void decode_array_length(decoder *d)
{
    const ir_inst *pointer = decode_arg(d, 0);
    interp_place block = *pointer_of(d, pointer)->place;
    block.offset = 0;
    interp_place array = interp_part(d->shapes, &block, ir_lits(d->inst)[0]);
    decode_require(d, array.type->op == OP_TypeRuntimeArray && interp_stride(d->shapes, &array));
    interp_op op = access_through(d, pointer, interp_do_array_length);
    op.args[1] = array.offset;
    op.number = interp_stride(d->shapes, &array);
    op.dst = decode_result(d);
    decode_emit(d, op);
}

/* The neighbours' inputs are in the same cells of their own invocations. */
static void decode_interpolate(decoder *d)
{
    const ir_inst *pointer = decode_arg(d, 0);
    if (d->program->how.is_foreign && d->inst->op != OP_GlslInterpolateAtOffset) {
        decode_load(d, pointer, decode_result(d), decode_size(d, d->inst->type));
        return;
    }
    const decode_value *v = pointer_of(d, pointer);
    decode_require(d, d->program->model == SPV_ExecutionModel_Fragment &&
                          v->place->layout == LAYOUT_CELLS && d->inst->type->kind == IR_FLOAT);
    interp_op op = access_through(d, pointer, interp_do_interpolate);
    if (d->inst->op != OP_GlslInterpolateAtCentroid) {
        op.args[1] = decode_operand(d, 1, d->inst->op == OP_GlslInterpolateAtOffset ? 2 : 1);
        op.from = decode_format(d, decode_arg(d, 1)->type);
    }
    op.format = decode_format(d, d->inst->type);
    op.count = decode_size(d, d->inst->type);
    op.dst = decode_result(d);
    decode_emit(d, op);
}

bool decode_memory(decoder *d)
{
    const ir_inst *inst = d->inst;
    if ((inst->op >= OP_AtomicLoad && inst->op <= OP_AtomicXor) || inst->op == OP_AtomicFAddEXT ||
        inst->op == OP_AtomicFMinEXT || inst->op == OP_AtomicFMaxEXT) {
        decode_atomic(d);
        return true;
    }
    switch (inst->op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_PtrAccessChain:
    case OP_InBoundsPtrAccessChain: decode_chain(d); return true;
    case OP_CopyObject:
        if (inst->type->op == OP_TypePointer)
            decode_chain(d);
        return inst->type->op == OP_TypePointer;
    case OP_Load:
        decode_load(d, decode_arg(d, 0), decode_result(d), decode_size(d, inst->type));
        return true;
    case OP_GlslInterpolateAtCentroid:
    case OP_GlslInterpolateAtSample:
    case OP_GlslInterpolateAtOffset: decode_interpolate(d); return true;
    case OP_Store:
        if (d->values[decode_arg(d, 0)->ref].is_temporary &&
            !d->values[decode_arg(d, 0)->ref].place)
            fill_temporary(d, decode_arg(d, 0), decode_arg(d, 1));
        decode_store(d, decode_arg(d, 0), decode_operand(d, 1, 1),
                     decode_size(d, decode_arg(d, 1)->type));
        return true;
    case OP_CopyMemory: decode_copy(d); return true;
    case OP_PtrDiff: decode_difference(d); return true;
    case OP_ArrayLength: decode_array_length(d); return true;
    default: return false;
    }
}
