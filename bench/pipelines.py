#!/usr/bin/env python3
"""What an engine gains: RADV's time to compile each module as it is, after spirv-opt -O and after
hone -O, with the optimizer's own time beside it.

It needs Mesa's RADV, spirv-cross and no GPU. $VK_ICD_FILENAMES chooses another build of the driver.
A module counts if all three forms compile. Times are CPU time, the least of a few rounds.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

import common

ROUNDS = 3
SIDES = ("original", "spirv-opt", "hone")
STAGES = {"vert": 0x1, "frag": 0x10, "comp": 0x20}
# spirv-cross's lists, with the VkDescriptorType of an element and of one whose image is a buffer.
DESCRIPTOR_TYPES = {
    "separate_samplers": (0, 0),
    "textures": (1, 4),
    "separate_images": (2, 4),
    "images": (3, 5),
    "ubos": (6, 6),
    "ssbos": (7, 7),
    "subpass_inputs": (10, 10),
}
UNKNOWN_LENGTH = 256
# A Navi 21 without its hardware, and with nothing kept from one compilation to the next.
DRIVER_SETTINGS = {
    "RADV_FORCE_FAMILY": "navi21",
    "RADV_PERFTEST": "gpl",
    "RADV_DEBUG": "nocache",
    "MESA_SHADER_CACHE_DISABLE": "true",
}


def describe(module: Path) -> list[object]:
    """The runner's fields for the first entry point; none if it is of another stage."""
    printed = subprocess.run(["spirv-cross", module, "--reflect"], capture_output=True).stdout
    reflection = json.loads(printed or "{}")
    entry: dict[str, str] = next(iter(reflection.get("entryPoints", [])), {})
    if entry.get("mode") not in STAGES:
        return []
    bindings = {}
    for kind, types in DESCRIPTOR_TYPES.items():
        for resource in reflection.get(kind, []):
            is_literal = resource.get("array_size_is_literal", [True])[0]
            length = is_literal and resource.get("array", [1])[0]
            place = f"{resource.get('set', 0)}:{resource.get('binding', 0)}"
            bindings[place] = f"{types['Buffer' in resource['type']]}:{length or UNKNOWN_LENGTH}"
    return [STAGES[entry["mode"]], entry["name"], *(f"{k}:{v}" for k, v in bindings.items())]


def time_module(build: Path, module: Path, scratch: Path) -> dict[str, tuple[float, float]]:
    """For each side, the optimizer's seconds and the driver's; empty if anything failed."""
    fields = describe(module)
    if not fields:
        return {}
    forms = [module, scratch / "peer.spv", scratch / "hone.spv"]
    optimizing: list[list[object]] = [["peer", module, forms[1], "-O"], ["hone", module, forms[2]]]
    compiling = [["pipeline", form, *fields] for form in forms]
    # A job may fail only at the runner's time limit, which is not to be paid in every round.
    if not all(common.run_jobs(build, [compiling[0], optimizing[0]])):
        return {}
    answers = common.run_jobs(build, (optimizing + compiling) * ROUNDS)
    if not all(answers):
        return {}
    peer, hone, *driver = (min(answers[job::5])[0] for job in range(5))
    return dict(zip(SIDES, zip((0.0, peer, hone), driver, strict=True), strict=True))


def main() -> int:
    parser = common.argument_parser(__doc__)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take each Nth module")
    args = parser.parse_args()
    names = common.modules_in(args.folder, args.build)[:: max(args.every, 1)]
    radv = next(Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json"), "")
    if not os.environ.setdefault("VK_ICD_FILENAMES", str(radv)):
        sys.exit("RADV is not installed; Debian has it in mesa-vulkan-drivers")
    os.environ.update(DRIVER_SETTINGS)
    with common.scratch_folder() as scratch:
        rows = [time_module(args.build, args.folder / name, Path(scratch)) for name in names]
    rows = [row for row in rows if row]
    if not rows:
        sys.exit(f"RADV compiled no module under {args.folder}")

    def figures(side: str) -> dict[str, float]:
        return {
            "modules": len(rows),
            "optimizer_seconds": sum(row[side][0] for row in rows),
            "driver_seconds": sum(row[side][1] for row in rows),
            "driver_geomean": geometric_mean(row[side][1] / row["original"][1] for row in rows),
            "both_geomean": geometric_mean(sum(row[side]) / row["original"][1] for row in rows),
        }

    common.print_figures({side: figures(side) for side in SIDES}, args.json)
    return 0


if __name__ == "__main__":
    sys.exit(main())
