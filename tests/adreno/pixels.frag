#version 450
// Interpolation, derivatives, built-ins, half precision, and discards before and after a loop.
layout(location = 0) in vec3 smooth_value;
layout(location = 1) noperspective centroid in vec2 linear_value;
layout(location = 1, component = 2) noperspective centroid in float packed_value;
layout(location = 2) flat in uint trips;
layout(location = 3) in mediump vec4 tint;
layout(location = 0) out vec4 colour;
layout(location = 1) out mediump vec4 half_colour;
layout(binding = 0) uniform Block { mediump vec4 gain; float limit; };
layout(binding = 1) uniform mediump sampler2D picture;

void main()
{
    mediump vec4 texel = texture(picture, smooth_value.xy);
    half_colour = texel.x > gain.w ? gain * 0.3 : texel * gain + tint * inversesqrt(abs(tint.x) + 1.0);
    colour = vec4(dFdx(smooth_value.x) + dFdyFine(smooth_value.y), dFdxFine(packed_value),
                  interpolateAtOffset(smooth_value, vec2(0.25, 0.0)).z, gl_FragCoord.x + gl_FragCoord.w);
    colour.xy += (gl_FrontFacing ? linear_value : gl_PointCoord) + gl_SamplePosition + gl_SampleID;
    if (smooth_value.z > limit + 2.0 || (trips & 7u) == 0u)
        discard;
    for (uint i = trips & 7u; i != 1u; i--)
        colour *= 0.5;
    if (linear_value.x < -3.0)
        discard;
    gl_FragDepth = smooth_value.y;
}
