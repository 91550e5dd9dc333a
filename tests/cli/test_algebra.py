"""Constant folding, rules and booleanness, as `hone opt` applies them."""

import random
import re

import pytest

HEAD = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) buffer Dst { uvec4 dst[]; };
layout(push_constant) uniform Push { float scale; };
"""


@pytest.fixture
def optimize(hone, compile_glsl, validate, disassemble, tmp_path):
    """Optimizes the body of a shader, checks the result by running it, and gives its assembly."""

    def run(body, *flags, head="", rules=None):
        source = f"""{HEAD}{head}
        void main() {{
            uint id = gl_LocalInvocationIndex;
            uvec4 v = src[id];
            vec4 f = vec4(ivec4(v) >> 20) * scale;
            {body}
        }}"""
        original = compile_glsl(source, "a.comp")
        if rules:
            (tmp_path / "my.rules").write_text(rules)
            flags += ("--rules", "my.rules")
        hone("opt", *flags, original, "-o", "out.spv")
        validate(tmp_path / "out.spv")
        exactness = [flag for flag in flags if flag == "--float=exact"]
        verdict = hone("check", *exactness, original, "out.spv").stdout
        assert verdict.endswith("1 same, 0 different, 0 skipped\n")
        return disassemble(tmp_path / "out.spv")

    return run


def count(pattern, assembly):
    return len(re.findall(pattern, assembly))


def store_floats(*expressions):
    return "".join(f"dst[{i}] = floatBitsToUint(vec4({e}));" for i, e in enumerate(expressions))


ARITHMETIC = r"Op(ExtInst |F[A-Z]|Dot|Matrix|VectorTimes|Outer|Transpose|Bitcast|\w+Extended|IAddC)"


def test_folds_products_and_geometry(optimize):
    values = """vec3 a = vec3(1, -2, 0.5), b = vec3(0.6, 0, -0.8);
                mat3 m = mat3(2, 1, 0, -1, 3, 2, 0.5, 0, 1); mat2x3 n = mat2x3(1, 2, 3, 4, 5, 7);
                mat4 big = mat4(1, 2, 0, 1, 0, 1, 3, 0, 2, 0, 1, 4, 1, 1, 0, 2);"""
    results = store_floats(
        "m * a, dot(a, b)",
        "a * n, length(a), distance(a, b)",
        "(m * n)[1], determinant(m)",
        "outerProduct(a, b.xz)[1], determinant(big)",
        "transpose(n)[2], (n * 2.0)[1].xy",
        "inverse(m)[1], 0",
        "inverse(big)[2]",
        "cross(a, b), 0",
        "normalize(a), 0",
        "reflect(a, b), 0",
        "refract(normalize(a), b, 0.7), 0",
        "refract(normalize(a), b, 3.0), 0",
        "faceforward(a, b, a), 0",
    )
    assert not count(ARITHMETIC, optimize(values + results))


def test_folds_packing_and_wide_arithmetic(optimize):
    body = """vec4 a = vec4(0.25, -0.75, 2, 0.15); uint u = 0x80c1407fu, carry;
              int s = -77777, hi, lo;
              uint64_t wide = 0x123456789abcdeful; uvec4 r;
              dst[8] = uvec4(packUnorm4x8(a), packSnorm4x8(a),
                             packUnorm2x16(a.xy), packSnorm2x16(a.yz));
              dst[9] = uvec4(packHalf2x16(a.xy), unpack32(wide), uaddCarry(u, u, carry));
              imulExtended(s, int(u), hi, lo); umulExtended(u, u, r.x, r.y);
              dst[10] = uvec4(hi, lo, r.xy);
              dst[11] = uvec4(carry, usubBorrow(1u, u, r.z), r.z, 0);"""
    results = store_floats(
        "unpackUnorm4x8(u)",
        "unpackSnorm4x8(u)",
        "unpackUnorm2x16(u), unpackSnorm2x16(u)",
        "unpackHalf2x16(u & 0xbfffffffu | 0x04000000u), 0, 0",
    )
    assert not count(ARITHMETIC, optimize(body + results))


def test_leaves_what_a_gpu_may_round_differently_when_exact(optimize):
    body = "float a = 0.7, b = 3.0;" + store_floats("sin(a), a / b, a + b, b / 4.0")
    assert not count(ARITHMETIC, optimize(body))
    assert re.findall(r"Sin|OpF[A-Z]\w+", optimize(body, "--float=exact")) == ["Sin", "OpFDiv"]


def test_folds_what_feeds_a_test_for_nan(optimize):
    assert "Log" not in optimize("float a = 10.0; dst[id].x = uint(isnan(f.x * log(a)));").split()


def test_rules_stay_out_of_other_float_modes(optimize):
    body = "dst[id].x = floatBitsToUint(uintBitsToFloat(v.x & 0xbfffffffu) * 1.0);"
    flush = """spirv_execution_mode(extensions = ["SPV_KHR_float_controls"],
                                    capabilities = [4465], 4460, 32);"""
    assert "OpFMul" not in optimize(body)
    assert "OpFMul" in optimize(body, head=flush)


def test_inexact_rules_need_permission(optimize):
    body = "float r = f.x * 3.0 * 5.0; dst[id].x = floatBitsToUint(r);"
    assert count("OpFMul", optimize(body)) < count("OpFMul", optimize(body, "--float=exact"))
    assert "%float_15" not in optimize("precise " + body)


def test_a_constant_that_rounds_is_not_cancelled(optimize):
    body = "dst[id].x = floatBitsToUint(f.x + 12582912.0 - 12582912.0);"
    assert "OpFSub" in optimize(body)


def test_the_i2b_rules_together(optimize):
    body = "if (bool(-int(v.x < v.y))) dst[id] = v;"
    gone = "OpSNegate|OpINotEqual|OpSelect "
    assert not count(gone, optimize(body, "--disable=booleanness"))
    assert count(gone, optimize(body, "--disable=booleanness,i2b_ineg")) == 3
    assert count(gone, optimize(body, "--disable=booleanness,i2b_b2i")) == 2


def test_extract_byte_needs_its_option(optimize):
    body = """dst[id] = uvec4(v.x >> 24, v.y >> 8 & 255u,
                              (v.z & 0xff0000u) >> 16, int(v.w) >> 16 & 255);
              dst[id + 16] = (v >> 24) + (v.wzyx >> 4 & 255u);"""
    assert count("OpBitFieldUExtract", optimize(body, "--option=has_extract_byte")) == 5
    assert "OpBitFieldUExtract" not in optimize(body)
    flags = ("--option=has_extract_byte", "--disable=extract_byte")
    assert "OpBitFieldUExtract" not in optimize(body, *flags)


def test_casts_between_signednesses_go(optimize):
    assert "OpBitcast" not in optimize("dst[int(id)].x = uint(int(v.x) * 3 - int(v.y));")


def test_relaxed_integers_keep_their_meaning_at_16_bits(optimize):
    body = """mediump int a = int(v.x) % 999, b = a - 300, c = a >> 10 >> 10;
              dst[id].xy = uvec2(b, c);"""
    assembly = optimize(body)
    assert "OpISub %int" in assembly
    for shift in re.findall(r"(%\w+) = OpShiftRightArithmetic .* %int_20", assembly):
        assert f"OpDecorate {shift} RelaxedPrecision" not in assembly
    assert "%int_20" in assembly


def test_booleans_through_loops_and_mixed_registers(optimize):
    body = """vec4 r = vec4(f.x, uintBitsToFloat(v.x < v.y ? ~0u : 0u), f.y, 0);
              for (uint i = 0u; i < (v.z & 7u); i++) {
                  r.y = uintBitsToFloat(~floatBitsToUint(r.y) | (v.w > i ? 0u : ~0u));
                  r.xz += r.zx;
              }
              if (floatBitsToUint(r.y) != 0u) dst[id] = floatBitsToUint(r.xzxz);"""
    assert not count("OpINotEqual|OpBitwiseOr|OpNot ", optimize(body))
    assert count("OpINotEqual", optimize(body, "--disable=booleanness")) == 1


@pytest.mark.parametrize("seed", range(4))
def test_random_integer_logic_keeps_its_value(optimize, seed):
    """Masks, bits and near misses, mixed through every operation that booleanness follows."""
    draw = random.Random(seed)
    lines = ["ivec2 r[6]; for (int i = 0; i < 6; i++) r[i] = ivec2(0);"]
    forms = ["{a} & {b}", "{a} | {b}", "{a} ^ {b}", "~{a}", "-{a}", "{a} * {b}", "{a}.yx"]
    forms += ["ivec2({a}.x, {b}.y)", "ivec2(notEqual({a}, {b}))", "{a} & ivec2(v.zw)", "{a} + 1"]
    forms += [
        "-ivec2(lessThan(v.xy & {n}u, v.yz & {n}u))",
        "ivec2(equal(v.zw & {n}u, uvec2(0)))",
    ] * 3
    for i in range(48):
        a, b, target = (f"r[{draw.randrange(6)}]" for _ in range(3))
        line = f"{target} = {draw.choice(forms).format(a=a, b=b, n=draw.randrange(1, 16))};"
        guard = draw.choice(["", "", f"if ({a}.x != 0) ", "for (uint i = v.x & 3u; i > 0u; i--) "])
        lines.append(f"{guard}{line} dst[id * 48u + {i}u].xy = uvec2({target});")
    optimize("".join(lines))


def test_a_users_rule_comes_first_and_can_be_disabled(optimize):
    body = "dst[id] = v * 8u;"
    rule = "imul_pow2: (imul x #c) => (shl x (log2 c)) if (pow2 c)"
    assert "OpShiftLeftLogical" in optimize(body, rules=rule)
    assert "OpIMul" in optimize(body, "--disable=imul_pow2", rules=rule)
    assert "OpIMul" in optimize(body, "--bisect=0", rules=rule)


def test_defined_holds_only_of_values_from_outside(optimize):
    rule = "square: (fpow x 2.0) => (fmul x x) if (defined x) needs transform"
    body = "dst[id].xy = floatBitsToUint(vec2(pow(abs(scale), 2.0), pow(u, 2.0)));"
    assert count(" Pow ", optimize(body, head="shared float u;", rules=rule)) == 1


@pytest.mark.parametrize(
    ("rules", "names"),
    [
        ("flip: (imul x y) => (imul y x)", {"flip"}),
        ("grow: (imul x y) => (imul (imul x 1) y)", {"grow"}),
        (
            "there: (imul x 8) => (ishl x 3)\na: (ixor x 5) => x\nback: (ishl x 3) => (imul x 8)",
            {"there", "back"},
        ),
        ("undo: (isub x y) => (iadd x (ineg y))", {"undo", "iadd_ineg"}),
    ],
)
def test_rules_that_never_end_are_named(hone, compile_glsl, tmp_path, rules, names):
    source = HEAD + "void main() { dst[0] = src[0] * 8u - src[1] * src[2]; }"
    (tmp_path / "loop.rules").write_text(rules)
    module = compile_glsl(source, "a.comp")
    message = hone("opt", "--rules", "loop.rules", module, "-o", "out.spv", status=1).stderr
    assert set(message.split("would rewrite forever: ")[1].strip().split(", ")) == names
    assert not (tmp_path / "out.spv").exists()


def test_a_rule_that_walks_down_a_long_chain_is_no_loop(optimize):
    body = "uint s = v.x;" + "".join(f"s ^= src[{i}].y;" for i in range(60)) + "dst[id].x = ~s;"
    assert "OpNot" in optimize(body, rules="sink: (inot (ixor x y)) => (ixor (inot x) y)")


LANES = ["", "2", "3", "4"]


def at_each_length(scalar, vector, statement):
    """Repeats a statement that declares r for a scalar and each vector, and stores r. In it, TYPE
    and BOOL are the types of that length, and LANES is a swizzle."""
    body = ""
    for at, lanes in enumerate(LANES):
        length = int(lanes or 1)
        part = "xyzw"[:length]
        body += (
            f"{{ {statement} dst[id * 4u + {at}u].{part} = RESULT(r); }}".replace(
                "RESULT", f"uvec{lanes}" if lanes else "uint"
            )
            .replace("BOOL", f"bvec{lanes}" if lanes else "bool")
            .replace("TYPE", vector + lanes if lanes else scalar)
            .replace("LANES", part)
        )
    return body


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize(
    ("rule", "value", "gone"),
    [
        ("i2b_ineg", "-TYPE(v.LANES)", "OpSNegate"),
        ("i2b_iabs", "abs(TYPE(ivec4(v).LANES))", "SAbs"),
        ("i2b_b2i", "TYPE(BOOL(f.LANES))", "OpINotEqual"),
    ],
)
def test_i2b_rules_at_every_width(optimize, bits, rule, value, gone):
    body = at_each_length(f"int{bits}_t", f"i{bits}vec", f"TYPE x = {value}; BOOL r = BOOL(x);")
    assert count(gone, optimize(body, "--disable=booleanness")) == 0
    assert count(gone, optimize(body, f"--disable=booleanness,known-bits,{rule}")) == len(LANES)


@pytest.mark.parametrize("bits", [16, 32, 64])
@pytest.mark.parametrize("sign", ["int", "uint"])
def test_truncation_goes_at_every_width(optimize, bits, sign):
    body = ""
    for result_bits in (8, 16, 32, 64):
        result = at_each_length(
            f"{sign}{result_bits}_t", f"{sign[0]}{result_bits}vec", "TYPE r = TYPE(x.LANES);"
        )
        body += (
            f"{{ f{bits}vec4 x = f{bits}vec4(v & 255u) * f{bits}vec4(0.25); {result} id += 16u; }}"
        )
    body = re.sub(r"(x\.\w+)", r"trunc(\1)", body)
    assert count("Trunc", optimize(body)) == 0
    assert count("Trunc", optimize(body, f"--disable=f2{sign[0]}_ftrunc")) > 0


@pytest.mark.parametrize(
    "value",
    [
        "x >> 24",
        "x >> 8 & 255u",
        "(x & 0xff0000u) >> 16",
        "x >> 24 & 255u",
        "(x & 0xff000000u) >> 24",
    ],
)
def test_extract_byte_at_every_length(optimize, value):
    body = at_each_length("uint", "uvec", f"TYPE x = src[id + 1u].LANES, r = {value};")
    assembly = optimize(body, "--option=has_extract_byte")
    assert count("OpBitFieldUExtract", assembly) == len(LANES)
    assert count("OpShift|OpBitwiseAnd", assembly) == 0


@pytest.mark.parametrize("bits", [8, 16, 32, 64])
@pytest.mark.parametrize("logic", ["~-a & -b | -c ^ -a", "a & b | c ^ a", "~a ^ b"])
def test_booleanness_at_every_width(optimize, bits, logic):
    statement = f"""TYPE a = TYPE(BOOL(f.LANES)), b = TYPE(BOOL(f.wzyx.LANES)),
                         c = TYPE(BOOL(f.yzwx.LANES));
                    BOOL r = BOOL({logic});"""
    assembly = optimize(at_each_length(f"int{bits}_t", f"i{bits}vec", statement))
    assert count("OpINotEqual|OpBitwise|OpNot ", assembly) == 0
