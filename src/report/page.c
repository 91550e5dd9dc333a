/* page.c: a comparison as one HTML file. page.html draws everything from the JSON put into it. */
#include "report/json.h"
#include "report/report.h"

#define CODE_BUDGET ((size_t)48 << 20) /* a browser still opens this at once */

/* page.html, embedded by the build. */
extern const unsigned char report_page_template[];

static json_t *json_of_result(util_arena *arena, const report_result *r)
{
    const char *verdict = r->verdict == REPORT_HELPED    ? "helped"
                          : r->verdict == REPORT_HURT    ? "HURT"
                          : r->verdict == REPORT_TOO_FEW ? ""
                                                         : "inconclusive";
    return json_pack(
        "{so sb sb s[ff] s[ff] si si s[ff] ss}", "name", report_json_text(arena, r->measure.name),
        "higherIsBetter", r->measure.higher_is_better, "setsNoneAside", r->sets_none_aside, "total",
        r->total_before, r->total_after, "affected", r->affected_before, r->affected_after,
        "helped", (int)r->helped.list.count, "hurt", (int)r->hurt.list.count, "interval",
        r->ratio.low, r->ratio.high, "verdict", verdict);
}

static json_t *json_of_shader(util_arena *arena, const report_row *row)
{
    return json_pack("{so so so}", "name", report_json_text(arena, row->name), "stage",
                     report_json_text(arena, report_plain_stage(row->stage)), "detail",
                     report_json_text(arena, row->detail));
}

static json_t *json_of_pair(util_arena *arena, const report_comparison *c, const report_pair *pair,
                            size_t *code_budget)
{
    json_t *shader = json_of_shader(arena, pair->before), *values = json_array();
    for (const report_result *r = c->results.data; r < UTIL_END(c->results); r++) {
        json_array_append_new(
            values,
            json_pack("[oo]", report_json_number(report_value(pair->before, r->column_before)),
                      report_json_number(report_value(pair->after, r->column_after))));
    }
    json_object_set_new(shader, "values", values);
    json_object_set_new(shader, "setAside", json_boolean(pair->set_aside));
    if (!pair->before->code || !pair->after->code)
        return shader;
    size_t size = strlen(pair->before->code) + strlen(pair->after->code);
    if (size > *code_budget) {
        json_object_set_new(shader, "codeLeftOut", json_true());
        return shader;
    }
    *code_budget -= size;
    json_object_set_new(shader, "code",
                        json_pack("[oo]", report_json_text(arena, pair->before->code),
                                  report_json_text(arena, pair->after->code)));
    return shader;
}

static json_t *json_of_shaders(util_arena *arena, const report_row *rows, uint32_t count)
{
    json_t *shaders = json_array();
    for (uint32_t i = 0; i < count; i++)
        json_array_append_new(shaders, json_of_shader(arena, &rows[i]));
    return shaders;
}

static json_t *json_of_comparison(util_arena *arena, const report_comparison *c)
{
    json_t *measures = json_array(), *shaders = json_array();
    size_t code_budget = CODE_BUDGET;
    for (uint32_t i = 0; i < c->results.count; i++)
        json_array_append_new(measures, json_of_result(arena, &c->results.data[i]));
    for (uint32_t i = 0; i < c->pairs.count; i++)
        json_array_append_new(shaders, json_of_pair(arena, c, &c->pairs.data[i], &code_budget));
    util_text summary = {.arena = arena};
    report_print(c, &(report_options){.summary_only = true, .changes_only = true}, &summary);
    report_write_counts(c->after, &summary);
    return json_pack("{so so so so so so so}", "before", report_json_text(arena, c->before->source),
                     "after", report_json_text(arena, c->after->source), "summary",
                     report_json_text(arena, util_text_string(&summary)), "measures", measures,
                     "shaders", shaders, "lost",
                     json_of_shaders(arena, c->lost.data, c->lost.count), "gained",
                     json_of_shaders(arena, c->gained.data, c->gained.count));
}

void report_write_page(const report_comparison *comparison, util_text *out)
{
    report_fill_page(out, report_page_template, json_of_comparison(out->arena, comparison));
}
