/* --legalize-multidim-array: Vulkan's arrays of descriptors have one dimension. An array of arrays
 * becomes one, row by row, unless something takes a whole row. Its `mark` is the new one's ref. */
#include "legalize/legalize.h"
#include "opt/alias.h"

static unsigned count_dimensions(const ir_type *type)
{
    unsigned count = 0;
    for (; legalize_is_array(type) && count <= OPT_MAX_PATH; type = type->element)
        count++;
    return count;
}

/* NULL unless it is an array of arrays of known lengths; the outermost may have none. */
static ir_type *flat_type(ir_module *m, const ir_type *outer)
{
    if (count_dimensions(outer) < 2 || (outer->op == OP_TypeArray && !outer->count))
        return NULL;
    uint64_t length = UTIL_MAX(outer->count, 1);
    ir_type *type = outer->element;
    for (; legalize_is_array(type); type = type->element) {
        length *= type->count;
        if (!length || length > INT32_MAX)
            return NULL;
    }
    ir_inst *args[] = {type->def, outer->count ? ir_const_uint(m, (uint32_t)length) : NULL};
    return ir_type_make(m, outer->op, outer->count ? 2 : 1, args, 0, NULL);
}

/* Whether the value points at one of these arrays, or at a row of it. */
static bool points_at_rows(const ir_module *m, ir_inst *value, opt_path *path)
{
    if (!ir_is_value(value) || value->type->op != OP_TypePointer ||
        !legalize_is_array(value->type->element))
        return false;
    opt_trace_path(m, value, path);
    return path->root->op == OP_Variable && path->root->mark &&
           path->length < count_dimensions(path->root->type->element);
}

static void spare_if_used_whole(void *m, ir_inst *inst)
{
    opt_path path;
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!points_at_rows(m, ir_arg(m, inst, i), &path) || (!inst->block && !path.length))
            continue;
        if (ir_is_access_chain(inst))
            opt_trace_path(m, inst, &path);
        if (!ir_is_access_chain(inst) || path.is_cut || path.root->op != OP_Variable)
            opt_root(m, ir_arg(m, inst, i))->mark = 0;
    }
}

static void rewrite(void *user, ir_block *block, ir_inst *inst)
{
    ir_module *m = user;
    opt_path path;
    if (!ir_is_access_chain(inst) || !points_at_rows(m, ir_arg(m, inst, 0), &path)) {
        ir_append(block, inst);
        return;
    }
    opt_trace_path(m, inst, &path);
    const ir_type *type = path.root->type->element;
    unsigned dimensions = count_dimensions(type);
    if (path.length < dimensions)
        return; /* the chains that go on from it have its indices too */
    ir_inst *args[1 + OPT_MAX_PATH] = {ir_def(m, path.root->mark)};
    uint32_t flags = (inst->flags | ir_arg(m, inst, 0)->flags) & IR_NON_UNIFORM;
    for (unsigned i = 0; i < dimensions; i++, type = type->element)
        args[1] = transform_append_digit(m, block, args[1], type->count,
                                         transform_append_as_uint(m, block, path.indices[i]));
    for (unsigned i = dimensions; i < path.length; i++)
        args[2 + i - dimensions] = path.indices[i];
    ir_inst *chain = opt_append(m, block, inst->loc, OP_AccessChain, inst->type,
                                2 + path.length - dimensions, args);
    chain->flags = flags;
    ir_replace(m, inst, chain);
}

static bool retire(void *m, const ir_inst *global)
{
    if (global->op != OP_Variable || !global->mark)
        return false;
    ir_replace(m, global, ir_def(m, global->mark));
    return true;
}

void legalize_flatten_resource_arrays(transform_context *pass)
{
    ir_module *m = pass->m;
    bool is_any = false;
    transform_clear_marks(m);
    ir_for_list(global, m->globals) {
        bool is_candidate = transform_is_descriptor(m, global) && !global->num_args &&
                            flat_type(m, global->type->element);
        global->mark = is_candidate;
        is_any |= is_candidate;
    }
    if (!is_any)
        return;
    transform_visit_module(m, spare_if_used_whole, m);
    ir_for_list(global, m->globals) {
        if (global->op != OP_Variable || !global->mark)
            continue;
        ir_inst *flat = ir_clone(m, global);
        flat->type = ir_type_pointer(m, flat->type->storage, flat_type(m, flat->type->element));
        flat->mark = 0;
        global->mark = flat->ref;
        ir_list_append(&m->globals, flat);
    }
    transform_rewrite_bodies(m, rewrite, m);
    transform_remove_if(&m->globals, retire, m);
    transform_order_globals(m);
}
