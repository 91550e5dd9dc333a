/* The Adreno 630 back end. See docs/adreno.md. */
#ifndef HONE_ADRENO_ADRENO_H
#define HONE_ADRENO_ADRENO_H

#include "backend/backend.h"

extern const backend a6xx_backend;

#endif
