"""The lint of includes notices each way to break the layout."""

import subprocess
import sys

import pytest
from conftest import ROOT


def lint(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    command = [sys.executable, ROOT / "scripts/check_includes.py", folder]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == bool(result.stderr)
    return result.stderr


def test_what_the_table_allows_passes(tmp_path):
    text = '#include "opt/opt.h"\n#include "lower/a.h"\n#include <stdio.h>\n#include <hone/hone.h>'
    assert lint(tmp_path, {"lower/a.c": text, "compat/program/a.c": '#include "os/os.h"'}) == ""


@pytest.mark.parametrize(
    ("file", "header"),
    [
        ("cli/front/a.c", '"compat/compat.h"'),
        ("compat/library/a.c", '"os/os.h"'),
        ("lower/a.h", '"opt/passes.h"'),
        ("adreno/a.c", '"adreno/sim/sim.h"'),
        ("adreno/a.c", '"midgard/isa.h"'),
        ("interp/a.c", "<arith/ops.h>"),
        ("interp/a.c", '"interp/../arith/ops.h"'),
    ],
)
def test_a_bad_include_is_named_with_its_line(tmp_path, file, header):
    complaint = lint(tmp_path, {file: f"\n#  include {header}\n", "arith/ops.h": ""})
    assert f"{file}:2: " in complaint and f"may not include {header[1:-1]}" in complaint


def test_a_cycle_and_a_folder_without_a_row_are_named(tmp_path):
    files = {"opt/a.h": '#include "rules/a.h"', "rules/a.h": '#include "opt/a.h"', "new/a.c": ""}
    complaint = lint(tmp_path, files)
    assert "include each other: opt, rules" in complaint and "new/a.c: its folder" in complaint
