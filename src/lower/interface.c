/* Inputs, built-ins and outputs. */
#include "lower/translate.h"

static void apply_decoration(lower_translator *t, lower_varying *varying, const uint32_t *lits)
{
    switch (lits[0]) {
    case SPV_Decoration_BuiltIn:
        varying->builtin = lits[1];
        varying->location = 0;
        break;
    case SPV_Decoration_Location: varying->location = lits[1]; break;
    case SPV_Decoration_Component: varying->component = lits[1] & 3; break;
    case SPV_Decoration_Index: varying->blend_index = lits[1] & 1; break;
    case SPV_Decoration_Flat: varying->is_flat = true; break;
    case SPV_Decoration_NoPerspective: varying->no_perspective = true; break;
    case SPV_Decoration_Centroid: varying->sampling = LOWER_AT_CENTROID; break;
    case SPV_Decoration_Sample: varying->sampling = LOWER_AT_SAMPLE; break;
    case SPV_Decoration_RelaxedPrecision: varying->is_relaxed = true; break;
    case SPV_Decoration_PerVertexKHR: lower_refuse(t, "per-vertex inputs");
    default: break;
    }
}

typedef UTIL_VEC(lower_varying) varying_list;

/* Each vector takes a location. `next` is left at the one that follows. */
static void list_vectors(lower_translator *t, ir_type *type, lower_varying *next,
                         varying_list *list)
{
    lower_find_value_leaves(t, type);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        /* A 64-bit integer is two components. */
        if (leaf->type->bits < leaf->bits || next->component + leaf->count > 4)
            lower_refuse(t, "inputs and outputs of 8 bits, or past a location's end");
        next->lanes = leaf->count;
        next->bits = leaf->bits;
        next->type = leaf->type->kind == IR_FLOAT ? LOWER_TYPE_FLOAT
                     : leaf->type->is_signed      ? LOWER_TYPE_INT
                                                  : LOWER_TYPE_UINT;
        UTIL_PUSH(t->b->scratch, *list, *next);
        next->first_scalar += leaf->count;
        next->location++;
    }
}

static void list_members(lower_translator *t, const ir_type *block, lower_varying *next,
                         varying_list *list)
{
    for (uint32_t i = 0; i < block->count; i++) {
        lower_varying member = *next;
        ir_for_note(note, t->m, block->def) {
            if (note->op == OP_MemberDecorate && ir_lits(note)[0] == i)
                apply_decoration(t, &member, ir_lits(note) + 1);
        }
        list_vectors(t, ir_member_type(t->m, block, i), &member, list);
        next->location = member.location;
        next->first_scalar = member.first_scalar;
    }
}

static varying_list list_varyings(lower_translator *t, const ir_inst *def)
{
    varying_list list = {0};
    ir_type *type = def->type->element;
    lower_varying whole = {
        .variable = def, .builtin = LOWER_NONE, .is_relaxed = def->flags & IR_RELAXED};
    ir_for_note(note, t->m, def) {
        if (note->op == OP_Decorate)
            apply_decoration(t, &whole, ir_lits(note));
    }
    uint32_t words = lower_count_words(t, type);
    const ir_type *block = type;
    while (block->op == OP_TypeArray)
        block = block->element;
    if (block->op != OP_TypeStruct)
        list_vectors(t, type, &whole, &list);
    while (block->op == OP_TypeStruct && whole.first_scalar < words)
        list_members(t, block, &whole, &list);
    return list;
}

void lower_add_inputs(lower_translator *t, lower_variable *variable)
{
    varying_list list = list_varyings(t, variable->def);
    variable->home = LOWER_IN_INPUTS;
    variable->start = t->shader->inputs.count;
    for (uint32_t i = 0; i < list.count; i++)
        UTIL_PUSH(t->b->arena, t->shader->inputs, list.data[i]);
}

static lower_src emit_input(lower_translator *t, lower_inst *inst)
{
    lower_block *block = t->b->block;
    if (t->options->inputs_first && (inst->op == LOWER_BUILTIN || !inst->src[0].def))
        t->b->block = t->shader->blocks.data[0];
    lower_src result = lower_emit(t->b, inst);
    t->b->block = block;
    return result;
}

lower_src lower_read_builtin(lower_translator *t, uint32_t builtin, unsigned bits, unsigned lanes,
                             uint32_t ones)
{
    lower_inst *inst = lower_inst_new(t->b, LOWER_BUILTIN, bits, lanes);
    inst->io.varying = LOWER_NONE;
    inst->io.builtin = builtin;
    inst->ones &= ones;
    return emit_input(t, inst);
}

static lower_src workgroup_size(lower_translator *t)
{
    lower_src lanes[3];
    for (unsigned i = 0; i < 3; i++)
        lanes[i] = lower_int(t->b, 32, t->shader->workgroup_size[i]);
    return lower_gather(t->b, 3, lanes);
}

static lower_src local_id(lower_translator *t)
{
    const uint32_t *size = t->shader->workgroup_size;
    uint32_t greatest = UTIL_MAX(UTIL_MAX(size[0], size[1]), UTIL_MAX(size[2], 2)) - 1;
    lower_src lanes[3], id = lower_read_builtin(t, SPV_BuiltIn_LocalInvocationId, 32, 3,
                                                UINT32_MAX >> __builtin_clz(greatest));
    for (unsigned i = 0; i < 3; i++)
        lanes[i] = size[i] == 1 ? lower_int(t->b, 32, 0) : lower_lane(id, i);
    return lower_gather(t->b, 3, lanes);
}

static lower_src local_index(lower_translator *t)
{
    lower_src id = local_id(t), index = lower_lane(id, 2);
    for (unsigned i = 2; i-- > 0;)
        index = lower_op2(t->b, LOWER_IADD,
                          lower_opi(t->b, LOWER_IMUL, index, t->shader->workgroup_size[i]),
                          lower_lane(id, i));
    return index;
}

/* Both GPUs dispatch at most 65,535 workgroups along an axis. */
static lower_src count_of_workgroups(lower_translator *t, uint32_t builtin)
{
    return lower_read_builtin(t, builtin, 32, 3, 0xffff);
}

static unsigned most_lanes_of(uint32_t builtin)
{
    if (builtin == SPV_BuiltIn_PointCoord || builtin == SPV_BuiltIn_SamplePosition)
        return 2;
    if (builtin >= SPV_BuiltIn_NumWorkgroups && builtin <= SPV_BuiltIn_GlobalInvocationId)
        return 3;
    bool has_four =
        builtin == SPV_BuiltIn_FragCoord || builtin == SPV_BuiltIn_ClipDistance ||
        builtin == SPV_BuiltIn_CullDistance || builtin > SPV_BuiltIn_ViewIndex ||
        (builtin >= SPV_BuiltIn_SubgroupEqMask && builtin <= SPV_BuiltIn_SubgroupLtMask);
    return has_four ? 4 : 1; /* the back ends refuse later ones by name */
}

lower_src lower_builtin(lower_translator *t, uint32_t builtin, unsigned bits, unsigned lanes)
{
    if (lanes > most_lanes_of(builtin))
        lower_refuse(t, "a built-in input with more components than Vulkan gives it");
    if ((builtin >= SPV_BuiltIn_SubgroupSize && builtin <= SPV_BuiltIn_SubgroupLocalInvocationId) ||
        (builtin >= SPV_BuiltIn_SubgroupEqMask && builtin <= SPV_BuiltIn_SubgroupLtMask))
        return lower_wave_builtin(t, builtin);
    switch (builtin) {
    case SPV_BuiltIn_HelperInvocation:
        return lower_is_helper(t, lower_read_builtin(t, builtin, bits, lanes, UINT32_MAX));
    case SPV_BuiltIn_WorkgroupSize: return workgroup_size(t);
    case SPV_BuiltIn_LocalInvocationId: return local_id(t);
    case SPV_BuiltIn_LocalInvocationIndex: return local_index(t);
    case SPV_BuiltIn_WorkgroupId:
    case SPV_BuiltIn_NumWorkgroups: return count_of_workgroups(t, builtin);
    case SPV_BuiltIn_GlobalInvocationId:
        if (t->options->derive_global_id) {
            lower_src first = count_of_workgroups(t, SPV_BuiltIn_WorkgroupId);
            first = lower_op2(t->b, LOWER_IMUL, first, workgroup_size(t));
            return lower_op2(t->b, LOWER_IADD, first, local_id(t));
        }
        break;
    default: break;
    }
    return lower_read_builtin(t, builtin, bits, lanes, UINT32_MAX);
}

static lower_src read_varying(lower_translator *t, uint32_t index, uint32_t sampling, lower_src at)
{
    const lower_varying *input = &t->shader->inputs.data[index];
    if (input->builtin != LOWER_NONE && !input->location)
        return lower_convert(t->b, LOWER_U2U, input->bits,
                             lower_builtin(t, input->builtin, input->bits, input->lanes));
    bool is_builtin = input->builtin != LOWER_NONE;
    lower_inst *inst =
        lower_inst_new(t->b, is_builtin ? LOWER_BUILTIN : LOWER_INPUT, input->bits, input->lanes);
    inst->io.varying = is_builtin ? LOWER_NONE : index;
    inst->io.builtin = input->builtin;
    inst->io.location = input->location;
    inst->io.component = input->component;
    if (!is_builtin && t->shader->stage == LOWER_FRAGMENT && !input->is_flat) {
        inst->io.sampling = sampling == LOWER_NONE ? input->sampling : sampling;
        inst->src[0] = at;
        if (input->is_relaxed && input->type == LOWER_TYPE_FLOAT &&
            !t->b->opt->options->float_exact)
            inst->flags = LOWER_RELAXED;
    }
    return emit_input(t, inst);
}

void lower_load_input(lower_translator *t, const lower_pointer *p, uint32_t sampling, lower_src at,
                      lower_src *words)
{
    const ir_inst *def = p->variable->def;
    lower_src *all =
        UTIL_NEW_RAW(t->b->scratch, lower_src, lower_count_words(t, def->type->element));
    uint32_t first = p->offset / 4, end = first + lower_count_words(t, p->type);
    for (uint32_t i = p->variable->start;
         i < t->shader->inputs.count && t->shader->inputs.data[i].variable == def; i++) {
        const lower_varying *input = &t->shader->inputs.data[i];
        if (!p->terms &&
            (input->first_scalar >= end || input->first_scalar + input->lanes <= first))
            continue;
        lower_src value = read_varying(t, i, sampling, at);
        for (unsigned lane = 0; lane < input->lanes; lane++)
            all[input->first_scalar + lane] = lower_lane(value, lane);
    }
    lower_load_words(t, p, all, words);
}

static void write_output(lower_translator *t, lower_varying output, uint32_t first_slot)
{
    for (unsigned lane = 0; lane < output.lanes; lane++)
        output.mask |= t->slots.data[first_slot + lane].is_written << lane;
    if (!output.mask)
        return;
    lower_inst *inst = lower_inst_new(t->b, LOWER_OUTPUT, 0, 0);
    inst->io.varying = t->shader->outputs.count;
    inst->io.builtin = output.builtin;
    inst->io.location = output.location;
    inst->io.component = output.component;
    inst->src[0] = lower_pick(t->b, t->state + first_slot, output.lanes, 1);
    UTIL_PUSH(t->b->arena, t->shader->outputs, output);
    lower_emit(t->b, inst);
}

void lower_write_outputs(lower_translator *t)
{
    IR_FOR_EACH(lower_variable, variable, t->variables) {
        if (variable->def->type->storage != SPV_StorageClass_Output)
            continue;
        varying_list list = list_varyings(t, variable->def);
        for (uint32_t i = 0; i < list.count; i++)
            write_output(t, list.data[i], variable->start + list.data[i].first_scalar);
    }
}
