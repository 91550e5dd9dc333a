/* The Midgard encoding, the verifier, and the identities of fuse-invert. */
#include "test.h"

#include "midgard/machine.h"
#include "midgard/sim/simulator.h"
#include "util/half.h"

typedef struct fixture {
    util_trap trap;
    util_arena arena;
} fixture;

static int set_up(void **state)
{
    fixture *f = test_calloc(1, sizeof *f);
    util_arena_init(&f->arena, util_system_allocator(), &f->trap);
    *state = f;
    return 0;
}

static int tear_down(void **state)
{
    fixture *f = *state;
    util_arena_destroy(&f->arena);
    test_free(f);
    return 0;
}

static util_arena *arena_of(void **state)
{
    return &((fixture *)*state)->arena;
}

static void halves_survive_widening_and_round_to_even(void **state)
{
    (void)state;
    for (uint16_t half = 0; half < 0x7c00; half++) {
        uint32_t single = util_half_to_single(half);
        float next = half == 0x7bff ? 65536 : util_float_of(util_half_to_single(half + 1));
        uint32_t middle = util_bits_of((util_float_of(single) + next) / 2);
        assert_int_equal(util_single_to_half(single | 1u << 31, false), half | 0x8000);
        assert_int_equal(util_single_to_half(middle, false), half + half % 2);
        assert_int_equal(util_single_to_half(middle + 1, false), half + 1);
        assert_int_equal(util_single_to_half(middle + 1, true), half);
    }
}

static uint32_t next_random(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*seed >> 33);
}

/* A program with one bundle of each kind, which breaks no rule. */
typedef struct sample {
    midgard_bundle load, arithmetic, texture, writeout;
    midgard_manifest manifest;
} sample;

static midgard_alu vector_op(unsigned op, unsigned dest, unsigned a, unsigned b)
{
    return (midgard_alu){
        .op = op,
        .mode = MIDGARD_MODE_32,
        .shrink = MIDGARD_SHRINK_NONE,
        .outmod = midgard_alu_is(op, MIDGARD_WRITES_INT) ? MIDGARD_KEEP_LOW : 0,
        .reg = dest,
        .mask = 0xff,
        .src = {{.reg = a, .swizzle = MIDGARD_IDENTITY}, {.reg = b, .swizzle = MIDGARD_IDENTITY}}};
}

static midgard_alu op_on_w(unsigned op, unsigned dest, unsigned a, unsigned b)
{
    midgard_alu alu = vector_op(op, dest, a, b);
    alu.mask = 0xc0;
    return alu;
}

static sample make_sample(void)
{
    sample s = {.manifest = {.stage = LOWER_FRAGMENT,
                             .work_registers = 3,
                             .first_tag = MIDGARD_TAG_LOAD_STORE}};
    s.load = (midgard_bundle){.tag = MIDGARD_TAG_LOAD_STORE, .next_tag = MIDGARD_TAG_ALU + 1};
    s.load.ldst[0] = s.load.ldst[1] = (midgard_ldst){.op = MIDGARD_LD_VARY,
                                                     .mask = 0xf,
                                                     .arg_reg = MIDGARD_ARG_ZERO,
                                                     .index_reg = MIDGARD_ARG_ZERO};
    s.load.ldst[0].reg = MIDGARD_R_LOAD_STORE;
    s.arithmetic = (midgard_bundle){.tag = MIDGARD_TAG_ALU + 1,
                                    .next_tag = MIDGARD_TAG_TEXTURE,
                                    .units = MIDGARD_ON_VMUL | MIDGARD_ON_VADD | MIDGARD_ON_LUT};
    s.arithmetic.alu[MIDGARD_VMUL] = vector_op(MIDGARD_FMUL, MIDGARD_R_PIPELINE, 0, 0);
    s.arithmetic.alu[MIDGARD_VADD] = vector_op(MIDGARD_FADD, 1, MIDGARD_R_PIPELINE, 0);
    s.arithmetic.alu[MIDGARD_LUT] = op_on_w(MIDGARD_FRCP, 2, 0, 0);
    s.texture = (midgard_bundle){.tag = MIDGARD_TAG_TEXTURE, .next_tag = MIDGARD_TAG_WRITEOUT + 1};
    s.texture.texture = (midgard_texture){.op = MIDGARD_TEX_SAMPLE,
                                          .mode = MIDGARD_TEX_PLAIN,
                                          .helpers = MIDGARD_HELPERS_RUN,
                                          .type = MIDGARD_TEXEL_FLOAT,
                                          .mask = 0xf};
    s.writeout = (midgard_bundle){
        .tag = MIDGARD_TAG_WRITEOUT + 1,
        .next_tag = MIDGARD_TAG_END,
        .units = MIDGARD_ON_VMUL | MIDGARD_ON_VADD,
        .branch = {MIDGARD_WRITEOUT, MIDGARD_ALWAYS, MIDGARD_TAG_WRITEOUT + 1, 0, -2, true}};
    s.writeout.alu[MIDGARD_VMUL] = vector_op(MIDGARD_IMOV, 0, 0, MIDGARD_R_TEXTURE);
    s.writeout.alu[MIDGARD_VADD] = op_on_w(MIDGARD_IADD, 1, MIDGARD_R_CONDITION, 2);
    return s;
}

static size_t encode_sample(const sample *s, uint8_t code[4 * MIDGARD_MAX_BUNDLE])
{
    const midgard_bundle *bundles[] = {&s->load, &s->arithmetic, &s->texture, &s->writeout};
    size_t size = 0;
    for (size_t i = 0; i < UTIL_COUNT(bundles); i++) {
        midgard_encode(bundles[i], code + size);
        size += (size_t)midgard_quadwords(bundles[i]->tag) * MIDGARD_QUADWORD;
    }
    return size;
}

static const char *fault_of(util_arena *arena, const sample *s)
{
    uint8_t code[4 * MIDGARD_MAX_BUNDLE];
    return midgard_verify(arena, code, encode_sample(s, code), &s->manifest).fault;
}

#define PLANT(change, words)                                                                       \
    do {                                                                                           \
        sample s = make_sample();                                                                  \
        change;                                                                                    \
        const char *fault = fault_of(arena_of(state), &s);                                         \
        assert_string_equal(fault &&strstr(fault, words) ? (words)                                 \
                            : fault                      ? fault                                   \
                                                         : "none",                                                      \
                            words);                                                                \
    } while (0)

static void the_chain_of_tags_is_checked(void **state)
{
    PLANT((void)s, "none");
    PLANT(s.manifest.first_tag = MIDGARD_TAG_ALU, "first tag");
    PLANT(s.arithmetic.next_tag = MIDGARD_TAG_ALU, "wrong tag for the next");
    PLANT(s.writeout.next_tag = MIDGARD_TAG_ALU, "wrong tag for the next");
    PLANT(s.writeout.branch.target_tag = MIDGARD_TAG_ALU, "wrong tag for its target");
    PLANT(s.writeout.branch.offset = -1, "where no bundle starts");
    PLANT(s.writeout.branch.op = MIDGARD_BRANCH, "a writeout and its tag");
    PLANT(s.arithmetic.tag += 2, "wrong size");
}

static void the_limits_of_units_are_checked(void **state)
{
    PLANT(s.arithmetic.alu[MIDGARD_VMUL].op = MIDGARD_FADD, "lacks this operation");
    PLANT(s.arithmetic.alu[MIDGARD_VMUL].op = MIDGARD_FDOT4, "gives one lane");
    PLANT(s.arithmetic.alu[MIDGARD_LUT].mask = 0xf0, "look-up of more than one");
    PLANT(s.arithmetic.alu[MIDGARD_LUT].reg = 1, "write the same lane");
    PLANT(s.arithmetic.alu[MIDGARD_LUT].src[0].reg = 1, "its own stage writes");
    PLANT(s.arithmetic.alu[MIDGARD_VADD].src[1].reg = MIDGARD_R_CONSTANTS, "constants");
    PLANT(s.arithmetic.alu[MIDGARD_VADD].reg = 3, "no work register");
    PLANT(s.arithmetic.alu[MIDGARD_VADD].src[1].reg = 23, "nor a uniform");
    PLANT(s.load.ldst[1].index_reg = 0, "what the first writes");
    PLANT(s.texture.texture.overlap = 1, "wait for a texel");
    PLANT(s.manifest.stage = LOWER_VERTEX, "needs a quad");
    PLANT(s.writeout.alu[MIDGARD_VMUL].mask = 0x3f, "all of r0");
    PLANT(s.writeout.alu[MIDGARD_VADD].reg = 2, "return address");
}

static void the_life_of_pipeline_registers_is_checked(void **state)
{
    PLANT(s.arithmetic.alu[MIDGARD_VMUL].mask = 0x3f, "first stage did not write");
    PLANT(s.arithmetic.alu[MIDGARD_VMUL].src[0].reg = MIDGARD_R_PIPELINE,
          "first stage did not write");
    PLANT(s.writeout.alu[MIDGARD_VADD].src[1].reg = MIDGARD_R_PIPELINE,
          "first stage did not write");
    PLANT(s.arithmetic.alu[MIDGARD_LUT].reg = MIDGARD_R_PIPELINE + 1, "second stage writes");
    PLANT(s.arithmetic.alu[MIDGARD_VADD].op = MIDGARD_FCSEL, "select's condition");
    PLANT(s.writeout.branch.condition = MIDGARD_IF_TRUE, "branch's condition");
}

static void damaged_code_is_listed_or_marked(void **state)
{
    sample s = make_sample();
    uint64_t seed = 1;
    unsigned accepted = 0, rounds = 20000;
    for (unsigned round = 0; round < rounds; round++) {
        uint8_t code[4 * MIDGARD_MAX_BUNDLE];
        size_t size = encode_sample(&s, code);
        for (unsigned flips = 1 + round % 8; flips; flips--)
            code[next_random(&seed) % size] ^= 1u << next_random(&seed) % 8;
        size -= round % 16 ? 0 : next_random(&seed) % size;
        util_text text = {.arena = arena_of(state)};
        bool valid = midgard_disassemble(code, size, &text);
        assert_true(text.chars.count > 0);
        if (!midgard_verify(arena_of(state), code, size, &s.manifest).fault)
            assert_true(valid);
        accepted += valid;
        util_arena_reset(arena_of(state));
    }
    assert_in_range(accepted, rounds / 20, rounds - rounds / 20);
}

/* Runs an instruction in the simulator, where virtual register i is physical register i. */
static void execute(sim_thread *thread, const mir_inst *inst)
{
    midgard_step step = {.bundle.units = MIDGARD_ON_VADD};
    midgard_alu *alu = &step.bundle.alu[MIDGARD_VADD];
    *alu = vector_op(inst->op, inst->dest, inst->src[0].reg, inst->src[1].reg);
    alu->has_immediate = inst->src[1].kind == MIR_CONSTANT;
    thread->reg[MIDGARD_R_CONDITION].word[3] =
        thread->reg[inst->src[MIR_SRC_CONDITION].reg].word[0];
    midgard_sim_run_units(thread, &step);
}

static uint32_t append(mir_program *program, unsigned op, uint32_t a, uint32_t b, unsigned flags)
{
    mir_inst inst = {
        .op = op, .flags = flags, .mask = 1, .dest = mir_reg_new(program, MIR_WORK, false)};
    inst.src[0] = a ? mir_src_of(a, 1) : (mir_src){0};
    inst.src[1] = mir_src_of(b, 1);
    UTIL_PUSH(program->arena, program->blocks.data[0]->insts, mir_inst_copy(program, &inst));
    return inst.dest;
}

static uint32_t invert(mir_program *program, uint32_t reg, unsigned times)
{
    while (times--)
        reg = append(program, MIDGARD_IMOV, 0, reg, MIR_INVERT);
    return reg;
}

static void run_pass(mir_program *program)
{
    opt_options options = opt_default_options();
    opt_context opt = {.options = &options, .rewrites_left = UINT64_MAX};
    program->opt = &opt;
    mir_fuse_invert(program);
    mir_propagate_copies(program);
    mir_remove_dead(program);
}

/* op(a, b), with each source and the result inverted as many times as the digits of `inverts` say.
 * Returns the result's register, after fuse-invert. */
static uint32_t fuse(mir_program *program, unsigned op, unsigned flags, unsigned inverts)
{
    mir_block_new(program, 0, 0);
    uint32_t a = mir_reg_new(program, MIR_WORK, false), b = mir_reg_new(program, MIR_WORK, false);
    a = invert(program, a, inverts % 3);
    b = invert(program, b, inverts / 3 % 3);
    uint32_t result = invert(program, append(program, op, a, b, flags), inverts / 9);
    result = append(program, MIDGARD_IMOV, 0, result, MIR_EFFECT);
    run_pass(program);
    return result;
}

static uint32_t run(const mir_program *program, uint32_t result, uint32_t a, uint32_t b)
{
    sim_thread thread = {.reg = {[1] = {{a}}, [2] = {{b}}}};
    mir_for_inst(inst, program->blocks.data[0])
        execute(&thread, inst);
    return thread.reg[result].word[0];
}

/* Two words hold every pair of bits, so this is exhaustive. */
static void every_inverted_bitwise_operation_is_one_instruction(void **state)
{
    const uint32_t a = 0xcccccccc, b = 0xaaaaaaaa;
    for (unsigned op = MIDGARD_IAND; op <= MIDGARD_INXOR; op++) {
        for (unsigned inverts = 0; inverts < 27; inverts++) {
            uint32_t x = inverts % 3 == 1 ? ~a : a, y = inverts / 3 % 3 == 1 ? ~b : b;
            const uint32_t plain[] = {x & y,  x | y,  ~(x & y), ~(x | y),
                                      x & ~y, x | ~y, x ^ y,    ~(x ^ y)};
            mir_program *program = mir_program_new(arena_of(state));
            uint32_t result = fuse(program, op, 0, inverts), wanted = plain[op - MIDGARD_IAND];
            assert_int_equal(run(program, result, a, b), inverts / 9 == 1 ? ~wanted : wanted);
            assert_int_equal(program->blocks.data[0]->insts.count, 2); /* with its reader */
        }
    }
}

/* A comparison only sees whether its sources are less, equal, greater or unordered. */
static void an_inverted_comparison_flips_unless_nan_forbids(void **state)
{
    static const uint32_t values[] = {0,          0x80000000, 1,         0x3f800000,
                                      0xbf800000, 0x7f800000, 0x7fc00000};
    static const uint8_t ops[] = {MIDGARD_FEQ, MIDGARD_FNE, MIDGARD_FLT, MIDGARD_FLE, MIDGARD_IEQ,
                                  MIDGARD_INE, MIDGARD_ULT, MIDGARD_ULE, MIDGARD_ILT, MIDGARD_ILE};
    for (unsigned i = 0; i < 2 * UTIL_COUNT(ops); i++) {
        unsigned op = ops[i / 2], flags = i % 2 ? MIR_NO_NAN : 0;
        mir_program *plain = mir_program_new(arena_of(state)),
                    *inverted = mir_program_new(arena_of(state));
        uint32_t yes = fuse(plain, op, flags, 0), no = fuse(inverted, op, flags, 9);
        bool must_stay = !flags && (op == MIDGARD_FLT || op == MIDGARD_FLE);
        assert_int_equal(inverted->blocks.data[0]->insts.count, 2 + must_stay);
        size_t count = UTIL_COUNT(values) - (flags != 0);
        for (size_t k = 0; k < count * count; k++) {
            uint32_t a = values[k / count], b = values[k % count];
            assert_int_equal(run(inverted, no, a, b), ~run(plain, yes, a, b));
        }
    }
}

/* Each lane is less, equal, greater or unordered, so there are 256 cases. */
static void any_and_all_are_opposites(void **state)
{
    (void)state;
    static const uint32_t values[] = {0, 0x3f800000, 0x40000000, 0xffc00000};
    for (unsigned op = MIDGARD_FEQ; op < MIDGARD_I2F; op++) {
        for (unsigned flags = 0; midgard_alu_ops[op].reduces && flags <= MIR_NO_NAN;
             flags += MIR_NO_NAN) {
            mir_inst plain = {.op = op, .flags = flags, .dest = 3};
            plain.src[0] = mir_src_of(1, 0xf);
            plain.src[1] = mir_src_of(2, 0xf);
            mir_inst opposite = plain;
            opposite.dest = 4;
            bool orders_floats = op < MIDGARD_IEQ && op % 8 >= 2;
            assert_int_equal(mir_invert_result(&opposite), flags || !orders_floats);
            for (unsigned lanes = 0; lanes < 256 && opposite.op != op; lanes++) {
                sim_thread thread = {0};
                for (unsigned i = 0; i < 4; i++) {
                    thread.reg[1].word[i] = values[(lanes >> 2 * i & 3) % (orders_floats ? 3 : 4)];
                    thread.reg[2].word[i] = values[1];
                }
                execute(&thread, &plain);
                execute(&thread, &opposite);
                assert_int_equal(thread.reg[4].word[0], ~thread.reg[3].word[0]);
            }
        }
    }
}

/* The one instruction that is left of a reader of register 1, inverted `times` times. */
static const mir_inst *fuse_condition(mir_program *program, mir_inst reader, unsigned times)
{
    mir_block *block = mir_block_new(program, 0, 0);
    while (program->regs.count < 4)
        mir_reg_new(program, MIR_WORK, false);
    reader.flags = MIR_EFFECT;
    reader.src[MIR_SRC_CONDITION] = mir_src_of(invert(program, 1, times), 1);
    UTIL_PUSH(program->arena, block->insts, mir_inst_copy(program, &reader));
    run_pass(program);
    assert_int_equal(block->insts.count, 1);
    assert_int_equal(block->insts.data[0]->src[MIR_SRC_CONDITION].reg, 1);
    return block->insts.data[0];
}

static void an_inverted_condition_swaps_the_sides_of_a_select(void **state)
{
    mir_inst select = {
        .op = MIDGARD_ICSEL, .mask = 1, .dest = 3, .src = {mir_src_of(2, 1), mir_src_of(3, 1)}};
    for (unsigned i = 0; i < 6; i++) {
        unsigned times = i / 2, holds = i % 2;
        sim_thread thread = {.reg = {[1] = {{-holds}}, [2] = {{10}}, [3] = {{20}}}};
        execute(&thread, fuse_condition(mir_program_new(arena_of(state)), select, times));
        assert_int_equal(thread.reg[3].word[0], holds != times % 2 ? 10 : 20);
    }
}

static void an_inverted_condition_turns_a_branch_or_a_discard_round(void **state)
{
    for (unsigned i = 0; i < 6; i++) {
        mir_inst branch = {.kind = i % 2 ? MIR_BRANCH : MIR_DISCARD};
        const mir_inst *fused = fuse_condition(mir_program_new(arena_of(state)), branch, i / 2);
        assert_int_equal(fused->flags & MIR_INVERT, i / 2 == 1 ? MIR_INVERT : 0);
    }
}

static void a_value_that_is_needed_both_ways_takes_nor_with_zero(void **state)
{
    mir_program *program = mir_program_new(arena_of(state));
    const mir_block *block = mir_block_new(program, 0, 0);
    uint32_t a = mir_reg_new(program, MIR_WORK, false), b = mir_reg_new(program, MIR_WORK, false);
    uint32_t both = append(program, MIDGARD_IAND, a, b, 0);
    uint32_t result = append(program, MIDGARD_ISUB, invert(program, both, 1), both, MIR_EFFECT);
    run_pass(program);
    assert_int_equal(block->insts.count, 3);
    assert_int_equal(block->insts.data[1]->op, MIDGARD_INOR);
    assert_int_equal(run(program, result, 0xc, 0xa), ~8u - 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(halves_survive_widening_and_round_to_even),
        cmocka_unit_test(the_chain_of_tags_is_checked),
        cmocka_unit_test(the_limits_of_units_are_checked),
        cmocka_unit_test(the_life_of_pipeline_registers_is_checked),
        cmocka_unit_test(damaged_code_is_listed_or_marked),
        cmocka_unit_test(every_inverted_bitwise_operation_is_one_instruction),
        cmocka_unit_test(an_inverted_comparison_flips_unless_nan_forbids),
        cmocka_unit_test(any_and_all_are_opposites),
        cmocka_unit_test(an_inverted_condition_swaps_the_sides_of_a_select),
        cmocka_unit_test(an_inverted_condition_turns_a_branch_or_a_discard_round),
        cmocka_unit_test(a_value_that_is_needed_both_ways_takes_nor_with_zero),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
