/* table.c: the names that different drivers and formats give to one measure or stage. */
#include "report/report.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

/* Ours, the usual one in shader-db logs, and those of other drivers. */
static const char *const stage_names[][4] = {
    {"vert", "VS", "MESA_SHADER_VERTEX", "vertex"},
    {"tesc", "TCS", "MESA_SHADER_TESS_CTRL", "HS"},
    {"tese", "TES", "MESA_SHADER_TESS_EVAL", "DS"},
    {"geom", "GS", "MESA_SHADER_GEOMETRY", "geometry"},
    {"frag", "FS", "MESA_SHADER_FRAGMENT", "PS"},
    {"comp", "CS", "MESA_SHADER_COMPUTE", "compute"},
    {"task", "TASK", "MESA_SHADER_TASK", "TS"},
    {"mesh", "MESH", "MESA_SHADER_MESH", "MS"},
};

static const char *stage_name(const char *label, size_t style)
{
    for (size_t stage = 0; stage < UTIL_COUNT(stage_names); stage++) {
        for (size_t i = 0; i < UTIL_COUNT(stage_names[0]); i++) {
            if (!strcasecmp(label, stage_names[stage][i]))
                return stage_names[stage][style];
        }
    }
    return label;
}

const char *report_plain_stage(const char *label)
{
    return stage_name(label, 0);
}

const char *report_shader_db_stage(const char *stage)
{
    return stage_name(stage, 1);
}

const char *report_measure_name(const char *name)
{
    return !strcasecmp(name, "inst") || !strcasecmp(name, "instrs") ? "instructions" : name;
}

static int plain_letter(char c)
{
    return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c);
}

/* Drivers and spreadsheets differ in case, and in what stands between words. */
static bool is_same_measure(const char *a, const char *b)
{
    for (a = report_measure_name(a), b = report_measure_name(b); *a; a++, b++) {
        if (plain_letter(*a) != plain_letter(*b))
            return false;
    }
    return !*b;
}

int report_find_column(const report_table *table, const char *name)
{
    for (uint32_t i = 0; i < table->columns.count; i++) {
        if (is_same_measure(name, table->columns.data[i].name))
            return (int)i;
    }
    return -1;
}

double report_value(const report_row *row, int column)
{
    return column >= 0 && (uint32_t)column < row->num_values ? row->values[column] : NAN;
}

void report_add_spirv_columns(util_arena *arena, report_table *table)
{
    static const char *const names[] = {
#define X(id, name) name,
        REPORT_SPIRV_COLUMNS(X)
#undef X
    };
    for (size_t i = 0; i < UTIL_COUNT(names); i++)
        UTIL_PUSH(arena, table->columns, (report_column){.name = names[i]});
}
