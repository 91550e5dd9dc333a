layout(binding = 0) uniform sampler2D scene;
layout(binding = 1) uniform Block {
    vec4 weights[24];
    mat4 turn;
    int count, other;
    float limit;
} u;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
