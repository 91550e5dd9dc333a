/* What a sweep knows of memory, so that it can forward stores to loads and share equal loads. */
#ifndef HONE_OPT_MEMORY_H
#define HONE_OPT_MEMORY_H

#include "opt/alias.h"
#include "opt/builder.h"

/* A state of one space is the write that made it, linked to the state before. */
typedef struct opt_write {
    ir_inst *store; /* NULL if it is not one known store */
    uint64_t roots; /* a bit, by hash, for each root that it may have written */
    uint32_t previous;
} opt_write;

typedef struct opt_states {
    uint32_t of[OPT_WRITABLE_SPACES];
} opt_states;

typedef struct opt_loop_writes {
    uint64_t roots[OPT_WRITABLE_SPACES];
} opt_loop_writes;

struct opt_memory {
    UTIL_VEC(opt_write) writes;
    opt_states now;
    opt_states *at_exit;      /* by block index */
    opt_loop_writes *in_loop; /* by header index; NULL until a loop is met */
    /* Changes with each block and each unknown effect. Convergent operations are equal only within
     * one epoch. */
    uint32_t epoch;
};

void opt_memory_init(opt_builder *b, const ir_func *func);
/* Blocks are entered in order. A predecessor that was not entered counts as dead. */
void opt_memory_enter(opt_builder *b);
void opt_memory_leave(opt_builder *b);
/* The value that a plain load would give, if it is known. Else NULL, and the load is recorded. */
ir_inst *opt_memory_load(opt_builder *b, ir_inst *load);
/* Whether a plain store would only write what is there already. */
bool opt_memory_holds(opt_builder *b, ir_inst *store);
/* Takes note of any instruction that may write. */
void opt_memory_write(opt_builder *b, ir_inst *inst);

/* Access chains, and loads and extractions of lanes that are better made another way. */
ir_inst *opt_fold_access(opt_builder *b, ir_inst *inst);

#endif
