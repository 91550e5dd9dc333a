#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// A 64-bit integer takes two components, so three of them take two locations.
layout(location = 0) in i64vec3 given;
layout(location = 2, component = 2) in uint64_t last;
layout(location = 0) flat out i64vec3 three;
layout(location = 2, component = 2) flat out uint64_t one;

void main()
{
    gl_Position = vec4(0.0, 0.0, 0.0, 1.0);
    three = given.zxy - int64_t(last);
    one = last << 20;
}
