/* Expressions of a given type: loads, lanes and members, conversions and samples. */
#include "generator/generator.h"

/* How far back an operand usually comes from. */
#define RECENT_VALUES 24

static bool contains(const gen_type *type, const gen_type *wanted)
{
    if (type == wanted)
        return true;
    for (unsigned i = 0; gen_has_parts(type) && i < (type->kind == GEN_STRUCT ? type->count : 1);
         i++) {
        if (contains(type->members[i], wanted))
            return true;
    }
    return false;
}

/* A part that holds `wanted`, or any part if that is NULL. */
static unsigned choose_part(generator *g, const gen_type *type, const gen_type *wanted)
{
    unsigned index = gen_below(g, type->count);
    while (wanted && !contains(gen_part(type, index), wanted))
        index = (index + 1) % type->count;
    return index;
}

uint32_t gen_index_below(generator *g, uint32_t bound, unsigned depth)
{
    const gen_type *word = gen_vector(g, GEN_UINT, 32, 1);
    uint32_t skipped = bound > 2 && gen_chance(g, 30), span = bound - skipped;
    uint32_t index = gen_operand(g, word, depth).id;
    if (!(span & (span - 1)))
        index = gen_emit(g, OP_BitwiseAnd, word, GEN_LIST(index, gen_index(g, span - 1))).id;
    else
        index = gen_emit(g, OP_UMod, word, GEN_LIST(index, gen_index(g, span))).id;
    return skipped ? gen_emit(g, OP_IAdd, word, GEN_LIST(index, gen_index(g, 1))).id : index;
}

gen_value gen_access(generator *g, gen_place place, const gen_type *wanted, unsigned depth)
{
    uint32_t operands[2 * GEN_MAX_MEMBERS] = {place.id};
    size_t count = 1;
    const gen_type *type = place.type;
    if (place.is_record && place.storage == SPV_StorageClass_StorageBuffer)
        operands[count++] = gen_index(g, 0);
    if (place.is_record)
        operands[count++] = place.storage == SPV_StorageClass_Workgroup ? g->slot : g->record;
    while (wanted ? type != wanted
                  : type->has_layout || (gen_has_parts(type) && gen_chance(g, 55))) {
        unsigned index = choose_part(g, type, wanted);
        bool varies = type->kind != GEN_STRUCT && gen_chance(g, type->kind == GEN_ARRAY ? 30 : 5);
        operands[count++] = varies ? gen_index_below(g, type->count, depth) : gen_index(g, index);
        type = gen_part(type, index);
        if (count > 1 && gen_chance(g, 10)) {
            operands[0] =
                gen_emit(g, OP_AccessChain, gen_pointer(g, place.storage, type), count, operands)
                    .id;
            count = 1;
        }
    }
    const gen_type *pointer = gen_pointer(g, place.storage, type);
    return count == 1 ? (gen_value){operands[0], pointer}
                      : gen_emit(g, OP_AccessChain, pointer, count, operands);
}

static gen_value load(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t start = gen_below(g, g->places.count);
    for (uint32_t i = 0; i < g->places.count; i++) {
        gen_place place = g->places.data[(start + i) % g->places.count];
        if (place.is_readable && contains(place.type, type)) {
            uint32_t pointer = gen_access(g, place, type, depth).id;
            return gen_emit(g, OP_Load, type, gen_chance(g, 2) ? 2 : 1,
                            (uint32_t[]){pointer, SPV_MemoryAccess_Volatile});
        }
    }
    return (gen_value){0};
}

static gen_value convert_float(generator *g, const gen_type *type, gen_value value)
{
    if (type->kind == GEN_FLOAT)
        return gen_emit(g, OP_FConvert, type, GEN_LIST(value.id));
    uint32_t least = gen_float(g, value.type, type->kind == GEN_INT ? -100 : 0);
    uint32_t greatest = gen_float(g, value.type, 100);
    value = gen_emit(g, OP_GlslNClamp, value.type, GEN_LIST(value.id, least, greatest));
    return gen_emit(g, type->kind == GEN_INT ? OP_ConvertFToS : OP_ConvertFToU, type,
                    GEN_LIST(value.id));
}

gen_value gen_convert(generator *g, const gen_type *type, gen_value value)
{
    const gen_type *from = value.type;
    bool is_float = type->kind == GEN_FLOAT;
    if (from == type)
        return value;
    if (from->kind == GEN_BOOL) {
        uint32_t one = is_float ? gen_float(g, type, 1)
                                : gen_integer(g, type, gen_chance(g, 70) ? 1 : UINT64_MAX);
        return gen_emit(g, OP_Select, type, GEN_LIST(value.id, one, gen_integer(g, type, 0)));
    }
    if (type->kind == GEN_BOOL)
        return gen_emit(g, from->kind == GEN_FLOAT ? OP_FUnordNotEqual : OP_INotEqual, type,
                        GEN_LIST(value.id, gen_integer(g, from, 0)));
    if (from->kind == GEN_FLOAT)
        return convert_float(g, type, value);
    if (is_float) {
        if (type->bits == 16 || gen_chance(g, 70)) /* keeps later sums finite */
            value =
                gen_emit(g, OP_BitwiseAnd, from, GEN_LIST(value.id, gen_integer(g, from, 0x3f)));
        return gen_emit(g, from->kind == GEN_INT ? OP_ConvertSToF : OP_ConvertUToF, type,
                        GEN_LIST(value.id));
    }
    spv_op op = type->kind == GEN_INT || gen_chance(g, 20) ? OP_SConvert : OP_UConvert;
    return gen_emit(g, type->bits == from->bits ? OP_Bitcast : op, type, GEN_LIST(value.id));
}

static gen_value convert(generator *g, const gen_type *type, unsigned depth)
{
    gen_kind kind = gen_chance(g, g->float_share) ? GEN_FLOAT : gen_below(g, GEN_FLOAT);
    const gen_type *from = gen_any_width(g, kind, type->count);
    unsigned total = type->bits * type->count, lanes = total / from->bits;
    /* Only exact arithmetic gives a float's bits, so casts start from integers. */
    if (gen_is_integer(type) && gen_is_integer(from) && from->bits != type->bits && lanes >= 1 &&
        lanes <= 4 && total % from->bits == 0 &&
        UTIL_MAX(lanes, type->count) % UTIL_MIN(lanes, type->count) == 0 && gen_chance(g, 40)) {
        from = gen_vector(g, kind, from->bits, lanes);
        return gen_emit(g, OP_Bitcast, type, GEN_LIST(gen_operand(g, from, depth).id));
    }
    return gen_convert(g, type, gen_operand(g, from, depth));
}

static const gen_type *wider_than(generator *g, const gen_type *type)
{
    return gen_vector(g, type->kind, type->bits, 2 + gen_below(g, 3));
}

static gen_value extract(generator *g, const gen_type *type, unsigned depth)
{
    const gen_type *whole = gen_any_type(g);
    if (whole == type || !contains(whole, type)) {
        if (gen_has_parts(type))
            return (gen_value){0};
        whole = wider_than(g, type);
    }
    uint32_t operands[GEN_MAX_MEMBERS] = {gen_operand(g, whole, depth).id};
    if (whole->kind <= GEN_FLOAT && gen_chance(g, 15))
        return gen_emit(g, OP_VectorExtractDynamic, type,
                        GEN_LIST(operands[0], gen_index_below(g, whole->count, depth)));
    size_t count = 1;
    for (; whole != type; whole = gen_part(whole, operands[count++]))
        operands[count] = choose_part(g, whole, type);
    return gen_emit(g, OP_CompositeExtract, type, count, operands);
}

static gen_value insert(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t operands[GEN_MAX_MEMBERS] = {0, gen_operand(g, type, depth).id};
    const gen_type *part = type;
    size_t count = 2;
    do {
        operands[count] = gen_below(g, part->count);
        part = gen_part(part, operands[count++]);
    } while (gen_has_parts(part) && gen_chance(g, 50));
    operands[0] = gen_operand(g, part, depth).id;
    if (type->kind <= GEN_FLOAT && gen_chance(g, 15))
        return gen_emit(g, OP_VectorInsertDynamic, type,
                        GEN_LIST(operands[1], operands[0], gen_index_below(g, type->count, depth)));
    return gen_emit(g, OP_CompositeInsert, type, count, operands);
}

static gen_value construct(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t operands[2 * GEN_MAX_MEMBERS];
    size_t count = 0;
    for (unsigned i = 0; i < type->count; i++) {
        const gen_type *part = gen_part(type, i);
        if (type->kind <= GEN_FLOAT && type->count > 2 && i + 1 < type->count &&
            gen_chance(g, 25)) {
            part = gen_vector(g, type->kind, type->bits, 2);
            i++;
        }
        operands[count++] = gen_operand(g, part, type->count > 4 ? 0 : depth).id;
    }
    return gen_emit(g, OP_CompositeConstruct, type, count, operands);
}

static gen_value shuffle(generator *g, const gen_type *type, unsigned depth)
{
    gen_value left = gen_operand(g, wider_than(g, type), depth);
    gen_value right = gen_chance(g, 50) ? left : gen_operand(g, wider_than(g, type), depth);
    uint32_t operands[6] = {left.id, right.id};
    for (unsigned i = 0; i < type->count; i++)
        operands[2 + i] = g->uses_undefined && gen_chance(g, 3)
                              ? SPV_UNDEFINED_LANE
                              : gen_below(g, left.type->count + right.type->count);
    return gen_emit(g, OP_VectorShuffle, type, 2 + type->count, operands);
}

static gen_value sample(generator *g, const gen_type *type, unsigned depth)
{
    uint32_t place = gen_operand(g, gen_vector(g, GEN_FLOAT, 32, 2), depth).id;
    uint32_t image = gen_emit(g, OP_Load, g->sampled_image, GEN_LIST(g->texture)).id;
    if (g->is_converged && g->model == SPV_ExecutionModel_Fragment)
        return gen_chance(g, 70)
                   ? gen_emit(g, OP_ImageSampleImplicitLod, type, GEN_LIST(image, place))
                   : gen_emit(g, OP_DPdx + gen_below(g, 3), type,
                              GEN_LIST(gen_operand(g, type, depth).id));
    uint32_t level = gen_float(g, type->members[0], gen_below(g, 3));
    return gen_emit(g, OP_ImageSampleExplicitLod, type,
                    GEN_LIST(image, place, SPV_ImageOperands_Lod, level));
}

/* Absent if the choice does not suit the type. */
static gen_value attempt(generator *g, const gen_type *type, unsigned depth)
{
    unsigned choice = gen_below(g, 100);
    if (choice < 15)
        return load(g, type, depth);
    if (choice < 22)
        return extract(g, type, depth);
    if (gen_has_parts(type) && choice < 42) {
        if (type->kind <= GEN_FLOAT && choice < 30)
            return shuffle(g, type, depth);
        return choice % 2 ? construct(g, type, depth) : insert(g, type, depth);
    }
    if (choice == 42)
        return gen_emit(g, OP_CopyObject, type, GEN_LIST(gen_operand(g, type, depth).id));
    if (type->kind <= GEN_FLOAT && choice < 54)
        return convert(g, type, depth);
    if (type->kind == GEN_FLOAT && type->bits == 32 && type->count == 4 && choice < 62)
        return sample(g, type, depth);
    return type->kind <= GEN_MATRIX ? gen_operation(g, type, depth) : (gen_value){0};
}

gen_value gen_expression(generator *g, const gen_type *type, unsigned depth)
{
    gen_value value;
    do
        value = attempt(g, type, depth);
    while (!value.id);
    UTIL_PUSH(g->arena, g->values, value);
    return value;
}

/* From memory, so that folding does not leave nothing of the shader. */
static gen_value unknown(generator *g, const gen_type *type)
{
    gen_value value = load(g, type, 0);
    if (value.id || type->kind > GEN_FLOAT)
        return value;
    value =
        load(g, gen_vector(g, type->kind == GEN_FLOAT ? GEN_FLOAT : GEN_UINT, 32, type->count), 0);
    return value.id ? gen_convert(g, type, value) : value;
}

gen_value gen_operand(generator *g, const gen_type *type, unsigned depth)
{
    unsigned choice = gen_below(g, 100);
    if (depth && choice < 45)
        return gen_expression(g, type, depth - 1);
    for (uint32_t i = g->values.count; choice % 10 >= 4 && i-- > 0;) {
        bool is_recent = i + RECENT_VALUES > g->values.count;
        if (g->values.data[i].type == type && gen_chance(g, is_recent ? 50 : 20))
            return g->values.data[i];
    }
    gen_value value = choice % 10 >= 2 ? unknown(g, type) : (gen_value){0};
    return value.id ? value : gen_constant(g, type);
}
