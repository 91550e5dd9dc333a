"""What is different on Windows, under Wine."""

import re
from pathlib import Path

import pytest
from support import HONE, ROOT, SHADERS, declared_names, run, run_binary, tree

pytestmark = pytest.mark.xdist_group("windows")

FOREIGN = "тени 影 é🙂"
SOURCE = "#version 450\nvoid main() {}\n"


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


@pytest.fixture(scope="module")
def module():
    return run_binary(HONE, "opt", "-O0", min(SHADERS.glob("*.frag")), "-o", "-")


@pytest.fixture(scope="module")
def optimized(module):
    return run_binary(HONE, "opt", "-", "-o", "-", input=module)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    """The environment in which stand_in.c is on PATH as glslang and z3."""
    folder = tmp_path_factory.mktemp("tools") / FOREIGN
    folder.mkdir()
    source = ROOT / "tests/package/stand_in.c"
    run("x86_64-w64-mingw32-gcc", "-municode", source, "-o", folder / "glslang.exe")
    (folder / "z3.exe").hardlink_to(folder / "glslang.exe")
    return {"WINEPATH": on_drive(folder)}


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def test_only_the_dlls_export_and_nothing_needs_another(windows):
    def listed(name, pattern):
        headers = run("x86_64-w64-mingw32-objdump", "-p", windows.prefix / "bin" / name)
        return set(re.findall(pattern, headers, re.M))

    for name, exports in {
        "libhone.dll": declared_names(),
        "libhone-spirv-tools.dll": declared_names("spirv-tools/libspirv.h"),
        "hone.exe": set(),
        "hone-spirv-opt.exe": set(),
    }.items():
        assert listed(name, r"^\t\[ *\d+\] (\w+)$") == exports
        assert listed(name, r"DLL Name: (\S+)") <= {"KERNEL32.dll", "ADVAPI32.dll", "msvcrt.dll"}


def test_backslashes_drives_and_foreign_names(windows, tmp_path, module, optimized):
    put(tmp_path / FOREIGN / "a.b" / f"{FOREIGN}.spv", module)
    file = f"{FOREIGN}\\a.b\\{FOREIGN}.spv"
    windows("opt", FOREIGN + "\\", "-o", on_drive(tmp_path / "out/ü/tree"), cwd=tmp_path)
    windows(
        "opt",
        on_drive(tmp_path / FOREIGN) + file[len(FOREIGN) :],
        "-o",
        "out\\flat\\",
        cwd=tmp_path,
    )
    windows("opt", file, "-o", "out\\new\\ß\\one.spv", cwd=tmp_path)
    windows("-O", file, "-o", "out\\ö\\two.spv", program="hone-spirv-opt", cwd=tmp_path)
    results = tree(tmp_path / "out")
    assert results.pop("ö/two.spv")[:4] == module[:4]
    names = [f"ü/tree/a.b/{FOREIGN}.spv", f"flat/{FOREIGN}.spv", "new/ß/one.spv"]
    assert results == dict.fromkeys(names, optimized)

    rows = windows("stats", FOREIGN + "\\a.b", cwd=tmp_path).stdout.decode()
    assert f"{FOREIGN}/a.b/{FOREIGN}.spv" in rows and "\r" not in rows
    complaint = windows("opt", "é.spv", "-o", "NUL", cwd=tmp_path, status=1).stderr.decode()
    assert complaint == "hone: é.spv: cannot read: No such file or directory\n"


def test_long_paths_wildcards_and_the_null_device(windows, tmp_path, module, optimized):
    deep = "/".join(["folder" * 10] * 6)
    for name in "a.spv", "b.spv", f"{deep}/c.spv":
        put(tmp_path / "in" / name, module)
    windows("opt", "in", "-o", "out", cwd=tmp_path)
    assert tree(tmp_path / "out") == dict.fromkeys(tree(tmp_path / "in"), optimized)
    windows("opt", "in\\*.spv", "-o", "some", cwd=tmp_path)
    assert set(tree(tmp_path / "some")) == {"a.spv", "b.spv"}
    windows("opt", "in", "-o", "nul", cwd=tmp_path)
    windows("-O", "in\\a.spv", "-o", "NUL", program="hone-spirv-opt", cwd=tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"in", "out", "some"}


def test_results_replace_modules_and_nothing_else(windows, tmp_path, module, optimized):
    files = {"a.spv": module, "b.frag": SOURCE.encode(), "x/c.spv": module, "y/C.spv": module}
    for name, data in files.items():
        put(tmp_path / name, data)
    for command, complaint in [
        (["opt", "a.spv", "-o", ".\\B.FRAG"], b"it is source text"),
        (["compile", "--target=a630", "a.spv", "-o", "x\\..\\A.SPV"], b"would replace the input"),
        (["opt", "a.spv", "-o", "r.spv", "--depfile", "R.SPV"], b"the same file as another result"),
        (["opt", "a.spv", "-o", "b.frag\\c.spv"], b"cannot write"),
    ]:
        assert complaint in windows(*command, cwd=tmp_path, status=1).stderr
        assert tree(tmp_path) == files

    clash = windows("opt", "x", "y", "-o", "out", cwd=tmp_path, status=1)
    assert b"the same file as another result" in clash.stderr
    windows("opt", "a.spv", "-o", "a.spv", cwd=tmp_path)
    assert (tmp_path / "a.spv").read_bytes() == optimized


def test_a_result_and_its_depfile_are_replaced_together(windows, tmp_path, module, optimized):
    put(tmp_path / "in/a b.spv", module)
    put(tmp_path / "out/a.spv", module)
    put(tmp_path / "out/a.d", b"old")
    source = on_drive(tmp_path / "in/a b.spv")
    windows("opt", source, "-o", "out\\a.spv", "--depfile", "out\\a.d", cwd=tmp_path)
    rule = f"out/a.spv: Z:{tmp_path}/in/a\\ b.spv\n".encode()
    assert tree(tmp_path / "out") == {"a.spv": optimized, "a.d": rule}


def test_front_ends_run_on_many_threads(windows, tools, tmp_path, module, optimized):
    put(tmp_path / "module", module)
    for number in range(8):
        put(tmp_path / f"in/{number}.frag", SOURCE.encode())
    env = tools | {"MODULE": on_drive(tmp_path / "module")}
    windows("opt", "-j4", "in", "-o", "out", cwd=tmp_path, env=env)
    assert tree(tmp_path / "out") == {f"{number}.frag.spv": optimized for number in range(8)}
    assert not list(Path(windows.environment["WINEPREFIX"]).glob("drive_c/users/**/hone-*"))


def test_a_front_end_gets_its_words_unchanged_and_only_from_path(windows, tools, tmp_path):
    put(tmp_path / "a.frag", SOURCE.encode())
    words = ['-DA="b c"', '-DB=\\"', "-Ic:\\with space\\", "-DC=%PATH% ^&", f"-DD={FOREIGN}"]
    failed = windows("opt", *words, "a.frag", "-o", "a.spv", cwd=tmp_path, env=tools, status=1)
    assert all(f"<{word}>" in failed.stderr.decode() for word in words)

    put(tmp_path / "glslang.exe", (windows.prefix / "bin/hone.exe").read_bytes())
    failed = windows("opt", "a.frag", "-o", "a.spv", cwd=tmp_path, status=1)
    assert b"needs glslang, which is not on PATH" in failed.stderr


def test_the_prover_talks_to_a_solver(windows, tools):
    rule = b"twice: (iadd x@32 x) => (imul x 2)\n"
    windows("prove", "-", input=rule, env=tools | {"ANSWER": "unsat"})
    odd = windows("prove", "-", input=rule, env=tools | {"ANSWER": "perhaps"}, status=1)
    assert b"gave no clear answer: perhaps" in odd.stdout + odd.stderr
    # Wine gives hone's own processor time for the solver's, so this second is a long one.
    silent = windows("prove", "--timeout=1", "-", input=rule, env=tools, status=1)
    assert b"neither a proof nor a counterexample" in silent.stdout
    assert b"cannot run the solver 'z3'" in windows("prove", "-", input=rule, status=1).stderr
