#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
#extension GL_KHR_shader_subgroup_rotate : require
// Rotations, and the older subgroup instructions, which have no scope.
layout(local_size_x = 128) in;
layout(binding = 0) buffer Data {
    uint distance, given[128], results[128][6];
};

void main()
{
    uint id = gl_LocalInvocationID.x, x = given[id];
    results[id][0] = subgroupRotate(x, distance & 15u);
    results[id][1] = subgroupClusteredRotate(x, 7u, 4u);
    results[id][2] = readInvocationARB(x, distance & 7u);
    if (id % 3u != 0u) {
        results[id][3] = readFirstInvocationARB(x);
        results[id][4] = uint(ballotARB((x & 1u) == 0u));
        results[id][5] = uint(anyInvocationARB(x == 0u)) + 2u * uint(allInvocationsARB(id < 40u)) +
                         4u * uint(allInvocationsEqualARB(id < 70u));
    }
}
