Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Kernel { float weights[4]; Texture2D image; SamplerState state; };

float4 blur(Kernel kernel, float2 uv, int taps)
{
    float4 sum = 0;
    for (int i = 0; i < taps; i++)
        sum += kernel.weights[i & 3] * kernel.image.SampleLevel(kernel.state, uv + i * 0.1, 0);
    return sum;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Kernel kernel;
    kernel.image = albedo;
    kernel.state = linear_sampler;
    for (int i = 0; i < 4; i++)
        kernel.weights[i] = uv.x * i;
    kernel.weights[int(uv.y * 16) & 3] = 1;
    return blur(kernel, uv, int(uv.x * 8) & 7);
}
