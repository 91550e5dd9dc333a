/* libhone-spirv-tools-opt: spvtools::Optimizer, and the C functions that the real library has
 * beside it. A pass is a flag of hone-spirv-opt, and the C code does the rest.
 *
 * Of libSPIRV-Tools this uses only C functions that every version has. */
#include "compat/bridge.h"

#include <spirv-tools/optimizer.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <exception>
#include <list>
#include <sstream>

namespace spvtools
{
namespace opt
{
/* The public header only names this. */
struct DescriptorSetAndBinding {
    uint32_t descriptor_set, binding;
};
} // namespace opt

namespace
{
using Token = Optimizer::PassToken;
using Numbers = std::unordered_set<uint32_t>;

struct Step {
    std::string name, value;
    bool preserve_interface = false;
    /* The client's own sets, which the step fills or reads when it runs. */
    Numbers *live_locations = nullptr, *live_builtins = nullptr;
};

constexpr const char *ANALYZE = "--analyze-live-input";
constexpr std::pair<uint32_t, const char *> BUILTINS[] = {
    {1, "PointSize"}, {3, "ClipDistance"}, {4, "CullDistance"}};

std::string flag_of(const Step &step)
{
    std::string value = step.value;
    if (step.live_locations && step.name != ANALYZE) {
        value = "=";
        for (uint32_t location : *step.live_locations)
            value += std::to_string(location) + ",";
        for (const auto &[number, name] : BUILTINS)
            value += step.live_builtins->count(number) ? std::string(name) + "," : "";
    }
    return step.name + value;
}

/* Until the analysis has ended. glslang does not ask whether it failed, and would take empty sets
 * to mean that every output of the stage before is dead. */
void assume_all_live(const Step &step)
{
    for (uint32_t location = 0; location < HONE_BRIDGE_MAX_LOCATIONS; location++)
        step.live_locations->insert(location);
    for (const auto &builtin : BUILTINS)
        step.live_builtins->insert(builtin.first);
}

void fill_live_sets(const Step &step, const std::string &list)
{
    step.live_locations->clear();
    step.live_builtins->clear();
    std::istringstream items(list);
    for (std::string item; std::getline(items, item, ',');) {
        const auto *builtin = std::find_if(std::begin(BUILTINS), std::end(BUILTINS),
                                           [&](const auto &known) { return item == known.second; });
        if (builtin != std::end(BUILTINS))
            step.live_builtins->insert(builtin->first);
        else
            step.live_locations->insert(static_cast<uint32_t>(std::stoul(item)));
    }
}

/* What the C code hands back. The client hears of it only once no C frame is left, as its consumer
 * may throw. */
struct Answer {
    std::vector<std::pair<hone_bridge_text, std::string>> texts;
    std::vector<uint32_t> words;
    std::exception_ptr failure;

    template <class Action> void keep(Action action) noexcept
    {
        try {
            action();
        } catch (...) {
            failure = std::current_exception();
        }
    }

    static void tell(void *user, hone_bridge_text kind, const char *text) noexcept
    {
        auto *answer = static_cast<Answer *>(user);
        answer->keep([&] { answer->texts.emplace_back(kind, text); });
    }

    static void take(void *user, const uint32_t *result, size_t count) noexcept
    {
        auto *answer = static_cast<Answer *>(user);
        answer->keep([&] { answer->words.assign(result, result + count); });
    }

    bool ask(hone_bridge_job job)
    {
        job.tell = tell;
        job.user = this;
        bool is_done = hone_bridge_run(&job);
        if (failure)
            std::rethrow_exception(failure);
        return is_done;
    }
};

/* spv_optimizer_options has no getters, and its layout differs between versions. So a setter of the
 * libSPIRV-Tools at hand is given zeros, and shows where it writes. */
template <class Set> char *field_in(spv_optimizer_options options, Set set)
{
    alignas(std::max_align_t) char bytes[1024] = {};
    set(reinterpret_cast<spv_optimizer_options>(bytes));
    const char *written = std::find_if(bytes, std::end(bytes), [](char byte) { return byte; });
    return reinterpret_cast<char *>(options) + (written - bytes);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the macros of this file take types and declarations */

/* The setter is called and not passed, as a pointer to it would be bound when the library loads. */
#define OPTION(type, options, name, value)                                                         \
    reinterpret_cast<std::add_pointer_t<type>>(field_in(                                           \
        options, [](spv_optimizer_options zeros) { spvOptimizerOptionsSet##name(zeros, value); }))
} // namespace

struct Optimizer::PassToken::Impl {
    std::list<Step> steps;
};

struct Optimizer::Impl {
    spv_target_env env = SPV_ENV_UNIVERSAL_1_0;
    MessageConsumer consumer;
    std::list<Step> steps; /* a list, as GetPassNames points into it */
    std::ostream *listings = nullptr, *times = nullptr;
    bool validates_result = false;

    void tell(spv_message_level_t level, const char *text, spv_position_t position = {}) const
    {
        if (consumer)
            consumer(level, "", position, text);
    }

    void add(const char *recipe, bool preserve_interface)
    {
        steps.push_back({recipe, "", preserve_interface});
    }

    bool add_flag(const std::string &flag, bool preserve_interface)
    {
        hone_bridge_flag given = {flag.c_str(), preserve_interface};
        hone_bridge_job job = {};
        job.flags = &given;
        job.num_flags = 1;
        Answer answer;
        if (!answer.ask(job)) {
            tell(SPV_MSG_ERROR, answer.texts.back().second.c_str());
            return false;
        }
        size_t end = std::min(flag.find('='), flag.size());
        steps.push_back({flag.substr(0, end), flag.substr(end), preserve_interface});
        return true;
    }

    bool add_flags(const std::vector<std::string> &flags, bool preserve_interface)
    {
        return std::all_of(flags.begin(), flags.end(), [&](const std::string &flag) {
            return add_flag(flag, preserve_interface);
        });
    }

    bool validate(const uint32_t *words, size_t count, spv_optimizer_options options) const
    {
        std::unique_ptr<spv_context_t, void (*)(spv_context)> context(
            spvContextCreate(env), [](spv_context made) { spvContextDestroy(made); });
        if (!context) {
            tell(SPV_MSG_ERROR, "libSPIRV-Tools does not know the target environment");
            return false;
        }
        /* These begin with a limit whose first byte is not 0 by default. */
        auto *rules =
            OPTION(spv_validator_options_t, options, ValidatorOptions, ValidatorOptions());
        spv_const_binary_t binary = {words, count};
        spv_diagnostic found = nullptr;
        spv_result_t result = spvValidateWithOptions(context.get(), rules, &binary, &found);
        std::unique_ptr<spv_diagnostic_t, void (*)(spv_diagnostic)> fault(
            found, [](spv_diagnostic made) { spvDiagnosticDestroy(made); });
        if (result != SPV_SUCCESS && fault)
            tell(SPV_MSG_ERROR, fault->error, fault->position);
        return result == SPV_SUCCESS;
    }

    void pass_on(const Answer &answer) const
    {
        for (const auto &[kind, text] : answer.texts) {
            if (kind == HONE_BRIDGE_LISTING) {
                *listings << text << '\n';
            } else if (kind != HONE_BRIDGE_LIVE_INPUTS) {
                tell(kind == HONE_BRIDGE_ERROR ? SPV_MSG_ERROR : SPV_MSG_WARNING, text.c_str());
            }
        }
        auto text = answer.texts.begin();
        for (const Step &step : steps) {
            if (step.name != ANALYZE)
                continue;
            text = std::find_if(text, answer.texts.end(), [](const auto &each) {
                return each.first == HONE_BRIDGE_LIVE_INPUTS;
            });
            if (text == answer.texts.end())
                break;
            if (step.live_locations)
                fill_live_sets(step, text->second);
            else
                tell(SPV_MSG_INFO, text->second.c_str());
            ++text;
        }
    }

    bool run(const uint32_t *words, size_t count, spv_optimizer_options options, Answer &answer)
    {
        std::list<std::string> texts;
        std::vector<hone_bridge_flag> flags;
        for (const Step &step : steps)
            flags.push_back({texts.emplace_back(flag_of(step)).c_str(), step.preserve_interface});
        hone_bridge_job job = {};
        job.flags = flags.data();
        job.num_flags = flags.size();
        job.words = words;
        job.num_words = count;
        job.max_id_bound = *OPTION(uint32_t, options, MaxIdBound, 1);
        job.preserve_bindings = *OPTION(bool, options, PreserveBindings, true);
        job.preserve_spec_constants = *OPTION(bool, options, PreserveSpecConstants, true);
        job.wants_listings = listings;
        job.verifies_result = validates_result;
        job.take = Answer::take;
        std::clock_t start = std::clock();
        bool is_done = answer.ask(job);
        if (times)
            *times << "hone: " << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC
                   << " s of CPU time for " << flags.size() << " passes\n";
        pass_on(answer);
        return is_done;
    }
};

namespace
{
Token token_of(std::list<Step> steps)
{
    return {std::make_unique<Token::Impl>(Token::Impl{std::move(steps)})};
}

Token token_of(const char *name, const std::string &value = "")
{
    return token_of({Step{name, value.empty() ? value : "=" + value}});
}

Token no_pass()
{
    return token_of(std::list<Step>());
}

template <class Map, class Spell> Token set_defaults(const Map &values, Spell spell)
{
    std::string pairs;
    for (const auto &[id, value] : values)
        pairs += std::to_string(id) + ":" + spell(value) + " ";
    return values.empty() ? no_pass() : token_of("--set-spec-const-default-value", pairs);
}
} // namespace

Optimizer::PassToken::PassToken(std::unique_ptr<Impl> impl) : impl_(std::move(impl))
{
}

/* Such a pass works on SPIRV-Tools' own IR. It stays with the caller, who can destroy it. */
Optimizer::PassToken::PassToken(std::unique_ptr<opt::Pass> &&)
    : PassToken(token_of("--custom-pass"))
{
}

/* NOLINTBEGIN(performance-noexcept-move-constructor): the header declares them so */
Optimizer::PassToken::PassToken(PassToken &&) = default;
Token &Optimizer::PassToken::operator=(PassToken &&) = default;
/* NOLINTEND(performance-noexcept-move-constructor) */
Optimizer::PassToken::~PassToken() = default;

Optimizer::Optimizer(spv_target_env env) : impl_(new Impl)
{
    impl_->env = env;
}

Optimizer::~Optimizer() = default;

void Optimizer::SetMessageConsumer(MessageConsumer consumer)
{
    impl_->consumer = std::move(consumer);
}

const MessageConsumer &Optimizer::consumer() const
{
    return impl_->consumer;
}

void Optimizer::SetTargetEnv(const spv_target_env env)
{
    impl_->env = env;
}

Optimizer &Optimizer::SetPrintAll(std::ostream *out)
{
    impl_->listings = out;
    return *this;
}

Optimizer &Optimizer::SetTimeReport(std::ostream *out)
{
    impl_->times = out;
    return *this;
}

Optimizer &Optimizer::SetValidateAfterAll(bool validate)
{
    impl_->validates_result = validate;
    return *this;
}

Optimizer &Optimizer::RegisterPass(PassToken &&pass)
{
    impl_->steps.splice(impl_->steps.end(), pass.impl_->steps);
    return *this;
}

/* A class has only the members that the header at hand declares. cmake/compat.cmake looks. */
#define RECIPE(member, flag, preserve_interface)                                                   \
    Optimizer &Optimizer::member                                                                   \
    {                                                                                              \
        impl_->add(flag, preserve_interface);                                                      \
        return *this;                                                                              \
    }

RECIPE(RegisterPerformancePasses(), "-O", false)
RECIPE(RegisterSizePasses(), "-Os", false)
RECIPE(RegisterLegalizationPasses(), "--legalize-hlsl", false)
#ifdef HONE_RECIPES_TAKE_BOOL
RECIPE(RegisterPerformancePasses(bool preserve_interface), "-O", preserve_interface)
RECIPE(RegisterSizePasses(bool preserve_interface), "-Os", preserve_interface)
RECIPE(RegisterLegalizationPasses(bool preserve_interface), "--legalize-hlsl", preserve_interface)
#endif

bool Optimizer::RegisterPassFromFlag(const std::string &flag)
{
    return impl_->add_flag(flag, false);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string> &flags)
{
    return impl_->add_flags(flags, false);
}

#ifdef HONE_FLAGS_TAKE_BOOL
bool Optimizer::RegisterPassFromFlag(const std::string &flag, bool preserve_interface)
{
    return impl_->add_flag(flag, preserve_interface);
}

bool Optimizer::RegisterPassesFromFlags(const std::vector<std::string> &flags,
                                        bool preserve_interface)
{
    return impl_->add_flags(flags, preserve_interface);
}
#endif

bool Optimizer::FlagHasValidForm(const std::string &flag) const
{
    if (flag == "-O" || flag == "-Os" || (flag.size() > 2 && flag.compare(0, 2, "--") == 0))
        return true;
    impl_->tell(SPV_MSG_ERROR, ("'" + flag + "' is not -O, -Os or --NAME[=VALUE]").c_str());
    return false;
}

std::vector<const char *> Optimizer::GetPassNames() const
{
    std::vector<const char *> names;
    for (const Step &step : impl_->steps)
        names.push_back(step.name.c_str() + std::strspn(step.name.c_str(), "-"));
    return names;
}

bool Optimizer::Run(const uint32_t *original_binary, size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary) const
{
    return Run(original_binary, original_binary_size, optimized_binary, OptimizerOptions());
}

bool Optimizer::Run(const uint32_t *original_binary, const size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary, const ValidatorOptions &options,
                    bool skip_validation) const
{
    OptimizerOptions all;
    all.set_run_validator(!skip_validation);
    all.set_validator_options(options);
    return Run(original_binary, original_binary_size, optimized_binary, all);
}

bool Optimizer::Run(const uint32_t *original_binary, const size_t original_binary_size,
                    std::vector<uint32_t> *optimized_binary,
                    spv_optimizer_options opt_options) const
{
    for (const Step &step : impl_->steps) {
        if (step.name == ANALYZE && step.live_locations)
            assume_all_live(step);
    }
    if (*OPTION(bool, opt_options, RunValidator, true) &&
        !impl_->validate(original_binary, original_binary_size, opt_options))
        return false;
    Answer answer;
    if (!impl_->run(original_binary, original_binary_size, opt_options, answer) ||
        (impl_->validates_result &&
         !impl_->validate(answer.words.data(), answer.words.size(), opt_options)))
        return false;
    impl_->steps.clear(); /* as in SPIRV-Tools, a run uses its passes up */
    *optimized_binary = std::move(answer.words);
    return true;
}

#define PASS(function, ...)                                                                        \
    Token Create##function                                                                         \
    {                                                                                              \
        return token_of(__VA_ARGS__);                                                              \
    }

PASS(AggressiveDCEPass(), "--eliminate-dead-code-aggressive")
PASS(BlockMergePass(), "--merge-blocks")
PASS(CCPPass(), "--ccp")
PASS(CFGCleanupPass(), "--cfg-cleanup")
PASS(CanonicalizeIdsPass(), "--canonicalize-ids")
PASS(CombineAccessChainsPass(), "--combine-access-chains")
PASS(CompactIdsPass(), "--compact-ids")
PASS(ConvertRelaxedToHalfPass(), "--convert-relaxed-to-half")
PASS(CopyPropagateArraysPass(), "--copy-propagate-arrays")
PASS(DeadBranchElimPass(), "--eliminate-dead-branches")
PASS(DeadInsertElimPass(), "--eliminate-dead-inserts")
PASS(DeadVariableEliminationPass(), "--eliminate-dead-variables")
PASS(DescriptorArrayScalarReplacementPass(), "--descriptor-array-scalar-replacement")
PASS(DescriptorCompositeScalarReplacementPass(), "--descriptor-composite-scalar-replacement")
PASS(DescriptorScalarReplacementPass(), "--descriptor-scalar-replacement")
PASS(EliminateDeadConstantPass(), "--eliminate-dead-const")
PASS(EliminateDeadFunctionsPass(), "--eliminate-dead-functions")
PASS(EliminateDeadInputComponentsPass(), "--eliminate-dead-input-components-unsafe")
PASS(EliminateDeadInputComponentsSafePass(), "--eliminate-dead-input-components")
PASS(EliminateDeadMembersPass(), "--eliminate-dead-members")
PASS(EliminateDeadOutputComponentsPass(), "--eliminate-dead-output-components")
PASS(FixFuncCallArgumentsPass(), "--fix-func-call-param")
PASS(FixStorageClassPass(), "--fix-storage-class")
PASS(FlattenDecorationPass(), "--flatten-decorations")
PASS(FoldSpecConstantOpAndCompositePass(), "--fold-spec-const-op-composite")
PASS(FreezeSpecConstantValuePass(), "--freeze-spec-const")
PASS(GraphicsRobustAccessPass(), "--graphics-robust-access")
PASS(IfConversionPass(), "--if-conversion")
PASS(InlineExhaustivePass(), "--inline-entry-points-exhaustive")
PASS(InsertExtractElimPass(), "--eliminate-insert-extract")
PASS(InterfaceVariableScalarReplacementPass(), "--interface-variable-scalar-replacement")
PASS(InterpolateFixupPass(), "--interpolate-fixup")
PASS(InvocationInterlockPlacementPass(), "--dedupe-interlock-invocation")
PASS(LegalizeMultidimArrayPass(), "--legalize-multidim-array")
PASS(LocalAccessChainConvertPass(), "--convert-local-access-chains")
PASS(LocalMultiStoreElimPass(), "--eliminate-local-multi-store")
PASS(LocalRedundancyEliminationPass(), "--local-redundancy-elimination")
PASS(LocalSingleBlockLoadStoreElimPass(), "--eliminate-local-single-block")
PASS(LocalSingleStoreElimPass(), "--eliminate-local-single-store")
PASS(LoopUnrollPass(bool fully_unroll, int),
     fully_unroll ? "--loop-unroll" : "--loop-unroll-partial")
PASS(MergeReturnPass(), "--merge-return")
PASS(OpExtInstWithForwardReferenceFixupPass(), "--fix-opextinst-opcodes")
PASS(PrivateToLocalPass(), "--private-to-local")
PASS(ReduceLoadSizePass(double), "--reduce-load-size")
PASS(RedundancyEliminationPass(), "--redundancy-elimination")
PASS(RelaxFloatOpsPass(), "--relax-float-ops")
PASS(RemoveDontInlinePass(), "--remove-dont-inline")
PASS(RemoveDuplicatesPass(), "--remove-duplicates")
PASS(RemoveUnusedInterfaceVariablesPass(), "--remove-unused-interface-variables")
PASS(ReplaceDescArrayAccessUsingVarIndexPass(), "--replace-desc-array-access-using-var-index")
PASS(SSARewritePass(), "--ssa-rewrite")
PASS(ScalarReplacementPass(uint32_t), "--scalar-replacement")
PASS(SimplificationPass(), "--simplify-instructions")
PASS(SplitCombinedImageSamplerPass(), "--split-combined-image-sampler")
PASS(SpreadVolatileSemanticsPass(), "--spread-volatile-semantics")
PASS(StripDebugInfoPass(), "--strip-debug")
PASS(StripNonSemanticInfoPass(), "--strip-nonsemantic")
PASS(StripReflectInfoPass(), "--strip-reflect")
PASS(TrimCapabilitiesPass(), "--trim-capabilities")
PASS(UnifyConstantPass(), "--unify-const")
PASS(UpgradeMemoryModelPass(), "--upgrade-memory-model")
PASS(VectorDCEPass(), "--vector-dce")
PASS(WrapOpKillPass(), "--wrap-opkill")

/* These do nothing in SPIRV-Tools either. */
PASS(NullPass(), std::list<Step>())
PASS(PropagateLineInfoPass(), std::list<Step>())
PASS(RedundantLineInfoElimPass(), std::list<Step>())

/* The C code refuses these by name. Only older headers have the last three. */
PASS(AmdExtToKhrPass(), "--amd-ext-to-khr")
PASS(CodeSinkingPass(), "--code-sink")
PASS(ConvertToUntypedPass(), "--convert-to-untyped")
PASS(InlineOpaquePass(), "--inline-entry-points-opaque")
PASS(LoopFissionPass(size_t), "--loop-fission")
PASS(LoopFusionPass(size_t), "--loop-fusion")
PASS(LoopInvariantCodeMotionPass(), "--loop-invariant-code-motion")
PASS(LoopPeelingPass(), "--loop-peeling")
PASS(LoopUnswitchPass(), "--loop-unswitch")
PASS(ModifyMaximalReconvergencePass(bool), "--modify-maximal-reconvergence")
PASS(ReplaceInvalidOpcodePass(), "--replace-invalid-opcode")
PASS(ResolveBindingConflictsPass(), "--resolve-binding-conflicts")
PASS(StrengthReductionPass(), "--strength-reduction")
PASS(StructPackingPass(const char *, const char *), "--struct-packing")
PASS(SwitchDescriptorSetPass(uint32_t, uint32_t), "--switch-descriptorset")
PASS(Workaround1209Pass(), "--workaround-1209")
PASS(InstBindlessCheckPass(uint32_t, uint32_t, bool, bool, bool, bool), "--inst-bindless-check")
PASS(InstBuffAddrCheckPass(uint32_t, uint32_t), "--inst-buff-addr-check")
PASS(InstDebugPrintfPass(uint32_t, uint32_t), "--inst-debug-printf")

Token CreateAggressiveDCEPass(bool preserve_interface, bool remove_outputs)
{
    std::list<Step> steps = {{"--eliminate-dead-code-aggressive", "", preserve_interface}};
    if (remove_outputs)
        steps.push_back({"--remove-unused-outputs", "", preserve_interface});
    return token_of(std::move(steps));
}

PASS(AggressiveDCEPass(bool preserve_interface),
     {Step{"--eliminate-dead-code-aggressive", "", preserve_interface}})
PASS(AnalyzeLiveInputPass(Numbers *live_locs, Numbers *live_builtins),
     {Step{ANALYZE, "", false, live_locs, live_builtins}})
PASS(EliminateDeadOutputStoresPass(Numbers *live_locs, Numbers *live_builtins),
     {Step{"--eliminate-dead-output-stores", "", false, live_locs, live_builtins}})

Token CreateConvertToSampledImagePass(
    const std::vector<opt::DescriptorSetAndBinding> &descriptor_set_binding_pairs)
{
    std::string pairs;
    for (const opt::DescriptorSetAndBinding &pair : descriptor_set_binding_pairs)
        pairs += std::to_string(pair.descriptor_set) + ":" + std::to_string(pair.binding) + " ";
    return pairs.empty() ? no_pass() : token_of("--convert-to-sampled-image", pairs);
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::string> &id_value_map)
{
    return set_defaults(id_value_map, [](std::string text) {
        /* A space would start another pair. No value has one, so this is refused. */
        std::replace_if(
            text.begin(), text.end(), [](unsigned char each) { return each <= ' '; }, '_');
        return text;
    });
}

Token CreateSetSpecConstantDefaultValuePass(
    const std::unordered_map<uint32_t, std::vector<uint32_t>> &id_value_map)
{
    return set_defaults(id_value_map, [](const std::vector<uint32_t> &words) {
        std::string text = "bits:";
        for (auto word = words.rbegin(); word != words.rend(); ++word) {
            char digits[9];
            std::snprintf(digits, sizeof digits, "%08x", static_cast<unsigned>(*word));
            text += digits;
        }
        return text;
    });
}
/* NOLINTEND(bugprone-macro-parentheses) */
} // namespace spvtools

/* The C functions. One without a way to report that memory ran out leaves that to the run. */

struct spv_optimizer_t {
    spvtools::Optimizer optimizer;
    bool has_failed = false;
};

namespace
{
template <class Action> bool attempt(spv_optimizer_t *handle, Action action) noexcept
{
    try {
        return action(handle->optimizer);
    } catch (...) {
        handle->has_failed = true;
        return false;
    }
}
} // namespace

extern "C" {
/* Older headers do not declare the C functions. */
using hone_consumer = void (*)(spv_message_level_t, const char *, const spv_position_t *,
                               const char *);

spv_optimizer_t *spvOptimizerCreate(spv_target_env env)
{
    try {
        return new spv_optimizer_t{spvtools::Optimizer(env)};
    } catch (...) {
        return nullptr;
    }
}

void spvOptimizerDestroy(spv_optimizer_t *optimizer)
{
    delete optimizer;
}

void spvOptimizerSetMessageConsumer(spv_optimizer_t *optimizer, hone_consumer consumer)
{
    attempt(optimizer, [&](spvtools::Optimizer &inner) {
        inner.SetMessageConsumer([consumer](spv_message_level_t level, const char *source,
                                            const spv_position_t &position, const char *text) {
            if (consumer)
                consumer(level, source, &position, text);
        });
        return true;
    });
}

bool spvOptimizerRegisterPassFromFlag(spv_optimizer_t *optimizer, const char *flag)
{
    return attempt(optimizer,
                   [&](spvtools::Optimizer &inner) { return inner.RegisterPassFromFlag(flag); });
}

bool spvOptimizerRegisterPassesFromFlags(spv_optimizer_t *optimizer, const char **flags,
                                         const size_t flag_count)
{
    return attempt(optimizer, [&](spvtools::Optimizer &inner) {
        return inner.RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count));
    });
}

#ifdef HONE_FLAGS_TAKE_BOOL
bool spvOptimizerRegisterPassesFromFlagsWhilePreservingTheInterface(spv_optimizer_t *optimizer,
                                                                    const char **flags,
                                                                    const size_t flag_count)
{
    return attempt(optimizer, [&](spvtools::Optimizer &inner) {
        return inner.RegisterPassesFromFlags(std::vector<std::string>(flags, flags + flag_count),
                                             true);
    });
}
#endif

void spvOptimizerRegisterLegalizationPasses(spv_optimizer_t *optimizer)
{
    optimizer->has_failed |= !spvOptimizerRegisterPassFromFlag(optimizer, "--legalize-hlsl");
}

void spvOptimizerRegisterPerformancePasses(spv_optimizer_t *optimizer)
{
    optimizer->has_failed |= !spvOptimizerRegisterPassFromFlag(optimizer, "-O");
}

void spvOptimizerRegisterSizePasses(spv_optimizer_t *optimizer)
{
    optimizer->has_failed |= !spvOptimizerRegisterPassFromFlag(optimizer, "-Os");
}

spv_result_t spvOptimizerRun(spv_optimizer_t *optimizer, const uint32_t *binary,
                             const size_t word_count, spv_binary *optimized_binary,
                             spv_optimizer_options options)
{
    *optimized_binary = nullptr;
    auto run = [&](spvtools::Optimizer &inner) {
        std::vector<uint32_t> words;
        if (!(options ? inner.Run(binary, word_count, &words, options)
                      : inner.Run(binary, word_count, &words)))
            return false;
        /* libSPIRV-Tools' spvBinaryDestroy deletes both. */
        auto result = std::make_unique<spv_binary_t>();
        *result = {new uint32_t[words.size()], words.size()};
        std::copy(words.begin(), words.end(), result->code);
        *optimized_binary = result.release();
        return true;
    };
    return !optimizer->has_failed && attempt(optimizer, run) ? SPV_SUCCESS : SPV_ERROR_INTERNAL;
}
}
