"""hone opt --depfile."""

import pytest

SHADER = '#version 450\n#include "outer.glsl"\nvoid main() {}\n'


def test_every_file_that_was_read_is_listed(hone, root, tmp_path):
    folder = tmp_path / "a b#$[c]"
    folder.mkdir()
    (folder / "outer.glsl").write_text('#include "inner.glsl"\n')
    (folder / "inner.glsl").write_text("\n")
    (tmp_path / "a.comp").write_text(SHADER)
    (tmp_path / "my.rules").write_bytes((root / "examples/idea.rules").read_bytes())
    flags = ["-I", folder.name, "--rules=my.rules", "--depfile=deps/a.d"]
    hone("opt", *flags, "a.comp", "-o", "out put.spv")
    assert (tmp_path / "deps/a.d").read_text() == (
        r"out\ put.spv: a.comp a\ b\#$$[c]/inner.glsl a\ b\#$$[c]/outer.glsl my.rules" "\n"
    )


def test_a_module_depends_on_itself_alone(hone, tmp_path, module):
    (tmp_path / "a.spv").write_bytes(module)
    assert hone("opt", "a.spv", "-o", "b.spv", "--depfile=-").stdout == "b.spv: a.spv\n"


def test_standard_input_is_not_listed(hone):
    flags = ["--stage=comp", "--depfile=-", "-", "-o", "b.spv"]
    assert hone("opt", *flags, input="#version 450\nvoid main() {}\n").stdout == "b.spv:\n"


@pytest.mark.parametrize(
    ("output", "status", "message"), [("out/", 2, "one output file"), ("a\nb", 1, "line break")]
)
def test_what_a_rule_cannot_say_is_refused(hone, tmp_path, module, output, status, message):
    (tmp_path / "a.spv").write_bytes(module)
    assert message in hone("opt", "a.spv", "-o", output, "--depfile=d", status=status).stderr
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["a.spv"]
