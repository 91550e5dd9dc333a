// A histogram of luminance, gathered in shared memory by each workgroup.
#version 450

const uint BINS = 64u;

layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Pixels { uint pixels[]; };
layout(binding = 1) buffer Histogram { uint totals[BINS]; };

shared uint counts[BINS];

uint bin_of(uint pixel)
{
    float luminance = dot(unpackUnorm4x8(pixel).rgb, vec3(0.2126, 0.7152, 0.0722));
    return min(uint(trunc(luminance * float(BINS))), BINS - 1u);
}

void main()
{
    uint lane = gl_LocalInvocationIndex;
    counts[lane] = 0u;
    barrier();
    if (gl_GlobalInvocationID.x < uint(pixels.length()))
        atomicAdd(counts[bin_of(pixels[gl_GlobalInvocationID.x])], 1u);
    barrier();
    if (counts[lane] != 0u)
        atomicAdd(totals[lane], counts[lane]);
}
