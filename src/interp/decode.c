/* The decoder's frame: cells, functions and control flow. */
#include "interp/decode.h"

#include <stdlib.h>

void decode_refuse(const decoder *d, const char *what)
{
    util_fail(d->arena->trap, HONE_ERROR_UNSUPPORTED, "%s is not supported", what);
}

void decode_refuse_size(const decoder *d, const char *cause)
{
    util_fail(d->arena->trap, HONE_ERROR_LIMIT, "%s", cause);
}

void decode_refuse_op(const decoder *d, spv_op op)
{
    util_fail(d->arena->trap, HONE_ERROR_UNSUPPORTED, "Op%s is not supported", spv_op_name(op));
}

void decode_require(const decoder *d, bool condition)
{
    if (!condition)
        util_fail(d->arena->trap, HONE_ERROR_INPUT, "the operands of Op%s (%%%u) do not fit it",
                  spv_op_name(d->inst->op), d->inst->ref);
}

uint32_t decode_size(const decoder *d, const ir_type *type)
{
    decode_require(d, type);
    uint64_t size = interp_shape_of(d->shapes, type)->size[LAYOUT_CELLS];
    if (size > INTERP_MAX_CELLS)
        decode_refuse(d, "a value of over 4 million scalars");
    if (size)
        return size;
    while (type->op == OP_TypeArray && interp_shape_of(d->shapes, type)->count)
        type = type->element;
    if (type->op == OP_TypeArray)
        decode_refuse_size(d, "an array has no elements");
    if (type->op == OP_TypeVector && type->element->lanes)
        decode_refuse(d, "a long vector");
    if (type->op == OP_TypeFloat || type->op == OP_TypeVector)
        decode_refuse(d, "a float with a special encoding");
    decode_refuse_op(d, type->op);
}

const ir_inst *decode_arg(const decoder *d, unsigned index)
{
    decode_require(d, index < d->inst->num_args);
    const ir_inst *arg = ir_arg(d->m, d->inst, index);
    decode_require(d, arg->type && !spv_is(arg->op, SPV_TYPE));
    return arg;
}

bool decode_known(const decoder *d, const ir_inst *value, uint64_t *bits)
{
    uint32_t cell = d->values[value->ref].cell;
    if (!spv_is(value->op, SPV_CONSTANT | SPV_SPEC_CONSTANT) || !cell || value->type->lanes != 1)
        return false;
    *bits = d->program->cells.data[cell].bits;
    return !d->program->cells.data[cell].doubt;
}

unsigned decode_allows(const decoder *d, unsigned width)
{
    if (d->inst->flags & IR_FAST_MATH)
        return IR_ALLOW_ALL & ~(d->inst->flags >> IR_DENIED_SHIFT);
    return ir_decoration(d->m, d->inst, SPV_Decoration_FPFastMathMode)
               ? 0
               : ir_float_mode_of(d->m, width)->allows;
}

static bool is_sum_or_product(spv_op op)
{
    return op == OP_FAdd || op == OP_FSub || op == OP_FMul || op == OP_VectorTimesScalar;
}

static unsigned float_mode(const decoder *d, unsigned width)
{
    const ir_float_mode *module = ir_float_mode_of(d->m, width);
    const uint32_t *rounding = ir_decoration(d->m, d->inst, SPV_Decoration_FPRoundingMode);
    if (rounding && *rounding > SPV_FPRoundingMode_RTZ)
        decode_refuse(d, "rounding toward an infinity");
    bool to_zero = rounding ? *rounding == SPV_FPRoundingMode_RTZ : module->round_to_zero;
    unsigned mode = (to_zero ? REAL_TO_ZERO : 0) | (module->flush_denorms ? REAL_FLUSH : 0);

    /* NoContraction fixes the order of operations, and says nothing of NaN or the sign of zero. */
    unsigned allows = decode_allows(d, width);
    bool is_relaxed = width == 32 && (d->inst->flags & IR_RELAXED) && interp_relaxes(d->program);
    bool is_strict = d->program->how.is_strict || (d->inst->flags & IR_NO_CONTRACTION) ||
                     !(allows & (IR_ALLOW_CONTRACT | IR_ALLOW_REASSOC | IR_ALLOW_TRANSFORM));
    if (d->program->how.is_coarse && is_relaxed)
        mode |= REAL_RELAXED;
    else if (d->program->how.is_coarse && !is_strict && width > 16 && d->inst->block &&
             is_sum_or_product(d->inst->op))
        mode |= REAL_TO_ZERO;
    if (!d->program->how.has_bounds)
        return mode | REAL_IEEE | (d->program->how.is_wide ? REAL_WIDE : 0);

    if (d->program->how.is_foreign)
        mode |= REAL_APPROXIMATE;
    if (is_relaxed)
        return mode | REAL_BOUNDS | REAL_RELAXED;
    if (is_strict && !(width == 16 && d->program->how.is_foreign))
        mode |= REAL_STRICT;
    if (!(allows & (IR_ALLOW_NNAN | IR_ALLOW_NINF)))
        mode |= REAL_SPECIALS;
    return mode | REAL_BOUNDS | (allows & IR_ALLOW_NSZ ? 0 : REAL_SIGNED_ZERO);
}

interp_format decode_format(const decoder *d, const ir_type *type)
{
    if (type->op == OP_TypeStruct && type->count)
        type = ir_member_type(d->m, type, 0);
    if (type->op == OP_TypeMatrix)
        type = type->element;
    if (type->kind != IR_FLOAT)
        return (interp_format){type->kind == IR_OTHER ? 64 : type->bits, 0};
    return (interp_format){type->bits, float_mode(d, type->bits)};
}

interp_op *decode_emit(decoder *d, interp_op op)
{
    if (!op.code && d->inst)
        op.code = d->inst->op;
    d->cost += 1 + op.count / (op.kind == DO_MOVE && op.count > DECODE_POOLED_CELLS ? 16 : 4);
    UTIL_PUSH(d->arena, d->program->ops, op);
    return &UTIL_LAST(d->program->ops);
}

uint32_t decode_new_sides(decoder *d)
{
    UTIL_PUSH(d->arena, d->program->conditions, decode_arg(d, 0));
    return 2 * (d->program->conditions.count - 1);
}

void decode_move(decoder *d, uint32_t dst, uint32_t source, uint32_t count)
{
    interp_op *last = d->program->ops.count ? &UTIL_LAST(d->program->ops) : NULL;
    if (dst == source)
        return;
    /* A long move is done at once, so it must not read what it writes. */
    if (last && last->kind == DO_MOVE && last->dst + last->count == dst &&
        last->args[0] + last->count == source && last->count + count <= DECODE_POOLED_CELLS) {
        last->count += count;
        d->cost += count / 4;
    } else {
        decode_emit(d, (interp_op){.kind = DO_MOVE, .dst = dst, .count = count, .args = {source}});
    }
}

interp_op decode_lanewise(decoder *d, unsigned first, unsigned num_args)
{
    interp_op op = {.count = decode_size(d, d->inst->type)};
    op.format = op.from = decode_format(d, d->inst->type);
    if (d->inst->type->op == OP_TypeStruct)
        op.count /= 2;
    for (unsigned i = 0; i < num_args; i++) {
        const ir_type *type = decode_arg(d, first + i)->type;
        bool is_vector = decode_size(d, type) > 1;
        op.args[i] = decode_operand(d, first + i, is_vector ? op.count : 1);
        op.vectors |= is_vector << i;
        if (i == 0)
            op.from = decode_format(d, type);
    }
    op.dst = decode_result(d);
    return op;
}

void decode_relax(decoder *d, const ir_type *type, uint32_t cell)
{
    const ir_type *lane = type->op == OP_TypeMatrix ? type->element : type;
    if (!interp_relaxes(d->program) || lane->bits != 32)
        return;
    decode_emit(d, (interp_op){.run = interp_do_relax,
                               .dst = cell,
                               .count = decode_size(d, type),
                               .args = {lane->is_signed},
                               .number = lane->kind});
}

/* The number of a function's first block. Its code is decoded later. */
static uint32_t first_block_of(decoder *d, const ir_func *func)
{
    decode_value *v = &d->values[func->def->ref];
    if (!v->first_block) {
        if (!func->blocks.count)
            decode_refuse(d, "a call to an imported function");
        v->first_block = d->program->block_starts.count + 1;
        for (uint32_t i = 0; i < func->blocks.count; i++)
            UTIL_PUSH(d->arena, d->program->block_starts, 0);
        UTIL_PUSH(d->arena, d->funcs, func);
    }
    return v->first_block - 1;
}

static void decode_call(decoder *d)
{
    const ir_func *callee = ir_func_of(decode_arg(d, 0));
    unsigned arg = 1;
    ir_for_list(param, callee->params) {
        uint32_t size = decode_size(d, param->type);
        decode_move(d, decode_cell(d, param), decode_operand(d, arg++, size), size);
    }
    decode_emit(d, (interp_op){.kind = DO_CALL, .args = {0, first_block_of(d, callee)}});
    if (d->inst->type->op != OP_TypeVoid) {
        uint32_t size = decode_size(d, d->inst->type);
        decode_require(d, size == decode_size(d, callee->def->type));
        decode_move(d, decode_result(d), decode_cell(d, callee->def), size);
    }
}

static bool has_no_meaning(const ir_inst *inst)
{
    return spv_is(inst->op, SPV_DEBUG) || inst->op == OP_NonSemantic || inst->op == OP_Nop ||
           inst->op == OP_MemoryBarrier || inst->op == OP_AssumeTrueKHR ||
           inst->op == OP_BeginInvocationInterlockEXT || inst->op == OP_EndInvocationInterlockEXT;
}

static void decode_instruction(decoder *d, const ir_inst *inst)
{
    d->inst = inst;
    if (has_no_meaning(inst))
        return;
    if (inst->op == OP_ExtInst)
        decode_refuse(d, ir_string(ir_arg(d->m, inst, 0), 0));
    decode_before_access(d);
    if (inst->op == OP_FunctionCall)
        decode_call(d);
    else if (!decode_memory(d) && !decode_composite(d) && !decode_arithmetic(d) &&
             !decode_image(d) && !decode_group(d))
        decode_refuse_op(d, inst->op);
    decode_after_result(d);
    decode_release_operands(d);
}

static uint32_t incoming_cell(decoder *d, const ir_inst *phi)
{
    decode_value *v = &d->values[phi->ref];
    if (!v->incoming)
        v->incoming = decode_new_cells(d, decode_size(d, phi->type));
    return v->incoming;
}

static uint32_t target_block(decoder *d, unsigned arg)
{
    const ir_block *target = ir_target(d->m, d->inst, arg);
    return first_block_of(d, target->func) + target->index;
}

/* Predecessors are in block order, and so are a phi's entries. */
static uint32_t edge_number(const ir_block *from, const ir_block *to)
{
    uint32_t low = 0;
    for (uint32_t high = to->num_preds; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(to->preds[middle]->index <= from->index ? &low : &high) = middle;
    }
    return low;
}

/* A phi reads a cell of its own, so it does no harm to write those of edges that are not taken. */
static void decode_edges(decoder *d, const ir_block *block, bool *seen, const bool *must_meet)
{
    const ir_inst *exit = block->exit;
    for (unsigned i = ir_first_target(exit); i < ir_end_of_targets(exit); i++) {
        const ir_block *target = ir_target(d->m, exit, i);
        if (seen[target->index])
            continue;
        seen[target->index] = true;
        unsigned arg = 2 * edge_number(block, target);
        ir_for_phi(phi, target) {
            decode_require(d, arg + 1 < phi->num_args && ir_target(d->m, phi, arg + 1) == block);
            const ir_inst *input = ir_arg(d->m, phi, arg);
            uint32_t size = decode_size(d, phi->type);
            decode_require(d, decode_size(d, input->type) == size);
            decode_move(d, incoming_cell(d, phi), decode_cell(d, input), size);
        }
        /* Else a lane could start the next trip while others are still in this one. */
        if (target->index <= block->index && must_meet[target->index])
            decode_emit(d, (interp_op){.kind = DO_TOGETHER, .together = interp_do_next_trip});
    }
    for (unsigned i = ir_first_target(exit); i < ir_end_of_targets(exit); i++)
        seen[ir_target(d->m, exit, i)->index] = false;
}

static interp_op decode_switch(decoder *d)
{
    uint32_t count = d->inst->num_args - 2u;
    interp_case *cases = UTIL_NEW_RAW(d->arena, interp_case, count);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = (interp_case){ir_case_value(d->m, d->inst, i + 2), target_block(d, i + 2)};
    qsort(cases, count, sizeof *cases, interp_compare_cases);
    return (interp_op){
        .kind = DO_SWITCH,
        .from = decode_format(d, decode_arg(d, 0)->type),
        .number = count,
        .args = {decode_operand(d, 0, 1), target_block(d, 1), 0, decode_new_sides(d)},
        .data = cases};
}

static interp_op decode_exit(decoder *d, const ir_func *func)
{
    switch (d->inst->op) {
    case OP_Branch: return (interp_op){.kind = DO_JUMP, .args = {0, target_block(d, 0)}};
    case OP_BranchConditional:
        return (interp_op){.kind = DO_BRANCH,
                           .args = {decode_operand(d, 0, 1), target_block(d, 1), target_block(d, 2),
                                    decode_new_sides(d)}};
    case OP_Switch: return decode_switch(d);
    case OP_ReturnValue: {
        uint32_t size = decode_size(d, func->def->type), result = decode_cell(d, func->def);
        decode_move(d, result, decode_operand(d, 0, size), size);
        if (func->def->flags & IR_RELAXED)
            decode_relax(d, func->def->type, result);
        return (interp_op){.kind = DO_RETURN};
    }
    case OP_Return: return (interp_op){.kind = DO_RETURN};
    case OP_Kill:
    case OP_TerminateInvocation: return (interp_op){.kind = DO_KILL};
    case OP_Unreachable: return (interp_op){.kind = DO_UNREACHABLE};
    default: decode_refuse_op(d, d->inst->op);
    }
}

static bool works_across_lanes(const ir_inst *inst)
{
    return spv_is(inst->op, SPV_CONVERGENT) || inst->op == OP_ControlBarrier;
}

/* Notes the uses of values, and returns by header which loops hold work across lanes. */
static bool *survey_function(decoder *d, const ir_func *func, bool calls_meet)
{
    bool *must_meet = UTIL_NEW(d->arena, bool, func->blocks.count);
    ir_for_block(block, func) {
        bool meets = false;
        ir_for_phi(phi, block) {
            decode_note_uses(d, block, phi);
            meets |= d->program->has_watches && decode_needs_lanes(d, phi);
        }
        ir_for_inst(inst, block) {
            if (!has_no_meaning(inst))
                decode_note_uses(d, block, inst);
            meets |= inst->op == OP_FunctionCall || works_across_lanes(inst);
            if (d->program->has_watches && decode_needs_lanes(d, inst)) {
                decode_keep_watched(d, inst);
                meets = true;
            }
        }
        decode_note_uses(d, block, block->exit);
        for (const ir_block *loop = block->loop;
             calls_meet && meets && loop && !must_meet[loop->index];
             loop = loop->construct ? loop->construct->loop : NULL)
            must_meet[loop->index] = true;
    }
    return must_meet;
}

static void decode_prologue(decoder *d, const ir_func *func)
{
    ir_for_list(param, func->params) {
        if (param->flags & IR_RELAXED)
            decode_relax(d, param->type, decode_cell(d, param));
    }
    ir_for_list(local, func->locals) {
        d->inst = local;
        if (d->values[local->ref].last_use && !d->values[local->ref].is_temporary)
            decode_local(d, local);
    }
}

static void decode_function(decoder *d, const ir_func *func)
{
    interp_program *p = d->program;
    const bool *must_meet = survey_function(d, func, p->has_lane_ops);
    bool *seen = UTIL_NEW(d->arena, bool, func->blocks.count);
    for (unsigned size = 0; size <= DECODE_POOLED_CELLS; size++)
        d->pool[size].count = 0;
    d->large_pool.count = 0;
    ir_for_block(block, func) {
        uint32_t number = first_block_of(d, func) + block->index, start = p->ops.count;
        p->block_starts.data[number] = start;
        p->num_dead_blocks += !block->reachable;
        d->cost = 0;
        d->inst = block->label;
        decode_emit(d, (interp_op){.kind = DO_ENTER, .args = {number}});
        if (block->index == 0)
            decode_prologue(d, func);
        ir_for_phi(phi, block) {
            d->inst = phi;
            uint32_t cell = decode_cell(d, phi);
            decode_move(d, cell, incoming_cell(d, phi), decode_size(d, phi->type));
            decode_after_result(d);
        }
        ir_for_inst(inst, block)
            decode_instruction(d, inst);
        d->inst = block->exit;
        decode_edges(d, block, seen, must_meet);
        decode_emit(d, decode_exit(d, func));
        decode_release_operands(d);
        p->ops.data[start].count = UTIL_MIN(d->cost, UINT32_MAX);
    }
}

static void note_lane_op(void *user, ir_inst *inst)
{
    decoder *d = user;
    interp_program *p = d->program;
    uint64_t scope = SPV_Scope_Workgroup;
    if (inst->op == OP_ControlBarrier)
        decode_known(d, ir_arg(d->m, inst, 0), &scope);
    bool is_lane_op = inst->op == OP_ControlBarrier ? scope == SPV_Scope_Subgroup
                                                    : works_across_lanes(inst) && inst->type;
    p->has_group_results |= is_lane_op;
    p->has_watches = p->has_watches || (inst->block && decode_needs_lanes(d, inst));
    d->has_subgroups |= is_lane_op && inst->op >= OP_GroupNonUniformElect;
}

static void expose_signature(decoder *d, const ir_func *func)
{
    interp_program *p = d->program;
    ir_for_list(param, func->params) {
        for (uint32_t i = 0; i < decode_size(d, param->type); i++) {
            uint32_t cell = decode_cell(d, param) + i;
            UTIL_PUSH(d->arena, p->argument_cells, cell);
        }
    }
    if (func->def->type->op != OP_TypeVoid) {
        p->result_cell = decode_cell(d, func->def);
        p->result_count = decode_size(d, func->def->type);
    }
}

static void make_threads(decoder *d)
{
    interp_program *p = d->program;
    uint32_t group = p->model == SPV_ExecutionModel_Fragment
                         ? 4
                         : p->local_size[0] * p->local_size[1] * p->local_size[2];
    /* Flat inputs vary only between primitives, so a subgroup must hold several. */
    if (p->model != SPV_ExecutionModel_GLCompute && interp_has_own_outputs(p->model) &&
        !p->how.is_foreign && (d->has_subgroups || p->has_watches))
        group = INTERP_MAX_GRAPHICS_LAUNCH;
    p->team = group;
    bool interleaves =
        p->has_barriers || p->has_lane_ops || p->model == SPV_ExecutionModel_Fragment;
    decode_new_cells(d, DECODE_SPARE_CELLS);
    if (interleaves && (uint64_t)group * p->cells.count > 4 * INTERP_MAX_CELLS)
        decode_refuse(d, "a workgroup with over 16 million scalars");
    size_t size = p->cells.count * sizeof(interp_cell);
    p->max_depth = UTIL_MIN(d->funcs.count, INTERP_MAX_CALL_DEPTH);
    p->threads = UTIL_NEW(d->arena, interp_thread, group);
    for (uint32_t i = 0; i < group; i++) {
        p->threads[i].program = p;
        p->threads[i].position = i && !interleaves ? p->threads[0].position
                                                   : UTIL_NEW(d->arena, uint32_t, p->max_depth + 1);
        p->threads[i].cells = i && interleaves
                                  ? memcpy(util_alloc(d->arena, size), p->cells.data, size)
                                  : p->cells.data;
    }
    if (interp_shares_outputs(p->model))
        p->shared_outputs = UTIL_NEW(d->arena, interp_cell, p->cells.count);
    p->reached = UTIL_NEW(d->arena, uint32_t, p->block_starts.count + 2 * p->conditions.count);
}

static bool can_run(uint32_t model, const interp_decoding *how)
{
    switch (model) {
    case SPV_ExecutionModel_Vertex:
    case SPV_ExecutionModel_Fragment:
    case SPV_ExecutionModel_GLCompute: return true;
    case SPV_ExecutionModel_TessellationControl:
    case SPV_ExecutionModel_TessellationEvaluation:
    case SPV_ExecutionModel_Geometry:
    case SPV_ExecutionModel_MeshEXT: return how->is_in_pipeline;
    default: return false;
    }
}

interp_program *interp_decode(util_arena *arena, const ir_module *m, const ir_inst *entry_point,
                              const ir_func *func, const interp_decoding *how)
{
    interp_program *p = UTIL_NEW(arena, interp_program, 1);
    *p = (interp_program){.how = *how,
                          .shapes = {m, arena, UTIL_NEW(arena, interp_shape *, m->ref_bound)},
                          .entry_point = entry_point,
                          .model = entry_point ? ir_lits(entry_point)[0] : 0,
                          .local_size = {1, 1, 1}};
    if (!can_run(p->model, how))
        util_fail(arena->trap, HONE_ERROR_UNSUPPORTED, "the %s stage is not supported",
                  spv_enumerant_name(SPV_KIND_ExecutionModel, p->model));
    decoder d = {.arena = arena, .m = m, .program = p, .shapes = &p->shapes, .inst = func->def};
    d.values = UTIL_NEW(arena, decode_value, m->ref_bound);
    decode_constant(&d, cell_undefined()); /* so that cell 0 can mean none */
    decode_globals(&d, entry_point);
    p->conditions.count = 0;
    p->is_lockstep =
        entry_point && ir_execution_mode(m, func->def, SPV_ExecutionMode_MaximallyReconvergesKHR);
    ir_for_func(other, m)
        ir_visit_func(other, note_lane_op, &d);
    p->has_lane_ops = p->has_group_results || p->has_watches;
    first_block_of(&d, func);
    for (uint32_t i = 0; i < d.funcs.count; i++)
        decode_function(&d, d.funcs.data[i]);
    expose_signature(&d, func);
    make_threads(&d);
    return p;
}

const ir_inst *interp_find_entry_point(util_trap *trap, const ir_module *m, const char *name)
{
    ir_for_list(entry, m->entry_points) {
        if (!name || !strcmp(name, ir_string(entry, 1)))
            return entry;
    }
    if (name)
        util_fail(trap, HONE_ERROR_ARGUMENT, "no entry point is named '%s'", name);
    util_fail(trap, HONE_ERROR_UNSUPPORTED, "the module has no entry point");
}
