/* PNG files, for the pictures and the textures of `hone run`. */
#ifndef HONE_CLI_PICTURE_H
#define HONE_CLI_PICTURE_H

#include "interp/world.h"

/* `name` is relative to the folder of the file `beside`. */
void cli_read_png(util_arena *arena, const char *beside, const char *name, interp_given *image);
void cli_write_png(util_arena *arena, const char *path, const uint8_t *rgba, uint32_t width,
                   uint32_t height);
/* A discarded pixel is transparent. Channels that the shader leaves out are as in opaque black. */
void cli_take_pixel(interp_run *run, uint32_t invocation, bool is_float, uint8_t *rgba);

#endif
