// A vertex shader carries a matrix around one loop, and its output around another.
#version 450
layout(binding = 0) uniform Block { mat4 bones[16]; vec4 lights[8]; } u;
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 weights;
layout(location = 0) out vec4 shade;

void main() {
    mat4 skin = u.bones[15];
    for (int i = 0; i < 4; i++)
        skin += u.bones[i] * weights[i];
    shade = vec4(0.0);
    for (int i = 0; i < 8; ++i)
        shade += max(dot(u.lights[i], position), 0.0) * u.lights[7 - i];
    gl_Position = skin * position;
}
