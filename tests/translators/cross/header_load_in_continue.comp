// The header's load becomes a phi's next value, and the body stores between.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint last = 0u, sum = 0u;
    OWN(0u) = source[ID] & 7u;
    for (uint seen; (seen = OWN(0u)) < 9u; last = seen) {
        sum += last + 1u;
        if (sum > 3u)
            OWN(2u) = sum;
        OWN(0u) = sum + 5u;
    }
    OWN(1u) = last;
}
