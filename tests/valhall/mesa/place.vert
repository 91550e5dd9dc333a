#version 450
layout(binding = 0) uniform Scene { mat4 view; vec4 tints[4]; };
layout(location = 0) in vec4 point;
layout(location = 2) in uint kind;
layout(location = 0) out vec3 tint;
layout(location = 1) flat out int instance;

void main()
{
    gl_Position = view * point;
    gl_PointSize = point.x * 4.0;
    tint = tints[kind % 4u].xyz + point.xyz;
    instance = gl_InstanceIndex + gl_VertexIndex;
}
