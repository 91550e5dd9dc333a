/* measure.c: count what a module holds. The counts come from its words and not from the IR, which
 * drops unreachable code, so that a file is measured as it is. */
#include "report/report.h"

#define HEADER_WORDS 5
#define BOUND_WORD 3

typedef struct id_info {
    uint32_t type;
    uint16_t scalars; /* of a scalar, vector or matrix type */
    uint8_t width;    /* its lanes or columns */
    bool is_glsl, is_non_semantic;
} id_info;

typedef struct tally {
    id_info *ids;
    uint32_t bound;
    double *values;
} tally;

static spv_op op_of(uint32_t first_word)
{
    uint32_t opcode = first_word & 0xffff;
    return opcode < SPV_OPCODE_BOUND ? (spv_op)spv_op_of_opcode[opcode] : OP_Nop;
}

/* The reader does not look at the operands of unreachable code, so they may be anything. */
static id_info *info(const tally *t, uint32_t id)
{
    return &t->ids[id < t->bound ? id : 0];
}

static void note_definition(const tally *t, spv_op op, const uint32_t *words)
{
    if (op == OP_TypeVector || op == OP_TypeMatrix) {
        info(t, words[1])->scalars = (uint16_t)(UTIL_MAX(info(t, words[2])->scalars, 1) * words[3]);
        info(t, words[1])->width = (uint8_t)words[3];
    } else if (op == OP_ExtInstImport) {
        const char *name = (const char *)&words[2];
        info(t, words[1])->is_glsl = !strcmp(name, "GLSL.std.450");
        info(t, words[1])->is_non_semantic = !strncmp(name, "NonSemantic.", 12);
    } else if (spv_ops[op].has_type && spv_ops[op].has_result) {
        info(t, words[2])->type = words[1];
    }
}

static bool is_debug(const tally *t, spv_op op, const uint32_t *words)
{
    switch (op) {
    case OP_SourceContinued:
    case OP_Source:
    case OP_SourceExtension:
    case OP_Name:
    case OP_MemberName:
    case OP_String:
    case OP_Line:
    case OP_NoLine:
    case OP_ModuleProcessed: return true;
    case OP_ExtInst:
    case OP_ExtInstWithForwardRefsKHR: return info(t, words[3])->is_non_semantic;
    default: return false;
    }
}

static bool executes_nothing(spv_op op)
{
    return op == OP_Nop || op == OP_Undef || op == OP_Function || op == OP_FunctionParameter ||
           op == OP_FunctionEnd || op == OP_Variable || op == OP_LoopMerge ||
           op == OP_SelectionMerge || op == OP_Label;
}

/* Clamps, mix and fma count as the plain operations that they stand for. */
static unsigned operations_of_glsl(uint32_t number)
{
    static const spv_op pairs[] = {OP_GlslFClamp, OP_GlslUClamp, OP_GlslSClamp, OP_GlslNClamp,
                                   OP_GlslFma};
    for (size_t i = 0; i < UTIL_COUNT(pairs); i++) {
        if (number == spv_ops[pairs[i]].code)
            return 2;
    }
    return number == spv_ops[OP_GlslFMix].code ? 3 : 1;
}

static bool is_between(spv_op op, spv_op first, spv_op last)
{
    return spv_ops[op].code >= spv_ops[first].code && spv_ops[op].code <= spv_ops[last].code;
}

/* For each scalar of the result, so that neither vectorizing nor fusing looks like a gain. */
static unsigned operations_per_scalar(const tally *t, spv_op op, const uint32_t *words)
{
    switch (op) {
    case OP_ExtInst: return info(t, words[3])->is_glsl ? operations_of_glsl(words[4]) : 1;
    case OP_Dot:
    case OP_VectorTimesMatrix:
    case OP_MatrixTimesVector:
    case OP_MatrixTimesMatrix: return 2 * UTIL_MAX(info(t, info(t, words[3])->type)->width, 1u) - 1;
    default:
        return is_between(op, OP_ConvertFToU, OP_QuantizeToF16) ||
               is_between(op, OP_SNegate, OP_FwidthCoarse);
    }
}

static void count_instruction(const tally *t, spv_op op, const uint32_t *words)
{
    double *values = t->values;
    bool copies = op == OP_CopyMemory || op == OP_CopyMemorySized;
    unsigned operations = operations_per_scalar(t, op, words);
    values[REPORT_INSTRUCTIONS]++;
    if (operations)
        values[REPORT_ARITHMETIC] += operations * UTIL_MAX(info(t, words[1])->scalars, 1u);
    values[REPORT_LOADS] +=
        op == OP_Load || op == OP_ImageRead || op == OP_ImageSparseRead || copies;
    values[REPORT_STORES] += op == OP_Store || op == OP_ImageWrite || copies;
    values[REPORT_SAMPLES] +=
        is_between(op, OP_ImageSampleImplicitLod, OP_ImageDrefGather) ||
        is_between(op, OP_ImageSparseSampleImplicitLod, OP_ImageSparseDrefGather);
    values[REPORT_BRANCHES] += op == OP_BranchConditional || op == OP_Switch;
}

void report_measure(ir_module *m, spv_words words, double values[REPORT_SPIRV_COLUMN_COUNT])
{
    util_arena_mark mark = util_arena_save(m->scratch);
    uint32_t bound = words.data[BOUND_WORD];
    const tally t = {UTIL_NEW(m->scratch, id_info, (size_t)bound + 1), bound, values};
    memset(values, 0, REPORT_SPIRV_COLUMN_COUNT * sizeof *values);
    values[REPORT_BYTES] = values[REPORT_CODE_BYTES] = (double)(words.count * sizeof(uint32_t));

    bool in_function = false;
    for (size_t at = HEADER_WORDS; at < words.count; at += words.data[at] >> 16) {
        const uint32_t *inst = &words.data[at];
        spv_op op = op_of(inst[0]);
        in_function = op == OP_Function || (in_function && op != OP_FunctionEnd);
        note_definition(&t, op, inst);
        values[REPORT_LOOPS] += op == OP_LoopMerge;
        if (is_debug(&t, op, inst))
            values[REPORT_CODE_BYTES] -= (double)((inst[0] >> 16) * sizeof(uint32_t));
        else if (in_function && !executes_nothing(op))
            count_instruction(&t, op, inst);
    }
    util_arena_rewind(m->scratch, mark);

    ir_for_func(func, m) {
        double peak = report_peak_live(m, func);
        values[REPORT_PEAK_LIVE] = UTIL_MAX(values[REPORT_PEAK_LIVE], peak);
    }
}

const char *report_stage_of_model(uint32_t model)
{
    switch (model) {
    case SPV_ExecutionModel_Vertex: return "vert";
    case SPV_ExecutionModel_TessellationControl: return "tesc";
    case SPV_ExecutionModel_TessellationEvaluation: return "tese";
    case SPV_ExecutionModel_Geometry: return "geom";
    case SPV_ExecutionModel_Fragment: return "frag";
    case SPV_ExecutionModel_GLCompute: return "comp";
    case SPV_ExecutionModel_Kernel: return "kernel";
    case SPV_ExecutionModel_TaskNV:
    case SPV_ExecutionModel_TaskEXT: return "task";
    case SPV_ExecutionModel_MeshNV:
    case SPV_ExecutionModel_MeshEXT: return "mesh";
    case SPV_ExecutionModel_RayGenerationKHR: return "rgen";
    case SPV_ExecutionModel_IntersectionKHR: return "rint";
    case SPV_ExecutionModel_AnyHitKHR: return "rahit";
    case SPV_ExecutionModel_ClosestHitKHR: return "rchit";
    case SPV_ExecutionModel_MissKHR: return "rmiss";
    case SPV_ExecutionModel_CallableKHR: return "rcall";
    default: return "unknown";
    }
}

const char *report_stage_of(spv_words words)
{
    for (size_t at = HEADER_WORDS; at + 1 < words.count && words.data[at] >> 16;
         at += words.data[at] >> 16) {
        if (op_of(words.data[at]) == OP_EntryPoint)
            return report_stage_of_model(words.data[at + 1]);
        if (op_of(words.data[at]) == OP_Function)
            return "library";
    }
    return "unknown";
}
