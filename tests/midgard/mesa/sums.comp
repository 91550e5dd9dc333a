#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint total; uint divisor; uvec4 items[8]; } data;
layout(binding = 1, rgba32ui) uniform writeonly uimage2D picture;
shared uint partial[8];
void main()
{
    uint me = gl_LocalInvocationID.x;
    partial[me] = data.items[me].y / (data.divisor | 1u);
    barrier();
    uint sum = 0u;
    for (uint i = 0u; i <= me; i++)
        sum += partial[i] ^ i;
    atomicAdd(data.total, sum);
    imageStore(picture, ivec2(me, gl_WorkGroupID.x), uvec4(sum, bitCount(sum), findMSB(sum), me));
}
