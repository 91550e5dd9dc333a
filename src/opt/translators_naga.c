/* Respells what naga refuses or gets wrong (naga/src/front/spv).
 *
 * It has one operation for a signed and an unsigned opcode, and chooses by the types. It has no &&
 * and || for vectors, and no literal for an infinity or a NaN. It turns constructs into scopes, and
 * carries a value out of one in a variable, which cannot hold a pointer. */
#include "opt/alias.h"
#include "opt/translators.h"

/* Signedness */

enum {
    SIGNED = 1 << 3,
    UNSIGNED = 1 << 4,
    LIKE_RESULT = 1 << 5,
    RESULT = 1 << 6,
    OPERAND_BITS = 7
};

/* naga itself casts the operands of sums, products, comparisons and bitwise operations. */
static const uint8_t sign_demands[OP_COUNT] = {
    [OP_SNegate] = SIGNED | RESULT,
    [OP_SDiv] = SIGNED | RESULT,
    [OP_SRem] = SIGNED | RESULT,
    [OP_ConvertFToS] = SIGNED | RESULT,
    [OP_ConvertSToF] = SIGNED | 1,
    [OP_ConvertUToF] = UNSIGNED | 1,
    [OP_GlslLdexp] = SIGNED | 2,
    [OP_ShiftLeftLogical] = LIKE_RESULT | 1,
    [OP_BitCount] = LIKE_RESULT | 1,
    [OP_GlslFindILsb] = LIKE_RESULT | 1,
    [OP_ShiftRightArithmetic] = SIGNED | RESULT | 1,
    [OP_BitFieldSExtract] = SIGNED | RESULT | 1,
    [OP_SConvert] = SIGNED | RESULT | 1,
    [OP_GlslSAbs] = SIGNED | RESULT | 1,
    [OP_GlslSSign] = SIGNED | RESULT | 1,
    [OP_GlslFindSMsb] = SIGNED | RESULT | 1,
    [OP_ShiftRightLogical] = UNSIGNED | RESULT | 1,
    [OP_BitFieldUExtract] = UNSIGNED | RESULT | 1,
    [OP_UConvert] = UNSIGNED | RESULT | 1,
    [OP_GlslFindUMsb] = UNSIGNED | RESULT | 1,
    [OP_SMod] = SIGNED | RESULT | 3,
    [OP_GlslSMin] = SIGNED | RESULT | 3,
    [OP_GlslSMax] = SIGNED | RESULT | 3,
    [OP_GlslUMin] = UNSIGNED | RESULT | 3,
    [OP_GlslUMax] = UNSIGNED | RESULT | 3,
    [OP_GlslSClamp] = SIGNED | RESULT | 7,
    [OP_GlslUClamp] = UNSIGNED | RESULT | 7,
};

/* naga takes no narrower integers, and a module that only stores them may not cast them. */
static bool is_wide(const ir_type *type)
{
    return type->lanes && type->is_plain && (type->kind != IR_INT || type->bits >= 32);
}

opt_signs opt_signs_of(const ir_module *m, const ir_inst *inst, const ir_type *result)
{
    unsigned demands = sign_demands[inst->op];
    if (!demands || !is_wide(result) || !is_wide(ir_arg(m, inst, 0)->type) ||
        (inst->op == OP_GlslLdexp && !is_wide(ir_arg(m, inst, 1)->type)))
        return (opt_signs){0};
    bool resizes = inst->op == OP_SConvert || inst->op == OP_UConvert;
    if (resizes && result->bits < ir_arg(m, inst, 0)->type->bits)
        return (opt_signs){0};
    return (opt_signs){.is_signed = demands & LIKE_RESULT ? result->is_signed : demands & SIGNED,
                       .binds_result = demands & RESULT,
                       .operands = demands & OPERAND_BITS};
}

/* Where instructions are inserted: in front of the one that is being respelled. */
typedef struct cursor {
    opt_context *opt;
    ir_module *m;
    ir_block *block;
    ir_inst **link;
    bool changed;
} cursor;

static bool permit(cursor *c)
{
    bool is_permitted = opt_permit(c->opt, OPT_TRANSLATORS);
    c->changed |= is_permitted;
    return is_permitted;
}

static ir_inst *insert(cursor *c, ir_inst *inst)
{
    inst->loc = (*c->link)->loc;
    c->link = opt_link_at(c->block, c->link, inst);
    return inst;
}

/* Puts another operation in the instruction's place, under the same ref. */
static void respell(cursor *c, spv_op op, unsigned num_args, ir_inst *const *args)
{
    ir_inst *old = *c->link, *inst = ir_resize(c->m, old, num_args, 0);
    inst->op = op;
    for (unsigned i = 0; i < num_args; i++)
        ir_set_arg(inst, i, args[i]);
    *c->link = old->next;
    opt_link_at(c->block, c->link, inst);
}

static ir_type *with_sign(ir_module *m, const ir_type *type, bool is_signed)
{
    return ir_type_with_lanes(m, ir_type_scalar(m, IR_INT, type->bits, is_signed), type->lanes);
}

static ir_inst *cast_operand(cursor *c, ir_inst *value, bool is_signed)
{
    ir_type *type = with_sign(c->m, value->type, is_signed);
    uint64_t lanes[IR_MAX_LANES];
    if (ir_const_lanes(c->m, value, lanes))
        return ir_const_vector(c->m, type, lanes);
    ir_inst *cast = ir_make(c->m, OP_Bitcast, type, 1, &value, 0, NULL);
    cast->flags = value->flags & IR_NON_UNIFORM;
    return insert(c, cast);
}

static void match_signs(cursor *c, ir_inst *inst)
{
    ir_module *m = c->m;
    opt_signs signs = opt_signs_of(m, inst, inst->type);
    bool casts_result = signs.binds_result && inst->type->is_signed != signs.is_signed;
    unsigned wrong = 0;
    for (unsigned i = 0; signs.operands >> i; i++)
        wrong |= (unsigned)(ir_arg(m, inst, i)->type->is_signed != signs.is_signed) << i;
    wrong &= signs.operands;
    if ((!wrong && !casts_result) || !permit(c))
        return;
    if (inst->op == OP_SNegate) {
        respell(c, OP_ISub, 2, (ir_inst *[]){ir_const_zero(m, inst->type), ir_arg(m, inst, 0)});
        return;
    }
    for (unsigned i = 0; wrong >> i; i++) {
        if (wrong >> i & 1)
            ir_set_arg(inst, i, cast_operand(c, ir_arg(m, inst, i), signs.is_signed));
    }
    /* The signedness of a relaxed integer says how it is widened. */
    inst->flags &= ~(uint32_t)IR_RELAXED;
    if (!casts_result)
        return;
    ir_inst *operation = ir_clone(m, inst);
    operation->type = with_sign(m, inst->type, signs.is_signed);
    operation->flags &= ~(uint32_t)IR_NAMED;
    insert(c, operation);
    inst->flags &= IR_NAMED | IR_DECORATED | IR_NON_UNIFORM;
    respell(c, OP_Bitcast, 1, &operation);
}

/* Vectors of bools */

static void select_instead(cursor *c, const ir_inst *logic)
{
    ir_inst *a = ir_arg(c->m, logic, 0), *b = ir_arg(c->m, logic, 1);
    bool is_or = logic->op == OP_LogicalOr;
    ir_inst *decided = ir_const(c->m, logic->type, is_or);
    respell(c, OP_Select, 3, (ir_inst *[]){a, is_or ? decided : b, is_or ? b : decided});
}

/* Scopes */

/* A loop's continue construct sees what its header defines, but nothing of its body. */
static bool is_in_scope(const ir_module *m, const ir_block *defined, const ir_block *used)
{
    const ir_block *header = defined->loop == defined ? defined : defined->construct;
    if (!header)
        return true;
    if (used->index >= ir_merge_block(m, header)->index)
        return false;
    if (header == defined || header->loop != header)
        return true;
    uint32_t continuing = ir_continue_block(m, header)->index;
    return defined->index >= continuing || used->index < continuing;
}

static bool is_hidden(const cursor *c, const ir_inst *value)
{
    return value->block && value->block != c->block && !is_in_scope(c->m, value->block, c->block);
}

static ir_inst *repeat_chain(cursor *c, ir_inst *chain, unsigned depth)
{
    if (!ir_is_access_chain(chain) || !is_hidden(c, chain) || depth == OPT_MAX_PATH || !permit(c))
        return chain;
    ir_inst *copy = ir_clone(c->m, chain);
    ir_set_arg(copy, 0, repeat_chain(c, ir_arg(c->m, chain, 0), depth + 1));
    return insert(c, copy);
}

static inline void bring_pointer_into_scope(cursor *c, ir_inst *inst)
{
    ir_inst *pointer = ir_arg(c->m, inst, 0);
    if (is_hidden(c, pointer))
        ir_set_arg(inst, 0, repeat_chain(c, pointer, 0));
}

static void bring_into_scope(cursor *c, ir_inst *inst)
{
    /* Of an atomic operation naga forgets to carry out even the values. */
    bool is_atomic = inst->op >= OP_AtomicLoad && inst->op <= OP_AtomicXor;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *arg = ir_arg(c->m, inst, i);
        if (ir_is_access_chain(arg))
            ir_set_arg(inst, i, repeat_chain(c, arg, 0));
        else if (is_atomic && i && is_hidden(c, arg) && permit(c))
            ir_set_arg(inst, i, insert(c, opt_make_copy(c->m, arg)));
    }
}

/* Indices */

/* Folding can leave a constant index out of bounds behind a guard, and naga and glslang refuse it.
 * Of a shader's own variable any element will do. A buffer may be longer than its type says. */
static ir_inst *replace_index(cursor *c, const ir_inst *chain, ir_inst *index)
{
    ir_inst *zero = ir_const_zero(c->m, index->type);
    uint32_t storage = chain->type->storage;
    if (storage == SPV_StorageClass_Function || storage == SPV_StorageClass_Private ||
        c->opt->options->fits_essl_100)
        return zero;
    /* naga sees through a copy, and glslang through a sum. */
    ir_inst *sum = ir_make(c->m, OP_IAdd, index->type, 2, (ir_inst *[]){index, zero}, 0, NULL);
    return insert(c, opt_make_copy(c->m, insert(c, sum)));
}

static void check_indices(cursor *c, ir_inst *chain)
{
    const ir_type *type = ir_arg(c->m, chain, 0)->type->element;
    for (unsigned i = 1; type && i < chain->num_args; i++) {
        ir_inst *index = ir_arg(c->m, chain, i);
        uint32_t value = index->op == OP_Constant ? index->words[0] : 0;
        bool is_outside = type->count ? value >= type->count : value > INT32_MAX;
        if (UTIL_UNLIKELY(is_outside) && index->type->bits == 32 && permit(c))
            ir_set_arg(chain, i, replace_index(c, chain, index));
        type = ir_member_type(c->m, type, value);
    }
}

static inline bool is_harmless(const ir_inst *inst)
{
    spv_op op = inst->op;
    if (op >= OP_VectorExtractDynamic && op <= OP_CompositeInsert)
        return true;
    return spv_is(op, SPV_LANEWISE) && !sign_demands[op] && op != OP_LogicalAnd &&
           op != OP_LogicalOr;
}

/* Returns whether SPIRV-Cross loses track of what the instruction reads, loops apart. */
static bool suit_instruction(cursor *c, ir_inst *inst, bool has_constructs)
{
    switch (inst->op) {
    case OP_LogicalAnd:
    case OP_LogicalOr:
        if (inst->type->lanes > 1 && permit(c))
            select_instead(c, inst);
        return false;
    case OP_Load:
        if (has_constructs)
            bring_pointer_into_scope(c, inst);
        return false;
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
        if (has_constructs)
            bring_pointer_into_scope(c, inst);
        check_indices(c, inst);
        return opt_space_of(c->m, inst) == OPT_SPACE_BUFFER || inst->type->element->has_handle;
    case OP_ConvertUToPtr:
    case OP_Transpose:
    case OP_ImageQuerySizeLod: return true;
    default: break;
    }
    if (sign_demands[inst->op])
        match_signs(c, inst);
    else if (has_constructs && !spv_is(inst->op, SPV_LANEWISE | SPV_SPECULATABLE | SPV_DEBUG))
        bring_into_scope(c, inst);
    return inst->op == OP_FunctionCall;
}

bool opt_suit_naga(opt_context *opt, ir_func *func, bool *may_delay_reads)
{
    cursor c = {.opt = opt, .m = opt->m};
    bool has_constructs = func->blocks.count > 1, is_untracked = false;
    ir_for_block(block, func) {
        c.block = block;
        is_untracked |= block->loop != NULL;
        for (ir_inst **link = &block->body.first; *link; link = &(*link)->next) {
            if (is_harmless(*link))
                continue;
            c.link = link;
            is_untracked |= suit_instruction(&c, *link, has_constructs);
            link = c.link;
        }
    }
    *may_delay_reads = is_untracked;
    return c.changed;
}

/* Infinities and NaNs */

#define FLOAT_EXPONENT 0x7f800000u
#define FLOAT_SIGN 0x80000000u
#define FLOAT_ONE 0x3f800000u

static bool is_non_finite(const ir_inst *value)
{
    return value->op == OP_Constant && value->type->kind == IR_FLOAT && value->type->bits == 32 &&
           (value->words[0] & FLOAT_EXPONENT) == FLOAT_EXPONENT;
}

typedef struct respeller {
    opt_context *opt;
    ir_list made; /* for the function's entry block */
    ir_func *func;
} respeller;

/* GLSL ES 1.00 has no bitcast, and SPIRV-Cross writes these constants as quotients there. */
static ir_inst *compute_constant(const opt_context *opt, const ir_inst *constant)
{
    ir_module *m = opt->m;
    ir_type *type = constant->type;
    uint64_t lanes[IR_MAX_LANES], divisors[IR_MAX_LANES];
    if (!ir_const_lanes(m, constant, lanes))
        return NULL;
    if (!opt->options->fits_essl_100) {
        ir_inst *bits = ir_const_vector(m, with_sign(m, type, false), lanes);
        return ir_make(m, OP_Bitcast, type, 1, &bits, 0, NULL);
    }
    for (unsigned i = 0; i < type->lanes; i++) {
        bool is_finite = (lanes[i] & FLOAT_EXPONENT) != FLOAT_EXPONENT;
        bool is_infinite = (lanes[i] & ~FLOAT_SIGN) == FLOAT_EXPONENT;
        divisors[i] = is_finite ? FLOAT_ONE : 0;
        if (!is_finite)
            lanes[i] = is_infinite ? (lanes[i] & FLOAT_SIGN) | FLOAT_ONE : 0;
    }
    ir_inst *args[] = {ir_const_vector(m, type, lanes), ir_const_vector(m, type, divisors)};
    return ir_make(m, OP_FDiv, type, 2, args, 0, NULL);
}

/* Such a constant's `mark` is its own ref, or that of what computes it in the latest function. */
static void respell_operands(void *user, ir_inst *inst)
{
    respeller *r = user;
    ir_module *m = r->opt->m;
    if (inst->op == OP_Variable || inst->op == OP_Function || spv_is(inst->op, SPV_DEBUG))
        return;
    for (unsigned i = 0; i < inst->num_args; i++) {
        ir_inst *constant = ir_arg(m, inst, i);
        if (!ir_is_const(constant) || !constant->mark)
            continue;
        ir_inst *value = m->defs[constant->mark];
        if (!value->block || value->block->func != r->func) {
            value = opt_permit(r->opt, OPT_TRANSLATORS) ? compute_constant(r->opt, constant) : NULL;
            if (!value)
                continue;
            value->block = r->func->blocks.data[0];
            ir_list_append(&r->made, value);
            constant->mark = value->ref;
        }
        ir_set_arg(inst, i, value);
    }
}

static void mark_non_finite(const ir_module *m, ir_ref first_new_ref)
{
    ir_for_list(global, m->globals) {
        bool is_marked = global->ref >= first_new_ref && is_non_finite(global);
        for (unsigned i = 0; global->op == OP_ConstantComposite && i < global->num_args; i++)
            is_marked |= global->type->lanes && ir_arg(m, global, i)->mark;
        global->mark = is_marked ? global->ref : 0;
    }
}

/* A module that came with such a constant was lost to naga already. */
bool opt_respell_non_finite(opt_context *opt, ir_ref first_new_ref)
{
    ir_module *m = opt->m;
    const ir_inst *global = m->globals.first;
    while (global && (global->ref < first_new_ref || !is_non_finite(global)))
        global = global->next;
    if (!global)
        return false;
    mark_non_finite(m, first_new_ref);
    bool changed = false;
    ir_for_func(func, m) {
        respeller r = {.opt = opt, .func = func};
        ir_visit_func(func, respell_operands, &r);
        ir_inst **link = r.made.first ? &func->blocks.data[0]->body.first : NULL;
        for (ir_inst *inst = r.made.first, *next; inst; inst = next) {
            next = inst->next;
            link = opt_link_at(inst->block, link, inst);
            changed = true;
        }
    }
    return changed;
}
