"""The gate of `hone report`, and names in files of statistics."""

import json

import pytest

HEADER = "name\tstage\tstatus\tinstructions\tloops\n"


@pytest.fixture
def gate(hone, tmp_path):
    def run(before, after, *flags, status=1):
        (tmp_path / "before").write_text(before)
        (tmp_path / "after").write_text(after)
        return hone("report", "before", "after", "--fail-on-hurt", *flags, status=status)

    return run


@pytest.mark.parametrize("loops", [0, 2])
def test_the_gate_sets_no_shader_aside(gate, loops):
    after = f"a - FS shader: 9000 inst, {loops} loops\n"
    result = gate("a - FS shader: 100 inst, 1 loops\n", after, "-m", "instructions")
    assert "1 HURT in instructions" in result.stderr and "100 -> 9000" in result.stdout


def test_the_gate_misses_no_value(gate):
    both = HEADER + "a\tfrag\tok\t1\t0\nb\tfrag\tok\t1\t0\n"
    one = both.replace("b\tfrag\tok\t1", "b\tfrag\tok\t")
    assert "1 no longer measured in instructions" in gate(both, one).stderr
    gate(one, both, status=0)


def test_stripping_hides_no_shader_behind_another(gate):
    rows = "x/a - FS shader: {} inst\ny/a - FS shader: 5 inst\n"
    assert (
        "gives 'x/a' and 'y/a' one name" in gate(rows.format(1), rows.format(9), "--strip=1").stderr
    )


def test_names_stay_text_in_a_spreadsheet(hone, tmp_path, module):
    names = ["=1+1.spv", "+1.spv", "-1.spv", "@a.spv", " =1.spv", "\\=1.spv", "'=1.spv"]
    names += ['"a".spv', '"hone-stats".spv', "a\t=1.spv"]
    for name in names:
        (tmp_path / name).write_bytes(module)
    for form in ("tsv", "json"):
        hone("stats", "--format", form, "-o", form, "--", *names)
    cells = (tmp_path / "tsv").read_text().replace("\n", "\t").split("\t")
    assert "\\=1+1.spv" in cells
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple('=+-@"'))]
    hone("report", "json", "tsv", "--fail-on-hurt")


def test_older_files_open_with_the_same_names(gate):
    written = {"=1.spv": "=1.spv", "'=1.spv": "'=1.spv", "\\=1.spv": "\\\\=1.spv", "a\\=": "a\\="}
    rows = [{"name": name, "stage": "frag", "status": "ok", "inst": 1} for name in written]
    document = {
        "format": "hone-stats",
        "version": 1,
        "columns": [{"name": "inst"}],
        "shaders": rows,
    }
    table = HEADER + "".join(f"{name}\tfrag\tok\t1\t0\n" for name in written.values())
    gate(json.dumps(document), table, status=0)


def test_no_gate_passes_for_want_of_work(hone, root):
    rules, shaders = root / "examples/idea.rules", root / "examples/shaders"
    assert "no rule" in hone("try", "-O0", "--fail-on-hurt", rules, shaders, status=2).stderr
    assert "empty" in hone("disasm", "--target", "a630", "-", input="", status=1).stderr
