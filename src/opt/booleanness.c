/* Returns booleans that are kept in integers, as 0 or all ones or as 0 or 1, to boolean logic.
 *
 * First every lane is classified, optimistically so that loops work. Then each instruction that
 * gains from it asks for the truth of its operands, and the demand spreads back to the selects and
 * constants where the booleans began. Only those truths are built. Translators from DXBC keep masks
 * beside floats in one vector, which is why all of this is by lane.
 *
 * Linear time. Needs: blocks in order. Keeps: the CFG. */
#include "opt/algebra.h"
#include "opt/passes.h"

#define MAX_LANES 4
#define MAX_ROUNDS 8
#define EITHER (ARITH_ZERO_OR_ONE | ARITH_ZERO_OR_ONES)

typedef struct lane {
    ir_inst *value; /* NULL is an undefined lane, which is taken for zero */
    unsigned index;
} lane;

enum {
    MOVES,    /* lanes, unchanged */
    CHOOSES,  /* a select or a phi */
    COMPUTES, /* any other operation on integers */
};

typedef enum action {
    KEEP,
    FROM_OWN_TRUTH, /* select(truth, one, 0) */
    COMPARE_TRUTHS,
    TABULATE,   /* op(boolean, constants) is select(truth, op(one, ...), op(0, ...)) */
    MASK_OTHER, /* x & mask and x * bit are select(truth, x, 0) */
} action;

typedef struct candidate {
    ir_inst *inst, *replacement;
    lane truths[MAX_LANES];
    uint8_t booleanness[MAX_LANES];
    uint8_t wanted; /* a bit for each lane whose truth is needed */
    uint8_t role, action;
    uint8_t boolean_arg; /* for TABULATE and MASK_OTHER */
} candidate;

typedef struct pass {
    opt_context *opt;
    ir_module *m;
    UTIL_VEC(candidate) candidates; /* an instruction's mark is its index */
    UTIL_VEC(lane) demands;
    ir_block *block;
    uint32_t loc;
} pass;

static candidate *candidate_of(const pass *p, const ir_inst *inst)
{
    bool found = inst->mark < p->candidates.count && p->candidates.data[inst->mark].inst == inst;
    return found ? &p->candidates.data[inst->mark] : NULL;
}

static arith_op op_of(const ir_inst *inst)
{
    return arith_op_of[inst->op] & ~ARITH_MIRRORED;
}

static lane lane_of_arg(const pass *p, const ir_inst *inst, unsigned arg, unsigned index)
{
    ir_inst *value = ir_arg(p->m, inst, arg);
    return (lane){value, value->type->lanes == 1 ? 0 : index};
}

/* Where a lane of an instruction that MOVES comes from. */
static lane origin(const pass *p, const ir_inst *inst, unsigned index)
{
    const uint32_t *lits = ir_lits(inst);
    switch (inst->op) {
    case OP_Bitcast: return lane_of_arg(p, inst, 0, index);
    case OP_CompositeExtract: return lane_of_arg(p, inst, 0, lits[0]);
    case OP_CompositeInsert: return lane_of_arg(p, inst, index != lits[0], index);
    case OP_VectorShuffle: index = lits[index]; break;
    default: break;
    }
    for (unsigned arg = 0; arg < inst->num_args; arg++) {
        ir_inst *part = ir_arg(p->m, inst, arg);
        if (index < part->type->lanes)
            return (lane){part, index};
        index -= part->type->lanes;
    }
    return (lane){0};
}

/* False unless the lane is constant or undefined. */
static bool constant_lane(const pass *p, lane at, uint64_t *bits)
{
    *bits = 0;
    if (at.value && at.value->op == OP_ConstantComposite)
        at.value = ir_arg(p->m, at.value, at.index);
    return !at.value || at.value->op == OP_Undef || at.value->op == OP_ConstantNull ||
           ir_const_scalar(at.value, bits);
}

/* Classifying */

static unsigned booleanness_of(const pass *p, lane at)
{
    uint64_t bits;
    if (constant_lane(p, at, &bits))
        return bits ? arith_constant_booleanness(at.value->type->bits, bits) : EITHER;
    const candidate *c = candidate_of(p, at.value);
    return c ? c->booleanness[at.index] : 0;
}

/* The arguments that hold values, and not a condition or a label, are first, first + step, ... */
static unsigned first_input(const ir_inst *inst)
{
    return inst->op == OP_Select;
}

static unsigned input_step(const ir_inst *inst)
{
    return inst->op == OP_Phi ? 2 : 1;
}

static unsigned classify_lane(const pass *p, const candidate *c, unsigned index)
{
    const ir_inst *inst = c->inst;
    if (c->role == MOVES)
        return booleanness_of(p, origin(p, inst, index));
    unsigned first = booleanness_of(p, lane_of_arg(p, inst, first_input(inst), index));
    if (c->role == COMPUTES) {
        arith_op logic;
        unsigned last = booleanness_of(p, lane_of_arg(p, inst, inst->num_args - 1u, index));
        return arith_transfer_booleanness(op_of(inst), first, last, &logic);
    }
    for (unsigned arg = first_input(inst); first && arg < inst->num_args; arg += input_step(inst))
        first &= booleanness_of(p, lane_of_arg(p, inst, arg, index));
    return first;
}

/* Each round only takes claims away. Should loops keep it going, their phis give up. */
static void classify(pass *p)
{
    for (unsigned round = 0, changed = true; changed; round++) {
        changed = false;
        for (uint32_t i = 0; i < p->candidates.count; i++) {
            candidate *c = &p->candidates.data[i];
            bool gives_up =
                round == MAX_ROUNDS && c->inst->op == OP_Phi && ir_is_loop_header(c->inst->block);
            for (unsigned index = 0; index < c->inst->type->lanes; index++) {
                uint8_t before = c->booleanness[index];
                if (before)
                    c->booleanness[index] &= gives_up ? 0 : classify_lane(p, c, index);
                changed |= c->booleanness[index] != before && round < MAX_ROUNDS;
            }
        }
    }
}

static bool find_role(const ir_module *m, const ir_inst *inst, uint8_t *role)
{
    const ir_type *type = inst->type;
    if (!type || !type->lanes || type->lanes > MAX_LANES || !type->is_plain || !inst->num_args ||
        (inst->flags & (IR_DECORATED | IR_NON_UNIFORM)))
        return false;
    const ir_type *from = ir_arg(m, inst, 0)->type;
    *role = MOVES;
    switch (inst->op) {
    case OP_Bitcast: return from->lanes == type->lanes;
    case OP_CompositeExtract: return from->lanes > 1 && type->kind != IR_BOOL;
    case OP_CompositeInsert:
    case OP_CompositeConstruct:
    case OP_VectorShuffle: return type->kind != IR_BOOL;
    case OP_Select:
    case OP_Phi: *role = CHOOSES; return type->kind != IR_BOOL;
    default:
        *role = COMPUTES;
        return op_of(inst) && from->kind == IR_INT &&
               inst->num_args == arith_ops[op_of(inst)].num_operands;
    }
}

static void collect(pass *p, const ir_list *list)
{
    ir_for_list(inst, *list) {
        candidate c = {.inst = inst, .booleanness = {EITHER, EITHER, EITHER, EITHER}};
        if (find_role(p->m, inst, &c.role)) {
            inst->mark = p->candidates.count;
            UTIL_PUSH(p->m->scratch, p->candidates, c);
        }
    }
}

/* Choosing what to rewrite */

/* What holds of every lane. */
static unsigned whole_booleanness(const pass *p, ir_inst *value)
{
    unsigned result = value->type->lanes ? EITHER : 0;
    for (unsigned index = 0; result && index < value->type->lanes; index++)
        result &= booleanness_of(p, (lane){value, index});
    return result;
}

static uint64_t one_of(const pass *p, ir_inst *boolean)
{
    return whole_booleanness(p, boolean) & ARITH_ZERO_OR_ONE ? 1 : util_mask(boolean->type->bits);
}

/* The instruction's lanes when its boolean argument is `value`. */
static bool tabulate(const pass *p, const candidate *c, uint64_t value, uint64_t *lanes)
{
    const ir_inst *inst = c->inst;
    unsigned mirrored = arith_op_of[inst->op] >= ARITH_MIRRORED;
    for (unsigned index = 0; index < inst->type->lanes; index++) {
        uint64_t operands[ARITH_MAX_OPERANDS];
        for (unsigned arg = 0; arg < inst->num_args; arg++) {
            operands[arg ^ mirrored] = value;
            if (arg != c->boolean_arg &&
                !constant_lane(p, lane_of_arg(p, inst, arg, index), &operands[arg ^ mirrored]))
                return false;
        }
        arith_float_status status = {0};
        if (!arith_evaluate(&status, op_of(inst), inst->type->bits,
                            ir_arg(p->m, inst, 0)->type->bits, operands, &lanes[index]) ||
            (status.inexact && ir_float_mode_of(p->m, inst->type->bits)->round_to_zero))
            return false;
    }
    return true;
}

static action choose_for_argument(const pass *p, const candidate *c)
{
    ir_inst *boolean = ir_arg(p->m, c->inst, c->boolean_arg);
    unsigned booleanness = candidate_of(p, boolean) ? whole_booleanness(p, boolean) : 0;
    if (!booleanness || boolean->type->lanes != c->inst->type->lanes)
        return KEEP;
    uint64_t lanes[MAX_LANES];
    if (tabulate(p, c, 0, lanes) && tabulate(p, c, one_of(p, boolean), lanes))
        return TABULATE;
    arith_op op = op_of(c->inst);
    if ((op == ARITH_IAND && (booleanness & ARITH_ZERO_OR_ONES)) ||
        (op == ARITH_IMUL && (booleanness & ARITH_ZERO_OR_ONE)))
        return MASK_OTHER;
    return KEEP;
}

static action choose(const pass *p, candidate *c)
{
    ir_inst *inst = c->inst;
    if (c->role != COMPUTES)
        return KEEP;
    if (whole_booleanness(p, inst))
        return FROM_OWN_TRUTH;
    if ((op_of(inst) == ARITH_IEQ || op_of(inst) == ARITH_INE) &&
        (whole_booleanness(p, ir_arg(p->m, inst, 0)) & whole_booleanness(p, ir_arg(p->m, inst, 1))))
        return COMPARE_TRUTHS;
    for (c->boolean_arg = 0; c->boolean_arg < inst->num_args; c->boolean_arg++) {
        action chosen = choose_for_argument(p, c);
        if (chosen != KEEP)
            return chosen;
    }
    return KEEP;
}

static void want(pass *p, lane at)
{
    candidate *c = at.value ? candidate_of(p, at.value) : NULL;
    if (c && !(c->wanted >> at.index & 1)) {
        c->wanted |= 1u << at.index;
        UTIL_PUSH(p->m->scratch, p->demands, at);
    }
}

static void want_whole(pass *p, ir_inst *value)
{
    for (unsigned index = 0; index < value->type->lanes; index++)
        want(p, (lane){value, index});
}

static bool is_wholly_wanted(const candidate *c)
{
    return c->wanted == (1u << c->inst->type->lanes) - 1;
}

static bool gather_demands(pass *p)
{
    for (uint32_t i = 0; i < p->candidates.count; i++) {
        candidate *c = &p->candidates.data[i];
        action chosen = choose(p, c);
        if (chosen == KEEP || !opt_permit(p->opt, OPT_BOOLEANNESS))
            continue;
        c->action = (uint8_t)chosen;
        if (chosen == COMPARE_TRUTHS) {
            want_whole(p, ir_arg(p->m, c->inst, 0));
            want_whole(p, ir_arg(p->m, c->inst, 1));
        } else {
            want_whole(p,
                       chosen == FROM_OWN_TRUTH ? c->inst : ir_arg(p->m, c->inst, c->boolean_arg));
        }
    }
    bool any = p->demands.count > 0;
    while (p->demands.count) {
        lane at = UTIL_POP(p->demands);
        const ir_inst *inst = at.value;
        if (candidate_of(p, inst)->role == MOVES) {
            want(p, origin(p, inst, at.index));
            continue;
        }
        for (unsigned arg = first_input(inst); arg < inst->num_args; arg += input_step(inst))
            want(p, lane_of_arg(p, inst, arg, at.index));
    }
    return any;
}

/* Building. The sweep that follows folds what is built here. */

static ir_inst *emit(pass *p, spv_op op, ir_type *type, unsigned count, ir_inst *const *args,
                     const uint32_t *lit)
{
    ir_inst *inst = ir_append(p->block, ir_make(p->m, op, type, count, args, lit != NULL, lit));
    inst->loc = p->loc;
    inst->mark = UINT32_MAX;
    return inst;
}

static lane truth_of(const pass *p, lane at)
{
    uint64_t bits;
    if (constant_lane(p, at, &bits))
        return (lane){ir_const(p->m, ir_type_bool(p->m, 1), bits != 0), 0};
    return at.value->type->kind == IR_BOOL ? at : candidate_of(p, at.value)->truths[at.index];
}

/* The truths of `count` lanes of an argument, as one bool or vector of bools. */
static ir_inst *gather(pass *p, const ir_inst *inst, unsigned arg, unsigned first, unsigned count)
{
    lane truths[MAX_LANES] = {truth_of(p, lane_of_arg(p, inst, arg, first))};
    bool is_whole = truths[0].value->type->lanes == count;
    for (unsigned i = 0; i < count; i++) {
        truths[i] = truth_of(p, lane_of_arg(p, inst, arg, first + i));
        is_whole = is_whole && truths[i].value == truths[0].value && truths[i].index == i;
    }
    if (is_whole)
        return truths[0].value;
    ir_inst *parts[MAX_LANES] = {0};
    bool is_constant = count > 1;
    for (unsigned i = 0; i < count; i++) {
        parts[i] = truths[i].value;
        is_constant = is_constant && ir_is_const(parts[i]) && parts[i]->type->lanes == 1;
        if (parts[i]->type->lanes > 1)
            parts[i] = emit(p, OP_CompositeExtract, ir_type_bool(p->m, 1), 1, &parts[i],
                            &(uint32_t){truths[i].index});
    }
    if (is_constant) /* a phi's unreachable predecessor must stay empty */
        return ir_const_composite(p->m, ir_type_bool(p->m, count), count, parts);
    return count == 1
               ? parts[0]
               : emit(p, OP_CompositeConstruct, ir_type_bool(p->m, count), count, parts, NULL);
}

static ir_inst *build_truth(pass *p, const ir_inst *inst, unsigned first, unsigned count)
{
    ir_type *type = ir_type_bool(p->m, count);
    if (inst->op == OP_Phi) { /* its inputs come last */
        ir_inst *phi = ir_append(p->block, ir_new(p->m, OP_Phi, type, inst->num_args, 0));
        phi->loc = p->loc;
        phi->mark = UINT32_MAX;
        return phi;
    }
    ir_inst *args[ARITH_MAX_OPERANDS] = {0};
    for (unsigned arg = 0; arg < inst->num_args; arg++)
        args[arg] = gather(p, inst, arg, first, count);
    arith_op logic = ARITH_BCSEL;
    if (inst->op != OP_Select)
        arith_transfer_booleanness(op_of(inst), 0, 0, &logic);
    return logic ? emit(p, arith_opcode(logic, true), type, inst->num_args, args, NULL) : args[0];
}

/* A vector of truths where all lanes are wanted, and else a scalar for each that is. */
static unsigned lanes_at_once(const candidate *c)
{
    return is_wholly_wanted(c) ? c->inst->type->lanes : 1;
}

static void build_truths(pass *p, candidate *c)
{
    unsigned count = c->role == MOVES ? 1 : lanes_at_once(c);
    for (unsigned first = 0; first < c->inst->type->lanes; first += count) {
        if (!(c->wanted >> first & 1))
            continue;
        if (c->role == MOVES) {
            c->truths[first] = truth_of(p, origin(p, c->inst, first));
            continue;
        }
        ir_inst *truth = build_truth(p, c->inst, first, count);
        for (unsigned i = 0; i < count; i++)
            c->truths[first + i] = (lane){truth, i};
    }
}

static ir_inst *build_replacement(pass *p, const candidate *c)
{
    ir_inst *inst = c->inst, *args[3];
    ir_type *type = inst->type;
    if (c->action == COMPARE_TRUTHS) {
        args[0] = gather(p, inst, 0, 0, type->lanes);
        args[1] = gather(p, inst, 1, 0, type->lanes);
        return emit(p, arith_opcode(op_of(inst), true), type, 2, args, NULL);
    }
    args[0] = c->action == FROM_OWN_TRUTH ? c->truths[0].value
                                          : gather(p, inst, c->boolean_arg, 0, type->lanes);
    if (c->action == TABULATE) {
        uint64_t lanes[MAX_LANES];
        tabulate(p, c, one_of(p, ir_arg(p->m, inst, c->boolean_arg)), lanes);
        args[1] = ir_const_vector(p->m, type, lanes);
        tabulate(p, c, 0, lanes);
        args[2] = ir_const_vector(p->m, type, lanes);
    } else {
        args[1] = c->action == FROM_OWN_TRUTH ? ir_const(p->m, type, one_of(p, inst))
                                              : ir_arg(p->m, inst, !c->boolean_arg);
        if (args[1]->type != type)
            args[1] = emit(p, OP_Bitcast, type, 1, &args[1], NULL);
        args[2] = ir_const_zero(p->m, type);
    }
    ir_inst *select = emit(p, OP_Select, type, 3, args, NULL);
    select->flags |=
        type->kind == IR_BOOL ? 0 : inst->flags & (IR_RELAXED | IR_EXACT | IR_KEEPS_NAN);
    return select;
}

static void rebuild_list(pass *p, ir_inst *first)
{
    for (ir_inst *inst = first, *next; inst; inst = next) {
        next = inst->next;
        candidate *c = candidate_of(p, inst);
        p->loc = inst->loc;
        if (c && c->wanted)
            build_truths(p, c);
        /* An integer that is still needed comes from its truth, and not from a second phi. */
        if (c && c->role == CHOOSES && is_wholly_wanted(c) && inst->type->kind == IR_INT &&
            inst->op == OP_Phi && whole_booleanness(p, inst))
            c->action = FROM_OWN_TRUTH;
        if (c && c->action != KEEP)
            c->replacement = build_replacement(p, c);
        else
            ir_append(p->block, inst);
    }
}

static void finish_phi(pass *p, const candidate *c)
{
    const ir_inst *inst = c->inst;
    unsigned count = lanes_at_once(c);
    p->loc = inst->loc;
    for (unsigned first = 0; first < inst->type->lanes; first += count) {
        for (unsigned arg = 0; (c->wanted >> first & 1) && arg < inst->num_args; arg += 2) {
            p->block = ir_target(p->m, inst, arg + 1);
            ir_set_arg(c->truths[first].value, arg, gather(p, inst, arg, first, count));
            ir_set_arg(c->truths[first].value, arg + 1, p->block->label);
        }
    }
}

static void rebuild(pass *p, ir_func *func)
{
    ir_for_block(block, func) {
        ir_inst *phis = ir_list_take(&block->phis), *body = ir_list_take(&block->body);
        p->block = block;
        rebuild_list(p, phis);
        rebuild_list(p, body);
    }
    for (uint32_t i = 0; i < p->candidates.count; i++) {
        if (p->candidates.data[i].inst->op == OP_Phi)
            finish_phi(p, &p->candidates.data[i]);
    }
    /* Last, because a replacement has no truths of its own. */
    for (uint32_t i = 0; i < p->candidates.count; i++) {
        if (p->candidates.data[i].replacement)
            ir_replace(p->m, p->candidates.data[i].inst, p->candidates.data[i].replacement);
    }
}

/* A boolean begins where a select or a phi chooses between 0 and either 1 or all ones. */
static bool has_seed(const pass *p, const ir_list *list)
{
    ir_for_list(inst, *list) {
        if ((inst->op != OP_Select && inst->op != OP_Phi) || inst->type->kind != IR_INT)
            continue;
        unsigned common = EITHER, constants = 0;
        for (unsigned arg = first_input(inst); arg < inst->num_args; arg += input_step(inst)) {
            ir_inst *input = ir_arg(p->m, inst, arg);
            if (ir_is_const(input)) {
                common &= whole_booleanness(p, input);
                constants++;
            }
        }
        if (constants > 1 && common && common != EITHER)
            return true;
    }
    return false;
}

bool opt_booleanness(opt_context *opt, ir_func *func)
{
    pass p = {.opt = opt, .m = opt->m};
    bool worthwhile = false;
    ir_for_block(block, func) {
        /* It may put work into a loop's header, where GLSL ES 1.00 has room for the test alone. */
        if (block->loop && opt->options->fits_essl_100)
            return false;
        worthwhile = worthwhile || has_seed(&p, &block->phis) || has_seed(&p, &block->body);
    }
    if (!worthwhile || !opt_enabled(opt, OPT_BOOLEANNESS))
        return false;
    ir_for_block(block, func) {
        collect(&p, &block->phis);
        collect(&p, &block->body);
    }
    classify(&p);
    bool changed = gather_demands(&p);
    if (changed)
        rebuild(&p, func);
    return changed;
}
