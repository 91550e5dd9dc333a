"""A shader that writes nothing can still acquire what another has written."""

import re

import pytest
from adreno_code import Compiled, for_vulkan_12

SOURCE = """#pragma use_vulkan_memory_model
#extension GL_KHR_memory_scope_semantics : require
layout(binding = 0) buffer B { uint flag; nonprivate uint data[]; };
layout(binding = 1, r32ui) uniform nonprivate uimage2D image;
layout(location = 0) flat in int i;
layout(location = 0) out uvec4 colour;
void main() {
    colour.x = atomicLoad(flag, gl_ScopeQueueFamily,
                          gl_StorageSemanticsBuffer | gl_StorageSemanticsImage,
                          gl_SemanticsAcquire | gl_SemanticsMakeVisible);
    colour.yzw = uvec3(data[0], data[i & 7], imageLoad(image, ivec2(i & 1)).x);
}"""


@pytest.mark.parametrize("gpu", ["a630", "a750"])
def test_loads_stay_behind_an_acquire_and_out_of_caches(hone, compile_glsl, tmp_path, gpu):
    code = Compiled(hone, gpu, for_vulkan_12(compile_glsl, SOURCE, "a.frag"), tmp_path)
    assert re.findall("ldib|isam|fence", code.listing) == ["ldib", "fence", "ldib", "ldib", "ldib"]
