// A skinned mesh, with four bones a vertex and their indices packed into one word.
#version 450

layout(binding = 0) uniform Camera { mat4 view_projection; } camera;
layout(binding = 1) uniform Skeleton { mat4 bones[64]; } skeleton;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 texture_position;
layout(location = 3) in uint packed_bones;
layout(location = 4) in vec4 weights;
layout(location = 0) out vec3 world_position;
layout(location = 1) out vec3 world_normal;
layout(location = 2) out vec2 uv;

uint byte_of(uint word, int index) { return (word >> (8 * index)) & 0xffu; }

mat4 blend_bones()
{
    mat4 sum = mat4(0.0);
    for (int i = 0; i < 4; i++)
        sum += skeleton.bones[byte_of(packed_bones, i) % 64u] * weights[i];
    return sum;
}

void main()
{
    mat4 skin = blend_bones();
    vec4 world = skin * vec4(position, 1.0);
    world_position = world.xyz;
    world_normal = mat3(skin) * normal;
    uv = texture_position;
    gl_Position = camera.view_projection * world;
}
