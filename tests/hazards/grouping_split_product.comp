// Dekker's product multiplies the halves of its factors exactly, and adds them in order.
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
    vec4 t = a * 4097.0, high = t - (t - a), low = a - high;
    float u = s.x * 4097.0, other_high = u - (u - s.x), other_low = s.x - other_high;
    vec4 product = a * s.x;
    dst[id][0] = product;
    dst[id][1] = high * other_high - product + high * other_low + low * other_high + low * other_low;
}
