// Nested loops, which count down, by floats and in steps.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    vec4 sum = vec4(0.0);
    float weight = 0.0;
    for (float y = -4.0; y <= 4.0; y += 0.5) {
        float row = 0.0;
        for (int x = 21; x > 0; x -= 3) {
            float w = exp(-y * y) * u.weights[x].x;
            if (w < u.limit)
                continue;
            row += w;
            sum += textureLod(scene, uv + vec2(x, y + 0.5), 0.0) * w;
        }
        weight += row;
        if (weight > 40.0)
            break;
    }
    for (int i = 9; i != 0; i--)
        sum = sum.yzwx * 0.5 + u.weights[i];
    color = sum + weight;
}
