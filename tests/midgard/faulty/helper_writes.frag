// The code beside this file lets helper pixels count themselves.
#version 450
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) buffer Counts { uint pixels; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    atomicAdd(pixels, 1u);
    color = texture(map, uv);
}
