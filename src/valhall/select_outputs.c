/* Outputs: the stores of a vertex shader's two programs, and the end of a fragment shader. */
#include "valhall/select.h"

/* The components of a location, from all the outputs that share it. */
typedef struct location {
    valhall_operand lanes[4];
    unsigned type, mask;
} location;

static location gather(valhall_selector *s, uint32_t builtin, uint32_t number, unsigned blend_index)
{
    location found = {0};
    for (uint32_t i = 0; i < s->source->outputs.count; i++) {
        const lower_varying *output = &s->source->outputs.data[i];
        if (!s->outputs[i] || output->builtin != builtin || output->location != number ||
            output->blend_index != blend_index)
            continue;
        found.type = output->type;
        found.mask |= output->mask << output->component;
        for (unsigned lane = 0; lane < output->lanes; lane++) {
            if (s->needs.lanes[s->outputs[i]->index] >> lane & 1)
                found.lanes[output->component + lane] =
                    valhall_lane(s, s->outputs[i]->src[0], lane);
        }
    }
    return found;
}

static void add_port(valhall_selector *s, const location *l, uint32_t number, uint32_t place,
                     unsigned bits)
{
    valhall_port port = {LOWER_NONE, number, place, l->mask,
                         .format = valhall_format_of(l->type, bits)};
    UTIL_PUSH(s->p->core.arena, s->shader->manifest->outputs, port);
}

static valhall_operand record_address(valhall_selector *s, unsigned skipped)
{
    valhall_operand id = valhall_preload(s, VALHALL_OUTPUT_ID);
    id = skipped ? OP(s->p, IADD, id, IMM(skipped)) : id;
    valhall_inst message = {FIELD(TABLE, VALHALL_OUTPUT_TABLE), .op = VALHALL_LEA_BUF_IMM};
    return valhall_message(s->p, message, &id, 2)->dst;
}

static void store(valhall_program *p, valhall_operand address, unsigned access, uint32_t offset,
                  const valhall_operand *words, unsigned bytes)
{
    valhall_operand srcs[6] = {scalar_lane(address, 0), scalar_lane(address, 1)};
    memcpy(srcs + 2, words, (bytes + 3) / 4 * sizeof *words);
    valhall_inst message = {FIELD(ACCESS, access) | FIELD(OFFSET, offset), .op = VALHALL_STORE};
    valhall_transfer(p, message, srcs, bytes)->has_effect = true;
}

static bool is_one(valhall_operand x)
{
    return !x.kind || (x.kind == SCALAR_IMMEDIATE && x.value == REAL(1).value);
}

/* The tiler takes the place on the screen and 1 / w, which PanVK keeps within 32,768. */
static void store_position(valhall_selector *s)
{
    valhall_program *p = s->p;
    location position = gather(s, SPV_BuiltIn_Position, 0, 0);
    location size = gather(s, SPV_BuiltIn_PointSize, 0, 0);
    valhall_operand *lanes = position.lanes;
    bool divides = !is_one(lanes[3]);
    lanes[3] = divides ? OP(p, FMIN, OP(p, FMAX, OP(p, FRCP, lanes[3]), REAL(-32768)), REAL(32768))
                       : REAL(1);
    for (unsigned i = 0; i < 3 && position.mask; i++) {
        valhall_operand scale = WORD(s, VIEWPORT_SCALE, i);
        valhall_operand offset = WORD(s, VIEWPORT_OFFSET, i);
        lanes[i] = OP(p, FMA, divides ? FMUL(p, lanes[i], lanes[3]) : lanes[i], scale, offset);
    }
    if (position.mask)
        store(p, record_address(s, 0), VALHALL_ACCESS_POSITION, 0, lanes, 16);
    if (size.mask) {
        size.lanes[0] = valhall_narrow(p, OP(p, FMAX, size.lanes[0], REAL(1)), 0);
        store(p, record_address(s, VALHALL_EXTRA_OUTPUTS), VALHALL_ACCESS_POSITION, 0, size.lanes,
              2);
    }
}

/* Locations follow each other without gaps, so that one store serves several. Only the driver knows
 * which the next stage reads without perspective, and those are multiplied by w. */
static void store_varyings(valhall_selector *s)
{
    valhall_program *p = s->p;
    valhall_operand words[4 * VALHALL_LOCATIONS],
        w = gather(s, SPV_BuiltIn_Position, 0, 0).lanes[3];
    unsigned count = 0;
    for (unsigned number = 0; number < VALHALL_LOCATIONS; number++) {
        location l = gather(s, LOWER_NONE, number, 0);
        if (!l.mask)
            continue;
        valhall_operand factor = NOTHING;
        if (l.type == LOWER_TYPE_FLOAT && !is_one(w)) {
            valhall_operand mask = WORD(s, NO_PERSPECTIVE, 0);
            factor = ALU(p, MUX, VALHALL_32, FIELD(MUX_MODE, VALHALL_MUX_NEGATIVE), w, REAL(1),
                         SHIFT(p, LSHIFT_OR, mask, 31 - number, IMM(0)));
        }
        add_port(s, &l, number, 4 * count, 32);
        for (unsigned i = 0; l.mask >> i; i++) {
            valhall_operand x = valhall_widen(p, l.lanes[i], l.type);
            if (factor.kind && x.kind && !valhall_is_zero(x))
                x = is_one(x) ? factor : FMUL(p, x, factor);
            words[count++] = x;
        }
    }
    s->shader->manifest->varying_bytes = (4 * count + 15) / 16 * 16;
    valhall_operand address = record_address(s, 0);
    for (unsigned i = 0; i < count; i += 4)
        store(p, address, VALHALL_ACCESS_VARYING, 4 * i, words + i, 4 * UTIL_MIN(count - i, 4));
}

/* These come after all else, and in their order. */
static scalar_node *finish(valhall_program *p, scalar_node *node)
{
    node->writes =
        SCALAR_MEMORY_GLOBAL | SCALAR_MEMORY_PRIVATE | SCALAR_FIXED_REGISTERS | VALHALL_PRESENCE;
    return scalar_append(&p->core, node);
}

/* The coverage stays in r60: ATEST loses a mask elsewhere, and a blend shader looks there
 * (bi_ra.c). */
static valhall_operand test(valhall_program *p, valhall_inst message, const valhall_operand *srcs)
{
    scalar_node *node = valhall_node(p, message, srcs);
    if (message.op == VALHALL_ATEST)
        scalar_fix_source(&p->core, node, 0, VALHALL_COVERAGE);
    finish(p, node);
    scalar_value *coverage =
        scalar_value_of(&p->core, scalar_define(&p->core, node, 1, false).value);
    coverage->reg = VALHALL_COVERAGE;
    coverage->is_fixed = coverage->is_spill_temporary = true;
    return node->dst;
}

/* The colour goes in r0 to r3, and a second source in r4 to r7. */
static void blend(valhall_selector *s, unsigned target, valhall_operand coverage)
{
    valhall_program *p = s->p;
    location l = gather(s, LOWER_NONE, target, 0), second = gather(s, LOWER_NONE, target, 1);
    if (!l.mask && !second.mask)
        return;
    bool is_half = !second.mask;
    for (unsigned i = 0; i < 4; i++)
        is_half &= !l.lanes[i].kind || valhall_swizzle_of(l.lanes[i]);
    valhall_operand srcs[11] = {[2] = coverage};
    for (unsigned i = 0; i < 2; i++)
        srcs[i] = WORD(s, BLEND, 2 * target + i);
    uint8_t words = is_half ? 2 : second.mask ? 8 : 4;
    for (unsigned i = 0; i < words; i++)
        srcs[3 + i] = is_half ? valhall_pack_halves(p, l.lanes[2 * i], l.lanes[2 * i + 1])
                              : valhall_widen(p, (i < 4 ? l : second).lanes[i % 4], l.type);
    valhall_inst message = {FIELD(VECTOR, 3) |
                                FIELD(FORMAT, valhall_format_of(l.type, is_half ? 16 : 32)),
                            .op = VALHALL_BLEND, .staging_count = words};
    scalar_node *node = valhall_node(p, message, srcs);
    for (unsigned i = 0; i < words; i++)
        scalar_fix_source(&p->core, node, 3 + i, i);
    finish(p, node);
    add_port(s, &l, target, target, is_half ? 16 : 32);
    if (second.mask) {
        add_port(s, &second, target, target, 32);
        UTIL_LAST(s->shader->manifest->outputs).is_second_source = true;
    }
}

static void finish_fragment(valhall_selector *s)
{
    valhall_program *p = s->p;
    location color = gather(s, LOWER_NONE, 0, 0), mask = gather(s, SPV_BuiltIn_SampleMask, 0, 0);
    location depth = gather(s, SPV_BuiltIn_FragDepth, 0, 0);
    location stencil = gather(s, SPV_BuiltIn_FragStencilRefEXT, 0, 0);
    valhall_operand coverage = valhall_preload(s, VALHALL_COVERAGE), alpha = color.lanes[3];
    if (mask.mask)
        coverage = valhall_binary(p, LOWER_IAND, coverage, mask.lanes[0]);
    alpha = alpha.kind && color.type == LOWER_TYPE_FLOAT ? alpha : REAL(1);
    coverage = test(p, (valhall_inst){.op = VALHALL_ATEST},
                    (valhall_operand[]){coverage, alpha, SPECIAL(ATEST_DATUM, 0)});
    if ((depth.mask || stencil.mask) && !s->source->early_fragment_tests)
        coverage = test(p,
                        (valhall_inst){FIELD(DEPTH, depth.mask) | FIELD(STENCIL, stencil.mask),
                                       .op = VALHALL_ZS_EMIT},
                        (valhall_operand[]){depth.lanes[0], stencil.lanes[0], coverage});
    for (unsigned target = 0; target < VALHALL_TARGETS; target++)
        blend(s, target, coverage);
}

void valhall_select_outputs(valhall_selector *s, bool is_varying_program)
{
    if (s->source->stage == LOWER_FRAGMENT)
        finish_fragment(s);
    else if (s->source->stage == LOWER_VERTEX)
        (is_varying_program ? store_varyings : store_position)(s);
}
