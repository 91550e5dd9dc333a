/* Inputs, outputs and built-ins, by the conventions of Mesa's Vulkan driver (ir3_compiler_nir.c).
 */
#include "adreno/select.h"

/* From tu_device.cc. */
enum {
    MOST_ATTRIBUTES = 32,
    MOST_VERTEX_COMPONENTS = 128,
    MOST_DISTANCES = 8,
    MOST_COLOUR_TARGETS = 8
};

static _Noreturn void refuse_builtin(const a6xx_selector *sel, uint32_t builtin)
{
    util_text name = {.arena = sel->s->arena};
    const char *known = spv_enumerant_name(SPV_KIND_BuiltIn, builtin);
    util_text_printf(&name, "the built-in %s", known ? known : "of an unknown number");
    a6xx_refuse(sel, util_text_string(&name));
}

static a6xx_meaning meaning_of(const a6xx_selector *sel, uint32_t builtin)
{
    for (a6xx_meaning meaning = 0; meaning < A6XX_MEANING_COUNT; meaning++) {
        bool is_rate = meaning == A6XX_MEANS_SHADING_RATE || meaning == A6XX_MEANS_PRIMITIVE_RATE;
        if (a6xx_meaning_builtins[meaning] == builtin &&
            (!is_rate || sel->s->gpu->has_shading_rates))
            return meaning;
    }
    refuse_builtin(sel, builtin);
}

static a6xx_port *find_port(a6xx_shader *s, a6xx_ports *ports, a6xx_meaning meaning,
                            uint32_t location)
{
    for (uint32_t i = 0; i < ports->count; i++) {
        if (ports->data[i].meaning == meaning && ports->data[i].location == location)
            return &ports->data[i];
    }
    a6xx_port port = {.meaning = meaning, .location = location, .place = 4 * ports->count};
    UTIL_PUSH(s->arena, *ports, port);
    return &UTIL_LAST(*ports);
}

/* Registers that the hardware fills before the shader starts. */
static a6xx_operand new_input(a6xx_shader *s, a6xx_port port)
{
    a6xx_block *cursor = s->core.cursor;
    s->core.cursor = s->core.blocks.data[A6XX_ENTRY_BLOCK];
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, A6XX_INPUT, 0, NULL));
    s->core.cursor = cursor;
    a6xx_inst_of(node)->offset = (int32_t)s->manifest->inputs.count;
    UTIL_PUSH(s->arena, s->manifest->inputs, port);
    return a6xx_define(s, node, a6xx_lanes_of(port.mask), a6xx_type_is_half(port.type));
}

/* What the driver passes: in the constants, or in a buffer that is laid out as in ir3_shader.h.
 * The command processor writes a draw's own, on any GPU. */
static a6xx_operand new_parameter(a6xx_selector *sel, a6xx_meaning meaning, uint32_t words,
                                  uint32_t word_in_buffer)
{
    a6xx_shader *s = sel->s;
    a6xx_upload upload = {.meaning = meaning, .place = word_in_buffer, .words = words};
    if (s->gpu->loads_own_constants && s->manifest->stage == LOWER_COMPUTE) {
        UTIL_PUSH(s->arena, s->manifest->parameters, upload);
        return a6xx_operand_of(A6XX_UNIFORM, a6xx_find_parameters(sel) << 16 | upload.place, false);
    }
    upload.place = a6xx_reserve_constants(s, words, 4, 0);
    UTIL_PUSH(s->arena, s->manifest->uploads, upload);
    return a6xx_operand_of(A6XX_CONST, upload.place, false);
}

static a6xx_operand new_system_value(a6xx_selector *sel, a6xx_meaning meaning)
{
    a6xx_shader *s = sel->s;
    a6xx_port port = {.meaning = meaning, .mask = 1, .type = A6XX_U32};
    switch (meaning) {
    case A6XX_MEANS_WORKGROUP_ID:
        port.mask = 7;
        port.place = A6XX_FIRST_SHARED;
        UTIL_PUSH(s->arena, s->manifest->inputs, port);
        return a6xx_operand_of(A6XX_REGISTER, port.place, false);
    case A6XX_MEANS_NUM_WORKGROUPS: return new_parameter(sel, meaning, 3, 0);
    case A6XX_MEANS_BASE_WORKGROUP: return new_parameter(sel, meaning, 3, 4);
    case A6XX_MEANS_DRAW_ID: return new_parameter(sel, meaning, 1, 0);
    case A6XX_MEANS_BASE_VERTEX: return new_parameter(sel, meaning, 1, 1);
    case A6XX_MEANS_BASE_INSTANCE: return new_parameter(sel, meaning, 1, 2);
    case A6XX_MEANS_FACE:
    case A6XX_MEANS_SAMPLE_ID: port.type = A6XX_U16; break;
    case A6XX_MEANS_LOCAL_ID: port.mask = 7; break;
    case A6XX_MEANS_FRAG_COORD: port.mask = 15; break;
    default:
        if (meaning >= A6XX_MEANS_IJ_PIXEL && meaning <= A6XX_MEANS_CENTER_RHW) {
            port.mask = meaning == A6XX_MEANS_CENTER_RHW ? 1 : 3;
            port.type = A6XX_F32;
        }
        break;
    }
    return new_input(s, port);
}

a6xx_operand a6xx_system_value(a6xx_selector *sel, a6xx_meaning meaning)
{
    if (sel->inputs[meaning].kind == A6XX_NONE)
        sel->inputs[meaning] = new_system_value(sel, meaning);
    return sel->inputs[meaning];
}

/* From the pixel's centre. */
static a6xx_operand sample_offset(a6xx_selector *sel, a6xx_operand sample)
{
    a6xx_node *node = a6xx_vector_node(sel, A6XX_RGETPOS, &sample, 1, 0, 0);
    a6xx_inst_of(node)->type = A6XX_F32;
    a6xx_inst_of(node)->mask = 3;
    return a6xx_define(sel->s, node, 2, false);
}

static a6xx_operand moved_by(a6xx_selector *sel, a6xx_operand value, const a6xx_operand *offset)
{
    a6xx_operand across = a6xx_derivative(sel, A6XX_DSX, value);
    a6xx_operand down = a6xx_derivative(sel, A6XX_DSY, value);
    value = a6xx_alu(sel->s, A6XX_MAD_F32, offset[0], across, value);
    return a6xx_alu(sel->s, A6XX_MAD_F32, offset[1], down, value);
}

/* With perspective, it is i / w, j / w and 1 / w that are linear across the screen. */
static void move_barycentrics(a6xx_selector *sel, const lower_inst *inst, bool linear,
                              a6xx_operand *ij)
{
    a6xx_shader *s = sel->s;
    a6xx_operand offset[2], scale = A6XX_NOTHING, unscale = A6XX_NOTHING;
    if (inst->io.sampling == LOWER_AT_SAMPLE) {
        offset[0] =
            sample_offset(sel, a6xx_widen(sel, a6xx_source(sel, inst->src[0]), LOWER_TYPE_UINT));
        offset[1] = scalar_lane(offset[0], 1);
    }
    for (unsigned i = 0; i < 2 && inst->io.sampling == LOWER_AT_OFFSET; i++)
        offset[i] = a6xx_widen(sel, a6xx_lane_source(sel, inst->src[0], i), LOWER_TYPE_FLOAT);
    if (!linear) {
        a6xx_operand rhw = a6xx_system_value(sel, A6XX_MEANS_CENTER_RHW);
        scale = a6xx_shared_alu(sel, A6XX_RCP, rhw, A6XX_NOTHING);
        unscale = a6xx_shared_alu(sel, A6XX_RCP, moved_by(sel, scale, offset), A6XX_NOTHING);
    }
    for (unsigned i = 0; i < 2; i++) {
        ij[i] =
            moved_by(sel, linear ? ij[i] : a6xx_shared_alu(sel, A6XX_MUL_F, ij[i], scale), offset);
        ij[i] = linear ? ij[i] : a6xx_shared_alu(sel, A6XX_MUL_F, ij[i], unscale);
    }
    s->holds_varyings = true;
    s->manifest->needs_quads = true;
}

static void check_distances(const a6xx_selector *sel, const a6xx_ports *ports)
{
    uint32_t lengths[2] = {0};
    for (uint32_t i = 0; i < ports->count; i++) {
        const a6xx_port *port = &ports->data[i];
        uint32_t *length = &lengths[port->meaning == A6XX_MEANS_CULL_DISTANCE];
        if (port->meaning == A6XX_MEANS_CLIP_DISTANCE || port->meaning == A6XX_MEANS_CULL_DISTANCE)
            *length = UTIL_MAX(*length, port->location + 1);
    }
    if (lengths[0] + lengths[1] > MOST_DISTANCES)
        a6xx_refuse(sel, "room for over 8 clip and cull distances");
}

static unsigned components_of(const a6xx_port *varying)
{
    return varying->meaning == A6XX_MEANS_LOCATION      ? 4
           : varying->meaning == A6XX_MEANS_POINT_COORD ? 2
                                                        : 1;
}

/* Puts the newest varying after the others. */
static void place_varying(const a6xx_selector *sel, a6xx_port *port)
{
    const a6xx_ports *varyings = &sel->s->manifest->varyings;
    port->place = port == varyings->data ? 0 : port[-1].place + components_of(port - 1);
    unsigned most = sel->s->gpu->most_fragment_components;
    if (port->place + components_of(port) > most)
        a6xx_refuse(sel, util_format(sel->s->arena,
                                     "room for over %u components of fragment inputs", most));
    check_distances(sel, varyings);
}

/* Reads the instruction's lanes from the varying storage. `ij` is NULL for a flat one. */
static void read_varying(a6xx_selector *sel, const lower_inst *inst, a6xx_meaning meaning,
                         const a6xx_operand *ij)
{
    a6xx_shader *s = sel->s;
    a6xx_port *port = find_port(s, &s->manifest->varyings, meaning, inst->io.location);
    if (!port->mask)
        place_varying(sel, port);
    port->is_flat = !ij;
    port->type = ij ? A6XX_F32 : A6XX_U32;
    s->holds_varyings |= s->core.cursor->index != A6XX_MAIN_BLOCK || sel->kills;
    for (unsigned lane = 0; lane < inst->lanes; lane++) {
        if (!(inst->read_mask >> lane & 1))
            continue;
        port->mask |= 1u << (inst->io.component + lane);
        a6xx_operand place = a6xx_immediate(port->place + inst->io.component + lane, false);
        const a6xx_operand srcs[] = {place, ij ? ij[0] : place, ij ? ij[1] : place};
        a6xx_node *node =
            a6xx_vector_node(sel, ij ? A6XX_BARY_F : A6XX_FLAT_B, srcs, 1, ij ? 2 : 1, 0);
        node->reads = A6XX_MEMORY_VARYINGS;
        sel->lanes[inst->index][lane] = a6xx_define(s, node, 1, false);
    }
}

static void interpolate(a6xx_selector *sel, const lower_inst *inst, a6xx_meaning meaning,
                        bool linear)
{
    bool is_moved = inst->num_srcs && inst->src[0].def;
    a6xx_meaning source = (linear ? A6XX_MEANS_IJ_LINEAR_PIXEL : A6XX_MEANS_IJ_PIXEL) +
                          (is_moved ? LOWER_AT_CENTER : inst->io.sampling);
    a6xx_operand ij[2] = {a6xx_system_value(sel, source)};
    ij[1] = scalar_lane(ij[0], 1);
    if (is_moved)
        move_barycentrics(sel, inst, linear, ij);
    read_varying(sel, inst, meaning, ij);
}

void a6xx_select_input(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_shader *s = sel->s;
    const lower_varying *varying = &s->source->inputs.data[inst->io.varying];
    uint32_t location = inst->io.location;
    if (s->source->stage == LOWER_VERTEX) {
        if (location >= MOST_ATTRIBUTES)
            a6xx_refuse(sel, "vertex attributes past location 31");
        if (sel->attributes[location].kind == A6XX_NONE) {
            a6xx_port port = {
                .location = location, .mask = 15, .type = a6xx_type_for(varying->type, false)};
            sel->attributes[location] = new_input(s, port);
        }
        a6xx_set_results(sel, inst, scalar_lane(sel->attributes[location], inst->io.component),
                         inst->lanes);
    } else if (varying->is_flat || varying->type != LOWER_TYPE_FLOAT) {
        read_varying(sel, inst, A6XX_MEANS_LOCATION, NULL);
    } else {
        interpolate(sel, inst, A6XX_MEANS_LOCATION, varying->no_perspective);
    }
    for (unsigned lane = 0; lane < inst->lanes && inst->bits < 32; lane++) {
        a6xx_operand *value = &sel->lanes[inst->index][lane];
        if (inst->read_mask >> lane & 1)
            *value = a6xx_convert(s, a6xx_type_for(varying->type, false),
                                  a6xx_type_for(varying->type, true), *value);
    }
}

static a6xx_operand sum_of(a6xx_selector *sel, a6xx_meaning a, a6xx_meaning b, unsigned component)
{
    a6xx_operand first = scalar_lane(a6xx_system_value(sel, a), component);
    return a6xx_shared_alu(sel, A6XX_ADD_U, first,
                           scalar_lane(a6xx_system_value(sel, b), component));
}

static a6xx_operand is_zero(a6xx_selector *sel, a6xx_operand value)
{
    return a6xx_compare(sel->s, A6XX_CMPS_S, A6XX_EQ, value, a6xx_immediate(0, a6xx_is_half(value)),
                        true);
}

static a6xx_operand sample_id(a6xx_selector *sel)
{
    return a6xx_widen(sel, a6xx_system_value(sel, A6XX_MEANS_SAMPLE_ID), LOWER_TYPE_UINT);
}

/* The hardware has a shading rate's width in the low two bits, and Vulkan its height
 * (ir3_nir_lower_shading_rate.c). */
static a6xx_operand transposed_rate(a6xx_selector *sel, a6xx_operand rate)
{
    a6xx_operand differs =
        a6xx_shared_alu(sel, A6XX_XOR_B, rate, a6xx_with_constant(sel, A6XX_SHR_B, rate, 2));
    differs = a6xx_with_constant(sel, A6XX_AND_B, differs, 3);
    differs = a6xx_alu(sel->s, A6XX_SHLG, a6xx_immediate(2, false), differs, differs);
    return a6xx_shared_alu(sel, A6XX_XOR_B, rate, differs);
}

static a6xx_operand fiber_id(a6xx_selector *sel)
{
    a6xx_node *node = a6xx_vector_node(sel, A6XX_GETFIBERID, NULL, 0, 0, 0);
    a6xx_inst_of(node)->type = A6XX_U32;
    node->is_pinned = true;
    return a6xx_define(sel->s, node, 1, false);
}

static a6xx_operand builtin_lane(a6xx_selector *sel, uint32_t builtin, unsigned component)
{
    a6xx_operand value;
    switch (builtin) {
    case SPV_BuiltIn_InstanceIndex:
        return sel->s->gpu->instance_has_base
                   ? a6xx_system_value(sel, A6XX_MEANS_INSTANCE_ID)
                   : sum_of(sel, A6XX_MEANS_INSTANCE_ID, A6XX_MEANS_BASE_INSTANCE, 0);
    case SPV_BuiltIn_ShadingRateKHR:
        return transposed_rate(sel, a6xx_system_value(sel, meaning_of(sel, builtin)));
    case SPV_BuiltIn_SubgroupLocalInvocationId: return fiber_id(sel);
    case SPV_BuiltIn_WorkgroupId:
        return sum_of(sel, A6XX_MEANS_WORKGROUP_ID, A6XX_MEANS_BASE_WORKGROUP, component);
    case SPV_BuiltIn_FrontFacing: return is_zero(sel, a6xx_system_value(sel, A6XX_MEANS_FACE));
    case SPV_BuiltIn_HelperInvocation:
        return is_zero(sel, a6xx_system_value(sel, A6XX_MEANS_SAMPLE_MASK));
    case SPV_BuiltIn_SampleId: return sample_id(sel);
    case SPV_BuiltIn_DeviceIndex: return a6xx_immediate(0, false);
    case SPV_BuiltIn_SamplePosition:
        value = scalar_lane(sample_offset(sel, sample_id(sel)), component);
        return a6xx_shared_alu(sel, A6XX_ADD_F, value, a6xx_immediate(util_bits_of(0.5f), false));
    case SPV_BuiltIn_FragCoord:
        value = scalar_lane(a6xx_system_value(sel, A6XX_MEANS_FRAG_COORD), component);
        if (component >= 2)
            return value;
        /* x and y arrive in sixteenths of a pixel. */
        value = a6xx_shared_convert(sel, A6XX_U32, A6XX_F32, value);
        return a6xx_shared_alu(sel, A6XX_MUL_F, value,
                               a6xx_immediate(util_bits_of(0.0625f), false));
    default: return scalar_lane(a6xx_system_value(sel, meaning_of(sel, builtin)), component);
    }
}

void a6xx_select_builtin(a6xx_selector *sel, const lower_inst *inst)
{
    uint32_t builtin = inst->io.builtin;
    if (builtin == SPV_BuiltIn_PointCoord || builtin == SPV_BuiltIn_ClipDistance ||
        builtin == SPV_BuiltIn_CullDistance) {
        interpolate(sel, inst, meaning_of(sel, builtin), false);
    } else if (sel->s->source->stage == LOWER_FRAGMENT &&
               (builtin == SPV_BuiltIn_PrimitiveId || builtin == SPV_BuiltIn_Layer ||
                builtin == SPV_BuiltIn_ViewportIndex || builtin == SPV_BuiltIn_ViewIndex)) {
        read_varying(sel, inst, meaning_of(sel, builtin), NULL);
    } else {
        for (unsigned lane = 0; lane < inst->lanes; lane++) {
            if (inst->read_mask >> lane & 1)
                sel->lanes[inst->index][lane] =
                    builtin_lane(sel, builtin, inst->io.component + lane);
        }
    }
}

static _Noreturn void refuse_outputs(const a6xx_selector *sel)
{
    a6xx_refuse(sel, "room for over 128 components of outputs, the built-in ones included");
}

void a6xx_select_output(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_shader *s = sel->s;
    const lower_varying *varying = &s->source->outputs.data[inst->io.varying];
    bool is_colour = s->source->stage == LOWER_FRAGMENT && varying->builtin == LOWER_NONE;
    if (is_colour && inst->io.location >= MOST_COLOUR_TARGETS)
        a6xx_refuse(sel, "colour outputs past location 7");
    if (varying->blend_index && inst->io.location)
        a6xx_refuse(sel, "dual-source blending past location 0");
    a6xx_meaning meaning =
        varying->blend_index ? A6XX_MEANS_SECOND_SOURCE : meaning_of(sel, varying->builtin);
    for (unsigned lane = 0; lane < inst->src[0].lanes; lane++) {
        a6xx_operand value = a6xx_lane_source(sel, inst->src[0], lane);
        if (value.kind == A6XX_NONE || !(varying->mask >> lane & 1))
            continue;
        if (meaning == A6XX_MEANS_PRIMITIVE_RATE)
            value = transposed_rate(sel, value);
        a6xx_port *port = find_port(s, &s->manifest->outputs, meaning, inst->io.location);
        if (s->manifest->outputs.count > MOST_VERTEX_COMPONENTS)
            refuse_outputs(sel);
        while (sel->outputs.count < 4 * s->manifest->outputs.count)
            UTIL_PUSH(s->arena, sel->outputs, A6XX_NOTHING);
        /* Only a colour can leave from half registers, and only if all of it does. */
        bool half =
            is_colour && a6xx_is_half(value) && (!port->mask || a6xx_type_is_half(port->type));
        a6xx_operand *lanes = &sel->outputs.data[port->place];
        port->type = a6xx_type_for(varying->type, half);
        port->mask |= 1u << (inst->io.component + lane);
        lanes[inst->io.component + lane] = value;
        for (unsigned i = 0; i < 4 && !half; i++)
            lanes[i] = a6xx_widen(sel, lanes[i], varying->type);
    }
}

a6xx_node *a6xx_select_end(a6xx_selector *sel)
{
    const a6xx_ports *ports = &sel->s->manifest->outputs;
    unsigned count = 0;
    for (uint32_t i = 0; i < ports->count; i++) {
        for (unsigned lane = 0; lane < a6xx_lanes_of(ports->data[i].mask); lane++)
            sel->outputs.data[count++] = sel->outputs.data[4 * i + lane];
    }
    if (count > MOST_VERTEX_COMPONENTS)
        refuse_outputs(sel);
    check_distances(sel, ports);
    return a6xx_new_node(sel->s, A6XX_END, count, sel->outputs.data);
}
