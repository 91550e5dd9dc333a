/* hone: a SPIR-V optimizer.
 *
 * The library has no global state, never prints and never exits. A context belongs to one thread
 * at a time. Options and prepared modules may be shared by threads once nobody changes them.
 *
 * Later versions keep all that is declared here, and may add functions and enumerators: take a
 * status that you do not know for an error. Messages and traces are for people, and may change. */
#ifndef HONE_HONE_H
#define HONE_HONE_H

#include <stddef.h>
#include <stdint.h>

#define HONE_VERSION_MAJOR 0
#define HONE_VERSION_MINOR 1
#define HONE_VERSION_PATCH 0

/* The DLL takes its exports from a list, so one declaration serves both kinds of library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define HONE_API __attribute__((visibility("default")))
#else
#define HONE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct hone_context hone_context;
typedef struct hone_options hone_options;
typedef struct hone_prepared hone_prepared;

typedef enum hone_status {
    HONE_OK = 0,
    HONE_ERROR_INPUT = 1,       /* the module or the rule text is malformed */
    HONE_ERROR_ARGUMENT = 2,    /* the call itself is wrong, such as an unknown name */
    HONE_ERROR_MEMORY = 3,      /* the allocator refused; every handle stays usable */
    HONE_ERROR_LIMIT = 4,       /* the input is over a documented limit */
    HONE_ERROR_UNSUPPORTED = 5, /* the input is valid but needs a feature that is missing */
    HONE_ERROR_INTERNAL = 6     /* a fault in hone */
} hone_status;

typedef enum hone_level {
    HONE_LEVEL_NONE = 0,  /* -O0: read, check and write */
    HONE_LEVEL_SPEED = 1, /* -O, the default */
    HONE_LEVEL_SIZE = 2   /* -Os: never larger than a valid input */
} hone_level;

typedef enum hone_flag {
    HONE_PRESERVE_BINDINGS = 0,       /* keep unused resources */
    HONE_PRESERVE_INTERFACE = 1,      /* keep unused inputs */
    HONE_STRIP_DEBUG = 2,             /* drop names, source text, lines and debug information */
    HONE_FLOAT_EXACT = 3,             /* allow only bit-exact rewrites of floats */
    HONE_PRESERVE_SPEC_CONSTANTS = 4, /* keep unused specialization constants */
    HONE_PRESERVE_IDS = 5,            /* what survives keeps its id */
    HONE_FLOAT_FAST = 6 /* also rewrite floats that feed a Position that is not invariant */
} hone_flag;

typedef enum hone_severity {
    HONE_SEVERITY_ERROR = 0,
    HONE_SEVERITY_WARNING = 1
} hone_severity;

/* Returns memory aligned as malloc's is, or NULL. */
typedef void *(*hone_allocate_fn)(void *user, size_t size);
typedef void (*hone_release_fn)(void *user, void *memory);
/* Receives the IR as text after each pass that changed it. The strings last until it returns, and
 * it must not use the context that calls it. */
typedef void (*hone_trace_fn)(void *user, const char *pass, const char *text);

/* "MAJOR.MINOR.PATCH" of the library that is linked. */
HONE_API const char *hone_version(void);

/* A context keeps its working memory between calls, so reuse it. Creation returns NULL when
 * memory runs out. Every destroy function accepts NULL. */
HONE_API hone_context *hone_context_create(void);
HONE_API hone_context *hone_context_create_with_allocator(hone_allocate_fn allocate,
                                                          hone_release_fn release, void *user);
HONE_API void hone_context_destroy(hone_context *context);

/* The messages of the context's last call that optimizes. A message about malformed input starts
 * with its word offset, or in hone_link with its stage. An index past the count gives NULL text. */
HONE_API size_t hone_message_count(const hone_context *context);
HONE_API const char *hone_message_text(const hone_context *context, size_t index);
HONE_API hone_severity hone_message_severity(const hone_context *context, size_t index);

/* Options take the context's allocator, and may outlive the context. */
HONE_API hone_options *hone_options_create(const hone_context *context);
HONE_API void hone_options_destroy(hone_options *options);
/* Why a setter last failed, or "" if none has. A setter that fails changes nothing. */
HONE_API const char *hone_options_error(const hone_options *options);

HONE_API hone_status hone_options_set_level(hone_options *options, hone_level level);
HONE_API hone_status hone_options_set_flag(hone_options *options, hone_flag flag, int enabled);
/* Such as "vulkan1.2" or "spv1.3". A module too new for the environment is refused. */
HONE_API hone_status hone_options_set_target_env(hone_options *options, const char *name);
HONE_API hone_status hone_options_set_max_id_bound(hone_options *options, uint32_t bound);
/* Stops transforming after this many rewrites. */
HONE_API hone_status hone_options_set_bisect(hone_options *options, uint64_t rewrites);
HONE_API hone_status hone_options_set_trace(hone_options *options, hone_trace_fn trace, void *user);
/* Switches off the pass or the rule of this name. */
HONE_API hone_status hone_options_disable(hone_options *options, const char *name);
/* Declares a property of the target that rules may depend on, such as "has_extract_byte". */
HONE_API hone_status hone_options_add_target_option(hone_options *options, const char *name);
/* Adds rewrite rules, which are taken on trust: prove them first. `name` is for messages. */
HONE_API hone_status hone_options_add_rules(hone_options *options, const char *name,
                                            const char *text, size_t size);
/* Freezes a specialization constant. The value is read by the constant's type: "true", "-3",
 * "0x10", "1.5". */
HONE_API hone_status hone_options_set_spec_constant(hone_options *options, uint32_t spec_id,
                                                    const char *value);

/* Optimizes `size` bytes of SPIR-V of either byte order and any alignment. `options` may be NULL.
 * The result, `*result_size` bytes, belongs to the context until its next hone_optimize, hone_link,
 * hone_prepare or hone_specialize, of which it may be the input. After an error it is NULL.
 * A front end's raw HLSL output is made valid for Vulkan, or refused.
 * A module with an opcode that hone does not know is copied, with HONE_OK and a warning. */
HONE_API hone_status hone_optimize(hone_context *context, const hone_options *options,
                                   const void *spirv, size_t size, const uint32_t **result,
                                   size_t *result_size);

/* Laid out as VkSpecializationMapEntry and VkSpecializationInfo: cast a pointer to the latter. */
typedef struct hone_specialization_entry {
    uint32_t constant_id;
    uint32_t offset;
    size_t size;
} hone_specialization_entry;

typedef struct hone_specialization_info {
    uint32_t entry_count;
    const hone_specialization_entry *entries;
    size_t data_size;
    const void *data;
} hone_specialization_info;

/* Does all the work that does not depend on specialization constants. `options` may be NULL, and
 * otherwise must outlive the prepared module, unchanged. The context need not. */
HONE_API hone_status hone_prepare(hone_context *context, const hone_options *options,
                                  const void *spirv, size_t size, hone_prepared **prepared);
HONE_API void hone_prepared_destroy(hone_prepared *prepared);

/* Freezes the constants that `info` lists, leaves the others, and optimizes. `info` may be NULL.
 * The result belongs to the context as that of hone_optimize does. */
HONE_API hone_status hone_specialize(hone_context *context, const hone_prepared *prepared,
                                     const hone_specialization_info *info, const uint32_t **result,
                                     size_t *result_size);

/* One stage of a graphics pipeline. The last two fields choose among several entry points. */
typedef struct hone_stage {
    const void *spirv;
    size_t size;
    const char *entry_point; /* NULL is any */
    uint32_t stage;          /* a VkShaderStageFlagBits; 0 is any */
} hone_stage;

typedef struct hone_module {
    const uint32_t *words;
    size_t size; /* in bytes */
} hone_module;

/* Optimizes the stages of one pipeline together, given in any order. What passes between them
 * changes, so each result fits only the other results. `results[i]` is made from `stages[i]`, and
 * belongs to the context as that of hone_optimize does. `options` may be NULL. Stages that do not
 * match give HONE_ERROR_INPUT. After an error every result is NULL. */
HONE_API hone_status hone_link(hone_context *context, const hone_options *options,
                               const hone_stage *stages, size_t count, hone_module *results);

#ifdef __cplusplus
}
#endif

#endif
