/* forms.c: choose among the forms of one shader.
 *
 * Projects keep a.frag.spv beside a.frag. As in Make, the compiled form counts unless its source,
 * or a file that this includes, is newer. */
#include "cli/front/front.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define SECOND ((int64_t)1000000000)
#define FIRST_WORD_TO_COMPARE 3 /* those before it name the version and the compiler */

typedef enum freshness {
    UP_TO_DATE,
    DOUBTFUL,
    STALE
} freshness;

static int compare_stems(const void *left, const void *right)
{
    const cli_stem *a = left, *b = right;
    int order = memcmp(a->text, b->text, UTIL_MIN(a->length, b->length));
    if (order || a->length != b->length)
        return order ? order : a->length < b->length ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->index < b->index ? -1 : 1;
}

cli_stem *cli_sorted_stems(util_arena *arena, const cli_file *files, uint32_t count)
{
    cli_stem *stems = UTIL_NEW_RAW(arena, cli_stem, count);
    for (uint32_t i = 0; i < count; i++) {
        os_name name = os_classify(files[i].relative);
        stems[i] = (cli_stem){files[i].relative, name.stem_length, name.kind, i};
    }
    qsort(stems, count, sizeof *stems, compare_stems);
    return stems;
}

bool cli_same_stem(const cli_stem *a, const cli_stem *b)
{
    return a->length == b->length && !memcmp(a->text, b->text, a->length);
}

/* An archive, or a backup that is moved back, sets a file's time of writing, but not of change. */
static freshness compare_times(const os_status *built, const os_status *source)
{
    int64_t built_at = built->written_at, built_changed_at = built->changed_at;
    int64_t written_at = source->written_at, changed_at = source->changed_at;
    if (written_at > built_at)
        return STALE;
    bool came_later = built_changed_at < built_at + SECOND && changed_at > built_changed_at;
    return changed_at != written_at && (written_at == built_at || came_later) ? DOUBTFUL
                                                                              : UP_TO_DATE;
}

static bool is_in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool names_a_given_macro(const cli_source_options *options, os_bytes text)
{
    const char *end = text.data + text.size;
    for (uint32_t i = 0; i < options->macros.count; i++) {
        const char *name = options->macros.data[i] + strlen("-D");
        size_t length = strcspn(name, "=(");
        for (const char *at = text.data; length && (at = memchr(at, *name, (size_t)(end - at)));
             at++) {
            if (!strncmp(at, name, length) && (at == text.data || !is_in_word(at[-1])) &&
                !is_in_word(at[length]))
                return true;
        }
    }
    return false;
}

static freshness freshness_of(cli_session *session, const cli_file *built, const cli_file *source)
{
    util_arena *arena = &session->arena;
    util_arena_mark mark = util_arena_save(arena);
    os_status built_status, source_status;
    os_bytes text;
    bool is_asked_for = os_classify(source->path).kind == OS_HLSL &&
                        (session->source.has_entry_flag || session->source.shifts.count);
    if (is_asked_for || os_status_of(built->path, &built_status) != 0)
        return STALE;
    if (os_status_of(source->path, &source_status) != 0)
        return UP_TO_DATE;
    freshness worst = compare_times(&built_status, &source_status);
    if (worst != STALE && os_read_path(arena, source->path, &text) == 0) {
        front_texts texts = front_find_includes(arena, &session->source, source->path, text);
        for (uint32_t i = 0; i < texts.list.count; i++) {
            const front_text *file = &texts.list.data[i];
            freshness one = i ? compare_times(&built_status, &file->status) : worst;
            worst =
                names_a_given_macro(&session->source, file->text) ? STALE : UTIL_MAX(worst, one);
        }
    }
    util_arena_rewind(arena, mark);
    return worst;
}

static void drop(cli_file *file, const cli_file *kept)
{
    fprintf(stderr, "hone: %s: skipped in favour of %s\n", file->path, kept->path);
    file->path = NULL;
}

static void refuse_as_unclear(cli_session *session, cli_file *file, const cli_file *other)
{
    file->error = util_format(&session->arena,
                              "it and %s are two forms of one shader; name the one that is meant",
                              other->path);
}

/* The forms come from the most compiled to the least. */
static void choose_form(cli_session *session, cli_file *files, const cli_stem *forms,
                        uint32_t count)
{
    const cli_stem *chosen = forms, *end = forms + count;
    for (const cli_stem *form = forms + 1; form < end; form++) {
        cli_file *best = &files[chosen->index], *other = &files[form->index];
        if (chosen->kind > OS_ASSEMBLY || chosen->kind == form->kind) {
            refuse_as_unclear(session, best, other);
            continue;
        }
        freshness state = freshness_of(session, best, other);
        if (state == DOUBTFUL)
            best->rival = other->path;
        if (state != STALE)
            continue;
        /* Of two sources, the edited one is no likelier to be what the compiled form came from. */
        if (form[-1].kind > OS_ASSEMBLY)
            refuse_as_unclear(session, other, &files[form[-1].index]);
        chosen = form;
    }
    for (const cli_stem *form = forms; form < end; form++) {
        if (form != chosen && files[chosen->index].error)
            files[form->index].path = NULL;
        else if (form != chosen)
            drop(&files[form->index], &files[chosen->index]);
    }
}

/* a.frag.spv may have come from a.shader_test. */
static bool is_part_of(const cli_stem *part, const cli_stem *whole)
{
    const char *name = part->text + whole->length + 1;
    size_t length = part->length - whole->length - 1;
    return part->kind == OS_BINARY && name[-1] == '.' && os_stage_named(name, length);
}

static void drop_stale_parts(cli_session *session, cli_file *files, const cli_stem *whole,
                             const cli_stem *end)
{
    const cli_file *source = &files[whole->index];
    for (const cli_stem *part = whole + 1; part < end && part->length >= whole->length &&
                                           !memcmp(part->text, whole->text, whole->length);
         part++) {
        cli_file *file = &files[part->index];
        if (file->path && part->length > whole->length && is_part_of(part, whole) &&
            freshness_of(session, file, source) == STALE)
            drop(file, source);
    }
}

uint32_t cli_drop_other_forms(cli_session *session, cli_file *files, uint32_t count)
{
    const cli_stem *stems = cli_sorted_stems(&session->arena, files, count), *end = stems + count;
    for (const cli_stem *first = stems, *next; first < end; first = next) {
        for (next = first + 1; next < end && cli_same_stem(first, next);)
            next++;
        choose_form(session, files, first, (uint32_t)(next - first));
    }
    for (const cli_stem *stem = stems; stem < end; stem++) {
        if (files[stem->index].path && stem->kind == OS_SHADER_TEST)
            drop_stale_parts(session, files, stem, end);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (files[i].path)
            files[kept++] = files[i];
    }
    return kept;
}

/* Without what compilers and their levels of optimization differ in. */
static cli_shader normal_form(cli_job *job, const cli_shader *shader)
{
    opt_options options = opt_default_options();
    options.strip_debug = true;
    api_reset(job->context);
    spv_words words =
        spv_write(api_optimize_module(job->context, &options, shader->spirv, shader->size));
    size_t size = words.count * sizeof *words.data;
    return (cli_shader){shader->file, shader->part,
                        util_copy_string(&job->arena, (const char *)words.data, size), size};
}

static bool is_same_code(const cli_shader *a, const cli_shader *b)
{
    size_t start = FIRST_WORD_TO_COMPARE * sizeof(uint32_t);
    return a->size == b->size && a->size > start &&
           !memcmp((const char *)a->spirv + start, (const char *)b->spirv + start, a->size - start);
}

void cli_compare_with_rival(cli_job *job, const cli_file *file, cli_shaders shaders)
{
    cli_file rival = {.path = file->rival, .relative = file->rival};
    cli_load_call call = {.job = job, .file = &rival};
    cli_origin origin = job->origin;
    bool compiles = util_try(&job->context->trap, cli_perform_load, &call);
    job->origin = origin;
    /* A source that needs other flags or another compiler cannot be what was meant. */
    if (!compiles || is_same_code(shaders.list.data, call.shaders.list.data))
        return;
    cli_shader built = normal_form(job, shaders.list.data);
    cli_shader source = normal_form(job, call.shaders.list.data);
    cli_shader twice = normal_form(job, &source);
    if (!is_same_code(&built, &source) && !is_same_code(&built, &twice))
        util_fail(&job->context->trap, HONE_ERROR_INPUT,
                  "it is not what %s compiles to, and their times do not tell which is current; "
                  "touch the one that is meant",
                  file->rival);
}

/* File times come from a clock that ticks every few milliseconds, and a script edits faster. */
void cli_let_results_age(const cli_session *session)
{
    if (cli_languages_loaded(session) & ~(1u << OS_BINARY))
        os_await_file_clock();
}
