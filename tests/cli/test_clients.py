"""libhone-spirv-tools-opt under real clients, and beside the real library."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import PROGRAM, ROOT, tool

pytestmark = pytest.mark.release_only  # a sanitized library cannot be preloaded

LIBRARY = PROGRAM.with_name("libhone-spirv-tools-opt.so")
ARCHIVE = PROGRAM.parent / "public/libhone-spirv-tools-opt.a"
REAL = ROOT / ".tools/spirv-tools"
CLIENT = ROOT / "tests/compat/client.cpp"
GLSLC = {"conda-forge": ROOT / ".tools/shaderc/bin/glslc", "debian": Path("/usr/bin/glslc")}
SOURCES = ["examples/shaders/uber.frag", "tests/hlsl/struct_nested.frag.hlsl"]
SOURCES += ["tests/hlsl/typed_buffers.comp.hlsl", "tests/hlsl/runtime_choice.frag.hlsl"]


def preloaded(*command, library=LIBRARY):
    env = {**os.environ, "LD_PRELOAD": str(library)}
    return subprocess.run(list(map(str, command)), env=env, capture_output=True, text=True)


def glslang_flags(source):
    return ["-V", *(["-D", "-e", "main"] if source.suffix == ".hlsl" else []), source]


def assert_is_hones(path, spirv_opt):
    """hone numbers ids in an order of its own, which a second writing keeps."""
    assert spirv_opt("--compact-ids", path, "-o", "-").stdout == path.read_bytes()


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize("level", ["-O", "-Os"])
@pytest.mark.parametrize("origin", GLSLC)
def test_glslc_runs_hone(origin, level, source, hone, spirv_opt, validate, tmp_path):
    source = ROOT / source
    command = [GLSLC[origin], f"-fshader-stage={source.suffixes[0][1:]}", source]
    done = preloaded(*command, level, "-o", tmp_path / "out.spv")
    assert (done.returncode, done.stderr) == (0, "")
    validate(tmp_path / "out.spv")
    assert_is_hones(tmp_path / "out.spv", spirv_opt)
    # Without -O, glslc only legalizes HLSL, which the real library is then left to do.
    tool(*command, "-O0", "-o", tmp_path / "plain.spv")
    if "runtime_choice" not in source.name:  # which it cannot
        hone("check", "plain.spv", "out.spv")
    assert tool(*command, level, "-o", "-") != (tmp_path / "out.spv").read_bytes()


@pytest.mark.parametrize("source", SOURCES[:3])
def test_glslang_runs_hone(source, hone, spirv_opt, validate, tmp_path):
    flags = glslang_flags(ROOT / source)
    assert preloaded("glslang", *flags, "-Os", "-o", tmp_path / "out.spv").returncode == 0
    validate(tmp_path / "out.spv")
    assert_is_hones(tmp_path / "out.spv", spirv_opt)
    tool("glslang", *flags, "-o", tmp_path / "plain.spv")
    hone("check", "plain.spv", "out.spv")


def test_a_program_without_spirv_tools_ignores_the_library():
    done = preloaded("sh", "-c", "echo fine")
    assert (done.stdout, done.stderr) == ("fine\n", "")


def exports(library):
    listed = tool("nm", "-DC", "--defined-only", library).decode()
    return {line.split(" ", 2)[2] for line in listed.splitlines()}


def test_it_has_every_public_symbol_and_no_other():
    public = re.compile(r"spvtools::(Create|Optimizer::(?!Impl))|spvOptimizer")
    ours = exports(LIBRARY)
    theirs = {name for name in exports(REAL / "lib/libSPIRV-Tools-opt.so") if public.match(name)}
    assert len(theirs) > 110 and theirs <= ours and all(map(public.match, ours))
    listed = tool("nm", "-g", "--defined-only", ARCHIVE).decode()
    plain = set(re.findall(r" [A-Z] ([a-z]\w+)$", listed, re.M))
    assert {name for name in plain if not name.startswith("spvOptimizer")} == {"hone_bridge_run"}


def test_every_pass_has_a_flag_that_hone_takes_or_refuses_by_name(spirv_opt):
    text = (ROOT / "src/compat/optimizer.cpp").read_text()
    known = spirv_opt("--help").stdout.decode()
    for flag in set(re.findall(r'"(--[a-z0-9-]+)"', text)) - {"--custom-pass"}:
        if f" {flag}" not in known:
            assert b"does not have" in spirv_opt(flag, status=1).stderr, flag


@pytest.fixture(scope="module")
def clients(tmp_path_factory):
    """One object, linked to the real library and to hone's ahead of it."""
    folder = tmp_path_factory.mktemp("clients")
    tool("c++", "-std=c++17", "-c", f"-I{REAL}/include", CLIENT, "-o", folder / "client.o")
    real = [f"-L{REAL}/lib", f"-Wl,-rpath,{REAL}/lib", "-Wl,--allow-shlib-undefined"]
    real += ["-lSPIRV-Tools-link", "-lSPIRV-Tools-opt", "-lSPIRV-Tools"]
    shared = [LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}"]
    for name, first in {"real": [], "static": [ARCHIVE], "shared": shared}.items():
        tool("c++", folder / "client.o", *first, *real, "-o", folder / name)
    return folder


@pytest.fixture
def client(clients, disassemble, tmp_path):
    """client(kind, scenario, path) gives what was printed, and the result's text or None."""

    def run(kind, scenario, path, *more):
        out = tmp_path / f"{kind}.spv"
        out.unlink(missing_ok=True)
        done = subprocess.run([clients / kind, scenario, path, out, *more], capture_output=True)
        assert done.returncode == (0 if out.exists() else 1), done.stderr
        return done.stdout.decode(), disassemble(out) if out.exists() else None

    return run


HEAD = "#version 450\nlayout(location = 0) out vec4 y;\n"
UNUSED = f"""{HEAD}layout(binding = 0) uniform sampler2D unused_texture;
layout(constant_id = 3) const int unused_constant = 1;
void main() {{ y = vec4(1); }}"""
PACKED = f"""{HEAD}#extension GL_EXT_scalar_block_layout : require
layout(binding = 0, scalar) uniform B {{ vec3 a, b; }};
void main() {{ y = b.xyzz; }}"""


@pytest.mark.parametrize("kind", ["real", "static", "shared"])
def test_the_options_mean_what_they_do_to_the_real_library(kind, client, compile_glsl):
    unused, packed = compile_glsl(UNUSED), compile_glsl(PACKED, "b.frag")
    assert "unused" not in client(kind, "-O", unused)[1]
    assert len(re.findall(r"%unused\w+ = ", client(kind, "preserve", unused)[1])) == 2
    assert "OpName" in client(kind, "twice", unused)[1]
    printed, text = client(kind, "-O", packed)
    assert text is None and re.match(r"error: .*layout rules", printed, re.S)
    assert client(kind, "relaxed", packed)[1] and client(kind, "unchecked", packed)[1]
    sparse = bytearray(unused.read_bytes())
    sparse[14] = 0x50
    unused.write_bytes(sparse)
    assert client(kind, "unchecked", unused)[1] and not client(kind, "-O", unused)[1]


def test_what_hone_lacks_fails_by_name(client, compile_glsl):
    path = compile_glsl(UNUSED)
    for scenario in ("lacking", "--loop-fusion=3"):
        printed, text = client("shared", scenario, path)
        assert text is None and printed.startswith("error: hone does not have spirv-opt's --loop-f")
    assert client("shared", "throwing", path) == ("caught: thrown\n", None)


def test_defaults_are_set_from_bits(client, compile_glsl):
    path = compile_glsl(f"""{HEAD}layout(constant_id = 0) const bool a = false;
        layout(constant_id = 1) const int b = 1; layout(constant_id = 2) const double c = 1;
        void main() {{ y = vec4(a, b, c, 0); }}""")
    for kind in ("real", "shared"):
        found = re.findall(r"%[abc] = OpSpecConstant(.*)", client(kind, "bits", path)[1])
        assert found == ["True %bool", " %int -3", " %double 2.5"]


def test_the_real_linker_works_behind_hone(client, compile_glsl, spirv_opt, tmp_path):
    vertex = compile_glsl("#version 450\nvoid main() { gl_Position = vec4(1); }", "a.vert")
    for kind in ("static", "shared"):
        assert client(kind, "link", compile_glsl(UNUSED), vertex)[1].count("OpEntryPoint") == 2
        assert_is_hones(tmp_path / f"{kind}.spv", spirv_opt)


VARYINGS = """layout(location = 0) {0} vec4 a{1}; layout(location = 1) {0} vec4 b{1};
layout(location = 2) {0} mat2 c{1}; layout(location = 4) {2} {0} dvec4 d{1};
layout(location = 6) {0} Block {{ vec4 e, f[2]; layout(location = 12) vec4 g; vec4 h; }} block{1};
"""
PRODUCER = f"""#version 450
layout(location = 0) in vec4 x; {VARYINGS.format("out", "", "")}
void main() {{
    a = x; b = sin(x); c[0] = cos(x.xy); c[1] = x.zw; d = dvec4(x);
    block.e = tan(x); block.f[int(x.x) & 1] = x; block.g = x; block.h = exp(x);
    gl_Position = x; gl_PointSize = log(x.x);
}}"""
CONSUMERS = {
    "a.frag": f"""{HEAD}{VARYINGS.format("in", "", "flat")}
        void main() {{ y = a + c[1].xyxy + float(d.w) + block.f[1] + block.g; }}""",
    "a.geom": f"""#version 450
        layout(points) in; layout(points, max_vertices = 1) out; {VARYINGS.format("in", "[]", "")}
        void main() {{ gl_Position = a[0] + block[0].f[int(a[0].x)]; EmitVertex(); }}""",
}


def interface(text):
    """The locations and the built-ins of the inputs and outputs, and the functions computed."""
    used = re.findall(r"= OpVariable %_ptr_(?:In|Out)put_(\w+?)(?:_0)? ", text)
    return sorted(used), set(re.findall(r"OpExtInst \S+ \S+ (\w+)", text))


@pytest.mark.parametrize("name", CONSUMERS)
def test_outputs_go_that_the_next_stage_does_not_read(
    name, client, compile_glsl, validate, tmp_path
):
    paths = compile_glsl(PRODUCER, "a.vert"), compile_glsl(CONSUMERS[name], name)
    (our_sets, ours), (their_sets, theirs) = (
        client(k, "stages", *paths) for k in ("shared", "real")
    )
    validate(tmp_path / "shared.spv")
    assert our_sets == their_sets and "99" not in our_sets
    assert interface(ours) == interface(theirs) and "Sin" not in ours and "%b =" not in ours
    assert ours.count("OpStore") == theirs.count("OpStore")
    assert ours.count("OpMemberDecorate") <= theirs.count("OpMemberDecorate")


def test_no_output_goes_if_the_next_stage_cannot_be_analyzed(client, compile_glsl, tmp_path):
    (tmp_path / "next.spv").write_bytes(bytes(20))
    text = client("shared", "stages", compile_glsl(PRODUCER, "a.vert"), tmp_path / "next.spv")[1]
    assert interface(text)[1] == {"Sin", "Cos", "Tan", "Exp", "Log"}


def test_inputs_are_shortened_in_any_stage(client, compile_glsl, validate, tmp_path):
    path = compile_glsl(CONSUMERS["a.geom"], "a.geom")
    for kind in ("real", "shared"):
        text = client(kind, "inputs", path)[1]
        array = re.search(r"%block = OpVariable %_ptr_Input_(\S+)", text)[1]
        block = re.search(rf"%{array} = OpTypeArray (\S+)", text)[1]
        assert re.search(rf"{block} = OpTypeStruct \S+ \S+\n", text)
        validate(tmp_path / f"{kind}.spv")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.vert",
            """layout(location = 0) in mat2 m;
            layout(location = 2, component = 1) out float o[2][2];
            void main() { o = float[][](float[](m[0].y, 1), float[](2, determinant(m))); }""",
        ),
        (
            "a.tesc",
            """layout(vertices = 2) out; layout(location = 0) in vec2 i[][2];
            layout(location = 0) patch out vec2 o[2]; void main() { o[1] = i[1][1]; }""",
        ),
    ],
)
def test_the_interface_is_split_for_packing(name, source, client, compile_glsl, validate, tmp_path):
    def places(text):
        kinds = dict(re.findall(r"(\S+) = OpVariable (\S+)", text))
        found = re.findall(r"OpDecorate (\S+) (Location \d+)", text)
        return sorted((kinds[variable], place) for variable, place in found)

    ours = client("shared", "pack", compile_glsl(f"#version 450\n{source}", name))[1]
    validate(tmp_path / "shared.spv")
    expected = [("%_ptr_Input_v2float", f"Location {i}") for i in (0, 1)]
    expected += [("%_ptr_Output_float", f"Location {i}") for i in (2, 3, 4, 5)]
    if name == "a.tesc":
        expected = [("%_ptr_Input__arr_v2float_uint_32", f"Location {i}") for i in (0, 1)]
        expected += [("%_ptr_Output_v2float", f"Location {i}") for i in (0, 1)]
    assert places(ours) == expected
    assert ours.count("Component 1") == (4 if name == "a.vert" else 0)


def test_an_image_and_its_sampler_are_combined(client, compile_glsl, hone, validate, tmp_path):
    path = compile_glsl(f"""{HEAD}layout(binding = 1) uniform texture2D t;
        layout(binding = 1) uniform sampler s;
        #extension GL_EXT_samplerless_texture_functions : require
        void main() {{ y = texture(sampler2D(t, s), vec2(0.3)) + texelFetch(t, ivec2(1), 0); }}""")
    for kind in ("real", "shared"):
        text = client(kind, "combine", path)[1]
        assert "OpSampledImage" not in text and "%s =" not in text and " OpImage " in text
        validate(tmp_path / f"{kind}.spv")
    hone("check", "real.spv", "shared.spv")


@pytest.mark.parametrize("finds", [False, True], ids=["by name", "ahead of a found target"])
def test_a_cmake_build_takes_hone_unchanged(finds, tmp_path):
    """Against Debian's static SPIRV-Tools, whose options are laid out differently."""
    tool("cmake", "--install", PROGRAM.parent, "--prefix", tmp_path / "hone")
    (tmp_path / "main.cpp").write_text("int run(); int main() { return run(); }")
    (tmp_path / "run.cpp").write_text("""#include <spirv-tools/optimizer.hpp>
        int run() {
            spvtools::Optimizer optimizer(SPV_ENV_UNIVERSAL_1_0);
            std::vector<uint32_t> words;
            spvtools::SpirvTools(SPV_ENV_UNIVERSAL_1_0).Assemble(
                "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450", &words);
            bool works = optimizer.RegisterSizePasses().Run(words.data(), words.size(), &words);
            return !works || optimizer.RegisterPassFromFlag("--code-sink");
        }""")
    found = "find_package(SPIRV-Tools REQUIRED)\nfind_package(SPIRV-Tools-opt REQUIRED)"
    (tmp_path / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.20)
        project(client CXX)
        {found if finds else ""}
        add_library(inner STATIC run.cpp)
        target_link_libraries(inner PRIVATE SPIRV-Tools-opt)
        add_executable(client main.cpp)
        target_link_libraries(client PRIVATE inner)""")
    inject = next((tmp_path / "hone").rglob("hone-inject.cmake"))
    flags = [f"-DCMAKE_PROJECT_INCLUDE={inject}", "-DCMAKE_PREFIX_PATH=/usr"]
    tool("cmake", "-S", tmp_path, "-B", tmp_path / "out", *flags)
    tool("cmake", "--build", tmp_path / "out")
    tool(tmp_path / "out/client")


def test_it_compiles_against_debians_older_header():
    source = ROOT / "src/compat/optimizer.cpp"
    tool("c++", "-std=c++17", "-fsyntax-only", f"-I{ROOT}/src", source)
