// An index folds to -1 behind a guard that does not fold. As a constant it would be invalid.
// FORBID: OpAccessChain .* %int_n1$
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) buffer Dst { uint dst[]; };

void put(int at, bool is_wanted)
{
    if (is_wanted)
        dst[at] = src[1];
}

void main()
{
    put(-1, src[0] * src[0] == 2u);
    dst[0] = src[2];
}
