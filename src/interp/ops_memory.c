/* Pointers, loads, stores and atomics. An index that is open or out of bounds makes the pointer
 * open: a load through it is undefined, and a store makes the invocation doubtful. */
#include "interp/conduct.h"

void interp_do_undefine(interp_thread *t, const interp_op *op)
{
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = cell_undefined();
}

void interp_do_chain(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = op->args[0] ? t->cells[op->args[0]] : cell_sure(0);
    pointer.bits += op->number;
    const interp_index *indices = op->data;
    for (uint32_t i = 0; i < op->count; i++) {
        const interp_index *step = &indices[i];
        interp_cell index = t->cells[step->cell];
        uint64_t value = util_sign_extend(index.bits, step->width);
        /* A runtime array is as long as any 32-bit index needs. */
        if (step->limit && step->width <= 32)
            value = (uint32_t)value;
        if (step->limit && value >= step->limit) {
            pointer.unknown = UINT32_MAX;
            value = 0;
        }
        if (cell_unknown(index, step->width))
            pointer.unknown = UINT32_MAX;
        pointer.bits += value * step->stride;
    }
    t->run->has_strayed |= pointer.unknown != 0;
    t->cells[op->dst] = pointer;
}

/* Whether both are in one buffer, or in one shared variable or just past its end. */
static bool are_in_one_object(const interp_program *p, interp_address a, interp_address b)
{
    if (a >> INTERP_ELEMENT_SHIFT != b >> INTERP_ELEMENT_SHIFT)
        return false;
    if (interp_space_of(a) != SPACE_SHARED || !p->shared_ends.count)
        return true;
    uint64_t low = UTIL_MIN(a, b) - interp_space(SPACE_SHARED);
    uint64_t high = UTIL_MAX(a, b) - interp_space(SPACE_SHARED);
    for (uint32_t i = 0; i < p->shared_ends.count; i++) {
        if (low < p->shared_ends.data[i])
            return high <= p->shared_ends.data[i];
    }
    return low == high;
}

/* Machine code lays memory out in its own way, so a pointer that has left the object of args[0], or
 * its first `number` bytes, is open. */
void interp_do_confine(interp_thread *t, const interp_op *op)
{
    interp_cell *pointer = &t->cells[op->dst];
    if (!are_in_one_object(t->program, t->cells[op->args[0]].bits, pointer->bits) ||
        (pointer->bits & util_mask(INTERP_ELEMENT_SHIFT)) >= op->number) {
        pointer->unknown = UINT32_MAX;
        t->run->has_strayed = true;
    }
}

/* `number` is the stride. */
void interp_do_pointer_difference(interp_thread *t, const interp_op *op)
{
    interp_cell a = t->cells[op->args[0]], b = t->cells[op->args[1]];
    int64_t bytes = (int64_t)(a.bits - b.bits), stride = (int64_t)op->number;
    bool is_open = a.doubt || b.doubt || !a.bits || bytes % stride ||
                   !are_in_one_object(t->program, a.bits, b.bits);
    t->cells[op->dst] = cell_with_unknown((uint64_t)(bytes / stride) & util_mask(op->format.width),
                                          is_open ? UINT64_MAX : 0, op->format.width);
}

static interp_cell pointer_to_cells(const interp_thread *t, const interp_op *op)
{
    interp_cell pointer = t->cells[op->args[0]];
    if (!pointer.bits || pointer.bits > t->program->cells.count - op->count)
        return cell_undefined();
    return pointer;
}

static void load_nothing(interp_thread *t, const interp_op *op)
{
    t->run->has_strayed = true;
    interp_do_undefine(t, op);
}

bool interp_may_store(interp_thread *thread, interp_cell pointer)
{
    if (pointer.doubt)
        interp_mark_doubtful(thread->run, thread->invocation);
    return !pointer.doubt;
}

void interp_do_load_cells(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = pointer_to_cells(t, op);
    if (pointer.doubt)
        load_nothing(t, op);
    for (uint32_t i = 0; !pointer.doubt && i < op->count; i++)
        t->cells[op->dst + i] = t->cells[pointer.bits + i];
}

void interp_do_store_cells(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = pointer_to_cells(t, op);
    if (!interp_may_store(t, pointer))
        return;
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[pointer.bits + i] = t->cells[op->args[1] + i];
}

static interp_cell pointer_to_memory(const interp_thread *t, const interp_op *op)
{
    interp_cell pointer = t->cells[op->args[0]];
    unsigned space = interp_space_of(pointer.bits);
    bool is_in_place = space >= SPACE_FIRST_BINDING || space == SPACE_PUSH_CONSTANTS;
    if (op->args[2] == SPV_StorageClass_Workgroup) {
        uint64_t group = t->invocation / t->run->world->launch.group_size;
        pointer.bits += group << INTERP_SHARED_SHIFT;
        is_in_place = space == SPACE_SHARED;
    } else if (op->args[2] == SPV_StorageClass_PhysicalStorageBuffer) {
        is_in_place = space == SPACE_PHYSICAL;
    }
    return is_in_place ? pointer : cell_undefined();
}

static void note_leaves(interp_run *run, interp_address address, const interp_leaf *leaves,
                        uint32_t count, uint32_t beyond)
{
    uint64_t end = 0;
    unsigned volatile_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        end = UTIL_MAX(end, leaves[i].offset + leaves[i].want.width / 8);
        volatile_count += (leaves[i].want.qualifiers & INTERP_VOLATILE) != 0;
    }
    interp_note_access(run, address, end + beyond, volatile_count);
}

/* `number` is how much further the memory must reach, as a buffer holds whole vectors. */
void interp_do_load(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = pointer_to_memory(t, op);
    if (pointer.doubt) {
        t->run->has_read_astray |= op->args[2] != SPV_StorageClass_Workgroup;
        load_nothing(t, op);
        return;
    }
    if (op->args[2] != SPV_StorageClass_PushConstant)
        note_leaves(t->run, pointer.bits, op->data, op->count, op->number);
    bool may_race = t->run->tracks_races && op->args[2] != SPV_StorageClass_PushConstant;
    const interp_leaf *leaves = op->data;
    for (uint32_t i = 0; i < op->count; i++) {
        interp_address address = pointer.bits + leaves[i].offset;
        if (may_race)
            interp_note_read(t->run, address, leaves[i].want.width / 8);
        t->cells[op->dst + i] =
            interp_read(t->run, address, leaves[i].want.width / 8, &leaves[i].want);
    }
}

/* Where invocations write different values in no fixed order, any may be the last. */
void interp_store_scalar(interp_run *run, interp_address address, unsigned size, interp_cell cell)
{
    if (run->tracks_races && interp_note_write(run, address, size)) {
        interp_cell old = interp_read(run, address, size, NULL);
        if (old.bits != cell.bits || old.doubt != cell.doubt)
            cell = cell_with_unknown(cell.bits, UINT64_MAX, 8 * size);
    }
    interp_write(run, address, size, cell);
}

void interp_do_store(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = pointer_to_memory(t, op);
    if (t->is_helper || !interp_may_store(t, pointer))
        return;
    const interp_leaf *leaves = op->data;
    note_leaves(t->run, pointer.bits, leaves, op->count, 0);
    for (uint32_t i = 0; i < op->count; i++)
        interp_store_scalar(t->run, pointer.bits + leaves[i].offset, leaves[i].want.width / 8,
                            interp_relax_cell(t->cells[op->args[1] + i], &leaves[i].want));
}

/* OP_Nop for those whose order matters even when nothing reads their result. */
static spv_op commuting_operation(spv_op atomic)
{
    switch (atomic) {
    case OP_AtomicIIncrement:
    case OP_AtomicIAdd: return OP_IAdd;
    case OP_AtomicIDecrement:
    case OP_AtomicISub: return OP_ISub;
    case OP_AtomicSMin: return OP_GlslSMin;
    case OP_AtomicUMin: return OP_GlslUMin;
    case OP_AtomicSMax: return OP_GlslSMax;
    case OP_AtomicUMax: return OP_GlslUMax;
    case OP_AtomicAnd: return OP_BitwiseAnd;
    case OP_AtomicOr: return OP_BitwiseOr;
    case OP_AtomicXor: return OP_BitwiseXor;
    case OP_AtomicFAddEXT: return OP_FAdd;
    case OP_AtomicFMinEXT: return OP_GlslNMin;
    case OP_AtomicFMaxEXT: return OP_GlslNMax;
    default: return OP_Nop;
    }
}

static interp_cell atomic_result(const interp_thread *t, const interp_op *op, interp_cell old)
{
    interp_format f = op->format;
    interp_cell value = op->args[1] ? t->cells[op->args[1]] : cell_sure(1);
    spv_op code = commuting_operation(op->code);
    if (code == OP_FAdd || code == OP_GlslNMin || code == OP_GlslNMax)
        return real_cell(interp_float_binary(code, real_of(old, f), real_of(value, f), f), f);
    if (code != OP_Nop)
        return interp_integer(code, old, value, f.width);
    if (!op->args[3])
        return value;
    interp_cell matches = interp_integer(OP_IEqual, old, t->cells[op->args[3]], f.width);
    interp_cell result = matches.bits ? value : old;
    return matches.doubt ? cell_with_unknown(result.bits, UINT64_MAX, f.width) : result;
}

void interp_do_atomic(interp_thread *t, const interp_op *op)
{
    interp_run *run = t->run;
    interp_cell pointer = pointer_to_memory(t, op);
    t->cells[op->dst] = cell_undefined();
    if (t->is_helper || !interp_may_store(t, pointer))
        return;
    const interp_leaf *leaf = op->data;
    unsigned size = leaf->want.width / 8;
    if (op->args[2] != SPV_StorageClass_Image)
        interp_note_access(run, pointer.bits, size, 0);
    if (op->number || commuting_operation(op->code) == OP_Nop)
        interp_note_read(run, pointer.bits, size);
    interp_cell old = t->cells[op->dst] = interp_read(run, pointer.bits, size, &leaf->want);
    if (op->code == OP_AtomicLoad)
        return;
    run->has_raced |= interp_note_write(run, pointer.bits, size) && run->atomic_op != op->code;
    run->atomic_op = op->code;
    interp_note_atomic(run, pointer.bits);
    interp_write(run, pointer.bits, size, atomic_result(t, op, old));
}

void interp_do_array_length(interp_thread *t, const interp_op *op)
{
    interp_cell pointer = t->cells[op->args[0]];
    uint32_t size = interp_size_of_buffer(t->run->world, pointer.bits), start = op->args[1];
    interp_note_access(t->run, pointer.bits, 0, 0);
    t->cells[op->dst] = cell_with_unknown(size > start ? (size - start) / op->number : 0,
                                          pointer.doubt || size < start ? UINT64_MAX : 0, 32);
}

static bool is_lane(const interp_op *op, interp_cell index)
{
    return !cell_unknown(index, op->from.width) && index.bits < op->number;
}

void interp_do_extract_lane(interp_thread *t, const interp_op *op)
{
    interp_cell index = t->cells[op->args[1]];
    t->cells[op->dst] = is_lane(op, index) ? t->cells[op->args[0] + index.bits] : cell_undefined();
}

void interp_do_insert_lane(interp_thread *t, const interp_op *op)
{
    interp_cell index = t->cells[op->args[2]];
    for (uint32_t i = 0; i < op->count; i++)
        t->cells[op->dst + i] = !is_lane(op, index) ? cell_undefined()
                                : i == index.bits   ? t->cells[op->args[1]]
                                                    : t->cells[op->args[0] + i];
}
