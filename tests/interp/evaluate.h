/* Evaluates a function, or a compute shader, on given values. */
#ifndef HONE_TESTS_INTERP_EVALUATE_H
#define HONE_TESTS_INTERP_EVALUATE_H

#include "interp/check.h"

/* Evaluation on given values rounds as IEEE 754 does. The verdict is INTERP_SAME if the code ran to
 * its end, and otherwise INTERP_SKIPPED, with the reason. */

typedef struct interp_scalar {
    uint64_t bits;  /* zero-extended; a bool is 0 or 1 */
    bool undefined; /* in any bit */
} interp_scalar;

/* Calls a function that uses no resource `rows` times. A row of `args` holds the scalars of all its
 * parameters in order, and a row of `results` those of its result. */
interp_result interp_call(const ir_module *m, const ir_func *func, size_t rows,
                          const interp_scalar *args, interp_scalar *results);

typedef struct interp_buffer {
    uint32_t set, binding;
    void *data; /* read, then overwritten with the result */
    size_t size;
    uint8_t *undefined; /* if not NULL, receives a mask of the undefined bits of each byte */
} interp_buffer;

/* Runs one workgroup of a compute shader. */
interp_result interp_dispatch(const ir_module *m, const interp_buffer *buffers, size_t num_buffers,
                              const interp_options *options);

#endif
