// Only one of two equal loops is small enough to unroll. Its constants must not then be rounded
// step by step, where the GPU may fuse the other's. Outside the invariant outputs they still fold.
// FORBID: OpConstant %float 0\.(?:2|4|5|6)
// EXPECT: OpConstant %float 21$
#version 450
layout(location = 0) in vec4 p;
layout(location = 0) invariant out float depth;
layout(location = 1) out float loose;

void main() {
    float sum = p.x, three = 3.0;
    for (int i = 1; i < 2; i++)
        sum *= float(i) * 0.1 + 0.3;
    depth = sum;
    loose = three * 7.0;
    gl_Position = p;
}
