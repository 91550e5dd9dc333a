// A function that is inlined at one call and kept for another must still have
// DebugFunctionDefinition in its first block.
// GLSLANG: -gV
// EXPECT: OpFunctionCall
#version 460
layout(location = 0) in float x;
layout(location = 0) out vec4 color;
float a, b, c, d;

void step_all()
{
    while (a < x) {
        a += b + c;
        b += a * d;
        if (a > c)
            return;
        c += a + b;
        d += a;
    }
    if (a > 9.0)
        discard;
}

void main()
{
    a = b = c = d = x;
    step_all();
    for (int i = 0; i < int(x); step_all())
        i++;
    color = vec4(a, b, c, d);
}
