/* Reading a module that may be raw. One that is legal already is only read. */
#include "legalize/legalize.h"

#define P TRANSFORM_PASS
#define NEEDLESS_PASSES                                                                            \
    (P(RULES) | P(UNDEF) | P(KNOWN_BITS) | P(BOOLEANNESS) | P(SELECT) | P(NARROW) | P(VECTORIZE) | \
     P(HOIST))

typedef struct reading {
    util_arena *arena, *scratch;
    spv_words words;
    spv_read_options how;
    ir_module *m;
} reading;

static void perform_reading(void *argument)
{
    reading *r = argument;
    r->m = spv_read(r->arena, r->scratch, r->words, &r->how);
}

ir_module *legalize_read_raw(util_arena *arena, util_arena *scratch, spv_words words,
                             const spv_read_options *how)
{
    util_trap *trap = arena->trap;
    reading r = {arena, scratch, words, *how, NULL};
    if (util_try(trap, perform_reading, &r))
        return r.m;
    if (trap->status != HONE_ERROR_INPUT)
        longjmp(trap->jump, 1);
    const char *cause = util_format(arena, "%s", trap->message);
    r.how.keep_duplicates = false;
    r.how.allow_loose_types = r.how.allow_loaded_operands = true;
    if (util_try(trap, perform_reading, &r) && legalize_may_be_hlsl(r.m))
        return r.m;
    if (trap->status == HONE_ERROR_MEMORY)
        longjmp(trap->jump, 1);
    util_fail(trap, HONE_ERROR_INPUT, "%s", cause);
}

static void refuse(void *trap, const char *message)
{
    util_fail(trap, HONE_ERROR_INPUT, "%s", message);
}

static void note_obstacle(void *has_obstacle, const char *message)
{
    (void)message;
    *(bool *)has_obstacle = true;
}

ir_module *legalize_read(util_arena *arena, util_arena *scratch, spv_words *words,
                         const spv_read_options *how, const opt_options *wanted)
{
    ir_module *m = legalize_read_raw(arena, scratch, *words, how);
    if (how->is_verified)
        return m;
    /* A library is not for Vulkan as it is, and what it exports may take any pointer. */
    if (!m->has_loose_types &&
        (!legalize_find_fault(m, false) || ir_has_capability(m, SPV_Capability_Linkage)))
        return m;
    /* Any other module is valid SPIR-V, and may never have been meant for Vulkan. A back end says
     * for itself what is wrong. */
    bool must_succeed =
        !wanted->inline_all && (m->has_loose_types || legalize_is_from_front_end(m));
    bool has_obstacle = false;
    transform_context pass = {.m = m,
                              .options = opt_default_options(),
                              .warn = must_succeed ? refuse : note_obstacle,
                              .user = must_succeed ? (void *)arena->trap : &has_obstacle,
                              .input = *words,
                              .keeps_ids = wanted->preserve_ids,
                              /* It may be GLSL for maintenance8. */
                              .allows_offsets = !legalize_names_language(m)};
    pass.options.max_id_bound = how->max_id_bound;
    pass.options.preserve_bindings = wanted->preserve_bindings;
    pass.options.preserve_interface = wanted->preserve_interface;
    pass.options.preserve_spec_constants = pass.options.float_exact = true;
    pass.options.disabled = NEEDLESS_PASSES;
    if (m->has_loose_types)
        legalize_mend_types(&pass);
    else if (how->keep_duplicates)
        transform_load(&pass, *words);
    legalize_module(&pass);
    spv_words legal = transform_write(&pass);
    m = spv_read(arena, scratch, legal, how);
    const char *fault = legalize_find_fault(m, pass.allows_offsets);
    if (fault)
        pass.warn(pass.user, fault);
    if (has_obstacle && !wanted->inline_all)
        return spv_read(arena, scratch, *words, how);
    *words = legal;
    return m;
}
