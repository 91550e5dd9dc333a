// Structs, globals, swaps and flags that a loop carries, and a test that the body repeats.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

struct Ray { vec3 at; float strength; bool is_done; };
float seed;

float next() {
    seed = fract(seed * 1.5 + 0.25);
    return seed;
}

void main() {
    seed = uv.x;
    Ray ray = Ray(vec3(uv, 0.0), 1.0, false);
    float a = 0.0, b = 1.0, last;
    bvec2 seen = bvec2(false);
    color = vec4(0.0);
    for (int i = 0; i < 10; i++) {
        float t = a;
        a = b;
        b = t;
        seen = bvec2(i < 10, seen.x);
        if (!ray.is_done) {
            ray.at += u.weights[i].xyz * next();
            ray.is_done = ray.at.x > u.limit;
        }
        last = a + float(i + 1);
        color.rgb += ray.at * b;
    }
    for (int i = 0; i < 30; i++) {
        last = last * 0.5 + 1.0;
        if (last > u.limit)
            break;
        a = last;
    }
    color.a = a + last + float(all(seen)) + ray.strength;
}
