Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

float4 search(Texture2D image, SamplerState state, float2 uv)
{
    for (int i = 0; i < 8; i++) {
        float4 color = image.SampleLevel(state, uv + i * 0.125, 0);
        if (color.a < 0.01)
            discard;
        if (color.r > 0.5)
            return color;
    }
    return 0;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target { return search(albedo, linear_sampler, uv) + search(detail, linear_sampler, uv); }
