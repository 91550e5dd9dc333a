Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Layer {
    Texture2D image;
    SamplerState state;
    float4 fetch(float2 uv) { return image.Sample(state, uv); }
};

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Layer layer;
    layer.image = detail;
    layer.state = linear_sampler;
    return layer.fetch(uv) + layer.fetch(uv * 2);
}
