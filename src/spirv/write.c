/* Writes a module. Ids are numbered as they are first met. Names and decorations are gathered from
 * the values that are written, so those of removed values go with them. */
#include "grammar/extended.h"
#include "ir/debug_info.h"
#include "spirv/operands.h"
#include "spirv/reader.h"

#define WRITTEN_FLAGS (2 * IR_NAMED - 1)

typedef UTIL_VEC(uint32_t) word_vec;

typedef struct writer {
    ir_module *m;
    word_vec imports, head, names, annotations, body;
    uint32_t *ids; /* by ref */
    uint32_t first_new_id, id_bound;
    uint32_t added_glsl_id;
    uint64_t *functions; /* by ref: those that are written; made when first needed */
    uint32_t loc_index;
    ir_loc loc; /* in force */
} writer;

static inline uint32_t id_of(writer *w, const ir_inst *inst)
{
    uint32_t *id = &w->ids[inst->ref];
    if (!*id)
        *id = w->id_bound++;
    return *id;
}

static inline uint32_t *reserve(writer *w, word_vec *out, size_t count)
{
    UTIL_RESERVE(w->m->scratch, *out, out->count + count);
    return out->data + out->count;
}

static void put(writer *w, word_vec *out, spv_op op, unsigned count, const uint32_t *operands)
{
    uint32_t *at = reserve(w, out, 1 + count);
    *at++ = (1 + count) << 16 | spv_ops[op].code;
    for (unsigned i = 0; i < count; i++)
        at[i] = operands[i];
    out->count += 1 + count;
}

/* A rewrite may bring in the module's first extended instruction. */
static uint32_t glsl_import_id(writer *w)
{
    if (w->m->glsl_import)
        return id_of(w, w->m->glsl_import);
    if (!w->added_glsl_id) {
        uint32_t operands[5] = {w->added_glsl_id = w->id_bound++};
        memcpy(operands + 1, "GLSL.std.450", sizeof "GLSL.std.450");
        put(w, &w->imports, OP_ExtInstImport, UTIL_COUNT(operands), operands);
    }
    return w->added_glsl_id;
}

/* Ids followed by literals are at `operands`, with as much room again after them. */
static void weave(const ir_inst *inst, uint32_t *operands)
{
    size_t count = (size_t)inst->num_args + inst->num_lits;
    if (count == 2 && spv_has_word_before_id(inst->op, operands[1])) {
        operands[1] = operands[0];
        operands[0] = inst->words[1];
        return;
    }
    const uint32_t *copy = memcpy(operands + count, operands, count * sizeof *operands);
    spv_source ids = {copy, copy + inst->num_args}, lits = {ids.end, copy + count};
    spv_walk walk = {.ids = &ids, .lits = &lits, .ids_out = &operands, .lits_out = &operands};
    walk.case_words = inst->num_args > 2 ? inst->num_lits / (inst->num_args - 2u) : 1;
    spv_walk_result result = spv_walk_operands(&walk, inst->op);
    assert(result == SPV_WALK_OK);
    (void)result;
}

/* The same for an extended instruction, whose set says where its literals go. */
static void weave_extended(const ir_module *m, const ir_inst *inst, uint32_t *operands)
{
    size_t count = (size_t)inst->num_args + inst->num_lits;
    const uint32_t *id = memcpy(operands + count, operands, count * sizeof *operands);
    const uint32_t *lit = id + inst->num_args;
    uint16_t mask = 0;
    if (inst->num_lits > 1)
        spv_find_literal_mask(ir_string(ir_arg(m, inst, 0), 0), *lit, &mask);
    *operands++ = *id++;
    *operands++ = *lit++;
    for (uint32_t i = 0; i < count - 2; i++)
        operands[i] = spv_is_literal_at(mask, i) ? *lit++ : *id++;
}

/* `id` is that of the result, or of a note's target. */
static inline void encode(writer *w, word_vec *out, const ir_inst *inst, uint32_t id)
{
    const spv_op_info *info = &spv_ops[inst->op];
    uint32_t *start = reserve(w, out, 5 + 2 * ((size_t)inst->num_args + inst->num_lits));
    uint32_t *at = start + 1, code = info->code;
    if (info->has_type)
        *at++ = id_of(w, inst->type->def);
    if (info->has_result)
        *at++ = id;
    if (spv_is_glsl(inst->op)) {
        *at++ = glsl_import_id(w);
        *at++ = code;
        code = spv_ops[OP_ExtInst].code;
    }
    uint32_t *operands = at;
    unsigned first = 0;
    if (!info->has_result && id) {
        *at++ = id;
        first = 1;
    }
    for (unsigned i = first; i < inst->num_args; i++)
        *at++ = id_of(w, ir_arg(w->m, inst, i));
    const uint32_t *lits = ir_lits(inst);
    for (unsigned i = 0, n = inst->num_lits; i < n; i++)
        *at++ = lits[i];
    if (inst->num_lits && inst->num_args > info->leading_ids) {
        if (spv_is_extended(inst->op))
            weave_extended(w->m, inst, operands);
        else
            weave(inst, operands);
    }
    if (UTIL_UNLIKELY(at - start > (ptrdiff_t)SPV_MAX_WORDS))
        util_fail(w->m->arena->trap, HONE_ERROR_LIMIT, "an instruction would exceed 65535 words");
    *start = (uint32_t)(at - start) << 16 | code;
    out->count += (uint32_t)(at - start);
}

static void write_notes(writer *w, const ir_inst *inst, uint32_t id)
{
    static const uint32_t decorations[][2] = {
        {IR_RELAXED, SPV_Decoration_RelaxedPrecision},
        {IR_NON_UNIFORM, SPV_Decoration_NonUniform},
        {IR_NO_CONTRACTION, SPV_Decoration_NoContraction},
        {IR_NO_SIGNED_WRAP, SPV_Decoration_NoSignedWrap},
        {IR_NO_UNSIGNED_WRAP, SPV_Decoration_NoUnsignedWrap},
    };
    for (size_t i = 0; i < UTIL_COUNT(decorations); i++) {
        if (inst->flags & decorations[i][0])
            put(w, &w->annotations, OP_Decorate, 2, (uint32_t[]){id, decorations[i][1]});
    }
    if (inst->flags & IR_FAST_MATH) {
        uint32_t mask = spv_mask_of_allows(~inst->flags >> IR_DENIED_SHIFT);
        put(w, &w->annotations, OP_Decorate, 3,
            (uint32_t[]){id, SPV_Decoration_FPFastMathMode, mask});
    }
    ir_for_note(note, w->m, inst)
        encode(w, ir_is_name(note) ? &w->names : &w->annotations, note, id);
}

static void write_inst(writer *w, word_vec *out, const ir_inst *inst)
{
    uint32_t id = inst->ref ? id_of(w, inst) : 0;
    encode(w, out, inst, id);
    if (id && (inst->flags & WRITTEN_FLAGS))
        write_notes(w, inst, id);
}

static bool says_the_same(const ir_inst *a, const ir_inst *b)
{
    return a == b || (a && b && a->num_args == b->num_args &&
                      !memcmp(a->words, b->words, (a->num_args + a->num_lits) * sizeof(uint32_t)));
}

static void update_debug(writer *w, ir_inst **current, ir_inst *wanted, uint32_t none)
{
    if (says_the_same(*current, wanted))
        return;
    if (wanted) {
        encode(w, &w->body, wanted, w->id_bound++);
    } else {
        uint32_t type = id_of(w, (*current)->type->def), set = id_of(w, ir_arg(w->m, *current, 0));
        put(w, &w->body, OP_ExtInst, 4, (uint32_t[]){type, w->id_bound++, set, none});
    }
    *current = wanted;
}

static void update_line(writer *w, const ir_inst *inst)
{
    ir_inst *line = w->m->locs.data[inst->loc].line;
    if (says_the_same(w->loc.line, line))
        return;
    if (line)
        encode(w, &w->body, line, 0);
    else
        put(w, &w->body, OP_NoLine, 0, NULL);
    w->loc.line = line;
}

/* What a pass made without a location stays under the one before it. */
static inline void update_location(writer *w, const ir_inst *inst)
{
    if (inst->loc == w->loc_index || !inst->loc)
        return;
    const ir_loc *loc = &w->m->locs.data[inst->loc];
    update_debug(w, &w->loc.scope, loc->scope, IR_DEBUG_NO_SCOPE);
    update_debug(w, &w->loc.debug_line, loc->debug_line, IR_DEBUG_NO_LINE);
    update_line(w, inst);
    w->loc_index = inst->loc;
}

static bool is_written(writer *w, const ir_inst *function)
{
    if (!w->functions) {
        w->functions = util_bitset_new(w->m->scratch, w->m->ref_bound);
        ir_for_func(func, w->m)
            util_bit_set(w->functions, func->def->ref);
    }
    return util_bit_test(w->functions, function->ref);
}

/* In the sets with literals, a function's record names the function, which may be gone, and a
 * site's line is a literal again. */
static const ir_inst *as_written(writer *w, const ir_inst *record)
{
    ir_module *m = w->m;
    uint32_t number = ir_lits(record)[0];
    if ((number != IR_DEBUG_FUNCTION && number != IR_DEBUG_INLINED_AT) ||
        ir_is_non_semantic_set(ir_arg(m, record, 0)))
        return record;
    size_t size = sizeof *record + (record->num_args + record->num_lits) * sizeof *record->words;
    ir_inst *copy = memcpy(util_alloc(m->scratch, size), record, size);
    uint64_t line;
    if (number == IR_DEBUG_INLINED_AT && copy->num_lits == 1 && copy->num_args > 1) {
        ir_const_scalar(ir_arg(m, record, 1), &line);
        memmove(copy->words + 1, copy->words + 2, --copy->num_args * sizeof *copy->words);
        ir_lits(copy)[copy->num_lits++] = (uint32_t)line;
    }
    for (unsigned i = 1; i < copy->num_args; i++) {
        const ir_inst *arg = ir_arg(m, copy, i);
        if (arg->op != OP_Function || is_written(w, arg) || w->ids[arg->ref] >= w->first_new_id)
            continue;
        /* The function's id goes to a record that says there is none. */
        uint32_t type = id_of(w, copy->type->def), set = id_of(w, ir_arg(m, copy, 0));
        w->ids[arg->ref] = w->id_bound++;
        put(w, &w->body, OP_ExtInst, 4, (uint32_t[]){type, id_of(w, arg), set, IR_DEBUG_INFO_NONE});
    }
    return copy;
}

/* For the places where only OpLine may stand between instructions. */
static void write_declarations(writer *w, ir_list list)
{
    ir_for_list(inst, list) {
        if (inst->loc)
            update_line(w, inst);
        write_inst(w, &w->body,
                   UTIL_UNLIKELY(inst->op == OP_DebugInfo) ? as_written(w, inst) : inst);
    }
}

/* Most of a module goes through here, so the usual instruction is written with no call. */
static void write_body(writer *w, const ir_block *block)
{
    const ir_module *m = w->m;
    ir_for_inst(inst, block) {
        const spv_op_info *info = &spv_ops[inst->op];
        unsigned num_args = inst->num_args, count = num_args + inst->num_lits;
        if (UTIL_UNLIKELY(inst->op == OP_UntypedVariableKHR))
            continue;
        update_location(w, inst);
        if (!info->has_type || !num_args || spv_is_glsl(inst->op) || count > SPV_MAX_WORDS - 3 ||
            (count > num_args && num_args > info->leading_ids)) {
            write_inst(w, &w->body, inst);
            continue;
        }
        uint32_t *at = reserve(w, &w->body, 4 + count), id = id_of(w, inst);
        w->body.count += 3 + count;
        at[0] = (3 + count) << 16 | info->code;
        at[1] = id_of(w, inst->type->def);
        at[2] = id;
        /* The first two words go without a branch on their number or kind. */
        unsigned second = num_args > 1;
        at[3] = id_of(w, ir_arg(m, inst, 0));
        at[4] = inst->words[count > 1];
        at[3 + second] = id_of(w, ir_arg(m, inst, second));
        for (unsigned i = 2; i < count; i++)
            at[3 + i] = i < num_args ? id_of(w, ir_arg(m, inst, i)) : inst->words[i];
        if (inst->flags & WRITTEN_FLAGS)
            write_notes(w, inst, id);
    }
}

static void write_untyped_locals(writer *w, const ir_func *func)
{
    ir_for_block(block, func) {
        ir_for_inst(inst, block) {
            if (inst->op == OP_UntypedVariableKHR)
                write_inst(w, &w->body, inst);
        }
    }
}

static void write_block(writer *w, const ir_block *block, bool is_entry)
{
    put(w, &w->body, OP_Label, 1, (uint32_t[]){id_of(w, block->label)});
    if (block->label->flags & WRITTEN_FLAGS)
        write_notes(w, block->label, id_of(w, block->label));
    write_declarations(w, is_entry ? block->func->locals : block->phis);
    if (is_entry && w->m->has_untyped_locals)
        write_untyped_locals(w, block->func);
    write_body(w, block);
    update_location(w, block->exit);
    if (block->merge)
        write_inst(w, &w->body, block->merge);
    write_inst(w, &w->body, block->exit);
    w->loc = (ir_loc){0};
    w->loc_index = 0;
}

static void write_func(writer *w, const ir_func *func)
{
    if (func->def->loc)
        update_line(w, func->def);
    write_inst(w, &w->body, func->def);
    write_declarations(w, func->params);
    ir_for_block(block, func)
        write_block(w, block, block == func->blocks.data[0]);
    put(w, &w->body, OP_FunctionEnd, 0, NULL);
}

static void write_list(writer *w, word_vec *out, ir_list list)
{
    ir_for_list(inst, list)
        write_inst(w, out, inst);
}

static spv_words join(writer *w)
{
    const word_vec *parts[] = {&w->imports, &w->head, &w->names, &w->annotations, &w->body};
    const uint32_t header[] = {SPV_MAGIC, w->m->version, w->m->generator, w->id_bound, 0};
    size_t count = UTIL_COUNT(header);
    for (size_t i = 0; i < UTIL_COUNT(parts); i++)
        count += parts[i]->count;
    uint32_t *words = memcpy(UTIL_NEW_RAW(w->m->arena, uint32_t, count), header, sizeof header);
    uint32_t *at = words + UTIL_COUNT(header);
    for (size_t i = 0; i < UTIL_COUNT(parts); at += parts[i++]->count) {
        if (parts[i]->count)
            memcpy(at, parts[i]->data, parts[i]->count * sizeof *at);
    }
    return (spv_words){words, count};
}

spv_words spv_write_with_ids(ir_module *m, uint32_t *ids, uint32_t id_bound)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    writer w = {.m = m, .ids = ids, .first_new_id = id_bound, .id_bound = id_bound};
    reserve(&w, &w.head, 256);
    reserve(&w, &w.names, 512);
    reserve(&w, &w.annotations, 512);
    reserve(&w, &w.body, 3 * (size_t)m->ref_bound);
    write_list(&w, &w.imports, m->capabilities);
    write_list(&w, &w.imports, m->extensions);
    write_list(&w, &w.imports, m->imports);
    write_inst(&w, &w.head, m->memory_model);
    ir_for_list(inst, m->settings)
        write_inst(&w, inst->op == OP_SamplerImageAddressingModeNV ? &w.head : &w.annotations,
                   inst);
    write_list(&w, &w.head, m->entry_points);
    write_list(&w, &w.head, m->modes);
    write_list(&w, &w.head, m->sources);
    write_declarations(&w, m->globals);
    for (int has_body = 0; has_body <= 1; has_body++) {
        ir_for_func(func, m) {
            if ((func->blocks.count != 0) == has_body)
                write_func(&w, func);
        }
    }
    write_declarations(&w, m->trailer);
    write_list(&w, &w.names, m->processes);
    spv_words words = join(&w);
    util_arena_rewind(m->scratch, mark);
    return words;
}

spv_words spv_write(ir_module *m)
{
    util_arena_mark mark = util_arena_save(m->scratch);
    spv_words words = spv_write_with_ids(m, UTIL_NEW(m->scratch, uint32_t, m->ref_bound), 1);
    util_arena_rewind(m->scratch, mark);
    return words;
}
