// Each phi reads the other through an index, so no order is right.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint table[4];
    for (uint k = 0u; k < 4u; k++)
        table[k] = (k + 1u + ID * 2u) & 3u;
    uint a = 0u, b = 1u;
    for (uint k = 0u; k < TRIPS; k++) {
        uint next_a = table[b], next_b = table[a];
        a = next_a;
        b = next_b;
    }
    OWN(0u) = a * 4u + b;
}
