Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Layer { Texture2D image; SamplerState state; };
struct Material { Layer base; float blend; Layer top; };

float4 fetch(Layer layer, float2 uv) { return layer.image.Sample(layer.state, uv); }
float4 shade(Material m, float2 uv) { return lerp(fetch(m.base, uv), fetch(m.top, uv), m.blend); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Material material = {{albedo, linear_sampler}, uv.x, {detail, linear_sampler}};
    return shade(material, uv);
}
