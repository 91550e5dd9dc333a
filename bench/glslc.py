#!/usr/bin/env python3
"""Times glslc without -O, with -O on spirv-opt, and with -O on hone's preloaded library.

The modules are first turned back into GLSL by spirv-cross. Times are CPU seconds, the least of
several rounds. The validator's time is that of `glslc -O` with no pass registered,
less that of plain glslc.
"""

import os
import resource
import subprocess
import sys
from pathlib import Path

import common

# Preloaded ahead of hone, this drops every pass, so that a run only validates.
IDLE = """#include <spirv-tools/optimizer.hpp>
namespace spvtools {
Optimizer &Optimizer::RegisterPass(PassToken &&) { return *this; }
Optimizer &Optimizer::RegisterPerformancePasses() { return *this; }
}
"""
STAGES = {"Vertex": "vert", "Fragment": "frag", "GLCompute": "comp", "Geometry": "geom"}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def to_glsl(module: Path, stem: Path, glslc: list[str]) -> Path | None:
    """None unless glslc takes what spirv-cross gives."""
    text = subprocess.run(["spirv-dis", module], capture_output=True, text=True).stdout
    stage = STAGES.get(text.partition("OpEntryPoint ")[2].partition(" ")[0])
    source = stem.with_suffix(f".{stage}")
    for command in (["spirv-cross", "-V", module, "--output", source], [*glslc, source]):
        done = subprocess.run([str(word) for word in command], capture_output=True, cwd=stem.parent)
        if not stage or done.returncode:
            return None
    return source


def time_of(commands: list[list[str]], preload: str, folder: str) -> float:
    start = cpu_seconds()
    for command in commands:
        subprocess.run(command, check=True, cwd=folder, env={**os.environ, "LD_PRELOAD": preload})
    return cpu_seconds() - start


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("--glslc", default=str(common.ROOT / ".tools/shaderc/bin/glslc"))
    parser.add_argument("--count", type=int, default=40, help="of shaders, evenly spread")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    names = common.modules_in(arguments.folder, arguments.build)
    library = str((arguments.build / "libhone-spirv-tools-opt.so").resolve())
    glslc = [arguments.glslc, "--target-env=vulkan1.2", "-c"]
    with common.scratch_folder() as scratch:
        made = [
            to_glsl((arguments.folder / name).resolve(), Path(scratch, str(number)), glslc)
            for number, name in enumerate(names[:: max(len(names) // arguments.count, 1)])
        ]
        sources = [str(source) for source in made if source]
        if not sources:
            sys.exit("glslc took nothing that spirv-cross made")
        headers = common.ROOT / ".tools/spirv-tools/include"
        compiler = ["c++", "-shared", "-fPIC", f"-I{headers}", "-xc++", "-", "-o", "idle.so"]
        subprocess.run(compiler, input=IDLE, text=True, check=True, cwd=scratch)
        ways: dict[str, tuple[list[str], str]] = {
            "plain": ([], ""),
            "hone": (["-O"], library),
            "validator": (["-O"], f"{scratch}/idle.so {library}"),
            "spirv-opt": (["-O"], ""),
        }
        rows = {}
        for title, groups in (
            ("a process each", [[s] for s in sources]),
            ("one process", [sources]),
        ):
            times = dict.fromkeys(ways, float("inf"))
            for turn in range(arguments.rounds):
                for way, (flags, preload) in ways.items():
                    if turn == 0 or way != "spirv-opt":
                        commands = [[*glslc, *flags, *group] for group in groups]
                        times[way] = min(times[way], time_of(commands, preload, scratch))
            rows[title] = {
                "shaders": len(sources),
                "plain seconds": times["plain"],
                "-O, spirv-opt": times["spirv-opt"] / times["plain"],
                "-O, hone": times["hone"] / times["plain"],
                "validator's part": times["validator"] / times["plain"] - 1,
            }
    common.print_figures(rows, arguments.json)


if __name__ == "__main__":
    main()
