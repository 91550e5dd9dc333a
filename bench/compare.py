#!/usr/bin/env python3
"""Compares hone with spirv-opt on a folder of SPIR-V modules, in one run.

Each folder directly under FOLDER is a set. hone runs once a set, as `hone opt -j1 SET -o OUT`, and
pays for its start-up. spirv-opt runs as a library in one process with its validator off, and pays
nothing for a module on which it fails. Both read and write every file. Times are CPU time, but
for the comparison of two threads with one, which is wall time.
"""

import json
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import common

HONE_RUNS = 5  # Its runs are short, so the best of a few is taken.


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_hone(hone: Path, flags: list[str], source: Path, target: Path) -> tuple[float, float]:
    """The least CPU time and the least wall time."""
    runs = []
    for _ in range(HONE_RUNS):
        shutil.rmtree(target, ignore_errors=True)
        cpu, wall = children_cpu_seconds(), time.perf_counter()
        subprocess.run([str(hone), "opt", "-q", *flags, str(source), "-o", str(target)])
        runs.append((children_cpu_seconds() - cpu, time.perf_counter() - wall))
    return max(min(cpu for cpu, _ in runs), 1e-6), min(wall for _, wall in runs)


def group_into_sets(names: list[Path]) -> dict[str, list[Path]]:
    is_flat = any(len(name.parts) == 1 for name in names)
    sets: dict[str, list[Path]] = {}
    for name in names:
        sets.setdefault("." if is_flat else name.parts[0], []).append(name)
    return sets


def compare(folder: Path, build: Path, level: str, scratch: Path) -> dict[str, Any]:
    names = common.modules_in(folder, build)
    sets = group_into_sets(names)
    hone = build / "hone"
    hone_seconds, peer_seconds = {}, {}
    for key, members in sets.items():
        hone_seconds[key] = time_hone(hone, [level, "-j1"], folder / key, scratch / "hone" / key)[0]
        jobs = [
            ("peer", folder / name, common.output_path(scratch / "peer", name), level)
            for name in members
        ]
        peer_seconds[key] = sum(map(sum, common.run_jobs(build, jobs)))
    one, two = (time_hone(hone, [level, j], folder, scratch / j)[1] for j in ("-j1", "-j2"))

    ours, theirs = (common.measure(build, scratch / side) for side in ("hone", "peer"))
    speedups = {key: peer_seconds[key] / hone_seconds[key] for key in sets}
    return {
        "modules": len(names),
        "input_bytes": sum((folder / name).stat().st_size for name in names),
        "hone_missing": len(names) - len(ours),
        "peer_missing": len(names) - len(theirs),
        "hone_seconds": sum(hone_seconds.values()),
        "peer_seconds": sum(peer_seconds.values()),
        "speedup": sum(peer_seconds.values()) / sum(hone_seconds.values()),
        "set_speedup": geometric_mean([ratio for ratio in speedups.values() if ratio] or [1]),
        "two_threads": one / two,
        **common.size_ratios(names, ours, theirs),
        "sets": {
            key: {"speedup": speedups[key], **common.size_ratios(members, ours, theirs)}
            for key, members in sets.items()
        },
    }


def show(result: dict[str, Any]) -> None:
    def line(title: str, row: dict[str, float], speedup: float, prefix: str = "") -> None:
        ratios = "".join(f"{row[prefix + key]:14.3f}" for key in common.MEASURES)
        print(f"{title:22}{ratios}{speedup:13.1f}x")

    print(f"{'hone / spirv-opt':22}" + "".join(f"{k:>14}" for k in (*common.MEASURES, "speed-up")))
    for key, row in result["sets"].items():
        line(key, row, row["speedup"])
    print()
    line("geometric mean", result, result["set_speedup"])
    line("total", result, result["speedup"], "total_")
    print(
        f"\n{result['modules']} modules; missing or unreadable: hone {result['hone_missing']}, "
        f"spirv-opt {result['peer_missing']}\n"
        f"CPU time: hone {result['hone_seconds']:.3f} s "
        f"({result['input_bytes'] / result['hone_seconds'] / 1e6:.0f} MB/s), "
        f"spirv-opt {result['peer_seconds']:.2f} s\n"
        f"two threads: {result['two_threads']:.2f} times as fast as one"
    )


def main() -> int:
    parser = common.argument_parser(__doc__)
    parser.add_argument("-Os", dest="level", action="store_const", const="-Os", default="-O")
    args = parser.parse_args()
    with common.scratch_folder() as scratch:
        result = compare(args.folder.resolve(), args.build.resolve(), args.level, Path(scratch))
    if args.json:
        print(json.dumps(result, indent=2))
    else:
        show(result)
    return 1 if result["hone_missing"] else 0


if __name__ == "__main__":
    sys.exit(main())
