/* Optimizes one module with libhone.
 *
 *     example-embed IN.spv OUT.spv */
#include "file.h"

#include <hone/hone.h>

static bool optimize(hone_context *context, const hone_options *options, const char *input_path,
                     const char *output_path)
{
    size_t input_size = 0, size = 0;
    void *input = read_file(input_path, &input_size);
    if (!input)
        return false;

    /* The words belong to the context, and last until its next call. */
    const uint32_t *words = NULL;
    hone_status status = hone_optimize(context, options, input, input_size, &words, &size);
    free(input);
    for (size_t i = 0; i < hone_message_count(context); i++)
        fprintf(stderr, "%s: %s\n", input_path, hone_message_text(context, i));
    if (status != HONE_OK || !write_file(output_path, words, size))
        return false;
    printf("%zu -> %zu bytes\n", input_size, size);
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s IN.spv OUT.spv\n", argv[0]);
        return 2;
    }
    /* An engine keeps one context a thread for as long as it runs. */
    hone_context *context = hone_context_create();
    hone_options *options = context ? hone_options_create(context) : NULL;
    bool succeeded = options && hone_options_set_flag(options, HONE_STRIP_DEBUG, 1) == HONE_OK &&
                     optimize(context, options, argv[1], argv[2]);
    hone_options_destroy(options);
    hone_context_destroy(context);
    return succeeded ? 0 : 1;
}
