/* Types: their descriptions, and finding or making one. */
#include "ir/ir.h"

#define MAX_LEAVES (1u << 20)
/* Whoever walks the leaves of a type may recurse, as deeper types claim to have none. */
#define MAX_DEPTH 32

static void count_leaves(ir_type *type, uint64_t leaves, unsigned inner_depth)
{
    type->depth = UTIL_MIN(inner_depth, MAX_DEPTH) + 1;
    type->leaves = leaves <= MAX_LEAVES && type->depth <= MAX_DEPTH ? (uint32_t)leaves : 0;
}

/* A module may declare a narrow type for storage alone, and then has no constants of it and does
 * nothing with it but load, store and convert. */
static bool may_compute_with(const ir_module *m, const ir_type *scalar)
{
    if (scalar->bits == 8)
        return ir_has_capability(m, SPV_Capability_Int8);
    if (scalar->bits == 16)
        return ir_has_capability(m, scalar->kind == IR_INT ? SPV_Capability_Int16
                                                           : SPV_Capability_Float16);
    return true;
}

static void describe_scalar(const ir_module *m, ir_type *type, ir_scalar_kind kind, uint32_t bits)
{
    bool is_usual = bits == 16 || bits == 32 || bits == 64 || (kind == IR_INT && bits == 8);
    if (kind != IR_BOOL && !is_usual)
        return;
    type->kind = kind;
    type->bits = bits;
    type->lanes = 1;
    type->is_plain = may_compute_with(m, type);
}

static uint32_t known_length(const ir_module *m, const ir_inst *def)
{
    uint64_t length;
    return ir_const_scalar(ir_arg(m, def, 1), &length) && length <= INT32_MAX ? (uint32_t)length
                                                                              : 0;
}

static void describe_array(const ir_module *m, ir_type *type)
{
    type->count = type->op == OP_TypeArray ? known_length(m, type->def) : 0;
    count_leaves(type, (uint64_t)type->count * type->element->leaves, type->element->depth);
    type->is_plain = type->op == OP_TypeArray && type->element->is_plain;
    type->forbids = type->element->forbids;
    type->has_handle = type->element->has_handle;
}

static void describe_struct(const ir_module *m, ir_type *type)
{
    uint64_t leaves = 0;
    unsigned depth = 0;
    type->count = type->def->num_args;
    type->is_plain = true;
    for (uint32_t i = 0; i < type->count; i++) {
        const ir_type *member = ir_member_type(m, type, i);
        leaves += member->leaves ? member->leaves : MAX_LEAVES + 1;
        type->is_plain &= member->is_plain;
        type->forbids |= member->forbids;
        type->has_handle |= member->has_handle;
        depth = UTIL_MAX(depth, member->depth);
    }
    count_leaves(type, leaves, depth);
}

static void apply_decorations(ir_module *m, ir_type *type)
{
    ir_for_note(note, m, type->def) {
        unsigned forbids = ir_note_forbids(note);
        type->forbids |= forbids;
        type->is_buffer_block |=
            note->op == OP_Decorate && ir_lits(note)[0] == SPV_Decoration_BufferBlock;
        if (!forbids || type->op != OP_TypeStruct || !ir_is_member_decoration(note) ||
            ir_lits(note)[0] >= type->count)
            continue;
        if (!type->member_forbids)
            type->member_forbids = UTIL_NEW(m->arena, uint16_t, type->count);
        type->member_forbids[ir_lits(note)[0]] |= forbids;
    }
    type->has_volatile = type->forbids & SPV_FORBIDS_REORDERING;
}

void ir_type_describe(ir_module *m, ir_inst *def)
{
    if (!def->type) /* else a forward pointer, which others already point at */
        def->type = UTIL_NEW_RAW(m->arena, ir_type, 1);
    ir_type *type = def->type;
    *type = (ir_type){.def = def, .op = def->op, .leaves = 1};
    const uint32_t *lits = ir_lits(def);
    switch (def->op) {
    case OP_TypeBool: describe_scalar(m, type, IR_BOOL, 1); break;
    case OP_TypeInt:
        describe_scalar(m, type, IR_INT, lits[0]);
        type->is_signed = lits[1];
        break;
    case OP_TypeFloat:
        if (def->num_lits == 1)
            describe_scalar(m, type, IR_FLOAT, lits[0]);
        break;
    case OP_TypeVector:
        type->element = ir_arg(m, def, 0)->type;
        type->count = lits[0];
        if (type->element->lanes == 1 && type->count > 1 && type->count <= IR_MAX_LANES) {
            type->kind = type->element->kind;
            type->bits = type->element->bits;
            type->lanes = type->count;
            type->is_signed = type->element->is_signed;
            type->is_plain = type->element->is_plain;
        }
        break;
    case OP_TypeMatrix:
        type->element = ir_arg(m, def, 0)->type;
        type->count = lits[0];
        type->is_plain = type->element->is_plain && type->element->count <= 4;
        break;
    case OP_TypeArray:
    case OP_TypeRuntimeArray:
        type->element = ir_arg(m, def, 0)->type;
        describe_array(m, type);
        break;
    case OP_TypeStruct: describe_struct(m, type); break;
    case OP_TypePointer:
        type->element = ir_arg(m, def, 0)->type;
        type->storage = lits[0];
        break;
    case OP_TypeImage:
    case OP_TypeSampler:
    case OP_TypeSampledImage:
    case OP_TypeTensorARM:
    case OP_TypeAccelerationStructureKHR: type->has_handle = true; break;
    case OP_TypeUntypedPointerKHR: type->storage = lits[0]; break;
    case OP_TypeCooperativeMatrixKHR:
    case OP_TypeCooperativeMatrixNV:
    case OP_TypeNodePayloadArrayAMDX: type->element = ir_arg(m, def, 0)->type; break;
    case OP_TypeVectorIdEXT:
        type->element = ir_arg(m, def, 0)->type;
        type->count = known_length(m, def);
        break;
    default: break;
    }
    apply_decorations(m, type);
}

static ir_type *find_or_add(ir_module *m, spv_op op, unsigned num_args, unsigned num_lits,
                            const uint32_t *words)
{
    ir_inst *def = ir_intern_new(m, op, NULL, num_args, num_lits, words);
    if (!def->type)
        ir_type_describe(m, def);
    return def->type;
}

ir_type *ir_type_make(ir_module *m, spv_op op, unsigned num_args, ir_inst *const *args,
                      unsigned num_lits, const uint32_t *lits)
{
    ir_inst *def = ir_make(m, op, NULL, num_args, args, num_lits, lits);
    ir_inst *known = op == OP_TypeStruct ? def : ir_intern(m, def);
    if (known == def) {
        ir_type_describe(m, def);
        ir_list_append(&m->globals, def);
    }
    return known->type;
}

ir_type *ir_type_void(ir_module *m)
{
    return find_or_add(m, OP_TypeVoid, 0, 0, NULL);
}

ir_type *ir_type_scalar(ir_module *m, ir_scalar_kind kind, unsigned bits, bool is_signed)
{
    const uint32_t words[] = {bits, is_signed};
    if (kind == IR_BOOL)
        return find_or_add(m, OP_TypeBool, 0, 0, words);
    return kind == IR_INT ? find_or_add(m, OP_TypeInt, 0, 2, words)
                          : find_or_add(m, OP_TypeFloat, 0, 1, words);
}

ir_type *ir_type_with_lanes(ir_module *m, ir_type *like, unsigned lanes)
{
    ir_type *scalar = ir_lane_type(like);
    if (lanes == 1 || lanes == like->lanes)
        return lanes == 1 ? scalar : like;
    return find_or_add(m, OP_TypeVector, 1, 1, (uint32_t[]){scalar->def->ref, lanes});
}

ir_type *ir_type_bool(ir_module *m, unsigned lanes)
{
    return ir_type_with_lanes(m, ir_type_scalar(m, IR_BOOL, 1, false), lanes);
}

ir_type *ir_type_uint(ir_module *m)
{
    return ir_type_scalar(m, IR_INT, 32, false);
}

ir_type *ir_type_pointer(ir_module *m, uint32_t storage, ir_type *pointee)
{
    return find_or_add(m, OP_TypePointer, 1, 1, (uint32_t[]){pointee->def->ref, storage});
}
