// An array that is passed whole is not made a constructor.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

float blend(const float w[3], float t) {
    float a = w[0] * sin(t) + w[1] * cos(t), b = w[2] * exp(a) + log(abs(t) + 2.0);
    return fract(a * b) + sqrt(abs(a - b)) * tan(b) + floor(a * 7.0) * ceil(b * 3.0);
}

void main() {
    float fixed_weights[3], weights[3];
    fixed_weights[0] = 0.25; fixed_weights[1] = 0.5; fixed_weights[2] = 0.75;
    weights[0] = uv.x; weights[1] = uv.y; weights[2] = u.limit;
    color.x = blend(fixed_weights, uv.x);
    color.y = blend(weights, uv.y);
    weights[1] = 2.0;
    color.z = blend(weights, u.limit);
    color.w = blend(fixed_weights, u.limit);
}
