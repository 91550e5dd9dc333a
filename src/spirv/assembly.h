/* SPIR-V's assembly text with numbered ids, which spirv-as reads back. */
#ifndef HONE_SPIRV_ASSEMBLY_H
#define HONE_SPIRV_ASSEMBLY_H

#include "spirv/spirv.h"

/* Takes words that were read without fault, in the host's byte order. */
void spv_disassemble(util_text *text, spv_words words);

#endif
