Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Layer { Texture2D image; SamplerState state; };
static Texture2D current;
static Layer layer;

void prepare()
{
    current = detail;
    layer.image = albedo;
    layer.state = linear_sampler;
}

float4 fetch(float2 uv) { return current.Sample(layer.state, uv) + layer.image.Sample(layer.state, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    prepare();
    return fetch(uv) + fetch(uv.yx);
}
