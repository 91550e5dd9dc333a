// Breaks and continues, with values that are carried through each.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    vec4 sum = vec4(0.0);
    float total = 0.0, before = 0.0;
    int found = -1;
    for (int i = 0; i < 20; i++) {
        if (i >= u.count)
            break;
        vec4 w = u.weights[i];
        if (w.x < 0.0)
            continue;
        before = total;
        total += w.x;
        if (w.y > u.limit) {
            found = i;
            break;
        }
        if (w.z < 0.0) {
            sum -= w;
            continue;
        }
        sum += w * total;
        if (sum.x > 9.0)
            break;
    }
    color = sum + vec4(total, before, float(found), 0.0);
}
