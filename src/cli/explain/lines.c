/* lines.c: add up a program's charges by line, function and instruction. */
#include "cli/explain/explain.h"

#include <math.h>
#include <stdlib.h>

#define PARTS_OF_A_CYCLE 4

/* The origins' places on one line, or in one block without a line, share a row. */
typedef struct row {
    backend_place key;
    report_place place;
    uint32_t index; /* in the report, once the rows are ranked */
    double remainder;
    bool is_shown;
} row;

typedef struct adder {
    explainer *x;
    util_arena *arena;
    const backend_program *program;
    row **row_of; /* by place among the origins */
    UTIL_VEC(row *) shown;
    const uint32_t *place_of;   /* by loc */
    report_function *functions; /* by the origins' */
    uint32_t *locs;             /* by charge */
} adder;

static int compare_rows(const void *left, const void *right)
{
    const backend_place *a = &(*(row *const *)left)->key, *b = &(*(row *const *)right)->key;
    if (!a->file != !b->file)
        return a->file ? -1 : 1;
    if (!a->file)
        return (a->block > b->block) - (a->block < b->block);
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

static void make_rows(adder *a)
{
    const backend_origins *origins = &a->program->origins;
    uint32_t count = origins->places.count;
    row *rows = UTIL_NEW(a->arena, row, count), **sorted = UTIL_NEW_RAW(a->arena, row *, count);
    for (uint32_t i = 0; i < count; i++) {
        backend_place *key = &rows[i].key;
        *key = origins->places.data[i];
        key->file = key->file ? explain_source_name(a->x, key->file) : NULL;
        sorted[i] = &rows[i];
    }
    qsort(sorted, count, sizeof(row *), compare_rows);
    a->row_of = UTIL_NEW_RAW(a->arena, row *, count);
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = compare_rows(&sorted[first], &sorted[i]) ? i : first;
        a->row_of[sorted[i] - rows] = sorted[first];
    }
}

static row *show(adder *a, uint32_t place)
{
    const backend_origins *origins = &a->program->origins;
    row *r = a->row_of[place];
    if (!r->is_shown) {
        r->is_shown = true;
        r->place = (report_place){REPORT_NOWHERE, r->key.line,
                                  origins->functions.data[origins->places.data[place].function],
                                  .block = r->key.block};
        UTIL_PUSH(a->arena, a->shown, r);
    }
    return r;
}

static bool is_known(const adder *a, uint32_t loc)
{
    return a->place_of[loc] != BACKEND_NO_PLACE;
}

/* NULL if the loc is not known. */
static row *row_at(adder *a, uint32_t loc)
{
    return is_known(a, loc) ? show(a, a->place_of[loc]) : NULL;
}

/* Jumps, copies and the like come from no line. They go with a neighbour, in their own block if it
 * has one. */
static void place_charges(adder *a)
{
    const backend_charge *charges = a->program->account.charges.data;
    uint32_t count = a->program->account.charges.count, known = 0;
    a->locs = UTIL_NEW(a->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        bool follows = i && charges[i - 1].origin == charges[i].origin;
        a->locs[i] = is_known(a, charges[i].loc) ? charges[i].loc : follows ? a->locs[i - 1] : 0;
    }
    for (uint32_t i = count; i-- > 0;) {
        if (!a->locs[i] && i + 1 < count && charges[i + 1].origin == charges[i].origin)
            a->locs[i] = a->locs[i + 1];
        known = a->locs[i] ? a->locs[i] : known;
    }
    known = known ? known : a->program->origins.first_loc;
    for (uint32_t i = 0; i < count; i++)
        known = a->locs[i] = a->locs[i] ? a->locs[i] : known;
}

static double cycles_of(const adder *a, const backend_charge *charge)
{
    return charge->cycles * a->program->costs.runs[charge->origin];
}

static void add_charges(adder *a)
{
    const backend_origins *origins = &a->program->origins;
    double *by_loc = UTIL_NEW(a->arena, double, origins->m->locs.count);
    for (uint32_t i = 0; i < a->program->account.charges.count; i++) {
        const backend_charge *charge = &a->program->account.charges.data[i];
        uint32_t place = a->place_of[a->locs[i]];
        double cycles = cycles_of(a, charge);
        report_place *own = &show(a, place)->place;
        own->cycles += cycles;
        own->unit_cycles[charge->unit] += cycles;
        own->spills += charge->spill == BACKEND_SPILL_STORE;
        own->fills += charge->spill == BACKEND_SPILL_LOAD;
        own->spill_cycles += charge->spill ? cycles : 0;
        a->functions[origins->places.data[place].function].cycles += cycles;
        by_loc[a->locs[i]] += cycles;
    }
    const double *calls = backend_sum_calls(origins, by_loc);
    for (uint32_t place = 0; place < origins->places.count; place++) {
        if (!calls[place])
            continue;
        /* A line that holds a function and its caller counts the inner calls again. */
        report_place *caller = &show(a, place)->place;
        caller->call_cycles =
            fmin(caller->call_cycles + calls[place], a->program->costs.weighted.all);
        a->functions[origins->places.data[place].function].call_cycles += calls[place];
    }
}

/* Ranking */

static int larger_remainder_first(const void *left, const void *right)
{
    const row *a = *(row *const *)left, *b = *(row *const *)right;
    return a->remainder != b->remainder ? (a->remainder > b->remainder ? -1 : 1)
                                        : compare_rows(left, right);
}

static int dearer_row_first(const void *left, const void *right)
{
    const report_place *a = &(*(row *const *)left)->place, *b = &(*(row *const *)right)->place;
    return a->cycles != b->cycles ? (a->cycles > b->cycles ? -1 : 1) : compare_rows(left, right);
}

/* Rounds the rows so that they add up to the total, by the method of the largest remainders. */
static void apportion(adder *a, double total)
{
    double sum = 0, left = total * PARTS_OF_A_CYCLE;
    IR_FOR_EACH(row, r, a->shown)
        sum += r->place.cycles;
    IR_FOR_EACH(row, r, a->shown) {
        double parts = sum ? r->place.cycles / sum * total * PARTS_OF_A_CYCLE : 0;
        r->remainder = r->place.cycles ? parts - floor(parts) : -1;
        r->place.cycles = floor(parts) / PARTS_OF_A_CYCLE;
        left -= floor(parts);
    }
    qsort(a->shown.data, a->shown.count, sizeof(row *), larger_remainder_first);
    for (uint32_t i = 0; i < a->shown.count && i < left; i++)
        a->shown.data[i]->place.cycles += 1.0 / PARTS_OF_A_CYCLE;
}

static void rank_rows(adder *a)
{
    report_explanation *e = &a->x->report;
    UTIL_RESERVE(a->arena, a->shown, 1);
    qsort(a->shown.data, a->shown.count, sizeof(row *), compare_rows);
    IR_FOR_EACH(row, r, a->shown) {
        if (!r->key.file)
            break;
        if (!e->sources.count || strcmp(UTIL_LAST(e->sources).name, r->key.file) != 0)
            UTIL_PUSH(a->arena, e->sources, (report_source){.name = r->key.file});
        r->place.source = e->sources.count - 1;
    }
    apportion(a, e->weighted.cycles);
    qsort(a->shown.data, a->shown.count, sizeof(row *), dearer_row_first);
    IR_FOR_EACH(row, r, a->shown) {
        r->index = e->places.count;
        UTIL_PUSH(a->arena, e->places, r->place);
    }
}

static uint32_t index_of(const row *r)
{
    return r ? r->index : REPORT_NOWHERE;
}

static int dearer_function_first(const void *left, const void *right)
{
    const report_function *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles > b->cycles ? -1 : 1;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->call_cycles < b->call_cycles) - (a->call_cycles > b->call_cycles);
}

static void rank_functions(adder *a)
{
    report_explanation *e = &a->x->report;
    for (uint32_t i = 0; i < a->program->origins.functions.count; i++) {
        a->functions[i].name = a->program->origins.functions.data[i];
        if (a->functions[i].cycles || a->functions[i].call_cycles)
            UTIL_PUSH(a->arena, e->functions, a->functions[i]);
    }
    if (e->functions.count)
        qsort(e->functions.data, e->functions.count, sizeof(report_function),
              dearer_function_first);
}

/* Loops */

static row *row_of_loop(adder *a, const backend_loop *loop)
{
    row *r = loop->test ? row_at(a, loop->test->condition.def->loc) : NULL;
    for (uint32_t at = loop->header->index; !r && at <= loop->header->loop_end->index; at++) {
        const lower_block *block = a->program->lowered->blocks.data[at];
        for (uint32_t i = 0; !r && i < block->insts.count; i++)
            r = row_at(a, block->insts.data[i]->loc);
    }
    return r;
}

static int dearer_loop_first(const void *left, const void *right)
{
    const report_loop *a = left, *b = right;
    if (a->cycles != b->cycles)
        return a->cycles > b->cycles ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void rank_loops(adder *a)
{
    static const char *const counts[] = {[LOWER_TRIPS_COUNTED] = "counted",
                                         [LOWER_TRIPS_AT_MOST] = "at most",
                                         [LOWER_TRIPS_FIRST_INVOCATION] = "first invocation",
                                         [LOWER_TRIPS_GUESSED] = "guessed"};
    report_explanation *e = &a->x->report;
    const backend_costs *costs = &a->program->costs;
    for (const backend_loop *loop = costs->loops.data; loop < UTIL_END(costs->loops); loop++)
        UTIL_PUSH(a->arena, e->loops,
                  (report_loop){index_of(row_of_loop(a, loop)), counts[loop->kind], loop->entries,
                                loop->trips / loop->entries, loop->cycles});
    if (e->loops.count)
        qsort(e->loops.data, e->loops.count, sizeof(report_loop), dearer_loop_first);
}

/* Instructions and registers */

static void add_place(adder *a, report_instruction *inst, const row *r)
{
    for (uint32_t i = 0; r && i < inst->places.count; i++)
        r = inst->places.data[i] == r->index ? NULL : r;
    if (r)
        UTIL_PUSH(a->arena, inst->places, r->index);
}

static void list_code(adder *a)
{
    report_explanation *e = &a->x->report;
    const backend_account *account = &a->program->account;
    for (uint32_t i = 0; i < account->instructions.count; i++) {
        const char *text = account->instructions.data[i].text;
        size_t length = strlen(text);
        while (length && strchr(" \n", text[length - 1]))
            length--;
        UTIL_PUSH(a->arena, e->code,
                  (report_instruction){.text = util_copy_string(a->arena, text, length)});
    }
    for (uint32_t i = 0; i < account->charges.count; i++) {
        const backend_charge *charge = &account->charges.data[i];
        report_instruction *inst = &e->code.data[charge->instruction];
        inst->runs = a->program->costs.runs[charge->origin];
        inst->cycles += cycles_of(a, charge);
        add_place(a, inst, row_at(a, a->locs[i]));
    }
    for (uint32_t i = 0; i < account->instructions.count; i++)
        add_place(a, &e->code.data[i], row_at(a, account->instructions.data[i].loc));
}

static uint32_t place_of_instruction(const report_explanation *e, uint32_t index)
{
    const report_instruction *inst = &e->code.data[index];
    return inst->places.count ? inst->places.data[0] : REPORT_NOWHERE;
}

static void find_peak(adder *a)
{
    report_explanation *e = &a->x->report;
    backend_peak peak = backend_find_peak(a->arena, &a->program->account);
    double size = a->x->target->cost_model->cells_per_register;
    e->peak_registers = e->input_registers = peak.cells / size;
    e->peak_instruction = peak.instruction;
    e->peak_place = place_of_instruction(e, peak.instruction);
    /* Of the lines of a bundle, or where there is none, the nearest will do. */
    for (uint32_t i = peak.instruction; e->peak_place == REPORT_NOWHERE && i < e->code.count; i++)
        e->peak_place = place_of_instruction(e, i);
    for (const backend_writer *w = peak.writers.data; w < UTIL_END(peak.writers); w++) {
        const report_instruction *inst = &e->code.data[w->instruction];
        e->input_registers -= w->cells / size;
        for (uint32_t i = 0; i < inst->places.count; i++)
            e->places.data[inst->places.data[i]].held += w->cells / size / inst->places.count;
    }
}

static report_path path_of(const backend_cost_model *model, const backend_cycles *cycles)
{
    report_path path = {round(cycles->all), .bound = model->units[backend_bound(model, cycles)]};
    memcpy(path.unit_cycles, cycles->units, sizeof cycles->units);
    return path;
}

static void describe(explainer *x, const backend_program *program)
{
    const backend_cost_model *model = x->target->cost_model;
    report_explanation *e = &x->report;
    e->target = x->target->lowering->target;
    e->cycle_word = model->cycle;
    e->registers_word = model->registers;
    e->waves_word = model->waves;
    e->units = model->units;
    while (e->num_units < BACKEND_MAX_UNITS && model->units[e->num_units])
        e->num_units++;
    e->guessed_trips = x->target_options.guessed_trips;
    e->weighted = path_of(model, &program->costs.weighted);
    e->shortest = path_of(model, &program->costs.shortest);
    e->longest = path_of(model, &program->costs.longest);
    e->registers = program->account.registers;
    e->waves = program->account.waves;
    e->wave_size = program->account.wave_size;
    e->fewer_registers = program->account.fewer_registers;
    e->more_waves = program->account.more_waves;
    e->more_wave_size = program->account.more_wave_size;
    e->array_bytes = program->lowered->scratch_size;
}

void explain_costs(explainer *x, const backend_program *program)
{
    util_arena *arena = &x->job->arena;
    const backend_account *account = &program->account;
    adder a = {x, arena, program, .place_of = backend_find_places(&program->origins),
               .functions = UTIL_NEW(arena, report_function, program->origins.functions.count)};
    describe(x, program);
    make_rows(&a);
    place_charges(&a);
    add_charges(&a);
    /* Lines that cost nothing themselves are shown too, if something else points at them. */
    for (uint32_t i = 0; i < account->instructions.count; i++)
        row_at(&a, account->instructions.data[i].loc);
    for (uint32_t i = 0; i < program->costs.loops.count; i++)
        row_of_loop(&a, &program->costs.loops.data[i]);
    rank_rows(&a);
    rank_functions(&a);
    rank_loops(&a);
    list_code(&a);
    find_peak(&a);
    explain_find_texts(x, program->origins.m);
}
