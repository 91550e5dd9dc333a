#include "rules/rules.h"

static rules_set *own(util_arena *arena, rules_set **set)
{
    if (!*set)
        *set = UTIL_NEW(arena, rules_set, 1);
    return *set;
}

uint32_t rules_count(const rules_set *set)
{
    return rules_builtin.num_rules + (set && set->user ? set->user->num_rules : 0);
}

const rules_rule *rules_at(const rules_set *set, uint32_t index)
{
    return index < rules_builtin.num_rules ? &rules_builtin.rules[index]
                                           : &set->user->rules[index - rules_builtin.num_rules];
}

void rules_add(util_arena *arena, rules_set **set, const char *file, const char *text, size_t size)
{
    const rules_table *table = rules_parse(arena, *set ? (*set)->user : NULL, file, text, size);
    own(arena, set)->user = table;
}

bool rules_disable(util_arena *arena, rules_set **set, const char *name)
{
    bool found = false;
    size_t length = strlen(name);
    /* A user's rule may share its name with a built-in one. */
    for (uint32_t i = 0; i < rules_count(*set); i++) {
        const char *own_name = rules_at(*set, i)->name;
        if (strncmp(own_name, name, length) != 0 || (own_name[length] && own_name[length] != '.'))
            continue;
        rules_set *changed = own(arena, set);
        while (changed->disabled.count < UTIL_BITSET_WORDS(rules_count(changed)))
            UTIL_PUSH(arena, changed->disabled, 0);
        util_bit_set(changed->disabled.data, i);
        found = true;
    }
    return found;
}

static bool is_named(const char *whole, const char *name, size_t length)
{
    return strncmp(whole, name, length) == 0 && whole[length] == '\0';
}

static bool asks_about(const rules_rule *rule, const char *option)
{
    for (unsigned i = rule->result + 1u; i <= rule->condition; i++) {
        if (rule->nodes[i].op != ARITH_OPTION)
            continue;
        int length;
        const char *name = rules_node_name(rule, &rule->nodes[i], &length);
        if (is_named(option, name, (size_t)length))
            return true;
    }
    return false;
}

bool rules_add_option(util_arena *arena, rules_set **set, const char *name)
{
    for (uint32_t i = 0; i < rules_count(*set); i++) {
        if (asks_about(rules_at(*set, i), name)) {
            rules_set *changed = own(arena, set);
            UTIL_PUSH(arena, changed->options, util_copy_string(arena, name, strlen(name)));
            return true;
        }
    }
    return false;
}

bool rules_has_option(const rules_set *set, const char *name, size_t length)
{
    for (uint32_t i = 0; set && i < set->options.count; i++) {
        if (is_named(set->options.data[i], name, length))
            return true;
    }
    return false;
}
