/* Checks what passes rely on: that each operand is of the right sort and dominates its use. It runs
 * on every input, so that no pass needs to doubt the IR, and after each pass in debug builds. */
#include "ir/verify.h"

#include "ir/debug_info.h"

typedef struct verifier {
    ir_module *m;
    uint64_t *defined; /* by ref: met so far; NULL if the marks give the order */
    const ir_inst *culprit;
    const char *cause;
} verifier;

static bool reject(verifier *v, const ir_inst *inst, const char *cause)
{
    v->culprit = inst;
    v->cause = cause;
    return false;
}

static bool reaches(const ir_block *home, const ir_block *block)
{
    return home == block || !home ||
           (block && home->func == block->func && home->reachable && ir_dominates(home, block));
}

static bool is_available(const verifier *v, const ir_inst *value, const ir_block *block,
                         uint32_t offset)
{
    return (v->defined ? util_bit_test(v->defined, value->ref) : value->mark < offset) &&
           reaches(value->block, block);
}

static void define(verifier *v, const ir_inst *inst)
{
    if (v->defined)
        util_bit_set(v->defined, inst->ref);
}

bool ir_may_look_ahead(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_ExtInstWithForwardRefsKHR || inst->op == OP_GraphEntryPointARM ||
           (inst->op == OP_DebugInfo && !inst->block &&
            !ir_is_non_semantic_set(ir_arg(m, inst, 0)));
}

static bool starts_with_type(spv_op op)
{
    switch (op) {
    case OP_CooperativeMatrixLengthKHR:
    case OP_AbortKHR:
    case OP_UntypedVariableKHR:
    case OP_UntypedAccessChainKHR:
    case OP_UntypedInBoundsAccessChainKHR:
    case OP_UntypedPtrAccessChainKHR:
    case OP_UntypedInBoundsPtrAccessChainKHR:
    case OP_UntypedArrayLengthKHR:
    case OP_UntypedImageTexelPointerEXT: return true;
    default: return false;
    }
}

/* Opcodes that we know nothing about may name types, functions and strings. */
static bool may_be_no_value(const ir_inst *inst, unsigned index, const ir_inst *arg)
{
    bool is_known = spv_traits[inst->op] || inst->op == OP_Store || inst->op == OP_CopyMemory ||
                    inst->op == OP_FunctionCall || spv_is_glsl(inst->op);
    if (!is_known || spv_is(inst->op, SPV_DEBUG | SPV_TYPE) || inst->op == OP_SpecConstantOp ||
        inst->op == OP_NonSemantic)
        return true;
    if (arg->op == OP_AliasScopeListDeclINTEL)
        return inst->op == OP_Load
                   ? index > 0
                   : index > 1 && (inst->op == OP_Store || inst->op == OP_CopyMemory);
    return index == 0 && (inst->op == OP_FunctionCall ||
                          (starts_with_type(inst->op) && spv_is(arg->op, SPV_TYPE)));
}

static bool verify_inst(verifier *v, const ir_inst *inst)
{
    unsigned end = ir_end_of_targets(inst) ? ir_first_target(inst) : inst->num_args;
    for (unsigned i = 0; i < end; i++) {
        const ir_inst *arg = ir_arg(v->m, inst, i);
        if (UTIL_UNLIKELY(!ir_is_value(arg))) {
            if (arg->op == OP_Label || !may_be_no_value(inst, i, arg))
                return reject(v, inst, "an operand is not a value");
        } else if (UTIL_UNLIKELY(ir_is_record(arg)) && !ir_is_record(inst) &&
                   inst->op != OP_ExtInst && inst->op != OP_ExtInstWithForwardRefsKHR) {
            return reject(v, inst, "an operand is not a value");
        } else if (UTIL_UNLIKELY(!is_available(v, arg, inst->block, inst->mark))) {
            if (!ir_may_look_ahead(v->m, inst) || arg->block)
                return reject(v, inst, "an operand's definition does not dominate this use");
        }
    }
    assert(inst->op != OP_FunctionCall || !inst->block->is_call_free);
    const char *cause = ir_verify_types(v->m, inst);
    define(v, inst);
    return !cause || reject(v, inst, cause);
}

static bool verify_list(verifier *v, ir_list list)
{
    ir_for_list(inst, list) {
        if (!verify_inst(v, inst))
            return false;
    }
    return true;
}

static bool verify_phi(verifier *v, const ir_inst *phi)
{
    if (phi->num_args != 2 * phi->block->num_preds || phi->type->op == OP_TypeVoid)
        return reject(v, phi, "the phi does not match its block's predecessors");
    for (unsigned i = 0; i < phi->num_args; i += 2) {
        const ir_inst *input = ir_arg(v->m, phi, i);
        const ir_block *pred = phi->block->preds[i / 2];
        if (!ir_is_value(input) || input->type != phi->type || ir_target(v->m, phi, i + 1) != pred)
            return reject(v, phi, "an input of the phi has another type or block");
        if (!is_available(v, input, pred, UINT32_MAX))
            return reject(v, phi, "an input's definition does not dominate its edge");
    }
    return true;
}

static bool verify_signature(verifier *v, const ir_func *func)
{
    const ir_inst *type = ir_arg(v->m, func->def, 0);
    bool ok = type->op == OP_TypeFunction && ir_arg(v->m, type, 0)->type == func->def->type;
    unsigned next = 1;
    ir_for_list(param, func->params) {
        ok = ok && next < type->num_args && ir_arg(v->m, type, next++)->type == param->type;
        define(v, param);
    }
    return (ok && next == type->num_args) ||
           reject(v, func->def, "the function does not match its type");
}

static bool verify_func(verifier *v, const ir_func *func)
{
    if (!verify_signature(v, func) || (v->defined && !verify_list(v, func->locals)))
        return false;
    ir_for_block(block, func) {
        const char *cause = ir_verify_structure(v->m, block);
        if (cause)
            return reject(v, block->exit, cause);
        ir_for_phi(phi, block)
            define(v, phi);
        if ((v->defined && !verify_list(v, block->body)) ||
            (block->exit->op != OP_Branch && !verify_inst(v, block->exit)))
            return false;
    }
    ir_for_block(block, func) {
        ir_for_phi(phi, block) {
            if (!verify_phi(v, phi))
                return false;
        }
    }
    return true;
}

static bool verify_declarations(verifier *v, ir_list list)
{
    ir_for_list(inst, list) {
        const ir_inst *function = ir_arg(v->m, inst, 0);
        if (function->op != OP_Function || !ir_func_of(function)->blocks.count ||
            ir_func_of(function)->params.first || function->type->op != OP_TypeVoid)
            return reject(v, inst, "the entry point is not a void function without parameters");
        for (unsigned i = 1; i < inst->num_args; i++) {
            const ir_inst *arg = ir_arg(v->m, inst, i);
            bool is_variable = arg->op == OP_Variable || arg->op == OP_UntypedVariableKHR;
            if (arg->block || (inst->op == OP_EntryPoint && !is_variable))
                return reject(v, inst, "an operand is not a global of the right kind");
        }
    }
    return true;
}

static bool verify_module(verifier *v, const ir_func *only)
{
    ir_module *m = v->m;
    bool ok = (!v->defined || verify_list(v, m->globals)) && verify_list(v, m->trailer) &&
              verify_declarations(v, m->entry_points) && verify_declarations(v, m->modes);
    ir_for_func(func, m)
        ok = ok && ((only && func != only) || verify_func(v, func));
    return ok;
}

const ir_inst *ir_verify_func(ir_module *m, const ir_func *only, const char **cause)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    verifier v = {.m = m, .defined = util_bitset_new(m->scratch, m->ref_bound)};
    verify_module(&v, only);
    util_arena_rewind(m->scratch, mark);
    *cause = v.cause;
    return v.culprit;
}

/* Any doubt is settled by the whole verifier, which also finds the first fault. */
const ir_inst *ir_verify_rest(ir_module *m, const ir_unverified *rest, const char **cause)
{
    verifier v = {.m = m};
    bool ok = !rest->needs_all;
    for (uint32_t i = 0; ok && i < rest->insts.count; i++) {
        const ir_inst *inst = rest->insts.data[i];
        ok = (inst->block && !inst->block->reachable) || verify_inst(&v, inst);
    }
    ok = ok && verify_module(&v, NULL);
    for (uint32_t i = 0; ok && i < rest->crossings.count; i++) {
        ir_crossing crossing = rest->crossings.data[i];
        ok = !crossing.used->reachable || reaches(crossing.defined, crossing.used);
    }
    assert(!ok || !ir_verify(m, cause));
    return ok ? NULL : ir_verify(m, cause);
}

const ir_inst *ir_verify(ir_module *m, const char **cause)
{
    return ir_verify_func(m, NULL, cause);
}
