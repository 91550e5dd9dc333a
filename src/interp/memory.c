/* Sparse memory. The world holds what was there at the start, and each run what it wrote. */
#include "interp/world.h"

#define SEVERAL_READERS 0xffffu

/* Pages cost steps, so that the limit on those also bounds the memory of a scattering loop. */
#define FREE_PAGES 16384
#define STEPS_PER_PAGE 256

/* Invocations count from 1 here, so that zeros are an untouched byte. */
struct interp_stamp {
    uint16_t writer, write_epoch, reader, read_epoch;
};

static interp_address page_address(interp_address address)
{
    return address & ~(interp_address)(INTERP_PAGE_SIZE - 1);
}

static void **find_slot(const interp_pages *pages, interp_address page)
{
    uint32_t at = (page ^ page >> 31) * 0x9e3779b97f4a7c15u >> 36;
    for (;; at++) {
        void **slot = &pages->slots[at & pages->mask];
        if (!*slot || *(const interp_address *)*slot == page)
            return slot;
    }
}

void *interp_find_page(const interp_pages *pages, interp_address address)
{
    return pages->slots ? *find_slot(pages, page_address(address)) : NULL;
}

void *interp_need_page(util_arena *arena, interp_pages *pages, interp_address address, size_t size)
{
    interp_address *page = pages->last;
    if (page && *page == page_address(address))
        return page;
    page = pages->last = interp_find_page(pages, address);
    if (page)
        return page;
    if (pages->list.count >= pages->mask / 2) {
        pages->mask = pages->mask ? pages->mask * 4 + 3 : 127;
        pages->slots = UTIL_NEW(arena, void *, (size_t)pages->mask + 1);
        for (uint32_t i = 0; i < pages->list.count; i++)
            *find_slot(pages, *(interp_address *)pages->list.data[i]) = pages->list.data[i];
    }
    page = util_alloc_zero(arena, size);
    *page = page_address(address);
    *find_slot(pages, *page) = page;
    UTIL_PUSH(arena, pages->list, page);
    return page;
}

static interp_page *need_run_page(interp_run *run, interp_address address)
{
    uint32_t count = run->pages.list.count;
    interp_page *page = interp_need_page(run->world->arena, &run->pages, address, sizeof *page);
    if (count > FREE_PAGES && run->pages.list.count > count)
        run->steps += STEPS_PER_PAGE;
    return page;
}

static uint64_t byte_mask(unsigned first, unsigned size)
{
    return util_mask(size) << first;
}

INTERP_INLINE uint64_t get_bytes(const uint8_t *bytes, unsigned size)
{
    if (size == 4)
        return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    uint64_t bits = 0;
    for (unsigned i = 0; i < size; i++)
        bits |= (uint64_t)bytes[i] << 8 * i;
    return bits;
}

INTERP_INLINE void put_bytes(uint8_t *bytes, unsigned size, uint64_t bits)
{
    for (unsigned i = 0; i < size; i++)
        bytes[i] = bits >> 8 * i;
}

interp_run *interp_run_new(interp_world *world)
{
    interp_run *run = UTIL_NEW(world->arena, interp_run, 1);
    run->world = world;
    run->doubtful = UTIL_NEW(world->arena, bool, world->launch.invocations);
    return run;
}

void interp_mark_doubtful(interp_run *run, uint32_t invocation)
{
    run->doubtful[invocation] = run->any_doubtful = true;
}

void interp_set_initial(interp_world *world, interp_address address, unsigned size, uint64_t bits)
{
    for (unsigned i = 0; i < size; i++, address++) {
        interp_initial_page *page =
            interp_need_page(world->arena, &world->initial, address, sizeof *page);
        page->bytes[address % INTERP_PAGE_SIZE] = bits >> 8 * i;
        page->made |= byte_mask(address % INTERP_PAGE_SIZE, 1);
    }
}

static uint64_t aligned_initial(interp_world *world, interp_address address, unsigned size,
                                const interp_want *want)
{
    interp_initial_page *page =
        interp_need_page(world->arena, &world->initial, address, sizeof *page);
    unsigned at = address % INTERP_PAGE_SIZE;
    uint64_t missing = byte_mask(at, size) & ~page->made;
    if (missing) {
        uint64_t bits = interp_make_up(world, address, size, want);
        for (unsigned i = 0; i < size; i++) {
            if (missing >> (at + i) & 1)
                page->bytes[at + i] = bits >> 8 * i;
        }
        page->made |= missing;
    }
    return get_bytes(page->bytes + at, size);
}

uint64_t interp_initial(interp_world *world, interp_address address, unsigned size,
                        const interp_want *want)
{
    if (!(address & (size - 1)))
        return aligned_initial(world, address, size, want);
    uint64_t bits = 0;
    for (unsigned i = 0; i < size; i++)
        bits |= aligned_initial(world, address + i, 1, NULL) << 8 * i;
    return bits;
}

unsigned interp_stored_size(const interp_page *page, unsigned byte)
{
    unsigned size = page->tags[byte];
    if (size < 2 || byte & (size - 1))
        return 1;
    return get_bytes(page->tags + byte, size) == (0x0101010101010101u * size & util_mask(8 * size))
               ? size
               : 1;
}

static bool is_past_given_end(const interp_world *world, interp_address address)
{
    const interp_given *given = world->given.count ? interp_given_at(world, address) : NULL;
    return given && given->is_bounded && interp_offset_of(address) >= given->size;
}

/* Shared memory starts undefined. */
static interp_cell unwritten(interp_run *run, interp_address address, unsigned size,
                             const interp_want *want)
{
    return interp_space_of(address) == SPACE_SHARED || is_past_given_end(run->world, address)
               ? cell_with_unknown(0, UINT64_MAX, 8 * size)
               : cell_sure(interp_initial(run->world, address, size, want));
}

/* Of an access that is not the same as the last store: bytes keep their open bits, but no error. */
static interp_cell read_pieces(interp_run *run, interp_address address, unsigned size,
                               const interp_want *want)
{
    uint64_t bits = 0, unknown = 0;
    for (unsigned i = 0; i < size; i++) {
        const interp_page *page = interp_find_page(&run->pages, address + i);
        unsigned at = (address + i) % INTERP_PAGE_SIZE;
        if (page && page->written >> at & 1) {
            bits |= (uint64_t)page->bytes[at] << 8 * i;
            unknown |= (uint64_t)page->unknown[at] << 8 * i;
        } else {
            interp_cell whole = unwritten(run, address, size, want);
            bits |= whole.bits & (uint64_t)0xff << 8 * i;
            unknown |= (uint64_t)(whole.unknown & 0xff) << 8 * i;
        }
    }
    return cell_with_unknown(bits, unknown, 8 * size);
}

interp_cell interp_read(interp_run *run, interp_address address, unsigned size,
                        const interp_want *want)
{
    if (!run->is_written[interp_space_of(address)])
        return unwritten(run, address, size, want);
    if (address & (size - 1))
        return read_pieces(run, address, size, want);
    const interp_page *page = interp_find_page(&run->pages, address);
    unsigned at = address % INTERP_PAGE_SIZE;
    if (!page || !(page->written & byte_mask(at, size)))
        return unwritten(run, address, size, want);
    if (size == 1 || interp_stored_size(page, at) != size)
        return read_pieces(run, address, size, want);
    interp_cell cell = cell_sure(get_bytes(page->bytes + at, size));
    cell.error = page->errors[at / 2];
    return cell.doubt ? cell
                      : cell_with_unknown(cell.bits, get_bytes(page->unknown + at, size), 8 * size);
}

static void write_aligned(interp_run *run, interp_address address, unsigned size, uint64_t bits,
                          uint64_t unknown, float error)
{
    interp_page *page = need_run_page(run, address);
    unsigned at = address % INTERP_PAGE_SIZE;
    run->is_written[interp_space_of(address)] = true;
    page->written |= byte_mask(at, size);
    put_bytes(page->bytes + at, size, bits);
    put_bytes(page->unknown + at, size, unknown);
    put_bytes(page->tags + at, size, 0x0101010101010101u * size);
    page->errors[at / 2] = error;
}

void interp_write(interp_run *run, interp_address address, unsigned size, interp_cell cell)
{
    uint64_t unknown = cell_unknown(cell, 8 * size);
    if (!(address & (size - 1))) {
        write_aligned(run, address, size, cell.bits, unknown, cell.unknown ? 0 : cell.error);
        return;
    }
    for (unsigned i = 0; i < size; i++)
        write_aligned(run, address + i, 1, cell.bits >> 8 * i, unknown >> 8 * i, 0);
}

bool interp_was_written(const interp_run *run, interp_address address)
{
    const interp_page *page = interp_find_page(&run->pages, address);
    return page && page->written >> address % INTERP_PAGE_SIZE & 1;
}

void interp_note_atomic(interp_run *run, interp_address address)
{
    need_run_page(run, address)->atomic |= byte_mask(address % INTERP_PAGE_SIZE, 1);
}

bool interp_was_atomic(const interp_run *run, interp_address address)
{
    const interp_page *page = interp_find_page(&run->pages, address);
    return page && page->atomic >> address % INTERP_PAGE_SIZE & 1;
}

/* Whether another invocation's access could have come before or after the running one's. */
static bool is_unordered(const interp_run *run, unsigned other, uint16_t epoch)
{
    if (!other || other == run->invocation + 1)
        return false;
    uint32_t group = run->world->launch.group_size;
    /* Two modules run their subgroups in one order, and each starts an epoch. */
    return epoch == (uint16_t)run->epoch || (run->world->is_foreign && other != SEVERAL_READERS &&
                                             (other - 1) / group != run->invocation / group);
}

/* `previous` is that of the byte before, or NULL. An unaligned access may span two pages. */
static interp_stamp *stamp_at(interp_run *run, interp_address address, interp_stamp *previous)
{
    if (previous && address % INTERP_PAGE_SIZE)
        return previous + 1;
    interp_page *page = need_run_page(run, address);
    if (!page->stamps)
        page->stamps = UTIL_NEW(run->world->arena, interp_stamp, INTERP_PAGE_SIZE);
    return page->stamps + address % INTERP_PAGE_SIZE;
}

void interp_note_read(interp_run *run, interp_address address, unsigned size)
{
    if (!run->tracks_races || run->has_raced)
        return;
    for (interp_stamp *stamp = NULL; size--; address++) {
        stamp = stamp_at(run, address, stamp);
        run->has_raced |= is_unordered(run, stamp->writer, stamp->write_epoch);
        if (!is_unordered(run, stamp->reader, stamp->read_epoch)) {
            stamp->reader = run->invocation + 1;
            stamp->read_epoch = run->epoch;
        } else if (stamp->read_epoch == (uint16_t)run->epoch) {
            /* A reader of an earlier workgroup stays, as it is unordered with all that follow. */
            uint32_t group = run->world->launch.group_size;
            if (!run->world->is_foreign || (stamp->reader - 1u) / group == run->invocation / group)
                stamp->reader = SEVERAL_READERS;
        }
    }
}

bool interp_note_write(interp_run *run, interp_address address, unsigned size)
{
    if (!run->tracks_races || run->has_raced)
        return false;
    bool is_contested = false;
    for (interp_stamp *stamp = NULL; size--; address++) {
        stamp = stamp_at(run, address, stamp);
        run->has_raced |= is_unordered(run, stamp->reader, stamp->read_epoch);
        if (is_unordered(run, stamp->writer, stamp->write_epoch)) {
            is_contested = true;
        } else {
            stamp->writer = run->invocation + 1;
            stamp->write_epoch = run->epoch;
        }
    }
    return is_contested;
}
