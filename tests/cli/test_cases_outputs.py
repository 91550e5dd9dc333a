"""What a result may replace, and results that belong together."""

import os
import resource
import subprocess

import pytest

FRAGMENT = "#version 450\nlayout(location = 0) out float color;\nvoid main() { color = 1.0; }\n"
COMPILE = "compile --target a630"


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def project(tmp_path, root, module):
    for name in ("a.frag", "b.frag", "shader.txt"):
        (tmp_path / name).write_text(FRAGMENT)
    (tmp_path / "c.frag").write_text(FRAGMENT + '#include "part.txt"\n')
    (tmp_path / "part.txt").write_text("float unused;\n")
    (tmp_path / "a.ps.hlsl").write_text("float main() : SV_Target { return 1; }")
    (tmp_path / "wide.frag").write_text(FRAGMENT, encoding="utf-16")
    (tmp_path / "idea.txt").write_bytes((root / "examples/idea.rules").read_bytes())
    (tmp_path / "flags").write_text("-O\n")
    for name in ("before", "after"):
        (tmp_path / name).write_text("a - FS shader: 1 inst\n")
    for name in ("m.spv", "n.spv"):
        (tmp_path / name).write_bytes(module)
    (tmp_path / "link.spv").symlink_to("a.frag")
    (tmp_path / "x.bin.json").symlink_to("b.frag")
    os.link(tmp_path / "a.frag", tmp_path / "hard.spv")
    return tree(tmp_path)


@pytest.mark.parametrize(
    ("line", "victim"),
    [
        ("opt a.frag -o a.frag", "a.frag"),
        ("opt a.frag -o ./a.frag", "a.frag"),
        ("opt a.frag -o new/../a.frag", "a.frag"),
        ("opt a.frag -o link.spv", "a.frag"),
        ("opt b.frag -o link.spv", "link.spv"),
        ("opt a.frag -o hard.spv", "a.frag"),
        ("opt -o a.frag b.frag", "a.frag"),
        ("opt -o a.ps.hlsl m.spv", "a.ps.hlsl"),
        ("opt -o wide.frag m.spv", "wide.frag"),
        ("opt -o shader.txt m.spv", "shader.txt"),
        ("opt c.frag -o part.txt", "part.txt"),
        ("opt m.spv --rules idea.txt -o idea.txt", "idea.txt"),
        ("opt m.spv -o n.spv --depfile m.spv", "m.spv"),
        ("opt a.frag -o new.spv --depfile a.frag", "a.frag"),
        ("opt m.spv -o new.spv --depfile ./new.spv", "new.spv"),
        (f"{COMPILE} a.frag -o a.frag", "a.frag"),
        (f"{COMPILE} -S m.spv -o m.spv", "m.spv"),
        (f"{COMPILE} -o m.spv n.spv", "m.spv"),
        (f"{COMPILE} a.frag -o x.bin", "x.bin.json"),
        ("stats a.frag -o a.frag", "a.frag"),
        ("stats -o m.spv n.spv", "m.spv"),
        ("report before after --html before", "before"),
        ("try idea.txt m.spv --html idea.txt", "idea.txt"),
        ("run a.frag --png a.frag", "a.frag"),
    ],
)
def test_a_result_replaces_no_source_or_input(hone, tmp_path, project, line, victim):
    errors = hone(*line.split(), status=1).stderr
    assert victim in errors.split("cannot write")[1]
    assert tree(tmp_path) == project


def test_nor_does_that_of_hone_spirv_opt(spirv_opt, tmp_path, project):
    spirv_opt("-O", "m.spv", "-o", "a.frag", status=1)
    spirv_opt("-Oconfig=flags", "m.spv", "-o", "flags", status=1)
    assert tree(tmp_path) == project
    spirv_opt("-O", "m.spv", "-o", "./m.spv")
    assert len(tree(tmp_path)["m.spv"]) < len(project["m.spv"])


@pytest.mark.usefixtures("project")
def test_results_are_replaced_whatever_their_names(hone):
    for _ in range(2):
        hone("opt", "a.frag", "-o", "out/a.frag")
        hone("opt", "out/a.frag", "-o", "out/a.frag")
        hone(*COMPILE.split(), "-S", "a.frag", "-o", "a.txt")
        hone("report", "before", "after", "--html", "page")


def test_a_result_replaces_no_other_input(hone, tmp_path, module, compile_glsl):
    compile_glsl(FRAGMENT, "in/in/a.frag")
    (tmp_path / "in/a.frag.spv").write_bytes(module)
    assert "replace the input in/a.frag.spv" in hone("opt", "in", "-o", ".", status=1).stderr
    assert (tmp_path / "in/a.frag.spv").read_bytes() == module


@pytest.mark.parametrize("threads", ["-j1", "-j2"])
def test_links_lead_no_two_results_to_one_file(hone, tmp_path, module, threads):
    for name in ("in/x", "in/y", "out/x"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("in/x/a.spv", "in/y/a.spv"):
        (tmp_path / name).write_bytes(module)
    (tmp_path / "out/y").symlink_to("x")
    errors = hone("opt", threads, "in", "-o", "out", status=1).stderr
    assert "out/x/a.spv" in errors and "out/y/a.spv" in errors


def test_linked_inputs_are_optimized_in_place(hone, tmp_path, module):
    (tmp_path / "a.spv").write_bytes(module)
    (tmp_path / "b.spv").symlink_to("a.spv")
    os.link(tmp_path / "a.spv", tmp_path / "c.spv")
    assert "3 shaders optimized" in hone("opt", ".", "-o", ".").stdout
    assert all(len(data) < len(module) for data in tree(tmp_path).values())


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_code_and_manifest_are_both_new_or_both_old(hone, tmp_path, compile_glsl, target):
    command = ["compile", "--target", target, compile_glsl(FRAGMENT), "-o", "out/a.bin"]
    hone(*command)
    code, manifest = (len(tree(tmp_path / "out")[name]) for name in ("a.bin", "a.bin.json"))
    assert code < manifest
    (tmp_path / "out/a.bin").write_text("old code")
    old = tree(tmp_path / "out")

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (code, code))

    assert "cannot write out/a.bin.json" in hone(*command, status=1, preexec_fn=fill_disk).stderr
    assert tree(tmp_path / "out") == old
    (tmp_path / "out/a.bin.json").unlink()
    (tmp_path / "out/a.bin.json").mkdir()
    hone(*command, status=1)
    assert tree(tmp_path / "out") == {"a.bin": b"old code"}


def test_no_new_depfile_stands_beside_an_old_result(hone, tmp_path, project):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    hone("opt", "m.spv", "-o", "n.spv", "--depfile", "n.d", status=1, preexec_fn=fill_disk)
    assert tree(tmp_path) == project


def test_a_pipe_gets_no_manifest_beside_it(hone, tmp_path, compile_glsl):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    hone(*COMPILE.split(), compile_glsl(FRAGMENT), "-o", "pipe")
    assert os.read(reader, 1 << 16) and not (tmp_path / "pipe.json").exists()
    os.close(reader)


@pytest.mark.usefixtures("project")
def test_the_cmake_helper_builds_nothing_over_its_source(program, root, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(shaders NONE)\n"
        f'include("{root}/cmake/hone-shaders.cmake")\n'
        'hone_add_shaders(all_shaders SOURCES m.spv OUTPUT_DIRECTORY "${CMAKE_SOURCE_DIR}")\n'
    )
    command = ["cmake", "-B", "build", f"-DHONE_EXECUTABLE={program}"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode and "would replace its source" in result.stderr
