/* The short way through a function's body. Most instructions are loads, stores, access chains,
 * branches and arithmetic whose operands are all defined. Those are decoded and verified here, in
 * one look at their words. Any other is left to read.c, and so is any that seems wrong. */
#include "ir/verify.h"
#include "spirv/read_locals.h"

typedef enum form {
    OTHER,
    LOAD,
    STORE,
    CHAIN,
    VARIABLE,
    EXTENDED,
    EXTRACT,
    ON_FLOATS, /* all operands mostly have the type of the result */
    ON_INTEGERS,
    END_OF_BLOCK
} form;

/* clang-format off */
static const uint8_t forms[OP_COUNT] = {
    [OP_Load] = LOAD, [OP_Store] = STORE, [OP_AccessChain] = CHAIN,
    [OP_InBoundsAccessChain] = CHAIN, [OP_Variable] = VARIABLE, [OP_ExtInst] = EXTENDED,
    [OP_CompositeExtract] = EXTRACT, [OP_SelectionMerge] = END_OF_BLOCK,
    [OP_LoopMerge] = END_OF_BLOCK, [OP_Branch] = END_OF_BLOCK,
    [OP_BranchConditional] = END_OF_BLOCK,

    [OP_FAdd] = ON_FLOATS, [OP_FSub] = ON_FLOATS, [OP_FMul] = ON_FLOATS, [OP_FDiv] = ON_FLOATS,
    [OP_GlslFma] = ON_FLOATS, [OP_GlslFAbs] = ON_FLOATS,
    [OP_GlslFloor] = ON_FLOATS, [OP_GlslFract] = ON_FLOATS, [OP_GlslFMin] = ON_FLOATS,
    [OP_GlslFMax] = ON_FLOATS, [OP_GlslFClamp] = ON_FLOATS, [OP_GlslFMix] = ON_FLOATS,
    [OP_GlslPow] = ON_FLOATS, [OP_GlslSqrt] = ON_FLOATS, [OP_GlslSin] = ON_FLOATS,
    [OP_GlslCos] = ON_FLOATS, [OP_GlslNormalize] = ON_FLOATS,

    [OP_IAdd] = ON_INTEGERS, [OP_ISub] = ON_INTEGERS, [OP_IMul] = ON_INTEGERS,
    [OP_UDiv] = ON_INTEGERS, [OP_UMod] = ON_INTEGERS, [OP_BitwiseAnd] = ON_INTEGERS,
    [OP_BitwiseOr] = ON_INTEGERS, [OP_BitwiseXor] = ON_INTEGERS,
    [OP_ShiftLeftLogical] = ON_INTEGERS, [OP_ShiftRightLogical] = ON_INTEGERS,
};
/* clang-format on */

/* Whether the instruction that starts at `at` has a new id, and this type. */
static inline bool gives(const spv_reader *r, const uint32_t *at, const ir_type *type)
{
    return at[1] < r->id_bound && r->m->defs[at[1]] == type->def && spv_is_new_id(r, at[2]);
}

static UTIL_NEVER_INLINE void note_crossing(spv_reader *r, const ir_block *home)
{
    ir_crossing crossing = {home, r->block};
    UTIL_PUSH(r->m->scratch, r->unverified.crossings, crossing);
}

static inline ir_ref use(spv_reader *r, const ir_inst *value)
{
    const ir_block *home = value->block;
    if (UTIL_UNLIKELY((home != NULL) & (home != r->block) & (home != r->entry)))
        note_crossing(r, home);
    return value->ref;
}

/* Before the first count of uses, passes ask for those of variables alone. */
static inline ir_ref use_pointer(spv_reader *r, ir_inst *pointer)
{
    pointer->uses += pointer->uses != UINT16_MAX;
    return use(r, pointer);
}

static UTIL_ALWAYS_INLINE ir_inst *append(spv_reader *r, spv_op op, ir_type *type,
                                          unsigned num_args, unsigned num_lits)
{
    ir_inst *inst = spv_new_inst(r, op, type, num_args, num_lits);
    inst->block = r->block;
    ir_list_append(&inst->block->body, inst);
    r->func->size++;
    return inst;
}

static inline void define(spv_reader *r, ir_inst *inst, uint32_t id)
{
    r->ids[id].value = inst;
    spv_define(r, inst, id);
}

static inline bool read_load(spv_reader *r, const uint32_t *at)
{
    ir_inst *pointer = spv_find_value(r, at[3]);
    if (!pointer || pointer->type->op != OP_TypePointer || !gives(r, at, pointer->type->element))
        return false;
    spv_place *place = spv_exact_place(r, r->ids[at[3]].place, at[2]);
    if (place && spv_forward_load(r, place, at[2]))
        return true;
    ir_inst *load = append(r, OP_Load, pointer->type->element, 1, 0);
    load->words[0] = use_pointer(r, pointer);
    define(r, load, at[2]);
    if (place)
        spv_remember(r, place, load);
    return true;
}

static inline bool read_store(spv_reader *r, const uint32_t *at)
{
    ir_inst *pointer = spv_find_value(r, at[1]), *value = spv_find_value(r, at[2]);
    if (!pointer || !value || pointer->type->op != OP_TypePointer ||
        pointer->type->element != value->type)
        return false;
    ir_inst *store = append(r, OP_Store, NULL, 2, 0);
    store->words[0] = use_pointer(r, pointer);
    store->words[1] = use(r, value);
    spv_note_store(r, &r->ids[at[1]], value);
    return true;
}

static inline bool read_chain(spv_reader *r, spv_op op, const uint32_t *at, uint32_t length)
{
    ir_type *type = spv_find_type(r, at[1]);
    ir_inst *base = spv_find_value(r, at[3]);
    if (!type || !base || type->op != OP_TypePointer || base->type->op != OP_TypePointer ||
        type->storage != base->type->storage || !spv_is_new_id(r, at[2]))
        return false;
    const ir_type *reached = base->type->element;
    uint32_t where = r->ids[at[3]].place;
    for (uint32_t i = 4; i < length; i++) {
        const ir_inst *index = spv_find_value(r, at[i]);
        if (!index || index->type->op != OP_TypeInt || index->type->bits != 32)
            return false;
        uint32_t member = index->op == OP_Constant ? index->words[0] : UINT32_MAX;
        if (reached->op == OP_TypeStruct ? member >= reached->count
                                         : !reached->element || reached->op == OP_TypePointer)
            return false;
        if (where)
            where = spv_enter_place(r, where, reached->count, member);
        reached = ir_member_type(r->m, reached, member);
    }
    if (reached != type->element)
        return false;
    spv_place *place = spv_exact_place(r, where, at[2]);
    if (place && place->chain && place->chain->block == r->block && place->chain->type == type) {
        spv_share(r, at[2], place->chain);
    } else {
        ir_inst *chain = append(r, op, type, length - 3, 0);
        chain->words[0] = use_pointer(r, base);
        for (uint32_t i = 4; i < length; i++)
            chain->words[i - 3] = use(r, r->ids[at[i]].value);
        define(r, chain, at[2]);
        if (place)
            place->chain = chain;
    }
    r->ids[at[2]].place = where;
    return true;
}

static inline bool read_variable(spv_reader *r, const uint32_t *at)
{
    bool is_in_place = at[3] == SPV_StorageClass_Function && r->block == r->entry;
    ir_inst *variable = is_in_place ? spv_read_variable(r, at) : NULL;
    if (variable)
        ir_list_append(&r->func->locals, variable);
    return variable;
}

static inline bool read_lane(spv_reader *r, const uint32_t *at)
{
    const ir_inst *vector = spv_find_value(r, at[3]);
    if (!vector || vector->type->op != OP_TypeVector || at[4] >= vector->type->count ||
        !gives(r, at, vector->type->element))
        return false;
    ir_inst *lane = append(r, OP_CompositeExtract, vector->type->element, 1, 1);
    lane->words[0] = use(r, vector);
    lane->words[1] = at[4];
    define(r, lane, at[2]);
    return true;
}

/* `count` is 1 to 3. An only operand is taken twice, which saves a branch. */
static UTIL_ALWAYS_INLINE bool read_alike(spv_reader *r, spv_op op, const uint32_t *at,
                                          const uint32_t *operands, uint32_t count, unsigned kind)
{
    const ir_inst *first = spv_find_value(r, operands[0]),
                  *last = spv_find_value(r, operands[count - 1]);
    const ir_inst *middle = count > 2 ? spv_find_value(r, operands[1]) : first;
    if (!first || !middle || !last || first->type->kind != kind || middle->type != first->type ||
        last->type != first->type || !gives(r, at, first->type))
        return false;
    ir_inst *inst = append(r, op, first->type, count, 0);
    inst->words[0] = use(r, first);
    if (count > 2)
        inst->words[1] = use(r, middle);
    inst->words[count - 1] = use(r, last);
    define(r, inst, at[2]);
    return true;
}

/* Its operands start at `at[first]`. */
static UTIL_NEVER_INLINE bool read_pure(spv_reader *r, spv_op op, const uint32_t *at,
                                        uint32_t first, uint32_t length)
{
    const uint32_t *operands = at + first, count = length - first;
    int num_args = length > first && spv_is(op, SPV_PURE) ? spv_count_plain_ids(op, count) : 0;
    ir_type *type = num_args > 0 && spv_is_new_id(r, at[2]) ? spv_find_type(r, at[1]) : NULL;
    if (!type)
        return false;
    ir_inst *inst = spv_new_inst(r, op, type, num_args, count - num_args);
    for (int i = 0; i < num_args; i++) {
        const ir_inst *value = spv_find_value(r, operands[i]);
        if (!value)
            return false;
        inst->words[i] = use(r, value);
    }
    for (uint32_t i = num_args; i < count; i++)
        inst->words[i] = operands[i];
    ir_append(r->block, inst);
    r->func->size++;
    define(r, inst, at[2]);
    if (r->verifies && ir_verify_types(r->m, inst))
        UTIL_PUSH(r->m->scratch, r->unverified.insts, inst);
    return true;
}

static inline bool read_extended(spv_reader *r, const uint32_t *at, uint32_t length)
{
    if (length < 5 || !r->m->glsl_import || at[3] != r->m->glsl_import->ref ||
        at[4] - 1 >= OP_COUNT - OP_GlslRound)
        return false;
    spv_op op = OP_GlslRound + at[4] - 1;
    return (forms[op] == ON_FLOATS && length - 5 == spv_ops[op].leading_ids &&
            read_alike(r, op, at, at + 5, length - 5, IR_FLOAT)) ||
           read_pure(r, op, at, 5, length);
}

/* Whether the labels are blocks is checked once all are known. */
static UTIL_ALWAYS_INLINE ir_inst *read_labels(spv_reader *r, spv_op op, const uint32_t *at,
                                               unsigned num_args, unsigned num_lits)
{
    for (unsigned i = 0; i < num_args; i++) {
        if (at[1 + i] - 1 >= r->id_bound - 1)
            return NULL;
    }
    ir_inst *inst = spv_new_inst(r, op, NULL, num_args, num_lits);
    inst->block = r->block;
    memcpy(inst->words, at + 1, (num_args + num_lits) * sizeof *at);
    r->func->size++;
    r->offset += 1 + num_args + num_lits;
    return inst;
}

static inline bool starts(const spv_reader *r, spv_op op, uint32_t length)
{
    return r->words.count - r->offset >= length &&
           r->words.data[r->offset] == (length << 16 | spv_ops[op].code);
}

/* Reads a merge instruction, a branch and a label, or the first of those, and moves on past them.
 * Returns whether a new block is open. */
static UTIL_NEVER_INLINE bool read_to_next_block(spv_reader *r)
{
    ir_block *block = r->block;
    const uint32_t *at = r->words.data + r->offset;
    if (starts(r, OP_SelectionMerge, 3) && !at[2])
        block->merge = read_labels(r, OP_SelectionMerge, at, 1, 1);
    else if (starts(r, OP_LoopMerge, 4) && !at[3])
        block->merge = read_labels(r, OP_LoopMerge, at, 2, 1);
    at = r->words.data + r->offset;
    if (starts(r, OP_Branch, 2))
        block->exit = read_labels(r, OP_Branch, at, 1, 0);
    else if (starts(r, OP_BranchConditional, 4) && spv_find_value(r, at[1]))
        block->exit = read_labels(r, OP_BranchConditional, at, 3, 0);
    if (!block->exit)
        return false;
    r->block = NULL;
    spv_forget_location(r);
    at = r->words.data + r->offset;
    if (!starts(r, OP_Label, 2) || !spv_is_new_id(r, at[1]))
        return false;
    ir_inst *label = spv_new_inst(r, OP_Label, NULL, 0, 0);
    spv_define(r, label, at[1]);
    spv_open_block(r, label);
    r->offset += 2;
    return true;
}

void spv_read_usual_run(spv_reader *r)
{
    const uint32_t *at = r->words.data + r->offset, *end = r->words.data + r->words.count;
    while (at != end) {
        uint32_t length = *at >> 16;
        spv_op op = spv_op_of_word(*at);
        if (length > (size_t)(end - at))
            return;
        bool is_read = false;
        switch ((form)forms[op]) {
        case LOAD: is_read = length == 4 && read_load(r, at); break;
        case STORE: is_read = length == 3 && read_store(r, at); break;
        case CHAIN: is_read = length > 3 && read_chain(r, op, at, length); break;
        case VARIABLE: is_read = length == 4 && read_variable(r, at); break;
        case EXTENDED: is_read = read_extended(r, at, length); break;
        case EXTRACT: is_read = length == 5 && read_lane(r, at); break;
        case ON_FLOATS:
        case ON_INTEGERS:
            is_read = length == 5 &&
                      read_alike(r, op, at, at + 3, 2, forms[op] == ON_FLOATS ? IR_FLOAT : IR_INT);
            break;
        case END_OF_BLOCK:
            if (!read_to_next_block(r))
                return;
            at = r->words.data + r->offset;
            continue;
        case OTHER: break;
        }
        if (!is_read && !read_pure(r, op, at, 3, length))
            return;
        at += length;
        r->offset += length;
    }
}
