/* The driver and the fixed-function hardware around a shader: system values, attributes, varyings
 * and the tile buffer. */
#include "midgard/sim/simulator.h"

#include "util/half.h"

#include <math.h>

#define RECIPROCAL_LIMIT 32768

/* An offset blurs small positions, so only every other vertex gets one. */
static float viewport(const sim_thread *thread, midgard_system_kind kind, unsigned axis)
{
    static const float scale[4] = {64, -32, 0.5f}, offset[4] = {16, 8, 0.25f};
    return kind == MIDGARD_VIEWPORT_SCALE ? scale[axis] : thread->invocation % 2 ? offset[axis] : 0;
}

unsigned midgard_sim_image_axes(const interp_image_info *info)
{
    return info->dim == SPV_Dim_3D                                  ? 3
           : info->dim == SPV_Dim_1D || info->dim == SPV_Dim_Buffer ? 1
                                                                    : 2;
}

uint32_t midgard_sim_system_value(const simulator *sim, const sim_thread *thread,
                                  const midgard_entry *entry, unsigned lane)
{
    static const uint32_t builtins[] = {[MIDGARD_BASE_VERTEX] = SPV_BuiltIn_BaseVertex,
                                        [MIDGARD_BASE_INSTANCE] = SPV_BuiltIn_BaseInstance,
                                        [MIDGARD_DRAW_INDEX] = SPV_BuiltIn_DrawIndex,
                                        [MIDGARD_NUM_WORKGROUPS] = SPV_BuiltIn_NumWorkgroups};
    if (entry->kind <= MIDGARD_VIEWPORT_OFFSET)
        return util_bits_of(viewport(thread, entry->kind, lane));
    if (entry->kind <= MIDGARD_NUM_WORKGROUPS) {
        bool exists = lane < (entry->kind == MIDGARD_NUM_WORKGROUPS ? 3u : 1u);
        return exists ? interp_builtin(sim->run, thread->invocation, builtins[entry->kind], lane)
                      : 0;
    }
    if (entry->kind == MIDGARD_CONSTANTS)
        return lane == 1 ? SIM_CONSTANTS_BASE : 0;
    interp_address address = midgard_sim_resource(sim, entry);
    if (entry->kind == MIDGARD_STORAGE_BUFFER)
        return lane < 2 ? (uint32_t)(address >> 32 * lane) : interp_buffer_size(sim->run, address);
    interp_image_info info = interp_image_query(sim->run, address, 0);
    if (entry->kind == MIDGARD_IMAGE_SIZE)
        return lane < midgard_sim_image_axes(&info) ? info.size[lane] : info.layers;
    return entry->kind == MIDGARD_IMAGE_LEVELS ? info.levels : info.samples;
}

static const midgard_slot *slot_at(const simulator *sim, const sim_thread *thread,
                                   const midgard_slots *slots, uint32_t index)
{
    if (index >= slots->count)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT, "uses a slot that the manifest lacks");
    return &slots->data[index];
}

static sim_register read_slot(const simulator *sim, const sim_thread *thread,
                              const midgard_slot *slot)
{
    sim_register value = {{0}};
    for (unsigned i = 0; i < 4; i++) {
        if (slot->mask >> i & 1)
            value.word[i] = slot->builtin == LOWER_NONE
                                ? interp_input(sim->run, thread->invocation, slot->location, i)
                                : interp_builtin(sim->run, thread->invocation, slot->builtin, i);
    }
    value.word[0] = slot->builtin == SPV_BuiltIn_FrontFacing ? -value.word[0] : value.word[0];
    return value;
}

static sim_register load_varying(const simulator *sim, const sim_thread *thread,
                                 const midgard_ldst *word)
{
    const midgard_slot *slot = slot_at(sim, thread, &sim->manifest->varyings,
                                       (uint32_t)(word->offset >> MIDGARD_SLOT_SHIFT));
    if (slot->type != LOWER_TYPE_FLOAT && !(word->offset & MIDGARD_VARY_FLAT))
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT, "interpolates an integer");
    sim_register value = read_slot(sim, thread, slot), halves = {{0}};
    unsigned divisor_lane = word->offset & MIDGARD_VARY_DIVISOR;
    float divisor = util_float_of(value.word[divisor_lane % 4]);
    for (unsigned i = 0; i < 4; i++) {
        if (divisor_lane)
            value.word[i] = util_bits_of(util_float_of(value.word[i]) / divisor);
        halves.word[i / 2] |= (uint32_t)util_single_to_half(value.word[i], false) << 16 * (i % 2);
    }
    return word->op % 4 == MIDGARD_F16 ? halves : value;
}

static sim_register one_builtin(const simulator *sim, const sim_thread *thread, uint32_t builtin,
                                uint32_t base)
{
    uint32_t value = interp_builtin(sim->run, thread->invocation, builtin, 0);
    return (sim_register){
        {value - (base == LOWER_NONE ? 0 : interp_builtin(sim->run, thread->invocation, base, 0))}};
}

sim_register midgard_sim_load_slot(const simulator *sim, const sim_thread *thread,
                                   const midgard_ldst *word)
{
    uint32_t index = (uint32_t)(word->offset >> MIDGARD_SLOT_SHIFT);
    if ((word->op & ~3u) == MIDGARD_LD_VARY)
        return load_varying(sim, thread, word);
    if ((word->op & ~3u) == MIDGARD_LD_SPECIAL) {
        if (index != MIDGARD_SPECIAL_COVERAGE && index != MIDGARD_SPECIAL_SAMPLE)
            midgard_sim_stop(sim, thread, INTERP_STOP_UNSUPPORTED, "an unknown special value");
        if (index == MIDGARD_SPECIAL_COVERAGE && thread->is_helper)
            return (sim_register){{0}};
        return one_builtin(sim, thread,
                           index == MIDGARD_SPECIAL_SAMPLE ? SPV_BuiltIn_SampleId
                                                           : SPV_BuiltIn_SampleMask,
                           LOWER_NONE);
    }
    if (index == MIDGARD_ATTRIBUTE_VERTEX)
        return one_builtin(sim, thread, SPV_BuiltIn_VertexIndex, SPV_BuiltIn_BaseVertex);
    if (index == MIDGARD_ATTRIBUTE_INSTANCE)
        return one_builtin(sim, thread, SPV_BuiltIn_InstanceIndex, SPV_BuiltIn_BaseInstance);
    return read_slot(sim, thread, slot_at(sim, thread, &sim->manifest->attributes, index));
}

static void report_position(const simulator *sim, const sim_thread *thread, unsigned axis,
                            double value, double error)
{
    bool is_known = isfinite((float)value) && isfinite((float)error);
    interp_builtin_output_between(
        sim->run, thread->invocation, SPV_BuiltIn_Position, axis,
        is_known ? nextafterf((float)(value - error), -INFINITY) : -INFINITY,
        is_known ? nextafterf((float)(value + error), INFINITY) : INFINITY);
}

/* Undoes the division and the viewport, within what their rounding and the clamp on 1 / w hide. */
static void store_position(const simulator *sim, const sim_thread *thread, unsigned mask,
                           sim_register window)
{
    double reciprocal = util_float_of(window.word[3]), w = 1 / reciprocal;
    for (unsigned axis = 0; axis < 3; axis++) {
        double stored = util_float_of(window.word[axis]),
               offset = viewport(thread, MIDGARD_VIEWPORT_OFFSET, axis);
        double factor = w / viewport(thread, MIDGARD_VIEWPORT_SCALE, axis);
        double error = ((fabs(stored) + offset) * 0x1p-21 + 0x1p-140) * fabs(factor) + 0x1p-140;
        if (mask >> axis & 1)
            report_position(sim, thread, axis, (stored - offset) * factor, error);
    }
    if (!(mask & 8))
        return;
    if (fabs(reciprocal) == RECIPROCAL_LIMIT)
        report_position(sim, thread, 3, w / 2, reciprocal < 0 ? INFINITY : w * 0.501);
    else
        report_position(sim, thread, 3, w, fabs(w) * (fabs(w) > 0x1p120 ? 0.5 : 0x1p-21));
}

static void write_slot(const simulator *sim, const sim_thread *thread, const midgard_slot *slot,
                       sim_register value)
{
    for (unsigned i = 0; i < 4; i++) {
        if (slot->mask >> i & 1)
            interp_output(sim->run, thread->invocation, slot->location, i, value.word[i]);
    }
}

void midgard_sim_store_varying(const simulator *sim, const sim_thread *thread, uint32_t index,
                               sim_register value)
{
    const midgard_slot *slot = slot_at(sim, thread, &sim->manifest->varyings, index);
    if (slot->builtin == SPV_BuiltIn_Position)
        store_position(sim, thread, slot->mask, value);
    else if (slot->builtin == LOWER_NONE)
        write_slot(sim, thread, slot, value);
    else if (util_float_of(value.word[0]) == 1)
        interp_builtin_output_between(sim->run, thread->invocation, slot->builtin, 0, -INFINITY, 1);
    else
        interp_builtin_output(sim->run, thread->invocation, slot->builtin, 0, value.word[0]);
}

/* r1.x and r1.z only count if this very bundle writes them (midgard_ra.c). */
void midgard_sim_write_out(const simulator *sim, const sim_thread *thread,
                           const midgard_bundle *bundle)
{
    unsigned written = 0;
    for (unsigned unit = 0; unit < MIDGARD_UNITS; unit++)
        written |=
            bundle->units >> unit & 1 && bundle->alu[unit].reg == 1 ? bundle->alu[unit].mask : 0;
    const uint32_t *state = thread->reg[1].word;
    uint32_t target = written & 0x30 ? state[2] : 0;
    if (written & 0x3)
        interp_builtin_output(sim->run, thread->invocation, SPV_BuiltIn_FragDepth, 0, state[0]);
    if (target == 0xff)
        return;
    bool is_known = false;
    for (uint32_t i = 0; i < sim->manifest->targets.count; i++) {
        midgard_slot slot = sim->manifest->targets.data[i];
        bool is_second = slot.location == MIDGARD_SECOND_SOURCE;
        if (target != (is_second ? 0 : slot.location << 8))
            continue;
        slot.location = is_second ? INTERP_SECOND_SOURCE : slot.location;
        write_slot(sim, thread, &slot, thread->reg[is_second ? 2 : 0]);
        is_known = true;
    }
    if (!is_known)
        midgard_sim_stop(sim, thread, INTERP_STOP_FAULT,
                         "writes to a render target that the manifest lacks");
}
