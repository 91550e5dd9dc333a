/* Times a Vulkan driver's compiler. */
#ifndef HONE_BENCH_PIPELINE_H
#define HONE_BENCH_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `fields` is STAGE, ENTRY_POINT and a SET:BINDING:TYPE:COUNT for each binding, with tabs between
 * them and Vulkan's numbers for the stage and the types. The first call opens the first device. */
bool bench_compile_pipeline(const uint32_t *words, size_t size, char *fields, double *seconds);

double bench_cpu_seconds(void);

#endif
