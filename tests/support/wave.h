/* Invocations that run the lowered form in step. */
#ifndef HONE_TESTS_WAVE_H
#define HONE_TESTS_WAVE_H

#include "interp/env.h"
#include "lower/build.h"

typedef struct wave_value {
    uint32_t lanes[4];
} wave_value;

typedef struct wave_thread {
    uint32_t id;              /* within the launch */
    const lower_block *block; /* NULL once it has ended */
    wave_value *values;
    uint8_t *scratch;
    bool is_helper;
} wave_thread;

typedef struct wave {
    const lower_shader *shader;
    const lower_options *target;
    interp_run *run;
    wave_thread *threads;
    uint32_t count;
    uint8_t *shared;
} wave;

/* Zeros if the operand is absent. */
static inline wave_value wave_read(const wave_thread *thread, lower_src src)
{
    wave_value result = {{0}};
    for (unsigned i = 0; src.def && i < src.lanes; i++) {
        const uint32_t *lanes =
            src.def->block ? thread->values[src.def->index].lanes : src.def->value;
        result.lanes[i] = lanes[src.swizzle[i]];
    }
    return result;
}

/* The difference across the thread's quad, along axis 0 or 1. */
static inline float wave_difference(const wave *w, const wave_thread *thread, unsigned axis,
                                    bool is_fine, float (*read)(const wave_thread *, const void *),
                                    const void *user)
{
    size_t index = thread - w->threads, step = 1 + axis,
           first = index & (is_fine ? ~step : ~(size_t)3);
    return read(&w->threads[first + step], user) - read(&w->threads[first], user);
}

wave_value wave_access_memory(const wave *w, const wave_thread *thread, const lower_inst *inst);
wave_value wave_access_texture(const wave *w, const wave_thread *thread, const lower_inst *inst);

#endif
