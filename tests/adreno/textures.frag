#version 450
#extension GL_EXT_nonuniform_qualifier : require
// Each form of texture instruction and of descriptor.
layout(location = 0) in vec4 at;
layout(location = 1) flat in ivec2 index;
layout(location = 0) out vec4 colours[4];
layout(location = 4) out ivec4 sizes;
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler1DArray strips;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCubeArray cubes;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5) uniform sampler2DMS samples;
layout(binding = 6) uniform isamplerBuffer table;
layout(binding = 7) uniform sampler2D many[200];
layout(binding = 8, input_attachment_index = 0) uniform subpassInput previous;
layout(set = 1, binding = 0) uniform texture2D apart;
layout(set = 1, binding = 1) uniform texture2D unsized[];
layout(set = 2, binding = 0) uniform sampler filtering;

void main()
{
    colours[0] = texture(plain, at.xy) + texture(plain, at.zw, 1.0) + textureProj(plain, at.xzw) +
                 textureLodOffset(plain, at.yx, 1.0, ivec2(1, -2)) + textureGather(plain, at.xy, 2);
    colours[1] = texture(strips, at.xy) + textureGrad(volume, at.xyz, at.yzw, at.wxy) +
                 textureLod(cubes, at, 0.0) + texture(shadows, at) + subpassLoad(previous);
    colours[2] = texelFetch(samples, ivec2(0), 1) + texelFetch(plain, ivec2(0), 0) +
                 texelFetch(strips, ivec2(0), 1) + vec4(texelFetch(table, index.x & 1));
    colours[3] = texture(many[20], at.yz * 2.0) + textureLod(many[199], at.xy, 0.0) +
                 textureLod(many[nonuniformEXT(index.x & 7)], at.xy, 0.0) +
                 texture(sampler2D(apart, filtering), at.xz) +
                 textureLod(sampler2D(unsized[nonuniformEXT(index.y & 2047)], filtering), at.xy, 0.0);
    sizes = ivec4(textureSize(cubes, 0).z + textureSize(strips, 0).y, textureSize(volume, 1).z,
                  textureQueryLevels(plain) + 16 * textureSamples(samples), textureSize(table));
}
