"""What holds for both ports: the static program on musl, and the Windows program under Wine.

$HONE_CORPUS names a folder of modules, which join the example shaders.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, HONE, SHADERS, run, run_binary, tree

LARGEST_TO_COMPILE = 20_000


@pytest.fixture(
    params=[
        pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in ("linux", "windows")
    ]
)
def port(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def modules(tmp_path):
    run(HONE, "opt", "-O0", SHADERS, "-o", tmp_path / "in")
    return sorted((tmp_path / "in").iterdir())


def corpus():
    return [Path(os.environ["HONE_CORPUS"]).resolve()] if "HONE_CORPUS" in os.environ else []


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_opt_gives_the_same_bytes(port, tmp_path, modules, level):
    inputs = [tmp_path / "in", *corpus()]
    run(HONE, "opt", level, "-j1", *inputs, "-o", tmp_path / "native")
    port("opt", level, "-j3", *inputs, "-o", tmp_path / "port")
    results = tree(tmp_path / "port")
    assert results == tree(tmp_path / "native") and len(results) >= len(modules) > 5


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_machine_code_and_its_listing_are_the_same(port, tmp_path, modules, target):
    more = [path for folder in corpus() for path in sorted(folder.rglob("*.spv"))[::16]]
    for number, path in enumerate(p for p in more if p.stat().st_size < LARGEST_TO_COMPILE):
        shutil.copy(path, tmp_path / "in" / f"{number}.spv")
    command = ["compile", "--target", target, "in", "-o"]
    native = subprocess.run([HONE, *command, "native"], cwd=tmp_path, capture_output=True)
    assert port(*command, "port", cwd=tmp_path, status=native.returncode).stderr == native.stderr
    results = tree(tmp_path / "port")
    assert results == tree(tmp_path / "native") and len(results) > 10

    command = [
        "disasm",
        "--target",
        target,
        tmp_path
        / "port"
        / max(results, key=lambda name: (name.endswith(".bin"), len(results[name]))),
    ]
    assert port(*command).stdout == run_binary(HONE, *command)


def test_standard_streams_are_binary(port, modules):
    module = max((path.read_bytes() for path in modules), key=len)
    expected = run_binary(HONE, "opt", "-", "-o", "-", input=module)
    assert all(byte in text for byte in b"\r\n\x1a" for text in (module, expected))
    assert port("opt", "-", "-o", "-", input=module).stdout == expected
    flags = ["-O", "-o", "-"]
    expected = run_binary(BUILD / "hone-spirv-opt", *flags, input=module)
    assert port(*flags, program="hone-spirv-opt", input=module).stdout == expected


def test_flags_are_parsed_and_explained_alike(port, tmp_path, modules):
    assert port("opt", "--help").stdout == run_binary(HONE, "opt", "--help")
    assert b"hone opt: unrecognized option '--nothing'" in port("opt", "--nothing", status=2).stderr
    flags = [modules[0], "--strip-d", "-Os", "--float", "exact", "--output=-"]
    assert port("opt", *flags).stdout == run_binary(HONE, "opt", *flags)


def test_json_and_png_are_linked_in(port, tmp_path, modules):
    command = ["stats", "--format=json", "in"]
    native = run_binary(HONE, *command, cwd=tmp_path)
    (tmp_path / "a.json").write_bytes(native)
    (tmp_path / "b.json").write_bytes(port(*command, cwd=tmp_path).stdout)
    assert port("report", "a.json", "b.json", cwd=tmp_path).stdout == run_binary(
        HONE, "report", "a.json", "b.json", cwd=tmp_path
    )

    (tmp_path / "a.frag").write_text(
        "#version 450\nlayout(location = 0) out vec4 color;\n"
        "void main() { color = vec4(gl_FragCoord.xy / 8, 0, 1); }\n"
    )
    run(HONE, "opt", "a.frag", "-o", "a.spv", cwd=tmp_path)
    command = ["run", "a.spv", "--size", "8x8", "--png"]
    run(HONE, *command, "native.png", cwd=tmp_path)
    port(*command, "port.png", cwd=tmp_path)
    assert (tmp_path / "port.png").read_bytes() == (tmp_path / "native.png").read_bytes()


def test_the_archive_has_the_licences_of_what_is_linked_in(port):
    names = {path.name for path in (port.prefix / "share/doc/hone/licenses").iterdir()}
    assert names > {"argp-LGPL-3", "jansson", "libpng", "zlib"} and names & {"musl", "mingw-w64"}


@pytest.mark.xdist_group("linux")
def test_the_linux_programs_are_static_and_run_front_ends(linux, tmp_path):
    for program in "hone", "hone-spirv-opt":
        headers = run("readelf", "--program-headers", "--wide", linux.prefix / "bin" / program)
        assert "INTERP" not in headers
        assert "0x800000" in next(line for line in headers.splitlines() if "GNU_STACK" in line)
    run(HONE, "opt", SHADERS, "-o", tmp_path / "native")
    linux("opt", SHADERS, "-o", tmp_path / "port")
    assert tree(tmp_path / "port") == tree(tmp_path / "native")
