#version 450
// Colours that must outlive each other's blend shaders, and a discard in front of a loop while the
// neighbours still take derivatives.
layout(location = 0) in vec4 v;
layout(location = 1) noperspective in vec2 flat_place;
layout(location = 2) flat in ivec2 n;
layout(binding = 0) uniform sampler2D picture;
layout(location = 0) out vec4 first;
layout(location = 1) out mediump vec3 second;
layout(location = 3) out ivec2 third;
layout(location = 4) out vec4 fourth;

void main()
{
    if (n.x % 5 == 3)
        discard;
    first = texture(picture, flat_place);
    for (int i = 0; i < (n.y & 3); i++)
        first = first * 0.5 + v;
    mediump vec3 half_way = first.xyz * 0.5;
    second = half_way * half_way.zxy;
    third = n.yx + 1;
    fourth = vec4(dFdxFine(v.x), dFdy(v.y), sin(v.z), exp2(v.w * 0.125));
    gl_FragDepth = clamp(v.x, 0.0, 1.0);
    gl_SampleMask[0] = n.y | 1;
}
