// The float operations and GLSL.std.450. Drivers approximate these.
// TOLERANCE: 0.002
#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) buffer Dst { float dst[][192]; };

uint count = 0u;
void put(float x) { dst[gl_LocalInvocationIndex][count++] = x; }
void put(vec3 v) { put(v.x); put(v.y); put(v.z); }
void put(vec4 v) { put(v.xyz); put(v.w); }
void put(vec2 v) { put(v.x); put(v.y); }

void main() {
    uvec4 bits = src[gl_LocalInvocationIndex];
    vec4 v = vec4(bits % 1009u) / 256.0 - 1.9703;
    float x = v.x, y = v.y, positive = abs(x) + 0.25, unit = x * 0.45;
    put(vec4(x + y, x - y, x * y, x / positive)); put(mod(x * 5.0, y < 0.0 ? -0.77 : 0.77));
    put(vec4(floor(x), ceil(x), trunc(x), roundEven(x))); put(vec3(round(x), fract(x), sign(x)));
    put(vec4(sin(x), cos(x), tan(unit), atan(x))); put(vec3(asin(unit), acos(unit), atan(y, x)));
    put(vec3(sinh(x), cosh(x), tanh(x))); put(vec3(asinh(x), acosh(positive + 1.0), atanh(unit)));
    put(vec4(exp(x), exp2(x), log(positive), log2(positive))); put(vec2(radians(x), degrees(x)));
    put(vec3(pow(positive, y), sqrt(positive), inversesqrt(positive)));
    put(vec4(min(x, y), max(x, y), clamp(x, -0.5, 1.0), mix(x, y, v.z)));
    put(vec4(step(x, y), smoothstep(-1.0, positive, y), fma(x, y, v.z), ldexp(x, int(y * 3.0))));
    float whole;
    int exponent;
    put(modf(x, whole)); put(whole); put(frexp(x, exponent)); put(float(exponent));
    put(vec3(float(int(x * 9.0)), float(uint(positive * 9.0)), float(double(x) / double(positive))));
    put(float(float16_t(x) * float16_t(y)));

    vec3 a = v.xyz, b = v.wxy + vec3(0.0, 0.3, 0.0), normal = normalize(b);
    put(vec3(dot(a, b), length(a), distance(a, b))); put(cross(a, b)); put(normal);
    put(reflect(a, normal)); put(refract(normalize(a), normal, 0.8)); put(faceforward(a, b, v.zwx));
    mat4 m = mat4(v, v.yzwx * 0.5, v.wzyx * 0.7, v.zxwy * 0.3) + mat4(9.0);
    mat2x3 tall = mat2x3(a, b);
    put(m * v); put(v * m); put((m * transpose(m))[2]); put(tall * v.zw); put(a * tall);
    put((tall * outerProduct(v.xy, v))[3]); put(inverse(m)[1]); put(inverse(mat3(m))[2]);
    put(inverse(mat2(m))[0]); put(vec3(determinant(m), determinant(mat3(m)), determinant(mat2(m))));

    put(unpackUnorm4x8(bits.x)); put(unpackSnorm4x8(bits.x)); put(unpackUnorm2x16(bits.x));
    put(unpackSnorm2x16(bits.x)); put(unpackHalf2x16(bits.x & 0xbfffbfffu));
    put(unpackUnorm4x8(packUnorm4x8(v))); put(unpackSnorm4x8(packSnorm4x8(v)));
    put(unpackUnorm2x16(packUnorm2x16(v.xy))); put(unpackSnorm2x16(packSnorm2x16(v.xy)));
    put(unpackHalf2x16(packHalf2x16(v.xy)));
}
