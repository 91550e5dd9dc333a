#!/usr/bin/env python3
"""Holds the T860 back end against Mesa's Midgard compiler and disassembler. See docs/midgard.md.

listings DIR       For each X.bin in DIR, compares `hone disasm` with Mesa's verbose listing X.asm.
run SHADERS DIR    For each X.bin that Mesa compiled from SHADERS/X.spv, works out a manifest from
                   the log X.nir beside it, and runs the code in hone's simulator. Mesa must have
                   been given the uniform blocks as blocks.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

BUILTINS = {
    "VARYING_SLOT_PSIZ": "PointSize",
    "VARYING_SLOT_PNTC": "PointCoord",
    "VARYING_SLOT_FACE": "FrontFacing",
}
LARGEST_INDEX = 255
FIRST_TARGET = 4  # among the outputs of a fragment shader
WINDOW_UNFLIPPED = [0x3F800000, 0, 0xBF800000, 0]  # gl_FbWposYTransform
ACCESS = re.compile(
    r"(?:x(?P<lanes>\d))? +(?:%\d+ = )?@(?P<op>load_\w*input|store_output) "
    r"\(.*?\(0x(?P<offset>\w+)\).*?base=(?P<base>\d+),(?:.*?wrmask=(?P<written>\w+),)?"
    r".*?component=(?P<component>\d),.*?_type=(?P<type>[a-z]+).*?location=(?P<slot>\w+)"
)
# Where Mesa's listing is known to say less than the code, or something else.
BLURS = [
    (r" ; .*|, $", ""),
    (r"(LD_UBO\S+ \S+) [^,]+,", r"\1"),  # the buffer's number is shown as a register
    (r"(LEA_IMAGE \S+) AL\d[.a-z]*,", r"\1"),
    (r"(LEA \S+ [^,]+), .*", r"\1"),
    (r"(ST_IMAGE)\.[su]32", r"\1"),  # the two names are exchanged
]
SCALAR_CONSTANT = re.compile(r"#[^,]+")
ANY_CONSTANT = re.compile(r"#[^,]+|<[^>]*>")


class UnknownLayoutError(Exception):
    """Mesa's log does not say enough about what the code expects."""


def output(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def comparable(listing: str) -> list[str]:
    lines = []
    for bundle in listing.split("\n\n"):
        for text in bundle.splitlines():
            line = text
            for pattern, replacement in BLURS:
                line = re.sub(pattern, replacement, line)
            # Mesa shows the wrong word of the constants for scalars, and too many when widening.
            if "uconstants" in bundle and line.startswith(("sadd", "smul")):
                line = SCALAR_CONSTANT.sub("#", line)
            if re.search(r"\.(i64|keeplo|shrink|widen|.ext)", line):
                line = ANY_CONSTANT.sub("#", line)
            if ".i64" in line:
                line = re.sub(r"\.[xyzw]\.(.ext)", r".\1", line)
            if line != "break":
                lines.append(line)
        lines.append("")
    return lines


def compare_listings(hone: str, folder: Path) -> bool:
    counts: Counter[str] = Counter()
    for code in sorted(folder.rglob("*.bin")):
        ours = comparable(output(hone, "disasm", "--target", "t860", code))
        theirs = comparable(code.with_suffix(".asm").read_text())
        counts["lines"] += sum(map(bool, ours))
        counts["same" if ours == theirs else "different"] += 1
        if ours != theirs:
            pairs = zip(ours, theirs, strict=False)
            print(code, next(((a, b) for a, b in pairs if a != b), "the lengths differ"))
    print(f"{counts['same']} same, {counts['different']} different, {counts['lines']} lines")
    return not counts["different"]


def descriptors(module: Path) -> dict[str, Json]:
    """By each name that a variable or its block may have after translation to GLSL."""
    text = output("spirv-dis", "--raw-id", module)
    names = dict(re.findall(r'OpName %(\d+) "(.+)"', text))
    sets = dict(re.findall(r"OpDecorate %(\d+) DescriptorSet (\d+)", text))
    pointees = dict(re.findall(r"%(\d+) = OpTypePointer \w+ %(\d+)", text))
    pointers = dict(re.findall(r"%(\d+) = OpVariable %(\d+)", text))
    found = {}
    for variable, binding in re.findall(r"OpDecorate %(\d+) Binding (\d+)", text):
        place = {"set": int(sets.get(variable, 0)), "binding": int(binding)}
        block = pointees[pointers[variable]]
        for name in (names.get(block, ""), f"_{variable}", names.get(variable, "")):
            found[re.sub(r"[\W_]+", "_", name)] = place
    found.pop("", None)
    return found


def texture_and_sampler(name: str, known: dict[str, Json], ours: Json) -> tuple[Json, Json]:
    if name in known:
        return known[name], known[name]
    pair = name.removeprefix("SPIRV_Cross_Combined")
    for cut in range(1, len(pair)):
        sampler = known.get(pair[cut:], known.get(pair[:cut]) if "Dummy" in pair[cut:] else None)
        if pair[:cut] in known and sampler:
            return known[pair[:cut]], sampler
    if len(ours["textures"]) == len(ours["samplers"]) == 1:
        return ours["textures"][0], ours["samplers"][0]
    raise UnknownLayoutError


def as_list(table: dict[int, Json], filler: Json) -> list[Json]:
    if max(table, default=0) > LARGEST_INDEX:
        raise UnknownLayoutError
    return [table.get(index, filler) for index in range(max(table, default=-1) + 1)]


def find_slots(log: str, stage: str) -> Json:
    tables: dict[str, dict[int, Json]] = {"attributes": {}, "varyings": {}, "targets": {}}
    for found in ACCESS.finditer(log):
        stores, offset, name = "store" in found["op"], int(found["offset"], 16), found["slot"]
        table = "targets" if stores and stage == "frag" else "varyings"
        table = "attributes" if not stores and stage == "vert" else table
        slot: Json = {"mask": 0, "type": found["type"].replace("bool", "uint")}
        if number := re.search(r"(?:GENERIC|VAR|DATA)(\d+)", name):
            slot["location"] = int(number[1]) + offset
        elif name == "VARYING_SLOT_POS" or name in BUILTINS:
            slot["builtin"] = BUILTINS.get(name, "Position" if stores else "FragCoord")
        else:
            continue
        slot = tables[table].setdefault(int(found["base"]) + offset, slot)
        lanes = found["written"] or "xyzw"[: int(found["lanes"] or 1)]
        slot["mask"] |= sum(1 << "xyzw".index(lane) for lane in lanes) << int(found["component"])
    for number in re.findall(r"store_combined_output.*location=(\d+)", log):
        if int(number) >= FIRST_TARGET:
            location = int(number) - FIRST_TARGET
            tables["targets"][location] = {"location": location, "mask": 15, "type": "float"}
    unused = {"location": 255, "mask": 0, "type": "float"}
    return {name: as_list(table, unused) for name, table in tables.items()}


def find_resources(log: str, known: dict[str, Json], ours: Json) -> Json:
    tables: dict[str, dict[int, Json]] = {"textures": {}, "samplers": {}, "images": {}, "ubo": {}}
    declared = r"decl_var (\w+) .* (\S+) (\S+) \(~?\d+, (\d+), (\d+)\)"
    for mode, kind, name, second, third in re.findall(declared, log):
        place = known.get(name, known.get(kind))
        if "[" in kind and name != "uniform_0":
            raise UnknownLayoutError
        if mode == "uniform" and "sampler" in kind:
            pair = texture_and_sampler(name, known, ours)
            tables["textures"][int(third)], tables["samplers"][int(third)] = pair
        elif name in ("uniform_0", "gl_FbWposYTransform") or mode == "ssbo":
            continue
        elif mode == "image" and place:
            tables["images"][int(second)] = place
        elif mode == "ubo" and place:
            tables["ubo"][int(second)] = {"kind": "uniform", **place}
        else:
            raise UnknownLayoutError
    blocks = tables.pop("ubo")
    if "uniform_0" in log:
        blocks[0] = {"kind": "constants"}
    buffers = as_list(blocks, {"kind": "constants"})
    count = re.search(r"num_ubos: (\d+)", log)
    if count and not buffers:
        buffers = [{"kind": "constants"}] * (int(count[1]) - 1)
    lists = {name: as_list(table, {}) for name, table in tables.items()}
    return {**lists, "uniform_buffers": [*buffers, {"kind": "system_values"}]}


def find_uniform_words(log: str, system: int) -> list[Json]:
    """Mesa promotes the aligned rows that it reads: of system values, then of buffer 0."""
    loads = re.findall(r"@load_ubo \(%\d+ \(0x(\w+)\), %\d+ \(0x(\w+)\)\)", log)
    rows = {(int(buffer, 16), int(offset, 16)) for buffer, offset in loads}
    return [
        {"buffer": buffer, "offset": offset + 4 * lane}
        for buffer in dict.fromkeys((system, 0))
        for offset in sorted(offset for of, offset in rows if of == buffer and offset % 16 == 0)
        for lane in range(4)
    ]


def make_manifest(hone: str, module: Path, code: Path) -> Json:
    """The log does not name system values. Both compilers number them in order of use."""
    log = code.with_suffix(".nir").read_text()
    with tempfile.TemporaryDirectory() as folder:
        output(hone, "compile", "--target", "t860", module, "-o", f"{folder}/a.bin")
        compiled = Path(folder, "a.bin.json")
        registers = re.search(r"(\d+) registers", log)
        # OpenGL's gl_InstanceID leaves out the first instance.
        if not compiled.exists() or not registers or "load_instance_id" in log:
            raise UnknownLayoutError
        ours = json.loads(compiled.read_text())
    resources = find_resources(log, descriptors(module), ours)
    system = len(resources["uniform_buffers"]) - 1
    words = find_uniform_words(log, system)
    if sum(word["buffer"] == system for word in words) > 4 * len(ours["system_values"]):
        raise UnknownLayoutError
    return {
        **{key: ours[key] for key in ("version", "target", "stage", "system_values")},
        **find_slots(log, ours["stage"]),
        **resources,
        "first_tag": code.read_bytes()[0] & 15,
        "work_registers": int(registers[1]),
        "scratch_bytes": 4096,
        "shared_bytes": 32768 if "_shared" in log or "shared_atomic" in log else 0,
        "uniform_words": words,
        "constants": WINDOW_UNFLIPPED,
    }


def run_binaries(hone: str, shaders: Path, folder: Path) -> bool:
    counts: Counter[str] = Counter()
    for code in sorted(folder.rglob("*.bin")):
        module = shaders / code.relative_to(folder).with_suffix(".spv")
        try:
            manifest = make_manifest(hone, module, code)
        except UnknownLayoutError:
            counts["of unknown layout"] += 1
            continue
        Path(f"{code}.json").write_text(json.dumps(manifest) + "\n")
        report = output(hone, "check", "--target", "t860", "--binary", code, module).splitlines()
        verdict = re.search(r"1 (same|different|skipped)", report[-1] if report else "")
        counts[f"{manifest['stage']} {verdict[1] if verdict else 'failed'}"] += 1
        print(*report[:-1], sep="\n", end="\n" if report[:-1] else "")
    print(", ".join(f"{count} {what}" for what, count in sorted(counts.items())))
    return not any("different" in what or "failed" in what for what in counts)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--hone", default="build/hone")
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("listings").add_argument("folder", type=Path)
    run = commands.add_parser("run")
    run.add_argument("shaders", type=Path)
    run.add_argument("folder", type=Path)
    args = parser.parse_args()
    if args.command == "listings":
        return 0 if compare_listings(args.hone, args.folder) else 1
    return 0 if run_binaries(args.hone, args.shaders, args.folder) else 1


if __name__ == "__main__":
    sys.exit(main())
