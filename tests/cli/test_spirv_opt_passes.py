"""What each of hone-spirv-opt's passes does to a module."""

import re

import pytest
from conftest import tool

HEAD = "#version 450\nlayout(location = 0) in vec4 x;\nlayout(location = 0) out vec4 y;\n"
BUSY = (
    HEAD
    + """
layout(location = 1) in vec4 unused_input;
layout(binding = 0) uniform sampler2D unused_texture;
layout(constant_id = 3) const int unused_constant = 1;
vec4 total;
float never_called() { return 7; }
float pick(float v) { if (v > 0.5) return v; if (v < -9) discard; return 2 * v; }
void main() {
    float a = x.x + x.y, b = x.x + x.y, parts[2] = {a, b};
    bool off = false;
    total = x;
    if (off) total.y = sin(a);
    if (b > 1) a = 3;
    for (float f = 0; f < x.z; f += 1 + abs(pick(f))) total.z += f;
    y = total * pick(a) + parts[1] * (a - 0.0);
}"""
)


@pytest.mark.parametrize(
    ("flags", "pattern", "count"),
    [
        ("--ssa-rewrite", r"%(a|b|f|off) = OpVariable", 0),
        ("--scalar-replacement=0", r"%parts = ", 0),
        ("--merge-return --inline-entry-points-exhaustive", r"OpFunctionCall", 1),
        ("--wrap-opkill --merge-return --inline-entry-points-exhaustive", r"OpFunction %float", 0),
        ("--merge-return", r"OpReturnValue", 1),
        ("--private-to-local", r"%total = OpVariable \S+ Function", 1),
        ("--ssa-rewrite --eliminate-dead-branches", r" Sin ", 0),
        ("--ssa-rewrite --if-conversion", r"OpSelect ", 1),
        ("--eliminate-dead-const", r"%unused_(input|texture) = ", 2),
        ("--eliminate-dead-const", r"%unused_constant = ", 0),
        ("--eliminate-dead-variables", r"%unused_input = ", 1),
        ("--eliminate-dead-code-aggressive", r"%unused_\w+ = ", 0),
        ("--remove-unused-interface-variables", r"OpEntryPoint.*%unused_input", 0),
        ("--remove-unused-interface-variables", r"OpEntryPoint.*%x", 1),
        ("-O --preserve-bindings", r"%unused_\w+ = ", 1),
        ("-O --preserve-interface --preserve-bindings --preserve-spec-constants", r"%unu\w+ = ", 3),
        ("--strip-debug", r"OpName|OpSource", 0),
    ],
)
def test_a_pass_does_its_work(compile_glsl, transform, hone, flags, pattern, count):
    original = compile_glsl(BUSY)
    assert len(re.findall(pattern, transform(original, *flags.split()))) == count
    hone("check", original, "out.spv")


@pytest.mark.parametrize("recipe", ["--legalize-hlsl", "-O", "-Os"])
def test_a_recipe_spelled_out_optimizes(compile_glsl, transform, hone, recipe):
    section = tool("spirv-opt", "--help").decode().split(f"\n  {recipe}\n")[1].split("\n  -")[0]
    flags = [f"--{name}" for name in re.findall(r"^\t\t(\S+)", section, re.M)]
    original = compile_glsl(BUSY)
    text = transform(original, *flags)
    assert len(flags) > 30 and "OpVariable %_ptr_Function" not in text and " Sin " not in text
    hone("check", original, "out.spv")


@pytest.mark.parametrize("recipe", ["-O", "-Os", "--legalize-hlsl"])
def test_the_preserve_flags_keep_the_ids_that_reflection_uses_as_names(
    compile_glsl, spirv_opt, validate, tmp_path, recipe
):
    def decorations(path):
        return set(re.findall(r"Op(?:Member)?Decorate .*", tool("spirv-dis", path).decode()))

    block = "layout(binding = 1) uniform Block { vec4 a; float unused_member; };\nvec4 total;"
    original = compile_glsl(BUSY.replace("vec4 total;", block), "a.frag", "-g0")
    flags = ["--preserve-bindings", "--preserve-interface", "--preserve-spec-constants"]
    spirv_opt(recipe, *flags, original, "-o", "out.spv")
    validate(tmp_path / "out.spv")
    assert decorations(tmp_path / "out.spv") == decorations(original)
    spirv_opt(recipe, "--compact-ids", *flags, original, "-o", "out.spv")
    assert decorations(tmp_path / "out.spv") != decorations(original)


SPECS = (
    HEAD
    + """
layout(constant_id = 0) const bool on = false;
layout(constant_id = 1) const int count = 2;
layout(constant_id = 2) const float scale = 1;
const int twice = 2 * count;
void main() { y = on ? x * scale * twice : vec4(count); }"""
)


def test_defaults_are_set_and_then_frozen(compile_glsl, transform, spirv_opt):
    original = compile_glsl(SPECS)
    setting = ["--set-spec-const-default-value", "0:true  1:-010 2:0.25 9:1"]
    text = transform(original, *setting)
    assert "%on = OpSpecConstantTrue" in text and "%count = OpSpecConstant %int -8" in text
    assert "%scale = OpSpecConstant %float 0.25" in text and text.count("SpecId") == 3
    text = transform(original, *setting, "--freeze-spec-const", "--fold-spec-const-op-composite")
    assert "Spec" not in text and "OpConstant %int -16" in text
    for values, complaint in (("1:1.5", b"not"), ("1:1 1:2", b"two values")):
        assert complaint in spirv_opt(setting[0], values, original, "-o", "-", status=1).stderr


def test_nonsemantic_information_goes_and_names_stay(compile_glsl, transform):
    source = HEAD + '#extension GL_EXT_debug_printf : require\nvoid main() { debugPrintfEXT("a"); }'
    text = transform(compile_glsl(source, "a.frag", "-gVS"), "--strip-nonsemantic")
    assert "NonSemantic" not in text and "non_semantic" not in text and "OpName %main" in text
    source = "float4 main(float4 c : COLOR) : SV_Target { return c; }"
    hlsl = compile_glsl(source, "b.frag", "-D", "-e", "main", "-fhlsl_functionality1")
    assert "COLOR" in transform(hlsl, "--compact-ids")
    assert not re.search("COLOR|GOOGLE", transform(hlsl, "--strip-reflect"))


MEDIUM = """#version 310 es
precision mediump float;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Block { mat2 turn; int trips; };
layout(location = 0) in vec2 x;
layout(location = 1) in highp float exact;
layout(location = 0) out vec4 y;
layout(location = 1) out highp float z;
void main() {
    vec2 at = turn * x;
    for (int i = 0; i < (trips & 3); i++) at = sin(at) + 0.1;
    y = texture(picture, at) * dFdx(at.x);
    z = exact / 3.0;
}"""


def test_relaxed_arithmetic_alone_becomes_half(compile_glsl, transform, hone):
    original = compile_glsl(MEDIUM)
    text = transform(original, "--ssa-rewrite", "--convert-relaxed-to-half")
    assert "RelaxedPrecision" not in text and "OpCapability Float16" in text
    for expected in ("OpMatrixTimesVector %v2half", "OpPhi %v2half", "OpConstant %half 0x1.998p-4"):
        assert expected in text
    assert "OpFDiv %float" in text and "OpDPdx %float" in text
    hone("check", original, "out.spv")
    assert "OpFDiv %half" in transform(original, "--relax-float-ops", "--convert-relaxed-to-half")
    assert "Float16" not in transform(compile_glsl(BUSY), "--convert-relaxed-to-half")


def test_the_same_operations_are_relaxed_as_by_spirv_opt(compile_glsl, transform):
    original = compile_glsl(BUSY)
    theirs = tool("spirv-opt", "--relax-float-ops", original, "-o", "-")
    expected = tool("spirv-dis", "-", stdin=theirs).count(b"RelaxedPrecision")
    assert transform(original, "--relax-float-ops").count("RelaxedPrecision") == expected > 20


CAPABLE = """
OpCapability Shader
OpCapability Float64
OpCapability Int64
OpCapability Geometry
OpCapability GroupNonUniform
OpCapability GroupNonUniformVote
OpCapability GroupNonUniformArithmetic
OpCapability GroupNonUniformClustered
OpCapability ShaderClockKHR
OpCapability VulkanMemoryModel
OpCapability VulkanMemoryModelDeviceScope
OpExtension "SPV_KHR_shader_clock"
OpExtension "SPV_KHR_vulkan_memory_model"
OpMemoryModel Logical Vulkan
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%pair = OpTypeVector %uint 2
%device = OpConstant %uint 1
%subgroup = OpConstant %uint 3
%ordered = OpConstant %uint 72
{}
%main = OpFunction %void None %signature
%start = OpLabel
{}
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("declaration", "code", "expected"),
    [
        ("", "", ""),
        ("%double = OpTypeFloat 64", "", "Float64"),
        ("", "%r = OpGroupNonUniformElect %bool %subgroup", "GroupNonUniform"),
        ("", "%r = OpGroupNonUniformIAdd %uint %subgroup Reduce %ordered", "Arithmetic"),
        ("", "%r = OpReadClockKHR %pair %subgroup", 'ShaderClockKHR "SPV_KHR_shader_clock"'),
        ("", "OpMemoryBarrier %device %ordered", "VulkanMemoryModelDeviceScope"),
    ],
)
def test_only_needed_capabilities_stay(assemble, transform, declaration, code, expected):
    text = transform(assemble(CAPABLE.format(declaration, code)), "--trim-capabilities")
    left = set(re.findall(r"Op(?:Capability|Extension) (\S+)", text))
    left -= {"Shader", "VulkanMemoryModel", '"SPV_KHR_vulkan_memory_model"'}
    assert left == set(expected.replace("Arithmetic", "GroupNonUniformArithmetic").split())


DESCRIPTORS = (
    HEAD
    + """
layout(set = 1, binding = 4) uniform sampler2D maps[3];
layout(set = 2, binding = 1) uniform Light { vec4 color[2]; } lights[2];
void main() { y = texture(maps[2], x.xy) * texture(maps[%s], x.zw) + lights[1].color[int(x.x)]; }"""
)


def test_each_used_descriptor_gets_its_binding(compile_glsl, transform, spirv_opt):
    def bindings(*flags):
        text = transform(original, "--descriptor-scalar-replacement", *flags)
        assert 'OpName %maps_2_ "maps[2]"' in text and "%lights_1_ DescriptorSet 2" in text
        return dict(re.findall(r"OpDecorate %(\S+) Binding (\d+)", text))

    original = compile_glsl(DESCRIPTORS % "0", "a.frag", "--target-env", "vulkan1.2")
    assert bindings() == {"maps_0_": "4", "maps_2_": "6", "lights_1_": "2"}
    assert len(bindings("--preserve-bindings")) == 5
    original = compile_glsl(DESCRIPTORS % "0", "a.frag", "-gV")
    assert len(bindings()) >= 3
    varying = compile_glsl(DESCRIPTORS % "int(x.y)")
    refusal = spirv_opt("--descriptor-scalar-replacement", varying, "-o", "-", status=1)
    assert b"'maps' at set 1, binding 4: an index is not constant" in refusal.stderr


def test_canonical_ids_agree_between_modules_and_outlast_stripping(
    compile_glsl, spirv_opt, validate, tmp_path
):
    def lines(source, *flags):
        spirv_opt("--canonicalize-ids", *flags, compile_glsl(source), "-o", "out.spv")
        validate(tmp_path / "out.spv")
        text = tool("spirv-dis", "--raw-id", "--no-indent", "--no-header", tmp_path / "out.spv")
        return set(text.decode().splitlines())

    edited = BUSY.replace("vec4 total;", "vec4 total; ivec2 extra = ivec2(5, 6);")
    before, after = lines(BUSY, "--strip-debug"), lines(edited, "--strip-debug")
    assert before < lines(BUSY)
    assert len(before & after) > 0.9 * len(before)
    dense = lines(BUSY, "--compact-ids")
    assert len(dense & lines(edited, "--compact-ids")) < 0.5 * len(dense)
