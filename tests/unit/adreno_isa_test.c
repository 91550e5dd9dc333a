/* The encoder, the decoder and the disassembler. */
#include "test.h"

#include "adreno/isa.h"

/* Each word is what Mesa 25.0's assembler makes of the text. */
static const struct {
    uint64_t word;
    const char *text;
} known[] = {
    {0xc6e6e010cc00001a, "shfl.rdown.u32 r4.x, r3.y, r51.x"},
    {0xc6e6202810800030, "shfl.xor.u32 r10.x, r6.x, 16"},
    {0x240cc00200030a04, "swz.u32u32 r0.z, r0.w, r1.x, r2.z"},
    {0xc706001804800028, "stc.u32 c[24], r5.x, 4"},
    {0xc706010701800000, "stc.u32 c[a1.x+7], r0.x, 1"},
    {0xc03606ff07c78102, "ldc.256.k.imm.base1 c[a1.x], 7, 3"},
    {0xc026000000478000, "ldc.offset0.1.imm r0.x, r0.x, 0"},
    {0xc026080005c79542, "ldc.offset2.2.uniform.base1 r0.x, 5, r1.x"},
    {0xc02000000061bb80, "ldib.b.typed.2d.f16.4.nonuniform.base0 hr0.x, r0.x, r0.x"},
    {0xc024000000674100, "stib.b.untyped.1d.u16.1.imm.base0 hr0.x, r0.x, 0"},
    {0xc03a000000658b40, "atomic.b.min.typed.2d.s32.1.uniform.base0 r0.x, r0.x, r0.x"},
    {0xc02608000063c380, "resinfo.b.untyped.2d.u32.1.nonuniform.base0 r0.x, r1.x"},
    {0xc54a00040c020001, "atomic.cmpxchg.untyped.1d.s32.1.l r1.x, l[r2.x], r3.x"},
    {0xc41600040c020001, "atomic.g.add.untyped.1d.u32.1.g r1.x, r2.x, r3.x"},
    {0xc00c000001803ff1, "ldg.u8 hr0.x, g[r0.x-8], 1"},
    {0xc0c4012c01800200, "stg.u16 g[r0.x+300], hr0.x, 1"},
    {0xc0c601fc01803e00, "stg.u32 g[r0.x-4], r0.x, 1"},
    {0xc044000001800009, "ldl.u16 r0.x, l[r0.x+4], 1"},
    {0xc146012c01800200, "stp.u32 p[r0.x+300], r0.x, 1"},
    {0xe042000000000000, "bar.g"},
    {0xe0fa000000000000, "fence.g.l.r.w"},
    {0x0702000000000000, "predf"},
    {0x02b0000000000000, "kill !p0.y"},
    {0x473c090020042004, "(rpt1)flat.b r0.x, (r)4, (r)4"},
    {0x260cc3c000000000, "movmsk.w128 r48.x"},
    {0xa620110000000001, "dsxpp.1.p (x)r0.x, r0.x"},
    {0xa0083100c0000001, "isam.base0.1d (u32)(x)r0.x, r0.x, s#0, t#0"},
    {0xa3485400c2000000, "getinfo.base0 (s32)(z)r0.x, t#1"},
    {0xa0c81f00a0800001, "sam.s2en.uniform.base0 (f32)(xyzw)r0.x, r0.x, r1.x"},
    {0x204440003fc00000, "mov.f32f32 r0.x, (1.500000)"},
    {0x2084000000000000, "cov.f32f16 (even)hr0.x, r0.x"},
    {0x4818350000000c01, "(ss)(jp)(sat)(rpt1)(ul)add.f r0.x, c<a0.x + 1>, (r)r0.x"},
    {0x40a000f82c020000, "cmps.f.lt p0.x, hr0.x, h(1.0)"},
    {0x6580000010033002, "shlg hr0.x, 2, hr0.x, 3"},
};

static void known_words_read_as_mesa_writes_them(void **state)
{
    (void)state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    for (size_t i = 0; i < UTIL_COUNT(known); i++) {
        a6xx_inst inst;
        util_text text = {.arena = &arena};
        assert_true(a6xx_decode(&a630_gpu, known[i].word, &inst));
        a6xx_print(&a630_gpu, &inst, 0, &text);
        assert_string_equal(util_text_string(&text), known[i].text);
        assert_int_equal(a6xx_encode(&a630_gpu, &inst), known[i].word);
    }
    util_arena_destroy(&arena);
}

/* No bit is lost in decoding. */
static void a_flipped_bit_is_refused_or_kept(void **state)
{
    (void)state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    unsigned accepted = 0;
    for (size_t i = 0; i < UTIL_COUNT(known) * 64; i++) {
        uint64_t word = known[i / 64].word ^ (uint64_t)1 << i % 64;
        a6xx_inst changed;
        util_text text = {.arena = &arena};
        if (!a6xx_decode(&a630_gpu, word, &changed))
            continue;
        accepted++;
        a6xx_print(&a630_gpu, &changed, 0, &text);
        assert_int_equal(a6xx_encode(&a630_gpu, &changed), word);
    }
    assert_in_range(accepted, 500, UTIL_COUNT(known) * 64 - 500);
    util_arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_words_read_as_mesa_writes_them),
        cmocka_unit_test(a_flipped_bit_is_refused_or_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
