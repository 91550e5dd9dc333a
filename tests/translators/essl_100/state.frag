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
    int done = 0, stop = 0, is_hit = 0;
    for (int i = 0; i < 20; i++) {
        done = i + 1;
        if (is_hit == 0)
            a += u.weights[i].x;
        is_hit = a > u.limit ? 1 : 0;
        color.b += float(is_hit * i);
    }
    for (int i = 0; i < 20; i++) {
        stop = i + 1;
        if (u.weights[i].y < 0.0)
            continue;
        if (u.weights[i].z > a)
            break;
        a += 0.25;
    }
    color.g += float(done + stop * 32 + is_hit * u.count);
    color.a = a + last + float(all(seen)) + ray.strength;
}
