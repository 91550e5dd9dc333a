RWTexture2D<uint> counts : register(u0);
RWBuffer<uint> totals : register(u1);

struct Tally { RWTexture2D<uint> image; uint step; };

void bump(Tally tally, uint2 at) { InterlockedAdd(tally.image[at], tally.step); }
void bump_total(RWBuffer<uint> buffer, uint at) { InterlockedMax(buffer[0], at); }

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Tally tally = {counts, 3};
    bump(tally, id.xy);
    bump_total(totals, id.x);
    RWTexture2D<uint> local = counts;
    InterlockedOr(local[id.xy + 4], 1);
}
