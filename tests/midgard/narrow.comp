#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
// Types of 8, 16 and 64 bits, packing, and the upper halves of products.
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { f16vec4 h; i16vec4 s; u8vec4 b; ivec4 i; vec2 f; } a;
layout(binding = 1) buffer Out { f16vec4 h; i16vec4 s; u8vec4 b; ivec4 i, j; uint64_t l; uint p; } o;
void main()
{
    o.h = mix(a.h * a.h.yzwx + 0.3hf, -abs(a.h), lessThan(a.s, i16vec4(3)));
    o.s = (max(a.s, i16vec4(-9)) >> 2s) * ~a.s.wzyx + i16vec4(u16vec4(a.s) >> 3us);
    o.b = a.b + u8vec4(200);
    ivec4 low;
    imulExtended(a.i, a.i.yzwx, o.i, low);
    o.j = low + ivec4(a.s) + ivec4(a.b);
    o.l = uint64_t(uint(a.i.x)) * uint64_t(uint(a.i.y));
    o.p = packHalf2x16(a.f) ^ floatBitsToUint(unpackHalf2x16(uint(a.i.z) & 0x3fff3fffu).y);
}
