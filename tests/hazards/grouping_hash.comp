// The last digit of all that feeds a fraction decides a hash: directly, from one trip of a
// loop to the next, and through memory.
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
    dst[id][0] = fract(a * s.x * s.y * 43758.5453);
    vec4 p = b, noise = vec4(0.0);
    for (uint i = 0u; i < 2u + id % 3u; i++) {
        noise += fract(p * 4096.0);
        p = p * s.z * s.w;
    }
    dst[id][1] = noise;
    vec4 table[4] = vec4[](a, b, c, s);
    table[id & 3u] = c * s.x * s.z;
    dst[id][2] = fract(table[id >> 2 & 3u] * 4096.0);
}
