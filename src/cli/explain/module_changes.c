/* module_changes.c: decorations and loop controls that may pay, for a module without its source.
 * They are made on the words, so that all else keeps its id and its order. */
#include "cli/explain/explain.h"

#include <math.h>

#define MOST_VARIABLES 64 /* each takes a walk over the module */

typedef struct finder {
    const explainer *x;
    util_arena *arena;
    const backend_program *program;
    explain_changes *changes;
    ir_module *m;
    double *block_heat; /* by id */
} finder;

static bool holds_floats(const ir_module *m, const ir_type *type)
{
    while (type && !type->lanes) {
        bool wraps = type->op == OP_TypeImage || type->op == OP_TypeSampledImage;
        type = wraps ? ir_arg(m, type->def, 0)->type : type->element;
    }
    return type && type->kind == IR_FLOAT && type->bits == 32;
}

static bool may_relax(const ir_module *m, const ir_inst *inst)
{
    return ir_is_value(inst) && holds_floats(m, inst->type) && inst->op != OP_Bitcast &&
           inst->op != OP_FunctionCall && !ir_is_const(inst);
}

static void relax(const finder *f, explain_change *change, const ir_inst *inst)
{
    if (!(inst->flags & IR_RELAXED))
        UTIL_PUSH(f->arena, change->advice.relaxed_ids, inst->ref);
}

static void propose(const finder *f, explain_change change, const char *words)
{
    change.advice.change = words;
    if (change.advice.relaxed_ids.count || change.advice.unrolled_id)
        UTIL_PUSH(f->arena, f->changes->list, change);
}

static void relax_function(const finder *f, explain_change *change, ir_func *func)
{
    ir_for_block(block, func) {
        change->heat += 2 * f->block_heat[block->label->ref];
        ir_list lists[] = {block->phis, block->body,
                           block == func->blocks.data[0] ? func->locals : (ir_list){0}};
        for (size_t i = 0; i < UTIL_COUNT(lists); i++) {
            ir_for_list(inst, lists[i]) {
                if (may_relax(f->m, inst))
                    relax(f, change, inst);
            }
        }
    }
}

/* As in GLSL, a result is relaxed if all its floats are, and a texel if its image is. An
 * instruction's mark says that it follows from the variable. */
static bool follows(const ir_module *m, const ir_inst *inst)
{
    bool has_source = false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(m, inst, i);
        if (!may_relax(m, arg))
            continue;
        if (!arg->mark && !(arg->flags & IR_RELAXED))
            return false;
        has_source |= arg->mark;
        if (arg->type->has_handle)
            break;
    }
    return has_source;
}

static void relax_from(const finder *f, explain_change *change, ir_inst *variable)
{
    const ir_module *m = f->m;
    for (ir_ref ref = 1; ref < m->ref_bound; ref++) {
        if (m->defs[ref])
            m->defs[ref]->mark = false;
    }
    variable->mark = true;
    relax(f, change, variable);
    ir_for_func(func, m) {
        ir_for_block(block, func) {
            ir_for_inst(inst, block) {
                ir_inst *next = may_relax(m, inst) && follows(m, inst) ? inst : NULL;
                if (inst->op == OP_Store && ir_arg(m, inst, 1)->mark &&
                    ir_arg(m, inst, 0)->op == OP_Variable && ir_arg(m, inst, 0)->block)
                    next = ir_arg(m, inst, 0);
                if (!next || next->mark)
                    continue;
                next->mark = true;
                relax(f, change, next);
                change->heat = fmax(change->heat, f->block_heat[block->label->ref]);
            }
        }
    }
}

static void find_precision_changes(const finder *f)
{
    explain_change all = {0};
    uint32_t functions = 0, variables = 0;
    ir_for_func(func, f->m) {
        explain_change own = {0};
        relax_function(f, &own, func);
        if (!own.heat)
            continue;
        relax_function(f, &all, func);
        functions++;
        propose(f, own,
                util_format(f->arena, "Make the floats of %s() mediump",
                            backend_function_name(f->m, func)));
    }
    ir_for_list(global, f->m->globals) {
        uint32_t storage = global->op == OP_Variable ? global->type->storage : UINT32_MAX;
        if ((storage != SPV_StorageClass_Input && storage != SPV_StorageClass_UniformConstant &&
             storage != SPV_StorageClass_Output) ||
            !may_relax(f->m, global) || (global->flags & IR_RELAXED) ||
            ir_decoration(f->m, global, SPV_Decoration_BuiltIn) || variables++ >= MOST_VARIABLES)
            continue;
        explain_change own = {0};
        relax_from(f, &own, global);
        const char *name = ir_name(f->m, global);
        propose(f, own,
                util_format(f->arena, "Make %s mediump, with what follows from it alone",
                            name && *name ? name : util_format(f->arena, "%%%u", global->ref)));
        if (storage != SPV_StorageClass_Input)
            relax(f, &all, global);
    }
    all.heat = INFINITY;
    if (functions)
        propose(f, all, "Make all arithmetic, textures and outputs mediump");
}

static const char *name_loop(const finder *f, const ir_func *func, const ir_block *header)
{
    const char *file;
    uint32_t line;
    const char *where = ir_source_line(f->m, header->merge, &file, &line) && line
                            ? util_format(f->arena, "%s:%u", file, line)
                            : util_format(f->arena, "in %s", backend_function_name(f->m, func));
    return util_format(f->arena, "the loop that starts at %%%u (%s)", header->label->ref, where);
}

static void find_loop_changes(const finder *f)
{
    const report_explanation *e = &f->x->report;
    bool has_count = false, needs_flag = !f->x->options.unroll_hinted;
    for (uint32_t i = 0; i < e->loops.count; i++)
        has_count |= !strcmp(e->loops.data[i].count, "counted");
    ir_for_func(func, f->m) {
        ir_for_block(block, func) {
            if (!has_count || !ir_is_loop_header(block) ||
                (ir_lits(block->merge)[0] & SPV_LoopControl_Unroll))
                continue;
            explain_change change = {.advice = {.flag = needs_flag ? EXPLAIN_UNROLL_FLAG : NULL,
                                                .unrolled_id = block->label->ref},
                                     .unrolls_hinted = true};
            uint32_t end = UTIL_MIN(ir_merge_block(f->m, block)->index, func->blocks.count);
            for (uint32_t i = block->index; i < end; i++)
                change.heat += f->block_heat[func->blocks.data[i]->label->ref];
            if (change.heat)
                propose(f, change,
                        util_format(f->arena, "Mark %s Unroll%s", name_loop(f, func, block),
                                    needs_flag ? ", and compile with " EXPLAIN_UNROLL_FLAG : ""));
        }
    }
}

static void heat_block(const finder *f, uint32_t place, double cycles)
{
    uint32_t block = place == BACKEND_NO_PLACE ? 0 : f->program->origins.places.data[place].block;
    if (block < f->m->ref_bound)
        f->block_heat[block] += cycles;
}

static void find_changes(void *argument)
{
    finder *f = argument;
    const backend_program *program = f->program;
    const cli_shader *shader = f->x->shader;
    f->m = spv_read(f->arena, &f->x->job->context->scratch,
                    spv_load(f->arena, shader->spirv, shader->size),
                    &(spv_read_options){.max_id_bound = f->x->options.max_id_bound});
    f->block_heat = UTIL_NEW(f->arena, double, f->m->ref_bound);
    const uint32_t *place_of = backend_find_places(&program->origins);
    double *by_loc = UTIL_NEW(f->arena, double, program->origins.m->locs.count);
    const backend_account *account = &program->account;
    for (const backend_charge *c = account->charges.data; c < UTIL_END(account->charges); c++) {
        by_loc[c->loc] += c->cycles * program->costs.runs[c->origin];
        heat_block(f, place_of[c->loc], c->cycles * program->costs.runs[c->origin]);
    }
    const double *calls = backend_sum_calls(&program->origins, by_loc);
    for (uint32_t place = 0; place < program->origins.places.count; place++)
        heat_block(f, place, calls[place]);
    find_precision_changes(f);
    find_loop_changes(f);
}

void explain_find_module_changes(const explainer *x, const backend_program *program,
                                 explain_changes *changes)
{
    /* Raw HLSL may not be readable before it is made legal, and then has other ids. */
    finder f = {x, &x->job->arena, program, .changes = changes};
    util_try(&x->job->context->trap, find_changes, &f);
}

cli_shader explain_change_module(util_arena *arena, const cli_shader *shader,
                                 const report_advice *advice)
{
    enum {
        DECORATION_WORDS = 3
    };
    spv_words old = spv_load(arena, shader->spirv, shader->size);
    size_t added = DECORATION_WORDS * (size_t)advice->relaxed_ids.count, first_type = 0;
    uint32_t *words = UTIL_NEW_RAW(arena, uint32_t, old.count + added), label = 0;
    memcpy(words, old.data, old.count * sizeof *words);
    for (size_t at = SPV_HEADER_WORDS; at < old.count; at += words[at] >> 16) {
        spv_op op = spv_op_of_word(words[at]);
        if (!first_type && (spv_is(op, SPV_TYPE) || op == OP_Line || op == OP_TypeForwardPointer))
            first_type = at;
        label = op == OP_Label ? words[at + 1] : label;
        if (op == OP_LoopMerge && label == advice->unrolled_id)
            words[at + 3] = (words[at + 3] & ~SPV_LoopControl_DontUnroll) | SPV_LoopControl_Unroll;
    }
    memmove(words + first_type + added, words + first_type,
            (old.count - first_type) * sizeof *words);
    for (uint32_t i = 0; i < advice->relaxed_ids.count; i++) {
        uint32_t *decoration = words + first_type + (size_t)DECORATION_WORDS * i;
        decoration[0] = DECORATION_WORDS << 16 | spv_ops[OP_Decorate].code;
        decoration[1] = advice->relaxed_ids.data[i];
        decoration[2] = SPV_Decoration_RelaxedPrecision;
    }
    return (cli_shader){shader->file, shader->part, words, (old.count + added) * sizeof *words};
}
