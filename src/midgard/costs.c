/* What each bundle costs: one cycle of its pipe, shared evenly by its operations. */
#include "midgard/costs.h"

#include "midgard/statistics.h"

enum {
    CELLS_PER_REGISTER = 8,
    WORK_REGISTERS = 16
};

const backend_cost_model midgard_cost_model = {
    .cycle = "bundles",
    .units = {[MIDGARD_PIPE_ALU] = "alu", [MIDGARD_PIPE_LOAD_STORE] = "ldst", "tex"},
    .pipes = {MIDGARD_ARITHMETIC_PIPES, 1, 1},
    .registers = "work registers",
    .waves = "threads",
    .cells_per_register = CELLS_PER_REGISTER};

static void charge_bundle(util_arena *arena, backend_account *account, backend_charge charge,
                          const mir_bundle *bundle)
{
    unsigned count = 0;
    for (unsigned slot = 0; bundle && slot < MIDGARD_UNITS; slot++)
        count += bundle->slot[slot] != NULL;
    charge.cycles = 1.0 / UTIL_MAX(count, 1);
    if (!count)
        UTIL_PUSH(arena, account->charges, charge);
    for (unsigned slot = 0; count && slot < MIDGARD_UNITS; slot++) {
        const mir_inst *inst = bundle->slot[slot];
        if (!inst)
            continue;
        backend_charge share = charge;
        share.loc = inst->loc ? inst->loc : charge.loc;
        if (inst->flags & MIR_SPILL)
            share.spill = inst->dest ? BACKEND_SPILL_LOAD : BACKEND_SPILL_STORE;
        UTIL_PUSH(arena, account->charges, share);
    }
}

static void add_lanes(const mir_program *program, uint64_t *cells, uint32_t reg, unsigned lanes)
{
    const mir_reg *r = mir_reg_at(program, reg);
    unsigned size = r->half ? 1 : 2;
    mir_for_lane(lane, reg && r->file == MIR_WORK && r->physical < WORK_REGISTERS ? lanes : 0)
        backend_add_cells(cells, CELLS_PER_REGISTER * r->physical + size * r->place[lane], size);
}

/* A unit may read what an earlier one of the same bundle wrote, and that comes from no other. */
static void note_registers(const mir_program *program, const mir_bundle *bundle,
                           backend_instruction *to)
{
    uint64_t first_stage[UTIL_COUNT(to->writes)] = {0};
    for (unsigned slot = 0; slot < MIDGARD_UNITS; slot++) {
        mir_inst *inst = bundle->slot[slot];
        if (slot == MIDGARD_VADD)
            memcpy(first_stage, to->writes, sizeof first_stage);
        if (!inst)
            continue;
        uint64_t reads[UTIL_COUNT(to->reads)] = {0};
        mir_for_src(src, inst) {
            if (src->kind == MIR_REG)
                add_lanes(program, reads, src->reg, mir_lanes_read(src));
        }
        for (size_t i = 0; i < UTIL_COUNT(reads); i++)
            to->reads[i] |= reads[i] & ~first_stage[i];
        add_lanes(program, to->writes, inst->dest, inst->mask);
    }
}

static void list_bundles(const mir_program *program, const mir_binary *binary,
                         const midgard_code *code, backend_account *account)
{
    uint32_t written = 0;
    for (uint32_t i = 0; i < code->steps.count; i++) {
        const midgard_step *step = &code->steps.data[i];
        const midgard_branch *branch = &step->bundle.branch;
        bool jumps = branch->op == MIDGARD_BRANCH || branch->op == MIDGARD_JUMP;
        util_text text = {.arena = program->arena};
        midgard_print_bundle(&step->bundle, &written, &text);
        backend_instruction bundle = {util_text_string(&text), binary->origins[i].loc,
                                      .target = jumps ? step->target : LOWER_NONE,
                                      .stops = jumps && branch->condition == MIDGARD_ALWAYS};
        if (binary->origins[i].bundle)
            note_registers(program, binary->origins[i].bundle, &bundle);
        UTIL_PUSH(program->arena, account->instructions, bundle);
    }
}

backend_account midgard_account(const mir_program *program, const mir_binary *binary,
                                const midgard_code *code, const backend_options *options)
{
    unsigned registers = program->manifest.work_registers;
    backend_account account = {.registers = registers, .waves = midgard_threads(registers)};
    for (unsigned fewer = 1; fewer < registers; fewer++) {
        if (midgard_threads(fewer) > account.waves) {
            account.fewer_registers = fewer;
            account.more_waves = midgard_threads(fewer);
        }
    }
    for (uint32_t i = 0; i < code->steps.count; i++) {
        const mir_origin *origin = &binary->origins[i];
        backend_charge charge = {i, origin->block, origin->loc,
                                 .unit = midgard_pipe_of(&code->steps.data[i].bundle)};
        charge_bundle(program->arena, &account, charge, origin->bundle);
    }
    if (options->wants_explanation)
        list_bundles(program, binary, code, &account);
    return account;
}
