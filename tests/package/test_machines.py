"""libhone on other machines and on many threads. Each build is of the library alone, unoptimized.

$HONE_CORPUS names a folder of modules, of which a sample joins the example shaders.
"""

import os
from pathlib import Path

import pytest
from support import BUILD, HONE, ROOT, SHADERS, build, run

SOURCE = ROOT / "tests/package"


def build_for(machine, folder, *settings):
    toolchain = ROOT / "cmake/toolchains" / f"{machine}.cmake"
    flags = ["-DHONE_WERROR=ON", "-DCMAKE_C_FLAGS=-DNDEBUG", *settings]
    build(SOURCE, folder, f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", *flags)


@pytest.fixture
def modules(tmp_path):
    """modules(n) gives the example shaders and every nth module of the corpus."""
    run(HONE, "opt", "-O0", SHADERS, "-o", tmp_path / "in")
    corpus = os.environ.get("HONE_CORPUS")
    more = sorted(Path(corpus).rglob("*.spv")) if corpus else []
    return lambda step: sorted((tmp_path / "in").iterdir()) + more[::step]


@pytest.fixture
def native(tmp_path):
    """native(paths) gives the digests of this machine's release build."""
    program = tmp_path / "native"
    library = BUILD / "public/libhone.a"
    run("cc", f"-I{ROOT}/include", SOURCE / "digest.c", library, "-lm", "-pthread", "-o", program)
    return lambda paths: run(program, 1, *paths).splitlines()


def test_aarch64_gives_the_same_bytes(tmp_path, modules, native):
    build_for("aarch64", tmp_path / "out")
    paths = modules(8)
    emulator = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
    lines = run(*emulator, tmp_path / "out/digest", 1, *paths).splitlines()
    assert lines == native(paths)
    assert len(lines) == len(paths) and len({line.split()[1] for line in lines}) > 5


def test_threads_share_options_and_prepared_modules(tmp_path, modules, native):
    flags = "-fsanitize=thread -gline-tables-only -DNDEBUG"
    build(SOURCE, tmp_path / "out", "-DCMAKE_C_COMPILER=clang", f"-DCMAKE_C_FLAGS={flags}")
    paths = modules(50)
    assert run(tmp_path / "out/digest", 8, *paths).splitlines() == native(paths)
