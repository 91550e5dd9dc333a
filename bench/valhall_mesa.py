#!/usr/bin/env python3
"""Holds the Mali G610 back end against Mesa's PanVK and disassembler. See docs/valhall.md.

ratios OURS MESA   Coverage, and each statistic of the table OURS over that of the table MESA.
listings DIR       For each X.bin in DIR, compares `hone disasm` with Mesa's listing X.asm.
run SHADERS DIR    For each X.bin (and X.varying.bin) that PanVK 26.1 compiled from SHADERS/X.spv,
                   works out a manifest and runs the code in hone's simulator. It needs the NIR,
                   X.nir, and the data of the pipeline cache that holds the code, X.cache.

The tables are as `hone stats --target g610 --format tsv` writes them. Rows are paired by name.
The pipelines' layouts must be as scripts/mesa_manifest.py describes them.
"""

import json
import re
import struct
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import mesa_common
from common import ROOT

sys.path.append(str(ROOT / "scripts"))
from mesa_manifest import Module, Record, UnsupportedError

RATIOS = ("instrs", "cycles", "threads", "fma", "cvt", "sfu", "varying", "ldst", "registers")
OP_ENTRY_POINT = 15
STAGES = {"VERTEX": "vert", "FRAGMENT": "frag", "COMPUTE": "comp"}

# Where PanVK's serialized shader has its fields, in bytes.
SIZES, IMMEDIATES, VARYINGS, UNIFORM_SLOTS = 5, 161, 773, 1569
CODE = {"vert": 1592, "frag": 1596, "comp": 1604}
# The words of panvk_graphics_sysvals and panvk_compute_sysvals: first, meaning and count.
COMMON_VALUES = [(4, "uniform_address", 2)]
GRAPHICS_VALUES = [
    (8, "viewport_scale", 3),
    (11, "viewport_offset", 3),
    (14, "first_vertex", 1),
    (15, "base_instance", 1),
    (16, "no_perspective", 1),
    (18, "blend", 16),
]
COMPUTE_VALUES = [(0, "base_workgroup", 3), (8, "num_workgroups", 3), (11, "workgroup_size", 3)]
# Mesa's numbers for varyings, and NIR's for types.
POINT_SIZE, CLIP_DISTANCES, FIRST_LOCATION = 12, (17, 18), 32
FORMATS = {0xA0: "f32", 0x90: "f16", 0x22: "s32", 0x12: "s16", 0x24: "u32", 0x14: "u16"}


def words_at(shader: bytes, offset: int, count: int) -> tuple[int, ...]:
    return struct.unpack_from(f"<{count}I", shader, offset)


def uniforms_in(shader: bytes, stage: str) -> Iterator[Record]:
    """The slots in use of the driver's values and of the push constants, then the immediates."""
    values = COMMON_VALUES + (COMPUTE_VALUES if stage == "comp" else GRAPHICS_VALUES)
    meanings = {first + i: (name, i) for first, name, count in values for i in range(count)}
    driver_slots, push_slots = words_at(shader, UNIFORM_SLOTS, 2)
    for word in range(64):
        if driver_slots >> word // 2 & 1:
            meaning, value = meanings.get(word, ("nothing", 0))
            yield {"meaning": meaning, "value": value}
    for word in range(64):
        if push_slots >> word // 2 & 1:
            yield {"meaning": "push_constant", "value": 4 * word}
    for bits in words_at(shader, IMMEDIATES + 4, shader[IMMEDIATES]):
        yield {"meaning": "immediate", "value": bits}


def varyings_in(shader: bytes) -> Iterator[tuple[int, int, Record]]:
    """Each with its index, and its offset in a vertex's record. One that is unused has no type."""
    for index, word in enumerate(words_at(shader, VARYINGS + 4, shader[VARYINGS])):
        slot, kind, lanes = word & 0x7F, word >> 7 & 0xFF, word >> 15 & 7
        port: Record = {"location": slot - FIRST_LOCATION}
        if slot in CLIP_DISTANCES:
            port = {"builtin": "clip_distance", "location": 4 * CLIP_DISTANCES.index(slot)}
        if kind and (slot >= FIRST_LOCATION or slot in CLIP_DISTANCES):
            yield index, word >> 20, {**port, "mask": (1 << lanes) - 1, "format": FORMATS[kind]}


def fragment_fields(shader: bytes, nir: str) -> Record:
    declared = re.findall(r"shader_in INTERP_MODE_(\w+) .*_VAR(\d+)", nir)
    modes: dict[object, str] = {int(location): mode for mode, location in declared}
    for slot in re.findall(r"@load_var_flat_pan.*io location=(\d+)", nir):
        modes[int(slot) - FIRST_LOCATION] = "FLAT"
    inputs = []
    for index, _, port in varyings_in(shader):
        mode = None if "builtin" in port else modes.get(port["location"])
        qualifiers = {"is_flat": mode == "FLAT", "no_perspective": mode == "NOPERSPECTIVE"}
        inputs.append({**port, "place": index, **qualifiers})
    outputs: list[Record] = [{"location": n, "place": n, "mask": 15} for n in range(8)]
    if "@blend2_pan" in nir:
        outputs.append({"mask": 15, "is_second_source": True})
    return {
        "inputs": inputs,
        "outputs": outputs,
        "kills": "uses_discard" in nir,
        "multiview": "@load_view_index" in nir,
        "writes_depth": "FRAG_RESULT_DEPTH" in nir,
        "writes_stencil": "FRAG_RESULT_STENCIL" in nir,
        "writes_coverage": "FRAG_RESULT_SAMPLE_MASK" in nir,
    }


def vertex_fields(shader: bytes) -> Record:
    slots = [word & 0x7F for word in words_at(shader, VARYINGS + 4, shader[VARYINGS])]
    return {
        "inputs": [{"location": n, "place": n, "mask": 15} for n in range(32)],
        "outputs": [{**port, "place": offset} for _, offset, port in varyings_in(shader)],
        "varying_bytes": words_at(shader, VARYINGS, 1)[0] >> 16,
        "writes_point_size": POINT_SIZE in slots,
    }


def manifest_of(module: Module, code: bytes, cache: bytes, nir: str) -> Record:
    stage = STAGES[re.findall(r"shader: MESA_SHADER_(\w+)", nir)[0]]
    if cache.find(code) < CODE[stage]:
        raise UnsupportedError("the code is not in the pipeline cache")
    shader = cache[cache.find(code) - CODE[stage] :]
    registers, private_bytes, shared_bytes = words_at(shader, SIZES, 3)
    return {
        "version": 1,
        "target": "g610",
        "stage": stage,
        "registers": registers,
        "varying_registers": 64,
        "preloads": 0xFFFF,
        "varying_preloads": 0xFFFF,
        "private_bytes": private_bytes,
        "shared_bytes": shared_bytes,
        "writes_memory": "writes_memory: true" in nir,
        **(vertex_fields(shader) if stage == "vert" else {}),
        **(fragment_fields(shader, nir) if stage == "frag" else {}),
        "uniforms": list(uniforms_in(shader, stage)),
        "bindings": [
            {**b, "table": int(str(b["base"])) + 1, "index": b["slot"]}
            for b in module.bindings(("combined_sampler",))
        ],
    }


def first_entry_point(module: bytes) -> str:
    """The option that chooses it, as that is the one that the pipeline has."""
    at = 20
    while (header := words_at(module, at, 2))[0] & 0xFFFF != OP_ENTRY_POINT:
        at += max(header[0] >> 16, 1) * 4
    name = module[at + 12 :].partition(b"\0")[0].decode(errors="replace")
    return f"--entry-point={name}"


def run_binaries(hone: Path, shaders: Path, folder: Path) -> bool:
    tally: Counter[str] = Counter()
    for cache in sorted(folder.rglob("*.cache")):
        module = shaders / cache.relative_to(folder).with_suffix(".spv")
        code = cache.with_suffix(".bin")
        try:
            manifest = manifest_of(
                Module(module.read_bytes()),
                code.read_bytes(),
                cache.read_bytes(),
                cache.with_suffix(".nir").read_text(errors="replace"),
            )
        except (UnsupportedError, LookupError, struct.error) as error:
            tally["of unknown layout"] += 1
            print(f"{cache}: {error!r}")
            continue
        Path(f"{code}.json").write_text(json.dumps(manifest, indent=2) + "\n")
        entry_point = first_entry_point(module.read_bytes())
        verdict = mesa_common.simulate(hone, "g610", code, module, entry_point)
        tally[f"{manifest['stage']} {verdict}"] += 1
    return mesa_common.summarize(tally)


def figure(row: mesa_common.Row, column: str) -> float:
    """Cycles are in 64ths, so that the mean tells those below 1 apart."""
    return float(row[column]) * (64 if column == "cycles" else 1)


def main() -> bool:
    verbs = {"ratios": ["ours", "mesa"], "listings": ["folder"], "run": ["shaders", "folder"]}
    args = mesa_common.parse_arguments(__doc__, ["g610"], verbs)
    if args.command == "listings":
        return mesa_common.compare_listings(args.hone, "g610", args.folder, str.splitlines)
    if args.command == "run":
        return run_binaries(args.hone, args.shaders, args.folder)
    tables = mesa_common.read_table(args.ours), mesa_common.read_table(args.mesa)
    return mesa_common.print_ratios(*tables, RATIOS, figure)


if __name__ == "__main__":
    mesa_common.exit_with(main)
