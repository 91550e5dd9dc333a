/* Moves an invocation's inputs into its cells, and its outputs out of them. In a pipeline the
 * inputs are what the stage before has handed on, interpolated if they are a fragment's. Values
 * under 32 bits travel widened. */
#include "interp/program.h"

#define MAX_EMITTED_VERTICES 4096

static unsigned size_of(const interp_leaf *leaf)
{
    return leaf->want.width == 64 ? 8 : 4;
}

static bool is_half(const interp_leaf *leaf)
{
    return leaf->want.width == 16 && leaf->want.kind == IR_FLOAT;
}

interp_cell interp_handed_output(const interp_run *run, uint32_t vertex, const interp_leaf *output)
{
    interp_address address = interp_stage_address(SPACE_OUTPUTS, vertex, output->offset);
    return run->handed && interp_was_written(run->handed, address)
               ? interp_read(run->handed, address, size_of(output), NULL)
               : cell_undefined();
}

/* Of the triangle's second and third corner. A fragment's quad lies well inside the triangle, and
 * each way of interpolating has a place of its own. */
static double weight_of(const interp_world *world, uint32_t invocation, unsigned qualifiers,
                        unsigned corner)
{
    unsigned way = qualifiers & (INTERP_NO_PERSPECTIVE | INTERP_CENTROID | INTERP_PER_SAMPLE);
    uint64_t dice = interp_mix(world->key, invocation / 4 * 2 + corner);
    return (double)(dice % 256 + 2 * (uint64_t)way + 16 * (invocation >> corner & 1) + 1) / 640;
}

static interp_cell interpolate(const interp_cell corners[3], const double weights[2],
                               unsigned width)
{
    double first = interp_float_value(corners[0].bits, width), value = first, error = 0;
    interp_cell result = corners[0];
    for (unsigned i = 0; i < 3; i++) {
        if (corners[i].unknown)
            return cell_undefined();
        error += cell_error(corners[i]) * (i ? weights[i - 1] : 1 - weights[0] - weights[1]);
    }
    if (corners[1].bits != result.bits || corners[2].bits != result.bits) {
        for (unsigned i = 1; i < 3; i++)
            value += weights[i - 1] * (interp_float_value(corners[i].bits, width) - first);
        if (!isfinite(value))
            return cell_undefined();
        result = cell_sure(interp_float_bits(value, width));
    }
    if (error > 0)
        result.error = (float)(error + fabs(value) * (width == 64 ? DBL_EPSILON : FLT_EPSILON));
    return result;
}

/* A fragment's triangle starts at any vertex. If a stage wants more than there are, they repeat. */
static interp_cell fed_input(const interp_thread *thread, const interp_leaf *input,
                             const interp_leaf *source)
{
    const interp_run *previous = thread->run->previous;
    const interp_world *world = thread->run->world;
    unsigned qualifiers = input->want.qualifiers;
    bool is_fragment = thread->program->model == SPV_ExecutionModel_Fragment;
    uint64_t first = is_fragment ? (world->key >> 20 & 0xffff) + thread->invocation / 4 : 0;
    if (qualifiers & INTERP_PER_PRIMITIVE)
        return interp_handed_output(previous, first % UTIL_MAX(previous->num_primitives, 1),
                                    source);
    if (source->want.qualifiers & INTERP_PATCH)
        return interp_handed_output(previous, 0, source);
    first += input->offset >> INTERP_STAGE_SHIFT;
    interp_cell corners[3];
    for (unsigned i = 0; i < 3; i++)
        corners[i] = interp_handed_output(previous, (first + i) % previous->num_vertices, source);
    if (!is_fragment || input->want.kind != IR_FLOAT ||
        (qualifiers & (INTERP_FLAT | INTERP_PER_VERTEX)))
        return corners[0];
    double weights[] = {weight_of(world, thread->invocation, qualifiers, 0),
                        weight_of(world, thread->invocation, qualifiers, 1)};
    return interpolate(corners, weights, 8 * size_of(input));
}

static interp_cell narrow(interp_cell cell, const interp_leaf *leaf)
{
    unsigned width = leaf->want.width;
    if (is_half(leaf)) {
        double value = interp_float_value(cell.bits, 32);
        cell.bits = interp_half_bits(value);
        if (cell.error > 0)
            cell.error += (float)(fabs(value) * 0x1p-10 + 0x1p-24);
    }
    cell.bits &= util_mask(width);
    return cell.unknown ? cell_with_unknown(cell.bits, cell.unknown, width) : cell;
}

void interp_read_inputs(interp_thread *thread)
{
    const interp_program *p = thread->program;
    for (uint32_t i = 0; i < p->inputs.count; i++) {
        const interp_leaf *leaf = &p->inputs.data[i];
        interp_address address =
            interp_stage_address(SPACE_INPUTS, thread->invocation, leaf->offset);
        interp_cell cell = cell_undefined();
        if (p->sources && p->sources[i])
            cell = fed_input(thread, leaf, p->sources[i]);
        else if (!p->sources || !interp_has_location(leaf))
            cell =
                cell_sure(interp_initial(thread->run->world, address, size_of(leaf), &leaf->want));
        thread->cells[leaf->cell] = narrow(cell, leaf);
    }
}

static interp_cell widen(interp_cell cell, const interp_leaf *leaf)
{
    unsigned width = leaf->want.width;
    if (width >= 32)
        return cell;
    if (leaf->want.kind != IR_FLOAT)
        return cell_with_unknown(leaf->want.is_signed ? util_sign_extend(cell.bits, width)
                                                      : (int64_t)cell.bits,
                                 cell_unknown(cell, width) ? UINT64_MAX : 0, 32);
    cell.bits = interp_float_bits(interp_half_value(cell.bits), 32);
    cell.unknown = cell.unknown ? UINT32_MAX : 0;
    return cell;
}

void interp_write_outputs(const interp_thread *thread, uint32_t vertex)
{
    const interp_program *p = thread->program;
    interp_run *run = thread->run;
    if (p->how.feeds_next && !run->handed)
        run->handed = interp_run_new(run->world);
    for (uint32_t i = 0; i < p->outputs.count; i++) {
        const interp_leaf *leaf = &p->outputs.data[i];
        interp_cell cell = widen(interp_relax_cell(thread->cells[leaf->cell], &leaf->want), leaf);
        interp_address address = interp_stage_address(SPACE_OUTPUTS, vertex, leaf->offset);
        if (p->how.feeds_next)
            interp_write(run->handed, address, size_of(leaf), cell);
        if (!interp_is_only_handed_on(p, leaf))
            interp_write(run, address, size_of(leaf), cell);
    }
}

void interp_copy_outputs(const interp_program *p, interp_cell *to, const interp_cell *from)
{
    for (uint32_t i = 0; i < p->outputs.count; i++)
        to[p->outputs.data[i].cell] = from[p->outputs.data[i].cell];
}

static void note(interp_run *run, uint32_t vertex, uint32_t offset, interp_cell cell)
{
    interp_write(run, interp_stage_address(SPACE_OUTPUTS, vertex, offset), 4, cell);
}

/* `number` is the stream. */
void interp_do_emit_vertex(interp_thread *thread, const interp_op *op)
{
    const interp_program *p = thread->program;
    interp_run *run = thread->run;
    if (run->num_vertices == MAX_EMITTED_VERTICES)
        interp_stop(run, INTERP_STOP_ASTRAY, "over %d vertices", MAX_EMITTED_VERTICES);
    note(run, run->num_vertices, INTERP_STREAM_OFFSET, cell_sure(op->number));
    note(run, run->num_vertices, INTERP_STRIP_OFFSET, cell_sure(run->num_primitives));
    interp_write_outputs(thread, run->num_vertices++);
    for (uint32_t i = 0; i < p->outputs.count; i++)
        thread->cells[p->outputs.data[i].cell] = cell_undefined();
    run->steps += 4 * (uint64_t)p->outputs.count;
}

void interp_do_end_primitive(interp_thread *thread, const interp_op *op)
{
    (void)op;
    thread->run->num_primitives++;
}

void interp_do_set_mesh_outputs(interp_thread *thread, const interp_op *op)
{
    interp_cell vertices = thread->cells[op->args[0]], primitives = thread->cells[op->args[1]];
    note(thread->run, 0, INTERP_VERTICES_OFFSET, vertices);
    note(thread->run, 0, INTERP_PRIMITIVES_OFFSET, primitives);
    if (vertices.doubt || primitives.doubt)
        interp_mark_doubtful(thread->run, thread->invocation);
    thread->run->num_vertices = UTIL_MIN(vertices.bits, MAX_EMITTED_VERTICES);
    thread->run->num_primitives = UTIL_MIN(primitives.bits, MAX_EMITTED_VERTICES);
}
