// Offsets, strides, row-major matrices, whole-struct copies and control flow.
#version 450
layout(local_size_x = 4) in;
struct Item { uint a; uvec3 b; uint c[3]; };
layout(binding = 0, std140) readonly buffer Src { Item items[8]; };
struct Row { Item item; mat2x3 matrix; float picked; uint path; };
layout(binding = 1, std430, row_major) buffer Dst { Row rows[]; };

uint walk(uint x, inout uint visits) {
    for (uint i = 0u; i < 6u; i++) {
        switch (x >> 2u * i & 3u) {
        case 0u: visits += 1u;
        case 1u: visits *= 3u; break;
        case 2u: continue;
        default: if (i > 2u) return i;
        }
        visits ^= 5u;
    }
    return 99u;
}

void main() {
    uint id = gl_LocalInvocationIndex, visits = 0u;
    Item item = items[id + 4u];
    item.c[item.a % 3u] = items[id].b[item.a % 3u];
    rows[id].item = item;
    rows[id].matrix = mat2x3(1.0, 2.0, 3.0, 4.0, 5.0, float(id));
    rows[id].matrix[id & 1u] += vec3(10.0, 20.0, 30.0);
    rows[id].picked = rows[id].matrix[id >> 1u][id % 3u];
    rows[id].path = walk(item.b.x, visits) + 100u * visits;
}
