/* The setters of hone_options that concern rules. */
#include "api/context.h"

hone_status hone_options_add_rules(hone_options *options, const char *name, const char *text,
                                   size_t size)
{
    (void)options, (void)name, (void)text, (void)size;
    return HONE_ERROR_UNSUPPORTED;
}

hone_status hone_options_add_target_option(hone_options *options, const char *name)
{
    (void)options, (void)name;
    return HONE_ERROR_UNSUPPORTED;
}
