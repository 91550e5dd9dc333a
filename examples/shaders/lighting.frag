// Physically based lighting, written for clarity: small functions, structs and a fixed loop.
#version 450

const int LIGHTS = 4;
const float PI = 3.14159265;

struct Light {
    vec4 position; // w is the radius
    vec4 color;
};

struct Surface {
    vec3 albedo;
    vec3 normal;
    float roughness;
    float metalness;
};

layout(binding = 0) uniform Scene {
    Light lights[LIGHTS];
    vec3 eye;
    float exposure;
    vec2 roughness; // the least and the most
} scene;
layout(binding = 1) uniform sampler2D albedo_map;
layout(binding = 2) uniform sampler2D material_map;

layout(location = 0) in vec3 world_position;
layout(location = 1) in vec3 world_normal;
layout(location = 2) in vec2 uv;
layout(location = 0) out vec4 color;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float remap(float t, float low, float high) { return low + (high - low) * t; }

Surface read_surface()
{
    Surface s;
    s.albedo = texture(albedo_map, uv).rgb;
    s.normal = normalize(world_normal);
    s.roughness = remap(texture(material_map, uv).g, scene.roughness.x, scene.roughness.y);
    s.metalness = texture(material_map, uv).b;
    return s;
}

float distribution(float n_dot_h, float roughness)
{
    float a2 = square(square(roughness));
    return a2 / (PI * square(square(n_dot_h) * (a2 - 1.0) + 1.0));
}

vec3 fresnel(float v_dot_h, vec3 f0) { return f0 + (1.0 - f0) * pow(1.0 - v_dot_h, 5.0); }

vec3 shade(Surface s, Light light, vec3 view)
{
    vec3 to_light = light.position.xyz - world_position;
    float falloff = square(saturate(1.0 - length(to_light) / light.position.w));
    if (falloff == 0.0)
        return vec3(0.0);
    vec3 l = normalize(to_light), h = normalize(l + view);
    vec3 f = fresnel(saturate(dot(view, h)), mix(vec3(0.04), s.albedo, s.metalness));
    vec3 specular = f * distribution(saturate(dot(s.normal, h)), s.roughness) * 0.25;
    vec3 diffuse = (1.0 - f) * (1.0 - s.metalness) * s.albedo / PI;
    return (diffuse + specular) * light.color.rgb * falloff * saturate(dot(s.normal, l));
}

void main()
{
    Surface s = read_surface();
    vec3 view = normalize(scene.eye - world_position), sum = vec3(0.0);
    for (int i = 0; i < LIGHTS; i++)
        sum += shade(s, scene.lights[i], view);
    color = vec4(1.0 - exp(-sum * scene.exposure), 1.0);
}
