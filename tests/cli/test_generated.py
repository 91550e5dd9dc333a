"""Generated and damaged shaders. CTest compares the generated ones with the interpreter."""

import pytest
from conftest import PROGRAM, tool

GENERATE = PROGRAM.parent / "tests" / "hone-generate"
CORRUPT = PROGRAM.parent / "tests" / "fuzz" / "hone-corrupt"
COUNT = 40


@pytest.fixture(scope="module")
def shaders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    tool(GENERATE, "--count", COUNT, "--write", folder)
    return folder


def test_they_are_valid_before_and_after_optimization(shaders, hone, validate, tmp_path):
    hone("opt", shaders, "-o", "out")
    paths = [*shaders.iterdir(), *(tmp_path / "out").iterdir()]
    assert len(paths) == 2 * COUNT
    for path in paths:
        validate(path, "vulkan1.2")


def test_a_seed_always_gives_the_same_shader(shaders, tmp_path):
    tool(GENERATE, "--first", 7, "--count", 1, "--write", tmp_path)
    assert (tmp_path / "7.spv").read_bytes() == (shaders / "7.spv").read_bytes()
    assert (shaders / "8.spv").read_bytes() != (shaders / "7.spv").read_bytes()


def test_damaged_modules_give_a_result_or_an_error(shaders):
    accepted, _, refused, _ = tool(CORRUPT, "--count", 2000, *sorted(shaders.iterdir())).split()
    assert int(accepted) > 100
    assert int(refused) > 100


def test_the_folder_and_the_interpreter_agree_on_a_zero_remainder(compile_glsl, hone):
    source = """#version 450
    layout(location = 0) out float y;
    void main() { float x = 1.0; y = mod(x, -0.5); }"""
    path = compile_glsl(source)
    hone("opt", "--float=exact", path, "-o", "out.spv")
    assert "1 same" in hone("check", "--float=exact", path, "out.spv").stdout
