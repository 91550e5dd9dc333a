"""libhone is ISO C11, with nothing that MSVC lacks."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import BUILD, HONE, ROOT, SHADERS, run

SOURCE = ROOT / "tests/package"
# These stand in for MSVC's. Two of their macros expand to something that only GCC's syntax allows.
MINGW_HEADERS = "/usr/x86_64-w64-mingw32/include"
MINGW_REPAIR = """#include <_mingw.h>
#undef __MINGW_ATTRIB_NORETURN
#undef __MINGW_ATTRIB_DEPRECATED
#define __MINGW_ATTRIB_NORETURN
#define __MINGW_ATTRIB_DEPRECATED
"""
# Those of ISO C11 that MSVC has, too.
HEADERS = "assert|ctype|errno|float|inttypes|limits|math|setjmp|std(arg|bool|def|int|io|lib)|string"


def configure(folder, *settings):
    """Returns each command that would compile a file of the libraries, as words."""
    flags = [
        "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
        "-DHONE_BUILD_SPIRV_TOOLS=ON",
        "-DHONE_WERROR=ON",
    ]
    run("cmake", "-S", SOURCE, "-B", folder, "-G", "Ninja", *flags, *settings)
    entries = json.loads((folder / "compile_commands.json").read_text())
    commands = {e["file"]: shlex.split(e["command"]) for e in entries}
    return {
        f: words
        for f, words in commands.items()
        if f.startswith(f"{ROOT}/src") and f.endswith(".c")
    }


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    files = sorted(configure(tmp_path_factory.mktemp("sources")))
    assert len(files) > 100
    return files


def test_no_extension_is_used_outside_one_header(sources):
    folders = {Path(file).parent for file in sources} | {ROOT / "include/hone"}
    for file in (path for folder in folders for path in folder.glob("*.[ch]")):
        text = file.read_text()
        for header in re.findall(r"#\s*include <(?!hone/|sanitizer/)(\S+)\.h>", text):
            assert re.fullmatch(HEADERS, header), file
        # The last two are ISO C that MSVC lacks.
        found = re.findall(
            r"\b__(?:builtin|attribute|int128|typeof|extension|asm)\w*|\[static |max_align_t", text
        )
        assert not found or file.name in ("compiler.h", "hone.h"), (file, found)


def test_gcc_finds_nothing_beyond_iso_c(sources):
    flags = ["-std=c11", "-pedantic-errors", "-Werror=vla", "-fsyntax-only"]
    run("gcc", *flags, f"-I{ROOT}/include", f"-I{ROOT}/src", *sources)


def test_tcc_gives_the_same_bytes(tmp_path, sources):
    """Its build takes the plain C of util/compiler.h, as MSVC's does."""
    run(HONE, "opt", "-O0", SHADERS, "-o", tmp_path / "in")
    modules = sorted((tmp_path / "in").iterdir())
    if "HONE_CORPUS" in os.environ:
        modules += sorted(Path(os.environ["HONE_CORPUS"]).rglob("*.spv"))[::25]
    common = [f"-I{ROOT}/include", SOURCE / "digest.c", "-lm", "-lpthread", "-o"]
    run(
        "tcc",
        "-std=c11",
        "-Wall",
        "-Werror",
        "-DNDEBUG",
        f"-I{ROOT}/src",
        *sources,
        *common,
        tmp_path / "tcc",
    )
    run("cc", *common[:2], BUILD / "public/libhone.a", *common[2:], tmp_path / "native")
    lines = run(tmp_path / "tcc", 1, *modules).splitlines()
    assert lines == run(tmp_path / "native", 1, *modules).splitlines()
    assert len(lines) == len(modules)


def test_clang_in_the_place_of_msvc_takes_cmakes_flags_and_the_sources(tmp_path):
    compiler = tmp_path / "clang-cl"  # the name sets --driver-mode=cl
    compiler.symlink_to(shutil.which("clang"))
    commands = configure(
        tmp_path / "out",
        "-DCMAKE_SYSTEM_NAME=Windows",
        f"-DCMAKE_C_COMPILER={compiler}",
        "-DCMAKE_C_COMPILER_WORKS=ON",  # it has nothing to link with
        "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        f"-DCMAKE_C_FLAGS=-imsvc{MINGW_HEADERS}",
    )
    words = commands[f"{ROOT}/src/api/optimize.c"]
    flags = words[: next(i for i, word in enumerate(words) if word.startswith("/Fo"))]
    assert "/WX" in flags and not any(word.startswith(("-W", "-f")) for word in flags)
    (tmp_path / "repair.h").write_text(MINGW_REPAIR)
    run(*flags, "/Zs", f"/FI{tmp_path}/repair.h", "--", *commands)

    plan = (tmp_path / "out/build.ninja").read_text()
    assert "libhone.lib" in plan and not re.search(r"\bm\.lib\b", plan)
    run("ninja", "-C", tmp_path / "out", "-n")  # no two targets make one file
