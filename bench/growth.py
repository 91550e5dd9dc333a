#!/usr/bin/env python3
"""Shows how the time and memory of `hone opt` grow on the shapes of stress_shapes.py and
stress_modules.py. Needs glslang and spirv-as."""

import argparse
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import common
from stress_modules import MODULES
from stress_shapes import PROLOGUE, SHAPES

RUNS = 5
SMALL, LARGE = 1, 10
GLSLANG = ["glslang", "--quiet", "-V", "--target-env", "vulkan1.1", "--stdin", "-S", "comp"]
ASSEMBLER = ["spirv-as", "--target-env", "vulkan1.1", "-"]


@dataclass
class Case:
    name: str
    command: list[str]
    sources: dict[int, str]  # by scale

    def build(self, scale: int, module: Path) -> None:
        command = [*self.command, "-o", str(module)]
        subprocess.run(command, input=self.sources[scale].encode(), check=True)


def cases() -> Iterator[Case]:
    for shape in SHAPES:
        sources = {n: PROLOGUE + "\n".join(shape(n)) + "\n" for n in (SMALL, LARGE)}
        yield Case(shape.__name__, GLSLANG, sources)
        yield Case(f"{shape.__name__}-gV", [*GLSLANG, "-gV"], sources)
    for shape in MODULES:
        yield Case(shape.__name__, ASSEMBLER, {n: "\n".join(shape(n)) for n in (SMALL, LARGE)})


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
    print(f"{'shape':26}{'input MB':>10}{'ms':>8}{'peak MB':>9}  time a byte, scale 10 / scale 1")
    with common.scratch_folder() as scratch:
        for case in cases():
            module = Path(scratch) / f"{case.name}.spv"
            results = []
            for scale in (SMALL, LARGE):
                case.build(scale, module)
                results.append(measure(hone, module))
            (small, _), (large, peak) = results
            size = module.stat().st_size
            print(
                f"{case.name:26}{size / 1e6:10.2f}{large * size * 1e3:8.1f}{peak / 1e6:9.0f}"
                f"{large / small:6.2f}"
            )


if __name__ == "__main__":
    main()
