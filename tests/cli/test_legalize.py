"""Every way in makes valid Vulkan modules of glslang's raw HLSL output, of equal meaning."""

import re

import pytest
from conftest import ROOT, tool

SHADERS = sorted(path.stem for path in (ROOT / "tests/hlsl").glob("*.hlsl"))
CHOSEN_AT_RUN_TIME = {
    "array_of_structs.frag",
    "conditional_texture.frag",
    "runtime_choice.frag",
    "swapped_in_loop.frag",
}
# The interpreter cannot run these as they come, so their results are inspected instead.
EXPECTED = {
    "array_parameter.frag": r"(?s)(%\d+) = OpBitwiseAnd.*OpAccessChain \S+ %cascades \1\n",
    "array_two_dimensions.frag": r"OpAccessChain \S+ %tiles %u?int_3\n",
    "image_atomics.comp": r"(?s)Pointer \S+ %counts .*Pointer \S+ %totals .*Pointer \S+ %counts ",
    "interpolation.frag": r"(?s)InterpolateAtOffset %input_color .*InterpolateAtOffset %input_uv ",
    "structured_only_argument.comp": r"OpAccessChain \S+ %right %int_0 %int_0\n",
}


def compile_hlsl(name, folder, *flags):
    path = folder / f"{name}.spv"
    source = ROOT / "tests/hlsl" / f"{name}.hlsl"
    tool("glslang", "-V", "-D", "-Od", "-e", "main", "-S", name[-4:], *flags, source, "-o", path)
    return path


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("hlsl")
    return {name: compile_hlsl(name, folder) for name in SHADERS}


def test_each_shader_becomes_valid_and_keeps_its_meaning(raw, transform, hone):
    for name, path in raw.items():
        text = transform(path, "--legalize-hlsl")
        if name in EXPECTED:
            assert re.search(EXPECTED[name], text), name
        else:
            assert "1 same" in hone("check", path, "out.spv").stdout, name
        assert name in CHOSEN_AT_RUN_TIME or not re.search(r"OpSwitch %\S+ %\S+ \d", text), name


@pytest.mark.parametrize("name", ["struct_returned.frag", "image_atomics.comp"])
def test_the_recipes_legalize_too_and_debug_information_is_no_obstacle(transform, tmp_path, name):
    assert "OpLine" in transform(compile_hlsl(name, tmp_path, "-g"), "-Os")
    newer = compile_hlsl(name, tmp_path, "--target-env", "vulkan1.3")
    assert "OpFunctionCall" not in transform(newer, "--strip-debug", "-O", "--preserve-bindings")


@pytest.mark.parametrize("level", ["-O", "-Os", "-O0"])
def test_hone_opt_makes_each_shader_valid(raw, hone, validate, disassemble, tmp_path, level):
    folder = raw[SHADERS[0]].parent
    hone("opt", level, folder, "-o", "out")
    for name, path in raw.items():
        result = tmp_path / "out" / path.name
        validate(result)
        assert name not in EXPECTED or re.search(EXPECTED[name], disassemble(result)), name
    runnable = [path for name, path in raw.items() if name not in EXPECTED]
    for path in runnable if level == "-O" else []:
        assert "1 same" in hone("check", path, tmp_path / "out" / path.name).stdout, path


def test_the_recipe_and_the_library_make_each_shader_valid(
    raw, transform, program, validate, tmp_path
):
    for path in raw.values():
        transform(path, "-O")
        tool(program.with_name("example-embed"), path, tmp_path / "embedded.spv")
        validate(tmp_path / "embedded.spv")


@pytest.mark.parametrize("name", ["runtime_choice.frag", "structured_layouts.comp"])
def test_a_raw_module_can_be_specialized_and_compiled(raw, hone, program, validate, tmp_path, name):
    tool(program.with_name("example-specialize"), raw[name], tmp_path)
    validate(min(tmp_path.glob("*.spv")))
    hone("compile", "--target", "a630", raw[name], "-o", "a.bin")


@pytest.mark.parametrize(
    "name", ["array_two_dimensions.frag", "structured_counter.comp", "byte_address.comp"]
)
def test_a_raw_module_is_known_without_its_source(hone, validate, disassemble, tmp_path, name):
    path = compile_hlsl(name, tmp_path, "-g0", "--target-env", "vulkan1.3")
    assert "OpSource" not in disassemble(path)
    hone("opt", "-O0", path, "-o", "out.spv")
    validate(tmp_path / "out.spv")


LOOSE_NUMBER = """struct Layer { Texture2D image; SamplerState state; float gain; };
Layer base;
float4 main(float2 uv : UV) : SV_Target { return base.image.Sample(base.state, uv) * base.gain; }"""
VARIABLE_OFFSET = """Texture2D image;
float4 main(int3 at : AT) : SV_Target { return image.Load(at, at.xy); }"""


@pytest.mark.parametrize(
    ("source", "cause"), [(LOOSE_NUMBER, "into a cbuffer"), (VARIABLE_OFFSET, "not constant")]
)
def test_what_stays_illegal_is_refused(compile_glsl, hone, tmp_path, source, cause):
    path = compile_glsl(source, "a.frag", "-D", "-e", "main")
    assert cause in hone("opt", path, "-o", "out.spv", status=1).stderr
    assert not (tmp_path / "out.spv").exists()


@pytest.mark.parametrize("flag", ["-g0", "-gV"])
def test_glsl_keeps_its_variable_offset(compile_glsl, hone, disassemble, tmp_path, flag):
    source = """#version 450
    #extension GL_EXT_texture_offset_non_const : require
    layout(binding = 0) uniform texture2D image;
    layout(binding = 1) uniform sampler state;
    layout(location = 0) flat in ivec2 by;
    layout(location = 0) out vec4 color;
    void main() { color = textureOffset(sampler2D(image, state), vec2(0), by); }"""
    hone("opt", compile_glsl(source, "a.frag", flag), "-o", "out.spv")
    assert " Offset %" in disassemble(tmp_path / "out.spv")


def test_a_library_may_take_a_pointer_to_a_buffer(hone, disassemble, tmp_path):
    (tmp_path / "a.spvasm").write_text("""; Version: 1.3
    OpCapability Shader
    OpCapability Linkage
    OpMemoryModel Logical GLSL450
    OpDecorate %get LinkageAttributes "get" Export
    %float = OpTypeFloat 32
    %pointer = OpTypePointer Uniform %float
    %signature = OpTypeFunction %float %pointer
    %get = OpFunction %float None %signature
    %place = OpFunctionParameter %pointer
    %start = OpLabel
    %value = OpLoad %float %place
    OpReturnValue %value
    OpFunctionEnd""")
    hone("opt", "a.spvasm", "-o", "out.spv")
    assert "OpFunctionParameter" in disassemble(tmp_path / "out.spv")


def test_what_opengl_allows_stays(hone, disassemble, tmp_path):
    (tmp_path / "a.frag").write_text("""#version 450
    layout(binding = 0) uniform sampler2D tiles[2][3];
    layout(location = 0) uniform vec2 at;
    layout(location = 0) out vec4 color;
    void main() { color = texture(tiles[1][2], at); }""")
    for flags in ([], ["-g0"]):
        tool("glslang", "-G", *flags, tmp_path / "a.frag", "-o", tmp_path / "a.spv")
        hone("opt", "a.spv", "-o", "out.spv")
        assert disassemble(tmp_path / "out.spv").count("OpTypeArray") == 2


def test_a_texel_offset_that_stays_variable_gets_a_warning(compile_glsl, spirv_opt):
    source = (ROOT / "tests/hlsl/long_unroll.frag.hlsl").read_text().replace("[unroll]", "[loop]")
    path = compile_glsl(source, "a.frag", "-D", "-e", "main")
    assert b"texel offset is not constant" in spirv_opt("--legalize-hlsl", path, "-o", "-").stderr


def test_damaged_modules_give_results_or_errors(raw, program):
    printed = tool(program.parent / "tests/compat/hone-corrupt-passes", 0, 2000, *raw.values())
    assert int(printed.split()[0]) > 100


LOOSE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %buffer "buffer"
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %laid_out 0 Offset 0
OpMemberDecorate %laid_out 1 Offset 8
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%five = OpConstant %uint 5
%laid_out = OpTypeStruct %uint %uint
%block = OpTypeStruct %laid_out
%plain = OpTypeStruct {}
%twin = OpTypeStruct %plain
%block_pointer = OpTypePointer Uniform %block
%twin_pointer = OpTypePointer Function %twin
%plain_pointer = OpTypePointer Function %plain
%buffer = OpVariable %block_pointer Uniform
%signature = OpTypeFunction %void
%takes_twin = OpTypeFunction %void %twin_pointer
%main = OpFunction %void None %signature
%start = OpLabel
%call = OpFunctionCall %void %set %buffer
OpReturn
OpFunctionEnd
%set = OpFunction %void DontInline %takes_twin
%target = OpFunctionParameter %twin_pointer
%body = OpLabel
%inner = OpAccessChain %plain_pointer %target %zero
%old = OpLoad %plain %inner
%new = OpCompositeInsert %plain %five %old 1
OpStore %inner %new
OpReturn
OpFunctionEnd
"""


def test_an_argument_of_another_type_needs_a_flag_and_the_same_shape(
    assemble, transform, spirv_opt, hone
):
    path = assemble(LOOSE.format("%uint %uint"))
    assert b"not its parameter's" in spirv_opt("-O", path, "-o", "-", status=1).stderr
    assert "not its parameter's" in hone("opt", path, "-o", "-", status=1).stderr
    for flags in (["--legalize-hlsl"], ["--before-hlsl-legalization", "-O"]):
        text = transform(path, *flags)
        assert "OpFunctionCall" not in text and "%buffer %uint_0" in text and "%uint_5" in text
    path = assemble(LOOSE.format("%uint %uint %uint"))
    assert b"shape" in spirv_opt("--legalize-hlsl", path, "-o", "-", status=1).stderr


# DXC's way to pass a structured buffer: in a local that holds the pointer.
ALIASED = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpName %buffer "buffer"
OpDecorate %block BufferBlock
OpMemberDecorate %block 0 Offset 0
OpDecorate %buffer DescriptorSet 0
OpDecorate %buffer Binding 0
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%block = OpTypeStruct %uint
%block_pointer = OpTypePointer Uniform %block
%uint_pointer = OpTypePointer Uniform %uint
%alias_pointer = OpTypePointer Function %block_pointer
%buffer = OpVariable %block_pointer Uniform
%signature = OpTypeFunction %void
%takes_alias = OpTypeFunction %void %alias_pointer
%main = OpFunction %void None %signature
%start = OpLabel
%alias = OpVariable %alias_pointer Function
OpStore %alias %buffer
%call = OpFunctionCall %void %clear %alias
OpReturn
OpFunctionEnd
%clear = OpFunction %void DontInline %takes_alias
%target = OpFunctionParameter %alias_pointer
%body = OpLabel
%held = OpLoad %block_pointer %target
%member = OpAccessChain %uint_pointer %held %zero
OpStore %member %zero
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize("recipe", ["--legalize-hlsl", "-O"])
def test_a_buffer_comes_out_of_a_variable(assemble, transform, recipe):
    text = transform(assemble(ALIASED), "--before-hlsl-legalization", recipe)
    assert "OpFunctionCall" not in text and "%buffer %uint_0" in text


def test_interlocks_become_one_pair_around_all_accesses(
    compile_glsl, assemble, disassemble, transform
):
    source = """#version 450
    #extension GL_ARB_fragment_shader_interlock : require
    layout(pixel_interlock_ordered) in;
    layout(binding = 0) buffer Data { coherent int a, b; };
    void main() {
        if (gl_FragCoord.x > 1) a++;
        beginInvocationInterlockARB();
        endInvocationInterlockARB();
        for (int i = 0; i < a; i++) b++;
    }"""
    text = re.sub(r".*InvocationInterlockEXT\n", "", disassemble(compile_glsl(source)))
    pair = r"OpBeginInvocationInterlockEXT\n\1OpEndInvocationInterlockEXT\n"
    text = re.sub(r"(OpStore %\d+ %\d+\n)", pair, text)
    assert text.count("OpBeginInv") == 2
    result = transform(assemble(text, env="spv1.0"), "--legalize-hlsl")
    order = re.findall(r"Op(BeginInv|EndInv|SelectionMerge|LoopMerge|Store|Return)", result)
    assert order == [
        "BeginInv",
        "SelectionMerge",
        "Store",
        "LoopMerge",
        "Store",
        "EndInv",
        "Return",
    ]


def test_a_valid_module_that_vulkan_cannot_bind_is_still_optimized(hone, assemble, validate):
    module = assemble("""
    OpCapability Shader
    OpMemoryModel Logical GLSL450
    OpEntryPoint GLCompute %main "main"
    OpExecutionMode %main LocalSize 1 1 1
    OpSource HLSL 600
    OpDecorate %pair DescriptorSet 0
    OpDecorate %pair Binding 0
    %void = OpTypeVoid
    %signature = OpTypeFunction %void
    %sampler = OpTypeSampler
    %Pair = OpTypeStruct %sampler %sampler
    %pointer = OpTypePointer UniformConstant %Pair
    %pair = OpVariable %pointer UniformConstant
    %main = OpFunction %void None %signature
    %start = OpLabel
    OpReturn
    OpFunctionEnd""")
    assert hone("opt", "--preserve-bindings", module, "-o", module).stderr == ""
    validate(module, "spv1.3")
