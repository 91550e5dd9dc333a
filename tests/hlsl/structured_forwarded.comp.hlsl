RWStructuredBuffer<float> left : register(u0);
RWStructuredBuffer<float> right : register(u1);
StructuredBuffer<float> weights : register(t2);

uint length_of(StructuredBuffer<float> values)
{
    uint count, stride;
    values.GetDimensions(count, stride);
    return count;
}

float weight(StructuredBuffer<float> values, uint i) { return values[i % length_of(values)]; }
void add(RWStructuredBuffer<float> values, uint i, float amount) { values[i] += amount; }

void add_both(RWStructuredBuffer<float> a, RWStructuredBuffer<float> b, uint i)
{
    add(a, i, weight(weights, i));
    add(b, i, a[i]);
}

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    add_both(left, right, id.x);
    add_both(right, left, id.x);
}
