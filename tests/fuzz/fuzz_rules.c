/* The libFuzzer target for the rule parser. */
#include <hone/hone.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hone_context *context = hone_context_create();
    hone_options *options = hone_options_create(context);
    hone_status status = hone_options_add_rules(options, "input", (const char *)data, size);
    if (status == HONE_ERROR_INTERNAL || (status != HONE_OK && !*hone_options_error(options)))
        abort();
    hone_options_destroy(options);
    hone_context_destroy(context);
    return 0;
}
