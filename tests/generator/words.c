/* Instructions, types and constants. */
#include "generator/generator.h"
#include "util/half.h"

void gen_write(generator *g, gen_words *section, spv_op op, size_t count, const uint32_t *operands)
{
    UTIL_PUSH(g->arena, *section, (uint32_t)(count + 1) << 16 | spv_ops[op].code);
    for (size_t i = 0; i < count; i++)
        UTIL_PUSH(g->arena, *section, operands[i]);
}

void gen_decorate(generator *g, size_t count, const uint32_t *operands)
{
    gen_write(g, &g->notes, OP_Decorate, count, operands);
}

static gen_value define(generator *g, gen_words *section, spv_op op, const gen_type *type,
                        size_t count, const uint32_t *operands)
{
    uint32_t words[4 + 2 * GEN_MAX_MEMBERS] = {type ? type->id : g->void_type, g->bound++, g->glsl,
                                               spv_ops[op].code};
    size_t first = spv_is_glsl(op) ? 4 : 2;
    for (size_t i = 0; i < count; i++)
        words[first + i] = operands[i];
    gen_write(g, section, spv_is_glsl(op) ? OP_ExtInst : op, first + count, words);
    return (gen_value){words[1], type};
}

gen_value gen_emit(generator *g, spv_op op, const gen_type *type, size_t count,
                   const uint32_t *operands)
{
    g->function.cost += g->repeats;
    return define(g, &g->code, op, type, count, operands);
}

static gen_type *add_type(generator *g, gen_type like)
{
    gen_type *type = UTIL_NEW(g->arena, gen_type, 1);
    *type = like;
    type->id = g->bound++;
    UTIL_PUSH(g->arena, g->types, type);
    return type;
}

static const gen_type *intern(generator *g, gen_type like)
{
    for (uint32_t i = 0; i < g->types.count; i++) {
        const gen_type *type = g->types.data[i];
        if (type->kind == like.kind && type->bits == like.bits && type->count == like.count &&
            type->members[0] == like.members[0])
            return type;
    }
    const gen_type *type = add_type(g, like), *element = like.members[0];
    gen_words *out = &g->globals;
    if (like.kind == GEN_POINTER)
        gen_write(g, out, OP_TypePointer, GEN_LIST(type->id, like.count, element->id));
    else if (element)
        gen_write(g, out, like.kind == GEN_MATRIX ? OP_TypeMatrix : OP_TypeVector,
                  GEN_LIST(type->id, element->id, like.count));
    else if (like.kind == GEN_BOOL)
        gen_write(g, out, OP_TypeBool, GEN_LIST(type->id));
    else if (like.kind == GEN_FLOAT)
        gen_write(g, out, OP_TypeFloat, GEN_LIST(type->id, like.bits));
    else
        gen_write(g, out, OP_TypeInt, GEN_LIST(type->id, like.bits, like.kind == GEN_INT));
    return type;
}

const gen_type *gen_vector(generator *g, gen_kind kind, unsigned bits, unsigned lanes)
{
    gen_type like = {.kind = kind, .bits = kind == GEN_BOOL ? 1 : bits, .count = 1};
    const gen_type *scalar = intern(g, like);
    like.count = lanes;
    like.members[0] = scalar;
    return lanes == 1 ? scalar : intern(g, like);
}

const gen_type *gen_matrix(generator *g, unsigned columns, unsigned rows)
{
    return intern(g, (gen_type){.kind = GEN_MATRIX,
                                .count = columns,
                                .members = {gen_vector(g, GEN_FLOAT, 32, rows)}});
}

const gen_type *gen_pointer(generator *g, uint32_t storage, const gen_type *pointee)
{
    return intern(g, (gen_type){.kind = GEN_POINTER, .count = storage, .members = {pointee}});
}

gen_type *gen_array(generator *g, const gen_type *element, unsigned count)
{
    uint32_t length = gen_index(g, count);
    gen_type *type =
        add_type(g, (gen_type){.kind = GEN_ARRAY, .count = count, .members = {element}});
    gen_write(g, &g->globals, count ? OP_TypeArray : OP_TypeRuntimeArray, count ? 3 : 2,
              (uint32_t[]){type->id, element->id, length});
    return type;
}

gen_type *gen_struct(generator *g, unsigned count, const gen_type *const *members)
{
    gen_type *type = add_type(g, (gen_type){.kind = GEN_STRUCT, .count = count});
    uint32_t words[1 + GEN_MAX_MEMBERS] = {type->id};
    for (unsigned i = 0; i < count; i++) {
        type->members[i] = members[i];
        words[1 + i] = members[i]->id;
    }
    gen_write(g, &g->globals, OP_TypeStruct, 1 + count, words);
    return type;
}

static uint32_t scalar_constant(generator *g, spv_op op, const gen_type *type, uint64_t bits)
{
    if (type->kind == GEN_BOOL)
        return define(g, &g->globals, bits & 1 ? OP_ConstantTrue : OP_ConstantFalse, type, 0, NULL)
            .id;
    bits = type->kind == GEN_INT ? (uint64_t)util_sign_extend(bits, type->bits)
                                 : bits & util_mask(type->bits);
    return define(g, &g->globals, op, type, type->bits == 64 ? 2 : 1,
                  (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)})
        .id;
}

uint32_t gen_integer(generator *g, const gen_type *type, uint64_t value)
{
    if (type->count == 1)
        return scalar_constant(g, OP_Constant, type, value);
    uint32_t lane = scalar_constant(g, OP_Constant, type->members[0], value);
    return define(g, &g->globals, OP_ConstantComposite, type, type->count,
                  (uint32_t[]){lane, lane, lane, lane})
        .id;
}

uint32_t gen_float(generator *g, const gen_type *type, double value)
{
    uint64_t bits = util_bits_of((float)value);
    if (type->bits == 64)
        memcpy(&bits, &value, sizeof bits);
    return gen_integer(g, type,
                       type->bits == 16 ? util_single_to_half((uint32_t)bits, false) : bits);
}

uint32_t gen_index(generator *g, uint32_t value)
{
    return gen_integer(g, gen_vector(g, GEN_UINT, 32, 1), value);
}

/* Mostly the numbers that rules look for. */
static uint32_t random_number(generator *g, const gen_type *type, bool may_be_special)
{
    static const double floats[] = {0,  0,    1, 1, -1,  -0.0, 0.5, 2,
                                    -2, 0.25, 3, 4, 0.1, 255,  1.5, -0.75};
    if (type->kind == GEN_FLOAT)
        return gen_float(g, type, GEN_PICK(g, floats));
    uint64_t power = (uint64_t)1 << gen_below(g, type->bits),
             sign = (uint64_t)1 << (type->bits - 1);
    uint64_t small = gen_below(g, 20), any = test_random(&g->random);
    const uint64_t values[] = {0,         0,    1,        1,     2,     UINT64_MAX, power, power,
                               power - 1, sign, sign - 1, small, small, 0 - small,  0xff,  any};
    uint64_t value = GEN_PICK(g, values);
    if (!may_be_special || type->count > 1 || type->bits != 32 || !gen_chance(g, 2))
        return gen_integer(g, type, value);
    uint32_t id = scalar_constant(g, OP_SpecConstant, type, value);
    gen_decorate(g, GEN_LIST(id, SPV_Decoration_SpecId, id));
    return id;
}

static gen_value constant_or_undefined(generator *g, const gen_type *type, bool may_be_special)
{
    if (g->uses_undefined && gen_chance(g, 4))
        return define(g, &g->globals, OP_Undef, type, 0, NULL);
    if (gen_chance(g, 4))
        return define(g, &g->globals, OP_ConstantNull, type, 0, NULL);
    if (!gen_has_parts(type) || (type->kind <= GEN_FLOAT && gen_chance(g, 60)))
        return (gen_value){random_number(g, type, may_be_special), type};
    uint32_t parts[2 * GEN_MAX_MEMBERS];
    for (unsigned i = 0; i < type->count; i++)
        parts[i] = constant_or_undefined(g, gen_part(type, i), false).id;
    return define(g, &g->globals, OP_ConstantComposite, type, type->count, parts);
}

gen_value gen_constant(generator *g, const gen_type *type)
{
    return constant_or_undefined(g, type, true);
}

uint32_t gen_defined_constant(generator *g, const gen_type *type)
{
    bool uses_undefined = g->uses_undefined;
    g->uses_undefined = false;
    uint32_t id = gen_constant(g, type).id;
    g->uses_undefined = uses_undefined;
    return id;
}

const gen_type *gen_any_width(generator *g, gen_kind kind, unsigned lanes)
{
    static const unsigned widths[] = {8, 16, 16, 64, 32, 32, 32, 32};
    unsigned bits = GEN_PICK(g, widths);
    unsigned needs = bits < 32 ? GEN_NARROW : kind == GEN_FLOAT ? GEN_FLOAT64 : GEN_INT64;
    if (!(g->features & needs) || (kind == GEN_FLOAT && bits == 8))
        bits = 32;
    return gen_vector(g, kind, bits, lanes);
}

static const gen_type *new_type(generator *g, unsigned depth)
{
    static const gen_kind kinds[] = {GEN_BOOL, GEN_INT, GEN_INT, GEN_UINT, GEN_UINT};
    unsigned choice = gen_below(g, depth ? 12 : 9), count = 2 + gen_below(g, 3);
    if (choice < 8) {
        gen_kind kind = gen_chance(g, g->float_share) ? GEN_FLOAT : GEN_PICK(g, kinds);
        return gen_any_width(g, kind, choice < 5 ? 1 : count);
    }
    if (choice == 8)
        return gen_matrix(g, count, gen_chance(g, 60) ? count : 2 + gen_below(g, 3));
    const gen_type *members[4];
    for (unsigned i = 0; i < count; i++)
        members[i] = gen_chance(g, 50) ? gen_vector(g, GEN_UINT, 32, 1) : new_type(g, depth - 1);
    if (choice == 9)
        return gen_struct(g, count, members);
    return gen_array(g, members[0],
                     members[0]->kind <= GEN_FLOAT && choice == 10 ? 3 * count : count);
}

const gen_type *gen_any_type(generator *g)
{
    if (g->favourites.count < 4 || gen_chance(g, 4)) {
        const gen_type *type = new_type(g, 2);
        UTIL_PUSH(g->arena, g->favourites, type);
    }
    return g->favourites.data[gen_below(g, g->favourites.count)];
}
