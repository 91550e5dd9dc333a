struct Input { float2 uv : TEXCOORD0; float4 color : COLOR0; };

float4 main(Input input) : SV_Target
{
    return EvaluateAttributeSnapped(input.color, int2(1, 2)) + EvaluateAttributeSnapped(input.uv, int2(0, 1)).xyxy;
}
