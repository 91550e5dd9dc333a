"""Each way to get hone, tried outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from support import (
    BUILD,
    HONE,
    ROOT,
    SHADERS,
    build,
    declared_names,
    defined_names,
    run,
    run_binary,
    tree,
)

VERSION = run(HONE, "--version").split()[1]
MODULE = run_binary(HONE, "opt", "-O0", SHADERS / "lighting.frag", "-o", "-")
OPTIMIZED = run_binary(HONE, "opt", "-", "-o", "-", input=MODULE)


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has since been moved."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--strip", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def engine(tmp_path):
    return shutil.copytree(ROOT / "tests/package/consumer", tmp_path / "my engine")


def check_engine(engine, folder):
    for name in ("engine", "engine_shared"):
        assert run_binary(folder / name, input=MODULE) == OPTIMIZED
    assert "libhone" not in run("readelf", "-d", folder / "engine")

    assert set(tree(folder / "shaders/shaders")) == {"flat.frag.spv", "post/tint.frag.spv"}
    tint = folder / "shaders/shaders/post/tint.frag.spv"
    text = run("spirv-dis", tint)
    assert "%float 7.5" in text and "OpName" not in text

    def rebuilt():
        return re.findall(r"Building shader (\S+)", run("cmake", "--build", folder))

    assert rebuilt() == []
    (engine / "common/tint.glsl").write_text("#define TINT 5.0\n")
    assert rebuilt() == ["shaders/post/tint.frag.spv"]
    assert "%float 12.5" in run("spirv-dis", tint)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_find_package(prefix, engine, tmp_path, generator):
    build(engine, tmp_path / "out", f"-DCMAKE_PREFIX_PATH={prefix}", generator=generator)
    check_engine(engine, tmp_path / "out")
    expected = run_binary(prefix / "bin/hone-spirv-opt", "-O", "-", "-o", "-", input=MODULE)
    assert len(expected) < len(MODULE)
    for name in ("tools", "tools_shared"):
        assert run_binary(tmp_path / "out" / name, input=MODULE) == expected


def test_fetch_content(engine, tmp_path):
    # A repository of the files as they are now, committed or not.
    git = ["git", f"--git-dir={tmp_path}/hone.git", "-c", "user.name=t", "-c", "user.email=t"]
    run(*git, "init", "--bare", "--initial-branch=main")
    run(*git, f"--work-tree={ROOT}", "add", ".", cwd=ROOT)
    run(*git, f"--work-tree={ROOT}", "commit", "--no-gpg-sign", "-m", "Snapshot", cwd=ROOT)

    out = tmp_path / "out"
    build(engine, out, f"-DHONE_URL=file://{tmp_path}/hone.git", f"-DHONE_EXECUTABLE={HONE}")
    check_engine(engine, out)
    assert not re.search("cmocka|jansson|src/prove|src/cli", (out / "build.ninja").read_text())
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (out / "CMakeCache.txt").read_text()
    run("cmake", "--install", out, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()


@pytest.mark.parametrize("is_static", [False, True])
def test_pkg_config(prefix, tmp_path, is_static):
    env = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    assert run("pkg-config", "--modversion", "hone", env=env).strip() == VERSION
    flags = run("pkg-config", "--cflags", "--libs", *["--static"] * is_static, "hone", env=env)
    source = prefix / "share/doc/hone/examples/embed.c"
    run("cc", *["-static"] * is_static, source, *shlex.split(flags), "-o", tmp_path / "embed")
    (tmp_path / "in").write_bytes(MODULE)
    env["LD_LIBRARY_PATH"] = str(next(prefix.rglob("libhone.so")).parent)
    run("./embed", "in", "out", env=env, cwd=tmp_path)
    expected = run_binary(HONE, "opt", "--strip-debug", "-", "-o", "-", input=MODULE)
    assert (tmp_path / "out").read_bytes() == expected


def test_either_header_of_the_optimizer_api_serves(prefix, tmp_path):
    env = os.environ | {"PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig")))}
    flags = run("pkg-config", "--cflags", "--libs", "--static", "hone-spirv-tools", "hone", env=env)
    source = ROOT / "tests/package/consumer/tools.cpp"
    theirs = Path(shutil.which("spirv-opt")).resolve().parents[1] / "include"
    ours = prefix / "include/hone"
    text = (ours / "spirv-tools/libspirv.h").read_text()
    names = set(re.findall(r"\b(?:SPV_[A-Z]\w+|spv_validator_limit_\w+)", text))
    checks = "".join(f'printf("{name} %d\\n", {name});' for name in names)
    program = f"#include <spirv-tools/libspirv.h>\n#include <stdio.h>\nint main() {{ {checks} }}"
    values = []
    for folder in (theirs, ours):
        run("c++", "-static", f"-I{folder}", source, *shlex.split(flags), "-o", tmp_path / "tools")
        assert run_binary(tmp_path / "tools", input=MODULE) == OPTIMIZED
        run("cc", f"-I{folder}", "-xc", "-", "-o", tmp_path / "values", input=program.encode())
        values.append(run(tmp_path / "values"))
    assert values[0] == values[1] and len(names) > 50


@pytest.mark.parametrize(
    ("name", "header"), [("libhone", "hone.h"), ("libhone-spirv-tools", "spirv-tools/libspirv.h")]
)
def test_the_libraries_show_only_the_public_names(prefix, name, header):
    shared, static = next(prefix.rglob(f"{name}.so")), next(prefix.rglob(f"{name}.a"))
    assert len(declared_names(header)) > 10
    assert defined_names("--dynamic", shared) == declared_names(header)
    assert defined_names(static) == declared_names(header)
    assert shared.resolve().name == f"{name}.so.{VERSION}"
    assert f"soname: [{name}.so.0]" in run("readelf", "-d", shared)


def test_the_library_keeps_no_state_and_needs_only_libc(prefix):
    static = next(prefix.rglob("libhone.a"))
    sections = dict(re.findall(r"^(\S+) +(\d+)", run("size", "-A", static), re.M))
    assert [int(sections.get(name, 0)) for name in (".data", ".bss", ".tbss")] == [0, 0, 0]
    used = set(run("nm", "--undefined-only", "-j", static).split())
    assert "memcpy" in used
    assert not used & {"exit", "printf", "fprintf", "puts", "stderr", "getenv", "localeconv"}
    needed = re.findall(r"NEEDED.*\[(\w+)", run("readelf", "-d", static.with_suffix(".so")))
    assert set(needed) <= {"libc", "libm"}


@pytest.mark.parametrize("compiler", ["cc -xc -std=c99", "c++ -std=c++98", "clang++ -std=c++20"])
def test_each_header_stands_alone(prefix, compiler):
    flags = ["-Wall", "-Wextra", "-Werror", "-fsyntax-only", f"-I{prefix}/include"]
    language = [] if "-xc" in compiler else ["-xc++"]
    for header in (prefix / "include").rglob("*.h"):
        source = f"#include <{header.relative_to(prefix / 'include')}>\n".encode()
        run(*compiler.split(), *language, *flags, "-", input=source)


def test_the_manual_has_every_command(prefix):
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/hone.1"]
    page = subprocess.run(command, capture_output=True, text=True, check=True)
    assert page.stderr == ""
    names = re.findall(r"^  (\w+)  +[A-Z]", run(HONE, "--help"), re.M)
    assert re.findall(r"Usage: hone (\w+)", page.stdout) == names
    assert "--preserve-bindings" in page.stdout and "--legalize-hlsl" in page.stdout


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("hone op", "opt"),
        ("hone help sta", "stats"),
        ("hone opt --preserve-b", "--preserve-bindings"),
        ("hone report a b --htm", "--html"),
        ("hone opt shader", ""),
        ("hone-spirv-opt --strip-", "--strip-debug --strip-nonsemantic --strip-reflect"),
        ("hone-spirv-opt ", ""),
    ],
)
def test_bash_completion(prefix, line, choices):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _hone "$1" "${COMP_WORDS[-1]}"; echo "${COMPREPLY[*]}" """
    name, *words = line.split(" ")
    completion = prefix / "share/bash-completion/completions" / name
    assert run("bash", "-c", script, completion, prefix / "bin" / name, *words) == (f"{choices}\n")


def test_the_debian_package(prefix, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path, cwd=tmp_path)
    (package,) = tmp_path.glob(f"hone_{VERSION}_*.deb")
    assert run("dpkg-deb", "--field", package, "Depends").startswith("libc6")
    listing = run("dpkg-deb", "--contents", package).splitlines()
    assert all(re.match(r"(l\S+|[d-]rw.r-.r-.) root/root", line) for line in listing)
    run("dpkg-deb", "--raw-extract", package, tmp_path / "root")
    assert "ldconfig" in (tmp_path / "root/DEBIAN/postinst").read_text()

    files = tree(tmp_path / "root/usr")
    assert set(files) == set(tree(prefix))
    for path in (ROOT, BUILD):
        assert not [name for name, data in files.items() if bytes(path) + b"/" in data]
    hone = tmp_path / "root/usr/bin/hone"
    assert run_binary(hone, "opt", "-", "-o", "-", input=MODULE, cwd="/") == OPTIMIZED
