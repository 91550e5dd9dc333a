// The header reads through the counter, and only the code behind the loop uses what it read.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint seen;
    for (uint k = 0u; (seen = source[k], k < TRIPS); k++)
        OWN(k) = k;
    OWN(8u) = seen;
}
