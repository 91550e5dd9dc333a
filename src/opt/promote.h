/* What the three steps of promotion share: finding the variables (promote_scan.c), placing phis
 * (promote_phis.c) and renaming (promote.c).
 *
 * A variable that access chains enter is split into slots, one for each scalar, vector or matrix
 * in it. Any other is one slot. */
#ifndef HONE_OPT_PROMOTE_H
#define HONE_OPT_PROMOTE_H

#include "opt/passes.h"

/* What a phi itself counts as, in the budget of inputs. */
#define PROMOTE_INPUTS_LIKE_A_PHI 2

typedef struct promote_variable {
    ir_inst *inst;
    const ir_inst *declaration; /* DebugDeclare */
    uint32_t first_slot;
    uint32_t num_accesses;
    uint64_t leaves_moved; /* by loads and stores of aggregates */
    bool is_split, stays;
} promote_variable;

/* Where a pointer leads. A Function pointer's `mark` is its index among these; 0 is unknown. */
typedef struct promote_place {
    uint32_t variable;
    uint32_t leaf;
    ir_type *type;     /* of the aggregate or the leaf at `leaf` */
    uint32_t depth;    /* of indices inside the leaf */
    uint32_t inner[2]; /* column and lane, or lane */
    ir_inst *dynamic;  /* a lane that is not constant */
} promote_place;

typedef struct promote_access {
    ir_inst *inst;
    uint32_t place;
} promote_access;

typedef struct promote_slot {
    ir_type *type;
    ir_inst *value;         /* while renaming; NULL if undefined */
    uint32_t flags;         /* for its phis */
    uint32_t stores;        /* head of a list of blocks */
    uint32_t stored_in;     /* the last block with a store, plus 1 */
    uint32_t live_until;    /* no load can follow a block from here on */
    const ir_block *killer; /* holds a whole store that comes before every other access */
    bool is_accessed;
} promote_slot;

typedef struct promote_table {
    const ir_type *type;
    uint32_t *leaves_before; /* by member */
} promote_table;

typedef struct promoter {
    opt_context *opt;
    ir_module *m;
    ir_func *func;
    promote_variable *variables;
    uint32_t num_variables;
    UTIL_VEC(promote_place) places;
    UTIL_VEC(promote_access) accesses; /* loads and stores, in order */
    UTIL_VEC(promote_table) tables;    /* of wide structs */
    promote_slot *slots;
    uint32_t num_slots;
    int64_t budget; /* of slots and phi inputs; once it is spent, each variable has an allowance */
    ir_list *phis;  /* by block index; each one's `mark` is its slot */
} promoter;

/* Fills in the variables, places and slots. False if nothing can be promoted. */
bool promote_scan(promoter *p);
/* A variable whose phis cost too much stays after all. False if none is left. */
bool promote_place_phis(promoter *p);

/* Whether the variable may have this many slots, or inputs to phis. Many variables that each change
 * before one of many breaks would otherwise need a square number of inputs. */
static inline bool promote_can_afford(const promoter *p, const promote_variable *variable,
                                      uint64_t cost)
{
    return (int64_t)cost <= p->budget || cost <= 16 * (uint64_t)(variable->num_accesses + 1);
}

static inline uint32_t promote_count_slots(const promote_variable *variable)
{
    return variable->is_split ? variable->inst->type->element->leaves : 1;
}

static inline uint32_t promote_first_slot(const promoter *p, const promote_place *place)
{
    return p->variables[place->variable].first_slot + place->leaf;
}

static inline uint32_t promote_num_slots(const promoter *p, const promote_place *place)
{
    return p->variables[place->variable].is_split ? place->type->leaves : 1;
}

static inline bool promote_is_local_pointer(const ir_inst *value)
{
    return value->type && value->type->storage == SPV_StorageClass_Function && value->block &&
           value->op != OP_Function;
}

#endif
