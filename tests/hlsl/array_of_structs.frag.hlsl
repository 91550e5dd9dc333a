Texture2D albedo : register(t0);
Texture2D detail : register(t1);
SamplerState linear_sampler : register(s2);

struct Layer { Texture2D image; float weight; };

float4 fetch(Layer layer, float2 uv)
{
    if (layer.weight < 0.125)
        return 0;
    return layer.weight * layer.image.SampleLevel(linear_sampler, uv, 0);
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Layer layers[2];
    layers[0].image = albedo;
    layers[1].image = detail;
    float4 sum = 0;
    [unroll] for (int i = 0; i < 2; i++)
        layers[i].weight = uv[i];
    [unroll] for (int j = 0; j < 2; j++) {
        if (sum.x > 0.75)
            continue;
        if (sum.y > 0.75)
            break;
        sum += fetch(layers[j], uv);
    }
    return sum;
}
