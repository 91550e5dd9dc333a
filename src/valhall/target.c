/* What the passes of scalar/ need to know of Valhall. */
#include "valhall/machine.h"

static unsigned waves(const scalar_shader *core, unsigned quads)
{
    (void)core;
    return quads <= 8 ? 2 : 1;
}

/* Mesa knows no latencies. These guesses only say what is worth starting early. */
static scalar_timing timing(const scalar_shader *core, const scalar_node *node)
{
    (void)core;
    static const uint8_t latencies[VALHALL_UNIT_OTHER + 1] = {
        [VALHALL_UNIT_LS] = 16, [VALHALL_UNIT_V] = 8, [VALHALL_UNIT_T] = 32};
    unsigned unit = valhall_opcodes[valhall_inst_of(node)->op].unit;
    uint8_t latency = scalar_num_results(node) ? latencies[unit] : 0;
    return (scalar_timing){.latency = latency,
                           .queue = !latency                 ? 0
                                    : unit == VALHALL_UNIT_V ? SCALAR_QUICK_QUEUE
                                                             : SCALAR_SLOW_QUEUE,
                           .takes_slot = true};
}

/* A blend shader may use r0 to r15, and returns through r48 (bi_ra.c). */
static uint64_t clobbers(const scalar_node *node)
{
    return valhall_inst_of(node)->op == VALHALL_BLEND ? 0xffff | UINT64_C(1) << 48 : 0;
}

static void group_operands(scalar_shader *core, scalar_node *node)
{
    const valhall_inst *inst = valhall_inst_of(node);
    valhall_operand *lanes = node->srcs;
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        scalar_group_sources(core, lanes, valhall_operands_of(inst, i));
        lanes += valhall_operands_of(inst, i);
    }
    if (inst->op == VALHALL_ATOM_RETURN)
        scalar_group_in_place(core, node, lanes, inst->staging_count, 0);
    else if (inst->op != VALHALL_BLEND)
        scalar_group_sources(core, lanes, inst->staging_count);
}

static scalar_node *transfer(scalar_shader *core, valhall_operand base, uint32_t offset,
                             valhall_operand data)
{
    valhall_program *p = (valhall_program *)core;
    valhall_operand srcs[3] = {SPECIAL(THREAD_STORAGE, 0), SPECIAL(THREAD_STORAGE, 1)};
    /* Thread storage never crosses a multiple of 4 GiB (bifrost_compile.c). */
    for (unsigned i = 0; i < 2 && scalar_def_of(core, base)->srcs[0].value; i++) {
        if (p->far_base != base.value)
            p->far_address[i] = i ? valhall_copy(core, srcs[i], false) : OP(p, IADD, srcs[i], base);
        srcs[i] = p->far_address[i];
        scalar_value_of(core, srcs[i].value)->is_spill_temporary = true;
    }
    p->far_base = base.value;
    bool stores = data.kind != SCALAR_NONE;
    valhall_inst inst = {FIELD(ACCESS, VALHALL_ACCESS_FORCE) | FIELD(OFFSET, offset),
                         .op = stores ? VALHALL_STORE : VALHALL_LOAD, .staging_count = stores};
    valhall_set_bytes(&inst, 4);
    srcs[2] = valhall_bare(data);
    return scalar_append(core, valhall_node(p, inst, srcs));
}

static bool place(scalar_shader *core, scalar_node *node)
{
    valhall_inst *inst = valhall_inst_of(node);
    const valhall_operand *lanes = node->srcs;
    if (node->is_copy && lanes[0].kind == SCALAR_IMMEDIATE) {
        *inst = (valhall_inst){FIELD(CONSTANT, lanes[0].value), .op = VALHALL_IADD_IMM};
        node->srcs[0] = valhall_constant(VALHALL_IMMEDIATE, 0);
    }
    for (unsigned i = 0; i < valhall_opcodes[inst->op].num_sources; i++) {
        valhall_operand x = scalar_registers_of(core, lanes, valhall_operands_of(inst, i));
        inst->src[i] =
            (valhall_src){valhall_swizzle_of(x), (uint8_t)(x.value >> 8), (uint8_t)x.value,
                          x.flags & VALHALL_NEG, x.flags & VALHALL_ABS,   false};
        lanes += valhall_operands_of(inst, i);
    }
    if (inst->staging_count)
        inst->staging = (uint8_t)scalar_registers_of(core, lanes, inst->staging_count).value;
    inst->dst = (uint8_t)node->dst.value;
    inst->dst_count = valhall_is_message(inst->op) ? node->dst.count : 0;
    return inst->op != VALHALL_NOP; /* an input, or a fence */
}

static void move(scalar_shader *core, valhall_operand to, valhall_operand from, bool swaps)
{
    for (unsigned step = 0; step < (swaps ? 3 : 1); step++) {
        valhall_inst *inst = valhall_inst_of(scalar_append(core, scalar_new_node(core, 0, NULL)));
        inst->op = swaps ? VALHALL_LSHIFT_XOR : VALHALL_MOV;
        inst->dst = (uint8_t)(step == 1 ? from : to).value;
        inst->src[0].index = (uint8_t)from.value;
        inst->src[1] = (valhall_src){VALHALL_B0, .kind = VALHALL_IMMEDIATE};
        inst->src[2].index = (uint8_t)to.value;
    }
}

static void print_operand(valhall_operand x, util_text *text)
{
    static const char *const constants[] = {"word", "u", "table", "special"};
    if (x.kind == SCALAR_CONSTANT)
        util_text_printf(text, " %s%u", constants[x.value >> 8], x.value & 0xff);
    else if (x.kind == SCALAR_IMMEDIATE)
        util_text_printf(text, " 0x%x", x.value);
    else if (x.kind == SCALAR_NONE)
        util_text_printf(text, " _");
    else
        util_text_printf(text, " %s%u", x.kind == SCALAR_VALUE ? "%" : "r", x.value);
    unsigned swizzle = valhall_swizzle_of(x), letter = swizzle >> (swizzle > 0xff ? 8 : 4);
    if (swizzle)
        util_text_printf(text, ".%c%x", "hb"[letter - 0xa], swizzle & (swizzle > 0xff ? 0xff : 15));
    util_text_printf(text, "%s%s", x.flags & VALHALL_ABS ? ".abs" : "",
                     x.flags & VALHALL_NEG ? ".neg" : "");
}

static void print(const scalar_node *node, util_text *text)
{
    const valhall_inst *inst = valhall_inst_of(node);
    const valhall_opcode *opcode = &valhall_opcodes[inst->op];
    util_text_printf(text, " ");
    for (unsigned lane = 0; lane < scalar_num_results(node); lane++)
        print_operand(scalar_lane(node->dst, lane), text);
    util_text_printf(text, "%s %s%s", scalar_num_results(node) ? " =" : "",
                     node->is_phi                            ? "phi"
                     : !inst->op && scalar_num_results(node) ? "input"
                                                             : opcode->name,
                     opcode->suffixes[inst->type]);
    scalar_for_src(src, node)
        print_operand(*src, text);
    if (inst->fields)
        util_text_printf(text, " [%llx]", (unsigned long long)inst->fields);
    util_text_printf(text, "%s\n", inst->half ? " [narrowed]" : "");
}

/* r16 to r47 come last, as any of them halves the threads. */
static const uint8_t quad_rank[] = {0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15, 4, 5, 6, 7};

const scalar_target valhall_target = {.inst_size = sizeof(valhall_record),
                                      .quads = UTIL_COUNT(quad_rank),
                                      .quad_rank = quad_rank,
                                      .alignment = 2,
                                      .offset_range = 1 << 15,
                                      .most_private_bytes = VALHALL_MOST_PRIVATE_BYTES,
                                      .waves = waves,
                                      .timing = timing,
                                      .clobbers = clobbers,
                                      .group_operands = group_operands,
                                      .copy = valhall_copy,
                                      .transfer = transfer,
                                      .place = place,
                                      .move = move,
                                      .print = print};
