/* How far two versions of a shader are from the first one's results in 64 bits:
 *
 *     accuracy ORIGINAL.spv OPTIMIZED.spv...
 *
 * For each pair, and then for all, it prints the count of the floats that the shaders computed and
 * wrote, and the median and the 99th percentile of each version's error, in units of the last
 * place. The inputs are those of the first seeds of `hone check`. */
#include "api/context.h"
#include "interp/program.h"

#include <stdio.h>
#include <stdlib.h>

#define SEEDS 8
#define STEP_LIMIT 300000
#define VALUES_PER_SEED 512 /* so that no large buffer outweighs the other shaders */
#define MAX_SIZE (1 << 22)

typedef UTIL_VEC(double) errors;

typedef struct meter {
    util_arena *kept, *arena, *scratch;
    errors errors[2]; /* of the original, and of the other */
} meter;

static const ir_module *read_module(const meter *m, const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        util_fail(m->arena->trap, HONE_ERROR_INPUT, "cannot be read");
    void *bytes = util_alloc(m->arena, MAX_SIZE);
    size_t size = fread(bytes, 1, MAX_SIZE, file);
    fclose(file);
    return spv_read(m->arena, m->scratch, spv_load(m->arena, bytes, size), NULL);
}

static interp_program *decode(const meter *m, const ir_module *module, const interp_decoding *how)
{
    const ir_inst *entry = interp_find_entry_point(m->arena->trap, module, NULL);
    return interp_decode(m->arena, module, entry, ir_func_of(ir_arg(module, entry, 0)), how);
}

/* False unless the wide run computed a float here, and the original gives a number too. */
static bool measure_value(meter *m, interp_run *runs[3], interp_address address)
{
    interp_cell wide = interp_read(runs[2], address, 4, NULL);
    interp_cell own = interp_read(runs[0], address, 4, NULL);
    if (wide.unknown || !(wide.error < 0) || own.unknown ||
        !isfinite(interp_float_value(own.bits, 32)))
        return false;
    double truth = real_wide_value(wide);
    double unit = ldexp(1, (fabs(truth) < FLT_MIN ? FLT_MIN_EXP - 1 : ilogb(truth)) - 23);
    for (int side = 0; side < 2; side++) {
        double found = interp_float_value(interp_read(runs[side], address, 4, NULL).bits, 32);
        UTIL_PUSH(m->kept, m->errors[side], isnan(found) ? INFINITY : fabs(found - truth) / unit);
    }
    return true;
}

static void measure_runs(meter *m, interp_run *runs[3])
{
    unsigned count = 0;
    for (uint32_t i = 0; i < runs[2]->pages.list.count && count < VALUES_PER_SEED; i++) {
        const interp_page *page = runs[2]->pages.list.data[i];
        for (unsigned at = 0; at < INTERP_PAGE_SIZE; at += 4) {
            if (interp_space_of(page->address) != SPACE_SHARED && (page->written >> at & 1) &&
                interp_stored_size(page, at) == 4)
                count += measure_value(m, runs, page->address + at);
        }
    }
}

static void measure_pair(meter *m, char **paths)
{
    const ir_module *original = read_module(m, paths[0]), *other = read_module(m, paths[1]);
    interp_decoding how = {.bindings = interp_bindings_new(m->arena),
                           .hints = interp_find_hints(m->arena, original)};
    interp_program *programs[3] = {decode(m, original, &how)};
    how.is_wide = true;
    programs[2] = decode(m, original, &how);
    programs[1] = decode(m, other, &(interp_decoding){.bindings = how.bindings});
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        interp_world *world = interp_world_for(m->arena, programs[0], seed, INTERP_SUBGROUP_SIZE);
        interp_join_groups(world, programs[1]);
        interp_run *runs[3];
        bool has_ended = true;
        for (int i = 0; i < 3 && has_ended; i++) {
            runs[i] = interp_run_new(world);
            runs[i]->step_limit = STEP_LIMIT;
            has_ended = interp_execute(programs[i], runs[i]) && !runs[i]->any_doubtful;
        }
        if (has_ended)
            measure_runs(m, runs);
    }
}

static int compare_errors(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void report(meter *m, const char *name, uint32_t first)
{
    size_t count = m->errors[0].count - first;
    printf("%s\t%zu", name, count);
    for (int side = 0; count && side < 2; side++) {
        double *values = m->errors[side].data + first;
        qsort(values, count, sizeof *values, compare_errors);
        printf("\t%.4g\t%.4g", values[count / 2], values[count * 99 / 100]);
    }
    printf("\n");
}

static void try_pair(meter *m, char **paths)
{
    uint32_t first = m->errors[0].count;
    util_arena_reset(m->arena);
    if (setjmp(m->arena->trap->jump) != 0) {
        fprintf(stderr, "%s: %s\n", paths[0], m->arena->trap->message);
        return;
    }
    measure_pair(m, paths);
    report(m, paths[0], first);
}

int main(int argc, char **argv)
{
    hone_context *context = hone_context_create();
    if (argc < 3 || argc % 2 == 0 || !context) {
        fputs("usage: accuracy ORIGINAL.spv OPTIMIZED.spv...\n", stderr);
        return 2;
    }
    util_arena kept;
    util_arena_init(&kept, util_system_allocator(), &context->trap);
    meter m = {.kept = &kept, .arena = &context->arena, .scratch = &context->scratch};
    puts("module\tvalues\toriginal_median\toriginal_p99\tmedian\tp99");
    for (int i = 1; i < argc; i += 2)
        try_pair(&m, argv + i);
    report(&m, "all", 0);
    util_arena_destroy(&kept);
    hone_context_destroy(context);
    return 0;
}
