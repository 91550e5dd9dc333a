/* Chooses seeds, runs both sides, and reaches a verdict. */
#include "interp/check.h"

#include "interp/coverage.h"
#include "interp/interface.h"
#include "interp/invariance.h"
#include "interp/pipeline.h"
#include "interp/specs.h"
#include "spirv/spirv.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* Seeds go on while they reach new code, until the steps of the original pass the budget. */
#define STEP_BUDGET 4000000
#define LARGE_STEP_BUDGET 8000000
#define MIN_ANSWERS 4
#define MAX_SEEDS 2000 /* so that the plain ones can all be bred from */
#define MAX_SEEDS_IN_VAIN 600
#define SEEDS_WITHOUT_NEWS 128
#define FIRST_STEP_LIMIT 300000
#define LAST_STEP_LIMIT 40000000
#define MACHINE_STEPS 4 /* that are as good as one of the interpreter's */
#define SPARE_STEPS 60000
#define LONG_RUN_STEPS 1500000

typedef struct checker {
    util_trap trap;
    util_arena arena, variant_arena, seed_arena;
    interp_options options;
    const ir_module *original, *candidate;
    interp_simulator simulate;
    void *user;
    interp_bindings *bindings;
    interp_hints *hints;
    interp_specs specs;
    const interp_stage *pipeline; /* NULL for a lone shader */
    interp_upstream upstream;     /* its stages ahead of this one */
    bool feeds_next;
    const bool *invariants[2];
    bool has_liberties; /* the second module might take some that the original does not grant */
    interp_result result;

    /* Of the entry point being checked. */
    const ir_inst *entry, *candidate_entry;
    interp_program *programs[2];
    const char *variant_text;
    bool is_decoded, is_coarse;
    interp_coverage coverage;
    interp_goal parent; /* of the current seed; zeros for a plain one */
    uint32_t tried, plain_seeds, answers, last_news;
    uint64_t seed, variant, steps_at_news;
    uint64_t steps_lost; /* in runs that were extended in vain */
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

static uint32_t all_flags(const ir_module *m)
{
    uint32_t flags = 0;
    for (ir_ref ref = 1; ref < m->ref_bound; ref++)
        flags |= m->defs[ref] ? m->defs[ref]->flags : 0;
    return flags;
}

/* Takes note of a stage that will run. */
static void survey(checker *c, const ir_module *original, const ir_module *candidate,
                   interp_hints *hints)
{
    c->has_liberties |= (all_flags(candidate) & IR_RELAXED) ||
                        (all_flags(original) & IR_NO_CONTRACTION) || interp_has_fast_math(original);
    if (!c->options.default_specs)
        interp_free_specs(&c->specs, &c->arena, original, hints);
}

static void prepare(checker *c)
{
    c->bindings = interp_bindings_new(&c->arena);
    c->hints = interp_find_hints(&c->arena, c->original);
    c->specs.given = c->options.given_specs;
    interp_find_entry_point(&c->trap, c->original, c->options.entry_point);
    if (!c->candidate)
        return;
    c->invariants[0] = interp_find_invariants(&c->arena, c->original);
    c->invariants[1] = interp_find_invariants(&c->arena, c->candidate);
    survey(c, c->original, c->candidate, c->hints);
    c->upstream.stages = UTIL_NEW(&c->arena, interp_feeder, c->upstream.count);
    for (unsigned i = 0; i < c->upstream.count; i++) {
        const interp_stage *stage = &c->pipeline[i];
        interp_hints *hints = interp_find_hints(&c->arena, stage->original);
        c->upstream.stages[i] = (interp_feeder){{stage->original, stage->linked}, .hints = hints};
        survey(c, stage->original, stage->linked, hints);
    }
}

/* In every fourth group, the second module takes its liberties. */
static bool is_coarse_seed(const checker *c, uint64_t seed)
{
    return c->has_liberties && seed_lineage_of(seed).base / INTERP_SEEDS_PER_VARIANT % 4 == 1;
}

static interp_program *decode_entry(checker *c, const ir_module *m, const ir_inst *entry,
                                    const interp_decoding *how)
{
    interp_program *p =
        interp_decode(&c->variant_arena, m, entry, ir_func_of(ir_arg(m, entry, 0)), how);
    uint64_t copies = p->has_barriers || p->has_lane_ops ? p->team : 1;
    c->steps += 4 * (uint64_t)p->ops.count + m->ref_bound / 2 + copies * p->cells.count / 16;
    return p;
}

static void decode_variant(checker *c)
{
    util_arena_reset(&c->variant_arena);
    bool has_fast_math = c->candidate && interp_has_fast_math(c->original);
    interp_decoding how = {.bindings = c->bindings,
                           .keeps_specials = c->options.float_exact || has_fast_math,
                           .obeys_fast_math = has_fast_math,
                           .is_in_pipeline = c->pipeline,
                           .feeds_next = c->feeds_next};
    util_text text = {.arena = &c->variant_arena};
    how.given_specs = interp_choose_specs(&c->specs, c->seed, &text);
    if (c->is_coarse)
        util_text_printf(&text, ", with the least precision that the second module allows");
    c->variant_text = util_text_string(&text);
    interp_decoding reference = how;
    reference.is_strict = c->options.float_exact && !c->is_coarse;
    reference.is_exact = reference.is_strict && !c->simulate; /* no GPU divides exactly */
    reference.has_bounds = !reference.is_exact;
    reference.is_foreign = c->simulate;
    reference.is_valhall = c->options.is_valhall;
    reference.ignores_relaxed = c->options.full_precision && !c->is_coarse;
    reference.invariants = c->is_coarse ? NULL : c->invariants[0];
    how.invariants = c->is_coarse ? NULL : c->invariants[1];
    how.is_coarse = c->is_coarse;
    reference.hints = c->hints;
    c->programs[0] = decode_entry(c, c->original, c->entry, &reference);
    if (!c->coverage.goals)
        c->coverage = interp_coverage_of(&c->arena, c->programs[0]);
    if (!c->candidate)
        return;
    c->programs[1] = decode_entry(c, c->candidate, c->candidate_entry, &how);
    interp_decode_upstream(&c->upstream, &c->variant_arena, c->programs);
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
        conclude(c, INTERP_DIFFERENT,
                 "the original ends, but the other stops: %s (seed %" PRIu64 "%s)",
                 candidate->message, c->seed, c->variant_text);
}

static void judge_outputs(checker *c, interp_run *reference, interp_run *candidate)
{
    interp_comparison comparison = interp_compare_runs(c->programs[0], reference, candidate);
    if (c->feeds_next && !comparison.difference)
        comparison.difference = interp_lost_invariance(c->programs, reference, candidate);
    if (comparison.difference) {
        conclude(c, INTERP_DIFFERENT, "%s (seed %" PRIu64 "%s)", comparison.difference, c->seed,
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
        c->has_evidence |= reference->handed != NULL; /* the next stage's check will judge it */
        if (interp_add_coverage(&c->coverage, c->programs[0], reference, &comparison, c->seed)) {
            c->last_news = c->tried;
            c->steps_at_news = c->steps;
        }
    }
}

static bool works_alone(const interp_program *p)
{
    return p->model == SPV_ExecutionModel_GLCompute && !p->has_barriers && !p->has_group_results &&
           !p->is_lockstep;
}

static bool adapts_step_limit(const checker *c)
{
    return !c->options.step_limit && !c->options.seeds;
}

/* The limit doubles until some seed gives evidence, and then follows those that brought news. */
static void adapt_step_limit(checker *c, const interp_run *run, bool has_ended)
{
    if (!adapts_step_limit(c) || (has_ended && !c->has_evidence))
        return;
    if (has_ended && !c->longest)
        c->steps = c->steps_at_news = run->steps;
    if (has_ended && (!c->longest || c->last_news == c->tried))
        c->longest = UTIL_MAX(c->longest, run->steps);
    uint64_t limit = c->longest ? 2 * c->longest + SPARE_STEPS : 2 * c->step_limit;
    /* Where some seeds end, those that do not are more likely lost in a loop than slow. */
    bool tries_many = !c->longest && c->answers;
    c->step_limit =
        UTIL_MIN(limit, tries_many ? UTIL_MAX(c->step_limit, LONG_RUN_STEPS) : LAST_STEP_LIMIT);
}

/* A run may go on past its limit if it has reached new code. */
static uint64_t extend_run(void *user, const interp_run *run)
{
    const checker *c = user;
    return interp_has_news(&c->coverage, c->programs[0]) ? UTIL_MAX(run->step_limit, LONG_RUN_STEPS)
                                                         : run->step_limit;
}

static void run_seed(checker *c)
{
    interp_program *original = c->programs[0];
    util_arena_reset(&c->seed_arena);
    const char *obstacle =
        interp_run_upstream(&c->upstream, &c->seed_arena, c->seed, c->options.subgroup_size,
                            UTIL_MAX(c->step_limit, c->options.step_limit ? 0 : FIRST_STEP_LIMIT));
    c->steps += c->upstream.steps;
    if (obstacle) {
        set_obstacle(c, obstacle);
        adapt_step_limit(c, NULL, false);
        return;
    }
    interp_world *world =
        interp_world_for(&c->seed_arena, original, c->seed, c->options.subgroup_size);
    if (c->candidate)
        interp_join_groups(world, c->programs[1]);
    /* Where invocations do not meet, many seeds of a few say more than a few seeds of all. */
    world->is_thinned = (c->seed % 16 || (c->seed & SEED_BRED)) && works_alone(original) &&
                        c->candidate && works_alone(c->programs[1]);
    memset(original->reached, 0, c->coverage.count * sizeof *original->reached);
    interp_run *reference = interp_run_new(world), *candidate = interp_run_new(world);
    interp_connect_upstream(&c->upstream, reference, candidate);
    reference->step_limit = c->step_limit;
    if (adapts_step_limit(c) && c->has_evidence) {
        if (c->parent.runs)
            reference->step_limit = UTIL_MIN(c->step_limit, 3 * c->parent.steps + SPARE_STEPS);
        reference->extend = c->steps_lost < STEP_BUDGET / 2 ? extend_run : NULL;
        reference->user = c;
    }
    /* Otherwise both sides switch between invocations at the same points, so a race ends alike. */
    reference->tracks_races = original->writes_memory && (c->simulate || original->has_lane_ops ||
                                                          c->programs[1]->has_lane_ops);
    bool has_ended = interp_execute(original, reference);
    c->steps += reference->steps + c->coverage.count / 8;
    c->steps_lost += !has_ended && reference->step_limit == LONG_RUN_STEPS ? reference->steps : 0;
    candidate->step_limit = 16 * reference->steps + FIRST_STEP_LIMIT;
    world->launch.step_limit = 16 * candidate->step_limit;
    if (!has_ended)
        set_obstacle(c, reference->message);
    else if (c->simulate ? run_simulator(c, candidate) : interp_execute(c->programs[1], candidate))
        judge_outputs(c, reference, candidate);
    else
        judge_stop(c, reference, candidate);
    adapt_step_limit(c, reference, has_ended);
    if (c->simulate && c->has_evidence && candidate->steps > MACHINE_STEPS * reference->steps)
        c->steps += candidate->steps / MACHINE_STEPS - reference->steps;
}

static bool wants_seed(const checker *c)
{
    uint32_t tried = c->tried;
    if (c->options.seeds)
        return tried < c->options.seeds;
    if (tried >= (c->has_evidence ? MAX_SEEDS : MAX_SEEDS_IN_VAIN))
        return false;
    if (!c->has_evidence)
        return c->steps < (c->answers ? LAST_STEP_LIMIT / 2 : LAST_STEP_LIMIT);
    if (c->answers < MIN_ANSWERS)
        return c->steps < 4 * STEP_BUDGET;
    uint64_t budget = UTIL_MIN(UTIL_MAX(STEP_BUDGET, 2 * c->steps_at_news), LARGE_STEP_BUDGET);
    return c->steps < budget && tried < c->last_news + SEEDS_WITHOUT_NEWS;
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
static bool try_seed(checker *c, uint64_t seed)
{
    c->seed = seed;
    if (!c->tried || c->variant != interp_variant_of(&c->specs, seed) ||
        c->is_coarse != is_coarse_seed(c, seed)) {
        c->is_coarse = is_coarse_seed(c, seed);
        c->variant = interp_variant_of(&c->specs, seed);
        c->is_decoded = attempt(c, decode_variant);
    }
    /* Made-up constants may well be invalid, such as an array size of 0. So may defaults. */
    if (!c->is_decoded &&
        (c->variant || (c->specs.free.count && c->trap.status == HONE_ERROR_LIMIT))) {
        set_obstacle(c, c->trap.message);
        return true;
    }
    if (c->result.verdict != INTERP_DIFFERENT && !(c->is_decoded && attempt(c, run_seed)))
        give_up(c);
    return c->is_decoded && c->result.verdict != INTERP_DIFFERENT &&
           !(c->simulate && c->result.verdict == INTERP_SKIPPED);
}

/* Most changes aim at an input of the parent's condition. */
static uint64_t breed(checker *c)
{
    static const seed_change_kind kinds[] = {CHANGE_SCENE, CHANGE_PLACES, CHANGE_USES,
                                             CHANGE_SPECS};
    uint64_t dice = interp_mix(c->parent.seed, c->tried);
    const ir_inst *input = c->parent.condition && dice >> 60 > 2
                               ? interp_input_behind(c->hints, c->parent.condition, dice)
                               : NULL;
    if (input && input->op == OP_Load)
        return seed_child(c->parent.seed, dice, CHANGE_USES, interp_hint_of(c->hints, input)->name);
    if (input && c->specs.free.count)
        return seed_child(c->parent.seed, dice, CHANGE_SPECS, interp_spec_id(c->original, input));
    return seed_child(c->parent.seed, dice, kinds[dice % (c->specs.free.count ? 4 : 3)], 0);
}

/* After two groups of plain seeds, every other group is bred. It has one parent if another would
 * mean decoding anew. */
static uint64_t next_seed(checker *c)
{
    uint32_t group = c->tried / INTERP_SEEDS_PER_VARIANT;
    if (c->tried % INTERP_SEEDS_PER_VARIANT == 0 || !(c->specs.free.count || c->has_liberties)) {
        bool breeds = !c->options.seeds && !c->options.first_seed && group && group % 2 == 0;
        const interp_goal *parent = breeds ? interp_choose_parent(&c->coverage, c->tried) : NULL;
        c->parent = parent ? *parent : (interp_goal){0};
    }
    return c->parent.runs ? breed(c) : c->options.first_seed + c->plain_seeds++;
}

static bool run_seeds(checker *c)
{
    for (c->tried = c->plain_seeds = 0; wants_seed(c); c->tried++) {
        if (!try_seed(c, next_seed(c)))
            return false;
    }
    if (c->has_evidence || !adapts_step_limit(c))
        return true;
    /* The first two seeds are tame, so they are the likeliest to end, but they had the lowest
     * limits. Only the second is thinned. */
    c->step_limit = LAST_STEP_LIMIT;
    c->parent = (interp_goal){0};
    return try_seed(c, c->options.first_seed + (c->is_decoded && works_alone(c->programs[0])));
}

static void compare_declarations(checker *c)
{
    util_arena_reset(&c->seed_arena);
    const char *difference = interp_declaration_difference(&c->seed_arena, c->original, c->entry,
                                                           c->candidate, c->candidate_entry);
    if (difference)
        conclude(c, INTERP_DIFFERENT, "%s", difference);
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
    if (c->candidate && !attempt(c, compare_declarations))
        give_up(c);
    if (c->result.verdict == INTERP_DIFFERENT)
        return;
    c->coverage = (interp_coverage){0};
    c->has_evidence = false;
    c->steps = c->longest = c->agreed = c->excused = c->answers = c->last_news = 0;
    c->steps_at_news = c->steps_lost = 0;
    c->step_limit = c->options.step_limit ? c->options.step_limit
                    : c->options.seeds    ? LAST_STEP_LIMIT
                                          : FIRST_STEP_LIMIT;
    bool has_run = run_seeds(c);
    c->result.seeds += c->answers;
    c->result.blocks += c->coverage.blocks;
    c->result.blocks_reached += c->coverage.blocks_compared;
    c->result.agreed += c->agreed;
    c->result.excused += c->excused;
    if (has_run && !c->answers)
        conclude(c, INTERP_SKIPPED, "no seed gives an answer: %s", c->obstacle);
    else if (has_run && !c->has_evidence && c->excused)
        conclude(c, INTERP_SKIPPED, "all that the original writes is undefined");
    else if (has_run && !c->has_evidence && c->coverage.blocks_compared < c->coverage.blocks)
        conclude(c, INTERP_SKIPPED, "no seed reaches code that writes a result");
    else if (has_run && !c->coverage.blocks_compared)
        conclude(c, INTERP_SKIPPED,
                 "values differ on every seed, but the original's behaviour is undefined");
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

interp_result interp_compare_simulator(const ir_module *original, interp_simulator simulate,
                                       void *user, const interp_options *options)
{
    checker c = {.original = original, .simulate = simulate, .user = user};
    start(&c, options);
    return check(&c);
}

interp_result interp_compare_stage(const interp_stage *stages, unsigned count, unsigned index,
                                   const interp_options *options)
{
    checker c = {.original = stages[index].original,
                 .candidate = stages[index].linked,
                 .pipeline = stages,
                 .upstream.count = index,
                 .feeds_next = index + 1 < count};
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
