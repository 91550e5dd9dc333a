"""What the Adreno 750 adds: the compiler uses it, and the simulator enforces its rules."""

import json
import re

import pytest
from adreno_code import COLOUR, SMALL_TYPES, SS, SY, Compiled, for_vulkan_12

TARGET = "--target=a750"
PICTURE = "layout(binding = 0) uniform sampler2D picture;"
WORDS = "layout(binding = 0) buffer Words { uint words[]; };"
PER_WAVE = 1 << 43  # of a mova


def extension(name):
    return f"#extension GL_{name} : require\n"


@pytest.fixture
def build(hone, compile_glsl, tmp_path):
    def compiled(source, name="a.frag"):
        code = Compiled(hone, "a750", for_vulkan_12(compile_glsl, source, name), tmp_path)
        assert "1 same" in code.verdict()
        return code

    return compiled


def test_only_its_statistics_have_the_new_columns(build, stats):
    module = build(f"{COLOUR} void main() {{ colour = uv.xyxy * 0.3; }}").module
    (newer,), (older,) = stats(TARGET, module), stats("--target=a630", module)
    assert newer.keys() - older.keys() == {"aliases", "early_preamble", "wave_size"}
    assert (newer["aliases"], newer["early_preamble"], newer["wave_size"]) == (0, 1, 128)


def test_delays_are_two_and_five_slots(build):
    code = build(
        "layout(location = 0) in float a; layout(location = 0) out float b;"
        "void main() { b = inversesqrt(floor(a * a)); }",
        "a.vert",
    )
    assert re.match(r"\(nop2\) mul.f.*\n\(nop3\) floor.f.*\n\(rpt1\)nop\nrsq", code.main)
    assert "missing delay" in code.verdict_after("mul.f", lambda word: word ^ 1 << 51 ^ 1 << 43)
    assert "missing delay" in code.verdict_after(r"rpt1\)nop", lambda word: 0)


@pytest.mark.parametrize(("live", "size"), [(2, 128), (16, 64)])
def test_a_wave_is_halved_where_registers_would_halve_the_waves(build, stats, live, size):
    code = build(
        f"{COLOUR}{PICTURE} void main() {{"
        + "".join(f"vec4 t{n} = texture(picture, uv + {n}.0); " for n in range(live))
        + "colour = vec4(0); for (float x = uv.x; x < uv.y && x > uv.y - 2.0; x++) {"
        + "".join(f"colour = colour * 0.5 + t{n};" for n in range(live))
        + "} }"
    )
    (row,) = stats(TARGET, code.module)
    assert (row["wave_size"], code.manifest["wave_size"], row["full"] > 12) == (
        size,
        size,
        live > 2,
    )


def test_the_largest_workgroup_has_waves_of_128(compile_glsl, stats):
    source = "layout(local_size_x = 1024, local_size_y = 2) in; void main() { barrier(); }"
    (row,) = stats(TARGET, for_vulkan_12(compile_glsl, source, "a.comp"))
    assert row["waves"] * row["wave_size"] == 2048


# Both samples want uv.x and uv.y, each in another order.
SWAPPED = f"""{COLOUR}{PICTURE} layout(binding = 1) uniform Block {{ float row, steps[8]; }};
void main() {{
    vec2 at = uv * uv;
    colour = texture(picture, at) + texture(picture, at.yx) + texture(picture, vec2(at.x, row));
}}"""


def test_aliases_replace_the_copies_of_coordinates(build, stats):
    code = build(SWAPPED)
    assert re.search(r"alias.tex.b32.\d r\d+\.\w, r", code.main)
    assert re.search(r"alias.tex.b32.\d r\d+\.\w, c", code.main)
    (row,) = stats(TARGET, code.module)
    assert (row["movs"], row["aliases"]) == (0, code.main.count("alias.tex"))
    assert "not as many aliases" in code.verdict_after("alias.tex", lambda word: word + (1 << 40))
    assert "DIFFERENT" in code.verdict_after(r"alias.tex.*, c", lambda word: word ^ 1 << 34)


def test_aliases_stay_within_a_line_of_the_instruction_cache(build):
    samples = "".join(
        f"colour += textureOffset(picture, at.yx * {n}.5, ivec2({n % 7}, 1));" for n in range(24)
    )
    code = build(f"{COLOUR}{PICTURE} void main() {{ vec2 at = uv; colour = vec4(0); {samples} }}")
    aliases = [i for i, line in enumerate(code.lines) if "alias.tex" in line]
    assert len(aliases) > 40
    assert all(i % 16 != 15 for i in aliases)
    intact, first = code.binary.read_bytes(), aliases[0]
    code.binary.write_bytes(
        intact[: 8 * first] + bytes(8 * (15 - first % 16)) + intact[8 * first :]
    )
    assert "cross a line" in code.verdict()


def test_no_alias_comes_while_the_address_register_is_in_use(build):
    code = build(
        f"""{COLOUR}{PICTURE} layout(push_constant) uniform Draw {{ float a[8], b[8]; }};
        void main() {{
            int i = int(uv.x * 7.0) & 7;
            colour = texture(picture, vec2(a[i], 0.25));
            colour *= b[i];
        }}"""
    )
    assert code.find("mova ") < code.find(r"\(ul\)") < code.find("alias.tex")
    assert "between a mova and its (ul)" in code.verdict_after(r"\(ul\)", lambda w: w & ~(1 << 45))


def test_constant_components_of_colours_are_aliased(build):
    code = build(
        f"{COLOUR} layout(location = 1) out mediump vec4 dim; layout(location = 2) out ivec2 id;"
        "layout(binding = 0) uniform Block { float level; };"
        "void main() { colour = vec4(uv.x, level * 3.0, uv.y, 1);"
        "dim = vec4(0.5, uv * uv, 0); id = ivec2(7, -1); }"
    )
    masks = {p["location"]: (p["mask"], p["aliased"]) for p in code.manifest["outputs"]}
    assert masks == {0: (5, 10), 1: (6, 9), 2: (0, 3)}
    assert (code.preamble.count("alias.rt"), code.main.count("mov.")) == (6, 0)
    assert "lacks the alias" in code.verdict_after("alias.rt", lambda word: 0)


UNIFORM = f"""{COLOUR} layout(binding = 0) uniform Block {{ mat4 a, b; ivec2 n; }};
layout(push_constant) uniform Draw {{ float scale; }};
void main() {{ colour = (a * b)[1] * sqrt(abs(scale) + 0.3) * uv.x +
    float(n.x * n.y) * uv.y + 0.7; }}"""


def test_the_preamble_runs_early_on_shared_registers(build):
    code = build(UNIFORM)
    assert code.manifest["early_preamble"]
    assert min(map(int, re.findall(r"\bh?r(\d+)\.", code.preamble))) >= 48
    assert "mad" not in code.preamble
    assert "own register" in code.verdict_after(r"^mov.u32u32", lambda word: word & ~(255 << 32))
    assert "own register" in code.verdict_after("mova1.u", lambda word: word & ~PER_WAVE)
    assert "no scalar ALU" in code.verdict_after(
        "add.f", lambda word: word & 255 << 32 | 0x6380 << 48
    )


def test_the_preamble_sets_all_constants_and_waits_for_them(build):
    code = build(UNIFORM)
    assert "stsc.u32 c[0], 0, 4" in code.preamble
    assert (code.manifest["push_words"], code.manifest["uploads"]) == (4, [])
    assert "immediates" not in code.manifest
    assert "nothing has set" in code.verdict_after("stsc", lambda word: 0)
    assert "after a load of a constant" in code.verdict_after(r"\(sy\)", lambda word: word & ~SY)
    assert "write of a shared register" in code.verdict_after(r"\(ss\)nop", lambda word: 0)

    upload = {"meaning": "push_constants", "words": 1}
    code.binary.with_suffix(".bin.json").write_text(
        json.dumps({**code.manifest, "uploads": [upload]})
    )
    assert "uploads only a draw's parameters" in code.verdict()


def test_many_immediates_are_stored_past_the_reach_of_stc(build):
    steps = "".join(f"colour.x = min(colour.x + uv.y, {n}.125);" for n in range(300))
    code = build(f"{COLOUR} void main() {{ colour = uv.xyxy; {steps} }}")
    assert "stc.u32 c[a1.x" in code.preamble


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        (PICTURE, "textureLod(picture, vec2(0.5), 0.0)"),
        ("layout(binding = 0) uniform Block { vec4 v; } blocks[2];", "blocks[1].v"),
    ],
)
def test_a_preamble_that_needs_more_than_plain_blocks_is_not_early(build, declaration, value):
    code = build(f"{COLOUR}{declaration} void main() {{ colour = {value} * uv.x; }}")
    assert code.preamble
    assert not code.manifest["early_preamble"]


def test_a_preamble_with_too_many_values_at_once_is_not_early(build):
    values = "".join(f"float t{n} = fract(v[{n // 4}][{n % 4}]);" for n in range(40))
    total = "+".join(f"t{n} * t{39 - n}" for n in range(20))
    code = build(
        f"{COLOUR} layout(binding = 0) uniform Block {{ vec4 v[10]; }};"
        f"void main() {{ {values} colour = uv.xyxy * ({total}); }}"
    )
    assert not code.manifest["early_preamble"]


def test_the_scalar_alu_works_on_the_workgroups_id(build):
    code = build(
        f"layout(local_size_x = 4) in; {WORDS}"
        "void main() { uint row = (gl_WorkGroupID.x + gl_WorkGroupID.y * 2000u) >> 1 ^ 5u;"
        "if (row > 1u) words[gl_GlobalInvocationID.x + 8000u * gl_WorkGroupID.y] = row; }",
        "a.comp",
    )
    assert re.search(r"shr.b r5\d\.\w, r5.*\n(.*\n)*.*cmps.* up0", code.main)
    assert [p["meaning"] for p in code.manifest["parameters"]] == ["base_workgroup"]
    after_test = code.lines[code.find("up0") + 1 :]
    waits = next(line for line in after_test if "(ss)" in line)
    assert "missing (ss)" in code.verdict_after(f"^{re.escape(waits)}$", lambda word: word & ~SS)


def test_narrow_fields_are_stored_as_they_are(build):
    code = build(
        f"{SMALL_TYPES} layout(local_size_x = 4) in;"
        "layout(binding = 0) coherent buffer A { int n; uint8_t bytes[]; };"
        "layout(binding = 1) buffer B { f16vec3 h[64]; };"
        "void main() { uint id = gl_LocalInvocationIndex + 4u * gl_WorkGroupID.x;"
        "h[id & 63u].y = float16_t(bytes[2u * id + 1u]); bytes[2u * id] = uint8_t(id * 77u);"
        "if (id == 0u) n = bytes.length(); }",
        "a.comp",
    )
    assert "atomic" not in code.listing
    assert re.search(r"stib.b.untyped.1d.u16.1.* r\d+\.\w\+1, 2", code.main)
    assert re.search(r"stib.b.typed.1d.u16.4.* r\d+\.\w\+4, 1", code.main)
    assert [(b["slot"], b["stride"]) for b in code.manifest["bindings"]] == [(0, 2), (2, 2)]
    assert "wrong one" in code.verdict_after("stib.b.typed", lambda word: word & ~(1 << 41))


def test_a_fence_for_buffers_empties_the_cache(build):
    code = build(
        f"{WORDS} void main() {{ words[gl_WorkGroupID.x] = 1u; memoryBarrierBuffer(); }}", "a.comp"
    )
    assert re.search(r"fence.g.w\n.*ccinv", code.main)


def test_far_descriptors_and_seven_sets(build):
    code = build(
        f"{COLOUR} layout(set = 6, binding = 0) uniform texture2D images[40];"
        "layout(set = 5, binding = 0) uniform sampler samplers[40];"
        "void main() { colour = texture(sampler2D(images[33], samplers[21]), uv * uv); }"
    )
    assert re.search(rf"mova1 a1.x, {21 << 3 | 5}\n(.*\n)*.*sam.base6 .*t#33, a1.x", code.main)


def test_a_least_level_of_detail(build):
    code = build(
        f"{extension('ARB_sparse_texture_clamp')}{COLOUR}{PICTURE} void main() {{"
        "colour = textureClampARB(picture, uv, 1.0)"
        "+ textureOffsetClampARB(picture, uv, ivec2(1), 9.0, 0.5)"
        "+ textureGradClampARB(picture, uv, vec2(0.01, 0), vec2(0, 0.01), 2.0); }"
    )
    assert code.main.count(".clp") == 3


def test_shading_rates(build):
    rates = extension("EXT_fragment_shading_rate")
    read = build(f"{rates}{COLOUR} void main() {{ colour = vec4(gl_ShadingRateEXT); }}")
    assert [port["meaning"] for port in read.manifest["inputs"]] == ["shading_rate"]
    written = build(
        f"{rates} void main() {{"
        "gl_PrimitiveShadingRateEXT = gl_ShadingRateFlag2VerticalPixelsEXT; }",
        "a.vert",
    )
    assert re.search(r"mov.u32u32 r0.x, (4|c)", written.main)


def test_derivatives_in_compute_shaders(build, hone, compile_glsl, tmp_path):
    source = f"""{extension("NV_compute_shader_derivatives")}{PICTURE}
    layout(local_size_x = 4, local_size_y = 2, derivative_group_%sNV) in;
    layout(binding = 1) buffer B {{ vec4 v[]; }};
    void main() {{
        uint id = gl_LocalInvocationIndex + 8u * gl_WorkGroupID.x;
        vec2 at = vec2(id & 1u, id >> 1) * 0.125;
        v[id] = texture(picture, at) + dFdy(at.y * at.y);
    }}"""
    linear = build(source % "linear", "a.comp").manifest
    assert (linear["needs_quads"], linear["square_quads"]) == (True, False)
    hone("compile", TARGET, for_vulkan_12(compile_glsl, source % "quads", "b.comp"), "-o", "b.bin")
    assert json.loads((tmp_path / "b.bin.json").read_text())["square_quads"]


@pytest.mark.parametrize("name", ["a.vert", "a.frag"])
def test_every_stage_knows_its_place_in_the_subgroup(build, name):
    code = build(
        f"{extension('KHR_shader_subgroup_basic')} layout(location = 0) out uint place;"
        "void main() { place = gl_SubgroupInvocationID; }",
        name,
    )
    assert "getfiberid" in code.main


def test_the_instance_index_needs_no_sum(build):
    code = build("layout(location = 0) out int i; void main() { i = gl_InstanceIndex; }", "a.vert")
    assert (code.lines[0], code.manifest["uploads"]) == ("end", [])


def test_sums_of_three_and_negated_choices_are_one_instruction(build):
    code = build(
        "layout(location = 0) in ivec3 i; layout(location = 1) in vec2 f;"
        "layout(location = 0) out int sum; layout(location = 1) out float choice;"
        "void main() { sum = i.x + i.y + i.z; choice = i.x != 0 ? -f.x : f.y; }",
        "a.vert",
    )
    assert sorted(line.split()[0] for line in code.lines[:3]) == ["end", "sad.s32", "sel.b32"]


@pytest.mark.parametrize(
    ("source", "feature"),
    [
        (
            "layout(push_constant) uniform Draw { uint v[65]; }; void main() { words[0] = v[64]; }",
            "over 256 bytes of push constants",
        ),
        ("layout(local_size_x = 1024, local_size_y = 3) in; void main() {}", "over 2048"),
    ],
)
def test_what_the_driver_does_not_offer_is_refused(hone, compile_glsl, source, feature):
    module = for_vulkan_12(compile_glsl, WORDS + source, "a.comp")
    assert re.search(
        f"a750 .*{feature}", hone("compile", TARGET, module, "-o", "a.bin", status=1).stderr
    )
