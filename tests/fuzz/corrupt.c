#include "fuzz/corrupt.h"

#include "grammar/grammar.h"
#include "support/random.h"
#include "util/arena.h"

#define HEADER_WORDS 5
#define MAX_MOVED_WORDS 64

typedef struct span {
    size_t first, count;
} span;

/* The instruction that holds a random word. */
static span pick_instruction(uint64_t *random, const uint32_t *words, size_t count)
{
    size_t wanted = HEADER_WORDS + test_below(random, (uint32_t)(count - HEADER_WORDS));
    for (span at = {HEADER_WORDS, 0};; at.first += at.count) {
        at.count = UTIL_MIN(UTIL_MAX(words[at.first] >> 16, 1), count - at.first);
        if (at.first + at.count > wanted)
            return at;
    }
}

static size_t erase(uint32_t *words, size_t count, span gone)
{
    memmove(words + gone.first, words + gone.first + gone.count,
            4 * (count - gone.first - gone.count));
    return count - gone.count;
}

static size_t insert(uint32_t *words, size_t count, size_t at, const uint32_t *added, size_t length)
{
    memmove(words + at + length, words + at, 4 * (count - at));
    memcpy(words + at, added, 4 * length);
    return count + length;
}

static uint32_t new_operand(uint64_t *random, const uint32_t *words, span inst, span other,
                            size_t at)
{
    static const uint32_t edges[] = {0,       1,          2,          3,          4,
                                     8,       16,         32,         64,         0xffff,
                                     0x10000, 0x3fffffff, 0x7fffffff, 0x80000000, UINT32_MAX};
    switch (test_below(random, 6)) {
    case 0: return edges[test_below(random, UTIL_COUNT(edges))];
    case 1: return words[at] + test_below(random, 9) - 4;
    case 2: return words[at] ^ 1u << test_below(random, 32);
    case 3: return words[inst.first + test_below(random, (uint32_t)inst.count)];
    default: return words[other.first + UTIL_MIN(at - inst.first, other.count - 1)];
    }
}

/* An instruction with the same opcode has operands of the same kinds. */
static span pick_similar(uint64_t *random, const uint32_t *words, size_t count, span inst)
{
    span other = inst;
    for (unsigned tries = test_below(random, 12); tries <= 12; tries++) {
        other = pick_instruction(random, words, count);
        if ((uint16_t)words[other.first] == (uint16_t)words[inst.first])
            break;
    }
    return other;
}

static size_t move_or_copy(uint64_t *random, uint32_t *words, size_t count, span inst, bool moves)
{
    uint32_t copy[MAX_MOVED_WORDS];
    memcpy(copy, words + inst.first, 4 * inst.count);
    if (moves)
        count = erase(words, count, inst);
    size_t at = count > HEADER_WORDS ? pick_instruction(random, words, count).first : count;
    return insert(words, count, at, copy, inst.count);
}

size_t fuzz_corrupt(uint64_t *random, uint32_t *words, size_t count, size_t capacity)
{
    if (count <= HEADER_WORDS)
        return count;
    span inst = pick_instruction(random, words, count);
    size_t operand = inst.first + (inst.count > 1) + test_below(random, (uint32_t)inst.count - 1);
    unsigned choice = test_below(random, 100);
    uint32_t *head = &words[inst.first];
    if (choice < 55) {
        span other = pick_similar(random, words, count, inst);
        words[operand] = new_operand(random, words, inst, other, operand);
    } else if (choice < 63) {
        *head = (*head & ~0xffffu) | (uint16_t)(*head + test_below(random, 13) - 6);
    } else if (choice < 67) {
        *head = (*head & ~0xffffu) | spv_ops[test_below(random, OP_GlslRound)].code;
    } else if (choice < 77) {
        return erase(words, count, inst);
    } else if (choice < 87 && inst.count <= MAX_MOVED_WORDS && count + inst.count <= capacity) {
        return move_or_copy(random, words, count, inst, choice % 2);
    } else if (choice < 91 && inst.count > 1) {
        *head -= 1 << 16;
        return erase(words, count, (span){operand, 1});
    } else if (choice < 95 && count < capacity) {
        uint32_t repeated = words[operand];
        *head += 1 << 16;
        return insert(words, count, inst.first + inst.count, &repeated, 1);
    } else if (choice < 99) {
        size_t at = choice == 98 ? test_below(random, HEADER_WORDS) : 2;
        words[at] ^= 1u << test_below(random, at == 2 ? 8 : 32);
    } else {
        return operand;
    }
    return count;
}
