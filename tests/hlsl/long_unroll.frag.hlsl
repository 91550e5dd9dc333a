Texture2D scene : register(t0);
SamplerState point_sampler : register(s1);

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float4 sum = 0;
    [unroll] for (int i = 0; i < 81; i++)
        sum += scene.Sample(point_sampler, uv, int2(i % 9 - 4, i / 9 - 4));
    return sum / 81;
}
