/* Finds in a long chain of OpCompositeInsert the one that an extraction reads, without walking it.
 */
#ifndef HONE_OPT_INSERT_CHAINS_H
#define HONE_OPT_INSERT_CHAINS_H

#include "opt/builder.h"

/* `insert` or an aggregate further up its chain, where the insertions between the two all lie
 * elsewhere than the path. */
ir_inst *opt_skip_inserts(opt_builder *b, ir_inst *insert, const uint32_t *path, unsigned length);

#endif
