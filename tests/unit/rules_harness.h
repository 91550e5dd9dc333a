/* A module of one function, built by hand, that the interpreter can call. */
#ifndef HONE_TESTS_RULES_HARNESS_H
#define HONE_TESTS_RULES_HARNESS_H

#include "test.h"

#include "interp/evaluate.h"
#include "opt/passes.h"
#include "rules_values.h"

typedef struct harness {
    util_trap trap;
    util_arena arena, scratch;
    ir_module *m;
    ir_func *func;
    ir_block *block;
    uint64_t seed;
} harness;

static inline int harness_set_up(void **state)
{
    static harness h;
    util_arena_init(&h.arena, util_system_allocator(), &h.trap);
    util_arena_init(&h.scratch, util_system_allocator(), &h.trap);
    *state = &h;
    return 0;
}

static inline int harness_tear_down(void **state)
{
    util_arena_destroy(&((harness *)*state)->arena);
    util_arena_destroy(&((harness *)*state)->scratch);
    return 0;
}

#define HARNESS_CATCH(h)                                                                           \
    do {                                                                                           \
        if (setjmp((h)->trap.jump) != 0)                                                           \
            fail_msg("%s", (h)->trap.message);                                                     \
    } while (0)

static inline void harness_begin(harness *h)
{
    static const uint32_t capabilities[] = {SPV_Capability_Shader,  SPV_Capability_Int8,
                                            SPV_Capability_Int16,   SPV_Capability_Int64,
                                            SPV_Capability_Float16, SPV_Capability_Float64};
    util_arena_reset(&h->arena);
    util_arena_reset(&h->scratch);
    ir_module *m = h->m = ir_module_new(&h->arena, &h->scratch, 1);
    for (size_t i = 0; i < UTIL_COUNT(capabilities); i++)
        ir_list_append(&m->capabilities,
                       ir_make(m, OP_Capability, NULL, 0, NULL, 1, &capabilities[i]));
    h->func = ir_func_new(m, ir_new(m, OP_Function, NULL, 1, 1));
    h->block = ir_block_new(m, h->func);
}

static inline ir_type *harness_type(harness *h, rules_type type, unsigned lanes, bool is_signed)
{
    ir_scalar_kind kind = rules_is_float(type) ? IR_FLOAT : type ? IR_INT : IR_BOOL;
    return ir_type_with_lanes(h->m, ir_type_scalar(h->m, kind, rules_type_bits(type), is_signed),
                              lanes);
}

static inline ir_inst *harness_parameter(harness *h, ir_type *type)
{
    ir_inst *parameter = ir_new(h->m, OP_FunctionParameter, type, 0, 0);
    parameter->block = h->block;
    ir_list_append(&h->func->params, parameter);
    return parameter;
}

static inline ir_inst *harness_op(harness *h, spv_op op, ir_type *type, unsigned count,
                                  ir_inst *const *args)
{
    return ir_append(h->block, ir_make(h->m, op, type, count, args, 0, NULL));
}

static inline void harness_return(harness *h, ir_inst *value)
{
    ir_inst *types[1 + RULES_MAX_VARIABLES] = {value->type->def};
    unsigned count = 1;
    ir_for_list(parameter, h->func->params)
        types[count++] = parameter->type->def;
    h->func->def->type = value->type;
    ir_set_arg(h->func->def, 0, ir_type_make(h->m, OP_TypeFunction, count, types, 0, NULL)->def);
    ir_lits(h->func->def)[0] = 0;
    ir_set_exit(h->block, ir_make(h->m, OP_ReturnValue, NULL, 1, &value, 0, NULL));
    ir_analyze_cfg(h->m, h->func);
}

static inline void harness_call(harness *h, size_t rows, const interp_scalar *args,
                                interp_scalar *results)
{
    const char *cause;
    const ir_inst *culprit = ir_verify(h->m, &cause);
    if (culprit)
        fail_msg("Op%s: %s", spv_op_name(culprit->op), cause);
    interp_result outcome = interp_call(h->m, h->func, rows, args, results);
    if (outcome.verdict != INTERP_SAME)
        fail_msg("%s", outcome.message);
}

/* Any NaN is as good as another. With a tolerance, so is either zero. */
static inline bool agrees(rules_type type, uint64_t a, uint64_t b, double tolerance)
{
    if (a == b || !rules_is_float(type))
        return a == b;
    unsigned bits = rules_type_bits(type);
    double x = double_of(bits, a), y = double_of(bits, b),
           slack = tolerance * (1 + (x < 0 ? -x : x));
    return (arith_float_is_nan(bits, a) && arith_float_is_nan(bits, b)) ||
           (tolerance > 0 && x - y <= slack && y - x <= slack);
}

#endif
