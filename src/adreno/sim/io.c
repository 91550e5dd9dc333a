/* What the hardware and the driver do around a shader, as the manifest tells them to. */
#include "adreno/sim/simulator.h"

/* The environment's varyings are interpolated already. So a pixel's barycentrics are its place in
 * the quad, and bary.f follows the quad's slopes as far as it is given others. */
static float barycentric(uint32_t invocation, unsigned axis)
{
    return (axis ? 0.625f : 0.25f) + (float)(invocation >> axis & 1);
}

static uint32_t builtin(const a6xx_machine *m, uint32_t invocation, a6xx_meaning meaning,
                        uint32_t component)
{
    if (a6xx_meaning_builtins[meaning] == A6XX_NO_BUILTIN)
        a6xx_fault(m, INTERP_STOP_FAULT, "the manifest has a meaning where it makes no sense");
    return interp_builtin(m->run, invocation, a6xx_meaning_builtins[meaning], component);
}

static uint32_t uploaded_word(const a6xx_machine *m, a6xx_meaning meaning, uint32_t word)
{
    const a6xx_words *data = &m->manifest->constant_data;
    switch (meaning) {
    case A6XX_MEANS_PUSH_CONSTANTS:
        return (uint32_t)interp_load(m->run, INTERP_PUSH_CONSTANTS + 4 * (uint64_t)word, 4);
    case A6XX_MEANS_CONSTANT_DATA: return word < data->count ? data->data[word] : 0;
    case A6XX_MEANS_BASE_WORKGROUP: return 0;
    default: return builtin(m, 0, meaning, word);
    }
}

void a6xx_upload_constants(a6xx_machine *m)
{
    const a6xx_manifest *manifest = m->manifest;
    for (uint32_t i = 0; i < manifest->uploads.count; i++) {
        const a6xx_upload *upload = &manifest->uploads.data[i];
        if (m->gpu->loads_own_constants &&
            (upload->meaning < A6XX_MEANS_BASE_VERTEX || upload->meaning > A6XX_MEANS_DRAW_ID))
            a6xx_fault(m, INTERP_STOP_FAULT, "this GPU's driver uploads only a draw's parameters");
        for (uint32_t word = 0; word < upload->words; word++)
            a6xx_set_constant(m, upload->place + word,
                              uploaded_word(m, upload->meaning, upload->first_word + word));
    }
    for (uint32_t i = 0; i < manifest->immediates.count; i++)
        a6xx_set_constant(m, manifest->immediates_place + i, manifest->immediates.data[i]);
}

uint32_t a6xx_driver_word(const a6xx_machine *m, uint32_t slot, uint32_t word)
{
    const a6xx_manifest *manifest = m->manifest;
    if (!m->gpu->loads_own_constants || !manifest->parameters.count ||
        slot != manifest->parameters_slot) {
        if (m->gpu->loads_own_constants && slot != manifest->constant_data_slot)
            a6xx_fault(m, INTERP_STOP_FAULT, "a buffer that the manifest does not list");
        return uploaded_word(m, A6XX_MEANS_CONSTANT_DATA, word);
    }
    for (uint32_t i = 0; i < manifest->parameters.count; i++) {
        const a6xx_upload *parameter = &manifest->parameters.data[i];
        if (word - parameter->place < parameter->words)
            return uploaded_word(m, parameter->meaning,
                                 parameter->first_word + word - parameter->place);
    }
    return 0xdeadbeef;
}

/* The hardware has a shading rate's width in the low bits, and Vulkan its height
 * (ir3_nir_lower_shading_rate.c). */
static uint32_t transposed(uint32_t rate)
{
    return (rate & ~15u) | (rate & 3) << 2 | (rate >> 2 & 3);
}

static uint32_t port_word(const a6xx_machine *m, uint32_t invocation, const a6xx_port *port,
                          uint32_t component)
{
    a6xx_meaning meaning = port->meaning;
    if (meaning == A6XX_MEANS_LOCATION)
        return interp_input(m->run, invocation, port->location, component);
    if (meaning >= A6XX_MEANS_IJ_PIXEL && meaning <= A6XX_MEANS_CENTER_RHW)
        return util_bits_of(meaning == A6XX_MEANS_CENTER_RHW ? 1
                                                             : barycentric(invocation, component));
    uint32_t word = builtin(m, invocation, meaning, port->location + component);
    switch (meaning) {
    case A6XX_MEANS_FACE: return word ? 0 : UINT32_MAX;
    case A6XX_MEANS_INSTANCE_ID:
        return word - (m->gpu->instance_has_base
                           ? 0
                           : builtin(m, invocation, A6XX_MEANS_BASE_INSTANCE, 0));
    case A6XX_MEANS_SHADING_RATE: return transposed(word);
    case A6XX_MEANS_FRAG_COORD: return component < 2 ? (uint32_t)(util_float_of(word) * 16) : word;
    default: return word;
    }
}

uint32_t a6xx_read_varying(const a6xx_machine *m, uint32_t invocation, uint32_t place)
{
    for (uint32_t i = 0; i < m->manifest->varyings.count; i++) {
        const a6xx_port *port = &m->manifest->varyings.data[i];
        if (place - port->place < 4 && (port->mask >> (place - port->place) & 1))
            return port_word(m, invocation, port, place - port->place);
    }
    a6xx_fault(m, INTERP_STOP_FAULT, "a varying that the manifest does not list");
}

uint32_t a6xx_interpolate(const a6xx_machine *m, uint32_t invocation, uint32_t place,
                          const uint32_t *ij)
{
    uint32_t word = a6xx_read_varying(m, invocation, place), quad = invocation & ~3u;
    for (unsigned axis = 0; axis < 2; axis++) {
        float distance = util_float_of(ij[axis]) - barycentric(invocation, axis);
        if (distance == 0)
            continue;
        float slope = util_float_of(a6xx_read_varying(m, quad + 1 + axis, place)) -
                      util_float_of(a6xx_read_varying(m, quad, place));
        word = util_bits_of(util_float_of(word) + slope * distance);
    }
    return word;
}

void a6xx_start_fiber(const a6xx_machine *m, a6xx_fiber *f)
{
    const a6xx_manifest *manifest = m->manifest;
    for (unsigned i = 0; i < a6xx_num_cells(manifest); i++)
        f->cells[i] = (a6xx_cell){.bits = (uint16_t)(0xdead + 77 * i)};
    f->slot = m->gpu->other_delay;
    bool can_prefetch = false;
    for (uint32_t i = 0; i < manifest->inputs.count; i++) {
        const a6xx_port *port = &manifest->inputs.data[i];
        can_prefetch |= !port->place && (port->meaning == A6XX_MEANS_IJ_PIXEL ||
                                         port->meaning == A6XX_MEANS_IJ_LINEAR_PIXEL);
        for (uint32_t lane = 0; lane < 4; lane++) {
            if (port->mask >> lane & 1)
                a6xx_poke(m, f, port->place + lane, a6xx_type_is_half(port->type),
                          port_word(m, f->invocation, port, lane));
        }
    }
    if (manifest->prefetches.count && !can_prefetch)
        a6xx_fault(m, INTERP_STOP_FAULT, "prefetches need the barycentrics in r0.x");
    for (uint32_t i = 0; i < manifest->prefetches.count; i++)
        a6xx_run_prefetch(m, f, &manifest->prefetches.data[i]);
}

static void write_output(const a6xx_machine *m, const a6xx_fiber *f, const a6xx_port *port,
                         uint32_t lane, uint32_t word)
{
    if (port->meaning == A6XX_MEANS_LOCATION)
        interp_output(m->run, f->invocation, port->location, lane, word);
    else if (port->meaning == A6XX_MEANS_SECOND_SOURCE)
        interp_output(m->run, f->invocation, port->location + INTERP_SECOND_SOURCE, lane, word);
    else
        interp_builtin_output(m->run, f->invocation, a6xx_meaning_builtins[port->meaning],
                              port->location + lane,
                              port->meaning == A6XX_MEANS_PRIMITIVE_RATE ? transposed(word) : word);
}

static uint32_t aliased_colour(const a6xx_machine *m, const a6xx_port *port, uint32_t lane)
{
    uint32_t component = 4 * port->location + lane;
    if (port->location >= 8 ||
        !(m->is_colour_aliased[a6xx_type_is_half(port->type)] >> component & 1))
        a6xx_fault(m, INTERP_STOP_FAULT, "a colour lacks the alias that the manifest speaks of");
    return m->aliased_colours[component];
}

void a6xx_finish_fiber(const a6xx_machine *m, a6xx_fiber *f)
{
    f->is_done = true;
    for (uint32_t i = 0; i < m->manifest->outputs.count && !f->is_killed; i++) {
        const a6xx_port *port = &m->manifest->outputs.data[i];
        for (uint32_t lane = 0; lane < 4; lane++) {
            if (!((port->mask | port->aliased) >> lane & 1))
                continue;
            uint32_t bits = port->aliased >> lane & 1
                                ? aliased_colour(m, port, lane)
                                : a6xx_read_register(m, f, port->place + lane,
                                                     a6xx_type_is_half(port->type), 0);
            write_output(m, f, port, lane, a6xx_from_type(port->type, bits));
        }
    }
}
