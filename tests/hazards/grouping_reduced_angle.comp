// A constant in two parts has more digits than a float, so the parts stay apart.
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
    vec4 angle = a * 1024.0, turns = round(angle * 0.15915494);
    dst[id][0] = angle - turns * 6.28125 - turns * 0.0019353072;
    dst[id][1] = b - c * 0.693359375 + c * 0.00021219444;
}
