Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

void choose(out Texture2D image, out SamplerState state)
{
    image = detail;
    state = linear_sampler;
}

void swap(inout Texture2D a, inout Texture2D b)
{
    Texture2D old = a;
    a = b;
    b = old;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D first, second = albedo;
    SamplerState state;
    choose(first, state);
    swap(first, second);
    return first.Sample(state, uv) - second.Sample(state, uv);
}
