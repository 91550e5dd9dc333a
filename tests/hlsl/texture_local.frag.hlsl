Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D image = albedo;
    SamplerState state = linear_sampler;
    float4 color = image.Sample(state, uv);
    image = detail;
    return color + image.Sample(state, uv.yx);
}
