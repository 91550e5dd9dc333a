/* The world that a shader runs in, shared by the reference interpreter and the simulators.
 *
 * For each seed the interpreter runs the original module first, and makes up each input when it is
 * first read. A simulator then gets an interp_run with the same inputs, executes every invocation
 * of the launch through the calls below, and returns. What it wrote is compared with the
 * interpreter's record. Any input may be read at any time, also one that the shader never uses. */
#ifndef HONE_INTERP_ENV_H
#define HONE_INTERP_ENV_H

#include "ir/ir.h"

typedef struct interp_run interp_run;

/* The caller's values for specialization constants. `give` says whether it has one for the id, and
 * unless `bits` is NULL gives it as bits of that type, or fails. A NULL `give` has none. */
typedef struct interp_given_specs {
    bool (*give)(const void *user, util_trap *trap, uint32_t id, const ir_type *type,
                 uint64_t *bits);
    const void *user;
} interp_given_specs;

/* Invocations are numbered from 0. Those of a quad or a workgroup are adjacent: a quad is top left,
 * top right, bottom left, bottom right, and a workgroup is in the order of LocalInvocationIndex.
 * None starts as a helper. A simulator may run them in any order. */
typedef struct interp_launch {
    uint32_t model; /* SPV_ExecutionModel_Vertex, _Fragment or _GLCompute */
    uint32_t invocations;
    uint32_t group_size; /* 1 for vertices, 4 for quads, or the invocations of a workgroup */
    uint32_t local_size[3], num_workgroups[3];
    uint32_t subgroup_size;
    uint64_t step_limit; /* of machine instructions over all invocations; far more than is needed */
} interp_launch;

const interp_launch *interp_launch_of(const interp_run *run);

typedef enum interp_stop_kind {
    INTERP_STOP_FAULT,      /* wrong for any input, such as a missing delay: always a difference */
    INTERP_STOP_ASTRAY,     /* over the step limit or out of bounds: a difference, unless the
                               original's own behaviour is undefined on this seed */
    INTERP_STOP_UNSUPPORTED /* the simulator lacks something: the shader is skipped */
} interp_stop_kind;

/* Abandons the run by longjmp, so keep a simulator's memory in interp_arena. */
_Noreturn void interp_stop(interp_run *run, interp_stop_kind kind, const char *format, ...)
    UTIL_PRINTF(3, 4);
/* A simulator that returns says how many instructions it ran, over all invocations, so that a slow
 * one gets fewer seeds. */
void interp_count_steps(interp_run *run, uint64_t steps);
/* Adds to the cycles that an invocation has taken, in the measure of its back end's costs. Those of
 * the preamble, of helpers and of retries do not count. */
void interp_count_cycles(interp_run *run, uint32_t invocation, uint64_t cycles);
/* Freed after the seed. */
util_arena *interp_arena(interp_run *run);

/* Stage inputs and outputs are 32-bit words. A 16-bit value travels widened to a 32-bit float or
 * integer, a 64-bit one takes two components, and a bool is 0 or 1. Fragment inputs are already
 * interpolated, and are the same at the centre, the centroid and the sample. The component of a
 * built-in is its lane or array element. */

#define INTERP_SECOND_SOURCE 64 /* added to the location of a fragment output with Index 1 */

uint32_t interp_input(interp_run *run, uint32_t invocation, uint32_t location, uint32_t component);
uint32_t interp_builtin(interp_run *run, uint32_t invocation, uint32_t builtin, uint32_t component);
void interp_output(interp_run *run, uint32_t invocation, uint32_t location, uint32_t component,
                   uint32_t word);
void interp_builtin_output(interp_run *run, uint32_t invocation, uint32_t builtin,
                           uint32_t component, uint32_t word);
/* For an output that the machine code only keeps in a changed form: it agrees if the original's
 * value can lie in the range. The range of all floats also admits NaN. */
void interp_builtin_output_between(interp_run *run, uint32_t invocation, uint32_t builtin,
                                   uint32_t component, float low, float high);
/* The fragment's outputs do not count. The caller holds back its later stores. */
void interp_discard(interp_run *run, uint32_t invocation);

/* Memory is one sparse 64-bit space, in which every access is in bounds. A resource's address plus
 * a byte offset is an address, and so is a buffer address that the shader has loaded. Images and
 * samplers are named by their addresses too. Shared and scratch memory are the simulator's own. */

typedef uint64_t interp_address;

#define INTERP_PUSH_CONSTANTS ((interp_address)1 << 54)

/* `element` indexes an array of descriptors. */
interp_address interp_resource(interp_run *run, uint32_t set, uint32_t binding, uint32_t element);
/* In bytes, as OpArrayLength sees it. */
uint32_t interp_buffer_size(interp_run *run, interp_address buffer);
/* Of 1 to 8 bytes, little-endian, at any alignment. An atomic is a load and a store. */
uint64_t interp_load(interp_run *run, interp_address address, unsigned size);
void interp_store(interp_run *run, interp_address address, unsigned size, uint64_t bits);

/* Images. A texel is four 32-bit floats or integers, as the image's sampled type says. */

typedef struct interp_image_info {
    uint32_t dim; /* SPV_Dim_ */
    bool arrayed, is_storage;
    uint8_t kind;     /* IR_FLOAT or IR_INT */
    uint8_t channels; /* that a storage image's format has */
    uint32_t size[3]; /* of the level asked for; 1 along an axis that the image lacks */
    uint32_t layers;  /* whole cubes, for a cube; 1 unless arrayed */
    uint32_t levels, samples;
} interp_image_info;

typedef struct interp_sampling {
    interp_address image, sampler; /* equal for a combined image and sampler */
    float coord[3];                /* normalized, after any projection; a direction for a cube */
    float layer;                   /* rounded and clamped by the callee */
    /* With gradients the level is worked out from them, and `lod` is a bias. For an implicit level
     * they are the quad's coarse differences of `coord`: top right and bottom left less top left.
     */
    bool has_gradients, has_reference, is_gather;
    float ddx[3], ddy[3];
    float lod, min_lod;
    float reference;    /* for a depth comparison, whose result is in every channel */
    int32_t offset[3];  /* in texels */
    uint32_t component; /* to gather */
} interp_sampling;

/* `coord` is as SPIR-V gives it: a layer, or 6 * layer + face, follows the image's own axes, and
 * the rest is ignored. A subpass input takes the pixel's position. */
typedef struct interp_texel {
    interp_address image;
    int32_t coord[3];
    uint32_t level, sample;
} interp_texel;

interp_image_info interp_image_query(interp_run *run, interp_address image, uint32_t level);
void interp_image_sample(interp_run *run, const interp_sampling *sampling, uint32_t result[4]);
/* What OpImageQueryLod gives: the level that is read, and the level before clamping. */
void interp_image_query_lod(interp_run *run, const interp_sampling *sampling, float result[2]);
/* Fetches from a sampled image, or reads a storage image or a subpass input. */
void interp_image_read(interp_run *run, const interp_texel *texel, uint32_t result[4]);
void interp_image_write(interp_run *run, const interp_texel *texel, const uint32_t value[4]);
/* Of a storage texel's first channel, for atomics. */
interp_address interp_texel_address(interp_run *run, const interp_texel *texel);

#endif
