/* GLSL ES 1.00, the language of WebGL 1 and OpenGL ES 2, has no bitwise operations, no minimum of
 * integers and no array that is a value. A module that does without them stays so. */
#include "opt/edit.h"
#include "opt/translators.h"

#define MAX_SPILLED_DEPTH 8
#define MAX_SPILLED_LEAVES 4096

static bool is_beyond_essl_100(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case OP_ShiftRightLogical:
    case OP_ShiftRightArithmetic:
    case OP_ShiftLeftLogical:
    case OP_BitwiseOr:
    case OP_BitwiseXor:
    case OP_BitwiseAnd:
    case OP_Not:
    case OP_BitFieldInsert:
    case OP_BitFieldSExtract:
    case OP_BitFieldUExtract:
    case OP_UMod:
    case OP_SMod:
    case OP_GlslUMin:
    case OP_GlslUMax:
    case OP_GlslUClamp:
    case OP_ImageFetch:
    case OP_ImageGather:
    case OP_ImageDrefGather:
    case OP_ImageWrite:
    case OP_ImageQuerySize:
    case OP_ImageQuerySizeLod: return true;
    case OP_Bitcast: return inst->type->kind != ir_arg(m, inst, 0)->type->kind;
    case OP_Store: return ir_arg(m, inst, 1)->type->op == OP_TypeArray;
    default: return false;
    }
}

/* SPIRV-Cross writes only the functions that its entry point calls. A function that an earlier
 * entry point led to, as its `mark` tells, is taken to fit. */
static bool may_fit(const ir_module *m, ir_func **queue, ir_func *entry)
{
    queue[0] = entry;
    uint32_t count = !entry->mark;
    entry->mark = true;
    for (uint32_t i = 0; i < count; i++) {
        ir_for_block(block, queue[i]) {
            ir_for_inst(inst, block) {
                if (is_beyond_essl_100(m, inst))
                    return false;
                ir_func *callee =
                    inst->op == OP_FunctionCall ? ir_func_of(ir_arg(m, inst, 0)) : NULL;
                if (callee && !callee->mark) {
                    callee->mark = true;
                    queue[count++] = callee;
                }
            }
        }
    }
    return true;
}

bool opt_may_fit_essl_100(const ir_module *m)
{
    ir_func **queue = UTIL_NEW_RAW(m->scratch, ir_func *, m->funcs.count);
    ir_for_func(func, m)
        func->mark = false;
    ir_for_list(entry, m->entry_points) {
        uint32_t model = ir_lits(entry)[0];
        if ((model == SPV_ExecutionModel_Vertex || model == SPV_ExecutionModel_Fragment) &&
            may_fit(m, queue, ir_func_of(ir_arg(m, entry, 0))))
            return true;
    }
    return false;
}

/* SPIRV-Cross makes a chain of `if`s of a switch, but writes `case` for one that has no block. */
bool opt_fill_empty_cases(opt_context *opt, ir_func *func)
{
    ir_module *m = opt->m;
    uint32_t count = func->blocks.count;
    for (uint32_t i = 0; i < count; i++) {
        const ir_block *header = func->blocks.data[i];
        if (header->exit->op != OP_Switch || !header->merge)
            continue;
        const ir_block *merge = ir_merge_block(m, header);
        if (!merge->num_preds || merge->preds[0] != header ||
            ir_target(m, header->exit, 1) == merge || !opt_permit(opt, OPT_ESSL_100))
            continue;
        ir_block *empty = ir_block_new(m, func);
        ir_set_jump(m, empty, merge);
        opt_retarget(m, header->exit, merge, empty);
        ir_rename_pred(m, header, empty);
    }
    if (func->blocks.count == count)
        return false;
    ir_analyze_cfg(m, func);
    return true;
}

/* Arrays that promotion put together for a call go back into a variable. */

typedef struct spiller {
    ir_module *m;
    ir_block *block;
    ir_inst **link;
    ir_inst *path[MAX_SPILLED_DEPTH + 1]; /* the variable and the indices */
} spiller;

static ir_inst *insert(spiller *s, spv_op op, ir_type *type, unsigned num_args,
                       ir_inst *const *args)
{
    ir_inst *inst = ir_make(s->m, op, type, num_args, args, 0, NULL);
    inst->loc = (*s->link)->loc;
    s->link = opt_link_at(s->block, s->link, inst);
    return inst;
}

static bool is_put_together(const ir_inst *value)
{
    return (value->op == OP_CompositeConstruct || ir_is_const(value)) &&
           ir_is_aggregate(value->type);
}

static ir_inst *part_of(ir_module *m, const ir_inst *value, uint32_t index)
{
    return ir_is_const(value) ? ir_const_member(m, value, index) : ir_arg(m, value, index);
}

static bool holds_array(const ir_module *m, const ir_type *type)
{
    for (uint32_t i = 0; type->op == OP_TypeStruct && i < type->count; i++) {
        if (holds_array(m, ir_member_type(m, type, i)))
            return true;
    }
    return type->op == OP_TypeArray;
}

static void store_parts(spiller *s, ir_inst *value, unsigned depth)
{
    ir_module *m = s->m;
    if (is_put_together(value)) {
        for (uint32_t i = 0; i < value->type->count; i++) {
            s->path[depth + 1] = ir_const(m, ir_type_scalar(m, IR_INT, 32, true), i);
            store_parts(s, part_of(m, value, i), depth + 1);
        }
    } else if (value->op != OP_Undef) {
        ir_type *type = ir_type_pointer(m, SPV_StorageClass_Function, value->type);
        ir_inst *pointer = insert(s, OP_AccessChain, type, depth + 1, s->path);
        insert(s, OP_Store, NULL, 2, (ir_inst *[]){pointer, value});
    }
}

static bool must_spill(const ir_module *m, const ir_inst *value)
{
    const ir_type *type = value->type;
    return is_put_together(value) && type->is_plain && type->depth < MAX_SPILLED_DEPTH &&
           type->leaves && type->leaves <= MAX_SPILLED_LEAVES && holds_array(m, type);
}

bool opt_spill_array_arguments(opt_context *opt, ir_func *func)
{
    spiller s = {.m = opt->m};
    bool changed = false;
    for (uint32_t b = 0; s.m->funcs.count > 1 && b < func->blocks.count; b++) {
        s.block = func->blocks.data[b];
        for (s.link = &s.block->body.first; *s.link; s.link = &(*s.link)->next) {
            ir_inst *call = *s.link;
            for (unsigned i = 1; call->op == OP_FunctionCall && i < call->num_args; i++) {
                ir_inst *value = ir_arg(s.m, call, i);
                if (!must_spill(s.m, value) || !opt_permit(opt, OPT_ESSL_100))
                    continue;
                s.path[0] = ir_local_new(s.m, func, value->type);
                store_parts(&s, value, 0);
                ir_set_arg(call, i, insert(&s, OP_Load, value->type, 1, s.path));
                changed = true;
            }
        }
    }
    return changed;
}
