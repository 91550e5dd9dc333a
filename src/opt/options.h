/* What hone_options holds. The tools that are built with the library read it directly. */
#ifndef HONE_OPT_OPTIONS_H
#define HONE_OPT_OPTIONS_H

#include "util/arena.h"

/* Every name that --disable and the counters know, besides those of rules. */
#define OPT_PASSES(X)                                                                              \
    X(INLINE, "inline")                                                                            \
    X(ARGUMENTS, "arguments")                                                                      \
    X(LOCALIZE, "localize")                                                                        \
    X(ARRAYS, "arrays")                                                                            \
    X(PROMOTE, "promote")                                                                          \
    X(FOLD, "fold")                                                                                \
    X(RULES, "rules")                                                                              \
    X(UNDEF, "undef")                                                                              \
    X(LANES, "lanes")                                                                              \
    X(NUMBERING, "numbering")                                                                      \
    X(FORWARD, "forward")                                                                          \
    X(BRANCHES, "branches")                                                                        \
    X(KNOWN_BITS, "known-bits")                                                                    \
    X(BOOLEANNESS, "booleanness")                                                                  \
    X(DEAD_STORES, "dead-stores")                                                                  \
    X(DCE, "dce")                                                                                  \
    X(CFG, "cfg")                                                                                  \
    X(SELECT, "select")                                                                            \
    X(UNROLL, "unroll")                                                                            \
    X(NARROW, "narrow")                                                                            \
    X(VECTORIZE, "vectorize")                                                                      \
    X(HOIST, "hoist")                                                                              \
    X(TRANSLATORS, "translators")                                                                  \
    X(ESSL_100, "essl-100")                                                                        \
    X(DEAD_GLOBALS, "dead-globals")                                                                \
    X(FOLD_CONVERSIONS, "fold-conversions")                                                        \
    X(FUSE_INVERT, "fuse-invert")

typedef enum opt_pass {
#define X(id, name) OPT_##id,
    OPT_PASSES(X)
#undef X
    OPT_PASS_COUNT
} opt_pass;

const char *opt_pass_name(opt_pass pass);

/* The built-in and the user's rules, which of them are off, and the target options. */
typedef struct rules_set rules_set;

typedef struct opt_spec_value {
    uint32_t id;
    const char *text; /* read by the constant's type; NULL if the bits are given */
    uint64_t bits;
    size_t size; /* of the given bits, in bytes */
} opt_spec_value;

typedef struct opt_options {
    hone_level level;
    bool preserve_bindings, preserve_interface, strip_debug, float_exact;
    bool preserve_spec_constants;
    bool inline_all;       /* for back ends: no call stays, whatever it costs */
    bool inline_eagerly;   /* whatever it costs, but only where the result is valid SPIR-V */
    bool unroll_hinted;    /* loops marked Unroll, even if they grow */
    bool freeze_all_specs; /* constants without a value in `specs` take their defaults */
    bool is_prepared;      /* the input is what these options made */
    bool fits_essl_100;    /* set by opt_run: the input may, and so the result must */
    uint32_t max_id_bound;
    uint32_t max_version; /* of SPIR-V in the target environment; 0 is any */
    uint64_t disabled;    /* a bit for each opt_pass */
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
