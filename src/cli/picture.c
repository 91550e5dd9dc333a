/* picture.c: PNG files through libpng. */
#include "cli/picture.h"

#include "cli/cli.h"

#include <png.h>

#define MAX_TEXELS (1u << 24)

void cli_read_png(util_arena *arena, const char *beside, const char *name, interp_given *image)
{
    int folder = os_root_length(name) ? 0 : (int)os_folder_length(beside);
    const char *path = util_format(arena, "%.*s%s", folder, beside, name);
    os_bytes bytes = os_read_file(arena, path);
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, bytes.data, bytes.size))
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: not a PNG image: %s", path, png.message);
    png.format = PNG_FORMAT_RGBA;
    if ((uint64_t)png.width * png.height > MAX_TEXELS) {
        png_image_free(&png);
        util_fail(arena->trap, HONE_ERROR_LIMIT, "%s: over 16 million texels", path);
    }
    size_t count = (size_t)4 * png.width * png.height;
    uint8_t *channels = util_alloc(arena, count);
    if (!png_image_finish_read(&png, NULL, channels, 0, NULL))
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: %s", path, png.message);
    uint32_t *texels = UTIL_NEW_RAW(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        texels[i] = interp_float_bits(channels[i] / 255.0, 32);
    image->width = png.width;
    image->height = png.height;
    image->texels = texels;
}

void cli_write_png(util_arena *arena, const char *path, const uint8_t *rgba, uint32_t width,
                   uint32_t height)
{
    png_image png = {
        .version = PNG_IMAGE_VERSION, .width = width, .height = height, .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    void *bytes = util_alloc(arena, size);
    if (!png_image_write_to_memory(&png, bytes, &size, 0, rgba, 0, NULL))
        util_fail(arena->trap, HONE_ERROR_INTERNAL, "%s: %s", path, png.message);
    os_write_file(arena, path, bytes, size);
}

void cli_take_pixel(interp_run *run, uint32_t invocation, bool is_float, uint8_t *rgba)
{
    bool is_discarded = interp_was_written(
        run, interp_stage_address(SPACE_OUTPUTS, invocation, INTERP_DISCARD_OFFSET));
    for (unsigned channel = 0; channel < 4; channel++) {
        interp_address address =
            interp_stage_address(SPACE_OUTPUTS, invocation, INTERP_LOCATION_OFFSET(0, channel));
        double value = channel == 3 && !is_discarded ? 255 : 0;
        if (interp_was_written(run, address)) {
            interp_cell cell = interp_read(run, address, 4, NULL);
            if (!cell.unknown)
                value = is_float ? 255 * interp_float_value(cell.bits, 32) : (int32_t)cell.bits;
        }
        rgba[channel] = value > 255 ? 255 : value > 0 ? (uint8_t)rint(value) : 0;
    }
}
