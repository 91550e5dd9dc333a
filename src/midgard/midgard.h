/* The back end for the Mali T860. See docs/midgard.md. */
#ifndef HONE_MIDGARD_MIDGARD_H
#define HONE_MIDGARD_MIDGARD_H

#include "backend/backend.h"

extern const backend midgard_backend;

#endif
