// How many uses a product has decides whether it is narrowed to one lane, or leaves its loop. Either
// changes what a GPU may fuse it with, so neither happens on the way to an invariant output.
// FORBID: OpFMul %float (%\w+) (%\w+)\n(?:.*\n)*.*OpLoopMerge
// EXPECT: OpFMul %v4float
#version 450
layout(location = 0) in vec4 p;
layout(location = 1) in vec4 q;
layout(location = 2) in int count;
layout(location = 0) invariant out float depth;
layout(location = 1) invariant out float sum;

void main() {
    depth = (vec4(p.x, p.y, 1.0, 2.0) * vec4(3.0, 4.0, 5.0, 6.0)).y + q.x;
    float a = sin(q.y), b = cos(q.z), total = 0.0;
    for (int i = 0; i < count; i++)
        total += a * b;
    sum = total;
    gl_Position = p;
}
