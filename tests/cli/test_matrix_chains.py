"""The order in which a back end multiplies a chain of uniform matrices and a vector."""

import json

import pytest

CHAINS = [
    ("u.a * u.b * v", "u.a * (u.b * v)"),
    ("u.a * u.b * u.c * v", "u.a * (u.b * (u.c * v))"),
    ("v * (u.a * u.b)", "v * u.a * u.b"),
    ("u.a * u.b * push.m * vec4(v.xyz, 1)", "u.a * (u.b * (push.m * vec4(v.xyz, 1)))"),
]


@pytest.fixture
def cost(hone, compile_glsl):
    def run(target, statement, *flags, declaration=""):
        source = f"""#version 450
        layout(location = 0) in vec4 v;
        layout(location = 0) out vec4 o;
        layout(binding = 0) uniform U {{ mat4 a, b, c; }} u;
        layout(push_constant) uniform P {{ mat4 m; }} push;
        {declaration}
        void main() {{ gl_Position = v; {statement}; }}"""
        path = compile_glsl(source, "a.vert")
        assert "1 same" in hone("check", "--target", target, *flags, path).stdout
        stats = hone("stats", "--target", target, "--format=json", *flags, path).stdout
        return json.loads(stats)["shaders"][0]["instrs"]

    return run


@pytest.mark.parametrize(("written", "by_hand"), CHAINS)
def test_only_fast_reorders_what_feeds_position(written, by_hand, cost):
    best = cost("t860", f"gl_Position = {by_hand}")
    assert cost("t860", f"gl_Position = {written}", "--float=fast") <= best
    assert cost("t860", f"gl_Position = {written}") > best


def test_an_invariant_position_keeps_its_order(cost):
    run = ("t860", "gl_Position = u.a * u.b * v")
    assert cost(*run, "--float=fast", declaration="invariant gl_Position;") == cost(*run)


@pytest.mark.parametrize(("written", "by_hand"), CHAINS)
def test_another_output_is_reordered_by_default(written, by_hand, cost):
    assert cost("t860", f"o = {written}") <= cost("t860", f"o = {by_hand}")


def test_a_preamble_keeps_the_product_of_the_matrices(cost):
    in_preamble = cost("a630", "gl_Position = u.a * u.b * v", "--float=fast")
    assert in_preamble < cost("a630", "gl_Position = u.a * (u.b * v)")
