/* Damaging SPIR-V, and running the result through everything that reads it. */
#ifndef HONE_TESTS_CORRUPT_H
#define HONE_TESTS_CORRUPT_H

#include <stddef.h>
#include <stdint.h>

#define FUZZ_OPTIONS_BYTE 8 /* the low byte of the generator word */

/* Makes one change, mostly of whole operands and instructions so that the reader gets past it.
 * Returns the new count, which is at most `capacity`. */
size_t fuzz_corrupt(uint64_t *random, uint32_t *words, size_t count, size_t capacity);

/* Optimizes and lowers, with options from the header's generator word. Returns whether the module
 * was accepted. Any other outcome than a result or a clean refusal aborts. */
int fuzz_pipeline(const void *bytes, size_t size);

#endif
