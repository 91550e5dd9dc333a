// `precise` covers all that feeds a value, though only the operators are decorated.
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
    precise vec4 x = reflect(normalize(normalize(a)), b) + c;
    dst[id][0] = x;
}
