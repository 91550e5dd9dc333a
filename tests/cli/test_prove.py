"""hone prove, with the real solver."""

import math
import re
import sys

import pytest

RULE_NAME = re.compile(r"^([\w.]+):", re.M)


@pytest.fixture
def prove(hone, tmp_path):
    def run(text, *flags, status):
        (tmp_path / "my.rules").write_bytes(text if isinstance(text, bytes) else text.encode())
        return hone("prove", *flags, "my.rules", status=status)

    return run


def test_refutes_every_wrong_rule(hone, root):
    path = root / "tests/rules/wrong.rules"
    names = RULE_NAME.findall(path.read_text())
    report = hone("prove", "--timeout", "600", path, status=1).stdout
    assert len(names) >= 25
    assert re.findall(r"^FAILED (\w+): .*\n  counterexample", report, re.M) == names
    assert report.endswith(f"\n0 proved, {len(names)} failed\n")


def test_proves_every_subtle_rule(hone, root):
    path = root / "tests/rules/subtle.rules"
    count = len(RULE_NAME.findall(path.read_text()))
    assert hone("prove", "--timeout", "600", path).stdout == f"{count} proved, 0 failed\n"


def test_counterexample_shows_values_and_both_results(prove):
    assert prove("plus_zero: (fadd x 0.0) => x\n", status=1).stdout == (
        "FAILED plus_zero: (fadd x 0.0) => x\n"
        "  counterexample, for 32-bit floats:\n"
        "    x = -0.0 (0x80000000)\n"
        "  the pattern gives 0.0 (0x00000000)\n"
        "  the result gives -0.0 (0x80000000)\n"
        "0 proved, 1 failed\n"
    )


def test_counterexample_explains_an_undefined_operand(prove):
    report = prove("twice: (imul x@8 2) => (iadd x x)", status=1).stdout
    first, second = re.search(r"reads it as (-?\d+).*, then as (-?\d+)", report).groups()
    assert (int(first) + int(second)) % 2 == 1


def test_suggests_a_guard_for_a_repeated_operand(prove):
    rule = "square: (fmul (fabs x) (fabs x)) => (fmul x x)"
    report = prove(rule, "--timeout", "15", status=1).stdout
    assert "add: if (defined x)" in report or "x is undefined" in report


def test_lists_classes(prove):
    text = """a: (iadd x@8 0) => x
              b: (fadd x@16 0.0) => x needs nsz
              c: (fsub (fadd x@16 y) y) => x needs reassoc"""
    assert prove(text, "-v", status=0).stdout.splitlines() == [
        "proved a (exact)",
        "proved b (exact given its needs)",
        "proved c (real)",
        "3 proved, 0 failed",
    ]


@pytest.mark.parametrize(
    "rule",
    [
        "(iadd x #c) => x if (pow2 c) (ieq c 0)",
        "(iadd x 1) => x if (ult (upper_bound x) (lower_bound x))",
        "(iadd x 1) => x if has_a (not has_a)",
        "(fadd x inf) => x needs ninf",
        "(iadd x 1) => (udiv 1 0)",
    ],
)
def test_refuses_a_precondition_that_never_holds(prove, rule):
    assert "can never hold" in prove(f"never: {rule}", status=1).stdout


def test_says_when_an_operation_is_opaque(prove):
    report = prove("odd: (fsin (fneg x)) => (fneg (fsin x))", status=1).stdout
    assert "knows little of fsin" in report and "gives" not in report


@pytest.mark.parametrize("needs", ["", "needs transform"])
def test_a_counterexample_has_the_true_values_of_an_opaque_operation(prove, needs):
    report = prove(f"same: (fsin x) => (fcos x) {needs}", status=1).stdout
    x, before, after = map(float, re.findall(r"(?:=|gives) (\S+) \(0x", report))
    assert (before, after) == pytest.approx((math.sin(x), math.cos(x)), abs=1e-6)


def test_rounding_is_no_counterexample_over_the_reals(prove):
    report = prove("undo: (fexp (flog x)) => x needs transform", status=1).stdout
    assert "found neither" in report


def test_the_timeout_counts_only_the_time_that_a_working_solver_gets(prove, tmp_path):
    solver = tmp_path / "solver"
    solver.write_text(
        f"#!{sys.executable}\nimport sys, time\nfor _ in range(40):\n"
        "    sum(range(200000))\n    time.sleep(0.05)\n"
        "print('unsat\\nend-of-reply', flush=True)\nsys.stdin.read()\n"
    )
    solver.chmod(0o755)
    prove("a: (iadd x@8 0) => x", "--solver", solver, "--timeout", "1", status=0)


def test_missing_solver_says_how_to_install_one(prove):
    message = prove("a: (iadd x 0) => x", "--solver", "no-such-solver", status=1).stderr
    assert "no-such-solver" in message
    assert "apt install z3" in message


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("exit 0", "stopped without an answer"),
        ("echo '(error oops)'; echo unsat; echo end-of-reply; exec cat >/dev/null", "(error oops)"),
        ("exec cat >/dev/null 3>&1 4>&2", "neither a proof nor a counterexample"),
    ],
)
def test_a_broken_or_silent_solver_proves_nothing(prove, tmp_path, script, complaint):
    solver = tmp_path / "solver"
    solver.write_text(f"#!/bin/sh\n{script}\n")
    solver.chmod(0o755)
    result = prove("a: (iadd x 0) => x", "--solver", solver, "--timeout", "1", status=1)
    assert complaint in result.stdout + result.stderr
    assert "1 proved" not in result.stdout


def test_files_as_people_save_them(prove):
    text = b"\xef\xbb\xbfversion 1\r\n\r\n; caf\xe9\r\n\ta :\t(iadd x@8 0)\r\n  => x \r\n\r\n"
    assert prove(text, status=0).stdout == "1 proved, 0 failed\n"


def test_syntax_error_has_a_caret(prove):
    message = prove("a: (iadd x 0) => x\nb: (iadd x 0) => (inge x)\n", status=1).stderr
    assert message.endswith(
        "my.rules:2:19: unknown operation 'inge'\n"
        "  b: (iadd x 0) => (inge x)\n"
        "                    ^\n"
    )
