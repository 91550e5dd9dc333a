#version 460
// What the generator of shaders does not reach: inverses, two results, and arrays of built-ins.
layout(location = 0) in vec4 x;
layout(location = 1) in mat3 basis;
layout(location = 0) out mat3 inverted;
layout(location = 3) out vec4 parts;
layout(location = 4) out Block { vec4 areas; flat ivec2 exponents; } block;
out float gl_ClipDistance[2];

void main()
{
    mat3 regular = basis * 0.01 + mat3(2.0);
    inverted = inverse(regular);
    parts.xy = modf(x.xy, parts.zw);
    vec2 fractions = frexp(abs(x.zw) + 0.25, block.exponents);
    block.areas = vec4(acosh(abs(x.x) + 1.5), atanh(clamp(x.y, -0.9, 0.9)), fractions);
    gl_ClipDistance[gl_VertexIndex & 1] = determinant(regular);
    gl_ClipDistance[~gl_VertexIndex & 1] = cosh(clamp(x.z, -2.0, 2.0));
    gl_Position = x;
}
