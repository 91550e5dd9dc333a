/* --spread-volatile-semantics: some built-ins may change while an invocation runs, and Vulkan wants
 * them Volatile: by a decoration, or under its own memory model on each load.
 *
 * A function's `mark` has a bit for each kind that changes in a stage that reaches it, and a
 * pointer's has that of its variable. */
#include "transform/transform.h"

enum {
    SUBGROUP = 1,
    RAY_END = 2,
    HELPER = 4
};

typedef struct spreader {
    ir_module *m;
    UTIL_VEC(ir_func *) work;
    uint32_t kinds;
    bool has_changed;
} spreader;

static uint32_t kind_of(const ir_module *m, const ir_inst *variable)
{
    const uint32_t *builtin = ir_decoration(m, variable, SPV_Decoration_BuiltIn);
    switch (builtin ? *builtin : UINT32_MAX) {
    case SPV_BuiltIn_SMIDNV:
    case SPV_BuiltIn_WarpIDNV:
    case SPV_BuiltIn_SubgroupSize:
    case SPV_BuiltIn_SubgroupLocalInvocationId:
    case SPV_BuiltIn_SubgroupEqMask:
    case SPV_BuiltIn_SubgroupGeMask:
    case SPV_BuiltIn_SubgroupGtMask:
    case SPV_BuiltIn_SubgroupLeMask:
    case SPV_BuiltIn_SubgroupLtMask: return SUBGROUP;
    case SPV_BuiltIn_RayTmaxKHR: return RAY_END;
    case SPV_BuiltIn_HelperInvocation: return HELPER;
    default: return 0;
    }
}

static uint32_t kinds_that_change(const ir_module *m, const ir_inst *entry)
{
    switch (ir_lits(entry)[0]) {
    case SPV_ExecutionModel_Fragment: return m->version >= SPV_VERSION(1, 6) ? HELPER : 0;
    case SPV_ExecutionModel_IntersectionKHR: return SUBGROUP | RAY_END;
    case SPV_ExecutionModel_RayGenerationKHR:
    case SPV_ExecutionModel_ClosestHitKHR:
    case SPV_ExecutionModel_MissKHR:
    case SPV_ExecutionModel_CallableKHR: return SUBGROUP;
    default: return 0;
    }
}

static void reach(spreader *s, const ir_inst *function, uint32_t kinds)
{
    ir_func *func = ir_func_of(function);
    if (kinds & ~func->mark)
        UTIL_PUSH(s->m->scratch, s->work, func);
    func->mark |= kinds;
}

static void reach_callee(void *user, ir_inst *inst)
{
    spreader *s = user;
    if (inst->op == OP_FunctionCall)
        reach(s, ir_arg(s->m, inst, 0), s->kinds);
}

static void make_load_volatile(void *user, ir_block *block, ir_inst *inst)
{
    spreader *s = user;
    if (ir_is_access_chain(inst) || inst->op == OP_CopyObject)
        inst->mark = ir_arg(s->m, inst, 0)->mark;
    if (inst->op == OP_Load && (ir_arg(s->m, inst, 0)->mark & block->func->mark)) {
        uint32_t mask = inst->num_lits ? ir_lits(inst)[0] : 0;
        inst = ir_resize(s->m, inst, inst->num_args, UTIL_MAX(inst->num_lits, 1u));
        ir_lits(inst)[0] = mask | SPV_MemoryAccess_Volatile;
        s->has_changed |= !(mask & SPV_MemoryAccess_Volatile);
    }
    ir_append(block, inst);
}

static void make_loads_volatile(spreader *s)
{
    ir_module *m = s->m;
    transform_clear_marks(m);
    ir_for_list(global, m->globals)
        global->mark = global->op == OP_Variable ? kind_of(m, global) : 0;
    ir_for_func(func, m)
        func->mark = 0;
    ir_for_list(entry, m->entry_points)
        reach(s, ir_arg(m, entry, 0), kinds_that_change(m, entry));
    while (s->work.count) {
        ir_func *func = UTIL_POP(s->work);
        s->kinds = func->mark;
        ir_visit_func(func, reach_callee, s);
    }
    transform_rewrite_bodies(m, make_load_volatile, s);
}

static void decorate_variables(spreader *s)
{
    ir_module *m = s->m;
    ir_for_list(entry, m->entry_points) {
        for (unsigned i = 1; i < entry->num_args; i++) {
            ir_inst *variable = ir_arg(m, entry, i);
            if ((kind_of(m, variable) & kinds_that_change(m, entry)) &&
                !ir_decoration(m, variable, SPV_Decoration_Volatile)) {
                ir_decorate(m, variable, SPV_Decoration_Volatile, 0, NULL);
                s->has_changed = true;
            }
        }
    }
}

void transform_spread_volatile(transform_context *pass)
{
    spreader s = {.m = pass->m};
    if (ir_lits(s.m->memory_model)[1] == SPV_MemoryModel_Vulkan)
        make_loads_volatile(&s);
    else
        decorate_variables(&s);
    if (s.has_changed) /* for the passes that may follow, which go by what the reader found */
        transform_load(pass, transform_write(pass));
}
