/* --analyze-live-input lists the locations and built-ins that a stage reads, and
 * --eliminate-dead-output-stores takes that list to the stage before it. */
#include "transform/link_interface.h"
#include "transform/transform.h"

#include <stdlib.h>

/* Something other than the next stage consumes every other built-in. */
static const struct {
    uint32_t number;
    char name[sizeof "ClipDistance"];
} optional[] = {{SPV_BuiltIn_PointSize, "PointSize"},
                {SPV_BuiltIn_ClipDistance, "ClipDistance"},
                {SPV_BuiltIn_CullDistance, "CullDistance"}};

typedef struct live_set {
    uint64_t locations[UTIL_BITSET_WORDS(LINK_MAX_LOCATIONS)];
    uint32_t builtins; /* a bit for each of `optional` */
} live_set;

static uint32_t bit_of_builtin(const uint32_t *builtin)
{
    for (unsigned i = 0; builtin && i < UTIL_COUNT(optional); i++) {
        if (optional[i].number == *builtin)
            return 1u << i;
    }
    return 0;
}

static uint32_t declared_builtins(const ir_module *m, const ir_inst *variable)
{
    uint32_t bits = bit_of_builtin(ir_decoration(m, variable, SPV_Decoration_BuiltIn));
    const ir_type *type = variable->type->element;
    if (!type)
        return UINT32_MAX;
    ir_for_note(note, m, (type->op == OP_TypeArray ? type->element : type)->def) {
        if (note->op == OP_MemberDecorate && ir_lits(note)[1] == SPV_Decoration_BuiltIn)
            bits |= bit_of_builtin(ir_lits(note) + 2);
    }
    return bits;
}

typedef struct extent {
    link_scalar *first, *end;
} extent;

/* The scalars that a pointer may lead to; none if it is not into the interface. A variable index
 * reaches no more than its array, so that both stages agree on a block's last used member. */
static extent extent_of(const link_interface *in, const ir_inst *pointer)
{
    const ir_inst *chain = NULL;
    const link_pointer *place = in->obstacle ? NULL : link_pointer_of(in, pointer);
    if (!place)
        return (extent){NULL, NULL};
    for (; place->first == LINK_NONE; place = link_pointer_of(in, pointer)) {
        chain = pointer;
        pointer = ir_arg(in->m, chain, 0);
    }
    bool lacks_vertex = place->variable->vertices && !place->vertex;
    const ir_type *type = lacks_vertex ? place->variable->type : pointer->type->element;
    link_scalar *first = in->scalars.data + place->first;
    uint64_t index;
    for (unsigned i = 1 + lacks_vertex;
         chain && ir_const_scalar(ir_arg(in->m, chain, i), &index) && index < type->count; i++) {
        first += link_offset_of(in->m, type, (uint32_t)index);
        type = ir_member_type(in->m, type, (uint32_t)index);
    }
    return (extent){first, first + link_size_of(in->m, type)};
}

typedef struct analysis {
    link_interface in;
    live_set live;
} analysis;

/* An input must have its output as long as it is loaded, even to no purpose. */
static void note_reads(void *user, ir_inst *inst)
{
    analysis *a = user;
    for (unsigned i = ir_is_access_chain(inst); i < inst->num_args && !spv_is(inst->op, SPV_DEBUG);
         i++) {
        for (extent e = extent_of(&a->in, ir_arg(a->in.m, inst, i)); e.first != e.end; e.first++)
            util_bit_set(a->live.locations, e.first->location);
    }
}

static live_set find_read_locations(ir_module *m)
{
    analysis a = {.in = link_describe(m, m->entry_points.first, SPV_StorageClass_Input)};
    if (a.in.obstacle)
        memset(a.live.locations, 0xff, sizeof a.live.locations);
    ir_for_func(func, m)
        ir_visit_func(func, note_reads, &a);
    return a.live;
}

void transform_analyze_live_inputs(transform_context *pass)
{
    ir_module *m = pass->m;
    uint32_t model = transform_stage(m);
    if (model == SPV_ExecutionModel_Vertex || model > SPV_ExecutionModel_Fragment ||
        m->entry_points.first->next)
        util_fail(m->arena->trap, HONE_ERROR_INPUT,
                  "--analyze-live-input takes one tessellation, geometry or fragment stage");
    live_set live = find_read_locations(m);
    if (model == SPV_ExecutionModel_Fragment) /* the rasterizer reads them all */
        live.builtins = UINT32_MAX;
    ir_for_list(global, m->globals) {
        if (global->op == OP_Variable && global->type->storage == SPV_StorageClass_Input)
            live.builtins |= declared_builtins(m, global);
    }
    util_text text = {.arena = m->scratch};
    for (unsigned i = 0; i < LINK_MAX_LOCATIONS; i++) {
        if (util_bit_test(live.locations, i))
            util_text_printf(&text, "%s%u", text.chars.count ? "," : "", i);
    }
    for (unsigned i = 0; i < UTIL_COUNT(optional); i++) {
        if (live.builtins >> i & 1)
            util_text_printf(&text, "%s%s", text.chars.count ? "," : "", optional[i].name);
    }
    pass->report(pass->user, util_text_string(&text));
    pass->keeps_input = !pass->was_mended;
}

static live_set parse_live_set(const transform_context *pass)
{
    live_set live = {0};
    for (const char *at = pass->argument; *(at += strspn(at, ", "));) {
        size_t length = strcspn(at, ", "), i = 0;
        while (i < UTIL_COUNT(optional) &&
               (strlen(optional[i].name) != length || strncmp(at, optional[i].name, length) != 0))
            i++;
        if (i < UTIL_COUNT(optional))
            live.builtins |= 1u << i;
        else if (strspn(at, "0123456789") != length)
            util_fail(pass->m->arena->trap, HONE_ERROR_ARGUMENT,
                      "--eliminate-dead-output-stores takes locations, PointSize, ClipDistance and "
                      "CullDistance, not '%.200s'",
                      pass->argument);
        else if (strtoull(at, NULL, 10) < LINK_MAX_LOCATIONS)
            util_bit_set(live.locations, (size_t)strtoull(at, NULL, 10));
        at += length;
    }
    return live;
}

typedef struct remover {
    ir_module *m;
    live_set live;
    link_interface out;
} remover;

/* The `mark` of a pointer is the bit of the built-in that it leads into. */
static void follow_builtins(void *user, ir_inst *inst)
{
    remover *r = user;
    ir_module *m = r->m;
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        const ir_inst *pointer = ir_arg(m, inst, i);
        if (!ir_is_value(pointer) || pointer->type->storage != SPV_StorageClass_Output)
            continue;
        if (ir_is_access_chain(inst))
            inst->mark = pointer->mark;
        else if (inst->op != OP_Store || i > 0) /* this stage reads it back */
            r->live.builtins |= pointer->mark | declared_builtins(m, pointer);
    }
    const ir_type *type = ir_is_access_chain(inst) && inst->type->storage == SPV_StorageClass_Output
                              ? ir_arg(m, inst, 0)->type->element
                              : NULL;
    for (unsigned i = 1; type && i < inst->num_args; i++) {
        uint64_t member = 0;
        if (ir_const_scalar(ir_arg(m, inst, i), &member) && type->op == OP_TypeStruct)
            inst->mark |= bit_of_builtin(
                ir_member_decoration(m, type, (uint32_t)member, SPV_Decoration_BuiltIn));
        type = ir_member_type(m, type, (uint32_t)member);
    }
}

static bool is_dead_store(void *user, const ir_inst *inst)
{
    const remover *r = user;
    if (inst->op != OP_Store || (inst->flags & IR_VOLATILE))
        return false;
    const ir_inst *pointer = ir_arg(r->m, inst, 0);
    if (pointer->mark)
        return !(pointer->mark & r->live.builtins);
    extent e = extent_of(&r->out, pointer);
    if (!e.first || r->out.variables.data[e.first->variable].is_needed)
        return false;
    for (; e.first != e.end; e.first++) {
        if (e.first->is_read || util_bit_test(r->live.locations, e.first->location))
            return false;
    }
    return true;
}

void transform_remove_dead_output_stores(transform_context *pass)
{
    ir_module *m = pass->m;
    remover r = {.m = m, .live = parse_live_set(pass)};
    if (transform_stage(m) >= SPV_ExecutionModel_Fragment || m->entry_points.first->next)
        util_fail(
            m->arena->trap, HONE_ERROR_INPUT,
            "--eliminate-dead-output-stores takes one vertex, tessellation or geometry stage");
    r.out = link_describe(m, m->entry_points.first, SPV_StorageClass_Output);
    if (ir_has_capability(m, SPV_Capability_TransformFeedback))
        r.live.builtins = UINT32_MAX;
    transform_clear_marks(m);
    ir_for_list(global, m->globals) {
        if (global->op == OP_Variable && global->type->storage == SPV_StorageClass_Output)
            global->mark = bit_of_builtin(ir_decoration(m, global, SPV_Decoration_BuiltIn));
    }
    ir_for_func(func, m)
        ir_visit_func(func, follow_builtins, &r);
    ir_for_func(func, m) {
        ir_for_block(block, func)
            transform_remove_if(&block->body, is_dead_store, &r);
    }
}
