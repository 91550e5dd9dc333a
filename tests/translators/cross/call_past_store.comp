// A call's argument reads memory that changes before the result is used.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    uint early = scramble(OWN(0u) + 1u);
    OWN(0u) = scramble(ID);
    OWN(1u) = scramble(ID + 9u);
    OWN(2u) = early;
}
