// The index is uniform only among the invocations that are in the same trip, so the buffer must not
// be read behind the loop.
// FORBID: OpLoopMerge (%\w+) [\s\S]*\1 = OpLabel[\s\S]*OpAccessChain %_ptr_Uniform
#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform Material { vec4 tint; vec4 ramp[4]; } materials[8];
layout(location = 0) flat in int wanted;
layout(location = 0) out float color;

void main()
{
    vec4 tint, ramp[4];
    for (;;) {
        int first = subgroupBroadcastFirst(wanted);
        if (first == wanted) {
            tint = materials[first].tint;
            ramp = materials[first].ramp;
            break;
        }
    }
    color = tint.x + ramp[wanted & 3].y;
}
