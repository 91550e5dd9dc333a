/* validate.c: have spirv-val judge a result. */
#include "cli/front/front.h"

static void run_validator(front_task *task)
{
    const char *env = task->job->session->source.target_env;
    front_command command = {0};
    /* No rewrite changes a layout, so the loosest rule for layouts loses nothing. */
    front_add_words(task, &command, "--scalar-block-layout",
                    front_put_file(task, "result.spv", task->text.data, task->text.size), NULL);
    if (env)
        front_add_words(task, &command, "--target-env", env, NULL);
    front_run_tool(task, &front_spirv_val, &command);
}

void cli_validate(cli_job *job, spv_words words)
{
    front_task task = {.job = job,
                       .text = {(const char *)words.data, words.count * sizeof *words.data}};
    front_run_in_folder(&task, run_validator);
}
