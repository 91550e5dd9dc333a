Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Layer { Texture2D image; SamplerState state; float scale; };

Layer make_layer(Texture2D image, float scale)
{
    Layer layer;
    layer.image = image;
    layer.state = linear_sampler;
    layer.scale = scale;
    if (scale < 0.25)
        return layer;
    layer.scale *= 2;
    return layer;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Layer a = make_layer(albedo, uv.x), b = make_layer(detail, uv.y);
    return a.image.Sample(a.state, uv * a.scale) + b.image.Sample(b.state, uv * b.scale);
}
