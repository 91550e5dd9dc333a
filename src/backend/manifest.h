/* Manifests as JSON, both ways from a back end's table of fields. */
#ifndef HONE_BACKEND_MANIFEST_H
#define HONE_BACKEND_MANIFEST_H

#include "backend/backend.h"

/* A member of a struct: a uint32_t, or a UTIL_VEC of those or of structs. One that a file lacks is
 * zero or empty. A table of fields ends with an empty one. */
typedef struct backend_field {
    const char *key;
    size_t offset;
    uint32_t most;            /* value, where 1 makes it a bool; or length, where 0 is no limit */
    const char *const *names; /* that stand for 0 to `most`, */
    const uint32_t *values;   /* or for these; then the member is LOWER_NONE if it is absent */
    bool (*is_written)(const void *record); /* NULL is always */
    size_t element_size;                    /* of a list */
    const struct backend_field *fields;     /* of its elements; NULL for bare numbers */
    bool has_gaps;                          /* an element of all ones is null */
} backend_field;

#define BACKEND_MEMBER(record, member) #member, offsetof(record, member)
#define BACKEND_NAMES(array) .most = UTIL_COUNT(array) - 1, .names = (array)
#define BACKEND_LIST(element, table) .element_size = sizeof(element), .fields = (table)

extern const char *const backend_stage_names[3]; /* by lower_stage */

const char *backend_write_manifest(util_arena *arena, const backend *target,
                                   const backend_program *program);
/* Returns the back end's struct. `path` is for messages. */
const void *backend_read_manifest(util_arena *arena, const backend *target, const char *path,
                                  const char *text, size_t size);

#endif
