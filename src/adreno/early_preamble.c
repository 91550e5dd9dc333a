/* A preamble that uses only the shared registers can start before any wave does (ir3_legalize.c).
 *
 * Its nodes keep their order, and each value takes the first free register. The scalar ALU has no
 * three-operand arithmetic, so those instructions are taken apart as in ir3_compiler_nir.c. */
#include "adreno/machine.h"

/* The half registers reach only the first half of the file. */
#define HALF_REACH (A6XX_SHARED_REGISTERS / 2)

typedef struct converter {
    a6xx_shader *s;
    a6xx_lines code;
    uint32_t loc;
    uint32_t *remaining; /* by value: the uses still to come */
    uint8_t *cells;      /* by value: its register, counted from the first shared one */
    uint32_t busy;
    bool has_failed;
} converter;

static void put(converter *c, a6xx_inst inst)
{
    UTIL_PUSH(c->s->scratch, c->code, (a6xx_line){inst, .loc = c->loc});
}

static a6xx_operand register_at(unsigned cell, bool half)
{
    return a6xx_operand_of(A6XX_REGISTER, A6XX_FIRST_SHARED + (half ? 2 * cell : cell), half);
}

/* Full values start in the half of the file that only they can use. */
static unsigned take(converter *c, unsigned count, bool half)
{
    for (unsigned i = 0; i < (half ? HALF_REACH : A6XX_SHARED_REGISTERS); i++) {
        unsigned cell = half ? i : (i + HALF_REACH) % A6XX_SHARED_REGISTERS;
        uint64_t cells = util_mask(count) << cell;
        if (cells <= UINT32_MAX && !(cells & c->busy)) {
            c->busy |= (uint32_t)cells;
            return cell;
        }
    }
    c->has_failed = true;
    return 0;
}

static a6xx_operand source_of(const converter *c, a6xx_operand source)
{
    if (source.kind != A6XX_VALUE && source.kind != A6XX_NONE)
        return source;
    unsigned cell = source.kind == A6XX_VALUE ? c->cells[source.value] : 0;
    a6xx_operand result = register_at(cell, a6xx_is_half(source));
    result.flags = source.flags;
    return result;
}

static void release_sources(converter *c, const a6xx_node *node)
{
    scalar_for_src(src, node) {
        if (src->kind == A6XX_VALUE && !--c->remaining[src->value])
            c->busy &= ~(1u << c->cells[src->value]);
    }
}

static a6xx_operand place_result(converter *c, const a6xx_node *node)
{
    if (node->dst.kind != A6XX_VALUE)
        return node->dst;
    unsigned cell = take(c, node->dst.count, a6xx_is_half(node->dst));
    for (unsigned lane = 0; lane < node->dst.count; lane++) {
        c->cells[node->dst.value + lane] = cell + lane;
        if (!c->remaining[node->dst.value + lane])
            c->busy &= ~(1u << (cell + lane));
    }
    a6xx_operand result = register_at(cell, a6xx_is_half(node->dst));
    result.count = node->dst.count;
    return result;
}

static a6xx_inst binary(a6xx_op op, a6xx_operand dst, a6xx_operand a, a6xx_operand b)
{
    return (a6xx_inst){.op = op, .dst = dst, .src = {a, b}};
}

/* Does the first part in `partial`, and returns the sum that is left. */
static a6xx_inst take_apart(converter *c, const a6xx_inst *inst, a6xx_operand partial)
{
    const a6xx_operand *src = inst->src, sixteen = a6xx_immediate(16, false);
    bool is_float = a6xx_is(inst->op, A6XX_IS_FLOAT);
    if (inst->op == A6XX_MADSH_M16) {
        put(c, binary(A6XX_SHR_B, partial, src[1], sixteen));
        put(c, binary(A6XX_MULL_U, partial, src[0], partial));
        put(c, binary(A6XX_SHL_B, partial, partial, sixteen));
    } else {
        c->has_failed |= !is_float && inst->op != A6XX_MAD_S24 && inst->op != A6XX_SAD_S32;
        a6xx_op op = is_float ? A6XX_MUL_F : inst->op == A6XX_MAD_S24 ? A6XX_MUL_S24 : A6XX_ADD_U;
        put(c, binary(op, partial, src[0], src[1]));
    }
    a6xx_inst sum = binary(is_float ? A6XX_ADD_F : A6XX_ADD_U, inst->dst, partial, src[2]);
    sum.flags = inst->flags;
    return sum;
}

/* One store for each run of lanes whose registers follow one another. */
static void convert_store(converter *c, const a6xx_node *node)
{
    for (unsigned lane = 0; lane < node->num_srcs;) {
        a6xx_inst store = *a6xx_inst_of(node);
        store.offset += (int32_t)lane;
        store.src[1] = source_of(c, node->srcs[lane++]);
        for (; lane < node->num_srcs; lane++, store.src[1].count++) {
            if (source_of(c, node->srcs[lane]).value != store.src[1].value + store.src[1].count)
                break;
        }
        store.size = store.src[1].count;
        put(c, store);
    }
    release_sources(c, node);
}

static void convert(converter *c, const a6xx_node *node)
{
    a6xx_inst inst = *a6xx_inst_of(node);
    const a6xx_operand *next = node->srcs;
    for (unsigned i = 0; i < 3; i++) {
        if (inst.src[i].count)
            inst.src[i] = source_of(c, *next++);
    }
    if (a6xx_is(inst.op, A6XX_NOT_SCALAR)) {
        bool half = a6xx_is_half(inst.src[1]);
        unsigned cell = take(c, 1, half);
        inst = take_apart(c, &inst, register_at(cell, half));
        c->busy &= ~(1u << cell);
    }
    release_sources(c, node);
    inst.dst = place_result(c, node);
    inst.flags |= inst.op == A6XX_LDC ? A6XX_PER_WAVE : 0;
    put(c, inst);
}

/* An early preamble runs even if no invocation does, so it reads no descriptor that only a running
 * one vouches for (tu_shader.cc). */
static bool can_run_early(const a6xx_shader *s, const a6xx_node *node)
{
    const a6xx_inst *inst = a6xx_inst_of(node);
    if (inst->op != A6XX_LDC && inst->op != A6XX_LDC_K)
        return inst->op == A6XX_STC || a6xx_is_alu(inst->op) || a6xx_category(inst->op) == 4;
    return !(s->may_lack_descriptors && (inst->flags & A6XX_BINDLESS)) &&
           node->srcs[1].kind == A6XX_IMMEDIATE &&
           (inst->op == A6XX_LDC || node->srcs[0].kind == A6XX_IMMEDIATE);
}

static bool convert_all(converter *c, const a6xx_block *block)
{
    scalar_for_node(node, block->nodes) {
        if (!can_run_early(c->s, node))
            return false;
        scalar_for_src(src, node)
            c->remaining[src->kind == A6XX_VALUE ? src->value : 0]++;
    }
    scalar_for_node(node, block->nodes) {
        c->loc = node->loc;
        if (a6xx_inst_of(node)->op == A6XX_STC)
            convert_store(c, node);
        else
            convert(c, node);
    }
    return !c->has_failed;
}

bool a6xx_make_preamble_early(a6xx_shader *s)
{
    util_arena_mark start = util_arena_save(s->scratch);
    a6xx_block *block = s->core.blocks.data[A6XX_PREAMBLE_BLOCK];
    converter c = {.s = s,
                   .remaining = UTIL_NEW(s->scratch, uint32_t, s->core.values.count),
                   .cells = UTIL_NEW(s->scratch, uint8_t, s->core.values.count),
                   .busy = s->manifest->stage == LOWER_COMPUTE ? 7 : 0}; /* the workgroup's id */
    bool is_early = convert_all(&c, block);
    if (is_early) {
        block->nodes.count = 0;
        for (uint32_t i = 0; i < c.code.count; i++)
            UTIL_PUSH(s->arena, s->preamble_head, c.code.data[i]);
        for (uint32_t i = 0; i < s->preamble_head.count; i++) {
            a6xx_inst *inst = &s->preamble_head.data[i].inst;
            inst->flags |= inst->dst.value == A6XX_A1 ? A6XX_PER_WAVE : 0;
        }
    }
    util_arena_rewind(s->scratch, start);
    return is_early;
}
