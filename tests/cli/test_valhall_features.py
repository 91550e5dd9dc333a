"""Optional features of PanVK's: float controls and quad control."""

import json
import re

import pytest

TARGET = "--target=g610"
SAME = "1 same, 0 different, 0 skipped\n"
PRESERVE, FLUSH, TO_ZERO = (4464, 4459), (4465, 4460), (4468, 4463)  # capability and mode
START = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
"""

# What each operand's bits are. `tiny` and `speck` are denormal; `small` and `slight` just not.
WORDS = {
    "one": 0x3F800000, "step": 0x33C00000, "third": 0x3EAAAAAB, "huge": 0x7F000000,
    "tiny": 0x00000005, "small": 0x00800000, "odd": 16777219, "above": 0x3F801FFF,
    "hone": 0x3C00, "hstep": 0x1200, "speck": 0x0005, "slight": 0x0400,
}  # fmt: skip

# Each expression, and its bits: with no mode, and with the mode.
CASES = {
    (TO_ZERO, 32): [
        ("one + step", 0x3F800001, 0x3F800000),
        ("one - small", 0x3F800000, 0x3F7FFFFF),
        ("one + 8.94069672e-8", 0x3F800001, 0x3F800000),
        ("third * 7.0", 0x40155556, 0x40155555),
        ("huge * 4.0", 0x7F800000, 0x7F7FFFFF),
        ("float(odd)", 0x4B800002, 0x4B800001),
        ("float(-int(odd))", 0xCB800002, 0xCB800001),
        ("float(uint64_t(odd) << 20)", 0x55800002, 0x55800001),
        ("uintBitsToFloat(0xffffffffu / odd)", 255, 255),
    ],
    (TO_ZERO, 16): [
        ("hone + hstep", 0x3C01, 0x3C00),
        ("float16_t(above)", 0x3C01, 0x3C00),
        ("float16_t(above * one)", 0x3C01, 0x3C00),
        ("float16_t(odd & 3u | 2048u)", 0x6802, 0x6801),
        ("float16_t(uint64_t(odd & 3u | 2048u))", 0x6802, 0x6801),
    ],
    (FLUSH, 32): [
        ("small * 0.5", 0x00400000, 0),
        ("tiny + small", 0x00800005, 0x00800000),
        ("-tiny", 0x80000005, 0x80000000),
        ("-(-tiny)", 5, 0),
        ("abs(tiny)", 5, 0),
        ("max(tiny, -1.0)", 5, 0),
        ("ceil(tiny)", 0x3F800000, 0),
    ],
    (FLUSH, 16): [
        ("slight * float16_t(0.5)", 0x0200, 0),
        ("speck + slight", 0x0405, 0x0400),
        ("-speck", 0x8005, 0x8000),
        ("float16_t(one * 1e-6)", 0x0011, 0),
        ("float16_t(float(speck) * 1024.0)", 0x0D00, 0),
    ],
    (PRESERVE, 32): [
        ("small * 0.5", 0x00400000, 0x00400000),
        ("tiny + tiny", 10, 10),
        ("clamp(tiny, 0.0, 1.0)", 5, 5),
        ("sign(tiny)", 0x3F800000, 0x3F800000),
    ],
}


def in_modes(*modes):
    return START + "".join(
        f"spirv_execution_mode(capabilities = [{capability}], {mode}, {width});\n"
        for (capability, mode), width in modes
    )


def computing(start, width, expressions, are_constant):
    body = ""
    for i, (name, bits) in enumerate(WORDS.items()):
        word = f"{bits}u" if are_constant else f"words[{i}]"
        body += f"uint {name}_bits = {word};"
        if name == "odd":
            body += "uint odd = odd_bits;"
        elif i < 8:
            body += f"float {name} = uintBitsToFloat({name}_bits);"
        else:
            body += f"float16_t {name} = uint16BitsToFloat16(uint16_t({name}_bits));"
    bits_of = "floatBitsToUint" if width == 32 else "float16BitsToUint16"
    body += "".join(f"results[{i}] = uint({bits_of}({e}));" for i, e in enumerate(expressions))
    return f"""{start} layout(binding = 0) buffer A {{ uint words[]; }};
        layout(binding = 1) buffer B {{ uint results[]; }}; void main() {{ {body} }}"""


@pytest.fixture
def build(compile_glsl):
    return lambda source, name="a.comp": compile_glsl(source, name, "--target-env", "vulkan1.2")


def manifest_of(hone, tmp_path, module):
    hone("compile", TARGET, module, "-o", "a.bin")
    return json.loads((tmp_path / "a.bin.json").read_text())


@pytest.mark.parametrize("are_constant", [False, True])
@pytest.mark.parametrize("mode", CASES, ids=str)
def test_results_obey_the_mode(hone, build, tmp_path, mode, are_constant):
    expressions, plain, in_mode = zip(*CASES[mode], strict=True)
    (tmp_path / "in.json").write_text(json.dumps({"words": list(WORDS.values())}))
    for start, expected in (START, plain), (in_modes(mode), in_mode):
        module = build(computing(start, mode[1], expressions, are_constant))
        for target in [], [TARGET]:
            printed = hone("run", *target, "--inputs=in.json", "--json", "--raw", module).stdout
            words = json.loads(printed)["outputs"].values()
            assert tuple(int(word, 16) for word in words) == expected


@pytest.mark.parametrize("mode", CASES, ids=str)
def test_functions_agree_in_the_mode(hone, build, mode):
    module = build(
        f"""{in_modes(mode)} layout(local_size_x = 8) in;
        layout(binding = 0) buffer B {{ vec4 v[8]; uvec2 u[8]; f16vec4 h[8]; }};
        void main() {{
            uint i = gl_LocalInvocationIndex;
            vec4 x = v[i];
            precise float sum = x.x * x.y + x.z;
            v[i] = vec4(sum, sin(x.x) + exp2(x.y), dot(x, x), atan(x.w) / x.z);
            u[i] = uvec2(u[i].x / u[i].y, packHalf2x16(x.xy));
            h[i] = h[i] * h[i].yxwz + f16vec4(x);
        }}"""
    )
    for flags in [], ["-O0"], ["--float=exact"]:
        assert hone("check", TARGET, "--seeds=16", *flags, module).stdout.endswith(SAME)


def test_the_manifest_asks_the_driver_to_flush(hone, build, tmp_path):
    def flags(*modes):
        manifest = manifest_of(hone, tmp_path, build(in_modes(*modes) + "void main() {}"))
        return manifest.get("flushes_singles", False), manifest.get("flushes_halves", False)

    assert flags((PRESERVE, 32)) == (False, False)
    assert flags((FLUSH, 32)) == (True, False)
    assert flags((FLUSH, 16)) == (True, True)
    module = build(in_modes((FLUSH, 16), (PRESERVE, 32)) + "void main() {}")
    assert "DenormPreserve" in hone("stats", TARGET, module, status=1).stderr


QUADS = """#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_quad_control : require
#extension GL_EXT_demote_to_helper_invocation : require
"""


@pytest.mark.parametrize("target", [[], [TARGET]], ids=str)
def test_votes_stay_within_a_quad(hone, build, target):
    module = build(
        f"""{QUADS} layout(local_size_x = 24) in; layout(binding = 0) buffer B {{ uint votes[]; }};
        void main() {{
            uint i = gl_LocalInvocationIndex, vote = uint(subgroupQuadAny(i % 9u == 5u));
            if (i != 9u)
                vote += 2u * uint(subgroupQuadAll(i % 9u != 0u));
            votes[i] = vote;
        }}"""
    )
    printed = hone("run", *target, "--groups=1x1x1", "--json", "--raw", module).stdout
    votes = "".join(word[-1] for word in json.loads(printed)["outputs"].values())
    assert votes == "0000 3333 2022 3333 0000 3333".replace(" ", "")


def test_derivatives_in_a_branch_that_whole_quads_take(hone, build, tmp_path):
    module = build(
        f"""{QUADS} layout(quad_derivatives) in; layout(binding = 0) uniform sampler2D t;
        layout(location = 0) in vec4 v; layout(location = 0) out vec4 o;
        void main() {{
            o = v;
            if (v.w < 0.0)
                demote;
            if (subgroupQuadAny(v.x > 0.5))
                o = texture(t, v.xy) + dFdxFine(v.z);
            o.w = float(subgroupQuadAll(fract(gl_FragCoord.x * 0.125) < v.y));
        }}""",
        "a.frag",
    )
    printed = hone("check", TARGET, "-v", module).stdout
    assert printed.endswith(SAME)
    assert re.search(r"(\d+) of \1 blocks", printed)
    assert "QuadDerivativesKHR" in hone("stats", "--target=a750", module, status=1).stderr
    module = build(f"{QUADS} layout(full_quads) in; void main() {{}}", "b.frag")
    assert manifest_of(hone, tmp_path, module)["needs_quads"]
