/* --convert-to-sampled-image: the images at the given sets and bindings become combined image
 * samplers. Sampling one with the sampler of its own binding uses it whole; any other use takes the
 * image out of it. A value's `mark` says that it has become combined.
 */
#include "opt/alias.h"
#include "transform/transform.h"

#include <stdlib.h>

#define DIGITS "0123456789"
#define SPACES " \t\r\n"

static uint64_t place_of(const ir_module *m, const ir_inst *variable)
{
    return (uint64_t)*ir_decoration(m, variable, SPV_Decoration_DescriptorSet) << 32 |
           *ir_decoration(m, variable, SPV_Decoration_Binding);
}

static bool is_listed(const transform_context *pass, uint64_t place)
{
    bool is_found = false;
    const char *at = pass->argument;
    do {
        char *end;
        at += strspn(at, SPACES);
        uint64_t set = strtoull(at, &end, 10), binding = UINT64_MAX;
        if (strspn(at, DIGITS) && *end == ':' && strspn(end + 1, DIGITS))
            binding = strtoull(end + 1, &end, 10);
        if (set > UINT32_MAX || binding > UINT32_MAX)
            util_fail(pass->m->arena->trap, HONE_ERROR_ARGUMENT,
                      "--convert-to-sampled-image takes pairs of SET:BINDING, not '%.200s'",
                      pass->argument);
        is_found |= (set << 32 | binding) == place;
        at = end;
    } while (at[strspn(at, SPACES)]);
    return is_found;
}

/* NULL unless it is an image, or an array of them or a pointer to either. */
static ir_type *combined_form(ir_module *m, const ir_type *type)
{
    ir_inst *def = type->def;
    if (type->op == OP_TypeImage && (ir_lits(def)[0] == SPV_Dim_Buffer || ir_lits(def)[4] == 2))
        util_fail(m->arena->trap, HONE_ERROR_INPUT,
                  "a storage image, an input attachment or a texel buffer cannot have a sampler");
    if (type->op == OP_TypeImage)
        return ir_type_make(m, OP_TypeSampledImage, 1, &def, 0, NULL);
    bool leads_on =
        type->op == OP_TypePointer || type->op == OP_TypeArray || type->op == OP_TypeRuntimeArray;
    /* The depth bounds the recursion. */
    ir_type *inner = leads_on && type->element->has_handle && type->element->depth < OPT_MAX_PATH
                         ? combined_form(m, type->element)
                         : NULL;
    if (!inner)
        return NULL;
    ir_inst *args[] = {inner->def, def->num_args > 1 ? ir_arg(m, def, 1) : NULL};
    return ir_type_make(m, def->op, def->num_args, args, def->num_lits, ir_lits(def));
}

/* Whether two loads are of the same element of the same binding. */
static bool are_one_descriptor(const ir_module *m, const ir_inst *image, const ir_inst *sampler)
{
    opt_path a, b;
    if (sampler->op != OP_Load)
        return false;
    opt_trace_path(m, ir_arg(m, image, 0), &a);
    opt_trace_path(m, ir_arg(m, sampler, 0), &b);
    return transform_is_descriptor(m, a.root) && transform_is_descriptor(m, b.root) &&
           place_of(m, a.root) == place_of(m, b.root) && !a.is_cut && !b.is_cut &&
           a.length == b.length && !memcmp(a.indices, b.indices, a.length * sizeof *a.indices);
}

static bool is_combined(const ir_inst *inst)
{
    return inst->mark;
}

static void combine_use(void *user, ir_block *block, ir_inst *inst)
{
    ir_module *m = user;
    ir_inst *source = inst->num_args ? ir_arg(m, inst, 0) : NULL;
    if (source && is_combined(source) && (ir_is_access_chain(inst) || inst->op == OP_Load)) {
        inst->type = combined_form(m, inst->type);
        ir_append(block, inst)->mark = true;
        return;
    }
    if (inst->op == OP_SampledImage && is_combined(source) && source->type == inst->type &&
        are_one_descriptor(m, source, ir_arg(m, inst, 1))) {
        ir_inst *whole = ir_append(block, ir_clone(m, source));
        whole->mark = false;
        opt_replace(m, inst, whole);
        return;
    }
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        ir_inst *whole = ir_arg(m, inst, i);
        if (!is_combined(whole))
            continue;
        if (whole->type->op != OP_TypeSampledImage)
            util_fail(m->arena->trap, HONE_ERROR_INPUT,
                      "cannot combine an image that goes through %s; run --legalize-hlsl first",
                      spv_op_name(inst->op));
        ir_type *type = ir_arg(m, whole->type->def, 0)->type;
        ir_inst *image = opt_append(m, block, inst->loc, OP_Image, type, 1, &whole);
        image->flags = whole->flags & (IR_RELAXED | IR_NON_UNIFORM);
        ir_set_arg(inst, i, image);
    }
    ir_append(block, inst);
}

void transform_combine_samplers(transform_context *pass)
{
    ir_module *m = pass->m;
    is_listed(pass, 0);
    transform_clear_marks(m);
    ir_for_list(global, m->globals) {
        bool is_wanted = transform_is_descriptor(m, global) && is_listed(pass, place_of(m, global));
        ir_type *type = is_wanted ? combined_form(m, global->type) : NULL;
        global->mark = type != NULL;
        global->type = type ? type : global->type;
    }
    transform_rewrite_bodies(m, combine_use, m);
    transform_order_globals(m);
}
