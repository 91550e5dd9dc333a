/* Optimizes standard input to standard output with SPIRV-Tools' API, beside hone's own. */
#include <hone/hone.h>
#include <spirv-tools/libspirv.h>
#include <stdio.h>

int main()
{
    uint32_t words[1 << 14];
    size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, stdin);
    spv_optimizer_t *optimizer = spvOptimizerCreate(SPV_ENV_VULKAN_1_0);
    spvOptimizerRegisterPerformancePasses(optimizer);
    spv_binary result;
    if (spvOptimizerRun(optimizer, words, count, &result, spvOptimizerOptionsCreate()))
        return 1;
    fputs(hone_version(), stderr);
    return fwrite(result->code, sizeof *words, result->wordCount, stdout) != result->wordCount;
}
