/* The passes that shorten an input or output to its last used member or element, and the one that
 * removes unused outputs. A variable's `mark` is the number of its parts that must stay. */
#include "opt/alias.h"
#include "transform/transform.h"

#define WHOLE UINT32_MAX

typedef struct trimmer {
    ir_module *m;
    uint32_t model, storage;
} trimmer;

static bool has_vertex_index(const trimmer *t, const ir_inst *variable)
{
    bool is_arrayed = t->model == SPV_ExecutionModel_TessellationControl ||
                      (t->storage == SPV_StorageClass_Input &&
                       (t->model == SPV_ExecutionModel_TessellationEvaluation ||
                        t->model == SPV_ExecutionModel_Geometry));
    return is_arrayed && variable->type->element->op == OP_TypeArray &&
           !ir_decoration(t->m, variable, SPV_Decoration_Patch);
}

static void note_uses(void *user, ir_inst *inst)
{
    const trimmer *t = user;
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        ir_inst *variable = ir_arg(t->m, inst, i);
        if (variable->op != OP_Variable || variable->type->storage != t->storage)
            continue;
        unsigned at = 1 + has_vertex_index(t, variable);
        uint64_t index;
        bool is_known = ir_is_access_chain(inst) && at < inst->num_args &&
                        ir_const_scalar(ir_arg(t->m, inst, at), &index) && index < WHOLE;
        variable->mark = is_known ? UTIL_MAX(variable->mark, (uint32_t)index + 1) : WHOLE;
    }
}

static void count_used_parts(trimmer *t)
{
    transform_clear_marks(t->m);
    transform_visit_module(t->m, note_uses, t);
}

/* What transform feedback captures decides the stride of its buffer. */
static bool must_stay(const ir_module *m, const ir_inst *variable)
{
    const ir_type *type = variable->type->element;
    bool is_captured = ir_decoration(m, variable, SPV_Decoration_Offset);
    ir_for_note(note, m, (type->op == OP_TypeArray ? type->element : type)->def)
        is_captured |= note->op == OP_MemberDecorate && ir_lits(note)[1] == SPV_Decoration_Offset;
    return variable->num_args || is_captured;
}

static ir_type *shorter_struct(ir_module *m, const ir_type *type, uint32_t count)
{
    ir_inst **members = UTIL_NEW(m->scratch, ir_inst *, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = ir_arg(m, type->def, i);
    ir_type *shorter = ir_type_make(m, OP_TypeStruct, count, members, 0, NULL);
    ir_for_note(note, m, type->def) {
        if ((note->op != OP_MemberName && !ir_is_member_decoration(note)) ||
            ir_lits(note)[0] < count)
            ir_add_note(m, shorter->def, ir_clone(m, note));
    }
    return shorter;
}

static ir_type *array_of(ir_module *m, const ir_type *element, ir_inst *length)
{
    return ir_type_make(m, OP_TypeArray, 2, (ir_inst *[]){element->def, length}, 0, NULL);
}

static void shorten(const trimmer *t, ir_inst *variable)
{
    ir_module *m = t->m;
    ir_type *outer = variable->type->element;
    ir_type *type = has_vertex_index(t, variable) ? outer->element : outer, *shorter;
    uint32_t count = UTIL_MAX(variable->mark, 1u);
    /* Between two stages, one may index an array with a variable where the other does not. */
    bool meets_no_stage =
        t->model == (t->storage == SPV_StorageClass_Input ? SPV_ExecutionModel_Vertex
                                                          : SPV_ExecutionModel_Fragment);
    if (count >= type->count || must_stay(m, variable))
        return;
    if (type->op == OP_TypeStruct)
        shorter = shorter_struct(m, type, count);
    else if (type->op == OP_TypeArray && meets_no_stage)
        shorter = array_of(m, type->element, ir_const_uint(m, count));
    else
        return;
    if (type != outer)
        shorter = array_of(m, shorter, ir_arg(m, outer->def, 1));
    variable->type = ir_type_pointer(m, t->storage, shorter);
}

static void shorten_all(transform_context *pass, uint32_t storage)
{
    trimmer t = {pass->m, transform_stage(pass->m), storage};
    if (t.model > SPV_ExecutionModel_Fragment)
        return;
    count_used_parts(&t);
    ir_for_list(global, t.m->globals) {
        if (global->op == OP_Variable && global->type->storage == storage)
            shorten(&t, global);
    }
    transform_order_globals(t.m);
}

void transform_shorten_inputs(transform_context *pass)
{
    shorten_all(pass, SPV_StorageClass_Input);
}

void transform_shorten_vertex_inputs(transform_context *pass)
{
    if (transform_stage(pass->m) == SPV_ExecutionModel_Vertex)
        transform_shorten_inputs(pass);
}

void transform_shorten_outputs(transform_context *pass)
{
    shorten_all(pass, SPV_StorageClass_Output);
}

static bool is_unused_output(const ir_module *m, const ir_inst *inst)
{
    return inst->op == OP_Variable && inst->type->storage == SPV_StorageClass_Output &&
           !inst->mark && !must_stay(m, inst) && !opt_acts_unused(m, inst);
}

/* As a Private variable it goes the usual way, with its debug record and its place in interfaces.
 */
void transform_remove_unused_outputs(transform_context *pass)
{
    trimmer t = {pass->m, SPV_ExecutionModel_Vertex, SPV_StorageClass_Output};
    if (pass->options.preserve_interface)
        return;
    count_used_parts(&t);
    ir_for_list(global, t.m->globals) {
        if (is_unused_output(t.m, global))
            global->type = ir_type_pointer(t.m, SPV_StorageClass_Private, global->type->element);
    }
    transform_drop_unused_types(pass);
}
