#version 460
// Each kind of sampling and query, and inputs that are indexed or interpolated by hand.
layout(binding = 0) uniform sampler2D flat_map;
layout(binding = 1) uniform sampler2DArrayShadow shadows;
layout(binding = 2) uniform samplerCubeArray skies;
layout(binding = 3) uniform texture3D volumes[2];
layout(binding = 4) uniform sampler separate;
layout(binding = 5) uniform isamplerBuffer table;
layout(binding = 6) uniform sampler2DMS resolved;
layout(binding = 7, input_attachment_index = 0) uniform subpassInput before;
layout(binding = 8) uniform sampler2DShadow shadow;
layout(location = 0) in vec4 place;
layout(location = 1) flat in ivec2 texel;
layout(location = 2) in vec2 corners[3];
layout(location = 5, component = 1) centroid in vec2 inner;
layout(location = 0) out vec4 results[7];
layout(location = 7) out ivec4 sizes;

void main()
{
    const ivec2 offsets[4] = {ivec2(1, 0), ivec2(-2, 1), ivec2(0, 3), ivec2(2, 2)};
    results[0] = textureOffset(flat_map, place.xy, ivec2(1, -1), 0.5);
    results[1] = textureGatherOffsets(flat_map, inner, offsets, 2);
    results[2] = vec4(texture(shadows, place), textureProj(shadow, vec4(place.xyz, 2.0)),
                      textureQueryLod(flat_map, corners[texel.x & 1]));
    results[3] = textureGrad(skies, place, place.zyx, place.yxz);
    results[4] = textureLod(sampler3D(volumes[1], separate), place.xyz, 1.0);
    results[5] = texelFetchOffset(flat_map, texel & 1, 0, ivec2(1, 0)) + subpassLoad(before);
    results[6] = vec4(dFdxFine(place.x), fwidth(place.y), interpolateAtSample(inner, 1));
    sizes = ivec4(textureSize(shadows, 1).yz, textureQueryLevels(skies) + textureSamples(resolved),
                  texelFetch(table, texel.y & 3).x + int(gl_FrontFacing));
    gl_FragDepth = texelFetch(resolved, texel & 1, 1).x;
}
