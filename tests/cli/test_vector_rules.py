"""Users' rules that mix lanes or ask about uses: each is proved, fires, and keeps the results."""

import re

import pytest

HEAD = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) flat in ivec4 n;
layout(location = 3) flat in uvec4 k;
layout(location = 4) in mat4 m;
layout(location = 0) out vec4 o;
layout(location = 1) out uvec4 p;
"""


@pytest.fixture
def firings(hone, compile_glsl, validate, tmp_path):
    """How often the rule is used on a shader, whose results are checked."""

    def run(rule, body):
        (tmp_path / "my.rules").write_text(f"mine: {rule}\n")
        original = compile_glsl(f"{HEAD}void main() {{ {body} }}", "a.frag")
        hone("opt", "--rules", "my.rules", original, "-o", "out.spv")
        validate(tmp_path / "out.spv")
        assert "1 same, 0 different" in hone("check", "--seeds=16", original, "out.spv").stdout
        printed = hone("stats", "--rule-counts", "--rules", "my.rules", original)
        found = re.search(r"^.*\bmine\b.*$", printed.stdout + printed.stderr, re.M)
        return int(re.search(r"\d+", found[0])[0]) if found else 0

    return run


# A rule, a shader with one place where it fires, and near misses.
CASES = {
    "scaled dot": (
        "(fdot (fmul.once a@32 (splat s)) b) => (fmul (fdot a b) s) needs transform",
        "o.x = dot(b, a * b.x); o.y = dot(a * b, b); precise float d = dot(a * b.y, a); o.z = d;",
    ),
    "splat by a shuffle": (
        "(fadd (splat x@32) (splat y)) => (splat (fadd x y))",
        "o = max(a.yyyy + vec4(b.z), a.yyyx + b.xxxx);",
    ),
    "scalar that stands for a vector": (
        "(fdot (fmul v@32 w) 1.0) => (fdot v w) needs transform",
        "o.x = dot(a * b.x, vec4(1)); o.y = dot(a * b, vec4(1, 1, 1, 2));",
    ),
    "sum of products": (
        "(fadd (fmul a.x b.x) (fmul a.y b.y)) => (fdot a.xy@32 b.xy) needs transform",
        "o.x = b.y * a.y + a.x * b.x; o.y = a.x * b.z + a.y * b.y;",
    ),
    "lane by a variable": (
        "(ixor (lane a@32 #i) (lane b i)) => (inot (lane (ixor (inot a) b) i))",
        "p.x = k.z ^ uint(n.z); p.y = k.x ^ uint(n.y);",
    ),
    "vector that is itself moved": (
        "(fsub v.xy@32 (splat v.x)) => (vec2 0.0 (fsub v.y v.x)) needs transform",
        "o.xy = a.xy - a.x; o.zw = b.xy - b.y;",
    ),
    "point": (
        "(fdot (shuffle v@32 1.0 xyzX) w) => (fadd (fdot v.xyz w.xyz) w.w) if (defined w)"
        " needs transform",
        "o.x = dot(vec4(a.xyz, 1), b); o.y = dot(vec4(a.xyz, 2), b); o.z = dot(vec4(a.xzy, 1), b);",
    ),
    "constants of two lengths": (
        "(fdot (fmul v@32 #a) #b) => (fdot v (fmul a b)) needs transform",
        "o.x = dot(a.xyz * vec3(1, 2, 3), vec3(5, 7, 11));",
    ),
    "signedness": (
        "(vec2 (ineg x@32) (ineg y)) => (ineg (vec2 x y))",
        "p.xy = uvec2(ivec2(-int(k.w), -n.x)) * k.xy;",
    ),
    "direction": (
        "(fnormalize (fneg v@32)) => (fneg (fnormalize v)) needs transform",
        "o = max(normalize(-a), normalize(b));",
    ),
    "any": (
        "(bany (inot c)) => (inot (ball c))",
        "o.x = any(not(bvec3(k.x > 5u, isnan(a.xy)))) ? 1 : 2;",
    ),
    "half of a pair": (
        "(lane (unpack_half_2x16 (ushr x 16)) 0) => (lane (unpack_half_2x16 x) 1)",
        "o.x = unpackHalf2x16(k.x >> 16).x; o.y = unpackHalf2x16(k.y >> 16).y;",
    ),
    "words": (
        "(pack_32_2x16 (swizzle (unpack_32_2x16 x) yx)) => (ior (ishl x 16) (ushr x 16))"
        " if (defined x)",
        "p.x = pack32(unpack16(k.x).yx); p.y = pack32(unpack16(k.y).xx);",
    ),
    "low bits": (
        "(imul x@32 257) => x if (only_low_bits 8)",
        "p.x = ((k.x * 257u + k.y) << 4) & 0xff0u; p.y = ((k.y * 257u) >> 1) & 0xffu;"
        " uint z = k.z * 257u; p.z = z & 15u; p.w = z;",
    ),
    "low bits in a loop": (
        "(imul x@32 257) => x if (only_low_bits 8)",
        "uint z = k.x; for (int i = 0; i < (n.x & 3); i++) { p.x += z; z *= 257u; p.y += z & 1u; }"
        " p.z = (k.y * 257u) & 255u;",
    ),
    "only as a float": (
        "(ixor (as_int x@32) int_min) => (as_int (fneg x)) if (only_as_float)",
        "o.x = uintBitsToFloat(floatBitsToUint(a.x) ^ 0x80000000u) * b.x;"
        " o.y = uintBitsToFloat(floatBitsToUint(a.y) ^ 0x80000000u);",
    ),
    "only compared": (
        "(fmul x@32 (fsign x)) => (fabs x) if (only_compared) needs nnan",
        "vec2 x = a.xy * sign(a.xy); o.x = x.x < b.x && x.y < b.y ? 1 : 2; o.y = a.z * sign(a.z);",
    ),
    "only tested for zero": (
        "(bitfield_reverse x) => x if (only_zero_tested)",
        "p.x = bitfieldReverse(k.x) != 0u ? 5u : 9u; p.y = bitfieldReverse(k.y) != 1u ? 5u : 9u;",
    ),
    "only a condition": (
        "(ult x@32 8) => (ieq (ushr x 3) 0) if (only_as_condition)",
        "p.x = k.x < 8u ? k.y : k.z; p.y = (k.y < 8u) == (a.x < b.x) ? k.x : k.w;",
    ),
    "one use": (
        "(imul x@32 5) => (isub (imul x 6) x) if (only_one_use) (defined x) (not (used_once x))",
        "p.x = k.x * 5u ^ k.x; uint y = k.y * 5u; p.y = y ^ k.y; p.z = y; p.w = k.w * 5u;",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_rule_is_proved_and_fires_once(hone, firings, name):
    assert firings(*CASES[name]) == 1
    hone("prove", "--timeout=600", "my.rules")


def test_a_column_is_no_move_of_lanes(firings):
    rule = "(vec4 x y z w) => (shuffle (vec2 x y) (vec2 z w) xyXY)"
    assert firings(rule, "o = (m * m)[1];") == 0


def test_a_scalar_in_several_lanes_is_matched_once(firings):
    pattern, value = "s@32", "b.x"
    for _ in range(7):
        pattern = f"(flength (shuffle v {pattern} yXXX))"
        value = f"length(vec4(a.y, vec3({value})))"
    rule = f"{pattern} => (fsqrt (fadd (fmul 1093.0 (fmul v.y v.y)) (fmul 2187.0 (fmul s s))))"
    assert firings(f"{rule} needs transform", f"o.x = {value};") == 1


DECORATED = """
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpDecorate %in Location 0
OpDecorate %in Flat
OpDecorate %out Location 0
OpDecorate {decoration}
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%uvec2 = OpTypeVector %uint 2
%to_in = OpTypePointer Input %uint
%to_out = OpTypePointer Output %uint
%in = OpVariable %to_in Input
%out = OpVariable %to_out Output
%zero = OpConstant %uint 0
%five = OpConstant %uint 5
%sixteen = OpConstant %uint 16
%pair = OpConstantComposite %uvec2 %zero %five
%main = OpFunction %void None %signature
%entry = OpLabel
%x = OpLoad %uint %in
{body}
OpStore %out %result
OpReturn
OpFunctionEnd
"""


@pytest.fixture
def rewrite(hone, assemble, validate, disassemble, tmp_path):
    """Gives the checked assembly."""

    def run(rule, decoration, body):
        (tmp_path / "my.rules").write_text(f"mine: {rule}")
        original = assemble(DECORATED.format(decoration=decoration, body=body))
        hone("opt", "--rules", "my.rules", original, "-o", "out.spv")
        validate(tmp_path / "out.spv")
        assert "1 same, 0 different" in hone("check", original, "out.spv").stdout
        return disassemble(tmp_path / "out.spv")

    return run


@pytest.mark.parametrize(("relaxed", "stays"), [("%result", False), ("%is_zero", True)])
def test_a_relaxed_test_for_zero_may_see_only_the_low_half(rewrite, relaxed, stays):
    body = """%count = OpBitCount %uint %x
        %is_zero = OpIEqual %bool %count %zero
        %result = OpSelect %uint %is_zero %five %zero"""
    text = rewrite("(bit_count x) => x if (only_zero_tested)", f"{relaxed} RelaxedPrecision", body)
    assert ("OpBitCount" in text) == stays


@pytest.mark.parametrize(("relaxed", "stays"), [("%zero", False), ("%result", True)])
def test_a_relaxed_shift_may_take_high_bits_from_bit_15(rewrite, relaxed, stays):
    body = """%low = OpBitFieldInsert %uint %x %five %zero %sixteen
        %result = OpShiftRightLogical %uint %low %sixteen"""
    rule = "(bitfield_insert x y 0 16) => x if (ieq (iand (used_bits) 0xffff) 0)"
    assert ("OpBitFieldInsert" in rewrite(rule, f"{relaxed} RelaxedPrecision", body)) == stays


def test_a_lane_of_a_decorated_constant_is_not_its_first(rewrite):
    body = """%xs = OpCompositeConstruct %uvec2 %x %x
        %moved = OpVectorShuffle %uvec2 %xs %pair 3 0
        %squares = OpIMul %uvec2 %moved %moved
        %first = OpCompositeExtract %uint %squares 0
        %second = OpCompositeExtract %uint %squares 1
        %result = OpBitwiseXor %uint %first %second"""
    rule = "(imul (vec2 #c x@32) (vec2 c x)) => (vec2 (imul c c) (imul x x))"
    rewrite(rule, "%pair Uniform", body)


def test_moves_that_undo_each_other_are_stopped(hone, compile_glsl, tmp_path):
    (tmp_path / "my.rules").write_text("flip: (fdot a b) => (fdot (fneg a) (fneg b))")
    shader = compile_glsl(f"{HEAD}void main() {{ o.x = dot(a, b); }}", "a.frag")
    stderr = hone("opt", "--rules", "my.rules", shader, "-o", "out.spv", status=1).stderr
    assert "rewrite forever: flip" in stderr


def test_a_counterexample_names_the_lanes(hone, tmp_path):
    (tmp_path / "my.rules").write_text("turn: (ineg v.xy@8) => (ineg v.yx)")
    report = hone("prove", "my.rules", status=1).stdout
    x, y = (int(re.search(rf"v\.{lane} = (-?\d+)", report)[1]) for lane in "xy")
    before, after = (
        re.findall(r"(?:gives|,) (-?\d+)", line) for line in report.splitlines()[-3:-1]
    )
    assert x != y and before == after[::-1]
    assert [(int(value) + given) % 256 for value, given in zip(before, (x, y), strict=True)] == [
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("(fdot (fmul a s) b) => (fmul (fdot a b) s)", "this is a vector, but must be a scalar"),
        ("(fdot a (fdot a b)) => 0.0", "(splat x) makes one of a scalar"),
        ("(fcross a.xy b) => b", "this is a vector of 2 lanes, but must be a vector of 3"),
        ("(fneg s) => (fdot (splat s) 1.0)", "nothing decides how many lanes"),
        ("(fneg v.xq) => 0.0", "a swizzle is 1 to 4 of the letters xyzw"),
        ("(fneg v.) => 0.0", "a swizzle is 1 to 4 of the letters xyzw"),
        ("(swizzle v xyzwx) => v", "a swizzle is 1 to 4 of the letters xyzw"),
        ("(shuffle a b xy) => a", "some of each"),
        ("(lane v 4) => 0", "a lane is 0, 1, 2, 3 or a constant such as #i"),
        ("(lane v i) => 0", "a lane is 0, 1, 2, 3 or a constant such as #i"),
        ("(fmul x #c) => x if (feq (fdot c c) 1.0)", "a condition works lane by lane"),
        (
            "(pack_half_2x16 v@64) => 0",
            "this is a number of another width, but must be a 32-bit float",
        ),
        ("(fneg x) => x if (only_low_bits 8)", "this is a float, but must be an integer"),
        ("(iadd x (used_bits)) => x", "a pattern cannot match it"),
        ("(imul24 x y) => x if (only_one_use)", "only_one_use is not known in the lowered form"),
    ],
)
def test_errors(hone, tmp_path, rule, complaint):
    (tmp_path / "my.rules").write_text(f"mine: {rule}")
    stderr = hone("prove", "my.rules", status=1).stderr
    assert re.search(r"my\.rules:1:\d+: ", stderr) and complaint in stderr
