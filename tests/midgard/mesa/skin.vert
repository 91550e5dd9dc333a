#version 450
layout(location = 0) in vec4 position;
layout(location = 1) in ivec2 bones;
layout(binding = 0) uniform Pose { mat4 view; mat4 bone[4]; } pose;
layout(location = 0) out vec3 normal;
layout(location = 1) flat out ivec2 tag;
void main()
{
    vec4 posed = pose.bone[bones.x & 3] * position;
    normal = normalize(posed.xyz);
    tag = ~(bones | gl_VertexIndex) - 7;
    gl_Position = pose.view * posed;
    gl_PointSize = position.x;
}
