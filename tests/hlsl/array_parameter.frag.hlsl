Texture2D cascades[4] : register(t0);
SamplerState linear_sampler : register(s4);
cbuffer Settings : register(b5) { int cascade; };

float4 fetch(Texture2D images[4], int index, float2 uv) { return images[index].Sample(linear_sampler, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target { return fetch(cascades, cascade & 3, uv) + fetch(cascades, 1, uv); }
