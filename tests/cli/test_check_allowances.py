"""What hone check allows the G610's code, it allows no other GPU's."""

import pytest

TARGETS = ["a630", "a750", "t860", "g610"]


@pytest.fixture
def passes_for(hone, compile_glsl):
    """Whether the code of one colour passes for that of another."""

    def run(target, declarations, wanted, compiled):
        modules = [
            compile_glsl(
                f"#version 450\n{declarations}\nlayout(location = 0) out vec4 o;\n"
                f"void main() {{ o = {colour}; }}",
                name,
            )
            for name, colour in (("a.frag", wanted), ("b.frag", compiled))
        ]
        hone("compile", "--target", target, modules[1], "-o", "b.bin")
        done = hone("check", "--target", target, "--binary=b.bin", modules[0], status=None)
        assert "0 skipped" in done.stdout
        return "1 same" in done.stdout

    return run


@pytest.mark.parametrize("target", TARGETS)
def test_only_the_g610_may_round_a_level(passes_for, target):
    picture = "layout(binding = 0) uniform sampler2D t;"
    colours = (f"textureLod(t, vec2(0.25), {level})" for level in (0.5 + 2**-10, 0.5))
    assert passes_for(target, picture, *colours) == (target == "g610")


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("qualifier", ["smooth", "noperspective"])
def test_w_is_a_power_of_two_only_where_the_code_multiplies_by_it(passes_for, target, qualifier):
    without_fraction = "uintBitsToFloat(floatBitsToUint(gl_FragCoord.w) & 0xff800000u)"
    declaration = f"layout(location = 0) {qualifier} in vec3 v;"
    passes = passes_for(
        target, declaration, "vec4(v, gl_FragCoord.w)", f"vec4(v, {without_fraction})"
    )
    assert passes == (target == "g610" and qualifier == "noperspective")
