/* Known bits, ranges and booleanness of values, each worked out once a sweep. */
#include "opt/algebra.h"

/* Operands further away than this count as unknown, which bounds the stack. */
#define MAX_DEPTH 16
#define MAX_INPUTS 16

typedef struct entry {
    ir_ref ref;
    arith_facts facts;
} entry;

/* A value's `mark` is its index among these, if the entry there is its own. They are in the
 * module's arena, since a fold further up the stack may be about to rewind the scratch. */
struct opt_facts {
    UTIL_VEC(entry) entries;
};

static const entry *recall(const opt_facts *facts, const ir_inst *value)
{
    bool is_known = facts && value->mark < facts->entries.count &&
                    facts->entries.data[value->mark].ref == value->ref;
    return is_known ? &facts->entries.data[value->mark] : NULL;
}

static void remember(opt_builder *b, ir_ref ref, arith_facts facts)
{
    if (!b->facts)
        b->facts = UTIL_NEW(b->m->arena, opt_facts, 1);
    b->m->defs[ref]->mark = b->facts->entries.count;
    UTIL_PUSH(b->m->arena, b->facts->entries, (entry){ref, facts});
}

static arith_facts constant_facts(const ir_module *m, const ir_inst *value)
{
    uint64_t lanes[IR_MAX_LANES];
    unsigned bits = value->type->bits;
    if (ir_const_scalar(value, lanes))
        return arith_constant_facts(bits, lanes[0]);
    if (!ir_const_lanes(m, value, lanes))
        return arith_no_facts(bits);
    arith_facts facts = arith_constant_facts(bits, lanes[0]);
    for (unsigned i = 1; i < value->type->lanes; i++)
        facts = arith_join_facts(facts, arith_constant_facts(bits, lanes[i]));
    return facts;
}

/* Whether each lane of the result is a lane of one of the arguments. */
static bool only_moves_lanes(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case OP_VectorShuffle:
        for (unsigned i = 0; i < inst->num_lits; i++) {
            if (ir_lits(inst)[i] == SPV_UNDEFINED_LANE)
                return false;
        }
        return true;
    case OP_Bitcast:
    case OP_CompositeExtract: {
        const ir_type *from = ir_arg(m, inst, 0)->type;
        return from->kind == IR_INT && from->bits == inst->type->bits;
    }
    case OP_CompositeConstruct:
    case OP_CompositeInsert: return true;
    case OP_Phi: /* what a loop carries is seldom known, and would lead back here */
        return inst->num_args > 0 && inst->num_args <= MAX_INPUTS &&
               !ir_is_loop_header(inst->block);
    default: return false;
    }
}

static arith_facts facts_at(opt_builder *b, const ir_inst *value, unsigned depth);

static arith_facts join_arguments(opt_builder *b, const ir_inst *inst, unsigned depth)
{
    unsigned step = inst->op == OP_Phi ? 2 : 1;
    arith_facts facts = facts_at(b, ir_arg(b->m, inst, 0), depth);
    for (unsigned i = step; i < inst->num_args; i += step)
        facts = arith_join_facts(facts, facts_at(b, ir_arg(b->m, inst, i), depth));
    return facts;
}

static arith_facts transfer(opt_builder *b, const ir_inst *inst, arith_op op, unsigned depth)
{
    arith_facts operands[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = op == ARITH_BCSEL; i < inst->num_args; i++)
        operands[i] = facts_at(b, ir_arg(b->m, inst, i), depth);
    unsigned operand_bits = op == ARITH_BCSEL ? 1 : ir_arg(b->m, inst, 0)->type->bits;
    return arith_transfer(op, inst->type->bits, UTIL_MAX(operand_bits, 1), operands);
}

static arith_facts facts_at(opt_builder *b, const ir_inst *value, unsigned depth)
{
    if (value->type->kind != IR_INT)
        return arith_no_facts(64);
    if (ir_is_const(value))
        return constant_facts(b->m, value);
    arith_op op = arith_op_of[value->op] & ~ARITH_MIRRORED;
    bool computes = arith_is(op, ARITH_TRACKED) && value->num_args == arith_ops[op].num_operands;
    if (depth == MAX_DEPTH || (value->flags & IR_DECORATED) ||
        !(computes || only_moves_lanes(b->m, value)))
        return arith_no_facts(value->type->bits);
    const entry *known = recall(b->facts, value);
    if (known)
        return known->facts;
    arith_facts facts =
        computes ? transfer(b, value, op, depth + 1) : join_arguments(b, value, depth + 1);
    remember(b, value->ref, facts);
    return facts;
}

arith_facts opt_facts_of(opt_builder *b, const ir_inst *value)
{
    return facts_at(b, value, 0);
}

bool opt_has_facts(opt_builder *b, const ir_inst *value)
{
    if (value->op == OP_Load || ir_is_const(value))
        return value->op != OP_Load;
    arith_facts facts = facts_at(b, value, 0);
    uint64_t mask = util_mask(value->type->bits);
    return ((facts.known.zeros & mask) | facts.range.low | facts.booleanness) ||
           facts.range.high < mask;
}

static bool comes_from_outside(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_Load)
        return inst->op >= OP_ImageSampleImplicitLod && inst->op <= OP_ImageDrefGather;
    uint32_t storage = ir_arg(m, inst, 0)->type->storage;
    return storage == SPV_StorageClass_Input || storage == SPV_StorageClass_Uniform ||
           storage == SPV_StorageClass_UniformConstant || storage == SPV_StorageClass_PushConstant;
}

bool opt_is_defined(const ir_module *m, const ir_inst *value)
{
    const ir_inst *seen[4 * MAX_INPUTS] = {value};
    for (unsigned next = 0, count = 1; next < count; next++) {
        const ir_inst *inst = seen[next];
        if (comes_from_outside(m, inst))
            continue;
        if (!spv_is(inst->op, SPV_PURE | SPV_CONSTANT) || inst->op == OP_Undef ||
            inst->op == OP_Phi || (inst->op == OP_VectorShuffle && !only_moves_lanes(m, inst)) ||
            count + inst->num_args > UTIL_COUNT(seen))
            return false;
        for (unsigned i = 0; i < inst->num_args; i++)
            seen[count++] = ir_arg(m, inst, i);
    }
    return true;
}
