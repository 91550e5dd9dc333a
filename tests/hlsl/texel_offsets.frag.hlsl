Texture2D albedo : register(t0);
SamplerState linear_sampler : register(s1);

float4 tap(Texture2D image, float2 uv, int2 offset) { return image.Sample(linear_sampler, uv, offset); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float4 sum = 0;
    [unroll] for (int y = -1; y <= 1; y++) {
        [unroll] for (int x = -2; x <= 2; x++)
            sum += tap(albedo, uv, int2(x, y));
    }
    return sum / 15;
}
