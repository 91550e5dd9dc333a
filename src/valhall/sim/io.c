/* What the hardware and the driver do around a shader, as the manifest tells them to. */
#include "valhall/sim/simulator.h"

#include "util/bitset.h"

#include <math.h>

#define BLEND_DESCRIPTOR 0xb1e0d000u
#define RECIPROCAL_LIMIT 32768 /* of w (nir_lower_viewport_transform.c) */

void valhall_pack(const valhall_machine *m, unsigned format, const uint32_t *values, unsigned count,
                  uint32_t *result)
{
    valhall_require(m, m->inst->dst_count == (format % 2 ? (count + 1) / 2 : count),
                    "the wrong number of registers");
    for (size_t i = 0, size = format % 2 ? 2 : 4; i < count; i++) {
        uint32_t bits = format == VALHALL_F16 ? util_single_to_half(values[i], false) : values[i];
        memcpy((char *)result + i * size, &bits, size);
    }
}

uint32_t valhall_unpack(unsigned format, const void *words, unsigned index)
{
    size_t size = format % 2 ? 2 : 4;
    uint32_t bits = 0;
    memcpy(&bits, (const char *)words + index * size, size);
    return format == VALHALL_F16   ? util_half_to_single((uint16_t)bits)
           : format == VALHALL_S16 ? (uint32_t)util_sign_extend(bits, 16)
                                   : bits;
}

static uint32_t builtin(const valhall_machine *m, uint32_t invocation, uint32_t which,
                        uint32_t component)
{
    return interp_builtin(m->run, invocation, which, component % 4);
}

/* An offset blurs small positions, so the first vertices get none. */
static float viewport(unsigned meaning, uint32_t invocation, unsigned axis)
{
    static const float scale[3] = {64, -32, 0.5f}, offset[3] = {16, 8, 0.25f};
    return meaning == VALHALL_MEANS_VIEWPORT_SCALE ? scale[axis % 3]
           : invocation                            ? offset[axis % 3]
                                                   : 0;
}

static uint32_t uniform_word(valhall_machine *m, uint32_t first, const valhall_uniform *u)
{
    unsigned shift = 32 * (u->value % 2);
    switch (u->meaning) {
    case VALHALL_MEANS_IMMEDIATE: return u->value;
    case VALHALL_MEANS_PUSH_CONSTANT:
    case VALHALL_MEANS_BLOCK: {
        interp_address start = u->meaning == VALHALL_MEANS_BLOCK
                                   ? valhall_resolve(m, u->handle, VALHALL_BUFFERS)
                                   : INTERP_PUSH_CONSTANTS;
        return (uint32_t)interp_load(m->run, start + u->value, 4);
    }
    case VALHALL_MEANS_PUSH_ADDRESS: return (uint32_t)(INTERP_PUSH_CONSTANTS >> shift);
    case VALHALL_MEANS_CONSTANT_ADDRESS: return VALHALL_REGION(VALHALL_IN_CONSTANTS) >> shift;
    case VALHALL_MEANS_UNIFORM_ADDRESS: return VALHALL_REGION(VALHALL_IN_UNIFORMS) >> shift;
    case VALHALL_MEANS_BLEND: return BLEND_DESCRIPTOR + u->value;
    case VALHALL_MEANS_VIEWPORT_SCALE:
    case VALHALL_MEANS_VIEWPORT_OFFSET: return util_bits_of(viewport(u->meaning, first, u->value));
    case VALHALL_MEANS_NUM_WORKGROUPS: return builtin(m, 0, SPV_BuiltIn_NumWorkgroups, u->value);
    case VALHALL_MEANS_WORKGROUP_SIZE: return builtin(m, 0, SPV_BuiltIn_WorkgroupSize, u->value);
    case VALHALL_MEANS_BASE_WORKGROUP:
        return builtin(m, first, SPV_BuiltIn_WorkgroupId, u->value) / 2;
    case VALHALL_MEANS_FIRST_VERTEX: return builtin(m, 0, SPV_BuiltIn_BaseVertex, 0);
    case VALHALL_MEANS_BASE_INSTANCE: return builtin(m, 0, SPV_BuiltIn_BaseInstance, 0);
    case VALHALL_MEANS_VIEW_INDEX: return builtin(m, 0, SPV_BuiltIn_ViewIndex, 0);
    case VALHALL_MEANS_NO_PERSPECTIVE: return m->no_perspective;
    default: return VALHALL_GARBAGE;
    }
}

void valhall_fill_uniforms(valhall_machine *m, uint32_t first_invocation)
{
    m->first_invocation = first_invocation;
    for (uint32_t i = 0; i < m->manifest->uniforms.count; i++)
        m->uniforms[i] = uniform_word(m, first_invocation, &m->manifest->uniforms.data[i]);
}

static uint32_t instance_of(const valhall_machine *m, uint32_t n)
{
    return builtin(m, n, SPV_BuiltIn_InstanceIndex, 0) - builtin(m, n, SPV_BuiltIn_BaseInstance, 0);
}

/* Under multiview the layer is the view. The environment has both, so the manifest chooses. */
static uint32_t layer_of(const valhall_machine *m, uint32_t n)
{
    return builtin(m, n, m->manifest->multiview ? SPV_BuiltIn_ViewIndex : SPV_BuiltIn_Layer, 0);
}

/* r55 to r62. Workgroups count from a base, which is half of the first one's number here. */
static void preload(const valhall_machine *m, uint32_t n, uint32_t *reg)
{
    if (m->manifest->stage == LOWER_VERTEX) {
        reg[VALHALL_OUTPUT_ID] = 8 * n;
        reg[VALHALL_VERTEX_ID] = builtin(m, n, SPV_BuiltIn_VertexIndex, 0);
        reg[VALHALL_INSTANCE_ID] = instance_of(m, n);
        reg[VALHALL_DRAW_ID] = builtin(m, n, SPV_BuiltIn_DrawIndex, 0);
    } else if (m->manifest->stage == LOWER_FRAGMENT) {
        reg[VALHALL_PRIMITIVE_ID] = builtin(m, n, SPV_BuiltIn_PrimitiveId, 0);
        reg[VALHALL_FACING] = !builtin(m, n, SPV_BuiltIn_FrontFacing, 0);
        reg[VALHALL_PIXEL] = (uint32_t)util_float_of(builtin(m, n, SPV_BuiltIn_FragCoord, 0)) |
                             (uint32_t)util_float_of(builtin(m, n, SPV_BuiltIn_FragCoord, 1)) << 16;
        reg[VALHALL_COVERAGE] = UINT32_MAX; /* so that all of a mask that is written shows */
        reg[VALHALL_SAMPLE_INFO] = builtin(m, n, SPV_BuiltIn_SampleMask, 0) | 0xff000000;
        reg[VALHALL_LAYER] = layer_of(m, n) | VALHALL_GARBAGE << 8;
    }
    for (uint32_t axis = 0; m->manifest->stage == LOWER_COMPUTE && axis < 3; axis++) {
        uint32_t group = builtin(m, n, SPV_BuiltIn_WorkgroupId, axis);
        uint16_t local = (uint16_t)builtin(m, n, SPV_BuiltIn_LocalInvocationId, axis);
        memcpy((char *)&reg[VALHALL_LOCAL_ID] + sizeof local * axis, &local, sizeof local);
        reg[VALHALL_WORKGROUP_ID + axis] = group -= group / 2;
        reg[VALHALL_GLOBAL_ID + axis] = group * interp_launch_of(m->run)->local_size[axis] + local;
    }
}

void valhall_start_thread(const valhall_machine *m, valhall_thread *t)
{
    const valhall_manifest *manifest = m->manifest;
    uint32_t wanted = m->is_varying_program ? manifest->varying_preloads : manifest->preloads;
    memset(t->reg, 0xd7, sizeof t->reg);
    preload(m, t->invocation, t->reg);
    for (unsigned i = 0; i < 16; i++)
        t->reg[48 + i] = wanted >> i & 1 ? t->reg[48 + i] : VALHALL_GARBAGE;
    t->storage = UTIL_NEW(interp_arena(m->run), uint8_t, manifest->private_bytes);
    if (manifest->stage == LOWER_VERTEX) {
        size_t size = UTIL_MAX(manifest->varying_bytes, 16);
        t->record = memset(util_alloc(interp_arena(m->run), size), 0xd7, size);
        memset(t->extras, 0xd7, sizeof t->extras);
    }
}

/* The sum of the ports at an index of table 0, as they may share a location's components. */
static void read_input(const valhall_machine *m, uint32_t n, uint32_t handle, bool interpolates,
                       uint32_t values[4])
{
    bool is_known = false;
    for (uint32_t i = 0; i < m->manifest->inputs.count; i++) {
        const valhall_port *port = &m->manifest->inputs.data[i];
        is_known |= port->place == handle;
        for (uint32_t c = 0; port->place == handle && c < 4; c++) {
            if (!(port->mask >> c & 1))
                continue;
            values[c] = port->builtin == LOWER_NONE
                            ? interp_input(m->run, n, port->location, c)
                            : interp_builtin(m->run, n, port->builtin, port->location + c);
            /* The vertex stage has multiplied it by w, which the shader must undo. */
            if (port->no_perspective && interpolates)
                values[c] = util_bits_of(util_float_of(values[c]) /
                                         util_float_of(builtin(m, n, SPV_BuiltIn_FragCoord, 3)));
            valhall_require(m, m->manifest->stage == LOWER_VERTEX || port->is_flat != interpolates,
                            "a flat varying is interpolated, or a smooth one is not");
        }
    }
    valhall_require(m, is_known, "an input that the manifest does not list");
}

/* The environment's varyings are interpolated already, so an offset follows the quad's slopes. */
static void move_to_offset(const valhall_machine *m, const valhall_thread *t, uint32_t handle,
                           uint32_t values[4])
{
    uint32_t corners[3][4] = {{0}};
    for (uint32_t i = 0; i < 3; i++)
        read_input(m, (t->invocation & ~3u) + i, handle, true, corners[i]);
    for (unsigned axis = 0; axis < 2; axis++) {
        float distance = (float)util_sign_extend(valhall_source(m, t, 0) >> 16 * axis, 16) / 256;
        distance -= 0.5f;
        for (unsigned c = 0; c < 4 && distance != 0; c++) {
            float slope = util_float_of(corners[1 + axis][c]) - util_float_of(corners[0][c]);
            values[c] = util_bits_of(util_float_of(values[c]) + slope * distance);
        }
    }
}

static void load_input(const valhall_machine *m, const valhall_thread *t, uint32_t *result)
{
    unsigned op = m->inst->op, sources = valhall_opcodes[op].num_sources;
    bool is_attribute = op == VALHALL_LD_ATTR || op == VALHALL_LD_ATTR_IMM;
    bool interpolates = valhall_has_field(op, VALHALL_FIELD_SAMPLE);
    uint32_t values[4] = {VALHALL_GARBAGE, VALHALL_GARBAGE, VALHALL_GARBAGE, VALHALL_GARBAGE};
    uint32_t n = t->invocation,
             handle = valhall_make_handle(VALHALL_FIELD(m, TABLE), VALHALL_FIELD(m, INDEX));
    if (op == VALHALL_LD_ATTR_IMM)
        handle = valhall_make_handle(VALHALL_FIELD(m, SHORT_TABLE), VALHALL_FIELD(m, SHORT_INDEX));
    else if (op == VALHALL_LD_ATTR || op == VALHALL_LD_VAR || op == VALHALL_LD_VAR_FLAT)
        handle = (uint32_t)valhall_source(m, t, sources - 1);
    valhall_require(m, m->manifest->stage == (is_attribute ? LOWER_VERTEX : LOWER_FRAGMENT),
                    "an input of another stage");
    if (is_attribute)
        valhall_require(m,
                        (uint32_t)valhall_source(m, t, 0) ==
                                builtin(m, n, SPV_BuiltIn_VertexIndex, 0) &&
                            (uint32_t)valhall_source(m, t, 1) == instance_of(m, n),
                        "the attribute of another vertex");
    unsigned where = interpolates ? VALHALL_FIELD(m, SAMPLE) : VALHALL_AT_CENTER;
    if (op == VALHALL_LD_VAR_SPECIAL) {
        unsigned index = VALHALL_FIELD(m, SPECIAL_INDEX);
        for (uint32_t c = 0; c < 2; c++)
            values[c] = index < VALHALL_FRAG_W ? builtin(m, n, SPV_BuiltIn_PointCoord, index + c)
                                               : builtin(m, n, SPV_BuiltIn_FragCoord, 5 - index);
    } else {
        read_input(m, n, handle, interpolates, values);
        if (where == VALHALL_AT_EXPLICIT)
            move_to_offset(m, t, handle, values);
    }
    valhall_pack(m, VALHALL_FIELD(m, FORMAT), values, VALHALL_FIELD(m, VECTOR) + 1, result);
}

/* A blend shader takes the colours in r0 to r7 and the coverage in r60, and overwrites r0 to r15
 * and r48 (bi_ra.c). The simulator's blending is fixed-function, so it skips the call. */
static void blend(const valhall_machine *m, valhall_thread *t)
{
    uint32_t target = ((uint32_t)valhall_source(m, t, 0) - BLEND_DESCRIPTOR) / 2, known = 0;
    unsigned format = VALHALL_FIELD(m, FORMAT);
    valhall_require(m, t->waited >> 7, "missing wait for the tile buffer");
    valhall_require(m, t->is_tested && (uint32_t)valhall_source(m, t, 1) == t->coverage,
                    "the coverage does not come from ATEST");
    valhall_require(m, !m->inst->staging && m->inst->src[1].index == VALHALL_COVERAGE,
                    "a blend shader would not find its arguments");
    for (uint32_t i = 0; i < m->manifest->outputs.count; i++) {
        const valhall_port *port = &m->manifest->outputs.data[i];
        if (port->place != target || port->builtin != LOWER_NONE)
            continue;
        known++;
        for (uint32_t c = 0; c < 4 && !t->is_discarded; c++) {
            uint32_t word = valhall_unpack(format, &t->reg[port->is_second_source ? 4 : 0], c);
            if (port->mask >> c & 1)
                interp_output(m->run, t->invocation,
                              port->location + port->is_second_source * INTERP_SECOND_SOURCE, c,
                              word);
        }
    }
    valhall_require(m, known, "a render target that the manifest does not list");
    for (unsigned i = 0; i < 16; i++)
        t->reg[i] = t->reg[48] = VALHALL_GARBAGE;
    t->pc += VALHALL_FIELD(m, TARGET);
}

static void test_fragment(const valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    const valhall_manifest *manifest = m->manifest;
    bool is_first = m->inst->op == VALHALL_ATEST;
    uint32_t coverage = (uint32_t)valhall_source(m, t, is_first ? 0 : 2);
    uint32_t outputs[] = {SPV_BuiltIn_FragDepth, SPV_BuiltIn_FragStencilRefEXT};
    bool is_written[] = {VALHALL_FIELD(m, DEPTH), VALHALL_FIELD(m, STENCIL)};
    valhall_require(m, t->waited >> 6 & 1 && !t->busy, "missing wait before a fragment's tests");
    if (is_first) {
        valhall_require(m, valhall_waits(m->inst->flow) & 1 || m->inst->flow == VALHALL_END,
                        "missing wait for ATEST");
        valhall_require(m, m->inst->src[0].kind || m->inst->src[0].index == VALHALL_COVERAGE,
                        "ATEST needs its coverage in r60");
        valhall_require(m, manifest->writes_coverage || coverage == UINT32_MAX,
                        "coverage that the manifest does not announce");
        if (manifest->writes_coverage && !t->is_discarded)
            interp_builtin_output(m->run, t->invocation, SPV_BuiltIn_SampleMask, 0, coverage);
    } else {
        valhall_require(m, t->is_tested && coverage == t->coverage,
                        "the coverage does not come from ATEST");
        valhall_require(m, !VALHALL_FIELD(m, SLOT), "ZS_EMIT needs slot 0");
        valhall_require(m, !manifest->early_fragment_tests, "ZS_EMIT after early tests");
        valhall_require(
            m, is_written[0] == manifest->writes_depth && is_written[1] == manifest->writes_stencil,
            "depth or stencil that the manifest does not announce");
        for (unsigned i = 0; i < 2; i++) {
            if (is_written[i] && !t->is_discarded)
                interp_builtin_output(m->run, t->invocation, outputs[i], 0,
                                      (uint32_t)valhall_source(m, t, i));
        }
    }
    t->is_tested = true;
    result[0] = t->coverage = 0xa7e50000 + m->pc;
}

void valhall_run_io(const valhall_machine *m, valhall_thread *t, uint32_t *result)
{
    switch (m->inst->op) {
    case VALHALL_ATEST:
    case VALHALL_ZS_EMIT: test_fragment(m, t, result); break;
    case VALHALL_BLEND: blend(m, t); break;
    case VALHALL_LD_TILE: valhall_stop(m, INTERP_STOP_UNSUPPORTED, "a read of the tile buffer");
    default: load_input(m, t, result); break;
    }
}

static void report_between(const valhall_machine *m, const valhall_thread *t, uint32_t which,
                           unsigned component, double low, double high)
{
    bool is_known = !isnan(low) && !isnan(high);
    interp_builtin_output_between(m->run, t->invocation, which, component,
                                  is_known ? nextafterf((float)low, -INFINITY) : -INFINITY,
                                  is_known ? nextafterf((float)high, INFINITY) : INFINITY);
}

static double float_at(unsigned format, const uint8_t *bytes, unsigned index)
{
    return util_float_of(valhall_unpack(format, bytes, index));
}

/* Undoes the division and the viewport, within what their rounding and the clamp on 1 / w hide. */
static void report_position(const valhall_machine *m, const valhall_thread *t, unsigned axis)
{
    double w = 1 / float_at(VALHALL_F32, t->record, 3),
           stored = float_at(VALHALL_F32, t->record, axis);
    double offset = viewport(VALHALL_MEANS_VIEWPORT_OFFSET, m->first_invocation, axis);
    double factor = w / viewport(VALHALL_MEANS_VIEWPORT_SCALE, 0, axis);
    double value = axis < 3 ? (stored - offset) * factor : w;
    double error = axis < 3
                       ? ((fabs(stored) + offset) * 0x1p-21 + 0x1p-140) * fabs(factor) + 0x1p-140
                       : fabs(w) * (fabs(w) > 0x1p120 ? 0.5 : 0x1p-21);
    if (axis == 3 && fabs(stored) == RECIPROCAL_LIMIT)
        error = stored < 0 ? INFINITY : w * 1.001;
    error = isfinite((float)value) && isfinite((float)error) ? error : NAN;
    report_between(m, t, SPV_BuiltIn_Position, axis, value - error, value + error);
}

void valhall_report_vertex(const valhall_machine *m, const valhall_thread *t)
{
    if (!m->is_varying_program && m->manifest->writes_point_size) {
        double size = float_at(VALHALL_F16, t->extras, 0); /* which the shader keeps from 1 up */
        report_between(m, t, SPV_BuiltIn_PointSize, 0,
                       size == 1 ? NAN : fmin(size, 65504) * (1 - 0x1p-10), size * (1 + 0x1p-10));
    }
    if (!m->is_varying_program && m->manifest->writes_layer)
        interp_builtin_output(m->run, t->invocation, SPV_BuiltIn_Layer, 0, t->extras[2]);
    for (unsigned axis = 0; !m->is_varying_program && m->length && axis < 4; axis++)
        report_position(m, t, axis);
    for (uint32_t i = 0; m->is_varying_program && i < m->manifest->outputs.count; i++) {
        const valhall_port *port = &m->manifest->outputs.data[i];
        for (uint32_t c = 0; c < 4; c++) {
            if (!(port->mask >> c & 1))
                continue;
            valhall_require(
                m, port->place + (c + 1) * (port->format % 2 ? 2 : 4) <= m->manifest->varying_bytes,
                "the manifest has a varying outside the vertex's record");
            uint32_t word = valhall_unpack(port->format, t->record + port->place, c);
            if (port->builtin == LOWER_NONE)
                interp_output(m->run, t->invocation, port->location, c, word);
            else
                interp_builtin_output(m->run, t->invocation, port->builtin, port->location + c,
                                      word);
        }
    }
}

static bool is_smooth(const valhall_port *port)
{
    return port->builtin == LOWER_NONE && !port->is_flat && port->location < 32 &&
           (port->format == VALHALL_F32 || port->format == VALHALL_F16);
}

uint32_t valhall_smooth_outputs(const valhall_manifest *manifest)
{
    uint32_t locations = 0;
    for (uint32_t i = 0; i < manifest->outputs.count; i++) {
        const valhall_port *port = &manifest->outputs.data[i];
        locations |= is_smooth(port) ? 1u << port->location : 0;
    }
    return locations;
}

/* Each must be the plain value times w, as far as that is well within the range of 16 bits. */
void valhall_check_no_perspective(const valhall_machine *m, const valhall_thread *t,
                                  const uint8_t *position, const uint8_t *plain)
{
    double w = 1 / float_at(VALHALL_F32, position, 3);
    for (uint32_t i = 0; i < m->manifest->outputs.count; i++) {
        const valhall_port *port = &m->manifest->outputs.data[i];
        for (unsigned c = 0; c < 4 && is_smooth(port) && fabs(w) > 0.01 && fabs(w) < 100; c++) {
            double value = port->mask >> c & 1 ? float_at(port->format, plain + port->place, c) : 0;
            if (fabs(value) > 0.01 && fabs(value) < 100 &&
                !(fabs(float_at(port->format, t->record + port->place, c) / (value * w) - 1) <
                  0.02))
                valhall_stop(m, INTERP_STOP_ASTRAY, "a varying without perspective lacks its w");
        }
    }
}
