"""hone link, and hone check on a pipeline."""

import re
import struct

import pytest
from conftest import tool

HEAD = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : enable
#extension GL_EXT_fragment_shader_barycentric : enable
"""
UNIFORMS = "layout(binding = 0) uniform U { int n; float k; };\n"


def at(location, component=None):
    suffix = "" if component is None else f", component = {component}"
    return f"layout(location = {location}{suffix})"


def expand(text):
    """@3 is location 3, and @3.1 its component 1."""
    mesh = "#extension GL_EXT_mesh_shader : enable\n" if re.search("Mesh|perprim", text) else ""
    return HEAD + mesh + UNIFORMS + re.sub(r"@(\d+)(?:\.(\d))?", lambda m: at(m[1], m[2]), text)


def vertex(declarations, body):
    return f"@0 in vec4 p; @1 in vec4 q; {declarations} void main() {{ gl_Position = p; {body} }}"


def fragment(declarations, value):
    return f"@0 out vec4 color; {declarations} void main() {{ color = vec4({value}); }}"


def interface(text, storage):
    """{location: "type Decoration..."} of a listing's inputs or outputs."""
    found = {}
    for name, pointee in re.findall(rf"(%\w+) = OpVariable %_ptr_{storage}_(\w+) ", text):
        notes = re.findall(rf"OpDecorate {name} (.*)", text)
        locations = [int(note.split()[1]) for note in notes if note.startswith("Location")]
        others = sorted(note for note in notes if not note.startswith("Location"))
        kind = re.sub(r"_arr_(.*?)_u?int_\d+$", r"\1[]", pointee)
        for location in locations:
            assert location not in found
            found[location] = " ".join([kind, *others])
    return found


@pytest.fixture(scope="module")
def compiled():
    """The modules that glslang has made, as many tests share theirs."""
    return {}


@pytest.fixture
def build(compile_glsl, compiled, tmp_path):
    """build(vert=..., frag=...) gives the modules' paths."""

    def run(folder="in", env="vulkan1.2", options=(), **stages):
        paths = [tmp_path / folder / f"a.{stage}.spv" for stage in stages]
        (tmp_path / folder).mkdir(exist_ok=True)
        for path, (stage, text) in zip(paths, stages.items(), strict=True):
            key = (expand(text), f"glsl/a.{stage}", "--target-env", env, *options)
            if key not in compiled:
                compiled[key] = compile_glsl(*key).read_bytes()
            path.write_bytes(compiled[key])
        return paths

    return run


@pytest.fixture
def link(hone, build, validate, disassemble, tmp_path):
    """link(*flags, vert=..., frag=...) gives the listings, which are valid and run the same."""

    def run(*flags, **stages):
        paths = build(**stages)
        assert hone("link", *flags, *reversed(paths), "-o", "out").stderr == ""
        listings = {}
        for path in paths:
            validate(tmp_path / "out" / path.name)
            listings[path.name.split(".")[1]] = disassemble(tmp_path / "out" / path.name)
        verdict = hone("check", "--link", "--seeds=16", *paths, "out").stdout
        assert verdict.endswith(f"{len(paths)} same, 0 different, 0 skipped\n")
        return listings

    return run


# The vertex stage's declarations and code, the fragment stage's declarations and value, and what
# the vertex stage's outputs become.
PAIRS = {
    "unread": (
        "@0 out vec4 a; @5 out vec4 b;",
        "a = sin(p); b = q;",
        "@0 in vec4 a; @5 in vec4 b;",
        "b",
        {0: "v4float"},
    ),
    "unread lanes": ("@0 out vec4 a;", "a = q;", "@0 in vec4 a;", "(a * k).ywyw", {0: "v2float"}),
    "longer output": ("@0 out vec4 a;", "a = q;", "@0 in vec3 a;", "a, 1", {0: "v3float"}),
    "unread input without output": ("", "", "@7 in vec3 a;", "k", {}),
    "constants": (
        "@0 out vec4 a; @1 flat out int b;",
        "a = vec4(q.x, 0.3, 0, 2); if (k > 0.5) b = 7;",
        "@0 in vec4 a; @1 flat in int b;",
        "a * b",
        {0: "float"},
    ),
    "two constants": (
        "@0 out float a;",
        "a = 1; if (q.x > 0.5) return; a = 2;",
        "@0 in float a;",
        "a",
        {0: "float"},
    ),
    "duplicates": (
        "@0 out vec2 a; @1 out vec4 b;",
        "a = q.xy * k; b = a.yxxy;",
        "@0 in vec2 a; @1 in vec4 b;",
        "a.xxyy + b",
        {0: "v2float"},
    ),
    "duplicates on one path": (
        "@0 out float a; @1 out float b;",
        "a = q.x; b = q.x; if (q.y > 0.5) return; b = q.z;",
        "@0 in float a; @1 in float b;",
        "a, b, a, b",
        {0: "v2float"},
    ),
    "duplicates interpolated otherwise": (
        "@0 out float a; @1 out float b; @2 out float c; @3 out float d; @4 out float e;",
        "a = b = c = d = q.x; e = q.y;",
        "@0 in float a; @1 flat in float b; @2 noperspective in float c; @3 centroid in float d;"
        "@4 flat in float e;",
        "a, b + e, c, d",
        {0: "float", 1: "v2float", 2: "float", 3: "float"},
    ),
    "cut to fit": (
        "@0 out vec3 a; @1 out vec3 b; @2 out vec2 c;",
        "a = q.xyz; b = p.xyz; c = q.ww * p.xw;",
        "@0 in vec3 a; @1 in vec3 b; @2 in vec2 c;",
        "a * b - b.zxy, c.x / c.y",
        {0: "v4float", 1: "v4float"},
    ),
    "precision": (
        "@0 out mediump float a; @1 out float b; @2 out mediump float c;",
        "a = q.x; b = q.x; c = q.z;",
        "@0 in mediump float a; @1 in float b; @2 in mediump float c;",
        "a, b, c, 1",
        {0: "v2float RelaxedPrecision", 1: "float"},
    ),
    "invariance": (
        "@0 invariant out vec2 a; @1 out float b; @2 invariant out float c;",
        "a = vec2(q.x * k, 1); b = q.y; c = q.z;",
        "@0 in vec2 a; @1 in float b; @2 in float c;",
        "a, b, c",
        {0: "v3float Invariant", 1: "float"},
    ),
    "captured": (
        "layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec2 a; @1 out float b;"
        "layout(location = 2, xfb_buffer = 0, xfb_offset = 8) out vec2 c; @3 out float d;",
        "a = q.xy; b = q.z; c = vec2(3, 4); d = q.w;",
        "@1 in float b; @2 in vec2 c; @3 in float d;",
        "b, c, d",
        {
            0: "v2float Offset 0 XfbBuffer 0 XfbStride 16",
            1: "v2float",
            2: "v2float Offset 8 XfbBuffer 0 XfbStride 16",
        },
    ),
    "unread input that asks for sample shading": (
        "@0 out vec2 a; @1 out vec2 b; @2 out vec2 c;",
        "a = q.xy; b = q.zw; c = p.xy;",
        "@0 sample in vec2 a; @2 in vec2 c;",
        "c, c",
        {0: "v2float", 1: "v2float"},
    ),
    "interpolation function": (
        "@0 out float a; @2 out vec2 b; @3 out float c;",
        "a = q.x; b = q.yz; c = q.w;",
        "@0 in float a; @2 in vec2 b; @3 in float c;",
        "a, interpolateAtOffset(b, vec2(0.25)), c",
        {0: "v2float", 2: "v2float"},
    ),
    "per vertex": (
        "@0 out vec2 a; @1 out vec2 b; @2 out vec2 c;",
        "a = q.xy; b = q.zw; c = q.xy;",
        "@0 pervertexEXT in vec2 a[]; @1 pervertexEXT in vec2 b[]; @2 in vec2 c;",
        "a[1] - b[n & 1], c",
        {0: "v4float", 1: "v2float"},
    ),
    "components": (
        "@1.0 out float a; @1.1 out float b; @1.2 out vec2 c; @2.3 out float d;",
        "a = q.x; b = q.y; c = q.zw; d = p.x;",
        "@1.0 in float a; @1.2 in vec2 c; @2.3 in float d;",
        "a, c, d",
        {0: "v4float"},
    ),
    "block": (
        "struct S { vec2 s; float t[2]; }; @1 out B { vec3 a; S b; flat int c; mat2 d; } o;",
        "o.a = q.xyz; o.b = S(p.xy, float[](p.z, p.w)); o.c = n; o.d = mat2(q * p);",
        "struct S { vec2 s; float t[2]; }; @1 in B { vec3 a; S b; flat int c; mat2 d; } o;",
        "o.b.t[1], o.c, o.d[1] * o.a.y",
        {0: "v4float", 1: "int Flat"},
    ),
    "members with locations": (
        "out B { @4 vec2 a; @1 vec2 b; @2 vec4 c; };",
        "a = q.xy; b = q.zw; c = p;",
        "in B { @4 vec2 a; @1 vec2 b; @2 vec4 c; };",
        "a, b",
        {0: "v4float"},
    ),
    "matrix": (
        "@0 out mat4x2 a;",
        "a = mat4x2(p, q);",
        "@0 in mat4x2 a;",
        "vec2(k, 2) * a",
        {0: "v4float", 1: "v4float"},
    ),
    "variable index": (
        "@0 out float a[2]; @2 out float b[2]; @4 out float c; @5 out float d[2];",
        "a[0] = q.x; a[1] = q.y; b[n & 1] = q.z; c = q.w; d[n & 1] = p.x; d[~n & 1] = p.y;",
        "@0 in float a[2]; @4 in float c; @5 in float d[2];",
        "a[n & 1], c, d[0], 1",
        {0: "float[]", 2: "float", 5: "float[]"},
    ),
    "read back": (
        "@0 out B { vec2 a; vec2 b; };",
        "a = q.xy; for (int i = 0; i < n; i++) a *= p.xy; b = a + k;",
        "@0 in B { vec2 a; vec2 b; };",
        "b, b",
        {0: "v2float"},
    ),
    "64 bits": (
        "@0 flat out dvec3 a; @2 flat out double b; @3 flat out dvec4 c;",
        "a = q.xyz; b = q.w; c = p;",
        "@0 flat in dvec3 a; @2 flat in double b; @3 flat in dvec4 c;",
        "a.xz, b, c.w",
        {0: "v2double Flat", 1: "v2double Flat"},
    ),
    "16 bits": (
        "@0 out f16vec2 a; @1 out float b; @2 out float16_t c; @3 flat out i16vec2 d;",
        "a = f16vec2(q.xy); b = q.z; c = float16_t(q.w) * a.x; d = i16vec2(-n, 1) * int16_t(2);",
        "@0 in f16vec2 a; @1 in float b; @2 in float16_t c; @3 flat in i16vec2 d;",
        "a * c, b, d.x * d.y",
        {0: "v3half", 1: "float", 2: "v2short Flat"},
    ),
}


def pair(name):
    outputs, code, inputs, value, _ = PAIRS[name]
    return {"vert": vertex(outputs, code), "frag": fragment(inputs, value)}


@pytest.mark.parametrize("name", PAIRS)
def test_pair(link, name):
    listings = link(**pair(name))
    assert interface(listings["vert"], "Output") == PAIRS[name][-1]
    assert set(interface(listings["frag"], "Input")) <= set(PAIRS[name][-1])
    assert "Sin" not in listings["vert"]


TESSELLATED = {
    "vert": vertex(
        "@0 out vec4 a; @1 out vec4 b; @2 out vec2 c; @3 out float d;",
        "a = q; b = sin(q); c = vec2(0.5, p.y); d = p.x;",
    ),
    "tesc": """layout(vertices = 3) out;
        @0 in vec4 a[]; @1 in vec4 b[]; @2 in vec2 c[]; @3 in float d[];
        @0 out vec4 e[]; @1 out vec4 f[]; @2 out vec2 g[]; @3 out float shared_[];
        @4 patch out vec2 h; @5 patch out P { float i; float j; };
        #define I gl_InvocationID
        void main() {
            gl_out[I].gl_Position = gl_in[I].gl_Position;
            e[I] = a[I]; f[I] = b[I]; g[I] = c[I]; shared_[I] = d[I];
            barrier();
            if (I == 0) {
                h = vec2(shared_[1], shared_[2]); i = a[2].x; j = b[1].y;
                gl_TessLevelOuter[0] = shared_[2];
            }
        }""",
    "tese": """layout(triangles) in;
        @0 in vec4 e[]; @1 in vec4 f[]; @2 in vec2 g[];
        @4 patch in vec2 h; @5 patch in P { float i; float j; };
        @0 out vec4 l; @1 out vec4 m; @2 out vec2 o;
        void main() {
            gl_Position = gl_in[1].gl_Position * gl_TessCoord.x;
            l = e[0] * gl_TessCoord.y + e[n & 1]; m = f[2] * j; o = g[1] * h + i;
        }""",
    "geom": """layout(triangles) in; layout(triangle_strip, max_vertices = 4) out;
        @0 in vec4 l[]; @1 in vec4 m[]; @2 in vec2 o[];
        @0 out vec4 r; @1 out vec4 s; @2 out vec2 t; @3 out vec2 u;
        void main() {
            for (int v = 0; v < 3 + (n & 1); v++) {
                gl_Position = gl_in[v % 3].gl_Position;
                r = l[v % 3]; s = m[v % 3]; t = u = o[v % 3];
                EmitVertex();
            }
            EndPrimitive();
        }""",
    "frag": fragment("@0 in vec4 r; @2 in vec2 t; @3 in vec2 u;", "r.xy, t + u.yx"),
}

MESH = {
    "mesh": """layout(local_size_x = 4) in;
        layout(triangles, max_vertices = 4, max_primitives = 2) out;
        @0 out vec2 a[]; @1 out vec4 b[]; @2 out vec2 c[];
        @3 perprimitiveEXT out float d[]; @4 perprimitiveEXT out vec2 e[];
        void main() {
            uint i = gl_LocalInvocationIndex;
            SetMeshOutputsEXT(4, 2);
            gl_MeshVerticesEXT[i].gl_Position = vec4(i);
            a[i] = vec2(i * k, k); b[i] = sin(vec4(k)); c[i] = vec2(i + k, 1);
            if (i < 2) {
                gl_PrimitiveTriangleIndicesEXT[i] = uvec3(0, 1, 2) + i;
                d[i] = i - k; e[i] = vec2(k / (i + 1));
            }
        }""",
    "frag": fragment(
        "@0 in vec2 a; @2 in vec2 c; @3 perprimitiveEXT in float d; @4 perprimitiveEXT in vec2 e;",
        "a * c, d, e.x * e.y",
    ),
}


@pytest.mark.parametrize("env", ["vulkan1.0", "vulkan1.3"])
def test_five_stages(link, env):
    listings = link(env=env, **TESSELLATED)
    assert "Sin" not in listings["vert"]
    assert {stage: interface(listings[stage], "Output") for stage in list(listings)[:4]} == {
        "vert": {0: "v4float"},
        "tesc": {0: "v3float[]", 1: "float[]", 2: "v3float Patch"},
        "tese": {0: "v4float"},
        "geom": {0: "v4float"},
    }


def test_mesh(link):
    listings = link(**MESH)
    assert interface(listings["mesh"], "Output") == {0: "v3float[]", 1: "v2float[] PerPrimitiveEXT"}
    assert interface(listings["frag"], "Input") == {0: "v3float", 1: "v2float PerPrimitiveEXT"}


def test_task_stage_is_only_optimized(hone, build):
    payload = "taskPayloadSharedEXT float scale;"
    task = payload + "void main() { scale = k; EmitMeshTasksEXT(1, 1, 1); }"
    mesh = payload + MESH["mesh"].replace("i * k", "i * scale")
    paths = build(task=task, mesh=mesh, frag=MESH["frag"])
    assert hone("link", *paths, "-o", "out", "--validate").stderr == ""
    assert hone("check", "--seeds=4", *paths, "out").stdout.endswith(
        "2 same, 0 different, 1 skipped\n"
    )


def test_ends_of_a_partial_pipeline_stay(link):
    listings = link(tese=TESSELLATED["tese"], geom=TESSELLATED["geom"])
    assert set(interface(listings["tese"], "Input")) == {0, 1, 2, 4, 5}
    assert set(interface(listings["geom"], "Output")) == {0, 1, 2, 3}


def test_invariant_position_gets_no_constant(link):
    geometry = """layout(points) in; layout(points, max_vertices = 1) out; @0 in float a[];
        invariant gl_Position; void main() { gl_Position = vec4(a[0] * k); EmitVertex(); }"""
    listings = link(vert=vertex("@0 out float a;", "a = 0.3;"), geom=geometry)
    assert interface(listings["geom"], "Input") == {0: "float[]"}


def test_debug_information(link):
    listings = link(options=["-gVS"], **pair("block"))
    assert interface(listings["vert"], "Output") == PAIRS["block"][-1]


@pytest.mark.parametrize("flag", ["-O0", "--bisect=0", "--preserve-interface"])
def test_flags_that_keep_the_locations(link, flag):
    assert set(interface(link(flag, **pair("unread"))["vert"], "Output")) == {0, 5}


def test_ids_are_preserved_on_request(hone, build, tmp_path):
    paths = build(**pair("cut to fit"))
    hone("link", "--preserve-ids", *paths, "-o", "out", "--validate")
    before, after = (
        re.search(r'OpName (%\d+) "q"', tool("spirv-dis", "--raw-id", path).decode())[1]
        for path in (paths[0], tmp_path / "out/a.vert.spv")
    )
    assert before == after


def test_edits_are_valid_without_the_optimizer(link):
    link("--disable=dce,dead-globals,lanes,fold,localize,promote", **pair("block"))
    link("--disable=dce,dead-globals,lanes,fold,localize,promote", **TESSELLATED)


def test_initializers(hone, assemble, build, validate, disassemble, tmp_path):
    declarations = "@0 out float a; @1 out float b; @2 out float c;"
    vert, frag = build(
        vert=vertex(declarations, "a = q.x; if (q.y > 0.5) b = 2;"),
        frag=fragment(declarations.replace("out", "in"), "a, b, c, 1"),
    )
    text = disassemble(vert).replace(
        "OpTypeFloat 32", "OpTypeFloat 32\n%null = OpConstantNull %float"
    )
    text = re.sub(r"(%[bc] = OpVariable .*)", r"\1 %null", text)
    assemble(text, "in/a.vert.spv", "spv1.5")
    hone("link", vert, frag, "-o", "out")
    validate(tmp_path / "out/a.vert.spv")
    assert interface(disassemble(tmp_path / "out/a.vert.spv"), "Output") == {0: "v2float"}
    hone("check", "--link", vert, frag, "out")


def test_glsl_es_still_matches_by_name(link, tmp_path):
    link(**pair("cut to fit"))
    varyings = [
        re.findall(r"^varying .* (\w+);", text.decode(), re.MULTILINE)
        for stage in ("vert", "frag")
        for text in [
            tool("spirv-cross", "--es", "--version", "100", tmp_path / f"out/a.{stage}.spv")
        ]
    ]
    assert sorted(varyings[0]) == sorted(varyings[1]) == ["vert_out0", "vert_out1"]


def test_size_from_a_specialization_constant_stays_unlinked(hone, build, disassemble, tmp_path):
    array = "layout(constant_id = 0) const int N = 2; @1 %s float a[N];"
    paths = build(
        vert=vertex("@0 out vec4 b;" + array % "out", "b = q; a[0] = q.x;"),
        frag=fragment(array % "in", "a[0]"),
    )
    assert "stages stay unlinked" in hone("link", *paths, "-o", "out").stderr
    assert set(interface(disassemble(tmp_path / "out/a.vert.spv"), "Output")) == {0, 1}
    assert hone("link", "--spec", "0=3", *paths, "-o", "out").stderr == ""
    assert interface(disassemble(tmp_path / "out/a.vert.spv"), "Output") == {0: "float"}
    hone("check", "--link", "--spec", "0=3", *paths, "out")


def test_passthrough_stays_unlinked(hone, build, disassemble, tmp_path):
    geometry = """#extension GL_NV_geometry_shader_passthrough : require
        layout(triangles) in; layout(passthrough, location = 5) in vec4 b[];
        void main() { gl_Layer = n; }"""
    paths = build(geom=geometry, **pair("unread"))
    assert "passes its inputs through" in hone("link", *paths, "-o", "out").stderr
    assert 5 in interface(disassemble(tmp_path / "out/a.vert.spv"), "Output")


def test_unknown_opcode_passes_through(hone, build, disassemble, tmp_path):
    vert, frag = build(**pair("unread"))
    frag.write_bytes(frag.read_bytes() + struct.pack("<I", 1 << 16 | 0xFFF0))
    assert "passes through unchanged" in hone("link", vert, frag, "-o", "out").stderr
    assert (tmp_path / "out" / frag.name).read_bytes() == frag.read_bytes()
    assert set(interface(disassemble(tmp_path / "out" / vert.name), "Output")) == {0, 5}


@pytest.mark.parametrize(
    ("inputs", "value", "message"),
    [
        ("@3 in vec2 a;", "a, a", "reads location 3 ('a'), but the vertex stage"),
        ("@1 in vec3 a;", "a, 1", "reads location 1, component 2 ('a'), but the vertex stage"),
        ("@1 flat in ivec2 a;", "a, a", "reads location 1 ('a') as int32, but"),
        ("@1 flat in double a;", "a", "reads location 1 ('a') as float64, but"),
    ],
)
def test_mismatch(hone, build, tmp_path, inputs, value, message):
    paths = build(vert=vertex("@1 out vec2 a;", "a = q.xy;"), frag=fragment(inputs, value))
    error = hone("link", *paths, "-o", "out", status=1).stderr
    assert f"a.frag.spv: the fragment stage {message}" in error
    assert not (tmp_path / "out").exists()


def test_what_is_no_pipeline(hone, build):
    vert, tesc, _, _, frag = build(**TESSELLATED)
    (compute,) = build(comp="void main() {}")
    (other,) = build("other", vert=TESSELLATED["vert"])
    for paths, message in [
        ([vert], "is the only stage"),
        ([vert, frag, other], "are both vertex stages"),
        ([vert, tesc, frag], "cannot follow the tessellation control stage"),
        ([vert, compute], "a.comp.spv: no entry point of a graphics stage"),
        ([vert, "none.spv"], "none.spv: cannot read"),
    ]:
        assert message in hone("link", *paths, "-o", "out", status=1).stderr
    hone("link", vert, frag, status=2)
    hone("link", *build(**pair("unread")), "-o", "-", status=2)


def test_all_or_none_and_no_input_is_replaced(hone, build, tmp_path):
    paths = build(**pair("unread"))
    before = [path.read_bytes() for path in paths]
    assert "cannot write" in hone("link", *paths, "-o", "in", status=1).stderr
    assert [path.read_bytes() for path in paths] == before
    (tmp_path / "out/a.frag.spv").mkdir(parents=True)
    hone("link", *paths, "-o", "out", status=1)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.frag.spv"]


def test_sources_and_a_module_with_both_stages(hone, build, disassemble, tmp_path):
    for stage, text in pair("unread").items():
        (tmp_path / f"s.{stage}").write_text(expand(text))
    hone("link", "s.frag", "s.vert", "-o", "out")
    tool("spirv-link", *build(env="vulkan1.1", **pair("unread")), "-o", tmp_path / "both.spv")
    hone("link", "both.spv", "-o", "out", "--validate")
    for name in ("s", "both"):
        for stage, storage in [("vert", "Output"), ("frag", "Input")]:
            listing = disassemble(tmp_path / f"out/{name}.{stage}.spv")
            assert interface(listing, storage) == {0: "v4float"}
    hone("check", "s.vert", "s.frag", "out")
    hone("check", "--link", "both.spv", "out")


# The pipeline, the stage to damage, a pattern in its linked listing and what replaces that, and
# the stage that shows it.
FAULTS = {
    "location": (pair("cut to fit"), "frag", r"Location 1", "Location 2", "frag"),
    "lanes": (pair("unread lanes"), "vert", r" 1 3\n", " 3 1\n", "frag"),
    "constant": (pair("constants"), "frag", r"OpConstant %float 7", "OpConstant %float 8", "frag"),
    "flat": (pair("duplicates interpolated otherwise"), "frag", r".* Flat", "", "frag"),
    "centroid": (pair("duplicates interpolated otherwise"), "frag", r".* Centroid", "", "frag"),
    "invariant": (pair("invariance"), "vert", r".* Invariant", "", "vert"),
    "precision": (
        pair("unread"),
        "vert",
        r"(OpDecorate %b) Location 0",
        r"\g<0>\n\1 RelaxedPrecision",
        "frag",
    ),
    "captured": (pair("captured"), "vert", r"OpStore %a .*", "", "vert"),
    "sample": (
        pair("unread input that asks for sample shading"),
        "frag",
        r".*%a Sample",
        "",
        "frag",
    ),
    "position": (pair("unread"), "vert", r"OpStore %\d+ .*", "", "vert"),
    "first of five": (
        TESSELLATED,
        "vert",
        r"Location 0\n(?![\s\S]*Location)",
        "Location 3\n",
        "frag",
    ),
    "barrier": (TESSELLATED, "tesc", r"OpControlBarrier .*", "", "tesc"),
    "patch": (TESSELLATED, "tese", r"Location 2", "Location 3", "frag"),
    "emit": (TESSELLATED, "geom", r"OpEmitVertex", "OpEmitVertex\nOpEndPrimitive", "geom"),
    "per primitive": (MESH, "frag", r".* PerPrimitiveEXT", "", "frag"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_check_finds_planted_fault(hone, build, assemble, disassemble, tmp_path, name):
    stages, victim, pattern, replacement, witness = FAULTS[name]
    paths = build(**stages)
    hone("link", *paths, "-o", "out")
    text, count = re.subn(pattern, replacement, disassemble(tmp_path / f"out/a.{victim}.spv"))
    assert count
    assemble(text, f"out/a.{victim}.spv", "spv1.5")
    verdict = hone("check", "--link", "--seeds=16", *paths, "out", status=1).stdout
    assert re.search(rf"^DIFFERENT \S*a\.{witness}\.spv: ", verdict, re.MULTILINE)


def test_check_varies_the_constants_of_earlier_stages(hone, build):
    paths = build(
        vert=vertex("layout(constant_id = 4) const float c = 3; @0 out vec4 a;", "a = q * c;"),
        frag=fragment("@0 in vec4 a;", "a"),
    )
    hone("link", "--spec", "4=3", *paths, "-o", "out")
    assert "--spec 4=" in hone("check", "--link", *paths, "out", status=1).stdout


def test_check_takes_files_and_misses_none(hone, build, tmp_path):
    paths = build(**pair("unread"))
    hone("link", *paths, "-o", "out")
    hone("check", "--link", *paths, "out/a.frag.spv", "out/a.vert.spv")
    assert (
        "DIFFERENT" in hone("check", "--link", *paths, "out/a.vert.spv", paths[1], status=1).stdout
    )
    (tmp_path / "out/a.frag.spv").unlink()
    assert "no linked fragment stage in out" in hone("check", *paths, "out", status=1).stderr
