"""-O0, --bisect, --disable, --trace and --rule-counts, from reading to encoding."""

import json
import re

import pytest
from conftest import ROOT

pytestmark = pytest.mark.parametrize("target", ["--target=a630", "--target=t860", "--target=g610"])

SAME = "1 same, 0 different, 0 skipped\n"
SHADERS = [
    ROOT / "tests" / name
    for name in (
        "lowering/addresses.comp",
        "adreno/arithmetic.comp",
        "adreno/control.comp",
        "midgard/narrow.comp",
        "midgard/textures.frag",
    )
]
FRAGMENT = """#version 450
layout(binding = 0) uniform Block { float a, b; uint n; float c; };
layout(binding = 1) uniform sampler2D maps[2];
layout(location = 0) in vec4 x;
layout(location = 1) in mediump vec4 tint;
layout(location = 0) out vec4 color;
void main() { %s }
"""
BUSY = """
    mediump vec4 shade = tint * tint;
    color = texture(maps[0], x.xy) * (a * b) + shade * c;
    color.x = clamp(color.x * x.z + pow(x.w, 2.0), 0.0, 1.0);
    for (float t = x.x; t < x.y && t > x.y - 4.0; t += 1.0)
        color.y += t;
"""


@pytest.fixture
def counts(hone, target):
    def run(module, *flags):
        printed = hone("stats", target, "--format=json", "--rule-counts", *flags, module).stdout
        rows = json.loads(printed)["counts"]
        return {
            key: {row["name"]: row["count"] for row in rows if row["kind"] == kind}
            for key, kind in [("passes", "pass"), ("rules", "rule")]
        }

    return run


@pytest.fixture
def listing(hone, target):
    return lambda module, *flags: hone("compile", target, "-S", *flags, module, "-o", "-").stdout


@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.name)
def test_code_is_right_wherever_rewriting_stops(hone, compile_glsl, target, source):
    module = compile_glsl(source.read_text(), source.name, "--target-env", "vulkan1.2")
    for flag in "-O0", "--bisect=10", "--bisect=100", "--disable=fold,rules,numbering":
        assert hone("check", target, "--seeds=1", flag, module).stdout.endswith(SAME), flag


def test_one_count_of_steps_reaches_the_last_rewrite(compile_glsl, counts, listing):
    module = compile_glsl(FRAGMENT % BUSY)
    steps = sum(counts(module)["passes"].values())
    assert listing(module, f"--bisect={steps}") == listing(module)
    for allowed in 0, steps // 2, steps - 1:
        taken = counts(module, f"--bisect={allowed}")["passes"]
        assert sum(taken.values()) == allowed
    assert listing(module, "-O0") == listing(module, "--bisect=0") != listing(module)


def test_each_name_stops_its_rewrites(hone, compile_glsl, target, counts, listing):
    module = compile_glsl(FRAGMENT % BUSY)
    names = ["halves", "fuse", "uniforms"]
    names += {"a630": ["preamble", "prefetch", "schedule"], "t860": ["copies"]}.get(target[-4:], [])
    taken, whole = counts(module)["passes"], listing(module)
    for name in names:
        assert taken[name] > 0, name
        assert listing(module, f"--disable={name}") != whole, name
        assert hone("check", target, "--seeds=1", f"--disable={name}", module).stdout.endswith(SAME)


def test_the_lowerings_rules_are_counted_and_can_be_disabled(compile_glsl, counts, listing):
    module = compile_glsl(FRAGMENT % "color = vec4(pow(x.x, -0.5));")
    assert counts(module)["rules"]["fpow_root.inverse"] == 1
    assert not re.search("(?i)log2|flogd", listing(module))
    assert re.search("(?i)log2|flogd", listing(module, "--disable=fpow_root.inverse"))


def test_the_trace_runs_through(hone, compile_glsl, target):
    trace = hone("compile", target, "--trace", compile_glsl(FRAGMENT % BUSY), "-o", "a.bin").stderr
    assert re.search("promote.*lowering.*selection", trace, re.DOTALL)


def test_descriptors_are_found_without_optional_rewrites(hone, compile_glsl, target):
    loop = "color = x; for (int i = 0; i < 2; i++) color += texture(maps[i], x.xy);"
    module = compile_glsl(FRAGMENT % loop)
    assert hone("check", target, "--seeds=1", "-O0", module).stdout.endswith(SAME)


@pytest.mark.parametrize("flag", ["-O0", "-O"])
def test_constants_that_are_left_to_the_gpu(hone, compile_glsl, target, flag):
    module = compile_glsl(
        FRAGMENT
        % """float nan = uintBitsToFloat(0x7fc00000u), two = 2.0, far = 1000.0;
        mediump float h = 0.5;
        color = vec4(isnan(-nan * two) ? two * two + two : 0.0, sin(far), h * h - h, dFdx(two));
        color += vec4(uint(two) / 2u, (n & 7u) / 5u, (n & 7u) % 5u, int(n) % 4) + max(x, two);"""
    )
    assert hone("check", target, "--seeds=2", flag, module).stdout.endswith(SAME)


INTEGERS = """#version 450
layout(binding = 0) buffer Block { uint a, b, c; float f; };
void main() { uint x = b; c = (a & 1u) == 0u ? x : 0x80000000u; f = float(a + 77u); a += x; }
"""


def test_no_permission_is_assumed(hone, compile_glsl, tmp_path, target, counts):
    (tmp_path / "a.rules").write_text(
        "plain_zero: (bcsel c x -0.0) => (bcsel c x 0.0) needs nsz\n"
        "spread: (u2f (iadd x@32 #c)) => (fadd (u2f x) (u2f c)) needs reassoc\n"
    )
    module = compile_glsl(INTEGERS, "a.comp")
    fired = counts(module, "--rules=a.rules", "--float=exact")["rules"]
    assert fired["plain_zero"] == fired["spread"] == 0
    assert hone("check", target, "--rules=a.rules", module).stdout.endswith(SAME)


def test_a_users_rule_stays_out_of_its_own_result(hone, compile_glsl, tmp_path, target, counts):
    (tmp_path / "a.rules").write_text(
        "lowered grow: (iadd x y) => (iadd (iadd (iand x y) (iand x y)) (ixor x y))"
    )
    module = compile_glsl(INTEGERS, "a.comp")
    assert 0 < counts(module, "--rules=a.rules")["rules"]["grow"] < 64
    assert hone("check", target, "--seeds=1", "--rules=a.rules", module).stdout.endswith(SAME)
