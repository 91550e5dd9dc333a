/* What optimizer.cpp needs of the C code. No longjmp leaves these functions, and their callbacks
 * must not throw. The static library shows these names, so they have hone's prefix. */
#ifndef HONE_COMPAT_BRIDGE_H
#define HONE_COMPAT_BRIDGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define HONE_BRIDGE_MAX_LOCATIONS 256

typedef enum hone_bridge_text {
    HONE_BRIDGE_ERROR,
    HONE_BRIDGE_WARNING,
    HONE_BRIDGE_LISTING,
    HONE_BRIDGE_LIVE_INPUTS
} hone_bridge_text;

typedef struct hone_bridge_flag {
    const char *text;
    bool preserve_interface;
} hone_bridge_flag;

typedef struct hone_bridge_job {
    const hone_bridge_flag *flags;
    size_t num_flags;
    const uint32_t *words;
    size_t num_words;
    uint32_t max_id_bound;
    bool preserve_bindings, preserve_spec_constants, wants_listings, verifies_result;
    void (*tell)(void *user, hone_bridge_text kind, const char *text);
    void (*take)(void *user, const uint32_t *words, size_t count); /* NULL only checks the flags */
    void *user;
} hone_bridge_job;

/* False after it has told of an error. */
bool hone_bridge_run(const hone_bridge_job *job);

#ifdef __cplusplus
}
#endif

#endif
