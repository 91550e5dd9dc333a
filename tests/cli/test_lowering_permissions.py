"""The back ends' rewrites use only the float permissions that FPFastMathMode grants."""

import pytest

BASIC = "NotNaN|NotInf|NSZ|AllowContract|AllowReassoc"
MODULE = """
OpCapability Shader
OpCapability FloatControls2
OpExtension "SPV_KHR_float_controls2"
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %out Location 0
OpDecorate %power FPFastMathMode {mode}
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%input = OpTypePointer Input %float
%output = OpTypePointer Output %float
%in = OpVariable %input Input
%out = OpVariable %output Output
%five = OpConstant %float 5
%main = OpFunction %void None %signature
%entry = OpLabel
%x = OpLoad %float %in
%power = OpExtInst %float %glsl Pow %x %five
OpStore %out %power
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("mode", "stays"),
    [(f"{BASIC}|AllowRecip", True), (f"{BASIC}|AllowRecip|AllowTransform", False)],
)
def test_a_power_is_multiplied_out_only_with_allow_transform(mode, stays, hone, assemble):
    module = assemble(MODULE.format(mode=mode), env="vulkan1.2")
    assert ("log2" in hone("compile", "--target=a630", "-S", module, "-o", "-").stdout) == stays
