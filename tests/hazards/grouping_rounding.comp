// Adding a large number and taking it away rounds, so the terms ahead of it are added
// first. The number need not be a constant, and the sum may travel.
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
    vec4 big = given(4u) * 4096.0;
    dst[id][0] = a * b + c * s + 12582912.0 - 12582912.0;
    vec4 sum = a * c + b * s + big;
    dst[id][1] = sum - big;
    dst[id][2] = sum;
    dst[id][3].xy = (a * s + b * c + big).zw - big.zw;
    vec4 last = a;
    for (uint i = 0u; i <= id % 3u; i++)
        last = a * a + c * given(i) + big;
    dst[id][4] = last - big;
}
