/* HLSL lets a program keep resources in variables and structs and pass them
 * around, and front ends leave it to the optimizer to find which one each access means. Inlining,
 * unrolling and promotion settle nearly all of that; handles.h settles the rest. */
#include "legalize/legalize.h"

void legalize_allow_inlining(transform_context *pass)
{
    transform_remove_dont_inline(pass);
    transform_wrap_kills(pass);
}

/* glslang leaves this out on the counter of a structured buffer that is passed to a function. */
static void add_counter_offsets(ir_module *m)
{
    ir_for_list(global, m->globals) {
        const ir_type *type = transform_is_descriptor(m, global) ? global->type->element : NULL;
        if (type && type->op == OP_TypeStruct && type->count == 1 &&
            ir_member_type(m, type, 0)->kind == IR_INT &&
            !ir_member_decoration(m, type, 0, SPV_Decoration_Offset))
            ir_add_note(m, type->def,
                        ir_make(m, OP_MemberDecorate, NULL, 1, &type->def, 3,
                                (uint32_t[]){0, SPV_Decoration_Offset, 0}));
    }
}

void legalize_module(transform_context *pass)
{
    pass->options.inline_eagerly = pass->options.unroll_hinted = true;
    if (legalize_misplaces_resources(pass->m))
        legalize_allow_inlining(pass);
    legalize_load_operands(pass);
    transform_optimize(pass, TRANSFORM_ALL_PASSES);

    spv_words simplified = transform_write(pass);
    transform_load(pass, simplified);
    if (legalize_unroll_around_offsets(pass->m)) {
        transform_optimize(pass, TRANSFORM_ALL_PASSES);
        transform_load(pass, simplified = transform_write(pass));
    }
    const char *obstacle = legalize_trace_handles(pass->m);
    if (obstacle) {
        transform_warn(pass, "the result is not valid for Vulkan: %s", obstacle);
        transform_load(pass, simplified);
    }
    legalize_restore_operands(pass);
    legalize_flatten_resource_arrays(pass);
    legalize_place_interlocks(pass);
    spv_words legal = transform_write(pass);
    if (legal.count != simplified.count ||
        memcmp(legal.data, simplified.data, legal.count * sizeof *legal.data) != 0) {
        transform_load(pass, legal);
        transform_optimize(pass, TRANSFORM_ALL_PASSES);
    }
    legalize_declare_constant_offsets(pass);
    add_counter_offsets(pass->m);
}
