"""How the passes of scalar/ hide latency, as seen in Adreno code."""

import re

import pytest
from adreno_code import COLOUR, SMALL_TYPES, Compiled, for_vulkan_12

pytestmark = pytest.mark.parametrize("gpu", ["a630", "a750"])
PICTURE = f"{COLOUR} layout(binding = 0) uniform sampler2D picture;"
NUMBERS = "layout(local_size_x = 8) in; layout(binding = 0) buffer B { float v[]; };"


@pytest.fixture
def build(hone, compile_glsl, tmp_path, gpu):
    def build(source, name="a.frag"):
        code = Compiled(hone, gpu, for_vulkan_12(compile_glsl, source, name), tmp_path)
        assert code.verdict().endswith("1 same, 0 different, 0 skipped\n")
        return code

    return build


def blur(taps):
    total = "".join(f"sum = sum * 0.5 + texture(picture, uv * {n}.5);" for n in range(taps))
    return f"{PICTURE} void main() {{ vec4 sum = vec4(0); {total} colour = sum; }}"


def test_one_wait_serves_several_samples(build):
    code = build(blur(4))
    assert code.main.count("(sy)") == 1
    assert code.manifest["registers"] <= 6


def test_waves_are_traded_for_fewer_waits(hone, compile_glsl, stats, gpu):
    module = for_vulkan_12(compile_glsl, blur(40), "a.frag")
    (free,) = stats(f"--target={gpu}", module)
    (tight,) = stats(f"--target={gpu}", "--max-registers=6", module)
    assert free["sy"] <= 5 < tight["sy"] <= 14
    assert 6 <= free["waves"] < tight["waves"]


def test_special_functions_share_a_wait_when_registers_are_short(hone, compile_glsl, gpu):
    inputs = "layout(location = 0) in vec4 a[3]; layout(location = 0) out vec4 b[3];"
    body = "b[0] = exp2(a[0]); b[1] = exp2(a[1]); b[2] = exp2(a[2]);"
    module = for_vulkan_12(compile_glsl, f"{inputs} void main() {{ {body} }}", "a.vert")
    listing = hone(
        "compile", f"--target={gpu}", "--max-registers=4", "-S", module, "-o", "-"
    ).stdout
    assert listing.count("(ss)") == 1


LOOP = "float x = uv.x; for (int i = 0; i < int(uv.y * 4.0) % 8; i++) x = fract(x * 3.0);"


def test_a_sample_starts_before_a_loop_that_it_does_not_need(build):
    code = build(f"{PICTURE} void main() {{ {LOOP} colour = x * texture(picture, uv * 2.0); }}")
    assert code.main.index("sam") < code.main.index("br ") < code.main.rindex("(sy)")


def test_a_guarded_sample_stays_behind_its_branch(build):
    code = build(f"{PICTURE} void main() {{ colour = vec4(0); {LOOP}"
                 "if (x > 0.5) colour = textureLod(picture, uv * 2.0, 0.0); }")  # fmt: skip
    branches = [i for i, line in enumerate(code.lines) if re.search(r"\bbr\b", line)]
    assert code.find(r"\bsam") > branches[-1]


def test_a_sample_stays_behind_a_discard(build):
    code = build(f"{PICTURE} void main() {{ {LOOP} if (x > 0.5) discard;"
                 "colour = textureLod(picture, uv * 2.0, 0.0); }")  # fmt: skip
    assert code.find(r"\bsam") > code.find(r"\bkill")


def test_a_load_stays_behind_a_store_in_a_branch(build):
    body = "uint i = gl_LocalInvocationID.x; if (i % 2u == 0u) v[i] = 7.0; v[i + 8u] = v[i] + 1.0;"
    code = build(f"{NUMBERS} void main() {{ {body} }}", "a.comp")
    assert code.find(r"\bldib") > code.find(r"\bstib")


def test_halves_fit_when_workgroup_memory_makes_the_whole_file_free(build):
    table = "shared float16_t t[16000]; uint i = gl_LocalInvocationID.x;"
    fill = "for (uint n = i; n < 1000u; n += 8u) t[n] = float16_t(n % 2u); barrier();"
    total = "".join(f"sum = max(sum, t[i + {3 * n}u]) - 1.0hf;" for n in range(330))
    body = f"{fill} float16_t sum = 0.0hf; {total} v[i] = float(sum);"
    code = build(f"{SMALL_TYPES} {NUMBERS} {table} void main() {{ {body} }}", "a.comp")
    assert "stp" not in code.main
    assert code.main.count("(ss)") < 30
