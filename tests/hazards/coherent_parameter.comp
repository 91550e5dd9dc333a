// A parameter may be more coherent than its argument. Inlining would lose that, so the call stays.
// One that is only as coherent as its argument is inlined.
// EXPECT: OpDecorate (%\w+) Coherent$[\s\S]*\1 = OpFunctionParameter
// FORBID: OpFunctionCall[\s\S]*OpFunctionCall
// NEEDS: two storage images
#version 450
layout(local_size_x = 1) in;
layout(binding = 1) buffer Dst { uint dst[]; };
layout(binding = 2) writeonly uniform uimage2D plain;
layout(binding = 3) writeonly coherent uniform uimage2D shared_flags;

void publish(coherent writeonly uimage2D image) { imageStore(image, ivec2(0), uvec4(1u)); }
void publish_again(coherent writeonly uimage2D image) { imageStore(image, ivec2(1), uvec4(2u)); }

void main() {
    publish(plain);
    publish_again(shared_flags);
}
