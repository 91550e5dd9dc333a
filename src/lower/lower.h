/* The lowered form: what both back ends select instructions from. See docs/lowering.md.
 *
 * One function in SSA. A value is 1 to 4 lanes of 1 (a bool), 16 or 32 bits, and has no type: the
 * operation says how it reads the bits. An operand is a value and a swizzle, so no instruction
 * extracts or shuffles. Nothing is dead, and everything lives in the module's arena. */
#ifndef HONE_LOWER_LOWER_H
#define HONE_LOWER_LOWER_H

#include "opt/opt.h"

/* Traits of operations. */
enum {
    LOWER_LANEWISE = 1 << 0, /* lane i of the result comes from lane i of each operand */
    LOWER_COMMUTATIVE = 1 << 1,
    LOWER_READS_FLOAT = 1 << 2,
    LOWER_WRITES_FLOAT = 1 << 3,
    LOWER_EFFECT = 1 << 4, /* keeps its order among effects, and among loads of what it writes */
    LOWER_CONVERGENT = 1 << 5, /* reads the other pixels of the quad; see lower_needs_quad */
    LOWER_MEMORY = 1 << 6,     /* has `mem`, and the operands of lower_mem_src */
    LOWER_TEXTURE = 1 << 7,    /* has `tex`, and the operands of lower_tex_src */
    LOWER_COMPARES = 1 << 8,   /* gives bools */
    LOWER_CONVERTS = 1 << 9,   /* from the operand's width to the result's */
    LOWER_SHIFTS = 1 << 10,
    LOWER_REDUCES = 1 << 11,  /* 2 to 4 lanes to one; never with `scalar` */
    LOWER_IO = 1 << 12,       /* has `io` */
    LOWER_SUBGROUP = 1 << 13, /* works across the active invocations */
    LOWER_FILTERS = 1 << 14,  /* a texture operation that uses its sampler, */
    LOWER_MEASURES = 1 << 15, /* that reads only the descriptor, */
    LOWER_STORAGE = 1 << 16,  /* or that reaches a storage image's texels */
    LOWER_WAVE_OP = LOWER_EFFECT | LOWER_SUBGROUP,
    LOWER_TEST = LOWER_LANEWISE | LOWER_COMPARES,
    LOWER_CAST = LOWER_LANEWISE | LOWER_CONVERTS,
    LOWER_FLOAT_ALU = LOWER_LANEWISE | LOWER_READS_FLOAT | LOWER_WRITES_FLOAT
};

/* X(name, text, operands, traits). Operands are as wide as the result unless a comment says not. */
#define LOWER_OPS(X)                                                                               \
    /* CONST and UNDEF are in no block. An undefined lane reaches only PHI, VEC and stores. */     \
    X(CONST, "const", 0, 0)                                                                        \
    X(UNDEF, "undef", 0, 0)                                                                        \
    X(PHI, "phi", 0, 0) /* an operand for each of the block's `preds` */                           \
    X(VEC, "vec", 0, 0) /* a one-lane operand for each lane; never of another VEC */               \
    /* There is no subtraction of floats, no division and no fused multiply-add. */                \
    X(FADD, "fadd", 2, LOWER_FLOAT_ALU | LOWER_COMMUTATIVE)                                        \
    X(FMUL, "fmul", 2, LOWER_FLOAT_ALU | LOWER_COMMUTATIVE)                                        \
    X(FMIN, "fmin", 2, LOWER_FLOAT_ALU | LOWER_COMMUTATIVE) /* of a NaN and x: x */                \
    X(FMAX, "fmax", 2, LOWER_FLOAT_ALU | LOWER_COMMUTATIVE)                                        \
    X(FNEG, "fneg", 1, LOWER_FLOAT_ALU)                                                            \
    X(FABS, "fabs", 1, LOWER_FLOAT_ALU)                                                            \
    X(FSAT, "fsat", 1, LOWER_FLOAT_ALU)                                                            \
    X(FSIGN, "fsign", 1, LOWER_FLOAT_ALU) /* only with has_fsign */                                \
    X(FFLOOR, "ffloor", 1, LOWER_FLOAT_ALU)                                                        \
    X(FCEIL, "fceil", 1, LOWER_FLOAT_ALU)                                                          \
    X(FTRUNC, "ftrunc", 1, LOWER_FLOAT_ALU)                                                        \
    X(FROUND_EVEN, "fround_even", 1, LOWER_FLOAT_ALU)                                              \
    X(FRCP, "frcp", 1, LOWER_FLOAT_ALU)                                                            \
    X(FRSQ, "frsq", 1, LOWER_FLOAT_ALU)                                                            \
    X(FSQRT, "fsqrt", 1, LOWER_FLOAT_ALU)                                                          \
    X(FEXP2, "fexp2", 1, LOWER_FLOAT_ALU)                                                          \
    X(FLOG2, "flog2", 1, LOWER_FLOAT_ALU)                                                          \
    X(FSIN, "fsin", 1, LOWER_FLOAT_ALU) /* the angle is as lower_options.angles says */            \
    X(FCOS, "fcos", 1, LOWER_FLOAT_ALU)                                                            \
    X(DDX, "ddx", 1, LOWER_FLOAT_ALU | LOWER_CONVERGENT) /* coarse, unless LOWER_FINE */           \
    X(DDY, "ddy", 1, LOWER_FLOAT_ALU | LOWER_CONVERGENT)                                           \
    X(FDOT, "fdot", 2, LOWER_READS_FLOAT | LOWER_WRITES_FLOAT | LOWER_COMMUTATIVE | LOWER_REDUCES) \
    X(ANY, "any", 1, LOWER_REDUCES)                                                                \
    X(ALL, "all", 1, LOWER_REDUCES)                                                                \
    X(IADD, "iadd", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(ISUB, "isub", 2, LOWER_LANEWISE) /* negation is 0 - x */                                     \
    X(IMUL, "imul", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    /* Only with has_mul24: a 32-bit product whose operands fit in 24 signed bits. */              \
    X(IMUL24, "imul24", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                     \
    /* Only with has_mul_high, and of 32 bits. */                                                  \
    X(UMUL_HIGH, "umul_high", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                               \
    X(IMUL_HIGH, "imul_high", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                               \
    X(IMIN, "imin", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(IMAX, "imax", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(UMIN, "umin", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(UMAX, "umax", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(IABS, "iabs", 1, LOWER_LANEWISE)                                                             \
    /* The count is as wide as the value, and is taken modulo that width. */                       \
    X(ISHL, "ishl", 2, LOWER_LANEWISE | LOWER_SHIFTS)                                              \
    X(ISHR, "ishr", 2, LOWER_LANEWISE | LOWER_SHIFTS)                                              \
    X(USHR, "ushr", 2, LOWER_LANEWISE | LOWER_SHIFTS)                                              \
    /* These four and SELECT also serve bools. */                                                  \
    X(IAND, "iand", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(IOR, "ior", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                           \
    X(IXOR, "ixor", 2, LOWER_LANEWISE | LOWER_COMMUTATIVE)                                         \
    X(INOT, "inot", 1, LOWER_LANEWISE)                                                             \
    X(SELECT, "select", 3, LOWER_LANEWISE) /* a bool, the value if true, the value if false */     \
    /* Of 32 bits. CLZ of zero is lower_options.clz_of_zero. */                                    \
    X(CLZ, "clz", 1, LOWER_LANEWISE)                                                               \
    X(BIT_COUNT, "bit_count", 1, LOWER_LANEWISE)                                                   \
    X(BIT_REVERSE, "bit_reverse", 1, LOWER_LANEWISE) /* only with has_bit_reverse */               \
    /* Of 16 or 32 bits, giving bools. Only FNE is true of a NaN. */                               \
    X(FEQ, "feq", 2, LOWER_TEST | LOWER_READS_FLOAT | LOWER_COMMUTATIVE)                           \
    X(FNE, "fne", 2, LOWER_TEST | LOWER_READS_FLOAT | LOWER_COMMUTATIVE)                           \
    X(FLT, "flt", 2, LOWER_TEST | LOWER_READS_FLOAT)                                               \
    X(FGE, "fge", 2, LOWER_TEST | LOWER_READS_FLOAT)                                               \
    X(IEQ, "ieq", 2, LOWER_TEST | LOWER_COMMUTATIVE)                                               \
    X(INE, "ine", 2, LOWER_TEST | LOWER_COMMUTATIVE)                                               \
    X(ILT, "ilt", 2, LOWER_TEST)                                                                   \
    X(IGE, "ige", 2, LOWER_TEST)                                                                   \
    X(ULT, "ult", 2, LOWER_TEST)                                                                   \
    X(UGE, "uge", 2, LOWER_TEST)                                                                   \
    /* Of 16 or 32 bits. The first three change that; F2F in any mode that no flag rules out. */   \
    X(F2F, "f2f", 1, LOWER_FLOAT_ALU | LOWER_CONVERTS)                                             \
    X(I2I, "i2i", 1, LOWER_CAST) /* only widens */                                                 \
    X(U2U, "u2u", 1, LOWER_CAST)                                                                   \
    X(F2I, "f2i", 1, LOWER_CAST | LOWER_READS_FLOAT)                                               \
    X(F2U, "f2u", 1, LOWER_CAST | LOWER_READS_FLOAT)                                               \
    X(I2F, "i2f", 1, LOWER_CAST | LOWER_WRITES_FLOAT)                                              \
    X(U2F, "u2f", 1, LOWER_CAST | LOWER_WRITES_FLOAT)                                              \
    /* INPUT's operand is the offset or the sample to interpolate at, if any. */                   \
    X(INPUT, "input", 1, LOWER_IO)                                                                 \
    X(BUILTIN, "builtin", 0, LOWER_IO)                                                             \
    X(OUTPUT, "output", 1, LOWER_EFFECT | LOWER_IO) /* once each, in the last block */             \
    X(LOAD, "load", 2, LOWER_MEMORY)                                                               \
    X(STORE, "store", 3, LOWER_MEMORY | LOWER_EFFECT)                                              \
    X(ATOMIC, "atomic", 4, LOWER_MEMORY | LOWER_EFFECT) /* gives the old value; see `mem` */       \
    X(BUFFER_SIZE, "buffer_size", 2, LOWER_MEMORY)      /* in bytes */                             \
    /* Texels have 4 lanes (1 if compared, but for a gather); `read_mask` says which matter. */    \
    X(SAMPLE, "sample", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_FILTERS)                             \
    X(FETCH, "fetch", LOWER_TEX_SRCS, LOWER_TEXTURE)                                               \
    X(GATHER, "gather", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_FILTERS)                             \
    X(QUERY_LOD, "query_lod", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_FILTERS)                       \
    X(QUERY_SIZE, "query_size", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_MEASURES)                    \
    X(QUERY_LEVELS, "query_levels", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_MEASURES)                \
    X(QUERY_SAMPLES, "query_samples", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_MEASURES)              \
    X(IMAGE_LOAD, "image_load", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_STORAGE)                     \
    X(IMAGE_STORE, "image_store", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_EFFECT | LOWER_STORAGE)    \
    X(IMAGE_ATOMIC, "image_atomic", LOWER_TEX_SRCS, LOWER_TEXTURE | LOWER_EFFECT | LOWER_STORAGE)  \
    X(BARRIER, "barrier", 0, LOWER_EFFECT) /* with `barrier` */                                    \
    /* Only with a subgroup_size. Values have 32 bits. */                                          \
    X(ELECT, "elect", 0, LOWER_WAVE_OP)                                                            \
    X(BALLOT, "ballot", 1, LOWER_WAVE_OP) /* four lanes */                                         \
    X(READ_FIRST, "read_first", 1, LOWER_WAVE_OP)                                                  \
    X(READ_WHERE, "read_where", 2, LOWER_WAVE_OP) /* from one whose bool is true, or 0 */          \
    X(SHUFFLE, "shuffle", 2, LOWER_WAVE_OP)       /* with `wave`: a value and a distance */        \
    X(SCAN, "scan", 3, LOWER_WAVE_OP) /* with `wave`: a value, the identity, any cluster */        \
    /* If the operand is true or absent. After DEMOTE the pixel runs on, as a helper. */           \
    X(DISCARD, "discard", 1, LOWER_EFFECT)                                                         \
    X(DEMOTE, "demote", 1, LOWER_EFFECT)

typedef enum lower_op {
#define X(name, text, operands, traits) LOWER_##name,
    LOWER_OPS(X)
#undef X
    LOWER_OP_COUNT
} lower_op;

typedef struct lower_op_info {
    const char *name;
    uint32_t num_srcs, traits;
} lower_op_info;

extern const lower_op_info lower_ops[LOWER_OP_COUNT];

/* Flags of an instruction. */
enum {
    LOWER_EXACT = 1 << 0,     /* only bit-exact rewrites, but see LOWER_UNFUSED */
    LOWER_KEEPS_NAN = 1 << 1, /* NaN and infinity must come out right */
    LOWER_ROUND_EVEN = 1 << 2,
    LOWER_ROUND_ZERO = 1 << 3,
    LOWER_FINE = 1 << 4,
    LOWER_VOLATILE = 1 << 5,    /* volatile or coherent: treat the load as an effect */
    LOWER_READ_ONLY = 1 << 6,   /* a load of what nothing writes, so free to move */
    LOWER_NON_UNIFORM = 1 << 7, /* its descriptor index may differ within a wave */
    LOWER_DIVERGENT = 1 << 8,   /* may differ between the active invocations of a wave */
    LOWER_PER_DRAW = 1 << 9,    /* from constants and uniforms alone: a preamble could compute it */
    LOWER_RELAXED = 1 << 10,    /* a narrowing, input or texel that RelaxedPrecision allows */
    /* What is exact without this may still be contracted, as what only feeds a Position that is
     * not invariant may. A multiply-add may then round once, provided that the number of uses does
     * not decide. */
    LOWER_UNFUSED = 1 << 11
};

typedef enum lower_space {
    LOWER_UNIFORM,  /* `resource` */
    LOWER_PUSH,     /* push constants */
    LOWER_CONSTANT, /* the shader's `constants` */
    LOWER_BUFFER,   /* `resource` */
    LOWER_GLOBAL,   /* a buffer address */
    LOWER_SHARED,
    LOWER_SCRATCH, /* private to an invocation */
    LOWER_SPACE_COUNT
} lower_space;

typedef enum lower_atomic {
    LOWER_ATOMIC_ADD,
    LOWER_ATOMIC_IMIN,
    LOWER_ATOMIC_IMAX,
    LOWER_ATOMIC_UMIN,
    LOWER_ATOMIC_UMAX,
    LOWER_ATOMIC_AND,
    LOWER_ATOMIC_OR,
    LOWER_ATOMIC_XOR,
    LOWER_ATOMIC_EXCHANGE,
    LOWER_ATOMIC_COMPARE_EXCHANGE
} lower_atomic;

typedef enum lower_mem_src {
    LOWER_MEM_OFFSET, /* absent if the whole offset is constant */
    LOWER_MEM_BASE,   /* added to `element`, if present; for LOWER_GLOBAL the address, low first */
    LOWER_MEM_DATA,
    LOWER_MEM_COMPARE
} lower_mem_src;

/* The lanes lie one after another from byte (OFFSET << shift) + offset, which wraps at 32 bits.
 * LOWER_GLOBAL has no OFFSET. Uniform, push, constant and scratch memory are only accessed in
 * 32-bit lanes, and an access to the first three with no OFFSET never crosses a multiple of 16. An
 * atomic has one 32-bit lane, or with has_wide_atomics the two of a 64-bit integer. */
typedef struct lower_mem {
    uint8_t space, atomic;
    uint8_t bits; /* of a lane in memory; a lane of 8 is the low half of a 16-bit value */
    uint8_t shift;
    uint32_t offset;
    uint32_t resource, element; /* in `resources`, and within that array of descriptors */
    uint32_t first, end;        /* the bytes that it may touch; `end` is UINT32_MAX if unknown */
} lower_mem;

typedef enum lower_tex_src {
    LOWER_TEX_COORD, /* 1 to 3 lanes, without the layer; of a cube image, x, y and the face-layer */
    LOWER_TEX_LAYER, /* a float that is not yet rounded, if the coordinates are floats */
    LOWER_TEX_COMPARE, /* the depth reference, or the comparand of an atomic */
    LOWER_TEX_BIAS,
    LOWER_TEX_LOD,
    LOWER_TEX_MIN_LOD, /* only with has_min_lod */
    LOWER_TEX_DDX,
    LOWER_TEX_DDY,
    LOWER_TEX_OFFSET,
    LOWER_TEX_SAMPLE,
    LOWER_TEX_DATA,          /* of a store (4 lanes) or an atomic */
    LOWER_TEX_IMAGE_INDEX,   /* added to image_element */
    LOWER_TEX_SAMPLER_INDEX, /* added to sampler_element */
    LOWER_TEX_SRCS
} lower_tex_src;

typedef enum lower_type {
    LOWER_TYPE_FLOAT,
    LOWER_TYPE_INT,
    LOWER_TYPE_UINT
} lower_type;

#define LOWER_NONE UINT32_MAX

typedef struct lower_tex {
    uint32_t image, image_element;
    uint32_t sampler, sampler_element; /* LOWER_NONE; `image` again if the two are combined */
    uint8_t dim;                       /* SPV_Dim_ */
    uint8_t type;                      /* lower_type of a texel */
    uint8_t component;                 /* of a gather */
    uint8_t atomic;
    bool is_array, is_multisampled;
} lower_tex;

typedef enum lower_sampling {
    LOWER_AT_CENTER,
    LOWER_AT_CENTROID,
    LOWER_AT_SAMPLE, /* the operand's, or else the invocation's own */
    LOWER_AT_OFFSET
} lower_sampling;

/* The lanes are the components from `component` on. A 16-bit INPUT or OUTPUT of a 32-bit float
 * varying converts. FrontFacing and HelperInvocation are bools. */
typedef struct lower_io {
    uint32_t varying;  /* in `inputs` or `outputs`; LOWER_NONE for BUILTIN */
    uint32_t builtin;  /* SPV_BuiltIn_, or LOWER_NONE */
    uint32_t location; /* of a built-in array, the element */
    uint8_t component, sampling;
} lower_io;

typedef struct lower_barrier {
    bool waits;                   /* for the whole workgroup */
    bool shared, buffers, images; /* the memory that it orders */
} lower_barrier;

typedef struct lower_wave {
    bool rotates; /* the distance is added to the invocation's index, and not xored with it */
    bool is_inclusive, is_exclusive; /* neither is a reduction */
    uint8_t combine;                 /* a lower_op */
} lower_wave;

typedef struct lower_inst lower_inst;
typedef struct lower_block lower_block;

/* Lane i is lane swizzle[i] of `def`; entries past `lanes` repeat the last. */
typedef struct lower_src {
    lower_inst *def; /* NULL if the operand is absent */
    uint8_t swizzle[4];
    uint8_t lanes;
} lower_src;

struct lower_inst {
    lower_block *block;
    uint32_t index; /* below the shader's num_values, for side tables; constants have one too */
    uint32_t uses;  /* operands and branches that name it */
    uint32_t loc;   /* as an ir_inst's */
    uint32_t mark;  /* free for any pass */
    uint32_t ones;  /* the bits that may be 1 in any lane */
    uint32_t num_srcs;
    uint16_t flags;
    uint8_t op;
    uint8_t bits, lanes; /* of the result; 0 without one */
    uint8_t read_mask;   /* the lanes that something reads */
    union {
        uint32_t value[4]; /* of CONST, zero-extended; a bool is 0 or 1 */
        lower_mem mem;
        lower_tex tex;
        lower_io io;
        lower_barrier barrier;
        lower_wave wave;
        lower_src moved; /* only during lowering */
    };
    lower_src src[];
};

/* Blocks are in structured order: a loop is a run of blocks, and every edge goes forward but the
 * one from a loop's last block to its header. Breaks and returns may leave several constructs. No
 * edge is critical: a block with two successors is the only predecessor of each. (So the last
 * block of a loop has one successor, and it may be empty.) */
struct lower_block {
    uint32_t index;
    UTIL_VEC(lower_inst *) phis, insts;
    UTIL_VEC(lower_block *) preds;
    lower_src condition;  /* one bool; absent unless there are two successors */
    lower_block *succ[2]; /* if true, and if false; only the last block has none */
    lower_block *idom;
    lower_block *loop;       /* header of the innermost loop; a header has itself */
    lower_block *loop_end;   /* of a header: the last block of its loop; else NULL */
    lower_block *outer_loop; /* of a header: that of the loop around its own */
    uint32_t loop_depth;
    uint32_t dom_first, dom_last; /* the dominator subtree, as an interval */
    uint32_t mark;                /* free for any pass */
    bool is_divergent;            /* may run while other invocations of the wave wait elsewhere */
    bool branch_diverges;         /* its successors may both be taken within a wave */
    bool reconverges;             /* invocations may wait here for others that run earlier blocks */
};

typedef enum lower_resource_kind {
    LOWER_UNIFORM_BUFFER,
    LOWER_STORAGE_BUFFER,
    LOWER_SAMPLED_IMAGE, /* includes uniform texel buffers */
    LOWER_SAMPLER,
    LOWER_COMBINED_SAMPLER,
    LOWER_STORAGE_IMAGE, /* includes storage texel buffers */
    LOWER_INPUT_ATTACHMENT
} lower_resource_kind;

typedef struct lower_resource {
    const ir_inst *variable;
    lower_resource_kind kind;
    uint32_t set, binding;
    uint32_t count;  /* of descriptors; 0 for an array of unknown length */
    uint32_t size;   /* of a buffer in bytes, without its runtime array */
    uint32_t format; /* SPV_ImageFormat_ */
} lower_resource;

/* One scalar or vector of an interface variable. */
typedef struct lower_varying {
    const ir_inst *variable;
    uint32_t first_scalar; /* of this one, among all the scalars of the variable in their order */
    uint32_t builtin;      /* SPV_BuiltIn_, or LOWER_NONE */
    uint32_t location;     /* of a built-in array, the element */
    uint8_t component, lanes, bits;
    uint8_t type;        /* lower_type */
    uint8_t sampling;    /* as declared */
    uint8_t blend_index; /* 1 for the second source of dual-source blending */
    uint8_t mask;        /* the lanes that are read, or written */
    bool is_flat, no_perspective, is_relaxed;
} lower_varying;

typedef enum lower_stage {
    LOWER_VERTEX,
    LOWER_FRAGMENT,
    LOWER_COMPUTE
} lower_stage;

typedef struct lower_shader {
    ir_module *m;
    const ir_inst *entry_point;
    const char *name;
    lower_stage stage;
    UTIL_VEC(lower_block *) blocks; /* the entry first, the one exit last */
    uint32_t num_values;
    UTIL_VEC(lower_resource) resources;            /* in order of first use */
    UTIL_VEC(lower_varying) inputs, outputs;       /* built-in inputs are not listed */
    UTIL_VEC(uint32_t) constants;                  /* the words of LOWER_CONSTANT */
    uint32_t push_size, shared_size, scratch_size; /* in bytes */
    uint32_t workgroup_size[3];
    /* The widths, 16 and 32 ored, whose sums, products and conversions round toward zero unless a
     * flag says otherwise; and those whose arithmetic flushes denormals. */
    uint8_t rounds_to_zero, flushes;
    bool early_fragment_tests, per_sample, discards, writes_memory, needs_quads, uses_subgroups;
} lower_shader;

typedef enum lower_angles {
    LOWER_RADIANS_REDUCED, /* brought within -pi to pi first */
    LOWER_HALF_TURNS,      /* divided by pi first */
    LOWER_RADIANS
} lower_angles;

/* What a GPU has. Each back end keeps its own as a constant. */
typedef struct lower_options {
    const char *target; /* for messages */
    /* Lanewise operations and phis have one lane, and VEC only feeds operands that are vectors. */
    bool scalar;
    bool inputs_first; /* INPUT without an operand, and BUILTIN, stand in the first block */
    /* GlobalInvocationId comes from WorkgroupId and LocalInvocationId. LocalInvocationIndex always
     * comes from LocalInvocationId. */
    bool derive_global_id;
    /* An input attachment is an array, read at Layer + ViewIndex: a pipeline leaves one of the two
     * at zero. Otherwise the driver binds the layer that is being drawn. */
    bool layered_attachments;
    bool cube_gradients_as_level; /* a SAMPLE of a cube has a LOD in place of DDX and DDY */
    bool view_is_layer; /* a fragment's Layer is its view's too, so the two are not added */
    /* BUFFER_SIZE is rounded up to whole words, so an array of smaller steps has no length. */
    bool sizes_in_words;
    bool has_fsign, has_mul24, has_mul_high, has_bit_reverse;
    bool has_min_lod, has_compute_derivatives, has_wide_atomics;
    bool flushes_denormals; /* its arithmetic always does, so DenormFlushToZero can be obeyed */
    /* It can keep or flush denormals and round toward zero, as lower_shader asks. */
    bool has_float_controls;
    bool has_variable_pointers, has_quad_control;
    bool allow_descriptor_indexing; /* by a variable */
    /* A power of two, or 0 to refuse subgroup operations. */
    uint8_t subgroup_size;
    /* SubgroupLocalInvocationId is a BUILTIN. Otherwise it comes from LocalInvocationIndex. */
    bool has_lane_index;
    uint8_t angles;       /* lower_angles */
    uint32_t clz_of_zero; /* 32 or UINT32_MAX; 0 means 32 */
    /* The greatest lower_mem.shift. It is as large as the strides allow, but never more than the
     * size of a lane of 8 or 16 bits. */
    uint8_t max_shift[LOWER_SPACE_COUNT];
    /* An indexed local array of up to this many elements stays in values, with selects. */
    uint32_t max_select_elements;
    /* A branch whose sides cost up to this many instructions in all becomes selects. */
    uint32_t max_flatten_cost;
    /* Local variables that need more bytes of memory are refused before any code is made. 0 is no
     * limit. */
    uint32_t max_scratch_size;
} lower_options;

/* Lowers the first entry point of a module that was optimized with inline_all and freeze_all_specs.
 * What the target lacks springs the arena's trap with HONE_ERROR_UNSUPPORTED and the feature's
 * name. */
lower_shader *lower_module(opt_context *opt, const lower_options *options);

/* For a back end that edits the form: drops what is dead, and renews index, uses and read_mask. */
void lower_recount(lower_shader *shader);
void lower_print(const lower_shader *shader, util_text *text);

static inline bool lower_is(const lower_inst *inst, unsigned traits)
{
    return (lower_ops[inst->op].traits & traits) != 0;
}

/* Whether it is memory that stays the same for a whole draw. */
static inline bool lower_is_uniform_space(unsigned space)
{
    return space == LOWER_UNIFORM || space == LOWER_PUSH || space == LOWER_CONSTANT;
}

/* Whether it writes what outlives the shader. */
static inline bool lower_writes_memory(const lower_inst *inst)
{
    if (!lower_is(inst, LOWER_EFFECT) || !lower_is(inst, LOWER_MEMORY))
        return lower_is(inst, LOWER_EFFECT) && lower_is(inst, LOWER_STORAGE);
    return inst->mem.space == LOWER_BUFFER || inst->mem.space == LOWER_GLOBAL;
}

static inline bool lower_is_discard(const lower_inst *inst)
{
    return inst->op == LOWER_DISCARD || inst->op == LOWER_DEMOTE;
}

static inline bool lower_is_const(lower_src src)
{
    return src.def && src.def->op == LOWER_CONST;
}

static inline uint32_t lower_const_lane(lower_src src, unsigned lane)
{
    return src.def->value[src.swizzle[lane]];
}

static inline bool lower_dominates(const lower_block *a, const lower_block *b)
{
    return a->dom_first <= b->dom_first && b->dom_first <= a->dom_last;
}

/* Whether it takes derivatives, so that helper pixels must run as far as this. */
static inline bool lower_needs_quad(const lower_inst *inst)
{
    if (inst->op == LOWER_SAMPLE)
        return !inst->src[LOWER_TEX_LOD].def && !inst->src[LOWER_TEX_DDX].def;
    return lower_is(inst, LOWER_CONVERGENT) || inst->op == LOWER_QUERY_LOD;
}

#endif
