/* spec_ids.c: find the ids of --spec that no input has, which are slips of the user's. */
#include "cli/internal.h"

#include <stdatomic.h>

struct cli_missing_ids {
    const opt_options *options;
    atomic_bool *is_found; /* by place among the options' values */
    atomic_uint count;
};

cli_missing_ids *cli_expect_spec_ids(cli_session *session)
{
    cli_missing_ids *missing = UTIL_NEW(&session->arena, cli_missing_ids, 1);
    missing->options = &session->options->values;
    missing->is_found = UTIL_NEW(&session->arena, atomic_bool, missing->options->specs.count);
    missing->count = missing->options->specs.count;
    return missing;
}

void cli_tick_off_spec_ids(cli_missing_ids *missing, util_arena *arena, const cli_shader *shader)
{
    spv_words words = spv_load(arena, shader->spirv, shader->size);
    for (size_t at = SPV_HEADER_WORDS; at + 3 < words.count && words.data[at] >> 16;
         at += words.data[at] >> 16) {
        const uint32_t *inst = &words.data[at];
        if (spv_op_of_word(*inst) != OP_Decorate || inst[2] != SPV_Decoration_SpecId)
            continue;
        for (uint32_t i = 0; i < missing->options->specs.count; i++) {
            if (missing->options->specs.data[i].id == inst[3] &&
                !atomic_exchange(&missing->is_found[i], true))
                missing->count--;
        }
    }
}

bool cli_has_all_spec_ids(const cli_missing_ids *missing)
{
    return missing->count == 0;
}

void cli_refuse_spec_ids(cli_session *session, const cli_missing_ids *missing,
                         const cli_files *files)
{
    const opt_spec_value *spec = missing->options->specs.data;
    for (const atomic_bool *is_found = missing->is_found; *is_found; is_found++)
        spec++;
    uint32_t others = files->list.count - 1;
    util_fail(&session->trap, HONE_ERROR_ARGUMENT,
              "--spec %u=%.64s: no specialization constant has the id %u in %s%s", spec->id,
              spec->text, spec->id, files->list.data[0].path,
              others
                  ? util_format(&session->arena, " or in the other input%s", others > 1 ? "s" : "")
                  : "");
}
