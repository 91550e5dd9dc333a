Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);
SamplerState point_sampler : register(s3);
cbuffer Settings : register(b4) { int mode; };

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D image = albedo;
    SamplerState state = point_sampler;
    if (mode & 1)
        image = detail;
    if (mode & 2)
        state = linear_sampler;
    return image.Sample(state, uv);
}
