#version 460
layout(local_size_x = 1) in;
layout(binding = 0) uniform Constants { int n; uint u; float f; vec4 v; vec4 w; vec4 table[8]; } c;
layout(binding = 1) buffer Output { int i[16]; float f[16]; vec4 v[4]; } o;
