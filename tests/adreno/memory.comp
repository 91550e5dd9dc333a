#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
// Each memory, at each width, across three waves.
layout(local_size_x = 160, local_size_y = 2) in;
layout(buffer_reference, std430) buffer Far { uint counter; uint words[2000]; uvec2 written[320]; };
layout(binding = 0, std430) readonly buffer In { uint8_t bytes[640]; uint16_t shorts[320]; uint rest[]; };
layout(binding = 1, std430) buffer Out { uint sum; int least; uint swapped; uint8_t out_bytes[320]; float16_t halves[320]; uvec4 wide[320]; };
layout(binding = 2) uniform Block { vec4 vectors[300]; Far far; };
layout(binding = 3, scalar) uniform Tight { uint small[12]; uint large[4000]; };
layout(binding = 4, r32ui) uniform uimage2D counts;
layout(binding = 5, rgba16f) uniform image2DArray layers;
layout(binding = 6, rgba8) readonly uniform imageCubeArray cubes;
const uint primes[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, 71};
shared uint exchange[320];
shared uint total;

void main()
{
    uint id = gl_LocalInvocationIndex;
    if (id == 0u) {
        total = 0u;
        atomicCompSwap(swapped, swapped, 7u);
    }
    exchange[id] = uint(bytes[2u * id + 1u]) + uint(bytes[id]) + uint(shorts[id]);
    barrier();
    atomicAdd(total, exchange[319u - id]);
    barrier();
    atomicAdd(sum, id);
    atomicMin(least, int(id) - 100);
    atomicOr(far.counter, id);
    imageAtomicMax(counts, ivec2(0), id);
    out_bytes[id] = uint8_t(total + id);
    halves[id] = float16_t(vectors[id % 300u].y) * float16_t(vectors[299].x);
    wide[id] = uvec4(small[id % 12u] + large[id * 7u], primes[id % 20u], rest.length(), imageSize(cubes).z);
    far.written[id] = uvec2(far.words[1999], far.words[id]);
    if (id == 0u)
        imageStore(layers, ivec3(0), imageLoad(cubes, ivec3(0, 0, 1)) + imageSize(layers).z);
}
