#version 450
// Divergent loops and branches, with phis that swap, rotate and outlive their loops.
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer In { uvec4 seeds[16]; };
layout(binding = 1) writeonly buffer Out { uvec4 results[16][3]; };

// Leaves the flag of its early return undefined on one path.
bool within(uvec4 v, uint bound)
{
    for (uint i = 0u; i < (v.w & 3u); i++) {
        for (uint j = 0u; j < (v.z & 3u); j++) {
            if (((v.x >> i) & 7u) + ((v.y >> j) & 7u) > bound)
                return false;
        }
    }
    return true;
}

void main()
{
    uint id = gl_LocalInvocationIndex;
    uvec4 v = seeds[id];
    uint a = v.x, b = v.y, c = v.z, previous = 0u, sum = 0u;
    for (uint i = 0u; i < (v.w & 7u); i++) {
        uint t = a;
        a = b;
        b = c;
        c = t;
        previous = sum;
        sum += a;
        if ((sum & 3u) == 1u)
            continue;
        if (b > c && (a & 1u) == 0u)
            break;
        switch (a & 3u) {
        case 0u: sum ^= b * c;
        case 1u: sum += a / (b | 1u); break;
        default: sum -= 9u;
        }
    }
    results[id][0] = uvec4(a, b, c, previous);

    uint local[24];
    for (uint i = 0u; i < 24u; i++)
        local[i] = i * v.x;
    do {
        local[sum % 24u] += v.y;
        sum >>= 3;
    } while (sum != 0u);
    results[id][1] = uvec4(local[v.z % 24u], local[3], uint(within(v, 9u)), 1u);
    if (v.x > v.y)
        return;
    results[id][2] = v.wzyx;
}
