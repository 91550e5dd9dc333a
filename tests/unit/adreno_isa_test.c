/* The encoder, the decoder and the disassembler. */
#include "test.h"

#include "adreno/isa.h"

typedef struct known_word {
    uint64_t word;
    const char *text;
} known_word;

/* Each word is what Mesa 25.0's assembler makes of the text. */
static const known_word of_6xx[] = {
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

/* Likewise, with Mesa 26.1. */
static const known_word of_7xx[] = {
    {0x0800000300000000, "(jp)(eolm)(eogm)nop"},
    {0x42b420f40c0000c8, "(ul)cmps.s.eq up0.x, r50.x, c<a0.x>"},
    {0x42a400f4200100c2, "cmps.s.eq hup0.x, hr48.z, h(1)"},
    {0xe41580033f800000, "alias.rt.b32.0 rt0.w, (0x3f800000)"},
    {0xe40d801f00000190, "alias.rt.b32.0 rt7.w, c100.x"},
    {0xe41102a000003c00, "alias.tex.b16.2 hr40.x, h(0x3c00)"},
    {0xec05100400000008, "(ss)(jp)alias.tex.b32.0 r1.x, r2.x"},
    {0xa7c0310b0010002d, "brcst.active.w8 (u32)(x)r2.w, r5.z"},
    {0xa7e0310200100019, "quad_shuffle.vert (u32)(x)r0.z, r3.x"},
    {0xa7e0310200000819, "quad_shuffle.brcst (u32)(x)r0.z, r3.x, r1.x"},
    {0xf2d2000000000000, "(sy)ccinv"},
    {0xa02c210ec004340d, "isam.v.base0 (u16)(x)hr3.z, r1.z+26, s#0, t#0"},
    {0xa02cb708a184080f, "isam.v.s2en.uniform.base1 (u32)(xyz)r2.x, r1.w+4, r3.x"},
    {0xa0c81105c4654017, "sam.base0.clp (f32)(x)r1.y, r2.w, r40.x, s#3, t#2"},
    {0xa14a1725e3614031, "saml.a.base0 (f32)(xyz)r9.y, r6.x, r40.x, t#27, a1.x"},
    {0xc02602dbd047a800, "ldc.u.offset0.3.imm r54.w, r52.x, 1"},
    {0xc424022410e18910, "ldib.b.typed.1d.u16.1.imm.base0 hr9.x, r4.x+48, 1"},
    {0xc126041500e77100, "stib.b.untyped.1d.u32.4.imm.base0 r5.y, r0.x+4, 2"},
    {0xc74600040cc00200, "stsc.u32 c[260], 0, 12"},
    {0xc026001300c98000, "getfiberid.u32 r4.w"},
    {0x200cc0c78280000d, "movs.u32u32 r49.w, r3.y, 5"},
    {0x200cc0c7c000000d, "movs.u32u32 r49.w, r3.y, a0.x"},
    {0x204888f500000000, "mova1.u a1.x, 0"},
    {0x201108f4000000c0, "mova.u a0.x, (r)hr48.x"},
    {0x6797800750428407, "(nop2) sad.s32 r1.w, (last)r1.w, (neg)r11.w, c16.z"},
    {0x668640224000e422, "(nop2) dp4acc.mixed.high r8.z, (last)r8.z, r3.x, r0.x"},
    {0x630d891b241f841b, "(rpt1)mad.f16 hr6.w, (r)(last)hr6.w, (r)hr6.w, (r)(last)hr7.w"},
    {0x40700b0710180407, "(rpt3)mul.f r1.w, (last)(r)r1.w, c6.x"},
    {0x407014cc105400cc, "(ss)mul.f (sat)r51.x, r51.x, c21.x"},
    {0x4738800000002000, "(nop2) bary.f (ei)r0.x, 0, r0.x"},
    {0x0222000000000004, "getlast.w8 #l4"},
};

typedef struct instruction_set {
    const a6xx_gpu *gpu;
    const known_word *known;
    size_t count;
} instruction_set;

static void known_words_read_as_mesa_writes_them(void **state)
{
    const instruction_set *set = *state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    for (size_t i = 0; i < set->count; i++) {
        a6xx_inst inst;
        util_text text = {.arena = &arena};
        assert_true(a6xx_decode(set->gpu, set->known[i].word, &inst));
        a6xx_print(set->gpu, &inst, 0, &text);
        assert_string_equal(util_text_string(&text), set->known[i].text);
        assert_int_equal(a6xx_encode(set->gpu, &inst), set->known[i].word);
    }
    util_arena_destroy(&arena);
}

/* No bit is lost in decoding. */
static void a_flipped_bit_is_refused_or_kept(void **state)
{
    const instruction_set *set = *state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    unsigned accepted = 0;
    for (size_t i = 0; i < set->count * 64; i++) {
        uint64_t word = set->known[i / 64].word ^ (uint64_t)1 << i % 64;
        a6xx_inst changed;
        util_text text = {.arena = &arena};
        if (!a6xx_decode(set->gpu, word, &changed))
            continue;
        accepted++;
        a6xx_print(set->gpu, &changed, 0, &text);
        assert_int_equal(a6xx_encode(set->gpu, &changed), word);
    }
    assert_in_range(accepted, 500, set->count * 64 - 500);
    util_arena_destroy(&arena);
}

static void the_6xx_lacks_what_the_7xx_adds(void **state)
{
    (void)state;
    for (size_t i = 0; i < UTIL_COUNT(of_7xx); i++) {
        a6xx_inst newer, older;
        assert_true(a6xx_decode(&a750_gpu, of_7xx[i].word, &newer));
        if (a6xx_is(newer.op, A6XX_SINCE_7XX))
            assert_false(a6xx_decode(&a630_gpu, of_7xx[i].word, &older));
    }
}

int main(void)
{
    instruction_set older = {&a630_gpu, of_6xx, UTIL_COUNT(of_6xx)};
    instruction_set newer = {&a750_gpu, of_7xx, UTIL_COUNT(of_7xx)};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(known_words_read_as_mesa_writes_them, &older),
        cmocka_unit_test_prestate(known_words_read_as_mesa_writes_them, &newer),
        cmocka_unit_test_prestate(a_flipped_bit_is_refused_or_kept, &older),
        cmocka_unit_test_prestate(a_flipped_bit_is_refused_or_kept, &newer),
        cmocka_unit_test(the_6xx_lacks_what_the_7xx_adds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
