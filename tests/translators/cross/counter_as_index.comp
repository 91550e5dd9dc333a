// The counter's phi comes first, and the sum reads through it as an index.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint k = 0u, sum = 0u;
    while (k < TRIPS) {
        sum += source[k + 8u] + source[k] * ID;
        k++;
    }
    OWN(0u) = sum;
}
