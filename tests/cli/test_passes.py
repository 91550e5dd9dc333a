"""Runs each tests/opt/*.test. `pytest --bless` rewrites their expected output.

    ; What the test shows.
    passes: promote sweep dce      passes and options, as tests/opt/run_passes.c names them
    -- in comp                     a stage of GLSL, or spvasm; tests/opt/prelude.KIND comes first
    ...
    -- out
    ...

The result must also be valid, and must compute what the input does.
"""

import re
from pathlib import Path

import pytest
from conftest import tool

FOLDER = Path(__file__).resolve().parents[1] / "opt"
FORMAT = re.compile(
    r"(?P<head>.*?^passes:(?P<passes>.*?)\n-- in (?P<kind>\w+)(?P<flags>.*?)\n"
    r"(?P<source>.*?)^-- out\n)(?P<expected>.*)",
    re.DOTALL | re.MULTILINE,
)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.test")), ids=lambda path: path.stem)
def test_pass(path, request, program, tmp_path, assemble, compile_glsl, validate):
    test = FORMAT.fullmatch(path.read_text(encoding="utf-8-sig"))
    prelude = FOLDER / f"prelude.{test['kind']}"
    source = (prelude.read_text() if prelude.exists() else "#version 460\n") + test["source"]
    if test["kind"] == "spvasm":
        before = assemble(source)
    else:
        before = compile_glsl(source, f"a.{test['kind']}", *test["flags"].split())
    validate(before)

    after = tmp_path / "after.spv"
    printed = tool(program.parent / "tests" / "run_passes", before, after, *test["passes"].split())
    *lines, verdict = printed.decode().splitlines(keepends=True)
    validate(after)
    assert verdict == "same\n"
    if request.config.getoption("--bless"):
        path.write_text(test["head"] + "".join(lines))
    else:
        assert "".join(lines) == test["expected"]
