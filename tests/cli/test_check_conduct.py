"""hone check: rewrites that give the right values in a plain run, but not on every device."""

import re

import pytest

FRAGMENT = """#version 450
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 v;
layout(location = 1) flat in int n;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D many[8];
layout(binding = 1) uniform Params { vec4 first, list[4], last; };
layout(binding = 2) uniform sampler2D one;
layout(push_constant) uniform Draw { int mode; vec4 tint; };
void main() { %s }
"""
COMPUTE = """#version 450
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Dst { volatile uint total; uint found[]; };
void main() [[maximally_reconverges]] { uint id = gl_LocalInvocationIndex; %s }
"""
VERTEX = """#version 450
layout(location = 0) in vec4 p;
layout(location = 1) in vec4 q;
layout(location = 0) out vec4 other;
invariant gl_Position;
void main() { %s }
"""
FRAMES = {"frag": FRAGMENT, "comp": COMPUTE, "vert": VERTEX}

WATERFALL = "for (;;) { if (subgroupBroadcastFirst(n) != n) continue; %s break; } %s"
TURNS = "for (uint turn = 0u; ; turn++) { if (turn != id) continue; %s break; } %s"
SAMPLE = "color = textureLod(many[%s], v.xy, 0.0);"

# The stage, the careful code, the careless code, and what is said of the second.
ONE_WAY = {
    "unbound_block": (
        "frag",
        "color = v; if (mode > 1) color = first;",
        "vec4 f = first; color = mode > 1 ? f : v;",
        "Params need not be bound",
    ),
    "short_block": (
        "frag",
        "color = first; if (mode > 1) color = last;",
        "vec4 l = last; color = first; if (mode > 1) color = l;",
        "Params need be only 16 bytes long in the original, but 96",
    ),
    "unbound_image": (
        "frag",
        "color = v; if (mode > 1) color = textureLod(one, v.xy, 0.0);",
        "vec4 t = textureLod(one, v.xy, 0.0); color = mode > 1 ? t : v;",
        "one need not be bound",
    ),
    "guarded_index": (
        "frag",
        "color = last; if (uint(n) < 4u) color = list[n];",
        "vec4 e = list[n]; color = last; if (uint(n) < 4u) color = e;",
        "reads memory out of bounds",
    ),
    "waterfall": (
        "frag",
        WATERFALL % (SAMPLE % "n & 7", ""),
        WATERFALL % ("", SAMPLE % "n & 7"),
        "the index into many vary",
    ),
    "lost_non_uniform": (
        "frag",
        SAMPLE % "nonuniformEXT(n & 7)",
        SAMPLE % "n & 7",
        "with no NonUniform",
    ),
    "overflow_in_half": (
        "frag",
        "color = vec4(length(v * 1000.0) > 1e5);",
        "mediump vec4 h = v * 1000.0; mediump float d = length(h); color = vec4(d > 1e5);",
        "with the least precision",
    ),
    "narrow_integer": (
        "frag",
        "color = vec4((n & 3) * 30000);",
        "mediump int m = n & 3; color = vec4(m * 30000);",
        "with the least precision",
    ),
    "lost_precise": (
        "frag",
        "precise vec4 s = v * tint + v.x; color = s;",
        "color = v * tint + v.x;",
        "with the least precision",
    ),
    "merged_volatile": (
        "comp",
        "found[id] = total - total;",
        "uint t = total; found[id] = t - t;",
        "volatile accesses in the original",
    ),
}

MOVED = {
    "turns": (
        "comp",
        TURNS % ("total = total * 31u + id;", ""),
        TURNS % ("", "total = total * 31u + id;"),
        "Dst.total is",
    ),
    "sum_behind_break": (
        "frag",
        WATERFALL % ("color = vec4(subgroupAdd(1));", ""),
        WATERFALL % ("", "color = vec4(subgroupAdd(1));"),
        "color.x of invocation",
    ),
    "sample_shading": ("frag", "int s = gl_SampleID; color = v;", "color = v;", "for each sample"),
    "precise_twin": (
        "vert",
        "gl_Position = p * q + p; precise vec4 t = p * q; other = t;",
        "precise vec4 t = p * q; gl_Position = t + p; other = t;",
        "an Invariant output depends on an OpFMul that is NoContraction only",
    ),
    "factored_choice": (
        "vert",
        "float a = p.x * p.y, b = p.x * p.z; gl_Position = vec4((q.x < q.y ? a : b) + p.w);",
        "gl_Position = vec4(p.x * (q.x < q.y ? p.y : p.z) + p.w);",
        "a sum that may be fused with a product only in the second",
    ),
    "reordered_invariant": (
        "vert",
        "gl_Position = (p + q) + p.x;",
        "gl_Position = p + (q + p.x);",
        "gl_Position",
    ),
}

HARMLESS = {
    "push_constant": (
        "frag",
        "color = v; if (mode > 1) color = tint;",
        "vec4 t = tint; color = mode > 1 ? t : v;",
    ),
    "earlier_member": (
        "frag",
        "color = last; if (mode > 1) color = first;",
        "vec4 f = first; color = last; if (mode > 1) color = f;",
    ),
    "settled_choice": (
        "vert",
        "float a = p.x * p.y, b = p.x * p.z; int i = 1; gl_Position = vec4((i > 0 ? a : b) + p.w);",
        "gl_Position = vec4(p.x * p.y + p.w);",
    ),
    "uniform_index": ("frag", SAMPLE % "nonuniformEXT(mode & 7)", SAMPLE % "mode & 7"),
    "other_output": (
        "vert",
        "gl_Position = p * q; other = (p + q) + p.x;",
        "gl_Position = p * q; other = p + (q + p.x);",
    ),
}


@pytest.fixture
def pair(compile_glsl):
    return lambda stage, *bodies: [
        compile_glsl(FRAMES[stage] % body, f"{side}.{stage}", "--target-env", "vulkan1.2")
        for side, body in zip("ab", bodies, strict=True)
    ]


@pytest.mark.parametrize("name", ONE_WAY)
def test_the_second_module_may_ask_less_of_the_device_but_not_more(hone, pair, name):
    stage, careful, careless, message = ONE_WAY[name]
    a, b = pair(stage, careful, careless)
    assert message in hone("check", a, b, status=1).stdout
    hone("check", b, a)
    hone("check", b, b)


@pytest.mark.parametrize("name", MOVED)
def test_what_runs_together_and_how_invariants_round_must_stay(hone, pair, name):
    stage, first, second, message = MOVED[name]
    a, b = pair(stage, first, second)
    assert message in hone("check", a, b, status=1).stdout
    hone("check", a, a)


@pytest.mark.parametrize("name", HARMLESS)
def test_near_misses_raise_no_alarm(hone, pair, name):
    hone("check", *pair(*HARMLESS[name]))


@pytest.mark.parametrize("flag", ["--full-precision", "--float=exact"])
def test_lost_precision_is_found_under_the_sharper_settings(hone, pair, flag):
    hone("check", flag, *pair(*ONE_WAY["overflow_in_half"][:3]), status=1)


ASSEMBLY = """
OpCapability Shader
OpCapability FloatControls2
OpCapability WorkgroupMemoryExplicitLayoutKHR
OpExtension "SPV_KHR_float_controls2"
OpExtension "SPV_KHR_workgroup_memory_explicit_layout"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %dst %view %cleared
OpExecutionMode %main LocalSize 4 1 1
OpExecutionModeId %main FPFastMathDefault %float %all_flags
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %words ArrayStride 4
OpDecorate %Words Block
OpMemberDecorate %Words 0 Offset 0
OpDecorate %dst DescriptorSet 0
OpDecorate %dst Binding 0
OpDecorate %view Aliased
OpDecorate %cleared Aliased
OpDecorate %far FPFastMathMode None
OpDecorate %group Uniform
%void = OpTypeVoid
%signature = OpTypeFunction %void
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%zero = OpConstant %uint 0
%four = OpConstant %uint 4
%all_flags = OpConstant %uint 0x7000f
%one = OpConstant %float 1
%infinity = OpConstant %float 0x1p+128
%words = OpTypeArray %uint %four
%Words = OpTypeStruct %words
%zeros = OpConstantNull %Words
%input = OpTypePointer Input %uint
%buffer = OpTypePointer StorageBuffer %Words
%buffer_word = OpTypePointer StorageBuffer %uint
%shared = OpTypePointer Workgroup %Words
%shared_word = OpTypePointer Workgroup %uint
%index = OpVariable %input Input
%dst = OpVariable %buffer StorageBuffer
%view = OpVariable %shared Workgroup
%cleared = OpVariable %shared Workgroup %zeros
%main = OpFunction %void None %signature
%start = OpLabel
%id = OpLoad %uint %index
%group = OpUDiv %uint %id %four
%is_first = OpIEqual %bool %id %group
%far = OpSelect %float %is_first %infinity %one
%bits = OpBitcast %uint %far
%from = OpAccessChain %shared_word %view %zero %id
%count = OpLoad %uint %from
%sum = OpIAdd %uint %bits %count
%to = OpAccessChain %buffer_word %dst %zero %id
OpStore %to %sum
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("OpDecorate %far FPFastMathMode None", "", "is 2139095040 in the original, but undefined"),
        ("Workgroup %zeros", "Workgroup", "in the original, but undefined"),
        ("%group Uniform", "%sum Uniform", "decorated Uniform vary"),
        ("0x7000f", "0", "execution mode FPFastMathDefault"),
    ],
)
def test_lost_and_misplaced_decorations(hone, assemble, old, new, message):
    a = assemble(ASSEMBLY, env="spv1.5")
    b = assemble(ASSEMBLY.replace(old, new), "b.spv", env="spv1.5")
    assert message in hone("check", a, b, status=1).stdout
    hone("check", a, a)


def test_an_invariant_product_keeps_its_precision(hone, compile_glsl, disassemble, assemble):
    a = compile_glsl(VERTEX % "mediump vec4 x = p, y = q; gl_Position = x * y;", "a.vert")
    text = disassemble(a)
    product = re.search(r"(%\w+) = OpFMul", text)[1]
    b = assemble(text.replace(f"OpDecorate {product} RelaxedPrecision", ""), "b.spv")
    assert "RelaxedPrecision only in the original" in hone("check", a, b, status=1).stdout


@pytest.mark.parametrize(
    ("stage", "head", "kept", "lost", "message"),
    [
        (
            "geom",
            "#extension GL_NV_geometry_shader_passthrough : require\nlayout(triangles) in;"
            "layout(location = 0, passthrough) in float a[];",
            "layout(location = 1, passthrough) in vec2 uv[];",
            "",
            "only the original passes through location 1",
        ),
        (
            "vert",
            "",
            "layout(location = 0, xfb_offset = 0) out vec4 o;",
            "layout(location = 0, xfb_offset = 16) out vec4 o;",
            "only the original captures location 0 at offset 0",
        ),
    ],
)
def test_what_acts_without_code(hone, compile_glsl, stage, head, kept, lost, message):
    a, b = (
        compile_glsl(f"#version 450\n{head}\n{line}\nvoid main() {{}}", f"{side}.{stage}")
        for side, line in (("a", kept), ("b", lost))
    )
    assert message in hone("check", a, b, status=1).stdout


def test_bred_seeds_open_a_row_of_locks_and_can_be_repeated(hone, compile_glsl):
    keys = {f"k{i}": 1000 + 37 * i for i in range(8)}
    source = "#version 450\nlayout(location = 0) out int o;"
    source += f"layout(binding = 0) uniform U {{ int {', '.join(keys)}; }}; void main() {{ o = 0;"
    source += "".join(
        f"if ({key} == 7 || {key} == 9) return; if ({key} != {value}) return;"
        for key, value in keys.items()
    )
    a, b = (compile_glsl(f"{source} o = {n}; }}", f"{n}.frag") for n in (1, 2))
    hone("check", "--seeds=300", a, b)
    seed = re.search(r"\(seed (\d+)\)", hone("check", a, b, status=1).stdout)[1]
    hone("check", "--seed", seed, a, b, status=1)
    assert hone("run", "--seed", seed, a).stdout == "o = 1\n"


def test_a_lane_just_ahead_of_an_address_is_the_same_access(hone, compile_glsl):
    source = """#version 450
    #extension GL_EXT_buffer_reference2 : require
    #extension GL_EXT_scalar_block_layout : require
    layout(buffer_reference, buffer_reference_align = 4, scalar) buffer Words { uvec4 v; };
    layout(push_constant) uniform Push { Words a; };
    layout(binding = 0) buffer Result { uint first, before; };
    void main() { first = (a - 64).v.x; before = Words(uint64_t(a) - 4ul).v.x; }"""
    source = source.replace(
        "#extension", "#extension GL_ARB_gpu_shader_int64 : require\n#extension", 1
    )
    module = compile_glsl(source, "a.comp", "--target-env", "vulkan1.2")
    assert hone("check", module, module).stdout.endswith("1 same, 0 different, 0 skipped\n")
