Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

float4 fetch(int which, float2 uv)
{
    Texture2D image;
    switch (which) {
    case 0: image = albedo; break;
    default: image = detail; break;
    }
    return image.Sample(linear_sampler, uv);
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    bool is_close = true;
    Texture2D image = albedo;
    if (is_close)
        image = detail;
    return image.Sample(linear_sampler, uv) + fetch(0, uv) * fetch(1, uv.yx);
}
