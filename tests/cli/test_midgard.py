"""The back end for the Mali T860, through the commands."""

import json
import shutil
import sys

import pytest
from conftest import PROGRAM, ROOT, tool

FOLDER = ROOT / "tests" / "midgard"
SHADERS = sorted(path for path in FOLDER.rglob("*") if path.suffix in (".vert", ".frag", ".comp"))
COMPILED_BY_MESA = [path for path in SHADERS if path.parent.name == "mesa"]
TARGET = ("--target", "t860")
GENERATED = 40
MEDIUM_SAMPLER = "layout(binding = 0) uniform mediump sampler2D s;"


def fragment(body, declarations=""):
    return f"""#version 450
    layout(location = 0) in vec4 a;
    layout(location = 1) flat in ivec4 n;
    layout(location = 0) out vec4 o;
    {declarations}
    void main() {{ {body} }}"""


@pytest.fixture
def listing(hone, compile_glsl, tmp_path):
    """The assembly of a fragment shader, which is also checked against the interpreter."""

    def run(source, *flags):
        path = compile_glsl(source)
        assert "1 same" in hone("check", *TARGET, *flags, path).stdout
        hone("compile", *TARGET, "-S", *flags, path, "-o", "a.s")
        return (tmp_path / "a.s").read_text()

    return run


@pytest.mark.parametrize("registers", [16, 4])
@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.name)
def test_the_code_agrees_with_the_interpreter(source, registers, hone, compile_glsl):
    path = compile_glsl(source.read_text(), source.name)
    assert "1 same" in hone("check", *TARGET, f"--max-registers={registers}", path).stdout


@pytest.mark.parametrize("registers", [16, 4])
def test_generated_shaders_agree_too(registers, hone, tmp_path):
    generate = PROGRAM.parent / "tests" / "hone-generate"
    tool(generate, *TARGET, "--first", registers * 100, "--count", GENERATED, "--write", tmp_path)
    summary = hone("check", *TARGET, f"--max-registers={registers}", ".").stdout.splitlines()[-1]
    assert int(summary.split()[0]) >= GENERATED - 3
    assert " 0 different" in summary


def test_a_dead_lane_may_come_from_a_block_that_is_skipped(hone):
    assert "1 same" in hone("check", *TARGET, FOLDER / "dead_lane.spvasm").stdout


def test_few_registers_force_spills(hone, compile_glsl, tmp_path):
    path = compile_glsl((FOLDER / "two_sources.frag").read_text())
    hone("compile", *TARGET, "--max-registers=4", path, "-o", "a.bin")
    manifest = json.loads((tmp_path / "a.bin.json").read_text())
    assert manifest["work_registers"] <= 4
    assert manifest["scratch_bytes"] > 0
    assert "1 same" in hone("check", *TARGET, "--binary", "a.bin", path).stdout


@pytest.mark.parametrize(
    ("declaration", "extra"),
    [("", "gl_FragDepth = v[2].y"), ("layout(location = 0, index = 1) out vec4 p;", "p = v[2]")],
)
def test_a_writeout_with_many_sources_fits_four_registers(declaration, extra, listing):
    declarations = f"layout(location = 2) in vec4 v[3];{declaration}"
    text = listing(fragment(f"o = v[0] * v[1]; {extra};", declarations), "--max-registers=4")
    assert "R4" not in text


@pytest.mark.parametrize("source", COMPILED_BY_MESA, ids=lambda path: path.name)
def test_mesas_code_runs_in_the_simulator(source, hone, compile_glsl):
    path = compile_glsl(source.read_text(), source.name)
    assert "1 same" in hone("check", *TARGET, "--binary", f"{source}.bin", path).stdout


def test_listings_agree_with_mesas():
    script = ROOT / "bench" / "midgard_mesa.py"
    printed = tool(sys.executable, script, "--hone", PROGRAM, "listings", FOLDER / "mesa")
    assert printed.startswith(b"3 same, 0 different")


# Bytes of the code for `o = a * a.x + 2`: a load, a multiplication with an addition, a writeout.
@pytest.mark.parametrize(
    ("byte", "flip", "message"),
    [
        (0, 0x10, "announces the wrong tag"),
        (16 + 8, 0x04, "the unit lacks this operation"),
        (16 + 5, 0x04, "pipeline register"),
        (16 + 10, 0x80, "in the original, but"),
        (16 + 31, 0x01, "stray bits"),
    ],
)
def test_planted_faults_are_caught(byte, flip, message, hone, compile_glsl, tmp_path):
    path = compile_glsl(fragment("o = a * a.x + 2.0;"))
    hone("compile", *TARGET, path, "-o", "a.bin")
    code = bytearray((tmp_path / "a.bin").read_bytes())
    code[byte] ^= flip
    (tmp_path / "a.bin").write_bytes(code)
    assert message in hone("check", *TARGET, "--binary", "a.bin", path, status=1).stdout


@pytest.mark.parametrize(
    ("expression", "fused"),
    [
        ("~(n | n.yzwx)", "NOR"),
        ("~(n & n.yzwx)", "NAND"),
        ("~(n ^ n.yzwx)", "NXOR"),
        ("~n & n.yzwx", "ANDNOT"),
        ("n | ~n.yzwx", "ORNOT"),
        ("~n & ~n.yzwx", "NOR"),
    ],
)
def test_an_invert_fuses_into_one_instruction(expression, fused, listing):
    source = fragment(f"o = vec4({expression});")
    bitwise = ("AND", "OR", "XOR", "NOR", "NAND", "NXOR", "ANDNOT", "ORNOT")

    def operations(*flags):
        words = listing(source, *flags).replace(".", " ").split()
        return [word for word in words if word in bitwise]

    assert operations() == [fused]
    assert len(operations("--disable=fuse-invert")) > 1


def test_the_trace_shows_the_invert_before_and_after(hone, compile_glsl):
    path = compile_glsl(fragment("o = vec4(~(n | n.yzwx));"))
    trace = hone("compile", *TARGET, "--trace", path, "-o", "a.bin").stderr
    before, after = trace.split("fuse-invert")
    assert "not MOV" in before
    assert "not MOV" not in after
    assert "= NOR" in after


def test_a_value_that_is_also_used_uninverted_stays(listing):
    text = listing(fragment("ivec4 x = n | n.yzwx; o = vec4(~x * x);"))
    assert ".OR." in text
    assert ".NOR." in text


def test_an_inverted_float_comparison_keeps_nan(listing):
    body = "o = vec4(not(lessThan(a, a.yzwx))) + vec4(isnan(a));"
    assert "FCMP.le" not in listing(fragment(body), "--float=exact")


DEMOTE = """#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform sampler2D s;"""


@pytest.mark.parametrize(
    "body",
    [
        "if (a.x < 0.5) demote; o = dFdx(a * a) + dFdy(a);",
        "o = a; for (int i = 0; i < 3 + int(gl_FragCoord.z); i++)"
        " { o += texture(s, o.xy); if (o.x > 1.5) demote; }",
        "o = a; if (a.y > 0.5) { o = textureLod(s, a.xy, 0.0); demote; } o += dFdx(o);",
    ],
)
def test_a_demoted_pixel_still_serves_its_quad(body, listing):
    text = listing(fragment(body, DEMOTE))
    assert text.count("discard") == 1
    assert "TEX" not in text.split("discard")[1]
    assert "DERIV" not in text.split("discard")[1]


def test_a_quad_meets_again_after_a_turn_in_which_it_parted(listing):
    body = """o = a;
    for (int i = 0; i < 3 + int(gl_FragCoord.z); i++) {
        if (i > 0 || (int(gl_FragCoord.x) & 1) == 0)
            o = dFdx(a * float(i + 1)) + textureLod(s, a.xy, 0.0);
    }"""
    assert "DERIVATIVE" in listing(fragment(body, "layout(binding = 0) uniform sampler2D s;"))


def test_relaxed_values_take_16_bits(listing):
    text = listing(fragment("mediump vec4 t = texture(s, a.xy); o = t * t + t;", MEDIUM_SAMPLER))
    assert ".f16" in text


def test_a_relaxed_fraction_of_a_large_number_stays_below_one(listing):
    body = "mediump float x = 9000.0 + float(n.x & 1023) * 0.37; o = vec4(fract(x));"
    assert "FFLOOR" in listing(fragment(body))


def test_a_shader_with_no_effect_has_one_bundle(stats, compile_glsl):
    (row,) = stats(*TARGET, compile_glsl("#version 450\nvoid main() {}", "a.comp"))
    assert (row["bundles"], row["quadwords"]) == (1, 1)


def test_statistics_count_each_pipe_on_both_paths(stats, compile_glsl):
    sampler = "layout(binding = 0) uniform sampler2D s;\n#define AT(p) textureLod(s, p.xy, 0.0)"
    body = """o = a;
    if (n.x > 0)
        o = AT(AT(AT(AT(a))));"""
    (row,) = stats(*TARGET, compile_glsl(fragment(body, sampler)))
    assert (row["tex_cycles_shortest"], row["tex_cycles_longest"]) == (0, 4)
    assert row["alu_cycles_shortest"] < row["alu_cycles_longest"] <= row["alu_bundles"]
    assert row["bundles"] == row["alu_bundles"] + row["ldst_bundles"] + row["tex_bundles"]
    assert (row["bound"], row["threads"]) == ("tex", 4)


def test_a_far_branch_reaches_its_target(listing):
    chain = "".join(f"o = sin(o * {i}.1) + a;" for i in range(30))
    assert "brx.reserved.cond" in listing(fragment(f"o = a; if (n.x > 0) {{ {chain} }}"))


SUBGROUP = "#extension GL_KHR_shader_subgroup_arithmetic : require"
TOWARD_ZERO = """#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4468], 4463, 32);"""
QUADS = """#extension GL_NV_compute_shader_derivatives : require
layout(local_size_x = 4, derivative_group_linearNV) in;
layout(binding = 0) buffer B { float x[]; };"""


@pytest.mark.parametrize(
    ("name", "source", "feature"),
    [
        ("a.frag", f"{SUBGROUP}\nvoid main() {{ gl_FragDepth = subgroupAdd(1.0); }}",
         "subgroup operations"),
        ("a.comp", f"{TOWARD_ZERO}\nvoid main() {{}}", "RoundingModeRTZ"),
        ("a.vert", "void main() { gl_ClipDistance[0] = 1.0; }", "ClipDistance"),
        ("a.comp", "layout(local_size_x = 512) in; void main() {}", "workgroups of more than 256"),
        ("a.comp", f"{QUADS}\nvoid main() {{ x[0] = dFdx(x[gl_LocalInvocationID.x]); }}",
         "derivatives outside fragment"),
    ],
)  # fmt: skip
def test_what_the_gpu_lacks_is_refused_by_name(name, source, feature, hone, compile_glsl, tmp_path):
    path = compile_glsl(f"#version 450\n{source}", name, "--target-env", "vulkan1.1")
    assert feature in hone("compile", *TARGET, path, "-o", "a.bin", status=1).stderr
    assert not (tmp_path / "a.bin").exists()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("version", 2),
        ("stage", "mesh"),
        ("work_registers", 17),
        ("textures", 3),
        ("target", "a630"),
    ],
)
def test_a_bad_manifest_is_named(key, value, hone, compile_glsl, tmp_path):
    source = FOLDER / "mesa" / "skin.vert"
    manifest = json.loads((FOLDER / "mesa" / "skin.vert.bin.json").read_text())
    (tmp_path / "a.bin.json").write_text(json.dumps({**manifest, key: value}))
    shutil.copy(f"{source}.bin", tmp_path / "a.bin")
    path = compile_glsl(source.read_text(), source.name)
    result = hone("check", *TARGET, "--binary", "a.bin", path, status=1)
    assert f'a.bin.json: "{key}" must be' in result.stdout + result.stderr
