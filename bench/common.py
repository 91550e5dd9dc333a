"""What the benchmarks share: the programs, the runner's jobs, and the measures of a tree."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean

ROOT = Path(__file__).resolve().parents[1]
MEASURES = ("instructions", "arithmetic", "code_bytes")

Measures = dict[Path, dict[str, int]]


def argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="holds .spv files, at any depth")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    return parser


def modules_in(folder: Path, build: Path) -> list[Path]:
    """The modules' paths within the folder. Exits if the benchmark cannot run."""
    if not (build / "bench-runner").exists():
        sys.exit(f"no bench-runner in {build}; run 'scripts/test setup build' first")
    names = sorted(path.relative_to(folder) for path in folder.rglob("*.spv"))
    if not names:
        sys.exit(f"no .spv file under {folder}; 'hone opt -O0 SOURCES -o FOLDER' makes some")
    if any(character in str(folder / name) for name in names for character in "\t\n"):
        sys.exit("the benchmarks take no path with a tab or a line break in it")
    return names


def scratch_folder() -> tempfile.TemporaryDirectory[str]:
    """In memory where there is such a place, so that the disk does not count."""
    return tempfile.TemporaryDirectory(dir="/dev/shm" if Path("/dev/shm").is_dir() else None)


def output_path(folder: Path, name: Path) -> Path:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def run_jobs(build: Path, jobs: Sequence[Sequence[object]]) -> list[list[float]]:
    """The runner's times for each job; none for a job that failed or that killed it."""
    answers: list[list[float]] = []
    while len(answers) < len(jobs):
        lines = "".join("\t".join(map(str, job)) + "\n" for job in jobs[len(answers) :])
        done = subprocess.run(
            [build / "bench-runner"],
            input=lines.encode(errors="surrogateescape"),
            stdout=subprocess.PIPE,
        )
        for line in done.stdout.splitlines():
            answers.append([] if line == b"failed" else [float(word) for word in line.split()])
        if len(answers) < len(jobs):
            answers.append([])
    return answers


def measure(build: Path, folder: Path) -> Measures:
    """The statistics of each module of the folder that hone can read, as it is."""
    command = [str(build / "hone"), "stats", "-O0", "--format=json", str(folder)]
    printed = subprocess.run(command, capture_output=True).stdout
    rows = json.loads(printed)["shaders"] if printed else []
    return {
        Path(row["name"]).relative_to(folder): {key: row[key] for key in MEASURES}
        for row in rows
        if row["status"] == "ok"
    }


def size_ratios(names: Iterable[Path], ours: Measures, theirs: Measures) -> dict[str, float]:
    """Ours over theirs: for each measure the geometric mean, and the ratio of the totals."""
    both = [name for name in names if name in ours and name in theirs]
    ratios = {}
    for key in MEASURES:
        pairs = [(ours[name][key], theirs[name][key]) for name in both]
        ratios[key] = geometric_mean([(a + 1) / (b + 1) for a, b in pairs] or [1])
        ratios[f"total_{key}"] = sum(a for a, _ in pairs) / max(sum(b for _, b in pairs), 1)
    return ratios


def print_figures(columns: dict[str, dict[str, float]], as_json: bool) -> None:
    """A table with a column for each key, all of which have the same figures."""
    if as_json:
        print(json.dumps(columns, indent=2))
        return
    print(f"{'':20}" + "".join(f"{title:>16}" for title in columns))
    for figure in next(iter(columns.values())):
        print(f"{figure:20}" + "".join(f"{column[figure]:16.4g}" for column in columns.values()))
