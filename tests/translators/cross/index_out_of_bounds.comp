// An index that is out of bounds, behind a guard, becomes a constant. glslang refuses those.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint table[4], far = 70u, count = 0u;
    for (uint k = 0u; k < TRIPS; k++) {
        table[k & 3u] = k;
        count++;
    }
    OWN(0u) = table[ID & 1u];
    if (far < count)
        OWN(1u) = table[far] + source[far];
}
