#!/usr/bin/env python3
"""Times hone_specialize against spirv-opt freezing the same constants and running -O.

Each module with specialization constants gets a few seeded sets of values. hone prepares the module
once, and its timed calls go round the sets, so each has other values than the one before. spirv-opt
runs once a set, as a library with its validator off. Then `hone check` compares each of hone's
results with the original under the same values.
"""

import json
import random
import struct
import subprocess
import sys
from array import array
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import common

MAGIC = 0x07230203
OP_TYPE_INT, OP_TYPE_FLOAT, OP_TYPE_ARRAY = 21, 22, 28
OP_SPEC_TRUE, OP_SPEC_FALSE, OP_SPEC_CONSTANT, OP_SPEC_COMPOSITE, OP_SPEC_OP = range(48, 53)
OP_DECORATE, OP_EXECUTION_MODE_ID = 71, 331
SPEC_ID, BUILT_IN = 1, 11
FORMATS = {
    (OP_TYPE_FLOAT, 16, 0): "e",
    (OP_TYPE_FLOAT, 32, 0): "f",
    (OP_TYPE_FLOAT, 64, 0): "d",
    **{(OP_TYPE_INT, 8 << n, 0): letter for n, letter in enumerate("BHIQ")},
    **{(OP_TYPE_INT, 8 << n, 1): letter for n, letter in enumerate("bhiq")},
}


class Constant(NamedTuple):
    format: str  # as the struct module writes its type; "?" is a boolean
    default: float
    is_size: bool  # of an array or of the workgroup, which a random value could make invalid


def instructions(path: Path) -> Iterator[tuple[int, list[int]]]:
    words = array("I", path.read_bytes())
    if words and words[0] != MAGIC:
        words.byteswap()
    at = 5
    while at < len(words):
        length = max(words[at] >> 16, 1)
        yield words[at] & 0xFFFF, words[at + 1 : at + length].tolist()
        at += length


def constants_of(path: Path) -> dict[int, Constant]:
    """By SpecId."""
    listing = list(instructions(path))
    spec_ids = {w[0]: w[2] for op, w in listing if op == OP_DECORATE and w[1] == SPEC_ID}
    sizes = {w[0] for op, w in listing if op == OP_DECORATE and w[1] == BUILT_IN}
    for op, w in reversed(listing):
        if op in (OP_TYPE_ARRAY, OP_EXECUTION_MODE_ID):
            sizes.update(w[2:])
        elif op in (OP_SPEC_COMPOSITE, OP_SPEC_OP) and w[1] in sizes:
            sizes.update(w[2 + (op == OP_SPEC_OP) :])
    size_ids = {spec_id for result, spec_id in spec_ids.items() if result in sizes}

    formats, constants = {}, {}
    for op, w in listing:
        if op in (OP_TYPE_INT, OP_TYPE_FLOAT):
            formats[w[0]] = FORMATS[op, w[1], w[2] if op == OP_TYPE_INT else 0]
        elif OP_SPEC_TRUE <= op <= OP_SPEC_CONSTANT and w[1] in spec_ids:
            letter, default = formats.get(w[0], "?"), op == OP_SPEC_TRUE
            if op == OP_SPEC_CONSTANT:
                default = struct.unpack_from(f"<{letter}", array("I", w[2:]).tobytes())[0]
            constants[spec_ids[w[1]]] = Constant(letter, default, spec_ids[w[1]] in size_ids)
    return constants


def pick(constant: Constant, rng: random.Random) -> float:
    """Integers change in their low bits only, as many are the bounds of loops."""
    if constant.is_size:
        return constant.default
    if constant.format == "?":
        return rng.random() < 0.5
    if constant.format in "efd":
        return rng.randrange(1, 33) / 8
    return int(constant.default) ^ rng.randrange(16)


def spell_values(constants: dict[int, Constant], rng: random.Random) -> tuple[str, str]:
    """One set of values, for the runner and for spirv-opt."""
    ours, theirs = [], []
    for spec_id, constant in constants.items():
        value = pick(constant, rng)
        data = struct.pack("<" + constant.format.replace("?", "I"), value)
        ours.append(f"{spec_id}:{len(data)}:{data[::-1].hex()}")
        theirs.append(f"{spec_id}:{str(value).lower()}")
    return " ".join(ours), " ".join(theirs)


def benchmark(folder: Path, build: Path, variants: int, scratch: Path) -> dict[str, Any]:
    rng = random.Random(1)
    preparing, calls, peer_calls, failures = [], [], [], 0
    for name in common.modules_in(folder, build):
        if not (constants := constants_of(folder / name)):
            continue
        our_job: list[object] = ["specialize", folder / name]
        peer_jobs, reference_jobs = [], []
        for index in range(variants):
            ours, theirs = spell_values(constants, rng)
            hone, peer, reference = (
                common.output_path(scratch / side, name.with_suffix(f".{index}.spv"))
                for side in ("hone", "peer", "reference")
            )
            setting = f"--set-spec-const-default-value={theirs}"
            freezing = ["--freeze-spec-const", "--fold-spec-const-op-composite", "-O"]
            our_job += [hone, ours]
            peer_jobs.append(["peer", folder / name, peer, setting, *freezing])
            reference_jobs.append(["peer", folder / name, reference, setting])
        times, *peer_times = common.run_jobs(build, [our_job, *peer_jobs, *reference_jobs])
        failures += not times
        if times and all(peer_times):
            preparing.append(times[0])
            calls.append(times[1])
            peer_calls.append(sum(seconds for [seconds] in peer_times[:variants]) / variants)
    if not calls:
        sys.exit(f"no module under {folder} has specialization constants that both can freeze")

    ours_measured, theirs_measured = (common.measure(build, scratch / s) for s in ("hone", "peer"))
    # The reference holds the values as its defaults.
    check = [str(build / "hone"), "check", "--default-specs"]
    check += [str(scratch / "reference"), str(scratch / "hone")]
    checked = subprocess.run(check, capture_output=True, text=True)
    return {
        "modules": len(calls),
        "failures": failures + (checked.returncode != 0),
        "prepare_seconds": sum(preparing) / len(calls),
        "call_seconds": sum(calls) / len(calls),
        "median_call_seconds": median(calls),
        "peer_seconds": sum(peer_calls) / len(calls),
        "speedup": sum(peer_calls) / sum(calls),
        **common.size_ratios(ours_measured, ours_measured, theirs_measured),
        "check": (checked.stderr + checked.stdout).splitlines()[-1],
    }


def main() -> int:
    parser = common.argument_parser(__doc__)
    parser.add_argument("--variants", type=int, default=4, choices=range(2, 65), metavar="2..64")
    args = parser.parse_args()
    with common.scratch_folder() as scratch:
        r = benchmark(args.folder.resolve(), args.build.resolve(), args.variants, Path(scratch))
    if args.json:
        print(json.dumps(r, indent=2))
    else:
        print(
            f"{r['modules']} modules, {args.variants} sets of values each, "
            f"{r['failures']} failures\n"
            f"hone_prepare:    {r['prepare_seconds'] * 1e6:9.0f} us a module\n"
            f"hone_specialize: {r['call_seconds'] * 1e6:9.0f} us a call "
            f"(median {r['median_call_seconds'] * 1e6:.0f})\n"
            f"spirv-opt:       {r['peer_seconds'] * 1e6:9.0f} us a call\n"
            f"speed-up: {r['speedup']:.0f}x\n"
            f"instructions, hone / spirv-opt: {r['instructions']:.3f} as the geometric mean, "
            f"{r['total_instructions']:.3f} in total\n"
            f"hone check: {r['check']}"
        )
    return 1 if r["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
