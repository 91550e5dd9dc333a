// A load ahead of a loop is used in it, ahead of a store to the same place.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint early = OWN(0u);
    for (uint k = 0u; k < TRIPS; k++) {
        OWN(1u + k) = early + k;
        OWN(0u) = k * 7u;
    }
}
