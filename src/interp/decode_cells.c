/* Gives values their cells. Most values live within one block, and sharing their cells keeps a
 * large workgroup in cache, and a row of copies of a large array down to the size of one. */
#include "interp/decode.h"

/* How far back a free run of many cells is looked for. */
#define RECENT_SPANS 16

uint32_t decode_new_cells(decoder *d, uint32_t count)
{
    interp_program *p = d->program;
    uint32_t first = p->cells.count;
    if (count > INTERP_MAX_CELLS - first)
        decode_refuse(d, "an invocation with over 4 million scalars");
    UTIL_RESERVE(d->arena, p->cells, (size_t)first + count + DECODE_SPARE_CELLS);
    p->cells.count += count;
    memset(p->cells.data + first, 0, count * sizeof(interp_cell));
    return first;
}

uint32_t decode_constant(decoder *d, interp_cell cell)
{
    uint32_t index = decode_new_cells(d, 1);
    d->program->cells.data[index] = cell;
    return index;
}

uint32_t decode_cell(decoder *d, const ir_inst *value)
{
    decode_value *v = &d->values[value->ref];
    if (v->cell)
        return v->cell;
    if (value->op == OP_Variable && !v->place)
        decode_global(d, value);
    uint32_t size = decode_size(d, value->type);
    if (v->is_fixed)
        return v->cell = decode_constant(d, cell_sure(v->place->offset));
    if (!value->block && value->op != OP_FunctionParameter && value->op != OP_Function)
        decode_refuse_op(d, value->op);
    return v->cell = decode_new_cells(d, size);
}

uint32_t decode_operand(decoder *d, unsigned index, uint32_t count)
{
    const ir_inst *arg = decode_arg(d, index);
    decode_require(d, decode_size(d, arg->type) >= count);
    return decode_cell(d, arg);
}

uint32_t decode_pooled_cells(decoder *d, uint32_t count)
{
    if (count <= DECODE_POOLED_CELLS)
        return d->pool[count].count ? UTIL_POP(d->pool[count]) : decode_new_cells(d, count);
    for (uint32_t back = 1; back <= UTIL_MIN(d->large_pool.count, RECENT_SPANS); back++) {
        decode_span *span = &d->large_pool.data[d->large_pool.count - back];
        if (span->count == count) {
            uint32_t cell = span->cell;
            *span = UTIL_POP(d->large_pool);
            return cell;
        }
    }
    return decode_new_cells(d, count);
}

void decode_free_cells(decoder *d, uint32_t cell, uint32_t count)
{
    if (count <= DECODE_POOLED_CELLS)
        UTIL_PUSH(d->arena, d->pool[count], cell);
    else
        UTIL_PUSH(d->arena, d->large_pool, (decode_span){cell, count});
}

uint32_t decode_result(decoder *d)
{
    uint32_t size = decode_size(d, d->inst->type);
    decode_value *v = &d->values[d->inst->ref];
    if (v->cell)
        return v->cell;
    v->is_pooled = d->inst->block && !v->escapes;
    return v->cell = v->is_pooled ? decode_pooled_cells(d, size) : decode_new_cells(d, size);
}

void decode_reuse_operand(decoder *d, unsigned index)
{
    const ir_inst *arg = decode_arg(d, index);
    decode_value *from = &d->values[arg->ref], *to = &d->values[d->inst->ref];
    if (!from->is_pooled || from->last_use != d->inst || to->cell || to->escapes ||
        arg->type != d->inst->type)
        return;
    to->cell = from->cell;
    to->is_pooled = true;
    from->is_pooled = false;
}

static void note_use_of_parameters(void *user, ir_inst *inst)
{
    decoder *d = user;
    for (unsigned i = 0; i < inst->num_args && inst->op != OP_NonSemantic; i++) {
        const ir_inst *arg = ir_arg(d->m, inst, i);
        const ir_inst *root = arg->op == OP_FunctionParameter ? arg : d->values[arg->ref].parameter;
        if (root && ir_is_access_chain(inst) && i == 0)
            d->values[inst->ref].parameter = root;
        else if (root && inst->op != OP_Load && !spv_is(inst->op, SPV_DEBUG))
            d->values[root->ref].is_rewritten = true;
    }
}

static bool may_write_argument(decoder *d, const ir_inst *call, unsigned index)
{
    ir_func *callee = ir_func_of(ir_arg(d->m, call, 0));
    if (!d->values[callee->def->ref].has_known_parameters)
        ir_visit_func(callee, note_use_of_parameters, d);
    d->values[callee->def->ref].has_known_parameters = true;
    const ir_inst *parameter = callee->params.first;
    for (unsigned i = 1; parameter && i < index; i++)
        parameter = parameter->next;
    return !parameter || d->values[parameter->ref].is_rewritten;
}

/* Compilers copy an array into such a variable for each call that takes it, and each index into a
 * constant one. */
static void note_use_of_local(decoder *d, const ir_block *block, const ir_inst *inst,
                              unsigned index, const ir_inst *local)
{
    decode_value *v = &d->values[local->ref];
    bool stores = inst->op == OP_Store && index == 0;
    bool calls = inst->op == OP_FunctionCall && inst->type->op != OP_TypePointer;
    if (!v->last_use) {
        v->is_temporary = stores && !local->num_args && ir_is_aggregate(local->type->element);
    } else {
        v->is_temporary &= v->last_use->block == block &&
                           (stores || calls || inst->op == OP_Load || ir_is_access_chain(inst));
        v->is_rewritten |=
            stores || (calls && v->is_temporary && may_write_argument(d, inst, index));
    }
    v->last_use = inst;
    if (ir_is_access_chain(inst))
        d->values[inst->ref].root = local;
}

void decode_note_uses(decoder *d, const ir_block *block, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = ir_arg(d->m, inst, i);
        decode_value *v = &d->values[arg->ref];
        const ir_inst *local = arg->op == OP_Variable ? arg : v->root;
        if (local && local->block)
            note_use_of_local(d, block, inst, i, local);
        v->last_use = inst;
        v->escapes |= arg->block != block || inst->op == OP_Phi;
    }
}

static void release(decoder *d, const ir_inst *value)
{
    decode_value *v = &d->values[value->ref];
    if (!v->is_pooled || v->last_use != d->inst)
        return;
    if (v->is_temporary)
        decode_free_cells(d, v->place->offset, decode_size(d, value->type->element));
    else
        decode_free_cells(d, v->cell, decode_size(d, value->type));
    v->is_pooled = false;
}

void decode_release_operands(decoder *d)
{
    for (unsigned i = 0; i < d->inst->num_args; i++) {
        const ir_inst *arg = ir_arg(d->m, d->inst, i);
        release(d, arg);
        if (d->values[arg->ref].root)
            release(d, d->values[arg->ref].root);
    }
}
