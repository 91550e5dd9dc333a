"""hone check: what it must find, what it must excuse, and what it must not call the same."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

HAZARDS = Path(__file__).resolve().parents[1] / "hazards"
FRAGMENT = """#version 450
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D tex;
layout(binding = 1) uniform sampler2D other;
layout(binding = 2) uniform Params { mat4 m; int mode; float k; };
layout(constant_id = 3) const int SPEC = 1;
layout(constant_id = 9) const int CASE = 0;
void main() { %s }
"""
COMPUTE = """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
layout(buffer_reference) buffer Node { uint value; };
layout(binding = 0) buffer Src { Node node; uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };
layout(binding = 2, rgba8) uniform image2D image;
shared uint tile[8];
layout(constant_id = 9) const int CASE = 0;
void main() { uint id = gl_LocalInvocationIndex, at = gl_WorkGroupID.x * 8u + id; %s }
"""


def verdict(printed):
    return {
        "1 same, 0 different, 0 skipped": "same",
        "0 same, 1 different, 0 skipped": "different",
        "0 same, 0 different, 1 skipped": "skipped",
    }[printed.splitlines()[-1]]


LEGAL = {
    "reordered": ("color = (v + v.yzwx) + k;", "color = v + (v.yzwx + k);"),
    "factored": ("color = v * k + v * v.x;", "color = v * (k + v.x);"),
    "reciprocal": (
        "color = floor(vec4(n * 41) / 41.0) + v;",
        "color = floor(vec4(n * 41) * (1.0 / 41.0)) + v;",
    ),
    "cancelled": ("color = (vec4(n) - 1.0) + 1e-5;", "color = vec4(n) + (1e-5 - 1.0);"),
    "dot_order": (
        "color.x = dot(vec3(n.x, -float(n.x), k * 1e-4), vec3(1));",
        "color.x = (k * 1e-4 - float(n.x)) + float(n.x);",
    ),
    "signed_zero": (
        "color = vec4(floatBitsToInt(-v.x * 0.0) + 1, v.yzw);",
        "color = vec4(1, v.yzw);",
    ),
    "undefined": ("float u; color = vec4(u, v.yzw);", "color = vec4(7, v.yzw);"),
    "open_select": ("bool u; color = vec4(mix(v.x, v.y, u));",) * 2,
    "unwritten": ("color.xy = v.xy;", "color = v;"),
    "out_of_bounds": (
        "float a[2] = float[](v.x, v.y); color = vec4(a[n.x], v.yzw);",
        "color = vec4(n.x == 0 ? v.x : v.y, v.yzw);",
    ),
    "wide_shift": ("color = vec4(1 << n.x);", "color = vec4(1 << (n.x & 31));"),
    "relaxed": ("mediump vec4 h = v; color = h * 0.3;", "color = v * 0.30004883;"),
    "hoisted_derivative": (
        "color = v; if (v.x > v.y) color = dFdx(v);",
        "vec4 d = dFdx(v); color = v.x > v.y ? d : v;",
    ),
    "unused_resources": (
        "vec4 t = texture(tex, v.xy) * m; color = texture(other, v.zw);",
        "color = texture(other, v.zw);",
    ),
    "unstable": (
        "color = vec4(fract(sin(v.x * 3.0 * k) * 43758.5), v.yzw);",
        "color = vec4(fract(sin(v.x * (3.0 * k)) * 43758.5), v.yzw);",
    ),
}

WRONG = {
    "small_constant": ("color = v * 1.5;", "color = v * 1.5001;"),
    "rare_case": ("color = mode == 7321 ? -v : v;", "color = v;"),
    "lost_initializer": ("float s = 0.0; color = v + s;", "float s; color = v + s;"),
    "masked_undefined": ("int u; color = vec4(u & 0);", "int u; color = vec4(u);"),
    "lost_output": ("color = v;", "color.xyz = v.xyz;"),
    "lost_discard": ("if (v.x < 0.3) discard; color = v;", "color = v;"),
    "new_discard": ("color = v;", "if (v.x < 0.3) discard; color = v;"),
    "texture": ("color = texture(tex, v.xy);", "color = texture(other, v.xy);"),
    "level": ("color = texture(tex, v.xy);", "color = textureLod(tex, v.xy, 0.0);"),
    "offset": ("color = textureOffset(tex, v.xy, ivec2(0, 1));", "color = texture(tex, v.xy);"),
    "sunk_derivative": (
        "vec4 d = dFdx(v); color = v.x > v.y ? d : v;",
        "color = v; if (v.x > v.y) color = dFdx(v);",
    ),
    "transposed": ("color = m * v;", "color = v * m;"),
    "frozen_but_kept": ("color = v * float(SPEC);", "color = v + 0.0 * float(SPEC);"),
    "lost_nan_test": ("color = isnan(k) ? vec4(0) : v;", "color = v;"),
    "far_pixel": ("color = gl_FragCoord;", "color = min(gl_FragCoord, 256.0);"),
    "sample": ("color = interpolateAtSample(v, 1);", "color = interpolateAtSample(v, 2);"),
    "centroid": ("color = interpolateAtCentroid(v);", "color = v;"),
    "sample_id": ("color = v * float(gl_SampleID);", "color = v * float(gl_SampleID & 4);"),
    "new_builtin": ("color = v;", "color = v; gl_SampleMask[0] = 0;"),
    "endless": ("color = v;", "color = v; while (n.x == n.x) color += v;"),
    "precise": ("precise vec4 s = (v + k) + v.x; color = s;", "color = v + (k + v.x);"),
}

WRONG_COMPUTE = {
    "lost_barrier": (
        "tile[id] = src[at]; barrier(); dst[at] = tile[7u - id];",
        "tile[id] = src[at]; dst[at] = tile[7u - id];",
    ),
    "extra_store": ("dst[at] = 1u;", "dst[at] = 1u; src[at + 100u] = 77u;"),
    "merged_subgroup": (
        "dst[at] = 0u; if (src[at] > 1u) dst[at] = subgroupAdd(1u);",
        "uint s = subgroupAdd(1u); dst[at] = src[at] > 1u ? s : 0u;",
    ),
    "atomic": ("atomicAdd(dst[0], src[at]);", "atomicMax(dst[0], src[at]);"),
    "lost_atomic": ("atomicAdd(dst[0], 1u);", "dst[0] += 1u;"),
    "address": ("node.value = 5u;", "node.value = 6u;"),
    "texel": (
        "imageStore(image, ivec2(at, 1), vec4(0.5));",
        "imageStore(image, ivec2(1, at), vec4(0.5));",
    ),
    "far_workgroup": ("dst[at] = at;", "dst[at] = at & 1023u;"),
    "edge": ("dst[at] = uint(int(src[at]) / 8);", "dst[at] = uint(int(src[at]) >> 3);"),
}


OTHERS = {
    "named": ("color = vec4(1, 2, 3, 4);", "color = vec4(1, 2, n.x < 0 ? 5 : 3, 4);"),
    "doubled": ("color = v * 2.0;", "color = v + v;"),
    "not_less": ("color.x = !(k < v.x) ? 1.0 : 2.0;", "color.x = k >= v.x ? 1.0 : 2.0;"),
    "no seed reaches": ("if (mode * 40503 != 0x12345671) discard; color = v;",) * 2,
    "no end": ("color = v; while (n.x == n.x) color += v;",) * 2,
    "is undefined": ("vec4 u; color = u;",) * 2,
}
RACES = {
    "race": (
        "tile[id] = 0u; barrier(); uint x = tile[7u - id]; subgroupAdd(x);"
        "tile[id] = 1u; dst[at] = x;",
        "tile[id] = 0u; barrier(); uint x = tile[7u - id]; tile[id] = 1u; dst[at] = x;",
    )
}


@pytest.fixture(scope="module")
def pairs(program, tmp_path_factory):
    """The operands of `hone check` by case. glslang is slow to start, so cases share a module."""
    folder, operands = tmp_path_factory.mktemp("pairs"), {}
    for frame, stage, cases in (
        (FRAGMENT, "frag", LEGAL | WRONG | OTHERS),
        (COMPUTE, "comp", WRONG_COMPUTE | RACES),
    ):
        modules = [folder / f"{side}.{stage}.spv" for side in "ab"]
        for side, module in enumerate(modules):
            body = "".join(
                f"if (CASE == {i}) {{ {c[side]} }}\n" for i, c in enumerate(cases.values())
            )
            module.with_suffix("").write_text(frame % body)
            command = ["opt", "-O0", "--target-env=vulkan1.2", module.with_suffix(""), "-o", module]
            subprocess.run([program, *command], check=True)
        operands |= {name: [f"--spec=9={i}", *modules] for i, name in enumerate(cases)}
    return operands


@pytest.fixture
def check(hone, pairs):
    return lambda name, *flags, status=None: (
        hone("check", *pairs[name], *flags, status=status).stdout
    )


@pytest.mark.parametrize("name", LEGAL)
def test_legal_rewrites_raise_no_alarm(check, name):
    assert verdict(check(name, "--seeds=300", status=0)) == "same"


@pytest.mark.parametrize("name", WRONG | WRONG_COMPUTE)
def test_wrong_rewrites_are_found(check, name):
    assert verdict(check(name, status=1)) == "different"


@pytest.mark.parametrize(("units", "expected"), [(3, "same"), (12, "different")])
def test_a_value_may_be_off_by_twice_its_bound(hone, compile_glsl, units, expected):
    """A root adds two units to the bound, and a product one."""
    factors = [1.1, 1.1 * (1 + units * 2**-21)]
    modules = [
        compile_glsl(FRAGMENT % f"color = sqrt(vec4(n & 7) + 0.5) * {factor};", f"{side}.frag")
        for side, factor in zip("ab", factors, strict=True)
    ]
    assert verdict(hone("check", *modules, status=None).stdout) == expected


def test_a_race_is_no_difference(check):
    assert "the original has a data race" in check("race", status=1)


def test_a_difference_names_the_output_the_values_and_the_seed(check):
    printed = check("named", status=1)
    found = re.search(r"color.z of invocation \d is 3 in the original, but 5 \(seed (\d+)", printed)
    assert found and "--bisect=N" in printed
    assert found[0] in check("named", f"--seed={found[1]}", status=1)
    assert verdict(check("named", "--seed=0")) == "same"


def test_exact_wants_equal_bits(check):
    assert verdict(check("reordered", "--float=exact")) == "different"
    assert verdict(check("doubled", "--float=exact")) == "same"


def test_exact_tries_nan(check):
    assert verdict(check("not_less")) == "same"
    assert verdict(check("not_less", "--float=exact")) == "different"


INTERFACE = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpExecutionMode %main EarlyFragmentTests
OpDecorate %in Location 0
OpDecorate %in Centroid
OpDecorate %out Location 0
OpDecorate %out Invariant
%void = OpTypeVoid
%signature = OpTypeFunction %void
%float = OpTypeFloat 32
%input = OpTypePointer Input %float
%output = OpTypePointer Output %float
%in = OpVariable %input Input
%out = OpVariable %output Output
%main = OpFunction %void None %signature
%start = OpLabel
%value = OpLoad %float %in
OpStore %out %value
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("EarlyFragmentTests", "DepthReplacing", "original has the execution mode EarlyFragment"),
        ("Centroid", "Flat", "is declared 'centroid float' in the original, but 'flat float'"),
        ("Invariant", "Index 0", "is declared 'invariant float' in the original, but 'float'"),
        ("OpTypeFloat 32", "OpTypeInt 32 0", "integer'"),
    ],
)
def test_what_the_pipeline_sees_is_compared(hone, assemble, old, new, message):
    modules = assemble(INTERFACE), assemble(INTERFACE.replace(old, new), "b.spv")
    assert message in hone("check", *modules, status=1).stdout


def test_outputs_that_overlap_are_no_difference(hone, compile_glsl, assemble, disassemble):
    source = "#version 450\nlayout(location = 0) out float a; layout(location = 1) out int b;"
    text = disassemble(compile_glsl(source + "void main() { a = 1.0; b = 2; }"))
    module = assemble(text.replace("Location 1", "Location 0"))
    assert verdict(hone("check", module, module).stdout) == "same"


def test_full_precision_ignores_relaxed_precision(check):
    assert verdict(check("relaxed", "--full-precision")) == "different"


@pytest.mark.parametrize("reason", ["no end", "is undefined", "no seed reaches"])
def test_what_gives_no_answer_is_skipped(check, reason):
    printed = check(reason, "--steps=5000", "--seeds=8", status=1)
    assert verdict(printed) == "skipped" and reason in printed


def test_spec_runs_the_original_under_those_values(hone, compile_glsl):
    module = compile_glsl(FRAGMENT % "color = v * float(SPEC);")
    hone("opt", "--spec", "3=-4", module, "-o", "frozen.spv")
    assert verdict(hone("check", "--spec", "3=-4", module, "frozen.spv").stdout) == "same"
    assert verdict(hone("check", module, "frozen.spv", status=1).stdout) == "different"
    hone("opt", "--spec", "3=1", module, "-o", "default.spv")
    assert "with --spec 3=" in hone("check", module, "default.spv", status=1).stdout
    assert verdict(hone("check", "--default-specs", module, "default.spv").stdout) == "same"
    assert "'many'" in hone("check", "--spec", "3=many", module, module, status=1).stderr


def test_seeds_that_end_early_do_not_hide_a_long_one(hone, compile_glsl):
    body = "if (src[0] * 5u > 20u) return; uint s = 0u;"
    body += "for (uint i = 0u; i < 9000u; i++) s = s * 3u + i; dst[at] = s + %du;"
    modules = [
        compile_glsl(COMPUTE % (body % n), f"{n}.comp", "--target-env", "vulkan1.2") for n in (1, 2)
    ]
    assert verdict(hone("check", *modules, status=1).stdout) == "different"


def test_folders(hone, compile_glsl, tmp_path):
    geometry = "#version 450\nlayout(points) in; layout(points, max_vertices=1) out; void main(){}"
    compile_glsl(geometry, "a/stage.geom")
    good = compile_glsl(FRAGMENT % "color = v;", "a/deep/good.frag")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    for name in ("alone", "broken"):
        shutil.copy(good, tmp_path / f"a/{name}.frag.spv")
    (tmp_path / "b/broken.frag.spv").write_bytes(
        (tmp_path / "a/broken.frag.spv").read_bytes()[:200]
    )
    lines = hone("check", "a", "b", status=1).stdout.splitlines()
    lines = [line for line in lines if not line.startswith("same")]
    assert lines[0] == "skipped a/alone.frag.spv: b has no such file"
    assert lines[1].startswith("DIFFERENT a/broken.frag.spv: the second module cannot be read")
    assert lines[2] == "skipped a/stage.geom.spv: the Geometry stage is not supported"
    assert lines[-1] == "1 same, 1 different, 2 skipped"
    result = hone("check", "b", "a", status=1)
    assert "b/broken.frag.spv" in result.stderr
    assert result.stdout.endswith("1 same, 0 different, 2 skipped\n")


def test_a_shader_without_a_counterpart_fails_the_check(hone, compile_glsl, tmp_path):
    compile_glsl(FRAGMENT % "color = v;", "a/one.frag")
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert hone("check", "a", "b").stdout == "1 same, 0 different, 0 skipped\n"
    shutil.copy(tmp_path / "a/one.frag.spv", tmp_path / "a/two.frag.spv")
    result = hone("check", "a", "b", status=1)
    assert result.stdout.endswith("1 same, 0 different, 1 skipped\n")
    assert "b: no counterpart for 1 of the shaders" in result.stderr


def test_a_check_that_compares_nothing_fails(hone, compile_glsl):
    geometry = "#version 450\nlayout(points) in; layout(points, max_vertices=1) out; void main(){}"
    module = compile_glsl(geometry, "a/stage.geom")
    assert "nothing was compared" in hone("check", module, module, status=1).stderr
    assert "nothing was compared" in hone("check", "--target=a630", module, status=1).stderr
    compile_glsl(FRAGMENT % "color = v;", "a/good.frag")
    assert hone("check", "a", "a").stdout.endswith("1 same, 0 different, 1 skipped\n")


def test_the_share_reached_is_shown_unasked(hone, compile_glsl):
    compile_glsl(FRAGMENT % "color = v;", "a/whole.frag")
    compile_glsl(FRAGMENT % "color = v; if (n.x != n.x) color = -v;", "a/part.frag")
    part, total, summary = hone("check", "a", "a").stdout.splitlines()
    assert re.fullmatch(r"same a/part.*2 of 3 blocks reached.*; only 66% was compared", part)
    assert "1 were reached only in part; in all, 75%" in total
    assert summary == "2 same, 0 different, 0 skipped"


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_machine_code_is_checked_for_every_entry_point(hone, target):
    command = ["check", "-v", "--seeds=3", "--target", target, HAZARDS / "two_entry_points.spvasm"]
    assert ": 6 seeds" in hone(*command).stdout


def test_a_callee_that_writes_its_copy_leaves_a_constant_table_alone(hone, compile_glsl):
    source = """#version 450
    layout(binding = 0) buffer B { uint x, y; };
    const uint table[3] = {1u, 2u, 3u};
    uint read(uint t[3], uint i) { return t[i]; }
    uint bump(uint t[3], uint i) { t[i] += 10u; return t[i]; }
    void main() { x = bump(table, 1u) + bump(table, 1u); y = read(table, 1u); }"""
    assert hone("run", compile_glsl(source, "a.comp")).stdout == "B.x = 24\nB.y = 2\n"


def test_deep_calls_and_many_copies_of_a_large_array_are_run(hone, compile_glsl):
    size, depth = 30000, 100
    source = "#version 450\nlayout(binding = 0) buffer B { uint x; };\n"
    source += f"uint f0(uint v) {{ return v + 1u; }} uint table[{size}];\n"
    source += "".join(f"uint f{n + 1}(uint v) {{ return f{n}(v) + 1u; }}" for n in range(depth))
    source += f"uint pick(uint t[{size}]) {{ t[7] += 2u; return t[7]; }}\n"
    source += f"void main() {{ table[7] = 1u; x = f{depth}(0u); {'x += pick(table);' * 200} }}"
    assert hone("run", compile_glsl(source, "a.comp")).stdout == f"B.x = {depth + 1 + 3 * 200}\n"


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_machine_code_may_use_either_image_of_a_shared_binding(hone, compile_glsl, target):
    body = "color = mode == 1 ? textureLod(solid, v.xyz, 0.0) : textureLod(tex, v.xy, 0.0);"
    source = FRAGMENT.replace("void main", "layout(binding = 0) uniform sampler3D solid; void main")
    module = compile_glsl(source % body)
    assert verdict(hone("check", "--target", target, "--disable=select", module).stdout) == "same"


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_exact_machine_code_may_round_a_quotient(hone, compile_glsl, target):
    module = compile_glsl(FRAGMENT % "color = vec4(v.x / k, v.y * k + v.z, pow(v.x, k), 1);")
    assert verdict(hone("check", "--target", target, "--float=exact", module).stdout) == "same"


def test_machine_code_may_stray_where_the_original_does(hone, compile_glsl):
    body = "if (n.y > 3) discard; color = textureLod(many[n.x], v.xy, 0.0) + texture(tex, v.xy);"
    source = FRAGMENT.replace(
        "void main", "layout(binding = 3) uniform sampler2D many[2]; void main"
    )
    assert verdict(hone("check", "--target=a630", compile_glsl(source % body)).stdout) == "same"


@pytest.mark.parametrize("offset", [32, 64])
def test_overlapping_stores_race_wherever_they_lie(hone, compile_glsl, offset):
    source = f"""#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
    layout(local_size_x = 2) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Wide {{ uint64_t v; }};
    layout(push_constant) uniform P {{ uint64_t base; }};
    void main() {{
        uint id = gl_LocalInvocationIndex;
        if (gl_WorkGroupID == uvec3(0)) Wide(base + {offset}u - 4u * id).v = 5ul + id;
    }}"""
    module = compile_glsl(source, "a.comp", "--target-env", "vulkan1.2")
    printed = hone("check", "-v", "--seed=0", "--target=a630", module).stdout
    assert "4 values agree, 8 excused" in printed


def test_bad_usage(hone):
    assert "two files" in hone("check", "a.spv", status=2).stderr
    assert "--target" in hone("check", "--binary=x.bin", "a.spv", "b.spv", status=2).stderr
    assert "power of two" in hone("check", "--subgroup-size=12", "a", "b", status=2).stderr


@pytest.mark.release_only
def test_the_optimized_hazards_are_the_same(hone):
    hone("opt", "-O0", "--target-env=vulkan1.2", HAZARDS, "-o", "in")
    hone("opt", "in", "-o", "out")
    *lines, summary = hone("check", "in", "out").stdout.splitlines()
    skips = [line for line in lines if line.startswith("skipped")]
    assert all(line.endswith((" is not supported", "has no entry point")) for line in skips)
    assert len(skips) < int(summary.split()[0]) / 4
    assert summary.endswith(f" same, 0 different, {len(skips)} skipped")


@pytest.mark.parametrize("name", ["two_entry_points.spvasm", "integer_edges.comp"])
def test_finds_the_wrong_results_of_spirv_opt(hone, tmp_path, name):
    hone("opt", "-O0", "--target-env=vulkan1.2", HAZARDS / name, "-o", "a.spv")
    subprocess.run(["spirv-opt", "-O", "a.spv", "-o", "b.spv"], cwd=tmp_path, check=True)
    assert verdict(hone("check", "a.spv", "b.spv", status=1).stdout) == "different"
