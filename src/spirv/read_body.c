/* The short way through a function's body. Most instructions are loads, stores, access chains and
 * arithmetic whose operands are all defined. Those are decoded and verified here, in one look at
 * their words. Any other is left to read.c, and so is any that seems wrong. */
#include "ir/verify.h"
#include "spirv/read_locals.h"

typedef enum form {
    UNUSUAL,
    LOAD,
    STORE,
    CHAIN,
    EXTENDED,
    PURE,
    /* Two operands that mostly have the type of the result, which is of this kind. */
    ON_FLOATS = PURE + IR_FLOAT,
    ON_INTEGERS = PURE + IR_INT
} form;

/* clang-format off */
static const uint8_t forms[OP_COUNT] = {
    [OP_Load] = LOAD, [OP_Store] = STORE, [OP_AccessChain] = CHAIN,
    [OP_InBoundsAccessChain] = CHAIN, [OP_ExtInst] = EXTENDED, [OP_FAdd] = ON_FLOATS,
    [OP_FSub] = ON_FLOATS, [OP_FMul] = ON_FLOATS, [OP_FDiv] = ON_FLOATS, [OP_IAdd] = ON_INTEGERS,
    [OP_ISub] = ON_INTEGERS, [OP_IMul] = ON_INTEGERS, [OP_UDiv] = ON_INTEGERS,
    [OP_UMod] = ON_INTEGERS, [OP_BitwiseAnd] = ON_INTEGERS, [OP_BitwiseOr] = ON_INTEGERS,
    [OP_BitwiseXor] = ON_INTEGERS, [OP_ShiftLeftLogical] = ON_INTEGERS,
    [OP_ShiftRightLogical] = ON_INTEGERS,
};
/* clang-format on */

static inline ir_inst *find_value(const spv_reader *r, uint32_t id)
{
    ir_inst *def = id < r->id_bound ? r->m->defs[id] : NULL;
    return def && ir_is_value(def) && !ir_is_record(def) ? def : NULL;
}

/* `at` is the instruction's first word. NULL unless it has a type and a new id. */
static inline ir_type *result_type(const spv_reader *r, const uint32_t *at)
{
    if (at[1] >= r->id_bound || at[2] - 1 >= r->id_bound - 1 || r->m->defs[at[2]])
        return NULL;
    const ir_inst *def = r->m->defs[at[1]];
    return def && def->type && def->type->def == def ? def->type : NULL;
}

static UTIL_NEVER_INLINE void note_crossing(spv_reader *r, const ir_block *home)
{
    ir_crossing crossing = {home, r->block};
    UTIL_PUSH(r->m->scratch, r->unverified.crossings, crossing);
}

static inline ir_ref use(spv_reader *r, ir_inst *value)
{
    const ir_block *home = value->block;
    if (UTIL_UNLIKELY((home != NULL) & (home != r->block) & (home != r->entry)))
        note_crossing(r, home);
    value->uses += value->uses != UINT16_MAX;
    return value->ref;
}

static inline ir_inst *append(spv_reader *r, spv_op op, ir_type *type, uint32_t id,
                              unsigned num_args, unsigned num_lits)
{
    ir_inst *inst = util_alloc(r->m->arena, sizeof *inst + (num_args + num_lits) * sizeof id);
    *inst = (ir_inst){.type = type,
                      .block = r->block,
                      .ref = id,
                      .op = op,
                      .num_args = (uint16_t)num_args,
                      .num_lits = (uint16_t)num_lits,
                      .loc = r->loc_index,
                      .mark = r->offset};
    ir_list_append(&r->block->body, inst);
    r->func->size++;
    if (id) {
        r->m->defs[id] = inst;
        if (UTIL_UNLIKELY(r->pending[id].offset))
            spv_claim_notes(r, inst);
    }
    return inst;
}

static inline bool read_load(spv_reader *r, const uint32_t *at)
{
    ir_type *type = result_type(r, at);
    ir_inst *pointer = find_value(r, at[3]);
    if (!type || !pointer || pointer->type->op != OP_TypePointer || pointer->type->element != type)
        return false;
    spv_place *place = spv_exact_place(r, spv_place_of(r, pointer), at[2]);
    if (place && spv_forward_load(r, place, at[2]))
        return true;
    ir_inst *load = append(r, OP_Load, type, at[2], 1, 0);
    load->words[0] = use(r, pointer);
    if (place)
        spv_remember(r, place, load);
    return true;
}

static inline bool read_store(spv_reader *r, const uint32_t *at)
{
    ir_inst *pointer = find_value(r, at[1]), *value = find_value(r, at[2]);
    if (!pointer || !value || pointer->type->op != OP_TypePointer ||
        pointer->type->element != value->type)
        return false;
    ir_inst *store = append(r, OP_Store, NULL, 0, 2, 0);
    store->words[0] = use(r, pointer);
    store->words[1] = use(r, value);
    spv_note_store(r, pointer, value);
    return true;
}

static inline bool read_chain(spv_reader *r, spv_op op, const uint32_t *at, uint32_t length)
{
    ir_type *type = result_type(r, at);
    ir_inst *base = find_value(r, at[3]);
    if (!type || !base || type->op != OP_TypePointer || base->type->op != OP_TypePointer ||
        type->storage != base->type->storage)
        return false;
    const ir_type *reached = base->type->element;
    uint32_t where = spv_place_of(r, base);
    for (uint32_t i = 4; i < length; i++) {
        const ir_inst *index = find_value(r, at[i]);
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
        return true;
    }
    ir_inst *chain = append(r, op, type, at[2], length - 3, 0);
    for (uint32_t i = 3; i < length; i++)
        chain->words[i - 3] = use(r, r->m->defs[at[i]]);
    if (where)
        r->place_by_id[at[2]] = where;
    if (place)
        place->chain = chain;
    return true;
}

static inline bool read_binary(spv_reader *r, spv_op op, const uint32_t *at, unsigned kind)
{
    ir_type *type = result_type(r, at);
    ir_inst *left = find_value(r, at[3]), *right = find_value(r, at[4]);
    if (!type || !left || !right || type->kind != kind || left->type != type || right->type != type)
        return false;
    ir_inst *inst = append(r, op, type, at[2], 2, 0);
    inst->words[0] = use(r, left);
    inst->words[1] = use(r, right);
    return true;
}

/* Its operands start at `at[first]`. */
static bool read_pure(spv_reader *r, spv_op op, const uint32_t *at, uint32_t first, uint32_t length)
{
    const uint32_t *operands = at + first, count = length - first;
    int num_args = spv_count_plain_ids(op, count);
    ir_type *type = spv_is(op, SPV_PURE) && num_args > 0 ? result_type(r, at) : NULL;
    if (!type)
        return false;
    for (int i = 0; i < num_args; i++) {
        if (!find_value(r, operands[i]))
            return false;
    }
    ir_inst *inst = append(r, op, type, at[2], num_args, count - num_args);
    for (uint32_t i = 0; i < count; i++)
        inst->words[i] = i < (uint32_t)num_args ? use(r, r->m->defs[operands[i]]) : operands[i];
    if (r->verifies && ir_verify_types(r->m, inst))
        UTIL_PUSH(r->m->scratch, r->unverified.insts, inst);
    return true;
}

static inline bool read_usual(spv_reader *r, const uint32_t *at, uint32_t length)
{
    spv_op op = spv_op_of_word(*at);
    form how = forms[op];
    uint32_t first = 3;
    if (how == CHAIN)
        return length > 3 && read_chain(r, op, at, length);
    if (how == LOAD)
        return length == 4 && read_load(r, at);
    if (how == STORE)
        return length == 3 && read_store(r, at);
    if (how > PURE && length == 5 && read_binary(r, op, at, how - PURE))
        return true;
    if (how == EXTENDED) {
        if (length < 5 || !r->m->glsl_import || at[3] != r->m->glsl_import->ref ||
            at[4] - 1 >= OP_COUNT - OP_GlslRound)
            return false;
        op = OP_GlslRound + at[4] - 1;
        first = 5;
    }
    return length > first && spv_is(op, SPV_PURE) && read_pure(r, op, at, first, length);
}

void spv_read_usual_run(spv_reader *r)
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
