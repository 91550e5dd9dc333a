/* What hone_options holds. The tools that are built with the library read it directly. */
#ifndef HONE_OPT_OPTIONS_H
#define HONE_OPT_OPTIONS_H

#include "util/arena.h"

/* Every name that --disable and the counters know, besides those of rules. A PASS is a function
 * that works on one function of the module, and its row declares it. A NAME is for rewrites that a
 * sweep, a pass on the whole module or a back end makes. */
#define OPT_PASSES(PASS, NAME)                                                                     \
    NAME(INLINE, "inline")                                                                         \
    NAME(ARGUMENTS, "arguments")                                                                   \
    NAME(LOCALIZE, "localize")                                                                     \
    PASS(ARRAYS, "arrays", opt_arrays)                                                             \
    PASS(PROMOTE, "promote", opt_promote)                                                          \
    NAME(FOLD, "fold")                                                                             \
    NAME(RULES, "rules")                                                                           \
    NAME(UNDEF, "undef")                                                                           \
    NAME(LANES, "lanes")                                                                           \
    NAME(NUMBERING, "numbering")                                                                   \
    NAME(FORWARD, "forward")                                                                       \
    NAME(BRANCHES, "branches")                                                                     \
    NAME(KNOWN_BITS, "known-bits")                                                                 \
    PASS(BOOLEANNESS, "booleanness", opt_booleanness)                                              \
    PASS(DEAD_STORES, "dead-stores", opt_dead_stores)                                              \
    PASS(DCE, "dce", opt_dce)                                                                      \
    PASS(CFG, "cfg", opt_cfg)                                                                      \
    PASS(SELECT, "select", opt_select)                                                             \
    PASS(UNROLL, "unroll", opt_unroll)                                                             \
    NAME(NARROW, "narrow")                                                                         \
    NAME(VECTORIZE, "vectorize")                                                                   \
    NAME(REGROUP, "regroup")                                                                       \
    PASS(WATCHDOGS, "watchdogs", opt_watchdogs)                                                    \
    PASS(SHARE, "share", opt_share)                                                                \
    PASS(LIFT, "lift", opt_lift)                                                                   \
    PASS(HOIST, "hoist", opt_hoist)                                                                \
    NAME(TRANSLATORS, "translators")                                                               \
    PASS(ESSL_100, "essl-100", opt_essl_100)                                                       \
    NAME(DEAD_GLOBALS, "dead-globals")                                                             \
    NAME(FOLD_CONVERSIONS, "fold-conversions")                                                     \
    NAME(FUSE_INVERT, "fuse-invert")                                                               \
    NAME(PAIR_HALVES, "pair-halves")                                                               \
    NAME(HALVES, "halves")                                                                         \
    NAME(COMBINE, "combine")                                                                       \
    NAME(INTERLEAVE, "interleave")                                                                 \
    NAME(FUSE, "fuse")                                                                             \
    NAME(COPIES, "copies")                                                                         \
    NAME(PREAMBLE, "preamble")                                                                     \
    NAME(UNIFORMS, "uniforms")                                                                     \
    NAME(PREFETCH, "prefetch")                                                                     \
    NAME(SCHEDULE, "schedule")

typedef enum opt_pass {
#define X(id, ...) OPT_##id,
    OPT_PASSES(X, X)
#undef X
    OPT_PASS_COUNT
} opt_pass;

#define OPT_BIT(id) ((uint64_t)1 << OPT_##id)

const char *opt_pass_name(opt_pass pass);

/* The built-in and the user's rules, which of them are off, and the target options. */
typedef struct rules_set rules_set;

typedef struct opt_spec_value {
    uint32_t id;
    const char *text; /* read by the constant's type; NULL if the bits are given */
    uint64_t bits;
    size_t size; /* of the given bits, in bytes */
} opt_spec_value;

/* What arithmetic on uniforms alone costs. */
typedef enum opt_uniform_work {
    OPT_UNIFORM_WORK_UNKNOWN, /* a driver will decide */
    OPT_UNIFORM_WORK_ONCE,    /* a preamble does it for the whole draw */
    OPT_UNIFORM_WORK_EACH     /* every invocation does it */
} opt_uniform_work;

typedef struct opt_options {
    hone_level level;
    bool preserve_bindings, preserve_interface, strip_debug, float_exact;
    bool preserve_spec_constants, preserve_ids;
    bool inline_all;       /* for back ends: no call stays, whatever it costs */
    bool float_fast;       /* a Position that is not invariant is a float like any other */
    bool inline_eagerly;   /* whatever it costs, but only where the result is valid SPIR-V */
    bool unroll_hinted;    /* loops marked Unroll, even if they grow */
    bool freeze_all_specs; /* constants without a value in `specs` take their defaults */
    bool is_prepared;      /* the input is what these options made */
    bool fits_essl_100;    /* set by opt_run: the input may, and so the result must */
    opt_uniform_work uniform_work;
    uint32_t max_id_bound;
    uint32_t max_version; /* of SPIR-V in the target environment; 0 is any */
    uint64_t disabled;    /* a bit for each opt_pass */
    uint64_t needed;      /* likewise: set by opt_insist, and stronger than what stops a pass */
    uint64_t bisect;      /* rewrites to allow */
    hone_trace_fn trace;
    void *trace_user;
    rules_set *rules; /* NULL is the built-in rules as they are */
    UTIL_VEC(opt_spec_value) specs;
} opt_options;

static inline opt_options opt_default_options(void)
{
    return (opt_options){.level = HONE_LEVEL_SPEED, .bisect = UINT64_MAX};
}

struct hone_options {
    opt_options values;
    util_arena arena;
    util_trap trap;
};

#endif
