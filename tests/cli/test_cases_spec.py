"""Values of specialization constants that name nothing, or would make a module invalid."""

import os

import pytest

COMPUTE = """#version 450
layout(constant_id = 0) const int N = 2;
{}
layout(binding = 0, std430) buffer Data {{ {} }} data;
void main() {{ {} }}
"""
SIZED = "#version 450\nlayout(local_size_x_id = 0, local_size_y_id = 1) in;\nvoid main() {}\n"
GROWING = COMPUTE.format("", "float a[N]; vec4 b;", "data.b.x = data.a[0];")
VARYING = """#version 450
layout(constant_id = 0) const int N = 2;
layout(location = 0) out vec4 a[N];
layout(location = 4) out vec4 b;
void main() { a[0] = b = vec4(1); }
"""
NESTED = COMPUTE.format("struct S { vec4 v; float a[N]; };", "S s[2];", "data.s[1].a[0] = 1;")
COMPUTED = COMPUTE.format("shared float a[8 / N - 1];", "float x;", "data.x = a[0];")


@pytest.mark.parametrize(
    "command", ["opt -o out", "stats -o out", "compile --target a630 -o out", "check --target t860"]
)
def test_an_id_that_no_input_has_is_refused(hone, tmp_path, compile_glsl, command):
    path = compile_glsl(GROWING, "a.comp")
    errors = hone(*command.split(), "--spec", "0=1", "--spec", "77=4", path, status=1).stderr
    assert f"--spec 77=4: no specialization constant has the id 77 in {path}" in errors
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("threads", ["-j1", "-j3"])
def test_one_input_of_many_is_enough(hone, tmp_path, compile_glsl, disassemble, threads):
    compile_glsl(GROWING, "in/a.comp")
    (tmp_path / "in/b.comp").write_text(GROWING)
    (tmp_path / "in/c.comp").write_text("broken")
    compile_glsl(SIZED, "in/d.comp")
    hone("opt", threads, "--spec", "2=4", "in", "-o", "out", status=1)
    assert not os.listdir(tmp_path / "out")
    result = hone("opt", threads, "--spec", "1=4", "in", "-o", "out", status=1)
    assert "3 shaders optimized, 1 failed" in result.stdout
    assert result.stderr.count("glslang failed") == 1
    assert "%uint_4" in disassemble(tmp_path / "out/d.comp.spv")


def test_standard_input_is_read_once(hone, module):
    assert hone("opt", "--spec", "0=4", "-", "-o", "-", input=module, binary=True).stdout


@pytest.mark.parametrize(
    ("source", "name", "env", "good", "bad", "message"),
    [
        (SIZED, "a.comp", "vulkan1.0", 1, 0, "the size of a workgroup less than 1"),
        (SIZED, "a.comp", "vulkan1.3", 1, 0, "the size of a workgroup less than 1"),
        (GROWING, "a.comp", "vulkan1.0", 4, 5, "member 0 (a) of Data over the next member"),
        (GROWING, "a.comp", "vulkan1.0", 1, 0x7FFFFFFF, "over the next member, at offset 16"),
        (GROWING, "a.comp", "vulkan1.0", 1, -1, "an array's length less than 1"),
        (NESTED, "a.comp", "vulkan1.0", 4, 5, "to 36 bytes, past their stride of 32"),
        (COMPUTED, "a.comp", "vulkan1.0", 4, 8, "an array's length less than 1"),
        (COMPUTED, "a.comp", "vulkan1.0", 4, 0, "an array's length"),
        (VARYING, "a.vert", "vulkan1.0", 4, 5, "the variable a over the next one, at location 4"),
    ],
    ids=[
        "size",
        "size_id",
        "member",
        "huge",
        "negative",
        "stride",
        "computed",
        "by_zero",
        "location",
    ],
)
def test_a_value_that_breaks_the_module_is_refused(
    hone, spirv_opt, tmp_path, compile_glsl, validate, source, name, env, good, bad, message
):
    path = compile_glsl(source, name, "--target-env", env)
    for level in ("-O", "-O0"):
        assert message in hone("opt", level, f"--spec=0={bad}", path, "-o", "x", status=1).stderr
    freeze = [f"--set-spec-const-default-value=0:{bad}", "--freeze-spec-const"]
    assert message in spirv_opt(*freeze, path, "-o", "x", status=1).stderr.decode()
    assert not (tmp_path / "x").exists()
    hone("opt", f"--spec=0={good}", path, "-o", "x")
    validate(tmp_path / "x")


@pytest.mark.parametrize("level", ["-O", "-O0"])
def test_code_that_never_runs_may_name_an_element_past_the_end(
    hone, tmp_path, compile_glsl, validate, level
):
    copy = "shared float a[N]; float[N] copy() { return a; }"
    path = compile_glsl(
        COMPUTE.format(copy, "float x;", "if (N > 1) data.x = copy()[1];"), "a.comp"
    )
    hone("opt", level, "--spec=0=1", path, "-o", "x")
    validate(tmp_path / "x")
