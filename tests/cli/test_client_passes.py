"""The passes that clients of spvtools::Optimizer ask for, beside spirv-opt's, and their fusing."""

import re

import pytest
from conftest import tool

HEAD = """#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(location = 0) in vec4 x; layout(location = 1) flat in int i; layout(location = 0) out vec4 y;
"""


@pytest.fixture
def both(transform, disassemble, tmp_path):
    """both(path, *flags) gives the texts of hone's out.spv and of spirv-opt's real.spv."""

    def run(path, *flags):
        tool("spirv-opt", "--skip-validation", *flags, path, "-o", tmp_path / "real.spv")
        return transform(path, *flags), disassemble(tmp_path / "real.spv")

    return run


def found(pattern, texts):
    """What the pattern finds, which must be the same in both texts."""
    ours, theirs = (sorted(re.findall(pattern, text)) for text in texts)
    assert ours == theirs
    return ours


RAYS = """#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_KHR_shader_subgroup_ballot : require
{}
layout(binding = 0) buffer B {{ float f[4]; }};
float read() {{ return gl_RayTmaxEXT + gl_RayTminEXT + gl_SubgroupEqMask.y; }}
void main() {{ f[0] = read(); f[1] = read(); }}"""
VULKAN_MODEL = "#extension GL_KHR_memory_scope_semantics : require\n#pragma use_vulkan_memory_model"


@pytest.mark.parametrize(("stage", "count"), [("rint", 2), ("rmiss", 1), ("rahit", 0)])
@pytest.mark.parametrize("model", ["", VULKAN_MODEL], ids=["GLSL450", "Vulkan"])
def test_built_ins_that_may_change_become_volatile(
    stage, count, model, compile_glsl, assemble, disassemble, both, transform
):
    text = disassemble(compile_glsl(RAYS.format(model), f"a.{stage}", "--target-env", "vulkan1.2"))
    text = re.sub(r"OpDecorate \S+ (Volatile|Coherent)| Volatile\S*", "", text)
    path = assemble(text, env="spv1.5")
    pattern = r"OpDecorate \S+ Volatile|OpLoad \S+ (?=\S+ Volatile)"
    assert len(found(pattern, both(path, "--spread-volatile-semantics"))) == count
    # In DXC's order, both calls must still load what may have changed.
    text = transform(path, "--legalize-hlsl", "--spread-volatile-semantics")
    assert text.count("OpLoad %float %gl_RayTmaxEXT") == (2 if stage == "rint" else 1)


SAMPLERS = f"""{HEAD}layout(binding = 0) uniform sampler2D one;
layout(set = 1, binding = 2) uniform sampler2D many[3];
vec4 fetch(float k, sampler2D s, sampler2D t) {{
    return texture(s, x.xy) * k + textureSize(t, 0).x;
}}
void main() {{ y = fetch(2, one, many[1]) + textureLod(many[nonuniformEXT(i % 3)], x.zw, 1); }}"""


@pytest.mark.parametrize("flags", [[], ["--target-env", "vulkan1.3"]], ids=str)
def test_combined_image_samplers_are_split(flags, compile_glsl, both, hone):
    texts = both(compile_glsl(SAMPLERS, "a.frag", *flags), "--split-combined-image-sampler")
    assert (
        len(found(r"OpDecorate (%\w+_(?:image|sampler) (?:Binding|DescriptorSet) \d)", texts)) == 8
    )
    assert len(found("OpFunctionParameter", texts)) == 5
    combined = re.search(r"(%\w+) = OpTypeSampledImage", texts[0])[1]
    assert not re.search(rf"OpType(Pointer \w+|Array) {combined}\b", texts[0])
    assert re.search(r"OpDecorate (\S+) NonUniform.*\1 = OpSampledImage", texts[0], re.S)
    hone("check", "real.spv", "out.spv")


@pytest.mark.parametrize(
    "use", ["OpStore %local %both", "%s = OpCompositeInsert %holder %both %none 0"]
)
def test_a_sampler_that_is_put_away_is_not_split(use, assemble, spirv_opt):
    path = assemble(f"""OpCapability Shader OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %fn = OpTypeFunction %void %float = OpTypeFloat 32
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown %type = OpTypeSampledImage %image
        %holder = OpTypeStruct %type %none = OpUndef %holder
        %outer = OpTypePointer UniformConstant %type %inner = OpTypePointer Function %type
        %texture = OpVariable %outer UniformConstant
        %main = OpFunction %void None %fn %start = OpLabel %local = OpVariable %inner Function
        %both = OpLoad %type %texture
        {use}
        OpReturn OpFunctionEnd""")
    done = spirv_opt("--split-combined-image-sampler", path, "-o", "-", status=1)
    assert b"cannot split a combined image sampler that goes through" in done.stderr


@pytest.mark.parametrize("recipe", ["-O", "-Os"])
def test_swiftshaders_list_leaves_no_call(recipe, compile_glsl, transform, hone):
    path = compile_glsl(f"""{HEAD}vec4 f(vec4 v) {{
            {"v = sin(v) * v.yzwx + x;" * 80} if (v.x > 0.5) return x; return v;
        }}
        void main() {{ y = f(f(f(f(f(f(f(f(x)))))))); }}""")
    assert "OpFunctionCall" in transform(path, recipe)
    assert "OpFunctionCall" not in transform(path, "--remove-dont-inline", recipe)
    hone("check", path, "out.spv")


def test_split_samplers_keep_their_debug_records(compile_glsl, transform):
    text = transform(compile_glsl(SAMPLERS, "a.frag", "-gV"), "--split-combined-image-sampler")
    assert re.search(r"DebugGlobalVariable .* %one_image ", text)


def test_variable_indices_of_descriptors_become_switches(compile_glsl, both, transform, hone):
    path = compile_glsl(f"""{HEAD}layout(binding = 0) uniform texture2D t[3];
        layout(binding = 3) uniform sampler s[2];
        layout(binding = 5) buffer B {{ vec4 v[2]; }} b[2];
        layout(binding = 7) uniform U {{ vec4 v; }} u[1];
        void main() {{
            uint k = uint(i);
            y = textureLod(sampler2D(t[k % 3], s[k / 3 % 2]), x.xy, 0) + u[k & 0].v;
            for (uint n = 0; n < 2 && b[n].v[k & 1].x < 9; n++) b[n].v[1] += x;
        }}""")
    text = transform(path, "--replace-desc-array-access-using-var-index")
    assert not re.search(r"OpAccessChain \S+ %[tsbu] %\d", text)
    hone("check", path, "out.spv")
    transform(path, "-O", "--replace-desc-array-access-using-var-index")
    hone("check", path, "out.spv")
    flags = ["--replace-desc-array-access-using-var-index", "--eliminate-dead-code-aggressive"]
    path = compile_glsl(f"""{HEAD}layout(binding = 0) uniform sampler2D t[3];
        void main() {{ y = textureLod(t[uint(i) % 3], x.xy, 0); }}""")
    texts = both(path, *flags, "--descriptor-scalar-replacement")
    assert found(r"Binding (\d)", texts) == ["0", "1", "2"]
    hone("check", "real.spv", "out.spv")


def test_indices_are_clamped(compile_glsl, both, hone, spirv_opt):
    path = compile_glsl(
        """#version 460
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(constant_id = 0) const int n = 3;
        layout(binding = 0) buffer B { int k[4]; mat3 m; vec4 rest[]; } b[2];
        shared float s[n];
        void main() {
            for (int j = 0; j < n; j++) s[j] = j;
            int i = b[0].k[0] % 9 - 3;
            b[1].rest[i * 99999] = vec4(b[i].m[uint(i)][i], s[i], b[0].k[int16_t(i)], 0);
            b[0].rest[77777].x = b[0].k[i];
        }""",
        "a.comp",
    )
    assert len(found("SClamp", both(path, "--graphics-robust-access"))) == 9
    hone("check", "real.spv", "out.spv")
    path = compile_glsl(f"""{HEAD}layout(binding = 0) uniform sampler2D t[];
        void main() {{ y = texture(t[i], x.xy); }}""")
    complaint = spirv_opt("--graphics-robust-access", path, "-o", "-", status=1).stderr
    assert b"runtime arrays of descriptors" in complaint


def test_the_memory_model_is_upgraded(compile_glsl, both, hone):
    path = compile_glsl(
        """#version 460
        layout(binding = 0) buffer B { coherent float a; volatile uint v; float plain; };
        layout(binding = 1, r32f) coherent uniform image2D image;
        layout(binding = 2, r32f) uniform image2D other;
        shared float s;
        void main() {
            s = a + plain; barrier(); memoryBarrier();
            plain = modf(s, a) + v + atomicAdd(v, 1);
            imageStore(image, ivec2(0), imageLoad(image, ivec2(1)) + imageLoad(other, ivec2(1)));
        }""",
        "a.comp",
        "--target-env",
        "vulkan1.1",
    )
    texts = both(path, "--upgrade-memory-model")
    assert len(found(r"Op(Load|Store|Image\w+) .*(?<!%image) (\S*NonPrivate\S* %\w+)", texts)) == 7
    assert len(found(r"Op(?:Atomic\w+ \S+ \S+|\w+Barrier) (.*)", texts)) == 3
    assert found(r"OpMemoryModel .*|Coherent", texts) == ["OpMemoryModel Logical Vulkan"]
    hone("check", path, "out.spv")
    path = compile_glsl(
        """#version 460
        layout(vertices = 2) out; layout(location = 0) out float o[];
        void main() { o[gl_InvocationID] = 1; barrier(); gl_TessLevelOuter[0] = o[1]; }""",
        "a.tesc",
        "--target-env",
        "vulkan1.1",
    )
    assert "OpControlBarrier %uint_2 %uint_2 %uint_4104" in both(path, "--upgrade-memory-model")[0]


CALLS = """OpCapability Shader
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
%again = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %y
OpExecutionMode %main OriginUpperLeft
OpDecorate %y Location 0
OpDecorate %y Flat
OpDecorate %y Flat
OpMemberDecorate %other 0 RelaxedPrecision
%void = OpTypeVoid
%float = OpTypeFloat 32
%int = OpTypeInt 32 1
%zero = OpConstant %int 0
%two = OpConstant %float 2
%pair = OpTypeStruct %float %float
%twin = OpTypeStruct %float %float
%other = OpTypeStruct %float %float
%to_pair = OpTypePointer Function %pair
%to_twin = OpTypePointer Function %twin
%to_float = OpTypePointer Function %float
%to_output = OpTypePointer Output %float
%y = OpVariable %to_output Output
%start = OpConstantComposite %twin %two %two
%action = OpTypeFunction %void
%change = OpTypeFunction %void %to_float
%main = OpFunction %void None %action
%1 = OpLabel
%local = OpVariable %to_pair Function
%copy = OpCopyLogical %pair %start
OpStore %local %copy
%part = OpAccessChain %to_float %local %zero
%2 = OpFunctionCall %void %root %part
%result = OpLoad %float %part
OpStore %y %result
OpReturn
OpFunctionEnd
%root = OpFunction %void DontInline %change
%p = OpFunctionParameter %to_float
%3 = OpLabel
%old = OpLoad %float %p
%new = OpExtInst %float %again Sqrt %old
OpStore %p %new
OpReturn
OpFunctionEnd""".replace("Flat", "Invariant")


def test_calls_and_duplicates_are_mended(assemble, both, hone):
    path = assemble(CALLS, env="spv1.4")
    texts = both(path, "--fix-func-call-param", "--remove-duplicates", "--remove-dont-inline")
    kinds = found(r"OpCapability|OpExtInstImport|Invariant|OpTypeStruct|DontInline", texts)
    assert kinds == ["Invariant", "OpCapability", "OpExtInstImport", *["OpTypeStruct"] * 2]
    assert len(found("OpVariable|OpStore|OpLoad", texts)) == 12
    hone("check", path, "out.spv")


def test_only_a_vertex_stage_has_its_inputs_shortened_safely(compile_glsl, both):
    source = """#version 460
        layout(location = 0) in vec4 a[4]; layout(location = 4) in vec4 b[3];
        layout(location = 0) out vec4 y; void main() { y = a[1] + b[int(a[0].x)]; }"""
    for name, length in (("a.vert", "2"), ("a.frag", "4")):
        texts = both(compile_glsl(source, name), "--eliminate-dead-input-components")
        assert found(r"%[ab] = OpVariable \S+_uint_(\d)", texts) == sorted([length, "3"])


def test_a_store_stays_if_it_is_read_back_or_captured(compile_glsl, transform, spirv_opt):
    path = compile_glsl(
        """#version 460
        layout(location = 0) in vec4 x; layout(location = 0) out vec4 dead;
        layout(location = 1) out vec4 read; layout(location = 2) out vec4 live;
        layout(location = 3, xfb_buffer = 0, xfb_offset = 0) out vec4 captured;
        void main() { dead = x; read = x; live = read; captured = x; }""",
        "a.vert",
    )
    text = transform(path, "--eliminate-dead-output-stores=2,PointSize", "--remove-unused-outputs")
    assert re.findall(r"OpStore %(\w+)", text) == ["read", "live", "captured"]
    assert "%dead" not in text
    for flag, complaint in (
        ("--eliminate-dead-output-stores=a", b"not 'a'"),
        ("--analyze-live-input", b"takes one"),
    ):
        assert complaint in spirv_opt(flag, path, "-o", "-", status=1).stderr
    path = compile_glsl(f"{HEAD}void main() {{ y = vec4(i); }}")
    listed = spirv_opt("--analyze-live-input", path, "-o", "-").stderr
    assert listed == b"1,PointSize,ClipDistance,CullDistance\n"


EARLY = f"""{HEAD}layout(location = 2) in vec4 unused;
float pick(float v) {{ if (v > 0.5) return v; return 2 * v; }}
void main() {{ float a = x.x; y = vec4(pick(a), pick(x.y), a * 1.0, 0); }}"""


def test_a_pass_that_a_list_leaves_out_stays_out(
    compile_glsl, spirv_opt, transform, disassemble, hone, tmp_path
):
    path = compile_glsl(EARLY)
    inline, tidy = "--inline-entry-points-exhaustive", ["--ssa-rewrite", "--compact-ids", "--ccp"]
    for flags in ([inline, *tidy, "--merge-blocks"], [inline, "--merge-return", *tidy]):
        assert b"returns early" in spirv_opt(*flags, path, "-o", "out.spv").stderr
        text = disassemble(tmp_path / "out.spv")
        assert text.count("OpFunctionCall") == 2 and "%float_1\n" in text and "%unused" in text
        assert text.count("OpReturnValue") == (1 if "--merge-return" in flags else 2)
        hone("check", path, "out.spv")
    text = transform(path, "--merge-return", inline, *tidy, "--private-to-local")
    assert "OpFunctionCall" not in text and "%unused" in text
    assert "%unused" not in transform(
        path, "--private-to-local", "--eliminate-dead-code-aggressive"
    )


def test_a_run_of_passes_is_one_pipeline_in_any_order(compile_glsl, transform):
    flags = ["--eliminate-dead-code-aggressive", "--simplify-instructions", "--ssa-rewrite"]
    path = compile_glsl(EARLY)
    assert transform(path, *flags) == transform(path, *flags[::-1], *flags)


@pytest.mark.parametrize("level", ["-O", "-Os", "-O0"])
def test_hone_opt_keeps_what_reflection_relies_on(level, compile_glsl, hone, validate, tmp_path):
    def decorations(path):
        return set(re.findall(r"OpDecorate .*", tool("spirv-dis", "--raw-id", path).decode()))

    path = compile_glsl(EARLY + "layout(constant_id = 3) const int spare = 1;")
    flags = [level, "--preserve-interface", "--preserve-spec-constants", path, "-o", "out.spv"]
    hone("opt", "--preserve-ids", *flags)
    validate(tmp_path / "out.spv")
    assert decorations(tmp_path / "out.spv") == decorations(path)
    hone("opt", *flags)
    renumbered = decorations(tmp_path / "out.spv")
    assert renumbered != decorations(path) and len(renumbered) == len(decorations(path))


@pytest.mark.parametrize("first", [[], ["--upgrade-memory-model"]], ids=str)
def test_dxcs_pointers_to_buffers_are_made_legal(first, root, assemble, both, hone):
    path = assemble((root / "tests/compat/dxc_raw.spvasm").read_text())
    texts = both(path, *first, "--legalize-hlsl", "--compact-ids", "--spread-volatile-semantics")
    assert found(r"OpVariable \S+ (\w+)|OpFunctionCall", texts) == ["Uniform", "Uniform"]
    hone("check", "real.spv", "out.spv")


@pytest.mark.parametrize("name", ["struct_returned", "struct_with_indexed_array", "interpolation"])
def test_older_glslangs_list_makes_hlsl_legal(name, root, transform, hone, tmp_path):
    source, raw = root / f"tests/hlsl/{name}.frag.hlsl", tmp_path / "raw.spv"
    tool("glslang", "-V", "-D", "-Od", "-e", "main", source, "-o", raw)
    passes = """wrap-opkill eliminate-dead-branches merge-return inline-entry-points-exhaustive
        scalar-replacement eliminate-local-single-block simplify-instructions vector-dce
        if-conversion interpolate-fixup eliminate-dead-code-aggressive cfg-cleanup"""
    transform(raw, *(f"--{each}" for each in passes.split()))
    hone("check", source, "out.spv")
