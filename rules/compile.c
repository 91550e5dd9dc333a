/* Turns the built-in rules into the C table that libhone links: compile OUTPUT.c FILE.rules... */
#include "rules/rules.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const op_ids[] = {
#define X(id, ...) [ARITH_##id] = #id,
    X(VARIABLE, ) X(LITERAL, ) X(OPTION, ) ARITH_OPS(X) ARITH_LOWERED_OPS(X) ARITH_FUNCTIONS(X)
        ARITH_VECTOR_OPS(X)
#undef X
};

static void print_bytes(FILE *out, const uint8_t *bytes, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s%u", i ? "," : "{", bytes[i]);
    fputs("}", out);
}

static void print_rule(FILE *out, const rules_rule *rule)
{
    fprintf(out, "{\"%s\", \"%s\",\n (const rules_node[]){", rule->name, rule->text);
    for (unsigned i = 0; i <= rule->condition; i++) {
        const rules_node *node = &rule->nodes[i];
        fprintf(out, "{ARITH_%s,%u,%u,", op_ids[node->op], node->slot, node->flags);
        print_bytes(out, node->args, UTIL_MAX(arith_ops[node->op].num_operands, 1u));
        fprintf(out, ",%#x,%#" PRIx32 ",%#" PRIx64 "},", node->half, node->single, node->value);
    }
    fputs(rule->shapes ? "},\n (const rules_shape[]){" : "},\n 0", out);
    for (unsigned i = 0; rule->shapes && i <= rule->condition; i++)
        fprintf(out, "{%u,%u}%s", rule->shapes[i].leader, rule->shapes[i].lanes,
                i < rule->condition ? "," : "}");
    fprintf(out, ",%u,%u,%u,%u,%u,%u,%u,%u,%u,", rule->pattern, rule->result, rule->condition,
            rule->needs, rule->examined, rule->is_late, rule->is_lowered, rule->is_identity,
            rule->num_slots);
    print_bytes(out, rule->types, rule->num_slots);
    fputs(",", out);
    print_bytes(out, rule->twins, rule->num_slots);
    fputs("},\n", out);
}

static void print_numbers(FILE *out, const uint16_t *numbers, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        fprintf(out, "%s%u,", i % 24 ? "" : "\n", numbers[i]);
}

static void print_table(FILE *out, const rules_table *table)
{
    fputs("/* Generated from the files in rules/ by rules/compile.c. Do not edit. */\n"
          "#include \"rules/rules.h\"\n\n/* clang-format off */\n"
          "static const rules_rule rules[] = {\n",
          out);
    for (uint32_t i = 0; i < table->num_rules; i++)
        print_rule(out, &table->rules[i]);
    fputs("};\n\nstatic const uint16_t forms[] = {", out);
    print_numbers(out, table->forms, table->first_form[ARITH_FIRST_FUNCTION]);
    unsigned words = table->row_words * RULES_ROW_COUNT;
    fprintf(out, "\n};\n\nstatic const uint64_t rows[%u] = {", words);
    for (unsigned i = 0, printed = 0; i < words; i++) {
        if (table->rows[i])
            fprintf(out, "%s[%u]=%#" PRIx64 ",", printed++ % 4 ? "" : "\n", i, table->rows[i]);
    }
    fprintf(out, "\n};\n\nconst rules_table rules_builtin = {rules, %u, %u, forms, rows, {",
            (unsigned)table->num_rules, (unsigned)table->row_words);
    print_numbers(out, table->first_form, ARITH_FIRST_FUNCTION + 1);
    fputs("\n}, {", out);
    print_numbers(out, table->first_lowered_form, ARITH_FIRST_FUNCTION);
    fprintf(out, "\n}, %u, %u};\n", table->has_vector_roots, table->asks_about_uses);
}

static void compile(util_arena *arena, const char *output, char **paths)
{
    const rules_table *table = NULL;
    do {
        FILE *in = fopen(*paths, "rb");
        if (!in)
            util_fail(arena->trap, HONE_ERROR_INPUT, "%s: cannot be read", *paths);
        util_text text = {.arena = arena};
        char piece[4096];
        for (size_t size; (size = fread(piece, 1, sizeof piece, in)) != 0;)
            util_text_append(&text, piece, size);
        fclose(in);
        table = rules_parse(arena, table, *paths, util_text_string(&text), text.chars.count);
    } while (*++paths);
    FILE *out = fopen(output, "wb");
    if (out)
        print_table(out, table);
    if (!out || fclose(out) != 0)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: cannot be written", output);
}

int main(int argc, char **argv)
{
    static util_trap trap;
    static util_arena arena;
    if (argc < 3) {
        fputs("usage: compile OUTPUT.c FILE.rules...\n", stderr);
        return 2;
    }
    util_arena_init(&arena, util_system_allocator(), &trap);
    if (setjmp(trap.jump) != 0) {
        fprintf(stderr, "%s\n", trap.message);
        return EXIT_FAILURE;
    }
    compile(&arena, argv[1], argv + 2);
    util_arena_destroy(&arena);
    return EXIT_SUCCESS;
}
