#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Block { vec4 tint; float a, b; };

void main()
{
    colour = texture(picture, at.xy) * sqrt(abs(at.z) + a * b);
    if (at.x > at.y)
        colour += textureLod(picture, at.zy * 0.7, 0.0) * tint;
}
