/* Instruction selection: control flow, and what all kinds of instruction need. */
#include "adreno/select.h"

enum {
    MOST_SHARED_BYTES = 32 * 1024,
    /* Any two stages then fit in the 640 that a pipeline has (ir3_compiler.c). */
    GRAPHICS_CONSTANTS = 320
};

void a6xx_refuse(const a6xx_selector *sel, const char *feature)
{
    util_fail(sel->s->arena->trap, HONE_ERROR_UNSUPPORTED, "%s lacks %s", sel->s->core.gpu,
              feature);
}

a6xx_operand a6xx_float_source(const a6xx_selector *sel, lower_src src, unsigned lane)
{
    bool half = src.def->bits < 32;
    if (src.def->op == LOWER_CONST)
        return a6xx_immediate(lower_const_lane(src, lane), half);
    if (src.def->op == LOWER_UNDEF)
        return a6xx_operand_of(A6XX_NONE, 0, half);
    return sel->lanes[src.def->index][src.swizzle[lane]];
}

a6xx_operand a6xx_lane_source(a6xx_selector *sel, lower_src src, unsigned lane)
{
    a6xx_operand operand = a6xx_float_source(sel, src, lane);
    if (operand.flags & A6XX_MODIFIERS)
        return a6xx_shared_alu(sel, A6XX_ABSNEG_F, operand, A6XX_NOTHING);
    return operand;
}

a6xx_operand a6xx_source(a6xx_selector *sel, lower_src src)
{
    a6xx_operand operand = a6xx_lane_source(sel, src, 0);
    return operand.kind == A6XX_NONE ? a6xx_immediate(0, a6xx_is_half(operand)) : operand;
}

static bool same_operand(a6xx_operand a, a6xx_operand b)
{
    return a.value == b.value && a.kind == b.kind && a.flags == b.flags;
}

/* The place for a node like this one; it holds NULL unless the block has an equal one. */
static a6xx_node **find_recent(a6xx_selector *sel, a6xx_op op, unsigned types, a6xx_operand a,
                               a6xx_operand b)
{
    uint64_t hash = util_hash(util_hash(op * 64u + types, a.value * 16 + a.flags), b.value);
    a6xx_node **place = &sel->recent[(hash >> 32) % A6XX_RECENT_NODES];
    const a6xx_node *node = *place;
    if (node && (node->block != sel->s->core.cursor || a6xx_inst_of(node)->op != op ||
                 a6xx_inst_of(node)->src_type * 8u + a6xx_inst_of(node)->type != types ||
                 !same_operand(a6xx_inst_of(node)->src[0], a) ||
                 !same_operand(a6xx_inst_of(node)->src[1], b)))
        *place = NULL;
    return place;
}

a6xx_operand a6xx_shared_alu(a6xx_selector *sel, a6xx_op op, a6xx_operand a, a6xx_operand b)
{
    a6xx_node **place = find_recent(sel, op, 0, a, b);
    if (!*place)
        *place = a6xx_def_of(sel->s, a6xx_alu(sel->s, op, a, b, A6XX_NOTHING));
    return (*place)->dst;
}

a6xx_operand a6xx_shared_convert(a6xx_selector *sel, a6xx_type from, a6xx_type to, a6xx_operand a)
{
    a6xx_node **place = find_recent(sel, A6XX_MOV, from * 8 + to, a, A6XX_NOTHING);
    if (!*place)
        *place = a6xx_def_of(sel->s, a6xx_convert(sel->s, from, to, a));
    return (*place)->dst;
}

a6xx_operand a6xx_with_constant(a6xx_selector *sel, a6xx_op op, a6xx_operand a, uint32_t b)
{
    bool half = a6xx_is_half(a);
    if (!b && op != A6XX_AND_B)
        return a;
    if (a.kind == A6XX_IMMEDIATE) {
        switch (op) {
        case A6XX_ADD_U: return a6xx_immediate(a.value + b, half);
        case A6XX_AND_B: return a6xx_immediate(a.value & b, half);
        case A6XX_OR_B: return a6xx_immediate(a.value | b, half);
        case A6XX_SHL_B: return a6xx_immediate(a.value << b, half);
        case A6XX_SHR_B: return a6xx_immediate(a.value >> b, half);
        default: break;
        }
    }
    return a6xx_shared_alu(sel, op, a, a6xx_immediate(b, half));
}

a6xx_type a6xx_type_for(lower_type type, bool half)
{
    return (type == LOWER_TYPE_FLOAT ? A6XX_F32
            : type == LOWER_TYPE_INT ? A6XX_S32
                                     : A6XX_U32) -
           half;
}

a6xx_operand a6xx_widen(a6xx_selector *sel, a6xx_operand value, lower_type type)
{
    if (!a6xx_is_half(value))
        return value;
    if (value.kind == A6XX_NONE)
        return a6xx_operand_of(A6XX_NONE, 0, false);
    if (value.kind != A6XX_IMMEDIATE)
        return a6xx_shared_convert(sel, a6xx_type_for(type, true), a6xx_type_for(type, false),
                                   value);
    return a6xx_immediate(type == LOWER_TYPE_FLOAT ? util_half_to_single(value.value)
                          : type == LOWER_TYPE_INT ? (uint32_t)util_sign_extend(value.value, 16)
                                                   : value.value,
                          false);
}

a6xx_node *a6xx_vector_node(a6xx_selector *sel, a6xx_op op, const a6xx_operand *srcs,
                            unsigned first, unsigned second, unsigned third)
{
    a6xx_node *node = a6xx_append(sel->s, a6xx_new_node(sel->s, op, first + second + third, srcs));
    a6xx_inst_of(node)->src[0].count = first;
    a6xx_inst_of(node)->src[1].count = second;
    a6xx_inst_of(node)->src[2].count = third;
    return node;
}

void a6xx_set_results(a6xx_selector *sel, const lower_inst *inst, a6xx_operand first,
                      unsigned lanes)
{
    for (unsigned lane = 0; lane < lanes; lane++)
        sel->lanes[inst->index][lane] = scalar_lane(first, lane);
}

void a6xx_load_address(a6xx_selector *sel, unsigned reg, a6xx_operand value)
{
    a6xx_operand *held = reg == A6XX_A0 ? &sel->a0 : &sel->a1;
    if (!same_operand(*held, value))
        a6xx_set_register(sel->s, reg, reg == A6XX_A0 ? A6XX_S16 : A6XX_U16, *held = value);
}

static void put_barrier(a6xx_shader *s, a6xx_op op, unsigned mode)
{
    a6xx_node *node = a6xx_append(s, a6xx_new_node(s, op, 0, NULL));
    node->writes = SCALAR_MEMORY_GLOBAL | SCALAR_MEMORY_SHARED;
    a6xx_inst_of(node)->mode = mode;
}

/* The flags are those that Mesa gives at the widest scope (ir3_compiler_nir.c). */
static void select_barrier(a6xx_shader *s, lower_barrier barrier)
{
    bool global = barrier.buffers || barrier.images;
    if (global && s->gpu->has_incoherent_cache) {
        put_barrier(s, A6XX_FENCE, A6XX_FENCE_GLOBAL | A6XX_FENCE_WRITE);
        put_barrier(s, A6XX_CCINV, 0);
    } else if (global || barrier.shared) {
        put_barrier(s, A6XX_FENCE,
                    A6XX_FENCE_READ | A6XX_FENCE_WRITE |
                        (global ? A6XX_FENCE_GLOBAL | A6XX_FENCE_LOCAL : 0));
    }
    if (barrier.waits)
        put_barrier(s, A6XX_BAR, A6XX_FENCE_GLOBAL);
    s->has_barrier |= barrier.waits;
}

/* Branches have p0.x and p0.y, and kills take turns with the rest. */
static void select_kill(a6xx_selector *sel, const lower_inst *inst)
{
    a6xx_operand predicate = a6xx_predicate(sel, inst->src[0], 2 + sel->kills++ % 2);
    a6xx_node *node = a6xx_append(sel->s, a6xx_new_node(sel->s, A6XX_KILL, 1, &predicate));
    node->writes = SCALAR_MEMORY_GLOBAL | A6XX_MEMORY_VARYINGS;
    node->leaves = util_bit_test(sel->leaves, inst->index);
}

static void select_inst(a6xx_selector *sel, const lower_inst *inst)
{
    sel->s->core.loc = inst->loc;
    switch (inst->op) {
    case LOWER_VEC:
        for (unsigned lane = 0; lane < inst->lanes; lane++)
            sel->lanes[inst->index][lane] = a6xx_float_source(sel, inst->src[lane], 0);
        break;
    case LOWER_INPUT: a6xx_select_input(sel, inst); break;
    case LOWER_BUILTIN: a6xx_select_builtin(sel, inst); break;
    case LOWER_OUTPUT: a6xx_select_output(sel, inst); break;
    case LOWER_BARRIER: select_barrier(sel->s, inst->barrier); break;
    case LOWER_DISCARD:
    case LOWER_DEMOTE: select_kill(sel, inst); break;
    default:
        if (lower_is(inst, LOWER_MEMORY))
            a6xx_select_memory(sel, inst);
        else if (lower_is(inst, LOWER_SUBGROUP))
            a6xx_select_wave(sel, inst);
        else if (lower_is(inst, LOWER_TEXTURE))
            a6xx_select_texture(sel, inst);
        else
            sel->lanes[inst->index][0] = a6xx_select_alu(sel, inst);
        break;
    }
}

/* A branch can itself take the and or the or of two predicates. */
static a6xx_node *select_branch(a6xx_selector *sel, lower_src condition)
{
    const lower_inst *def = condition.def;
    bool inverted = def->op == LOWER_INOT && def->uses == 1;
    def = inverted ? def->src[0].def : def;
    bool combines = (def->op == LOWER_IAND || def->op == LOWER_IOR) && def->uses == 1 &&
                    !(def->flags & LOWER_PER_DRAW) && a6xx_may_fuse(sel);
    a6xx_operand predicates[2];
    for (unsigned i = 0; i <= combines; i++) {
        predicates[i] = a6xx_predicate(sel, combines ? def->src[i] : condition, i);
        predicates[i].flags ^= combines && inverted ? A6XX_NEG : 0;
    }
    a6xx_op op = !combines ? A6XX_BR : (def->op == LOWER_IAND) != inverted ? A6XX_BRAA : A6XX_BRAO;
    return a6xx_new_node(sel->s, op, 1 + combines, predicates);
}

/* Each lowered block becomes a run of blocks. */
typedef struct run {
    a6xx_block *first, *last;
} run;

static run select_block(a6xx_selector *sel, const lower_block *source)
{
    a6xx_shader *s = sel->s;
    a6xx_block *block = s->core.cursor =
        source->index ? scalar_new_block(&s->core) : UTIL_LAST(s->core.blocks);
    block->loop_depth = source->loop_depth;
    block->origin = source->index;
    sel->a0 = sel->a1 = A6XX_NOTHING;
    UTIL_RESERVE(s->arena, block->nodes, source->insts.count);
    IR_FOR_EACH(lower_inst, phi, source->phis) {
        a6xx_node *node = a6xx_new_node(s, A6XX_PHI, source->preds.count, NULL);
        sel->lanes[phi->index][0] = a6xx_define(s, node, 1, phi->bits < 32);
        UTIL_PUSH(s->arena, block->phis, node);
    }
    IR_FOR_EACH(lower_inst, inst, source->insts)
        select_inst(sel, inst);
    if (source->succ[1])
        s->core.cursor->exit = select_branch(sel, source->condition);
    else if (!source->succ[0])
        s->core.cursor->exit = a6xx_select_end(sel);
    return (run){block, s->core.cursor};
}

static void link_block(a6xx_selector *sel, const run *runs, const lower_block *source)
{
    a6xx_block *block = runs[source->index].first;
    for (uint32_t i = 0; i < source->preds.count; i++) {
        const lower_block *pred = source->preds.data[i];
        sel->s->core.cursor = runs[pred->index].last;
        sel->s->core.cursor->succ[pred->succ[0] != source] = block;
        sel->s->core.cursor->pred_index = i;
        UTIL_PUSH(sel->s->arena, block->preds, sel->s->core.cursor);
        for (uint32_t p = 0; p < source->phis.count; p++) {
            /* Even an undefined bool must be 0 or 1, as "true or it" is worked out on the bits. */
            const lower_inst *phi = source->phis.data[p];
            block->phis.data[p]->srcs[i] = phi->bits == 1 ? a6xx_source(sel, phi->src[i])
                                                          : a6xx_lane_source(sel, phi->src[i], 0);
        }
    }
}

/* The most places at which invocations of one wave can be waiting at a time. */
static unsigned branch_stack_depth(const a6xx_shader *s)
{
    int *opened = UTIL_NEW(s->arena, int, s->source->blocks.count + 1), depth = 0, deepest = 0;
    IR_FOR_EACH(lower_block, block, s->source->blocks) {
        uint32_t from = block->index;
        for (uint32_t i = 0; block->reconverges && i < block->preds.count; i++)
            from = UTIL_MIN(from, block->preds.data[i]->index + 1);
        opened[from]++;
        opened[block->index]--;
    }
    for (uint32_t i = 0; i < s->source->blocks.count; i++) {
        depth += opened[i];
        deepest = UTIL_MAX(deepest, depth);
    }
    return (unsigned)deepest;
}

static void place_push_constants(const a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    uint32_t size = s->source->push_size;
    if (size > s->gpu->most_push_bytes)
        a6xx_refuse(sel, util_format(s->arena, "room for over %u bytes of push constants",
                                     s->gpu->most_push_bytes));
    a6xx_upload push = {.meaning = A6XX_MEANS_PUSH_CONSTANTS, .words = (size + 3) / 4};
    /* stsc copies whole vec4s (tu_shader.cc). */
    if (s->gpu->loads_own_constants)
        s->manifest->push_words = push.words = (size + 15) / 16 * 4;
    else
        UTIL_PUSH(s->arena, s->manifest->uploads, push);
    if (a6xx_reserve_constants(s, push.words, 1, s->const_limit / 2) == UINT32_MAX)
        a6xx_refuse(sel, "room for push constants of this size");
}

static void describe_shader(a6xx_selector *sel)
{
    a6xx_shader *s = sel->s;
    const lower_shader *source = s->source;
    a6xx_manifest *m = s->manifest;
    m->stage = source->stage;
    m->shared_bytes = source->shared_size;
    m->private_bytes = source->scratch_size;
    m->early_fragment_tests = source->early_fragment_tests;
    m->per_sample = source->per_sample;
    m->kills = source->discards;
    m->writes_memory = source->writes_memory;
    m->needs_quads = source->needs_quads;
    m->uses_subgroups = source->uses_subgroups;
    m->branch_stack = branch_stack_depth(s) + (source->uses_subgroups ? 2 : 0);
    for (unsigned bits = 16; bits <= 32; bits += 16)
        m->flushed_widths |= ir_float_mode_of(source->m, bits)->flush_denorms ? bits : 0;
    m->constant_data_slot = A6XX_CONSTANT_DATA_SLOT;
    m->parameters_slot = A6XX_PARAMETERS_SLOT;
    m->constant_data = (a6xx_words){source->constants.data, source->constants.count, 0};
    s->const_limit =
        4 * (source->stage == LOWER_COMPUTE ? s->gpu->compute_constants : GRAPHICS_CONSTANTS);
    if (source->stage == LOWER_COMPUTE) {
        m->workgroup_x = source->workgroup_size[0];
        m->workgroup_y = source->workgroup_size[1];
        m->workgroup_z = source->workgroup_size[2];
        m->square_quads = m->needs_quads &&
                          ir_execution_mode(source->m, ir_arg(source->m, source->entry_point, 0),
                                            SPV_ExecutionMode_DerivativeGroupQuadsKHR);
    }
    if ((double)m->workgroup_x * m->workgroup_y * m->workgroup_z > s->gpu->most_invocations)
        a6xx_refuse(sel, util_format(s->arena, "workgroups of over %u invocations",
                                     s->gpu->most_invocations));
    /* The lowering takes a wave to be filled in the order of LocalInvocationIndex. */
    if (m->square_quads && m->uses_subgroups)
        a6xx_refuse(sel, "subgroup operations together with DerivativeGroupQuadsKHR");
    if (m->shared_bytes > MOST_SHARED_BYTES)
        a6xx_refuse(sel, "workgroup memory of over 32 KiB");
    scalar_check_private_memory(&s->core);
    if (source->push_size)
        place_push_constants(sel);
}

void a6xx_select(a6xx_shader *s)
{
    const lower_shader *source = s->source;
    a6xx_selector *sel = UTIL_NEW(s->arena, a6xx_selector, 1);
    sel->s = s;
    sel->lanes = util_alloc_zero(s->arena, sizeof *sel->lanes * source->num_values);
    UTIL_RESERVE(s->arena, s->core.values, source->num_values + 16);
    if (ir_float_mode_of(source->m, 16)->preserve_denorms) /* no instruction chooses that */
        a6xx_refuse(sel, "control of denormals (DenormPreserve)");
    describe_shader(sel);
    a6xx_lay_out_descriptors(sel);
    a6xx_count_adding_uses(sel);
    a6xx_find_guards(sel);
    a6xx_find_cached_loads(sel);

    run *runs = UTIL_NEW_RAW(s->arena, run, source->blocks.count);
    IR_FOR_EACH(lower_block, block, source->blocks)
        runs[block->index] = select_block(sel, block);
    s->manifest->branch_stack += sel->retries_atomics;
    s->core.loc = 0;
    IR_FOR_EACH(lower_block, block, source->blocks)
        link_block(sel, runs, block);
}
