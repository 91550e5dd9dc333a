"""Whole powers become products on GPUs with scalar registers."""

import pytest
from adreno_code import COLOUR, Compiled, for_vulkan_12


@pytest.mark.parametrize(
    ("exponent", "products"),
    [(5, 3), (7, 4), (16, 4), (20, 5), (32, 5), (31, 0), (5.5, 0), (-5, 0)],
)
def test_power(hone, compile_glsl, tmp_path, exponent, products):
    body = f"colour = vec4(pow(abs(uv.x), {float(exponent)}));"
    module = for_vulkan_12(compile_glsl, f"{COLOUR} void main() {{ {body} }}", "a.frag")
    code = Compiled(hone, "a630", module, tmp_path)
    assert code.verdict().endswith("1 same, 0 different, 0 skipped\n")
    assert (code.main.count("mul.f"), "log2" in code.main) == (products or 1, not products)
    exact = hone("compile", "--target=a630", "--float=exact", "-S", module, "-o", "-").stdout
    assert "log2" in exact
