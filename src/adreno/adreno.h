/* The back end for the Adreno 630 and 750. See docs/adreno.md. */
#ifndef HONE_ADRENO_ADRENO_H
#define HONE_ADRENO_ADRENO_H

#include "backend/backend.h"

extern const backend a630_backend, a750_backend;

#endif
