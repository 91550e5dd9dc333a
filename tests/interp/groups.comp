// Subgroup operations in divergent control flow, barriers and atomics.
#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) buffer Dst { uint dst[][32]; };
shared uint totals[6], table[64];

uint count = 0u;
void put(uint x) { dst[gl_LocalInvocationIndex][count++] = x; }
uint sum_if_odd(uint x) { return (x & 1u) != 0u ? subgroupAdd(x) : 0u; }

void main() {
    uint id = gl_LocalInvocationIndex;
    uvec4 v = src[id];
    put(subgroupAdd(v.x)); put(subgroupInclusiveAdd(v.x)); put(subgroupExclusiveXor(v.x));
    put(subgroupMin(v.x)); put(uint(subgroupMax(int(v.x)))); put(subgroupOr(v.x & v.y));
    put(subgroupShuffle(v.x, v.y % gl_SubgroupSize)); put(subgroupShuffleXor(v.x, 3u));
    put(subgroupShuffleUp(v.x, 1u)); put(subgroupQuadSwapDiagonal(v.x));
    put(subgroupQuadBroadcast(v.x, 2u)); put(subgroupBroadcast(v.x, 1u));
    uvec4 ballot = subgroupBallot((v.x & 2u) != 0u);
    put(ballot.x); put(subgroupBallotExclusiveBitCount(ballot)); put(gl_SubgroupLtMask.x);
    put(uint(subgroupAny(v.x == 0u)) + 2u * uint(subgroupAllEqual(id / 16u)));
    put((v.y & 1u) != 0u ? subgroupBroadcastFirst(v.x) : uint(subgroupElect()));

    uint trips = 0u;
    for (uint i = 0u; i < 1u + v.z % 5u; i++) {
        if ((v.w >> i & 1u) == 0u)
            continue;
        trips = trips * 9u + subgroupAdd(1u) + sum_if_odd(v.y >> i & 3u);
    }
    put(trips); put(subgroupAdd(1u));

    if (id < 6u)
        totals[id] = 0x1234u;
    table[id] = v.x;
    barrier();
    atomicAdd(totals[0], v.x); atomicMax(totals[1], v.x); atomicMin(totals[2], v.x | 7u);
    atomicXor(totals[3], v.x); atomicCompSwap(totals[4], id + 0x1230u, 0u);
    if (id == 9u)
        atomicExchange(totals[5], v.y);
    barrier();
    put(totals[id % 6u]); put(table[v.y % 64u]);
}
