/* Decides where each variable lives. A survey of its accesses sends a local variable to SSA values
 * if its indices are constant or have few choices, to the constant table if every word only ever
 * has one constant value, and otherwise to scratch memory. */
#include "lower/intervals.h"
#include "lower/translate.h"

/* Each block that writes a slot copies them all, and each edge may bring an operand for each. So
 * their number is bounded, and the more blocks there are, the lower. */
#define MAX_SLOTS 1024
#define MIN_SLOTS 16
#define MAX_SLOTS_TIMES_BLOCKS (1u << 17)
/* A table this small is cheaper as selects than as a load. */
#define SMALL_TABLE_CHOICES 4

/* What a pointer into a local variable is known to be before translation. */
typedef struct surveyed {
    lower_variable *variable;
    uint32_t first; /* word, if there is one choice */
    uint32_t choices;
    uint32_t first_use, last_use; /* of a variable, in steps of the survey */
} surveyed;

static uint32_t storage_of(const ir_inst *pointer)
{
    return pointer->type->storage;
}

static bool is_local(const ir_inst *pointer)
{
    uint32_t storage = storage_of(pointer);
    return pointer->type->op == OP_TypePointer &&
           (storage == SPV_StorageClass_Function || storage == SPV_StorageClass_Private ||
            storage == SPV_StorageClass_Output);
}

static lower_variable *record_of(lower_translator *t, const ir_inst *def)
{
    lower_variable **record = &t->values[def->ref].variable;
    if (!*record) {
        *record = UTIL_NEW(t->b->scratch, lower_variable, 1);
        **record = (lower_variable){.def = def, .resource = LOWER_NONE, .choices = 1};
        UTIL_PUSH(t->b->scratch, t->variables, *record);
    }
    return *record;
}

static surveyed find(lower_translator *t, const surveyed *known, const ir_inst *pointer)
{
    if (pointer->op == OP_Variable && is_local(pointer))
        return (surveyed){.variable = record_of(t, pointer), .choices = 1};
    return known[pointer->ref];
}

static surveyed follow_chain(lower_translator *t, surveyed place, const ir_inst *chain)
{
    const ir_type *type = ir_arg(t->m, chain, 0)->type->element;
    for (unsigned i = 1; i < chain->num_args; i++) {
        uint64_t index = 0;
        if (!ir_const_scalar(ir_arg(t->m, chain, i), &index) || index >= type->count)
            place.choices =
                (uint32_t)UTIL_MIN((uint64_t)place.choices * UTIL_MAX(type->count, 2), UINT32_MAX);
        else if (type->op == OP_TypeStruct)
            place.first += lower_shape_of(t, type)->member_words[index];
        else
            place.first += (uint32_t)index * lower_shape_of(t, type->element)->words;
        type = ir_member_type(t->m, type, (uint32_t)index);
    }
    place.variable->choices = UTIL_MAX(place.variable->choices, place.choices);
    return place;
}

/* `value` is NULL if it is not known. */
static void note_store(lower_translator *t, surveyed place, const ir_inst *value, uint32_t block)
{
    lower_variable *variable = place.variable;
    if (!variable->stores.count || UTIL_LAST(variable->stores) != block)
        UTIL_PUSH(t->b->scratch, variable->stores, block);
    variable->varies |= !value || !ir_is_const(value) || place.choices != 1;
    if (variable->varies)
        return;
    if (!variable->constants)
        variable->constants =
            UTIL_NEW(t->b->scratch, lower_src, lower_count_words(t, variable->def->type->element));
    const lower_src *words = lower_words(t, value);
    for (uint32_t i = 0; i < lower_count_words(t, value->type); i++) {
        lower_src *held = &variable->constants[place.first + i];
        variable->varies |=
            !lower_is_const(words[i]) || (held->def && !lower_same(*held, words[i]));
        *held = words[i];
    }
}

/* The argument through which the instruction writes, or NULL. */
static const ir_inst *written_pointer(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == OP_GlslModf || inst->op == OP_GlslFrexp)
        return ir_arg(m, inst, 1);
    bool writes = inst->op == OP_Store || inst->op == OP_CopyMemory || inst->op == OP_ImageWrite ||
                  (inst->op >= OP_AtomicStore && inst->op <= OP_AtomicXor);
    return writes ? ir_arg(m, inst, 0) : NULL;
}

static void survey_instruction(lower_translator *t, surveyed *known, const ir_inst *inst,
                               uint32_t block)
{
    for (unsigned i = 0; i < inst->num_args && i < 2; i++) {
        const ir_inst *arg = ir_arg(t->m, inst, i);
        if (arg->op == OP_Variable && (is_local(arg) || arg->num_args))
            record_of(t, arg);
    }
    if (inst->op == OP_DemoteToHelperInvocation)
        lower_survey_demotion(t, block);
    if (ir_is_access_chain(inst) || inst->op == OP_CopyObject) {
        surveyed base = find(t, known, ir_arg(t->m, inst, 0));
        if (base.variable)
            known[inst->ref] = follow_chain(t, base, inst);
        return;
    }
    /* It may acquire what another shader has written meanwhile. */
    if (inst->op == OP_AtomicLoad)
        t->writes_buffers |= storage_of(ir_arg(t->m, inst, 0)) != SPV_StorageClass_Workgroup;
    const ir_inst *pointer = written_pointer(t->m, inst);
    if (!pointer)
        return;
    surveyed place = find(t, known, pointer);
    if (place.variable)
        note_store(t, place, inst->op == OP_Store ? ir_arg(t->m, inst, 1) : NULL, block);
    else
        t->writes_buffers |= storage_of(pointer) != SPV_StorageClass_Workgroup;
}

static void note_uses(lower_translator *t, surveyed *known, const ir_inst *inst, uint32_t step)
{
    if (ir_is_access_chain(inst))
        return;
    for (unsigned i = 0; i < inst->num_args && i < 2; i++) {
        const lower_variable *variable = find(t, known, ir_arg(t->m, inst, i)).variable;
        if (!variable)
            continue;
        surveyed *uses = &known[variable->def->ref];
        uses->first_use = uses->first_use ? uses->first_use : step;
        uses->last_use = step;
    }
}

/* A value may last from one trip to the next, so all of a loop is one step. */
static void survey_instructions(lower_translator *t, surveyed *known)
{
    uint32_t step = 1;
    ir_for_block(block, t->func) {
        if (!block->reachable)
            continue;
        const lower_block *lowered = t->blocks[block->index];
        ir_for_inst(inst, block) {
            if (spv_is(inst->op, SPV_DEBUG))
                continue;
            survey_instruction(t, known, inst, lowered->index);
            note_uses(t, known, inst, step);
            step += !lowered->loop_depth;
        }
    }
}

static uint32_t reserve(lower_translator *t, uint32_t *total, uint32_t size, uint32_t align)
{
    uint32_t start = (*total + align - 1) / align * align;
    if ((uint64_t)start + size > INT32_MAX / 2)
        lower_refuse(t, "more than 1 GiB of variables");
    *total = start + size;
    return start;
}

static void place_in_table(lower_translator *t, lower_variable *variable, uint32_t words)
{
    lower_shader *shader = t->shader;
    variable->space = LOWER_CONSTANT;
    variable->start = 4 * shader->constants.count;
    for (uint32_t i = 0; i < (words + 3) / 4 * 4; i++) {
        bool is_set = i < words && variable->constants && variable->constants[i].def;
        UTIL_PUSH(t->b->arena, shader->constants,
                  is_set ? lower_const_lane(variable->constants[i], 0) : 0);
    }
}

/* Inlining leaves many copies of one table. `tables` is a hash table with room to spare, and the
 * variable's words are the last of the constants. */
static void share_table(lower_translator *t, lower_variable *variable, lower_variable **tables,
                        uint32_t room)
{
    const uint32_t *all = t->shader->constants.data, *words = all + variable->start / 4;
    uint32_t count = t->shader->constants.count - variable->start / 4;
    uint64_t hash = count;
    for (uint32_t i = 0; i < count; i++)
        hash = util_hash(hash, words[i]);
    uint32_t at = (uint32_t)(hash >> 32) % room;
    for (; tables[at]; at = (at + 1) % room) {
        const uint32_t *other = all + tables[at]->start / 4;
        if (other + count <= words && !memcmp(other, words, count * sizeof *words)) {
            t->shader->constants.count -= count;
            variable->start = tables[at]->start;
            return;
        }
    }
    tables[at] = variable;
}

static void place_local(lower_translator *t, lower_variable *variable)
{
    uint32_t words = lower_count_words(t, variable->def->type->element);
    uint32_t most =
        variable->varies ? UTIL_MAX(t->options->max_select_elements, 4) : SMALL_TABLE_CHOICES;
    uint32_t room = UTIL_MAX(MAX_SLOTS_TIMES_BLOCKS / t->shader->blocks.count, MIN_SLOTS);
    if (storage_of(variable->def) == SPV_StorageClass_Output ||
        (variable->choices <= most && t->slots.count + words <= UTIL_MIN(room, MAX_SLOTS))) {
        lower_add_slots(t, variable);
        return;
    }
    variable->home = LOWER_IN_MEMORY;
    if (variable->varies)
        variable->space = LOWER_SCRATCH;
    else
        place_in_table(t, variable, words);
}

/* Variables that are not in use at the same time, as those of two inlined calls, share memory. */
static void lay_out_scratch(lower_translator *t, const surveyed *known)
{
    UTIL_VEC(lower_interval) lives = {0};
    IR_FOR_EACH(lower_variable, variable, t->variables) {
        if (variable->home != LOWER_IN_MEMORY || variable->space != LOWER_SCRATCH)
            continue;
        const ir_inst *def = variable->def;
        uint32_t words = lower_count_words(t, def->type->element);
        lower_interval life = {.from = def->num_args ? 0 : known[def->ref].first_use,
                               .to = known[def->ref].last_use,
                               .size = (words + 3) / 4 * 16,
                               .owner = def->ref};
        UTIL_PUSH(t->b->scratch, lives, life);
    }
    uint64_t size = lower_place_intervals(t->b->scratch, lives.data, lives.count, 0);
    reserve(t, &t->shader->scratch_size, (uint32_t)UTIL_MIN(size, UINT32_MAX), 16);
    for (uint32_t i = 0; i < lives.count; i++)
        t->values[lives.data[i].owner].variable->start = (uint32_t)lives.data[i].start;
}

/* Blocks of shared memory with an explicit layout all start at 0. */
static void place_shared(lower_translator *t, lower_variable *variable)
{
    ir_type *type = variable->def->type->element;
    variable->space = LOWER_SHARED;
    if (ir_decoration(t->m, type->def, SPV_Decoration_Block)) {
        variable->layout = LOWER_DECORATED;
        t->shader->shared_size = UTIL_MAX(t->shader->shared_size, lower_decorated_size(t, type));
        return;
    }
    variable->layout = LOWER_PACKED;
    const lower_shape *shape = lower_shape_of(t, type);
    variable->start = reserve(t, &t->shader->shared_size, shape->size, shape->align);
}

lower_variable *lower_variable_of(lower_translator *t, const ir_inst *def)
{
    lower_variable *variable = record_of(t, def);
    if (variable->is_placed)
        return variable;
    variable->is_placed = true;
    variable->home = LOWER_IN_MEMORY;
    variable->is_volatile = ir_decoration(t->m, def, SPV_Decoration_Volatile) ||
                            ir_decoration(t->m, def, SPV_Decoration_Coherent);
    switch (storage_of(def)) {
    case SPV_StorageClass_Function:
    case SPV_StorageClass_Private:
    case SPV_StorageClass_Output: place_local(t, variable); break;
    case SPV_StorageClass_Workgroup: place_shared(t, variable); break;
    case SPV_StorageClass_Input: lower_add_inputs(t, variable); break;
    case SPV_StorageClass_PushConstant:
        variable->space = LOWER_PUSH;
        variable->layout = LOWER_DECORATED;
        t->shader->push_size = (lower_decorated_size(t, def->type->element) + 3) & ~3u;
        break;
    case SPV_StorageClass_Uniform:
    case SPV_StorageClass_UniformConstant:
    case SPV_StorageClass_StorageBuffer: lower_add_resource(t, variable); break;
    default: lower_refuse(t, spv_enumerant_name(SPV_KIND_StorageClass, storage_of(def)));
    }
    return variable;
}

static void run_initializers(lower_translator *t)
{
    bool fills_shared = false;
    t->state = UTIL_NEW_RAW(t->b->scratch, lower_src, t->slots.count);
    t->owns_state = true;
    for (uint32_t i = 0; i < t->slots.count; i++)
        t->state[i] = lower_undef(t->b, t->slots.data[i].bits);
    if (t->demoted.is_placed)
        t->state[t->demoted.start] = lower_int(t->b, 1, 0);
    IR_FOR_EACH(lower_variable, variable, t->variables) {
        if (!variable->def->num_args)
            continue;
        const lower_src *words = lower_words(t, ir_arg(t->m, variable->def, 0));
        lower_store(t, lower_pointer_of(t, variable->def), words);
        fills_shared |= variable->space == LOWER_SHARED;
    }
    if (fills_shared) {
        lower_inst *barrier = lower_inst_new(t->b, LOWER_BARRIER, 0, 0);
        barrier->barrier = (lower_barrier){.waits = true, .shared = true};
        lower_emit(t->b, barrier);
    }
}

/* Shared memory is one range, which a variable pointer may reach anywhere. */
static void survey_for_variable_pointers(lower_translator *t)
{
    t->any_buffer = (lower_variable){.home = LOWER_IN_MEMORY,
                                     .space = LOWER_BUFFER,
                                     .layout = LOWER_DECORATED,
                                     .resource = LOWER_NONE};
    t->any_shared = t->any_buffer;
    t->any_shared.space = LOWER_SHARED;
    t->any_shared.layout = LOWER_PACKED;
    t->any_shared.is_volatile = t->m->has_volatile;
    ir_for_list(global, t->m->globals) {
        if (global->op != OP_Variable || storage_of(global) != SPV_StorageClass_Workgroup)
            continue;
        if (global->num_args &&
            t->shader->stage == LOWER_COMPUTE) /* a phi may be all that names it */
            record_of(t, global);
        if (ir_decoration(t->m, global->type->element->def, SPV_Decoration_Block))
            t->any_shared.layout = LOWER_DECORATED;
    }
}

void lower_survey_variables(lower_translator *t)
{
    surveyed *known = UTIL_NEW(t->b->scratch, surveyed, t->m->ref_bound);
    for (unsigned i = 1; i < t->shader->entry_point->num_args; i++) {
        const ir_inst *variable = ir_arg(t->m, t->shader->entry_point, i);
        if (variable->op == OP_Variable && storage_of(variable) == SPV_StorageClass_Output &&
            variable->num_args)
            record_of(t, variable);
    }
    if (t->has_variable_pointers)
        survey_for_variable_pointers(t);
    survey_instructions(t, known);
    uint32_t room = 2 * t->variables.count + 1;
    lower_variable **tables = UTIL_NEW(t->b->scratch, lower_variable *, room);
    IR_FOR_EACH(lower_variable, variable, t->variables) {
        const ir_inst *def = variable->def;
        if (def->num_args && is_local(def)) {
            /* The entry block is in no loop, so this store need not be in order. */
            uint32_t stores = variable->stores.count;
            note_store(t, (surveyed){.variable = variable, .choices = 1}, ir_arg(t->m, def, 0), 0);
            variable->stores.count = stores;
        }
        if (lower_variable_of(t, def)->home == LOWER_IN_MEMORY && variable->space == LOWER_CONSTANT)
            share_table(t, variable, tables, room);
    }
    lay_out_scratch(t, known);
    run_initializers(t);
}
