#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_clustered : require
// Atomics and subgroup arithmetic on 64 bits, in a warp that is not full.
layout(local_size_x = 12) in;
layout(binding = 0) buffer Data {
    uint64_t sum;
    int64_t least;
    uint64_t given[12], cells[12][3], results[12][10];
};
shared uint64_t greatest;

void main()
{
    uint id = gl_LocalInvocationID.x;
    uint64_t x = given[id] * 0x9e3779b97f4a7c15ul + id;
    if (id == 0u)
        atomicStore(greatest, 0ul, gl_ScopeWorkgroup, 0, 0);
    barrier();
    atomicAdd(sum, x);
    atomicMin(least, int64_t(x));
    atomicMax(greatest, x);
    barrier();
    results[id][0] = atomicLoad(greatest, gl_ScopeWorkgroup, 0, 0);
    results[id][1] = atomicCompSwap(cells[id][0], cells[id][0] ^ uint64_t(id & 1u) << 40, x);
    results[id][2] = atomicExchange(cells[id][1], x) >> 32;
    results[id][3] = uint(atomicXor(cells[id][2], x));
    results[id][4] = subgroupAdd(x);
    results[id][5] = uint64_t(subgroupClusteredMax(int64_t(x), 4));
    if (id % 3u != 1u) {
        u64vec2 pair = subgroupExclusiveMin(u64vec2(x, ~x));
        results[id][6] = pair.x;
        results[id][7] = pair.y;
        results[id][8] = subgroupInclusiveMul(x | 1ul);
        results[id][9] = subgroupExclusiveAnd(x | given[id]);
    }
}
