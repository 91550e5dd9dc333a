#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_shader_8bit_storage : require
// The lane's index as an address, indices that a constant makes valid, and divergent descriptors.
layout(local_size_x = 16) in;
layout(binding = 0) buffer Words {
    uint words[64];
};
layout(binding = 1) readonly buffer Bytes {
    uint8_t bytes[32];
};
layout(binding = 2) readonly buffer Choice {
    uint value;
} choices[3];
shared uint ring[16];

void main()
{
    uint lane = gl_SubgroupInvocationID, id = gl_LocalInvocationID.x;
    words[lane] = uint(bytes[lane]);
    int before = int(id) - 1 - int(choices[0].value & 1u);
    ring[id] = words[48 + id];
    barrier();
    if (id > 0u)
        words[before + 18] = ring[before + 1];
    uint chosen = choices[nonuniformEXT(id % 3u)].value;
    words[48 + id] = subgroupAdd(chosen) + subgroupShuffle(id * id, lane * 5u & 15u);
    if ((id & 1u) == 0u)
        words[32 + id] = subgroupExclusiveMax(chosen ^ id);
}
