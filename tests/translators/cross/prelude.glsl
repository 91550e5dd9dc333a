layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Source { uint source[64]; };
layout(binding = 1) buffer Result { uint result[64]; };

// Too large to be inlined at several calls.
uint scramble(uint x) {
    x ^= x >> 7; x *= 77u; x ^= x >> 9; x *= 1237u; x ^= x >> 3;
    x *= 991u; x ^= x << 5; x += 17u; x ^= x >> 11;
    return x * 5u;
}

#define ID gl_LocalInvocationIndex
#define OWN(n) result[ID * 16u + (n)]
#define TRIPS ((source[ID] & 3u) + 2u)
