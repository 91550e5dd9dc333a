"""Ill-typed modules that the fuzzer showed must stop at the reader, beside their repaired twins."""

import pytest

MODULE = """
OpCapability Shader
OpCapability GroupNonUniformBallot
%%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %%main "main"
OpExecutionMode %%main LocalSize 1 1 1
%%void = OpTypeVoid
%%signature = OpTypeFunction %%void
%%bool = OpTypeBool
%%uint = OpTypeInt 32 0
%%float = OpTypeFloat 32
%%vec2 = OpTypeVector %%float 2
%%vec4 = OpTypeVector %%float 4
%%uvec4 = OpTypeVector %%uint 4
%%pair = OpTypeStruct %%uint %%uint
%%mixed = OpTypeStruct %%uint %%float
%%image = OpTypeImage %%float 2D 0 0 0 1 Unknown
%%pointer = OpTypePointer Workgroup %%uint
%%counter = OpVariable %%pointer Workgroup
%%b = OpConstantTrue %%bool
%%u = OpConstant %%uint 3
%%f = OpConstant %%float 1
%%v2 = OpConstantNull %%vec2
%%v4 = OpConstantNull %%vec4
%%picture = OpUndef %%image
%%main = OpFunction %%void None %%signature
%%start = OpLabel
%%result = %s
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("instruction", "wrong", "right"),
    [
        ("OpFNegate %float {}", "%picture", "%f"),
        ("OpExtInst %uint %glsl PackUnorm4x8 {}", "%v2", "%v4"),
        ("OpIAddCarry {} %u %u", "%mixed", "%pair"),
        ("OpLoad %uint %counter MakePointerVisible {}", "%counter", "%u"),
        ("OpDot %float {0} {0}", "%f", "%v2"),
        ("OpAtomicIAdd %uint %counter %u %u {}", "%f", "%u"),
        ("OpImageFetch %vec4 {} %u", "%v4", "%picture"),
        ("OpGroupNonUniformBallot %uvec4 %u {}", "%u", "%b"),
    ],
)
def test_an_ill_typed_operand_is_refused(hone, assemble, instruction, wrong, right):
    hone("opt", assemble(MODULE % instruction.format(right)), "-o", "out.spv")
    refusal = hone("opt", assemble(MODULE % instruction.format(wrong)), "-o", "out.spv", status=1)
    assert "do not fit the operation" in refusal.stderr


LOOP = """OpCopyObject %uint %u
OpBranch %header
%header = OpLabel
OpLoopMerge %end {target} None
OpBranch %body
%body = OpLabel
OpSelectionMerge %merge None
OpSwitch %u %case
%case = OpLabel
OpBranch %end
%merge = OpLabel
OpBranch %latch
%latch = OpLabel
OpBranch %header
%end = OpLabel"""


def test_a_break_from_inside_a_continue_construct_is_refused(hone, assemble):
    hone("opt", assemble(MODULE % LOOP.format(target="%latch")), "-o", "out.spv")
    wrong = assemble(MODULE % LOOP.format(target="%body"))
    assert "leave a continue construct" in hone("opt", wrong, "-o", "out.spv", status=1).stderr


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_a_built_in_of_the_wrong_size_is_refused(hone, compile_glsl, assemble, disassemble, target):
    source = "#version 450\nlayout(location = 0) in vec4 p; void main() { gl_Position = p + p; }"
    text = disassemble(compile_glsl(source, "a.vert")).replace("Location 0", "BuiltIn VertexIndex")
    refusal = hone("compile", "--target", target, assemble(text), "-o", "out.bin", status=1)
    assert "more components" in refusal.stderr


def test_a_decorated_vector_is_still_the_type_that_folds_make(
    compile_glsl, hone, assemble, disassemble, tmp_path
):
    source = """#version 450
    layout(location = 0) in vec4 x;
    layout(location = 0) out vec3 y;
    void main() { y = vec3(x.x * x.w, x.y * x.w, x.z * x.w) + (-vec4(x.x)).xyz; }"""
    text = disassemble(compile_glsl(source))
    text = text.replace("%void =", "OpDecorate %v3float DescriptorSet 0\n%void =")
    hone("opt", assemble(text), "-o", "out.spv")
    assert disassemble(tmp_path / "out.spv").count("OpTypeVector %float 3") == 1
