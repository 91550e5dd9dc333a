// Compensated sums and products recover their rounding errors, without `precise`.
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
    vec4 sum = a * 1000.0, lost = vec4(0.0);
    for (uint i = 0u; i < 3u + id % 3u; i++) {
        vec4 term = given(i) * s.x * s.y - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    dst[id][0] = sum;
    dst[id][1] = lost;
}
