/* The text of rules into trees of nodes. RULES_MAX_NODES bounds the recursion. */
#include "rules/syntax.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum part {
    IN_PATTERN,
    IN_RESULT,
    IN_CONDITION
} part;

typedef struct parser {
    rules_lexer lexer;
    bool is_lowered, is_identity; /* the file says so */
    rules_token op;               /* what `op` stands for, if the rule began with `for` */
    util_text text;               /* of the rule so far */
    rules_draft draft;
    part part;
    unsigned depth;
    rules_token variables[RULES_MAX_VARIABLES];
    bool is_constant[RULES_MAX_VARIABLES];
    unsigned num_variables;
} parser;

/* Other names, and operations that SPIR-V spells with several. Each body uses each operand once. */
typedef struct shorthand {
    char name[20];
    uint8_t num_operands;
    char body[48];
} shorthand;

static const shorthand shorthands[] = {
    {"i2b", 1, "(ine a 0x0)"},
    {"f2b", 1, "(fneu a 0.0)"},
    {"b2i", 1, "(bcsel a 0x1 0x0)"},
    {"b2f", 1, "(bcsel a 1.0 0.0)"},
    {"shl", 2, "(ishl a b)"},
    {"ubfe", 3, "(ubitfield_extract a b c)"},
    {"ibfe", 3, "(ibitfield_extract a b c)"},
    {"extract_u8", 2, "(ubitfield_extract a (imul b 8) 8)"},
    {"extract_i8", 2, "(ibitfield_extract a (imul b 8) 8)"},
    {"extract_u16", 2, "(ubitfield_extract a (imul b 16) 16)"},
    {"extract_i16", 2, "(ibitfield_extract a (imul b 16) 16)"},
    {"igt", 2, "(ilt b a)"},
    {"ile", 2, "(ige b a)"},
    {"ugt", 2, "(ult b a)"},
    {"ule", 2, "(uge b a)"},
    {"fgt", 2, "(flt b a)"},
    {"fle", 2, "(fge b a)"},
    {"fne", 2, "(fneu a b)"},
    {"fsat", 1, "(fclamp a 0.0 1.0)"},
    {"frcp", 1, "(fdiv 1.0 a)"},
    {"not", 1, "(inot a)"},
    {"and", 2, "(iand a b)"},
    {"or", 2, "(ior a b)"},
    {"zero_or_one", 1, "(ult (upper_bound a) 2)"},
    {"nonnegative", 1, "(ilt (known_zeros a) 0)"},
    {"only_low_bits", 1, "(ieq (ushr (used_bits) a) 0x0)"},
};

#define FAIL(p, at, ...) rules_syntax_error(&(p)->lexer, at, __VA_ARGS__)

static bool is_word(rules_token token, const char *word)
{
    return token.kind == RULES_TOKEN_WORD && strlen(word) == (size_t)token.length &&
           memcmp(token.start, word, (size_t)token.length) == 0;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool ends_rule(rules_token token)
{
    return token.kind == RULES_TOKEN_END || token.kind == RULES_TOKEN_LABEL;
}

static _Noreturn void expected(const parser *p, const char *what)
{
    rules_token token = p->lexer.token;
    if (ends_rule(token))
        FAIL(p, p->lexer.previous_end, "expected %s before the end of the rule", what);
    FAIL(p, token.start, "expected %s, not '%.*s'", what, token.length, token.start);
}

static rules_token take(parser *p, rules_token_kind kind, const char *what)
{
    rules_token token = p->lexer.token;
    if (token.kind != kind)
        expected(p, what);
    if (p->text.chars.count && UTIL_LAST(p->text.chars) != '(' && kind != RULES_TOKEN_CLOSE)
        util_text_append(&p->text, " ", 1);
    util_text_append(&p->text, token.start, (size_t)token.length);
    rules_lexer_advance(&p->lexer);
    return token;
}

static unsigned add_node(parser *p, const char *at, rules_node node, unsigned types)
{
    rules_draft *draft = &p->draft;
    if (draft->num_nodes == RULES_MAX_NODES)
        FAIL(p, at, "a rule may have %d operations and operands at most", RULES_MAX_NODES);
    draft->nodes[draft->num_nodes] = node;
    draft->places[draft->num_nodes] = at;
    draft->types[draft->num_nodes] = (uint8_t)types;
    return draft->num_nodes++;
}

/* Leaves */

/* Takes the digits from `digits` to the end of the word off it, and gives that width's types. */
static unsigned take_width(const parser *p, rules_token *word, const char *digits)
{
    static const struct {
        char text[3];
        uint8_t types;
    } widths[] = {{"1", RULES_BOOLS},
                  {"8", 1 << RULES_INT8},
                  {"16", 1 << RULES_INT16 | 1 << RULES_FLOAT16},
                  {"32", 1 << RULES_INT32 | 1 << RULES_FLOAT32},
                  {"64", 1 << RULES_INT64 | 1 << RULES_FLOAT64}};
    rules_token width = {RULES_TOKEN_WORD, digits, (int)(word->start + word->length - digits)};
    word->length -= width.length;
    for (size_t i = 0; i < UTIL_COUNT(widths); i++) {
        if (is_word(width, widths[i].text))
            return widths[i].types;
    }
    FAIL(p, digits, "a width is 1, 8, 16, 32 or 64");
}

static unsigned take_annotation(const parser *p, rules_token *word)
{
    const char *mark = memchr(word->start, '@', (size_t)word->length);
    if (!mark)
        return 0xff;
    unsigned types = take_width(p, word, mark + 1);
    word->length--;
    return types;
}

/* The point is moved into the exponent, because strtod reads it by the locale. */
static bool read_float(const char *text, double *value)
{
    char plain[160];
    size_t length = 0;
    long exponent = 0;
    bool after_point = false;
    for (; is_digit(*text) || (*text == '.' && !after_point); text++) {
        if (*text == '.') {
            after_point = true;
        } else {
            plain[length++] = *text;
            exponent -= after_point;
        }
    }
    if (*text == 'e' || *text == 'E') {
        char *end;
        long written = strtol(text + 1, &end, 10);
        if (end == text + 1 || written < -9999 || written > 9999)
            return false;
        exponent += written;
        text = end;
    }
    snprintf(plain + length, sizeof plain - length, "e%ld", exponent);
    *value = strtod(plain, NULL);
    return length && !*text && arith_float_is_finite(64, arith_double_bits(*value));
}

static unsigned add_literal(parser *p, const char *at, uint64_t value, unsigned types)
{
    rules_node node = {.op = ARITH_LITERAL, .flags = RULES_CONSTANT, .value = value};
    unsigned index = add_node(p, at, node, types);
    p->draft.as_double[index] = value;
    return index;
}

static unsigned parse_number(parser *p, rules_token word, const char *at)
{
    char text[128];
    snprintf(text, sizeof text, "%.*s", word.length, word.start);
    bool negative = text[0] == '-';
    const char *digits = text + (negative || text[0] == '+');
    bool is_hex = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X');
    uint64_t sign = negative ? arith_sign_bit(64) : 0;
    double real;
    if (strcmp(digits, "inf") == 0)
        return add_literal(p, at, sign | arith_float_infinity(64), RULES_FLOATS);
    if (!is_hex && strpbrk(digits, ".eE") && read_float(digits, &real))
        return add_literal(p, at, sign | arith_double_bits(real), RULES_FLOATS);

    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, is_hex ? 16 : 10);
    if (!is_digit(digits[0]) || *end)
        FAIL(p, at, "'%s' is not a number", text);
    unsigned types = (magnitude == 0 || (negative && magnitude == 1)) ? RULES_BOOLS : 0;
    for (rules_type type = RULES_INT8; type <= RULES_INT64; type++) {
        unsigned bits = rules_type_bits(type);
        types |= (unsigned)(magnitude <= (negative ? arith_sign_bit(bits) : util_mask(bits)))
                 << type;
    }
    if (errno || !types)
        FAIL(p, at, "%s does not fit in 64 bits", text);
    unsigned index = add_literal(p, at, negative ? -magnitude : magnitude,
                                 is_hex ? types & RULES_INTS : types | RULES_FLOATS);
    p->draft.as_double[index] =
        sign | arith_float_from_integer(&(arith_float_status){0}, 64, false, magnitude);
    return index;
}

static unsigned add_option(parser *p, rules_token word)
{
    if (p->part != IN_CONDITION)
        FAIL(p, word.start, "a target option belongs after 'if'");
    if (memchr(word.start, '@', (size_t)word.length))
        FAIL(p, word.start, "a target option has no width");
    rules_node node = {.op = ARITH_OPTION,
                       .flags = RULES_CONSTANT,
                       .value = p->text.chars.count - (unsigned)word.length};
    return add_node(p, word.start, node, RULES_BOOLS);
}

/* `written` is the whole token, which was the last to be taken. */
static unsigned parse_variable(parser *p, rules_token word, rules_token written)
{
    bool has_mark = word.length && word.start[0] == '#';
    word.start += has_mark;
    word.length -= has_mark;
    bool is_name = word.length > 0 && !is_digit(word.start[0]);
    for (int i = 0; i < word.length; i++)
        is_name = is_name && !strchr(".#+-", word.start[i]);
    if (!is_name)
        FAIL(p, written.start, "'%.*s' is not a variable's name", written.length, written.start);

    unsigned number = 0;
    while (number < p->num_variables &&
           (p->variables[number].length != word.length ||
            memcmp(p->variables[number].start, word.start, (size_t)word.length) != 0))
        number++;
    if (number == p->num_variables) {
        if (p->part == IN_CONDITION && word.length > 4 && memcmp(word.start, "has_", 4) == 0)
            return add_option(p, written);
        if (p->part != IN_PATTERN)
            FAIL(p, word.start, "the pattern has no variable '%.*s'", word.length, word.start);
        if (number == RULES_MAX_VARIABLES)
            FAIL(p, word.start, "a rule may have %d variables at most", RULES_MAX_VARIABLES);
        p->variables[p->num_variables++] = word;
    }
    if (has_mark && p->part != IN_PATTERN && !p->is_constant[number])
        FAIL(p, written.start, "'#' belongs in the pattern");
    p->is_constant[number] |= has_mark;
    rules_node node = {.op = ARITH_VARIABLE,
                       .flags = p->is_constant[number] ? RULES_CONSTANT : 0,
                       .args = {(uint8_t)number},
                       .value = p->text.chars.count - (unsigned)written.length + has_mark};
    return add_node(p, written.start, node, 0xff);
}

static unsigned add_operation(parser *p, const char *at, arith_op op, const uint8_t *args);

/* Small letters name lanes of the first operand, and capitals those of the second. */
static uint64_t read_picks(const parser *p, rules_token letters, arith_op op)
{
    static const char names[] = "xyzwXYZW";
    const char *what = op == ARITH_SHUFFLE
                           ? "a shuffle takes 2 to 4 of xyzw from its first operand and XYZW from "
                             "its second, and some of each"
                           : "a swizzle is 1 to 4 of the letters xyzw";
    uint64_t picks = 0;
    unsigned sources = 0;
    for (int i = 0; i < letters.length; i++) {
        const char *name = strchr(names, letters.start[i]);
        if (!name || i == RULES_MAX_LANES)
            FAIL(p, letters.start + i, "%s", what);
        picks |= (uint64_t)(RULES_PICK_PRESENT | (name - names)) << 4 * i;
        sources |= (name - names) & RULES_PICK_SECOND ? 2 : 1;
    }
    if (sources != (op == ARITH_SHUFFLE ? 3 : 1))
        FAIL(p, letters.start, "%s", what);
    return picks;
}

/* As in v.zyx. */
static unsigned parse_swizzled(parser *p, rules_token word, rules_token written)
{
    const char *dot = memchr(word.start, '.', (size_t)word.length);
    if (!dot)
        return parse_variable(p, word, written);
    rules_token letters = {word.kind, dot + 1, (int)(word.start + word.length - dot - 1)};
    word.length -= letters.length + 1;
    uint8_t variable = (uint8_t)parse_variable(p, word, written);
    unsigned index = add_operation(p, written.start, ARITH_SWIZZLE, &variable);
    p->draft.nodes[index].value = read_picks(p, letters, ARITH_SWIZZLE);
    return index;
}

static unsigned parse_leaf(parser *p)
{
    if (is_word(p->lexer.token, "if") || is_word(p->lexer.token, "needs"))
        expected(p, "a value");
    rules_token written = take(p, RULES_TOKEN_WORD, "a value"), word = written;
    unsigned types = take_annotation(p, &word), index;
    if (is_word(word, "true") || is_word(word, "false")) {
        index = add_literal(p, word.start, is_word(word, "true"), RULES_BOOLS);
    } else if (is_word(word, "int_min") || is_word(word, "int_max")) {
        index =
            add_literal(p, word.start, arith_sign_bit(64) - is_word(word, "int_max"), RULES_INTS);
        p->draft.nodes[index].flags |= RULES_TOP_ALIGNED;
    } else if (is_digit(word.start[0]) || strchr("+-.", word.start[0]) || is_word(word, "inf")) {
        index = parse_number(p, word, word.start);
    } else {
        index = parse_swizzled(p, word, written);
    }
    p->draft.types[index] &= types;
    return index;
}

/* Operations */

static arith_op find_op(rules_token word)
{
    for (arith_op op = ARITH_NONE + 1; op < ARITH_VARIABLE; op++) {
        if (is_word(word, arith_ops[op].name))
            return op;
    }
    return ARITH_NONE;
}

static const shorthand *find_shorthand(rules_token word)
{
    for (size_t i = 0; i < UTIL_COUNT(shorthands); i++) {
        if (is_word(word, shorthands[i].name))
            return &shorthands[i];
    }
    return NULL;
}

/* It is always an instruction, which the optimizer folds if its operands are constants. */
static unsigned add_vector_operation(parser *p, const char *at, arith_op op, const uint8_t *args)
{
    const arith_op_info *info = &arith_ops[op];
    if (p->part == IN_CONDITION)
        FAIL(p, at, "a condition works lane by lane, so it cannot have %s", info->name);
    if (op == ARITH_LANE) {
        const rules_node *index = &p->draft.nodes[args[1]];
        if (index->op == ARITH_LITERAL
                ? index->value >= RULES_MAX_LANES
                : index->op != ARITH_VARIABLE || !(index->flags & RULES_CONSTANT))
            FAIL(p, p->draft.places[args[1]], "a lane is 0, 1, 2, 3 or a constant such as #i");
    }
    rules_node node = {.op = (uint8_t)op};
    memcpy(node.args, args, info->num_operands);
    p->draft.mixes_lanes = true;
    return add_node(p, at, node, 0xff);
}

static unsigned add_operation(parser *p, const char *at, arith_op op, const uint8_t *args)
{
    const arith_op_info *info = &arith_ops[op];
    if (arith_is(op, ARITH_VECTOR))
        return add_vector_operation(p, at, op, args);
    rules_node node = {.op = (uint8_t)op, .flags = p->part == IN_PATTERN ? 0 : RULES_CONSTANT};
    for (unsigned i = 0; i < info->num_operands; i++) {
        const rules_node *operand = &p->draft.nodes[args[i]];
        node.args[i] = args[i];
        if (info->flags & ARITH_FACT) {
            if (operand->op != ARITH_VARIABLE)
                FAIL(p, p->draft.places[args[i]], "%s takes a variable", info->name);
        } else if (!(operand->flags & RULES_CONSTANT)) {
            if (p->part == IN_CONDITION || (p->part == IN_RESULT && arith_is(op, ARITH_FUNCTION)))
                FAIL(p, p->draft.places[args[i]],
                     "%s needs a constant here; write '#' before the variable in the pattern",
                     info->name);
            node.flags = 0;
        }
    }
    if (p->part == IN_PATTERN && arith_is(op, ARITH_FUNCTION))
        FAIL(p, at, "%s is not an instruction, so a pattern cannot match it", info->name);
    p->draft.rule.is_lowered |= arith_is(op, ARITH_LOWERED) && !(node.flags & RULES_CONSTANT);
    return add_node(p, at, node, 0xff);
}

/* A product of literals is worked out at once, so that a pattern can match it. */
static unsigned expand(parser *p, const char *at, rules_lexer *body, const uint8_t *operands)
{
    rules_token token = body->token;
    rules_lexer_advance(body);
    if (token.kind == RULES_TOKEN_WORD)
        return is_digit(token.start[0]) ? parse_number(p, token, at)
                                        : operands[token.start[0] - 'a'];
    arith_op op = find_op(body->token);
    rules_lexer_advance(body);
    uint8_t args[ARITH_MAX_OPERANDS] = {0};
    for (unsigned i = 0; body->token.kind != RULES_TOKEN_CLOSE; i++)
        args[i] = (uint8_t)expand(p, at, body, operands);
    rules_lexer_advance(body);
    rules_node *first = &p->draft.nodes[args[0]];
    if (op == ARITH_IMUL && first->op == ARITH_LITERAL) {
        first->value *= p->draft.nodes[--p->draft.num_nodes].value;
        return args[0];
    }
    return add_operation(p, at, op, args);
}

static unsigned parse_expression(parser *p);

static unsigned parse_operation(parser *p)
{
    if (is_word(p->lexer.token, "option")) {
        take(p, RULES_TOKEN_WORD, "");
        return add_option(p, take(p, RULES_TOKEN_WORD, "the name of a target option"));
    }
    if (p->op.length && is_word(p->lexer.token, "op"))
        p->lexer.token = p->op;
    rules_token word = take(p, RULES_TOKEN_WORD, "an operation");
    bool once = word.length > 5 && memcmp(word.start + word.length - 5, ".once", 5) == 0;
    word.length -= once ? 5 : 0;
    if (once && p->part != IN_PATTERN)
        FAIL(p, word.start + word.length, "'.once' belongs in the pattern");
    unsigned types = take_annotation(p, &word);
    if (word.length > 3 && word.start[1] == '2' && is_digit(word.start[3]))
        types &= take_width(p, &word, word.start + 3); /* as in f2i32 */
    arith_op op = find_op(word);
    const shorthand *known = find_shorthand(word);
    if (!op && !known)
        FAIL(p, word.start, "unknown operation '%.*s'", word.length, word.start);

    bool has_picks = op == ARITH_SWIZZLE || op == ARITH_SHUFFLE;
    unsigned wanted = op ? arith_ops[op].num_operands + has_picks : known->num_operands, count = 0;
    uint64_t picks = 0;
    uint8_t args[ARITH_MAX_OPERANDS] = {0};
    while (p->lexer.token.kind == RULES_TOKEN_OPEN || p->lexer.token.kind == RULES_TOKEN_WORD ||
           p->lexer.token.kind == RULES_TOKEN_CLOSE) {
        bool closes = p->lexer.token.kind == RULES_TOKEN_CLOSE;
        if (closes != (count == wanted))
            FAIL(p, p->lexer.token.start, "%.*s takes %u operand%s", word.length, word.start,
                 wanted, wanted == 1 ? "" : "s");
        if (closes)
            break;
        if (++count == wanted && has_picks)
            picks = read_picks(p, take(p, RULES_TOKEN_WORD, "lanes, such as zyx"), op);
        else
            args[count - 1] = (uint8_t)parse_expression(p);
    }
    if (count < wanted)
        expected(p, "an operand");

    unsigned index;
    if (op) {
        index = add_operation(p, word.start, op, args);
        p->draft.nodes[index].value = picks;
    } else {
        rules_lexer body = rules_lexer_start(p->lexer.trap, "", known->body, strlen(known->body));
        index = expand(p, word.start, &body, args);
    }
    p->draft.types[index] &= types;
    p->draft.nodes[index].flags |= once ? RULES_ONCE : 0;
    return index;
}

static unsigned parse_expression(parser *p)
{
    if (p->lexer.token.kind != RULES_TOKEN_OPEN)
        return parse_leaf(p);
    if (++p->depth > RULES_MAX_NODES)
        FAIL(p, p->lexer.token.start, "the rule is nested too deeply");
    take(p, RULES_TOKEN_OPEN, "'('");
    unsigned index = parse_operation(p);
    take(p, RULES_TOKEN_CLOSE, "')'");
    p->depth--;
    return index;
}

/* Rules */

static bool clause_goes_on(const parser *p)
{
    rules_token token = p->lexer.token;
    return !ends_rule(token) && !is_word(token, "if") && !is_word(token, "needs");
}

static void parse_conditions(parser *p)
{
    rules_rule *rule = &p->draft.rule;
    do {
        uint8_t both[] = {rule->condition, (uint8_t)parse_expression(p)};
        const char *at = p->draft.places[both[1]];
        if (!(p->draft.nodes[both[1]].flags & RULES_CONSTANT))
            FAIL(p, at,
                 "a condition needs a constant here; write '#' before the variable in the "
                 "pattern");
        p->draft.types[both[1]] &= RULES_BOOLS;
        p->draft.nodes[both[1]].flags |= RULES_REQUIRED;
        bool is_first = rule->condition == rule->result;
        rule->condition = is_first ? both[1] : (uint8_t)add_operation(p, at, ARITH_IAND, both);
    } while (clause_goes_on(p));
}

static void parse_needs(parser *p)
{
    static const char names[][10] = {"nnan",     "ninf",    "nsz",      "arcp",
                                     "contract", "reassoc", "transform"};
    static const char wanted[] = "nnan, ninf, nsz, arcp, contract, reassoc or transform";
    rules_rule *rule = &p->draft.rule;
    do {
        size_t bit = 0;
        while (bit < UTIL_COUNT(names) && !is_word(p->lexer.token, names[bit]))
            bit++;
        if (bit == UTIL_COUNT(names))
            expected(p, wanted);
        take(p, RULES_TOKEN_WORD, wanted);
        rule->needs |= 1u << bit;
    } while (clause_goes_on(p));
    /* The reals have no NaN, no infinity and one zero, and a proof over them may reassociate. */
    if (rule->needs & RULES_REAL)
        rule->needs |= RULES_NNAN | RULES_NINF | RULES_NSZ | RULES_REASSOC;
}

static void find_examined_operands(rules_draft *draft)
{
    const rules_node *nodes = draft->nodes, *root = &nodes[draft->rule.pattern];
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        for (unsigned arg = 0; !draft->mixes_lanes && arg < arith_ops[root->op].num_operands;
             arg++) {
            const rules_node *operand = &nodes[root->args[arg]];
            if (arith_is(nodes[i].op, ARITH_ANALYSIS) && operand->op == ARITH_VARIABLE &&
                operand->args[0] == nodes[nodes[i].args[0]].args[0])
                draft->rule.examined |= 1u << arg;
        }
    }
}

static void check_operations(parser *p)
{
    const rules_draft *draft = &p->draft;
    for (unsigned i = 0; i < draft->num_nodes; i++) {
        arith_op op = draft->nodes[i].op;
        const char *name = arith_ops[op].name;
        if (arith_is(op, ARITH_REAL_BOUND) && !(draft->rule.needs & RULES_REAL))
            FAIL(p, draft->places[i], "%s holds over the reals, so the rule needs reassoc", name);
        if (draft->rule.is_lowered &&
            (op == ARITH_USED_ONCE || arith_is(op, ARITH_REAL_BOUND | ARITH_USES | ARITH_VECTOR)))
            FAIL(p, draft->places[i], "%s is not known in the lowered form", name);
    }
}

static rules_rule parse_rule(parser *p, util_arena *arena, const char *name)
{
    *p = (parser){
        .lexer = p->lexer,
        .is_lowered = p->is_lowered,
        .is_identity = p->is_identity,
        .op = p->op,
        .text = {.arena = arena},
        .draft.rule = {.name = name, .is_lowered = p->is_lowered, .is_identity = p->is_identity}};
    rules_draft *draft = &p->draft;
    rules_rule *rule = &draft->rule;
    if (p->lexer.token.kind != RULES_TOKEN_OPEN)
        expected(p, "a pattern such as (iadd x 0)");
    rule->pattern = (uint8_t)parse_expression(p);
    for (unsigned i = 0; i < rule->pattern; i++) {
        if (draft->nodes[i].op == ARITH_VARIABLE && p->is_constant[draft->nodes[i].args[0]])
            draft->nodes[i].flags |= RULES_CONSTANT;
    }
    take(p, RULES_TOKEN_ARROW, "'=>'");
    p->part = IN_RESULT;
    rule->condition = rule->result = (uint8_t)parse_expression(p);
    p->part = IN_CONDITION;
    while (!ends_rule(p->lexer.token)) {
        if (clause_goes_on(p))
            expected(p, "'if', 'needs' or the next rule");
        if (is_word(take(p, RULES_TOKEN_WORD, ""), "if"))
            parse_conditions(p);
        else
            parse_needs(p);
    }
    for (unsigned i = 0; rule->is_lowered && i < draft->num_nodes; i++)
        draft->types[i] &= RULES_LOWERED_TYPES;
    check_operations(p);
    rules_infer(&p->lexer, draft);
    find_examined_operands(draft);
    rule->text = util_text_string(&p->text);
    rule->nodes = memcpy(UTIL_NEW_RAW(arena, rules_node, draft->num_nodes), draft->nodes,
                         draft->num_nodes * sizeof(rules_node));
    for (unsigned i = 0; i < draft->num_nodes; i++)
        rule->is_late |=
            rule->needs || rules_needs_uses(rule, i) || arith_is(rule->nodes[i].op, ARITH_ANALYSIS);
    if (draft->mixes_lanes)
        rule->shapes = memcpy(UTIL_NEW_RAW(arena, rules_shape, draft->num_nodes), draft->shapes,
                              draft->num_nodes * sizeof(rules_shape));
    return *rule;
}

static void parse_version(parser *p)
{
    if (!is_word(p->lexer.token, "version"))
        return;
    rules_lexer_advance(&p->lexer);
    if (!is_word(p->lexer.token, "1"))
        FAIL(p, p->lexer.token.start, "this hone reads only version 1 of the rule language");
    rules_lexer_advance(&p->lexer);
}

typedef UTIL_VEC(rules_rule) rule_list;

static void add_rule(parser *p, util_arena *arena, rule_list *rules, rules_token label)
{
    util_text name = {.arena = arena};
    util_text_printf(&name, "%.*s%s%.*s", label.length, label.start, p->op.length ? "." : "",
                     p->op.length, p->op.length ? p->op.start : "");
    if (rules->count == RULES_MAX_RULES)
        FAIL(p, label.start, "there may be %d rules at most", RULES_MAX_RULES);
    for (uint32_t i = 0; i < rules->count; i++) {
        if (strcmp(rules->data[i].name, util_text_string(&name)) == 0)
            FAIL(p, label.start, "there is already a rule named '%s'", rules->data[i].name);
    }
    UTIL_PUSH(arena, *rules, parse_rule(p, arena, util_text_string(&name)));
}

/* `for (a b) RULE` reads the rule once for each operation. */
static void add_family(parser *p, util_arena *arena, rule_list *rules, rules_token label)
{
    rules_lexer_advance(&p->lexer);
    if (p->lexer.token.kind != RULES_TOKEN_OPEN)
        expected(p, "a list of operations, as in (iand ior)");
    rules_lexer_advance(&p->lexer);
    rules_lexer list = p->lexer;
    while (p->lexer.token.kind == RULES_TOKEN_WORD)
        rules_lexer_advance(&p->lexer);
    if (p->lexer.token.kind != RULES_TOKEN_CLOSE || list.token.kind != RULES_TOKEN_WORD)
        expected(p, "an operation");
    rules_lexer_advance(&p->lexer);
    for (rules_lexer body = p->lexer; list.token.kind == RULES_TOKEN_WORD;
         rules_lexer_advance(&list)) {
        p->lexer = body;
        p->op = list.token;
        add_rule(p, arena, rules, label);
    }
    p->op = (rules_token){0};
}

const rules_table *rules_parse(util_arena *arena, const rules_table *base, const char *file,
                               const char *text, size_t size)
{
    rule_list rules = {0};
    for (uint32_t i = 0; base && i < base->num_rules; i++)
        UTIL_PUSH(arena, rules, base->rules[i]);
    parser p = {.lexer = rules_lexer_start(arena->trap, file, text, size)};
    parse_version(&p);
    p.is_lowered = is_word(p.lexer.token, "lowered");
    p.is_identity = is_word(p.lexer.token, "identities");
    if (p.is_lowered || p.is_identity)
        rules_lexer_advance(&p.lexer);
    if (p.lexer.token.kind == RULES_TOKEN_END)
        util_fail(arena->trap, HONE_ERROR_INPUT, "%s: the file has no rules", file);
    while (p.lexer.token.kind != RULES_TOKEN_END) {
        rules_token label = p.lexer.token;
        if (label.kind != RULES_TOKEN_LABEL)
            expected(&p, "a rule's name and a colon");
        rules_lexer_advance(&p.lexer);
        (is_word(p.lexer.token, "for") ? add_family : add_rule)(&p, arena, &rules, label);
    }
    rules_table *table = UTIL_NEW(arena, rules_table, 1);
    table->rules = rules.data;
    table->num_rules = rules.count;
    rules_index(arena, table);
    return table;
}
