// Fields of 8 and 16 bits at every place in a word, whose neighbours belong to other invocations.
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 8) in;

struct Mixed {
    uint8_t a;
    u8vec3 b;
    uint16_t c;
    u16vec4 d;
    u8vec2 e;
};

layout(buffer_reference, scalar, buffer_reference_align = 2) buffer Far {
    uint8_t bytes[10];
    u16vec3 triples[8];
};

layout(binding = 0, scalar) readonly buffer In {
    uint16_t halves[9];
    uint8_t bytes[11];
    u8vec3 triples[8];
    Mixed mixed[8];
    Far from;
} src;

layout(binding = 1, scalar) buffer Out {
    Mixed mixed[8];
    u16vec4 whole[8];
    uint16_t halves[17];
    uint8_t bytes[17];
    u8vec3 triples[8];
    u16vec3 far[8];
} dst;

void main() {
    uint id = gl_LocalInvocationIndex;
    Mixed m = src.mixed[id];
    dst.mixed[id].b = m.b.zxy + m.a;
    dst.mixed[id].d = m.d + m.c;
    dst.mixed[id].e.y = uint8_t(0);
    dst.whole[id] = m.d.wzyx + u16vec4(m.e, 1, 2);
    dst.halves[id + 1u] = src.halves[id] * uint16_t(3);
    dst.bytes[id + 2u] = src.bytes[id + 1u];
    dst.triples[id] = src.triples[7u - id];
    dst.far[id] = src.from.triples[id] + uint16_t(src.from.bytes[id]);
    src.from.triples[id] = m.d.xyw;
    src.from.bytes[id] = m.a;
}
