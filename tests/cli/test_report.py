"""`hone report`: the figures, the logs that it reads, and the page."""

import json

import pytest

BEFORE = {"a": 100, "b": 200, "c": 300, "d": 400, "e": 50, "same": 950}
AFTER = {"a": 90, "b": 180, "c": 280, "d": 370, "e": 51, "same": 950}


def log(counts, loops=()):
    return "".join(
        f"{name} - FS shader: {count} inst, {int(name in loops)} loops\n"
        for name, count in counts.items()
    )


def tsv(counts):
    rows = (f"{name}\tfrag\tok\t{count}\t0\t\n" for name, count in counts.items())
    return "name\tstage\tstatus\tinstructions\tloops\tdetail\n" + "".join(rows)


def as_json(counts):
    shaders = [
        {"name": name, "stage": "frag", "status": "ok", "instructions": count, "loops": 0}
        for name, count in counts.items()
    ]
    columns = [{"name": "instructions"}, {"name": "loops"}]
    document = {"format": "hone-stats", "version": 1, "columns": columns, "shaders": shaders}
    return json.dumps(document, indent=2) + "\n"


@pytest.fixture
def report(hone, tmp_path):
    def run(before, after, *flags, status=0):
        (tmp_path / "before").write_bytes(before.encode())
        (tmp_path / "after").write_bytes(after.encode())
        result = hone("report", "before", "after", *flags, status=status)
        return result.stdout + result.stderr

    return run


def test_the_block_of_a_commit_message(report):
    # The changes are -10, -20, -20, -30 and 1: mean -15.8, standard error 5.257, t(4) 2.776.
    assert report(log(BEFORE), log(AFTER), "-s", "-c") == (
        "total instructions in shared programs: 2000 -> 1921 (-3.95%)\n"
        "instructions in affected programs: 1050 -> 971 (-7.52%)\n"
        "helped: 4\n"
        "HURT: 1\n"
        "helped stats (abs) min: 10 max: 30 x̄: 20.00 x̃: 20\n"
        "helped stats (rel) min: 6.67% max: 10.00% x̄: 8.54% x̃: 8.75%\n"
        "HURT stats (abs)   min: 1 max: 1 x̄: 1.00 x̃: 1\n"
        "HURT stats (rel)   min: 2.00% max: 2.00% x̄: 2.00% x̃: 2.00%\n"
        "95% mean confidence interval for instructions value: -30.40 -1.20\n"
        "95% mean confidence interval for instructions %-change: -12.57% -0.30%\n"
        "Instructions are helped.\n"
        "\n"
        "LOST:   0\n"
        "GAINED: 0\n"
    )


def test_the_other_verdicts(report):
    assert "Instructions are HURT." in report(log(AFTER), log(BEFORE))
    assert "Inconclusive result (value" in report(log(BEFORE), log(AFTER | {"e": 120}))
    assert "confidence" not in report(log(BEFORE), log(BEFORE | {"a": 1, "b": 1}))


def test_single_shaders_are_listed(report):
    after = log(AFTER | {"new": 1}).replace("same - FS shader: 950 inst", "same - FS failed: why")
    lines = [" ".join(line.split()) for line in report(log(BEFORE), after).splitlines()]
    assert lines[0] == "instructions helped: c FS: 300 -> 280 (-6.67%)"
    assert "instructions HURT: e FS: 50 -> 51 (2.00%)" in lines
    assert {"LOST: same FS: why, 0 loops", "GAINED: new FS", "LOST: 1", "GAINED: 1"} <= set(lines)
    assert "total instructions in shared programs: 1050 -> 971 (-7.52%)" in lines


def test_a_changed_loop_count_sets_a_shader_aside(report):
    before, after = log(BEFORE, loops=["a"]), log(BEFORE | {"a": 500})
    text = report(before, after)
    assert "total instructions in shared programs: 1900 -> 1900 (0.00%)" in text
    assert "total loops in shared programs: 1 -> 0" in text and "loops changed: 1\n" in text
    assert "2000 -> 2400" in report(before, after, "--ignore-loops", "--fail-on-hurt", status=1)


def test_fail_on_hurt(report):
    text = report(log(BEFORE), log(AFTER), "--fail-on-hurt", status=1)
    assert "HURT: 1" in text and text.endswith("--fail-on-hurt: 1 HURT in instructions\n")
    assert "HURT: 1" not in report(log(BEFORE), log(AFTER), "--fail-on-hurt", "-m", "loops")
    assert "LOST:   5" in report(log(BEFORE), log({"a": 1}), "--fail-on-hurt", status=1)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (
            "s/1.shader_test - FS SIMD16 shader: {n} inst, 0 loops, 80 cycles, {n}:2 spills:fills, "
            "3 sends, scheduled with mode lifo, Promoted 0 constants, compacted 96 to 64 bytes.",
            {"instructions": "HURT", "spills": "HURT"},
        ),
        (
            "s/1.shader_test - BVERT shader: 9 inst, {n} non-nops, {n} (ss), {n} waves, 0 loops",
            {"non-nops": "HURT", "(ss)": "HURT", "waves": "helped"},
        ),
        (
            "s/1.shader_test - MESA_SHADER_FRAGMENT shader: 9 inst, 0.{n}00000 cycles, {n} threads",
            {"cycles": "HURT", "threads": "helped"},
        ),
        ("s/1.shader_test - VS vec4 shader: {n} instructions. 0 loops.", {"instructions": "HURT"}),
        (
            "s/1.shader_test - Shader Stats: SGPRS: 16 Code Size: {n} Max Waves: {n} (PS, W64)",
            {"Code Size": "HURT", "Max Waves": "helped"},
        ),
        (
            "s/1.shader_test - Shader Stats: LDS: 0 Max Waves: 4, ParamExports: {n}, (VS, W64)",
            {"ParamExports": "HURT"},
        ),
        (
            "s/1.shader_test - type: 4, local: {n}, shared: 0, gpr: {n}, inst: {n}, bytes: 56",
            {"local": "HURT", "gpr": "HURT", "instructions": "HURT"},
        ),
        (
            "s/1.shader_test - FS shader: 9 instrs, {n} thread count, {n} read stalls",
            {"thread count": "helped", "read stalls": "HURT"},
        ),
    ],
    ids=["intel", "ir3", "panfrost", "old_intel", "radeonsi", "old_radeonsi", "nouveau", "v3d"],
)
def test_the_logs_of_mesas_drivers(report, line, expected):
    noise = "ATTENTION: default value of option overridden\n{}\nThread 0 took 1.5 seconds\n"
    text = report(noise.format(line.format(n=4)), noise.format(line.format(n=8)))
    listed = [row.split(":   ")[0] for row in text.splitlines() if "1.shader_test" in row]
    assert dict(row.rsplit(" ", 1) for row in listed) == expected


@pytest.mark.parametrize("form", [log, tsv, as_json])
def test_files_as_people_save_them(report, form):
    lines = form(AFTER).splitlines()
    lines.insert(3, "[warning] glthread - disabled for this shader: see the log")
    lines.insert(2, "")
    untidy = "\ufeffMESA: a stray line\r\n\r\n" + " \r\n".join(lines)
    assert report(log(BEFORE), untidy) == report(log(BEFORE), log(AFTER))


def test_a_missing_value_is_not_taken_for_zero(report):
    text = report(log(BEFORE), tsv(BEFORE | {"a": ""}).replace("\n", "\r"))
    assert "1900 -> 1900" in text and "one run lacks the measure: 1\n" in text


def test_a_spreadsheets_quotes_and_a_column_of_words(report):
    table = '"name"\t"stage"\t"status"\t"instrs"\t"bound"\n"a"\t"frag"\t"ok"\t"{}"\t"alu"\n'
    text = report(table.format(4), table.format(3))
    assert "total instructions in shared programs: 4 -> 3" in text and "bound" not in text


@pytest.mark.parametrize(
    ("after", "message"),
    [
        ("", "after: the file is empty"),
        ("a build log\n", "after: no statistics found"),
        (tsv({}), "after: no statistics found"),
        (log({"other": 1}), "no shader in common"),
        ("a - FS failed: why\n", "after: every shader failed"),
        ("a - FS shader: 3 cycles\n", "no measure in common"),
        (tsv({"a": "1,234"}), "after:2: not a plain number: 1,234"),
        (tsv({"a": 1, "b": "n/a"}), "after:3: not a plain number: n/a"),
        (tsv({"a": "n/a", "b": 1}), "after:2: not a plain number: n/a"),
        (tsv({"a": "1.234"}), "after:2: drop the point if it marks thousands"),
        (as_json({"a": 1, "b": "n/a"}), "shaders[1]: 'instructions' must be a number"),
        (tsv(AFTER)[:-6], "after:7: the row ends before its loops"),
        (as_json(AFTER)[:-20], "bad JSON"),
        (as_json(AFTER).replace('"version": 1', '"version": 2'), "only version 1"),
    ],
    ids=range(14),
)
def test_nothing_to_compare_is_an_error(report, after, message):
    assert message in report(log(BEFORE), after, status=1)


def test_measures_are_paired_by_name_or_else_named(report):
    before = "a - FS shader: 2 last-baryf, 1 cycles\n"
    after = "name\tstage\tLast Baryf\twaves\tbound\na\tfrag\t1\t4\talu\n"
    text = report(before, after)
    assert "total last-baryf in shared programs: 2 -> 1" in text
    assert text.endswith("warning: only one run measures cycles, waves\n")
    assert "'cycles'; they share last-baryf\n" in report(before, after, "-m", "cycles", status=1)


def test_one_stage(report):
    before, after = (log(BEFORE) + f"a - VS shader: {n} inst, 0 loops\n" for n in (7, 5))
    assert "shared programs: 7 -> 5 " in report(before, after, "--stage=vert")
    assert "shared programs: 2000 -> 2000 " in report(before, after, "-S", "FS")
    assert "no shader of the stage 'comp'" in report(before, after, "-S", "comp", status=1)


def test_strip_pairs_two_trees(report):
    before, after = log({"old/x/a": 2}), log({"new/x/a": 1})
    assert "give --strip=N" in report(before, after, status=1)
    assert "helped:   x/a FS" in report(before, after, "--strip=1")


@pytest.mark.release_only
def test_the_page_sorts_filters_and_keeps_names_as_text(report, tmp_path, browse):
    hostile = "</script><script>document.title='run'</script><img src=x>"
    report(log(BEFORE | {hostile: 10}), log(AFTER | {hostile: 5}), "--html", "page.html")
    page = tmp_path / "page.html"
    assert "http" not in page.read_text().replace("http-equiv", "")
    assert browse(
        page,
        """
        const all = selector => [...document.querySelectorAll(selector)];
        const names = () => all("#shaders tbody td:first-child").map(cell => cell.textContent);
        const seen = { title: document.title, images: all("img").length, first: names()[0] };
        seen.totals = all("#totals tbody tr:first-child td").map(cell => cell.textContent);
        seen.dots = ["circle", ".helped", ".hurt"].map(dots => all(`#plot ${dots}`).length);
        seen.changes = all("#changes circle").map(dot => Math.round(dot.getAttribute("cy")));
        all("#shaders th")[2].click();
        all("#shaders th")[2].click();
        seen.largest = names().slice(0, 3);
        all("#show")[0].value = "all";
        all("#filter")[0].value = "SAM";
        all("#filter")[0].dispatchEvent(new Event("input"));
        seen.filtered = names();
        return seen;
        """,
    ) == {
        "title": "hone report",
        "images": 0,
        "first": hostile,
        "totals": ["instructions", "2,010", "1,926", "-4.18%", "-7.92%", "5", "1", "inconclusive"],
        "dots": [7, 5, 1],
        "changes": [100, 31, 31, 25, 26, 10],  # from +2% at 10 to -50% at 100
        "largest": ["d", "c", "b"],
        "filtered": ["same"],
    }
