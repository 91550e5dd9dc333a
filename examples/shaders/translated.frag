// In the style of a translator from Direct3D bytecode: every value lives in a float register, and
// a comparison gives 0 or all ones. The booleanness analysis turns the masks back into booleans.
#version 450

layout(binding = 0) uniform Constants { vec4 c[2]; };
layout(binding = 1) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec4 r0, r1;

float less(float a, float b) { return uintBitsToFloat(a < b ? 0xffffffffu : 0u); }
float both(float a, float b) { return uintBitsToFloat(floatBitsToUint(a) & floatBitsToUint(b)); }
float either(float a, float b) { return uintBitsToFloat(floatBitsToUint(a) | floatBitsToUint(b)); }

void main()
{
    r0.x = less(c[0].x, uv.x);
    r0.y = less(uv.x, c[0].z);
    r0.z = less(c[0].y, uv.y);
    r0.w = less(uv.y, c[0].w);
    r0.x = both(r0.x, r0.y);
    r0.z = both(r0.z, r0.w);
    r0.x = both(r0.x, r0.z);
    r1 = texture(image, uv);
    r0.y = less(0.5, r1.w);
    r0.x = either(r0.x, r0.y);
    color = floatBitsToUint(r0.x) != 0u ? r1 : c[1];
}
