Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

float4 fetch(Texture2D image, SamplerState state, float2 uv) { return image.Sample(state, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    return fetch(albedo, linear_sampler, uv) * fetch(detail, linear_sampler, uv * 4);
}
