// A scaling keeps a value in range: in 16 bits, with a tiny constant, or by its largest lane.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) buffer Dst { vec4 dst[][8]; };

// From 1 to 2, with every digit in use.
vec4 given(uint i) {
    uvec4 bits = src[(gl_LocalInvocationIndex + i) & 63u] * 2654435761u + i;
    return uintBitsToFloat(bits >> 9 | 0x3f800000u);
}

void main() {
    uint id = gl_LocalInvocationIndex;
    vec4 a = given(0u), b = given(1u), c = given(2u), s = given(3u);
    dst[id][0] = vec4(f16vec4(a * 0.001) * float16_t(s.x * 256.0) * float16_t(s.y * 256.0));
    dst[id][1] = b * 1e30 * (s.x * 1e-30) * (s.y * 1e-30);
    vec2 huge = c.xy * 1e30;
    vec2 scaled = huge / max(huge.x, huge.y);
    dst[id][2].x = dot(scaled, scaled);
}
