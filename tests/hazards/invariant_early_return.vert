// The test decides which position is the last to be stored, so its two products must stay two.
// EXPECT: OpFMul[\s\S]*OpFMul
#version 450
layout(location = 0) in vec4 p;
layout(location = 1) in vec4 q;
invariant gl_Position;

void main() {
    gl_Position = p;
    if (q.x * 0.3 * 0.7 > q.w)
        return;
    gl_Position = q;
}
