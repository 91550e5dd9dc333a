/* The pipeline of the Adreno back end. */
#include "adreno/adreno.h"

#include "adreno/costs.h"
#include "adreno/statistics.h"

static void trace(const a6xx_shader *s, backend_tracer *tracer, const char *phase)
{
    backend_trace(tracer, util_format(s->arena, "%s %s", s->core.gpu, phase));
}

static void optimize(a6xx_shader *s, backend_tracer *tracer)
{
    scalar_propagate_copies(&s->core);
    scalar_remove_dead(&s->core);
    trace(s, tracer, "selection");
    a6xx_build_preamble(s);
    scalar_remove_dead(&s->core);
    trace(s, tracer, "preamble");
    a6xx_fold_conversions(s);
    backend_trace(tracer, "fold-conversions");
    scalar_propagate_copies(&s->core);
    scalar_remove_dead(&s->core);
    trace(s, tracer, "copies");
    a6xx_trim_results(s);
    a6xx_use_scalar_alu(s);
    a6xx_alias_colours(s);
    a6xx_fix_operands(s);
    a6xx_finish_preamble(s);
    scalar_group_vectors(&s->core);
    trace(s, tracer, "operands");
}

/* Mesa pads with at least four nops, to a multiple of 16 instructions or just past it. */
static void encode(a6xx_shader *s, const a6xx_lines *code, backend_program *program)
{
    program->size = 8 * (size_t)UTIL_MAX((code->count + 15) / 16 * 16, code->count + 4);
    uint8_t *bytes = util_alloc_zero(s->arena, program->size);
    for (uint32_t i = 0; i < code->count; i++) {
        uint64_t word = a6xx_encode(s->gpu, &code->data[i].inst);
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
    a6xx_list(s->gpu, program->code, 8 * (size_t)code->count, comments, &text);
    return util_text_string(&text);
}

static void compile(const a6xx_gpu *gpu, opt_context *opt, const lower_shader *source,
                    const backend_options *options, backend_program *program)
{
    a6xx_shader shader, *s = &shader;
    a6xx_shader_init(s, gpu, opt);
    a6xx_manifest *manifest = s->manifest;
    backend_tracer tracer = {.opt = opt, .print = scalar_print_shader, .code = &s->core};
    s->source = source;
    a6xx_select(s);
    optimize(s, &tracer);
    manifest->registers =
        scalar_fit_registers(&s->core, options->max_registers, a6xx_most_registers(s));
    trace(s, &tracer, "scheduling and spilling");
    manifest->wave_size = a6xx_wave_size(s, manifest->registers);
    manifest->constlen = (s->const_words + 15) / 16 * 4;
    scalar_leave_ssa(&s->core);
    a6xx_fill_branch_delays(s);
    a6xx_stretches stretches = a6xx_lay_out(s);
    a6xx_lines code = a6xx_legalize(s, &stretches);

    encode(s, &code, program);
    program->manifest = manifest;
    program->listing = options->wants_listing ? listing(s, &code, program) : NULL;
    a6xx_count(s, &code, program->stats);
    program->stats[A6XX_COLUMN_dwords] = program->size / 4;
    program->stats[A6XX_COLUMN_full] = manifest->registers;
    program->stats[A6XX_COLUMN_waves] = a6xx_waves(s, manifest->registers);
    program->stats[A6XX_COLUMN_prefetches] = manifest->prefetches.count;
    program->stats[A6XX_COLUMN_constlen] = manifest->constlen;
    program->stats[A6XX_COLUMN_early_preamble] = manifest->early_preamble;
    program->stats[A6XX_COLUMN_wave_size] = manifest->wave_size;
    if (options->wants_costs)
        program->account = a6xx_account(s, &code, options);
}

static const backend_column columns[] = {
#define X(name) {#name, A6XX_COLUMN_##name == A6XX_COLUMN_waves, NULL},
    A6XX_COLUMNS(X)
#undef X
};

/* Makes a row of the table of GPUs a back end, with the columns before `end_column`. */
#define DEFINE_BACKEND(name, gpu, end_column)                                                      \
    static void compile_##gpu(opt_context *opt, const lower_shader *source,                        \
                              const backend_options *options, backend_program *program)            \
    {                                                                                              \
        compile(&gpu##_gpu, opt, source, options, program);                                        \
    }                                                                                              \
    static bool disassemble_##gpu(const uint8_t *code, size_t size, util_text *text)               \
    {                                                                                              \
        return a6xx_list(&gpu##_gpu, code, size, NULL, text);                                      \
    }                                                                                              \
    const backend name = {.lowering = &gpu##_gpu.lowering,                                         \
                          .columns = columns,                                                      \
                          .num_columns = (end_column),                                             \
                          .has_preamble = true,                                                    \
                          .cost_model = &a6xx_cost_model,                                          \
                          .compile = compile_##gpu,                                                \
                          .manifest_fields = gpu##_manifest_fields,                                \
                          .manifest_size = sizeof(a6xx_manifest),                                  \
                          .disassemble = disassemble_##gpu}

DEFINE_BACKEND(a630_backend, a630, A6XX_COLUMN_aliases);
DEFINE_BACKEND(a750_backend, a750, A6XX_COLUMN_COUNT);
