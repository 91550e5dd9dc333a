"""What the Adreno GPUs and their driver lack or demand, which equal results would not show."""

import json
import re
from functools import partial
from pathlib import Path

import pytest
from adreno_code import COLOUR, SMALL_TYPES, SY, Compiled, for_vulkan_12

TARGET = "--target=a630"
ADDRESSES = "#extension GL_EXT_buffer_reference : require\n"
UNSIZED = "#extension GL_EXT_nonuniform_qualifier : require\n"
ATTACHMENT = "layout(binding = 0, input_attachment_index = 0) uniform"


@pytest.fixture
def glsl(compile_glsl):
    return partial(for_vulkan_12, compile_glsl)


@pytest.fixture
def build(hone, glsl, tmp_path):
    return lambda source, name="a.frag", gpu="a630": Compiled(
        hone, gpu, glsl(source, name), tmp_path
    )


@pytest.fixture(params=["a630", "a750"])
def build_each(request, build):
    return partial(build, gpu=request.param)


def test_buffers_are_reached_by_whole_words(build):
    source = (Path(__file__).parents[1] / "adreno" / "narrow.comp").read_text()
    code = build(source.split("#version 450\n")[1], "a.comp")
    accesses = re.findall(r"\b(?:ldib|stib|ldg|stg|atomic)\S*", code.listing)
    assert {access.split(".")[0] for access in accesses} == {"ldib", "stib", "ldg", "atomic"}
    assert all("u32" in access for access in accesses)
    assert "1 same" in code.verdict()
    code.damage("ldib", lambda word: word ^ 1 << 49)
    assert "no 8- or 16-bit access" in code.verdict()


def test_whole_words_of_halves_need_no_atomics(build):
    code = build(
        f"{SMALL_TYPES}layout(binding = 0) coherent buffer B {{ f16vec4 v[]; }};"
        "void main() { v[gl_GlobalInvocationID.x] = f16vec4(gl_WorkGroupID, 1); }",
        "a.comp",
    )
    assert "atomic" not in code.listing
    assert "1 same" in code.verdict()


@pytest.mark.parametrize(("kind", "sample"), [("subpassInput", ""), ("subpassInputMS", ", 1")])
def test_attachments_are_read_at_the_layer_or_the_view(build_each, kind, sample):
    code = build_each(
        f"{ATTACHMENT} {kind} a; {COLOUR} void main() {{ colour = subpassLoad(a{sample}); }}"
    )
    assert re.search(r"isamm?\.a", code.listing)
    assert [v["meaning"] for v in code.manifest["varyings"]] == ["layer", "view_index"]
    assert "1 same" in code.verdict()
    code.damage("isam", lambda word: word & ~(1 << 49))
    assert "fragment's layer" in code.verdict()


@pytest.mark.parametrize("target", ["a630", "t860"])
@pytest.mark.parametrize(
    ("inputs", "statement", "per_sample"),
    [
        ("", "int unread = gl_SampleID;", True),
        ("", "vec2 unread = gl_SamplePosition;", True),
        ("layout(location = 1) sample in float f;", "float unread = f;", True),
        ("layout(location = 1) in B { float e; sample float f; } b[2];", "float x = b[0].e;", True),
        ("layout(location = 1) centroid in float f;", "float unread = f;", False),
    ],
)
def test_sample_shading_follows_the_interface(
    hone, glsl, tmp_path, target, inputs, statement, per_sample
):
    source = f"{COLOUR} {inputs} void main() {{ {statement} colour = uv.xyxy; }}"
    hone("compile", "--target", target, glsl(source, "a.frag"), "-o", "a.bin")
    assert json.loads((tmp_path / "a.bin.json").read_text())["per_sample"] is per_sample


def test_members_of_an_array_of_blocks_keep_their_interpolation(build):
    code = build(
        f"{COLOUR} layout(location = 1) in B {{ float e; flat float f; }} b[2];"
        "void main() { colour = vec4(b[0].e, b[0].f, b[1].e, b[1].f); }"
    )
    flat = {v["location"]: v["is_flat"] for v in code.manifest["varyings"]}
    assert flat == {1: False, 2: True, 3: False, 4: True}


OPTIONAL = f"""{ADDRESSES}{COLOUR}
layout(buffer_reference) readonly buffer Far {{ vec4 far; }};
layout(binding = 0) uniform Block {{ vec4 near, second, rows[64], last; float steps[9]; }};
layout(binding = 1) readonly buffer Buffer {{ vec4 stored; }};
layout(binding = 2) uniform sampler2D picture;
layout(push_constant) uniform Draw {{ Far pointer; int has, row; }};
"""


@pytest.mark.parametrize("guard", ["if (has != 0)", "if (has == 0) discard;"])
@pytest.mark.parametrize(
    ("value", "access"),
    [
        ("near", "ldc"),
        ("rows[row]", "ldc"),
        ("rows[row / 4][int(uv.x) & 3]", "ldc"),
        ("stored.x", "isam"),
        ("pointer.far", "ldg"),
        ("texture(picture, uv)", "sam"),
        ("textureLod(picture, vec2(0.5), 0.0)", "saml"),
        ("float(textureSize(picture, 0).x)", "getsize"),
    ],
)
def test_a_guarded_access_stays_behind_its_guard(build_each, guard, value, access):
    code = build_each(f"{OPTIONAL} void main() {{ colour = uv.xyxy; {guard} colour *= {value}; }}")
    assert access not in code.preamble
    assert not code.manifest["prefetches"]
    assert re.search(r"\bbr .*" + access, code.main, re.S)
    assert access not in code.main.split("br ")[0]


def test_a_block_is_copied_only_as_far_as_it_is_sure_to_go(build_each):
    body = "colour = uv.xyxy * near; if (has != 0) colour *= texture(picture, uv) * {};"
    within = build_each(f"{OPTIONAL} void main() {{ {body.format('second')} }}")
    assert "ldc" not in within.main
    beyond = build_each(f"{OPTIONAL} void main() {{ {body.format('last')} }}")
    assert (beyond.preamble.count("ldc"), beyond.main.count("ldc")) == (1, 1)


def test_a_discarded_pixel_stays_for_its_neighbours_derivatives(build_each):
    body = "if (uv.x < 0.5) discard; colour = texture(picture, uv * uv);"
    assert "br " not in build_each(f"{OPTIONAL} void main() {{ {body} }}").main


def test_derivatives_are_taken_before_a_neighbour_leaves(build_each):
    body = "vec4 c = texture(picture, uv * sqrt(uv)); if (uv.x < 0.5) discard; colour = c * last;"
    main = build_each(f"{OPTIONAL} void main() {{ {body} }}").main
    assert main.index("sam") < main.index("br ") < main.index("ldc")


def test_no_two_descriptors_share_a_place(build_each):
    code = build_each(
        f"""{UNSIZED}{COLOUR}
        layout(binding = 0) uniform sampler2D albedo[];
        layout(binding = 1) uniform Tint {{ vec4 tint; }} tints[];
        layout(binding = 2) uniform sampler2D normals[];
        layout(binding = 3) uniform sampler2D fixed_ones[3];
        layout(push_constant) uniform Draw {{ uint id; }};
        void main() {{
            uint n = id & 1u;
            colour = texture(albedo[n], uv) + texture(normals[n + 1u], uv) * tints[2].tint +
                     texture(fixed_ones[n], uv) * tints[n].tint;
        }}"""
    )
    places = [
        b["slot"] + element * b["stride"] + part
        for b in code.manifest["bindings"]
        for element in range(b["count"] or 5000)
        for part in range(1 + (b["kind"] == "combined_sampler"))
    ]
    assert len(set(places)) == len(places) == 5 * 5000 + 6
    assert "1 same" in code.verdict()


def test_a_buffer_is_marked_non_uniform_wherever_the_decoration_was(build):
    code = build(
        f"{UNSIZED}layout(binding = 0) buffer B {{ uint v; }} b[];"
        "void main() { uint id = gl_LocalInvocationID.x; b[id].v = b[nonuniformEXT(id)].v + 1u; }"
        "layout(local_size_x = 2) in;",
        "a.comp",
    )
    assert re.findall(r"(?:isam|stib)\S*\.(nonuniform|uniform)", code.listing) == ["nonuniform"] * 2


IN_PLACE = """layout(local_size_x = 4) in;
layout(binding = 0) buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b[]; };
#define ID gl_GlobalInvocationID.x
"""


def test_a_load_before_any_write_uses_the_texture_cache(build_each):
    body = "uint old = a[ID]; a[ID] = 5u; b[ID] = old + a[ID ^ b[ID] & 0u];"
    code = build_each(f"{IN_PLACE} void main() {{ {body} }}", "a.comp")
    between = code.lines[code.find("isam") + 1 : code.find("stib") + 1]
    assert any("(sy)" in line for line in between), "the store may overtake the load"
    assert "1 same" in code.verdict()
    assert "missing (sy)" in code.verdict_after(r"\(sy\)(?!.*shpe)", lambda word: word & ~SY)


@pytest.mark.parametrize(
    "body",
    [
        "b[ID] = 1u; b[ID + 64u] = a[ID];",
        "for (uint i = ID; i < 64u; i += gl_NumWorkGroups.x) b[i] = a[i];",
        "memoryBarrierBuffer(); b[ID] = a[ID];",
    ],
)
def test_a_load_that_a_write_may_precede_avoids_the_texture_cache(build_each, body):
    listing = build_each(f"{IN_PLACE} void main() {{ {body} }}", "a.comp").listing
    assert "ldib" in listing
    assert "isam" not in listing


def test_an_output_has_only_the_components_that_are_written(build_each):
    code = build_each(f"{COLOUR} void main() {{ colour.x = uv.x * uv.y; }}")
    assert [port["mask"] for port in code.manifest["outputs"]] == [1]
    assert "1 same" in code.verdict()


def test_varyings_stay_for_a_read_after_a_subgroup_operation(build_each):
    code = build_each(
        f"#extension GL_KHR_shader_subgroup_vote : require\n{COLOUR}"
        "layout(location = 1) flat in int late;"
        "void main() { colour = vec4(uv, subgroupAny(uv.x > 0.5), late + gl_Layer); }"
    )
    assert not re.search(r"\(ei\).*(bary\.f|flat\.b)", code.listing, re.S)
    assert "1 same" in code.verdict()


def test_shared_variables_are_not_padded(build):
    names = [f"s{n}" for n in range(2500)]
    declarations = "".join(f"shared uint {name};" for name in names)
    uses = "".join(f"atomicAdd({name}, 1u);" for name in names)
    code = build(f"{declarations} void main() {{ {uses} }}", "a.comp")
    assert code.manifest["shared_bytes"] == 10000


def test_arrays_that_are_not_used_together_share_private_memory(build_each):
    def stage(name):
        return (
            f"uint {name}[20]; for (uint i = 0u; i < 20u + (x & 0u); i++) {name}[i] = x * i;"
            f"{name}[x % 20u] = 7u; x += {name}[v[1] % 20u];"
        )

    code = build_each(
        "layout(binding = 0) buffer B { uint v[3]; };"
        f"void main() {{ uint x = v[0]; {stage('a')} {stage('b')} {stage('c')}"
        "v[2] = x + a[x % 20u]; }",
        "a.comp",
    )
    assert code.manifest["private_bytes"] == 160
    assert "1 same" in code.verdict()


def test_built_in_inputs_take_one_component_each(build_each):
    total = "+".join(f"v[{n}]" for n in range(28))
    distances = "+".join(f"gl_ClipDistance[{n}]" for n in range(8))
    code = build_each(
        "layout(location = 0) in vec4 v[28]; layout(location = 0) out vec4 colour;"
        f"void main() {{ colour = {total} + ({distances}); }}"
    )
    assert max(v["place"] for v in code.manifest["varyings"]) == 119
    assert "1 same" in code.verdict()


@pytest.mark.parametrize(
    ("name", "source", "feature"),
    [
        (
            "a.comp",
            f"{SMALL_TYPES}layout(binding = 0) volatile buffer B {{ uint16_t v[]; }};"
            "void main() { v[1] = uint16_t(1); }",
            "16-bit stores to coherent or volatile",
        ),
        (
            "a.comp",
            f"{SMALL_TYPES}layout(binding = 0) buffer B {{ int n; uint16_t v[]; }};"
            "void main() { n = v.length(); }",
            "length of an array of 8- or 16-bit",
        ),
        (
            "a.comp",
            "layout(binding = 0) buffer B { uint n; };"
            "void main() { uint a[33000]; a[n] = 1u; n = a[n / 2u]; }",
            "a630 .* (private memory|local variables)",
        ),
        (
            "a.frag",
            f"{UNSIZED}{ATTACHMENT} subpassInput a[2]; {COLOUR}"
            "void main() { colour = subpassLoad(a[int(uv.x)]); }",
            "arrays of input attachments",
        ),
        (
            "a.frag",
            f"layout(binding = 0) uniform sampler2D a[9000000]; {COLOUR}"
            "void main() { colour = texture(a[1], uv); }",
            "descriptors in a set",
        ),
        (
            "a.frag",
            "layout(location = 0) in vec4 v[32]; layout(location = 0) out vec4 colour;"
            "void main() { colour = v[int(v[0].x)]; }",
            "124 components",
        ),
        (
            "a.frag",
            "layout(location = 1, index = 1) out vec4 c; void main() { c = vec4(1); }",
            "dual-source",
        ),
        (
            "a.vert",
            "layout(location = 0) out vec4 v[32];"
            "void main() { gl_Position = vec4(1); for (int i = 0; i < 32; i++) v[i] = vec4(i); }",
            "128 components",
        ),
        (
            "a.vert",
            "#extension GL_EXT_spirv_intrinsics : require\n"
            "spirv_decorate(capabilities = [33], 11, 4) out float cull[3];"
            "void main() { gl_ClipDistance[5] = 1.0; cull[2] = 1.0; }",
            "8 clip and cull",
        ),
    ],
)
def test_limits_are_refused_by_name(hone, glsl, name, source, feature):
    printed = hone("compile", TARGET, glsl(source, name), "-o", "a.bin", status=1).stderr
    assert re.search(feature, printed)


def test_a_switch_spills_only_what_each_case_changes(build, stats):
    count = 240
    cases = "".join(f"case {n}u: r{n} = r{(n + 1) % count} * 7u; break;" for n in range(count))
    code = build(
        "layout(binding = 0) buffer B { uint v[8]; };"
        "void main() { uint x = v[gl_WorkGroupID.x & 3u];"
        + "".join(f"uint r{n} = x ^ {n}u;" for n in range(count))
        + f"for (uint i = 0u; i < (x & 3u); i++) switch (v[i] % {count}u) {{ {cases} }}"
        + "".join(f"x = x * 3u + r{n};" for n in range(count))
        + "v[4u + (gl_WorkGroupID.x & 3u)] = x; }",
        "a.comp",
    )
    (row,) = stats(TARGET, code.module)
    assert 0 < row["stp"] + row["ldp"] < 4 * count
    assert "1 same" in code.verdict()


def test_thousands_of_values_live_through_thousands_of_blocks(build):
    count = 1500
    code = build(
        "layout(binding = 0) buffer B { uint v[]; }; void main() { uint x = v[0];"
        + "".join(f"uint r{n} = atomicAdd(v[1], x);" for n in range(count))
        + "".join(f"if (x != {n}u) r{n // 2} += atomicAdd(v[2], 1u);" for n in range(count))
        + "".join(f"x = x * 3u + r{n};" for n in range(count))
        + "v[3] = x; }",
        "a.comp",
    )
    assert 4 * count <= code.manifest["private_bytes"] <= 16 * count
    assert "1 same" in code.verdict()
