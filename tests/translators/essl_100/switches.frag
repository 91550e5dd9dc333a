// A switch becomes a chain of ifs, in which a case that only sets a value needs its block.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    float gain = 1.0;
    color = vec4(uv, 0.0, 1.0);
    for (int i = 0; i < 24; i++) {
        switch (u.count + i) {
        case 0: break;
        case 1: gain = 2.0; break;
        case 2: color += u.weights[i] * gain; break;
        default: color.x *= u.weights[i].y; break;
        }
    }
    color *= gain;
}
