"""Each hazard's optimized form is valid and meets its header lines. See tests/hazards/README.md."""

import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "hazards"
HAZARDS = sorted(path for path in FOLDER.iterdir() if path.suffix != ".md")


@pytest.mark.parametrize("path", HAZARDS, ids=lambda path: path.stem)
def test_hazard(path, hone, assemble, compile_glsl, validate, disassemble, tmp_path):
    source = path.read_text()

    def header(name):
        return re.findall(rf"^(?://|;) {name}: (.*)", source, re.MULTILINE)

    [env] = header("ENV") or ["vulkan1.2"]
    if path.suffix == ".spvasm":
        before = assemble(source, env=env)
    else:
        before = compile_glsl(source, path.name, "--target-env", env, *header("GLSLANG"))
    hone("opt", f"--target-env={env}", before, "-o", "out.spv")
    validate(tmp_path / "out.spv", env)
    text = disassemble(tmp_path / "out.spv")
    assert [p for p in header("EXPECT") if not re.search(p, text, re.MULTILINE)] == []
    assert [p for p in header("FORBID") if re.search(p, text, re.MULTILINE)] == []
