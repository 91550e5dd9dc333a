"""What the front ends give is valid and can be bound, or is refused."""

import os
import re
import shutil

import pytest

STORING = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" {interface}
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %Block {block}
OpMemberDecorate %Block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%action = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%Block = OpTypeStruct %uint
%to_block = OpTypePointer {storage} %Block
%to_uint = OpTypePointer {storage} %uint
%buffer = OpVariable %to_block {storage}
%main = OpFunction %void None %action
%start = OpLabel
%place = OpAccessChain %to_uint %buffer %zero
OpStore %place %zero
OpReturn
OpFunctionEnd
"""
OLD = STORING.format(interface="", block="BufferBlock", storage="Uniform")
NEW = STORING.format(interface="%buffer", block="Block", storage="StorageBuffer")
NEWER = "OpCapability ShaderNonUniform\n" + NEW

REGISTERS = """
cbuffer Params : register(b0) { float4 tint; };
Texture2D albedo : register(t0);
Texture2D detail : register(t0, space1);
SamplerState wrap : register(s0);
RWStructuredBuffer<float4> log : register(u0);
StructuredBuffer<float4> table : register(t1);
float4 main(float2 uv : TEXCOORD0) : SV_Target {
    log[0] = table[0];
    return albedo.Sample(wrap, uv) * detail.Sample(wrap, uv) * tint;
}
"""
OFFSETS = """
Texture2D albedo; SamplerState wrap; int count;
float4 tap(float2 uv, int x, int y) { return albedo.Sample(wrap, uv, int2(x, y)); }
float4 main(float2 uv : TEXCOORD0) : SV_Target {
    float4 sum = 0;
    for (int x = -2; x <= LAST; x++)
        for (int y = -1; y <= 1; y++)
            sum += tap(uv, x, y);
    return sum;
}
"""
FRAGMENT = (
    "#version 450\nlayout(location = 0) out float color;\n{}\nvoid main() {{ color = {}; }}\n"
)


@pytest.mark.parametrize(
    ("text", "flags", "minor"),
    [
        (OLD, [], 3),
        (NEW, [], 4),
        (NEWER, [], 5),
        (OLD, ["--target-env=vulkan1.2"], 3),
        (NEW, ["--target-env=vulkan1.2"], 5),
        (";version:\t1.6\n" + NEW, [], 6),
    ],
    ids=["old", "interface", "capability", "old_for_new", "new_for_new", "stated"],
)
def test_assembly_gets_a_version_in_which_it_is_valid(hone, tmp_path, validate, text, flags, minor):
    (tmp_path / "a.spvasm").write_text(text)
    hone("opt", *flags, "a.spvasm", "-o", "a.spv")
    validate(tmp_path / "a.spv")
    assert (tmp_path / "a.spv").read_bytes()[5] == minor


def test_or_it_is_refused(hone, tmp_path):
    (tmp_path / "a.spvasm").write_text(NEW)
    errors = hone("opt", "--target-env=vulkan1.1", "a.spvasm", "-o", "a.spv", status=1).stderr
    assert "a.spvasm: no line such as '; Version: 1.5'" in errors
    assert not (tmp_path / "a.spv").exists()


@pytest.fixture
def bindings(hone, tmp_path, validate, disassemble):
    """bindings(source, *flags) gives the warnings, and each resource's set and binding."""

    def run(source, *flags):
        (tmp_path / "a.ps.hlsl").write_text(source)
        warnings = hone("opt", *flags, "a.ps.hlsl", "-o", "a.spv").stderr
        validate(tmp_path / "a.spv")
        text = disassemble(tmp_path / "a.spv")
        sets = dict(re.findall(r"%(\w+) DescriptorSet (\d+)", text))
        numbers = re.findall(r"%(\w+) Binding (\d+)", text)
        return warnings, {
            name.removesuffix("_0"): (int(sets[name]), int(number)) for name, number in numbers
        }

    return run


def test_classes_of_registers_get_bindings_of_their_own(bindings):
    warnings, places = bindings(REGISTERS)
    in_first_set = {"_": (0, 0), "albedo": (0, 1), "table": (0, 2), "wrap": (0, 3), "log": (0, 4)}
    assert places == {**in_first_set, "detail": (1, 1)}
    assert bindings(REGISTERS, *re.findall(r"--shift\S+", warnings)) == ("", places)


def test_flags_shift_each_class_and_space(bindings):
    shifts = {"cbuffer": "5", "texture": "10", "sampler": "20", "uav": "30"}
    flags = [f"--shift-{name}-binding={shift}" for name, shift in shifts.items()]
    _, places = bindings(REGISTERS, *flags, "--shift-texture-binding", "40,1")
    assert sorted(places.values()) == [(0, 5), (0, 10), (0, 11), (0, 20), (0, 30), (1, 40)]


def test_a_counter_has_a_binding_of_its_own(bindings):
    source = """Texture2D image : register(t0); ConsumeStructuredBuffer<float> list : register(u1);
        float next(ConsumeStructuredBuffer<float> from, uint k) { return from.Consume() + k; }
        float4 main() : SV_Target { return image.Load(0) * next(list, 1); }"""
    assert bindings(source) == ("", {"image": (0, 0), "list": (0, 1), "list_count": (0, 2)})


def test_what_vulkan_can_bind_together_stays(bindings):
    source = """cbuffer Unused : register(b0) { float4 tint; };
        Texture2D albedo : register(t0); SamplerState wrap : register(s0);
        float4 main(float2 uv : UV) : SV_Target { return albedo.Sample(wrap, uv); }"""
    assert bindings(source) == ("", {"albedo": (0, 0), "wrap": (0, 0)})


@pytest.mark.parametrize(
    ("source", "flags", "message"),
    [
        (REGISTERS, ["--shift-uav-binding=9"], "'Params' (b) and 'albedo' (t) share set 0"),
        ("[[vk::binding(0)]]" + REGISTERS, [], "Vulkan cannot bind both"),
        (REGISTERS.replace("t1", "t0"), [], "'table' (t) and 'albedo' (t) share set 0, binding 0"),
        (OFFSETS, ["-DLAST=count"], "a texel offset is not constant"),
        (
            """struct Material { Texture2D albedo; float4 tint; }; Material material;
            float4 main() : SV_Target { return material.albedo.Load(0) * material.tint; }""",
            [],
            "'material.tint' is data in a global struct",
        ),
    ],
    ids=["shifted", "chosen", "one_class", "offset", "mixed_struct"],
)
def test_hlsl_that_vulkan_cannot_take_is_refused(hone, tmp_path, source, flags, message):
    (tmp_path / "a.ps.hlsl").write_text(source)
    assert message in hone("opt", *flags, "a.ps.hlsl", "-o", "a.spv", status=1).stderr
    assert not (tmp_path / "a.spv").exists()


@pytest.mark.parametrize("level", ["-O", "-O0"])
def test_offsets_from_loop_counters_become_constant(bindings, tmp_path, disassemble, level):
    assert bindings(OFFSETS, level, "-DLAST=2")[0] == ""
    assert len(set(re.findall(r"ConstOffset %\w+", disassemble(tmp_path / "a.spv")))) == 15


def test_an_invalid_module_from_glslang_is_not_written(hone, tmp_path):
    images = "layout(binding = 0) uniform sampler2D images[2][2];"
    (tmp_path / "a.frag").write_text(FRAGMENT.format(images, "texture(images[1][1], vec2(0)).x"))
    errors = hone("opt", "a.frag", "-o", "a.spv", status=1).stderr
    assert "a.frag: it compiles to an invalid module" in errors
    assert not (tmp_path / "a.spv").exists()


def test_glsl_needs_no_validator(hone, tmp_path):
    (tmp_path / "a.frag").write_text(FRAGMENT.format("", "1.0"))
    (tmp_path / "glslang").symlink_to(shutil.which("glslang"))
    hone("opt", "a.frag", "-o", "a.spv", env={**os.environ, "PATH": str(tmp_path)})


def test_glsl_is_compiled_for_an_opengl_environment(hone, tmp_path, validate, disassemble):
    (tmp_path / "a.frag").write_text(FRAGMENT.format("layout(location = 0) uniform float k;", "k"))
    hone("opt", "--target-env=opengl4.5", "a.frag", "-o", "a.spv")
    validate(tmp_path / "a.spv", "opengl4.5")
    assert "OriginLowerLeft" in disassemble(tmp_path / "a.spv")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.frag", FRAGMENT.format('#include "lib/outer.h"', "value()")),
        ("a.ps.hlsl", '#include "lib/outer.h"\nfloat main() : SV_Target { return value(); }'),
    ],
    ids=["glsl", "hlsl"],
)
def test_includes_as_windows_saves_them(hone, tmp_path, name, source):
    def build(encoding, inner="float value() { return 7.0; }", status=0):
        outer = '#ifndef OUTER\n#define OUTER\n#include "outer.h"\n#include "inner.h"\n#endif'
        (tmp_path / "lib/outer.h").write_text(outer, encoding=encoding, newline="\r\n")
        (tmp_path / "lib/inner.h").write_text(f"\n{inner}\n", encoding=encoding, newline="\r\n")
        return hone("opt", name, "--depfile=d", "-o", "-", binary=True, status=status)

    (tmp_path / "lib").mkdir()
    (tmp_path / name).write_text(source)
    assert build("utf-8").stdout == build("utf-8-sig").stdout
    assert (tmp_path / "d").read_text() == f"-: {name} lib/outer.h lib/inner.h\n"
    assert b"lib/inner.h:2: " in build("utf-8-sig", "float value() { typo; }", status=1).stderr
    assert re.search(rb"lib/outer.h:1: .*save it as UTF-8", build("utf-16", status=1).stderr)


@pytest.mark.parametrize("flag", ["-DX", "-I.", "--opengl", "--entry=f", "--shift-uav-binding=1"])
def test_a_flag_that_no_input_takes_is_named(hone, tmp_path, module, flag):
    (tmp_path / "a.spv").write_bytes(module)
    warning = hone("opt", flag, "a.spv", "-o", "b.spv").stderr
    assert warning.startswith(f"hone: warning: {flag[:2]}") and "had no effect" in warning


def test_measuring_as_it_is_heeds_the_environment(hone, assemble):
    errors = hone("stats", "-O0", "--target-env=vulkan1.0", assemble(OLD), status=1).stderr
    assert "stops at 1.0" in errors


def test_a_stage_that_the_name_overrules_is_named(hone, tmp_path):
    (tmp_path / "a.frag").write_text(FRAGMENT.format("", "1.0"))
    assert "--stage had no effect" in hone("stats", "--stage=vert", "a.frag").stderr


def test_wave_intrinsics_get_the_version_that_has_them(hone, tmp_path, validate):
    (tmp_path / "a.ps.hlsl").write_text(
        "float main(float x : X) : SV_Target { return WaveActiveSum(x); }"
    )
    hone("opt", "a.ps.hlsl", "-o", "a.spv")
    validate(tmp_path / "a.spv", "vulkan1.1")
    assert "is SPIR-V 1.3" in hone("stats", "--target-env=vulkan1.0", "a.ps.hlsl", status=1).stderr
