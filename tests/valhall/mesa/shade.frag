#version 450
layout(binding = 0) uniform sampler2D flat_map;
layout(binding = 1) uniform samplerCube sky;
layout(push_constant) uniform Push { vec4 tint; };
layout(location = 0) in vec3 normal;
layout(location = 1) noperspective in vec2 uv;
layout(location = 2) flat in int layer;
layout(location = 0) out vec4 colour;
layout(location = 1) out ivec2 counts;

void main()
{
    vec2 moved = texture(flat_map, uv).xy;
    colour = texture(flat_map, moved) + texture(sky, normal) * tint;
    colour.yz += textureGather(flat_map, uv, 2).xw + dFdxFine(normal.x);
    colour.x += textureLod(flat_map, uv, normal.z).x + sin(uv.x) + pow(abs(uv.y), 1.5);
    if (colour.w > 1.0)
        discard;
    counts = textureSize(flat_map, 1) + layer + int(gl_FrontFacing);
    gl_FragDepth = clamp(uv.x, 0.0, 1.0);
}
