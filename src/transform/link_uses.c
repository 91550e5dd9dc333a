/* Follows the pointers into a stage's inputs or outputs, and finds which scalars are read. A lane
 * of a loaded vector counts only if some use wants it, so the code is also walked backward. */
#include "transform/link_interface.h"

#define ALL_LANES UINT16_MAX
#define MAX_VERTICES_AT_ONCE 32

typedef struct finder {
    link_interface *in;
    ir_module *m;
    UTIL_VEC(ir_inst *) code;
    uint16_t *wanted; /* by ref: a bit for each lane */
} finder;

static link_variable *variable_of(const finder *f, const link_pointer *pointer)
{
    return &f->in->variables.data[pointer->variable - f->in->variables.data];
}

static void mark_read(const finder *f, link_variable *variable, uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        f->in->scalars.data[first + i].is_read = variable->is_read = true;
}

/* For a use that may do anything with the variable. */
static void give_up_on(const finder *f, link_variable *variable)
{
    variable->is_rigid = true;
    mark_read(f, variable, variable->first, variable->size);
}

static void follow_chain(const finder *f, const ir_inst *chain, link_pointer pointer)
{
    const ir_type *type = ir_arg(f->m, chain, 0)->type->element;
    for (unsigned i = 1; i < chain->num_args && pointer.first != LINK_NONE; i++) {
        uint64_t index = 0;
        if (pointer.variable->vertices && !pointer.vertex) {
            pointer.vertex = ir_arg(f->m, chain, i);
        } else if (ir_const_scalar(ir_arg(f->m, chain, i), &index) && index < type->count) {
            pointer.first += link_offset_of(f->m, type, (uint32_t)index);
        } else {
            pointer.first = LINK_NONE;
            variable_of(f, &pointer)->is_rigid = true;
            break;
        }
        type = ir_member_type(f->m, type, (uint32_t)index);
    }
    f->in->pointers[chain->ref] = pointer;
}

static bool is_plain_access(const ir_module *m, const ir_inst *inst)
{
    uint32_t hints = SPV_MemoryAccess_Aligned | SPV_MemoryAccess_Nontemporal;
    if (inst->op == OP_Store ? ir_forbids(m, ir_arg(m, inst, 1)) & SPV_FORBIDS_PROMOTION
                             : inst->op != OP_Load)
        return false;
    return !(inst->flags & IR_VOLATILE) && !(inst->num_lits && (ir_lits(inst)[0] & ~hints));
}

static bool has_known_extent(const link_pointer *pointer)
{
    uint32_t vertices = pointer->variable->inst->type->element->count;
    return !pointer->variable->vertices || pointer->vertex ||
           (vertices && vertices <= MAX_VERTICES_AT_ONCE);
}

static void follow(void *user, ir_inst *inst)
{
    finder *f = user;
    UTIL_PUSH(f->m->scratch, f->code, inst);
    const link_pointer *base =
        ir_is_access_chain(inst) ? link_pointer_of(f->in, ir_arg(f->m, inst, 0)) : NULL;
    if (base)
        follow_chain(f, inst, *base);
}

static void judge_pointer_uses(const finder *f, const ir_inst *inst)
{
    for (unsigned i = 0; i < inst->num_args && !spv_is(inst->op, SPV_DEBUG); i++) {
        const link_pointer *pointer = link_pointer_of(f->in, ir_arg(f->m, inst, i));
        if (!pointer || (i == 0 && ir_is_access_chain(inst)))
            continue;
        if (i > 0 || !is_plain_access(f->m, inst) || !has_known_extent(pointer))
            give_up_on(f, variable_of(f, pointer));
    }
}

static void want(const finder *f, const ir_inst *inst, unsigned arg, unsigned lanes)
{
    f->wanted[ir_arg(f->m, inst, arg)->ref] |= (uint16_t)lanes;
}

static unsigned lanes_of_arg(const finder *f, const ir_inst *inst, unsigned arg)
{
    const ir_inst *value = ir_arg(f->m, inst, arg);
    return ir_is_value(value) ? value->type->lanes : 0;
}

/* False unless the instruction only moves the lanes of vectors. */
static bool want_moved_lanes(const finder *f, const ir_inst *inst, unsigned lanes)
{
    const uint32_t *lits = ir_lits(inst);
    switch (inst->op) {
    case OP_CompositeExtract:
        if (inst->num_lits != 1 || lits[0] >= lanes_of_arg(f, inst, 0))
            return false;
        want(f, inst, 0, (lanes & 1) << lits[0]);
        return true;
    case OP_CompositeInsert:
        if (inst->num_lits != 1 || lits[0] >= inst->type->lanes)
            return false;
        want(f, inst, 0, lanes >> lits[0] & 1);
        want(f, inst, 1, lanes & ~(1u << lits[0]));
        return true;
    case OP_CompositeConstruct:
        for (unsigned i = 0; i < inst->num_args; lanes >>= lanes_of_arg(f, inst, i++))
            want(f, inst, i, lanes);
        return true;
    case OP_VectorShuffle: {
        unsigned left = lanes_of_arg(f, inst, 0), right = lanes_of_arg(f, inst, 1);
        for (unsigned i = 0; i < inst->num_lits; i++) {
            if ((lanes >> i & 1) && lits[i] < left + right)
                want(f, inst, lits[i] >= left, 1u << (lits[i] >= left ? lits[i] - left : lits[i]));
        }
        return left && right;
    }
    default: return false;
    }
}

/* A lane that nobody wants may become undefined, which a division must not meet. */
static void want_operands(const finder *f, const ir_inst *inst)
{
    unsigned count = inst->type ? inst->type->lanes : 0, lanes = f->wanted[inst->ref];
    if (spv_is(inst->op, SPV_DEBUG) || (count && want_moved_lanes(f, inst, lanes)))
        return;
    bool is_lanewise = count > 1 && spv_is(inst->op, SPV_SPECULATABLE) &&
                       (spv_is(inst->op, SPV_LANEWISE) || inst->op == OP_VectorTimesScalar ||
                        inst->op == OP_CopyObject);
    for (unsigned i = 0; i < inst->num_args; i++)
        want(f, inst, i, is_lanewise && lanes_of_arg(f, inst, i) == count ? lanes : ALL_LANES);
}

static void note_load(const finder *f, const ir_inst *load, const link_pointer *pointer)
{
    link_variable *variable = variable_of(f, pointer);
    if (pointer->first == LINK_NONE || (variable->vertices && !pointer->vertex))
        mark_read(f, variable, variable->first, variable->size);
    else if (!load->type->lanes || variable->is_rigid)
        mark_read(f, variable, pointer->first, link_size_of(f->m, load->type));
    else
        for (unsigned lane = 0; lane < load->type->lanes; lane++)
            mark_read(f, variable, pointer->first + lane, f->wanted[load->ref] >> lane & 1);
}

void link_find_uses(link_interface *in)
{
    ir_module *m = in->m;
    util_arena_mark mark = util_arena_save(m->scratch);
    finder f = {.in = in, .m = m, .wanted = UTIL_NEW(m->scratch, uint16_t, m->ref_bound)};
    in->num_refs = m->ref_bound;
    in->pointers = UTIL_NEW(m->arena, link_pointer, m->ref_bound);
    for (uint32_t i = 0; i < in->variables.count; i++) {
        const link_variable *variable = &in->variables.data[i];
        in->pointers[variable->inst->ref] = (link_pointer){variable, NULL, variable->first};
    }
    ir_for_func(func, m)
        ir_visit_func(func, follow, &f);
    ir_for_list(global, m->globals)
        judge_pointer_uses(&f, global);
    for (uint32_t i = 0; i < f.code.count; i++) {
        judge_pointer_uses(&f, f.code.data[i]);
        if (f.code.data[i]->op == OP_Phi) /* the one use that may come before its value */
            want_operands(&f, f.code.data[i]);
    }
    for (uint32_t i = f.code.count; i-- > 0;) {
        const ir_inst *inst = f.code.data[i];
        want_operands(&f, inst);
        if (inst->op == OP_Load && link_pointer_of(in, ir_arg(m, inst, 0)))
            note_load(&f, inst, link_pointer_of(in, ir_arg(m, inst, 0)));
    }
    util_arena_rewind(m->scratch, mark);
}
