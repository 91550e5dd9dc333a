Texture2D<float> depths : register(t0);
TextureCube sky : register(t1);
SamplerComparisonState compare : register(s2);
SamplerState linear_sampler : register(s3);

struct Shadow { Texture2D<float> map; SamplerComparisonState state; };

float lit(Shadow shadow, float2 uv) { return shadow.map.SampleCmpLevelZero(shadow.state, uv, 0.5); }
float4 ambient(TextureCube cube, float3 direction) { return cube.Sample(linear_sampler, direction); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Shadow shadow = {depths, compare};
    return lit(shadow, uv) * ambient(sky, float3(uv, 1));
}
