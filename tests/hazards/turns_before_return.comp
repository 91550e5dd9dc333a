// As turns_before_break, but the work is ahead of a return from a function that is inlined.
// EXPECT: OpLoopMerge (%\w+) (?:(?!\1 = OpLabel)[\s\S])*OpStore
#version 450
#extension GL_EXT_maximal_reconvergence : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Src { uvec4 src[]; };
layout(binding = 1) volatile buffer Dst { uint total; uint found[]; };

uint take_turn(uint id) {
    for (uint turn = 0u; ; turn++) {
        if (turn != id)
            continue;
        uint before = total;
        total = before * 31u + src[id].x + 1u;
        return before;
    }
}

void main() [[maximally_reconverges]] {
    found[gl_LocalInvocationIndex] = take_turn(gl_LocalInvocationIndex);
}
