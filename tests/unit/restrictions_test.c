/* Every enumerant of the grammar must have a row that says what it forbids. */
#include "grammar/restrictions.h"
#include "test.h"

static unsigned decoration_forbids(uint32_t decoration)
{
    return spv_decoration_forbids((uint32_t[]){decoration, SPV_BuiltIn_FragCoord});
}

static const struct {
    unsigned kind;
    unsigned (*forbids)(uint32_t value);
} tables[] = {{SPV_KIND_Decoration, decoration_forbids},
              {SPV_KIND_ExecutionMode, spv_mode_forbids},
              {SPV_KIND_MemoryAccess, spv_memory_operands_forbid},
              {SPV_KIND_ImageOperands, spv_image_operands_forbid}};

#define NUM_TABLES (sizeof tables / sizeof *tables)

static void every_enumerant_has_a_row(void **state)
{
    (void)state;
    for (size_t t = 0; t < NUM_TABLES; t++) {
        const spv_enum *kind = &spv_enums[tables[t].kind - SPV_KIND_FIRST_ENUM];
        assert_true(kind->count > 0);
        for (unsigned i = 0; i < kind->count; i++) {
            const spv_enumerant *enumerant = &spv_enumerants[kind->first + i];
            if (tables[t].forbids(enumerant->value) & SPV_HAS_NO_ROW)
                fail_msg("%s %s has no row in src/grammar/restrictions.c", spv_names + kind->name,
                         spv_names + enumerant->name);
        }
    }
}

static void an_unknown_enumerant_forbids_everything(void **state)
{
    (void)state;
    for (size_t t = 0; t < NUM_TABLES; t++)
        assert_int_equal(tables[t].forbids(1u << 30), SPV_FORBIDS_ALL | SPV_HAS_NO_ROW);
}

static void a_mask_forbids_what_any_of_its_bits_does(void **state)
{
    (void)state;
    assert_int_equal(spv_memory_operands_forbid(SPV_MemoryAccess_Aligned), 0);
    assert_int_equal(spv_memory_operands_forbid(SPV_MemoryAccess_Aligned |
                                                SPV_MemoryAccess_MakePointerVisible |
                                                SPV_MemoryAccess_NonPrivatePointer),
                     SPV_FORBIDS_REORDERING | SPV_FORBIDS_SUBSTITUTION);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_enumerant_has_a_row),
                                       cmocka_unit_test(an_unknown_enumerant_forbids_everything),
                                       cmocka_unit_test(a_mask_forbids_what_any_of_its_bits_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
