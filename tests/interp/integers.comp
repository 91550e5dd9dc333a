// Every integer operation, at every width, on operands for which it is defined.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) buffer Dst { uint dst[][128]; };

uint count = 0u;
void put(uint x) { dst[gl_LocalInvocationIndex][count++] = x; }
void put64(uint64_t x) { put(unpack32(x).x); put(unpack32(x).y); }

#define AT_WIDTH(U, I, BITS, PUT, W) { \
    U a = U(wide.x), b = U(wide.y), d = (b >> 1) | U(1), n = U(v.z % BITS); \
    PUT(W(U(a + b))); PUT(W(U(a - b))); PUT(W(U(a * b))); PUT(W(U(a / d))); PUT(W(U(a % d))); \
    PUT(W(I(I(a) / I(d)))); PUT(W(I(I(a) % I(d)))); PUT(W(U(a << n))); PUT(W(U(a >> n))); \
    PUT(W(I(I(a) >> n))); PUT(W(U(~a ^ (a & b) | n))); PUT(W(min(I(a), I(b)))); \
    PUT(W(max(a, b))); PUT(W(abs(I(a)))); PUT(W(sign(I(a)))); \
    put(uint(a < b) + 2u * uint(I(a) < I(b)) + 4u * uint(a >= b) + 8u * uint(I(a) >= I(b))); }

void main() {
    uvec4 v = src[gl_LocalInvocationIndex];
    u64vec2 wide = u64vec2(pack64(v.xz), pack64(v.yw));
    AT_WIDTH(uint8_t, int8_t, 8u, put, uint)
    AT_WIDTH(uint16_t, int16_t, 16u, put, uint)
    AT_WIDTH(uint, int, 32u, put, uint)
    AT_WIDTH(uint64_t, int64_t, 64u, put64, uint64_t)

    int offset = int(v.z % 32u), bits = int(v.w % uint(33 - offset));
    put(bitfieldExtract(v.x, offset, bits));
    put(uint(bitfieldExtract(int(v.x), offset, bits)));
    put(bitfieldInsert(v.x, v.y, offset, bits));
    put(bitfieldReverse(v.x));
    put(uint(bitCount(v.x)));
    put(uint(findLSB(v.x)));
    put(uint(findMSB(v.x)));
    put(uint(findMSB(int(v.x))));
    put(uint(clamp(int(v.x), -5, 1000)));
    uint high, low;
    int signed_high, signed_low;
    put(uaddCarry(v.x, v.y, high)); put(high);
    put(usubBorrow(v.x, v.y, high)); put(high);
    umulExtended(v.x, v.y, high, low); put(high); put(low);
    imulExtended(int(v.x), int(v.y), signed_high, signed_low); put(uint(signed_high));
    put(uint(any(lessThan(v.xy, v.zw))) + 2u * uint(all(lessThan(v.xy, v.zw))));
    put(v[v.x & 3u]);
    put(floatBitsToUint(float(v.x))); put(floatBitsToUint(float(int(v.x))));
    put(floatBitsToUint(float(wide.x))); put64(doubleBitsToUint64(double(int64_t(wide.x))));
}
