/* The interface, the functions, and the module around them. */
#include "generator/generator.h"

#define WORKGROUP_SIZE 4
#define SLOT_BYTES 16

static void add_place(generator *g, gen_place place)
{
    UTIL_PUSH(g->arena, g->places, place);
}

void gen_bind(generator *g, uint32_t variable, uint32_t binding)
{
    gen_decorate(g, GEN_LIST(variable, SPV_Decoration_DescriptorSet, 0));
    gen_decorate(g, GEN_LIST(variable, SPV_Decoration_Binding, binding));
}

static void decorate_member(generator *g, size_t count, const uint32_t *operands)
{
    gen_write(g, &g->notes, OP_MemberDecorate, count, operands);
}

const gen_type *gen_laid_out_array(generator *g, const gen_type *element, unsigned count,
                                   uint32_t stride)
{
    gen_type *type = gen_array(g, element, count);
    type->has_layout = true;
    gen_decorate(g, GEN_LIST(type->id, SPV_Decoration_ArrayStride, stride));
    return type;
}

/* Each member starts on a boundary that suits both uniform and storage buffers. */
static const gen_type *record_type(generator *g, bool packs_arrays, uint32_t *size)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1), *members[GEN_MAX_MEMBERS];
    uint32_t stride = packs_arrays ? 4 : SLOT_BYTES;
    unsigned columns = 2 + gen_below(g, 3);
    members[0] = gen_laid_out_array(g, word, 8, stride);
    members[1] = gen_laid_out_array(g, gen_vector(g, GEN_FLOAT, 32, 4), 3, SLOT_BYTES);
    members[2] = gen_matrix(g, columns, 2 + gen_below(g, 3));
    members[3] = gen_vector(g, GEN_UINT, 32, 4);
    for (unsigned i = 4; i < GEN_MAX_MEMBERS; i++) {
        gen_kind kind = GEN_INT + gen_below(g, 3);
        members[i] = gen_any_width(g, kind, 1 + gen_below(g, 4));
    }
    const uint32_t sizes[GEN_MAX_MEMBERS] = {
        8 * stride, 3 * SLOT_BYTES, 4 * SLOT_BYTES, SLOT_BYTES, 32, 32, 32, 32};
    gen_type *type = gen_struct(g, GEN_MAX_MEMBERS, members);
    type->has_layout = true;
    *size = 0;
    for (unsigned i = 0; i < GEN_MAX_MEMBERS; *size += sizes[i++])
        decorate_member(g, GEN_LIST(type->id, i, SPV_Decoration_Offset, *size));
    decorate_member(g, GEN_LIST(type->id, 2, SPV_Decoration_MatrixStride, SLOT_BYTES));
    decorate_member(g, GEN_LIST(type->id, 2, SPV_Decoration_RowMajor + gen_below(g, 2)));
    return type;
}

const gen_type *gen_block_of(generator *g, const gen_type *member)
{
    gen_type *type = gen_struct(g, 1, &member);
    type->has_layout = true;
    gen_decorate(g, GEN_LIST(type->id, SPV_Decoration_Block));
    decorate_member(g, GEN_LIST(type->id, 0, SPV_Decoration_Offset, 0));
    return type;
}

static gen_place read_only(gen_place place)
{
    place.is_writable = false;
    return place;
}

static void add_uniforms(generator *g)
{
    uint32_t size;
    gen_place uniforms =
        gen_variable(g, SPV_StorageClass_Uniform, gen_block_of(g, record_type(g, false, &size)), 0);
    gen_bind(g, uniforms.id, 0);
    add_place(g, read_only(uniforms));
    const gen_type *pushed =
        gen_block_of(g, gen_laid_out_array(g, gen_vector(g, GEN_UINT, 32, 2), 4, 8));
    add_place(g, read_only(gen_variable(g, SPV_StorageClass_PushConstant, pushed, 0)));

    uint32_t texel = gen_vector(g, GEN_FLOAT, 32, 1)->id, image = g->bound++;
    gen_type *sampled = UTIL_NEW(g->arena, gen_type, 1);
    sampled->id = g->bound++;
    gen_write(g, &g->globals, OP_TypeImage, GEN_LIST(image, texel, SPV_Dim_2D, 0, 0, 0, 1, 0));
    gen_write(g, &g->globals, OP_TypeSampledImage, GEN_LIST(sampled->id, image));
    g->sampled_image = sampled;
    g->texture = gen_variable(g, SPV_StorageClass_UniformConstant, sampled, 0).id;
    gen_bind(g, g->texture, 1);
}

static gen_place add_builtin(generator *g, uint32_t storage, const gen_type *type, uint32_t builtin)
{
    gen_place place = gen_variable(g, storage, type, 0);
    gen_decorate(g, GEN_LIST(place.id, SPV_Decoration_BuiltIn, builtin));
    return place;
}

static gen_place add_buffer(generator *g, const gen_type *record, uint32_t size, uint32_t binding)
{
    const gen_type *block = gen_block_of(g, gen_laid_out_array(g, record, 0, size));
    gen_place place = gen_variable(g, SPV_StorageClass_StorageBuffer, block, 0);
    gen_bind(g, place.id, binding);
    place.type = record;
    place.is_record = true;
    return place;
}

/* Two variables share a binding, and so alias. Each invocation has one record of it to itself. */
static void add_compute_interface(generator *g)
{
    uint32_t size;
    const gen_type *record = record_type(g, true, &size);
    gen_place id = add_builtin(g, SPV_StorageClass_Input, gen_vector(g, GEN_UINT, 32, 3),
                               SPV_BuiltIn_GlobalInvocationId);
    g->invocation_id = id.id;
    add_place(g, read_only(id));
    for (unsigned i = 0; i < 2; i++) {
        g->twins[i] = add_buffer(g, record, size, 2);
        gen_decorate(g, GEN_LIST(g->twins[i].id, SPV_Decoration_Aliased));
        add_place(g, g->twins[i]);
    }
    g->checksum = g->results = add_buffer(g, record, size, 3);
    gen_decorate(g, GEN_LIST(g->results.id, SPV_Decoration_Restrict));
    if (gen_chance(g, 40)) {
        const gen_type *type = gen_any_type(g);
        g->shared =
            gen_variable(g, SPV_StorageClass_Workgroup, gen_array(g, type, WORKGROUP_SIZE), 0);
        g->shared.type = type;
        g->shared.is_record = true;
        add_place(g, g->shared);
    }
}

static gen_place add_varying(generator *g, uint32_t storage, const gen_type *type,
                             uint32_t location)
{
    gen_place place = gen_variable(g, storage, type, 0);
    gen_decorate(g, GEN_LIST(place.id, SPV_Decoration_Location, location));
    if (storage == SPV_StorageClass_Input && g->model == SPV_ExecutionModel_Fragment &&
        gen_is_integer(type))
        gen_decorate(g, GEN_LIST(place.id, SPV_Decoration_Flat));
    if (type->kind == GEN_FLOAT && g->uses_relaxed && gen_chance(g, 50))
        gen_decorate(g, GEN_LIST(place.id, SPV_Decoration_RelaxedPrecision));
    return place;
}

static void add_graphics_interface(generator *g)
{
    const gen_type *color = gen_vector(g, GEN_FLOAT, 32, 4),
                   *words = gen_vector(g, GEN_UINT, 32, 4);
    const gen_type *inputs[] = {color, gen_vector(g, GEN_FLOAT, 32, 2), words,
                                gen_vector(g, GEN_INT, 32, 1)};
    for (uint32_t i = 0; i < UTIL_COUNT(inputs); i++)
        add_place(g, read_only(add_varying(g, SPV_StorageClass_Input, inputs[i], i)));
    g->checksum = add_varying(g, SPV_StorageClass_Output, words, 0);
    g->results = add_varying(g, SPV_StorageClass_Output, gen_array(g, color, 2), 1);
    g->output = g->model == SPV_ExecutionModel_Vertex
                    ? add_builtin(g, SPV_StorageClass_Output, color, SPV_BuiltIn_Position)
                    : add_varying(g, SPV_StorageClass_Output, color, 3);
    add_place(g, g->output);
}

static void find_record(generator *g)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    uint32_t id =
        gen_emit(g, OP_Load, gen_vector(g, GEN_UINT, 32, 3), GEN_LIST(g->invocation_id)).id;
    g->record = gen_emit(g, OP_CompositeExtract, word, GEN_LIST(id, 0)).id;
    g->slot =
        gen_emit(g, OP_BitwiseAnd, word, GEN_LIST(g->record, gen_index(g, WORKGROUP_SIZE - 1))).id;
    for (uint32_t axis = 1; axis < 3; axis++) {
        uint32_t lane = gen_emit(g, OP_CompositeExtract, word, GEN_LIST(id, axis)).id;
        lane =
            gen_emit(g, OP_ShiftLeftLogical, word, GEN_LIST(lane, gen_index(g, 2 + 2 * axis))).id;
        g->record = gen_emit(g, OP_IAdd, word, GEN_LIST(g->record, lane)).id;
    }
}

static void append(generator *g, gen_words *to, gen_words *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        UTIL_PUSH(g->arena, *to, from->data[i]);
    from->count = 0;
}

/* SPIR-V allows only one type for each signature. */
static uint32_t function_type(generator *g, const gen_function *function)
{
    for (uint32_t i = 0; i < g->callees.count; i++) {
        const gen_function *other = &g->callees.data[i];
        if (other->result == function->result &&
            !memcmp(other->parameters, function->parameters, sizeof other->parameters))
            return other->type;
    }
    uint32_t words[2 + GEN_MAX_PARAMETERS] = {g->bound++, function->result ? function->result->id
                                                                           : g->void_type};
    for (unsigned i = 0; i < function->num_parameters; i++)
        words[2 + i] = function->parameters[i]->id;
    gen_write(g, &g->globals, OP_TypeFunction, 2 + function->num_parameters, words);
    return words[0];
}

static void begin_function(generator *g, gen_function function)
{
    function.type = function_type(g, &function);
    function.id = g->bound++;
    g->function = function;
    g->values.count = 0;
    g->has_left = false;
    gen_write(g, &g->functions, OP_Function,
              GEN_LIST(function.result ? function.result->id : g->void_type, function.id, 0,
                       function.type));
    for (unsigned i = 0; i < function.num_parameters; i++) {
        const gen_type *type = function.parameters[i];
        uint32_t id = g->bound++;
        gen_write(g, &g->functions, OP_FunctionParameter, GEN_LIST(type->id, id));
        if (type->kind == GEN_POINTER)
            add_place(g, (gen_place){id, type->count, type->members[0], true, true, false});
        else
            UTIL_PUSH(g->arena, g->values, (gen_value){id, type});
    }
    g->label = g->bound++;
    gen_write(g, &g->functions, OP_Label, GEN_LIST(g->label));
    if (g->invocation_id)
        find_record(g);
}

static void end_function(generator *g)
{
    gen_return(g);
    append(g, &g->functions, &g->locals);
    append(g, &g->functions, &g->code);
    gen_write(g, &g->functions, OP_FunctionEnd, 0, NULL);
}

static void add_callee(generator *g, int size)
{
    gen_function function = {.num_parameters = gen_below(g, GEN_MAX_PARAMETERS + 1)};
    uint32_t places = g->places.count;
    function.result = gen_chance(g, 70) ? gen_any_type(g) : NULL;
    for (unsigned i = 0; i < function.num_parameters; i++) {
        const gen_type *type = gen_any_type(g);
        function.parameters[i] =
            gen_chance(g, 50) ? gen_pointer(g, SPV_StorageClass_Function, type) : type;
    }
    begin_function(g, function);
    g->budget = size;
    gen_statements(g, 1 + gen_below(g, 4), false);
    end_function(g);
    UTIL_PUSH(g->arena, g->callees, g->function);
    g->places.count = places;
}

/* Gives a first value to memory that would otherwise be read undefined. */
static void initialize(generator *g, gen_place place)
{
    if (!place.id || place.storage == SPV_StorageClass_StorageBuffer)
        return;
    uint32_t pointer = gen_access(g, place, place.type, 0).id;
    gen_write(g, &g->code, OP_Store, GEN_LIST(pointer, gen_defined_constant(g, place.type)));
}

static void add_main(generator *g, int size)
{
    begin_function(g, (gen_function){0});
    const gen_place written[] = {g->checksum, g->results, g->output, g->shared};
    for (unsigned i = 0; i < UTIL_COUNT(written); i++)
        initialize(g, written[i]);
    g->is_converged = true;
    g->budget = 2 * size;
    gen_statements(g, 2 + gen_below(g, size), false);
    for (uint32_t i = 0; i < g->places.count; i++) {
        gen_place place = g->places.data[i];
        if (place.storage == SPV_StorageClass_Function || place.storage == SPV_StorageClass_Private)
            gen_observe(g, gen_emit(g, OP_Load, place.type, GEN_LIST(place.id)));
    }
    end_function(g);
}

static void write_capabilities(generator *g, gen_words *out)
{
    static const struct {
        unsigned feature;
        uint32_t capability;
    } needs[] = {
        {0, SPV_Capability_Shader},
        {GEN_NARROW, SPV_Capability_Int8},
        {GEN_NARROW, SPV_Capability_Int16},
        {GEN_NARROW, SPV_Capability_Float16},
        {GEN_NARROW, SPV_Capability_UniformAndStorageBuffer16BitAccess},
        {GEN_NARROW, SPV_Capability_UniformAndStorageBuffer8BitAccess},
        {GEN_INT64, SPV_Capability_Int64},
        {GEN_FLOAT64, SPV_Capability_Float64},
    };
    for (unsigned i = 0; i < UTIL_COUNT(needs); i++) {
        if ((g->features & needs[i].feature) == needs[i].feature)
            gen_write(g, out, OP_Capability, 1, &needs[i].capability);
    }
}

static gen_words assemble(generator *g)
{
    gen_words out = {0}, entry = {0};
    uint32_t import[5] = {g->glsl}, start[4] = {g->model, g->function.id};
    const uint32_t header[] = {SPV_MAGIC, g->version, 0, g->bound, 0};
    append(g, &out, &(gen_words){(uint32_t *)header, UTIL_COUNT(header), 0});
    write_capabilities(g, &out);
    gen_write_hazard_needs(g, &out);
    memcpy(import + 1, "GLSL.std.450", sizeof "GLSL.std.450");
    gen_write(g, &out, OP_ExtInstImport, UTIL_COUNT(import), import);
    gen_write(g, &out, OP_MemoryModel,
              GEN_LIST(SPV_AddressingModel_Logical, SPV_MemoryModel_GLSL450));
    memcpy(start + 2, "main", sizeof "main");
    append(g, &entry, &(gen_words){start, UTIL_COUNT(start), 0});
    append(g, &entry, &g->interface);
    gen_write(g, &out, OP_EntryPoint, entry.count, entry.data);
    if (g->model == SPV_ExecutionModel_Fragment)
        gen_write(g, &out, OP_ExecutionMode,
                  GEN_LIST(g->function.id, SPV_ExecutionMode_OriginUpperLeft));
    if (g->model == SPV_ExecutionModel_GLCompute)
        gen_write(g, &out, OP_ExecutionMode,
                  GEN_LIST(g->function.id, SPV_ExecutionMode_LocalSize, WORKGROUP_SIZE, 1, 1));
    gen_write_hazard_modes(g, &out);
    append(g, &out, &g->notes);
    append(g, &out, &g->globals);
    append(g, &out, &g->functions);
    return out;
}

gen_words gen_shader(util_arena *arena, uint64_t seed, unsigned features)
{
    static const uint32_t models[] = {SPV_ExecutionModel_GLCompute, SPV_ExecutionModel_GLCompute,
                                      SPV_ExecutionModel_Fragment, SPV_ExecutionModel_Vertex};
    static const unsigned float_shares[] = {0, 0, 15, 40, 80};
    generator state = {
        .arena = arena, .random = seed, .glsl = 1, .void_type = 2, .bound = 3, .repeats = 1};
    generator *g = &state;
    g->random = test_random(&g->random);
    g->features = features & (gen_below(g, GEN_HAZARDS) | (seed % 3 == 0 ? GEN_HAZARDS : 0));
    g->model = GEN_PICK(g, models);
    g->version = (g->features & (GEN_NARROW | GEN_HAZARDS)) || gen_chance(g, 50)
                     ? SPV_VERSION(1, 5)
                     : SPV_VERSION(1, 3);
    g->float_share = GEN_PICK(g, float_shares);
    g->uses_undefined = gen_chance(g, 20);
    g->uses_relaxed = gen_chance(g, 20);
    gen_write(g, &g->globals, OP_TypeVoid, GEN_LIST(g->void_type));
    add_uniforms(g);
    if (g->model == SPV_ExecutionModel_GLCompute)
        add_compute_interface(g);
    else
        add_graphics_interface(g);
    if (g->features & GEN_HAZARDS)
        gen_declare_hazards(g);
    for (unsigned count = gen_below(g, 4); count > 0; count--) {
        const gen_type *type = gen_any_type(g);
        add_place(g,
                  gen_variable(g, SPV_StorageClass_Private, type, gen_defined_constant(g, type)));
    }
    int size = 2 + (int)gen_below(g, 12);
    for (unsigned count = gen_below(g, 4); count > 0; count--)
        add_callee(g, size / 2);
    add_main(g, size);
    return assemble(g);
}
