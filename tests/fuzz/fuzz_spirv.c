/* The libFuzzer target for the reader and all that follows it. */
#include "fuzz/corrupt.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_pipeline(data, size);
    return 0;
}

/* libFuzzer's own changes to bytes rarely leave whole instructions, so they get a quarter. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t random = seed;
    if (seed % 16 == 1 && size > FUZZ_OPTIONS_BYTE && size <= max_size) {
        data[FUZZ_OPTIONS_BYTE] = seed >> 8;
        return size;
    }
    if (seed % 4 == 0 || size > max_size)
        return LLVMFuzzerMutate(data, size, max_size);
    return 4 * fuzz_corrupt(&random, (void *)data, size / 4, max_size / 4);
}
