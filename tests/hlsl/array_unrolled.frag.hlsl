Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D images[3];
    images[0] = albedo;
    images[1] = detail;
    images[2] = albedo;
    float4 sum = 0;
    [unroll] for (int i = 0; i < 3; i++)
        sum += images[i].Sample(linear_sampler, uv * (i + 1));
    return sum;
}
