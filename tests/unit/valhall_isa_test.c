/* Valhall's encodings, the limits on uniforms, and the statistics. */
#include "test.h"

#include "valhall/statistics.h"

#include <stdio.h>
#include <stdlib.h>

static uint32_t roll(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33);
}

static valhall_src any_source(uint64_t *seed, const valhall_inst *inst, unsigned source)
{
    static const uint32_t swizzles[] = {0,     0xa0,  0xa1,    0xa10,   0xb0, 0xb3,
                                        0xb02, 0xb31, 0xb2323, 0xb1032, 0xc0};
    for (;;) {
        valhall_src src = {.swizzle = swizzles[roll(seed) % UTIL_COUNT(swizzles)],
                           .kind = roll(seed) % VALHALL_SPECIAL,
                           .neg = roll(seed) % 2,
                           .abs = roll(seed) % 2};
        src.index = roll(seed) % 32 + (src.kind == VALHALL_UNIFORM ? 64 : 0);
        src.is_last = src.kind == VALHALL_REGISTER && roll(seed) % 2;
        /* Where a source cannot be whole, it comes back as its lowest part. */
        bool is_part = strchr("chHbBp", valhall_opcodes[inst->op].sources[source]);
        if (valhall_takes(inst->op, inst->type, source, src) && (src.swizzle || !is_part))
            return src;
    }
}

static valhall_inst any_instruction(uint64_t *seed, unsigned op, unsigned type)
{
    const valhall_opcode *o = &valhall_opcodes[op];
    valhall_inst inst = {.op = op, .type = type};
    do {
        inst.flow = roll(seed) % 16;
        for (const uint8_t *field = o->fields; *field; field++)
            valhall_set(&inst, *field, roll(seed));
    } while (!valhall_has_names(&inst));
    if (o->result == VALHALL_RESULT_REG)
        inst.half = roll(seed) % 3;
    if (o->result == VALHALL_RESULT_REG || o->result & VALHALL_RESULT_OUT)
        inst.dst = roll(seed) % 64;
    if (o->result & VALHALL_RESULT_OUT)
        inst.dst_count = 1 + roll(seed) % 4;
    if (o->result & VALHALL_RESULT_IN) {
        inst.staging = roll(seed) % 64;
        inst.staging_count = roll(seed) % 8;
    }
    for (unsigned i = 0; i < o->num_sources; i++)
        inst.src[i] = any_source(seed, &inst, i);
    return inst;
}

static void expect_same(const valhall_inst *a, const valhall_inst *b)
{
    assert_string_equal(valhall_opcodes[a->op].name, valhall_opcodes[b->op].name);
    assert_true(a->fields == b->fields && a->type == b->type && a->flow == b->flow);
    assert_true(a->dst == b->dst && a->dst_count == b->dst_count && a->half == b->half);
    assert_true(a->staging == b->staging && a->staging_count == b->staging_count);
    for (unsigned i = 0; i < valhall_opcodes[a->op].num_sources; i++) {
        const valhall_src *x = &a->src[i], *y = &b->src[i];
        assert_true(x->kind == y->kind && x->index == y->index && x->swizzle == y->swizzle);
        assert_true(x->neg == y->neg && x->abs == y->abs && x->is_last == y->is_last);
    }
}

/* No two fields overlap, and no two opcodes share a word. */
static void every_opcode_survives_a_round_trip(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (unsigned op = 0; op < VALHALL_OP_COUNT; op++) {
        for (unsigned i = 0; i < 40 * VALHALL_TYPES; i++) {
            if (!valhall_opcodes[op].suffixes[i % VALHALL_TYPES])
                continue;
            valhall_inst inst = any_instruction(&seed, op, i % VALHALL_TYPES), back;
            assert_true(valhall_decode(valhall_encode(&inst), &back));
            expect_same(&inst, &back);
        }
    }
}

static size_t read_words(const char *name, uint64_t words[256])
{
    char line[256];
    snprintf(line, sizeof line, "tests/valhall/mesa/%s.txt", name);
    FILE *file = fopen(line, "r");
    assert_non_null(file);
    size_t count = 0;
    while (count < 256 && fgets(line, sizeof line, file))
        words[count++] = strtoull(line, NULL, 16);
    fclose(file);
    return count;
}

static void a_flipped_bit_is_refused_or_kept(void **state)
{
    (void)state;
    util_trap trap;
    util_arena arena;
    util_arena_init(&arena, util_system_allocator(), &trap);
    uint64_t words[256];
    size_t count = read_words("shade.frag", words), accepted = 0;
    for (size_t i = 0; i < 64 * count; i++) {
        valhall_inst inst;
        uint64_t word = words[i / 64] ^ UINT64_C(1) << i % 64;
        if (!valhall_decode(word, &inst))
            continue;
        accepted++;
        util_text text = {.arena = &arena};
        valhall_print(&inst, &text);
        assert_null(strchr(util_text_string(&text), '?'));
        assert_int_equal(valhall_encode(&inst), word);
    }
    assert_in_range(accepted, 20 * count, 56 * count);
    util_arena_destroy(&arena);
}

static bool fits(unsigned op, valhall_src a, valhall_src b, valhall_src c)
{
    return valhall_fau_fits(&(valhall_inst){.op = op, .src = {a, b, c}});
}

#define R ((valhall_src){.kind = VALHALL_REGISTER})
#define U(n) ((valhall_src){.kind = VALHALL_UNIFORM, .index = (n)})
#define K(n) ((valhall_src){.kind = VALHALL_IMMEDIATE, .index = (n)})
#define S(n) ((valhall_src){.kind = VALHALL_SPECIAL, .index = (n)})

static void an_instruction_reads_two_words_of_one_slot(void **state)
{
    (void)state;
    assert_true(fits(VALHALL_FMA, U(2), U(3), U(2)));
    assert_true(fits(VALHALL_FMA, U(2), K(1), R));
    assert_false(fits(VALHALL_FMA, U(1), U(2), R));
    assert_false(fits(VALHALL_FMA, U(2), U(3), K(0)));
    assert_false(fits(VALHALL_FMA, K(1), K(2), K(3)));
    assert_true(fits(VALHALL_IADD, S(VALHALL_LANE_ID), K(1), R));
    assert_false(fits(VALHALL_IADD, S(VALHALL_THREAD_STORAGE), U(64), R));
    assert_true(fits(VALHALL_LD_TEX, K(1), K(2), U(0)));
    assert_false(fits(VALHALL_LD_PKA, U(0), U(2), R));
    assert_false(fits(VALHALL_LD_PKA, S(VALHALL_LANE_ID), K(4), R));
    assert_false(fits(VALHALL_BLEND, U(0), K(1), R));
}

/* The figures are those that PanVK prints for this code. */
static void statistics_are_mesas(void **state)
{
    (void)state;
    static const struct {
        const char *name, *varying;
        uint64_t stats[VALHALL_COLUMN_threads + 1];
        uint32_t preloads;
    } known[] = {
        {"place.vert", "place.vert.varying", {91, 1216, 35, 31, 7, 0, 0, 19, 0, 15, 10, 2}, 0x3800},
        {"shade.frag", NULL, {111, 64, 31, 52, 14, 14, 5, 1, 0, 18, 13, 2}, 0x3400},
        {"count.comp", NULL, {67, 576, 0, 43, 14, 0, 0, 9, 0, 12, 5, 2}, 0x1480}};
    for (size_t i = 0; i < UTIL_COUNT(known); i++) {
        util_trap trap;
        util_arena arena;
        util_arena_init(&arena, util_system_allocator(), &trap);
        uint64_t code[256], varying[256];
        backend_program program = {.code = (const uint8_t *)code,
                                   .size = 8 * read_words(known[i].name, code),
                                   .varying_code = (const uint8_t *)varying};
        program.varying_size = known[i].varying ? 8 * read_words(known[i].varying, varying) : 0;
        valhall_manifest manifest = {.stage = (uint32_t)i};
        valhall_count(&arena, &program, &manifest);
        program.stats[VALHALL_COLUMN_code_bytes] = 0; /* the files lack the padding */
        for (size_t column = 0; column < UTIL_COUNT(known[i].stats); column++)
            assert_int_equal(program.stats[column], known[i].stats[column]);
        assert_int_equal(manifest.preloads, known[i].preloads);
        assert_int_equal(manifest.registers, 32);
        util_arena_destroy(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_opcode_survives_a_round_trip),
        cmocka_unit_test(a_flipped_bit_is_refused_or_kept),
        cmocka_unit_test(an_instruction_reads_two_words_of_one_slot),
        cmocka_unit_test(statistics_are_mesas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
