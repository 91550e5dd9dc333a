/* The phases, in order. */
#include "midgard/costs.h"
#include "midgard/midgard.h"
#include "midgard/statistics.h"

enum {
    LANES_PER_REGISTER = 8,
    MIN_REGISTERS = 4,
    MAX_UNIFORM_REGISTERS = MIDGARD_UNIFORM_WORDS / 4,
    MAX_WORKGROUP = 256,
    /* Pressure counts what may end up in a pipeline or a texture register. */
    PRESSURE_SLACK = 16,
    MAX_SPILL_ROUNDS = 64
};

static const lower_options lowering = {.target = "t860",
                                       .has_mul_high = true,
                                       .angles = LOWER_HALF_TURNS,
                                       .max_shift = {7, 7, 7, 7, 0, 7, 7},
                                       .max_select_elements = 8,
                                       .max_flatten_cost = 32,
                                       .max_scratch_size = MIDGARD_SCRATCH_SIZE};

/* A workgroup that works together runs all at once, and the more registers a thread has, the fewer
 * threads there are (midgard_ra.c). */
static unsigned available_registers(const lower_shader *shader, const backend_options *options)
{
    const uint32_t *size = shader->workgroup_size;
    uint64_t threads = shader->stage == LOWER_COMPUTE ? (uint64_t)size[0] * size[1] * size[2] : 1;
    if (threads > MAX_WORKGROUP)
        util_fail(shader->m->arena->trap, HONE_ERROR_UNSUPPORTED,
                  "t860 does not support workgroups of more than %d invocations", MAX_WORKGROUP);
    bool together = shader->shared_size;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts)
            together |= inst->op == LOWER_BARRIER && inst->barrier.waits;
    }
    unsigned registers = !together || threads <= 64 ? 16 : threads <= 128 ? 8 : 4;
    if (options->max_registers)
        registers = UTIL_MIN(registers, UTIL_MAX(options->max_registers, MIN_REGISTERS));
    return registers;
}

static mir_program *select_and_simplify(opt_context *opt, const lower_shader *shader)
{
    mir_program *program = midgard_select(opt, shader);
    backend_tracer t = {.opt = opt, .print = mir_print, .code = program};
    backend_trace(&t, "t860 selection");
    mir_propagate_copies(program);
    mir_fold_reductions(program);
    backend_trace(&t, "t860 copies");
    mir_fuse_invert(program);
    mir_propagate_copies(program);
    backend_trace(&t, "fuse-invert");
    mir_fold_moves(program);
    mir_legalize(program);
    backend_trace(&t, "t860 moves and conditions");
    mir_spill_crowds(program, MIR_IN_BLOCKS);
    mir_hoist_phi_copies(program);
    mir_order_for_pressure(program);
    backend_trace(&t, "t860 order");
    mir_coalesce(program);
    mir_remove_empty_blocks(program);
    backend_trace(&t, "t860 coalescing");
    return program;
}

/* Tries ever more careful schedules, since lanes that fit by their count may not fit by shape. */
static bool fit(mir_program *program, unsigned registers)
{
    static const unsigned eighths[] = {8, 7, 6, 4};
    unsigned lanes = registers * LANES_PER_REGISTER;
    mir_find_liveness(program);
    if (mir_peak_pressure(program) > lanes + PRESSURE_SLACK)
        return false;
    const mir_graph *graphs = mir_build_graphs(program);
    for (size_t i = 0; i < UTIL_COUNT(eighths); i++) {
        mir_schedule(program, graphs, lanes * eighths[i] / 8);
        if (mir_allocate(program, registers, NULL))
            return true;
    }
    return false;
}

static void fit_by_spilling(mir_program *program, unsigned registers)
{
    mir_spill_crowds(program, MIR_IN_INSTRUCTIONS);
    for (unsigned round = 0; round < MAX_SPILL_ROUNDS; round++) {
        unsigned eighths = round < 2 ? 6 : round < 4 ? 4 : 0;
        bool *to_spill = UTIL_NEW(program->arena, bool, program->regs.count);
        mir_find_liveness(program);
        mir_schedule(program, mir_build_graphs(program),
                     registers * LANES_PER_REGISTER * eighths / 8);
        if (mir_allocate(program, registers, to_spill))
            return;
        mir_spill(program, to_spill);
    }
    util_fail(program->arena->trap, HONE_ERROR_INTERNAL, "t860: %u registers do not suffice",
              registers);
}

/* Four registers give the most threads, and eight the next most. Beyond eight, work registers and
 * uniforms share the file. */
static mir_program *schedule_and_allocate(const mir_program *selected, unsigned available)
{
    mir_program *program = NULL;
    unsigned most_uniforms = opt_permit(selected->opt, OPT_UNIFORMS) ? MAX_UNIFORM_REGISTERS : 0;
    for (unsigned tier = MIN_REGISTERS;; tier += 4) {
        unsigned registers = UTIL_MIN(tier, available);
        unsigned uniforms = UTIL_MIN(MIDGARD_FILE_REGISTERS - registers, most_uniforms);
        if (!program || midgard_uniform_registers(&program->manifest) > uniforms) {
            program = mir_program_copy(selected);
            mir_promote_uniforms(program, uniforms);
        }
        if (registers > 8)
            registers = UTIL_MIN(available, MIDGARD_FILE_REGISTERS -
                                                midgard_uniform_registers(&program->manifest));
        if (fit(program, registers))
            return program;
        if (registers == available) {
            fit_by_spilling(program, registers);
            return program;
        }
    }
}

static const char *make_listing(const lower_shader *shader, const midgard_code *code,
                                const mir_origin *origins)
{
    util_text text = {.arena = shader->m->arena};
    backend_lines lines = {.m = shader->m};
    uint32_t written = 0;
    for (uint32_t i = 0; i < code->steps.count; i++) {
        const char *line = backend_next_line(&lines, origins[i].loc);
        if (line)
            util_text_printf(&text, "; %s\n", line);
        midgard_print_bundle(&code->steps.data[i].bundle, &written, &text);
    }
    return util_text_string(&text);
}

static void compile(opt_context *opt, const lower_shader *shader, const backend_options *options,
                    backend_program *result)
{
    util_arena *arena = opt->m->arena;
    unsigned available = available_registers(shader, options);
    mir_program *program = schedule_and_allocate(select_and_simplify(opt, shader), available);
    mir_binary binary = mir_emit(program);
    midgard_manifest *manifest = &program->manifest;

    /* Nothing leaves here that breaks a rule of the hardware. */
    midgard_code code = midgard_verify(arena, binary.code, binary.size, manifest);
    if (code.fault)
        util_fail(arena->trap, HONE_ERROR_INTERNAL, "t860: byte %u of the code: %s",
                  code.fault_byte, code.fault);
    manifest->verified = memcpy(UTIL_NEW_RAW(arena, midgard_code, 1), &code, sizeof code);
    result->code = binary.code;
    result->size = binary.size;
    result->listing = options->wants_listing ? make_listing(shader, &code, binary.origins) : NULL;
    result->manifest = manifest;
    uint64_t *stats = result->stats;
    midgard_count(arena, &code, stats);
    stats[MIDGARD_COLUMN_REGISTERS] = manifest->work_registers;
    stats[MIDGARD_COLUMN_THREADS] = midgard_threads(manifest->work_registers);
    stats[MIDGARD_COLUMN_LOOPS] = program->loops;
    stats[MIDGARD_COLUMN_SPILLS] = binary.spills;
    stats[MIDGARD_COLUMN_FILLS] = binary.fills;
    stats[MIDGARD_COLUMN_UNIFORMS] = midgard_uniform_registers(manifest);
    if (options->wants_costs)
        result->account = midgard_account(program, &binary, &code, options);
}

static const backend_column columns[] = {
#define X(id, name)                                                                                \
    {name, MIDGARD_COLUMN_##id == MIDGARD_COLUMN_THREADS,                                          \
     MIDGARD_COLUMN_##id == MIDGARD_COLUMN_BOUND ? midgard_cost_model.units : NULL},
    MIDGARD_COLUMNS(X)
#undef X
};

const backend midgard_backend = {.lowering = &lowering,
                                 .columns = columns,
                                 .num_columns = MIDGARD_NUM_COLUMNS,
                                 .cost_model = &midgard_cost_model,
                                 .compile = compile,
                                 .manifest_fields = midgard_manifest_fields,
                                 .manifest_size = sizeof(midgard_manifest),
                                 .disassemble = midgard_disassemble};
