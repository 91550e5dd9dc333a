"""Sends the optimizer's output through SPIRV-Cross and glslang, as its users do.

naga is in no Debian package, so tests/opt/naga_*.test show the forms that it needs.
"""

import re
from pathlib import Path

import pytest
from conftest import tool

FOLDER = Path(__file__).resolve().parents[1] / "translators"
LEVELS = ["-O", "-Os"]
# glslang's switches for what Appendix A of GLSL ES 1.00 leaves optional.
OPTIONAL_FEATURES = re.compile(rb"^(\w+Loops|general\w+Indexing) 1", re.MULTILINE)


def shaders(folder):
    paths = sorted(path for path in (FOLDER / folder).iterdir() if path.suffix != ".glsl")
    return pytest.mark.parametrize("source", paths, ids=lambda path: path.stem)


@pytest.fixture
def versions(hone, validate, tmp_path):
    """versions(source) gives the module as it is compiled, and then as each level leaves it."""

    def run(source):
        modules = [tmp_path / f"{name}.spv" for name in ["original", "speed", "size"]]
        tool("glslang", "-V", "-Od", source, "-o", modules[0])
        for level, module in zip(LEVELS, modules[1:], strict=True):
            hone("opt", level, modules[0], "-o", module)
            validate(module)
        return modules

    return run


def round_trip(module, stage):
    text, result = module.with_suffix(stage), module.with_suffix(".back.spv")
    tool("spirv-cross", module, "--vulkan-semantics", "--version", "460", "--output", text)
    tool("glslang", "-V", "-Od", text, "-o", result)
    return result


@shaders("cross")
def test_the_translation_computes_what_the_original_does(source, versions, hone):
    original, *optimized = versions(source)
    for module in optimized:
        hone("check", original, round_trip(module, source.suffix))


@pytest.fixture(scope="module")
def appendix_a(tmp_path_factory):
    path = tmp_path_factory.mktemp("glslang") / "appendix_a.conf"
    limits, count = OPTIONAL_FEATURES.subn(rb"\1 0", tool("glslang", "-c"))
    assert count == 9
    path.write_bytes(limits)
    return path


@shaders("essl_100")
def test_what_glsl_es_100_takes_stays_so(source, versions, hone, appendix_a):
    original, *optimized = versions(source)
    for module in original, *optimized:
        text = module.with_suffix(source.suffix)
        tool("spirv-cross", module, "--es", "--version", "100", "--output", text)
        tool("glslang", appendix_a, text)
    for module in optimized:
        hone("check", original, module)
