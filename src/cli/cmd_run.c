/* hone run: interpret a shader, and print or draw what it writes. */
#include "cli/given.h"
#include "cli/picture.h"
#include "cli/targets.h"
#include "interp/listing.h"
#include "opt/spec_value.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_STEPS 1000000000
#define DEFAULT_PICTURE_SIZE 256
#define MAX_PICTURE_SIZE 8192
#define MAX_INVOCATIONS (1u << 20)
#define FORMAT_VERSION 1

enum {
    KEY_SUBGROUP_SIZE = CLI_FIRST_KEY,
    KEY_SIZE,
    KEY_GROUPS,
    KEY_INVOCATION,
    KEY_SEED,
    KEY_TARGET,
    KEY_STEPS
};

typedef struct request {
    const char *inputs_path, *png_path, *entry_point;
    bool shows_inputs, as_json, is_raw;
    uint32_t size[2], groups[3], invocation, subgroup_size;
    uint64_t seed, steps;
    interp_source inputs;
    const backend *target; /* NULL runs no machine code */
} request;

/* One shader, ready to run. */
typedef struct launcher {
    const request *request;
    cli_job *job;
    interp_program *program;
    interp_settings settings;
    backend_program code;
} launcher;

/* Such as 640x480. The numbers that are left out are 1. */
static void take_extent(const cli_session *session, const char *flag, const char *text,
                        uint32_t *extent, unsigned axes, uint32_t most)
{
    const char *at = text;
    for (unsigned axis = 0; axis < axes; axis++) {
        char *end = (char *)at;
        unsigned long number = axis && !*at ? 1 : 0;
        if (isdigit((unsigned char)at[axis > 0 && *at]) && (!axis || *at == 'x'))
            number = strtoul(at + (axis > 0), &end, 10);
        if (!number || number > most || (axis + 1 == axes && *end))
            cli_bad_usage(session, "%s takes up to %u numbers from 1 to %u, as in 8x4, not '%s'",
                          flag, axes, most, text);
        extent[axis] = number;
        at = end;
    }
}

static void take_option(cli_session *session, void *user, int key, const char *value)
{
    request *r = user;
    switch (key) {
    case KEY_SUBGROUP_SIZE: r->subgroup_size = cli_subgroup_size(session, value); break;
    case KEY_SIZE: take_extent(session, "--size", value, r->size, 2, MAX_PICTURE_SIZE); break;
    case KEY_GROUPS: take_extent(session, "--groups", value, r->groups, 3, UINT16_MAX); break;
    case KEY_INVOCATION:
        r->invocation = cli_number(session, "--invocation", value, 0, MAX_INVOCATIONS - 1);
        break;
    case KEY_TARGET: r->target = cli_require_target(session, value); break;
    case KEY_SEED: r->seed = cli_number(session, "--seed", value, 0, INT64_MAX); break;
    default: r->steps = cli_number(session, "--steps", value, 1, 1ull << 48); break;
    }
}

static const struct argp_option options[] = {
    {"inputs", CLI_FIELD(request, inputs_path), "FILE", 0,
     "Take inputs by name from a JSON file; seed the rest", 0},
    {"show-inputs", CLI_FIELD(request, shows_inputs), NULL, 0,
     "Also print the inputs that were read", 0},
    {"json", CLI_FIELD(request, as_json), NULL, 0, "Print JSON", 0},
    {"raw", CLI_FIELD(request, is_raw), NULL, 0,
     "Name what is in buffers by binding and byte offset", 0},
    {"subgroup-size", KEY_SUBGROUP_SIZE, "N", 0, "Invocations in a subgroup (default: 32)", 0},
    {"target", KEY_TARGET, CLI_TARGET_NAMES, 0,
     "Compile it, simulate the code, and also print the cycles that it takes", 0},
    {"png", CLI_FIELD(request, png_path), "FILE", 0, "Draw a fragment shader's first output", 0},
    {"size", KEY_SIZE, "WxH", 0, "Of the picture (default: 256x256)", 0},
    {"groups", KEY_GROUPS, "XxYxZ", 0, "Run this many workgroups, quads or vertices", 0},
    {"invocation", KEY_INVOCATION, "N", 0, "Print this vertex or fragment (default: 0)", 0},
    {"seed", KEY_SEED, "N", 0, "Make up the inputs that hone check does for this seed", 0},
    {"steps", KEY_STEPS, "N", 0, "Give up after N steps", 0},
    {"entry-point", CLI_FIELD(request, entry_point), "NAME", 0,
     "Run this entry point, not the first", 0},
    {0}};

static const cli_syntax syntax = {
    .operands = "IN",
    .doc = "Run a vertex, fragment or compute shader in the reference interpreter, and print its "
           "outputs by name. Without --target the shader is not optimized, and of the optimizer's "
           "options only --spec, "
           "--max-id-bound and, for made-up inputs, --float apply.\v"
           "Examples:\n"
           "  hone run lighting.frag.spv --seed 3 --show-inputs\n"
           "  hone run scan.comp --inputs data.json --json\n"
           "  hone run --target a630 lighting.frag --inputs scene.json\n"
           "  hone run plasma.frag --png plasma.png --size 640x360",
    .min_operands = 1,
    .max_operands = 1,
    .shared_flags = CLI_OPTIMIZER_FLAGS | CLI_SOURCE_FLAGS,
    .options = options,
    .take_option = take_option};

static interp_world *new_world(const launcher *l)
{
    return interp_world_for(&l->job->context->scratch, l->program, l->request->seed,
                            l->request->subgroup_size);
}

static interp_run *execute(const launcher *l, interp_world *world)
{
    interp_apply_settings(world, &l->settings);
    interp_run *run = interp_run_new(world);
    run->step_limit = l->request->steps;
    if (!interp_execute(l->program, run))
        util_fail(world->arena->trap, HONE_ERROR_LIMIT, "%s%s", run->message,
                  run->stop == INTERP_STOP_ASTRAY ? "; --steps raises the limit" : "");
    return run;
}

/* After the interpreter, which makes up each input to suit its type. */
static interp_run *simulate(launcher *l, interp_world *world)
{
    interp_run *run = interp_run_new(world);
    run->cycles = UTIL_NEW(world->arena, uint64_t, world->launch.invocations);
    world->launch.step_limit = l->request->steps;
    if (setjmp(run->jump) != 0)
        util_fail(world->arena->trap, HONE_ERROR_LIMIT, "the simulator stopped: %s", run->message);
    cli_simulator_of(l->request->target)(&l->code, run);
    return run;
}

static void append_lane(util_text *text, const interp_item *item, unsigned lane)
{
    if (item->lanes[lane].unknown)
        util_text_printf(text, "undefined");
    else
        interp_append_value(text, item->type, item->lanes[lane].bits, item->size);
}

static void print_listing(util_text *out, const char *prefix, const interp_listing *listing)
{
    for (uint32_t i = 0; i < listing->items.count; i++) {
        const interp_item *item = &listing->items.data[i];
        util_text_printf(out, "%s%s = %s", prefix, item->name, item->count > 1 ? "[" : "");
        for (unsigned lane = 0; lane < item->count; lane++) {
            util_text_printf(out, "%s", lane ? ", " : "");
            append_lane(out, item, lane);
        }
        util_text_printf(out, "%s\n", item->count > 1 ? "]" : "");
    }
}

/* What JSON has no number for, such as inf or an address, is a string. */
static json_t *lane_json(util_arena *arena, const interp_item *item, unsigned lane)
{
    if (item->lanes[lane].unknown)
        return json_null();
    util_text text = {.arena = arena};
    append_lane(&text, item, lane);
    bool is_real = item->type && item->type->kind == IR_FLOAT;
    json_t *value = json_loads(util_text_string(&text),
                               JSON_DECODE_ANY | (is_real ? JSON_DECODE_INT_AS_REAL : 0), NULL);
    return value ? value : json_string(util_text_string(&text));
}

static json_t *listing_json(util_arena *arena, const interp_listing *listing)
{
    json_t *object = json_object();
    for (uint32_t i = 0; i < listing->items.count; i++) {
        const interp_item *item = &listing->items.data[i];
        json_t *value = item->count > 1 ? json_array() : lane_json(arena, item, 0);
        for (unsigned lane = 0; item->count > 1 && lane < item->count; lane++)
            json_array_append_new(value, lane_json(arena, item, lane));
        /* A name that is not UTF-8 is refused, and its value is still wanted. */
        if (json_object_set(object, item->name, value) != 0)
            json_object_set(object, util_format(arena, "value%u", i), value);
        json_decref(value);
    }
    return object;
}

static int append_json(const char *chars, size_t length, void *text)
{
    util_text_append(text, chars, length);
    return 0;
}

static void print_results(launcher *l)
{
    const request *r = l->request;
    cli_job *job = l->job;
    interp_world *world = new_world(l);
    if ((uint64_t)r->groups[0] * r->groups[1] * r->groups[2] * world->launch.group_size >
        MAX_INVOCATIONS)
        util_fail(&job->context->trap, HONE_ERROR_LIMIT, "--groups makes over %u invocations",
                  MAX_INVOCATIONS);
    if (r->groups[0] || r->inputs.root)
        interp_launch_groups(world, r->groups[0] ? r->groups : (const uint32_t[]){1, 1, 1});
    if (r->invocation >= world->launch.invocations)
        util_fail(&job->context->trap, HONE_ERROR_ARGUMENT,
                  "there is no invocation %u among the %u; --groups runs more", r->invocation,
                  world->launch.invocations);
    interp_run *run = execute(l, world);
    if (run->any_doubtful)
        util_text_printf(&job->err, "hone: warning: a branch or a store depends on an undefined "
                                    "value or is out of bounds, so a GPU may give other results\n");
    interp_listing inputs = {0};
    if (r->shows_inputs)
        inputs = interp_list_inputs(l->program, run, r->invocation, r->is_raw);
    if (r->target)
        run = simulate(l, world);
    interp_listing outputs = interp_list_outputs(l->program, run, r->invocation, r->is_raw);
    if (!r->as_json) {
        print_listing(&job->out, "in ", &inputs);
        print_listing(&job->out, "", &outputs);
        if (r->target)
            util_text_printf(&job->out, "cycles: %" PRIu64 " (%s)\n", run->cycles[r->invocation],
                             r->target->cost_model->cycle);
        return;
    }
    json_t *root = json_pack("{s:i, s:o*, s:o}", "version", FORMAT_VERSION, "inputs",
                             r->shows_inputs ? listing_json(world->arena, &inputs) : NULL,
                             "outputs", listing_json(world->arena, &outputs));
    if (r->target) {
        json_object_set_new(root, "cycles", json_integer((json_int_t)run->cycles[r->invocation]));
        json_object_set_new(root, "cycle_unit", json_string(r->target->cost_model->cycle));
    }
    json_dump_callback(root, append_json, &job->out, JSON_INDENT(2));
    json_decref(root);
    util_text_printf(&job->out, "\n");
}

static void draw(launcher *l)
{
    const interp_program *p = l->program;
    util_arena *arena = &l->job->arena, *scratch = &l->job->context->scratch;
    const interp_leaf *color = NULL;
    for (uint32_t i = 0; i < p->outputs.count; i++) {
        if (p->outputs.data[i].offset < INTERP_LOCATION_OFFSET(1, 0))
            color = &p->outputs.data[i];
    }
    if (p->model != SPV_ExecutionModel_Fragment || !color)
        util_fail(arena->trap, HONE_ERROR_ARGUMENT,
                  "--png needs a fragment shader with an output at location 0");
    uint32_t width = l->request->size[0], height = l->request->size[1];
    uint8_t *rgba = util_alloc(arena, (size_t)4 * width * height);
    for (uint32_t row = 0; row < height; row += 2) {
        util_arena_mark mark = util_arena_save(scratch);
        interp_world *world = new_world(l);
        memcpy(world->picture, l->request->size, sizeof world->picture);
        world->picture_row = row;
        interp_launch_groups(world, (const uint32_t[]){(width + 1) / 2, 1, 1});
        interp_run *run = execute(l, world);
        for (uint32_t i = 0; i < world->launch.invocations; i++) {
            size_t x = i / 4 * 2 + i % 2, y = row + i / 2 % 2;
            if (x < width && y < height)
                cli_take_pixel(run, i, color->want.kind == IR_FLOAT, rgba + 4 * (y * width + x));
        }
        util_arena_rewind(scratch, mark);
    }
    cli_write_png(arena, l->request->png_path, rgba, width, height);
}

static void run_shader(cli_job *job, const cli_shader *shader, void *user)
{
    const request *r = user;
    const opt_options *values = &job->session->options->values;
    util_arena *arena = &job->context->arena;
    cli_shader chosen = r->target ? cli_choose_entry_point(job, shader, r->entry_point) : *shader;
    ir_module *m =
        spv_read(arena, &job->context->scratch, spv_load(arena, chosen.spirv, chosen.size),
                 &(spv_read_options){.max_id_bound = values->max_id_bound});
    const ir_inst *entry = interp_find_entry_point(arena->trap, m, r->entry_point);
    interp_decoding how = {.is_exact = true,
                           .keeps_specials = values->float_exact || interp_has_fast_math(m),
                           .given_specs = {opt_give_spec, values},
                           .bindings = interp_bindings_new(arena),
                           .hints = interp_find_hints(arena, m)};
    launcher l = {.request = r, .job = job};
    l.program = interp_decode(arena, m, entry, ir_func_of(ir_arg(m, entry, 0)), &how);
    if (r->inputs.root)
        l.settings = interp_read_settings(arena, l.program, &r->inputs);
    if (r->target)
        l.code = backend_compile(job->context, r->target, values, &(backend_options){0},
                                 chosen.spirv, chosen.size);
    if (r->png_path && l.program->model != SPV_ExecutionModel_Fragment && *shader->part)
        return; /* another stage of a file with several */
    if (*shader->part && !r->png_path && !r->as_json)
        util_text_printf(&job->out, "%s:\n", shader->part + 1);
    (r->png_path ? draw : print_results)(&l);
}

int cmd_run(cli_session *session, int argc, char **argv)
{
    request r = {.steps = DEFAULT_STEPS, .subgroup_size = INTERP_SUBGROUP_SIZE};
    cli_parse(session, &syntax, argc, argv, &r);
    if (r.png_path ? r.as_json || r.shows_inputs || r.groups[0] || r.invocation : r.size[0])
        cli_bad_usage(session, "--size goes with --png, and --json, --show-inputs, --groups and "
                               "--invocation go without it");
    if (r.target && r.png_path)
        cli_bad_usage(session, "--png draws with the interpreter, and takes no --target");
    if (r.target && r.target->lowering->subgroup_size)
        r.subgroup_size = r.target->lowering->subgroup_size;
    if (cli_is_folder(session->operands[0]))
        cli_bad_usage(session, "%s is a folder; name one shader", session->operands[0]);
    if (!r.size[0])
        r.size[0] = r.size[1] = DEFAULT_PICTURE_SIZE;
    cli_files files = cli_find_shaders(session, session->operands, 1, NULL);
    r.inputs = cli_read_inputs(session, r.inputs_path);
    cli_outcomes outcomes = cli_run(session, &files, (cli_work){.run = run_shader, .user = &r});
    json_decref(r.inputs.root);
    return outcomes.failures ? CLI_FAILED : CLI_DONE;
}
