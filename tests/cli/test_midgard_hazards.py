"""What the T860 does otherwise than SPIR-V says, what it lacks, and shaders of extreme shapes."""

import json
import re

import pytest
from conftest import ROOT

FAULTY = ROOT / "tests" / "midgard" / "faulty"
TARGET = ("--target", "t860")
FRAGMENT = """#version 450
#extension GL_EXT_demote_to_helper_invocation : require
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) buffer B { uint count; uint words[]; };
layout(binding = 2, r32ui) uniform uimage2D image;
layout(binding = 3) uniform Optional { vec4 near, far; vec4 rows[4]; };
layout(push_constant) uniform Draw { uint is_bound; };
layout(location = 0) in vec4 a;
layout(location = 1) flat in ivec4 n;
layout(location = 0) out vec4 o;
"""
COMPUTE = "#version 450\nlayout(binding = 0) buffer B { uint x, y; uint words[]; };\n"


@pytest.fixture
def build(hone, compile_glsl, tmp_path):
    """build(source, name, *flags) gives the listing and the manifest of code that is checked."""

    def run(source, name="a.frag", *flags):
        path = compile_glsl(source, name)
        assert "1 same" in hone("check", *TARGET, *flags, path).stdout
        hone("compile", *TARGET, *flags, path, "-o", "a.bin")
        manifest = json.loads((tmp_path / "a.bin.json").read_text())
        return hone("disasm", *TARGET, "a.bin").stdout, manifest

    return run


def promoted_offsets(manifest):
    kinds = [buffer["kind"] for buffer in manifest["uniform_buffers"]]
    words = filter(None, manifest["uniform_words"])
    return sorted(word["offset"] for word in words if kinds[word["buffer"]] == "uniform")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("helper_writes.frag", "a helper pixel writes memory"),
        ("wrapped_coordinates.comp", "in the original, but"),
        ("three_words.comp", "beyond shared or scratch memory"),
    ],
)
def test_the_simulator_finds_what_the_hardware_would_get_wrong(name, message, hone, compile_glsl):
    path = compile_glsl((FAULTY / name).read_text(), name)
    result = hone("check", *TARGET, "--binary", FAULTY / f"{name}.bin", path, status=1)
    assert message in result.stdout


@pytest.mark.parametrize(
    "write",
    [
        "count = 7u; words[3] = 1u;",
        "atomicOr(count, 2u);",
        "o.x = float(atomicAdd(words[int(gl_FragCoord.x) & 255], 0u) & 3u);",
        "imageStore(image, ivec2(gl_FragCoord.xy), uvec4(n));",
        "imageAtomicMax(image, ivec2(gl_FragCoord.xy), 5u);",
        "for (int i = 0; i < (n.x & 3); i++) if (i != n.y) atomicAdd(words[i], 1u);",
        "if (a.x < 0.5) demote; atomicAdd(count, 1u);",
    ],
)
def test_helper_pixels_do_not_write(write, build):
    listing, _ = build(f"{FRAGMENT} void main() {{ o = a; {write} o += texture(map, a.xy); }}")
    assert re.search(r"LD_SPECIAL.*0x60[\s\S]*\.cond\.[\s\S]*\n(ST|A[A-Z]+\.)", listing)


@pytest.mark.parametrize(
    ("kind", "place"),
    [
        ("uimage2D", "ivec2(x, y) + 65536"),
        ("uimage2D", "ivec2(-1 - int(x & 7u), y & 7u)"),
        ("uimage2DArray", "ivec3(1, 2, 65536 + (x & 1u))"),
        ("uimageBuffer", "65535 + int(x & 1u)"),
    ],
)
def test_coordinates_do_not_wrap_into_an_image(kind, place, build):
    body = f"void main() {{ imageStore(image, {place}, uvec4(x + 1u)); }}"
    listing, _ = build(
        f"{COMPUTE} layout(binding = 1, r32ui) uniform {kind} image; {body}", "a.comp"
    )
    assert "ST_IMAGE" in listing


def test_three_words_are_not_loaded_as_four(build):
    listing, _ = build((FAULTY / "three_words.comp").read_text(), "a.comp")
    assert sorted(re.findall(r"^LD\.(\d+)", listing, re.MULTILINE)) == ["32", "32", "64", "64"]


def test_the_depth_is_not_written_after_early_tests(build):
    body = "layout(early_fragment_tests) in; void main() { o = a; gl_FragDepth = a.x; }"
    _, manifest = build(FRAGMENT + body)
    assert (manifest["early_fragment_tests"], manifest["writes_depth"]) == (True, False)


@pytest.mark.parametrize(
    ("body", "promoted"),
    [
        ("o = a; if (is_bound != 0u) o *= far.x;", []),
        ("o = a; if (is_bound != 0u) o = far;", []),
        ("o = a * near.x; if (is_bound != 0u) o *= far.x;", [0]),
        ("if (is_bound == 0u) discard; o = a * far.x;", []),
        ("if (is_bound == 0u) discard; o = rows[n.x & 3];", []),
    ],
)
def test_a_guarded_uniform_is_loaded_under_its_guard(body, promoted, build):
    listing, manifest = build(f"{FRAGMENT} void main() {{ {body} }}")
    assert promoted_offsets(manifest) == promoted
    assert listing.index("br") < listing.index("LD_UBO")


def test_a_uniform_before_one_that_is_always_read_needs_no_guard(build):
    body = "void main() { o = a * far.x; if (is_bound != 0u) o *= near.x; }"
    listing, manifest = build(FRAGMENT + body)
    assert promoted_offsets(manifest) == [0, 16]
    assert ".cond." not in listing


def test_a_load_stays_behind_the_discard_that_guards_it(build):
    body = "float x = float(words[0]); if (sin(sin(x)) < a.x) discard; o = vec4(words[1]);"
    listing, _ = build(f"{FRAGMENT} void main() {{ {body} }}")
    assert [part.count("LD.32") for part in listing.split("discard")] == [1, 1]


def test_an_exact_output_keeps_its_constants(hone, compile_glsl):
    source = """#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
    layout(location = 0) in vec4 a;
    layout(location = 0) out mediump vec4 o;
    void main() { f16vec2 h = f16vec2(a.xy) * f16vec2(a.zw); o = vec4(vec2(h), 0.1, 1000.1); }"""
    path = compile_glsl(source)
    assert "1 same" in hone("check", *TARGET, "--float=exact", "--full-precision", path).stdout


def test_an_invariant_output_does_not_depend_on_which_branches_are_flattened(build):
    source = """#version 450
    layout(location = 0) in vec4 p;
    void main() {
        float k = 3.0;
        if (p.x > 0.0) k = 7.0;
        gl_Position = vec4(p.xy * inversesqrt(k), 0.0, 1.0);
    }"""
    assert "FRSQ" in build(source, "a.vert")[0]


VARYINGS = "layout(location = 0) out vec4 v[33];"


@pytest.mark.parametrize(
    ("name", "source", "feature"),
    [
        ("a.comp", "shared uint s[8193]; void main() { s[x] = y; barrier(); x = s[y]; }",
         "32 KiB of workgroup memory"),
        ("a.comp", "void main() { uint t[131073]; t[x] = y; t[y] = 1u; x = t[words[0]]; }",
         "512 KiB of local variables"),
        ("a.comp", "layout(binding = 1) uniform U { uvec4 u[4097]; }; void main() { x = u[y].x; }",
         "uniform buffers of more than 64 KiB"),
        ("a.vert", "void main() { atomicAdd(x, 1u); }", "atomics in vertex shaders"),
        ("a.vert", f"{VARYINGS} void main() {{ for (int i = 0; i < 33; i++) v[i] = vec4(x); }}",
         "more than 32 varyings"),
    ],
)  # fmt: skip
def test_a_limit_of_the_gpu_is_named(name, source, feature, hone, compile_glsl):
    path = compile_glsl(COMPUTE + source, name)
    assert feature in hone("compile", *TARGET, path, "-o", "a.bin", status=1).stderr


def test_a_table_too_long_for_a_uniform_buffer_is_read_by_its_address(build):
    words = ", ".join(f"{n * 7}u" for n in range(16400))
    body = f"const uint table[] = {{{words}}}; void main() {{ x = table[16390u + (y & 7u)]; }}"
    _, manifest = build(COMPUTE + body, "a.comp")
    assert {"kind": "constants"} in manifest["system_values"]


PICK = "uint pick(uint t[100], uint i) { return t[i % 100u]; }"
FILL = "uint a[100]; for (uint i = 0u; i < 100u; i++) a[i] = x + i;"


def test_an_array_that_a_function_only_reads_is_not_copied(build):
    calls = "a[y % 100u] = x; x += pick(a, x);" * 3
    _, manifest = build(f"{COMPUTE} {PICK} void main() {{ {FILL} {calls} }}", "a.comp")
    assert manifest["scratch_bytes"] == 400


@pytest.mark.parametrize(
    "body",
    [
        "uint b[100] = a; a[x % 100u] = 0u; y = b[x % 100u] + a[y % 100u];",
        "uint b[100] = a; b[x % 100u] = 0u; y = a[x % 100u] + b[y % 100u];",
        "uint b[100] = a; for (uint i = 0u; i < 2u + (x & 1u); i++)"
        " { y += b[x % 100u]; a[x % 100u] = y; }",
    ],
)
def test_a_copy_that_is_needed_goes_through_few_registers(body, build):
    _, manifest = build(f"{COMPUTE} void main() {{ {FILL} {body} }}", "a.comp")
    assert manifest["scratch_bytes"] == 800


@pytest.mark.parametrize("target", ["t860", "a630"])
@pytest.mark.parametrize(
    "copy",
    [
        "b = a;",
        "if ((y & 1u) != 0u) { b = a; x++; } else { y += 2u; b = a; a[1] = y; }",
        "for (uint i = 0u; i < 1u + (y & 1u); i++) { b = a; a[i] = y; y += b[1]; }",
        "b = a; uint held[2000] = b; b[3] = y; x += held[3]; a = b;",
    ],
)
def test_a_very_long_copy_is_a_loop(target, copy, hone, stats, compile_glsl):
    body = f"""uint a[2000], b[2000]; for (uint i = 0u; i < 2000u; i++) a[i] = x + i;
    {copy} b[x % 2000u] = 0u; y += a[x % 2000u] + b[y % 2000u] + b[1999];"""
    path = compile_glsl(f"{COMPUTE} void main() {{ {body} }}", "a.comp")
    assert "1 same" in hone("check", "--target", target, path).stdout
    (row,) = stats("--target", target, path)
    assert row["loops"] > 1
    assert row["instrs"] < 500


def test_a_long_copy_needs_no_spills(build):
    body = """uint a[400]; for (uint i = 0u; i < 400u; i++) a[i] = x + i;
    uint b[400] = a; b[x % 400u] = 0u; y = a[x % 400u] + b[y % 400u];"""
    _, manifest = build(f"{COMPUTE} void main() {{ {body} }}", "a.comp")
    assert manifest["scratch_bytes"] == 3200


def crowd(count, between):
    loads = "".join(f"uint v{n} = words[(x + {n}u) & 255u];" for n in range(count))
    uses = "".join(f"y = y * 3u + v{n};" for n in range(count))
    return f"{COMPUTE} void main() {{ {loads} {between} {uses} }}"


def test_a_crowd_of_values_across_loops_is_spilled_a_word_each(build):
    loops = "".join(f"for (uint i = 0u; i < (x & 1u); i++) v{n} *= i + 3u;" for n in range(400))
    _, manifest = build(crowd(400, loops), "a.comp")
    assert 4 * 300 < manifest["scratch_bytes"] < 16 * 400


def test_spills_may_lie_beyond_the_reach_of_an_offset(build):
    array = "uint t[33000]; t[x & 7u] = y; t[8u + (y & 7u)] = x; words[y & 7u] = t[x & 7u];"
    _, manifest = build(crowd(40, array), "a.comp", "--max-registers=4")
    assert manifest["scratch_bytes"] > 4 * 33000


def test_earlier_versions_of_an_array_survive_insertions_in_place(hone, assemble):
    size = 300
    steps = "".join(
        f"""%a{n + 1} = OpCompositeInsert %array %x{n} %a{n} {n * 7 % 50}
        %e{n} = OpCompositeExtract %uint %a{n // 2 + 1} {n * 3 % 50}
        %p{n} = OpIMul %uint %x{n} %three
        %x{n + 1} = OpIAdd %uint %p{n} %e{n}
        """
        for n in range(size)
    )
    path = assemble(f"""OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main"
        OpExecutionMode %main LocalSize 1 1 1
        OpDecorate %array ArrayStride 4
        OpDecorate %block Block
        OpMemberDecorate %block 0 Offset 0
        OpMemberDecorate %block 1 Offset 4
        OpDecorate %buffer DescriptorSet 0
        OpDecorate %buffer Binding 0
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %uint = OpTypeInt 32 0
        %zero = OpConstant %uint 0
        %three = OpConstant %uint 3
        %size = OpConstant %uint {size}
        %array = OpTypeArray %uint %size
        %a0 = OpConstantNull %array
        %block = OpTypeStruct %uint %array
        %to_block = OpTypePointer StorageBuffer %block
        %to_uint = OpTypePointer StorageBuffer %uint
        %buffer = OpVariable %to_block StorageBuffer
        %main = OpFunction %void None %function
        %start = OpLabel
        %first = OpAccessChain %to_uint %buffer %zero
        %x0 = OpLoad %uint %first
        {steps}
        %result = OpCompositeConstruct %block %x{size} %a{size - 20}
        OpStore %buffer %result
        OpReturn
        OpFunctionEnd""")
    assert "1 same" in hone("check", *TARGET, path).stdout


def test_a_switch_costs_no_copy_for_each_variable_in_each_case(stats, compile_glsl, build):
    def machine(count):
        start = "".join(f"uint r{n} = x + {n}u;" for n in range(count))
        cases = "".join(f"case {n}u: r{n} = r{(n + 1) % count} * y; break;" for n in range(count))
        end = "".join(f"y = y * 3u + r{n};" for n in range(count))
        loop = f"for (uint i = 0u; i < 9u + (x & 1u); i++) switch (words[i] % {count}u) {{{cases}}}"
        return f"{COMPUTE} void main() {{ {start} {loop} {end} }}"

    build(machine(90), "a.comp")
    (row,) = stats(*TARGET, compile_glsl(machine(90), "a.comp"))
    assert row["instrs"] < 40 * 90


def test_a_row_of_breaks_costs_no_copy_for_each_variable_at_each(stats, compile_glsl, build):
    count = 60
    start = "".join(f"uint v{n} = x + {n}u;" for n in range(count))
    row = "".join(f"v{n} += y; if ((words[i] + y) % 97u == {n}u) break;" for n in range(count))
    end = "".join(f"y = y * 3u + v{n};" for n in range(count))
    loop = f"for (uint i = 0u; i < 3u + (x & 1u); i++) {{ {row} }}"
    source = f"{COMPUTE} void main() {{ {start} {loop} {end} }}"
    build(source, "a.comp")
    (measured,) = stats(*TARGET, compile_glsl(source, "a.comp"))
    assert measured["instrs"] < 30 * count


@pytest.mark.parametrize("target", ["t860", "a630"])
def test_a_long_switch_is_searched(target, hone, stats, compile_glsl):
    ends = ("break;", "", "y++; break;")
    cases = "".join(
        f"case {n * 2 - 100}: case {n * 2 + 901}: y = y * {n + 2}u + x; {ends[n % 3]}"
        for n in range(100)
    )
    turn = f"switch (i < 110 ? i : i + 780) {{ {cases} default: y ^= x; }}"
    body = f"for (int i = -102; i < 330 + int(x & 1u); i++) {turn}"
    path = compile_glsl(f"{COMPUTE} void main() {{ {body} }}", "a.comp")
    assert "1 same" in hone("check", "--target", target, path).stdout
    (row,) = stats(*TARGET, path)
    assert row["alu_cycles_longest"] < 50
