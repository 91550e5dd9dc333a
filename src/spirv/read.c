/* Decodes a module in one pass, and builds its functions. */
#include "ir/debug_info.h"
#include "spirv/operands.h"
#include "spirv/read_locals.h"

#include <stdarg.h>
#include <stdio.h>

void spv_reject(spv_reader *r, uint32_t offset, const char *format, ...)
{
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    util_fail(r->m->arena->trap, HONE_ERROR_INPUT, "word %u: %s", (unsigned)offset, cause);
}

static uint32_t checked_length(spv_reader *r, uint32_t offset)
{
    uint32_t length = r->words.data[offset] >> 16;
    if (UTIL_UNLIKELY(length == 0))
        spv_reject(r, offset, "an instruction has a word count of zero");
    if (UTIL_UNLIKELY(length > r->words.count - offset))
        spv_reject(r, offset, "the module is truncated inside an instruction");
    return length;
}

void spv_give_up(spv_reader *r, const char *what, const char *name)
{
    /* What is passed through must at least be whole. */
    bool in_function = r->func != NULL, has_function = r->m->funcs.count != 0;
    for (uint32_t at = r->offset; at < r->words.count; at += checked_length(r, at)) {
        uint32_t opcode = r->words.data[at] & 0xffff;
        if (opcode == spv_ops[OP_Function].code || opcode == spv_ops[OP_FunctionEnd].code)
            in_function = opcode == spv_ops[OP_Function].code;
        has_function |= in_function;
    }
    if (in_function || (!has_function && r->m->entry_points.first))
        spv_reject(r, (uint32_t)r->words.count, "the module is truncated");
    util_fail(r->m->arena->trap, HONE_ERROR_UNSUPPORTED, "word %u: %s %.100s", (unsigned)r->offset,
              what, name);
}

_Noreturn static void give_up_on_number(spv_reader *r, const char *kind, uint32_t value)
{
    char name[100];
    snprintf(name, sizeof name, "%s %u", kind, (unsigned)value);
    spv_give_up(r, "unknown", name);
}

spv_words spv_load(util_arena *arena, const void *bytes, size_t size)
{
    uint32_t magic = 0;
    if (size == 0)
        util_fail(arena->trap, HONE_ERROR_INPUT, "word 0: the input is empty");
    if (size > SPV_MAX_BYTES)
        util_fail(arena->trap, HONE_ERROR_LIMIT, "word 0: the module is over the limit of 256 MiB");
    memcpy(&magic, bytes, UTIL_MIN(size, sizeof magic));
    if (magic != SPV_MAGIC && magic != util_swap_bytes32(SPV_MAGIC))
        util_fail(arena->trap, HONE_ERROR_INPUT, "word 0: not SPIR-V: the magic number is wrong");
    if (size % 4 || size < SPV_HEADER_WORDS * sizeof magic)
        util_fail(arena->trap, HONE_ERROR_INPUT, "word %u: the module is truncated inside %s",
                  (unsigned)(size / 4), size % 4 ? "a word" : "its header");
    if (magic == SPV_MAGIC && (uintptr_t)bytes % sizeof magic == 0)
        return (spv_words){bytes, size / 4};
    uint32_t *words = memcpy(util_alloc(arena, size), bytes, size);
    for (size_t i = 0; magic != SPV_MAGIC && i < size / 4; i++)
        words[i] = util_swap_bytes32(words[i]);
    return (spv_words){words, size / 4};
}

static inline ir_inst *look_up(spv_reader *r, uint32_t id)
{
    if (UTIL_UNLIKELY(id - 1 >= r->id_bound - 1))
        spv_reject(r, r->offset, "id %u is outside the module's bound", (unsigned)id);
    return r->m->defs[id];
}

static ir_inst *look_up_defined(spv_reader *r, uint32_t id)
{
    ir_inst *def = look_up(r, id);
    if (UTIL_UNLIKELY(!def))
        spv_reject(r, r->offset, "id %u is used before its definition", (unsigned)id);
    return def;
}

/* A decoded operand is a ref, which may be past the bound if the reader made its constant. */
static ir_inst *defined_arg(spv_reader *r, const ir_inst *inst, unsigned index)
{
    ir_inst *def = r->m->defs[inst->words[index]];
    return def ? def : look_up_defined(r, inst->words[index]);
}

static void part_operands(spv_reader *r, ir_inst *inst, const uint32_t *at, uint32_t count)
{
    spv_source source = {at, at + count};
    util_arena_mark mark = util_arena_save(r->m->scratch);
    uint32_t *lits = UTIL_NEW_RAW(r->m->scratch, uint32_t, count);
    uint32_t *ids_out = inst->words, *lits_out = lits;
    spv_walk walk = {.ids = &source, .lits = &source, .ids_out = &ids_out, .lits_out = &lits_out};
    if (inst->op == OP_Switch && count) {
        const ir_type *selector = look_up_defined(r, at[0])->type;
        walk.case_words = selector && selector->bits == 64 ? 2 : 1;
    }
    spv_walk_result result = spv_walk_operands(&walk, inst->op);
    if (result == SPV_WALK_UNKNOWN) {
        unsigned kind = walk.unknown_kind;
        give_up_on_number(r,
                          kind == SPV_KIND_OPCODE
                              ? "opcode"
                              : spv_names + spv_enums[kind - SPV_KIND_FIRST_ENUM].name,
                          walk.unknown_value);
    }
    if (result)
        spv_reject(r, r->offset, "Op%s has too %s operands", spv_op_name(inst->op),
                   result == SPV_WALK_TOO_SHORT ? "few" : "many");
    inst->num_args = (uint16_t)(ids_out - inst->words);
    inst->num_lits = (uint16_t)(lits_out - lits);
    for (unsigned i = 0; i < inst->num_lits; i++)
        ids_out[i] = lits[i];
    util_arena_rewind(r->m->scratch, mark);
}

/* Picks the opcode for an OpExtInst, and skips the set and number if they are part of it. */
static spv_op classify_extended(spv_reader *r, const uint32_t **at, uint32_t *count)
{
    if (*count < 2)
        spv_reject(r, r->offset, "OpExtInst has too few operands");
    const ir_inst *set = look_up_defined(r, (*at)[0]);
    uint32_t number = (*at)[1];
    if (set->op != OP_ExtInstImport)
        spv_reject(r, r->offset, "the set of OpExtInst is not an import");
    if (set == r->m->glsl_import) {
        if (number - 1 >= OP_COUNT - OP_GlslRound)
            give_up_on_number(r, "GLSL.std.450 instruction", number);
        *at += 2;
        *count -= 2;
        return OP_GlslRound + number - 1;
    }
    return spv_classify_extended(r, set, number);
}

static void define(spv_reader *r, ir_inst *inst, uint32_t id)
{
    const ir_inst *earlier = look_up(r, id);
    if (UTIL_UNLIKELY(earlier)) {
        bool is_pointer = inst->op == OP_TypePointer || inst->op == OP_TypeUntypedPointerKHR;
        if (earlier->op != OP_TypeForwardPointer || !is_pointer)
            spv_reject(r, r->offset, "id %u is defined twice", (unsigned)id);
        inst->type = earlier->type;
        r->num_forward_pointers--;
    }
    spv_define(r, inst, id);
}

static inline ir_inst *decode(spv_reader *r, uint32_t length)
{
    const uint32_t *at = r->words.data + r->offset;
    uint32_t opcode = *at++ & 0xffff;
    spv_op op = spv_op_of_word(opcode);
    if (UTIL_UNLIKELY(op == OP_Nop && opcode))
        give_up_on_number(r, "opcode", opcode);
    const spv_op_info *info = &spv_ops[op];
    uint32_t prefix = 1u + info->has_type + info->has_result, count = length - prefix;
    if (UTIL_UNLIKELY(length < prefix))
        spv_reject(r, r->offset, "Op%s has too few operands", spv_op_name(op));

    ir_type *type = NULL;
    if (info->has_type) {
        const ir_inst *def = look_up_defined(r, *at++);
        type = def->type;
        if (UTIL_UNLIKELY(!type || type->def != def))
            spv_reject(r, r->offset, "the result type of Op%s is not a type", spv_op_name(op));
    }
    const uint32_t *result = info->has_result ? at++ : NULL;
    if (op == OP_ExtInst)
        op = classify_extended(r, &at, &count);

    ir_inst *inst = spv_new_inst(r, op, type, 0, count);
    int num_ids = spv_count_plain_ids(op, count);
    uint32_t swapped[2];
    if (num_ids < 0 && count == 2 && spv_has_word_before_id(op, at[0])) {
        swapped[0] = at[1];
        swapped[1] = at[0];
        at = swapped;
        num_ids = 1;
    }
    if (num_ids >= 0) {
        inst->num_args = (uint16_t)num_ids;
        inst->num_lits = (uint16_t)(count - num_ids);
        for (uint32_t i = num_ids; i < count; i++)
            inst->words[i] = at[i];
    } else {
        part_operands(r, inst, at, count);
        if (UTIL_UNLIKELY(r->has_literal_sets) && spv_is_extended(op))
            spv_part_extended(r, inst);
        at = inst->words;
    }

    bool looks_ahead = false;
    for (unsigned i = 0, n = inst->num_args; i < n; i++) {
        ir_inst *def = look_up(r, at[i]);
        inst->words[i] = def ? def->ref : at[i];
        if (def)
            def->uses += def->uses != UINT16_MAX;
        else
            looks_ahead = true;
    }
    if (looks_ahead && (r->func || !ir_is_note(inst)))
        UTIL_PUSH(r->m->scratch, r->forward_users, inst);
    if (result)
        define(r, inst, *result);
    return inst;
}

bool spv_take_location(spv_reader *r, ir_inst *inst)
{
    uint32_t number = inst->op == OP_DebugInfo && r->func ? ir_lits(inst)[0] : 0;
    if (inst->op == OP_Line || inst->op == OP_NoLine)
        r->loc.line = inst->op == OP_Line ? inst : NULL;
    else if (number == IR_DEBUG_LINE || number == IR_DEBUG_NO_LINE)
        r->loc.debug_line = number == IR_DEBUG_LINE ? inst : NULL;
    else if (number == IR_DEBUG_SCOPE || number == IR_DEBUG_NO_SCOPE)
        r->loc.scope = number == IR_DEBUG_SCOPE ? inst : NULL;
    else
        return false;
    for (unsigned i = 0; i < inst->num_args; i++) {
        const ir_inst *arg = defined_arg(r, inst, i);
        if (arg->block || arg->mark == inst->mark || (inst->op == OP_Line && arg->op != OP_String))
            spv_reject(r, r->offset, "a line or scope has an operand of the wrong kind");
    }
    /* Nothing may use its result, as it is written anew wherever it is needed. */
    inst->block = r->func ? r->func->def->block : NULL;
    r->loc_index = r->m->locs.count;
    UTIL_PUSH(r->m->arena, r->m->locs, r->loc);
    return true;
}

static bool takes_image_operands(spv_op op)
{
    return (op >= OP_ImageSampleImplicitLod && op <= OP_ImageWrite) ||
           (op >= OP_ImageSparseSampleImplicitLod && op <= OP_ImageSparseRead);
}

static void obey_operands(spv_reader *r, ir_inst *inst, unsigned forbids)
{
    r->m->forbids |= forbids;
    /* A copy may have a second mask. */
    if ((forbids & SPV_FORBIDS_REORDERING) || (inst->op == OP_CopyMemory && inst->num_lits > 1))
        inst->flags |= IR_VOLATILE;
    if (inst->num_lits == 1 && !ir_lits(inst)[0] && !r->how.keep_duplicates)
        inst->num_lits = 0; /* an empty mask says nothing */
}

_Noreturn static void reject_misplaced(spv_reader *r, const ir_inst *inst)
{
    spv_reject(r, r->offset, "Op%s is out of place", spv_op_name(inst->op));
}

/* Validators let a function leave out parameters that its type has and it never uses. */
static void complete_parameters(spv_reader *r, ir_func *func)
{
    const ir_inst *type = r->m->defs[func->def->words[0]];
    unsigned next = 1;
    ir_for_list(param, func->params)
        next++;
    for (; type && type->op == OP_TypeFunction && next < type->num_args; next++) {
        ir_inst *param = ir_new(r->m, OP_FunctionParameter, ir_arg(r->m, type, next)->type, 0, 0);
        param->block = func->def->block;
        ir_list_append(&func->params, param);
    }
}

static void place_untyped_variable(spv_reader *r, ir_inst *variable)
{
    ir_block *block = r->block;
    if (r->func->blocks.count != 1 || block->merge)
        reject_misplaced(r, variable);
    r->m->has_untyped_locals = true;
    r->unverified.needs_all = true;
    ir_list_append(&block->body, variable);
    if (variable->num_args < 2 || r->how.keep_duplicates)
        return;
    ir_inst *args[] = {variable, defined_arg(r, variable, 1)};
    ir_append(block, ir_make(r->m, OP_Store, NULL, 2, args, 0, NULL))->mark = r->offset;
    variable->words[1] = ir_lits(variable)[0];
    variable->num_args = 1;
}

void spv_open_block(spv_reader *r, ir_inst *label)
{
    r->block = label->block = UTIL_NEW(r->m->arena, ir_block, 1);
    r->block->label = label;
    r->block->func = r->func;
    r->block->is_call_free = true;
    UTIL_PUSH(r->m->arena, r->func->blocks, r->block);
    r->forgotten_at = r->offset;
}

static void place_between_blocks(spv_reader *r, ir_inst *inst)
{
    ir_func *func = r->func;
    if ((inst->op == OP_Label || inst->op == OP_FunctionEnd) && !func->blocks.count)
        complete_parameters(r, func);
    if (inst->op == OP_Label) {
        spv_open_block(r, inst);
        if (func->blocks.count == 1) {
            r->entry = r->block;
            ir_for_list(param, func->params)
                param->block = r->block;
            r->block->body = r->early_records;
            ir_for_inst(record, r->block)
                record->block = r->block;
        }
    } else if (inst->op == OP_FunctionParameter && !func->blocks.count) {
        inst->block = func->def->block;
        ir_list_append(&func->params, inst);
    } else if (inst->op == OP_FunctionEnd) {
        r->func = NULL;
        r->early_records = (ir_list){0};
        spv_forget_location(r);
    } else if (spv_is(inst->op, SPV_DEBUG) && inst->op != OP_DebugInfo && inst->num_args >= 4 &&
               !func->blocks.count) {
        ir_list_append(&r->early_records, inst);
        r->unverified.needs_all = true;
    } else if (!spv_take_location(r, inst)) {
        reject_misplaced(r, inst);
    }
}

static inline void place_in_block(spv_reader *r, ir_inst *inst)
{
    ir_block *block = r->block;
    inst->block = block;
    r->func->size += inst->op != OP_Variable;
    if (spv_is(inst->op, SPV_TERMINATOR)) {
        block->exit = inst;
        r->block = NULL;
        spv_forget_location(r);
        return;
    }
    switch (inst->op) {
    case OP_Load:
    case OP_Store:
    case OP_CopyMemory:
        if (inst->num_lits)
            obey_operands(r, inst, spv_memory_operands_forbid(ir_lits(inst)[0]));
        break;
    case OP_TensorReadARM:
        if (inst->num_lits && (ir_lits(inst)[0] & (SPV_TensorOperands_MakeElementVisibleARM |
                                                   SPV_TensorOperands_NonPrivateElementARM)))
            inst->flags |= IR_VOLATILE;
        break;
    case OP_Variable:
        if (r->func->blocks.count != 1)
            reject_misplaced(r, inst);
        ir_list_append(&r->func->locals, inst);
        UTIL_PUSH(r->m->scratch, r->unverified.insts, inst);
        return;
    case OP_Phi:
        if (inst->num_args % 2 || (block->body.last && !spv_is(block->body.last->op, SPV_DEBUG)))
            spv_reject(r, r->offset, "a phi must lead its block and have pairs of operands");
        ir_list_append(&block->phis, inst);
        return;
    case OP_SelectionMerge:
    case OP_LoopMerge:
        if (block->merge || inst->num_args > 2)
            reject_misplaced(r, inst);
        block->merge = inst;
        return;
    case OP_Line:
    case OP_NoLine:
    case OP_DebugInfo:
        if (spv_take_location(r, inst))
            return;
        break;
    case OP_DebugDeclare:
    case OP_DebugValue:
        if (inst->num_args < 4)
            spv_reject(r, r->offset, "%s has too few operands", spv_op_name(inst->op));
        break;
    case OP_UntypedVariableKHR: place_untyped_variable(r, inst); return;
    default:
        if (UTIL_UNLIKELY(!spv_may_be_in_block(inst)))
            reject_misplaced(r, inst);
        if (inst->num_lits && takes_image_operands(inst->op))
            obey_operands(r, inst, spv_image_operands_forbid(ir_lits(inst)[0]));
    }
    if (UTIL_UNLIKELY(block->merge))
        spv_reject(r, r->offset, "a merge instruction must come just before its branch");
    ir_list_append(&block->body, inst);
    UTIL_PUSH(r->m->scratch, r->unverified.insts, inst);
    block->is_call_free &= !ir_may_name_function(inst->op);
    if (!spv_is(inst->op, SPV_KEEPS_MEMORY))
        r->forgotten_at = r->offset;
}

/* The definition may be an equal one that came first. */
static void offer_as_value(spv_reader *r, uint32_t id)
{
    ir_inst *def = r->m->defs[id];
    if (ir_is_value(def) && !ir_is_record(def))
        r->ids[id].value = def;
    if (def->op == OP_Variable)
        spv_add_place(r, def);
}

static ir_module *read_module(spv_reader *r, util_arena *arena, util_arena *scratch)
{
    util_arena_mark mark = util_arena_save(scratch);
    ir_module *m = r->m = ir_module_new(arena, scratch, r->id_bound);
    m->version = r->words.data[1];
    m->generator = r->words.data[2];
    m->has_loose_types = r->how.allow_loose_types;
    m->has_loaded_operands = r->how.allow_loaded_operands;
    r->ids = UTIL_NEW(scratch, spv_id, r->id_bound);
    r->verifies = !r->how.is_verified && !r->how.keep_duplicates;
    for (r->offset = SPV_HEADER_WORDS;;) {
        if (r->block && !r->block->merge && !r->num_forward_pointers)
            spv_read_usual_run(r);
        else if (r->section < SPV_SECTION_FUNCTIONS)
            spv_read_usual_head(r);
        if (r->offset >= r->words.count)
            break;
        uint32_t length = checked_length(r, r->offset);
        ir_inst *inst = decode(r, length);
        if (r->block)
            place_in_block(r, inst);
        else if (r->func)
            place_between_blocks(r, inst);
        else
            spv_place_global(r, inst);
        if (inst->ref)
            offer_as_value(r, inst->ref);
        r->offset += length;
    }
    spv_finish(r);
    util_arena_rewind(scratch, mark);
    return m;
}

ir_module *spv_read(util_arena *arena, util_arena *scratch, spv_words words,
                    const spv_read_options *options)
{
    uint32_t version = words.data[1], bound = words.data[3];
    spv_read_options how = options ? *options : (spv_read_options){0};
    uint32_t limit = how.max_id_bound ? how.max_id_bound : SPV_DEFAULT_MAX_ID_BOUND;
    if ((version & 0xffff00ffu) != SPV_VERSION(1, 0) || version > SPV_VERSION(1, 6))
        util_fail(arena->trap, HONE_ERROR_INPUT, "word 1: version 0x%08x is not SPIR-V 1.0 to 1.6",
                  (unsigned)version);
    if (bound == 0)
        util_fail(arena->trap, HONE_ERROR_INPUT, "word 3: the id bound is zero");
    if (bound > UTIL_MIN(limit, 1u << 30))
        util_fail(arena->trap, HONE_ERROR_LIMIT, "word 3: the id bound %u is over the limit of %u",
                  (unsigned)bound, (unsigned)UTIL_MIN(limit, 1u << 30));

    util_arena_mark mark = util_arena_save(arena);
    how.forwards_locals &= !how.keep_duplicates && !how.allow_loose_types;
    spv_reader reader = {.words = words, .id_bound = bound, .how = how};
    reader.how.keep_duplicates = false;
    ir_module *m = read_module(&reader, arena, scratch);
    if (!how.keep_duplicates && !(how.forwards_locals && (m->forbids & SPV_FORBIDS_OPTIMIZING)))
        return m;
    /* Verifying needs the analysis that reorders and drops blocks, and what forbids forwarding may
     * come last. So read the module again. */
    how.forwards_locals = false;
    util_arena_rewind(arena, mark);
    return read_module(&(spv_reader){.words = words, .id_bound = bound, .how = how}, arena,
                       scratch);
}
