"""The compiler for the Mali G610, through hone compile, stats and check."""

import json
import re
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
# PanVK has no clip distances, which skinning.vert writes.
SHADERS = [
    *(path for path in sorted((TESTS / "adreno").glob("*.*")) if path.name != "skinning.vert"),
    *sorted((TESTS / "valhall").glob("*.*")),
    TESTS / "midgard" / "two_sources.frag",
]
TARGET = "--target=g610"
FRAGMENT = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : enable
layout(location = 0) in vec4 v;
layout(location = 1) flat in uvec4 u;
"""
VERTEX = """#version 450
layout(location = 0) in vec4 at;
layout(binding = 0) uniform Block { mat4 view; int count; };
"""


class Compiled:
    def __init__(self, listing, manifest):
        self.manifest = manifest
        self.text, _, self.varying = listing.partition("; the varying program\n")
        self.text = re.sub(r"(?m)^;.*\n", "", self.text)

    def count(self, pattern):
        return len(re.findall(pattern, self.text))

    def uniforms(self, meaning):
        return {word["value"] for word in self.manifest["uniforms"] if word["meaning"] == meaning}


@pytest.fixture
def build(hone, compile_glsl, tmp_path):
    """Compiles a shader, and checks that its code agrees with the interpreter."""

    def run(source, *flags, name="a.frag"):
        module = compile_glsl(source, name, "--target-env", "vulkan1.2")
        assert "1 same, 0 different" in hone("check", TARGET, "--seeds=8", *flags, module).stdout
        hone("compile", TARGET, *flags, module, "-o", "a.bin")
        listing = hone("compile", TARGET, "-S", *flags, module, "-o", "-").stdout
        return Compiled(listing, json.loads((tmp_path / "a.bin.json").read_text()))

    return run


def colour(kind, body):
    return f"{FRAGMENT}layout(location = 0) out {kind} o;\nvoid main() {{ {body} }}"


@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.name)
def test_code_agrees_with_the_interpreter(hone, compile_glsl, source):
    module = compile_glsl(source.read_text(), source.name, "--target-env", "vulkan1.2")
    for flags in [], ["--max-registers=3"], ["-O0"], ["--disable=uniforms"]:
        printed = hone("check", TARGET, "--seeds=3", *flags, module).stdout
        assert printed.endswith("1 same, 0 different, 0 skipped\n")


@pytest.mark.parametrize("flags", [[], ["--max-registers=3"], ["-O0"]], ids=str)
def test_generated_shaders_agree(hone, program, tmp_path, flags):
    generate = [program.parent / "tests" / "hone-generate", "--target", "a630", "--count", "150"]
    subprocess.run([*generate, "--write", tmp_path], check=True)
    printed = hone("check", TARGET, "--seeds=2", *flags, ".").stdout
    assert int(re.search(r"(\d+) same, 0 different", printed)[1]) > 140


@pytest.mark.parametrize(
    "value",
    ["u.x & ~u.y", "~u.x | u.y", "~(u.x | u.y)", "~u.x ^ u.y", "~(u.x << u.y)", "u.x >> 3 & ~u.y"],
)
def test_fuse_invert(build, value):
    source = colour("uint", f"o = {value};".replace("<< u.y", "<< (u.y & 31u)"))
    assert build(source).count("SHIFT") == 1
    assert build(source, "--disable=fuse-invert").count("SHIFT") == 2


def test_a_shifted_source_cannot_be_inverted(build):
    assert build(colour("uint", "o = (~u.x << 3) | u.y;")).count("SHIFT") == 2


@pytest.mark.parametrize(
    ("kind", "value", "conversion"),
    [
        ("float", "unpackHalf2x16(u.x).y * v.x", "F16_TO_F32"),
        ("uint", "(u.x >> 8 & 255u) + u.y", "U8_TO_U32"),
        ("int", "(int(u.x) >> 16) * int(u.y)", "S16_TO_S32"),
        ("float", "float(u.x >> 24)", "U8_TO_U32"),
        ("mediump float", "v.x * v.y + v.z; o *= o", "V2F32_TO_V2F16"),
    ],
)
def test_fold_conversions(build, kind, value, conversion):
    source = colour(kind, f"o = {value};")
    assert build(source).count(conversion) == 0
    assert build(source, "--disable=fold-conversions").count(conversion) == 1


def test_conversions_that_must_stay(build):
    signed_test = colour("float", "o = (int(u.x) >> 16) < int(u.y >> 16) ? v.x : -v.y * v.z;")
    assert build(signed_test, "--disable=fuse").count("16_TO_[SU]32") >= 1
    narrowed = colour("float16_t", "o = float16_t(v.x * v.y);")
    assert build(narrowed).count("V2F32_TO_V2F16") == 1
    explicit = colour("float16_t", "o = float16_t(v.x) * float16_t(v.y);")
    assert build(explicit).count("V2F32_TO_V2F16") == 2


def test_halves_pair_up(build):
    source = colour("f16vec4", "f16vec4 h = f16vec4(v); o = max(h * h.yxwz + h, h.x);")
    paired, apart = build(source), build(source, "--disable=pair-halves")
    assert [paired.count(op) for op in ("V2F32", "FMA.v2f16", "FMAX", "MKVEC")] == [2, 2, 2, 0]
    assert [apart.count(op) for op in ("V2F32", "FMA.v2f16", "FMAX", "MKVEC")] == [4, 4, 4, 2]


def test_halves_stay_paired_round_a_loop(build):
    loop = "for (uint i = 0u; i < (u.x & 3u); i++) sum = sum * h + h;"
    source = colour("f16vec4", f"f16vec4 h = f16vec4(v), sum = h; {loop} o = sum;")
    assert [build(source).count(op) for op in ("FMA.v2f16", "MKVEC")] == [2, 0]
    assert build(source, "--disable=pair-halves").count("FMA.v2f16") == 4


def test_multiply_adds_fuse_unless_precise(build):
    assert build(colour("float", "o = v.x * v.y + v.z;")).count("FADD") == 0
    assert build(colour("float", "o = v.x * v.y + v.z;"), "--disable=fuse").count("FADD") == 1
    assert build(colour("float", "precise float x = v.x * v.y + v.z; o = x;")).count("FADD") == 1


def test_position_fuses_unless_invariant(build):
    body = "void main() { gl_Position = view * at; }"
    assert build(VERTEX + body, name="a.vert").count("FADD") == 0
    assert build(f"{VERTEX}invariant gl_Position;{body}", name="a.vert").count("FADD") == 12


def test_each_vertex_program_has_only_its_own_work(build, tmp_path):
    code = build(
        VERTEX + "layout(location = 0) out vec2 a; layout(location = 3) out vec2 b;"
        "void main() { gl_Position = view * at; a = at.xy; b = at.zw;"
        "for (int i = 0; i < (count & 3); i++) a = a * at.w + 1.0; }",
        name="a.vert",
    )
    assert code.count("BRANCH") == 0
    assert "BRANCH" in code.varying
    assert "FRCP" not in code.varying
    assert re.findall(r"STORE\.i\d+", code.varying) == ["STORE.i128"]
    assert [port["place"] for port in code.manifest["outputs"]] == [0, 8]
    assert (tmp_path / "a.varying.bin").stat().st_size % 128 == 0


def test_blocks_are_promoted_as_far_as_every_pixel_reads(build):
    source = colour("float", "o = near; if (v.x > 0.5) o = far / v.y + exp(far);").replace(
        "void",
        "layout(binding = 0) uniform B { float near; layout(offset = 256) float far; }; void",
    )
    code = build(source)
    assert code.uniforms("block") == {0}
    assert code.count("LD_PKA") == 1
    plain = build(source, "--disable=uniforms")
    assert plain.uniforms("block") == set()
    assert plain.count("LD_PKA") == 2


def test_more_words_than_the_uniforms_hold(build):
    terms = " + ".join(f"rows[{i}] * (v + {i}.37)" for i in range(60))
    code = build(
        colour("vec4", f"o = {terms};").replace(
            "void", "layout(binding = 0) uniform B { vec4 rows[60]; }; void"
        )
    )
    assert 100 < len(code.uniforms("block")) < len(code.manifest["uniforms"]) <= 128
    assert code.count("LD_PKA") == 60 - len(code.uniforms("block")) // 4


def test_registers_and_spills(build, compile_glsl, stats):
    def source(count):
        loads = "".join(f"uint a{i} = words[{i}];" for i in range(count))
        stores = "".join(f"words[{i}] = a{count - 1 - i} * 3u; barrier();" for i in range(count))
        return (
            "#version 450\nlayout(local_size_x = 1) in;"
            "layout(binding = 0) buffer B { uint words[100]; };"
            f"void main() {{ {loads} barrier(); {stores} }}"
        )

    rows = [stats(TARGET, compile_glsl(source(count), "a.comp"))[0] for count in (20, 44, 90)]
    assert [row["threads"] for row in rows] == [2, 1, 1]
    assert [row["spills"] > 0 for row in rows] == [False, False, True]
    few = build(source(20), "--max-registers=3", name="a.comp")
    assert max(map(int, re.findall(r"\br(\d+)", few.text))) < 12
    assert few.manifest["private_bytes"] > 0


def test_spills_past_the_reach_of_an_offset(build):
    code = build(
        "#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer B { uvec4 w[12]; };"
        "void main() { uint big[9000]; uvec4 c[12] = w; big[c[0].x % 9000u] = c[1].y; barrier();"
        "c[2].x = big[c[0].x % 9000u]; for (int i = 0; i < 12; i++) w[i] = c[11 - i]; }",
        "--max-registers=4",
        "--disable=forward",
        name="a.comp",
    )
    assert code.manifest["private_bytes"] > 36000


def test_helpers_end_after_the_last_derivative(build):
    code = build(
        colour("vec4", "o = texture(t, texture(t, v.xy).xy) * v.z + v.w;").replace(
            "void", "layout(binding = 0) uniform sampler2D t; void"
        )
    )
    assert [".skip" in line for line in re.findall("TEX.*", code.text)] == [False, True]
    assert code.text.index(".discard") > code.text.rindex("TEX")


def test_a_shader_that_only_discards_ends(hone, compile_glsl):
    module = compile_glsl(colour("vec4", "for (uint i = 0u;; i++) if (i >= (u.x & 3u)) discard;"))
    listing = hone("compile", TARGET, "-S", module, "-o", "-").stdout
    assert listing.index("DISCARD") < listing.index("ATEST")
    assert "0 different" in hone("check", TARGET, "--seeds=2", module, status=None).stdout


def test_table_constants_keep_their_sign(build):
    build(colour("float", "int n = 255; o = float(n) + v.x;"), "--disable=fold")


def test_listing_and_trace(hone, compile_glsl):
    module = compile_glsl(colour("uint", "\no = u.x & ~u.y;"), "a.frag", "-g")
    assert re.search(r"; \S+:7\n", hone("compile", TARGET, "-S", module, "-o", "-").stdout)
    trace = hone("compile", TARGET, "--trace", module, "-o", "a.bin").stderr
    phases = re.findall("; after (.*)", trace)
    assert phases.index("g610 selection") < phases.index("fuse-invert")


@pytest.mark.parametrize(
    ("name", "body", "feature"),
    [
        ("a.vert", "void main() { gl_ClipDistance[0] = 1.0; }", "the output ClipDistance"),
        (
            "a.vert",
            "layout(binding = 0) buffer B { int n; }; void main() { n = 1; }",
            "stores and atomics in vertex shaders",
        ),
        (
            "a.frag",
            "layout(binding = 0, r32f) uniform image2DMS m;"
            "void main() { imageStore(m, ivec2(0), 0, vec4(1)); }",
            "multisampled storage images",
        ),
        (
            "a.frag",
            "layout(location = 40) in float x; void main() { gl_FragDepth = x; }",
            "inputs past location 31",
        ),
    ],
)
def test_refusals(hone, compile_glsl, name, body, feature):
    module = compile_glsl("#version 450\n" + body, name)
    assert f"g610 lacks {feature}" in hone("compile", TARGET, module, "-o", "a", status=1).stderr
