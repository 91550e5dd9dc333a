/* Assignments, calls and structured control flow. */
#include "generator/generator.h"

#define MAX_NESTING 4
#define EXPRESSION_DEPTH 3
/* Of instructions that one invocation may run in a function, roughly. */
#define MAX_COST 6000
#define MAX_CASES 4

static void put(generator *g, spv_op op, size_t count, const uint32_t *operands)
{
    gen_write(g, &g->code, op, count, operands);
}

void gen_start_block(generator *g, uint32_t label)
{
    put(g, OP_Label, GEN_LIST(label));
    g->label = label;
}

gen_place gen_variable(generator *g, uint32_t storage, const gen_type *type, uint32_t initializer)
{
    bool is_local = storage == SPV_StorageClass_Function;
    bool is_stage = storage == SPV_StorageClass_Input || storage == SPV_StorageClass_Output;
    uint32_t pointer = gen_pointer(g, storage, type)->id, id = g->bound++;
    gen_write(g, is_local ? &g->locals : &g->globals, OP_Variable, initializer ? 4 : 3,
              (uint32_t[]){pointer, id, storage, initializer});
    if (is_stage || (!is_local && g->version >= SPV_VERSION(1, 4)))
        UTIL_PUSH(g->arena, g->interface, id);
    return (gen_place){
        .id = id, .storage = storage, .type = type, .is_readable = true, .is_writable = true};
}

static gen_value any_value(generator *g, const gen_type *type)
{
    return gen_operand(g, type, EXPRESSION_DEPTH);
}

void gen_observe(generator *g, gen_value value)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    while (gen_has_parts(value.type)) {
        unsigned index = gen_below(g, value.type->count);
        value = gen_emit(g, OP_CompositeExtract, gen_part(value.type, index),
                         GEN_LIST(value.id, index));
    }
    if (value.type->kind == GEN_FLOAT) {
        value = gen_convert(g, gen_vector(g, GEN_FLOAT, 32, 1), value);
        put(g, OP_Store, GEN_LIST(gen_access(g, g->results, value.type, 0).id, value.id));
        return;
    }
    if (value.type->bits == 64) {
        uint32_t high =
            gen_emit(g, OP_ShiftRightLogical, value.type, GEN_LIST(value.id, gen_index(g, 32))).id;
        value = gen_emit(g, OP_IAdd, value.type, GEN_LIST(value.id, high));
    }
    value = gen_convert(g, word, value);
    uint32_t pointer = gen_access(g, g->checksum, word, 0).id;
    uint32_t sum = gen_emit(g, OP_Load, word, GEN_LIST(pointer)).id;
    sum = gen_emit(g, OP_IMul, word, GEN_LIST(sum, gen_index(g, 33))).id;
    put(g, OP_Store, GEN_LIST(pointer, gen_emit(g, OP_IAdd, word, GEN_LIST(sum, value.id)).id));
}

static gen_place declare(generator *g, const gen_type *type)
{
    if (gen_chance(g, 25))
        return gen_variable(g, SPV_StorageClass_Function, type, gen_defined_constant(g, type));
    gen_place place = gen_variable(g, SPV_StorageClass_Function, type, 0);
    if (!g->uses_undefined || gen_chance(g, 85))
        put(g, OP_Store, GEN_LIST(place.id, any_value(g, type).id));
    return place;
}

static void atomic(generator *g, gen_value pointer)
{
    static const spv_op ops[] = {OP_AtomicIAdd, OP_AtomicISub, OP_AtomicUMin, OP_AtomicSMax,
                                 OP_AtomicAnd,  OP_AtomicOr,   OP_AtomicXor,  OP_AtomicExchange};
    const gen_type *type = pointer.type->members[0];
    uint32_t value = any_value(g, type).id, relaxed = gen_index(g, 0);
    uint32_t scope =
        gen_index(g, pointer.type->count == SPV_StorageClass_Workgroup ? SPV_Scope_Workgroup
                                                                       : SPV_Scope_Device);
    gen_value old =
        gen_emit(g, GEN_PICK(g, ops), type, GEN_LIST(pointer.id, scope, relaxed, value));
    UTIL_PUSH(g->arena, g->values, old);
}

static void assign(generator *g)
{
    gen_place place;
    do {
        uint32_t back = gen_below(g, gen_chance(g, 50) ? 4 : g->places.count);
        place = g->places.data[g->places.count - 1 - back];
    } while (!place.is_writable);
    gen_value pointer = gen_access(g, place, NULL, 1);
    const gen_type *type = pointer.type->members[0];
    if (place.is_record && type == gen_vector(g, GEN_UINT, 32, 1) && gen_chance(g, 20)) {
        atomic(g, pointer);
    } else if (gen_chance(g, 5)) {
        put(g, OP_CopyMemory, GEN_LIST(pointer.id, declare(g, type).id));
    } else {
        put(g, OP_Store, GEN_LIST(pointer.id, gen_expression(g, type, EXPRESSION_DEPTH).id));
    }
}

/* A variable that no other argument of the call is. */
static uint32_t pointer_argument(generator *g, const gen_type *type, const uint32_t *earlier,
                                 unsigned count)
{
    for (uint32_t i = g->places.count; i-- > 0;) {
        gen_place place = g->places.data[i];
        bool is_free = place.storage == SPV_StorageClass_Function && place.type == type;
        for (unsigned j = 0; j < count; j++)
            is_free &= earlier[j] != place.id;
        if (is_free && gen_chance(g, 70))
            return place.id;
    }
    gen_place place = declare(g, type);
    UTIL_PUSH(g->arena, g->places, place);
    return place.id;
}

static void call(generator *g)
{
    if (!g->callees.count)
        return;
    gen_function callee = g->callees.data[gen_below(g, g->callees.count)];
    if (g->function.cost + callee.cost * g->repeats > MAX_COST ||
        (callee.kills && g->in_continue && !(g->features & GEN_CALLS_THAT_STAY)))
        return;
    uint32_t operands[1 + GEN_MAX_PARAMETERS] = {callee.id};
    for (unsigned i = 0; i < callee.num_parameters; i++) {
        const gen_type *type = callee.parameters[i];
        operands[1 + i] = type->kind == GEN_POINTER
                              ? pointer_argument(g, type->members[0], operands + 1, i)
                              : gen_operand(g, type, 1).id;
    }
    gen_value result =
        gen_emit(g, OP_FunctionCall, callee.result, 1 + callee.num_parameters, operands);
    g->function.cost += callee.cost * g->repeats;
    g->function.kills |= callee.kills;
    g->is_converged &= !callee.kills;
    if (callee.result) {
        UTIL_PUSH(g->arena, g->values, result);
        gen_observe(g, result);
    }
}

void gen_return(generator *g)
{
    if (g->function.result)
        put(g, OP_ReturnValue, GEN_LIST(any_value(g, g->function.result).id));
    else
        put(g, OP_Return, 0, NULL);
}

static void leave(generator *g)
{
    const uint32_t targets[] = {g->loop_merge, g->loop_continue, g->switch_merge};
    uint32_t target = GEN_PICK(g, targets);
    if (target && gen_chance(g, 80)) {
        put(g, OP_Branch, GEN_LIST(target));
    } else if (g->model == SPV_ExecutionModel_Fragment && gen_chance(g, 20)) {
        put(g, OP_Kill, 0, NULL);
        g->function.kills = g->has_left = true;
    } else {
        gen_return(g);
        g->has_left = true;
    }
}

/* What a construct hides from the code after it. */
typedef struct scope {
    uint32_t values, places;
} scope;

static scope open_scope(const generator *g)
{
    return (scope){g->values.count, g->places.count};
}

static void close_scope(generator *g, scope outer)
{
    g->values.count = outer.values;
    g->places.count = outer.places;
}

static uint32_t condition(generator *g)
{
    const gen_type *type = gen_vector(g, GEN_BOOL, 1, 1);
    return gen_chance(g, 80) ? gen_expression(g, type, 2).id : gen_operand(g, type, 0).id;
}

static void branch(generator *g)
{
    const gen_type *type = gen_chance(g, 50) ? gen_any_type(g) : NULL;
    uint32_t test = condition(g), merge = g->bound++, sides[2] = {g->bound++, merge}, inputs[4];
    unsigned count = 0;
    if (gen_chance(g, 55)) {
        sides[1] = g->bound++;
    } else {
        inputs[count++] = type ? any_value(g, type).id : 0;
        inputs[count++] = g->label;
    }
    unsigned first = gen_chance(g, 15);
    put(g, OP_SelectionMerge, GEN_LIST(merge, 0));
    put(g, OP_BranchConditional, GEN_LIST(test, sides[first], sides[!first]));
    for (unsigned side = 0; side < 2 && sides[side] != merge; side++) {
        scope outer = open_scope(g);
        gen_start_block(g, sides[side]);
        if (gen_statements(g, gen_below(g, 4), side == 0 || count || gen_chance(g, 10))) {
            inputs[count++] = type ? any_value(g, type).id : 0;
            inputs[count++] = g->label;
            put(g, OP_Branch, GEN_LIST(merge));
        }
        close_scope(g, outer);
    }
    gen_start_block(g, merge);
    if (type && count) {
        gen_value phi = gen_emit(g, OP_Phi, type, count, inputs);
        UTIL_PUSH(g->arena, g->values, phi);
        gen_observe(g, phi);
    }
}

static void choose(generator *g)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    uint32_t outer_merge = g->switch_merge, merge = g->switch_merge = g->bound++;
    uint32_t operands[2 + 4 * MAX_CASES] = {gen_index_below(g, 8, 2)}, labels[MAX_CASES + 2];
    unsigned cases = gen_below(g, MAX_CASES + 1), count = 2, value = 0;
    if (gen_chance(g, 10))
        operands[0] = gen_operand(g, word, 0).id;
    for (unsigned i = 0; i < cases; i++) {
        labels[i] = g->bound++;
        for (unsigned values = 1 + gen_chance(g, 25); values > 0; values--) {
            operands[count++] = value++;
            operands[count++] = labels[i];
        }
    }
    operands[1] = labels[cases] = gen_chance(g, 60) ? g->bound++ : merge;
    labels[cases + 1] = merge;
    put(g, OP_SelectionMerge, GEN_LIST(merge, 0));
    put(g, OP_Switch, count, operands);
    for (unsigned i = 0; labels[i] != merge; i++) {
        scope outer = open_scope(g);
        gen_start_block(g, labels[i]);
        if (gen_statements(g, gen_below(g, 3), true))
            put(g, OP_Branch, GEN_LIST(gen_chance(g, 35) ? labels[i + 1] : merge));
        close_scope(g, outer);
    }
    g->switch_merge = outer_merge;
    gen_start_block(g, merge);
}

/* The phis of a loop's header: a counter, and two values that may trade places. */
typedef struct carried {
    gen_value now[3];
    uint32_t next[3];
} carried;

static carried enter_loop(generator *g, uint32_t header, uint32_t latch)
{
    const gen_type *type = gen_any_type(g), *types[] = {gen_vector(g, GEN_UINT, 32, 1), type, type};
    uint32_t first[3] = {gen_index(g, 0)}, before = g->label;
    carried values;
    for (unsigned i = 1; i < 3; i++)
        first[i] = gen_operand(g, type, 1).id;
    put(g, OP_Branch, GEN_LIST(header));
    gen_start_block(g, header);
    for (unsigned i = 0; i < 3; i++) {
        values.next[i] = g->bound++;
        values.now[i] =
            gen_emit(g, OP_Phi, types[i], GEN_LIST(first[i], before, values.next[i], latch));
        UTIL_PUSH(g->arena, g->values, values.now[i]);
    }
    return values;
}

static void advance_loop(generator *g, const carried *values)
{
    const gen_type *type = values->now[1].type;
    bool trades = gen_chance(g, 30);
    uint32_t changed =
        trades && gen_chance(g, 50) ? values->now[1].id : gen_expression(g, type, 2).id;
    put(g, OP_IAdd,
        GEN_LIST(values->now[0].type->id, values->next[0], values->now[0].id, gen_index(g, 1)));
    put(g, OP_CopyObject, GEN_LIST(type->id, values->next[1], values->now[1 + trades].id));
    put(g, OP_CopyObject, GEN_LIST(type->id, values->next[2], changed));
}

static void loop(generator *g)
{
    const gen_type *truth = gen_vector(g, GEN_BOOL, 1, 1);
    generator outer = *g;
    uint32_t header = g->bound++, body = g->bound++, latch = g->bound++;
    unsigned trips = 1 + gen_below(g, 4);
    bool tests_last = gen_chance(g, 30);
    uint32_t limit = gen_chance(g, 50) ? gen_index(g, trips) : gen_index_below(g, trips + 1, 1);
    carried values = enter_loop(g, header, latch);
    uint32_t merge = g->loop_merge = g->bound++, next = g->loop_continue = g->bound++;
    scope in_header = open_scope(g);
    g->switch_merge = 0;
    g->repeats *= trips;
    uint32_t goes_on = gen_emit(g, OP_ULessThan, truth, GEN_LIST(values.now[0].id, limit)).id;
    put(g, OP_LoopMerge, GEN_LIST(merge, next, gen_chance(g, 20) ? SPV_LoopControl_Unroll : 0));
    if (tests_last)
        put(g, OP_Branch, GEN_LIST(body));
    else
        put(g, OP_BranchConditional, GEN_LIST(goes_on, body, merge));
    gen_start_block(g, body);
    if (gen_statements(g, 1 + gen_below(g, 4), gen_chance(g, 15)))
        put(g, OP_Branch, GEN_LIST(next));
    close_scope(g, in_header);

    gen_start_block(g, next);
    g->in_continue = true;
    gen_statements(g, gen_below(g, 2), false);
    advance_loop(g, &values);
    put(g, OP_Branch, GEN_LIST(latch));
    gen_start_block(g, latch);
    if (tests_last)
        put(g, OP_BranchConditional, GEN_LIST(goes_on, header, merge));
    else
        put(g, OP_Branch, GEN_LIST(header));
    close_scope(g, in_header);

    g->loop_merge = outer.loop_merge;
    g->loop_continue = outer.loop_continue;
    g->switch_merge = outer.switch_merge;
    g->repeats = outer.repeats;
    g->in_continue = outer.in_continue;
    gen_start_block(g, merge);
    gen_observe(g, values.now[1 + gen_below(g, 2)]);
}

/* A break or a continue that is no construct of its own, as optimizers leave them. */
static void leave_if(generator *g)
{
    uint32_t test = condition(g), rest = g->bound++;
    uint32_t sides[2] = {gen_chance(g, 60) ? g->loop_merge : g->loop_continue, rest};
    unsigned first = gen_below(g, 2);
    put(g, OP_BranchConditional, GEN_LIST(test, sides[first], sides[!first]));
    gen_start_block(g, rest);
}

/* A loop that is its own continue target. */
static void tight_loop(generator *g)
{
    uint32_t header = g->bound++, merge = g->bound++, limit = gen_index_below(g, 4, 1);
    carried values = enter_loop(g, header, header);
    advance_loop(g, &values);
    uint32_t goes_on =
        gen_emit(g, OP_ULessThan, gen_vector(g, GEN_BOOL, 1, 1), GEN_LIST(values.next[0], limit))
            .id;
    put(g, OP_LoopMerge, GEN_LIST(merge, header, 0));
    put(g, OP_BranchConditional, GEN_LIST(goes_on, header, merge));
    gen_start_block(g, merge);
    gen_observe(g, values.now[1]);
}

static void construct(generator *g, unsigned choice)
{
    bool was_converged = g->is_converged;
    g->is_converged = false;
    g->depth++;
    if (choice < 4 && g->loop_merge && !g->in_continue)
        leave_if(g);
    else if (choice == 4)
        tight_loop(g);
    else if (choice < 20)
        branch(g);
    else if (choice < 28)
        loop(g);
    else
        choose(g);
    g->depth--;
    g->is_converged = was_converged && !g->has_left && !g->function.kills;
}

/* Each invocation reads its neighbour's shared record between two barriers. */
static void exchange(generator *g)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    uint32_t own = g->slot, scope_id = gen_index(g, SPV_Scope_Workgroup);
    uint32_t semantics =
        gen_index(g, SPV_MemorySemantics_AcquireRelease | SPV_MemorySemantics_WorkgroupMemory);
    put(g, OP_ControlBarrier, GEN_LIST(scope_id, scope_id, semantics));
    g->slot = gen_emit(g, OP_BitwiseXor, word, GEN_LIST(own, gen_index(g, 1))).id;
    gen_value pointer = gen_access(g, g->shared, NULL, 0);
    g->slot = own;
    gen_value value = gen_emit(g, OP_Load, pointer.type->members[0], GEN_LIST(pointer.id));
    put(g, OP_ControlBarrier, GEN_LIST(scope_id, scope_id, semantics));
    gen_observe(g, value);
}

/* Touches one field through both names of a buffer, where a wrong guess about aliasing shows. */
static void use_twins(generator *g)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    const gen_type *pointer = gen_pointer(g, SPV_StorageClass_StorageBuffer, word);
    uint32_t zero = gen_index(g, 0), element = gen_index(g, gen_below(g, 2));
    for (unsigned count = 2 + gen_below(g, 3); count > 0; count--) {
        uint32_t buffer = GEN_PICK(g, g->twins).id;
        uint32_t field =
            gen_emit(g, OP_AccessChain, pointer, GEN_LIST(buffer, zero, g->record, zero, element))
                .id;
        if (gen_chance(g, 50))
            put(g, OP_Store, GEN_LIST(field, gen_operand(g, word, 0).id));
        else
            gen_observe(g, gen_emit(g, OP_Load, word, GEN_LIST(field)));
    }
}

static void statement(generator *g)
{
    unsigned choice = gen_below(g, 100);
    if ((g->features & GEN_HAZARDS) && gen_chance(g, 20)) {
        gen_hazard(g);
    } else if (choice < 34 && g->depth < MAX_NESTING && g->budget > 0 &&
               g->function.cost < MAX_COST) {
        construct(g, choice);
    } else if (choice < 46) {
        call(g);
    } else if (choice < 56) {
        gen_place place = declare(g, gen_any_type(g));
        UTIL_PUSH(g->arena, g->places, place);
    } else if (choice < 60 && g->is_converged && g->shared.id) {
        exchange(g);
    } else if (choice < 64 && g->twins[0].id) {
        use_twins(g);
    } else if (choice < 80) {
        assign(g);
    } else {
        gen_observe(g, gen_expression(g, gen_any_type(g), EXPRESSION_DEPTH));
    }
}

bool gen_statements(generator *g, unsigned count, bool may_leave)
{
    g->budget -= (int)count;
    for (unsigned i = 0; i < count; i++)
        statement(g);
    if (!may_leave || g->in_continue || !gen_chance(g, 25))
        return true;
    leave(g);
    return false;
}
