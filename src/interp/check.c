/* Chooses seeds and specialization constants, runs both sides, and reaches a verdict. */
#include "interp/check.h"

#include "interp/compare.h"
#include "interp/interface.h"
#include "spirv/spirv.h"

#include <stdarg.h>
#include <stdio.h>

/* Seeds go on while they reach new code, until the steps of the original pass the budget. */
#define STEP_BUDGET 4000000
#define MIN_ANSWERS 4
#define MAX_SEEDS 600
#define SEEDS_WITHOUT_NEWS 128
#define FIRST_STEP_LIMIT 300000
#define LAST_STEP_LIMIT 40000000
#define SEEDS_PER_VARIANT 4

typedef struct checker {
    util_trap trap;
    util_arena arena, variant_arena, seed_arena;
    interp_options options;
    const ir_module *original, *candidate;
    interp_simulator simulate;
    void *user;
    interp_bindings *bindings;
    interp_hints *hints;
    UTIL_VEC(const ir_inst *) free_specs;
    interp_result result;

    /* Of the entry point being checked. */
    const ir_inst *entry, *candidate_entry;
    interp_program *programs[2];
    const char *variant_text;
    bool is_decoded, *reached;
    uint32_t seed, variant, answers, last_news;
    uint64_t steps, step_limit, longest, agreed, excused;
    bool has_evidence;  /* of the shader's work: a value agreed */
    char obstacle[256]; /* why a seed gave no answer */
} checker;

static void conclude(checker *c, interp_verdict verdict, const char *format, ...) UTIL_PRINTF(3, 4);

/* A difference outranks a skip, and a later skip does not replace an earlier one. */
static void conclude(checker *c, interp_verdict verdict, const char *format, ...)
{
    if (c->result.verdict != INTERP_SAME && verdict == INTERP_SKIPPED)
        return;
    char *message = c->result.message;
    int length = 0;
    if (c->entry && c->original->entry_points.first->next)
        length = snprintf(message, 128, "entry point %.100s: ", ir_string(c->entry, 1));
    va_list args;
    va_start(args, format);
    vsnprintf(message + length, sizeof c->result.message - length, format, args);
    va_end(args);
    c->result.verdict = verdict;
    c->result.seed = c->seed;
}

static void give_up(checker *c)
{
    if (c->result.verdict == INTERP_SAME)
        c->result.status = c->trap.status;
    conclude(c, INTERP_SKIPPED, "%s", c->trap.message);
}

/* False if the step sprang the trap. */
static bool attempt(checker *c, void (*step)(checker *))
{
    if (setjmp(c->trap.jump) != 0)
        return false;
    step(c);
    return true;
}

static uint32_t spec_id(const ir_module *m, const ir_inst *inst)
{
    const uint32_t *id = ir_decoration(m, inst, SPV_Decoration_SpecId);
    return id ? *id : INTERP_NONE;
}

static void prepare(checker *c)
{
    c->bindings = interp_bindings_new(&c->arena);
    c->hints = interp_find_hints(&c->arena, c->original);
    interp_find_entry_point(&c->trap, c->original, c->options.entry_point);
    if (!c->candidate || c->options.default_specs)
        return;
    ir_for_list(inst, c->original->globals) {
        uint32_t id = spec_id(c->original, inst);
        bool is_free = id != INTERP_NONE;
        for (uint32_t i = 0; i < c->options.num_specs; i++)
            is_free &= c->options.specs[i].id != id;
        if (is_free && inst->type && inst->type->lanes == 1)
            UTIL_PUSH(&c->arena, c->free_specs, inst);
    }
}

/* Every third group of seeds has the defaults. */
static uint32_t variant_of(const checker *c, uint32_t seed)
{
    uint32_t group = seed / SEEDS_PER_VARIANT;
    return c->free_specs.count && group % 3 ? group : 0;
}

static uint64_t vary_spec(const checker *c, const ir_inst *spec, uint64_t dice)
{
    const ir_type *type = spec->type;
    const interp_hint *hint = interp_hint_of(c->hints, spec);
    if (type->kind == IR_BOOL)
        return dice & 1;
    if (type->kind == IR_FLOAT)
        return interp_float_bits((double)(dice % 17) / 8, type->bits);
    if ((hint->uses & HINT_BITS) && dice >> 8 & 3)
        return dice >> 16 & util_mask(type->bits);
    if (hint->constants.count && dice >> 10 & 1)
        return (uint64_t)(int64_t)hint->constants.data[dice % hint->constants.count];
    static const uint8_t small[] = {0, 1, 1, 2, 2, 3, 4, 4, 8, 16, 32};
    return small[dice % UTIL_COUNT(small)];
}

static void choose_specs(checker *c, interp_decoding *how)
{
    util_arena *arena = &c->variant_arena;
    UTIL_VEC(opt_spec_value) specs = {0};
    util_text text = {.arena = arena};
    for (uint32_t i = 0; i < c->options.num_specs; i++)
        UTIL_PUSH(arena, specs, c->options.specs[i]);
    for (uint32_t i = 0; c->variant && i < c->free_specs.count; i++) {
        const ir_inst *spec = c->free_specs.data[i];
        opt_spec_value value = {.id = spec_id(c->original, spec)};
        uint64_t dice = interp_mix(c->variant, value.id);
        if (spec->type->kind != IR_BOOL && dice >> 62 == 0)
            continue;
        value.bits = vary_spec(c, spec, dice) & util_mask(spec->type->bits);
        UTIL_PUSH(arena, specs, value);
        util_text_printf(&text, "%s --spec %u=", text.chars.count ? "" : ", with", value.id);
        interp_append_value(&text, spec->type, value.bits, UTIL_MAX(spec->type->bits / 8, 1));
    }
    how->specs = specs.data;
    how->num_specs = specs.count;
    c->variant_text = util_text_string(&text);
}

static interp_program *decode_entry(checker *c, const ir_module *m, const ir_inst *entry,
                                    const interp_decoding *how)
{
    interp_program *p =
        interp_decode(&c->variant_arena, m, entry, ir_func_of(ir_arg(m, entry, 0)), how);
    c->steps += 4 * (uint64_t)p->ops.count;
    return p;
}

static void decode_variant(checker *c)
{
    util_arena_reset(&c->variant_arena);
    interp_decoding how = {.bindings = c->bindings};
    choose_specs(c, &how);
    interp_decoding reference = how;
    reference.is_strict = c->options.float_exact;
    reference.is_exact = c->options.float_exact && !c->simulate; /* no GPU divides exactly */
    reference.has_bounds = !reference.is_exact;
    reference.is_foreign = c->simulate;
    reference.ignores_relaxed = c->options.full_precision;
    reference.hints = c->hints;
    c->programs[0] = decode_entry(c, c->original, c->entry, &reference);
    if (!c->reached) {
        c->reached = UTIL_NEW(&c->arena, bool, c->programs[0]->block_starts.count);
        c->result.blocks += c->programs[0]->block_starts.count;
    }
    if (!c->candidate)
        return;
    c->programs[1] = decode_entry(c, c->candidate, c->candidate_entry, &how);
    const char *difference = interp_interface_difference(c->programs[0], c->programs[1]);
    if (difference)
        conclude(c, INTERP_DIFFERENT, "%s%s", difference, c->variant_text);
}

static bool run_simulator(const checker *c, interp_run *run)
{
    if (setjmp(run->jump) != 0)
        return false;
    c->simulate(c->user, run);
    return true;
}

static void note_coverage(checker *c)
{
    const interp_program *p = c->programs[0];
    for (uint32_t i = 0; i < p->block_starts.count; i++) {
        if (p->reached[i] && !c->reached[i]) {
            c->reached[i] = true;
            c->result.blocks_reached++;
            c->last_news = c->seed - c->options.first_seed;
        }
    }
}

static void set_obstacle(checker *c, const char *text)
{
    snprintf(c->obstacle, sizeof c->obstacle, "%.200s", text);
}

static void judge_stop(checker *c, const interp_run *reference, const interp_run *candidate)
{
    bool is_excused = reference->any_doubtful || reference->has_strayed || reference->has_raced;
    if (candidate->stop == INTERP_STOP_UNSUPPORTED)
        conclude(c, INTERP_SKIPPED, "%s", candidate->message);
    else if (candidate->stop == INTERP_STOP_ASTRAY && is_excused)
        set_obstacle(c, "the original's behaviour is undefined");
    else
        conclude(c, INTERP_DIFFERENT, "the original ends, but the other stops: %s (seed %u%s)",
                 candidate->message, c->seed, c->variant_text);
}

static void judge_outputs(checker *c, interp_run *reference, interp_run *candidate)
{
    interp_comparison comparison = interp_compare_runs(c->programs[0], reference, candidate);
    if (comparison.difference) {
        conclude(c, INTERP_DIFFERENT, "%s (seed %u%s)", comparison.difference, c->seed,
                 c->variant_text);
    } else if (comparison.is_undecided) {
        set_obstacle(c, reference->has_raced ? "the original has a data race"
                                             : "the original's behaviour is undefined");
    } else {
        c->answers++;
        c->agreed += comparison.agreed;
        c->excused += comparison.excused;
        bool only_discards = !c->programs[0]->outputs.count && !c->programs[0]->writes_memory;
        c->has_evidence |= comparison.agreed > (only_discards ? 0 : comparison.discards);
        note_coverage(c);
    }
}

static bool works_alone(const interp_program *p)
{
    return p->model == SPV_ExecutionModel_GLCompute && !p->has_barriers && !p->has_lane_ops;
}

static bool adapts_step_limit(const checker *c)
{
    return !c->options.step_limit && !c->options.seeds;
}

/* The limit doubles until some seed gives evidence, and then follows those that end. */
static void adapt_step_limit(checker *c, const interp_run *run, bool has_ended)
{
    if (!adapts_step_limit(c) || (has_ended && !c->has_evidence))
        return;
    if (has_ended && !c->longest)
        c->steps = run->steps;
    if (has_ended)
        c->longest = UTIL_MAX(c->longest, run->steps);
    uint64_t limit = c->longest ? UTIL_MAX(3 * c->longest, FIRST_STEP_LIMIT) : 2 * c->step_limit;
    c->step_limit = UTIL_MIN(limit, LAST_STEP_LIMIT);
}

static void run_seed(checker *c)
{
    interp_program *original = c->programs[0];
    util_arena_reset(&c->seed_arena);
    interp_world *world =
        interp_world_for(&c->seed_arena, original, c->seed, c->options.subgroup_size);
    /* Where invocations do not meet, many seeds of a few say more than a few seeds of all. */
    world->is_thinned =
        c->seed % 16 && works_alone(original) && c->candidate && works_alone(c->programs[1]);
    memset(original->reached, 0, original->block_starts.count);
    interp_run *reference = interp_run_new(world), *candidate = interp_run_new(world);
    reference->step_limit = c->step_limit;
    /* Otherwise both sides switch between invocations at the same points, so a race ends alike. */
    reference->tracks_races = original->writes_memory && (c->simulate || original->has_lane_ops);
    bool has_ended = interp_execute(original, reference);
    c->steps += reference->steps;
    candidate->step_limit = 16 * reference->steps + FIRST_STEP_LIMIT;
    world->launch.step_limit = 16 * candidate->step_limit;
    if (!has_ended)
        set_obstacle(c, reference->message);
    else if (c->simulate ? run_simulator(c, candidate) : interp_execute(c->programs[1], candidate))
        judge_outputs(c, reference, candidate);
    else
        judge_stop(c, reference, candidate);
    adapt_step_limit(c, reference, has_ended);
}

static bool wants_seed(const checker *c, uint32_t tried)
{
    if (c->options.seeds)
        return tried < c->options.seeds;
    if (tried >= MAX_SEEDS)
        return false;
    if (!c->has_evidence)
        return c->steps < LAST_STEP_LIMIT;
    if (c->answers < MIN_ANSWERS)
        return c->steps < 4 * STEP_BUDGET;
    return c->steps < STEP_BUDGET && tried < c->last_news + SEEDS_WITHOUT_NEWS;
}

static const ir_inst *matching_entry(const ir_module *m, const ir_inst *entry)
{
    ir_for_list(other, m->entry_points) {
        if (ir_lits(other)[0] == ir_lits(entry)[0] &&
            !strcmp(ir_string(other, 1), ir_string(entry, 1)))
            return other;
    }
    return NULL;
}

/* False if nothing more can be learned of this entry point. */
static bool try_seed(checker *c, uint32_t seed)
{
    c->seed = seed;
    if (seed == c->options.first_seed || c->variant != variant_of(c, seed)) {
        c->variant = variant_of(c, seed);
        c->is_decoded = attempt(c, decode_variant);
    }
    /* Made-up constants may well be invalid, such as an array size of 0. So may defaults. */
    if (!c->is_decoded &&
        (c->variant || (c->free_specs.count && c->trap.status == HONE_ERROR_LIMIT))) {
        set_obstacle(c, c->trap.message);
        return true;
    }
    if (c->result.verdict != INTERP_DIFFERENT && !(c->is_decoded && attempt(c, run_seed)))
        give_up(c);
    return c->is_decoded && c->result.verdict != INTERP_DIFFERENT &&
           !(c->simulate && c->result.verdict == INTERP_SKIPPED);
}

static bool run_seeds(checker *c)
{
    for (uint32_t tried = 0; wants_seed(c, tried); tried++) {
        if (!try_seed(c, c->options.first_seed + tried))
            return false;
    }
    if (c->has_evidence || !adapts_step_limit(c))
        return true;
    /* The first seeds are tame, so they are the likeliest to end, but they had the lowest limits.
     */
    c->step_limit = LAST_STEP_LIMIT;
    return try_seed(c, c->options.first_seed + 1) &&
           (c->has_evidence || try_seed(c, c->options.first_seed));
}

static void check_entry_point(checker *c, const ir_inst *entry)
{
    c->entry = entry;
    c->candidate_entry = c->candidate ? matching_entry(c->candidate, entry) : NULL;
    if (c->candidate && !c->candidate_entry) {
        conclude(c, INTERP_DIFFERENT, "the %s entry point '%s' is gone",
                 spv_enumerant_name(SPV_KIND_ExecutionModel, ir_lits(entry)[0]),
                 ir_string(entry, 1));
        return;
    }
    c->reached = NULL;
    c->has_evidence = false;
    uint32_t missed_before = c->result.blocks - c->result.blocks_reached;
    c->steps = c->longest = c->agreed = c->excused = c->answers = c->last_news = 0;
    c->step_limit = c->options.step_limit ? c->options.step_limit
                    : c->options.seeds    ? LAST_STEP_LIMIT
                                          : FIRST_STEP_LIMIT;
    bool has_run = run_seeds(c);
    c->result.seeds += c->answers;
    c->result.agreed += c->agreed;
    c->result.excused += c->excused;
    if (has_run && !c->answers)
        conclude(c, INTERP_SKIPPED, "no seed gives an answer: %s", c->obstacle);
    else if (has_run && !c->has_evidence && c->excused)
        conclude(c, INTERP_SKIPPED, "all that the original writes is undefined");
    else if (has_run && !c->has_evidence &&
             c->result.blocks - c->result.blocks_reached > missed_before)
        conclude(c, INTERP_SKIPPED, "no seed reaches code that writes a result");
}

static void start(checker *c, const interp_options *options)
{
    if (options)
        c->options = *options;
    uint32_t size = c->options.subgroup_size;
    c->options.subgroup_size = size ? UTIL_MIN(size, INTERP_MAX_SUBGROUP) : INTERP_SUBGROUP_SIZE;
    util_arena_init(&c->arena, util_system_allocator(), &c->trap);
    util_arena_init(&c->variant_arena, util_system_allocator(), &c->trap);
    util_arena_init(&c->seed_arena, util_system_allocator(), &c->trap);
}

static interp_result finish(checker *c)
{
    util_arena_destroy(&c->arena);
    util_arena_destroy(&c->variant_arena);
    util_arena_destroy(&c->seed_arena);
    return c->result;
}

static interp_result check(checker *c)
{
    if (!attempt(c, prepare)) {
        give_up(c);
        return finish(c);
    }
    ir_for_list(entry, c->original->entry_points) {
        if (c->options.entry_point && strcmp(c->options.entry_point, ir_string(entry, 1)) != 0)
            continue;
        check_entry_point(c, entry);
        if (c->simulate || c->result.verdict == INTERP_DIFFERENT)
            break;
    }
    return finish(c);
}

interp_result interp_compare(const ir_module *original, const ir_module *candidate,
                             const interp_options *options)
{
    checker c = {.original = original, .candidate = candidate};
    start(&c, options);
    return check(&c);
}

interp_result interp_compare_simulator(const ir_module *original, interp_simulator simulate,
                                       void *user, const interp_options *options)
{
    checker c = {.original = original, .simulate = simulate, .user = user};
    start(&c, options);
    return check(&c);
}

static const ir_module *read_module(checker *c, const void *bytes, size_t size)
{
    if (setjmp(c->trap.jump) != 0)
        return NULL;
    spv_read_options how = {.max_id_bound = c->options.max_id_bound};
    return spv_read(&c->arena, &c->seed_arena, spv_load(&c->arena, bytes, size), &how);
}

static interp_result read_and_check(checker *c, const void *candidate, size_t size)
{
    c->candidate = read_module(c, candidate, size);
    if (c->candidate)
        return check(c);
    conclude(c, c->trap.status == HONE_ERROR_INPUT ? INTERP_DIFFERENT : INTERP_SKIPPED,
             "the second module cannot be read: %.400s", c->trap.message);
    return finish(c);
}

interp_result interp_compare_with_spirv(const ir_module *original, const void *candidate,
                                        size_t candidate_size, const interp_options *options)
{
    checker c = {.original = original};
    start(&c, options);
    return read_and_check(&c, candidate, candidate_size);
}

interp_result interp_compare_spirv(const void *original, size_t original_size,
                                   const void *candidate, size_t candidate_size,
                                   const interp_options *options)
{
    checker c = {0};
    start(&c, options);
    c.original = read_module(&c, original, original_size);
    if (c.original)
        return read_and_check(&c, candidate, candidate_size);
    give_up(&c);
    return finish(&c);
}
