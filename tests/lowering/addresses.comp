#version 460
// Buffer addresses, and narrow fields of uniform memory.
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Node {
    uint weight;
    u16vec2 pair;
    float values[4];
};
layout(push_constant, scalar) uniform Pushed { Node nodes; uint8_t bytes[6]; int16_t shorts[3]; };
layout(binding = 0, std430) buffer Results { uvec4 results[]; };

void main()
{
    uint own = gl_GlobalInvocationID.x + 8 * gl_GlobalInvocationID.y + 64 * gl_GlobalInvocationID.z;
    Node node = nodes + own;
    node.values[own & 3] = float(node.pair.y);
    results[own] = uvec4(node.weight, bytes[own % 6], shorts[own % 3] + shorts[1], uint64_t(node) >> 3);
}
