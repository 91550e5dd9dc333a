"""What the comparisons of a back end with Mesa share: tables, listings and runs of its binaries."""

import argparse
import csv
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import geometric_mean

from common import ROOT

Row = dict[str, str]
Table = dict[Path, Row]


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {Path(row["name"]).with_suffix(""): row for row in rows}


def succeeded(table: Table) -> Table:
    return {name: row for name, row in table.items() if row["status"] == "ok"}


def print_ratios(
    ours: Table, mesa: Table, columns: Iterable[str], figure: Callable[[Row, str], float]
) -> bool:
    """A figure below 1 counts as 1 in the mean."""
    wanted = succeeded(mesa)
    both = wanted.keys() & succeeded(ours).keys()
    print(f"{len(both)} of the {len(wanted)} modules that Mesa compiles")
    causes = Counter(ours.get(name, {}).get("detail", "no row") for name in wanted.keys() - both)
    for cause, count in causes.most_common():
        print(f"{count:6}  {cause}")
    print("\nhone / Mesa  geomean  total")
    for column in columns if both else ():
        pairs = [(figure(ours[name], column), figure(mesa[name], column)) for name in both]
        mean = geometric_mean(max(a, 1) / max(b, 1) for a, b in pairs)
        total = sum(a for a, _ in pairs) / max(sum(b for _, b in pairs), 1)
        print(f"{column:11}  {mean:7.3f}  {total:5.3f}")
    return bool(both)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def summarize(tally: Counter[str]) -> bool:
    print(", ".join(f"{count} {what}" for what, count in sorted(tally.items())) or "no input")
    return bool(tally) and not any("different" in what for what in tally)


def compare_listings(
    hone: Path, target: str, folder: Path, instructions: Callable[[str], list[str]]
) -> bool:
    tally: Counter[str] = Counter()
    for listing in sorted(folder.rglob("*.asm")):
        done = run(hone, "disasm", f"--target={target}", listing.with_suffix(".bin"))
        ours, theirs = instructions(done.stdout), instructions(listing.read_text())
        tally["same" if ours == theirs else "different"] += 1
        if ours != theirs:
            pairs = zip(ours, theirs, strict=False)
            print(listing, next(((a, b) for a, b in pairs if a != b), "the lengths differ"))
    return summarize(tally)


def simulate(hone: Path, target: str, code: Path, module: Path, *options: str) -> str:
    """Prints what `hone check` finds, and returns "same", "different" or "skipped"."""
    done = run(hone, "check", f"--target={target}", f"--binary={code}", *options, module)
    *findings, summary = (done.stderr + done.stdout).splitlines() or [""]
    for finding in findings:
        print(finding)
    verdict = re.search(r"1 (same|different|skipped)", summary)
    return verdict[1] if verdict else "different"


def parse_arguments(
    description: str | None, targets: Sequence[str], verbs: Mapping[str, list[str]]
) -> argparse.Namespace:
    """The first target is the default. Each verb takes the paths that are named."""
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--hone", type=Path, default=ROOT / "build/hone")
    parser.add_argument("--target", choices=targets, default=targets[0])
    commands = parser.add_subparsers(dest="command", required=True)
    for name, operands in verbs.items():
        command = commands.add_parser(name)
        for operand in operands:
            command.add_argument(operand, type=Path)
    return parser.parse_args()


def exit_with(compare: Callable[[], bool]) -> None:
    try:
        sys.exit(0 if compare() else 1)
    except OSError as error:
        sys.exit(str(error))
    except KeyError as error:
        sys.exit(f"a table lacks the column {error}")
