Texture2D<float> heights : register(t0);
SamplerState linear_sampler : register(s1);
cbuffer Camera : register(b2) { float4x4 view; };

struct Terrain { Texture2D<float> map; SamplerState state; float scale; };

float height(Terrain terrain, float2 at)
{
    uint width, rows;
    terrain.map.GetDimensions(width, rows);
    return terrain.scale * terrain.map.SampleLevel(terrain.state, at / width, 0);
}

float4 main(float3 position : POSITION) : SV_Position
{
    Terrain terrain = {heights, linear_sampler, 4};
    return mul(view, float4(position.x, height(terrain, position.xz), position.z, 1));
}
