"""Shapes that once took a square of time or memory, under limits that only linear work meets."""

import re
import resource
import sys

import pytest
from conftest import ROOT

sys.path.insert(0, str(ROOT / "bench"))
import stress_modules  # noqa: E402
import stress_shapes  # noqa: E402

MIB = 1 << 20


def capped(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))}


@pytest.fixture
def build(compile_glsl, assemble):
    def run(name, scale, *flags):
        if hasattr(stress_modules, name):
            return assemble("\n".join(getattr(stress_modules, name)(scale)), env="vulkan1.1")
        source = stress_shapes.PROLOGUE + "\n".join(getattr(stress_shapes, name)(scale))
        return compile_glsl(source, "a.comp", "--target-env", "vulkan1.1", *flags)

    return run


@pytest.mark.release_only
@pytest.mark.parametrize(
    ("name", "scale", "flags", "growth"),
    [
        ("call_chain", 10, "-gV", 1),
        ("returns_in_loops", 10, "", 1),
        ("returns_in_loops", 10, "-gV", 1.5),
        ("empty_call_tree", 10, "-gV", 1),
        ("shared_chain", 5, "-gV", 8),
        ("locals_in_nest", 3, "", 5),
        ("folding_loops", 5, "", 1),
        ("many_parameters", 5, "", 2),
        ("wide_callee", 5, "", 1),
        ("phi_of_calls", 1, "", 1),
    ],
)
def test_memory_and_output_follow_the_input(hone, build, name, scale, flags, growth):
    module = build(name, scale, *flags.split())
    size = module.stat().st_size
    hone("opt", "-j1", module, "-o", "out.spv", **capped(64 * MIB + 30 * size))
    assert module.with_name("out.spv").stat().st_size <= growth * size


@pytest.mark.parametrize(
    "name",
    [
        "call_chain",
        "returns_in_loops",
        "shared_chain",
        "calls_in_cases",
        "breaks_in_case",
        "empty_cases",
        "shared_labels",
        "many_wide_locals",
        "many_parameters",
        "nested_returns",
        "insert_chain",
        "phi_of_calls",
    ],
)
def test_a_shape_keeps_its_meaning(hone, build, name):
    module = build(name, 1)
    hone("opt", module, "-o", "out.spv")
    assert "1 same" in hone("check", module, "out.spv").stdout


def test_each_call_of_a_chain_gets_one_record_of_its_site(hone, build, disassemble, validate):
    module = build("call_chain", 2, "-gV")
    hone("opt", module, "-o", "out.spv")
    validate(module.with_name("out.spv"))
    assert disassemble(module.with_name("out.spv")).count(" DebugInlinedAt ") == 101


def test_extractions_find_their_insertions_in_a_long_chain(hone, build, disassemble):
    module = build("insert_chain", 3)
    hone("opt", module, "-o", "out.spv")
    assert "OpComposite" not in disassemble(module.with_name("out.spv"))


def test_extractions_follow_a_chain_that_branches(hone, assemble):
    body = ["%a0 = OpCompositeInsert %array %main_in %null 0 0", "%x0 = OpIAdd %uint %main_in %one"]
    for n in range(1, 400):
        base, read = (n - 1 if n % 90 else n // 2), (n if n % 3 else n * 2 // 3)
        if n % 70:
            body.append(f"%a{n} = OpCompositeInsert %array %x{n - 1} %a{base} {n * 7 % 41} {n % 2}")
        else:
            body.append(f"%row{n} = OpCompositeConstruct %pair %x{n - 1} %main_in")
            body.append(f"%a{n} = OpCompositeInsert %array %row{n} %a{base} {n % 41}")
        body.append(f"%e{n} = OpCompositeExtract %uint %a{read} {n * n % 43} {n // 2 % 2}")
        body += [f"%p{n} = OpIMul %uint %x{n - 1} %size", f"%x{n} = OpIAdd %uint %p{n} %e{n}"]
    types = """%two = OpConstant %uint 2
        %size = OpConstant %uint 43
        %pair = OpTypeArray %uint %two
        %array = OpTypeArray %pair %size
        %null = OpConstantNull %array"""
    kernel = stress_modules.kernel("main", [*body, "%main_out = OpIAdd %uint %x399 %one"])
    module = assemble("\n".join([*stress_modules.assembly_header("main"), types, *kernel]))
    hone("opt", module, "-o", "out.spv")
    assert "1 same" in hone("check", module, "out.spv").stdout


@pytest.mark.release_only
@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
def test_a_tree_of_calls_is_refused_by_its_limit(hone, build, target):
    command = ["compile", "-j1", "--target", target, build("call_tree", 10), "-o", "a.bin"]
    error = hone(*command, status=1, **capped(96 * MIB)).stderr
    assert re.search(r"inlining .* limit of 1000000 instructions", error)


def test_a_tree_of_calls_that_is_never_called_compiles(hone, compile_glsl):
    source = stress_shapes.PROLOGUE + "layout(constant_id = 0) const bool deep = false;\n"
    source += "\n".join(stress_shapes.call_tree(4)).replace("x = f32(x);", "if (deep) x = f32(x);")
    assert "1 same" in hone("check", "--target", "a630", compile_glsl(source, "a.comp")).stdout
