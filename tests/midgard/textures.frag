#version 450
// The texture operations and inputs that mesa/lit.frag lacks, and several render targets.
layout(location = 0) centroid in vec4 a;
layout(location = 1) noperspective in vec2 b;
layout(location = 1, component = 2) noperspective in vec2 c;
layout(location = 2) flat in ivec4 n;
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform samplerCubeArray cubes;
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform sampler3D volume;
layout(binding = 4) uniform usampler2DMS samples;
layout(binding = 5) uniform sampler1DArray rows;
layout(binding = 6, input_attachment_index = 0) uniform subpassInput before;
layout(location = 0) out vec4 first;
layout(location = 2) out ivec3 sizes;
layout(location = 3) out vec2 last;
void main()
{
    first = textureGrad(plain, a.xy, b, c) + textureGrad(cubes, a, vec3(b, 0.1), vec3(0.2, c));
    first += textureProj(plain, a) + textureGather(shadow, b, a.z) + textureOffset(volume, a.xyz, ivec3(1, 2, 3));
    first += texture(rows, c) + subpassLoad(before) + textureLod(plain, b, a.w) + fwidth(a);
    sizes = textureSize(cubes, n.x & 1) + textureQueryLevels(plain) + ivec3(texelFetch(samples, n.xy & 1, n.z & 1));
    last = gl_FrontFacing && !gl_HelperInvocation ? gl_PointCoord : gl_FragCoord.xy + gl_SampleID;
}
