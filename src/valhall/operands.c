/* Constants that an instruction can read: at most two words, from the hardware's table and from one
 * slot of the uniforms or one special value (Mesa's va_validate.c). Others need a register. */
#include "util/half.h"
#include "valhall/machine.h"

#define RECENT_COPIES 8
#define COPY_REACH 32 /* nodes since its last use, after which a copy is not worth its register */

/* The bits that a source gets from a word, through a swizzle. */
static uint32_t read_through(const valhall_inst *inst, char letter, uint32_t word, unsigned swizzle)
{
    if (!swizzle)
        return word;
    unsigned bits = swizzle >= VALHALL_B0 ? 8 : 16;
    uint32_t part = word >> bits * (swizzle & 3) & (uint32_t)util_mask(bits);
    if (letter == 'w' && ((inst->type & VALHALL_SIGNED) || inst->op == VALHALL_S32_TO_F32))
        part = (uint32_t)util_sign_extend(part, bits);
    if (inst->type % 4 == VALHALL_16 && letter != 'c')
        return (part & 0xffff) * 0x10001;
    return letter == 'f' || letter == 's' ? util_half_to_single((uint16_t)part) : part;
}

static void look_up(const valhall_inst *inst, unsigned source, valhall_operand *x)
{
    static const uint8_t swizzles[] = {
        0, VALHALL_H0, VALHALL_H1, VALHALL_B0, VALHALL_B0 + 1, VALHALL_B0 + 2, VALHALL_B0 + 3};
    char letter = valhall_opcodes[inst->op].sources[source];
    bool is_part = strchr("chHbB", letter), widens = inst->type % 4 == VALHALL_32 && !is_part;
    unsigned own = valhall_swizzle_of(*x), count = letter == 'w' || is_part ? 7 : 3;
    uint32_t wanted = is_part && !own ? x->value & 0xff : read_through(inst, letter, x->value, own);
    uint32_t flip = letter == '~'                  ? UINT32_MAX
                    : inst->type % 4 == VALHALL_16 ? 0x80008000
                                                   : 0x80000000;
    bool may_flip = strchr("~fn", letter) && !(x->flags & VALHALL_ABS);
    for (unsigned i = is_part; i < count; i++) {
        valhall_operand found = valhall_swizzled(*x, swizzles[i]);
        /* Only a source that widens can take a word from a part of one. */
        if (!valhall_takes_operand(inst, source, found) || (i && widens && !strchr("fsw", letter)))
            continue;
        for (unsigned entry = 0; entry < VALHALL_IMMEDIATES; entry++) {
            uint32_t bits = read_through(inst, letter, valhall_immediates[entry], swizzles[i]);
            if (bits == wanted || (may_flip && (bits ^ flip) == wanted)) {
                *x = valhall_constant(VALHALL_IMMEDIATE, entry);
                x->flags = found.flags ^ (bits == wanted ? 0 : VALHALL_NEG);
                return;
            }
        }
    }
}

static void use_table(scalar_node *node)
{
    valhall_inst *inst = valhall_inst_of(node);
    valhall_operand *x = node->srcs;
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources && !node->is_copy; i++) {
        if (x->kind == SCALAR_IMMEDIATE && valhall_operands_of(inst, i) == 1)
            look_up(inst, i, x);
        x += valhall_operands_of(inst, i);
    }
    x = node->srcs;
    if ((inst->op == VALHALL_IADD || inst->op == VALHALL_FADD) && inst->type % 4 == VALHALL_32 &&
        x[1].kind == SCALAR_IMMEDIATE && !x[0].flags && !x[1].flags && !inst->fields &&
        !inst->half) {
        *inst =
            (valhall_inst){FIELD(CONSTANT, x[1].value),
                           .op = inst->op == VALHALL_IADD ? VALHALL_IADD_IMM : VALHALL_FADD_IMM};
        node->num_srcs = 1;
    }
}

void valhall_use_table(valhall_program *p)
{
    scalar_for_block(block, &p->core) {
        scalar_for_node(node, block->nodes)
            use_table(node);
        if (block->exit)
            use_table(block->exit);
    }
}

static bool is_in_table(valhall_operand x)
{
    return x.kind == SCALAR_CONSTANT && x.value >> 8 == VALHALL_IMMEDIATE;
}

static bool reads_table_freely(const valhall_inst *inst)
{
    return valhall_is_message(inst->op) && inst->op != VALHALL_ATEST && inst->op != VALHALL_BLEND;
}

valhall_claims valhall_claims_of(const scalar_node *node)
{
    const valhall_inst *inst = valhall_inst_of(node);
    valhall_claims claims = {0};
    valhall_operand *x = node->srcs;
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources && !node->is_copy; i++) {
        bool is_pair = valhall_operands_of(inst, i) == 2;
        if (is_pair && scalar_is_constant(x[0]) && scalar_is_constant(x[1]) && !claims.pair)
            claims.pair = x;
        else if (!is_pair && scalar_is_constant(*x) &&
                 !(is_in_table(*x) && reads_table_freely(inst)))
            claims.words[claims.count++] = x;
        x += 1 + is_pair;
    }
    return claims;
}

typedef struct copy {
    uint64_t key;
    uint32_t value, last_use;
} copy;

typedef struct fixer {
    valhall_program *p;
    copy recent[RECENT_COPIES];
    unsigned next;
} fixer;

static copy *recent_copy(fixer *f, valhall_operand x)
{
    for (copy *c = f->recent; c != f->recent + RECENT_COPIES; c++) {
        if (c->key == valhall_key_of(x) &&
            f->p->core.cursor->nodes.count - c->last_use < COPY_REACH)
            return c;
    }
    return NULL;
}

/* Where one instruction finds `x`, with `y` beside it. SCALAR_NONE if there is no such place. */
static valhall_operand place_beside(const valhall_shader *shader, valhall_operand x,
                                    valhall_operand y, bool is_ordered)
{
    uint64_t key = valhall_key_of(x), other = valhall_key_of(y);
    bool is_alone = !is_ordered && (key == other || is_in_table(x) || is_in_table(y));
    if (x.kind == SCALAR_CONSTANT && x.value >= 256)
        return is_alone || is_ordered ? x : (valhall_operand){0};
    for (unsigned i = 0; i < shader->manifest->uniforms.count; i += 1 + is_ordered) {
        if (shader->placed[i] == key && (is_alone || shader->placed[i ^ 1] == other)) {
            valhall_operand found = valhall_constant(VALHALL_UNIFORM, i);
            found.flags = x.flags;
            return found;
        }
    }
    return (valhall_operand){0};
}

static valhall_operand copy_source(const valhall_program *p, valhall_operand x)
{
    return x.kind == SCALAR_CONSTANT ? place_beside(p->shader, x, x, false) : x;
}

static void copy_to_register(fixer *f, valhall_operand *x)
{
    scalar_shader *core = &f->p->core;
    copy *c = recent_copy(f, *x);
    if (!c) {
        c = &f->recent[f->next++ % RECENT_COPIES];
        *c = (copy){valhall_key_of(*x), valhall_copy(core, copy_source(f->p, *x), false).value, 0};
    }
    c->last_use = core->cursor->nodes.count;
    *x = (valhall_operand){c->value, SCALAR_VALUE, x->flags, 1};
}

/* Places the two words that save the most copies, and returns a mask of the sources that stay. */
static unsigned keep_best(fixer *f, const scalar_node *node, const valhall_claims *claims)
{
    valhall_operand best[2] = {0}, places[2] = {0};
    unsigned best_gain = 0, kept = 0;
    for (unsigned i = 0; i < claims->count; i++) {
        for (unsigned j = i; j < claims->count; j++) {
            valhall_operand x = *claims->words[i], y = *claims->words[j];
            unsigned gain = recent_copy(f, x) ? 1 : 3;
            gain += valhall_key_of(x) == valhall_key_of(y) ? 0 : recent_copy(f, y) ? 1 : 3;
            valhall_operand here =
                gain > best_gain ? place_beside(f->p->shader, x, y, false) : (valhall_operand){0};
            valhall_operand there = here.kind ? place_beside(f->p->shader, y, x, false) : here;
            if (there.kind) {
                best_gain = gain;
                best[0] = x, best[1] = y, places[0] = here, places[1] = there;
            }
        }
    }
    for (unsigned i = 0; i < claims->count; i++) {
        valhall_operand *x = claims->words[i];
        unsigned which = valhall_key_of(*x) != valhall_key_of(best[0]);
        if (valhall_key_of(*x) == valhall_key_of(best[which])) {
            *x = (valhall_operand){places[which].value, SCALAR_CONSTANT, x->flags, 1};
            kept |= 1u << (x - node->srcs);
        }
    }
    return kept;
}

static void fix_node(fixer *f, scalar_node *node)
{
    f->p->core.loc = node->loc;
    if (node->is_copy) {
        node->srcs[0] = copy_source(f->p, node->srcs[0]);
        return;
    }
    valhall_claims claims = valhall_claims_of(node);
    valhall_operand *pair = claims.pair;
    valhall_operand slot =
        pair ? place_beside(f->p->shader, pair[0], pair[1], true) : (valhall_operand){0};
    unsigned kept = slot.kind ? 3u << (pair - node->srcs) : keep_best(f, node, &claims);
    for (unsigned i = 0; i < 2 && slot.kind; i++)
        pair[i] = scalar_lane(slot, i);
    for (unsigned i = 0; i < node->num_srcs; i++) {
        valhall_operand *x = &node->srcs[i];
        if (scalar_is_constant(*x) && !(kept >> i & 1) &&
            !(is_in_table(*x) && reads_table_freely(valhall_inst_of(node))))
            copy_to_register(f, x);
    }
}

void valhall_fix_operands(valhall_program *p)
{
    scalar_for_block(block, &p->core) {
        fixer f = {.p = p};
        scalar_nodes nodes = scalar_take_nodes(&p->core, block);
        scalar_for_node(node, nodes) {
            fix_node(&f, node);
            scalar_append(&p->core, node);
        }
        if (block->exit) {
            fix_node(&f, block->exit);
            continue;
        }
        scalar_for_node(phi, block->succ[0]->phis) {
            valhall_operand *x = &phi->srcs[block->pred_index];
            if (scalar_is_constant(*x))
                *x = valhall_copy(&p->core, copy_source(p, *x), false);
        }
    }
}
