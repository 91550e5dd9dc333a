// A vector from ahead of the loop gets a new lane in a copy, on each trip.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uvec2 pair = uvec2(source[ID], source[ID + 4u]) * (ID + 1u);
    for (uint k = 0u; k < TRIPS; k++) {
        OWN(k) = pair.y;
        uvec2 changed = pair;
        changed.y = k;
        OWN(k + 8u) = packHalf2x16(vec2(changed & 255u));
    }
}
