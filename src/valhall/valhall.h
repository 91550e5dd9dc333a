/* The Mali G610 back end. See docs/valhall.md. */
#ifndef HONE_VALHALL_VALHALL_H
#define HONE_VALHALL_VALHALL_H

#include "backend/backend.h"

extern const backend valhall_backend;

#endif
