// The code beside this file loads a fourth word, from past the end of shared memory.
#version 450
layout(binding = 0) buffer B { uvec3 from, to; };
shared uvec3 words;

void main() {
    words = from;
    barrier();
    to = words;
}
