"""Each hazard's optimized form is valid, meets its header lines, and writes what the input does.

See tests/hazards/README.md.
"""

import array
import json
import random
import re
from pathlib import Path

import pytest

FOLDER = Path(__file__).resolve().parents[1] / "hazards"
HAZARDS = sorted(path for path in FOLDER.iterdir() if path.suffix != ".md")
EDGES = [0, 1, 0xFFFFFFFF, 0x80000000, 0x7FFFFFFF]
FILLER = 0xCD
OUTPUT_WORDS = 2048
LINES = {
    "EXPECT",
    "FORBID",
    "ENV",
    "GLSLANG",
    "ENDIAN",
    "SPEC",
    "COMPARE",
    "WORDS",
    "NEEDS",
    "ORDER",
}


def header(source: str, name: str) -> list[str]:
    return re.findall(rf"^(?://|;) {name}: (.*)", source, re.MULTILINE)


def swapped(module: bytes) -> bytes:
    words = array.array("I", module)
    words.byteswap()
    return words.tobytes()


def compared_words(source: str) -> list[int]:
    [pattern] = header(source, "COMPARE") or ["1"]
    [count] = header(source, "WORDS") or [OUTPUT_WORDS]
    return [i for i in range(int(count)) if pattern[i % len(pattern)] == "1"]


@pytest.fixture
def run(hone, disassemble, tmp_path):
    """run(module, specs) gives the bytes of binding 1 after a workgroup; None is undefined."""
    dice = random.Random(1)
    words = [EDGES[i // 3 % 5] if i % 3 == 0 else dice.getrandbits(32) for i in range(256)]

    def run(module, specs):
        inputs = {"set0_binding1+0": [FILLER * 0x01010101] * OUTPUT_WORDS}
        if re.search(r" Binding 0$", disassemble(module), re.MULTILINE):
            inputs["set0_binding0+0"] = words
        (tmp_path / "in.json").write_text(json.dumps(inputs))
        flags = [f"--spec={spec}" for spec in specs]
        printed = hone("run", module, "--inputs=in.json", "--raw", "--json", *flags).stdout
        memory = [FILLER] * 4 * OUTPUT_WORDS
        for name, value in json.loads(printed)["outputs"].items():
            at = int(name.removeprefix("set0_binding1+"))
            data = [None] * 4 if value is None else bytes.fromhex(value[2:])[::-1]
            memory[at : at + len(data)] = data
        return [memory[at : at + 4] for at in range(0, 4 * OUTPUT_WORDS, 4)]

    return run


@pytest.mark.parametrize("path", HAZARDS, ids=lambda path: path.stem)
def test_hazard(path, hone, run, assemble, compile_glsl, validate, disassemble, tmp_path):
    source = path.read_text()
    assert set(re.findall(r"^(?://|;) ([A-Z]+): ", source, re.MULTILINE)) <= LINES
    [env] = header(source, "ENV") or ["vulkan1.2"]
    if path.suffix == ".spvasm":
        before = assemble(source, env=env)
    else:
        before = compile_glsl(source, path.name, "--target-env", env, *header(source, "GLSLANG"))
    given, after = tmp_path / "given.spv", tmp_path / "after.spv"
    is_big = header(source, "ENDIAN") == ["big"]
    given.write_bytes(swapped(before.read_bytes()) if is_big else before.read_bytes())

    hone("opt", f"--target-env={env}", given, "-o", after)
    validate(after, env)
    text = disassemble(after)
    assert [p for p in header(source, "EXPECT") if not re.search(p, text, re.MULTILINE)] == []
    assert [p for p in header(source, "FORBID") if re.search(p, text, re.MULTILINE)] == []

    is_compute = path.suffix == ".comp" or "OpEntryPoint GLCompute" in source
    if is_compute and not header(source, "NEEDS"):
        specs = " ".join(header(source, "SPEC")).split()
        old, new = run(before, specs), run(after, specs)
        words = [i for i in compared_words(source) if None not in old[i]]
        # Only the bits of a NaN are open; a header line must leave out what else is undefined.
        assert len(words) == len(compared_words(source)) or "SignedZeroInfNanPreserve" in source
        assert any(old[i] != [FILLER] * 4 for i in words)
        assert [(i, old[i], new[i]) for i in words if old[i] != new[i]] == []
