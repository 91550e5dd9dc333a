#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
// A full wave and part of another, with and without divergence.
layout(local_size_x = 136) in;
layout(binding = 0) readonly buffer In { uint values[136]; };
layout(binding = 1) writeonly buffer Out { uvec4 results[136][7]; };

void main()
{
    uint id = gl_LocalInvocationIndex, v = values[id] + id, lane = gl_SubgroupInvocationID;
    results[id][0] = uvec4(subgroupShuffleXor(v, 1u), subgroupShuffle(v, (v & 7u)),
                           subgroupBroadcast(v, 5u), subgroupQuadSwapDiagonal(v));
    uint above = subgroupShuffleUp(v, 3u);
    results[id][1] = uvec4(lane < 3u ? 0u : above, subgroupQuadBroadcast(v, 2u), gl_SubgroupID,
                           gl_NumSubgroups * gl_SubgroupSize);
    results[id][2] = gl_SubgroupLtMask ^ (gl_SubgroupGeMask * 3u) ^ gl_SubgroupEqMask;
    if (v % 3u != 0u) {
        uvec4 odd = subgroupBallot((v & 1u) == 1u), here = subgroupBallot(true);
        results[id][3] = odd;
        results[id][4] = uvec4(subgroupAdd(v), subgroupInclusiveMul(v | 1u),
                               subgroupExclusiveMin(int(v)), subgroupClusteredXor(v, 8u));
        results[id][5] = uvec4(subgroupBroadcastFirst(v), subgroupElect(), subgroupAny(v == 9u),
                               uint(subgroupAll(v > 2u)) + 2u * uint(subgroupAllEqual(id / 128u)));
        results[id][6] = uvec4(subgroupBallotExclusiveBitCount(odd), subgroupBallotFindLSB(here),
                               subgroupBallotFindMSB(here), subgroupInverseBallot(odd));
    }
}
