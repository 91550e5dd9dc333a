#!/usr/bin/env python3
"""Holds the Adreno back end against Mesa's ir3 compiler and disassembler. See docs/adreno.md.

ratios OURS MESA   Coverage, and each statistic of the table OURS over that of the table MESA.
counts OURS MESA   Compares OURS with Mesa's counts for hone's own binaries.
listings DIR       For each X.bin in DIR, compares `hone disasm` with Mesa's listing X.asm.
run SHADERS DIR    For each X.bin that Mesa compiled from SHADERS/X.spv, works out a manifest from
                   the listing X.asm and any constants X.const, and runs it in hone's simulator.

The tables are as `hone stats --target T --format tsv` writes them. Rows are paired by name.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from common import ROOT

Table = dict[Path, dict[str, str]]

RATIOS = (
    "instrs",
    "waves",
    "threads",
    "nops",
    "movs",
    "covs",
    "full",
    "sstall",
    "systall",
    "cycles",
)
# Mesa counts foreign code as one block of a compute shader, so its stalls are not comparable.
COUNTS = ("instrs", "nops", "movs", "covs", "ss", "sy", "preamble")


def read_table(path: Path) -> Table:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {Path(row["name"]).with_suffix(""): row for row in rows}


def succeeded(table: Table) -> Table:
    return {name: row for name, row in table.items() if row["status"] == "ok"}


def figure(row: dict[str, str], column: str) -> int:
    if column == "threads":
        return int(row["waves"]) * int(row.get("wave_size", 1))
    parts = ("instrs", "sstall", "systall") if column == "cycles" else (column,)
    return sum(int(row[part]) for part in parts)


def print_ratios(ours: Table, mesa: Table) -> bool:
    wanted = succeeded(mesa)
    both = wanted.keys() & succeeded(ours).keys()
    print(f"{len(both)} of the {len(wanted)} modules that Mesa compiles")
    causes = Counter(ours.get(name, {}).get("detail", "no row") for name in wanted.keys() - both)
    for cause, count in causes.most_common():
        print(f"{count:6}  {cause}")
    print("\nhone / Mesa  geomean  total")
    for column in RATIOS if both else ():
        pairs = [(figure(ours[name], column), figure(mesa[name], column)) for name in both]
        mean = geometric_mean(max(a, 1) / max(b, 1) for a, b in pairs)
        total = sum(a for a, _ in pairs) / max(sum(b for _, b in pairs), 1)
        print(f"{column:11}  {mean:7.3f}  {total:5.3f}")
    return bool(both)


def compare_counts(ours: Table, mesa: Table) -> bool:
    tally: Counter[str] = Counter()
    ours = succeeded(ours)
    for name, row in mesa.items():
        if row["status"] != "ok" or name not in ours:
            tally["not counted"] += 1
            print(name, row["status"], row["detail"])
            continue
        unequal = [f"{c} {ours[name][c]} / {row[c]}" for c in COUNTS if ours[name][c] != row[c]]
        tally["different" if unequal else "same"] += 1
        if unequal:
            print(name, ours[name]["stage"], *unequal, sep="  ")
    return summarize(tally)


def instructions(listing: str) -> list[str]:
    """Without the nops that pad the code."""
    lines = [line for line in listing.splitlines() if line and not line.startswith((";", "@"))]
    while lines and lines[-1] == "nop":
        lines.pop()
    return [line for line in lines if not line.startswith("Native code")]


def compare_listings(hone: Path, target: str, folder: Path) -> bool:
    tally: Counter[str] = Counter()
    for listing in sorted(folder.rglob("*.asm")):
        done = run(hone, "disasm", target, listing.with_suffix(".bin"))
        ours, theirs = instructions(done.stdout), instructions(listing.read_text())
        tally["same" if ours == theirs else "different"] += 1
        if ours != theirs:
            pairs = zip(ours, theirs, strict=False)
            print(listing, next(((a, b) for a, b in pairs if a != b), "the lengths differ"))
    return summarize(tally)


def run_binaries(hone: Path, target: str, shaders: Path, folder: Path) -> bool:
    tally: Counter[str] = Counter()
    for code in sorted(folder.rglob("*.bin")):
        module = shaders / code.relative_to(folder).with_suffix(".spv")
        listing, constants = code.with_suffix(".asm"), code.with_suffix(".const")
        data = [f"--constants={constants}"] if constants.exists() else []
        done = run(
            sys.executable, ROOT / "scripts/mesa_manifest.py", target, module, listing, code, *data
        )
        if done.returncode:
            tally["of unknown layout"] += 1
            print(done.stderr, end="")
            continue
        stage = json.loads(Path(f"{code}.json").read_text())["stage"]
        done = run(hone, "check", target, f"--binary={code}", module)
        *findings, summary = (done.stderr + done.stdout).splitlines() or [""]
        verdict = re.search(r"1 (same|different|skipped)", summary)
        tally[f"{stage} {verdict[1] if verdict else 'different'}"] += 1
        for finding in findings:
            print(finding)
    return summarize(tally)


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def summarize(tally: Counter[str]) -> bool:
    print(", ".join(f"{count} {what}" for what, count in sorted(tally.items())) or "no input")
    return bool(tally) and not any("different" in what for what in tally)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--hone", type=Path, default=ROOT / "build/hone")
    parser.add_argument("--target", choices=("a630", "a750"), default="a630")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, operands in (
        ("ratios", ["ours", "mesa"]),
        ("counts", ["ours", "mesa"]),
        ("listings", ["folder"]),
        ("run", ["shaders", "folder"]),
    ):
        command = commands.add_parser(name)
        for operand in operands:
            command.add_argument(operand, type=Path)
    args = parser.parse_args()
    target = f"--target={args.target}"
    try:
        if args.command == "listings":
            passed = compare_listings(args.hone, target, args.folder)
        elif args.command == "run":
            passed = run_binaries(args.hone, target, args.shaders, args.folder)
        else:
            compare = print_ratios if args.command == "ratios" else compare_counts
            passed = compare(read_table(args.ours), read_table(args.mesa))
    except OSError as error:
        sys.exit(str(error))
    except KeyError as error:
        sys.exit(f"a table lacks the column {error}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
