#version 460
// Storage images, atomics, shared memory, runtime arrays and constant tables.
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 0, rgba32f) uniform image2DArray layers;
layout(binding = 1, r32ui) uniform uimage2D counts;
layout(binding = 2, std430) buffer Items { uint total; vec3 items[]; };
layout(binding = 3, std430) buffer Results { uvec4 results[]; };
shared uint sum;
shared bool seen[8];

void main()
{
    const uint primes[9] = {2, 3, 5, 7, 11, 13, 17, 19, 23};
    uint own = gl_LocalInvocationIndex;
    ivec2 place = ivec2(gl_GlobalInvocationID.xy);
    if (own == 0)
        sum = 0;
    seen[own] = own % 3 == 0;
    barrier();
    atomicAdd(sum, primes[own + 1]);
    barrier();
    imageStore(layers, ivec3(place, 1), imageLoad(layers, ivec3(place, 0)).wzyx);
    imageAtomicMax(counts, place, sum);
    results[place.y * 64 + place.x] = uvec4(sum, items.length(), seen[7 - own], imageSize(layers).z);
}
