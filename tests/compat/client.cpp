/* A client of spvtools::Optimizer, which the tests link to hone's library and to the real one.
 *
 *   client SCENARIO IN OUT [NEXT]
 *
 * It prints what it is told, and exits with 0 if the last run succeeded. */
#include <spirv-tools/linker.hpp>
#include <spirv-tools/optimizer.hpp>

#include <fstream>
#include <iostream>
#include <set>
#include <stdexcept>

namespace spvtools::opt
{
struct DescriptorSetAndBinding {
    uint32_t descriptor_set, binding;
};
} // namespace spvtools::opt

using namespace spvtools;
using Words = std::vector<uint32_t>;

static Words read_words(const char *path)
{
    std::ifstream file(path, std::ios::binary);
    Words words;
    for (uint32_t word; file.read(reinterpret_cast<char *>(&word), sizeof word);)
        words.push_back(word);
    return words;
}

static void print(spv_message_level_t level, const char *, const spv_position_t &, const char *text)
{
    std::cout << (level <= SPV_MSG_ERROR ? "error: " : "note: ") << text << '\n';
}

/* As glslang does between two stages. */
static void analyze(Words next, std::unordered_set<uint32_t> *locations,
                    std::unordered_set<uint32_t> *builtins)
{
    Optimizer optimizer(SPV_ENV_VULKAN_1_1);
    optimizer.RegisterPass(CreateAnalyzeLiveInputPass(locations, builtins));
    optimizer.Run(next.data(), next.size(), &next);
    for (const auto *numbers : {locations, builtins}) {
        for (uint32_t number : std::set<uint32_t>(numbers->begin(), numbers->end()))
            std::cout << number << ' ';
        std::cout << '\n';
    }
}

int main(int, char **argv)
{
    std::string scenario = argv[1];
    Words words = read_words(argv[2]);
    std::unordered_set<uint32_t> locations = {99}, builtins;
    OptimizerOptions options;
    ValidatorOptions rules;
    Optimizer optimizer(SPV_ENV_VULKAN_1_1);
    optimizer.SetMessageConsumer(print);
    if (scenario == "preserve") {
        options.set_preserve_bindings(true);
        options.set_preserve_spec_constants(true);
        optimizer.RegisterPerformancePasses();
    } else if (scenario == "relaxed") {
        rules.SetScalarBlockLayout(true);
        options.set_validator_options(rules);
        optimizer.RegisterPerformancePasses();
    } else if (scenario == "unchecked") {
        options.set_run_validator(false);
        options.set_max_id_bound(0x3fffffff);
        optimizer.RegisterPass(CreateCompactIdsPass());
    } else if (scenario == "lacking") {
        optimizer.RegisterPass(CreateLoopFusionPass(3));
    } else if (scenario == "throwing") {
        optimizer.SetMessageConsumer([](auto...) { throw std::runtime_error("thrown"); });
        optimizer.RegisterPass(CreateLoopFusionPass(3));
    } else if (scenario == "bits") {
        using Bits = std::unordered_map<uint32_t, Words>;
        optimizer.RegisterPass(CreateSetSpecConstantDefaultValuePass(
            Bits{{0, {2}}, {1, {0xfffffffd}}, {2, {0, 0x40040000}}, {9, {1}}}));
    } else if (scenario == "twice") {
        Words first;
        optimizer.RegisterPass(CreateStripDebugInfoPass()).Run(words.data(), words.size(), &first);
    } else if (scenario == "stages") {
        analyze(read_words(argv[4]), &locations, &builtins);
        optimizer.RegisterPass(CreateEliminateDeadOutputStoresPass(&locations, &builtins))
            .RegisterPass(CreateAggressiveDCEPass(false, true))
            .RegisterPass(CreateEliminateDeadOutputComponentsPass())
            .RegisterPass(CreateAggressiveDCEPass(false, true));
    } else if (scenario == "inputs") {
        optimizer.RegisterPass(CreateEliminateDeadInputComponentsPass());
    } else if (scenario == "pack") {
        optimizer.RegisterPass(CreateInterfaceVariableScalarReplacementPass());
    } else if (scenario == "combine") {
        optimizer.RegisterPass(CreateConvertToSampledImagePass({{0, 1}}))
            .RegisterPass(CreateAggressiveDCEPass(false, false));
    } else if (scenario == "link") {
        Context context(SPV_ENV_VULKAN_1_1);
        context.SetMessageConsumer(print);
        if (Link(context, {Words(words), read_words(argv[4])}, &words) != SPV_SUCCESS)
            return 1;
        optimizer.RegisterPerformancePasses();
    } else if (!optimizer.SetValidateAfterAll(true).RegisterPassesFromFlags({scenario})) {
        return 1;
    }
    try {
        if (!optimizer.Run(words.data(), words.size(), &words, options))
            return 1;
    } catch (const std::runtime_error &error) {
        std::cout << "caught: " << error.what() << '\n';
        return 1;
    }
    std::ofstream(argv[3], std::ios::binary)
        .write(reinterpret_cast<char *>(words.data()), words.size() * sizeof(uint32_t));
}
