/* Old names, until their last user is renamed. */
#include "legalize/legalize.h"

typedef transform_context compat_pass;
#define compat_trace_handles(pass) legalize_trace_handles((pass)->m)
