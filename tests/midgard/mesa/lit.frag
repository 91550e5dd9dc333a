#version 450
layout(location = 0) in vec4 place;
layout(location = 1) flat in ivec4 cell;
layout(location = 2) in mediump vec3 tint;
layout(binding = 0) uniform sampler2D flat_map;
layout(binding = 1) uniform samplerCube sky;
layout(binding = 2) uniform sampler2DArrayShadow shadows;
layout(binding = 3) uniform sampler2DArray tiles;
layout(binding = 4) uniform Scene { vec4 palette[8]; float cutoff; } scene;
layout(location = 0) out highp vec4 colour;
layout(location = 1) out mediump vec4 glow;
void main()
{
    highp vec4 sum = texture(flat_map, place.xy, place.z) + texture(sky, place.xyz) + dFdx(place);
    sum += textureLodOffset(flat_map, place.zw, 1.5, ivec2(-1, 2)) * texture(shadows, place);
    sum += texelFetch(tiles, cell.xyz & 1, 0) - textureGather(flat_map, place.yx, 2);
    if (place.x < scene.cutoff)
        discard;
    colour = mix(sum, scene.palette[cell.w & 7], greaterThan(sum, place));
    glow = vec4(tint * tint + 1.5, sin(tint.x));
    gl_FragDepth = place.w;
}
