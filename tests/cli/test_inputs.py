"""GLSL, HLSL, assembly and .shader_test files as input."""

import os

import pytest

FRAGMENT = """#version 450
layout(location = 0) out float color;
void main() { color = VALUE; }
"""

ASSEMBLY = """; SPIR-V
; Version: 1.{minor}
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%entry = OpLabel
OpReturn
OpFunctionEnd
"""

SHADER_TEST = """[require]
GLSL >= 1.20

[vertex shader]
#version 120
attribute vec2 offset;
varying vec2 sample; // gl_Normal is not used
void main()
{
    sample = gl_MultiTexCoord0.xy + offset;
    gl_FrontColor = gl_Color * gl_LightSource[1].diffuse;
    gl_Position = ftransform();
}

[fragment shader]
#version 120
#extension GL_ARB_texture_rectangle : enable
uniform sampler2DRect texture;
uniform sampler2DShadow depth;
uniform float fade;
varying vec2 sample;
void main()
{
#if 0
    gl_FragColor = vec4(0.0);
#else
    gl_FragData[0] = texture2DRect(texture, sample) * gl_Color * fade;
    gl_FragData[1] = shadow2D(depth, vec3(sample, 0.5));
#endif
}

[test]
draw rect -1 -1 2 2
"""


def test_glsl_with_defines_and_includes(hone, tmp_path, disassemble):
    (tmp_path / "my lib").mkdir()
    (tmp_path / "my lib/value.glsl").write_text("#define VALUE (BASE + 1.0)\n")
    (tmp_path / "-a $(b).frag").write_text(FRAGMENT.replace("\n", '\n#include "value.glsl"\n', 1))
    hone("opt", "-I", "my lib", "-DBASE=41.0", "-o", "out.spv", "--", "-a $(b).frag")
    assert "OpStore %color %float_42" in disassemble(tmp_path / "out.spv")


def test_glsl_from_standard_input(hone, tmp_path, disassemble):
    hone("opt", "--stage=frag", "-DVALUE=7.0", "-", "-o", "out.spv", input=FRAGMENT)
    assert "OpStore %color %float_7" in disassemble(tmp_path / "out.spv")


def test_target_env_reaches_glslang(hone):
    flags = ["--stage=frag", "-DVALUE=1.0", "--target-env=vulkan1.1spv1.4"]
    result = hone("opt", *flags, "-", "-o", "-", input=FRAGMENT.encode(), binary=True)
    assert result.stdout[4:8] == bytes([0, 4, 1, 0])


def test_hlsl(hone, tmp_path, validate, disassemble):
    (tmp_path / "a.hlsl").write_text("float4 shade(float4 c : COLOR) : SV_Target { return c; }")
    assert "give --stage" in hone("opt", "a.hlsl", "-o", "x", status=1).stderr
    (tmp_path / "a.hlsl").rename(tmp_path / "a_ps.hlsl")
    hone("opt", "--entry=shade", "a_ps.hlsl", "-o", "out/")
    validate(tmp_path / "out/a_ps.spv")
    assert "OpEntryPoint Fragment %shade" in disassemble(tmp_path / "out/a_ps.spv")


@pytest.mark.parametrize(
    "name",
    [
        "array_two_dimensions.frag",
        "interpolation.frag",
        "runtime_choice.frag",
        "struct_uniform.frag",
        "structured_counter.comp",
        "structured_only_argument.comp",
        "texel_offsets.frag",
    ],
)
def test_hlsl_is_made_legal_for_vulkan(hone, root, tmp_path, validate, name):
    assert hone("opt", "-O0", root / f"tests/hlsl/{name}.hlsl", "-o", "a.spv").stderr == ""
    validate(tmp_path / "a.spv")


def test_legalizing_leaves_the_rest_to_the_flags(hone, tmp_path, stats, disassemble):
    source = """Texture2D t; float4 fetch(PARAMETER) { return t.Load(0); }
        float4 main(float x : X) : SV_Target { return fetch(ARGUMENT) + x * 0.0; }"""
    (tmp_path / "a.ps.hlsl").write_text(source)
    hone("opt", "-O0", "-DPARAMETER=int unused", "-DARGUMENT=0", "a.ps.hlsl", "-o", "legal.spv")
    assert "OpFunctionCall" in disassemble(tmp_path / "legal.spv")
    illegal = ["-DPARAMETER=Texture2D t", "-DARGUMENT=t", "a.ps.hlsl"]
    assert [stats(flag, *illegal)[0]["arithmetic"] for flag in ("--float=exact", "-O")] == [5, 0]


def test_assembly_keeps_each_listings_version(hone, tmp_path, stats):
    (tmp_path / "a.spvasm").write_text(ASSEMBLY.format(minor=0) + ASSEMBLY.format(minor=5))
    hone("opt", "a.spvasm", "-o", "out/")
    assert [(tmp_path / f"out/a.{n}.spv").read_bytes()[5] for n in (1, 2)] == [0, 5]
    assert [row["name"] for row in stats("a.spvasm")] == ["a.spvasm#1", "a.spvasm#2"]


def test_shader_test(hone, tmp_path, validate, disassemble, stats):
    (tmp_path / "old.shader_test").write_text(SHADER_TEST)
    assert "name a folder" in hone("opt", "old.shader_test", "-o", "x", status=1).stderr
    hone("opt", "-O0", "old.shader_test", "-o", "out/")
    for stage in ("vert", "frag"):
        validate(tmp_path / f"out/old.{stage}.spv")
    assert "legacy_Normal" not in disassemble(tmp_path / "out/old.vert.spv")
    rows = [(row["name"], row["stage"], row["samples"]) for row in stats("old.shader_test")]
    assert rows == [("old.shader_test", "vert", 0), ("old.shader_test", "frag", 2)]


def test_check_pairs_the_shaders_of_two_files(hone, tmp_path):
    (tmp_path / "a.shader_test").write_text(SHADER_TEST)
    (tmp_path / "b.shader_test").write_text(SHADER_TEST.replace("* fade", "+ fade"))
    result = hone("check", "a.shader_test", "b.shader_test", status=1)
    assert result.stdout.endswith("1 same, 1 different, 0 skipped\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.frag", FRAGMENT.replace("VALUE", "1.0")),
        ("a.frag.hlsl", "float main() : SV_Target\n{\n return 1;\n}\n"),
        ("a.spvasm", ASSEMBLY.format(minor=0)),
        ("a.shader_test", SHADER_TEST),
    ],
    ids=["glsl", "hlsl", "assembly", "shader_test"],
)
def test_text_as_windows_saves_it(hone, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    clean = hone("stats", "-O0", name).stdout
    (tmp_path / name).write_text(text + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert hone("stats", "-O0", name).stdout == clean
    (tmp_path / name).write_text(text, encoding="utf-16")
    assert "save it as UTF-8" in hone("stats", name, status=1).stderr


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.frag", FRAGMENT, "a.frag:3: 'VALUE' : undeclared identifier"),
        ("a.spvasm", ASSEMBLY.format(minor=0) * 2 + "OpNonsense\n", "error: 25: "),
        ("a.shader_test", SHADER_TEST.replace("+ offset", "+ typo"), "a.shader_test:10: 'typo'"),
        ("a.shader_test", SHADER_TEST.replace("* fade", "* typo"), "a.shader_test:27: 'typo'"),
        ("a.shader_test", "[require]\nGLSL >= 1.10\n", "no section of GLSL"),
        ("a.vert", "\n", "the file is empty"),
    ],
    ids=["glsl", "assembly", "vertex", "preprocessed", "no_section", "empty"],
)
def test_errors_keep_their_line_numbers(hone, tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    (tmp_path / "tmp").mkdir()
    environment = {**os.environ, "TMPDIR": "tmp"}
    result = hone("opt", name, "-o", "out/", status=1, env=environment)
    assert result.stderr.startswith(f"hone: {name}: ") and message in result.stderr
    assert "entry point" not in result.stderr and "/hone-" not in result.stderr
    assert not os.listdir(tmp_path / "tmp")


def test_an_error_of_several_lines_is_whole(hone):
    source = "#version 450\nvoid absent();\nvoid main() { absent(); }"
    assert "absent(" in hone("stats", "--stage=frag", "-", input=source, status=1).stderr


def test_a_name_that_gives_the_stage(hone, tmp_path, stats):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/MAPS.hlsl").write_text("float main() : SV_Target { return 1; }")
    (tmp_path / "in/a.fs").write_text(FRAGMENT.replace("VALUE", "1.0"))
    assert "give no stage; give --stage" in hone("stats", "in", status=1).stderr
    (tmp_path / "in/MAPS.hlsl").rename(tmp_path / "in/BlurPS.hlsl")
    rows = [(row["name"], row["stage"]) for row in stats("in", "in/a.fs")]
    assert rows == [("in/BlurPS.hlsl", "frag"), ("in/a.fs", "frag")]


def test_standard_input_is_known_by_its_text(hone):
    assert "give --stage" in hone("stats", "-", input=FRAGMENT, status=1).stderr
    assert "ERROR: -:3: " in hone("stats", "--stage=frag", "-", input=FRAGMENT, status=1).stderr
    assembly = ASSEMBLY.format(minor=0)
    assert hone("stats", "--stage=frag", "-", input=assembly).stdout.startswith("- - CS shader")


def test_glsl_for_opengl(hone, tmp_path, validate, disassemble):
    (tmp_path / "a.frag").write_text(
        "#version 330 core\nin vec2 uv; out vec4 color; uniform sampler2D image; uniform float k;\n"
        "#ifdef BIAS\nvoid main() { color = texture(image, uv, BIAS) * k; }\n#endif\n"
    )
    assert "give --opengl" in hone("stats", "-DBIAS=3.0", "a.frag", status=1).stderr
    hone("opt", "--opengl", "-DBIAS=3.0", "a.frag", "-o", "a.spv")
    validate(tmp_path / "a.spv")
    assert "Bias %float_3" in disassemble(tmp_path / "a.spv")
    assert "a.frag:4: 'typo'" in hone("stats", "--opengl", "-DBIAS=typo", "a.frag", status=1).stderr


def test_an_arb_program_is_unsupported(tmp_path, stats):
    (tmp_path / "a.shader_test").write_text("[fragment program]\n!!ARBfp1.0\nEND\n")
    [row] = stats("a.shader_test", status=1)
    assert row["status"] == "unsupported" and "ARB assembly" in row["detail"]


@pytest.mark.parametrize(
    ("name", "program", "package"),
    [("a.frag", "glslang", "glslang-tools"), ("a.spvasm", "spirv-as", "spirv-tools")],
)
def test_a_missing_front_end_is_named(hone, tmp_path, name, program, package):
    (tmp_path / name).write_text("text")
    bare = {**os.environ, "PATH": str(tmp_path)}
    result = hone("opt", name, "-o", "x", status=1, env=bare)
    assert f"needs {program}" in result.stderr and f"apt install {package}" in result.stderr
    hone("check", name, name, status=1, env=bare)  # a check that could read nothing must not pass


def test_a_folder_passes_over_headers_and_compiled_sources(hone, tmp_path, module):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/common.glsl").write_text("float helper();")
    (tmp_path / "in/a.frag").write_text("stale")
    (tmp_path / "in/a.frag.spv").write_bytes(module)
    (tmp_path / "in/b.frag.glsl").write_text(FRAGMENT)
    result = hone("opt", "-DVALUE=1.0", "in", "-o", "out")
    assert result.stderr == "hone: in/a.frag: skipped in favour of in/a.frag.spv\n"
    assert sorted(os.listdir(tmp_path / "out")) == ["a.frag.spv", "b.frag.spv"]


def test_a_stage_of_a_shader_test_replaces_no_other_result(hone, tmp_path, module):
    (tmp_path / "a.shader_test").write_text(SHADER_TEST)
    (tmp_path / "a.frag.spv").write_bytes(module)
    assert "would replace that of ./a.frag.spv" in hone("opt", ".", "-o", "out", status=1).stderr
    assert b"VIGNETTE" in (tmp_path / "out/a.frag.spv").read_bytes()


def test_validate_keeps_back_what_spirv_val_refuses(hone, tmp_path):
    (tmp_path / "good.spvasm").write_text(ASSEMBLY.format(minor=0))
    (tmp_path / "bad.spvasm").write_text(ASSEMBLY.format(minor=0).replace("OpExec", "; OpExec"))
    result = hone("opt", "--validate", "--target-env=vulkan1.0", ".", "-o", "out", status=1)
    assert "bad.spvasm: spirv-val failed" in result.stderr and "LocalSize" in result.stderr
    assert os.listdir(tmp_path / "out") == ["good.spv"]
