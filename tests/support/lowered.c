/* A wave is a workgroup, or all the vertices or pixels of a launch. It always runs the earliest
 * block that any of its invocations has reached, so barriers need no more. */
#include "support/lowered.h"

#include "support/lowered_ops.h"
#include "support/wave.h"
#include "util/half.h"

static uint32_t narrow(uint32_t word, unsigned bits, bool is_float)
{
    return bits == 16 && is_float ? util_single_to_half(word, false) : word & lower_all_ones(bits);
}

static uint32_t widen(uint32_t word, unsigned bits, lower_type type)
{
    if (bits != 16 || type == LOWER_TYPE_UINT)
        return word;
    return type == LOWER_TYPE_INT ? (uint32_t)util_sign_extend(word, 16)
                                  : util_half_to_single(word);
}

static wave_value read_input(const wave *w, const wave_thread *thread, const lower_inst *inst)
{
    const lower_io *io = &inst->io;
    wave_value result = {{0}};
    for (unsigned i = 0; i < inst->lanes; i++) {
        if (inst->op == LOWER_BUILTIN)
            result.lanes[i] =
                interp_builtin(w->run, thread->id, io->builtin, io->location + io->component + i);
        else
            result.lanes[i] =
                narrow(interp_input(w->run, thread->id, io->location, io->component + i),
                       inst->bits, w->shader->inputs.data[io->varying].type == LOWER_TYPE_FLOAT);
    }
    return result;
}

static void write_output(const wave *w, const wave_thread *thread, const lower_inst *inst)
{
    const lower_varying *output = &w->shader->outputs.data[inst->io.varying];
    wave_value value = wave_read(thread, inst->src[0]);
    for (unsigned i = 0; i < output->lanes; i++) {
        uint32_t word = widen(value.lanes[i], inst->src[0].def->bits, output->type);
        if (!(output->mask >> i & 1))
            continue;
        if (output->builtin != LOWER_NONE)
            interp_builtin_output(w->run, thread->id, output->builtin, output->location + i, word);
        else
            interp_output(w->run, thread->id,
                          output->location + output->blend_index * INTERP_SECOND_SOURCE,
                          output->component + i, word);
    }
}

static float read_lane(const wave_thread *thread, const void *src)
{
    return util_float_of(wave_read(thread, *(const lower_src *)src).lanes[0]);
}

static uint32_t apply(const wave *w, lower_op op, unsigned bits, uint32_t x, uint32_t y)
{
    return test_lowered_op(w->target, op, 0, bits, bits, (uint32_t[]){x, y, 0});
}

static wave_value compute(const wave *w, const wave_thread *thread, const lower_inst *inst)
{
    wave_value result = {{0}}, operands[4] = {{{0}}};
    for (unsigned i = 0; i < inst->num_srcs; i++)
        operands[i] = wave_read(thread, inst->src[i]);
    for (unsigned i = 0; i < inst->lanes; i++) {
        lower_src lane = lower_slice(inst->src[0], i, 1);
        if (inst->op == LOWER_VEC)
            result.lanes[i] = operands[i].lanes[0];
        else if (lower_is(inst, LOWER_CONVERGENT))
            result.lanes[i] = util_bits_of(wave_difference(
                w, thread, inst->op == LOWER_DDY, inst->flags & LOWER_FINE, read_lane, &lane));
        else if (lower_is(inst, LOWER_LANEWISE))
            result.lanes[i] = test_lowered_op(
                w->target, inst->op, inst->flags, inst->bits, inst->src[0].def->bits,
                (uint32_t[]){operands[0].lanes[i], operands[1].lanes[i], operands[2].lanes[i]});
    }
    for (unsigned i = 0; lower_is(inst, LOWER_REDUCES) && i < inst->src[0].lanes; i++) {
        uint32_t term = operands[0].lanes[i];
        lower_op sum = inst->op == LOWER_FDOT  ? LOWER_FADD
                       : inst->op == LOWER_ANY ? LOWER_IOR
                                               : LOWER_IAND;
        if (inst->op == LOWER_FDOT)
            term = apply(w, LOWER_FMUL, inst->bits, term, operands[1].lanes[i]);
        result.lanes[0] = i ? apply(w, sum, inst->bits, result.lanes[0], term) : term;
    }
    return result;
}

static wave_value execute(const wave *w, wave_thread *thread, const lower_inst *inst)
{
    if (lower_is(inst, LOWER_MEMORY))
        return wave_access_memory(w, thread, inst);
    if (lower_is(inst, LOWER_TEXTURE))
        return wave_access_texture(w, thread, inst);
    switch (inst->op) {
    case LOWER_INPUT:
    case LOWER_BUILTIN: return read_input(w, thread, inst);
    case LOWER_OUTPUT: write_output(w, thread, inst); break;
    case LOWER_BARRIER: break;
    case LOWER_DISCARD:
    case LOWER_DEMOTE:
        if (!inst->src[0].def || wave_read(thread, inst->src[0]).lanes[0]) {
            interp_discard(w->run, thread->id);
            thread->is_helper = true;
            thread->block = inst->op == LOWER_DISCARD ? NULL : thread->block;
        }
        break;
    default: return compute(w, thread, inst);
    }
    return (wave_value){{0}};
}

static void check_claims(const wave *w, const lower_inst *inst)
{
    const uint32_t *first = NULL;
    for (uint32_t i = 0; i < w->count; i++) {
        if (w->threads[i].block != inst->block)
            continue;
        const uint32_t *lanes = w->threads[i].values[inst->index].lanes;
        first = first ? first : lanes;
        if ((lanes[0] | lanes[1] | lanes[2] | lanes[3]) & ~inst->ones)
            interp_stop(w->run, INTERP_STOP_ASTRAY, "%%%u has a bit that it cannot", inst->index);
        if (!(inst->flags & LOWER_DIVERGENT) && memcmp(first, lanes, sizeof(wave_value)) != 0)
            interp_stop(w->run, INTERP_STOP_FAULT, "%%%u is not uniform", inst->index);
    }
}

static void leave_block(wave_thread *thread, wave_value *incoming)
{
    const lower_block *block = thread->block;
    const lower_block *next = thread->block =
        block->succ[block->succ[1] && !wave_read(thread, block->condition).lanes[0]];
    if (!next)
        return;
    unsigned edge = lower_pred_index(next, block);
    for (uint32_t i = 0; i < next->phis.count; i++)
        incoming[i] = wave_read(thread, next->phis.data[i]->src[edge]);
    for (uint32_t i = 0; i < next->phis.count; i++)
        thread->values[next->phis.data[i]->index] = incoming[i];
}

static const lower_block *earliest_block(const wave *w)
{
    const lower_block *block = NULL;
    for (uint32_t i = 0; i < w->count; i++) {
        const lower_block *next = w->threads[i].block;
        if (next && (!block || next->index < block->index))
            block = next;
    }
    for (uint32_t i = 0; i < w->count; i++) {
        const lower_block *other = w->threads[i].block;
        if (other && other != block && !(block->is_divergent && other->reconverges))
            interp_stop(w->run, INTERP_STOP_FAULT, "b%u runs while some wait at b%u", block->index,
                        other->index);
    }
    return block;
}

static void run_wave(const wave *w, wave_value *incoming, uint64_t *steps)
{
    for (const lower_block *block; (block = earliest_block(w));) {
        IR_FOR_EACH(lower_inst, phi, block->phis)
            check_claims(w, phi);
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            for (uint32_t i = 0; i < w->count; i++) {
                if (w->threads[i].block == block)
                    w->threads[i].values[inst->index] = execute(w, &w->threads[i], inst);
            }
            check_claims(w, inst);
        }
        for (uint32_t i = 0; i < w->count; i++) {
            if (w->threads[i].block != block)
                continue;
            leave_block(&w->threads[i], incoming);
            *steps += block->insts.count + 1;
        }
        if (*steps > interp_launch_of(w->run)->step_limit)
            interp_stop(w->run, INTERP_STOP_ASTRAY, "the lowered form does not end");
    }
}

static void simulate(void *user, interp_run *run)
{
    wave w = *(const wave *)user;
    const interp_launch *launch = interp_launch_of(run);
    util_arena *arena = interp_arena(run);
    uint64_t steps = 0;
    w.run = run;
    w.count = w.shader->stage == LOWER_COMPUTE ? launch->group_size : launch->invocations;
    w.threads = UTIL_NEW(arena, wave_thread, w.count);
    wave_value *incoming = UTIL_NEW_RAW(arena, wave_value, w.shader->num_values);
    wave_value *values = UTIL_NEW(arena, wave_value, (size_t)w.shader->num_values * w.count);
    for (uint32_t first = 0; first < launch->invocations; first += w.count) {
        w.shared = UTIL_NEW(arena, uint8_t, w.shader->shared_size);
        for (uint32_t i = 0; i < w.count; i++)
            w.threads[i] =
                (wave_thread){.id = first + i,
                              .block = w.shader->blocks.data[0],
                              .values = values + (size_t)w.shader->num_values * i,
                              .scratch = UTIL_NEW(arena, uint8_t, w.shader->scratch_size)};
        run_wave(&w, incoming, &steps);
    }
}

interp_result test_compare_lowered(const ir_module *original, const lower_shader *shader,
                                   const lower_options *target, const interp_options *options)
{
    if (shader->uses_subgroups) /* the a630's simulator runs those */
        return (interp_result){.verdict = INTERP_SKIPPED, .message = "it uses subgroups"};
    wave start = {.shader = shader, .target = target};
    return interp_compare_simulator(original, simulate, &start, options);
}
