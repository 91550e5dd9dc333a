/* validate.c: have spirv-val judge a module. */
#include "cli/front/front.h"

typedef struct question {
    front_task *task;
    front_command command;
} question;

static void ask_validator(void *argument)
{
    const question *q = argument;
    front_run_tool(q->task, &front_spirv_val, &q->command);
}

const char *front_complaint_about(front_task *task, os_bytes module, const char *env,
                                  bool is_optional)
{
    question q = {task, {.is_optional = is_optional}};
    /* No rewrite changes a layout, so the loosest rule for layouts loses nothing. */
    front_add_words(task, &q.command, "--scalar-block-layout", "--workgroup-scalar-block-layout",
                    front_put_file(task, "result.spv", module.data, module.size), NULL);
    if (env)
        front_add_words(task, &q.command, "--target-env", env, NULL);
    util_trap *trap = task->job->arena.trap;
    return util_try(trap, ask_validator, &q) ? NULL
                                             : util_format(&task->job->arena, "%s", trap->message);
}

/* Whether spirv-val only wants a device's optional feature, or is older than the module. */
static bool is_no_fault(const char *complaint)
{
    static const char *const signs[] = {"is allowed if you enable", "Invalid opcode",
                                        "Invalid capability operand"};
    for (size_t i = 0; i < UTIL_COUNT(signs); i++) {
        if (strstr(complaint, signs[i]))
            return true;
    }
    return !strstr(complaint, "error:");
}

/* The task has the module as its text, and a kind if that was compiled from source. */
static void judge(void *argument)
{
    front_task *task = argument;
    bool is_compiled = task->name.kind != OS_BINARY;
    const char *env = task->job->session->source.target_env;
    if (is_compiled && (!env || !strncmp(env, "spv", 3)))
        env =
            ((const uint32_t *)task->text.data)[1] > SPV_VERSION(1, 5) ? "vulkan1.3" : "vulkan1.2";
    const char *complaint = front_complaint_about(task, task->text, env, is_compiled);
    if (complaint && !(is_compiled && is_no_fault(complaint)))
        util_fail(task->job->arena.trap, HONE_ERROR_INPUT, "%s%s",
                  is_compiled ? "it compiles to an invalid module; " : "", complaint);
}

void cli_validate(cli_job *job, spv_words words, bool is_strict)
{
    front_task task = {.job = job,
                       .name.kind = is_strict ? OS_BINARY : job->origin.language,
                       .text = {(const char *)words.data, words.count * sizeof *words.data}};
    if (is_strict || task.name.kind == OS_GLSL || task.name.kind == OS_HLSL)
        front_run_in_folder(&task, judge);
}
