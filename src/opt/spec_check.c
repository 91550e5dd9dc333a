#include "opt/spec_check.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define HUGE_EXTENT                                                                                \
    ((uint64_t)1 << 31) /* extents stop here, so that no product of two overflows                  \
                         */

typedef struct extent {
    uint64_t bytes, locations;
} extent;

typedef struct checker {
    ir_module *m;
    extent *extents; /* by the ref of a type */
} checker;

/* A member of a block, or a variable of an interface. */
typedef struct span {
    uint64_t start, size;
    uint32_t member;
    bool is_resized;
} span;

static _Noreturn void refuse(const ir_module *m, const char *format, ...) UTIL_PRINTF(2, 3);

static void refuse(const ir_module *m, const char *format, ...)
{
    char effect[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(effect, sizeof effect, format, arguments);
    va_end(arguments);
    util_fail(m->arena->trap, HONE_ERROR_ARGUMENT, "these specialization constants %s", effect);
}

static const char *or_unnamed(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

void opt_mark_undefined_quotient(const ir_module *m, ir_inst *operation)
{
    spv_op op = spv_op_of_opcode[ir_lits(operation)[0]];
    bool divides =
        op == OP_UDiv || op == OP_SDiv || op == OP_UMod || op == OP_SMod || op == OP_SRem;
    operation->mark = divides && operation->num_args == 2 && ir_is_zero(ir_arg(m, operation, 1));
    for (unsigned i = 0; op != OP_Select && i < operation->num_args; i++) {
        const ir_inst *operand = ir_arg(m, operation, i);
        operation->mark |= operand->op == OP_SpecConstantOp && operand->mark;
    }
}

static void require_positive(const ir_module *m, const ir_inst *value, const char *what)
{
    uint64_t bits;
    if (value->op == OP_SpecConstantOp && value->mark)
        refuse(m, "make %s depend on a division by 0", what);
    if (ir_const_scalar(value, &bits) &&
        (bits == 0 || (value->type->is_signed && util_sign_extend(bits, value->type->bits) < 0)))
        refuse(m, "make %s less than 1", what);
}

void opt_check_dimensions(const ir_module *m, const ir_inst *type)
{
    if (type->op == OP_TypeArray)
        require_positive(m, ir_arg(m, type, 1), "an array's length");
    if (type->op == OP_TypeVectorIdEXT)
        require_positive(m, ir_arg(m, type, 1), "a vector's length");
    bool is_matrix =
        type->op == OP_TypeCooperativeMatrixKHR || type->op == OP_TypeCooperativeMatrixNV;
    for (unsigned i = 2; is_matrix && i < 4; i++)
        require_positive(m, ir_arg(m, type, i), "a cooperative matrix's size");
}

void opt_check_workgroup_sizes(const ir_module *m)
{
    static const char what[] = "the size of a workgroup";
    ir_for_list(mode, m->modes) {
        for (unsigned i = 1;
             ir_lits(mode)[0] == SPV_ExecutionMode_LocalSizeId && i < mode->num_args; i++)
            require_positive(m, ir_arg(m, mode, i), what);
    }
    ir_for_list(global, m->globals) {
        bool is_composite =
            global->op == OP_ConstantComposite || global->op == OP_SpecConstantComposite;
        const uint32_t *builtin =
            is_composite ? ir_decoration(m, global, SPV_Decoration_BuiltIn) : NULL;
        for (unsigned i = 0;
             builtin && *builtin == SPV_BuiltIn_WorkgroupSize && i < global->num_args; i++)
            require_positive(m, ir_arg(m, global, i), what);
    }
}

static extent extent_of(const checker *c, const ir_type *type)
{
    return c->extents[type->def->ref];
}

/* A length that is still open counts as 1. */
static uint64_t length_of(const ir_module *m, const ir_type *array)
{
    uint64_t length;
    bool is_known = array->op == OP_TypeArray && ir_const_scalar(ir_arg(m, array->def, 1), &length);
    return is_known ? UTIL_MIN(length, HUGE_EXTENT) : 1;
}

static extent measure_array(const checker *c, const ir_type *array)
{
    extent element = extent_of(c, array->element);
    uint64_t length = length_of(c->m, array);
    const uint32_t *stride = ir_decoration(c->m, array->def, SPV_Decoration_ArrayStride);
    if (stride && array->element->def->mark && element.bytes > *stride)
        refuse(c->m, "grow an array's elements to %llu bytes, past their stride of %u",
               (unsigned long long)element.bytes, (unsigned)*stride);
    return (extent){(length - 1) * (stride ? *stride : 0) + element.bytes,
                    length * element.locations};
}

static int earlier_first(const void *left, const void *right)
{
    const span *a = left, *b = right;
    return a->start != b->start ? (a->start < b->start ? -1 : 1) : (a->member < b->member ? -1 : 1);
}

/* The first span that has grown over the next, or NULL. */
static const span *find_overlap(span *spans, uint32_t count)
{
    qsort(spans, count, sizeof *spans, earlier_first);
    for (uint32_t i = 0; i + 1 < count; i++) {
        if (spans[i].is_resized && spans[i].start + spans[i].size > spans[i + 1].start)
            return &spans[i];
    }
    return NULL;
}

/* Lays out the members that have the decoration, Offset or Location, and returns where they end. */
static uint64_t check_members(const checker *c, const ir_type *type, uint32_t decoration)
{
    ir_module *m = c->m;
    span *spans = UTIL_NEW_RAW(m->scratch, span, type->count + 1u);
    uint32_t count = 0;
    uint64_t end = 0;
    ir_for_note(note, m, type->def) {
        const uint32_t *lits = ir_lits(note);
        if (note->op != OP_MemberDecorate || lits[1] != decoration || lits[0] >= type->count ||
            count == type->count)
            continue;
        const ir_type *member = ir_member_type(m, type, lits[0]);
        extent size = extent_of(c, member);
        bool is_offset = decoration == SPV_Decoration_Offset;
        bool is_checked =
            member->def->mark &&
            (is_offset || !ir_member_decoration(m, type, lits[0], SPV_Decoration_Component));
        spans[count] =
            (span){lits[2], is_offset ? size.bytes : size.locations, lits[0], is_checked};
        end = UTIL_MAX(end, spans[count].start + spans[count].size);
        count++;
    }
    const span *overlap = find_overlap(spans, count);
    if (overlap)
        refuse(m, "grow member %u (%.80s) of %.80s over the next member, at %s %llu",
               (unsigned)overlap->member, or_unnamed(ir_member_name(m, type, overlap->member)),
               or_unnamed(ir_name(m, type->def)),
               decoration == SPV_Decoration_Offset ? "offset" : "location",
               (unsigned long long)overlap[1].start);
    return end;
}

static extent measure_struct(const checker *c, const ir_type *type)
{
    extent whole = {0};
    for (uint32_t i = 0; i < type->count; i++) {
        const ir_type *member = ir_member_type(c->m, type, i);
        type->def->mark |= member->def->mark;
        whole.locations += extent_of(c, member).locations;
    }
    whole.bytes = check_members(c, type, SPV_Decoration_Offset);
    check_members(c, type, SPV_Decoration_Location);
    return whole;
}

/* The bytes are the fewest that the type can span: a matrix counts as packed. */
static extent measure(const checker *c, const ir_type *type)
{
    if (type->op != OP_TypeArray) /* a type that folding made has no mark yet */
        type->def->mark = false;
    switch (type->op) {
    case OP_TypeInt:
    case OP_TypeFloat: return (extent){ir_lits(type->def)[0] / 8, 1};
    case OP_TypeVector: {
        uint64_t bytes = extent_of(c, type->element).bytes * type->count;
        return (extent){bytes, bytes > 16 ? 2 : 1};
    }
    case OP_TypeMatrix: {
        extent column = extent_of(c, type->element);
        return (extent){column.bytes * type->count, column.locations * type->count};
    }
    case OP_TypeArray:
    case OP_TypeRuntimeArray:
        type->def->mark |= type->element->def->mark;
        return measure_array(c, type);
    case OP_TypeStruct: return measure_struct(c, type);
    default: return (extent){1, 1};
    }
}

/* Whether the variable is an array with an element for each vertex, all at one location. */
static bool is_per_vertex(const ir_module *m, uint32_t model, const ir_inst *variable)
{
    bool is_input = variable->type->storage == SPV_StorageClass_Input;
    switch (model) {
    case SPV_ExecutionModel_Vertex: return false;
    case SPV_ExecutionModel_Fragment:
        return ir_decoration(m, variable, SPV_Decoration_PerVertexKHR);
    case SPV_ExecutionModel_Geometry: return is_input;
    case SPV_ExecutionModel_TessellationEvaluation:
        return is_input && !ir_decoration(m, variable, SPV_Decoration_Patch);
    default: return !ir_decoration(m, variable, SPV_Decoration_Patch);
    }
}

static uint32_t value_of(const ir_module *m, const ir_inst *variable, uint32_t decoration)
{
    const uint32_t *value = ir_decoration(m, variable, decoration);
    return value ? *value : 0;
}

static void check_interface(const checker *c, const ir_inst *entry)
{
    ir_module *m = c->m;
    span *spans = UTIL_NEW_RAW(m->scratch, span, entry->num_args);
    uint32_t count = 0;
    for (unsigned i = 1; i < entry->num_args; i++) {
        const ir_inst *variable = ir_arg(m, entry, i);
        const uint32_t *location = ir_decoration(m, variable, SPV_Decoration_Location);
        uint32_t storage = variable->type->storage;
        const ir_type *type = variable->type->element;
        if (!location || !type ||
            (storage != SPV_StorageClass_Input && storage != SPV_StorageClass_Output))
            continue;
        if (type->op == OP_TypeArray && is_per_vertex(m, ir_lits(entry)[0], variable))
            type = type->element;
        /* Variables that differ in any of these have locations of their own. */
        uint64_t row = (storage == SPV_StorageClass_Output) |
                       (ir_decoration(m, variable, SPV_Decoration_Patch) != NULL) << 1 |
                       (value_of(m, variable, SPV_Decoration_Index) & 1) << 2 |
                       (value_of(m, variable, SPV_Decoration_Component) & 3) << 3;
        spans[count++] =
            (span){row << 40 | *location, extent_of(c, type).locations, i, type->def->mark};
    }
    const span *overlap = find_overlap(spans, count);
    if (overlap)
        refuse(m, "grow the variable %.80s over the next one, at location %u",
               or_unnamed(ir_name(m, ir_arg(m, entry, overlap->member))),
               (unsigned)overlap[1].start);
}

static void check_part_count(const ir_module *m, const ir_inst *inst)
{
    const ir_type *type = inst->type;
    if (type->op == OP_TypeArray && type->count && type->count != inst->num_args)
        refuse(m, "give a length of %u to an array that is built from %u elements",
               (unsigned)type->count, (unsigned)inst->num_args);
}

static bool reaches_past_an_end(const ir_module *m, const ir_type *type, const uint32_t *indices,
                                unsigned count)
{
    for (unsigned i = 0; i < count && ir_is_aggregate(type); i++) {
        if (type->count && indices[i] >= type->count)
            return true;
        type = ir_member_type(m, type, indices[i]);
    }
    return false;
}

static void mend_block(ir_module *m, ir_block *block)
{
    for (ir_inst *inst = ir_list_take(&block->body), *next; inst; inst = next) {
        next = inst->next;
        bool inserts = inst->op == OP_CompositeInsert;
        if (inst->op == OP_CompositeConstruct)
            check_part_count(m, inst);
        if ((inserts || inst->op == OP_CompositeExtract) &&
            reaches_past_an_end(m, ir_arg(m, inst, inserts)->type, ir_lits(inst), inst->num_lits))
            ir_replace(m, inst, inserts ? ir_arg(m, inst, 1) : ir_undef(m, inst->type));
        else
            ir_list_append(&block->body, inst);
    }
}

void opt_check_resized_arrays(ir_module *m)
{
    checker c = {m, UTIL_NEW(m->scratch, extent, m->ref_bound)};
    ir_for_list(global, m->globals) {
        if (spv_is(global->op, SPV_TYPE) && global->type) {
            extent size = measure(&c, global->type);
            c.extents[global->ref] =
                (extent){UTIL_MIN(size.bytes, HUGE_EXTENT), UTIL_MIN(size.locations, HUGE_EXTENT)};
        } else if (global->op == OP_ConstantComposite || global->op == OP_SpecConstantComposite) {
            check_part_count(m, global);
        } else if (global->op == OP_SpecConstantOp && global->num_args) {
            spv_op op = spv_op_of_opcode[ir_lits(global)[0]];
            if ((op == OP_CompositeExtract || op == OP_CompositeInsert) &&
                reaches_past_an_end(m, ir_arg(m, global, global->num_args - 1u)->type,
                                    ir_lits(global) + 1, global->num_lits - 1u))
                refuse(m, "put the element that a constant names past the end of its array");
        }
    }
    ir_for_list(entry, m->entry_points)
        check_interface(&c, entry);
    ir_for_func(func, m) {
        ir_for_block(block, func)
            mend_block(m, block);
    }
}
