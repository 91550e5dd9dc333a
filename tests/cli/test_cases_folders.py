"""Which files of a folder are read."""

import os
import time

import pytest

FRAGMENT = "#version 450\nlayout(location = 0) out float color;\nvoid main() {{ color = {}; }}\n"
PIXEL = "float main() : SV_Target { return 1; }"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sh").mkdir()
    return tmp_path / "sh"


@pytest.fixture
def color(hone, tmp_path, disassemble):
    """color(out, *flags) optimizes sh/ into `out`, and gives what its shader writes."""

    def run(out, *flags):
        hone("opt", *flags, "sh", "-o", out)
        text = disassemble(tmp_path / out / "a.frag.spv")
        return int(text.split("OpStore %color %float_")[1].split()[0])

    return run


@pytest.mark.parametrize("out", ["sh", "out"])
def test_an_edited_source_is_built(folder, color, out):
    (folder / "a.frag").write_text(FRAGMENT.format("1.0"))
    assert color("sh") == 1
    (folder / "a.frag").write_text(FRAGMENT.format("2.0"))
    assert color(out) == 2


def test_so_is_one_whose_include_was_edited(tmp_path, folder, color):
    (folder / "a.frag").write_text(FRAGMENT.format('\n#include "outer.h"\n'))
    (folder / "outer.h").write_text('#include "inner.h"\n')
    for value in (1, 2):
        (tmp_path / "inner.h").write_text(f"{value}.0\n")
        assert color("sh", "-I.") == value


def test_so_is_one_whose_macro_is_given(folder, color):
    (folder / "a.frag").write_text(FRAGMENT.format("VALUE"))
    assert [color("sh", f"-DVALUE={value}.0") for value in (1, 2)] == [1, 2]


def test_so_is_hlsl_for_another_entry_point(hone, folder, disassemble):
    (folder / "a.ps.hlsl").write_text(PIXEL + PIXEL.replace("main", "other"))
    hone("opt", "sh", "-o", "sh")
    hone("opt", "--entry=other", "sh", "-o", "sh")
    assert "OpEntryPoint Fragment %other" in disassemble(folder / "a.ps.spv")


def test_so_is_an_edited_shader_test(folder, color):
    vertex = "[vertex shader]\n#version 450\nvoid main() {}\n[fragment shader]\n"
    for value in (1, 2):
        (folder / "a.shader_test").write_text(vertex + FRAGMENT.format(f"{value}.0"))
        assert color("sh") == value


def test_a_module_that_is_newer_than_its_source_is_read(folder, color, compile_glsl):
    (folder / "a.frag").write_text(FRAGMENT.format("VALUE"))
    compile_glsl(FRAGMENT.format("3.0"), "sh/a.frag")
    assert color("out", "-DVAL") == 3


def test_a_source_with_an_old_time_is_compared(hone, folder, color):
    def restore(value):
        (folder / "a.frag").write_text(FRAGMENT.format(value))
        os.utime(folder / "a.frag", (time.time() - 1000,) * 2)

    restore("1.0")
    assert color("sh") == 1
    restore("1.0")
    assert color("out") == 1
    restore("2.0")
    errors = hone("opt", "sh", "-o", "out", status=1).stderr
    assert "sh/a.frag.spv: it is not what sh/a.frag compiles to" in errors


def test_two_sources_of_one_shader_are_refused(hone, tmp_path, folder):
    (folder / "a.frag").write_text(FRAGMENT.format("1.0"))
    (folder / "a.frag.hlsl").write_text(PIXEL)
    assert "sh/a.frag: it and sh/a.frag.hlsl" in hone("opt", "sh", "-o", "out", status=1).stderr
    assert not os.listdir(tmp_path / "out")


def test_hidden_files_are_passed_over(hone, tmp_path, folder, module, stats):
    (folder / "a.spv").write_bytes(module)
    (folder / ".trash").mkdir()
    for name in ("._a.spv", "._a.frag", "._a.hlsl", ".trash/a.spv"):
        (folder / name).write_bytes(b"\0\5\26\7")
    (folder / ".#a.frag").symlink_to("an editor's lock")
    result = hone("opt", "sh", "-o", "out")
    assert result.stderr == "" and result.stdout.endswith(" s\n")
    assert os.listdir(tmp_path / "out") == ["a.spv"]
    folder.rename(tmp_path / ".named")
    assert [row["name"] for row in stats(".named")] == [".named/a.spv"]


def test_sources_taken_for_headers_are_counted(hone, folder, module):
    (folder / "a.spv").write_bytes(module)
    (folder / "tint.hlsl").write_text(PIXEL)
    (folder / "common.glsl").write_text("float domain();")
    (folder / "old.fs").write_text(FRAGMENT.format("1.0"))
    for command in (["opt"], ["compile", "--target", "a630"]):
        summary = hone(*command, "sh", "-o", "out").stdout
        assert summary.endswith("; 2 sources without a stage taken for headers\n")
    warnings = hone("stats", "sh").stderr.splitlines()
    assert sorted(line.split(": ")[1] for line in warnings) == ["sh/old.fs", "sh/tint.hlsl"]
