/* Translates the entry point: first the blocks and their edges, so that dominators are known, then
 * the instructions in order, then the operands of phis. */
#include "lower/translate.h"

#include <math.h>

_Noreturn void lower_refuse(const lower_translator *t, const char *feature)
{
    util_fail(t->m->arena->trap, HONE_ERROR_UNSUPPORTED, "%s does not support %s",
              t->options->target, feature);
}

void lower_check_scratch_size(const lower_translator *t, uint32_t size)
{
    uint32_t most = t->options->max_scratch_size;
    if (most && size > most)
        lower_refuse(t,
                     util_format(t->b->scratch, "more than %u KiB of local variables", most >> 10));
}

static ir_block *target_of(const lower_translator *t, const ir_block *block, unsigned arg)
{
    return ir_target(t->m, block->exit, arg);
}

static lower_block *add_block(lower_translator *t)
{
    lower_block *block = lower_block_new(t->b);
    block->index = t->shader->blocks.count;
    UTIL_PUSH(t->b->arena, t->shader->blocks, block);
    return block;
}

static void connect(lower_translator *t, const ir_block *source)
{
    lower_block *block = t->blocks[source->index];
    switch (source->exit->op) {
    case OP_Switch: lower_connect_switch(t, source); break;
    case OP_Branch:
        lower_add_edge(t->b, block, 0, t->blocks[target_of(t, source, 0)->index]);
        break;
    case OP_BranchConditional:
        lower_add_edge(t->b, block, 0, t->blocks[target_of(t, source, 1)->index]);
        if (target_of(t, source, 1) != target_of(t, source, 2))
            lower_add_edge(t->b, block, 1, t->blocks[target_of(t, source, 2)->index]);
        break;
    case OP_Return:
    case OP_Kill:
    case OP_TerminateInvocation:
    case OP_Unreachable: lower_add_edge(t->b, block, 0, UTIL_LAST(t->shader->blocks)); break;
    default: lower_refuse(t, spv_op_name(source->exit->op));
    }
}

/* Returns the IR block that each block came from. */
static const ir_block **build_blocks(lower_translator *t)
{
    UTIL_VEC(const ir_block *) sources = {0};
    t->blocks = UTIL_NEW(t->b->scratch, lower_block *, t->func->blocks.count);
    ir_for_block(source, t->func) {
        if (!source->reachable)
            continue;
        uint32_t tests = source->exit->op == OP_Switch ? lower_count_tests(t, source) : 1;
        t->blocks[source->index] = add_block(t);
        for (uint32_t i = 1; i < tests; i++)
            add_block(t);
        while (sources.count < t->shader->blocks.count)
            UTIL_PUSH(t->b->scratch, sources, source);
    }
    add_block(t);
    ir_for_block(source, t->func) {
        if (source->reachable)
            connect(t, source);
    }
    lower_analyze_cfg(t->shader);
    return sources.data;
}

static void translate_exit(lower_translator *t, const ir_block *source)
{
    spv_op op = source->exit->op;
    if (op == OP_Switch)
        lower_test_cases(t, source);
    else if (t->b->block->succ[1])
        t->b->block->condition = lower_arg(t, 0);
    if (op == OP_Kill || op == OP_TerminateInvocation)
        lower_emit(t->b, lower_inst_new(t->b, LOWER_DISCARD, 0, 0));
    if (op == OP_Kill || op == OP_TerminateInvocation || op == OP_Unreachable)
        t->state = NULL;
}

lower_src lower_open_phi_new(lower_translator *t, const ir_inst *source, uint32_t first,
                             unsigned bits, unsigned lanes)
{
    lower_inst *phi = lower_phi_new(t->b, t->b->block, bits, lanes);
    UTIL_PUSH(t->b->scratch, t->open_phis, (lower_open_phi){phi, source, first});
    return lower_whole(phi);
}

static void translate_phi(lower_translator *t)
{
    lower_src *words = lower_new_result(t);
    lower_find_value_leaves(t, t->inst->type);
    for (uint32_t i = 0; i < t->leaves.count; i++) {
        const lower_leaf *leaf = &t->leaves.data[i];
        bool is_half = t->is_half && leaf->type->kind == IR_FLOAT;
        unsigned lanes = t->options->scalar ? 1 : leaf->count;
        for (uint32_t first = leaf->first; first < leaf->first + leaf->count; first += lanes) {
            lower_src phi = lower_open_phi_new(t, t->inst, first, is_half ? 16 : leaf->bits, lanes);
            phi = lower_convert(t->b, LOWER_F2F, leaf->bits, phi);
            for (unsigned lane = 0; lane < lanes; lane++)
                words[first + lane] = lower_lane(phi, lane);
        }
    }
}

/* The inputs are in the order of their blocks, and a switch may bring thousands. */
static const ir_inst *phi_input(const lower_translator *t, const ir_inst *phi, const ir_block *pred)
{
    unsigned first = 0;
    for (unsigned end = phi->block->num_preds; end - first > 1;) {
        unsigned middle = (first + end) / 2;
        *(phi->block->preds[middle]->index <= pred->index ? &first : &end) = middle;
    }
    return ir_arg(t->m, phi, 2 * first);
}

static void close_phi(lower_translator *t, lower_open_phi open, const ir_block **sources)
{
    lower_inst *phi = open.phi;
    t->b->loc = phi->loc;
    for (unsigned i = 0; i < phi->num_srcs; i++) {
        lower_block *pred = t->b->block = phi->block->preds.data[i];
        const lower_src *words =
            open.source ? lower_words(t, phi_input(t, open.source, sources[pred->index]))
                        : t->states[pred->index];
        lower_src value = words ? lower_pick(t->b, words + open.first, phi->lanes, 1)
                                : lower_undef(t->b, phi->bits);
        value.lanes = phi->lanes;
        phi->src[i] = lower_convert_float(t->b, phi->bits, value, LOWER_RELAXED);
    }
}

static bool fits_in_half(const lower_translator *t, const ir_inst *value)
{
    uint64_t lanes[IR_MAX_LANES];
    if (!value->type || value->type->kind != IR_FLOAT || value->type->bits != 32 ||
        !ir_const_lanes(t->m, value, lanes))
        return true;
    for (unsigned i = 0; i < value->type->lanes; i++) {
        double size = fabs(lower_float_value((uint32_t)lanes[i], 32));
        if (size > 65504 || (size < 0x1p-14 && size != 0))
            return false;
    }
    return true;
}

/* A constant that a half cannot hold is often a guard, such as against division by zero. */
static bool computes_in_half(const lower_translator *t, const ir_inst *inst)
{
    if ((inst->flags & (IR_RELAXED | IR_EXACT)) != IR_RELAXED || t->b->opt->options->float_exact ||
        !inst->type)
        return false;
    const ir_type *type = inst->type->op == OP_TypeMatrix ? inst->type->element : inst->type;
    if (type->kind != IR_FLOAT || type->bits != 32)
        return false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!fits_in_half(t, ir_arg(t->m, inst, i)))
            return false;
    }
    return opt_permit(t->b->opt, OPT_HALVES);
}

/* Whether that is all that makes it exact. */
static bool only_feeds_position(const lower_translator *t, const ir_inst *inst)
{
    const ir_module *m = t->m;
    const unsigned reasons = IR_EXACT | IR_NO_CONTRACTION | IR_FAST_MATH | IR_KEEPS_NAN;
    return (inst->flags & reasons) == IR_EXACT && !t->b->opt->options->float_exact &&
           !m->floats_exact && !(m->forbids & SPV_FORBIDS_FOLDING) &&
           (ir_float_mode_of(m, 16)->allows & ir_float_mode_of(m, 32)->allows & IR_ALLOW_CONTRACT);
}

static void begin(lower_translator *t, const ir_inst *inst)
{
    unsigned denied = t->b->opt->options->float_exact ? IR_ALLOW_ALL : ~ir_float_allows(t->m, inst);
    t->inst = inst;
    t->is_half = computes_in_half(t, inst);
    t->b->loc = inst->loc;
    t->b->flags = 0;
    if (denied & (IR_ALLOW_NSZ | IR_ALLOW_CONTRACT | IR_ALLOW_REASSOC))
        t->b->flags |= LOWER_EXACT | (only_feeds_position(t, inst) ? 0 : LOWER_UNFUSED);
    if (denied & (IR_ALLOW_RECIP | IR_ALLOW_TRANSFORM))
        t->b->flags |= LOWER_EXACT;
    if (denied & (IR_ALLOW_NNAN | IR_ALLOW_NINF))
        t->b->flags |= LOWER_KEEPS_NAN;
}

/* A result that is only moved, or made of bits, passes no arithmetic unit that would flush it. */
static void flush_result(lower_translator *t)
{
    const ir_inst *inst = t->inst;
    if (!inst->type || inst->type->kind != IR_FLOAT || inst->op == OP_Select ||
        inst->op == OP_Bitcast || !ir_float_mode_of(t->m, inst->type->bits)->flush_denorms)
        return;
    lower_src *words = lower_words(t, inst);
    for (uint32_t i = 0; i < inst->type->lanes; i++) {
        const lower_inst *def = words[i].def;
        if (!lower_is(def, LOWER_WRITES_FLOAT) || def->op == LOWER_FNEG || def->op == LOWER_FABS)
            words[i] = lower_opf(t->b, LOWER_FMUL, words[i], 1);
    }
}

static void translate_instruction(lower_translator *t)
{
    const ir_inst *inst = t->inst;
    if (inst->type && inst->type->op != OP_TypePointer)
        lower_count_words(t, inst->type);
    if (lower_translate_composite(t) || lower_translate_memory(t) || lower_translate_wide(t))
        return;
    if (lower_translate_arithmetic(t) || lower_translate_geometry(t) || lower_translate_bits(t)) {
        flush_result(t);
        return;
    }
    if (lower_translate_texture(t) || lower_translate_wave(t))
        return;
    switch (inst->op) {
    case OP_Nop:
    case OP_AssumeTrueKHR: break;
    case OP_DemoteToHelperInvocation: lower_demote(t); break;
    case OP_IsHelperInvocationEXT:
        lower_set_result(t, lower_builtin(t, SPV_BuiltIn_HelperInvocation, 1, 1));
        break;
    case OP_FunctionCall:
        if (!opt_is_kill_wrapper(ir_func_of(lower_ir_arg(t, 0))))
            lower_refuse(t, "function calls that cannot be inlined");
        lower_emit(t->b, lower_inst_new(t->b, LOWER_DISCARD, 0, 0));
        break;
    case OP_NonSemantic:
    case OP_ExtInst: lower_refuse(t, ir_string(lower_ir_arg(t, 0), 0));
    default: lower_refuse(t, spv_op_name(inst->op));
    }
}

static void translate_block(lower_translator *t, const ir_block *source)
{
    ir_for_phi(phi, source) {
        begin(t, phi);
        translate_phi(t);
    }
    ir_for_inst(inst, source) {
        if (spv_is(inst->op, SPV_DEBUG))
            continue;
        begin(t, inst);
        translate_instruction(t);
    }
    begin(t, source->exit);
    translate_exit(t, source);
}

void lower_translate(lower_builder *b)
{
    lower_shader *shader = b->shader;
    lower_translator translator = {.b = b, .m = shader->m, .shader = shader, .options = b->options};
    lower_translator *t = &translator;
    lower_describe_entry_point(t);
    ir_analyze_cfg(t->m, t->func);
    lower_merge_copies(b->opt, t->func);
    if (lower_split_long_arrays(t->m, t->func))
        ir_analyze_cfg(t->m, t->func);
    t->first_own_ref = t->m->ref_bound;
    if (t->has_variable_pointers)
        lower_pin_variable_pointers(t);
    t->values = UTIL_NEW(b->scratch, lower_value, t->m->ref_bound);
    const ir_block **sources = build_blocks(t);
    t->states = UTIL_NEW(b->scratch, lower_src *, shader->blocks.count);
    b->block = shader->blocks.data[0];
    lower_restart_numbering(b);
    lower_describe_globals(t);
    lower_survey_variables(t);
    lower_check_scratch_size(t, shader->scratch_size);

    IR_FOR_EACH(lower_block, block, shader->blocks) {
        b->block = block;
        b->flags = 0;
        if (block->index)
            lower_enter_block(t);
        if (!block->succ[0])
            lower_write_outputs(t);
        else if (t->blocks[sources[block->index]->index] == block)
            translate_block(t, sources[block->index]);
        t->states[block->index] = t->state;
    }
    b->flags = 0;
    for (uint32_t i = 0; i < t->open_phis.count; i++)
        close_phi(t, t->open_phis.data[i], sources);
}
