#version 460
// Subgroup operations, which give their trivial results when a subgroup is one invocation.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 2) in;
layout(binding = 0, std430) buffer Results { uvec4 results[]; };

void main()
{
    uint own = gl_GlobalInvocationID.x + 8 * gl_GlobalInvocationID.y + 64 * gl_GlobalInvocationID.z;
    uint value = results[own].x;
    results[own] = uvec4(subgroupAdd(value) + subgroupExclusiveMin(value),
                         subgroupBallotBitCount(subgroupBallot(value > 3)),
                         subgroupAny(value < 2) && subgroupElect(), gl_SubgroupID + gl_NumSubgroups);
}
