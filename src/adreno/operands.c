/* Makes every operand one that its instruction can encode, by swapping sources, by putting an
 * immediate among the constants, or by a copy. What each takes is from ir3_valid_flags in ir3.c. */
#include "adreno/machine.h"

/* In nodes. Further apart, a second copy is better than a busy register. */
#define REUSE_DISTANCE 100
#define COPY_CACHE 64
#define POOL_BUCKETS (2 * A6XX_CONST_WORDS)

typedef struct recent_source {
    a6xx_operand source, copy;
    uint32_t position;
    const a6xx_block *block;
} recent_source;

typedef struct fixer {
    a6xx_shader *s;
    recent_source recent[COPY_CACHE];
    uint16_t pool[POOL_BUCKETS]; /* 1 + an index in the manifest's immediates, hashed by the bits */
} fixer;

static uint32_t hash(uint32_t bits, uint32_t buckets)
{
    return (uint32_t)((uint64_t)(bits * 0x9e3779b1u) * buckets >> 32);
}

static bool in_register(a6xx_operand operand)
{
    return operand.kind == A6XX_VALUE || operand.kind == A6XX_NONE;
}

/* The entry for a source, with no uses yet unless the block has had it of late. */
static recent_source *find_recent(fixer *f, a6xx_operand source)
{
    const a6xx_block *block = f->s->core.cursor;
    source.flags &= A6XX_HALF;
    recent_source *recent = &f->recent[hash(
        source.value * 16 + source.kind * 2 + source.flags + source.value / 4096, COPY_CACHE)];
    bool is_kept = a6xx_is_shared(source) && source.value >= A6XX_FIRST_KEPT;
    if (recent->block != block || block->nodes.count - recent->position > REUSE_DISTANCE ||
        memcmp(&recent->source, &source, sizeof source) != 0 ||
        !(scalar_is_constant(source) || is_kept))
        *recent = (recent_source){.source = source, .block = block};
    recent->position = block->nodes.count;
    return recent;
}

/* `as_float` says which form a half constant is in. */
static void copy_to_register(fixer *f, a6xx_operand *operand, bool as_float)
{
    recent_source *recent = find_recent(f, *operand);
    a6xx_operand source = recent->source;
    if (recent->copy.kind == A6XX_NONE) {
        bool narrows = as_float && source.kind == A6XX_CONST && a6xx_is_half(source);
        recent->copy =
            narrows ? a6xx_convert(f->s, A6XX_F16, A6XX_F16, source) : a6xx_copy(f->s, source);
    }
    operand->kind = A6XX_VALUE;
    operand->value = recent->copy.value;
}

static bool move_to_pool(fixer *f, a6xx_operand *operand, bool is_float)
{
    a6xx_manifest *manifest = f->s->manifest;
    uint32_t bits = operand->value;
    if (is_float && a6xx_is_half(*operand))
        bits = util_half_to_single(bits);
    uint32_t i = hash(bits, POOL_BUCKETS);
    while (f->pool[i] && manifest->immediates.data[f->pool[i] - 1] != bits)
        i = (i + 1) % POOL_BUCKETS;
    if (!f->pool[i]) {
        uint32_t place = a6xx_reserve_constants(f->s, 1, manifest->immediates.count ? 1 : 4, 0);
        if (place == UINT32_MAX)
            return false;
        manifest->immediates_place = place - manifest->immediates.count;
        UTIL_PUSH(f->s->arena, manifest->immediates, bits);
        f->pool[i] = manifest->immediates.count;
    }
    operand->kind = A6XX_CONST;
    operand->value = manifest->immediates_place + f->pool[i] - 1;
    return true;
}

/* For category 2: a float from the table, or a small integer. */
static bool encode_immediate(a6xx_operand *operand, bool is_float)
{
    bool half = a6xx_is_half(*operand);
    if (!is_float) {
        int64_t value = util_sign_extend(operand->value, half ? 16 : 32);
        if (value < -511 || value > 511)
            return false;
        operand->value = (uint32_t)value;
        return true;
    }
    uint32_t sign = half ? 0x8000 : 0x80000000;
    for (uint32_t i = 0; i < A6XX_TABLE_FLOATS; i++) {
        if ((operand->value & ~sign) ==
            (half ? a6xx_float_table[i].half : a6xx_float_table[i].full)) {
            if ((operand->value & sign) && !(operand->flags & A6XX_ABS))
                operand->flags ^= A6XX_NEG;
            operand->kind = A6XX_TABLE_FLOAT;
            operand->value = i;
            return true;
        }
    }
    return false;
}

/* The scalar ALU takes any two sources but two immediates. If the constants are full, the shared
 * register after the workgroup's id holds one. */
static void fix_scalar_alu2(fixer *f, a6xx_node *node)
{
    bool is_float = a6xx_is(a6xx_inst_of(node)->op, A6XX_IS_FLOAT);
    scalar_for_src(src, node) {
        if (src->kind != A6XX_IMMEDIATE || encode_immediate(src, is_float) ||
            move_to_pool(f, src, is_float))
            continue;
        bool half = a6xx_is_half(*src);
        unsigned reg = A6XX_FIRST_SHARED + (half ? 6 : 3);
        a6xx_set_register(f->s, reg, half ? A6XX_U16 : A6XX_U32, a6xx_immediate(src->value, half));
        *src = (a6xx_operand){reg, A6XX_REGISTER, src->flags, 1};
    }
}

/* One constant or shared register, and one immediate. */
static void fix_alu2(fixer *f, a6xx_node *node)
{
    bool is_float = a6xx_is(a6xx_inst_of(node)->op, A6XX_IS_FLOAT), has_const = false,
         has_immediate = false;
    scalar_for_src(src, node) {
        if (in_register(*src) || src->kind == A6XX_IMMEDIATE)
            continue;
        if (has_const)
            copy_to_register(f, src, is_float);
        has_const = true;
    }
    scalar_for_src(src, node) {
        if (src->kind != A6XX_IMMEDIATE)
            continue;
        if (!has_immediate && encode_immediate(src, is_float))
            has_immediate = true;
        else if (!has_const && move_to_pool(f, src, is_float))
            has_const = true;
        else
            copy_to_register(f, src, is_float);
    }
}

/* The middle source is a register. The others may be constants, or for the shifts immediates. */
static void fix_alu3(fixer *f, a6xx_node *node)
{
    a6xx_operand *srcs = node->srcs;
    bool is_float = a6xx_is(a6xx_inst_of(node)->op, A6XX_IS_FLOAT);
    if (!in_register(srcs[1]) && a6xx_is(a6xx_inst_of(node)->op, A6XX_COMMUTES)) {
        a6xx_operand first = srcs[0];
        srcs[0] = srcs[1];
        srcs[1] = first;
    }
    for (unsigned i = 0; i < 3; i++) {
        bool fits = in_register(srcs[i]);
        if (i != 1 && a6xx_is_shared(srcs[i]) && f->s->gpu->has_scalar_alu)
            fits = true;
        else if (!fits && i != 1 && a6xx_form_of(a6xx_inst_of(node)->op) == A6XX_FORM_SHIFT3)
            fits = srcs[i].kind == A6XX_IMMEDIATE && srcs[i].value < 512;
        else if (!fits && i != 1)
            fits = srcs[i].kind == A6XX_CONST ||
                   (srcs[i].kind == A6XX_IMMEDIATE && move_to_pool(f, &srcs[i], is_float));
        if (!fits)
            copy_to_register(f, &srcs[i], is_float);
    }
}

static bool takes_immediate(const a6xx_node *node, unsigned source)
{
    unsigned op = a6xx_inst_of(node)->op;
    if (op == A6XX_LDC || op == A6XX_LDC_K)
        return true;
    if (a6xx_form_of(op) == A6XX_FORM_BINDLESS)
        return source == 2 && op != A6XX_ATOMIC_B;
    return op == A6XX_SHFL && source == 1;
}

static void fix_lane(fixer *f, a6xx_operand *lane)
{
    if (!in_register(*lane))
        copy_to_register(f, lane, false);
}

/* Each gets a copy of its own, which can then share the phi's register. */
static void fix_phi_sources(a6xx_shader *s, const a6xx_block *block)
{
    unsigned index = block->pred_index;
    scalar_for_node(phi, block->succ[0]->phis) {
        if (!in_register(phi->srcs[index]))
            phi->srcs[index] = a6xx_copy(s, phi->srcs[index]);
    }
}

static void fix_vector_sources(fixer *f, a6xx_node *node)
{
    a6xx_operand *lanes = node->srcs;
    for (unsigned i = 0; i < 3; lanes += a6xx_inst_of(node)->src[i++].count) {
        unsigned count = a6xx_inst_of(node)->src[i].count;
        if (count != 1) {
            /* A lone constant is better off in a register, which later instructions share. */
            bool aliases = a6xx_takes_aliases(f->s, node);
            for (unsigned lane = 0; lane < count; lane++) {
                if (!aliases || !scalar_is_constant(lanes[lane]))
                    fix_lane(f, &lanes[lane]);
            }
        } else if (lanes->kind == A6XX_IMMEDIATE && lanes->value < 256 &&
                   takes_immediate(node, i)) {
            a6xx_inst_of(node)->flags &= i == 2 ? ~A6XX_NONUNIFORM : ~0;
        } else if (!in_register(*lanes) &&
                   !(a6xx_inst_of(node)->op == A6XX_SHFL && a6xx_is_shared(*lanes))) {
            copy_to_register(f, lanes, false);
        }
    }
}

static void fix_node(fixer *f, a6xx_node *node)
{
    switch (a6xx_form_of(a6xx_inst_of(node)->op)) {
    case A6XX_FORM_FLOW:
    case A6XX_FORM_PSEUDO: break;
    case A6XX_FORM_MOVE:
        /* Mesa's text for a float immediate loses bits, so those are only ever copied. */
        if (node->num_srcs && node->srcs[0].kind == A6XX_IMMEDIATE &&
            a6xx_type_is_float(a6xx_inst_of(node)->src_type))
            copy_to_register(f, &node->srcs[0], false);
        break;
    case A6XX_FORM_ALU2:
        if (a6xx_is_shared(node->dst) || (a6xx_inst_of(node)->flags & A6XX_PER_WAVE))
            fix_scalar_alu2(f, node);
        else if (!a6xx_reads_varying(a6xx_inst_of(node)->op))
            fix_alu2(f, node);
        break;
    case A6XX_FORM_ALU3:
    case A6XX_FORM_SHIFT3: fix_alu3(f, node); break;
    case A6XX_FORM_SFU:
        if (!in_register(node->srcs[0]))
            copy_to_register(f, &node->srcs[0], false);
        break;
    default: fix_vector_sources(f, node); break;
    }
}

void a6xx_fix_operands(a6xx_shader *s)
{
    fixer f = {.s = s};
    scalar_for_block(block, &s->core) {
        a6xx_nodes nodes = scalar_take_nodes(&s->core, block);
        scalar_for_node(node, nodes) {
            s->core.loc = node->loc;
            fix_node(&f, node);
            a6xx_append(s, node);
        }
        if (!block->succ[0]) {
            scalar_for_src(src, block->exit)
                fix_lane(&f, src);
        } else if (!block->succ[1]) {
            fix_phi_sources(s, block);
        }
    }
}
