// The same through a call's argument.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint k = 0u, sum = 0u;
    while (k < TRIPS) {
        sum += scramble(k * 3u);
        k++;
    }
    OWN(0u) = sum + scramble(ID) + scramble(sum);
}
