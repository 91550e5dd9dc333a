/* The IR: SPIR-V's own operations, in SSA, in an arena.
 *
 * Operands are 32-bit refs, which index the module's table of definitions. Replacing a value
 * redirects its entry, so there are no use lists: always reach an operand through ir_arg, and
 * compare or index by what that returns. Instructions never move in memory. */
#ifndef HONE_IR_IR_H
#define HONE_IR_IR_H

#include "grammar/restrictions.h"
#include "util/bitset.h"
#include "util/text.h"

#include <assert.h>

typedef uint32_t ir_ref; /* 0 is none; a value that was read keeps its SPIR-V id */
typedef struct ir_inst ir_inst;
typedef struct ir_type ir_type;
typedef struct ir_block ir_block;
typedef struct ir_func ir_func;

#define IR_MAX_LANES 16

enum {
    /* Decorations. */
    IR_RELAXED = 1 << 0,
    IR_NON_UNIFORM = 1 << 1,
    IR_NO_CONTRACTION = 1 << 2,
    IR_NO_SIGNED_WRAP = 1 << 3,
    IR_NO_UNSIGNED_WRAP = 1 << 4,
    IR_FAST_MATH = 1 << 5, /* FPFastMathMode; what it denies is at IR_DENIED_SHIFT */
    IR_DECORATED = 1 << 6, /* other decorations are in the notes; such a value is left alone */
    IR_NAMED = 1 << 7,
    /* Marks, set backward from their sinks. */
    IR_EXACT = 1 << 8,     /* only bit-exact rewrites */
    IR_KEEPS_NAN = 1 << 9, /* feeds a test for NaN or infinity */
    /* On a load, store or copy: volatile, coherent or otherwise ordered. */
    IR_VOLATILE = 1 << 10,
    IR_VOLATILE_POINTER = 1 << 11, /* every access through this pointer is so */
    IR_HANDLE = 1 << 12,           /* an image or sampler that each block using it must make anew */
    IR_NO_EFFECT = 1 << 13,        /* on a call whose callee only computes and reads */
    IR_NO_READ = 1 << 14, /* on such a call, if the result depends on the arguments alone */
    IR_TOUCHED = 1 << 15, /* in a prepared module: specializing changed it or an operand */
    IR_DENIED_SHIFT = 16,
    IR_DENIED = 0x7f << IR_DENIED_SHIFT,
    IR_FITS_NO_RULE = 1 << 23, /* not even a late one, as long as its operands stay */
    /* From here on, a sweep keeps a small number: one that tells variables apart, or a constant's
     * class for the rules. */
    IR_SERIAL_SHIFT = 24,
    /* What an instruction built in another's place takes over from it. */
    IR_INHERITED = IR_RELAXED | IR_NON_UNIFORM | IR_NO_CONTRACTION | IR_FAST_MATH | IR_DENIED |
                   IR_EXACT | IR_KEEPS_NAN
};

/* What a rewrite of a float operation may assume or do. */
enum {
    IR_ALLOW_NNAN = 1 << 0,
    IR_ALLOW_NINF = 1 << 1,
    IR_ALLOW_NSZ = 1 << 2,
    IR_ALLOW_RECIP = 1 << 3,
    IR_ALLOW_CONTRACT = 1 << 4,
    IR_ALLOW_REASSOC = 1 << 5,
    IR_ALLOW_TRANSFORM = 1 << 6,
    IR_ALLOW_ALL = 0x7f
};

/* `words` holds the id operands (args) in SPIR-V's order, then the literal words (lits) in theirs.
 *   OpImageSampleExplicitLod  args: image, coordinate, lod      lits: mask
 *   OpSwitch                  args: selector, default, targets  lits: each case's one or two words
 *   OpPhi                     args: value, label, value, label, ...
 *   OpVariable                args: initializer, if any         lits: storage class
 *   OP_Glsl...                args: the operands alone
 *   other extended opcodes    args: set, ids                    lits: number in the set, literals
 */
struct ir_inst {
    ir_inst *next;
    ir_type *type;   /* of the result, or NULL; a type's definition points at that type */
    ir_block *block; /* NULL for a global; a label's is the block that it names */
    ir_ref ref;      /* 0 without a result */
    uint32_t flags;
    uint16_t op;
    uint16_t num_args, num_lits;
    uint16_t uses; /* as of the last count, saturating: a guide to profit, never to safety */
    uint32_t loc;  /* in the module's locs; 0 is none */
    uint32_t mark; /* free for any pass, and garbage when it starts */
    uint32_t words[];
};

typedef struct ir_list {
    ir_inst *first, *last;
} ir_list;

/* IR_OTHER includes floats with a special encoding, such as bfloat16, and the vectors that passes
 * do not compute with: those of OpTypeVectorIdEXT, of one lane, or of more than IR_MAX_LANES. */
typedef enum ir_scalar_kind {
    IR_OTHER,
    IR_BOOL,
    IR_INT,
    IR_FLOAT
} ir_scalar_kind;

/* Equal types are the same pointer, but structs and decorated types keep their identity. */
struct ir_type {
    ir_inst *def;
    ir_type *element; /* of a vector, matrix or array; what a pointer points at */
    uint32_t count;   /* of lanes, columns, elements or members; 0 if not a known constant */
    uint32_t leaves;  /* non-aggregates inside a struct or array, else 1; 0 if unknown or huge */
    uint32_t storage; /* of a pointer */
    uint16_t *member_forbids; /* by member; NULL if no member's decoration forbids anything */
    uint16_t forbids; /* the SPV_FORBIDS_ bits of its decorations, and of all that it holds */
    uint16_t op;
    uint8_t kind, bits; /* of a scalar or of a vector's lanes; a bool has 1 bit */
    uint8_t lanes;      /* 1 for a scalar, n for a vector; 0 whenever kind is IR_OTHER */
    uint8_t depth;      /* of aggregates inside one another, saturating */
    bool has_handle;    /* it is or holds an image, a sampler or an acceleration structure */
    bool is_signed;
    bool is_plain;        /* numbers and bools throughout, on which the module may compute */
    bool has_volatile;    /* a member at some depth is Volatile or Coherent */
    bool is_buffer_block; /* a struct with that decoration */
};

struct ir_block {
    ir_inst *label;
    ir_list phis, body;
    ir_inst *merge; /* OpSelectionMerge or OpLoopMerge, or NULL */
    ir_inst *exit;  /* the terminator */
    ir_func *func;
    uint32_t mark;     /* free for any pass */
    bool is_call_free; /* the body names no function; whoever may add a call clears this */

    /* From ir_analyze_cfg. */
    uint32_t index;
    uint32_t num_preds, pred_capacity;
    ir_block **preds; /* each once, in block order */
    ir_block *idom;
    uint32_t dom_first, dom_last; /* the dominator subtree, as an interval */
    ir_block *construct;          /* header of the innermost construct strictly around the block */
    ir_block *loop;               /* header of the innermost loop; a loop's header has itself */
    ir_block *merge_of;           /* the header that names this block as its merge */
    ir_block *continue_of;        /* the header that names this block as its continue target */
    uint16_t depth;               /* of `construct` */
    bool reachable;               /* false only for an empty merge block or continue target */
    bool in_continue;             /* inside a continue construct, at any depth */
};

struct ir_func {
    ir_inst *def; /* OpFunction: its type is the return type */
    ir_list params;
    ir_list locals;              /* OpVariable; their block is the entry block */
    UTIL_VEC(ir_block *) blocks; /* the entry first; none for an import */
    uint32_t mark;               /* free for any pass */
    uint32_t node;               /* its place in the last call graph that was built */
    uint32_t size;               /* instructions, when they were last counted */
    bool is_entry_point, is_exported;
    bool is_simplified;  /* the early passes have nothing more to do */
    bool is_as_prepared; /* unchanged since the whole pipeline ran on it, in hone_prepare */
};

/* OpLine, DebugLine and DebugScope in force at an instruction. Any may be NULL. */
typedef struct ir_loc {
    ir_inst *line, *debug_line, *scope;
    uint32_t inlined, call; /* under `traces_calls`: the loc that it had, and that of the call */
} ir_loc;

typedef struct ir_float_mode {
    uint8_t allows; /* IR_ALLOW_ bits that every entry point grants by default */
    bool round_to_zero, flush_denorms, preserve_denorms; /* asked for by any entry point */
} ir_float_mode;

typedef struct ir_module {
    util_arena *arena;   /* as long-lived as the module */
    util_arena *scratch; /* rewound by whoever allocates from it, or after the pass */
    ir_inst **defs;      /* by ref */
    ir_inst **notes;     /* by ref; meaningful if the value is IR_DECORATED or IR_NAMED */
    uint32_t ref_bound, ref_capacity;

    uint32_t version, generator;
    ir_list capabilities, extensions, imports;
    ir_inst *memory_model;
    ir_list settings;     /* OpSamplerImageAddressingModeNV, and declarations of alias scopes */
    ir_list entry_points; /* args: function, interface; lits: model, name */
    ir_list modes;        /* args: function, ids; lits: mode, literals */
    ir_list sources;      /* OpString and OpSource* */
    ir_list processes;    /* OpModuleProcessed */
    ir_list globals;      /* types, constants, variables, undefs: each after what it uses */
    ir_list trailer;      /* after the first function: non-semantic instructions, and graphs */
    UTIL_VEC(ir_func *) funcs;
    UTIL_VEC(ir_loc) locs;
    ir_inst *glsl_import, *debug_import;
    ir_float_mode float_modes[3]; /* for 16, 32 and 64 bits */

    uint32_t num_serials;
    uint32_t forbids;          /* what any decoration, mode or operand that was read forbids */
    uint32_t decoration_flags; /* the flags that any decoration gave */
    bool floats_exact;         /* overrides every permission */
    bool has_volatile;         /* something is decorated Volatile or Coherent */
    /* For reading alone, as no pass expects it: an argument or a stored value may have another
     * pointer or aggregate type than its place, and a call may lack its last pointers. */
    bool has_loose_types;
    /* While HLSL is made legal, an interpolant or a texel pointer's image may be a value. */
    bool has_loaded_operands;
    bool has_global_function_uses; /* some global may name a function */
    /* These are not among a function's `locals`, but in its body and without an initializer. */
    bool has_untyped_locals;
    bool traces_calls; /* inlining notes them in the locs */

    ir_inst **interned; /* types, constants and undefs, hashed */
    uint32_t num_interned, interned_mask;
    bool interned_is_stale; /* globals were removed; the next look-up rebuilds the table */
} ir_module;

/* The loops read `next` after the body, so the body may append but must not relink `inst`. */
#define ir_for_list(inst, list) for (ir_inst * (inst) = (list).first; inst; (inst) = (inst)->next)
#define ir_for_inst(inst, block) ir_for_list(inst, (block)->body)
#define ir_for_phi(inst, block) ir_for_list(inst, (block)->phis)
#define ir_for_note(note, m, inst)                                                                 \
    for (ir_inst * (note) = ir_notes(m, inst); note; (note) = (note)->next)
/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses */
#define IR_FOR_EACH(type, item, vec)                                                               \
    for (type * (item), **item##_at = (vec).data,                                                  \
                        **item##_end = item##_at ? item##_at + (vec).count : NULL;                 \
         item##_at != item##_end && ((item) = *item##_at, true); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */
#define ir_for_block(block, func) IR_FOR_EACH(ir_block, block, (func)->blocks)
#define ir_for_func(func, m) IR_FOR_EACH(ir_func, func, (m)->funcs)

/* Operands */

static inline ir_inst *ir_def(const ir_module *m, ir_ref ref)
{
    ir_inst *inst = m->defs[ref];
    /* Not whether the ref was replaced, which is hard to predict, but whether that was twice. */
    if (UTIL_UNLIKELY(m->defs[inst->ref] != inst)) {
        do
            inst = m->defs[inst->ref];
        while (m->defs[inst->ref] != inst);
        m->defs[ref] = inst;
    }
    return inst;
}

static inline ir_inst *ir_arg(const ir_module *m, const ir_inst *inst, unsigned index)
{
    assert(index < inst->num_args);
    return ir_def(m, inst->words[index]);
}

static inline void ir_set_arg(ir_inst *inst, unsigned index, const ir_inst *value)
{
    inst->words[index] = value->ref;
}

static inline uint32_t *ir_lits(const ir_inst *inst)
{
    return (uint32_t *)inst->words + inst->num_args;
}

/* The string that starts at a literal word. */
static inline const char *ir_string(const ir_inst *inst, unsigned lit)
{
    return (const char *)(ir_lits(inst) + lit);
}

/* Makes every use of `old` a use of `value`. The caller unlinks `old`. */
static inline void ir_replace(ir_module *m, const ir_inst *old, ir_inst *value)
{
    m->defs[old->ref] = value;
}

/* Building, without folding (module.c) */

ir_module *ir_module_new(util_arena *arena, util_arena *scratch, uint32_t ref_bound);
/* Unlinked, with uninitialized words, and with a new ref if the opcode has a result. */
ir_inst *ir_new(ir_module *m, spv_op op, ir_type *type, unsigned num_args, unsigned num_lits);
ir_inst *ir_make(ir_module *m, spv_op op, ir_type *type, unsigned num_args, ir_inst *const *args,
                 unsigned num_lits, const uint32_t *lits);
/* An unlinked copy with a new ref and the same notes. */
ir_inst *ir_clone(ir_module *m, const ir_inst *inst);
/* An unlinked copy that takes over the ref, with room for more args or lits. */
ir_inst *ir_resize(ir_module *m, const ir_inst *inst, unsigned num_args, unsigned num_lits);
/* Added at the end of the function's blocks, without a terminator. */
ir_block *ir_block_new(ir_module *m, ir_func *func);
/* A Function variable. */
ir_inst *ir_local_new(ir_module *m, ir_func *func, ir_type *pointee);
void ir_set_exit(ir_block *block, ir_inst *exit);
void ir_set_jump(ir_module *m, ir_block *from, const ir_block *to);
ir_inst *ir_make_string(ir_module *m, spv_op op, const ir_inst *target, const char *text);

static inline void ir_list_append(ir_list *list, ir_inst *inst)
{
    inst->next = NULL;
    *(list->last ? &list->last->next : &list->first) = inst;
    list->last = inst;
}

/* Empties the list and returns its chain, for a sweep that appends back what stays. */
static inline ir_inst *ir_list_take(ir_list *list)
{
    ir_inst *first = list->first;
    *list = (ir_list){0};
    return first;
}

/* To the block's phis or its body. */
static inline ir_inst *ir_append(ir_block *block, ir_inst *inst)
{
    inst->block = block;
    ir_list_append(inst->op == OP_Phi ? &block->phis : &block->body, inst);
    return inst;
}

/* The function that an OpFunction defines, such as a call's first argument. */
ir_func *ir_func_of(const ir_inst *def);
ir_func *ir_func_new(ir_module *m, ir_inst *def);

/* Types (types.c) */

ir_type *ir_type_void(ir_module *m);
ir_type *ir_type_scalar(ir_module *m, ir_scalar_kind kind, unsigned bits, bool is_signed);
/* One lane gives the scalar itself. `like` is a scalar or a vector. */
ir_type *ir_type_with_lanes(ir_module *m, ir_type *like, unsigned lanes);
ir_type *ir_type_bool(ir_module *m, unsigned lanes);
ir_type *ir_type_uint(ir_module *m); /* 32 bits */
ir_type *ir_type_pointer(ir_module *m, uint32_t storage, ir_type *pointee);
/* Any other type: the existing one, or a new one. Structs are always new. */
ir_type *ir_type_make(ir_module *m, spv_op op, unsigned num_args, ir_inst *const *args,
                      unsigned num_lits, const uint32_t *lits);
/* Works out the ir_type of a type's definition, whose operands are defined. */
void ir_type_describe(ir_module *m, ir_inst *def);

/* The type of a composite's member, element, column or lane. */
static inline ir_type *ir_member_type(const ir_module *m, const ir_type *type, uint32_t index)
{
    return type->op == OP_TypeStruct ? ir_arg(m, type->def, index)->type : type->element;
}

static inline ir_type *ir_lane_type(ir_type *type)
{
    return type->op == OP_TypeVector ? type->element : type;
}

static inline bool ir_is_vector(const ir_type *type)
{
    return type->op == OP_TypeVector || type->op == OP_TypeVectorIdEXT;
}

static inline bool ir_is_pointer(const ir_type *type)
{
    return type->op == OP_TypePointer || type->op == OP_TypeUntypedPointerKHR;
}

static inline bool ir_is_aggregate(const ir_type *type)
{
    return type->op == OP_TypeStruct || type->op == OP_TypeArray;
}

/* Constants (constants.c). They are interned globals: equal values are the same instruction, and a
 * composite of zeros is OpConstantNull. Lanes are zero-extended bits, and a bool is 0 or 1. */

/* A scalar, or a vector with this value in every lane. */
ir_inst *ir_const(ir_module *m, ir_type *type, uint64_t bits);
ir_inst *ir_const_vector(ir_module *m, ir_type *type, const uint64_t *lanes);
ir_inst *ir_const_uint(ir_module *m, uint32_t value);
ir_inst *ir_const_zero(ir_module *m, ir_type *type);
ir_inst *ir_const_composite(ir_module *m, ir_type *type, unsigned count, ir_inst *const *parts);
ir_inst *ir_undef(ir_module *m, ir_type *type);
/* A constant of any type whose bits are all zero. */
bool ir_is_zero(const ir_inst *value);
/* A member of a constant or undefined composite. */
ir_inst *ir_const_member(ir_module *m, const ir_inst *composite, uint32_t index);
/* Each is false unless the value is a constant scalar (or vector) whose lanes are all known. */
bool ir_const_lanes(const ir_module *m, const ir_inst *value, uint64_t *lanes);
bool ir_const_splat(const ir_module *m, const ir_inst *value, uint64_t *bits);
/* Passes make numbers, vectors and matrices from their shape, so those are shared even if
 * decorated. */
static inline bool ir_keeps_identity(const ir_inst *global)
{
    bool is_basic = global->op >= OP_TypeVoid && global->op <= OP_TypeMatrix;
    return global->op == OP_TypeStruct || ((global->flags & IR_DECORATED) && !is_basic);
}

/* The equal global that is already known, else `inst`, which becomes known. Links nothing. */
ir_inst *ir_intern(ir_module *m, ir_inst *inst);
/* The equal global that is already known, else a new one at the end of the globals. */
ir_inst *ir_intern_new(ir_module *m, spv_op op, ir_type *type, unsigned num_args, unsigned num_lits,
                       const uint32_t *words);

/* For a pass that rebuilds the list of globals, and interns again those that stay. */
void ir_forget_interned(ir_module *m);

static inline bool ir_is_const(const ir_inst *value)
{
    return spv_is(value->op, SPV_CONSTANT);
}

static inline bool ir_const_scalar(const ir_inst *value, uint64_t *bits)
{
    *bits = value->op == OP_ConstantTrue;
    if (!ir_is_const(value) || value->type->lanes != 1)
        return false;
    if (value->op == OP_Constant) {
        uint64_t high = value->num_lits > 1 ? value->words[1] : 0;
        *bits = (value->words[0] | high << 32) & util_mask(value->type->bits);
    }
    return true;
}

/* Notes (notes.c): the OpName, OpMemberName, OpDecorate* and OpMemberDecorate* of a value. Copies
 * of a value share its notes, so a note's first argument, the target, means nothing. */

static inline ir_inst *ir_notes(const ir_module *m, const ir_inst *inst)
{
    return inst->flags & (IR_DECORATED | IR_NAMED) ? m->notes[inst->ref] : NULL;
}

static inline bool ir_is_note(const ir_inst *inst)
{
    return inst->op == OP_Name || inst->op == OP_MemberName || inst->op == OP_Decorate ||
           inst->op == OP_MemberDecorate || inst->op == OP_DecorateId ||
           inst->op == OP_DecorateString || inst->op == OP_MemberDecorateString ||
           inst->op == OP_MemberDecorateIdEXT;
}

static inline bool ir_is_name(const ir_inst *note)
{
    return note->op == OP_Name || note->op == OP_MemberName;
}

/* The literals after the decoration's own word, or NULL if it is absent. */
const uint32_t *ir_decoration(const ir_module *m, const ir_inst *inst, uint32_t decoration);
const uint32_t *ir_member_decoration(const ir_module *m, const ir_type *type, uint32_t member,
                                     uint32_t decoration);
/* What the notes of a value forbid. A variable's include those of its type. */
unsigned ir_forbids(const ir_module *m, const ir_inst *inst);
unsigned ir_note_forbids(const ir_inst *note);

static inline unsigned ir_member_forbids(const ir_type *type, uint64_t member)
{
    return type->member_forbids ? type->member_forbids[member] : 0;
}

static inline bool ir_is_member_decoration(const ir_inst *note)
{
    return note->op == OP_MemberDecorate || note->op == OP_MemberDecorateString ||
           note->op == OP_MemberDecorateIdEXT;
}

/* NULL without a name. */
const char *ir_name(const ir_module *m, const ir_inst *inst);
const char *ir_member_name(const ir_module *m, const ir_type *type, uint32_t member);
void ir_add_note(ir_module *m, ir_inst *target, ir_inst *note);
void ir_decorate(ir_module *m, ir_inst *target, uint32_t decoration, unsigned num_lits,
                 const uint32_t *lits);
void ir_undecorate(ir_module *m, ir_inst *target, uint32_t decoration);

/* Queries (query.c) */

bool ir_has_capability(const ir_module *m, uint32_t capability);
/* The OpExecutionMode or OpExecutionModeId of an entry point's function, or NULL. */
ir_inst *ir_execution_mode(const ir_module *m, const ir_inst *function, uint32_t mode);
const ir_float_mode *ir_float_mode_of(const ir_module *m, unsigned bits);
/* The IR_ALLOW_ bits of an operation whose result or first operand is a float, matrices included.
 */
unsigned ir_float_allows(const ir_module *m, const ir_inst *inst);
/* Where the instruction came from. False if the module does not say. */
bool ir_source_line(const ir_module *m, const ir_inst *inst, const char **file, uint32_t *line);

/* Passes volatility on from the instruction's pointer operand. Needed only if m->has_volatile. */
void ir_inherit_volatility(const ir_module *m, ir_inst *inst);
/* Calls `visit` on each instruction of a function but its labels, in order. */
void ir_visit_func(ir_func *func, void (*visit)(void *user, ir_inst *inst), void *user);

/* Not a type, label, string, import or function. */
static inline bool ir_is_value(const ir_inst *inst)
{
    return inst->type && inst->type->def != inst && inst->op != OP_Function;
}

/* Whether a GPU might round the value differently if it were computed in another way, and an
 * invariant output would show it. Its uses and its neighbours must then decide nothing. */
static inline bool ir_must_keep_form(const ir_inst *inst)
{
    return (inst->flags & IR_EXACT) && (inst->type->kind == IR_FLOAT || (inst->flags & IR_RELAXED));
}

static inline bool ir_has_effect(const ir_inst *inst)
{
    return spv_is(inst->op, SPV_REMOVABLE) ? inst->flags & IR_VOLATILE
                                           : !(inst->flags & IR_NO_EFFECT);
}

/* Whether the opcode hands numbers on without computing on them. */
static inline bool ir_only_moves_data(spv_op op)
{
    return op == OP_Load || op == OP_Select || op == OP_Bitcast || op == OP_CopyLogical ||
           (op >= OP_VectorExtractDynamic && op <= OP_Transpose);
}

static inline bool ir_may_name_function(spv_op op)
{
    return op == OP_NonSemantic || (!spv_traits[op] && op != OP_Store);
}

static inline bool ir_is_access_chain(const ir_inst *inst)
{
    return inst->op == OP_AccessChain || inst->op == OP_InBoundsAccessChain;
}

/* Control flow (cfg.c) */

/* Puts the blocks in structured order, in which a construct is a run of blocks and a definition
 * comes before its uses, and fills in what ir_block says. Drops unreachable blocks, empties the
 * unreachable merge blocks and continue targets that must stay, and gives each phi one entry for
 * each predecessor, in the order of `preds`. Call it after changing any edge. A missing entry
 * becomes undefined, and the last phi that lacked one from a reachable block is returned. */
const ir_inst *ir_analyze_cfg(ir_module *m, ir_func *func);
/* The same at half the cost, where the blocks that stay are still in structured order: as when
 * edges or constructs were only removed, or a block was joined to the one before it. */
void ir_analyze_ordered_cfg(ir_module *m, ir_func *func);

/* A terminator's targets are its args from here to ir_end_of_targets. They may repeat. */
static inline unsigned ir_first_target(const ir_inst *exit)
{
    return exit->op != OP_Branch;
}

static inline unsigned ir_end_of_targets(const ir_inst *exit)
{
    bool jumps = exit->op == OP_Branch || exit->op == OP_BranchConditional || exit->op == OP_Switch;
    return jumps ? exit->num_args : 0;
}

static inline ir_block *ir_target(const ir_module *m, const ir_inst *inst, unsigned arg)
{
    return ir_arg(m, inst, arg)->block;
}

static inline bool ir_is_loop_header(const ir_block *block)
{
    return block->merge && block->merge->op == OP_LoopMerge;
}

static inline ir_block *ir_merge_block(const ir_module *m, const ir_block *header)
{
    return ir_target(m, header->merge, 0);
}

static inline ir_block *ir_continue_block(const ir_module *m, const ir_block *header)
{
    return ir_target(m, header->merge, 1);
}

static inline bool ir_dominates(const ir_block *a, const ir_block *b)
{
    return a->dom_first <= b->dom_first && b->dom_first <= a->dom_last;
}

ir_block *ir_common_dominator(ir_block *a, ir_block *b);
/* The value of the switch's case whose target is argument `arg`, from 2 on. */
uint64_t ir_case_value(const ir_module *m, const ir_inst *exit, unsigned arg);
/* What the phi takes from this predecessor, or NULL. */
ir_inst *ir_phi_input(const ir_module *m, const ir_inst *phi, const ir_block *pred);

/* Checking and printing (verify*.c, print.c) */

/* Returns the first instruction that breaks a rule which passes rely on, or NULL. Needs
 * ir_analyze_cfg. This is no full validator. */
const ir_inst *ir_verify(ir_module *m, const char **cause);
/* The same for the globals and one function, or for all if it is NULL. */
const ir_inst *ir_verify_func(ir_module *m, const ir_func *only, const char **cause);
/* The functions, with values numbered in order and constants written in place. */
void ir_print(ir_module *m, util_text *text);
void ir_print_func(ir_module *m, const ir_func *only, util_text *text);

#endif
