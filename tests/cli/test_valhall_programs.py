"""The two programs of a vertex shader on the G610, as files."""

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
