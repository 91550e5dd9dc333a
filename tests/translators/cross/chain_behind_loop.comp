// An access chain from inside a construct is shared with a use behind it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint k = 0u, at = ID * 16u;
    do {
        result[at] += source[k];
        if (result[at] < 9u)
            break;
    } while (++k < TRIPS);
    result[at] ^= 5u;
}
