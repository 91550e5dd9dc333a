/* advice.c: compile the shader again with each change, and keep those that pay. */
#include "cli/explain/explain.h"
#include "interp/distance.h"
#include "opt/spec_value.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    MOST_TRIALS = 48,
    FEWEST_TRIALS = 2,
    TRIAL_BUDGET = 400000 /* words of SPIR-V and machine instructions, in all trials together */
};

/* Shares of the cycles. */
#define LEAST_GAIN 0.005
#define LEAST_GAIN_FOR_HALF_THE_WAVES 0.2
#define MOST_LOSS_FOR_TWICE_THE_WAVES 0.15

typedef struct trials {
    const explainer *x;
    explain_change **changes;
    bool *pays;
    uint32_t count;
    atomic_uint next;
} trials;

typedef struct worker {
    trials *trials;
    cli_job *job;
    pthread_t thread;
    bool is_started;

    /* Of the current trial. */
    explain_change *change;
    cli_shader shader;
    opt_options options;
} worker;

static void compile_change(void *argument)
{
    worker *w = argument;
    const explainer *x = w->trials->x;
    explain_change *change = w->change;
    w->shader = *x->shader;
    if (change->edits.list.count) {
        cli_shader edited = front_compile_edited(w->job, x->shader, &change->edits);
        w->shader = cli_choose_entry_point(w->job, &edited, x->entry_point);
    } else if (change->advice.relaxed_ids.count || change->advice.unrolled_id) {
        w->shader = explain_change_module(&w->job->arena, x->shader, &change->advice);
    }
    w->options = x->options;
    w->options.trace = NULL;
    w->options.unroll_hinted |= change->unrolls_hinted;
    w->options.float_fast |= change->is_float_fast;
    w->options.float_exact &= !change->is_float_fast;
    backend_options options = x->target_options;
    options.wants_explanation = false;
    backend_program program = backend_compile(w->job->context, x->target, &w->options, &options,
                                              w->shader.spirv, w->shader.size);
    change->advice.cycles = round(program.costs.weighted.all);
    change->advice.registers = program.account.registers;
    change->advice.waves = program.account.waves;
    change->advice.wave_size = program.account.wave_size;
}

static unsigned occupancy(unsigned waves, unsigned wave_size)
{
    return waves * UTIL_MAX(wave_size, 1);
}

static bool pays(const report_explanation *e, const report_advice *advice)
{
    double gain = (e->weighted.cycles - advice->cycles) / fmax(e->weighted.cycles, 1);
    double before = occupancy(e->waves, e->wave_size);
    double after = occupancy(advice->waves, advice->wave_size);
    return gain >= (after > before   ? -MOST_LOSS_FOR_TWICE_THE_WAVES * fmin(after / before - 1, 1)
                    : after < before ? LEAST_GAIN_FOR_HALF_THE_WAVES * fmin(before / after - 1, 1)
                                     : LEAST_GAIN);
}

/* A flag changes what the optimizer makes of the module, and an edit the module itself. */
static const ir_module *read_side(const worker *w, const cli_shader *shader, opt_options options)
{
    hone_context *context = w->job->context;
    if (!w->change->is_float_fast)
        return api_begin(context, &(opt_options){.max_id_bound = options.max_id_bound},
                         shader->spirv, shader->size)
            .m;
    options = backend_optimizer_options(w->trials->x->target, options);
    options.trace = NULL;
    spv_words words =
        spv_write(api_optimize_module(context, &options, shader->spirv, shader->size));
    return spv_read(&context->arena, &context->scratch, words,
                    &(spv_read_options){.max_id_bound = options.max_id_bound});
}

static void measure_error(void *argument)
{
    worker *w = argument;
    const explainer *x = w->trials->x;
    api_reset(w->job->context);
    const ir_module *before = read_side(w, x->shader, x->options);
    interp_distance d =
        interp_measure_distance(&w->job->arena, before, read_side(w, &w->shader, w->options),
                                (interp_given_specs){opt_give_spec, &x->options}, x->inputs);
    w->change->advice.error =
        (report_error){d.obstacle ? util_format(&w->job->keep, "%s", d.obstacle) : NULL,
                       d.values,
                       d.broken,
                       d.largest,
                       d.mean,
                       d.scale};
}

/* A change that the front end or the back end refuses is no advice. */
static void *work(void *argument)
{
    worker *w = argument;
    trials *t = w->trials;
    util_trap *trap = &w->job->context->trap;
    if (setjmp(trap->jump) != 0)
        return NULL;
    for (uint32_t i; (i = atomic_fetch_add(&t->next, 1)) < t->count;) {
        api_reset(w->job->context);
        util_arena_reset(&w->job->arena);
        w->job->origin = (cli_origin){0};
        w->job->err = (util_text){.arena = &w->job->arena};
        w->change = t->changes[i];
        if (!util_try(trap, compile_change, w) || !pays(&t->x->report, &w->change->advice))
            continue;
        if (!util_try(trap, measure_error, w))
            w->change->advice.error.obstacle =
                util_format(&w->job->keep, "the interpreter cannot run it: %s", trap->message);
        t->pays[i] = true;
    }
    return NULL;
}

static void run_trials(explainer *x, trials *t)
{
    cli_session *session = x->session;
    unsigned count = UTIL_MIN(cli_thread_count(session), t->count);
    worker *workers = UTIL_NEW(&x->job->arena, worker, count);
    for (unsigned i = 0; i < count; i++)
        workers[i] = (worker){t, .job = cli_job_of_thread(session, 1 + i)};
    for (unsigned i = 1; i < count; i++)
        workers[i].is_started = pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0;
    work(&workers[0]);
    for (unsigned i = 1; i < count; i++) {
        if (workers[i].is_started)
            pthread_join(workers[i].thread, NULL);
    }
}

static bool has_hinted_loop(const ir_module *m)
{
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            if (ir_is_loop_header(block) && (ir_lits(block->merge)[0] & SPV_LoopControl_Unroll))
                return true;
        }
    }
    return false;
}

static void find_flag_changes(const explainer *x, const backend_program *program,
                              explain_changes *changes)
{
    util_arena *arena = &x->job->arena;
    if (x->options.float_exact ||
        (!x->options.float_fast && program->lowered->stage == LOWER_VERTEX))
        UTIL_PUSH(arena, changes->list,
                  (explain_change){{"Compile with --float=fast", .flag = "--float=fast"},
                                   .is_float_fast = true,
                                   .heat = INFINITY});
    if (!x->options.unroll_hinted && has_hinted_loop(program->lowered->m))
        UTIL_PUSH(
            arena, changes->list,
            (explain_change){{"Compile with " EXPLAIN_UNROLL_FLAG, .flag = EXPLAIN_UNROLL_FLAG},
                             .unrolls_hinted = true,
                             .heat = INFINITY});
}

static int hotter_first(const void *left, const void *right)
{
    const explain_change *a = *(explain_change *const *)left, *b = *(explain_change *const *)right;
    return a->heat != b->heat ? (a->heat > b->heat ? -1 : 1) : a < b ? -1 : 1;
}

static size_t size_of(const explain_change *change)
{
    return (size_t)change->edits.list.count + change->advice.relaxed_ids.count +
           (change->advice.unrolled_id != 0);
}

static int better_first(const void *left, const void *right)
{
    const explain_change *a = *(explain_change *const *)left, *b = *(explain_change *const *)right;
    if (!a->advice.error.broken != !b->advice.error.broken)
        return a->advice.error.broken ? 1 : -1;
    if (a->advice.cycles != b->advice.cycles)
        return a->advice.cycles < b->advice.cycles ? -1 : 1;
    unsigned of_a = occupancy(a->advice.waves, a->advice.wave_size);
    unsigned of_b = occupancy(b->advice.waves, b->advice.wave_size);
    if (of_a != of_b)
        return of_a > of_b ? -1 : 1;
    return size_of(a) != size_of(b) ? (size_of(a) < size_of(b) ? -1 : 1) : a < b ? -1 : 1;
}

/* Of a module's changes, only the sizes are compared. */
static bool includes(const explain_change *whole, const explain_change *part)
{
    uint32_t found = 0;
    const front_edit *wanted = part->edits.list.data;
    for (uint32_t i = 0; i < whole->edits.list.count && found < part->edits.list.count; i++)
        found += whole->edits.list.data[i].text == wanted[found].text &&
                 whole->edits.list.data[i].start == wanted[found].start;
    return found == part->edits.list.count && (found || size_of(part) < size_of(whole));
}

/* Whether `later` gains just what `earlier` does, with its edits and more. */
static bool adds_nothing(const explain_change *earlier, const explain_change *later)
{
    const report_advice *a = &earlier->advice, *b = &later->advice;
    return a->registers == b->registers && a->error.mean == b->error.mean &&
           earlier->unrolls_hinted == later->unrolls_hinted && includes(later, earlier);
}

void explain_advise(explainer *x, const backend_program *program, uint32_t most)
{
    util_arena *arena = &x->job->arena;
    report_explanation *e = &x->report;
    explain_changes all = {0};
    find_flag_changes(x, program, &all);
    if (x->trace)
        explain_find_source_changes(x, &all);
    else
        explain_find_module_changes(x, program, &all);
    if (most == CLI_ANY_NUMBER) {
        size_t size = x->shader->size / sizeof(uint32_t) + 4 * (size_t)e->code.count;
        most = (uint32_t)UTIL_MIN(UTIL_MAX(TRIAL_BUDGET / size, FEWEST_TRIALS), MOST_TRIALS);
    }
    e->changes_found = all.list.count;
    e->changes_tried = UTIL_MIN(all.list.count, most);
    if (!e->changes_tried)
        return;

    explain_change **order = UTIL_NEW_RAW(arena, explain_change *, all.list.count);
    for (uint32_t i = 0; i < all.list.count; i++)
        order[i] = &all.list.data[i];
    qsort(order, all.list.count, sizeof(explain_change *), hotter_first);
    trials t = {x, order, UTIL_NEW(arena, bool, e->changes_tried), .count = e->changes_tried};
    run_trials(x, &t);

    uint32_t paying = 0;
    for (uint32_t i = 0; i < t.count; i++) {
        if (t.pays[i])
            order[paying++] = order[i];
    }
    qsort(order, paying, sizeof(explain_change *), better_first);
    for (uint32_t i = 0; i < paying; i++) {
        bool is_needless = false;
        for (uint32_t j = i; j-- > 0 && order[j]->advice.cycles == order[i]->advice.cycles;)
            is_needless |= adds_nothing(order[j], order[i]);
        if (is_needless)
            continue;
        if (x->trace)
            explain_quote_edits(x, order[i]);
        UTIL_PUSH(arena, e->advice, order[i]->advice);
    }
}
