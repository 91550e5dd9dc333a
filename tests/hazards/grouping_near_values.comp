// A difference of near values is exact, so no scale goes into its terms. Neither may a
// tiny constant be added ahead of the difference that it keeps from zero.
// ORDER: decides the last digits
#version 450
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
    dst[id][0] = (a - 1.4) * 0.3;
    dst[id][1] = (b * 2.0 - 2.9) * 0.7;
    dst[id][2] = a * b - c * s + 1e-6;
    dst[id][3] = (floor(c * 900.0) * 289.0 - 390000.0) * 0.3;
}
