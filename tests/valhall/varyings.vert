#version 460
// Varyings of each kind, some of which share a location, and constants at a variable index.
layout(location = 0) in vec4 at;
layout(location = 17) in ivec2 pick;
layout(binding = 0) uniform Block {
    mat4 view;
    vec4 tints[4];
};
layout(push_constant) uniform Push {
    vec4 offsets[4];
};
layout(location = 0) out vec3 tint;
layout(location = 0, component = 3) out float fade;
layout(location = 2, component = 1) noperspective out vec2 place;
layout(location = 5) flat out ivec3 ids;

const float steps[20] = float[](1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);

void main()
{
    gl_Position = view * at + offsets[pick.x & 3];
    gl_PointSize = 2.0 + float(pick.y & 7);
    tint = tints[pick.y & 3].rgb;
    fade = steps[pick.x & 15];
    place = at.xy;
    ids = ivec3(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex + gl_DrawID);
}
