// An unsharp mask, in HLSL.
[[vk::binding(0)]] cbuffer Settings {
    float2 texel;
    float strength;
};
[[vk::binding(1)]] Texture2D frame;
[[vk::binding(2)]] SamplerState bilinear;

float3 tap(float2 uv, float x, float y)
{
    return frame.Sample(bilinear, uv + texel * float2(x, y)).rgb;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float3 around = tap(uv, -1, 0) + tap(uv, 1, 0) + tap(uv, 0, -1) + tap(uv, 0, 1);
    float3 detail = tap(uv, 0, 0) - around / 4;
    return float4(saturate(tap(uv, 0, 0) + detail * strength), 1);
}
