// The code beside this file wraps a column past 65,535 into the image.
#version 450
layout(binding = 0, r32ui) uniform uimage2D image;
layout(binding = 1) buffer B { uint n; };

void main() {
    imageStore(image, ivec2(65536 + int(n & 7u), 1), uvec4(n + 1u));
}
