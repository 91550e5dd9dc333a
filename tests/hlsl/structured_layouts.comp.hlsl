struct Bone { row_major float3x4 pose; float weights[3]; };

float4 apply(StructuredBuffer<Bone> bones, uint i) { return bones[i].pose[1] * bones[i].weights[2]; }
void put(RWStructuredBuffer<float4> to, uint i, float4 value) { to[i] = value; }

[[vk::binding(0)]] StructuredBuffer<Bone> skeleton;
[[vk::binding(1)]] globallycoherent RWStructuredBuffer<float4> seen;
[[vk::binding(2)]] RWStructuredBuffer<float4> results;

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    put(results, id.x, apply(skeleton, id.x));
    put(seen, id.x, apply(skeleton, id.x + 1));
}
