Texture2D day : register(t0);
Texture2D night : register(t1);
SamplerState linear_sampler : register(s2);
cbuffer Settings : register(b3) { bool is_dark; };

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D sky = is_dark ? night : day;
    return sky.Sample(linear_sampler, uv);
}
