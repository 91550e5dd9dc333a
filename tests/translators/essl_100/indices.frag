// Indices that are shared, invariant in an inner loop, or equal to the next count.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    vec4 sum = vec4(0.0), local[24];
    for (int i = 0; i < 24; i++)
        local[i] = u.weights[i] * uv.x;
    for (int i = 0; i < 11; i++) {
        sum += u.weights[i + 1] * u.weights[i * 2].x + u.weights[i * 2].y;
        local[i * 2 + 1] = local[i * 2 + 1] * sum + local[i + 1];
        for (int j = 0; j < 12; j++)
            sum.xy += local[i + 2].zw * u.weights[i + j].xy + local[i + j].x * float(i + j);
    }
    for (int i = 0; i < 3; i++) {
        sum[i + 1] = sin(sum[i]) + cos(uv.y * float(i + 1));
        sum += texture(scene, sum.xy) * u.turn[i + 1][i];
    }
    color = sum;
}
