#version 450
// Every atomic on a buffer, shared memory and an image, and an array in scratch memory.
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uint u[8]; int s[2]; uint index; uint old[12]; vec4 rest[]; } d;
layout(binding = 1, r32ui) uniform uimage3D volume;
shared uint flags[4];
void main()
{
    uint i = d.index & 3u, local[24];
    for (uint k = 0u; k < 24u; k++)
        local[k] = k * d.index;
    local[d.index % 24u] = 5u;
    flags[i] = d.u[7];
    d.old[0] = atomicAnd(d.u[0], d.index) + atomicOr(d.u[1], d.index) + atomicXor(d.u[2], 9u);
    d.old[1] = atomicMin(d.u[3], d.index) + atomicMax(d.u[4], d.index);
    d.old[2] = atomicMin(d.s[0], -3) + atomicMax(d.s[1], -3) + atomicExchange(d.u[5], i);
    d.old[3] = atomicCompSwap(d.u[4u + i], d.u[6], 77u) + atomicCompSwap(flags[i], d.u[7], 3u);
    d.old[4] = flags[i] + local[d.old[11] % 24u] + d.rest.length();
    d.old[5] = imageAtomicAdd(volume, ivec3(i, 1, 2), 4u) + imageLoad(volume, ivec3(i, 1, 2)).x;
    d.old[6] = imageAtomicCompSwap(volume, ivec3(0, i, 1), d.old[10], 1u) + imageSize(volume).z;
}
