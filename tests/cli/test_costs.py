"""Costs that follow execution: trip counts, paths, and what the simulators count."""

import json

import pytest

TARGETS = ["a630", "a750", "t860", "g610"]

SHADOWS = """#version 450
layout(constant_id = 0) const int K = 1;
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Frame { vec4 lights[16]; int count; float texel; } u;
layout(binding = 1) uniform sampler2DShadow depths;
void main() {
    float lit = 0.0;
    for (int y = -K; y <= K; y++)
        for (int x = -K; x <= y; x++)
            lit += texture(depths, at + vec3(vec2(x, y) * u.texel, 0.0));
    colour = vec4(lit);
    for (int i = 0; i < u.count; i++)
        colour += u.lights[i] * inversesqrt(dot(u.lights[i].xyz - at, u.lights[i].xyz - at));
}
"""

# Each with its trips in all, and how they are known. BODY keeps a loop from being unrolled.
LOOPS = [
    ("for (int i = 0; i < 100; i++) BODY", 100, "counted"),
    ("for (int i = 0; i <= 2000000000; i += 3) BODY", 666666667, "counted"),
    ("for (uint i = 90000u; i != 0u; i -= 2u) BODY", 45000, "counted"),
    ("for (int i = 1; i < 5000; i *= 2) BODY", 13, "counted"),
    ("for (int i = 0; i * i < 10000; i++) BODY", 100, "counted"),
    ("for (float i = -1.5; i <= 20.0; i += 0.25) BODY", 87, "counted"),
    ("for (int i = seed - 20; i <= seed + 20; i++) BODY", 41, "counted"),
    ("{ int i = 0; do BODY while (++i < 30); }", 30, "counted"),
    ("{ int i = 0; for (bool go = true; go;) { BODY if (++i >= 27) go = false; } }", 27, "counted"),
    (
        "for (int i = 0; i < 40;) if (i < 20) { BODY i++; } else { BODY BODY i += 4; }",
        25,
        "counted",
    ),
    ("for (int i = 0; i < 40;) if (sum.x > 9.0) { BODY i++; } else { BODY i += 4; }", 8, "guessed"),
    ("for (int i = 1; i != 0; i = (i + 3) % 31) BODY", 10, "counted"),
    ("for (int i = 0; length(vec2(i, 2 * i)) < 99.0; i++) BODY", 45, "counted"),
    ("for (int i = 0; i < 70; i++) { BODY if (sum.x > 9.0) break; }", 70, "at most"),
    ("for (int i = 0; i < 70 && sum.x < 9.0; i++) BODY", 70, "at most"),
    ("for (int i = 0; i < min(u.count, 5); i++) BODY", 5, "at most"),
    ("for (int i = 0; i < u.count; i++) BODY", 8, "guessed"),
    ("for (int i = 0; i < min(u.count, 500); i++) BODY", 8, "guessed"),
    ("for (int i = 0; i < 500; i++) { if (i >= u.count) break; BODY }", 8, "guessed"),
    ("{ int i = 0; do BODY while (++i < u.count); }", 8, "guessed"),
    ("for (int i = int(gl_LocalInvocationID.x); i < 1024; i += 32) BODY", 32, "first invocation"),
    ("for (int i = 0; i < int(gl_LocalInvocationID.x); i++) BODY", 8, "guessed"),
]
NESTS = [
    ("for (int j = 0; j < 20; j++) for (int i = 0; i < j; i++) BODY", 190),
    ("for (int j = 0; j < 6400; j++) for (int i = j; i < 6400; i++) BODY", 6400 * 6401 / 2),
    ("for (int j = 64; j > 0; j /= 2) for (int i = 0; i < j; i++) BODY", 127),
    ("for (int j = 0; j < u.count; j++) for (int i = 0; i <= j; i++) BODY", 36),
    ("for (int j = 0; j < 30; j++) if (j % 3 == 0) for (int i = 0; i < 50; i++) BODY", 500),
    (
        "for (int j = 0; j < 30; j++) if (sum.x > 9) { for (int i = 0; i < 50; i++) BODY break; }",
        50,
    ),
]


def compute_shader(statements):
    body = "{ sum = textureLod(image, sum.xy * float(i), sum.z) * sum.wzyx; }"
    lines = "\n".join(statement.replace("BODY", body) for statement in statements)
    return f"""#version 450
layout(local_size_x = 32) in;
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Data {{ vec4 data[]; }};
layout(push_constant) uniform Push {{ int count; }} u;
void main() {{ vec4 sum = data[gl_GlobalInvocationID.x]; int seed = int(sum.w);
{lines}
data[gl_GlobalInvocationID.x] = sum; }}
"""


FIRST_LINE = 7


@pytest.fixture
def loops_by_line(hone, tmp_path):
    def run(target, statements):
        (tmp_path / "a.comp").write_text(compute_shader(statements))
        printed = hone(
            "explain", "--target", target, "--advice=0", "--format=json", "a.comp"
        ).stdout
        loops = json.loads(printed)["loops"]
        return [
            [loop for loop in loops if loop["line"] == FIRST_LINE + i]
            for i in range(len(statements))
        ]

    return run


@pytest.mark.parametrize("target", TARGETS)
def test_trips_are_counted_or_guessed(loops_by_line, target):
    found = loops_by_line(target, [source for source, _, _ in LOOPS])
    for (source, trips, count), (loop,) in zip(LOOPS, found, strict=True):
        assert (loop["trips"], loop["count"]) == (trips, count), source


@pytest.mark.parametrize("target", ["a630", "t860"])
def test_inner_loops_follow_outer_counters(loops_by_line, target):
    found = loops_by_line(target, [source for source, _ in NESTS])
    for (source, trips), loops in zip(NESTS, found, strict=True):
        most = max(loop["trips"] * loop["entries"] for loop in loops)
        assert most == pytest.approx(trips, rel=1e-3), source


@pytest.mark.parametrize("target", TARGETS)
def test_weighted_cycles_are_what_a_run_takes(hone, stats, compile_glsl, tmp_path, target):
    module = compile_glsl(SHADOWS)
    last = 0
    for radius, lights in [(1, 8), (2, 8), (3, 8), (6, 8), (6, 13)]:
        flags = ["--target", target, "--spec", f"0={radius}", module]
        (row,) = stats(*flags, *([] if lights == 8 else [f"--trips={lights}"]))
        (tmp_path / "in.json").write_text(json.dumps({"u": {"count": lights}}))
        run = json.loads(hone("run", *flags, "--inputs=in.json", "--json").stdout)
        assert row["weighted_cycles"] == pytest.approx(run["cycles"], rel=0.05)
        assert row["weighted_cycles"] > last
        assert row["guessed_loops"] == 1
        last = row["weighted_cycles"]


@pytest.mark.parametrize("target", TARGETS)
def test_the_loop_decides_the_bound(stats, compile_glsl, target):
    loads = "sum = data[floatBitsToUint(sum.x)]; " * 4
    arithmetic = "sum = sum * sum.yzwx + sum.zwxy; " * 4
    modules = [
        compile_glsl(compute_shader([once, f"for (int i = 0; i < 999; i++) {{ {often} }}"]), name)
        for once, often, name in [
            (loads * 3, arithmetic, "a.comp"),
            (arithmetic * 9, loads, "b.comp"),
        ]
    ]
    bounds = [row["weighted_bound"] for row in stats("--target", target, *modules)]
    # Adreno reads buffers through its texture unit.
    assert bounds == {"g610": ["fma", "ldst"], "t860": ["alu", "ldst"]}.get(target, ["alu", "tex"])


@pytest.mark.parametrize("target", TARGETS)
def test_a_run_takes_the_shortest_or_the_longest_path(hone, stats, compile_glsl, tmp_path, target):
    sides = (
        "if (u.count > 0) for (int i = 0; i < 40; i++) BODY else for (int i = 0; i < 20; i++) BODY"
    )
    module = compile_glsl(compute_shader([sides]), "a.comp")
    (row,) = stats("--target", target, module)
    for count, path in enumerate(["shortest_path", "longest_path"]):
        (tmp_path / "in.json").write_text(json.dumps({"u": {"count": count}}))
        printed = hone("run", "--target", target, module, "--inputs=in.json").stdout
        cycles, unit = printed.rsplit("cycles: ")[1].split(" ", 1)
        assert unit.startswith({"t860": "(bundles", "g610": "(64ths"}.get(target, "(issue slots"))
        assert int(cycles) == pytest.approx(row[path], rel=0.05)
    assert row["weighted_cycles"] > 1.3 * row["longest_path"] > 2 * row["shortest_path"]


def test_a_break_adds_no_trip_to_the_longest_path(stats, compile_glsl):
    loop = "for (int i = 0; i < 3; i++) { BODY BODY if (sum.x > 9.0) break; }"
    (row,) = stats(
        "--target=t860", "--disable=unroll", compile_glsl(compute_shader([loop]), "a.comp")
    )
    assert row["loops"] == 1
    assert 2 * row["shortest_path"] < row["longest_path"] <= row["weighted_cycles"]


def test_straight_code_weighs_what_it_counts(stats, root):
    shader = root / "examples/shaders/sharpen.ps.hlsl"
    (row,) = stats("--target=t860", shader)
    assert row["loops"] == 0
    assert row["weighted_cycles"] == row["bundles"]


def test_deep_and_endless_loops_stay_finite(stats, compile_glsl):
    nest = "".join(f"for (int i{d} = 0; i{d} < 1000000; i{d}++) " for d in range(60))
    deep = compile_glsl(compute_shader([nest + "{ int i = i0 + i59; BODY }"]), "deep.comp")
    endless = compile_glsl(compute_shader(["for (int i = 0;; i++) data[i] += sum;"]), "ever.comp")
    first, second = stats("--target=t860", deep, endless)
    assert first["weighted_cycles"] == first["longest_path"] == 10**15
    assert second["guessed_loops"] == 1
    assert second["weighted_cycles"] == second["longest_path"] > 8


def test_reports_keep_unrolled_shaders_in_weighted_measures(hone, compile_glsl):
    loop = "[[unroll]] for (int i = 0; i < 20; i++) BODY"
    extension = "-P#extension GL_EXT_control_flow_attributes : enable"
    module = compile_glsl(compute_shader([loop]), "a.comp", extension)
    hone("stats", "--target=a630", module, "-o", "before.txt")
    hone("stats", "--target=a630", "--unroll-hinted", module, "-o", "after.txt")
    text = hone("report", "before.txt", "after.txt").stdout
    assert "weighted_cycles helped:" in text
    assert "instructions HURT:" not in text


def test_statistics_without_the_weighted_columns_still_compare(hone, compile_glsl, tmp_path):
    hone("stats", "--target=a630", "--format=tsv", compile_glsl(SHADOWS), "-o", "new.tsv")
    rows = [line.split("\t") for line in (tmp_path / "new.tsv").read_text().splitlines()]
    first = rows[0].index("weighted_cycles")
    (tmp_path / "old.tsv").write_text("".join("\t".join(r[:first] + r[-1:]) + "\n" for r in rows))
    text = hone("report", "old.tsv", "new.tsv", "--fail-on-hurt").stdout
    assert "total cycles in shared programs" in text
