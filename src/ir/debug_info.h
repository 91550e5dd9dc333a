/* The three sets of debug information: NonSemantic.Shader.DebugInfo, OpenCL.DebugInfo.100 and
 * DebugInfo. They share their instruction numbers, but the last two write numbers as literals. The
 * reader gives DebugInlinedAt a constant for its line in all three, so that passes see one form. */
#ifndef HONE_IR_DEBUG_INFO_H
#define HONE_IR_DEBUG_INFO_H

#include "ir/ir.h"

enum {
    IR_DEBUG_INFO_NONE = 0,
    IR_DEBUG_COMPILATION_UNIT = 1,
    IR_DEBUG_GLOBAL_VARIABLE = 18,
    IR_DEBUG_FUNCTION = 20,
    IR_DEBUG_SCOPE = 23,
    IR_DEBUG_NO_SCOPE = 24,
    IR_DEBUG_INLINED_AT = 25,
    IR_DEBUG_DECLARE = 28,
    IR_DEBUG_VALUE = 29,
    IR_DEBUG_MACRO_DEF = 32,
    IR_DEBUG_FUNCTION_DEFINITION = 101,
    IR_DEBUG_LINE = 103,
    IR_DEBUG_NO_LINE = 104,
    IR_DEBUG_TYPE_MATRIX = 108
};

static inline bool ir_is_non_semantic_set(const ir_inst *import)
{
    return strncmp(ir_string(import, 0), "NonSemantic.", strlen("NonSemantic.")) == 0;
}

static inline bool ir_is_debug_set(const ir_inst *import)
{
    const char *name = ir_string(import, 0), *prefix = "NonSemantic.Shader.DebugInfo.";
    return strncmp(name, prefix, strlen(prefix)) == 0 ||
           strcmp(name, "OpenCL.DebugInfo.100") == 0 || strcmp(name, "DebugInfo") == 0;
}

#endif
