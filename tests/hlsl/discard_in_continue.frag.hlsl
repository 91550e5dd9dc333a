Texture2D albedo : register(t0);
SamplerState linear_sampler : register(s1);

int stride(Texture2D image, float2 uv)
{
    clip(image.SampleLevel(linear_sampler, uv, 0).a - 0.01);
    return 2;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float4 sum = 0;
    for (int i = 0; i < (int(uv.x * 8) & 7); i += stride(albedo, uv))
        sum += i;
    return sum;
}
