"""Machine code is for one entry point, which the user chooses where a module has several."""

import json

import pytest

KERNELS = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %one "one"
OpEntryPoint GLCompute %two "two"
OpEntryPoint Vertex %three "two"
OpExecutionMode %one LocalSize 4 1 1
OpExecutionMode %two LocalSize 8 2 1
OpDecorate %Block Block
OpMemberDecorate %Block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%first = OpConstant %uint 1111
%second = OpConstant %uint 2222
%Block = OpTypeStruct %uint
%to_block = OpTypePointer StorageBuffer %Block
%to_uint = OpTypePointer StorageBuffer %uint
%buffer = OpVariable %to_block StorageBuffer
%one = OpFunction %void None %action
%a = OpLabel
%p = OpAccessChain %to_uint %buffer %zero
OpStore %p %first
OpReturn
OpFunctionEnd
%two = OpFunction %void None %action
%b = OpLabel
%q = OpAccessChain %to_uint %buffer %zero
OpStore %q %second
OpReturn
OpFunctionEnd
%three = OpFunction %void None %action
%c = OpLabel
OpReturn
OpFunctionEnd
"""
SECOND = ["--entry-point", "two", "--stage", "comp"]


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
@pytest.mark.parametrize("level", ["-O", "-O0"])
def test_the_code_is_that_of_the_chosen_entry_point(hone, assemble, tmp_path, target, level):
    others = ("OpEntryPoint GLCompute %one", "OpExecutionMode %one", "OpEntryPoint Vertex")
    alone = "\n".join(line for line in KERNELS.splitlines() if not line.startswith(others))
    command = ["compile", level, "--target", target]
    hone(*command, assemble(alone, "alone.spv"), "-o", "alone.bin")
    hone(*command, assemble(KERNELS), *SECOND, "-o", "two.bin")
    hone(*command, "a.spv", "--entry-point", "one", "-o", "one.bin")
    code = {name: (tmp_path / f"{name}.bin").read_bytes() for name in ("alone", "one", "two")}
    assert code["alone"] == code["two"] != code["one"]
    assert json.loads((tmp_path / "two.bin.json").read_text())["entry_point"] == "two"
    hone("check", "--target", target, "--binary", "two.bin", "alone.spv")


@pytest.mark.parametrize(
    "flags, message",
    [
        ([], "give --entry-point to choose among the entry points 'one' (comp), 'two' (comp)"),
        (["--entry", "two"], "give --entry-point"),
        (["--entry-point", "two"], "give --stage to choose among the entry points 'two' (comp)"),
        (["--entry-point", "six"], "no entry point is named 'six'; the module has 'one' (comp)"),
    ],
)
def test_an_unclear_choice_is_refused_with_the_names(hone, assemble, tmp_path, flags, message):
    path = assemble(KERNELS)
    for command in (["compile", "-o", "a.bin"], ["stats"]):
        assert message in hone(*command, "--target", "a630", path, *flags, status=1).stderr
    assert not (tmp_path / "a.bin").exists()


def test_stats_and_try_measure_the_chosen_entry_point(hone, stats, assemble, root):
    path = assemble(KERNELS)
    assert stats("--target", "t860", path, *SECOND)[0]["stage"] == "comp"
    assert stats("--target", "a630", path, "--stage", "vert")[0]["stage"] == "vert"
    assert "needs --target" in hone("stats", path, *SECOND, status=2).stderr
    tried = hone("try", root / "examples/idea.rules", path, "--target", "a630", *SECOND)
    assert "0 of 1 shaders changed" in tried.stdout


def test_it_names_the_function_of_hlsl(hone, tmp_path):
    (tmp_path / "a.ps.hlsl").write_text("float4 shade() : SV_Target { return 1; }")
    hone("compile", "--target", "a630", "a.ps.hlsl", "--entry-point", "shade", "-o", "a.bin")
    assert json.loads((tmp_path / "a.bin.json").read_text())["entry_point"] == "shade"
