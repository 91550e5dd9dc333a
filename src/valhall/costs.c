/* What each instruction costs: the time for which it keeps its unit busy. */
#include "valhall/costs.h"

#include "valhall/statistics.h"

const backend_cost_model valhall_cost_model = {
    .cycle = "64ths of a cycle of a unit, added up",
    .units = {"fma", "cvt", "sfu", "ldst", "varying", "texture"},
    .pipes = {1, 1, 1, 1, 1, 1},
    .registers = "registers",
    .waves = "threads",
    .cells_per_register = 2};

static backend_instruction describe(util_arena *arena, const valhall_line *line, uint32_t first)
{
    const valhall_inst *inst = &line->inst;
    util_text text = {.arena = arena};
    valhall_print(inst, &text);
    bool branches = inst->op == VALHALL_BRANCHZ;
    backend_instruction listed = {util_text_string(&text), line->loc,
                                  .target = branches ? first + line->target : LOWER_NONE,
                                  .stops = inst->flow == VALHALL_END || (branches && !line->node)};
    uint64_t reads = valhall_reads(inst), writes = valhall_writes(inst);
    for (unsigned reg = 0; reg < VALHALL_REGISTERS; reg++) {
        backend_add_cells(listed.reads, 2 * reg, 2 * (reads >> reg & 1));
        backend_add_cells(listed.writes, 2 * reg, 2 * (writes >> reg & 1));
    }
    return listed;
}

static unsigned spill_of(const scalar_node *node)
{
    return node && (node->writes & SCALAR_MEMORY_SPILLS)  ? BACKEND_SPILL_STORE
           : node && (node->reads & SCALAR_MEMORY_SPILLS) ? BACKEND_SPILL_LOAD
                                                          : BACKEND_NO_SPILL;
}

void valhall_account(util_arena *arena, const valhall_lines code[2], const backend_options *options,
                     backend_program *program)
{
    backend_account *account = &program->account;
    account->registers = (unsigned)program->stats[VALHALL_COLUMN_registers];
    account->waves = (unsigned)program->stats[VALHALL_COLUMN_threads];
    if (account->waves == 1) {
        account->fewer_registers = UTIL_MIN(account->registers - 1, VALHALL_REGISTERS / 2);
        account->more_waves = 2;
    }
    for (uint32_t p = 0, first = 0; p < 2; first += code[p++].count) {
        for (uint32_t i = 0, idle_until = 0; i < code[p].count; i++) {
            const valhall_line *line = &code[p].data[i];
            unsigned cost = valhall_cost(&line->inst);
            if (cost && i >= idle_until)
                UTIL_PUSH(arena, account->charges,
                          (backend_charge){first + i, line->origin, line->loc,
                                           valhall_opcodes[line->inst.op].unit,
                                           spill_of(line->node), cost});
            /* The next two only call a blend shader. */
            idle_until = line->inst.op == VALHALL_BLEND ? i + 3 : idle_until;
            if (options->wants_explanation)
                UTIL_PUSH(arena, account->instructions, describe(arena, line, first));
        }
        if (options->wants_explanation && code[p].count)
            UTIL_LAST(account->instructions).stops = true;
    }
}
