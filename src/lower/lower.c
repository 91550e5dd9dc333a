/* The lowering, from translation to the facts that back ends read off the result. */
#include "lower/translate.h"

/* Flattening exposes folds, which settle more branches. Real shaders are done after two rounds. */
#define MAX_ROUNDS 4

static void clean_up(lower_builder *b)
{
    lower_shader *shader = b->shader;
    lower_recount(shader);
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        bool changed = round > 0 && lower_combine_accesses(b);
        if (lower_flatten(b)) {
            lower_analyze_cfg(shader);
            changed = true;
        }
        if (changed)
            lower_recount(shader);
        else if (round > 0)
            break;
        lower_sweep(b);
        lower_recount(shader);
    }
    if (lower_interleave_copies(b))
        lower_recount(shader);
}

static void note_instruction(lower_shader *shader, const lower_inst *inst)
{
    shader->needs_quads |= lower_needs_quad(inst);
    shader->discards |= lower_is_discard(inst);
    shader->writes_memory |= lower_writes_memory(inst);
    if (inst->op == LOWER_INPUT) {
        lower_varying *input = &shader->inputs.data[inst->io.varying];
        input->mask |= inst->read_mask << (inst->io.component - input->component);
    }
}

static void summarize(lower_builder *b)
{
    lower_shader *shader = b->shader;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts)
            note_instruction(shader, inst);
    }
    uint32_t *renumbered = UTIL_NEW_RAW(b->scratch, uint32_t, shader->inputs.count), count = 0;
    for (uint32_t i = 0; i < shader->inputs.count; i++) {
        renumbered[i] = count;
        if (shader->inputs.data[i].mask)
            shader->inputs.data[count++] = shader->inputs.data[i];
    }
    shader->inputs.count = count;
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (inst->op == LOWER_INPUT)
                inst->io.varying = renumbered[inst->io.varying];
        }
    }
}

lower_shader *lower_module(opt_context *opt, const lower_options *options)
{
    ir_module *m = opt->m;
    util_arena_mark mark = util_arena_save(m->scratch);
    lower_shader *shader = UTIL_NEW(m->arena, lower_shader, 1);
    shader->m = m;
    lower_builder b = {
        .opt = opt, .shader = shader, .options = options, .arena = m->arena, .scratch = m->scratch};
    lower_translate(&b);
    clean_up(&b);
    lower_split_critical_edges(&b);
    lower_analyze_cfg(shader);
    lower_analyze_divergence(&b);
    summarize(&b);
    bool has_quads = shader->stage == LOWER_COMPUTE && options->has_compute_derivatives;
    if (((shader->needs_quads && !has_quads) || shader->discards) &&
        shader->stage != LOWER_FRAGMENT)
        lower_refuse(&(lower_translator){.m = m, .options = options},
                     shader->discards ? "discards outside fragment shaders"
                                      : "derivatives outside fragment shaders");
#ifndef NDEBUG
    const char *cause = lower_verify(shader, options);
    if (cause)
        util_fail(m->arena->trap, HONE_ERROR_INTERNAL, "after lowering, %s", cause);
#endif
    util_arena_rewind(m->scratch, mark);
    return shader;
}
