/* `switch (0) { default: if (c) { A; break; } B; }` is `if (c) A; else B;`.
 *
 * Front ends and the inliner both write early returns that way. It works when no two paths through
 * a selection with a break meet again: each such selection then gets a new merge block at the very
 * end, and the code that followed it becomes the rest of its other arm. */
#include "opt/edit.h"
#include "opt/passes.h"

/* Each break nests what follows one level deeper, and SPIR-V allows 1023 levels. */
#define MAX_FORKS 24
#define MAX_DEPTH 40

typedef struct folder {
    ir_module *m;
    ir_block *header, *merge;
    ir_block *forks[MAX_FORKS]; /* blocks that branch, with a break on some side */
    ir_block *joins[MAX_FORKS];
    unsigned num_forks;
} folder;

static uint32_t count_forward_preds(const ir_block *block)
{
    uint32_t count = block->num_preds;
    while (count && block->preds[count - 1]->index >= block->index)
        count--;
    return count;
}

static bool add_fork(folder *f, ir_block *block)
{
    for (unsigned i = 0; i < f->num_forks; i++) {
        if (f->forks[i] == block)
            return true;
    }
    if (f->num_forks == MAX_FORKS || block->exit->op != OP_BranchConditional ||
        ir_is_loop_header(block))
        return false;
    if (block->merge) {
        const ir_block *merge = ir_merge_block(f->m, block);
        uint32_t count = count_forward_preds(merge);
        if (count > 1 ||
            (count && merge->preds[0] != block && merge->preds[0]->exit->op != OP_Branch))
            return false;
    }
    f->forks[f->num_forks++] = block;
    return true;
}

static bool find_forks(folder *f)
{
    for (uint32_t p = 0; p < f->merge->num_preds; p++) {
        ir_block *pred = f->merge->preds[p];
        if (pred->index >= f->merge->index || !pred->reachable)
            return false;
        for (ir_block *in = pred->exit->op == OP_Branch ? pred->construct : pred; in != f->header;
             in = in->construct) {
            if (!in || !add_fork(f, in))
                return false;
        }
    }
    for (uint32_t i = f->header->index; i < f->merge->index; i++) {
        if (f->header->func->blocks.data[i]->depth > MAX_DEPTH)
            return false;
    }
    return f->num_forks;
}

/* The new merge block of the innermost fork that leads to the block. */
static ir_block *way_out(const folder *f, const ir_block *block)
{
    int best = -1;
    for (unsigned i = 0; i < f->num_forks; i++) {
        if (ir_dominates(f->forks[i], block) &&
            (best < 0 || f->forks[i]->index > f->forks[best]->index))
            best = (int)i;
    }
    return best < 0 ? f->merge : f->joins[best];
}

/* Every new phi lists all the inputs that any could have. The analysis drops those it has not. */
static ir_inst *spread_phi(const folder *f, const ir_inst *phi)
{
    ir_inst *wide = ir_resize(f->m, phi, phi->num_args + 2 * f->num_forks, 0), *copies[MAX_FORKS];
    for (unsigned i = 0; i < f->num_forks; i++) {
        copies[i] = ir_append(f->joins[i], ir_new(f->m, OP_Phi, phi->type, wide->num_args, 0));
        copies[i]->flags = phi->flags & IR_INHERITED;
        ir_set_arg(wide, phi->num_args + 2 * i, copies[i]);
        ir_set_arg(wide, phi->num_args + 2 * i + 1, f->joins[i]->label);
    }
    for (unsigned i = 0; i < f->num_forks; i++)
        memcpy(copies[i]->words, wide->words, wide->num_args * sizeof *wide->words);
    return wide;
}

bool opt_fold_breaks(opt_context *opt, ir_block *header)
{
    ir_module *m = opt->m;
    folder f = {.m = m, .header = header, .merge = ir_merge_block(m, header)};
    if (!find_forks(&f) || !opt_permit(opt, OPT_CFG))
        return false;
    for (unsigned i = 0; i < f.num_forks; i++) {
        f.joins[i] = ir_block_new(m, header->func);
        if (f.forks[i]->merge)
            ir_set_arg(f.forks[i]->merge, 0, f.joins[i]->label);
        else
            ir_set_selection_merge(m, f.forks[i], f.joins[i]);
    }
    for (unsigned i = 0; i < f.num_forks; i++)
        ir_set_jump(m, f.joins[i], way_out(&f, f.forks[i]->idom));
    for (uint32_t p = 0; p < f.merge->num_preds; p++)
        opt_retarget(m, f.merge->preds[p]->exit, f.merge, way_out(&f, f.merge->preds[p]));
    for (ir_inst *phi = ir_list_take(&f.merge->phis); phi; phi = phi->next)
        ir_append(f.merge, spread_phi(&f, phi));
    header->merge = NULL;
    ir_set_jump(m, header, ir_target(m, header->exit, 1));
    return true;
}
