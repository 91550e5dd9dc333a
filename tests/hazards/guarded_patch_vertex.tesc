// A patch may have fewer vertices than gl_in declares, so the load stays under its guard.
// EXPECT: OpSelectionMerge (%\w+) (?:(?!\1 = OpLabel)[\s\S])*OpLoad %float
#version 450
layout(vertices = 1) out;
layout(location = 0) in float weight[];

void main() {
    float level = 1.0;
    if (gl_PatchVerticesIn > 3)
        level = weight[3];
    gl_TessLevelInner[0] = level;
}
