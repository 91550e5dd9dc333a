// An ubershader for post-processing. Specialization constants choose its features.
#version 450

layout(constant_id = 0) const int BLUR_RADIUS = 0;
layout(constant_id = 1) const bool VIGNETTE = false;
layout(constant_id = 2) const int TONE_MAP = 0; // none, Reinhard or exponential
layout(constant_id = 3) const float SATURATION = 1.0;

layout(binding = 0) uniform sampler2D frame;
layout(push_constant) uniform Settings { vec2 texel; float exposure; } settings;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

vec3 blurred()
{
    vec3 sum = vec3(0.0);
    for (int i = -BLUR_RADIUS; i <= BLUR_RADIUS; i++)
        sum += texture(frame, uv + settings.texel * float(i)).rgb;
    return sum / float(2 * BLUR_RADIUS + 1);
}

vec3 tone_mapped(vec3 light)
{
    switch (TONE_MAP) {
    case 1: return light / (light + 1.0);
    case 2: return 1.0 - exp(-light);
    default: return light;
    }
}

void main()
{
    vec3 light = blurred() * settings.exposure;
    if (SATURATION != 1.0)
        light = mix(vec3(dot(light, vec3(0.2126, 0.7152, 0.0722))), light, SATURATION);
    if (VIGNETTE)
        light *= smoothstep(0.0, 0.6, 1.0 - distance(uv, vec2(0.5)));
    color = vec4(tone_mapped(light), 1.0);
}
