ByteAddressBuffer source : register(t0);
RWByteAddressBuffer target : register(u1);
groupshared uint total;

uint2 read(ByteAddressBuffer bytes, uint at) { return bytes.Load2(at); }
void write(RWByteAddressBuffer bytes, uint at, uint2 value) { bytes.Store2(at, value); }
void clear(out uint value) { value = 0; }

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    clear(total);
    GroupMemoryBarrierWithGroupSync();
    write(target, 8 * id.x, read(source, 8 * id.x) + total);
}
