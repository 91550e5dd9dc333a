/* fold-conversions: most 32-bit instructions can widen a half or a byte as they read it, and FADD
 * and FMA can narrow their result (kraid/dst_mod_prop.rs in Mesa). */
#include "util/half.h"
#include "valhall/machine.h"

/* The sign flags of `outer`, applied to `inner`. */
static valhall_operand through(valhall_operand outer, valhall_operand inner)
{
    inner.flags =
        outer.flags & VALHALL_ABS ? (inner.flags & ~VALHALL_NEG) | VALHALL_ABS : inner.flags;
    inner.flags ^= outer.flags & VALHALL_NEG;
    return inner;
}

/* A lone 16-bit sum can as well be one of 32 bits that narrows its result. It then skips the
 * narrowings of its operands that only RelaxedPrecision asked for. */
static void fold_operands(valhall_program *p, scalar_node *node)
{
    valhall_record *record = valhall_record_of(node);
    scalar_for_src(src, node) {
        const scalar_node *def = valhall_def(p, *src, VALHALL_V2F32_TO_V2F16);
        if (def && !valhall_record_of(def)->must_round && !valhall_inst_of(def)->fields &&
            !valhall_record_of(def)->is_paired && opt_permit(p->core.opt, OPT_FOLD_CONVERSIONS)) {
            *src = through(*src, def->srcs[0]);
            record->inst.type = VALHALL_32;
            record->inst.half = VALHALL_LOW_HALF;
        }
    }
    scalar_for_src(src, node) {
        if (record->inst.half && src->kind == SCALAR_IMMEDIATE && valhall_swizzle_of(*src))
            *src = through(*src, valhall_immediate(util_half_to_single((uint16_t)src->value)));
    }
}

static void fold_float(valhall_program *p, scalar_node *node, unsigned source)
{
    valhall_inst *inst = valhall_inst_of(node);
    valhall_operand *src = &node->srcs[source];
    const scalar_node *def = valhall_def(p, *src, VALHALL_F16_TO_F32);
    if (!def)
        return;
    valhall_operand half = through(*src, def->srcs[0]);
    bool truncates = inst->op == VALHALL_F32_TO_S32 || inst->op == VALHALL_F32_TO_U32;
    if ((!truncates && valhall_opcodes[inst->op].sources[source] != 'f') ||
        half.kind == SCALAR_IMMEDIATE || !opt_permit(p->core.opt, OPT_FOLD_CONVERSIONS))
        return;
    if (truncates)
        inst->op = inst->op == VALHALL_F32_TO_S32 ? VALHALL_F16_TO_S32 : VALHALL_F16_TO_U32;
    *src = half;
}

/* Whether the type's sign matters only to the widening, and the other source has none. */
static bool can_change_sign(const scalar_node *node, unsigned source)
{
    const valhall_inst *inst = valhall_inst_of(node);
    unsigned relation = valhall_get(inst, VALHALL_FIELD_CONDITION);
    bool compares = inst->op == VALHALL_ICMP_OR || inst->op == VALHALL_ICMP_AND;
    bool ignores =
        compares ? relation == VALHALL_EQ || relation == VALHALL_NE
                 : inst->op == VALHALL_IADD || inst->op == VALHALL_ISUB || inst->op == VALHALL_IMUL;
    return ignores && !node->srcs[!source].flags;
}

static void fold_integer(valhall_program *p, scalar_node *node, unsigned source)
{
    valhall_inst *inst = valhall_inst_of(node), folded = *inst;
    const scalar_node *def = scalar_def_of(&p->core, node->srcs[source]);
    unsigned op = valhall_inst_of(def)->op;
    bool is_signed = op == VALHALL_S8_TO_S32 || op == VALHALL_S16_TO_S32;
    if ((!is_signed && op != VALHALL_U8_TO_U32 && op != VALHALL_U16_TO_U32) ||
        def->srcs[0].kind == SCALAR_IMMEDIATE)
        return;
    folded.type = is_signed ? VALHALL_SIGNED : 0;
    bool fits = folded.type == inst->type || can_change_sign(node, source);
    if (inst->op == VALHALL_S32_TO_F32 || inst->op == VALHALL_U32_TO_F32) {
        folded = (valhall_inst){.op = (uint8_t)(op + 1)}; /* the same source, to a float */
        fits = !is_signed || inst->op == VALHALL_S32_TO_F32;
    }
    bool shifts_sign = inst->op >= VALHALL_ARSHIFT_AND && inst->op <= VALHALL_ARSHIFT_XOR;
    if (fits && !shifts_sign && opt_permit(p->core.opt, OPT_FOLD_CONVERSIONS)) {
        *inst = folded;
        node->srcs[source] = def->srcs[0];
    }
}

/* The narrowing does the work of its source, which then has no use. */
static void fold_result(valhall_program *p, scalar_node *node)
{
    valhall_operand x = node->srcs[0];
    const scalar_node *def = valhall_def(p, x, VALHALL_FMA);
    def = def ? def : valhall_def(p, x, VALHALL_FADD);
    if (!def || x.flags || valhall_key_of(x) != valhall_key_of(node->srcs[1]) ||
        valhall_inst_of(def)->type != VALHALL_32 || valhall_inst_of(def)->half ||
        scalar_value_of(&p->core, x.value)->uses > 2 || def->block != node->block ||
        valhall_record_of(node)->is_exact || !opt_permit(p->core.opt, OPT_FOLD_CONVERSIONS))
        return;
    valhall_inst *inst = valhall_inst_of(node);
    inst->op = valhall_inst_of(def)->op;
    inst->fields |= valhall_inst_of(def)->fields;
    inst->half = VALHALL_LOW_HALF;
    node->srcs = def->srcs;
    node->num_srcs = def->num_srcs;
}

void valhall_fold_conversions(valhall_program *p)
{
    scalar_for_block(block, &p->core) {
        scalar_for_node(node, block->nodes) {
            const valhall_inst *inst = valhall_inst_of(node);
            if (inst->type == VALHALL_16 && (inst->op == VALHALL_FADD || inst->op == VALHALL_FMA) &&
                !valhall_record_of(node)->is_paired)
                fold_operands(p, node);
            if (valhall_is_message(inst->op) || inst->type % 4 != VALHALL_32)
                continue;
            for (unsigned i = 0; i < node->num_srcs; i++) {
                if (node->srcs[i].kind != SCALAR_VALUE || valhall_swizzle_of(node->srcs[i]))
                    continue;
                (valhall_opcodes[inst->op].sources[i] == 'w' ? fold_integer : fold_float)(p, node,
                                                                                          i);
            }
            if (inst->op == VALHALL_V2F32_TO_V2F16 && !valhall_record_of(node)->is_paired)
                fold_result(p, node);
        }
    }
}
