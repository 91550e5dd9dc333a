#include "lower/guards.h"

/* An indexed load reads at least the first word of its array. */
static uint32_t least_reach(const lower_inst *load)
{
    return load->src[LOWER_MEM_OFFSET].def ? load->mem.first + 4 : load->mem.end;
}

const lower_bound *lower_find_bound(const lower_shader *shader, util_arena *arena)
{
    lower_bound *bound = UTIL_NEW(arena, lower_bound, shader->resources.count);
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        bool always_runs = lower_dominates(block, UTIL_LAST(shader->blocks));
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (lower_is_discard(inst))
                return bound; /* it guards all that follows */
            if (!always_runs || inst->op != LOWER_LOAD || inst->mem.space != LOWER_UNIFORM ||
                inst->src[LOWER_MEM_BASE].def)
                continue;
            lower_bound *known = &bound[inst->mem.resource];
            if (!known->bytes || known->element == inst->mem.element)
                *known =
                    (lower_bound){inst->mem.element, UTIL_MAX(known->bytes, least_reach(inst))};
        }
    }
    return bound;
}

bool lower_is_bound(const lower_bound *bound, const lower_inst *load)
{
    const lower_mem *mem = &load->mem;
    if (!lower_is_uniform_space(mem->space) || load->src[LOWER_MEM_OFFSET].def ||
        load->src[LOWER_MEM_BASE].def)
        return false;
    return mem->space != LOWER_UNIFORM ||
           (bound[mem->resource].element == mem->element && mem->first < mem->end &&
            mem->end <= bound[mem->resource].bytes);
}

lower_insts lower_rank_bound_loads(const lower_shader *shader)
{
    util_arena *arena = shader->m->arena;
    const lower_bound *bound = lower_find_bound(shader, arena);
    lower_insts ranks[9] = {0};
    IR_FOR_EACH(lower_block, block, shader->blocks) {
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            if (inst->op != LOWER_LOAD || inst->mem.space == LOWER_CONSTANT ||
                !lower_is_bound(bound, inst))
                continue;
            unsigned rank = (unsigned)__builtin_popcount(inst->read_mask) + (block->loop ? 0 : 4);
            UTIL_PUSH(arena, ranks[inst->mem.space == LOWER_PUSH ? 0 : rank], inst);
        }
    }
    for (unsigned rank = 1; rank < UTIL_COUNT(ranks); rank++) {
        IR_FOR_EACH(const lower_inst, load, ranks[rank])
            UTIL_PUSH(arena, ranks[0], load);
    }
    return ranks[0];
}

lower_horizon lower_find_horizon(const lower_shader *shader)
{
    lower_horizon h = {0};
    for (uint32_t b = 0; shader->discards && b < shader->blocks.count; b++) {
        const lower_block *block = shader->blocks.data[b];
        IR_FOR_EACH(lower_inst, inst, block->insts) {
            uint32_t end = inst->index + 1;
            bool is_memory = lower_is(inst, LOWER_MEMORY), is_wave = lower_is(inst, LOWER_SUBGROUP);
            if (block->loop || is_wave || (is_memory && inst->mem.space == LOWER_GLOBAL))
                h.hazard = end;
            if (lower_is(inst, LOWER_TEXTURE) || (is_memory && inst->mem.resource != LOWER_NONE))
                h.access = end;
            if (lower_needs_quad(inst) || is_wave || (block->loop && h.helpers))
                h.helpers = end;
        }
    }
    return h;
}
