/* targets.c: the table that pairs back ends with their simulators. */
#include "cli/targets.h"

#include "adreno/adreno.h"
#include "adreno/sim/simulator.h"
#include "midgard/midgard.h"
#include "midgard/sim/simulator.h"
#include "valhall/sim/simulator.h"
#include "valhall/valhall.h"

static const struct {
    const backend *compiler;
    interp_simulator simulate;
} targets[] = {{&a630_backend, a630_simulate},
               {&a750_backend, a750_simulate},
               {&midgard_backend, midgard_simulate},
               {&valhall_backend, valhall_simulate}};

const backend *cli_find_target(const char *name)
{
    for (size_t i = 0; i < UTIL_COUNT(targets); i++) {
        if (!strcmp(name, targets[i].compiler->lowering->target))
            return targets[i].compiler;
    }
    return NULL;
}

interp_simulator cli_simulator_of(const backend *target)
{
    size_t i = 0;
    while (targets[i].compiler != target)
        i++;
    return targets[i].simulate;
}

const backend *cli_require_target(const cli_session *session, const char *name)
{
    if (!name)
        cli_bad_usage(session, "no target; give --target " CLI_TARGET_NAMES);
    const backend *target = cli_find_target(name);
    if (!target)
        cli_bad_usage(session, "unknown target '%s'; give --target " CLI_TARGET_NAMES, name);
    return target;
}

const char *cli_varying_path(util_arena *arena, const char *path)
{
    size_t length = strlen(path);
    if (length > 4 && !strcmp(path + length - 4, ".bin"))
        length -= 4;
    return util_format(arena, "%.*s.varying.bin", (int)length, path);
}
