Buffer<float4> source : register(t0);
RWBuffer<float4> target : register(u1);

struct Streams { Buffer<float4> from; RWBuffer<float4> to; };

void scale(Streams streams, uint i) { streams.to[i] = 2 * streams.from[i]; }
float4 peek(Buffer<float4> buffer, uint i) { return buffer.Load(i); }

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Streams streams;
    streams.from = source;
    streams.to = target;
    scale(streams, id.x);
    RWBuffer<float4> local = target;
    local[id.x + 4] = peek(source, id.x + 1);
}
