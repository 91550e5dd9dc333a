"""What a back end cannot do without is done whatever -O0, --disable and --bisect say."""

import pytest

HEAD = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D images[2];
layout(constant_id = 0) const int WIDE = 0;
"""
SHADERS = {
    "calls": """vec4 f(sampler2D s, float k) {
        if (k < 0.0) return vec4(0); return texture(s, uv) * k; }
        void main() { color = f(images[0], uv.x) + f(images[1], uv.y); }""",
    "descriptor_index": """void main() {
        color = vec4(0); for (int i = 0; i < 2; i++) color += textureLod(images[i], uv, 0.0); }""",
    "dead_doubles": """void main() {
        int wide = WIDE; color = uv.xyxy; if (wide == 1) color.x = float(sqrt(double(uv.x))); }""",
}
STOPS = ["-O0", "--bisect=0", "--bisect=3", "--disable=inline,promote,fold,branches,dce,unroll"]


@pytest.mark.parametrize("target", ["a630", "t860", "g610"])
@pytest.mark.parametrize("name", SHADERS)
def test_a_shader_compiles_with_optional_rewrites_stopped(hone, compile_glsl, target, name):
    module = compile_glsl(HEAD + SHADERS[name])
    for stop in STOPS:
        printed = hone("check", f"--target={target}", "--seeds=4", stop, module).stdout
        assert printed.splitlines()[-1] == "1 same, 0 different, 0 skipped", stop


def traced_passes(hone, *arguments):
    lines = hone(*arguments, "--trace", "-o", "out").stderr.splitlines()
    return [line.split()[-1] for line in lines if " after " in line]


def test_only_what_is_needed_is_done(hone, compile_glsl):
    module = compile_glsl(HEAD + SHADERS["calls"])
    for stop in ("-O0", "--bisect=0"):
        passes = set(traced_passes(hone, "compile", "--target=a630", stop, module))
        assert "inline" in passes and not passes & {"promote", "dce", "cfg", "arguments"}


def test_passes_are_traced_while_signatures_change(hone, compile_glsl):
    passes = traced_passes(hone, "opt", compile_glsl(HEAD + SHADERS["calls"]))
    assert passes[:2] == ["arguments", "promote"] and "inline" in passes


def test_running_takes_any_bits_for_a_constant(hone, compile_glsl):
    module = compile_glsl("""#version 450
        layout(constant_id = 0) const uint U = 0u;
        layout(constant_id = 1) const int I = 0;
        layout(constant_id = 2) const float F = 0.0;
        layout(location = 0) out uvec3 o;
        void main() { o = uvec3(U, I, floatBitsToUint(F)); }""")
    specs = ["--spec=0=-1", "--spec=1=+4294967294", "--spec=2=inf"]
    assert hone("run", *specs, module).stdout == "o = [4294967295, 4294967294, 2139095040]\n"
    for spec in specs:
        assert "is not" in hone("opt", spec, module, "-o", "out.spv", status=None).stderr
    assert "is not" in hone("run", "--spec=0=4294967296", module, status=None).stderr
