#version 450
// Dual-source blending, after a loop that keeps many values alive and exchanges two of them.
layout(location = 0) in vec4 seed[6];
layout(push_constant) uniform Push { layout(row_major) mat4 turn[3]; int rounds; } push;
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 weight;
void main()
{
    vec4 a = seed[0], b = seed[1], c = seed[2], d = seed[3], e = seed[4], f = seed[5];
    for (int i = 0; i < (push.rounds & 3); i++) {
        vec4 old = a;
        a = b;
        b = old;
        c = push.turn[0] * d + e;
        if (any(lessThan(c, f)))
            continue;
        d = push.turn[1] * e - a;
        e = push.turn[2] * f + c;
    }
    colour = a + c * e;
    weight = clamp(b - d * f, 0.0, 1.0);
}
