"""Inlining where it is forced: for the back ends, for legalization, and by spirv-opt's flags."""

import re

import pytest

TARGETS = ["a630", "t860", "g610"]
INLINE = "--inline-entry-points-exhaustive"
HEAD = """#version 450
layout(location = 0) in vec4 x;
layout(location = 0) out vec4 y;
"""
KILLS = {
    "sometimes": """
        float next(float t) { if (t * x.z > x.w + 2) discard; return t + 1 + abs(x.x); }
        void main() {
            y = x;
            for (float t = 0; t < 9; t = next(t)) { if (t < x.y) continue; y += t; }
        }""",
    "always": """
        void stop() { discard; }
        void main() { y = x; for (; x.x > 0.5; stop()) y += 1; }""",
    "never ends otherwise": """
        void stop(float t) { if (t > 3) discard; }
        void main() { y = x; for (float t = 0; x.x > 0.5; stop(t)) t += 1; }""",
    "deep and shared": """
        void test(float t) { for (int i = 0; i < 3; i++) if (t * x[i] > 2.5) discard; }
        float next(float t) { if (x.w < 0) return t + 2; test(t); return t + 1; }
        void main() { y = x; test(1); for (float t = 0; t < 4; t = next(t)) y += t; }""",
    "before a store": """
        layout(binding = 0) buffer B { uint trips[]; };
        void next(inout int i) { if (x[i] > 0.5) discard; trips[i++] = 7u; }
        void main() { y = x; int i = 0; do y += 1; while ((next(i), i < 4)); }""",
}
EARLY_RETURNS = """
    vec4 shade(vec4 v) {
        if (v.a < 0.1) return x;
        if (v.r > 0.5) { v *= x; if (v.g > 0.5) return v.bgra; }
        return v + x;
    }
    void main() { y = shade(x) * 0.5; }"""
NARROW = """#version 450
#extension GL_EXT_shader_16bit_storage : require
layout(binding = 0) buffer B { int n; WIDE16_t x, y; } b;
int f() {
    for (int i = 0;; i++) {
        if (i > (b.n & 7)) return 1;
        if (WIDE(b.x) < WIDE(i)) break;
    }
    b.y = b.x;
    return 2;
}
void main() { b.n = f(); }"""


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("level", ["-O", "-O0"])
@pytest.mark.parametrize("name", KILLS)
def test_a_continue_construct_may_call_what_discards(hone, compile_glsl, name, level, target):
    module = compile_glsl(HEAD + KILLS[name])
    flags = ["--target", target, *([level] if level == "-O0" else [])]
    hone("compile", *flags, module, "-o", "a.bin")
    assert "1 same" in hone("check", *flags, module).stdout


@pytest.mark.parametrize("target", TARGETS)
def test_a_function_may_return_one_of_two_images(hone, assemble, root, target):
    module = assemble((root / "tests/hazards/returned_image.spvasm").read_text(), env="spv1.4")
    hone("compile", "--target", target, module, "-o", "a.bin")
    assert "1 same" in hone("check", "--target", target, module).stdout


def test_legalization_leaves_no_phi_of_images(hone, assemble, transform, root):
    module = assemble((root / "tests/hazards/returned_image.spvasm").read_text(), env="spv1.4")
    assert "OpFunctionCall" not in transform(module, "--legalize-hlsl")
    hone("check", module, "out.spv")


def test_legalization_keeps_the_coherence_of_a_parameter(compile_glsl, transform):
    source = """RWStructuredBuffer<uint> counts : register(u0);
        void set(globallycoherent RWStructuredBuffer<uint> to) { to[0] = 1; to[0] = 2; }
        [numthreads(1, 1, 1)] void main() { set(counts); }"""
    text = transform(compile_glsl(source, "a.comp", "-D", "-e", "main"), "--legalize-hlsl")
    assert "OpDecorate %counts Coherent" in text and "OpFunctionCall" not in text
    assert text.count("OpStore") == 2


def test_merging_returns_makes_no_variable_of_an_image(assemble, spirv_opt, disassemble, root):
    module = assemble((root / "tests/hazards/returned_image.spvasm").read_text(), env="spv1.4")
    assert b"keeps its returns" in spirv_opt("--merge-return", module, "-o", "out.spv").stderr
    assert disassemble(module.with_name("out.spv")).count("OpReturnValue") == 2


@pytest.mark.parametrize("wide", ["float", "int", "uint"])
@pytest.mark.parametrize("flags", ["--legalize-hlsl", f"--merge-return {INLINE} --ssa-rewrite"])
def test_a_number_for_storage_crosses_a_new_break_in_32_bits(
    hone, compile_glsl, transform, flags, wide
):
    module = compile_glsl(NARROW.replace("WIDE", wide), "a.comp")
    shared = module.with_name("shared.spv")
    hone("opt", "--disable", "inline", module, "-o", shared)  # the two loads become one
    assert "OpFunctionCall" not in transform(shared, *flags.split())
    hone("check", module, "out.spv")


def test_inlining_alone_leaves_a_function_that_returns_early(compile_glsl, spirv_opt, disassemble):
    module = compile_glsl(HEAD + EARLY_RETURNS)
    assert b"--merge-return" in spirv_opt(INLINE, module, "-o", "out.spv").stderr
    text = disassemble(module.with_name("out.spv"))
    assert "OpSwitch" not in text and text.count("OpFunctionCall") == 1


def test_inlining_follows_merged_returns(hone, compile_glsl, transform):
    module = compile_glsl(HEAD + EARLY_RETURNS)
    assert "OpFunctionCall" not in transform(module, "--merge-return", INLINE)
    hone("check", module, "out.spv")


@pytest.mark.parametrize(
    "flag",
    [
        "--merge-blocks",
        "--cfg-cleanup",
        "--eliminate-dead-branches",
        "--eliminate-dead-code-aggressive",
        "--if-conversion",
        "--loop-unroll",
    ],
)
def test_a_single_pass_does_not_do_the_work_of_others(compile_glsl, transform, flag):
    source = """
        float pick(int i) { switch (i) { case 0: return x.y; case 1: return x.z; } return 1; }
        void main() {
            y = x * pick(int(x.x)) + pick(int(x.y));
            do { if (y.x > 1) { y.y = 2; if (y.z > 1) break; } y.w = 3; } while (false);
            for (int i = 0; i < 2; i++) y.x += 1;
        }"""
    text = transform(compile_glsl(HEAD + source), "--ssa-rewrite", flag)
    counts = [len(re.findall(op, text)) for op in ("OpSwitch", "OpReturnValue", "OpLoopMerge")]
    assert counts == [1, 3, 2]
