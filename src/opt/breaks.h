/* A part of opt_cfg. */
#ifndef HONE_OPT_BREAKS_H
#define HONE_OPT_BREAKS_H

#include "opt/opt.h"

/* Replaces a switch with one case by nested selections, if its breaks allow that. The analysis may
 * be stale from doing so for other switches, and is stale afterwards. */
bool opt_fold_breaks(opt_context *opt, ir_block *header);

#endif
