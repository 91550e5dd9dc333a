/* Finds the halves that the lanes of a value were widened from, each lane on its own. */
#include "lower/build.h"

/* The bits may be an integer's, so it is the bits that must come back. */
static lower_src narrow_constant(lower_builder *b, uint32_t word, bool may_round)
{
    arith_float_status status = {0};
    uint64_t half = arith_float_convert(&status, 16, 32, word);
    bool comes_back = arith_float_convert(&status, 32, 16, half) == word && !status.denormal;
    return may_round || comes_back ? lower_int(b, 16, (uint32_t)half) : LOWER_ABSENT;
}

lower_src lower_as_half(lower_builder *b, lower_src src, bool may_round)
{
    if (src.def->bits != 32)
        return LOWER_ABSENT;
    lower_src lanes[4];
    for (unsigned i = 0; i < src.lanes; i++) {
        lower_src lane = lower_lane(src, i);
        switch (lane.def->op) {
        case LOWER_F2F: lanes[i] = lower_inner(b, lane, 0); break;
        case LOWER_UNDEF: lanes[i] = lower_undef(b, 16); break;
        case LOWER_CONST:
            lanes[i] = narrow_constant(b, lower_const_lane(lane, 0), may_round);
            break;
        default: return LOWER_ABSENT;
        }
        if (!lanes[i].def)
            return LOWER_ABSENT;
    }
    return lower_gather(b, src.lanes, lanes);
}
