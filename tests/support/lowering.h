/* The back ends' own options. */
#ifndef HONE_TESTS_LOWERING_H
#define HONE_TESTS_LOWERING_H

#include "adreno/adreno.h"
#include "midgard/midgard.h"

#define test_scalar_target() (*a6xx_backend.lowering)
#define test_vector_target() (*midgard_backend.lowering)

#endif
