// A buffer's range may end inside a vector, so the last lane is loaded only under its guard.
// FORBID: OpLoad %v4float
// EXPECT: OpSelectionMerge (%\w+) (?:(?!\1 = OpLabel)[\s\S])*OpLoad %float
#version 450
layout(binding = 0) uniform Tint { vec4 tint; };
layout(location = 0) flat in int has_alpha;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(tint.x);
    if (has_alpha > 0)
        color.w = tint.w;
}
