/* hlsl.c: make glslang's HLSL output one that Vulkan can bind. HLSL numbers its b, t, s and u
 * registers apart, and Vulkan has one row of bindings. */
#include "cli/front/front.h"
#include "legalize/legalize.h"

#include <stdlib.h>

#define REGISTER_LETTERS "btsu"
#define IMAGE_DIM_LIT 0
#define IMAGE_SAMPLED_LIT 4

typedef enum register_class {
    CLASS_B,
    CLASS_T,
    CLASS_S,
    CLASS_U,
    CLASS_COUNT
} register_class;

typedef enum descriptor_kind {
    BUFFER,
    TEXEL_BUFFER,
    IMAGE,
    OTHER
} descriptor_kind;

typedef struct resource {
    const char *name;
    uint32_t set, *binding, first_binding, order;
    register_class class;
    descriptor_kind kind;
    bool is_bound; /* the pipeline's layout must have it */
} resource;

typedef UTIL_VEC(resource) resources;

static void classify(const ir_module *m, const ir_inst *variable, resource *r)
{
    const ir_type *type = variable->type->element;
    while (legalize_is_array(type))
        type = type->element;
    r->kind = OTHER;
    r->class = type->op == OP_TypeSampler ? CLASS_S : CLASS_T;
    if (type->op == OP_TypeImage) {
        uint32_t dim = ir_lits(type->def)[IMAGE_DIM_LIT];
        r->kind = dim == SPV_Dim_Buffer ? TEXEL_BUFFER : dim == SPV_Dim_SubpassData ? OTHER : IMAGE;
        r->class =
            r->kind != OTHER && ir_lits(type->def)[IMAGE_SAMPLED_LIT] == 2 ? CLASS_U : CLASS_T;
    } else if (type->op == OP_TypeStruct) {
        bool is_storage =
            type->is_buffer_block || variable->type->storage == SPV_StorageClass_StorageBuffer;
        bool is_read_only = ir_decoration(m, variable, SPV_Decoration_NonWritable) ||
                            ir_member_decoration(m, type, 0, SPV_Decoration_NonWritable);
        r->kind = BUFFER;
        r->class = !is_storage ? CLASS_B : is_read_only ? CLASS_T : CLASS_U;
    }
}

static const char *name_of(const ir_module *m, const ir_inst *variable)
{
    const char *name = ir_name(m, variable);
    if (!name || !*name) /* a cbuffer's is its type's */
        name = ir_name(m, variable->type->element->def);
    return name ? name : "";
}

static void mark_operands(void *user, ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++)
        ir_arg(user, inst, i)->mark = true;
}

static int compare_places(const void *left, const void *right)
{
    const resource *a = left, *b = right;
    if (a->set != b->set)
        return a->set < b->set ? -1 : 1;
    if (*a->binding != *b->binding)
        return *a->binding < *b->binding ? -1 : 1;
    if (a->class != b->class)
        return a->class < b->class ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static resources list_resources(ir_module *m, bool keeps_unused)
{
    resources all = {0};
    ir_for_list(global, m->globals)
        global->mark = keeps_unused;
    ir_for_func(func, m)
        ir_visit_func(func, mark_operands, m);
    ir_for_list(global, m->globals) {
        if (!transform_is_descriptor(m, global))
            continue;
        resource r = {.name = name_of(m, global),
                      .set = *ir_decoration(m, global, SPV_Decoration_DescriptorSet),
                      .binding = (uint32_t *)ir_decoration(m, global, SPV_Decoration_Binding),
                      .order = all.count,
                      .is_bound = global->mark};
        r.first_binding = *r.binding;
        classify(m, global, &r);
        UTIL_PUSH(m->arena, all, r);
    }
    return all;
}

static bool is_stray_counter(resources all, const resource *counter)
{
    if (!counter->is_bound || !strstr(counter->name, "@count"))
        return false;
    for (const resource *r = all.data; r < UTIL_END(all); r++) {
        if (r->set == counter->set && *r->binding == *counter->binding &&
            strcmp(r->name, counter->name) != 0)
            return true;
    }
    return false;
}

/* glslang leaves a buffer's counter at binding 0 if it is used only through a parameter, and may
 * declare it twice. */
static bool move_stray_counters(resources all)
{
    uint32_t free_binding = 0;
    bool changed = false;
    resource *end = all.data + all.count;
    for (const resource *r = all.data; r < end; r++)
        free_binding = UTIL_MAX(free_binding, *r->binding + 1);
    for (const resource *counter = all.data; counter < end; counter++) {
        if (!is_stray_counter(all, counter))
            continue;
        for (resource *r = all.data; r < end; r++) {
            if (!strcmp(r->name, counter->name))
                *r->binding = free_binding;
        }
        free_binding++;
        changed = true;
    }
    return changed;
}

/* Resources of one kind may be views of one descriptor, and a combined image sampler serves both a
 * texture and a sampler. `a` is of the earlier class. */
static bool may_share(const resource *a, const resource *b)
{
    return (a->class == b->class && a->kind == b->kind) ||
           (a->class == CLASS_T && a->kind == IMAGE && b->class == CLASS_S);
}

/* Sorts the resources, and finds two that cannot have the binding that they share. */
static bool find_clash(resources all, const resource *pair[2])
{
    qsort(all.data, all.count, sizeof(resource), compare_places);
    const resource *first = NULL;
    for (const resource *r = all.data; r < UTIL_END(all); r++) {
        if (!r->is_bound)
            continue;
        bool shares = first && first->set == r->set && *first->binding == *r->binding;
        if (shares && !may_share(first, r)) {
            pair[0] = first;
            pair[1] = r;
            return true;
        }
        if (!shares)
            first = r;
    }
    return false;
}

/* Each class starts past the last binding of the one before, in every set. */
static void shift_classes(resources all, uint32_t shifts[CLASS_COUNT])
{
    uint32_t next = 0;
    for (register_class class = CLASS_B; class < CLASS_COUNT; class ++) {
        shifts[class] = next;
        for (resource *r = all.data; r < UTIL_END(all); r++) {
            if (r->class != class)
                continue;
            *r->binding += shifts[class];
            next = UTIL_MAX(next, *r->binding + 1);
        }
    }
}

static const char *describe_clash(util_arena *arena, const resource *pair[2])
{
    return util_format(arena, "'%.100s' (%c) and '%.100s' (%c) share set %u, binding %u",
                       pair[0]->name, REGISTER_LETTERS[pair[0]->class], pair[1]->name,
                       REGISTER_LETTERS[pair[1]->class], pair[0]->set, pair[0]->first_binding);
}

static bool separate_classes(const front_task *task, resources all, bool are_chosen)
{
    cli_job *job = task->job;
    const resource *pair[2];
    if (!find_clash(all, pair))
        return false;
    const char *clash = describe_clash(&job->arena, pair);
    uint32_t shifts[CLASS_COUNT];
    shift_classes(all, shifts);
    bool is_within_class = find_clash(all, pair);
    if (is_within_class)
        clash = describe_clash(&job->arena, pair);
    if (are_chosen || is_within_class)
        util_fail(job->arena.trap, HONE_ERROR_INPUT,
                  "%s, and Vulkan cannot bind both; part them with [[vk::binding]], or with "
                  "--shift-texture-binding and its like",
                  clash);
    util_text_printf(
        &job->err,
        "hone: %s: warning: %s, so the bindings are those of --shift-texture-binding=%u "
        "--shift-sampler-binding=%u --shift-uav-binding=%u\n",
        task->file->path, clash, shifts[CLASS_T], shifts[CLASS_S], shifts[CLASS_U]);
    return true;
}

void front_finish_hlsl(front_task *task, bool are_chosen)
{
    cli_shader *shader = &UTIL_LAST(task->shaders.list);
    hone_context *context = task->job->context;
    const opt_options *options = &task->job->session->options->values;
    spv_read_options how = {.max_id_bound = options->max_id_bound, .keep_duplicates = true};
    api_reset(context);
    spv_words words = spv_load(&context->arena, shader->spirv, shader->size);
    ir_module *m = legalize_read(&context->arena, &context->scratch, &words, &how, options);
    resources all = list_resources(m, options->preserve_bindings);
    bool moved_counters = all.count && move_stray_counters(all);
    if (all.count && (separate_classes(task, all, are_chosen) || moved_counters))
        words = spv_write(m);
    shader->size = words.count * sizeof *words.data;
    shader->spirv = util_copy_string(&task->job->arena, (const char *)words.data, shader->size);
}
