struct Layer { Texture2D image; SamplerState state; };
Layer base;

float4 fetch(Layer layer, float2 uv) { return layer.image.Sample(layer.state, uv); }

float4 main(float2 uv : TEXCOORD0) : SV_Target { return fetch(base, uv); }
