#ifndef HONE_OPT_UNTYPED_H
#define HONE_OPT_UNTYPED_H

#include "opt/opt.h"

/* Gives an untyped local variable its type, where every access agrees with it, so that promotion
 * can reach it. Returns whether it changed anything. */
bool opt_type_locals(opt_context *opt, ir_func *func);

#endif
