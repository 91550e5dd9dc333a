"""What the commands write for the G610, and read again."""

import pytest

TARGET = "--target=g610"


def test_the_manifest_says_whether_there_is_a_varying_program(hone, compile_glsl, tmp_path):
    start = "#version 450\nlayout(location = 0) in vec4 v;\n"
    two = compile_glsl(start + "layout(location = 0) out vec4 o; void main() { o = v; }", "2.vert")
    one = compile_glsl(start + "void main() { gl_Position = v; }", "1.vert")
    for module in two, one:
        hone("compile", TARGET, module, "-o", "a.bin")
    (tmp_path / "a.varying.bin").write_text("left from another shader")
    assert "1 same" in hone("check", TARGET, "--binary=a.bin", one).stdout
    hone("compile", TARGET, two, "-o", "a.bin")
    (tmp_path / "a.varying.bin").unlink()
    done = hone("check", TARGET, "--binary=a.bin", two, status=1)
    assert "a.varying.bin" in done.stderr
    assert "DIFFERENT" not in done.stdout


@pytest.mark.parametrize("form", ["tsv", "json", "shader-db"])
def test_eighths_of_a_cycle_are_read_back(hone, compile_glsl, form):
    samples = " + ".join(f"textureLod(t, vec2({i}), 0.0)" for i in range(9))
    module = compile_glsl(
        "#version 450\nlayout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 o;\n"
        f"void main() {{ o = {samples}; }}"
    )
    assert "1.125" in hone("stats", TARGET, "--format", form, module).stdout
    hone("stats", TARGET, "--format", form, module, "-o", "table")
    assert "cycles in shared programs: 1.12 -> 1.12" in hone("report", "table", "table").stdout
