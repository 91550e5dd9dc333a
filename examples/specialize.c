/* Prepares shaders/uber.frag once, then makes each of its variants from several threads, as an
 * engine would while it creates pipelines.
 *
 *     hone opt -O0 examples/shaders/uber.frag -o uber.spv
 *     example-specialize uber.spv FOLDER */
#include "file.h"

#include <hone/hone.h>
#include <pthread.h>

enum {
    THREADS = 4,
    RADII = 3,
    TONE_MAPS = 3,
    VARIANTS = RADII * TONE_MAPS * 2
};

typedef struct constants {
    int32_t blur_radius;
    uint32_t vignette; /* a VkBool32 */
    int32_t tone_map;
    float saturation;
} constants;

/* The same array serves as VkSpecializationMapEntry. */
static const hone_specialization_entry entries[] = {
    {0, offsetof(constants, blur_radius), sizeof(int32_t)},
    {1, offsetof(constants, vignette), sizeof(uint32_t)},
    {2, offsetof(constants, tone_map), sizeof(int32_t)},
    {3, offsetof(constants, saturation), sizeof(float)}};

typedef struct worker {
    const hone_prepared *prepared; /* shared by all */
    const char *folder;
    int first_variant, num_made;
    pthread_t thread;
} worker;

static bool make_variant(const worker *w, hone_context *context, int variant)
{
    constants values = {variant % RADII, variant / RADII % 2, variant / RADII / 2, 1.0f};
    hone_specialization_info info = {sizeof entries / sizeof *entries, entries, sizeof values,
                                     &values};
    const uint32_t *words;
    size_t size;
    if (hone_specialize(context, w->prepared, &info, &words, &size) != HONE_OK) {
        fprintf(stderr, "variant %d: %s\n", variant, hone_message_text(context, 0));
        return false;
    }
    /* An engine would pass the words to vkCreateShaderModule here. */
    char path[4096];
    snprintf(path, sizeof path, "%s/blur%d-vignette%u-tone%d.spv", w->folder, values.blur_radius,
             values.vignette, values.tone_map);
    return write_file(path, words, size);
}

static void *make_variants(void *argument)
{
    worker *w = argument;
    hone_context *context = hone_context_create(); /* one for each thread */
    for (int variant = w->first_variant; context && variant < VARIANTS; variant += THREADS)
        w->num_made += make_variant(w, context, variant);
    hone_context_destroy(context);
    return NULL;
}

static hone_prepared *prepare(const char *path)
{
    size_t size = 0;
    void *spirv = read_file(path, &size);
    hone_context *context = hone_context_create();
    hone_prepared *prepared = NULL;
    if (spirv && context && hone_prepare(context, NULL, spirv, size, &prepared) != HONE_OK)
        fprintf(stderr, "%s: %s\n", path, hone_message_text(context, 0));
    hone_context_destroy(context);
    free(spirv);
    return prepared;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: %s UBER.spv FOLDER\n", argv[0]);
        return 2;
    }
    hone_prepared *prepared = prepare(argv[1]);
    if (!prepared)
        return 1;

    worker workers[THREADS];
    int started = 0, made = 0;
    for (; started < THREADS; started++) {
        worker *w = &workers[started];
        *w = (worker){.prepared = prepared, .folder = argv[2], .first_variant = started};
        if (pthread_create(&w->thread, NULL, make_variants, w) != 0)
            break;
    }
    for (int i = 0; i < started; i++) {
        pthread_join(workers[i].thread, NULL);
        made += workers[i].num_made;
    }
    hone_prepared_destroy(prepared);
    printf("%d of %d variants made on %d threads\n", made, VARIANTS, started);
    return made == VARIANTS ? 0 : 1;
}
