Texture2D ping : register(t0);
Texture2D pong : register(t1);
SamplerState linear_sampler : register(s2);
cbuffer Settings : register(b3) { int passes; };

void swap(inout Texture2D a, inout Texture2D b)
{
    Texture2D first = a;
    a = b;
    b = first;
}

float4 main(float2 uv : TEXCOORD0) : SV_Target
{
    Texture2D front = ping, back = pong;
    float4 sum = 0;
    for (int i = 0; i < (passes & 7); i++) {
        sum += i * front.SampleLevel(linear_sampler, uv, 0);
        swap(front, back);
    }
    return sum;
}
