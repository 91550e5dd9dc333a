/* Which values and branches can differ within a wave, and which are the same for a whole draw.
 *
 * The model: a wave always runs the earliest block that any of its invocations has reached. After
 * a divergent branch each path carries a label forward, and a block that two labels reach is a
 * join, whose phis diverge. The walk ends where a single block is left waiting. */
#include "lower/build.h"

/* Steps of all the walks together, for each block. Only a switch of hundreds of cases needs more.
 */
#define STEPS_PER_BLOCK 256
/* Divergence gets one phi further round a loop in each pass, so a long chain of them needs many. */
#define MAX_PASSES 32

typedef struct block_state {
    uint32_t walk, label; /* the label counts only in that walk */
    bool is_join;
    bool loses_invocations; /* a header whose loop they leave in different iterations */
} block_state;

typedef struct analysis {
    lower_shader *shader;
    block_state *states;
    uint32_t walk, waiting;
    uint64_t steps;
} analysis;

static void reach(analysis *a, const lower_block *block, uint32_t label)
{
    block_state *state = &a->states[block->index];
    if (state->walk != a->walk) {
        state->walk = a->walk;
        state->label = label;
        a->waiting++;
    } else if (state->label != label) {
        state->is_join = true;
        state->label = block->index;
    }
}

/* Some invocations go round again while others wait beyond the loop, so each exit may be taken. */
static void diverge_loop(analysis *a, const lower_block *header)
{
    uint32_t count = a->shader->blocks.count, last = header->loop_end->index;
    a->states[header->index].loses_invocations = true;
    a->steps += last - header->index;
    for (uint32_t i = header->index; i <= last; i++) {
        lower_block *block = a->shader->blocks.data[i];
        block->is_divergent = true;
        for (unsigned side = 0; side < 2 && block->succ[side]; side++) {
            if (block->succ[side]->index > last)
                reach(a, block->succ[side], count + i);
        }
    }
}

static void follow_branch(analysis *a, const lower_block *branch)
{
    a->walk = branch->index + 1;
    a->waiting = 0;
    reach(a, branch->succ[0], branch->succ[0]->index);
    reach(a, branch->succ[1], branch->succ[1]->index);
    for (uint32_t i = branch->index + 1; a->waiting > 1; i++, a->steps++) {
        lower_block *block = a->shader->blocks.data[i];
        if (a->states[i].walk != a->walk)
            continue;
        a->waiting--;
        block->is_divergent = true;
        for (unsigned side = 0; side < 2 && block->succ[side]; side++) {
            lower_block *target = block->succ[side];
            if (target->index > i)
                reach(a, target, a->states[i].label);
            else if (target->index <= branch->index)
                diverge_loop(a, target);
        }
    }
}

static bool is_out_of_steps(const analysis *a)
{
    return a->steps > (uint64_t)STEPS_PER_BLOCK * a->shader->blocks.count;
}

static void assume_the_worst(analysis *a)
{
    IR_FOR_EACH(lower_block, block, a->shader->blocks) {
        block->is_divergent = true;
        a->states[block->index] = (block_state){.is_join = true, .loses_invocations = true};
    }
}

static bool is_uniform_builtin(uint32_t builtin)
{
    return builtin == SPV_BuiltIn_NumWorkgroups || builtin == SPV_BuiltIn_WorkgroupId ||
           builtin == SPV_BuiltIn_BaseVertex || builtin == SPV_BuiltIn_BaseInstance ||
           builtin == SPV_BuiltIn_DrawIndex;
}

static bool is_source_of_divergence(const analysis *a, const lower_inst *inst)
{
    switch (inst->op) {
    case LOWER_PHI: return a->states[inst->block->index].is_join;
    case LOWER_BUILTIN: return !is_uniform_builtin(inst->io.builtin);
    case LOWER_LOAD: return inst->mem.space == LOWER_SCRATCH || (inst->flags & LOWER_VOLATILE);
    case LOWER_IMAGE_LOAD: return inst->flags & LOWER_VOLATILE;
    case LOWER_ELECT:
    case LOWER_SCAN:
    case LOWER_INPUT:
    case LOWER_ATOMIC:
    case LOWER_IMAGE_ATOMIC: return true;
    default: return false;
    }
}

/* A value that is read beyond a loop which invocations leave at different times differs between
 * them there. It counts as divergent throughout, as it needs a register for each. */
static bool mark_if_it_escapes(const analysis *a, lower_inst *def, const lower_block *reader)
{
    if (!def->block || (def->flags & (LOWER_DIVERGENT | LOWER_PER_DRAW)))
        return false;
    for (const lower_block *loop = def->block->loop; loop && loop->loop_end->index < reader->index;
         loop = loop->outer_loop) {
        if (a->states[loop->index].loses_invocations) {
            def->flags |= LOWER_DIVERGENT;
            return true;
        }
    }
    return false;
}

static bool update(const analysis *a, lower_inst *inst)
{
    bool changed = false, diverges = is_source_of_divergence(a, inst);
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        lower_inst *def = inst->src[i].def;
        if (def) {
            bool comes_round = inst->op == LOWER_PHI && inst->block->loop_end;
            changed |= mark_if_it_escapes(a, def, inst->block) ||
                       (comes_round && mark_if_it_escapes(a, def, inst->block->preds.data[i]));
            diverges |= def->flags & LOWER_DIVERGENT;
        }
    }
    if (diverges && !(inst->flags & LOWER_DIVERGENT)) {
        inst->flags |= LOWER_DIVERGENT;
        changed |= inst->block->loop != NULL; /* else all its uses are still to come */
    }
    return changed;
}

static bool update_block(analysis *a, lower_block *block)
{
    bool changed = false;
    IR_FOR_EACH(lower_inst, phi, block->phis)
        changed |= update(a, phi);
    IR_FOR_EACH(lower_inst, inst, block->insts)
        changed |= update(a, inst);
    lower_inst *condition = block->condition.def;
    if (condition && !block->branch_diverges) {
        changed |= mark_if_it_escapes(a, condition, block);
        block->branch_diverges = condition->flags & LOWER_DIVERGENT;
        if (block->branch_diverges && !is_out_of_steps(a)) {
            follow_branch(a, block);
            if (is_out_of_steps(a)) {
                assume_the_worst(a);
                changed = true;
            }
        }
    }
    return changed;
}

static bool is_per_draw(const lower_inst *inst)
{
    switch (inst->op) {
    case LOWER_BUILTIN: return inst->io.builtin == SPV_BuiltIn_NumWorkgroups;
    case LOWER_LOAD:
        if (!lower_is_uniform_space(inst->mem.space))
            return false;
        break;
    case LOWER_VEC:
    case LOWER_FDOT:
    case LOWER_ANY:
    case LOWER_ALL:
    case LOWER_BUFFER_SIZE:
    case LOWER_QUERY_SIZE:
    case LOWER_QUERY_LEVELS:
    case LOWER_QUERY_SAMPLES: break;
    default:
        if (!lower_is(inst, LOWER_LANEWISE) || lower_is(inst, LOWER_CONVERGENT))
            return false;
    }
    for (unsigned i = 0; i < inst->num_srcs; i++) {
        if (inst->src[i].def && !(inst->src[i].def->flags & LOWER_PER_DRAW))
            return false;
    }
    return true;
}

void lower_analyze_divergence(lower_builder *b)
{
    lower_shader *shader = b->shader;
    analysis a = {shader, UTIL_NEW(b->scratch, block_state, shader->blocks.count), 0, 0, 0};
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts)
            inst->flags |= is_per_draw(inst) ? LOWER_PER_DRAW : 0;
    }
    bool changed = true;
    for (unsigned pass = 0; changed; pass++) {
        if (pass == MAX_PASSES)
            assume_the_worst(&a);
        changed = false;
        IR_FOR_EACH(lower_block, block, shader->blocks)
            changed |= update_block(&a, block);
    }
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        for (unsigned side = 0; side < 2 && block->succ[side]; side++) {
            lower_block *target = block->succ[side];
            target->reconverges |=
                target->index > block->index + 1 && (block->is_divergent || block->branch_diverges);
        }
    }
}
