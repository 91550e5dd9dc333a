/* Code whose meaning lies in where it runs or in a decoration, and not in its values alone. Each
 * kind tempts an optimizer to a rewrite that would be right for plain arithmetic. */
#include "generator/generator.h"

#include <math.h>

#define KEYS 4
#define ALL_FAST_MATH 0x7000f

static const gen_type *word_type(generator *g)
{
    return gen_vector(g, GEN_UINT, 32, 1);
}

static void put(generator *g, spv_op op, size_t count, const uint32_t *operands)
{
    gen_write(g, &g->code, op, count, operands);
}

static uint32_t declare_words(generator *g, uint32_t storage, unsigned count, uint32_t stride,
                              bool is_cleared)
{
    const gen_type *block = gen_block_of(g, gen_laid_out_array(g, word_type(g), count, stride));
    uint32_t zeros = is_cleared ? g->bound++ : 0;
    if (zeros)
        gen_write(g, &g->globals, OP_ConstantNull, GEN_LIST(block->id, zeros));
    return gen_variable(g, storage, block, zeros).id;
}

/* Nothing names the block whose initializer clears the other. */
static void declare_shared_views(generator *g)
{
    uint32_t cleared = declare_words(g, SPV_StorageClass_Workgroup, KEYS, 4, true);
    g->hazards.shared_view = declare_words(g, SPV_StorageClass_Workgroup, KEYS, 4, false);
    gen_decorate(g, GEN_LIST(cleared, SPV_Decoration_Aliased));
    gen_decorate(g, GEN_LIST(g->hazards.shared_view, SPV_Decoration_Aliased));
}

/* Nothing reads it, but it makes the shader run once for each sample. */
static void declare_sample_id(generator *g)
{
    const gen_type *index = gen_vector(g, GEN_INT, 32, 1);
    const gen_type *type = gen_struct(g, 1, &index);
    uint32_t block = type->id;
    gen_variable(g, SPV_StorageClass_Input, type, 0);
    gen_decorate(g, GEN_LIST(block, SPV_Decoration_Block));
    gen_write(g, &g->notes, OP_MemberDecorate,
              GEN_LIST(block, 0, SPV_Decoration_BuiltIn, SPV_BuiltIn_SampleId));
    gen_write(g, &g->notes, OP_MemberDecorate, GEN_LIST(block, 0, SPV_Decoration_Flat));
}

void gen_declare_hazards(generator *g)
{
    gen_hazards *h = &g->hazards;
    h->has_fast_math = gen_chance(g, 20);
    h->fast_type = gen_vector(g, GEN_FLOAT, 32, 1)->id;
    h->fast_flags = gen_index(g, ALL_FAST_MATH);
    h->optional_block = declare_words(g, SPV_StorageClass_Uniform, KEYS, 16, false);
    gen_bind(g, h->optional_block, 4);
    const gen_type *textures = gen_array(g, g->sampled_image, KEYS);
    h->textures = gen_variable(g, SPV_StorageClass_UniformConstant, textures, 0).id;
    gen_bind(g, h->textures, 5);
    if (g->model == SPV_ExecutionModel_GLCompute) {
        h->totals = declare_words(g, SPV_StorageClass_StorageBuffer, 0, 4, false);
        gen_bind(g, h->totals, 6);
        gen_decorate(g, GEN_LIST(h->totals, SPV_Decoration_Volatile));
        if (!g->shared.id && gen_chance(g, 40))
            declare_shared_views(g);
        return;
    }
    h->key = gen_variable(g, SPV_StorageClass_Input, word_type(g), 0).id;
    gen_decorate(g, GEN_LIST(h->key, SPV_Decoration_Location, 4));
    if (g->model == SPV_ExecutionModel_Vertex) {
        gen_decorate(g, GEN_LIST(g->output.id, SPV_Decoration_Invariant));
        return;
    }
    gen_decorate(g, GEN_LIST(h->key, SPV_Decoration_Flat));
    if (gen_chance(g, 30))
        declare_sample_id(g);
}

static void write_extension(generator *g, gen_words *out, const char *name)
{
    uint32_t words[16] = {0};
    memcpy(words, name, strlen(name) + 1);
    gen_write(g, out, OP_Extension, strlen(name) / 4 + 1, words);
}

void gen_write_hazard_needs(generator *g, gen_words *out)
{
    static const uint32_t capabilities[] = {SPV_Capability_GroupNonUniformArithmetic,
                                            SPV_Capability_SampledImageArrayDynamicIndexing,
                                            SPV_Capability_SampleRateShading};
    const gen_hazards *h = &g->hazards;
    if (!(g->features & GEN_HAZARDS))
        return;
    for (unsigned i = 0; i < UTIL_COUNT(capabilities); i++)
        gen_write(g, out, OP_Capability, 1, &capabilities[i]);
    if (h->has_fast_math)
        gen_write(g, out, OP_Capability, GEN_LIST(SPV_Capability_FloatControls2));
    if (h->shared_view) {
        gen_write(g, out, OP_Capability, GEN_LIST(SPV_Capability_WorkgroupMemoryExplicitLayoutKHR));
        write_extension(g, out, "SPV_KHR_workgroup_memory_explicit_layout");
    }
    if (h->has_fast_math)
        write_extension(g, out, "SPV_KHR_float_controls2");
    if (h->totals)
        write_extension(g, out, "SPV_KHR_maximal_reconvergence");
}

void gen_write_hazard_modes(generator *g, gen_words *out)
{
    if (g->hazards.totals)
        gen_write(g, out, OP_ExecutionMode,
                  GEN_LIST(g->function.id, SPV_ExecutionMode_MaximallyReconvergesKHR));
    if (g->hazards.has_fast_math)
        gen_write(g, out, OP_ExecutionModeId,
                  GEN_LIST(g->function.id, SPV_ExecutionMode_FPFastMathDefault,
                           g->hazards.fast_type, g->hazards.fast_flags));
}

static uint32_t word_in(generator *g, uint32_t storage, uint32_t block, uint32_t index)
{
    const gen_type *pointer = gen_pointer(g, storage, word_type(g));
    return gen_emit(g, OP_AccessChain, pointer, GEN_LIST(block, gen_index(g, 0), index)).id;
}

static uint32_t load_word(generator *g, uint32_t pointer)
{
    return gen_emit(g, OP_Load, word_type(g), GEN_LIST(pointer)).id;
}

static uint32_t with_constant(generator *g, spv_op op, uint32_t value, uint32_t constant)
{
    const gen_type *word = word_type(g);
    return gen_emit(g, op, word, GEN_LIST(value, gen_index(g, constant))).id;
}

/* Below KEYS, and not the same in all invocations. */
static uint32_t own_key(generator *g)
{
    return g->hazards.key ? with_constant(g, OP_BitwiseAnd, load_word(g, g->hazards.key), KEYS - 1)
                          : g->slot;
}

static uint32_t are_equal(generator *g, uint32_t a, uint32_t b)
{
    return gen_emit(g, OP_IEqual, gen_vector(g, GEN_BOOL, 1, 1), GEN_LIST(a, b)).id;
}

typedef gen_value guarded_work(generator *g, uint32_t key);

/* A branch so short that a selection would be cheaper. */
static gen_value under_guard(generator *g, guarded_work *work, uint32_t otherwise)
{
    uint32_t key = own_key(g), test = are_equal(g, key, gen_index(g, gen_below(g, KEYS)));
    uint32_t before = g->label, inside = g->bound++, merge = g->bound++;
    put(g, OP_SelectionMerge, GEN_LIST(merge, 0));
    put(g, OP_BranchConditional, GEN_LIST(test, inside, merge));
    gen_start_block(g, inside);
    gen_value value = work(g, key);
    put(g, OP_Branch, GEN_LIST(merge));
    gen_start_block(g, merge);
    return gen_emit(g, OP_Phi, value.type, GEN_LIST(value.id, inside, otherwise, before));
}

static gen_value load_optional(generator *g, uint32_t key)
{
    (void)key;
    uint32_t index = gen_index(g, gen_below(g, KEYS));
    uint32_t pointer = word_in(g, SPV_StorageClass_Uniform, g->hazards.optional_block, index);
    return gen_emit(g, OP_Load, word_type(g), GEN_LIST(pointer));
}

static gen_value uniform_square(generator *g, uint32_t key)
{
    gen_value square = gen_emit(g, OP_IMul, word_type(g), GEN_LIST(key, key));
    gen_decorate(g, GEN_LIST(square.id, SPV_Decoration_Uniform));
    return square;
}

static gen_value key_as_float(generator *g, uint32_t key)
{
    return gen_emit(g, OP_ConvertUToF, gen_vector(g, GEN_FLOAT, 32, 1), GEN_LIST(key));
}

static void carry_infinity(generator *g)
{
    uint32_t infinity = gen_float(g, gen_vector(g, GEN_FLOAT, 32, 1), INFINITY);
    gen_value phi = under_guard(g, key_as_float, infinity);
    gen_value bits = gen_emit(g, OP_Bitcast, word_type(g), GEN_LIST(phi.id));
    gen_decorate(g, GEN_LIST(phi.id, SPV_Decoration_FPFastMathMode, 0));
    gen_decorate(g, GEN_LIST(bits.id, SPV_Decoration_FPFastMathMode, 0));
    gen_observe(g, bits);
}

static gen_value count_lanes(generator *g, uint32_t key)
{
    uint32_t scope = gen_index(g, SPV_Scope_Subgroup), term = with_constant(g, OP_IAdd, key, 1);
    return gen_emit(g, OP_GroupNonUniformIAdd, word_type(g),
                    GEN_LIST(scope, SPV_GroupOperation_Reduce, term));
}

static gen_value sample_by_key(generator *g, uint32_t key)
{
    const gen_type *pointer = gen_pointer(g, SPV_StorageClass_UniformConstant, g->sampled_image);
    uint32_t place = gen_float(g, gen_vector(g, GEN_FLOAT, 32, 2), 0.25);
    uint32_t level = gen_float(g, gen_vector(g, GEN_FLOAT, 32, 1), 0);
    uint32_t element = gen_emit(g, OP_AccessChain, pointer, GEN_LIST(g->hazards.textures, key)).id;
    uint32_t image = gen_emit(g, OP_Load, g->sampled_image, GEN_LIST(element)).id;
    return gen_emit(g, OP_ImageSampleExplicitLod, gen_vector(g, GEN_FLOAT, 32, 4),
                    GEN_LIST(image, place, SPV_ImageOperands_Lod, level));
}

/* The total is the workgroup's own. */
static gen_value add_to_total(generator *g, uint32_t key)
{
    uint32_t group = with_constant(g, OP_UDiv, g->record, KEYS);
    uint32_t total = word_in(g, SPV_StorageClass_StorageBuffer, g->hazards.totals, group);
    uint32_t before = load_word(g, total), scaled = with_constant(g, OP_IMul, before, 31);
    gen_value after = gen_emit(g, OP_IAdd, word_type(g), GEN_LIST(scaled, key));
    put(g, OP_Store, GEN_LIST(total, after.id));
    return after;
}

/* The invocations of each key work in a trip of their own, just before they leave the loop. */
static void take_turns(generator *g, guarded_work *work)
{
    uint32_t key = own_key(g), zero = gen_index(g, 0), one = gen_index(g, 1), before = g->label;
    uint32_t header = g->bound++, body = g->bound++, inside = g->bound++, latch = g->bound++;
    uint32_t merge = g->bound++, next = g->bound++;
    put(g, OP_Branch, GEN_LIST(header));
    gen_start_block(g, header);
    uint32_t turn = gen_emit(g, OP_Phi, word_type(g), GEN_LIST(zero, before, next, latch)).id;
    put(g, OP_LoopMerge, GEN_LIST(merge, latch, 0));
    put(g, OP_Branch, GEN_LIST(body));
    gen_start_block(g, body);
    put(g, OP_BranchConditional, GEN_LIST(are_equal(g, turn, key), inside, latch));
    gen_start_block(g, inside);
    gen_value value = work(g, key);
    put(g, OP_Branch, GEN_LIST(merge));
    gen_start_block(g, latch);
    put(g, OP_IAdd, GEN_LIST(word_type(g)->id, next, turn, one));
    put(g, OP_Branch, GEN_LIST(header));
    gen_start_block(g, merge);
    gen_observe(g, value);
}

/* Two equal products, of which only one feeds the invariant output and only one is decorated. */
static void twin_products(generator *g)
{
    const gen_type *type = g->output.type;
    uint32_t a = gen_operand(g, type, 0).id, b = gen_operand(g, type, 0).id;
    gen_value twins[2];
    for (unsigned i = 0; i < 2; i++)
        twins[i] = gen_emit(g, OP_FMul, type, GEN_LIST(a, b));
    uint32_t decoration = g->hazards.has_fast_math || gen_chance(g, 50)
                              ? SPV_Decoration_RelaxedPrecision
                              : SPV_Decoration_NoContraction;
    gen_decorate(g, GEN_LIST(GEN_PICK(g, twins).id, decoration));
    unsigned side = gen_below(g, 2);
    uint32_t sum = gen_emit(g, OP_FAdd, type, GEN_LIST(twins[side].id, a)).id;
    put(g, OP_Store, GEN_LIST(g->output.id, sum));
    gen_observe(g, twins[!side]);
}

void gen_hazard(generator *g)
{
    const gen_hazards *h = &g->hazards;
    unsigned choice = gen_below(g, 8);
    if (choice < 4 && g->model == SPV_ExecutionModel_Vertex && gen_chance(g, 70)) {
        twin_products(g);
    } else if (choice < 3) {
        bool is_alone = h->totals && g->is_converged;
        take_turns(g, choice == 0               ? sample_by_key
                      : choice == 1 && is_alone ? add_to_total
                                                : count_lanes);
    } else if (choice == 3 && h->shared_view) {
        uint32_t pointer = word_in(g, SPV_StorageClass_Workgroup, h->shared_view, g->slot);
        gen_observe(g, gen_emit(g, OP_Load, word_type(g), GEN_LIST(pointer)));
    } else if (choice < 6 && h->has_fast_math) {
        carry_infinity(g);
    } else {
        uint32_t otherwise = gen_operand(g, word_type(g), 0).id;
        gen_observe(g, under_guard(g, choice % 2 ? load_optional : uniform_square, otherwise));
    }
}
