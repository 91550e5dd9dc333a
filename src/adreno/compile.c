/* The pipeline of the Adreno 630 back end. */
#include "adreno/adreno.h"

#include "adreno/costs.h"
#include "adreno/statistics.h"

static const lower_options lowering = {
    .target = "a630",
    .scalar = true,
    .inputs_first = true,
    .derive_global_id = true,
    .layered_attachments = true,
    .sizes_in_words = true,
    .has_fsign = true,
    .has_mul24 = true,
    .has_bit_reverse = true,
    .allow_descriptor_indexing = true,
    .angles = LOWER_RADIANS_REDUCED, /* ir3_nir_trig.py */
    .clz_of_zero = UINT32_MAX,
    .max_shift = {[LOWER_UNIFORM] = 4, [LOWER_PUSH] = 2, [LOWER_CONSTANT] = 4, [LOWER_BUFFER] = 2},
    .subgroup_size = A6XX_SUBGROUP_SIZE,
    .max_select_elements = 8,
    .max_flatten_cost = 16,
    .max_scratch_size = A6XX_MOST_PRIVATE_BYTES};

static void optimize(a6xx_shader *s, backend_tracer *tracer)
{
    scalar_propagate_copies(&s->core);
    scalar_remove_dead(&s->core);
    backend_trace(tracer, "a630 selection");
    a6xx_build_preamble(s);
    scalar_remove_dead(&s->core);
    backend_trace(tracer, "a630 preamble");
    a6xx_fold_conversions(s);
    backend_trace(tracer, "fold-conversions");
    scalar_propagate_copies(&s->core);
    scalar_remove_dead(&s->core);
    backend_trace(tracer, "a630 copies");
    a6xx_trim_results(s);
    a6xx_fix_operands(s);
    scalar_group_vectors(&s->core);
    backend_trace(tracer, "a630 operands");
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
    backend_lines lines = {.m = s->source->m};
    for (uint32_t i = 0; i < code->count; i++)
        comments[i] = backend_next_line(&lines, code->data[i].loc);
    util_text text = {.arena = s->arena};
    a6xx_describe(s->manifest, &text);
    a6xx_list(program->code, 8 * (size_t)code->count, comments, &text);
    return util_text_string(&text);
}

static void compile(opt_context *opt, const lower_shader *source, const backend_options *options,
                    backend_program *program)
{
    a6xx_shader shader, *s = &shader;
    a6xx_shader_init(s, opt);
    a6xx_manifest *manifest = s->manifest;
    backend_tracer tracer = {.opt = opt, .print = scalar_print_shader, .code = &s->core};
    s->source = source;
    a6xx_select(s);
    optimize(s, &tracer);
    manifest->registers =
        scalar_fit_registers(&s->core, options->max_registers, a6xx_most_registers(s));
    backend_trace(&tracer, "a630 scheduling and spilling");
    manifest->wave_size = a6xx_wave_size(manifest, manifest->registers);
    manifest->constlen = (s->const_words + 15) / 16 * 4;
    scalar_leave_ssa(&s->core);
    a6xx_fill_branch_delays(s);
    a6xx_stretches stretches = a6xx_lay_out(s);
    a6xx_lines code = a6xx_legalize(s, &stretches);

    encode(s, &code, program);
    program->manifest = manifest;
    program->listing = options->wants_listing ? listing(s, &code, program) : NULL;
    a6xx_count(s->arena, &code, manifest->stage, program->stats);
    program->stats[A6XX_COLUMN_dwords] = program->size / 4;
    program->stats[A6XX_COLUMN_full] = manifest->registers;
    program->stats[A6XX_COLUMN_waves] = a6xx_waves(manifest, manifest->registers);
    program->stats[A6XX_COLUMN_prefetches] = manifest->prefetches.count;
    program->stats[A6XX_COLUMN_constlen] = manifest->constlen;
    if (options->wants_costs)
        program->account = a6xx_account(s, &code, options);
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

const backend a6xx_backend = {.lowering = &lowering,
                              .columns = columns,
                              .num_columns = A6XX_COLUMN_COUNT,
                              .cost_model = &a6xx_cost_model,
                              .has_preamble = true,
                              .compile = compile,
                              .manifest_fields = a6xx_manifest_fields,
                              .manifest_size = sizeof(a6xx_manifest),
                              .disassemble = disassemble};
