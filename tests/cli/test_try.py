"""`hone try`, `--rules` and `--rule-counts`."""

import json

import pytest

# The constant makes this an expression that no built-in rule is about.
SHADER = """#version 450
layout(binding = 0) buffer Data { uint x, y, result; };
void main() { result = ((x * 77u) | y) + ((x * 77u) & y) - y; }
"""
RULE = "; Or and and add up to the sum.\nor_and: (isub (iadd (ior a b) (iand a b)) b) => a\n"


@pytest.fixture
def attempt(hone, tmp_path, compile_glsl):
    """attempt(rules, *flags) tries the rules on two shaders, of which RULE changes one."""
    compile_glsl(SHADER, "in/<script>.comp")
    compile_glsl(SHADER.replace("- y", ""), "in/other.comp")

    def run(rules, *flags, status=0):
        (tmp_path / "idea.rules").write_bytes(rules.encode())
        return hone("try", "idea.rules", "in", *flags, status=status)

    return run


def test_a_true_rule_is_proved_and_measured(attempt):
    text = attempt(RULE).stdout
    assert text.startswith("proved or_and (exact)\n1 proved, 0 failed\n")
    assert "arithmetic in affected programs: 5 -> 1 (-80.00%)\nhelped: 1\nHURT: 0\n" in text
    assert "instructions helped:   in/<script>.comp.spv CS" in text
    assert text.endswith("The code of 1 of 2 shaders changed. Times fired:\nrule or_and: 1\n")
    untidy = "\ufeff\r\n" + RULE.replace("\n", "\r\n\r\n").replace(": ", ":\t")
    assert attempt(untidy).stdout == text


def test_a_false_rule_is_refused(attempt):
    result = attempt(RULE + "half: (idiv x 2) => (ishr x 1)\n", status=1)
    assert "FAILED half" in result.stdout and "counterexample" in result.stdout
    assert "shared programs" not in result.stdout and "none was tried" in result.stderr


def test_a_syntax_error_has_its_place(attempt):
    lines = attempt("\nbad: (iadd x y => x\n", status=1).stderr.splitlines()
    assert "idea.rules:2:16: " in lines[0]
    assert lines[2].index("^") == lines[1].index("=>")


@pytest.mark.parametrize("mark", ["#", "//"])
def test_another_languages_comment_is_explained(attempt, mark):
    error = attempt(f"{mark} an idea\n{RULE}", status=1).stderr
    assert "idea.rules:1:1: " in error and "a comment starts with ';'" in error


def test_another_solver(attempt):
    assert "'no-such-solver'" in attempt(RULE, "--solver=no-such-solver", status=1).stderr


def test_what_is_unsupported_is_left_out_and_counted(attempt, hone, tmp_path):
    (tmp_path / "in/arb.shader_test").write_text("[vertex program]\n!!ARBvp1.0\nEND\n")
    result = attempt(RULE)
    assert "1 left out as unsupported" in result.stderr and "1 of 2 shaders" in result.stdout
    alone = hone("try", "idea.rules", "in/arb.shader_test", status=1)
    assert "no shader could be measured" in alone.stderr


def test_a_page_on_standard_output_is_alone_there(attempt):
    result = attempt(RULE, "--html=-")
    assert result.stdout.startswith("<!DOCTYPE html>") and result.stdout.endswith("</html>\n")
    assert "rule or_and: 1" in result.stderr


@pytest.mark.parametrize("text", ["", "; only a comment\n"])
def test_a_file_without_rules_is_an_error(attempt, text):
    result = attempt(text, status=1)
    assert "idea.rules" in result.stderr and not result.stdout


def test_rules_that_never_settle_are_named(attempt):
    there = "there: (imul x 77) => (ineg (imul x -77))\n"
    result = attempt(there + "again: (ineg (imul x -77)) => (imul x 77)\n", status=1)
    assert "forever" in result.stderr and "there" in result.stderr and "again" in result.stderr


def test_a_rule_named_like_a_built_in_one_leaves_that_on(attempt, compile_glsl):
    compile_glsl(SHADER.replace("- y", "+ 0u"), "in/other.comp")
    text = attempt(RULE.replace("or_and", "iadd_zero")).stdout
    assert "The code of 1 of 2 shaders changed" in text


def test_flags_may_name_the_tried_rules(attempt):
    text = attempt(RULE, "--disable=or_and").stdout
    assert "No measure changed in 2 shared programs." in text and text.endswith("or_and: 0\n")


def test_a_bad_shader_stops_no_other(attempt, tmp_path):
    (tmp_path / "in/bad.spv").write_bytes(b"junk")
    result = attempt(RULE, status=1)
    assert "in/bad.spv: word 0" in result.stderr and "helped: 1" in result.stdout


def test_opt_and_stats_take_the_rules(attempt, hone, tmp_path, disassemble):
    attempt(RULE)
    hone("opt", "--rules", "idea.rules", "in", "-o", "out")
    assert "OpBitwiseOr" not in disassemble(tmp_path / "out/<script>.comp.spv")

    command = ["stats", "--rules=idea.rules", "--rule-counts", "in"]
    text = hone(*command, "-j1").stdout
    assert "\nrule or_and: 1\n" in text and "\npass unroll: 0\n" in text
    assert hone(*command, "-j2").stdout == text
    as_tsv = hone(*command, "--format=tsv")
    assert as_tsv.stdout.count("\n") == 3 and "rule or_and: 1\n" in as_tsv.stderr
    counts = json.loads(hone(*command, "--format=json").stdout)["counts"]
    assert {"kind": "rule", "name": "or_and", "count": 1} in counts


@pytest.mark.release_only
def test_a_row_of_the_page_opens_the_code(attempt, tmp_path, browse):
    attempt(RULE, "--html", "page.html")
    seen = browse(
        tmp_path / "page.html",
        """
        const all = selector => [...document.querySelectorAll(selector)];
        const texts = selector => all(selector).map(node => node.textContent);
        const wasOpen = all("dialog")[0].open;
        all("#shaders tbody tr")[0].click();
        return { wasOpen, isOpen: all("dialog")[0].open, title: texts("dialog h2")[0],
                 removed: texts("#diff .removed").join(), added: texts("#diff .added") };
        """,
    )
    assert (seen["wasOpen"], seen["isOpen"], seen["added"]) == (False, True, [])
    assert seen["title"] == "in/<script>.comp.spv (comp)"
    assert "BitwiseOr" in seen["removed"] and "IMul" not in seen["removed"]
