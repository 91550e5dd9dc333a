Texture2D cascades[4] : register(t0);
SamplerState linear_sampler : register(s4);
cbuffer Settings : register(b5) { int count; };

float4 fetch(Texture2D image, float2 uv) { return image.SampleLevel(linear_sampler, uv, 0); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    float4 sum = 0;
    for (int i = 0; i < (count & 3); i++) {
        Texture2D image = cascades[i];
        if (uv.x > 0.5)
            sum += fetch(image, uv);
    }
    return sum;
}
