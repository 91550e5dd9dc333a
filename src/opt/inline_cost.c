/* Whether a function with several calls should be inlined at all of them.
 *
 * Drivers inline everything anyway, so the aim is the smaller module. Inlining saves the calls, the
 * returns, what constant arguments fold, and the memory traffic that only the call boundary needs.
 */
#include "opt/alias.h"
#include "opt/calls.h"

/* What a copy usually saves beyond that, by meeting the caller's lanes and values. */
#define USUAL_SAVING 2
#define MAX_ESTIMATE_WORK 20000
#define WORDS_OF_WIDE_INSTRUCTION 64
#define WORDS_OF_INSTRUCTION 4

static void weigh(void *extra, ir_inst *inst)
{
    unsigned words = (unsigned)inst->num_args + inst->num_lits;
    if (words > WORDS_OF_WIDE_INSTRUCTION && !spv_is(inst->op, SPV_DEBUG))
        *(uint32_t *)extra += words / WORDS_OF_INSTRUCTION;
}

uint32_t opt_size_of_copy(ir_func *func)
{
    uint32_t size = func->size;
    ir_visit_func(func, weigh, &size);
    return size;
}

/* Loads and stores of Private variables and through parameters, which promotion could remove. */
static uint32_t count_trapped_accesses(const ir_module *m, const ir_func *func)
{
    uint32_t count = 0;
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            if (inst->op != OP_Load && inst->op != OP_Store)
                continue;
            ir_inst *pointer = ir_arg(m, inst, 0);
            if (opt_space_of(m, pointer) != OPT_SPACE_LOCAL)
                continue;
            opt_path path;
            opt_trace_path(m, pointer, &path);
            bool is_fixed = path.root->op == OP_FunctionParameter || !path.root->block;
            for (unsigned i = 0; i < path.length; i++)
                is_fixed &= ir_is_const(path.indices[i]);
            count += is_fixed ? 1 + (path.length != 0) : 0;
        }
    }
    return count;
}

/* A value's `mark` says whether it would be constant, or a global's own value. */
static bool is_settled(const ir_module *m, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (arg->block ? arg->op == OP_Function || !arg->mark : !ir_is_const(arg))
            return false;
    }
    return true;
}

/* A branch on a constant is guessed to drop half of its construct. */
static uint32_t estimate_folding(const ir_module *m, const ir_func *func, const ir_inst *call)
{
    unsigned arg = 1;
    uint32_t saved = 0;
    bool has_constant = false;
    ir_for_list(param, func->params) {
        param->mark = ir_is_const(ir_arg(m, call, arg++));
        has_constant |= param->mark;
    }
    if (!has_constant)
        return 0;
    ir_for_list(local, func->locals)
        local->mark = false;
    ir_for_block(block, func) {
        uint32_t rest = 1;
        ir_for_phi(phi, block)
            phi->mark = false;
        ir_for_inst(inst, block) {
            inst->mark = spv_is(inst->op, SPV_PURE) && is_settled(m, inst);
            saved += 2 * inst->mark;
            rest += !inst->mark && !spv_is(inst->op, SPV_DEBUG);
        }
        const ir_inst *condition =
            block->merge && !ir_is_loop_header(block) ? ir_arg(m, block->exit, 0) : NULL;
        bool is_in_doubt = block->construct && block->construct->mark;
        block->mark = is_in_doubt || (condition && condition->block && condition->mark);
        saved += is_in_doubt ? rest : 0;
    }
    return saved / 2;
}

/* Images and logical pointers in local memory are not valid for Vulkan until inlined away. */
static bool needs_legalizing(const ir_func *func)
{
    ir_for_list(param, func->params) {
        const ir_type *type = param->type;
        if (type->op == OP_TypePointer && type->storage == SPV_StorageClass_Function)
            type = type->element;
        else if (type->op == OP_TypePointer)
            continue;
        if (type->has_handle)
            return true;
    }
    return func->def->type->has_handle;
}

bool opt_inlining_pays(opt_context *opt, const opt_node *node, bool arguments_are_known)
{
    const ir_func *func = node->func;
    if (needs_legalizing(func))
        return true;
    int64_t calls = node->calls.count, size = node->size;
    int64_t trapped = count_trapped_accesses(opt->m, func);
    int64_t kept = size + calls + trapped * calls / 2;
    int64_t inlined = calls * (size - 1 - USUAL_SAVING - trapped);
    for (uint32_t i = 0; arguments_are_known && calls * size <= MAX_ESTIMATE_WORK && i < calls; i++)
        inlined -= estimate_folding(opt->m, func, node->calls.data[i]);
    return inlined <= kept;
}
