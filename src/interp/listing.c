/* Names the scalars of a run's pages, and joins those that make up a vector. */
#include "interp/listing.h"

#include <stdlib.h>

typedef struct lister {
    const interp_program *program;
    interp_run *run;
    bool is_raw;
    interp_listing listing;
} lister;

static int compare_pages(const void *left, const void *right)
{
    interp_address a = **(interp_address *const *)left, b = **(interp_address *const *)right;
    return (a > b) - (a < b);
}

static void sort_pages(interp_pages *pages)
{
    if (pages->list.count)
        qsort(pages->list.data, pages->list.count, sizeof(void *), compare_pages);
}

static bool is_listed(interp_address address, uint32_t invocation)
{
    unsigned space = interp_space_of(address);
    if (space == SPACE_INPUTS || space == SPACE_OUTPUTS)
        return interp_offset_of(address) >> INTERP_STAGE_SHIFT == invocation;
    return space != SPACE_SHARED;
}

static interp_named name_scalar(const lister *l, util_text *name, interp_address address,
                                unsigned size)
{
    const interp_binding *binding = interp_binding_at(l->program->how.bindings, address);
    if (!l->is_raw || !binding || binding->image.kind != IR_OTHER)
        return interp_append_name(name, l->program, address, size);
    interp_append_offset(name, binding, address);
    return (interp_named){0};
}

/* Call it after adding a vector's last lane. */
static void join_lanes(lister *l, unsigned lanes)
{
    if (l->listing.items.count < lanes)
        return;
    interp_item *first = &l->listing.items.data[l->listing.items.count - lanes];
    const char *last = first[lanes - 1].name;
    size_t stem = strlen(last) - 1;
    for (unsigned i = 0; i < lanes; i++) {
        if (strncmp(first[i].name, last, stem) != 0 || first[i].name[stem] != "xyzw"[i])
            return;
    }
    for (unsigned i = 1; i < lanes; i++)
        first->lanes[first->count++] = first[i].lanes[0];
    first->name = util_copy_string(interp_arena(l->run), last, stem - 1);
    l->listing.items.count -= lanes - 1;
}

static void add_item(lister *l, const util_text *name, interp_named named, unsigned size,
                     interp_cell cell)
{
    interp_item item = {util_text_string(name), named.type, size, 1, {cell}};
    UTIL_PUSH(name->arena, l->listing.items, item);
    if (named.lanes > 1 && named.lanes <= 4)
        join_lanes(l, named.lanes);
}

/* GLSL declares these in every vertex shader. */
static bool is_optional_output(interp_address address)
{
    uint32_t offset = address & util_mask(INTERP_STAGE_SHIFT);
    return interp_space_of(address) == SPACE_OUTPUTS &&
           offset >= INTERP_BUILTIN_OFFSET(SPV_BuiltIn_PointSize, 0) &&
           offset < INTERP_BUILTIN_OFFSET(SPV_BuiltIn_CullDistance + 1, 0);
}

static void list_written(lister *l, const interp_page *page)
{
    for (uint64_t left = page->written; left;) {
        unsigned at = __builtin_ctzll(left), size = interp_stored_size(page, at);
        left &= ~(util_mask(size) << at);
        interp_cell cell = interp_read(l->run, page->address + at, size, NULL);
        util_text name = {.arena = interp_arena(l->run)};
        interp_named named = name_scalar(l, &name, page->address + at, size);
        if (!cell.unknown || !is_optional_output(page->address))
            add_item(l, &name, named, size, cell);
    }
}

interp_listing interp_list_outputs(const interp_program *program, interp_run *run,
                                   uint32_t invocation, bool is_raw)
{
    lister l = {.program = program, .run = run, .is_raw = is_raw};
    sort_pages(&run->pages);
    for (uint32_t i = 0; i < run->pages.list.count; i++) {
        const interp_page *page = run->pages.list.data[i];
        if (is_listed(page->address, invocation))
            list_written(&l, page);
    }
    return l.listing;
}

static void list_read(lister *l, const interp_initial_page *page)
{
    for (uint64_t left = page->made; left;) {
        unsigned at = __builtin_ctzll(left);
        util_text name = {.arena = interp_arena(l->run)};
        interp_named named = name_scalar(l, &name, page->address + at, 0);
        unsigned size = named.type ? interp_scalar_size(named.type) : at % 4 ? 1 : 4;
        if (interp_space_of(page->address) == SPACE_INPUTS)
            size = UTIL_MAX(size, 4);
        left &= ~(util_mask(size) << at);
        add_item(l, &name, named, size,
                 cell_sure(interp_initial(l->run->world, page->address + at, size, NULL)));
    }
}

interp_listing interp_list_inputs(const interp_program *program, interp_run *run,
                                  uint32_t invocation, bool is_raw)
{
    lister l = {.program = program, .run = run, .is_raw = is_raw};
    interp_pages *pages = &run->world->initial;
    sort_pages(pages);
    for (uint32_t i = 0; i < pages->list.count; i++) {
        const interp_initial_page *page = pages->list.data[i];
        if (is_listed(page->address, invocation))
            list_read(&l, page);
    }
    return l.listing;
}
