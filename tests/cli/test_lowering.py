"""The lowered form, through the test program hone-lower."""

import re

import pytest
from conftest import PROGRAM, ROOT, tool

LOWER = PROGRAM.parent / "tests" / "hone-lower"
SHADERS = sorted(path for path in (ROOT / "tests" / "lowering").iterdir() if path.suffix != ".c")
FRAGMENT = """#version 450
layout(binding = 0) uniform Uniforms { vec4 rows[8]; float a, b; };
layout(binding = 1) uniform mediump sampler2D map;
layout(location = 0) in vec4 x;
layout(location = 1) flat in int i;
layout(location = 2) in mediump vec4 tint;
layout(location = 0) out %s vec4 color;
void main() { %s }
"""


@pytest.fixture
def lower(compile_glsl):
    """lower(statements, *flags) gives the lowered form of a fragment shader, once it is checked."""

    def run(statements, *flags, precision=""):
        path = compile_glsl(FRAGMENT % (precision, statements))
        assert tool(LOWER, *flags, path) == b"1 same, 0 different, 0 skipped\n"
        return tool(LOWER, "--print", *flags, path).decode()

    return run


def operations(text):
    return re.findall(r"^  (?:%\S+ = )?(\w+)", text, re.MULTILINE)


@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.name)
def test_features_agree_with_the_interpreter(source, compile_glsl):
    path = compile_glsl(source.read_text(), source.name, "--target-env", "vulkan1.2")
    for flags in [], ["--vector"]:
        assert tool(LOWER, *flags, path) == b"1 same, 0 different, 0 skipped\n"


def test_constant_offsets_leave_the_index(lower):
    text = lower("int k = i & 3; color = rows[k + 1] + rows[k + 2];", "--vector")
    assert operations(text) == ["input", "iand", "load", "load", "fadd", "output"]
    assert "+16 <<4" in text
    assert "+32 <<4" in text


def test_neighbouring_loads_are_joined_and_lanes_trimmed(lower):
    text = lower("color = vec4(a * x.y + b);", "--vector")
    assert re.findall(r"(\w+) = (load|input)", text) == [("32x2", "load"), ("32x1", "input")]


def test_a_discard_needs_no_branch(lower):
    text = lower("if (x.w < a) discard; color = x;")
    assert "discard %" in text
    assert "branch" not in text


def test_a_sample_keeps_its_branch(lower):
    text = lower("color = x; if (a > 0.5) color = texture(map, x.xy);")
    assert "branch" in text
    assert "b1: from b0\n" in text, "a branch on a uniform does not diverge"


def test_relaxed_values_stay_in_halves(lower):
    text = lower("color = texture(map, x.xy) * tint;", "--vector", precision="mediump")
    assert "f2f" not in text
    assert "16x4 = fmul" in text


@pytest.mark.parametrize(("length", "space"), [(4, None), (40, "scratch")])
def test_only_long_arrays_go_to_memory(lower, length, space):
    text = lower(
        f"float v[{length}]; for (int k = 0; k < {length}; k++) v[k] = x.x * k;"
        "v[i & 3] = a; color = vec4(v[i >> 2 & 3]);"
    )
    assert set(re.findall(r"store (\w+)", text)) == ({space} if space else set())


@pytest.mark.parametrize(
    ("source", "name", "feature"),
    [
        (FRAGMENT % ("", "color = vec4(double(x.x) * a);"), "a.frag", "64-bit floats"),
        (
            "#version 450\nlayout(points) in; layout(points, max_vertices = 1) out; void main() {}",
            "a.geom",
            "Geometry shaders",
        ),
        (
            "#version 450\nlayout(location = 0, xfb_offset = 0) out int y; void main() { y = 1; }",
            "a.vert",
            "Xfb mode",
        ),
    ],
)
def test_refusals_name_the_feature(compile_glsl, source, name, feature):
    assert f"does not support {feature}" in tool(LOWER, compile_glsl(source, name)).decode()


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
@pytest.mark.parametrize("stage", ["Vertex", "GLCompute"])
@pytest.mark.parametrize("body", ["OpKill", "OpDemoteToHelperInvocation\nOpReturn"])
def test_a_discard_in_another_stage_is_refused(hone, assemble, tmp_path, target, stage, body):
    mode = "OpExecutionMode %main LocalSize 1 1 1" if stage == "GLCompute" else ""
    module = assemble(
        f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint {stage} %main "main"
        {mode}
        %void = OpTypeVoid
        %signature = OpTypeFunction %void
        %main = OpFunction %void None %signature
        %entry = OpLabel
        {body}
        OpFunctionEnd""",
        env="spv1.6",
    )
    done = hone("compile", "--target", target, module, "-o", tmp_path / "a.bin", status=1)
    assert "does not support discards outside fragment shaders" in done.stderr
    assert not (tmp_path / "a.bin").exists()


@pytest.mark.parametrize(("between", "branches"), [("", 1), ("color = x.wzyx;", 2)])
def test_nested_conditions_join_only_if_skipping_either_is_the_same(lower, between, branches):
    text = lower(f"color = x; if (a > b) {{ {between} if (a > 0) color = texture(map, x.xy); }}")
    assert text.count("branch") == branches


def test_a_huge_switch_stays_right_when_the_divergence_analysis_gives_up(lower):
    cases = "".join(f"case {k}: color = textureLod(map, x.xy, {k}); break;" for k in range(1200))
    text = lower(f"color = x; switch (i) {{ {cases} }}", "--vector")
    assert text.startswith("b0: [divergent]")


def test_a_guarded_uniform_keeps_its_branch(lower):
    assert "branch" in lower("color = x; if (i > 0) color *= b;")
    assert "branch" in lower("color = x * a; if (i > 0) color *= b;")
    assert "branch" not in lower("color = x * b; if (i > 0) color *= a;")


def test_loads_are_not_joined_across_a_discard(lower):
    text = lower("if (x.w < a) discard; color = x * b;", "--vector")
    assert [op for op in operations(text) if op in ("load", "discard")] == [
        "load",
        "discard",
        "load",
    ]


def test_divergence_reaches_the_end_of_a_long_chain_of_phis(lower):
    start = "".join(f"float v{n} = {n}.0;" for n in range(80))
    shift = "".join(f"v{n} = v{n + 1};" for n in range(79))
    loop = f"for (int k = 0; k < 90 + int(a > 0.0); k++) {{ {shift} v79 = x.x; }}"
    text = lower(f"{start} {loop} color = vec4(v0);")
    assert len(re.findall(r"= phi .*divergent", text)) >= 80
