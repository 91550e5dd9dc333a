"""What `hone opt` promises about whole modules."""

import re

import pytest

INTERFACE = """#version 460
layout(location = 0) in vec4 used_input;
layout(location = 1) in vec4 unused_input;
layout(location = 2) sample in vec4 per_sample;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 unwritten;
layout(binding = 0) uniform sampler2D unused_image;
layout(constant_id = 0) const int unused_constant = 1;
void main() { vec4 copy = used_input; color = copy; }
"""


def names(text):
    return set(re.findall(r'OpName \S+ "(\w+)"', text))


@pytest.mark.parametrize(
    ("flags", "extra"),
    [
        ([], set()),
        (["--preserve-bindings"], {"unused_image"}),
        (["--preserve-interface"], {"unused_input"}),
    ],
)
def test_unused_globals_go(flags, extra, hone, compile_glsl, validate, disassemble, tmp_path):
    hone("opt", *flags, compile_glsl(INTERFACE), "-o", "out.spv")
    validate(tmp_path / "out.spv")
    always = {"main", "used_input", "per_sample", "color", "unwritten"}
    assert names(disassemble(tmp_path / "out.spv")) == always | extra


@pytest.mark.parametrize("flag", ["-g", "-gV", "-gVS"])
def test_debug_information_changes_no_code(flag, hone, root, compile_glsl, validate, tmp_path):
    source = (root / "examples" / "shaders" / "uber.frag").read_text()
    hone("opt", compile_glsl(source, "plain.frag"), "-o", "plain.spv")
    hone("opt", compile_glsl(source, "debug.frag", flag), "-o", "debug.spv")
    validate(tmp_path / "debug.spv")
    rows = hone("stats", "-O0", "--format=tsv", "plain.spv", "debug.spv").stdout.splitlines()
    assert rows[1].split("\t")[3:10] == rows[2].split("\t")[3:10]


def test_strip_debug_keeps_printf(hone, compile_glsl, validate, disassemble, tmp_path):
    source = """#version 460
    #extension GL_EXT_debug_printf : require
    void main() { int named = 3; debugPrintfEXT("value %d", named); }"""
    hone("opt", "--strip-debug", compile_glsl(source, "a.comp", "-gVS"), "-o", "out.spv")
    validate(tmp_path / "out.spv")
    text = disassemble(tmp_path / "out.spv")
    assert re.findall(r'OpString "(.*)"', text) == ["value %d"]
    assert not re.search("OpName|OpSource|DebugInfo", text)


def test_no_optimization_keeps_every_instruction(hone, compile_glsl, disassemble, tmp_path):
    def opcodes(path):
        return sorted(re.findall(r"\bOp\w+", disassemble(path)))

    before = compile_glsl(INTERFACE.replace("color = copy;", "if (true) return; color = copy;"))
    hone("opt", "-O0", before, "-o", "out.spv")
    assert opcodes(tmp_path / "out.spv") == opcodes(before)


def test_big_endian_input_gives_the_same_bytes(hone, module):
    swapped = b"".join(module[at : at + 4][::-1] for at in range(0, len(module), 4))
    results = [hone("opt", "-", "-o", "-", input=data, binary=True) for data in (module, swapped)]
    assert results[0].stdout == results[1].stdout


def test_a_rounded_conversion_is_used_by_its_store_alone(hone, assemble, validate, tmp_path):
    before = assemble("""
        OpCapability Shader
        OpCapability StorageBuffer16BitAccess
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %Data Block
        OpMemberDecorate %Data 0 Offset 0
        OpMemberDecorate %Data 1 Offset 4
        OpDecorate %data DescriptorSet 0
        OpDecorate %data Binding 0
        OpDecorate %narrow FPRoundingMode RTZ
        %void = OpTypeVoid
        %int = OpTypeInt 32 1
        %float = OpTypeFloat 32
        %half = OpTypeFloat 16
        %Data = OpTypeStruct %float %half
        %to_data = OpTypePointer StorageBuffer %Data
        %to_float = OpTypePointer StorageBuffer %float
        %to_half = OpTypePointer StorageBuffer %half
        %data = OpVariable %to_data StorageBuffer
        %zero = OpConstant %int 0
        %one = OpConstant %int 1
        %procedure = OpTypeFunction %void
        %main = OpFunction %void None %procedure
        %entry = OpLabel
        %wide_at = OpAccessChain %to_float %data %zero
        %narrow_at = OpAccessChain %to_half %data %one
        %wide = OpLoad %float %wide_at
        %narrow = OpFConvert %half %wide
        OpStore %narrow_at %narrow
        %again = OpLoad %half %narrow_at
        %result = OpFConvert %float %again
        OpStore %wide_at %result
        OpReturn
        OpFunctionEnd""")
    hone("opt", before, "-o", "out.spv")
    validate(tmp_path / "out.spv")


def test_frozen_sizes_declare_no_type_twice(hone, compile_glsl, validate, tmp_path):
    source = """#version 460
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    #pragma use_vulkan_memory_model
    layout(constant_id = 0) const int m = 8;
    layout(constant_id = 1) const int n = 16;
    layout(binding = 0) buffer Data { float f[]; };
    void main() {
        coopMatStore(coopmat<float, gl_ScopeSubgroup, m, 8, 2>(1.0), f, 0, 8, 0);
        coopMatStore(coopmat<float, gl_ScopeSubgroup, n, 8, 2>(2.0), f, 256, 8, 0);
    }"""
    before = compile_glsl(source, "a.comp", "--target-env", "vulkan1.3")
    hone("opt", "--spec", "0=16", "--spec", "1=16", before, "-o", "out.spv")
    validate(tmp_path / "out.spv")


def test_many_variables_and_breaks_need_no_square_of_phi_inputs(hone, compile_glsl, tmp_path):
    names = [f"v{i}" for i in range(800)]
    source = f"""#version 450
        layout(binding = 0) buffer B {{ uint d[]; }};
        void main() {{
            {"".join(f"uint {name} = d[1];" for name in names)}
            do {{ {"".join(f"if (++{name} == d[0]) break;" for name in names)} }} while (false);
            d[2] = {" + ".join(names)};
        }}"""
    before = compile_glsl(source, "a.comp")
    hone("opt", before, "-o", "out.spv")
    assert (tmp_path / "out.spv").stat().st_size < 8 * before.stat().st_size
    verdict = hone("check", "--seeds=2", before, "out.spv").stdout
    assert verdict.endswith("1 same, 0 different, 0 skipped\n")
