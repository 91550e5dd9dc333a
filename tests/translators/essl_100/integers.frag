// Selects of integers do not become min and max.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

void main() {
    int least = u.count < u.other ? u.count : u.other;
    int most = u.count;
    if (most < 3)
        most = 3;
    bvec2 low = lessThan(uv, vec2(0.5)), high = greaterThan(uv, vec2(u.limit));
    color = vec4(float(least), float(most), 0.0, float(u.other / 4));
    color.xy += vec2(bvec2(low.x && high.x, low.y && high.y));
}
