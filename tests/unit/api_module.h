/* A module for the tests of the public API, and ways to look into results. */
#ifndef HONE_TESTS_API_MODULE_H
#define HONE_TESTS_API_MODULE_H

#include "grammar/grammar.h"
#include "test.h"

#include <hone/hone.h>
#include <stdlib.h>
#include <string.h>

#define FLOAT_ONE 0x3f800000u
#define FLOAT_SEVEN 0x40e00000u
#define GAIN_ID 7
#define BIAS_ID 8
#define UNUSED_SWITCH_ID 100000
#define UNKNOWN_OPCODE 0xfff0u

/* Changes what the module means, so that a test can tell whether it fired. */
#define SEVEN_RULE "seven: (fmul x 7.0) => (fdiv x 7.0)"

typedef struct module {
    const uint32_t *words;
    size_t size; /* in bytes */
} module;

typedef struct module_writer {
    uint32_t *words;
    size_t count;
} module_writer;

static inline void put_words(module_writer *w, spv_op op, const uint32_t *words, size_t count)
{
    w->words[w->count++] = (uint32_t)(count + 1) << 16 | spv_ops[op].code;
    for (size_t i = 0; i < count; i++)
        w->words[w->count++] = words[i];
}

#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4
#define PUT(op, ...) put_words(w, OP_##op, WORDS(__VA_ARGS__))
#define PUT_BARE(op) put_words(w, OP_##op, NULL, 0)

/* clang-format off */
enum {
    MAIN = 1, HELPER, VOID, FLOAT, MAIN_TYPE, HELPER_TYPE, IN_POINTER, OUT_POINTER, LOCAL_POINTER,
    SAMPLER, SAMPLER_POINTER, INPUT, UNUSED_INPUT, OUTPUT, UNUSED_SAMPLER, ZERO, ONE, SEVEN, GAIN,
    BIAS, BOOL, UNUSED_SWITCH, FIRST_LOCAL
};
/* clang-format on */

static inline void put_globals(module_writer *w)
{
    const uint32_t main_text = 0x6e69616d;
    PUT(Capability, SPV_Capability_Shader);
    PUT(MemoryModel, SPV_AddressingModel_Logical, SPV_MemoryModel_GLSL450);
    PUT(EntryPoint, SPV_ExecutionModel_Fragment, MAIN, main_text, 0, INPUT, UNUSED_INPUT, OUTPUT);
    PUT(ExecutionMode, MAIN, SPV_ExecutionMode_OriginUpperLeft);
    PUT(Name, MAIN, main_text, 0);
    PUT(Decorate, INPUT, SPV_Decoration_Location, 0);
    PUT(Decorate, UNUSED_INPUT, SPV_Decoration_Location, 1);
    PUT(Decorate, OUTPUT, SPV_Decoration_Location, 0);
    PUT(Decorate, UNUSED_SAMPLER, SPV_Decoration_DescriptorSet, 0);
    PUT(Decorate, UNUSED_SAMPLER, SPV_Decoration_Binding, 0);
    PUT(Decorate, GAIN, SPV_Decoration_SpecId, GAIN_ID);
    PUT(Decorate, BIAS, SPV_Decoration_SpecId, BIAS_ID);
    PUT(Decorate, UNUSED_SWITCH, SPV_Decoration_SpecId, UNUSED_SWITCH_ID);
    PUT(TypeVoid, VOID);
    PUT(TypeFloat, FLOAT, 32);
    PUT(TypeFunction, MAIN_TYPE, VOID);
    PUT(TypeFunction, HELPER_TYPE, FLOAT, FLOAT);
    PUT(TypePointer, IN_POINTER, SPV_StorageClass_Input, FLOAT);
    PUT(TypePointer, OUT_POINTER, SPV_StorageClass_Output, FLOAT);
    PUT(TypePointer, LOCAL_POINTER, SPV_StorageClass_Function, FLOAT);
    PUT(TypeSampler, SAMPLER);
    PUT(TypePointer, SAMPLER_POINTER, SPV_StorageClass_UniformConstant, SAMPLER);
    PUT(Variable, IN_POINTER, INPUT, SPV_StorageClass_Input);
    PUT(Variable, IN_POINTER, UNUSED_INPUT, SPV_StorageClass_Input);
    PUT(Variable, OUT_POINTER, OUTPUT, SPV_StorageClass_Output);
    PUT(Variable, SAMPLER_POINTER, UNUSED_SAMPLER, SPV_StorageClass_UniformConstant);
    PUT(Constant, FLOAT, ZERO, 0);
    PUT(Constant, FLOAT, ONE, FLOAT_ONE);
    PUT(Constant, FLOAT, SEVEN, FLOAT_SEVEN);
    PUT(SpecConstant, FLOAT, GAIN, FLOAT_ONE);
    PUT(SpecConstant, FLOAT, BIAS, 0);
    PUT(TypeBool, BOOL);
    PUT(SpecConstantTrue, BOOL, UNUSED_SWITCH);
}

/* A fragment shader of SPIR-V 1.3, with an input, a sampler and a constant that it does not use:
 *
 *     float helper(float x) { float local = x; return local - BIAS; }
 *     output = helper(...helper(input * 7.0 + 0.0)...) * GAIN;   // `calls` times
 *
 * The caller frees the words. */
static inline module make_module(uint32_t calls)
{
    module_writer writer = {malloc((300 + (size_t)calls * 5) * 4), 5}, *w = &writer;
    put_globals(w);
    uint32_t id = FIRST_LOCAL;
    PUT(Function, VOID, MAIN, 0, MAIN_TYPE);
    PUT(Label, id);
    PUT(Load, FLOAT, id + 1, INPUT);
    PUT(FMul, FLOAT, id + 2, id + 1, SEVEN);
    PUT(FAdd, FLOAT, id + 3, id + 2, ZERO);
    for (id += 3; calls--; id++)
        PUT(FunctionCall, FLOAT, id + 1, HELPER, id);
    PUT(FMul, FLOAT, id + 1, id, GAIN);
    PUT(Store, OUTPUT, id + 1);
    PUT_BARE(Return);
    PUT_BARE(FunctionEnd);

    id += 2;
    PUT(Function, FLOAT, HELPER, 0, HELPER_TYPE);
    PUT(FunctionParameter, FLOAT, id);
    PUT(Label, id + 1);
    PUT(Variable, LOCAL_POINTER, id + 2, SPV_StorageClass_Function);
    PUT(Store, id + 2, id);
    PUT(Load, FLOAT, id + 3, id + 2);
    PUT(FSub, FLOAT, id + 4, id + 3, BIAS);
    PUT(ReturnValue, id + 4);
    PUT_BARE(FunctionEnd);
    memcpy(w->words, (uint32_t[]){0x07230203, 0x00010300, 0, id + 5, 0}, 20);
    return (module){w->words, w->count * 4};
}

static inline module copy_module(module m)
{
    return (module){memcpy(malloc(m.size + 1), m.words, m.size), m.size};
}

static inline void free_module(module m)
{
    free((void *)m.words);
}

/* The offset of the first `op` after the instruction at `at`, or 0. 0 starts the search. */
static inline size_t find_op(module m, spv_op op, size_t at)
{
    for (at = at ? at + (m.words[at] >> 16) : 5; at < m.size / 4; at += m.words[at] >> 16) {
        if ((m.words[at] & 0xffff) == spv_ops[op].code)
            return at;
    }
    return 0;
}

static inline unsigned count_op(module m, spv_op op)
{
    unsigned count = 0;
    for (size_t at = 0; (at = find_op(m, op, at));)
        count++;
    return count;
}

/* A copy, with an opcode from the future in the place of the addition. */
static inline module with_unknown_opcode(module m)
{
    module copy = copy_module(m);
    ((uint32_t *)copy.words)[find_op(m, OP_FAdd, 0)] = 5 << 16 | UNKNOWN_OPCODE;
    return copy;
}

#define assert_same_module(a, b)                                                                   \
    do {                                                                                           \
        const module left = (a), right = (b);                                                      \
        assert_int_equal(left.size, right.size);                                                   \
        assert_memory_equal(left.words, right.words, left.size);                                   \
    } while (0)

#define assert_ok(call) assert_int_equal(call, HONE_OK)

#endif
