"""Work that leaves a branch or a loop, and counts that a loop does not need."""

import re

import pytest

HEAD = """#version 450
layout(location = 0) in vec4 a;
layout(location = 1) in vec4 b;
layout(location = 2) flat in uvec4 k;
layout(location = 0) out vec4 o;
layout(binding = 0) uniform U { vec4 v[4]; } u;
layout(binding = 1) uniform sampler2D image;
layout(push_constant) uniform P { float x; int n; } p;
vec4 tap(float at) { return textureLod(image, vec2(at), 0.0); }
"""


@pytest.fixture
def optimize(hone, compile_glsl, validate, disassemble, tmp_path):
    """Gives the checked assembly."""

    def run(body, *flags, head="", stage="frag"):
        inputs = HEAD.replace("flat ", "") if stage == "vert" else HEAD
        original = compile_glsl(f"{inputs}{head}\nvoid main() {{ {body} }}", f"a.{stage}")
        hone("opt", *flags, original, "-o", "out.spv")
        validate(tmp_path / "out.spv")
        assert "1 same, 0 different" in hone("check", "--seeds=16", original, "out.spv").stdout
        return disassemble(tmp_path / "out.spv")

    return run


SINE = "tap(sin(a.x * b.y + p.x))"
QUOTIENT = "tap(k.x / k.y)"


@pytest.mark.parametrize(
    ("body", "name", "count"),
    [
        (f"if (a.y < b.x) o = {SINE} + a; else o = {SINE} * b;", "Sin", 1),
        (f"o = a; if (a.y < b.x) o += {SINE}; if (a.z < b.z) o *= {SINE};", "Sin", 1),
        (f"o = a; if (a.y < b.x) o += {SINE}; o *= {SINE};", "Sin", 1),
        (
            f"if (a.y < b.x) o = {SINE}; else if (a.z < b.z) o = tap(a.w); else o = -{SINE};",
            "Sin",
            1,
        ),
        (
            f"o = a; switch (k.x & 3u) {{ case 0: o += {SINE}; break; case 1: o *= {SINE}; }}",
            "Sin",
            2,
        ),
        (
            "o = a; for (int i = 0; i < (p.n & 3); i++) { if (o.y < b.x) o += tap(sin(b.x)); }"
            " if (a.z < b.z) o *= tap(sin(b.x));",
            "Sin",
            2,
        ),
        (
            "if (a.y < b.x) o = tap(k.x / (k.y | 1u)) + a; else o = tap(k.x / (k.y | 1u));",
            "OpUDiv",
            1,
        ),
        (f"o = a; if (k.y > 0u) o += {QUOTIENT}; if (k.y > 3u) o *= {QUOTIENT};", "OpUDiv", 2),
        (
            f"o = a; if (k.y > 3u) o += {QUOTIENT}; else if (k.y > 0u) o *= {QUOTIENT};",
            "OpUDiv",
            2,
        ),
    ],
    ids=[
        "both arms",
        "two ifs",
        "if and after",
        "chain",
        "cases",
        "loop and after",
        "division in both arms",
        "guarded divisions",
        "divisions in a chain",
    ],
)
def test_branches_share_what_is_safe(optimize, body, name, count):
    assert len(re.findall(rf"\b{name}\b", optimize(body))) == count


def test_a_guarded_buffer_is_not_read_early(optimize):
    text = optimize("o = a; if (k.x > 5u) o += tap(u.v[1].x); if (k.y > 5u) o *= tap(u.v[1].x);")
    [pointer] = set(re.findall(r"(%\w+) = OpAccessChain %_ptr_Uniform_float", text))
    assert text.index("OpBranchConditional") < text.index(f"OpLoad %float {pointer}")


def test_what_feeds_a_position_stays_in_its_branch(optimize):
    body = f"if (a.y < b.x) gl_Position = {SINE} + a; else gl_Position = {SINE} * b;"
    assert optimize(body, stage="vert").count(" Sin ") == 2


@pytest.mark.parametrize(
    ("value", "flag", "is_lifted"),
    [
        ("sin(a.x * b.y + p.x)", "-O", True),
        ("sin(a.x * b.y + p.x)", "-Os", False),
        ("sin(a.x)", "-O", False),
        ("sin(a.x * b.y + o.x)", "-O", False),
        ("sin(a.x * b.y + u.v[1].x)", "-O", False),
        ("sin(a.x * b.y + k.x / k.y)", "-O", False),
    ],
)
def test_much_invariant_work_leaves_a_condition_in_a_loop(optimize, value, flag, is_lifted):
    loop = f"for (int i = 0; i < (p.n & 3); i++) if (k.y > i) o += tap({value} + i);"
    text = optimize(f"o = a; {loop}", flag)
    assert (text.index(" Sin ") < text.index("OpLoopMerge")) == is_lifted


TINT = "uint low = w.x - 1u; w = uvec2(low, w.y - uint(low == ~0u));"
NAGA = "w -= uvec2(w.y == 0u, 1u);"


@pytest.mark.parametrize(
    ("start", "count_down", "test", "step", "is_needless"),
    [
        ("~0u", TINT, "i < (p.n & 7)", "i++", True),
        ("~0u", NAGA, "i < (p.n & 7)", "i++", True),
        ("~0u", TINT, "i < 5", "i++", True),
        ("~0u", TINT, "i < 15", "i++", False),
        ("~0u", TINT, "i <= (p.n & 7)", "i++", False),
        ("~0u", TINT, "i < (p.n & 7)", "i += 2", False),
        ("~0u", "w -= uvec2(w.y != 0u, 1u);", "i < (p.n & 7)", "i++", False),
        ("3u, 0u", TINT, "i < (p.n & 7)", "i++", False),
    ],
)
def test_a_counted_loop_needs_no_watchdog(optimize, start, count_down, test, step, is_needless):
    text = optimize(
        f"o = a; uvec2 w = uvec2({start}); for (int i = 0;; {step}) {{"
        f" if (all(equal(w, uvec2(0)))) break; if (!({test})) break; o += tap(o.x); {count_down} }}"
    )
    assert ("OpAll" not in text) == is_needless


@pytest.mark.parametrize(("hint", "is_joined"), [("", False), ("[[unroll]]", True)])
def test_the_two_tests_of_a_loop_stay_apart(optimize, hint, is_joined):
    loop = f"{hint} for (int i = 0; i < 8 && o.x * p.x < b.x; i++) o += tap(o.y);"
    text = optimize(f"o = a; {loop}", head="#extension GL_EXT_control_flow_attributes : require")
    assert ("OpPhi %bool" not in text) == is_joined


def test_a_long_chain_of_returns_becomes_one(optimize):
    arms = " else ".join(f"if (i < {4 * n}u) return tap(x * {n}.0 + sin(x));" for n in range(1, 6))
    head = f"vec4 pick(uint i, float x) {{ {arms} return vec4(x); }}"
    text = optimize("o = pick(k.x & 31u, a.x) + pick(k.y & 31u, a.y) * pick(k.z, a.z);", head=head)
    function = text[text.index("%pick_u1_f1_ = OpFunction") :].split("OpFunctionEnd")[0]
    assert function.count("OpReturnValue") == 1


def test_a_matrix_that_feeds_a_position_stays_in_its_branch(optimize):
    arms = [f"gl_Position = (m * m)[{n}] + {SINE};" for n in range(2)]
    body = f"mat4 m = mat4(a, b, b, a); if (a.y < b.x) {arms[0]} else {arms[1]}"
    assert optimize(body, stage="vert").count("OpMatrixTimesMatrix") == 2


BOTH_ARMS = """
OpCapability Shader
OpCapability RayTracingKHR
OpExtension "SPV_KHR_ray_tracing"
OpMemoryModel Logical GLSL450
OpEntryPoint IntersectionKHR %main "main" %primitive %inputs %output
OpDecorate %primitive BuiltIn PrimitiveId
OpDecorate %In Block
OpMemberDecorate %In 0 Offset 0
OpDecorate %inputs DescriptorSet 0
OpDecorate %inputs Binding 0
OpDecorate %Out Block
OpMemberDecorate %Out 0 Offset 0
OpDecorate %output DescriptorSet 0
OpDecorate %output Binding 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%zero = OpConstant %uint 0
%two = OpConstant %uint 2
%near = OpConstant %float 1
%In = OpTypeStruct %uint
%Out = OpTypeStruct %uint
%Ins = OpTypeArray %In %two
%to_ins = OpTypePointer Uniform %Ins
%to_uniform = OpTypePointer Uniform %uint
%to_out = OpTypePointer StorageBuffer %Out
%to_stored = OpTypePointer StorageBuffer %uint
%to_input = OpTypePointer Input %uint
%primitive = OpVariable %to_input Input
%inputs = OpVariable %to_ins Uniform
%output = OpVariable %to_out StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%i = OpLoad %uint %primitive
%picked = OpAccessChain %to_uniform %inputs %i %zero
%fixed = OpAccessChain %to_uniform %inputs %zero %zero
%result = OpAccessChain %to_stored %output %zero
%is_first = OpIEqual %bool %i %zero
OpSelectionMerge %end None
OpBranchConditional %is_first %yes %no
%yes = OpLabel
{first}
%x = {work}
OpStore %result %x
OpBranch %end
%no = OpLabel
%y = {work}
%sum = OpIAdd %uint %y %two
OpStore %result %sum
OpBranch %end
%end = OpLabel
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("first", "work", "count"),
    [
        ("", "OpLoad %uint %fixed", 0),
        ("", "OpLoad %uint %picked", 2),
        ("", "OpUDiv %uint %two %i", 0),
        ("%hit = OpReportIntersectionKHR %bool %near %zero", "OpUDiv %uint %two %i", 2),
    ],
    ids=["one buffer", "a buffer for each arm", "division", "a hit may end the shader"],
)
def test_both_arms(hone, assemble, validate, disassemble, tmp_path, first, work, count):
    hone("opt", assemble(BOTH_ARMS.format(first=first, work=work), env="spv1.4"), "-o", "out.spv")
    validate(tmp_path / "out.spv")
    arms = disassemble(tmp_path / "out.spv").split("OpBranchConditional")[1]
    assert arms.count(work.split()[0]) == count
