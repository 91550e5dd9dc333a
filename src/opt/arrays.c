/* Local arrays that a variable index keeps in memory, but that only hold a copy of something.
 *
 * One that is only ever given constants, the same in each place, gets them as its initializer: to
 * read a place before its store was undefined anyway. Equal tables then become one. One that is a
 * copy of read-only memory is read there instead. Dead code must follow. */
#include "opt/alias.h"
#include "opt/edit.h"
#include "opt/passes.h"

#define MAX_TABLE_LENGTH 4096
#define MAX_TABLES_COMPARED 64
/* An initializer spends a word on each element, and a store with its chain takes this many. */
#define WORDS_OF_STORE 8

/* A local variable's `mark` is its index among these. */
typedef struct array {
    ir_inst *variable;
    ir_inst *whole;      /* what all of it is given */
    ir_inst **elements;  /* the constants that single elements are given */
    const ir_inst *copy; /* the one store, if it is of a value that is not constant */
    ir_inst *source;     /* the pointer to use instead */
    bool is_accessed, loads_aggregates, is_refused, is_table;
} array;

static array *array_behind(const ir_module *m, array *arrays, ir_inst *pointer)
{
    if (!pointer->type || pointer->type->storage != SPV_StorageClass_Function ||
        !ir_is_value(pointer))
        return NULL;
    const ir_inst *root = opt_root(m, pointer);
    return root->op == OP_Variable ? &arrays[root->mark] : NULL;
}

static bool agrees(ir_inst **place, ir_inst *value)
{
    if (!*place)
        *place = value;
    return *place == value;
}

static bool note_store(ir_module *m, array *a, const ir_inst *store)
{
    ir_inst *pointer = ir_arg(m, store, 0), *value = ir_arg(m, store, 1);
    const ir_type *type = a->variable->type->element;
    uint64_t index;
    if (pointer == a->variable && ir_is_const(value))
        return !a->elements && agrees(&a->whole, value);
    if (pointer == a->variable) {
        bool is_first = !a->whole && !a->elements && !a->is_accessed;
        a->whole = value;
        a->copy = store;
        return is_first;
    }
    if (a->whole || !ir_is_const(value) || pointer->num_args != 2 ||
        ir_arg(m, pointer, 0) != a->variable || type->op != OP_TypeArray ||
        type->count > MAX_TABLE_LENGTH || !ir_const_scalar(ir_arg(m, pointer, 1), &index) ||
        index >= type->count || type->count > (uint32_t)WORDS_OF_STORE * a->variable->uses)
        return false;
    if (!a->elements)
        a->elements = UTIL_NEW(m->scratch, ir_inst *, type->count);
    return agrees(&a->elements[index], value);
}

static void examine(ir_module *m, array *arrays, const ir_inst *inst)
{
    if (spv_is(inst->op, SPV_DEBUG) || opt_takes_no_pointer(inst))
        return;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *pointer = ir_arg(m, inst, i);
        array *a = array_behind(m, arrays, pointer);
        if (!a || a->is_refused)
            continue;
        bool is_plain = i == 0 && !(inst->flags & (IR_VOLATILE | IR_DECORATED));
        if (is_plain && inst->op == OP_Store)
            a->is_refused = !note_store(m, a, inst);
        else if (is_plain && inst->op == OP_Load)
            a->loads_aggregates |= ir_is_aggregate(inst->type);
        else /* the root must stay in sight of every chain */
            a->is_refused = !is_plain || !ir_is_access_chain(inst) ||
                            (pointer != a->variable && ir_arg(m, pointer, 0) != a->variable);
        a->is_accessed = true;
        a->is_refused |= a->copy && !ir_dominates(a->copy->block, inst->block);
    }
}

/* Whether the value is the part of `*whole` that the path leads to, be it taken out or built anew
 * from its own parts. Sets `*whole` if that is NULL. */
static bool is_part(const ir_module *m, const ir_inst *value, const ir_inst **whole, uint32_t *path,
                    unsigned length)
{
    if (value->op == OP_CopyLogical)
        value = ir_arg(m, value, 0);
    if (value->op == OP_CompositeConstruct && ir_is_aggregate(value->type)) {
        bool are_parts = length < OPT_MAX_PATH && value->num_args;
        for (uint32_t i = 0; are_parts && i < value->num_args; i++) {
            path[length] = i;
            are_parts = is_part(m, ir_arg(m, value, i), whole, path, length + 1);
        }
        return are_parts;
    }
    for (; length; value = ir_arg(m, value, 0)) {
        if (value->op != OP_CompositeExtract || value->num_lits > length)
            return false;
        length -= value->num_lits;
        if (memcmp(ir_lits(value), path + length, value->num_lits * sizeof *path) != 0)
            return false;
    }
    *whole = *whole ? *whole : value;
    return *whole == value;
}

/* Not so if an array was made of a vector's lanes, or of the first elements of a longer one. */
static bool has_same_shape(const ir_module *m, const ir_type *a, const ir_type *b)
{
    if (a == b || !ir_is_aggregate(a) || a->op != b->op || a->count != b->count)
        return a == b;
    for (uint32_t i = 0; i < (a->op == OP_TypeArray ? 1 : a->count); i++) {
        if (!has_same_shape(m, ir_member_type(m, a, i), ir_member_type(m, b, i)))
            return false;
    }
    return true;
}

/* A copy has no layout, so front ends convert the value, or take it apart and build it again. */
static const ir_inst *copied_value(const ir_module *m, const array *a)
{
    const ir_inst *original = NULL;
    const ir_type *type = a->whole->type;
    uint32_t path[OPT_MAX_PATH];
    bool is_copy = !a->loads_aggregates && type->leaves &&
                   is_part(m, a->whole, &original, path, 0) &&
                   has_same_shape(m, type, original->type);
    return is_copy ? original : a->whole;
}

/* Push constants and arrays of buffers are left out: Vulkan wants those indexed uniformly. */
static ir_inst *read_only_source(const ir_module *m, const array *a)
{
    const ir_inst *value = copied_value(m, a);
    if (value->op != OP_Load || value->num_lits || (value->flags & (IR_VOLATILE | IR_NON_UNIFORM)))
        return NULL;
    ir_inst *pointer = ir_arg(m, value, 0);
    return pointer->type->op == OP_TypePointer && opt_space_of(m, pointer) == OPT_SPACE_READ_ONLY &&
                   pointer->type->storage != SPV_StorageClass_PushConstant &&
                   !(pointer->flags & IR_NON_UNIFORM) &&
                   !opt_is_descriptor_array(opt_root(m, pointer))
               ? pointer
               : NULL;
}

static void set_initializer(ir_module *m, array *a)
{
    ir_type *type = a->variable->type->element;
    if (a->elements) {
        for (uint32_t i = 0; i < type->count; i++)
            a->elements[i] = a->elements[i] ? a->elements[i] : ir_const_zero(m, type->element);
        a->whole = ir_const_composite(m, type, type->count, a->elements);
    }
    a->variable = ir_resize(m, a->variable, 1, 1);
    ir_set_arg(a->variable, 0, a->whole);
    a->is_table = true;
}

static bool decide(opt_context *opt, array *arrays, uint32_t index)
{
    array *a = &arrays[index];
    if (a->is_refused || (!a->whole && !a->elements) || !opt_enabled(opt, OPT_ARRAYS))
        return false;
    if (a->copy) {
        a->source = read_only_source(opt->m, a);
        return a->source && opt_permit(opt, OPT_ARRAYS);
    }
    if (a->elements && opt->options->fits_essl_100) /* which has no initializers of arrays */
        return false;
    set_initializer(opt->m, a);
    for (uint32_t i = index; i-- > 0 && index - i <= MAX_TABLES_COMPARED;) {
        if (arrays[i].is_table && arrays[i].whole == a->whole &&
            !((arrays[i].variable->flags ^ a->variable->flags) & IR_RELAXED))
            a->source = arrays[i].source ? arrays[i].source : arrays[i].variable;
    }
    return opt_permit(opt, OPT_ARRAYS);
}

static void retype_chain(ir_module *m, ir_inst *chain)
{
    const ir_type *base = ir_arg(m, chain, 0)->type;
    ir_type *type = base->element;
    for (unsigned i = 1; i < chain->num_args; i++) {
        uint64_t member;
        ir_const_scalar(ir_arg(m, chain, i), &member);
        type = ir_member_type(m, type, (uint32_t)member);
    }
    chain->type = ir_type_pointer(m, base->storage, type);
}

/* Returns whether the instruction changed. */
static bool rewrite(ir_module *m, array *arrays, ir_inst *inst)
{
    if (inst->op != OP_Load && inst->op != OP_Store && !ir_is_access_chain(inst))
        return false;
    ir_inst *pointer = ir_arg(m, inst, 0);
    const array *a = array_behind(m, arrays, pointer);
    bool is_rewritten = a && (a->is_table || a->source);
    if (is_rewritten && inst->op == OP_Store) {
        inst->op = OP_Nop;
        inst->num_args = inst->num_lits = 0;
    } else if (is_rewritten && inst->op == OP_Load && pointer == a->variable) {
        inst->op = OP_CopyObject;
        inst->num_lits = 0;
        ir_set_arg(inst, 0, a->whole);
    } else if (is_rewritten && a->source && pointer == a->variable) {
        ir_set_arg(inst, 0, a->source);
    } else {
        is_rewritten = false;
    }
    if (ir_is_access_chain(inst) && inst->type->storage != ir_arg(m, inst, 0)->type->storage)
        retype_chain(m, inst);
    return is_rewritten;
}

bool opt_arrays(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    UTIL_VEC(array) arrays = {0};
    ir_for_list(local, func->locals) {
        const ir_type *type = local->type->element;
        local->mark = arrays.count;
        UTIL_PUSH(m->scratch, arrays,
                  (array){.variable = local,
                          .whole = local->num_args ? ir_arg(m, local, 0) : NULL,
                          .is_refused = !ir_is_aggregate(type) ||
                                        !(type->is_plain || type->has_handle) ||
                                        (local->flags & IR_DECORATED)});
    }
    uint32_t num_refused = 0; /* of the first ones */
    ir_for_block(block, func) {
        while (num_refused < arrays.count && arrays.data[num_refused].is_refused)
            num_refused++;
        if (num_refused == arrays.count)
            return false;
        ir_for_phi(phi, block)
            examine(m, arrays.data, phi);
        ir_for_inst(inst, block)
            examine(m, arrays.data, inst);
    }
    bool is_any = false, changed = false;
    func->locals = (ir_list){0};
    for (uint32_t i = 0; i < arrays.count; i++) {
        is_any |= decide(opt, arrays.data, i);
        ir_list_append(&func->locals, arrays.data[i].variable);
    }
    ir_for_block(block, func) {
        for (ir_inst *inst = is_any ? block->body.first : NULL; inst; inst = inst->next)
            changed |= rewrite(m, arrays.data, inst);
    }
    return changed;
}
