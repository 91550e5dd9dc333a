"""The interpreter against lavapipe, Mesa's software Vulkan driver, on compute shaders."""

import json
import os
import random
import re
import struct
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).resolve().parents[1]
# Debian 12's own lavapipe is too old: it gets 64-bit OpSMod and 0 - x wrong.
INSTALLED = TESTS.parent.glob(".tools/lavapipe/share/vulkan/icd.d/lvp_icd*.json")
LAVAPIPE = os.environ.get("HONE_LAVAPIPE") or next(INSTALLED, None)
EDGES = [0, 1, 0xFFFFFFFF, 0x80000000, 0x7FFFFFFF]
FILLER = 0xCD
BUFFER_BYTES = 65536
SUBGROUP_SIZE = 4  # lavapipe's, with vectors of 128 bits


def header(path, name):
    match = re.search(rf"^(?://|;) {name}: (.*)", path.read_text(), re.M)
    return match and match[1]


def is_plain_compute(path):
    is_compute = path.suffix == ".comp" or "OpEntryPoint GLCompute" in path.read_text()
    return is_compute and not header(path, "NEEDS") and not header(path, "ORDER")


SHADERS = sorted(
    path
    for folder in ("interp", "hazards")
    for path in (TESTS / folder).glob("*")
    if path.suffix in (".comp", ".spvasm") and is_plain_compute(path)
)


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    """driver(module, words, specs) gives the bytes of binding 1 after one workgroup."""
    program = tmp_path_factory.mktemp("driver") / "run_workgroup"
    source = TESTS / "interp" / "run_workgroup.c"
    subprocess.run(["cc", "-o", program, source, "-lvulkan"], check=True)
    environment = {**os.environ, "VK_ICD_FILENAMES": str(LAVAPIPE), "LP_NATIVE_VECTOR_WIDTH": "128"}

    def run(module, words, specs):
        data = struct.pack(f"<{len(words)}I", *words)
        return subprocess.run(
            [program, module, *specs], input=data, env=environment, capture_output=True, check=True
        ).stdout

    return run


@pytest.mark.skipif(not LAVAPIPE, reason="scripts/setup --dev installs lavapipe")
@pytest.mark.release_only
@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.stem)
def test_agrees_with_lavapipe(source, driver, hone, assemble, compile_glsl, disassemble, tmp_path):
    env = header(source, "ENV") or "vulkan1.2"
    if source.suffix == ".comp":
        module = compile_glsl(source.read_text(), "a.comp", "--target-env", env)
    else:
        module = assemble(source.read_text(), env=env)
    dice = random.Random(1)
    words = [dice.choice(EDGES) if i % 5 == 0 else dice.getrandbits(32) for i in range(256)]
    specs = (header(source, "SPEC") or "").split()
    inputs = {"set0_binding0+0": words, "set0_binding1+0": [0xCDCDCDCD] * (BUFFER_BYTES // 4)}
    if "Binding 0" not in disassemble(module):
        del inputs["set0_binding0+0"]
    (tmp_path / "in.json").write_text(json.dumps(inputs))
    flags = [f"--spec={spec}" for spec in specs] + [f"--subgroup-size={SUBGROUP_SIZE}"]
    printed = hone("run", module, "--inputs=in.json", "--raw", "--json", *flags).stdout

    theirs = driver(module, words, specs)
    ours = bytearray([FILLER]) * BUFFER_BYTES
    outputs = json.loads(printed)["outputs"]
    for name, value in outputs.items():
        at = int(name.removeprefix("set0_binding1+"))
        data = theirs[at : at + 4] if value is None else bytes.fromhex(value[2:])[::-1]
        ours[at : at + len(data)] = data
    assert sum(value is not None for value in outputs.values()) >= len(outputs) / 3 > 0

    tolerance = float(header(source, "TOLERANCE") or 0)
    layout = f"<{BUFFER_BYTES // 4}{'f' if tolerance else 'I'}"
    pairs = enumerate(zip(struct.unpack(layout, ours), struct.unpack(layout, theirs), strict=True))
    assert [(i, a, b) for i, (a, b) in pairs if not abs(a - b) <= tolerance * (1 + abs(b))] == []
