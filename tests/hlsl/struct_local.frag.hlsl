Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Material { Texture2D image; SamplerState state; float4 tint; };

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Material material;
    material.image = albedo;
    material.state = linear_sampler;
    material.tint = float4(uv, 0.5, 1);
    Material copy = material;
    copy.image = detail;
    return material.image.Sample(copy.state, uv) * copy.tint + copy.image.Sample(copy.state, uv);
}
