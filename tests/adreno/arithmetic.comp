#version 450
// Every kind of integer and float instruction, with constants on either side.
layout(local_size_x = 8) in;
layout(binding = 0) readonly buffer In { uvec4 words[8]; vec4 floats[8]; };
layout(binding = 1) writeonly buffer Out { uint u[8][24]; float f[8][16]; };
layout(push_constant) uniform Push { uint scale; float bias; uint table[4]; };

void main()
{
    uint i = gl_LocalInvocationIndex;
    uvec4 w = words[i];
    ivec4 s = ivec4(w);
    u[i][0] = w.x * w.y;
    u[i][1] = w.x * 70000u + w.y * 77u;
    u[i][2] = (w.x & 255u) * (w.y & 1023u) + w.z;
    u[i][3] = (w.x >> 7) & 63u;
    u[i][4] = (w.x << 5) | w.y;
    u[i][5] = (w.x & w.y) | w.z;
    u[i][6] = ((w.x & 4095u) << 4) + w.y;
    u[i][7] = uint(abs(s.x)) ^ ~w.y;
    u[i][8] = uint(min(s.x, s.y) - max(s.z, -600));
    u[i][9] = min(w.x, scale) + max(1000000u, w.w);
    u[i][10] = uint(bitCount(w.x) + findMSB(w.y) * 64 + findLSB(w.z) * 4096);
    u[i][11] = bitfieldReverse(w.x);
    u[i][12] = w.x / (w.y | 1u);
    u[i][13] = uint(s.x >> (s.y & 31));
    u[i][14] = w.x == 0u ? scale : 5000u;
    u[i][15] = uint(s.x < s.y) + uint(!(w.z >= w.w && w.x != 3u));
    u[i][16] = table[w.x & 3u] + scale * scale;
    u[i][17] = 600u - w.x;

    vec4 v = floats[i];
    f[i][0] = v.x * v.y - v.z;
    f[i][1] = -(v.x * 3.7) + 1.3;
    f[i][2] = abs(v.x) * v.y + v.z;
    f[i][3] = clamp(v.x + bias, 0.0, 1.0);
    f[i][4] = clamp(v.w, 0.0, 1.0) * -2.0;
    f[i][5] = floor(v.x) + ceil(v.y) + trunc(v.z) + roundEven(v.w) + sign(v.x);
    f[i][6] = inversesqrt(abs(v.x) + 1.0) + sqrt(abs(v.y)) + 1.0 / (abs(v.z) + 0.5);
    f[i][7] = sin(v.x) + cos(v.y) + exp2(min(v.z, 4.0)) + log2(abs(v.w) + 1.0);
    f[i][8] = v.x < v.y ? -v.z : abs(bias);
    f[i][9] = float(v.x >= 0.25) + float(s.x) + float(w.y);
    f[i][10] = sqrt(abs(bias)) * v.x + bias * bias;
}
