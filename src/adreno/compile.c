/* The pipeline of the Adreno 630 back end. */
#include "adreno/adreno.h"

#include "adreno/simulator.h"
#include "adreno/statistics.h"

#define MOST_REGISTERS (A6XX_GENERAL_REGISTERS / 4)
/* Half registers that the scheduler leaves free, as vectors never pack perfectly. */
#define PACKING_MARGIN 2

static lower_shader *lower(opt_context *opt)
{
    const lower_options options = {
        .target = "a630",
        .scalar = true,
        .relaxed_to_half = !opt->options->float_exact,
        .float_exact = opt->options->float_exact,
        .inputs_first = true,
        .derive_global_id = true,
        .layered_attachments = true,
        .sizes_in_words = true,
        .has_fsign = true,
        .has_mul24 = true,
        .has_bit_reverse = true,
        .allow_int8 = true,
        .allow_16bit = true,
        .allow_int64 = true,
        .allow_addresses = true,
        .allow_descriptor_indexing = true,
        .angles = LOWER_RADIANS_REDUCED, /* ir3_nir_trig.py */
        .clz_of_zero = UINT32_MAX,
        .max_shift =
            {[LOWER_UNIFORM] = 4, [LOWER_PUSH] = 2, [LOWER_CONSTANT] = 4, [LOWER_BUFFER] = 2},
        .subgroup_size = A6XX_SUBGROUP_SIZE,
        .max_select_elements = 8,
        .max_flatten_cost = 16,
        .max_scratch_size = A6XX_MOST_PRIVATE_BYTES};
    return lower_module(opt, &options);
}

static void trace_lowering(const a6xx_shader *s)
{
    const opt_options *options = s->opt->options;
    if (!options->trace)
        return;
    util_text text = {.arena = s->arena};
    lower_print(s->source, &text);
    options->trace(options->trace_user, "lowering", util_text_string(&text));
}

static void trace(a6xx_shader *s, const char *phase)
{
    const opt_options *options = s->opt->options;
    if (!options->trace)
        return;
    const char *text = a6xx_print_shader(s);
    if (!s->traced || strcmp(text, s->traced) != 0)
        options->trace(options->trace_user, phase, text);
    s->traced = text;
}

static void optimize(a6xx_shader *s)
{
    a6xx_propagate_copies(s);
    a6xx_remove_dead(s);
    trace(s, "a630 selection");
    a6xx_build_preamble(s);
    a6xx_remove_dead(s);
    trace(s, "a630 preamble");
    a6xx_fold_conversions(s);
    trace(s, "fold-conversions");
    a6xx_propagate_copies(s);
    a6xx_remove_dead(s);
    trace(s, "a630 copies");
    a6xx_trim_results(s);
    a6xx_fix_operands(s);
    a6xx_group_vectors(s);
    trace(s, "a630 operands");
}

/* A barrier waits for the whole workgroup, so all its waves must fit on the core together. */
static unsigned most_registers(const a6xx_shader *s)
{
    const a6xx_manifest *m = s->manifest;
    unsigned invocations = s->has_barrier ? m->workgroup_x * m->workgroup_y * m->workgroup_z : 1;
    for (unsigned registers = MOST_REGISTERS; registers; registers--) {
        unsigned size = a6xx_wave_size(m, registers);
        bool splits_subgroups =
            m->uses_subgroups && m->stage != LOWER_VERTEX && size < A6XX_SUBGROUP_SIZE;
        if (a6xx_waves(m, registers) * size >= invocations && !splits_subgroups)
            return registers;
    }
    util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
              "a630 lacks a branch stack deep enough for a nesting of %u", m->branch_stack);
}

/* The most registers that cost no more waves than these do. */
static unsigned round_up(const a6xx_shader *s, unsigned registers, unsigned most)
{
    registers = UTIL_MIN(UTIL_MAX(registers, 1), most);
    while (registers < most &&
           a6xx_waves(s->manifest, registers + 1) == a6xx_waves(s->manifest, registers))
        registers++;
    return registers;
}

/* The order of every block, as one list. */
typedef struct plan {
    a6xx_nodes nodes;
    unsigned main_nodes;
} plan;

static plan save_plan(a6xx_shader *s)
{
    plan p = {.main_nodes = 0};
    a6xx_for_block(block, s) {
        p.main_nodes += block->index >= A6XX_MAIN_BLOCK ? block->nodes.count : 0;
        a6xx_for_node(node, block->nodes)
            UTIL_PUSH(s->arena, p.nodes, node);
    }
    return p;
}

static unsigned limit_for(unsigned registers, unsigned margin)
{
    return 8 * registers - UTIL_MIN(margin, 8 * registers);
}

/* Returns the slots that the shader then takes. */
static unsigned schedule_from(a6xx_shader *s, const plan *p, unsigned limit)
{
    uint32_t at = 0;
    a6xx_for_block(block, s) {
        for (uint32_t i = 0; i < block->nodes.count; i++)
            block->nodes.data[i] = p->nodes.data[at++];
    }
    return p->main_nodes + a6xx_schedule(s, limit);
}

/* Takes the most waves that the code allows, unless a step down saves a share of the slots that is
 * at least half its share of the waves. Leaves the code scheduled for the registers it returns. */
static unsigned choose_registers(a6xx_shader *s, const plan *p, unsigned need, unsigned most)
{
    unsigned registers = round_up(s, (need + 7) / 8, most);
    unsigned slots = schedule_from(s, p, limit_for(registers, PACKING_MARGIN));
    while (registers < most) {
        unsigned more = round_up(s, registers + 1, most),
                 waves = a6xx_waves(s->manifest, registers);
        unsigned lost_waves = waves - a6xx_waves(s->manifest, more);
        uint64_t enough = slots - (uint64_t)slots * lost_waves / waves / 2;
        if (enough < p->main_nodes)
            break;
        slots = schedule_from(s, p, limit_for(more, PACKING_MARGIN));
        if (slots >= enough) {
            schedule_from(s, p, limit_for(registers, PACKING_MARGIN));
            break;
        }
        registers = more;
    }
    return registers;
}

/* If the values do not pack, the scheduler gets less room, and in the end the shader fewer waves.
 * Returns the registers used, or 0 if `most` are too few. */
static unsigned schedule_and_assign(a6xx_shader *s, unsigned most)
{
    a6xx_find_liveness(s);
    /* A quarter of the registers that cost no wave is enough to fill delay slots with. */
    unsigned need = a6xx_order_for_pressure(s, 8 * round_up(s, 1, most) * 3 / 4);
    if (need > 8 * most)
        return 0;
    plan p = save_plan(s);
    unsigned wanted = choose_registers(s, &p, need, most), margin = PACKING_MARGIN;
    for (;;) {
        unsigned used = a6xx_assign_registers(s, wanted);
        bool is_last_try = limit_for(wanted, margin) <= need || margin > 2 * wanted;
        if (used || (is_last_try && wanted == most))
            return used;
        wanted = is_last_try ? round_up(s, wanted + 1, most) : wanted;
        margin = is_last_try ? PACKING_MARGIN : 2 * margin + wanted / 2;
        schedule_from(s, &p, limit_for(wanted, margin));
    }
}

static unsigned allocate(a6xx_shader *s, unsigned asked)
{
    unsigned ceiling = most_registers(s), most = asked ? UTIL_MIN(asked, ceiling) : ceiling;
    if (a6xx_spill_distant(s))
        a6xx_group_vectors(s);
    for (unsigned limit = 8 * most;;) {
        a6xx_check_private_memory(s);
        unsigned used = schedule_and_assign(s, most);
        if (used)
            return used;
        bool spilled = false;
        while (!spilled && limit) {
            limit -= UTIL_MIN(limit, limit / 8 + 4);
            spilled = a6xx_spill(s, limit);
        }
        /* The inputs, the outputs and the operands of one instruction cannot be spilled. */
        if (spilled)
            a6xx_group_vectors(s);
        else if (most++ == ceiling)
            util_fail(s->arena->trap, HONE_ERROR_UNSUPPORTED,
                      "a630 lacks the registers for these inputs and outputs");
    }
}

/* Mesa pads with at least four nops, to a multiple of 16 instructions or just past it. */
static void encode(a6xx_shader *s, const a6xx_lines *code, backend_program *program)
{
    program->size = 8 * (size_t)UTIL_MAX((code->count + 15) / 16 * 16, code->count + 4);
    uint8_t *bytes = util_alloc_zero(s->arena, program->size);
    for (uint32_t i = 0; i < code->count; i++) {
        uint64_t word = a6xx_encode(&code->data[i].inst);
        for (unsigned byte = 0; byte < 8; byte++)
            bytes[8 * (size_t)i + byte] = (uint8_t)(word >> 8 * byte);
    }
    program->code = bytes;
}

static const char *listing(a6xx_shader *s, const a6xx_lines *code, const backend_program *program)
{
    const char **comments = UTIL_NEW(s->arena, const char *, code->count);
    const char *last_file = NULL, *file;
    uint32_t last_line = 0, line;
    for (uint32_t i = 0; i < code->count; i++) {
        if (!lower_source_line(s->source, code->data[i].loc, &file, &line) ||
            (file == last_file && line == last_line))
            continue;
        util_text comment = {.arena = s->arena};
        util_text_printf(&comment, "%.*s:%u", (int)strcspn(file, "\r\n"), file, line);
        comments[i] = util_text_string(&comment);
        last_file = file;
        last_line = line;
    }
    util_text text = {.arena = s->arena};
    a6xx_describe(s->manifest, &text);
    a6xx_list(program->code, 8 * (size_t)code->count, comments, &text);
    return util_text_string(&text);
}

static void compile(opt_context *opt, const backend_options *options, backend_program *program)
{
    a6xx_shader shader, *s = &shader;
    a6xx_shader_init(s, opt);
    a6xx_manifest *manifest = s->manifest;
    s->source = lower(opt);
    trace_lowering(s);
    a6xx_select(s);
    optimize(s);
    manifest->registers = allocate(s, options->max_registers);
    trace(s, "a630 scheduling and spilling");
    manifest->wave_size = a6xx_wave_size(manifest, manifest->registers);
    manifest->constlen = (s->const_words + 15) / 16 * 4;
    a6xx_apply_registers(s);
    a6xx_fill_branch_delays(s);
    a6xx_stretches stretches = a6xx_lay_out(s);
    a6xx_lines code = a6xx_legalize(s, &stretches);

    encode(s, &code, program);
    program->stage = a6xx_stage_names[manifest->stage];
    program->subgroup_size = A6XX_SUBGROUP_SIZE;
    program->layout = manifest;
    program->listing = options->wants_listing ? listing(s, &code, program) : NULL;
    a6xx_count(s->arena, &code, manifest->stage, program->stats);
    program->stats[A6XX_COLUMN_dwords] = program->size / 4;
    program->stats[A6XX_COLUMN_full] = manifest->registers;
    program->stats[A6XX_COLUMN_waves] = a6xx_waves(manifest, manifest->registers);
    program->stats[A6XX_COLUMN_prefetches] = manifest->prefetches.count;
    program->stats[A6XX_COLUMN_constlen] = manifest->constlen;
}

static bool disassemble(const uint8_t *code, size_t size, util_text *text)
{
    return a6xx_list(code, size, NULL, text);
}

static const backend_column columns[] = {
#define X(name) {#name, A6XX_COLUMN_##name == A6XX_COLUMN_waves, NULL},
    A6XX_COLUMNS(X)
#undef X
};

const backend a6xx_backend = {.name = "a630",
                              .columns = columns,
                              .num_columns = A6XX_COLUMN_COUNT,
                              .compile = compile,
                              .write_manifest = a6xx_write_manifest,
                              .read_manifest = a6xx_read_manifest,
                              .disassemble = disassemble,
                              .simulate = a6xx_simulate};
