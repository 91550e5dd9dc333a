#include "grammar/restrictions.h"

enum {
    SPV_FORBIDS_NOTHING = 0,
    UNKNOWN = SPV_FORBIDS_ALL | SPV_HAS_NO_ROW
};

/* Most built-ins are inputs and outputs like any other. */
static unsigned builtin_forbids(uint32_t builtin)
{
    switch (builtin) {
    case SPV_BuiltIn_Position: return SPV_FORBIDS_VARIANCE;
    /* Having one of these sets how often a fragment shader runs. */
    case SPV_BuiltIn_SampleId:
    case SPV_BuiltIn_SamplePosition:
    case SPV_BuiltIn_SampleMask:
    case SPV_BuiltIn_BaryCoordSmoothSampleAMD:
    case SPV_BuiltIn_BaryCoordNoPerspSampleAMD: return SPV_FORBIDS_REMOVAL;
    /* Demotion changes this input. */
    case SPV_BuiltIn_HelperInvocation: return SPV_FORBIDS_REORDERING;
    default: return SPV_FORBIDS_NOTHING;
    }
}

/* clang-format off */
unsigned spv_decoration_forbids(const uint32_t *words)
{
#define ROW(name, what) case SPV_Decoration_##name: return SPV_FORBIDS_##what
    switch (words[0]) {
    case SPV_Decoration_BuiltIn: return builtin_forbids(words[1]);
    /* Layouts, places in the interface, and names. Variables and types keep these. */
    ROW(SpecId, NOTHING); ROW(BufferBlock, NOTHING); ROW(RowMajor, NOTHING); ROW(ColMajor, NOTHING);
    ROW(ArrayStride, NOTHING); ROW(MatrixStride, NOTHING); ROW(GLSLShared, NOTHING);
    ROW(GLSLPacked, NOTHING); ROW(NoPerspective, NOTHING); ROW(Flat, NOTHING); ROW(Patch, NOTHING);
    ROW(Centroid, NOTHING); ROW(Stream, NOTHING); ROW(Location, NOTHING); ROW(Component, NOTHING);
    ROW(Index, NOTHING); ROW(Binding, NOTHING); ROW(DescriptorSet, NOTHING); ROW(Offset, NOTHING);
    ROW(XfbBuffer, NOTHING); ROW(XfbStride, NOTHING); ROW(InputAttachmentIndex, NOTHING);
    ROW(WeightTextureQCOM, NOTHING); ROW(BlockMatchTextureQCOM, NOTHING);
    ROW(BlockMatchSamplerQCOM, NOTHING); ROW(ExplicitInterpAMD, NOTHING);
    ROW(NodeSharesPayloadLimitsWithAMDX, NOTHING); ROW(NodeMaxPayloadsAMDX, NOTHING);
    ROW(TrackFinishWritingAMDX, NOTHING); ROW(PayloadNodeNameAMDX, NOTHING);
    ROW(PayloadNodeBaseIndexAMDX, NOTHING); ROW(PayloadNodeSparseArrayAMDX, NOTHING);
    ROW(PayloadNodeArraySizeAMDX, NOTHING); ROW(PayloadDispatchIndirectAMDX, NOTHING);
    ROW(ArrayStrideIdEXT, NOTHING); ROW(OffsetIdEXT, NOTHING); ROW(UTFEncodedKHR, NOTHING);
    ROW(OverrideCoverageNV, NOTHING); ROW(ViewportRelativeNV, NOTHING);
    ROW(SecondaryViewportRelativeNV, NOTHING); ROW(PerPrimitiveEXT, NOTHING);
    ROW(PerViewNV, NOTHING); ROW(PerTaskNV, NOTHING); ROW(PerVertexKHR, NOTHING);
    ROW(MemberOffsetNV, NOTHING); ROW(HitObjectShaderRecordBufferNV, NOTHING);
    ROW(HitObjectShaderRecordBufferEXT, NOTHING); ROW(BankNV, NOTHING); ROW(CounterBuffer, NOTHING);
    ROW(UserSemantic, NOTHING); ROW(UserTypeGOOGLE, NOTHING);
    /* Liberties and promises, which it is safe to lose. Loaded pointers are assumed to alias. */
    ROW(RelaxedPrecision, NOTHING); ROW(Restrict, NOTHING); ROW(NonWritable, NOTHING);
    ROW(NonReadable, NOTHING); ROW(RestrictPointer, NOTHING); ROW(AliasedPointer, NOTHING);
    /* Whatever takes the value's place takes this over. */
    ROW(NonUniform, NOTHING);
    /* A value with a note is never folded or shared, which is all that this needs. */
    ROW(SaturatedToLargestFloat8NormalConversionEXT, NOTHING);
    ROW(CooperativeMatrixTransposeEXT, NOTHING);
    ROW(Uniform, MOVING); ROW(UniformId, MOVING); ROW(Alignment, MOVING); ROW(AlignmentId, MOVING);
    ROW(MaxByteOffset, MOVING); ROW(MaxByteOffsetId, MOVING); ROW(NoSignedWrap, MOVING);
    ROW(NoUnsignedWrap, MOVING);
    ROW(Sample, REMOVAL); ROW(PassthroughNV, REMOVAL); ROW(LinkageAttributes, REMOVAL);
    ROW(Volatile, REORDERING); ROW(Coherent, REORDERING);
    /* Workgroup blocks are all views of one memory. */
    ROW(Aliased, SEPARATION); ROW(Block, SEPARATION);
    ROW(FPRoundingMode, PROMOTION); ROW(BindlessSamplerNV, PROMOTION);
    ROW(BindlessImageNV, PROMOTION); ROW(BoundSamplerNV, PROMOTION); ROW(BoundImageNV, PROMOTION);
    ROW(NoContraction, FAST_MATH); ROW(FPFastMathMode, FAST_MATH);
    ROW(Invariant, VARIANCE | SPV_FORBIDS_FOLDING);
    /* A driver may put code of its own in the place of such a function. */
    ROW(IntrinsicSAMSUNG, ALL);
    /* For OpenCL kernels, FPGAs and Intel's vector compute. */
    ROW(CPacked, ALL); ROW(Constant, ALL); ROW(SaturatedConversion, ALL); ROW(FuncParamAttr, ALL);
    ROW(SIMTCallINTEL, ALL); ROW(ReferencedIndirectlyINTEL, ALL); ROW(ClobberINTEL, ALL);
    ROW(SideEffectsINTEL, ALL); ROW(VectorComputeVariableINTEL, ALL);
    ROW(FuncParamIOKindINTEL, ALL); ROW(VectorComputeFunctionINTEL, ALL); ROW(StackCallINTEL, ALL);
    ROW(GlobalVariableOffsetINTEL, ALL); ROW(FunctionRoundingModeINTEL, ALL);
    ROW(FunctionDenormModeINTEL, ALL); ROW(RegisterALTERA, ALL); ROW(MemoryALTERA, ALL);
    ROW(NumbanksALTERA, ALL); ROW(BankwidthALTERA, ALL); ROW(MaxPrivateCopiesALTERA, ALL);
    ROW(SinglepumpALTERA, ALL); ROW(DoublepumpALTERA, ALL); ROW(MaxReplicatesALTERA, ALL);
    ROW(SimpleDualPortALTERA, ALL); ROW(MergeALTERA, ALL); ROW(BankBitsALTERA, ALL);
    ROW(ForcePow2DepthALTERA, ALL); ROW(StridesizeALTERA, ALL); ROW(WordsizeALTERA, ALL);
    ROW(TrueDualPortALTERA, ALL); ROW(BurstCoalesceALTERA, ALL); ROW(CacheSizeALTERA, ALL);
    ROW(DontStaticallyCoalesceALTERA, ALL); ROW(PrefetchALTERA, ALL); ROW(StallEnableALTERA, ALL);
    ROW(FuseLoopsInFunctionALTERA, ALL); ROW(MathOpDSPModeALTERA, ALL); ROW(AliasScopeINTEL, ALL);
    ROW(NoAliasINTEL, ALL); ROW(InitiationIntervalALTERA, ALL); ROW(MaxConcurrencyALTERA, ALL);
    ROW(PipelineEnableALTERA, ALL); ROW(BufferLocationALTERA, ALL); ROW(IOPipeStorageALTERA, ALL);
    ROW(FunctionFloatingPointModeINTEL, ALL); ROW(SingleElementVectorINTEL, ALL);
    ROW(VectorComputeCallableFunctionINTEL, ALL); ROW(MediaBlockIOINTEL, ALL);
    ROW(StallFreeALTERA, ALL); ROW(FPMaxErrorDecorationINTEL, ALL);
    ROW(LatencyControlLabelALTERA, ALL); ROW(LatencyControlConstraintALTERA, ALL);
    ROW(ConduitKernelArgumentALTERA, ALL); ROW(RegisterMapKernelArgumentALTERA, ALL);
    ROW(MMHostInterfaceAddressWidthALTERA, ALL); ROW(MMHostInterfaceDataWidthALTERA, ALL);
    ROW(MMHostInterfaceLatencyALTERA, ALL); ROW(MMHostInterfaceReadWriteModeALTERA, ALL);
    ROW(MMHostInterfaceMaxBurstALTERA, ALL); ROW(MMHostInterfaceWaitRequestALTERA, ALL);
    ROW(StableKernelArgumentALTERA, ALL); ROW(HostAccessINTEL, ALL); ROW(InitModeALTERA, ALL);
    ROW(ImplementInRegisterMapALTERA, ALL); ROW(ConditionalINTEL, ALL);
    ROW(CacheControlLoadINTEL, ALL); ROW(CacheControlStoreINTEL, ALL);
    default: return UNKNOWN;
    }
#undef ROW
}

unsigned spv_mode_forbids(uint32_t mode)
{
#define ROW(name, what) case SPV_ExecutionMode_##name: return SPV_FORBIDS_##what
    switch (mode) {
    /* These set up the pipeline around the shader. */
    ROW(Invocations, NOTHING); ROW(SpacingEqual, NOTHING); ROW(SpacingFractionalEven, NOTHING);
    ROW(SpacingFractionalOdd, NOTHING); ROW(VertexOrderCw, NOTHING); ROW(VertexOrderCcw, NOTHING);
    ROW(PixelCenterInteger, NOTHING); ROW(OriginUpperLeft, NOTHING); ROW(OriginLowerLeft, NOTHING);
    ROW(EarlyFragmentTests, NOTHING); ROW(PointMode, NOTHING); ROW(Xfb, NOTHING);
    ROW(DepthReplacing, NOTHING); ROW(DepthGreater, NOTHING); ROW(DepthLess, NOTHING);
    ROW(DepthUnchanged, NOTHING); ROW(LocalSize, NOTHING); ROW(InputPoints, NOTHING);
    ROW(InputLines, NOTHING); ROW(InputLinesAdjacency, NOTHING); ROW(Triangles, NOTHING);
    ROW(InputTrianglesAdjacency, NOTHING); ROW(Quads, NOTHING); ROW(Isolines, NOTHING);
    ROW(OutputVertices, NOTHING); ROW(OutputPoints, NOTHING); ROW(OutputLineStrip, NOTHING);
    ROW(OutputTriangleStrip, NOTHING); ROW(SubgroupSize, NOTHING);
    ROW(SubgroupsPerWorkgroup, NOTHING); ROW(SubgroupsPerWorkgroupId, NOTHING);
    ROW(LocalSizeId, NOTHING); ROW(NonCoherentColorAttachmentReadEXT, NOTHING);
    ROW(NonCoherentDepthAttachmentReadEXT, NOTHING);
    ROW(NonCoherentStencilAttachmentReadEXT, NOTHING); ROW(PostDepthCoverage, NOTHING);
    ROW(NonCoherentTileAttachmentReadQCOM, NOTHING); ROW(TileShadingRateQCOM, NOTHING);
    ROW(EarlyAndLateFragmentTestsAMD, NOTHING); ROW(StencilRefReplacingEXT, NOTHING);
    ROW(CoalescingAMDX, NOTHING); ROW(IsApiEntryAMDX, NOTHING); ROW(MaxNodeRecursionAMDX, NOTHING);
    ROW(StaticNumWorkgroupsAMDX, NOTHING); ROW(ShaderIndexAMDX, NOTHING);
    ROW(MaxNumWorkgroupsAMDX, NOTHING); ROW(StencilRefUnchangedFrontAMD, NOTHING);
    ROW(StencilRefGreaterFrontAMD, NOTHING); ROW(StencilRefLessFrontAMD, NOTHING);
    ROW(StencilRefUnchangedBackAMD, NOTHING); ROW(StencilRefGreaterBackAMD, NOTHING);
    ROW(StencilRefLessBackAMD, NOTHING); ROW(SharesInputWithAMDX, NOTHING);
    ROW(OutputLinesEXT, NOTHING); ROW(OutputPrimitivesEXT, NOTHING);
    ROW(OutputTrianglesEXT, NOTHING); ROW(Shader64BitIndexingEXT, NOTHING);
    ROW(SubgroupSizeHalfQCOM, NOTHING); ROW(SubgroupSizeFullQCOM, NOTHING);
    ROW(OpacityMicromapIdKHR, NOTHING);
    /* No pass changes which invocations run an instruction together, with or without these. */
    ROW(SubgroupUniformControlFlowKHR, NOTHING); ROW(MaximallyReconvergesKHR, NOTHING);
    ROW(QuadDerivativesKHR, NOTHING); ROW(RequireFullQuadsKHR, NOTHING);
    ROW(DerivativeGroupQuadsKHR, NOTHING); ROW(DerivativeGroupLinearKHR, NOTHING);
    /* The instructions that begin and end an interlock may touch all memory. */
    ROW(PixelInterlockOrderedEXT, NOTHING); ROW(PixelInterlockUnorderedEXT, NOTHING);
    ROW(SampleInterlockOrderedEXT, NOTHING); ROW(SampleInterlockUnorderedEXT, NOTHING);
    ROW(ShadingRateInterlockOrderedEXT, NOTHING); ROW(ShadingRateInterlockUnorderedEXT, NOTHING);
    /* Folding and the rules follow these: see ir_float_mode. */
    ROW(DenormPreserve, NOTHING); ROW(DenormFlushToZero, NOTHING); ROW(RoundingModeRTE, NOTHING);
    ROW(ContractionOff, FAST_MATH); ROW(SignedZeroInfNanPreserve, FAST_MATH);
    ROW(RoundingModeRTZ, FAST_MATH); ROW(FPFastMathDefault, FAST_MATH);
    /* Its capability switches off the passes that would spread poison. */
    ROW(ArithmeticPoisonKHR, NOTHING);
    /* For OpenCL kernels, FPGAs and Intel's vector compute. */
    ROW(LocalSizeHint, ALL); ROW(LocalSizeHintId, ALL); ROW(VecTypeHint, ALL);
    ROW(Initializer, ALL); ROW(Finalizer, ALL); ROW(SharedLocalMemorySizeINTEL, ALL);
    ROW(RoundingModeRTPINTEL, ALL); ROW(RoundingModeRTNINTEL, ALL);
    ROW(FloatingPointModeALTINTEL, ALL); ROW(FloatingPointModeIEEEINTEL, ALL);
    ROW(MaxWorkgroupSizeINTEL, ALL); ROW(MaxWorkDimINTEL, ALL); ROW(NoGlobalOffsetINTEL, ALL);
    ROW(NumSIMDWorkitemsINTEL, ALL); ROW(SchedulerTargetFmaxMhzINTEL, ALL);
    ROW(StreamingInterfaceINTEL, ALL); ROW(RegisterMapInterfaceINTEL, ALL);
    ROW(NamedBarrierCountINTEL, ALL); ROW(MaximumRegistersINTEL, ALL);
    ROW(MaximumRegistersIdINTEL, ALL); ROW(NamedMaximumRegistersINTEL, ALL);
    default: return UNKNOWN;
    }
#undef ROW
}

static unsigned memory_operand_forbids(uint32_t bit)
{
#define ROW(name, what) case SPV_MemoryAccess_##name: return SPV_FORBIDS_##what
    switch (bit) {
    ROW(Aligned, NOTHING); ROW(Nontemporal, NOTHING);
    ROW(Volatile, REORDERING); ROW(MakePointerAvailable, REORDERING);
    ROW(MakePointerVisible, REORDERING);
    ROW(NonPrivatePointer, SUBSTITUTION);
    ROW(AliasScopeINTELMask, ALL); ROW(NoAliasINTELMask, ALL);
    default: return UNKNOWN;
    }
#undef ROW
}

static unsigned image_operand_forbids(uint32_t bit)
{
#define ROW(name, what) case SPV_ImageOperands_##name: return SPV_FORBIDS_##what
    switch (bit) {
    /* Instructions are equal only if their operands are. */
    ROW(Bias, NOTHING); ROW(Lod, NOTHING); ROW(Grad, NOTHING); ROW(ConstOffset, NOTHING);
    ROW(Offset, NOTHING); ROW(ConstOffsets, NOTHING); ROW(Offsets, NOTHING); ROW(Sample, NOTHING);
    ROW(MinLod, NOTHING); ROW(SignExtend, NOTHING); ROW(ZeroExtend, NOTHING);
    ROW(Nontemporal, NOTHING);
    ROW(MakeTexelAvailable, REORDERING); ROW(MakeTexelVisible, REORDERING);
    ROW(VolatileTexel, REORDERING);
    ROW(NonPrivateTexel, SUBSTITUTION);
    default: return UNKNOWN;
    }
#undef ROW
}
/* clang-format on */

static unsigned mask_forbids(uint32_t mask, unsigned (*row)(uint32_t bit))
{
    unsigned forbids = 0;
    for (; mask; mask &= mask - 1)
        forbids |= row(mask & (~mask + 1));
    return forbids;
}

unsigned spv_memory_operands_forbid(uint32_t mask)
{
    return mask_forbids(mask, memory_operand_forbids);
}

unsigned spv_image_operands_forbid(uint32_t mask)
{
    return mask_forbids(mask, image_operand_forbids);
}
