"""Whole powers become products on GPUs with scalar registers."""

import re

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
    without = hone("compile", code.target, "--disable=fpow_whole", "-S", module, "-o", "-").stdout
    assert "log2" in without


def test_prover_tells_right_steps_from_wrong_ones(hone, tmp_path):
    steps = {
        "halved": "(fpow x 6.0) => (fpow (fmul x x) 3.0)",
        "badly_halved": "(fpow x 6.0) => (fpow (fmul x x) 4.0)",
        "lessened": "(fpow x 7.0) => (fmul (fpow x 6.0) x)",
        "badly_lessened": "(fpow x 7.0) => (fmul (fpow x 5.0) x)",
    }
    rules = [f"{name}: {step} if (defined x) needs transform" for name, step in steps.items()]
    (tmp_path / "a.rules").write_text("\n".join(rules))
    report = hone("prove", "a.rules", status=1).stdout
    assert re.findall(r"FAILED (\w+)", report) == ["badly_halved", "badly_lessened"]
    assert "2 proved" in report
