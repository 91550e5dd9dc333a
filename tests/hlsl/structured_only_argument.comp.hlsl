RWStructuredBuffer<uint> left : register(u0);
RWStructuredBuffer<uint> right : register(u1);

uint first(RWStructuredBuffer<uint> values) { return values[0]; }

[numthreads(1, 1, 1)]
void main()
{
    left[1] = first(left) + 2 * first(right);
}
