// The index is uniform only among the invocations that are in the same trip, so the sample must
// stay inside the loop, in front of its merge block.
// EXPECT: OpLoopMerge (%\w+) [\s\S]*OpImageSampleExplicitLod[\s\S]*\1 = OpLabel
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform sampler2D textures[8];
layout(location = 0) flat in int wanted;
layout(location = 0) out vec4 color;

void main()
{
    for (;;) {
        int first = subgroupBroadcastFirst(wanted);
        if (first != wanted)
            continue;
        color = textureLod(textures[first], vec2(0.5), 0.0);
        break;
    }
}
