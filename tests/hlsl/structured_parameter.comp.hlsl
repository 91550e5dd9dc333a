struct Particle { float3 position; float mass; };
StructuredBuffer<Particle> before : register(t0);
RWStructuredBuffer<Particle> after : register(u1);

Particle read(StructuredBuffer<Particle> particles, uint i) { return particles[i]; }
void write(RWStructuredBuffer<Particle> particles, uint i, Particle p) { particles[i] = p; }

[numthreads(4, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    Particle p = read(before, id.x);
    p.position += read(before, id.x + 1).position * p.mass;
    write(after, id.x, p);
}
