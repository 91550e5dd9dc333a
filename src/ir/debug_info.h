/* Instruction numbers of NonSemantic.Shader.DebugInfo, from its specification. */
#ifndef HONE_IR_DEBUG_INFO_H
#define HONE_IR_DEBUG_INFO_H

enum {
    IR_DEBUG_COMPILATION_UNIT = 1,
    IR_DEBUG_GLOBAL_VARIABLE = 18,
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

#endif
