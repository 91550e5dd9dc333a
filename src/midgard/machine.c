/* Making and inspecting machine IR. */
#include "midgard/machine.h"

#include "util/half.h"

mir_program *mir_program_new(util_arena *arena)
{
    mir_program *program = UTIL_NEW(arena, mir_program, 1);
    program->arena = arena;
    mir_reg_new(program, MIR_WORK, false); /* so that 0 is no register */
    return program;
}

mir_program *mir_program_copy(const mir_program *program)
{
    util_arena *arena = program->arena;
    mir_program *copy = UTIL_NEW(arena, mir_program, 1);
    *copy = (mir_program){.opt = program->opt,
                          .arena = arena,
                          .manifest = program->manifest,
                          .loops = program->loops,
                          .bound_bytes = program->bound_bytes};
    UTIL_RESERVE(arena, copy->regs, program->regs.count + 16);
    copy->regs.count = program->regs.count;
    memcpy(copy->regs.data, program->regs.data, program->regs.count * sizeof(mir_reg));
    mir_for_block(block, program) {
        mir_block *twin = mir_block_new(copy, block->origin, block->loop_depth);
        UTIL_RESERVE(arena, twin->insts, block->insts.count);
        mir_for_inst(inst, block)
            twin->insts.data[twin->insts.count++] = mir_inst_copy(copy, inst);
    }
    mir_for_block(block, program) {
        for (unsigned i = 0; i < 2 && block->succ[i]; i++)
            copy->blocks.data[block->index]->succ[i] = copy->blocks.data[block->succ[i]->index];
    }
    return copy;
}

mir_block *mir_block_new(mir_program *program, uint32_t origin, uint32_t loop_depth)
{
    mir_block *block = UTIL_NEW(program->arena, mir_block, 1);
    block->index = program->blocks.count;
    block->origin = origin;
    block->loop_depth = loop_depth;
    UTIL_PUSH(program->arena, program->blocks, block);
    return block;
}

uint32_t mir_reg_new(mir_program *program, mir_file file, bool half)
{
    UTIL_PUSH(program->arena, program->regs, (mir_reg){.file = file, .half = half});
    return program->regs.count - 1;
}

mir_inst *mir_inst_copy(mir_program *program, const mir_inst *model)
{
    mir_inst *inst = UTIL_NEW_RAW(program->arena, mir_inst, 1);
    *inst = *model;
    return inst;
}

void mir_list_drain(mir_program *program, mir_list *to, mir_list *from)
{
    IR_FOR_EACH(mir_inst, inst, *from)
        UTIL_PUSH(program->arena, *to, inst);
    from->count = 0;
}

mir_inst *mir_move(mir_program *program, uint32_t dest, mir_src src)
{
    mir_inst move = {.op = MIDGARD_IMOV, .dest = dest, .mask = src.read, .src[1] = src};
    return mir_inst_copy(program, &move);
}

mir_src mir_src_of(uint32_t reg, unsigned mask)
{
    return (mir_src){.kind = MIR_REG, .read = mask, .reg = reg, .lane = {0, 1, 2, 3}};
}

bool mir_has_any(const mir_program *program, bool (*is_wanted)(const mir_inst *inst))
{
    mir_for_block(block, program) {
        mir_for_inst(inst, block) {
            if (is_wanted(inst))
                return true;
        }
    }
    return false;
}

bool mir_is_plain_move(const mir_program *program, const mir_inst *inst)
{
    const mir_src *src = &inst->src[1];
    if (inst->kind != MIR_ALU || inst->op != MIDGARD_IMOV || inst->flags & MIR_INVERT)
        return false;
    bool half = src->kind == MIR_REG && mir_reg_at(program, src->reg)->half;
    return half == mir_reg_at(program, inst->dest)->half;
}

void mir_shuffle(mir_inst *inst, unsigned mask, const uint32_t from[4])
{
    uint8_t select[4] = {0};
    uint32_t order[4];
    memcpy(order, from, sizeof order);
    mir_for_lane(i, mask)
        select[i] = inst->select[order[i]];
    memcpy(inst->select, select, sizeof select);
    inst->mask = mask;
    if (!mir_is_lanewise(inst))
        return;
    mir_for_src(src, inst) {
        mir_src old = *src;
        mir_for_lane(i, mask)
            src->lane[i] = old.lane[order[i]];
        src->read = src->kind ? mask : 0;
    }
}

unsigned mir_units(const mir_inst *inst)
{
    unsigned units = midgard_alu_ops[inst->op].units;
    /* The scalar units lack the 64-bit mode (midgard_schedule.c). */
    if (mir_count(inst->mask) > 1 || inst->flags & MIR_HIGH)
        units &= ~(unsigned)MIDGARD_ON_SCALAR;
    return units;
}

/* Integers are sign-extended: Mesa adds -7 as #65529 (`mesa-peer dump`). */
bool mir_immediate(const mir_inst *inst, uint16_t *immediate)
{
    const mir_src *src = &inst->src[1];
    if (src->kind != MIR_CONSTANT || inst->flags & MIR_HIGH)
        return false;
    uint32_t value = src->lane[mir_first(src->read)];
    mir_for_lane(i, src->read) {
        if (src->lane[i] != value)
            return false;
    }
    if (midgard_alu_is(inst->op, MIDGARD_READS_INT)) {
        *immediate = (uint16_t)value;
        return (uint32_t)util_sign_extend(value, 16) == value;
    }
    *immediate = util_single_to_half(value, false);
    return util_half_to_single(*immediate) == value;
}

bool mir_add_constants(mir_constants *constants, const mir_inst *inst)
{
    uint16_t immediate;
    for (unsigned s = 0; s < 2; s++) {
        const mir_src *src = &inst->src[s];
        if (src->kind != MIR_CONSTANT || (s == 1 && mir_immediate(inst, &immediate)))
            continue;
        mir_for_lane(i, src->read) {
            unsigned at = 0;
            while (at < constants->count && constants->word[at] != src->lane[i])
                at++;
            if (at == 4)
                return false;
            constants->word[at] = src->lane[i];
            constants->count = UTIL_MAX(constants->count, at + 1);
        }
    }
    return true;
}

/* Mesa leaves the offset's lowest bit clear for an immediate buffer number (`mesa-peer dump`). */
mir_inst *mir_uniform_load(mir_program *program, unsigned buffer, uint32_t byte)
{
    midgard_ldst *word = UTIL_NEW_RAW(program->arena, midgard_ldst, 1);
    *word = (midgard_ldst){.arg_lane = buffer & 3,
                           .arg_reg = buffer >> 2 & 7,
                           .wide = buffer >> 5 & 1,
                           .format = buffer >> 6,
                           .index_reg = MIDGARD_ARG_ZERO,
                           .offset = (int32_t)(byte << MIDGARD_UNIFORM_SHIFT)};
    mir_inst load = {.kind = MIR_LOAD_STORE,
                     .op = MIDGARD_LD_UBO + 16,
                     .flags = MIR_REPEATABLE,
                     .select = {0, 1, 2, 3},
                     .ldst = word};
    return mir_inst_copy(program, &load);
}

bool mir_is_guarded(const mir_program *program, const mir_src *src)
{
    mir_for_lane(i, src->kind == MIR_UNIFORM ? src->read : 0) {
        uint32_t word = src->lane[i];
        if (MIDGARD_WORD_BYTE(word) >= program->bound_bytes[MIDGARD_WORD_BUFFER(word)])
            return true;
    }
    return false;
}

const mir_access *mir_read_only_access(const mir_program *program)
{
    static const mir_access follows_discards = {.touches = MIR_QUAD};
    return program->manifest.discards ? &follows_discards : NULL;
}
