"""The example shaders and programs, and the benchmarks on them."""

import json
import subprocess
import sys

import pytest


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_the_example_shaders_stay_valid(hone, root, tmp_path, validate, level):
    hone("opt", level, root / "examples/shaders", "-o", "out")
    results = list((tmp_path / "out").iterdir())
    assert len(results) == len(list((root / "examples/shaders").iterdir()))
    for path in results:
        validate(path, "vulkan1.0")


def test_embed_gives_what_the_command_gives(hone, program, tmp_path, module):
    (tmp_path / "a.spv").write_bytes(module)
    run(program.with_name("example-embed"), tmp_path / "a.spv", tmp_path / "b.spv")
    expected = hone("opt", "--strip-debug", "a.spv", "-o", "-", binary=True).stdout
    assert (tmp_path / "b.spv").read_bytes() == expected


def test_specialize_makes_each_variant(program, tmp_path, module, validate, disassemble):
    (tmp_path / "uber").write_bytes(module)
    printed = run(program.with_name("example-specialize"), tmp_path / "uber", tmp_path)
    assert printed == "18 of 18 variants made on 4 threads\n"
    assert len(variants := list(tmp_path.glob("*.spv"))) == 18
    for path in variants:
        validate(path, "vulkan1.0")
        text = disassemble(path)
        assert "OpSpecConstant" not in text and "OpSwitch" not in text
        assert ("SmoothStep" in text) == ("vignette1" in path.name)
        assert (" Exp " in text) == ("tone2" in path.name)


@pytest.fixture
def bench(hone, root, program, tmp_path):
    if not program.with_name("bench-runner").exists():
        pytest.skip("built without HONE_BUILD_BENCH")
    hone("opt", "-O0", root / "examples/shaders", "-o", "in")
    flags = [tmp_path / "in", "--json", "--build", program.parent]
    return lambda script: json.loads(run(sys.executable, "-B", root / "bench" / script, *flags))


@pytest.mark.release_only
def test_the_comparison_with_spirv_opt(bench):
    result = bench("compare.py")
    assert (result["modules"], result["hone_missing"], result["peer_missing"]) == (6, 0, 0)
    assert result["total_instructions"] <= 1


@pytest.mark.release_only
def test_the_benchmark_of_specialization(bench):
    result = bench("specialize.py")
    assert (result["modules"], result["failures"]) == (1, 0)
    assert result["check"] == "4 same, 0 different, 0 skipped"


@pytest.mark.release_only
def test_the_benchmark_of_pipelines(bench):
    result = bench("pipelines.py")
    assert [side["modules"] for side in result.values()] == [6, 6, 6]
    assert result["original"]["optimizer_seconds"] == 0 < result["hone"]["optimizer_seconds"]
    assert result["original"]["driver_geomean"] == 1
