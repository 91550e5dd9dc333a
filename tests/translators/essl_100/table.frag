// A table that is filled one element at a time gets no initializer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    float taps[12];
    taps[0] = 0.1; taps[1] = 0.7; taps[2] = 0.3; taps[3] = 0.9; taps[4] = 0.2; taps[5] = 0.8;
    taps[6] = 0.4; taps[7] = 0.6; taps[8] = 0.5; taps[9] = 1.1; taps[10] = 1.3; taps[11] = 1.7;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 12; i++)
        sum += texture(scene, uv + taps[i]);
    color = sum;
}
