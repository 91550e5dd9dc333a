/* SPIRV-Cross writes an expression where it is used, and not where it is defined. It means to make
 * a variable instead if something that the expression reads changes in between, but it loses track
 * (spirv_glsl.cpp):
 *
 * - of what is read through an index or a call's argument, and of buffers behind an address;
 * - of writes that come later in the text but earlier in time, as in a loop;
 * - of a vector that it changes in place inside a loop, but defined outside.
 *
 * It also assigns a loop's phis one after another, so they are among the things that change.
 * Another order of the phis mends most loops. All else is pinned where it is defined, by a copy.
 *
 * One walk in block order works out what each value would read if it were delayed. */
#include "opt/alias.h"
#include "opt/translators.h"

/* A set of places in memory has a bit for all buffers, and others that variables take in turn. */
#define PLACES 32
#define BUFFERS 1u
#define FIRST_LOCAL 16
#define NOT_LOCAL ((1u << FIRST_LOCAL) - 1)

/* A value's `mark` is its index among these, which many share. The first is for no reads. */
typedef struct reads {
    uint64_t phis, lost_phis; /* of the innermost loop, by their position modulo 64 */
    uint32_t places, lost_places;
    uint32_t bare_places; /* read with no arithmetic, which even a loop does not make it save */
    uint32_t since;       /* the time of the oldest read of a lost place */
} reads;

typedef struct pinner {
    opt_context *opt;
    ir_module *m;
    UTIL_VEC(reads) reads;
    uint32_t written; /* anywhere in the function: no other place is worth watching */
    uint32_t time, written_at[PLACES];
    unsigned num_locals, num_globals;
    bool is_watching; /* some value so far may go stale on its way to a use */
    bool changed;
} pinner;

/* A variable's `mark` is its place. */
static uint32_t place_of(pinner *p, ir_inst *pointer)
{
    opt_space space = opt_space_of(p->m, pointer);
    if (space == OPT_SPACE_READ_ONLY || space == OPT_SPACE_BUFFER)
        return space == OPT_SPACE_BUFFER ? BUFFERS : 0;
    ir_inst *root = opt_root(p->m, pointer);
    if (root->op != OP_Variable)
        return UINT32_MAX;
    if (!root->mark && root->block)
        root->mark = 1u << (FIRST_LOCAL + p->num_locals++ % (PLACES - FIRST_LOCAL));
    else if (!root->mark)
        root->mark = opt_root_is_distinct(p->m, root) ? 2u << p->num_globals++ % (FIRST_LOCAL - 1)
                                                      : NOT_LOCAL;
    return root->mark;
}

static bool is_pointer(const ir_inst *value)
{
    return ir_is_value(value) && value->type->op == OP_TypePointer;
}

static uint32_t places_in_reach(pinner *p, const ir_inst *inst)
{
    uint32_t places = NOT_LOCAL;
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (is_pointer(ir_arg(p->m, inst, i)))
            places |= place_of(p, ir_arg(p->m, inst, i));
    }
    return places;
}

static uint32_t places_changed(pinner *p, const ir_inst *inst)
{
    ir_inst *pointer = inst->op == OP_Store ? ir_arg(p->m, inst, 0) : NULL;
    return pointer && is_pointer(pointer) ? place_of(p, pointer) : places_in_reach(p, inst);
}

static inline uint32_t places_written(pinner *p, const ir_inst *inst)
{
    bool writes = ir_has_effect(inst) && inst->op != OP_Load && !spv_is(inst->op, SPV_DEBUG);
    return writes ? places_changed(p, inst) : 0;
}

static ir_block *outer_loop(const ir_block *header)
{
    return header->construct ? header->construct->loop : NULL;
}

/* A loop header's `mark` is the places that the loop writes. */
static void find_writes(pinner *p, const ir_func *func)
{
    ir_for_block(block, func)
        block->mark = 0;
    for (uint32_t i = func->blocks.count; i-- > 0;) {
        ir_block *block = func->blocks.data[i];
        uint32_t written = 0;
        ir_for_inst(inst, block)
            written |= places_written(p, inst);
        p->written |= written;
        if (block->loop)
            block->loop->mark |= written;
        if (block == block->loop && outer_loop(block))
            outer_loop(block)->mark |= block->mark;
    }
}

static inline bool has_reads(const ir_inst *value)
{
    return value->block && value->mark && value->op != OP_Variable && value->op != OP_Function &&
           value->op != OP_Label;
}

static inline void set_reads(pinner *p, ir_inst *value, const reads *r)
{
    value->mark = r->phis || r->places ? p->reads.count : 0;
    if (value->mark)
        UTIL_PUSH(p->m->scratch, p->reads, *r);
}

/* The value to use instead. A pointer or a handle cannot be saved, so its operands are. */
static ir_inst *pin(pinner *p, ir_inst *value, unsigned depth)
{
    if (!has_reads(value) || value->op == OP_Phi || depth > OPT_MAX_PATH)
        return value;
    if (is_pointer(value) || value->type->has_handle) {
        for (unsigned i = 0; i < value->num_args; i++)
            ir_set_arg(value, i, pin(p, ir_arg(p->m, value, i), depth + 1));
        value->mark = 0;
        return value;
    }
    ir_inst *next = value->next;
    if (next && next->op == OP_CopyObject && ir_arg(p->m, next, 0) == value)
        return next;
    if (!opt_permit(p->opt, OPT_TRANSLATORS))
        return value;
    ir_inst *copy = opt_make_copy(p->m, value);
    copy->mark = 0;
    opt_link_at(value->block, &value->next, copy);
    p->changed = true;
    return copy;
}

static inline bool is_stale(const pinner *p, const ir_inst *value, const ir_block *used)
{
    const reads *r = &p->reads.data[value->mark];
    for (uint32_t lost = r->lost_places; lost; lost &= lost - 1) {
        if (p->written_at[util_trailing_zeros32(lost)] > r->since)
            return true;
    }
    const ir_block *defined = value->block;
    if (defined == used)
        return false;
    bool is_header = defined->loop == defined;
    /* A phi that seems unused behind its loop is declared in the `for`. */
    if (is_header && r->lost_phis && used->index >= ir_merge_block(p->m, defined)->index)
        return true;
    if (!r->places)
        return false;
    /* A `for` has its continue block in the text before its body. */
    if (is_header && used->in_continue && (defined->mark & r->places))
        return true;
    const ir_block *entered = NULL;
    for (const ir_block *loop = used->loop; loop && loop->index > defined->index;
         loop = outer_loop(loop))
        entered = loop;
    return entered && (entered->mark & (is_header ? r->places : r->bare_places));
}

static inline ir_inst *use(pinner *p, ir_inst *inst, unsigned arg, const ir_block *block)
{
    ir_inst *value = ir_arg(p->m, inst, arg);
    if (has_reads(value) && is_stale(p, value, block)) {
        value = pin(p, value, 0);
        ir_set_arg(inst, arg, value);
    }
    return value;
}

static inline bool keeps_track(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case OP_FunctionCall:
    case OP_Transpose:
    case OP_ArrayLength:
    case OP_Image:
    case OP_ImageQuerySizeLod:
    case OP_GlslAsinh:
    case OP_GlslAcosh:
    case OP_GlslAtanh: return false;
    case OP_Bitcast: return inst->type->lanes == ir_arg(m, inst, 0)->type->lanes;
    default: return !is_pointer(inst) && !inst->type->has_handle;
    }
}

static inline bool is_bare(const ir_inst *inst)
{
    return inst->op == OP_Load || inst->op == OP_CompositeExtract || inst->op == OP_VectorShuffle ||
           is_pointer(inst) || inst->type->has_handle;
}

static inline bool is_always_saved(const ir_inst *inst)
{
    return !inst->type || inst->type->op == OP_TypeVoid || inst->op == OP_CompositeInsert ||
           inst->op == OP_VectorInsertDynamic || (inst->op == OP_CopyObject && !is_bare(inst)) ||
           (inst->op >= OP_AtomicLoad && inst->op <= OP_AtomicXor);
}

static inline void add_phi_reads(const pinner *p, reads *r, const ir_inst *value,
                                 const ir_block *loop)
{
    const ir_block *defined = value->block;
    if (!loop || !defined || value->op == OP_Function)
        return;
    if (defined->loop == loop && has_reads(value)) {
        r->phis |= p->reads.data[value->mark].phis;
        r->lost_phis |= p->reads.data[value->mark].lost_phis;
    } else if (defined->loop == defined && defined->index > loop->index && value->op != OP_Phi) {
        /* What an inner loop's header reads of this loop was not noted. */
        r->phis = r->lost_phis = UINT64_MAX;
    }
}

static reads use_operands(pinner *p, ir_inst *inst)
{
    reads r = {.since = p->time};
    for (unsigned i = 0; i < inst->num_args; i++) {
        if (!ir_arg(p->m, inst, i)->block)
            continue;
        const ir_inst *value = use(p, inst, i, inst->block);
        add_phi_reads(p, &r, value, inst->block->loop);
        if (!has_reads(value))
            continue;
        const reads *of_value = &p->reads.data[value->mark];
        r.places |= of_value->places;
        r.lost_places |= of_value->lost_places;
        r.bare_places |= of_value->bare_places;
    }
    return r;
}

static void add_own_reads(pinner *p, const ir_inst *inst, reads *r)
{
    if (inst->op == OP_Load && is_pointer(ir_arg(p->m, inst, 0))) {
        ir_inst *pointer = ir_arg(p->m, inst, 0);
        uint32_t place = place_of(p, pointer) & p->written;
        r->places |= place;
        r->bare_places |= place;
        if (pointer->type->storage == SPV_StorageClass_PhysicalStorageBuffer)
            r->lost_places |= place;
    } else if (inst->op == OP_ImageRead) {
        r->places |= BUFFERS & p->written;
    } else if (inst->op == OP_FunctionCall && !(inst->flags & IR_NO_READ)) {
        r->places |= places_in_reach(p, inst) & p->written;
    }
}

/* Most instructions are arithmetic that reads what its one operand with reads does, or nothing. */
static inline bool passes_reads_on(const pinner *p, ir_inst *inst)
{
    uint32_t mark = 0;
    for (unsigned i = 0, n = inst->num_args; i < n; i++) {
        const ir_inst *value = ir_arg(p->m, inst, i);
        const ir_block *defined = value->block;
        if (!defined)
            continue;
        if (defined->loop != inst->block->loop && defined->loop == defined && value->op != OP_Phi)
            return false;
        if (!value->mark || value->op == OP_Variable)
            continue;
        const reads *r = &p->reads.data[value->mark];
        if (defined->loop != inst->block->loop && !r->places && !r->lost_phis)
            continue; /* the phis of another loop */
        if ((mark && mark != value->mark) || r->lost_places || r->bare_places ||
            (r->places && defined != inst->block) || defined->loop != inst->block->loop)
            return false;
        mark = value->mark;
    }
    inst->mark = mark;
    return !mark || (!is_always_saved(inst) && keeps_track(p->m, inst));
}

static UTIL_NEVER_INLINE void visit(pinner *p, ir_inst *inst)
{
    reads r = use_operands(p, inst);
    p->time++;
    for (uint32_t written = places_written(p, inst); written; written &= written - 1)
        p->written_at[util_trailing_zeros32(written)] = p->time;
    inst->mark = 0;
    if (is_always_saved(inst))
        return;
    if ((r.phis || r.places) && !keeps_track(p->m, inst)) {
        r.lost_phis = r.phis;
        r.lost_places = r.places;
    }
    if (!is_bare(inst))
        r.bare_places = 0;
    add_own_reads(p, inst, &r);
    r.since = p->time; /* the operands were fresh until now */
    p->is_watching |= r.places || (r.lost_phis && inst->block->loop == inst->block);
    set_reads(p, inst, &r);
}

static bool is_changed_in_place(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != OP_CompositeInsert || !inst->block->loop)
        return false;
    const ir_inst *composite = ir_arg(m, inst, 1);
    return composite->block && composite->block->index < inst->block->loop->index &&
           composite->op != OP_Phi && composite->op != OP_FunctionParameter;
}

/* What the body hands to a continue target is always saved, but not what it hands to a later block
 * of the continue construct. */
static bool may_delay_to_back_edge(const ir_module *m, const ir_block *block)
{
    const ir_block *header = block->loop;
    if (!header || block == header)
        return header;
    const ir_block *latch = header->preds[header->num_preds - 1];
    return block == latch || latch != ir_continue_block(m, header);
}

static inline bool starts_watch(pinner *p, const ir_inst *inst)
{
    if (inst->op == OP_Load)
        return is_pointer(ir_arg(p->m, inst, 0)) &&
               (place_of(p, ir_arg(p->m, inst, 0)) & p->written);
    return inst->op == OP_FunctionCall || inst->op == OP_ImageRead ||
           inst->op == OP_CompositeInsert;
}

static void visit_body(pinner *p, ir_block *block)
{
    bool reaches_phis = may_delay_to_back_edge(p->m, block);
    for (ir_inst **link = &block->body.first, *inst; (inst = *link); link = &inst->next) {
        inst->mark = 0;
        if ((!p->is_watching && !reaches_phis && !starts_watch(p, inst)) ||
            spv_is(inst->op, SPV_DEBUG))
            continue;
        if (is_changed_in_place(p->m, inst) && opt_permit(p->opt, OPT_TRANSLATORS)) {
            ir_inst *copy = opt_make_copy(p->m, ir_arg(p->m, inst, 1));
            copy->loc = inst->loc;
            ir_set_arg(inst, 1, copy);
            opt_link_at(block, link, copy);
            p->changed = true;
            inst = copy;
        }
        if (!spv_is(inst->op, SPV_PURE) || !passes_reads_on(p, inst))
            visit(p, inst);
    }
}

static void visit_phis(pinner *p, const ir_block *block)
{
    unsigned position = 0;
    ir_for_phi(phi, block) {
        for (uint32_t i = 0;
             p->is_watching && i < block->num_preds && block->preds[i]->index < block->index; i++)
            use(p, phi, 2 * i, block->preds[i]);
        set_reads(p, phi, &(reads){.phis = (uint64_t)(block->loop == block) << position++ % 64});
    }
}

static uint64_t lost_in_next_value(const pinner *p, const ir_inst *phi)
{
    reads r = {0};
    add_phi_reads(p, &r, ir_arg(p->m, phi, phi->num_args - 2u), phi->block);
    return r.lost_phis;
}

static bool assigns_too_early(const pinner *p, const ir_block *header)
{
    uint64_t assigned = 0;
    ir_for_phi(phi, header) {
        if (lost_in_next_value(p, phi) & assigned)
            return true;
        assigned |= p->reads.data[phi->mark].phis;
    }
    return false;
}

/* A phi whose reads are all tracked is safe anywhere, so such phis go last. */
static void order_phis(pinner *p, ir_block *header)
{
    ir_list safe = {0};
    uint64_t assigned = 0;
    for (ir_inst *phi = ir_list_take(&header->phis), *next; phi; phi = next) {
        next = phi->next;
        uint64_t lost = lost_in_next_value(p, phi);
        ir_inst *value = ir_arg(p->m, phi, phi->num_args - 2u);
        if (lost & assigned) {
            if (!value->mark) /* of an inner loop's header */
                set_reads(p, value, &(reads){.phis = lost});
            ir_set_arg(phi, phi->num_args - 2u, pin(p, value, 0));
        }
        bool is_safe = !lost || (lost & assigned);
        assigned |= is_safe ? 0 : p->reads.data[phi->mark].phis;
        ir_list_append(is_safe ? &safe : &header->phis, phi);
    }
    for (ir_inst *phi = safe.first, *next; phi; phi = next) {
        next = phi->next;
        ir_list_append(&header->phis, phi);
    }
    p->changed = true;
}

static void visit_back_edge(pinner *p, const ir_block *latch, ir_block *header)
{
    ir_for_phi(phi, header)
        use(p, phi, phi->num_args - 2u, latch);
    if (assigns_too_early(p, header) && opt_permit(p->opt, OPT_TRANSLATORS))
        order_phis(p, header);
}

bool opt_pin_delayed_reads(opt_context *opt, ir_func *func)
{
    pinner p = {.opt = opt, .m = opt->m};
    UTIL_RESERVE(p.m->scratch, p.reads, func->size);
    UTIL_PUSH(p.m->scratch, p.reads, (reads){0});
    ir_for_list(param, func->params)
        param->mark = 0;
    ir_for_list(local, func->locals)
        local->mark = 0;
    find_writes(&p, func);
    ir_for_block(block, func) {
        visit_phis(&p, block);
        visit_body(&p, block);
        if (block->exit->num_args)
            use(&p, block->exit, 0, block);
        ir_block *header = block->loop;
        if (header && header->preds[header->num_preds - 1] == block)
            visit_back_edge(&p, block, header);
    }
    return p.changed;
}
