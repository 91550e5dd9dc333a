#version 460
// Indexed matrices, uniform work for the preamble, and outputs that repeat inputs and each other.
layout(location = 0) in vec3 position;
layout(location = 1) in uvec4 joints;
layout(location = 2) in vec4 weights;
layout(location = 3) in vec2 uv;
layout(location = 0) out vec2 same_uv[2];
layout(location = 2) out vec4 mixed;
layout(location = 3) flat out ivec3 ids;
layout(location = 4) out vec4 height;
layout(binding = 0) uniform Scene { mat4 projection, view, bones[64]; };
layout(binding = 1) uniform sampler2D heights;
out float gl_ClipDistance[2];

void main()
{
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++)
        skin += weights[i] * bones[joints[i] & 63u];
    gl_Position = projection * view * skin * vec4(position, 1.0);
    gl_PointSize = 2.0;
    gl_ClipDistance = float[](position.x, -position.y);
    same_uv = vec2[](uv, uv);
    mixed = vec4(uv.y, uv.y, view[0].x, 0.5);
    ids = ivec3(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex + gl_DrawID);
    height = textureGrad(heights, uv, weights.xy, weights.zw);
}
