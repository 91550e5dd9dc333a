#!/usr/bin/env python3
"""Runs Slang's and Filament's lists of single passes with spirv-opt's library and with hone's.

Both run in one process each, by the same C functions and without the validator: hone's library is
preloaded over the other. Every result of hone's is validated, and compared with its input by
`hone check`.
"""

import os
import subprocess
from pathlib import Path

import common

ADCE = "eliminate-dead-code-aggressive"
LOCAL = "eliminate-local-single-block eliminate-local-single-store"
START = "wrap-opkill eliminate-dead-branches"
TAIL = (
    f"if-conversion copy-propagate-arrays reduce-load-size {ADCE} merge-blocks"
    " redundancy-elimination eliminate-dead-branches merge-blocks"
)
# From Slang's slang-glslang.cpp, and from Filament's GLSLPostProcessor.cpp for Vulkan.
LISTS = {
    "slang -O1": f"{START} merge-return inline-entry-points-exhaustive eliminate-dead-functions"
    f" {ADCE} private-to-local scalar-replacement=100 ccp simplify-instructions"
    f" convert-local-access-chains eliminate-local-single-block {ADCE} vector-dce",
    "slang -O2": f"{START} merge-return inline-entry-points-exhaustive eliminate-dead-functions"
    f" {ADCE} private-to-local {LOCAL} {ADCE} scalar-replacement=0 convert-local-access-chains"
    f" {LOCAL} {ADCE} compact-ids eliminate-local-multi-store {ADCE} ccp {ADCE} loop-unroll"
    " eliminate-dead-branches redundancy-elimination combine-access-chains simplify-instructions"
    f" scalar-replacement=0 convert-local-access-chains {LOCAL} {ADCE} ssa-rewrite {ADCE}"
    f" vector-dce eliminate-dead-inserts eliminate-dead-branches simplify-instructions {TAIL}"
    " simplify-instructions compact-ids",
    "filament": f"{START} inline-entry-points-exhaustive compact-ids {ADCE} private-to-local"
    f" {LOCAL} {ADCE} scalar-replacement=0 compact-ids convert-local-access-chains {LOCAL} {ADCE}"
    f" eliminate-local-multi-store {ADCE} ccp {ADCE} redundancy-elimination combine-access-chains"
    f" vector-dce eliminate-dead-inserts eliminate-dead-branches {TAIL} compact-ids"
    " canonicalize-ids",
}


def run_list(build: Path, folder: Path, names: list[Path], out: Path, passes: str) -> list[float]:
    """The CPU time for each module, or 0 if it failed."""
    flags = [f"--{name}" for name in passes.split()]
    jobs = [["peer", folder / name, common.output_path(out, name), *flags] for name in names]
    return [times[0] if times else 0 for times in common.run_jobs(build, jobs)]


def succeeds(*command: object) -> bool:
    return subprocess.run([str(word) for word in command], capture_output=True).returncode == 0


def is_valid(path: Path) -> bool:
    return succeeds("spirv-val", "--target-env", "vulkan1.4", "--scalar-block-layout", path)


def differs(build: Path, before: Path, after: Path) -> bool:
    done = subprocess.run([build / "hone", "check", before, after], capture_output=True)
    return b" 0 different" not in done.stdout + done.stderr


def compare(build: Path, folder: Path, names: list[Path], passes: str) -> dict[str, float]:
    with common.scratch_folder() as scratch:
        ours, theirs = Path(scratch, "hone"), Path(scratch, "peer")
        peer_times = run_list(build, folder, names, theirs, passes)
        os.environ["LD_PRELOAD"] = str((build / "libhone-spirv-tools-opt.so").resolve())
        times = run_list(build, folder, names, ours, passes)
        del os.environ["LD_PRELOAD"]
        both = [pair for pair in zip(times, peer_times, strict=True) if all(pair)]
        made = [name for name in names if (ours / name).exists()]
        sizes = common.size_ratios(made, common.measure(build, ours), common.measure(build, theirs))
        return {
            "modules": len(both),
            "spirv-opt seconds": sum(peer for _, peer in both),
            "hone seconds": sum(time for time, _ in both),
            "speed": sum(peer for _, peer in both) / sum(time for time, _ in both),
            "instructions": sizes["total_instructions"],
            "instructions, mean": sizes["instructions"],
            "failed": len(names) - len(made),
            "invalid": sum(not is_valid(ours / name) and is_valid(folder / name) for name in made),
            "different": sum(differs(build, folder / name, ours / name) for name in made),
        }


def main() -> None:
    parser = common.argument_parser(__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth module")
    arguments = parser.parse_args()
    names = common.modules_in(arguments.folder, arguments.build)[:: arguments.every]
    rows = {
        client: compare(arguments.build, arguments.folder, names, passes)
        for client, passes in LISTS.items()
    }
    common.print_figures(rows, arguments.json)


if __name__ == "__main__":
    main()
