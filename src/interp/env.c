/* Bindings, and the calls that a simulator makes. */
#include "interp/world.h"

#include <stdarg.h>
#include <stdio.h>

interp_bindings *interp_bindings_new(util_arena *arena)
{
    interp_bindings *bindings = UTIL_NEW_RAW(arena, interp_bindings, 1);
    bindings->arena = arena;
    bindings->count = 0;
    return bindings;
}

interp_address interp_bind(interp_bindings *bindings, uint32_t set, uint32_t binding)
{
    uint32_t i = 0;
    while (i < bindings->count &&
           (bindings->list[i].set != set || bindings->list[i].binding != binding))
        i++;
    if (i == UTIL_COUNT(bindings->list))
        util_fail(bindings->arena->trap, HONE_ERROR_LIMIT, "over %u bindings", i);
    if (i == bindings->count)
        bindings->list[bindings->count++] = (interp_binding){.set = set, .binding = binding};
    return interp_space(SPACE_FIRST_BINDING + i);
}

/* A format's name has a letter for each channel: R32f, Rg8, R11fG11fB10f, Rgb10A2. */
static unsigned channels_of(uint32_t format)
{
    unsigned channels = 0;
    for (const char *c = spv_enumerant_name(SPV_KIND_ImageFormat, format); *c; c++)
        channels += strchr("RGBAgba", *c) != NULL;
    return channels ? UTIL_MIN(channels, 4) : 4;
}

interp_image_type interp_image_type_of(const ir_module *m, const ir_type *type)
{
    while (type->op == OP_TypePointer || type->op == OP_TypeArray ||
           type->op == OP_TypeRuntimeArray) {
        if (type->element->op == OP_TypePointer)
            break;
        type = type->element;
    }
    if (type->op == OP_TypeSampledImage)
        type = ir_arg(m, type->def, 0)->type;
    if (type->op != OP_TypeImage)
        return (interp_image_type){0};
    const ir_type *sampled = ir_arg(m, type->def, 0)->type;
    const uint32_t *lits = ir_lits(type->def);
    bool is_storage = lits[4] == 2 && lits[0] != SPV_Dim_SubpassData;
    bool is_known = sampled->bits == 32 && lits[0] <= SPV_Dim_SubpassData;
    return (interp_image_type){.dim = lits[0],
                               .kind = is_known ? sampled->kind : IR_OTHER,
                               .channels = is_storage ? channels_of(lits[5]) : 4,
                               .arrayed = lits[2],
                               .multisampled = lits[3],
                               .is_storage = is_storage,
                               .is_signed = sampled->is_signed};
}

interp_address interp_bind_variable(interp_bindings *bindings, const ir_module *m,
                                    const ir_inst *variable)
{
    if (variable->type->storage == SPV_StorageClass_PushConstant)
        return INTERP_PUSH_CONSTANTS;
    const uint32_t *set = ir_decoration(m, variable, SPV_Decoration_DescriptorSet);
    const uint32_t *binding = ir_decoration(m, variable, SPV_Decoration_Binding);
    interp_address address = interp_bind(bindings, set ? *set : 0, binding ? *binding : 0);
    interp_image_type *image =
        &bindings->list[interp_space_of(address) - SPACE_FIRST_BINDING].image;
    if (image->kind == IR_OTHER)
        *image = interp_image_type_of(m, variable->type);
    return address;
}

const interp_launch *interp_launch_of(const interp_run *run)
{
    return &run->world->launch;
}

void interp_stop(interp_run *run, interp_stop_kind kind, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(run->message, sizeof run->message, format, args);
    va_end(args);
    run->stop = kind;
    longjmp(run->jump, 1);
}

void interp_count_steps(interp_run *run, uint64_t steps)
{
    run->steps += steps;
}

void interp_count_cycles(interp_run *run, uint32_t invocation, uint64_t cycles)
{
    if (run->cycles)
        run->cycles[invocation] += cycles;
}

util_arena *interp_arena(interp_run *run)
{
    return run->world->arena;
}

static interp_address stage_address(interp_run *run, unsigned space, uint32_t invocation,
                                    uint32_t offset)
{
    if (invocation >= run->world->launch.invocations)
        interp_stop(run, INTERP_STOP_FAULT, "invocation %u is not in the launch", invocation);
    return interp_stage_address(space, invocation, offset);
}

static uint32_t read_input(interp_run *run, uint32_t invocation, uint32_t offset)
{
    return interp_initial(run->world, stage_address(run, SPACE_INPUTS, invocation, offset), 4,
                          NULL);
}

static void write_output(interp_run *run, uint32_t invocation, uint32_t offset, uint32_t word)
{
    interp_write(run, stage_address(run, SPACE_OUTPUTS, invocation, offset), 4, cell_sure(word));
}

uint32_t interp_input(interp_run *run, uint32_t invocation, uint32_t location, uint32_t component)
{
    return read_input(run, invocation, INTERP_LOCATION_OFFSET(location, component));
}

uint32_t interp_builtin(interp_run *run, uint32_t invocation, uint32_t builtin, uint32_t component)
{
    return read_input(run, invocation, INTERP_BUILTIN_OFFSET(builtin, component));
}

void interp_output(interp_run *run, uint32_t invocation, uint32_t location, uint32_t component,
                   uint32_t word)
{
    write_output(run, invocation, INTERP_LOCATION_OFFSET(location, component), word);
}

void interp_builtin_output(interp_run *run, uint32_t invocation, uint32_t builtin,
                           uint32_t component, uint32_t word)
{
    write_output(run, invocation, INTERP_BUILTIN_OFFSET(builtin, component), word);
}

void interp_builtin_output_between(interp_run *run, uint32_t invocation, uint32_t builtin,
                                   uint32_t component, float low, float high)
{
    uint32_t offset = INTERP_BUILTIN_OFFSET(builtin, component);
    interp_range range = {stage_address(run, SPACE_OUTPUTS, invocation, offset), low, high};
    UTIL_PUSH(run->world->arena, run->ranges, range);
    write_output(run, invocation, offset, interp_float_bits(isinf(low) ? high : low, 32));
}

void interp_discard(interp_run *run, uint32_t invocation)
{
    write_output(run, invocation, INTERP_DISCARD_OFFSET, 1);
}

interp_address interp_resource(interp_run *run, uint32_t set, uint32_t binding, uint32_t element)
{
    return interp_bind(run->world->bindings, set, binding) +
           ((interp_address)(element % INTERP_MAX_ELEMENTS) << INTERP_ELEMENT_SHIFT);
}

uint32_t interp_buffer_size(interp_run *run, interp_address buffer)
{
    return interp_size_of_buffer(run->world, buffer);
}

/* The size of the pieces that an access of any size is made in. */
static unsigned piece_size(interp_run *run, interp_address address, unsigned size)
{
    unsigned space = interp_space_of(address);
    if (space > SPACE_PUSH_CONSTANTS && !interp_binding_at(run->world->bindings, address))
        interp_stop(run, INTERP_STOP_ASTRAY, "address 0x%llx is in no resource",
                    (unsigned long long)address);
    return size & (size - 1) ? 1 : size;
}

uint64_t interp_load(interp_run *run, interp_address address, unsigned size)
{
    uint64_t bits = 0;
    for (unsigned piece = piece_size(run, address, size), at = 0; at < size; at += piece)
        bits |= interp_read(run, address + at, piece, NULL).bits << 8 * at;
    return bits;
}

void interp_store(interp_run *run, interp_address address, unsigned size, uint64_t bits)
{
    for (unsigned piece = piece_size(run, address, size), at = 0; at < size; at += piece)
        interp_write(run, address + at, piece, cell_sure(bits >> 8 * at & util_mask(8 * piece)));
}

static interp_image_type bound_image(interp_run *run, interp_address image)
{
    const interp_binding *binding = interp_binding_at(run->world->bindings, image);
    if (!binding || binding->image.kind == IR_OTHER)
        interp_stop(run, INTERP_STOP_ASTRAY, "address 0x%llx is no image",
                    (unsigned long long)image);
    return binding->image;
}

static void take_words(const interp_cell cells[4], uint32_t words[4])
{
    for (unsigned i = 0; i < 4; i++)
        words[i] = cells[i].bits;
}

interp_image_info interp_image_query(interp_run *run, interp_address image, uint32_t level)
{
    return interp_describe_image(run->world, image, bound_image(run, image), level);
}

void interp_image_sample(interp_run *run, const interp_sampling *sampling, uint32_t result[4])
{
    interp_cell cells[4];
    interp_sample(run, bound_image(run, sampling->image), sampling, NULL, cells);
    take_words(cells, result);
}

void interp_image_query_lod(interp_run *run, const interp_sampling *sampling, float result[2])
{
    interp_real levels[2];
    interp_level_of_detail(run->world, bound_image(run, sampling->image), sampling, NULL, levels);
    result[0] = (float)levels[0].value;
    result[1] = (float)levels[1].value;
}

void interp_image_read(interp_run *run, const interp_texel *texel, uint32_t result[4])
{
    interp_cell cells[4];
    interp_read_texel(run, bound_image(run, texel->image), texel, cells);
    take_words(cells, result);
}

interp_address interp_texel_address(interp_run *run, const interp_texel *texel)
{
    return interp_address_of_texel(bound_image(run, texel->image), texel);
}

void interp_image_write(interp_run *run, const interp_texel *texel, const uint32_t value[4])
{
    interp_address address = interp_texel_address(run, texel);
    for (unsigned i = 0; i < bound_image(run, texel->image).channels; i++)
        interp_write(run, address + 4 * i, 4, cell_sure(value[i]));
}
