/* Runs chosen passes on a module for tests/cli/test_passes.py:
 *
 *     run_passes IN.spv OUT.spv WORD...
 *
 * A word is a pass or an option. It verifies after each pass, prints the IR, and ends with the
 * interpreter's verdict on the two modules. */
#include "api/context.h"
#include "interp/check.h"
#include "opt/passes.h"
#include "opt/spec_value.h"

#include <stdio.h>
#include <stdlib.h>

#define ROW(id, name, function) {name, function},

static bool sweep(opt_context *opt, ir_func *func)
{
    return opt_sweep(opt, func, false);
}

static const struct {
    const char *name;
    bool (*run)(opt_context *opt, ir_func *func);
} function_passes[] = {OPT_PASSES(ROW, OPT_SKIP){"sweep", sweep}};

static bool run_pass(opt_context *opt, const char *name)
{
    opt->m->floats_exact = true;
    for (size_t i = 0; i < UTIL_COUNT(function_passes); i++) {
        if (strcmp(name, function_passes[i].name) != 0)
            continue;
        ir_for_func(func, opt->m)
            opt_after_pass(opt, name, func, function_passes[i].run(opt, func));
        return true;
    }
    if (strcmp(name, "calls") == 0)
        opt_simplify_calls(opt);
    else if (strcmp(name, "all") == 0)
        opt_run(opt);
    else
        return false;
    return true;
}

static bool set_option(hone_options *options, const char *word)
{
    const char *value = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    if (strcmp(word, "inline-all") == 0)
        return options->values.inline_all = true;
    if (strcmp(word, "float=exact") == 0)
        return !hone_options_set_flag(options, HONE_FLOAT_EXACT, 1);
    if (strncmp(word, "disable=", 8) == 0)
        return !hone_options_disable(options, value);
    if (strncmp(word, "option=", 7) == 0)
        return !hone_options_add_target_option(options, value);
    return strncmp(word, "spec", 4) == 0 &&
           !hone_options_set_spec_constant(options, (uint32_t)strtoul(word + 4, NULL, 10), value);
}

static void run(hone_context *context, hone_options *options, char **argv)
{
    enum {
        MAX_SIZE = 1 << 22
    };
    void *input = util_alloc(&context->arena, MAX_SIZE);
    FILE *file = fopen(argv[1], "rb");
    size_t size = file ? fread(input, 1, MAX_SIZE, file) : 0;
    if (file)
        fclose(file);
    ir_module *m =
        spv_read(&context->arena, &context->scratch, spv_load(&context->arena, input, size), NULL);
    opt_context opt = opt_begin(m, &options->values);
    for (char **word = argv + 3; *word; word++) {
        const char *cause = "no such pass or option";
        if ((!set_option(options, *word) && !run_pass(&opt, *word)) || ir_verify(m, &cause))
            util_fail(&context->trap, HONE_ERROR_INTERNAL, "after %s: %s", *word, cause);
    }

    util_text text = {.arena = &context->arena};
    ir_print(m, &text);
    spv_words output = spv_write(m);
    file = fopen(argv[2], "wb");
    if (!file || fwrite(output.data, 4, output.count, file) != output.count || fclose(file) != 0)
        util_fail(&context->trap, HONE_ERROR_ARGUMENT, "cannot write %s", argv[2]);
    interp_options check = {.float_exact = options->values.float_exact,
                            .given_specs = {opt_give_spec, &options->values}};
    interp_result result = interp_compare_spirv(input, size, output.data, output.count * 4, &check);
    printf("%s%s\n", util_text_string(&text),
           result.verdict == INTERP_SAME ? "same" : result.message);
}

int main(int argc, char **argv)
{
    hone_context *context = hone_context_create();
    hone_options *options = hone_options_create(context);
    if (argc < 3 || !options)
        return 2;
    if (setjmp(context->trap.jump) != 0) {
        fprintf(stderr, "%s\n", context->trap.message);
        return 1;
    }
    run(context, options, argv);
    hone_options_destroy(options);
    hone_context_destroy(context);
    return 0;
}
