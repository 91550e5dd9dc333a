/* --strip-debug, and --strip-nonsemantic, which removes every NonSemantic instruction set,
 * DebugPrintf included, and the decorations that only serve reflection, but keeps names and OpLine.
 */
#include "ir/debug_info.h"
#include "transform/transform.h"

typedef struct stripper {
    ir_module *m;
    bool decorates_with_strings;
} stripper;

static bool is_nonsemantic_import(void *user, const ir_inst *import)
{
    (void)user;
    return ir_is_non_semantic_set(import);
}

static bool is_nonsemantic(void *user, const ir_inst *inst)
{
    return inst->op == OP_NonSemantic || inst->op == OP_ExtInstWithForwardRefsKHR ||
           (spv_is(inst->op, SPV_DEBUG) && ir_is_non_semantic_set(ir_arg(user, inst, 0)));
}

static bool is_reflection(const ir_inst *note)
{
    if (ir_is_name(note))
        return false;
    uint32_t decoration = ir_lits(note)[ir_is_member_decoration(note)];
    return decoration == SPV_Decoration_UserSemantic ||
           decoration == SPV_Decoration_CounterBuffer ||
           decoration == SPV_Decoration_UserTypeGOOGLE;
}

static void strip_notes(void *user, ir_inst *inst)
{
    stripper *s = user;
    transform_remove_notes_if(s->m, inst, is_reflection);
    ir_for_note(note, s->m, inst)
        s->decorates_with_strings |=
            note->op == OP_DecorateString || note->op == OP_MemberDecorateString;
}

static bool is_needless_extension(void *user, const ir_inst *extension)
{
    const char *name = ir_string(extension, 0);
    if (!strcmp(name, "SPV_GOOGLE_decorate_string"))
        return !((const stripper *)user)->decorates_with_strings;
    return !strcmp(name, "SPV_GOOGLE_hlsl_functionality1") ||
           !strcmp(name, "SPV_GOOGLE_user_type") || !strcmp(name, "SPV_KHR_non_semantic_info") ||
           !strcmp(name, "SPV_KHR_relaxed_extended_instruction");
}

void transform_strip_nonsemantic(transform_context *pass)
{
    ir_module *m = pass->m;
    stripper s = {.m = m};
    transform_remove_if(&m->globals, is_nonsemantic, m);
    transform_remove_if(&m->trailer, is_nonsemantic, m);
    ir_for_func(func, m) {
        ir_for_block(block, func)
            transform_remove_if(&block->body, is_nonsemantic, m);
    }
    for (uint32_t i = 0; i < m->locs.count; i++) {
        ir_loc *loc = &m->locs.data[i];
        loc->debug_line = NULL;
        if (loc->scope && is_nonsemantic(m, loc->scope))
            loc->scope = NULL;
    }
    transform_remove_if(&m->imports, is_nonsemantic_import, NULL);
    m->debug_import = NULL;
    ir_for_list(import, m->imports) {
        if (ir_is_debug_set(import))
            m->debug_import = import;
    }
    transform_visit_module(m, strip_notes, &s);
    transform_remove_if(&m->extensions, is_needless_extension, &s);
}

void transform_strip_debug(transform_context *pass)
{
    opt_context opt = opt_begin(pass->m, &pass->options);
    opt_strip_debug(&opt);
}
