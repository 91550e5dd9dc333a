/* hlsl.c: make glslang's HLSL output a Vulkan module.
 *
 * That takes inlining and more, so a module that is legal already is left as it is. Otherwise no
 * float is changed and no algebra is done, which leaves those to the user's flags. */
#include "cli/front/front.h"
#include "compat/passes.h"

#define NEEDLESS_PASSES                                                                            \
    (COMPAT_PASS(RULES) | COMPAT_PASS(UNDEF) | COMPAT_PASS(KNOWN_BITS) |                           \
     COMPAT_PASS(BOOLEANNESS) | COMPAT_PASS(SELECT) | COMPAT_PASS(NARROW) |                        \
     COMPAT_PASS(VECTORIZE) | COMPAT_PASS(HOIST))

typedef struct legalization {
    front_task *task;
    bool is_under_way;
    const char *obstacle; /* what the legalizer warned of */
} legalization;

static bool is_array(const ir_type *type)
{
    return type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray;
}

/* A descriptor is a handle, a block with offsets, or one array of those. */
static bool is_illegal_descriptor(const ir_module *m, const ir_inst *global)
{
    if (!compat_is_descriptor(m, global))
        return false;
    const ir_type *type = global->type->element;
    if (is_array(type))
        type = type->element;
    if (type->op != OP_TypeStruct)
        return is_array(type);
    return type->has_handle ||
           (type->count && !ir_member_decoration(m, type, 0, SPV_Decoration_Offset));
}

static bool has_variable_offset(const ir_inst *inst)
{
    bool samples = (inst->op >= OP_ImageSampleImplicitLod && inst->op <= OP_ImageFetch) ||
                   (inst->op >= OP_ImageSparseSampleImplicitLod && inst->op <= OP_ImageSparseFetch);
    return samples && inst->num_lits && (ir_lits(inst)[0] & SPV_ImageOperands_Offset);
}

/* glslang gives these a copy of the input. */
static bool interpolates(const ir_inst *inst)
{
    return inst->op >= OP_GlslInterpolateAtCentroid && inst->op <= OP_GlslInterpolateAtOffset;
}

/* glslang splits a struct of resources into its members, and gives a number among them no buffer.
 */
static bool is_loose_number(const ir_inst *inst)
{
    return inst->op == OP_Variable && inst->type->storage == SPV_StorageClass_UniformConstant &&
           !inst->type->element->has_handle;
}

static void look_for_faults(void *user, ir_inst *inst)
{
    compat_pass *pass = user;
    if (is_illegal_descriptor(pass->m, inst) || has_variable_offset(inst) || interpolates(inst) ||
        is_loose_number(inst))
        pass->keeps_input = false;
}

/* Vulkan wants a constant offset, which one that follows from a loop's counter can become. */
static bool unroll_around_variable_offsets(const ir_module *m)
{
    bool changed = false;
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            bool has_one = false;
            ir_for_inst(inst, block)
                has_one |= has_variable_offset(inst);
            for (const ir_block *loop = has_one ? block->loop : NULL; loop;
                 loop = loop->construct ? loop->construct->loop : NULL) {
                uint32_t *control = ir_lits(loop->merge);
                if (*control & (SPV_LoopControl_Unroll | SPV_LoopControl_DontUnroll))
                    break;
                *control |= SPV_LoopControl_Unroll;
                changed = true;
            }
        }
    }
    return changed;
}

static void note_loose_numbers(legalization *l, const ir_module *m)
{
    ir_for_list(global, m->globals) {
        if (!is_loose_number(global))
            continue;
        const char *name = ir_name(m, global);
        l->obstacle = util_format(
            &l->task->job->arena,
            "'%s' is data in a global struct that also holds textures or samplers, which "
            "Vulkan cannot bind; move it into a cbuffer",
            name ? name : "a member");
    }
}

static void legalize_if_needed(compat_pass *pass)
{
    pass->keeps_input = !pass->was_mended && !compat_misplaces_resources(pass->m);
    compat_visit_module(pass->m, look_for_faults, pass);
    if (pass->keeps_input)
        return;
    legalization *l = pass->settings->user;
    const opt_options *wanted = &l->task->job->session->options->values;
    pass->options.preserve_bindings = wanted->preserve_bindings;
    pass->options.preserve_interface = wanted->preserve_interface;
    pass->options.preserve_spec_constants = pass->options.float_exact = true;
    pass->options.disabled = NEEDLESS_PASSES;
    l->is_under_way = true;
    compat_legalize(pass);
    if (l->obstacle) {
        compat_load(pass, compat_write(pass));
        if (unroll_around_variable_offsets(pass->m)) {
            l->obstacle = NULL;
            compat_legalize(pass);
        }
    }
    l->is_under_way = false;
    note_loose_numbers(l, pass->m);
}

static void warn(void *user, const char *message)
{
    legalization *l = user;
    cli_job *job = l->task->job;
    if (l->is_under_way)
        l->obstacle = util_format(&job->arena, "%s", message);
    else
        util_text_printf(&job->err, "hone: %s: warning: %s\n", l->task->file->path, message);
}

void front_legalize_hlsl(front_task *task, cli_shader *shader)
{
    static const compat_flag flag = {
        .name = "legalizing", .run = legalize_if_needed, .traits = COMPAT_LEGALIZES};
    cli_job *job = task->job;
    legalization l = {.task = task};
    compat_settings settings = {
        .max_id_bound = job->session->options->values.max_id_bound, .warn = warn, .user = &l};
    compat_steps steps = {0};
    UTIL_PUSH(&job->arena, steps, (compat_step){.flag = &flag});
    spv_words words = compat_run(job->context, &settings, steps, shader->spirv, shader->size);
    if (l.obstacle)
        util_fail(job->arena.trap, HONE_ERROR_INPUT, "%s", l.obstacle);
    shader->size = words.count * sizeof *words.data;
    shader->spirv = util_copy_string(&job->arena, (const char *)words.data, shader->size);
}
