/* Sends each instruction through the folds and value numbering. */
#include "opt/edit.h"
#include "opt/lanes.h"
#include "opt/memory.h"
#include "opt/numbering.h"
#include "opt/screen.h"

/* What the operands have in common, which rules most folds out at a glance. */
enum {
    ANY_UNDEF = 1,
    ANY_VARYING = 2,
    ANY_NOT_PLAIN = 4
};

static ir_inst *copy_handle(opt_builder *b, const ir_inst *handle)
{
    b->depth++;
    ir_inst *copy = opt_emit(b, ir_clone(b->m, handle));
    b->depth--;
    return copy;
}

static UTIL_ALWAYS_INLINE unsigned refresh_operand(opt_builder *b, ir_inst *inst, unsigned index)
{
    const ir_inst *arg = ir_def(b->m, inst->words[index]);
    if (UTIL_UNLIKELY(arg->flags & IR_HANDLE) && arg->block != b->block &&
        b->depth < OPT_MAX_DEPTH && !spv_is(inst->op, SPV_DEBUG))
        arg = copy_handle(b, arg);
    inst->words[index] = arg->ref;
    return (arg->op == OP_Undef ? ANY_UNDEF : 0) | (ir_is_const(arg) ? 0 : ANY_VARYING) |
           (arg->type && arg->type->is_plain ? 0 : ANY_NOT_PLAIN);
}

/* Doing an only operand twice is quicker than a branch on the count, which is hard to predict. */
static UTIL_ALWAYS_INLINE unsigned refresh_operands(opt_builder *b, ir_inst *inst)
{
    unsigned count = inst->num_args;
    if (UTIL_UNLIKELY(!count))
        return 0;
    unsigned kinds = refresh_operand(b, inst, 0);
    kinds |= refresh_operand(b, inst, count > 1);
    for (unsigned i = 2; i < count; i++)
        kinds |= refresh_operand(b, inst, i);
    return kinds;
}

ir_inst *opt_fold_select(opt_builder *b, ir_inst *inst)
{
    ir_inst *condition = ir_arg(b->m, inst, 0);
    uint64_t splat = 1;
    bool value;
    if (inst->words[1] == inst->words[2] || ir_const_splat(b->m, condition, &splat))
        value = splat;
    else if (!opt_known_condition(b, condition, &value))
        return opt_fold_undefined_side(b, inst);
    return opt_permit(b->opt, OPT_FOLD) ? ir_arg(b->m, inst, value ? 1 : 2) : NULL;
}

/* Until exactness is marked, any float may feed an invariant output. */
static bool is_left_to_gpu(const opt_builder *b, const ir_inst *inst)
{
    if (!(b->m->forbids & SPV_FORBIDS_FOLDING) || (b->is_late && !(inst->flags & IR_EXACT)))
        return false;
    return (inst->type->kind == IR_FLOAT || inst->type->op == OP_TypeMatrix) &&
           ir_arg(b->m, inst, 0)->type->kind != IR_INT && inst->op != OP_FNegate &&
           !ir_only_moves_data(inst->op);
}

static ir_inst *fold_arithmetic(opt_builder *b, ir_inst *inst, unsigned kinds)
{
    if (!(kinds & ANY_VARYING) && opt_enabled(b->opt, OPT_FOLD) && !is_left_to_gpu(b, inst)) {
        /* Folding neither makes nor loses a NaN. */
        uint32_t flags = inst->flags;
        inst->flags &= ~(uint32_t)IR_KEEPS_NAN;
        bool may_round = b->is_late && (ir_float_allows(b->m, inst) & IR_ALLOW_CONTRACT);
        inst->flags = flags;
        ir_inst *value = opt_fold_constants(b->m, inst, may_round);
        if (value && opt_permit(b->opt, OPT_FOLD))
            return value;
    }
    if (inst->type->kind == IR_BOOL && opt_tests_for_nan(b->m, inst))
        inst->flags |= IR_KEEPS_NAN;
    return opt_fold_algebra(b, inst);
}

static UTIL_ALWAYS_INLINE ir_inst *fold(opt_builder *b, ir_inst *inst, spv_op op, unsigned kinds)
{
    ir_inst *value = NULL;
    if (UTIL_UNLIKELY(b->has_vector_roots) && !(kinds & ANY_NOT_PLAIN) &&
        (value = opt_fold_vector_roots(b, inst)))
        return value;
    if (UTIL_UNLIKELY(kinds & ANY_UNDEF) && inst->type->is_plain &&
        (value = opt_fold_undef(b, inst)))
        return value;
    switch (op) {
    case OP_AccessChain:
    case OP_InBoundsAccessChain:
    case OP_Load: return opt_fold_access(b, inst);
    case OP_CompositeExtract:
        value = opt_fold_lanes(b, inst);
        return value ? value : opt_fold_access(b, inst);
    case OP_CompositeInsert:
    case OP_CompositeConstruct:
    case OP_VectorShuffle:
    case OP_VectorExtractDynamic:
    case OP_VectorInsertDynamic:
    case OP_CopyObject:
    case OP_CopyLogical: return opt_fold_lanes(b, inst);
    case OP_Undef: return inst->type->is_plain ? ir_undef(b->m, inst->type) : NULL;
    case OP_Image:
        value = ir_arg(b->m, inst, 0);
        value = value->op == OP_SampledImage ? ir_arg(b->m, value, 0) : NULL;
        return value && value->type == inst->type && opt_permit(b->opt, OPT_FOLD) ? value : NULL;
    case OP_Select:
        if ((value = opt_fold_select(b, inst)))
            return value;
        break;
    default: break;
    }
    return inst->type->is_plain && !(kinds & ANY_NOT_PLAIN) ? fold_arithmetic(b, inst, kinds)
                                                            : NULL;
}

static UTIL_ALWAYS_INLINE bool is_handle(const ir_module *m, const ir_inst *inst, spv_op op)
{
    if (op != OP_Load)
        return spv_is(op, SPV_BLOCK_LOCAL) && !inst->type->lanes;
    spv_op type = inst->type->op;
    return (type == OP_TypeImage || type == OP_TypeSampler || type == OP_TypeSampledImage) &&
           ir_arg(m, inst, 0)->type->storage == SPV_StorageClass_UniformConstant;
}

static UTIL_ALWAYS_INLINE ir_inst *find_equal(opt_builder *b, ir_inst *inst, spv_op op)
{
    if (op == OP_Load)
        return opt_memory_load(b, inst);
    bool is_pure = spv_is(op, SPV_PURE) || (inst->flags & IR_NO_READ);
    if (!is_pure && !spv_is(op, SPV_CONVERGENT))
        return NULL;
    uint32_t when = inst->flags & IR_HANDLE ? b->block->label->ref : 0;
    return opt_number_value(b, inst, is_pure ? when : b->memory->epoch);
}

static bool is_needless_store(opt_builder *b, ir_inst *store)
{
    if (store->op != OP_Store || (store->flags & IR_VOLATILE))
        return false;
    if (opt_is_undefined(b->m, ir_arg(b->m, store, 1)))
        return opt_permit(b->opt, OPT_UNDEF);
    return opt_memory_holds(b, store) && opt_permit(b->opt, OPT_DEAD_STORES);
}

static ir_inst *replace(opt_builder *b, const ir_inst *inst, ir_inst *value)
{
    assert(value->type == inst->type);
    for (unsigned i = 0; b->is_late && i < inst->num_args; i++)
        opt_drop_use(b->m->defs[inst->words[i]]);
    opt_replace(b->m, inst, value);
    b->changed = true;
    return value;
}

static UTIL_ALWAYS_INLINE ir_inst *append_or_replace(opt_builder *b, ir_inst *inst, ir_inst *value)
{
    if (value)
        return replace(b, inst, value);
    ir_list_append(&b->block->body, inst);
    return inst;
}

/* `op` is the instruction's. The commonest get a copy of this, without the others' tests. */
static UTIL_ALWAYS_INLINE ir_inst *emit_as(opt_builder *b, ir_inst *inst, spv_op op)
{
    unsigned kinds = refresh_operands(b, inst);
    if (UTIL_UNLIKELY(b->m->has_volatile))
        ir_inherit_volatility(b->m, inst);
    if (inst->type && is_handle(b->m, inst, op))
        inst->flags |= IR_HANDLE;
    if (ir_has_effect(inst) || (inst->flags & IR_DECORATED) || !inst->type) {
        if (is_needless_store(b, inst)) {
            b->changed = true;
            return inst;
        }
        opt_memory_write(b, inst);
        return ir_append(b->block, inst);
    }

    uint32_t loc = b->loc, flags = b->flags;
    b->loc = inst->loc;
    b->flags = inst->flags & IR_INHERITED;
    ir_inst *value = b->depth++ < OPT_MAX_DEPTH ? fold(b, inst, op, kinds) : NULL;
    if (!value)
        value = find_equal(b, inst, op);
    b->depth--;
    b->loc = loc;
    b->flags = flags;
    return append_or_replace(b, inst, value);
}

static UTIL_NEVER_INLINE ir_inst *emit_any(opt_builder *b, ir_inst *inst)
{
    return emit_as(b, inst, inst->op);
}

static UTIL_NEVER_INLINE ir_inst *emit_load(opt_builder *b, ir_inst *inst)
{
    return emit_as(b, inst, OP_Load);
}

static UTIL_NEVER_INLINE ir_inst *emit_chain(opt_builder *b, ir_inst *inst)
{
    return emit_as(b, inst, OP_AccessChain);
}

/* Most take a lane of a vector that was computed whole, and no fold has anything to offer. */
static UTIL_NEVER_INLINE ir_inst *emit_extract(opt_builder *b, ir_inst *inst)
{
    const ir_inst *source = ir_arg(b->m, inst, 0);
    bool may_fold = !source->type->lanes | !source->block | opt_moves_lanes(source) |
                    (source->op == OP_Undef) | b->has_vector_roots |
                    (b->is_late & (source->uses == 1));
    if (may_fold || (inst->flags & (IR_DECORATED | IR_VOLATILE)))
        return emit_any(b, inst);
    ir_set_arg(inst, 0, source);
    return append_or_replace(b, inst, opt_number_value(b, inst, 0));
}

static UTIL_NEVER_INLINE ir_inst *emit_arithmetic(opt_builder *b, ir_inst *inst)
{
    if (b->is_late ? opt_may_fold_late(b, inst) : opt_may_fold_early(b, inst))
        return emit_any(b, inst);
    return append_or_replace(b, inst, opt_number_value(b, inst, 0));
}

ir_inst *opt_emit(opt_builder *b, ir_inst *inst)
{
    inst->block = b->block;
    if (arith_op_of[inst->op])
        return emit_arithmetic(b, inst);
    switch (inst->op) {
    case OP_CompositeExtract: return emit_extract(b, inst);
    case OP_Load: return emit_load(b, inst);
    case OP_AccessChain: return emit_chain(b, inst);
    default: return emit_any(b, inst);
    }
}

ir_inst *opt_build_with_lits(opt_builder *b, spv_op op, ir_type *type, unsigned num_args,
                             ir_inst *const *args, unsigned num_lits, const uint32_t *lits)
{
    ir_inst *inst = ir_make(b->m, op, type, num_args, args, num_lits, lits);
    inst->loc = b->loc;
    inst->flags = b->flags;
    /* These decorations belong on float arithmetic only. */
    if (ir_only_moves_data(op) || !type || !num_args ||
        (type->kind != IR_FLOAT && args[0]->type->kind != IR_FLOAT && type->op != OP_TypeMatrix))
        inst->flags &= ~(uint32_t)(IR_NO_CONTRACTION | IR_FAST_MATH | IR_DENIED);
    for (unsigned i = 0; i < num_args; i++)
        args[i]->uses += args[i]->uses != UINT16_MAX;
    return opt_emit(b, inst);
}

ir_inst *opt_build(opt_builder *b, spv_op op, ir_type *type, unsigned num_args,
                   ir_inst *const *args)
{
    return opt_build_with_lits(b, op, type, num_args, args, 0, NULL);
}

ir_inst *opt_build_extract(opt_builder *b, ir_inst *composite, uint32_t index)
{
    ir_type *type = ir_member_type(b->m, composite->type, index);
    return opt_build_with_lits(b, OP_CompositeExtract, type, 1, &composite, 1, &index);
}

ir_inst *opt_build_cast(opt_builder *b, ir_type *type, ir_inst *value)
{
    return value->type == type ? value : opt_build(b, OP_Bitcast, type, 1, &value);
}
