/* The setters of hone_options that concern rules. */
#include "api/context.h"
#include "rules/rules.h"

hone_status hone_options_add_rules(hone_options *options, const char *name, const char *text,
                                   size_t size)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    if (!text && size)
        util_fail(&options->trap, HONE_ERROR_ARGUMENT, "the text of the rules is NULL");
    rules_add(&options->arena, &options->values.rules, name ? name : "rules", text, size);
    return HONE_OK;
}

hone_status hone_options_add_target_option(hone_options *options, const char *name)
{
    if (!options)
        return HONE_ERROR_ARGUMENT;
    if (setjmp(options->trap.jump) != 0)
        return options->trap.status;
    if (!name || !rules_add_option(&options->arena, &options->values.rules, name))
        util_fail(&options->trap, HONE_ERROR_ARGUMENT,
                  "no rule depends on a target option '%.200s'", name ? name : "");
    return HONE_OK;
}
