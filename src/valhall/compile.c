/* The pipeline of the Mali G610 back end. */
#include "valhall/costs.h"
#include "valhall/statistics.h"
#include "valhall/valhall.h"

/* The shifts are SHADDX's. A load costs as much as 64 selects, so arrays may stay in registers. */
/* clang-format off */
static const lower_options lowering = {
    .target = "g610", .scalar = true, .layered_attachments = true, .view_is_layer = true,
    .cube_gradients_as_level = true, .has_bit_reverse = true, .allow_descriptor_indexing = true,
    .subgroup_size = VALHALL_WARP, .has_lane_index = true, .angles = LOWER_RADIANS,
    .max_shift = {[LOWER_PUSH] = 7, [LOWER_CONSTANT] = 7, [LOWER_BUFFER] = 7, [LOWER_SHARED] = 7,
                  [LOWER_SCRATCH] = 7},
    .has_float_controls = true, .has_variable_pointers = true,
    .has_quad_control = true, .has_wide_atomics = true, .max_select_elements = 16,
    .max_flatten_cost = 16, .max_scratch_size = VALHALL_MOST_PRIVATE_BYTES};
/* clang-format on */

static void optimize(valhall_program *p, backend_tracer *tracer)
{
    static const struct {
        void (*run)(valhall_program *p);
        const char *name;
    } passes[] = {{valhall_fuse_invert, "fuse-invert"},
                  {valhall_pair_halves, "pair-halves"},
                  {valhall_fold_conversions, "fold-conversions"}};
    scalar_remove_dead(&p->core);
    backend_trace(tracer, "g610 selection");
    for (unsigned i = 0; i < UTIL_COUNT(passes); i++) {
        uint64_t left = p->core.opt->rewrites_left;
        passes[i].run(p);
        if (left != p->core.opt->rewrites_left) {
            scalar_propagate_copies(&p->core);
            scalar_remove_dead(&p->core);
            backend_trace(tracer, passes[i].name);
        }
    }
    if (p->shader->source->stage == LOWER_FRAGMENT)
        valhall_skip_helpers(p);
    valhall_use_table(p);
}

static valhall_lines finish(valhall_program *p, const backend_options *options,
                            backend_tracer *tracer)
{
    valhall_fix_operands(p);
    scalar_group_vectors(&p->core);
    backend_trace(tracer, "g610 operands");
    scalar_fit_registers(&p->core, options->max_registers, valhall_target.quads);
    backend_trace(tracer, "g610 scheduling and spilling");
    scalar_leave_ssa(&p->core);
    return valhall_add_flow(p, valhall_lay_out(p));
}

/* Mesa pads with at least 16 bytes of zeros, to a multiple of 128. */
static const uint8_t *encode(util_arena *arena, valhall_lines code, size_t *size, uint64_t *stats)
{
    *size = (8 * (size_t)code.count + 16 + 127) / 128 * 128;
    uint8_t *bytes = util_alloc_zero(arena, *size);
    for (uint32_t i = 0; i < code.count; i++) {
        const valhall_line *line = &code.data[i];
        assert(valhall_fau_fits(&line->inst));
        uint64_t word = valhall_encode(&line->inst);
        memcpy(bytes + 8 * (size_t)i, &word, sizeof word);
        stats[VALHALL_COLUMN_loops] += line->inst.op == VALHALL_BRANCHZ && line->target <= i;
        stats[VALHALL_COLUMN_spills] += line->node && (line->node->writes & SCALAR_MEMORY_SPILLS);
        stats[VALHALL_COLUMN_fills] += line->node && (line->node->reads & SCALAR_MEMORY_SPILLS);
    }
    return bytes;
}

static void list(const ir_module *m, valhall_lines code, const uint8_t *bytes, util_text *text)
{
    const char **comments = UTIL_NEW(m->arena, const char *, code.count);
    backend_lines lines = {.m = m};
    for (uint32_t i = 0; i < code.count; i++)
        comments[i] = backend_next_line(&lines, code.data[i].loc);
    valhall_list(bytes, 8 * (size_t)code.count, comments, text);
}

static void compile(opt_context *opt, const lower_shader *source, const backend_options *options,
                    backend_program *result)
{
    util_arena *arena = opt->m->arena;
    valhall_shader shader = {.opt = opt, .source = source};
    valhall_describe_shader(&shader);
    valhall_promote_blocks(&shader);
    valhall_program programs[2];
    backend_tracer tracers[2];
    valhall_lines code[2] = {0};
    unsigned count = 0;
    for (; count < 2; count++) {
        valhall_program *p = &programs[count];
        *p = (valhall_program){.shader = &shader};
        scalar_init(&p->core, opt, &valhall_target, 1);
        p->core.gpu = lowering.target;
        p->core.private_bytes = &shader.manifest->private_bytes;
        tracers[count] = (backend_tracer){opt, scalar_print_shader, p, NULL};
        if (!valhall_select(p, count == 1))
            break;
        optimize(p, &tracers[count]);
    }
    valhall_place_uniforms(&shader, programs, count);
    for (unsigned i = 0; i < count; i++)
        code[i] = finish(&programs[i], options, &tracers[i]);

    result->code = encode(arena, code[0], &result->size, result->stats);
    if (count == 2)
        result->varying_code = encode(arena, code[1], &result->varying_size, result->stats);
    result->manifest = shader.manifest;
    valhall_count(arena, result, shader.manifest);
    if (options->wants_costs)
        valhall_account(arena, code, options, result);
    if (!options->wants_listing)
        return;
    util_text text = {.arena = arena};
    valhall_describe(shader.manifest, &text);
    list(opt->m, code[0], result->code, &text);
    if (count == 2) {
        util_text_printf(&text, "; the varying program\n");
        list(opt->m, code[1], result->varying_code, &text);
    }
    result->listing = util_text_string(&text);
}

static bool has_varying_program(const void *manifest)
{
    const valhall_manifest *m = manifest;
    return m->stage == LOWER_VERTEX && m->outputs.count;
}

const backend valhall_backend = {.lowering = &lowering,
                                 .columns = valhall_columns,
                                 .num_columns = VALHALL_COLUMN_COUNT,
                                 .fractional_columns = 1 << VALHALL_COLUMN_cycles |
                                                       1 << VALHALL_COLUMN_position_cycles,
                                 .cost_model = &valhall_cost_model,
                                 .compile = compile,
                                 .manifest_fields = valhall_manifest_fields,
                                 .manifest_size = sizeof(valhall_manifest),
                                 .has_varying_program = has_varying_program,
                                 .disassemble = valhall_disassemble};
