AppendStructuredBuffer<uint> visible : register(u0);
RWStructuredBuffer<uint> pool : register(u2);

void emit(AppendStructuredBuffer<uint> list, uint value) { list.Append(value); }
void take(RWStructuredBuffer<uint> items, uint value) { items[items.IncrementCounter() & 3] = value; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    emit(visible, id.x);
    take(pool, id.x);
}
