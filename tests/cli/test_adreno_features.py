"""Optional features of Turnip's: flushed denormals, and atomics of 64 bits."""

import pytest
from adreno_code import SMALL_TYPES, Compiled, for_vulkan_12

SAME = "1 same, 0 different, 0 skipped\n"
WIDE = f"""{SMALL_TYPES}#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;
"""


def flushing(width, body):
    return f"""{SMALL_TYPES}#extension GL_EXT_spirv_intrinsics : require
    spirv_execution_mode(extensions = ["SPV_KHR_float_controls"], capabilities = [4465],
                         4460, {width});
    layout(local_size_x = 8) in;
    layout(binding = 0) buffer B {{ uint seeds[8], results[]; }};
    void main() {{ uint i = gl_LocalInvocationIndex, seed = seeds[i]; {body} }}"""


@pytest.mark.parametrize("gpu", ["a630", "a750"])
def test_denormal_results_are_flushed(hone, compile_glsl, tmp_path, gpu):
    results = [
        "normal * 0.125",
        "normal * 0.125 + normal",
        "-tiny",
        "abs(tiny)",
        "i < 4u ? -tiny : normal",
        "tiny * 1.0",
        "max(tiny, -1.0)",
        "ldexp(normal, -3)",
        "uintBitsToFloat(0x00800000u) * 0.5",
        "-uintBitsToFloat(5u)",
    ]
    body = """float tiny = uintBitsToFloat(seed & 0xffffu | 1u);
              float normal = uintBitsToFloat(seed & 0xff00u | 0x00800000u);"""
    for n, result in enumerate(results):
        body += f"results[{8 * n}u + i] = floatBitsToUint({result}) & 0x7fffffffu;"
    module = for_vulkan_12(compile_glsl, flushing(32, body), "a.comp")
    code = Compiled(hone, gpu, module, tmp_path)
    assert code.manifest["flushed_widths"] == 32
    assert hone("check", code.target, "--float=exact", module).stdout.endswith(SAME)
    assert code.verdict().endswith(SAME)
    manifest = tmp_path / "a.bin.json"
    manifest.write_text(manifest.read_text().replace('_widths": 32', '_widths": 0'))
    exactly = hone("check", code.target, "--float=exact", "--binary=a.bin", module, status=None)
    assert "1 different" in exactly.stdout


def test_denormal_halves_are_flushed(hone, compile_glsl):
    body = """float16_t normal = uint16BitsToFloat16(uint16_t(seed & 0x3f0u | 0x400u));
              results[i] = float16BitsToUint16(normal * 0.25hf);
              results[8u + i] = float16BitsToUint16(float16_t(float(normal) * 0.25));"""
    module = for_vulkan_12(compile_glsl, flushing(16, body), "a.comp")
    assert hone("check", "--target=a750", "--float=exact", module).stdout.endswith(SAME)


@pytest.mark.parametrize("place", ["own", "far.own"])
@pytest.mark.parametrize("kind", ["int64_t", "uint64_t"])
def test_wide_atomics(hone, compile_glsl, tmp_path, kind, place):
    calls = [
        f"atomic{name}(@, x)" for name in ["Add", "Min", "Max", "And", "Or", "Xor", "Exchange"]
    ]
    calls += ["atomicCompSwap(@, (i & 1u) == 0u ? @ : x, ~x)", "atomicMax(@, @ ^ (x >> 33))"]
    body = "".join(
        f"found[{8 * n}u + i] = {call.replace('@', f'{place}[{8 * n}u + i]')};"
        for n, call in enumerate(calls)
    )
    source = f"""{WIDE} layout(buffer_reference) buffer Far {{ {kind} own[72]; }};
    layout(binding = 0) buffer B {{ Far far; {kind} sum, data[8], own[72], found[72]; }};
    void main() {{
        uint i = gl_LocalInvocationIndex; {kind} x = data[i]; {body}
        if (i != 3u) atomicAdd(sum, x);
    }}"""
    module = for_vulkan_12(compile_glsl, source, "a.comp")
    code = Compiled(hone, "a750", module, tmp_path)
    assert code.listing.count("xchg.untyped.1d.u64") == len(calls) + 1
    assert code.verdict().endswith(SAME)
    assert hone("check", code.target, "--max-registers=3", module).stdout.endswith(SAME)


@pytest.mark.parametrize(
    ("gpu", "declaration", "cause"),
    [
        ("a630", "layout(binding = 0) buffer B { uint64_t n; };", "other than 32 bits"),
        ("a750", "shared uint64_t n;", "64-bit atomics on workgroup memory"),
    ],
)
def test_wide_atomics_that_turnip_lacks(hone, compile_glsl, gpu, declaration, cause):
    source = f"{WIDE} {declaration} void main() {{ atomicAdd(n, 1ul); }}"
    module = for_vulkan_12(compile_glsl, source, "a.comp")
    assert cause in hone("compile", f"--target={gpu}", module, "-o", "a.bin", status=1).stderr
