#!/usr/bin/env python3
"""Holds the Adreno back end against Mesa's ir3 compiler and disassembler. See docs/adreno.md.

ratios OURS MESA   Coverage, and each statistic of the table OURS over that of the table MESA.
counts OURS MESA   Compares OURS with Mesa's counts for hone's own binaries.
listings DIR       For each X.bin in DIR, compares `hone disasm` with Mesa's listing X.asm.
run SHADERS DIR    For each X.bin that Mesa compiled from SHADERS/X.spv, works out a manifest from
                   the listing X.asm and any constants X.const, and runs it in hone's simulator.

The tables are as `hone stats --target T --format tsv` writes them. Rows are paired by name.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import mesa_common
from common import ROOT
from mesa_common import Table, run, succeeded, summarize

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


def figure(row: dict[str, str], column: str) -> int:
    if column == "threads":
        return int(row["waves"]) * int(row.get("wave_size", 1))
    parts = ("instrs", "sstall", "systall") if column == "cycles" else (column,)
    return sum(int(row[part]) for part in parts)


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


def run_binaries(hone: Path, target: str, shaders: Path, folder: Path) -> bool:
    tally: Counter[str] = Counter()
    for code in sorted(folder.rglob("*.bin")):
        module = shaders / code.relative_to(folder).with_suffix(".spv")
        listing, constants = code.with_suffix(".asm"), code.with_suffix(".const")
        data = [f"--constants={constants}"] if constants.exists() else []
        script = ROOT / "scripts/mesa_manifest.py"
        done = run(sys.executable, script, f"--target={target}", module, listing, code, *data)
        if done.returncode:
            tally["of unknown layout"] += 1
            print(done.stderr, end="")
            continue
        stage = json.loads(Path(f"{code}.json").read_text())["stage"]
        tally[f"{stage} {mesa_common.simulate(hone, target, code, module)}"] += 1
    return summarize(tally)


def main() -> bool:
    tables = ["ours", "mesa"]
    verbs = {
        "ratios": tables,
        "counts": tables,
        "listings": ["folder"],
        "run": ["shaders", "folder"],
    }
    args = mesa_common.parse_arguments(__doc__, ["a630", "a750"], verbs)
    if args.command == "listings":
        return mesa_common.compare_listings(args.hone, args.target, args.folder, instructions)
    if args.command == "run":
        return run_binaries(args.hone, args.target, args.shaders, args.folder)
    ours, mesa = mesa_common.read_table(args.ours), mesa_common.read_table(args.mesa)
    if args.command == "counts":
        return compare_counts(ours, mesa)
    return mesa_common.print_ratios(ours, mesa, RATIOS, figure)


if __name__ == "__main__":
    mesa_common.exit_with(main)
