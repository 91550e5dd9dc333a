#include "adreno/isa.h"

const a6xx_opcode a6xx_opcodes[A6XX_OP_COUNT] = {
#define X(id, name, form, code, sources, traits) {name, A6XX_FORM_##form, code, sources, traits},
    A6XX_OPCODES(X)
#undef X
};

/* The order is that of ir3-common.xml, and the bits are those of ir3.c. */
const a6xx_table_float a6xx_float_table[A6XX_TABLE_FLOATS] = {
    {"0.0", 0x00000000, 0x0000},      {"0.5", 0x3f000000, 0x3800},
    {"1.0", 0x3f800000, 0x3c00},      {"2.0", 0x40000000, 0x4000},
    {"e", 0x402df854, 0x4170},        {"pi", 0x40490fdb, 0x4248},
    {"1/pi", 0x3ea2f983, 0x3518},     {"1/log2(e)", 0x3f317218, 0x398c},
    {"log2(e)", 0x3fb8aa3b, 0x3dc5},  {"1/log2(10)", 0x3e9a209b, 0x34d1},
    {"log2(10)", 0x40549a78, 0x42a5}, {"4.0", 0x40800000, 0x4400},
};

const char *const a6xx_type_names[8] = {"f16", "f32", "u16", "u32", "s16", "s32", "u8", "s8"};
