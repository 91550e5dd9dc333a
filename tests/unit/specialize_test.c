/* hone_specialize with values that would make a module invalid. */
#include "api_module.h"

/* clang-format off */
enum { UINT = FIRST_LOCAL, UNIT, WIDTH, LENGTH, ARRAY, BLOCK, BLOCK_POINTER, BUFFER, LABEL, BOUND };
/* clang-format on */

/* layout(local_size_x_id = 0) in; buffer { uint a[LENGTH]; layout(offset = 8) uint b; }; */
static void put_kernel(module_writer *w)
{
    PUT(Capability, SPV_Capability_Shader);
    PUT(MemoryModel, SPV_AddressingModel_Logical, SPV_MemoryModel_GLSL450);
    PUT(EntryPoint, SPV_ExecutionModel_GLCompute, MAIN, 'm');
    PUT(ExecutionModeId, MAIN, SPV_ExecutionMode_LocalSizeId, WIDTH, UNIT, UNIT);
    PUT(Decorate, WIDTH, SPV_Decoration_SpecId, 0);
    PUT(Decorate, LENGTH, SPV_Decoration_SpecId, 1);
    PUT(Decorate, ARRAY, SPV_Decoration_ArrayStride, 4);
    PUT(Decorate, BLOCK, SPV_Decoration_Block);
    PUT(MemberDecorate, BLOCK, 0, SPV_Decoration_Offset, 0);
    PUT(MemberDecorate, BLOCK, 1, SPV_Decoration_Offset, 8);
    PUT(Decorate, BUFFER, SPV_Decoration_DescriptorSet, 0);
    PUT(Decorate, BUFFER, SPV_Decoration_Binding, 0);
    PUT(TypeVoid, VOID);
    PUT(TypeFunction, MAIN_TYPE, VOID);
    PUT(TypeInt, UINT, 32, 0);
    PUT(Constant, UINT, UNIT, 1);
    PUT(SpecConstant, UINT, WIDTH, 1);
    PUT(SpecConstant, UINT, LENGTH, 1);
    PUT(TypeArray, ARRAY, UINT, LENGTH);
    PUT(TypeStruct, BLOCK, ARRAY, UINT);
    PUT(TypePointer, BLOCK_POINTER, SPV_StorageClass_StorageBuffer, BLOCK);
    PUT(Variable, BLOCK_POINTER, BUFFER, SPV_StorageClass_StorageBuffer);
    PUT(Function, VOID, MAIN, 0, MAIN_TYPE);
    PUT(Label, LABEL);
    PUT_BARE(Return);
    PUT_BARE(FunctionEnd);
}

static void values_that_break_the_module_are_refused(void **state)
{
    (void)state;
    static const struct {
        uint32_t values[2];
        const char *message;
    } cases[] = {{{0, 1}, "the size of a workgroup less than 1"},
                 {{1, 0}, "an array's length less than 1"},
                 {{1, 3}, "over the next member, at offset 8"},
                 {{1, UINT32_MAX}, "over the next member, at offset 8"},
                 {{64, 2}, NULL}};
    uint32_t words[128] = {SPV_MAGIC, SPV_VERSION(1, 3), 0, BOUND, 0};
    module_writer writer = {words, 5};
    put_kernel(&writer);
    hone_context *context = hone_context_create();
    hone_options *options = hone_options_create(context);
    hone_prepared *prepared;
    assert_ok(hone_options_set_flag(options, HONE_PRESERVE_BINDINGS, 1));
    assert_ok(hone_prepare(context, options, words, writer.count * sizeof *words, &prepared));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const hone_specialization_entry entries[] = {{0, 0, 4}, {1, 4, 4}};
        const hone_specialization_info info = {2, entries, 8, cases[i].values};
        module m;
        assert_int_equal(hone_specialize(context, prepared, &info, &m.words, &m.size),
                         cases[i].message ? HONE_ERROR_ARGUMENT : HONE_OK);
        if (cases[i].message)
            assert_non_null(strstr(hone_message_text(context, 0), cases[i].message));
        else
            assert_int_equal(count_op(m, OP_SpecConstant), 0);
    }
    hone_prepared_destroy(prepared);
    hone_options_destroy(options);
    hone_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_that_break_the_module_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
