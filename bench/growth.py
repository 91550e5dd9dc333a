#!/usr/bin/env python3
"""Shows how hone's time and memory grow on the shapes of stress_shapes.py. Needs glslang."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import common
from stress_shapes import PROLOGUE, SHAPES

RUNS = 5
SMALL, LARGE = 1, 10


def measure(hone: Path, module: Path) -> tuple[float, int]:
    """The least CPU seconds a byte, and the peak memory in bytes."""
    runs = []
    for _ in range(RUNS):
        child = subprocess.Popen([hone, "opt", module, "-o", os.devnull])
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            sys.exit(f"hone failed on {module.name}")
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024))
    seconds, peak = min(runs)
    return seconds / module.stat().st_size, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=common.ROOT / "build")
    hone = parser.parse_args().build / "hone"
    print(f"{'shape':22}{'input MB':>10}{'ms':>8}{'peak MB':>9}  time a byte, scale 10 / scale 1")
    with common.scratch_folder() as scratch:
        module = Path(scratch) / "shape.spv"
        for shape in SHAPES:
            for flags in ([], ["-gV"]):
                results = []
                for scale in (SMALL, LARGE):
                    source = PROLOGUE + "\n".join(shape(scale)) + "\n"
                    command = ["glslang", "--quiet", "-V", "--target-env", "vulkan1.1", *flags]
                    command += ["--stdin", "-S", "comp", "-o", str(module)]
                    subprocess.run(command, input=source.encode(), check=True)
                    results.append(measure(hone, module))
                (small, _), (large, peak) = results
                size = module.stat().st_size
                name = " ".join([shape.__name__, *flags])
                print(
                    f"{name:22}{size / 1e6:10.2f}{large * size * 1e3:8.1f}{peak / 1e6:9.0f}"
                    f"{large / small:6.2f}"
                )


if __name__ == "__main__":
    main()
