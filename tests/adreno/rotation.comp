// Variables that trade places round a loop. When they are spilled, an edge reads homes that it writes.
#version 450
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer In { uint src[64]; };
layout(binding = 1) writeonly buffer Out { uvec4 dst[]; };

void main() {
    uint id = gl_LocalInvocationIndex;
    uvec4 a = uvec4(src[id], src[id + 4u], src[id + 8u], src[id + 12u]);
    uvec4 b = a * 3u + 1u, c = a.wzyx * 5u + 2u, d = a.yxwz * 7u + 3u, e = a ^ b;
    for (uint i = 0u; i < (src[id + 16u] & 3u) + 5u; i++) {
        uvec4 first = a;
        switch (src[20u + i + id] % 4u) {
        case 0u: a = b.yzwx; b = c; c = first; break;
        case 1u: a = a.wxyz; d = d.yxwz; e += d; break;
        case 2u: a = e; e = first; c = c * d + i; break;
        }
    }
    dst[id] = a + 3u * b + 5u * c + 7u * d + 11u * e;
}
