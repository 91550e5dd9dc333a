/* source_changes.c: edits of GLSL and HLSL that may pay. The text is scanned and not parsed, as the
 * front end judges each edit anyway. */
#include "cli/explain/explain.h"
#include "cli/explain/tokens.h"
#include "util/split.h"

#include <math.h>
#include <stdlib.h>

#define ATTRIBUTES_EXTENSION "GL_EXT_control_flow_attributes"

typedef struct hot_word {
    const explain_token *token;
    double heat;
} hot_word;

typedef struct function {
    const explain_token *name, *last;
    front_edits edits;
    double heat;
} function;

typedef struct scanner {
    const explainer *x;
    util_arena *arena;
    explain_changes *changes;
    bool is_hlsl;
    const char *half; /* the language's word */
    UTIL_VEC(hot_word) hot_words;
    UTIL_VEC(const char *) highp_macros;
    UTIL_VEC(function) functions;
    front_edits defaults, images, all_floats, loops;
    UTIL_VEC(const explain_token *) image_names; /* one for each edit of `images` */
    bool has_default;                            /* a precision statement for float */
    bool has_attributes;                         /* loops can be marked without a new extension */

    /* By text. */
    explain_tokens *tokens;
    double **line_heat;
    bool **has_counted_loop; /* by line */
    uint32_t text;           /* that is being scanned */
} scanner;

static const front_text *text_at(const explainer *x, uint32_t index)
{
    return &x->trace->texts.list.data[index];
}

static const char *spell(const scanner *s, const explain_token *token)
{
    return util_copy_string(s->arena, token->start, token->length);
}

static bool is_among(const explain_token *token, const char *const *words)
{
    while (*words && !explain_token_is(token, *words))
        words++;
    return *words;
}

#define IS_ONE_OF(token, ...) is_among(token, (const char *const[]){__VA_ARGS__, NULL})

/* Heat */

static int compare_tokens(const explain_token *a, const explain_token *b)
{
    return a->length != b->length ? (a->length < b->length ? -1 : 1)
                                  : memcmp(a->start, b->start, a->length);
}

static int compare_words(const void *left, const void *right)
{
    return compare_tokens(((const hot_word *)left)->token, ((const hot_word *)right)->token);
}

static void find_line_heat(scanner *s, uint32_t index)
{
    const report_explanation *e = &s->x->report;
    uint32_t lines = UTIL_LAST(s->tokens[index].list).line + 1, source = 0;
    double *heat = s->line_heat[index] = UTIL_NEW(s->arena, double, lines);
    s->has_counted_loop[index] = UTIL_NEW(s->arena, bool, lines);
    while (source < e->sources.count &&
           strcmp(e->sources.data[source].name, text_at(s->x, index)->path) != 0)
        source++;
    for (const report_place *place = e->places.data; place < UTIL_END(e->places); place++) {
        if (place->source == source && place->line < lines)
            heat[place->line] = 1 + place->cycles + place->call_cycles;
    }
    for (const report_loop *loop = e->loops.data; loop < UTIL_END(e->loops); loop++) {
        const report_place *at =
            loop->place == REPORT_NOWHERE ? NULL : &e->places.data[loop->place];
        if (at && at->source == source && at->line < lines && !strcmp(loop->count, "counted"))
            s->has_counted_loop[index][at->line] = true;
    }
    /* The records then number the lines otherwise. */
    for (uint32_t line = 0; s->x->trace->obeys_line_directives && line < lines; line++)
        heat[line] = fmax(heat[line], 1);
}

static void note_macro(scanner *s, const char *definition)
{
    explain_tokens words = explain_tokenize(s->arena, definition);
    const explain_token *name = &words.list.data[1];
    name += explain_token_is(name, "define");
    if (name->is_word && explain_token_is(name + 1 + explain_token_is(name + 1, "="), "highp"))
        UTIL_PUSH(s->arena, s->highp_macros, spell(s, name));
}

static bool is_directive(const explain_token *token, const char *name)
{
    const char *word = token->start + token->is_directive;
    return token->is_directive && !strncmp(word + strspn(word, " \t"), name, strlen(name));
}

static void survey(scanner *s, uint32_t index)
{
    const explain_tokens *tokens = &s->tokens[index];
    for (const explain_token *t = tokens->list.data; t < UTIL_END(tokens->list); t++) {
        if (is_directive(t, "extension"))
            s->has_attributes |= !index && strstr(spell(s, t), ATTRIBUTES_EXTENSION);
        else if (t->is_directive)
            note_macro(s, spell(s, t) + 1);
        else if (t->is_word && s->line_heat[index][t->line])
            UTIL_PUSH(s->arena, s->hot_words, (hot_word){t, s->line_heat[index][t->line]});
    }
}

static void merge_hot_words(scanner *s)
{
    hot_word *words = s->hot_words.data;
    uint32_t kept = 0;
    qsort(words, s->hot_words.count, sizeof *words, compare_words);
    for (uint32_t i = 0; i < s->hot_words.count; i++) {
        if (kept && !compare_words(&words[kept - 1], &words[i]))
            words[kept - 1].heat += words[i].heat;
        else
            words[kept++] = words[i];
    }
    s->hot_words.count = kept;
}

static double heat_of(const scanner *s, const explain_token *name)
{
    const hot_word *word = bsearch(&(hot_word){.token = name}, s->hot_words.data,
                                   s->hot_words.count, sizeof *word, compare_words);
    return word ? word->heat : 0;
}

/* Edits */

static front_edit edit_at(const scanner *s, const explain_token *token, uint32_t length,
                          const char *replacement)
{
    return (front_edit){s->text, (size_t)(token->start - text_at(s->x, s->text)->text.data), length,
                        replacement};
}

static int compare_edits(const void *left, const void *right)
{
    const front_edit *a = left, *b = right;
    return a->text != b->text ? (a->text < b->text ? -1 : 1)
                              : (a->start > b->start) - (a->start < b->start);
}

static void add_edits(const scanner *s, front_edits *to, const front_edits *more)
{
    for (uint32_t i = 0; i < more->list.count; i++)
        UTIL_PUSH(s->arena, to->list, more->list.data[i]);
}

static explain_change *propose(scanner *s, const char *change, front_edits edits, double heat)
{
    qsort(edits.list.data, edits.list.count, sizeof(front_edit), compare_edits);
    UTIL_PUSH(s->arena, s->changes->list,
              (explain_change){{.change = change}, edits, .heat = heat});
    return &UTIL_LAST(s->changes->list);
}

static front_edits only(const scanner *s, front_edit edit)
{
    front_edits edits = {0};
    UTIL_PUSH(s->arena, edits.list, edit);
    return edits;
}

/* A new line of the shader's own file, after #version or else after its last #extension, but
 * outside any #if. Of a file with several shaders it goes into the one that costs. */
static front_edit new_line(const scanner *s, const char *line, bool follows_extensions)
{
    const explain_tokens *tokens = &s->tokens[0];
    const char *text = text_at(s->x, 0)->text.data, *after = NULL;
    unsigned depth = 0;
    bool is_due = false;
    for (const explain_token *t = tokens->list.data; t < UTIL_END(tokens->list); t++) {
        if (s->line_heat[0][t->line] > 1)
            break;
        depth += is_directive(t, "if") - (depth && is_directive(t, "endif"));
        is_due |=
            is_directive(t, "version") || (follows_extensions && is_directive(t, "extension"));
        after = is_due && !depth ? util_line_end(t->start + t->length) : after;
        is_due &= depth > 0;
    }
    return (front_edit){0, after ? (size_t)(after - text) : 0, 0,
                        util_format(s->arena, after ? "\n%s" : "%s\n", line)};
}

/* Precision */

static bool is_image_type(const scanner *s, const explain_token *t)
{
    static const char *const kinds[] = {"sampler", "texture", "image"};
    for (size_t i = 0; !s->is_hlsl && i < UTIL_COUNT(kinds); i++) {
        if (explain_token_starts(t, kinds[i]) && strchr("123CB", t->start[strlen(kinds[i])]))
            return t->length > strlen(kinds[i]);
    }
    return !s->is_hlsl && explain_token_starts(t, "subpassInput");
}

/* The length of the name of a type of floats before its sizes, or 0. */
static uint32_t float_stem(const scanner *s, const explain_token *t)
{
    uint32_t stem = t->length;
    while (stem && strchr("1234x", t->start[stem - 1]))
        stem--;
    explain_token name = {t->start, .length = stem};
    bool is_float = s->is_hlsl ? IS_ONE_OF(&name, "float", "half")
                               : explain_token_is(t, "float") ||
                                     (stem < t->length && IS_ONE_OF(&name, "vec", "mat"));
    return is_float ? stem : 0;
}

static bool is_highp(const scanner *s, const explain_token *t)
{
    for (uint32_t i = 0; i < s->highp_macros.count; i++) {
        if (explain_token_is(t, s->highp_macros.data[i]))
            return true;
    }
    return explain_token_is(t, "highp");
}

/* False if the declaration of this type has a low precision already. */
static bool lower_precision(const scanner *s, const explain_token *type, front_edit *edit)
{
    *edit = s->is_hlsl ? edit_at(s, type, float_stem(s, type), s->half)
                       : edit_at(s, type, 0, "mediump ");
    for (const explain_token *t = type - 1; !s->is_hlsl && t->is_word; t--) {
        if (IS_ONE_OF(t, "mediump", "lowp"))
            return false;
        if (is_highp(s, t))
            *edit = edit_at(s, t, t->length, s->half);
    }
    return true;
}

static void scan_default(scanner *s, const explain_token *t)
{
    if (!explain_token_is(t + 2, "float"))
        return;
    s->has_default = true;
    if (is_highp(s, t + 1))
        UTIL_PUSH(s->arena, s->defaults.list, edit_at(s, t + 1, t[1].length, s->half));
}

/* `owner` is NULL outside functions. */
static void scan_declaration(scanner *s, const explain_token *type, function *owner, bool is_alone)
{
    bool is_texel =
        s->is_hlsl && explain_token_is(type - 1, "<") && explain_token_is(type + 1, ">");
    const explain_token *name = type + 1 + is_texel;
    bool is_image = is_texel ? explain_token_starts(type - 2, "Texture") : is_image_type(s, type);
    front_edit edit;
    if (!name->is_word || (is_texel && !is_image) || !lower_precision(s, type, &edit))
        return;
    /* A texture that the hardware samples before the shader starts is on no line that costs. */
    double heat = fmax(heat_of(s, name), is_image);
    if (owner) {
        UTIL_PUSH(s->arena, owner->edits.list, edit);
    } else if (is_image) {
        UTIL_PUSH(s->arena, s->images.list, edit);
        UTIL_PUSH(s->arena, s->image_names, name);
    }
    if (is_alone && heat && (!owner || owner->heat))
        propose(s,
                util_format(s->arena, "Make %s%s %s", spell(s, name),
                            explain_token_is(name + 1, ",") ? " and those declared with it" : "",
                            s->half),
                only(s, edit), owner ? fmin(heat, owner->heat) : heat);
}

/* Loops */

/* The bracket that closes the one at `t`, or the empty token at the end. */
static const explain_token *closer_of(const explain_token *t)
{
    char open = *t->start, close = open == '(' ? ')' : '}';
    for (unsigned depth = 0; t->length; t++) {
        depth += (*t->start == open) - (*t->start == close);
        if (!depth)
            break;
    }
    return t;
}

/* The `while` that ends a `do` starts none. */
static bool starts_loop(const explain_token *t)
{
    if (explain_token_is(t, "while"))
        return !explain_token_is(closer_of(t + 1) + 1, ";");
    return IS_ONE_OF(t, "for", "do");
}

/* A loop is known by the line of its test. That comes before the next loop, or ends a `do`. */
static bool is_counted(const scanner *s, const explain_token *t, const explain_token *end)
{
    const bool *counted = s->has_counted_loop[s->text];
    if (explain_token_is(t, "do") && explain_token_is(t + 1, "{") &&
        counted[(closer_of(t + 1) + 1)->line])
        return true;
    const explain_token *next = t + 1;
    while (next < end && !counted[next[-1].line] && !starts_loop(next))
        next++;
    return counted[next[-1].line];
}

static void propose_unrolling(scanner *s, const char *what, front_edits edits, double heat)
{
    bool needs_flag = !s->x->options.unroll_hinted;
    if (!s->has_attributes)
        UTIL_PUSH(s->arena, edits.list,
                  new_line(s, "#extension " ATTRIBUTES_EXTENSION " : enable", false));
    explain_change *change =
        propose(s,
                util_format(s->arena, "Unroll %s%s", what,
                            needs_flag ? ", and compile with " EXPLAIN_UNROLL_FLAG : ""),
                edits, heat);
    change->unrolls_hinted = true;
    change->advice.flag = needs_flag ? EXPLAIN_UNROLL_FLAG : NULL;
}

/* `end` is that of the function. */
static void scan_loop(scanner *s, const explain_token *t, const explain_token *end)
{
    const char *loop = s->text ? util_format(s->arena, "the loop at line %u of %s", t->line,
                                             text_at(s->x, s->text)->path)
                               : util_format(s->arena, "the loop at line %u", t->line);
    const explain_token *attribute = t - 1;
    while (explain_token_is(attribute, "]"))
        attribute--;
    bool has_attribute = attribute != t - 1;
    if (has_attribute && explain_token_is(attribute, "unroll")) {
        if (s->x->options.unroll_hinted || s->is_hlsl)
            propose(s, util_format(s->arena, "Do not unroll %s", loop),
                    only(s, edit_at(s, attribute, attribute->length,
                                    s->is_hlsl ? "loop" : "dont_unroll")),
                    s->x->report.weighted.cycles);
    } else if (is_counted(s, t, end)) {
        front_edit edit = has_attribute && IS_ONE_OF(attribute, "loop", "dont_unroll")
                              ? edit_at(s, attribute, attribute->length, "unroll")
                              : edit_at(s, t, 0, s->is_hlsl ? "[unroll] " : "[[unroll]] ");
        UTIL_PUSH(s->arena, s->loops.list, edit);
        propose_unrolling(s, loop, only(s, edit), s->x->report.weighted.cycles);
    }
}

/* The structure */

static bool is_declared_type(const scanner *s, const explain_token *t)
{
    return t->is_word && (float_stem(s, t) || is_image_type(s, t));
}

/* From the type of its result on. Returns its last token. */
static const explain_token *scan_function(scanner *s, const explain_token *first)
{
    const explain_token *body = closer_of(first + 2);
    while (body->length && !IS_ONE_OF(body, "{", ";"))
        body++;
    const explain_token *last = *body->start == '{' ? closer_of(body) : body;
    function f = {first + 1, .last = last};
    for (uint32_t line = first->line; line <= last->line; line++)
        f.heat += s->line_heat[s->text][line];
    for (const explain_token *t = first; t < last; t++) {
        if (is_declared_type(s, t))
            scan_declaration(s, t, &f, t > body);
        else if (f.heat && starts_loop(t))
            scan_loop(s, t, last);
    }
    UTIL_PUSH(s->arena, s->functions, f);
    return last->length ? last : last - 1;
}

static void scan_text(scanner *s)
{
    for (const explain_token *t = s->tokens[s->text].list.data + 1; t->length; t++) {
        if (explain_token_is(t, "precision") && !s->is_hlsl) {
            scan_default(s, t);
        } else if (t->is_word && t[1].is_word && explain_token_is(t + 2, "(") &&
                   !explain_token_is(t + 1, "layout") && !explain_token_is(t - 1, "=")) {
            t = scan_function(s, t);
        } else if (is_declared_type(s, t)) {
            scan_declaration(s, t, NULL, true);
        }
    }
}

static int compare_functions(const void *left, const void *right)
{
    const function *a = left, *b = right;
    return compare_tokens(a->name, b->name);
}

static bool mentions(const function *f, const explain_token *name)
{
    const explain_token *t = f->name;
    while (t < f->last && compare_tokens(t, name))
        t++;
    return t < f->last;
}

/* Prototypes and overloads change together. A texel stays wide unless its texture changes too. */
static void propose_function(scanner *s, const function *forms, uint32_t count)
{
    front_edits own = {0}, with_images = {0};
    double heat = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_edits(s, &own, &forms[i].edits);
        heat += 2 * forms[i].heat;
    }
    if (!heat || !own.list.count)
        return;
    add_edits(s, &s->all_floats, &own);
    const char *words =
        util_format(s->arena, "Make the floats that %s() declares", spell(s, forms->name));
    propose(s, util_format(s->arena, "%s %s", words, s->half), own, heat);
    for (uint32_t image = 0; image < s->images.list.count; image++) {
        bool is_read = false;
        for (uint32_t i = 0; i < count; i++)
            is_read |= mentions(&forms[i], s->image_names.data[image]);
        if (is_read)
            UTIL_PUSH(s->arena, with_images.list, s->images.list.data[image]);
    }
    if (!with_images.list.count)
        return;
    add_edits(s, &with_images, &own);
    propose(s, util_format(s->arena, "%s, and the textures that it reads, %s", words, s->half),
            with_images, heat);
}

static void propose_functions(scanner *s)
{
    function *all = s->functions.data;
    qsort(all, s->functions.count, sizeof *all, compare_functions);
    for (uint32_t first = 0, end = 0; first < s->functions.count; first = end) {
        while (end < s->functions.count && !compare_functions(&all[first], &all[end]))
            end++;
        propose_function(s, &all[first], end - first);
    }
}

static void propose_groups(scanner *s)
{
    if (!s->has_default && !s->is_hlsl)
        s->defaults = only(s, new_line(s, "precision mediump float;", true));
    if (s->defaults.list.count)
        propose(s, "Make mediump the default for floats", s->defaults, INFINITY);
    if (s->is_hlsl && s->all_floats.list.count && s->functions.count > 1)
        propose(s, "Make the floats that functions declare min16float", s->all_floats, INFINITY);
    if (s->images.list.count > 1)
        propose(s, util_format(s->arena, "Make all textures %s", s->half), s->images, INFINITY);
    front_edits both = {0};
    add_edits(s, &both, s->is_hlsl ? &s->all_floats : &s->defaults);
    if (both.list.count && s->images.list.count) {
        add_edits(s, &both, &s->images);
        propose(s,
                s->is_hlsl ? "Make all textures, and the floats that functions declare, min16float"
                           : "Make mediump the default for floats, and all textures mediump",
                both, INFINITY);
    }
    if (s->loops.list.count > 1)
        propose_unrolling(s, "all loops that have a count", s->loops, INFINITY);
}

void explain_find_source_changes(const explainer *x, explain_changes *changes)
{
    util_arena *arena = &x->job->arena;
    uint32_t count = x->trace->texts.list.count;
    bool is_hlsl = x->trace->name.kind == OS_HLSL;
    scanner s = {x,
                 arena,
                 changes,
                 is_hlsl,
                 is_hlsl ? "min16float" : "mediump",
                 .has_attributes = is_hlsl,
                 .tokens = UTIL_NEW(arena, explain_tokens, count),
                 .line_heat = UTIL_NEW(arena, double *, count),
                 .has_counted_loop = UTIL_NEW(arena, bool *, count)};
    UTIL_RESERVE(arena, s.hot_words, 1);
    UTIL_RESERVE(arena, s.functions, 1);
    const cli_paths *macros = &x->job->session->source.macros;
    for (uint32_t i = 0; i < macros->count; i++)
        note_macro(&s, macros->data[i] + strlen("-D"));
    for (uint32_t i = 0; i < count; i++) {
        s.tokens[i] = explain_tokenize(arena, text_at(x, i)->text.data);
        find_line_heat(&s, i);
        survey(&s, i);
    }
    merge_hot_words(&s);
    for (s.text = 0; s.text < count; s.text++)
        scan_text(&s);
    propose_functions(&s);
    propose_groups(&s);
}

void explain_quote_edits(const explainer *x, explain_change *change)
{
    util_arena *arena = &x->job->arena;
    const front_edit *edit = change->edits.list.data, *end = UTIL_END(change->edits.list);
    const char *line = NULL;
    for (uint32_t number = 1, index = UINT32_MAX; edit != end;) {
        const front_text *file = text_at(x, edit->text);
        if (edit->text != index) {
            index = edit->text;
            line = file->text.data;
            number = 1;
        }
        for (; util_line_end(line) < file->text.data + edit->start; number++)
            line = util_line_end(line) + 1;
        const char *done = line, *line_end = util_line_end(line);
        util_text after = {.arena = arena};
        for (; edit != end && edit->text == index && file->text.data + edit->start <= line_end;
             edit++) {
            util_text_append(&after, done, (size_t)(file->text.data + edit->start - done));
            util_text_printf(&after, "%s", edit->replacement);
            done = file->text.data + edit->start + edit->length;
        }
        util_text_append(&after, done, (size_t)(line_end - done));
        UTIL_PUSH(arena, change->advice.edits,
                  (report_edit){file->path, number,
                                util_copy_string(arena, line, (size_t)(line_end - line)),
                                util_text_string(&after)});
    }
}
