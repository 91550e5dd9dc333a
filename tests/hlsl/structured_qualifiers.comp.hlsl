globallycoherent RWStructuredBuffer<uint> shared_words : register(u0);
RWStructuredBuffer<uint> words : register(u1);
StructuredBuffer<uint> table : register(t2);

uint first(StructuredBuffer<uint> values) { return values[0]; }
void bump(RWStructuredBuffer<uint> values, uint i) { InterlockedAdd(values[i], 1); values[i + 4] = i; }

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    bump(shared_words, id.x);
    bump(words, id.x);
    words[id.x + 8] = first(table);
}
