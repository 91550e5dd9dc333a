"""Regrouping floats: what gets cheaper, and the groupings that must stay."""

import random
import re

import pytest
from conftest import tool

HEAD = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_spirv_intrinsics : require
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) in vec4 c;
layout(location = 3) in vec4 s;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform U { mat4 m, n; vec4 v; float k; int i; } u;
"""
# Twelve products, which are six once the scalars are gathered.
SCALED = "a * s.x * s.y * s.z"


@pytest.fixture
def regroup(hone, compile_glsl, validate, disassemble, tmp_path):
    """Gives the checked assembly with the pass, and without it."""

    def run(body, *flags, head="", stage="frag"):
        original = compile_glsl(f"{HEAD}{head}\nvoid main() {{ {body} }}", f"a.{stage}")
        hone("opt", *flags, original, "-o", "out.spv")
        hone("opt", *flags, "--disable=regroup", original, "-o", "plain.spv")
        validate(tmp_path / "out.spv")
        assert "1 same, 0 different" in hone("check", original, "out.spv").stdout
        return disassemble(tmp_path / "out.spv"), disassemble(tmp_path / "plain.spv")

    return run


def arithmetic(assembly):
    """The float operations in order, each with its lanes."""
    found = re.findall(r"= Op(\w+) %(?:v(\d))?float(?: %\w+ ([A-Z]\w+))?", assembly)
    names = [(extended or op) + lanes for op, lanes, extended in found]
    return " ".join(
        name for name in names if not re.match("Type|Load|Co|VectorShuffle|Undef", name)
    )


@pytest.mark.parametrize(
    ("value", "operations"),
    [
        (SCALED, "FMul FMul VectorTimesScalar4"),
        ("a * 3.0 * b * 5.0", "FMul4 VectorTimesScalar4"),
        ("a * u.v * u.k", "VectorTimesScalar4 FMul4"),
        ("a / s.x * s.y", "FDiv VectorTimesScalar4"),
        ("a * s.x + a * s.y", "FAdd VectorTimesScalar4"),
        ("a * b * s - c * c * s", "FMul4 FMul4 FSub4 FMul4"),
        ("(a * 3.0 + b * 5.0) * 7.0", "VectorTimesScalar4 VectorTimesScalar4 FAdd4"),
        ("(a - 0.25) * 2.0", "VectorTimesScalar4 FAdd4"),
        ("a + a * s.x + a * s.y", "FAdd FAdd VectorTimesScalar4"),
        ("vec4(dot(a * s.x, b))", "Dot FMul"),
        ("vec4(dot(a, vec4(1, 2, 3, 4)) * 3.0)", "Dot"),
        ("vec4(dot(normalize(a), b))", "Dot InverseSqrt Dot FMul"),
        ("normalize(u.m * normalize(a))", "MatrixTimesVector4 Normalize4"),
        ("u.m * mat4(a, b, c, s) * u.v", "MatrixTimesVector4 MatrixTimesVector4"),
        ("u.v * (mat4(a, b, c, s) * u.m)", "VectorTimesMatrix4 VectorTimesMatrix4"),
    ],
)
def test_finds_the_cheaper_form(regroup, value, operations):
    new, old = regroup(f"o = {value};")
    assert new != old
    assert arithmetic(new) == operations


def test_a_sum_becomes_a_chain_of_multiply_adds(regroup):
    new, _ = regroup("o = a * b + c * s + u.v;")
    products = re.findall(r"(%\w+) = OpFMul", new)
    sums = re.findall(r"OpFAdd %\w+ (%\w+) (%\w+)", new)
    assert [sum(term in products for term in terms) for terms in sums] == [1, 1]


@pytest.mark.parametrize(
    "value",
    [
        "vec4(reflect(s.x * 3.0 * s.y * 5.0, s.z))",
        "(mat4x2(a, b) * mat3x4(a, b, c) * s.xyz).xyxy",
        "(s.xy * (mat4x2(a, b) * mat3x4(a, b, c))).xyzz",
    ],
)
def test_operands_of_other_shapes(regroup, value):
    new, old = regroup(f"o = {value};")
    assert new != old


def test_users_share_out_a_scale_only_if_all_can(regroup):
    body = "vec4 n = normalize(a); o = vec4(dot(n, b), dot(n, c), 0, 0)"
    assert "Normalize" not in regroup(f"{body};")[0]
    new, old = regroup(f"{body} + n;")
    assert new == old


def test_a_scale_leaves_a_square(regroup):
    new, _ = regroup("vec4 x = a * 3.0; o = vec4(dot(x * x, vec4(1, 2, 3, 4)));")
    assert arithmetic(new) == "FMul4 Dot"


def test_what_a_loop_does_not_change_is_gathered(regroup):
    loop = "for (int i = 0; i < (u.i & 3); i++) o = sin(x * o * y);"
    new, _ = regroup(f"vec4 x = a, y = b; o = c; {loop}")
    x, y = (re.search(rf"(%\w+) = OpLoad %v4float %{name}$", new, re.M)[1] for name in "ab")
    assert f"OpFMul %v4float {x} {y}\n" in new


HASH = """float hash(vec4 p) { p = fract(p * 0.1031); p += dot(p, p.wzxy + 33.33);
          p = sin(p) * cos(p.yzwx) + exp(p.zwxy); return fract((p.x + p.y) * (p.z + p.w)); }"""
HEAVY = "x = sin(x) * cos(x.yzwx) + exp(x.zwxy) * tan(x.wxyz) + log(abs(x)) * sqrt(abs(x.yxwz));"
SCALES = f"vec4 f(vec4 x) {{ {HEAVY} return x * s.x * s.y; }}"
TAPS = " + ".join(f"hash({v})" for v in ("a", "b", "c", "s", "u.v"))

KEPT = {
    "precise": (f"precise vec4 x = {SCALED}; o = x;", ""),
    "test for NaN": (f"o = vec4(isnan({SCALED}));", ""),
    "precise of a call": ("precise vec4 x = f(a) + f(b) + f(c); o = x;", SCALES),
    "test for NaN of a call": ("o = vec4(isnan(f(a) + f(b) + f(c)));", SCALES),
    "rounding in a callee": (
        "o = max(max(f(a) - u.v, f(b) - u.v), f(c) - u.v);",
        f"vec4 f(vec4 x) {{ {HEAVY} return x * b + c * s + u.v; }}",
    ),
    "split by an Fma": (
        "vec4 t = fma(a, vec4(4096), a), h = t - (t - a); o = h * s.x + h * s.y;",
        "",
    ),
    "split by a mask": (
        "vec4 h = uintBitsToFloat(floatBitsToUint(a) & 0xfffff000u), l = a - h;"
        " o = h * s.x + h * s.y + l * s.x;",
        "",
    ),
    "scaling by the largest lane": ("vec4 v = a * (1.0 / max(a.x, a.y)); o = vec4(dot(v, v));", ""),
    "float controls": (
        f"o = {SCALED};",
        'spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4467],'
        " 4462, 32);",
    ),
    "difference ahead of a product": ("o = (a - 100.1) * 0.3;", ""),
    "difference of exact products": ("o = (a * 2.0 - u.v) * u.k;", ""),
    "difference within a sum": ("o = a - u.v + u.m[0];", ""),
    "rounding by a constant": ("o = a * b + c * s + 12582912.0 - 12582912.0;", ""),
    "rounding by a uniform": ("o = a * b + c * s + u.v - u.v;", ""),
    "compensated sum": ("vec4 y = a * b - c, t = s + y; o = (t - s) - y + u.v;", ""),
    "error of a product": ("vec4 p = a * b; o = max(fma(a * s.x * s.y, b, -p), p);", ""),
    "hash": (f"o = fract(sin({SCALED}) * 43758.5453);", ""),
    "hash by floor": (f"vec4 x = sin({SCALED}); o = x - floor(x);", ""),
    "hash in a function": (f"o = vec4({TAPS} + hash({SCALED}));", HASH),
    "hash in a loop": (
        "vec4 p = a; o = b; for (int i = 0; i < u.i; i++) { o += fract(p); p = p * s.x * s.y; }",
        "",
    ),
    "hash through memory": (
        f"vec4 t[4] = vec4[](a, b, c, s); t[u.i & 3] = {SCALED}; o = fract(t[u.i >> 2 & 3]);",
        "",
    ),
    "index": (f"o = vec4(ivec4({SCALED}));", ""),
    "equality": (f"o = vec4(equal({SCALED}, b));", ""),
    "mediump range": ("mediump vec4 x = a, y = s; mediump vec4 z = x * y.x * y.y; o = z;", ""),
    "16-bit range": ("f16vec4 x = f16vec4(a), y = f16vec4(s); o = vec4(x * y.x * y.y);", ""),
    "32-bit range": ("o = a * 1e-30 * s.x;", ""),
    "tiny vectors": ("o = normalize(cross(normalize(a.xyz), b.xyz)).xyzz;", ""),
    "scaled direction": ("o = normalize(a * 1e6);", ""),
    "blend": ("o = (a * (1.0 - s.x) + b * s.x) * s.y;", ""),
    "uniform matrices": ("o = u.m * u.n * a;", ""),
}


@pytest.mark.parametrize("name", KEPT)
def test_keeps_what_may_be_meant(regroup, name):
    body, head = KEPT[name]
    new, old = regroup(body, head=head)
    assert new == old


@pytest.mark.parametrize(
    ("head", "flag", "changes"),
    [
        ("", "--float=default", False),
        ("", "--float=fast", True),
        ("invariant gl_Position;", "--float=fast", False),
        ("", "--float=exact", False),
    ],
)
def test_position_only_on_request(regroup, head, flag, changes):
    new, old = regroup("gl_Position = u.m * u.n * a;", flag, head=head, stage="vert")
    assert (new != old) == changes
    assert ("MatrixTimesMatrix" in new) != changes


@pytest.mark.parametrize(
    ("flag", "head"), [("--float=fast", "invariant o;"), ("--float=exact", ""), ("-Os", "")]
)
def test_nothing_changes(regroup, flag, head):
    new, old = regroup(f"o = {SCALED};", flag, head=head, stage="vert")
    assert new == old


def test_each_tree_is_a_step_of_bisection(hone, regroup, validate, disassemble, tmp_path):
    regroup(f"o = max({SCALED}, b * c.x * c.y * c.z);")
    seen = set()
    for steps in range(8):
        hone("opt", f"--bisect={steps}", "plain.spv", "-o", "step.spv")
        validate(tmp_path / "step.spv")
        seen.add(disassemble(tmp_path / "step.spv").count("OpFMul"))
    assert seen == {0, 2, 4}


def random_value(dice, depth, lanes):
    if depth == 0 or dice.random() < 0.1:
        scalars = ["s.x", "s.y", "c.w", "u.k", "0.5", "3.0", "1.0"]
        vectors = ["a", "b", "c", "u.v", "vec4(s.x)", "c.wwww", "vec4(1, 2, -3, 0.1)"]
        return dice.choice(scalars if lanes == 1 else vectors)
    forms = ["(X + X)", "(X - X)", "(X * X)", "(X * S)", "(S * X)", "(-X)", "(X / (2.0 + abs(S)))"]
    forms += ["fma(X, X, X)", "mix(X, X, S)", "(X + S)"]
    if lanes == 1:
        forms += ["dot(V, V)"] * 3
    else:
        forms += ["(u.m * V)", "(V * u.n)", "reflect(V, V)", "normalize(V + u.m[0])", "vec4(S)"]
    widths = {"X": lanes, "S": 1, "V": 4}
    return re.sub(
        "[XSV]", lambda part: random_value(dice, depth - 1, widths[part[0]]), dice.choice(forms)
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_trees_keep_their_values_and_accuracy(regroup, program, tmp_path, seed):
    dice = random.Random(seed)
    body = "".join(f"all[{i}] = {random_value(dice, 4, 4)};" for i in range(30))
    new, old = regroup(body, head="layout(location = 1) out vec4 all[30];", stage="vert")
    assert new != old
    meter = program.parent / "tests" / "accuracy"
    table = tool(meter, tmp_path / "a.vert.spv", tmp_path / "out.spv").decode()
    values, own_median, _, median, _ = map(float, table.splitlines()[-1].split("\t")[1:])
    assert values > 1000
    assert 0.1 < own_median < 2
    assert median < 1.25 * own_median


def test_accuracy_sees_a_lost_difference(compile_glsl, program):
    def shader(value, name):
        return compile_glsl(f"{HEAD}void main() {{ o = {value}; }}", name)

    good, bad = shader("a * b", "good.frag"), shader("(a + 4096.0) * b - 4096.0 * b", "bad.frag")
    table = tool(program.parent / "tests" / "accuracy", good, bad).decode()
    _, own_worst, _, worst = map(float, table.splitlines()[-1].split("\t")[2:])
    assert 0.3 < own_worst <= 0.5
    assert worst > 1000


@pytest.mark.parametrize(
    ("value", "saturates"),
    [
        ("dot(normalize(a), -normalize(b))", True),
        ("dot(reflect(normalize(a), normalize(b)), vec4(0.6, 0, 0.5, 0))", True),
        ("1.0 - length(a)", True),
        ("sin(s.x) * fract(s.y)", True),
        ("dot(normalize(a), b)", False),
        ("dot(reflect(normalize(a), b), normalize(c))", False),
        ("dot(normalize(a), vec4(0.8, 0, 0.8, 0))", False),
        ("1.0 - sin(s.x)", False),
        ("1.5 - length(a)", False),
        ("sin(s.x) * length(a)", False),
    ],
)
def test_a_maximum_saturates_if_the_value_is_at_most_one(regroup, value, saturates):
    new, _ = regroup(f"o = vec4(max({value}, 0.0));")
    assert ("FClamp" in new, "FMax" in new) == (saturates, not saturates)


def test_bounds_in_a_rule(hone, regroup, tmp_path):
    rule = "abs: (fabs x) => x if (fge (flower_bound x) 0.0)"
    (tmp_path / "my.rules").write_text(f"{rule} needs reassoc")
    new, _ = regroup("o = abs(exp(a) + fract(b)) + abs(exp(c) - 1.0);", "--rules", "my.rules")
    assert new.count("FAbs") == 1
    assert "1 proved" in hone("prove", "my.rules").stdout
    (tmp_path / "my.rules").write_text(f"{rule.replace('flower', 'fupper')} needs reassoc")
    assert "1 failed" in hone("prove", "my.rules", status=1).stdout
    (tmp_path / "my.rules").write_text(rule)
    assert "needs reassoc" in hone("prove", "my.rules", status=1).stderr


def test_an_identity_is_not_applied(regroup, tmp_path):
    (tmp_path / "my.rules").write_text("identities\nwrong: (fabs x) => x")
    assert "FAbs" in regroup("o = abs(a);", "--rules", "my.rules")[0]


def test_a_power_stays_behind_its_branch(regroup):
    new, _ = regroup("float x = s.x; if (s.y > 0.0) x = pow(abs(x), s.z); o = vec4(x);")
    assert "OpPhi" in new
