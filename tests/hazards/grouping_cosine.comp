// A cosine that is taken from 1 keeps its normalized vectors.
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
    vec4 near = a + c * 0.01;
    dst[id][0].x = 1.0 - abs(dot(normalize(a), -normalize(near)));
    dst[id][0].y = acos(min(dot(normalize(b), normalize(b + s * 0.01)), 1.0));
}
