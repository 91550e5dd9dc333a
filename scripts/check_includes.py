#!/usr/bin/env python3
"""Checks every include under src/ against the table of what each folder may use.

usage: check_includes.py [SRC]
"""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

BASE = "util grammar ir"
LIBHONE = f"{BASE} spirv arith rules opt transform legalize api"
FAMILIES = ("adreno", "midgard", "valhall")
SIMULATORS = " ".join(f"{family}/sim" for family in FAMILIES)

# A word is a folder or one header. A subfolder without a row is a part of its parent.
ALLOWED = {
    "util": "",
    "grammar": "",
    "ir": "util grammar",
    "spirv": BASE,
    "arith": "util grammar",
    "rules": f"{BASE} arith",
    "opt": f"{BASE} arith rules",
    "transform": f"{BASE} spirv opt",
    "legalize": f"{BASE} spirv opt transform",
    "api": LIBHONE,
    "prove": f"{BASE} arith rules os/system.h",
    "interp": f"{BASE} spirv",  # never arith, which it tests
    "lower": f"{BASE} arith rules opt/opt.h",
    "backend": f"{BASE} opt legalize api lower",
    "scalar": f"{BASE} lower backend",
    **{family: f"{BASE} opt/opt.h lower backend scalar" for family in FAMILIES},
    **{f"{family}/sim": f"{BASE} interp/env.h {family}" for family in FAMILIES},
    "report": f"{BASE} spirv",
    "os": "util",
    "compat": LIBHONE,
    "compat/program": f"{LIBHONE} compat os",
    "cli": f"{LIBHONE} prove interp lower backend {' '.join(FAMILIES)} {SIMULATORS} report os",
}

INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]*)')


def folder_of(path: str) -> str | None:
    """The innermost folder with a row that holds the path."""
    if ".." in Path(path).parts:
        return None
    return next((f.as_posix() for f in Path(path).parents if f.as_posix() in ALLOWED), None)


def includes_of(source: Path, file: Path) -> Iterator[tuple[int, str]]:
    """The line and the name of each include that is not the system's or the public one."""
    for number, line in enumerate(file.read_text(errors="replace").splitlines(), 1):
        match = INCLUDE.match(line)
        if match and (match[1] == '"' or (source / match[2]).exists()):
            yield number, match[2]


def find_faults(source: Path) -> Iterator[str]:
    uses: dict[str, set[str]] = {folder: set() for folder in ALLOWED}
    for file in sorted(path for path in source.rglob("*") if path.suffix in (".c", ".cpp", ".h")):
        folder = folder_of(file.relative_to(source).as_posix())
        if folder is None:
            yield f"{file}: its folder has no row in {Path(__file__).name}"
            continue
        for number, header in includes_of(source, file):
            used = folder_of(header)
            if used == folder:
                continue
            if used is None or not {used, header} & set(ALLOWED[folder].split()):
                yield f"{file}:{number}: {folder} may not include {header}"
            if used is not None:
                uses[folder].add(used)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield f"these folders include each other: {', '.join(sorted(set(error.args[1])))}"


def main() -> int:
    source = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent.parent / "src"
    faults = list(find_faults(source)) if source.is_dir() else [f"{source}: no such folder"]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
