/* A module's IR as one block of memory, which is much quicker to copy than words are to read. */
#ifndef HONE_API_IMAGE_H
#define HONE_API_IMAGE_H

#include "api/context.h"

typedef struct api_image {
    uintptr_t *cells;  /* the IR, with offsets in place of pointers */
    int8_t *is_offset; /* by cell: all ones or zero */
    size_t count;      /* of cells */
    size_t module_offset;
} api_image;

/* Of words that hone wrote. It is in the context's arena. */
api_image api_make_image(hone_context *context, const opt_options *options, spv_words words);
ir_module *api_load_image(hone_context *context, const api_image *image);

/* api_optimize, where `image` is NULL or that of the input. */
hone_status api_optimize_image(hone_context *context, const opt_options *options,
                               const api_image *image, const void *spirv, size_t size,
                               const uint32_t **result, size_t *result_size);

#endif
