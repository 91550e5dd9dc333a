/* run.c: work on many files at once, and report as if they had been done in order. */
#include "cli/internal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Unless a thread gets a file of this many, clearing a huge page costs more than it saves. */
#define BYTES_FOR_HUGE_PAGES (48 << 10)
#define GROUPS_BY_THREAD 4 /* at least, so that threads end together */
#define BAR_WIDTH 30
#define BAR_INTERVAL 0.1 /* seconds */

/* What came of one file. */
typedef struct slot {
    UTIL_VEC(cli_outcome) outcomes;
    util_text out, err;
    bool done;
    /* From the search for the ids of --spec, so that no front end runs twice and no pipe is read
     * twice. A file that failed is loaded, and has no shaders. */
    bool is_loaded;
    cli_shaders shaders;
    cli_origin origin;
    bool is_unfinished; /* its one shader has run, and gave this: */
    void *result;
} slot;

typedef struct ticket {
    uint64_t size;
    uint32_t index;
} ticket;

typedef struct batch {
    const cli_files *files;
    cli_work work;
    slot *slots;
    ticket *queue;
    UTIL_VEC(uint32_t) groups; /* where each starts in the queue, and where the last ends */
    atomic_uint next;
    bool wants_huge_pages;
    cli_missing_ids *missing_ids;

    pthread_mutex_t lock; /* over the rest, and the standard streams */
    uint32_t num_done, num_printed;
    bool wants_bar, bar_is_drawn;
    double bar_due;
} batch;

typedef struct worker {
    batch *batch;
    cli_job *job;
    pthread_t thread;
    bool is_started;
} worker;

unsigned cli_thread_count(const cli_session *session)
{
    if (session->options && session->options->values.trace)
        return 1; /* traces would interleave */
    return session->threads ? session->threads : os_count_cores();
}

cli_job *cli_job_of_thread(cli_session *session, unsigned thread)
{
    if (thread < session->jobs.count)
        return session->jobs.data[thread];
    /* Padded, so that no two threads write to one cache line. */
    cli_job *job = util_alloc_zero(&session->arena, sizeof *job + 128);
    UTIL_PUSH(&session->arena, session->jobs, job);
    *job = (cli_job){.session = session, .context = hone_context_create(), .thread = thread};
    if (!job->context)
        util_fail(&session->trap, HONE_ERROR_MEMORY, "out of memory");
    util_arena_init(&job->arena, util_system_allocator(), &job->context->trap);
    util_arena_init(&job->keep, util_system_allocator(), &job->context->trap);
    return job;
}

void cli_destroy_job(cli_job *job)
{
    util_arena_destroy(&job->arena);
    util_arena_destroy(&job->keep);
    hone_context_destroy(job->context);
}

unsigned cli_languages_loaded(const cli_session *session)
{
    unsigned languages = 0;
    for (uint32_t i = 0; i < session->jobs.count; i++)
        languages |= session->jobs.data[i]->languages;
    return languages;
}

typedef struct optimize_call {
    cli_job *job;
    const cli_shader *shader;
    const hone_options *options;
    const uint32_t *words;
    size_t size;
} optimize_call;

static void perform_optimize(void *argument)
{
    optimize_call *call = argument;
    hone_optimize(call->job->context, call->options, call->shader->spirv, call->shader->size,
                  &call->words, &call->size);
}

spv_words cli_optimize(cli_job *job, const hone_options *options, const cli_shader *shader)
{
    hone_context *context = job->context;
    optimize_call call = {.job = job, .shader = shader, .options = options};
    util_try(&context->trap, perform_optimize, &call);
    if (!call.words)
        longjmp(context->trap.jump, 1);
    if (context->has_message)
        util_text_printf(&job->err, "hone: %s: warning: %s\n", cli_shader_name(&job->arena, shader),
                         context->trap.message);
    return (spv_words){call.words, call.size / sizeof *call.words};
}

static bool try_step(cli_job *job, void (*step)(cli_job *, const cli_shader *, void *),
                     const cli_shader *shader, void *user)
{
    if (setjmp(job->context->trap.jump) != 0)
        return false;
    step(job, shader, user);
    return true;
}

static void record(const batch *b, cli_job *job, slot *s, const cli_shader *shader, bool succeeded)
{
    const util_trap *trap = &job->context->trap;
    if (setjmp(job->context->trap.jump) != 0) {
        fprintf(stderr, "hone: %s: %s\n", shader->file->path, trap->message);
        _exit(CLI_FAILED); /* without memory even for the outcome, no summary could be true */
    }
    cli_outcome outcome = {shader->file, "", HONE_OK, NULL, job->result};
    if (*shader->part)
        outcome.part = util_format(&job->keep, "%s", shader->part);
    if (!succeeded) {
        outcome.status = trap->status;
        outcome.error = util_format(&job->keep, "%s", trap->message);
        if (!b->work.silent_failures)
            util_text_printf(&job->err, "hone: %s: %s\n", cli_shader_name(&job->arena, shader),
                             outcome.error);
    }
    UTIL_PUSH(&job->keep, s->outcomes, outcome);
    job->result = NULL;
}

static void resume(cli_job *job, const slot *s)
{
    job->out = s->out;
    job->err = s->err;
    job->out.arena = job->err.arena = &job->keep;
    job->origin = s->origin;
    job->result = s->result;
}

static void suspend(const cli_job *job, slot *s)
{
    s->out = job->out;
    s->err = job->err;
    s->origin = job->origin;
    s->result = job->result;
}

static void load_file(const batch *b, cli_job *job, uint32_t index)
{
    slot *s = &b->slots[index];
    cli_load_call load = {job, &b->files->list.data[index], s->shaders};
    if (!s->is_loaded && !util_try(&job->context->trap, cli_perform_load, &load))
        record(b, job, s, &(cli_shader){.file = load.file, .part = ""}, false);
    s->shaders = load.shaders;
}

static void work_on_file(const batch *b, cli_job *job, uint32_t index)
{
    slot *s = &b->slots[index];
    const cli_work *work = &b->work;
    for (uint32_t i = 0; i < s->shaders.list.count; i++) {
        const cli_shader *shader = &s->shaders.list.data[i];
        api_reset(job->context);
        bool has_run = try_step(job, work->run, shader, work->user);
        s->is_unfinished = has_run && work->finish && s->shaders.list.count == 1;
        if (!s->is_unfinished)
            record(b, job, s, shader,
                   has_run && (!work->finish || try_step(job, work->finish, shader, work->user)));
    }
}

static void finish_file(const batch *b, cli_job *job, uint32_t index)
{
    slot *s = &b->slots[index];
    const cli_shader *shader = s->shaders.list.data;
    if (s->is_unfinished)
        record(b, job, s, shader, try_step(job, b->work.finish, shader, b->work.user));
}

static void do_step(const batch *b, cli_job *job, uint32_t group,
                    void (*step)(const batch *, cli_job *, uint32_t index))
{
    for (uint32_t at = b->groups.data[group]; at < b->groups.data[group + 1]; at++) {
        resume(job, &b->slots[b->queue[at].index]);
        step(b, job, b->queue[at].index);
        suspend(job, &b->slots[b->queue[at].index]);
    }
}

typedef struct search {
    const batch *batch;
    cli_job *job;
    uint32_t index;
} search;

static void search_file(void *argument)
{
    const search *call = argument;
    cli_job *job = call->job;
    const cli_file *file = &call->batch->files->list.data[call->index];
    slot *s = &call->batch->slots[call->index];
    cli_shaders shaders = cli_load(job, file);
    for (uint32_t i = 0; i < shaders.list.count; i++)
        cli_tick_off_spec_ids(call->batch->missing_ids, &job->arena, &shaders.list.data[i]);
    /* A folder of modules may be larger than memory. */
    if (job->origin.language == OS_BINARY && call->batch->files->list.count > 1 && file->inode &&
        strcmp(file->path, "-") != 0)
        return;
    for (uint32_t i = 0; i < shaders.list.count; i++) {
        cli_shader shader = shaders.list.data[i];
        shader.part = util_format(&job->keep, "%s", shader.part);
        shader.spirv = util_copy_string(&job->keep, shader.spirv, shader.size);
        UTIL_PUSH(&job->keep, s->shaders.list, shader);
    }
    s->origin.language = job->origin.language;
    for (uint32_t i = 0; i < job->origin.includes.count; i++)
        UTIL_PUSH(&job->keep, s->origin.includes,
                  util_format(&job->keep, "%s", job->origin.includes.data[i]));
    s->is_loaded = true;
}

static void *search_for_spec_ids(void *argument)
{
    const worker *w = argument;
    batch *b = w->batch;
    for (unsigned at; !cli_has_all_spec_ids(b->missing_ids) &&
                      (at = atomic_fetch_add(&b->next, 1)) < b->files->list.count;) {
        slot *s = &b->slots[at];
        util_arena_reset(&w->job->arena);
        resume(w->job, s);
        if (!util_try(&w->job->context->trap, search_file, &(search){b, w->job, at})) {
            record(b, w->job, s, &(cli_shader){.file = &b->files->list.data[at], .part = ""},
                   false);
            s->shaders.list.count = 0;
            s->is_loaded = true;
        }
        if (s->is_loaded)
            s->err = w->job->err;
    }
    return NULL;
}

double cli_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void clear_bar(batch *b)
{
    if (b->bar_is_drawn)
        fputs("\r\033[K", stderr);
    b->bar_is_drawn = false;
}

static void draw_bar(batch *b)
{
    uint32_t total = b->files->list.count;
    char bar[BAR_WIDTH + 1] = {0};
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        bar[i] = i * total < (uint64_t)b->num_done * BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %u/%u", bar, b->num_done, total);
    b->bar_is_drawn = true;
    b->bar_due = cli_seconds() + BAR_INTERVAL;
}

static void print_text(batch *b, const util_text *text, FILE *stream)
{
    if (text->chars.count) {
        clear_bar(b);
        fwrite(text->chars.data, 1, text->chars.count, stream);
    }
}

static void report_group(batch *b, uint32_t group)
{
    pthread_mutex_lock(&b->lock);
    for (uint32_t at = b->groups.data[group]; at < b->groups.data[group + 1]; at++) {
        b->slots[b->queue[at].index].done = true;
        b->num_done++;
    }
    while (b->num_printed < b->files->list.count && b->slots[b->num_printed].done) {
        const slot *s = &b->slots[b->num_printed++];
        print_text(b, &s->out, stdout);
        print_text(b, &s->err, stderr);
    }
    if (b->wants_bar && cli_seconds() >= b->bar_due)
        draw_bar(b);
    pthread_mutex_unlock(&b->lock);
}

static void *work_through_queue(void *argument)
{
    const worker *w = argument;
    batch *b = w->batch;
    void *padding = os_prefer_huge_pages(b->wants_huge_pages);
    for (unsigned group; (group = atomic_fetch_add(&b->next, 1)) + 1 < b->groups.count;) {
        util_arena_reset(&w->job->arena);
        do_step(b, w->job, group, load_file);
        do_step(b, w->job, group, work_on_file);
        do_step(b, w->job, group, finish_file);
        report_group(b, group);
    }
    free(padding);
    return NULL;
}

static int larger_first(const void *left, const void *right)
{
    const ticket *a = left, *b = right;
    return a->size != b->size ? (a->size > b->size ? -1 : 1) : (a->index < b->index ? -1 : 1);
}

/* With several threads the largest files go first, so that none is left for the end. */
static ticket *make_queue(util_arena *arena, const cli_files *files, unsigned threads)
{
    ticket *queue = UTIL_NEW(arena, ticket, files->list.count);
    for (uint32_t i = 0; i < files->list.count; i++)
        queue[i] = (ticket){files->list.data[i].size, i};
    if (threads > 1)
        qsort(queue, files->list.count, sizeof *queue, larger_first);
    return queue;
}

/* Small modules are read together, and then written together, so that neither the kernel nor the
 * optimizer has to win back the processor's caches for each. Any other file is a group of one. */
static void make_groups(util_arena *arena, batch *b, uint64_t limit)
{
    uint64_t size = limit;
    for (uint32_t at = 0; at < b->files->list.count; at++) {
        const cli_file *file = &b->files->list.data[b->queue[at].index];
        bool is_module = file->size && !file->rival && os_classify(file->path).kind == OS_BINARY;
        uint64_t own = is_module ? file->size : limit;
        if (size + own >= limit) {
            UTIL_PUSH(arena, b->groups, at);
            size = 0;
        }
        size += own;
    }
    UTIL_PUSH(arena, b->groups, b->files->list.count);
}

static cli_outcomes gather(util_arena *arena, const batch *b)
{
    cli_outcomes all = {0};
    UTIL_RESERVE(arena, all.list, b->files->list.count);
    for (uint32_t i = 0; i < b->files->list.count; i++) {
        for (uint32_t k = 0; k < b->slots[i].outcomes.count; k++) {
            UTIL_PUSH(arena, all.list, b->slots[i].outcomes.data[k]);
            all.failures += UTIL_LAST(all.list).error != NULL;
        }
    }
    return all;
}

/* A thread that cannot start leaves its share to the others. */
static void run_on_all(worker *workers, unsigned threads, void *(*run)(void *worker))
{
    workers->batch->next = 0;
    for (worker *w = workers + 1; w < workers + threads; w++)
        w->is_started = pthread_create(&w->thread, NULL, run, w) == 0;
    run(&workers[0]);
    for (unsigned i = 1; i < threads; i++) {
        if (workers[i].is_started)
            pthread_join(workers[i].thread, NULL);
    }
}

static void require_spec_ids(cli_session *session, batch *b, worker *workers, unsigned threads)
{
    b->missing_ids = cli_expect_spec_ids(session);
    run_on_all(workers, threads, search_for_spec_ids);
    if (cli_has_all_spec_ids(b->missing_ids))
        return;
    cli_outcomes failures = gather(&session->arena, b);
    if (failures.list.count == b->files->list.count)
        return; /* nothing could be read, which is the thing to say */
    for (uint32_t i = 0; i < failures.list.count; i++)
        fprintf(stderr, "hone: %s: %s\n", failures.list.data[i].file->path,
                failures.list.data[i].error);
    cli_refuse_spec_ids(session, b->missing_ids, b->files);
}

cli_outcomes cli_run(cli_session *session, const cli_files *files, cli_work work)
{
    util_arena *arena = &session->arena;
    uint32_t count = files->list.count;
    unsigned threads = count > 1 ? UTIL_MIN(cli_thread_count(session), count) : 1;
    batch b = {.files = files, .work = work, .lock = PTHREAD_MUTEX_INITIALIZER};
    b.slots = UTIL_NEW(arena, slot, count);
    b.queue = make_queue(arena, files, threads);
    uint64_t bytes = 0, largest = 0;
    for (uint32_t i = 0; i < count; i++) {
        bytes += files->list.data[i].size;
        largest = UTIL_MAX(largest, files->list.data[i].size);
    }
    uint64_t share = threads > 1 ? bytes / threads / GROUPS_BY_THREAD : UINT64_MAX;
    make_groups(arena, &b, work.finish ? UTIL_MIN(share, CLI_MAX_GROUP_BYTES) : 0);
    b.wants_huge_pages = UTIL_MIN(largest, bytes / threads) >= BYTES_FOR_HUGE_PAGES;
    b.wants_bar = count > 1 && os_has_terminal();
    b.bar_due = b.wants_bar ? cli_seconds() + BAR_INTERVAL : 0;

    worker *workers = UTIL_NEW(arena, worker, threads);
    for (unsigned i = 0; i < threads; i++)
        workers[i] = (worker){.batch = &b, .job = cli_job_of_thread(session, i)};
    if (session->options->values.specs.count)
        require_spec_ids(session, &b, workers, threads);
    run_on_all(workers, threads, work_through_queue);
    clear_bar(&b);
    return gather(arena, &b);
}
