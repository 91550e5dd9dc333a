/* Making up inputs. Each is a function of the seed, its address and the load that first reads it.
 */
#include "interp/world.h"

#define DEFAULT_BUFFER_SIZE 4096u
#define TAME_SEEDS 2

#define VERTICES 3

typedef struct dice {
    uint64_t key, count;
    const interp_profile *profile;
} dice;

static uint64_t roll(dice *d)
{
    return interp_mix(d->key, d->count++);
}

static bool chance(dice *d, unsigned percent)
{
    return percent && roll(d) % 100 < percent;
}

static double between(dice *d, double low, double high)
{
    return low + (high - low) * (double)(roll(d) >> 11) * 0x1p-53;
}

#define PICK(d, array) ((array)[roll(d) % UTIL_COUNT(array)])

static interp_profile choose_profile(uint64_t key, uint32_t seed)
{
    static const double floats[][2] = {{0.05, 1}, {0.05, 1}, {-1, 1},     {-1, 1},   {0.1, 2},
                                       {-3, 3},   {0, 0},    {0.01, 0.3}, {0.5, 20}, {0.6, 1.1}};
    static const int32_t integers[][2] = {{1, 3}, {0, 1}, {0, 3},  {1, 2},  {0, 4},   {1, 1},
                                          {2, 8}, {0, 8}, {-2, 5}, {8, 40}, {32, 300}};
    static const uint8_t seldom[] = {0, 0, 15, 40}, often[] = {0, 40, 70, 100};
    static const uint8_t rarely[] = {0, 0, 0, 0, 0, 10, 10, 40};
    if (seed < TAME_SEEDS)
        return (interp_profile){0.05, 1, 1, 3, .casts = 50 * seed, .tame_matrices = true};
    dice d = {.key = key};
    const double *range = PICK(&d, floats);
    const int32_t *span = PICK(&d, integers);
    interp_profile p = {.low = range[0], .high = range[1], .least = span[0], .most = span[1]};
    p.round_floats = PICK(&d, seldom);
    p.zero_integers = PICK(&d, seldom);
    p.own_constants = PICK(&d, often);
    p.any_constants = PICK(&d, rarely);
    p.random_bits = PICK(&d, often);
    p.edges = PICK(&d, rarely);
    p.casts = PICK(&d, often);
    p.scattered = chance(&d, 35) ? 20 + roll(&d) % 70 : 0;
    p.saturated_images = chance(&d, 20);
    p.tame_matrices = chance(&d, 60);
    p.specials = chance(&d, 15) ? 25 : 0;
    p.is_far = chance(&d, 12);
    return p;
}

interp_world *interp_world_new(util_arena *arena, interp_bindings *bindings,
                               const interp_hint *module_hint, uint64_t seed)
{
    interp_world *world = UTIL_NEW(arena, interp_world, 1);
    *world = (interp_world){.arena = arena, .bindings = bindings, .module_hint = module_hint};
    world->lineage = seed_lineage_of(seed);
    world->key = interp_mix(0, world->lineage.base);
    world->profile = world->profiles[0] = choose_profile(world->key, world->lineage.base);
    for (unsigned i = 0; i < world->lineage.count; i++) {
        const seed_change *change = &world->lineage.changes[i];
        world->profiles[1 + i] = choose_profile(change->key, TAME_SEEDS);
        if (change->kind == CHANGE_SCENE) {
            world->key = change->key;
            world->profile = world->profiles[1 + i];
        }
    }
    return world;
}

/* The last change that covers an input draws it. */
static dice dice_for(const interp_world *world, interp_address address, const interp_want *want)
{
    for (unsigned i = world->lineage.count; i-- > 0;) {
        const seed_change *change = &world->lineage.changes[i];
        bool is_by_use = change->kind == CHANGE_USES && want->hint;
        if (change->kind >= CHANGE_PLACES &&
            seed_change_hits(change, is_by_use ? want->hint->name : address))
            return (dice){interp_mix(change->key, address), 0, &world->profiles[1 + i]};
    }
    return (dice){interp_mix(interp_mix(0, world->lineage.base), address), 0, world->profiles};
}

void interp_plan_launch(interp_world *world, uint32_t model, const uint32_t local_size[3],
                        uint32_t subgroup_size)
{
    interp_launch *launch = &world->launch;
    *launch = (interp_launch){model, VERTICES, 1, {1, 1, 1}, {1, 1, 1}, subgroup_size, 0};
    if (model == SPV_ExecutionModel_Fragment) {
        launch->group_size = 4;
        launch->invocations = world->key >> 40 & 3 ? 4 : 8;
    } else if (model == SPV_ExecutionModel_GLCompute) {
        dice d = {.key = ~world->key};
        static const uint16_t near_grid[] = {4, 3, 2}, far_grid[] = {2000, 300, 8};
        const uint16_t *grid = world->profile.is_far ? far_grid : near_grid;
        uint32_t all = 1;
        for (unsigned axis = 0; axis < 3; axis++) {
            launch->local_size[axis] = local_size[axis];
            launch->group_size *= local_size[axis];
            all *= launch->num_workgroups[axis] = 1 + roll(&d) % grid[axis];
        }
        /* Most shaders skip what lies past their sizes, so the first workgroup does the most. */
        uint32_t groups = launch->group_size <= 8 ? 4 : launch->group_size <= 32 ? 2 : 1;
        groups = UTIL_MIN(groups, all);
        bool starts_late = world->profile.is_far || (groups == 1 && chance(&d, 35));
        world->first_group = starts_late ? roll(&d) % all : 0;
        world->group_step = 1 + roll(&d) % (all / groups);
        launch->invocations = groups * launch->group_size;
    } else if (!interp_has_own_outputs(model)) {
        memcpy(launch->local_size, local_size, sizeof launch->local_size);
        launch->invocations = launch->group_size = local_size[0] * local_size[1] * local_size[2];
        launch->num_workgroups[0] = 4;
        world->first_group = world->key >> 40 & 3;
    }
    world->team = launch->group_size;
}

void interp_launch_groups(interp_world *world, const uint32_t count[3])
{
    interp_launch *launch = &world->launch;
    memcpy(launch->num_workgroups, count, sizeof launch->num_workgroups);
    launch->invocations = count[0] * count[1] * count[2] * launch->group_size;
    world->first_group = 0;
    world->group_step = 1;
    world->team = launch->group_size;
}

static bool pick_constant(const interp_world *world, dice *d, const interp_hint *hint,
                          double *constant)
{
    if (!hint || !hint->constants.count || !chance(d, d->profile->own_constants))
        hint = chance(d, d->profile->any_constants) ? world->module_hint : NULL;
    if (!hint || !hint->constants.count)
        return false;
    *constant = hint->constants.data[roll(d) % hint->constants.count];
    return true;
}

static double plain_float(const interp_profile *p, dice *d)
{
    return p->low < p->high ? between(d, p->low, p->high) : exp2(between(d, -7, 7));
}

static bool may_be_special(const interp_world *world, const interp_want *want)
{
    return !world->is_foreign &&
           (world->keeps_specials || (want->hint && (want->hint->uses & HINT_SPECIAL)));
}

static double make_float(const interp_world *world, dice *d, const interp_want *want)
{
    static const double round_values[] = {0, 0, 0, 1, 1, 1, 2, 0.5, -1};
    static const double edges[] = {-0.0, 255, 256, 1000, -100, 1e-4, 3, 4};
    static const double specials[] = {NAN, NAN, INFINITY, -INFINITY};
    const interp_profile *p = d->profile;
    double constant;
    if (may_be_special(world, want) && chance(d, p->specials))
        return PICK(d, specials);
    if (want->in_matrix && p->tame_matrices)
        return want->on_diagonal + between(d, -0.1, 0.2);
    if (pick_constant(world, d, want->hint, &constant))
        return chance(d, 50) ? constant
                             : constant + between(d, -0.6, 0.6) * (constant ? constant : 1);
    if (chance(d, p->edges / 2))
        return PICK(d, edges);
    return !want->in_matrix && chance(d, p->round_floats) ? PICK(d, round_values)
                                                          : plain_float(p, d);
}

static uint64_t make_integer(const interp_world *world, dice *d, const interp_want *want)
{
    const interp_profile *p = d->profile;
    uint64_t top = (uint64_t)1 << (want->width - 1);
    double constant;
    bool is_packed = want->width <= 16 || (want->hint && (want->hint->uses & HINT_BITS));
    if (is_packed && chance(d, p->random_bits))
        return chance(d, p->edges) ? roll(d) : roll(d) & ~(uint64_t)0x40004000; /* finite floats */
    if (pick_constant(world, d, want->hint, &constant))
        return (uint64_t)(int64_t)constant + (chance(d, 70) ? 0 : roll(d) % 2 * 2 - 1);
    if (chance(d, p->edges)) {
        uint64_t any = roll(d), edges[] = {UINT64_MAX, top, top - 1, 255, 0xffff, any, any};
        return PICK(d, edges);
    }
    if (chance(d, p->scattered)) {
        uint64_t power = (uint64_t)1 << roll(d) % 11;
        return chance(d, 60) ? power : 1 + roll(d) % power;
    }
    if (chance(d, p->zero_integers))
        return 0;
    int32_t least = want->is_signed ? p->least : UTIL_MAX(p->least, 0);
    return (uint64_t)(int64_t)least + roll(d) % (uint32_t)(p->most - least + 1);
}

static uint64_t make_scalar(const interp_world *world, dice *d, const interp_want *want)
{
    unsigned uses = want->hint ? want->hint->uses : 0;
    bool is_address = want->kind == IR_INT && (uses & HINT_ADDRESS);
    if (want->kind == IR_OTHER || (is_address && want->width == 64))
        return (1 + roll(d) % 0xfff) << 32;
    if (is_address && want->is_pair)
        return want->lane ? 1 + roll(d) % 0xfff : 0;
    bool is_float = want->kind == IR_FLOAT;
    /* Code translated from other shader formats keeps both kinds in one type. */
    if (is_float && (uses & HINT_INTEGER) && want->width == 32)
        is_float = !chance(d, d->profile->casts / 2);
    else if (!is_float && (uses & HINT_FLOAT) && want->width >= 16)
        is_float = !chance(d, d->profile->casts);
    return is_float ? interp_float_bits(make_float(world, d, want), want->width)
                    : make_integer(world, d, want) & util_mask(want->width);
}

static double picture_varying(const interp_world *world, uint32_t invocation, unsigned component)
{
    if (component >= 2)
        return 1;
    uint64_t pixel = interp_make_up_builtin(world, invocation, SPV_BuiltIn_FragCoord, component);
    return interp_float_value(pixel, 32) / world->picture[component];
}

/* Most inputs are a gentle plane over the quad, so that most branches take the quad whole. */
static double make_varying(const interp_world *world, dice *d, uint32_t invocation,
                           const interp_want *want)
{
    double value = make_float(world, d, want);
    if ((want->qualifiers & INTERP_FLAT) || !isfinite(value) || chance(d, d->profile->round_floats))
        return value;
    double scale = UTIL_MAX(fabs(value), 0.25) * (chance(d, 75) ? 0.04 : 0.3);
    double across = between(d, -scale, scale), down = between(d, -scale, scale);
    return value + across * ((invocation & 1) + 0.25) + down * ((invocation >> 1 & 1) + 0.25);
}

static uint64_t make_input(const interp_world *world, interp_address address,
                           const interp_want *want)
{
    uint32_t invocation = interp_offset_of(address) >> INTERP_STAGE_SHIFT;
    uint32_t offset = address & util_mask(INTERP_STAGE_SHIFT);
    if (offset >= INTERP_FIRST_BUILTIN_OFFSET)
        return interp_make_up_builtin(
            world, invocation, (offset - INTERP_FIRST_BUILTIN_OFFSET) / 256, offset % 256 / 4);
    bool is_fragment = world->launch.model == SPV_ExecutionModel_Fragment;
    uint32_t primitive = world->picture[0] ? 0 : is_fragment ? invocation / 4 : invocation;
    dice d = dice_for(world, interp_stage_address(SPACE_INPUTS, primitive, offset), want);
    uint64_t bits;
    if (!is_fragment || want->kind != IR_FLOAT)
        bits = make_scalar(world, &d, want);
    else if (world->picture[0] && !(want->qualifiers & INTERP_FLAT))
        bits = interp_float_bits(picture_varying(world, invocation, want->lane), want->width);
    else
        bits = interp_float_bits(make_varying(world, &d, invocation, want), want->width);
    if (want->width >= 32)
        return bits;
    if (want->kind == IR_FLOAT)
        return interp_float_bits(interp_float_value(bits, want->width), 32);
    return want->is_signed ? (uint32_t)util_sign_extend(bits, want->width) : bits;
}

uint64_t interp_make_up(const interp_world *world, interp_address address, unsigned size,
                        const interp_want *want)
{
    interp_want any = {.kind = size > 1 ? IR_FLOAT : IR_INT, .width = 8 * size};
    if (interp_space_of(address) == SPACE_INPUTS)
        return make_input(world, address, want ? want : &any);
    const interp_binding *binding = interp_binding_at(world->bindings, address);
    if (binding && binding->image.kind != IR_OTHER)
        return interp_initial_channel(world, binding->image, address, 0) >> address % 4 * 8;
    if (world->zero_by_default)
        return 0;
    dice d = dice_for(world, address, want ? want : &any);
    return make_scalar(world, &d, want ? want : &any);
}

/* One coordinate of the index-th point of a grid that is counted along x first. */
static uint32_t grid_coordinate(uint32_t index, const uint32_t size[3], uint32_t axis)
{
    for (uint32_t i = 0; i < axis; i++)
        index /= size[i];
    return index % size[axis];
}

static uint64_t subgroup_mask_word(uint32_t builtin, uint32_t lane, uint32_t size, uint32_t word)
{
    uint64_t mask = 0;
    for (uint32_t bit = 0, other = 32 * word; bit < 32 && other < size; bit++, other++) {
        bool is_set =
            other == lane
                ? builtin == SPV_BuiltIn_SubgroupEqMask || builtin == SPV_BuiltIn_SubgroupGeMask ||
                      builtin == SPV_BuiltIn_SubgroupLeMask
            : other > lane
                ? builtin == SPV_BuiltIn_SubgroupGeMask || builtin == SPV_BuiltIn_SubgroupGtMask
                : builtin == SPV_BuiltIn_SubgroupLeMask || builtin == SPV_BuiltIn_SubgroupLtMask;
        mask |= (uint64_t)is_set << bit;
    }
    return mask;
}

static double frag_coord(const interp_world *world, dice *d, uint32_t invocation, uint32_t axis)
{
    if (axis == 3 && world->has_simple_w)
        return 1.0 / (2 << roll(d) % 3);
    if (axis >= 2)
        return world->picture[0] ? 0.5 * (axis - 1) : between(d, 0.1, 1);
    uint64_t place = roll(d), quads = world->profile.is_far ? 2048 : chance(d, 50) ? 4 : 32;
    uint32_t corner = !world->picture[0] ? place % quads * 2
                      : axis == 0        ? invocation / 4 * 2
                                         : world->picture_row;
    return corner + (invocation >> axis & 1) + 0.5;
}

double interp_sample_position(uint32_t sample, unsigned axis)
{
    return (sample * (axis ? 11 : 5) + 8) % 16 / 16.0;
}

uint64_t interp_make_up_builtin(const interp_world *world, uint32_t invocation, uint32_t builtin,
                                uint32_t component)
{
    const interp_launch *launch = &world->launch;
    uint32_t local = invocation % launch->group_size, axis = component % 3;
    uint32_t group = invocation / launch->group_size;
    uint32_t lane = invocation % world->team % launch->subgroup_size;
    dice d = {.key = interp_mix(world->key, (uint64_t)group << 32 | builtin << 8 | component)};
    uint32_t workgroup = grid_coordinate(world->first_group + group * world->group_step,
                                         launch->num_workgroups, axis);
    uint32_t instance = world->key >> 8 & (world->profile.is_far ? 0x3ff : 3);
    uint32_t first_vertex = (world->key >> 16 & (world->profile.is_far ? 0xffff : 1)) * 3;
    uint32_t sample = world->is_foreign || world->picture[0] ? 0 : world->key >> 48 & 3;
    switch (builtin) {
    case SPV_BuiltIn_VertexId:
    case SPV_BuiltIn_VertexIndex: return first_vertex + invocation;
    case SPV_BuiltIn_BaseVertex: return first_vertex;
    case SPV_BuiltIn_InstanceId:
    case SPV_BuiltIn_InstanceIndex: return instance;
    case SPV_BuiltIn_BaseInstance: return instance / 2;
    case SPV_BuiltIn_DrawIndex:
    case SPV_BuiltIn_ViewIndex: return world->key >> 24 & 1;
    case SPV_BuiltIn_FragCoord:
        return interp_float_bits(frag_coord(world, &d, invocation, component), 32);
    case SPV_BuiltIn_PointCoord:
        return interp_float_bits(between(&d, 0, 0.9) + (local >> axis & 1) * 0.0625, 32);
    case SPV_BuiltIn_SamplePosition:
        return interp_float_bits(interp_sample_position(sample, axis), 32);
    case SPV_BuiltIn_BaryCoordKHR:
    case SPV_BuiltIn_BaryCoordNoPerspKHR:
    case SPV_BuiltIn_ClipDistance:
    case SPV_BuiltIn_CullDistance:
        return interp_float_bits(between(&d, 0, 0.5) + local * 0.03125, 32);
    case SPV_BuiltIn_Position:
    case SPV_BuiltIn_PointSize:
    case SPV_BuiltIn_TessLevelOuter:
    case SPV_BuiltIn_TessLevelInner:
    case SPV_BuiltIn_TessCoord: return interp_float_bits(between(&d, 0.05, 1), 32);
    case SPV_BuiltIn_InvocationId: return local;
    case SPV_BuiltIn_PatchVertices: return VERTICES;
    case SPV_BuiltIn_FrontFacing: return world->picture[0] || chance(&d, 60);
    case SPV_BuiltIn_SampleMask: return 1u << sample;
    case SPV_BuiltIn_SampleId: return sample;
    case SPV_BuiltIn_DeviceIndex: /* the back ends compile for one GPU */
    case SPV_BuiltIn_HelperInvocation: return 0;
    case SPV_BuiltIn_NumWorkgroups: return launch->num_workgroups[axis];
    case SPV_BuiltIn_WorkgroupSize: return launch->local_size[axis];
    case SPV_BuiltIn_WorkgroupId: return workgroup;
    case SPV_BuiltIn_LocalInvocationIndex: return local;
    case SPV_BuiltIn_LocalInvocationId: return grid_coordinate(local, launch->local_size, axis);
    case SPV_BuiltIn_GlobalInvocationId:
        return workgroup * launch->local_size[axis] +
               grid_coordinate(local, launch->local_size, axis);
    case SPV_BuiltIn_SubgroupSize: return launch->subgroup_size;
    case SPV_BuiltIn_NumSubgroups: return (launch->group_size - 1) / launch->subgroup_size + 1;
    case SPV_BuiltIn_SubgroupId: return local / launch->subgroup_size;
    case SPV_BuiltIn_SubgroupLocalInvocationId: return lane;
    case SPV_BuiltIn_SubgroupEqMask:
    case SPV_BuiltIn_SubgroupGeMask:
    case SPV_BuiltIn_SubgroupGtMask:
    case SPV_BuiltIn_SubgroupLeMask:
    case SPV_BuiltIn_SubgroupLtMask:
        return subgroup_mask_word(builtin, lane, launch->subgroup_size, component);
    default: return world->picture[0] ? 0 : roll(&d) % 4;
    }
}

const interp_given *interp_given_at(const interp_world *world, interp_address address)
{
    for (uint32_t i = 0; i < world->given.count; i++) {
        if (world->given.data[i].address == address - interp_offset_of(address))
            return &world->given.data[i];
    }
    return NULL;
}

uint32_t interp_size_of_buffer(const interp_world *world, interp_address address)
{
    const interp_given *given = interp_given_at(world, address);
    return given ? given->size : DEFAULT_BUFFER_SIZE >> (world->key >> 32 & 3);
}
