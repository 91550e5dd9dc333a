/* output.c: name each result after its input, so that none lands on another. */
#include "cli/internal.h"

#include <errno.h>

static void refuse_shared_names(cli_session *session, const cli_files *inputs)
{
    const cli_file *files = inputs->list.data;
    const cli_stem *stems = cli_sorted_stems(&session->arena, files, inputs->list.count);
    for (uint32_t i = 1; i < inputs->list.count; i++) {
        if (cli_same_stem(&stems[i - 1], &stems[i]))
            util_fail(&session->trap, HONE_ERROR_INPUT, "%s and %s would be written to one file",
                      files[stems[i - 1].index].path, files[stems[i].index].path);
    }
}

cli_output cli_open_output(cli_session *session, const cli_files *inputs, const char *path)
{
    size_t length = strlen(path);
    if (!length)
        cli_bad_usage(session, "the output's name is empty");
    cli_output output = {.path = path, .is_discard = os_is_null_device(path), .inputs = inputs};
    bool is_stream = !strcmp(path, "-");
    output.is_folder = inputs->from_folder || inputs->list.count > 1 ||
                       os_is_separator(path[length - 1]) || (!is_stream && cli_is_folder(path));
    if (!output.is_folder || output.is_discard)
        return output;

    if (is_stream)
        cli_bad_usage(session, "several shaders cannot go to standard output; name a folder");
    for (unsigned i = 0; i < session->num_operands; i++) {
        if (!strcmp(session->operands[i], "-"))
            cli_bad_usage(session, "standard input has no name to take in a folder; name a file");
    }
    if (session->num_operands > 1)
        refuse_shared_names(session, inputs);
    bool is_new = os_make_folder(path) == 0;
    output.place = is_new && !OS_IGNORES_CASE ? OS_IN_NEW_FOLDER : OS_IN_OLD_FOLDER;
    int error = is_new ? 0 : os_make_folders(path, length);
    if (!is_new && !cli_is_folder(path))
        util_fail(&session->trap, HONE_ERROR_INPUT, "cannot make the folder %s: %s", path,
                  strerror(error ? error : EEXIST));
    return output;
}

/* The part ".frag" of a.shader_test is named as a.frag would be. */
static void refuse_taken_name(cli_job *job, const cli_files *inputs, const char *stem,
                              size_t length)
{
    for (uint32_t i = 0; i < inputs->list.count; i++) {
        const cli_file *other = &inputs->list.data[i];
        if (!strncmp(other->relative, stem, length) &&
            os_classify(other->relative).stem_length == length)
            util_fail(&job->context->trap, HONE_ERROR_INPUT, "its result would replace that of %s",
                      other->path);
    }
}

const char *cli_result_path(cli_job *job, const cli_output *output, const cli_shader *shader,
                            const char *extension)
{
    util_arena *arena = &job->arena;
    if (output->is_discard)
        return output->path;
    if (!output->is_folder) {
        if (*shader->part)
            util_fail(arena->trap, HONE_ERROR_ARGUMENT,
                      "the file holds several shaders; name a folder, as in -o out/");
        return output->path;
    }

    const char *relative = shader->file->relative;
    util_text path = {.arena = arena};
    util_text_append(&path, output->path, strlen(output->path));
    if (!os_is_separator(UTIL_LAST(path.chars)))
        util_text_append(&path, "/", 1);
    uint32_t stem = path.chars.count;
    util_text_append(&path, relative, os_classify(relative).stem_length);
    if (*shader->part) {
        util_text_append(&path, shader->part, strlen(shader->part));
        refuse_taken_name(job, output->inputs, path.chars.data + stem, path.chars.count - stem);
    }
    util_text_append(&path, extension, strlen(extension));
    return path.chars.data;
}
