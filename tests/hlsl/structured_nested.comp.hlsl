struct Light { float4 color; float3x3 basis; bool is_on; float falloff[2]; };
struct Scene { Light light; uint kind; };

cbuffer Fallback : register(b3) { Scene fallback; };
StructuredBuffer<Scene> scenes : register(t0);
RWStructuredBuffer<Scene> copies : register(u1);
ConsumeStructuredBuffer<Scene> pending : register(u2);

Scene read(const StructuredBuffer<Scene> from, uint i) { return from[i]; }
Scene next(ConsumeStructuredBuffer<Scene> from, uint kind)
{
    Scene scene = from.Consume();
    scene.kind = kind;
    return scene;
}

void write(inout RWStructuredBuffer<Scene> to, uint i, Scene scene) { to[i] = scene; }
void write_coherent(globallycoherent RWStructuredBuffer<Scene> to, uint i) { to[i].kind = i; }

[numthreads(1, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    write(copies, 0, read(scenes, id.x));
    write(copies, 1, fallback);
    write(copies, 2, next(pending, 7));
    write_coherent(copies, 3);
}
