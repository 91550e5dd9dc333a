#version 450
layout(local_size_x = 24) in;
layout(binding = 0) buffer Data { uint total; uint values[]; };
layout(binding = 1, rgba32f) writeonly uniform image3D volume;
shared uint sums[24];

void main()
{
    uint own = gl_LocalInvocationIndex, place = gl_GlobalInvocationID.x, sum = 0u;
    for (uint i = 0u; i < own % 4u; i++)
        sum += i * values[place];
    if (own % 3u == 0u)
        atomicAdd(total, sum);
    sums[own] = sum;
    barrier();
    values[place] = sums[23u - own];
    imageStore(volume, ivec3(place % 1024u, 1, gl_WorkGroupID.y + 2u), vec4(sum));
}
