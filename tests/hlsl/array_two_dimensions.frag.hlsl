Texture2D tiles[2][3] : register(t0);
SamplerState linear_sampler : register(s8);
cbuffer Settings : register(b9) { int row; };

float4 fetch(Texture2D images[3], float2 uv) { return images[2].Sample(linear_sampler, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D corner = tiles[1][0];
    return corner.Sample(linear_sampler, uv) + fetch(tiles[row & 1], uv);
}
