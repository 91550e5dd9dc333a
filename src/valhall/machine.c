/* Building the machine IR. */
#include "valhall/machine.h"

bool valhall_takes_operand(const valhall_inst *inst, unsigned source, valhall_operand x)
{
    valhall_src src = {valhall_swizzle_of(x), .neg = x.flags & VALHALL_NEG,
                       .abs = x.flags & VALHALL_ABS};
    return valhall_takes(inst->op, inst->type, source, src);
}

bool valhall_needs_helpers(const valhall_inst *inst)
{
    unsigned lod = valhall_get(inst, VALHALL_FIELD_LOD);
    switch (inst->op) {
    case VALHALL_TEX_SINGLE: return lod == VALHALL_LOD_COMPUTED || lod == VALHALL_LOD_BIAS;
    case VALHALL_TEX_GRADIENT: return !valhall_get(inst, VALHALL_FIELD_DERIVATIVES);
    default: return inst->op == VALHALL_CLPER || inst->op == VALHALL_WMASK;
    }
}

/* Adding a negative zero changes no float. */
static valhall_operand without_sign_flags(valhall_program *p, valhall_operand x)
{
    if (!(x.flags & VALHALL_SIGN_FLAGS))
        return x;
    if (!valhall_swizzle_of(x))
        return OP(p, FADD, x, valhall_immediate(0x80000000));
    return ALU(p, FADD, VALHALL_16, 0, x, valhall_swizzled(valhall_immediate(0x8000), VALHALL_H0));
}

valhall_operand valhall_plain(valhall_program *p, valhall_operand x)
{
    x = x.kind == SCALAR_NONE ? valhall_bare(x) : without_sign_flags(p, x);
    return valhall_swizzle_of(x) == VALHALL_H1 ? OP(p, U16_TO_U32, x) : valhall_bare(x);
}

static valhall_operand fit_source(valhall_program *p, const valhall_inst *inst, unsigned source,
                                  valhall_operand x)
{
    if (x.kind == SCALAR_NONE)
        return valhall_immediate(0);
    if (!x.flags)
        return x;
    /* The sign flags of an operand are a float's, never an inversion. */
    if (valhall_opcodes[inst->op].sources[source] == '~')
        return valhall_plain(p, x);
    if (!valhall_takes_operand(inst, source, x))
        x = without_sign_flags(p, x);
    return valhall_takes_operand(inst, source, x) ? x : valhall_plain(p, x);
}

/* Returns how many there are. */
static unsigned fit_sources(valhall_program *p, const valhall_inst *inst,
                            const valhall_operand *srcs, valhall_operand *fitted)
{
    unsigned count = 0;
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        fitted[count] = fit_source(p, inst, i, srcs[count]);
        if (valhall_operands_of(inst, i) == 2 && ++count)
            fitted[count] = valhall_plain(p, srcs[count]);
        count++;
    }
    for (unsigned i = 0; i < inst->staging_count; i++, count++)
        fitted[count] = valhall_plain(p, srcs[count]);
    return count;
}

static scalar_node *new_node(valhall_program *p, valhall_inst inst, const valhall_operand *srcs,
                             unsigned count)
{
    scalar_node *node = scalar_new_node(&p->core, count, srcs);
    *valhall_inst_of(node) = inst;
    node->reads = valhall_needs_helpers(&inst) ? VALHALL_PRESENCE : 0;
    return node;
}

scalar_node *valhall_node(valhall_program *p, valhall_inst inst, const valhall_operand *srcs)
{
    valhall_operand fitted[12];
    return new_node(p, inst, fitted, fit_sources(p, &inst, srcs, fitted));
}

static bool is_equal(const scalar_node *node, const valhall_inst *inst, const valhall_operand *srcs)
{
    const valhall_inst *own = valhall_inst_of(node);
    bool equal = own->op == inst->op && own->type == inst->type && own->fields == inst->fields;
    for (unsigned i = 0; equal && i < node->num_srcs; i++)
        equal = valhall_key_of(node->srcs[i]) == valhall_key_of(srcs[i]) &&
                node->srcs[i].flags == srcs[i].flags;
    return equal;
}

valhall_operand valhall_alu(valhall_program *p, unsigned op, unsigned type, uint64_t fields,
                            const valhall_operand *srcs)
{
    valhall_inst inst = {.fields = fields, .op = (uint8_t)op, .type = (uint8_t)type};
    valhall_operand fitted[4];
    unsigned count = fit_sources(p, &inst, srcs, fitted);
    uint64_t hash = util_hash(op, (uint32_t)(fields >> 8));
    for (unsigned i = 0; i < count; i++)
        hash = util_hash(hash, fitted[i].value + fitted[i].flags);
    scalar_node **known = &p->recent[(hash >> 32) % VALHALL_RECENT_NODES];
    if (!*known || (*known)->block != p->core.cursor || !is_equal(*known, &inst, fitted)) {
        *known = scalar_append(&p->core, new_node(p, inst, fitted, count));
        scalar_define(&p->core, *known, type % 4 == VALHALL_64 ? 2 : 1, false);
    }
    return valhall_swizzled(scalar_lane((*known)->dst, 0), type % 4 == VALHALL_16 ? VALHALL_H0 : 0);
}

valhall_operand valhall_copy(scalar_shader *core, valhall_operand source, bool is_typed)
{
    (void)is_typed;
    scalar_node *node = scalar_append(core, scalar_new_node(core, 1, &source));
    valhall_inst_of(node)->op = VALHALL_MOV;
    node->srcs[0].flags = 0;
    node->is_copy = true;
    valhall_operand result = scalar_define(core, node, 1, false);
    result.flags = source.flags;
    return result;
}
