/* The flags that name passes. docs/spirv-opt.md has the same table. */
#include "compat/compat.h"
#include "legalize/legalize.h"

#include <errno.h>
#include <stdlib.h>

#define P TRANSFORM_PASS
#define SINGLE compat_single_pass
#define SIMPLIFY (P(FOLD) | P(RULES) | P(UNDEF) | P(LANES) | P(KNOWN_BITS) | P(BOOLEANNESS))
#define DEAD_CODE (P(DCE) | P(DEAD_STORES) | P(CFG) | P(DEAD_GLOBALS))
#define REQUIRED COMPAT_REQUIRED
#define LEGALIZES (COMPAT_REQUIRED | COMPAT_LEGALIZES)
#define DIGITS "0123456789"
#define SPACES " \t\r\n"

/* clang-format off */
const compat_flag compat_flags[] = {
    {"-O", compat_recipe, 0, COMPAT_RECIPE, "Optimize for speed"},
    {"-Os", compat_size_recipe, 0, COMPAT_RECIPE, "Optimize for size"},
    {"--legalize-hlsl", legalize_module, 0, LEGALIZES, "Make a front end's raw HLSL output valid for Vulkan"},

    {"--strip-debug", transform_strip_debug, 0, REQUIRED, "Remove names, lines and debug information"},
    {"--strip-nonsemantic", transform_strip_nonsemantic, 0, REQUIRED, "Remove reflection and non-semantic information"},
    {"--strip-reflect", transform_strip_nonsemantic, 0, REQUIRED, "The same"},
    {"--set-spec-const-default-value", transform_set_spec_defaults, 0, REQUIRED | COMPAT_TAKES_SPEC_VALUES, "Set the defaults that \"ID:VALUE ...\" gives"},
    {"--freeze-spec-const", transform_freeze_specs, 0, REQUIRED, "Make specialization constants ordinary"},
    {"--fold-spec-const-op-composite", transform_fold_specs, 0, 0, "Fold operations on frozen constants"},
    {"--relax-float-ops", transform_relax_floats, 0, REQUIRED, "Mark float operations RelaxedPrecision"},
    {"--convert-relaxed-to-half", transform_convert_to_half, 0, REQUIRED, "Do RelaxedPrecision arithmetic in 16 bits"},
    {"--trim-capabilities", transform_trim_capabilities, 0, REQUIRED, "Remove unneeded capabilities and extensions"},
    {"--descriptor-scalar-replacement", transform_split_descriptors, 0, REQUIRED, "Give each descriptor a binding of its own"},
    {"--descriptor-array-scalar-replacement", transform_split_descriptor_arrays, 0, REQUIRED, "The same, for arrays alone"},
    {"--descriptor-composite-scalar-replacement", transform_split_descriptor_structs, 0, REQUIRED, "The same, for structs alone"},
    {"--replace-desc-array-access-using-var-index", transform_replace_descriptor_indices, 0, REQUIRED, "Switch over the variable indices of descriptors"},
    {"--split-combined-image-sampler", transform_split_samplers, 0, REQUIRED, "Make an image and a sampler of each combined one"},
    {"--convert-to-sampled-image", transform_combine_samplers, 0, REQUIRED | COMPAT_TAKES_TEXT, "Combine those at =\"SET:BINDING ...\""},
    {"--graphics-robust-access", transform_clamp_indices, 0, REQUIRED, "Clamp every index to its array"},
    {"--spread-volatile-semantics", transform_spread_volatile, 0, REQUIRED, "Make built-ins Volatile where they may change"},
    {"--upgrade-memory-model", transform_upgrade_memory_model, 0, REQUIRED, "Go from GLSL450 to Vulkan's memory model"},
    {"--remove-dont-inline", transform_remove_dont_inline, 0, REQUIRED, "Let every function be inlined"},
    {"--fix-func-call-param", transform_fix_call_arguments, 0, REQUIRED, "Pass copies in place of parts of variables"},
    {"--remove-duplicates", transform_remove_duplicates, 0, 0, "Make equal types and decorations one"},
    {"--interface-variable-scalar-replacement", transform_split_interface, 0, REQUIRED, "Split inputs and outputs into vectors"},
    {"--analyze-live-input", transform_analyze_live_inputs, 0, REQUIRED, "List the inputs that the stage reads"},
    {"--eliminate-dead-output-stores", transform_remove_dead_output_stores, 0, COMPAT_TAKES_TEXT, "Remove stores to outputs not in =LIST"},
    {"--remove-unused-outputs", transform_remove_unused_outputs, 0, 0, "Remove outputs that no instruction names"},
    {"--eliminate-dead-input-components", transform_shorten_vertex_inputs, 0, 0, "Shorten vertex inputs to their last used part"},
    {"--eliminate-dead-input-components-unsafe", transform_shorten_inputs, 0, REQUIRED, "The same, in any stage"},
    {"--eliminate-dead-output-components", transform_shorten_outputs, 0, REQUIRED, "The same, for outputs"},
    {"--canonicalize-ids", transform_canonicalize_ids, 0, REQUIRED, "Give like things like ids in every module"},
    {"--compact-ids", transform_compact_ids, 0, REQUIRED, "Number the ids densely"},

    {"--ccp", SINGLE, P(FOLD), 0, "Fold constants"},
    {"--cfg-cleanup", SINGLE, P(CFG), 0, "Remove needless blocks"},
    {"--combine-access-chains", SINGLE, P(FOLD) | P(DCE), 0, "Join access chains"},
    {"--convert-local-access-chains", SINGLE, P(PROMOTE), 0, "Turn local variables into values"},
    {"--copy-propagate-arrays", SINGLE, P(ARRAYS) | P(DCE), 0, "Read arrays at their source"},
    {"--eliminate-dead-branches", SINGLE, P(BRANCHES) | P(CFG), 0, "Remove branches that are never taken"},
    {"--eliminate-dead-code-aggressive", SINGLE, DEAD_CODE, 0, "Remove all that no effect depends on"},
    {"--eliminate-dead-const", SINGLE, P(DEAD_GLOBALS), COMPAT_KEEPS_VARIABLES, "Remove unused constants and types"},
    {"--eliminate-dead-functions", SINGLE, 0, 0, "Remove functions that nothing calls"},
    {"--eliminate-dead-inserts", SINGLE, P(LANES) | P(DCE), 0, "Remove insertions that nothing reads"},
    {"--eliminate-dead-members", SINGLE, P(PROMOTE) | P(DCE), 0, "Remove unused members of local structs"},
    {"--eliminate-dead-variables", SINGLE, P(DEAD_GLOBALS), COMPAT_KEEPS_INPUTS, "Remove unused global variables"},
    {"--eliminate-insert-extract", SINGLE, SIMPLIFY, 0, "As --simplify-instructions"},
    {"--eliminate-local-multi-store", SINGLE, P(PROMOTE), 0, "Turn local variables into values"},
    {"--eliminate-local-single-block", SINGLE, P(FORWARD) | P(DEAD_STORES) | P(DCE), 0, "Forward stores to loads"},
    {"--eliminate-local-single-store", SINGLE, P(PROMOTE), 0, "Turn local variables into values"},
    {"--if-conversion", SINGLE, P(SELECT) | P(CFG), 0, "Turn small branches into selects"},
    {"--inline-entry-points-exhaustive", SINGLE, P(INLINE), 0, "Inline every call that may be inlined"},
    {"--local-redundancy-elimination", SINGLE, P(NUMBERING), 0, "Compute equal values once"},
    {"--loop-unroll", SINGLE, P(UNROLL), 0, "Unroll loops marked Unroll"},
    {"--merge-blocks", SINGLE, P(CFG), 0, "Join blocks"},
    {"--merge-return", compat_merge_returns, 0, 0, "Leave one return a function"},
    {"--private-to-local", SINGLE, P(LOCALIZE) | P(DEAD_GLOBALS), COMPAT_KEEPS_VARIABLES, "Move Private variables into entry points"},
    {"--reduce-load-size", SINGLE, P(LANES) | P(DCE), COMPAT_TAKES_REAL, "Load only the part that is used"},
    {"--redundancy-elimination", SINGLE, P(NUMBERING), 0, "Compute equal values once"},
    {"--remove-unused-interface-variables", transform_trim_interface, 0, REQUIRED, "List only the variables that an entry point uses"},
    {"--remove-unused-interface-variables-pass", transform_trim_interface, 0, REQUIRED, "The same"},
    {"--scalar-replacement", SINGLE, P(PROMOTE), COMPAT_TAKES_INTEGER, "Split local aggregates into values"},
    {"--simplify-instructions", SINGLE, SIMPLIFY, 0, "Apply the rewrite rules"},
    {"--ssa-rewrite", SINGLE, P(PROMOTE), 0, "Turn local variables into values"},
    {"--vector-dce", SINGLE, P(LANES) | P(NARROW) | P(DCE), 0, "Compute only the lanes that are used"},
    {"--wrap-opkill", transform_wrap_kills, 0, 0, "Move kills that hinder inlining into a function"},
    {"--unify-const", NULL, 0, 0, "Make equal constants one"},
    {"--flatten-decorations", NULL, 0, REQUIRED, "Spell out decoration groups"},

    {"--fix-storage-class", NULL, 0, LEGALIZES, "Give pointers the types of what they point into"},
    {"--fix-opextinst-opcodes", NULL, 0, 0, "Check that only OpExtInstWithForwardRefsKHR refers forward"},
    {"--interpolate-fixup", legalize_restore_operands, 0, LEGALIZES, "Interpolate inputs, not their loaded values"},
    {"--interp-fixup", legalize_restore_operands, 0, LEGALIZES, "The same"},
    {"--legalize-multidim-array", legalize_flatten_resource_arrays, 0, LEGALIZES, "Give arrays of resources one dimension"},
    {"--dedupe-interlock-invocation", legalize_place_interlocks, 0, LEGALIZES, "Begin and end the interlock once"},
    {0},
};

/* spirv-opt has these, and hone has nothing like them. */
static const char lacking[] =
    " --amd-ext-to-khr --code-sink --convert-to-untyped --inline-entry-points-opaque"
    " --inst-bindless-check --inst-buff-addr-check --inst-debug-printf --loop-fission --loop-fusion"
    " --loop-invariant-code-motion --loop-peeling --loop-peeling-threshold --loop-unroll-partial"
    " --loop-unswitch --modify-maximal-reconvergence --replace-invalid-opcode"
    " --resolve-binding-conflicts --strength-reduction --struct-packing --switch-descriptorset"
    " --time-report --workaround-1209 ";

/* clang-format on */

static void take_spec_values(util_arena *arena, compat_step *step, const char *text)
{
    UTIL_VEC(opt_spec_value) values = {0};
    for (const char *at = text; *(at += strspn(at, SPACES)) || !values.count;) {
        size_t length = strcspn(at, SPACES);
        char *end;
        errno = 0;
        unsigned long long id = strtoull(at, &end, 0);
        if (!strspn(at, DIGITS) || errno || id > UINT32_MAX || *end != ':' ||
            end + 1 == at + length)
            util_fail(arena->trap, HONE_ERROR_ARGUMENT, "%s takes pairs of ID:VALUE, not '%.200s'",
                      step->flag->name, text);
        for (uint32_t i = 0; i < values.count; i++) {
            if (values.data[i].id == id)
                util_fail(arena->trap, HONE_ERROR_ARGUMENT, "%s gives constant %llu two values",
                          step->flag->name, id);
        }
        at += length;
        const char *value = util_copy_string(arena, end + 1, (size_t)(at - end - 1));
        UTIL_PUSH(arena, values, (opt_spec_value){.id = (uint32_t)id, .text = value});
    }
    step->values = values.data;
    step->num_values = values.count;
}

/* The numbers tune spirv-opt's heuristics, and hone has its own. */
static void check_number(util_trap *trap, const compat_flag *flag, const char *value)
{
    if (!(flag->traits & (COMPAT_TAKES_INTEGER | COMPAT_TAKES_REAL)))
        util_fail(trap, HONE_ERROR_ARGUMENT, "%s takes no value", flag->name);
    if (value[strspn(value, flag->traits & COMPAT_TAKES_REAL ? DIGITS "." : DIGITS)])
        util_fail(trap, HONE_ERROR_ARGUMENT, "%s takes a number from 0 up, not '%.200s'",
                  flag->name, value);
}

void compat_add_step(util_arena *arena, compat_steps *steps, const char *text)
{
    size_t length = strcspn(text, "=");
    const char *name = util_copy_string(arena, text, length);
    const char *value = text[length] ? text + length + 1 : NULL;
    compat_step step = {.flag = compat_flags};
    while (step.flag->name && strcmp(step.flag->name, name) != 0)
        step.flag++;
    if (!step.flag->name) {
        if (strstr(lacking, util_format(arena, " %s ", name)))
            util_fail(arena->trap, HONE_ERROR_ARGUMENT,
                      "hone does not have spirv-opt's %.200s; run spirv-opt for that step", name);
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "unknown flag '%.200s'", text);
    }
    if (step.flag->traits & COMPAT_TAKES_SPEC_VALUES)
        take_spec_values(arena, &step, value ? value : "");
    else if ((step.flag->traits & COMPAT_TAKES_TEXT) && !value)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT, "%s needs a value after '='", name);
    else if (step.flag->traits & COMPAT_TAKES_TEXT)
        step.argument = util_copy_string(arena, value, strlen(value));
    else if (value)
        check_number(arena->trap, step.flag, value);
    UTIL_PUSH(arena, *steps, step);
}
