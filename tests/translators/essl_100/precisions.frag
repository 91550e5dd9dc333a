#version 310 es
// Counters and parameters that are read at another precision than their own.
#extension GL_GOOGLE_include_directive : require
precision mediump float;
#include "prelude.glsl"

float widen(float x, highp float y) {
    highp float exact = x;
    float rough = y;
    for (int i = 0; i < 24; i++)
        exact = exact * 0.5 + u.weights[i].x + min(rough * 2.0, 1.0);
    return min(exact, 4.0) + max(exact, 0.0) * min(rough, 3.0);
}

void main() {
    highp float wide = 0.0;
    vec4 sum = vec4(0.0);
    for (int i = 0; i < 16; i++) {
        highp int big = i;
        wide += float(big * 3) * 0.25 + float(big + 1);
        sum += u.weights[i + 1] * float(i);
    }
    for (highp int i = 0; i < 16; i++) {
        int small = i;
        sum += u.weights[i] * float(small * 2);
    }
    for (float x = 0.0; x < 8.0; x += 0.5) {
        highp float exact = x;
        wide += exact * exact;
    }
    color = sum + wide + widen(uv.x, wide) + widen(uv.y, uv.x) + widen(sum.x, sum.y);
}
