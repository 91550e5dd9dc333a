// Returns and discards from loops, in functions that are inlined.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

float march(vec3 from, vec3 way) {
    float t = 0.0;
    for (int i = 0; i < 32; i++) {
        float d = length(from + way * t) - 1.0;
        if (d < 0.01)
            return t;
        if (t > 20.0)
            return -2.0;
        t += d;
    }
    return -1.0;
}

vec4 search(float key) {
    if (key < -1.5)
        return vec4(0.5);
    for (int i = 0; i < 12; i++) {
        for (int j = 0; j < 12; j++) {
            if (u.weights[i + j].x > key)
                return u.weights[j] + float(i);
        }
    }
    return vec4(0.0);
}

bool is_hidden() {
    for (int i = 0; i < 24; i++) {
        if (u.weights[i].w > uv.x + 100.0)
            return true;
    }
    return false;
}

void main() {
    if (is_hidden())
        discard;
    vec4 sum = vec4(0.0);
    for (int k = 0; k < 9; k++) {
        sum += search(march(vec3(uv, -3.0), u.weights[k].xyz));
        if (sum.w > 50.0) {
            color = sum;
            return;
        }
    }
    color = sum * 0.5;
}
