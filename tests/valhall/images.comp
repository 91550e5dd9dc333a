#version 450
// Coordinates just outside an image and far outside, gathers, cube gradients and texel buffers.
layout(local_size_x = 2) in;
layout(binding = 0, rgba32f) uniform readonly image2D plane;
layout(binding = 1, rgba32f) uniform readonly image3D volume;
layout(binding = 2, r32f) uniform readonly image1D row;
layout(binding = 3) uniform sampler2D picture;
layout(binding = 4) uniform samplerCube sky;
layout(binding = 5) uniform samplerBuffer texels;
layout(binding = 6, r32ui) uniform uimage2DArray counts;
layout(set = 12, binding = 0) buffer Data {
    vec4 given[3];
    vec4 results[2][8];
};

void main()
{
    uint id = gl_LocalInvocationID.x;
    int x = int(id);
    results[id][0] = imageLoad(plane, ivec2(x - 2, 1)) + imageLoad(plane, ivec2(x, 65537 + x));
    results[id][1] = imageLoad(volume, ivec3(1, x, x + 1)) + imageLoad(row, x);
    results[id][2] = textureGather(picture, vec2(0.3, 0.6) + 0.1 * float(x), 1);
    results[id][3].x = textureGatherOffset(picture, vec2(0.4), ivec2(-8, 7)).y;
    results[id][3].y = textureLodOffset(picture, given[0].xy, given[0].z, ivec2(-3, 2)).w;
    results[id][4] = textureGrad(sky, given[0].xyz, given[1].xyz * 0.01, given[2].xyz * 0.01);
    results[id][5] = texelFetch(texels, x) + texelFetch(picture, ivec2(x), 1);
    results[id][6] = vec4(textureSize(texels), textureSize(picture, x), textureQueryLevels(sky));
    results[id][7].x = float(imageAtomicAdd(counts, ivec3(x, 0, 1), 3u));
}
