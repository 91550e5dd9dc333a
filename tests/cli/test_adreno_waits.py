"""Choices of Adreno instructions that shorten waits."""

import pytest
from adreno_code import Compiled, for_vulkan_12

pytestmark = pytest.mark.parametrize("gpu", ["a630", "a750"])
GROUP = "layout(local_size_x = 8) in; uint i = gl_LocalInvocationID.x;"
IMAGE = f"{GROUP} layout(binding = 0, r32f) uniform image2D image; ivec2 at = ivec2(i, 0);"
VECTORS = f"{GROUP} layout(binding = 0) buffer B {{ vec4 v[]; }};"


@pytest.fixture
def main_of(hone, compile_glsl, tmp_path, gpu):
    def main_of(declarations, body, name="a.comp"):
        module = for_vulkan_12(compile_glsl, f"{declarations} void main() {{ {body} }}", name)
        code = Compiled(hone, gpu, module, tmp_path)
        assert code.verdict().endswith("1 same, 0 different, 0 skipped\n")
        return code.main

    return main_of


def test_a_storage_image_is_fetched_only_until_it_is_written(main_of):
    add = "imageStore(image, at, imageLoad(image, at) + 1.0);"
    main = main_of(IMAGE, add + add)
    assert (main.count("isam"), main.count("ldib")) == (1, 1)
    assert main.index("isam") < main.index("stib") < main.index("ldib")


def test_a_vector_is_fetched_beside_a_branch_that_writes(main_of):
    main = main_of(VECTORS, "if (i < 4u) v[i] = vec4(1); else v[i] = v[i].wzyx;")
    assert "isam" in main
    assert "ldib" not in main


def test_a_load_before_a_write_in_a_loop_is_not_fetched(main_of):
    assert "isam" not in main_of(VECTORS, "for (uint n = 0u; n < i; n++) v[i] = v[i].wzyx + 1.0;")


def test_an_indexed_array_of_sixteen_stays_in_registers(main_of):
    fill = "".join(f"a[{n}] = float(i + {n}u);" for n in range(16))
    assert "ldp" not in main_of(VECTORS, f"float a[16]; {fill} v[i].x = a[i * 2u];")


@pytest.mark.parametrize("scan", ["InclusiveAdd", "ExclusiveMax"])
def test_one_side_of_a_branch_waits_for_the_shared_register_of_the_other(main_of, scan):
    declarations = f"""#extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_ballot : require
    {GROUP} layout(binding = 0) buffer B {{ uint v[]; }};"""
    main_of(
        declarations,
        f"""uint x = v[i];
        if ((i & 1u) == 0u) x = subgroup{scan}(x); else x = subgroupBroadcastFirst(x);
        v[i] = x;""",
    )
