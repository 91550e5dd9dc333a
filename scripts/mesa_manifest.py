#!/usr/bin/env python3
"""Writes a manifest for a binary from Mesa's Adreno compiler, so that hone can simulate it.

    mesa_manifest.py MODULE.spv LISTING.asm CODE.bin [--target a750] [--constants DATA]
    hone check --target a630 MODULE.spv --binary CODE.bin

LISTING is the "IR3 Assembly" that Turnip gives for the pipeline: version 25.0 for the a630, and
26.1 for the a750. The pipeline's layout must hold each resource of the module, in the order of set
and binding, with sets past 3 put in set 3 and 256 descriptors for an array of unknown length.
"""

import argparse
import json
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Record = dict[str, object]

OP_TYPE_BOOL, OP_TYPE_INT, OP_TYPE_FLOAT, OP_TYPE_VECTOR, OP_TYPE_MATRIX = range(20, 25)
OP_TYPE_IMAGE, OP_TYPE_SAMPLER, OP_TYPE_SAMPLED_IMAGE = 25, 26, 27
OP_TYPE_ARRAY, OP_TYPE_RUNTIME_ARRAY, OP_TYPE_STRUCT, OP_TYPE_POINTER = 28, 29, 30, 32
OP_CONSTANT, OP_SPEC_CONSTANT, OP_VARIABLE, OP_DECORATE = 43, 50, 59, 71
BUFFER_BLOCK, LOCATION, INDEX, BINDING, DESCRIPTOR_SET = 3, 30, 32, 33, 34
CLASS_OUTPUT, CLASS_STORAGE_BUFFER = 3, 12
UNSIZED_DESCRIPTORS = 256

STAGES = {"VERT": "vert", "FRAG": "frag", "CL": "comp"}
INPUTS = {
    "SYSTEM_VALUE_BARYCENTRIC_PERSP_PIXEL": "ij_pixel",
    "SYSTEM_VALUE_BARYCENTRIC_PERSP_CENTROID": "ij_centroid",
    "SYSTEM_VALUE_BARYCENTRIC_PERSP_SAMPLE": "ij_sample",
    "SYSTEM_VALUE_BARYCENTRIC_PERSP_CENTER_RHW": "center_rhw",
    "SYSTEM_VALUE_BARYCENTRIC_LINEAR_PIXEL": "ij_linear_pixel",
    "SYSTEM_VALUE_BARYCENTRIC_LINEAR_CENTROID": "ij_linear_centroid",
    "SYSTEM_VALUE_BARYCENTRIC_LINEAR_SAMPLE": "ij_linear_sample",
    "SYSTEM_VALUE_FRAG_COORD": "frag_coord",
    "SYSTEM_VALUE_FRONT_FACE": "face",
    "SYSTEM_VALUE_SAMPLE_ID": "sample_id",
    "SYSTEM_VALUE_SAMPLE_MASK_IN": "sample_mask",
    "SYSTEM_VALUE_FRAG_SHADING_RATE": "shading_rate",
    "SYSTEM_VALUE_VERTEX_ID": "vertex_id",
    "SYSTEM_VALUE_INSTANCE_ID": "instance_id",
    "SYSTEM_VALUE_VIEW_INDEX": "view_index",
    "SYSTEM_VALUE_LOCAL_INVOCATION_ID": "local_invocation_id",
    "SYSTEM_VALUE_WORKGROUP_ID": "workgroup_id",
    "VARYING_SLOT_PNTC": "point_coord",
    "VARYING_SLOT_LAYER": "layer",
    "VARYING_SLOT_VIEW_INDEX": "view_index",
    "VARYING_SLOT_PRIMITIVE_ID": "primitive_id",
}
OUTPUTS = {
    "VARYING_SLOT_POS": ("position", 15),
    "VARYING_SLOT_PSIZ": ("point_size", 1),
    "VARYING_SLOT_LAYER": ("layer", 1),
    "VARYING_SLOT_PRIMITIVE_SHADING_RATE": ("primitive_shading_rate", 1),
    "FRAG_RESULT_DEPTH": ("depth", 1),
    "FRAG_RESULT_SAMPLE_MASK": ("sample_mask", 1),
}
# Each parameter's meaning, first word and number of words (ir3_shader.h).
DRIVER_PARAMETERS = {
    "vert": [("draw_id", 0, 1), ("base_vertex", 1, 1), ("base_instance", 2, 1)],
    "frag": [],
    "comp": [("num_workgroups", 0, 3), ("base_workgroup", 4, 3)],
}


class UnsupportedError(Exception):
    """The listing has something that a manifest cannot say."""


class Module:
    """The declarations of a SPIR-V module."""

    def __init__(self, data: bytes) -> None:
        if len(data) % 4 or data[:4] != b"\x03\x02\x23\x07":
            raise UnsupportedError("not little-endian SPIR-V")
        self.types: dict[int, tuple[int, ...]] = {}
        self.constants: dict[int, int] = {}
        self.variables: dict[int, int] = {}
        self.notes: dict[int, dict[int, int]] = defaultdict(dict)
        words = struct.unpack(f"<{len(data) // 4}I", data)
        at = 5
        while at < len(words):
            length, opcode = divmod(words[at], 0x10000)
            self.declare(opcode, words[at + 1 : at + length])
            at += max(length, 1)

    def declare(self, opcode: int, operands: tuple[int, ...]) -> None:
        if OP_TYPE_BOOL <= opcode <= OP_TYPE_POINTER:
            self.types[operands[0]] = (opcode, *operands[1:])
        elif opcode in (OP_CONSTANT, OP_SPEC_CONSTANT):
            self.constants[operands[1]] = operands[2]
        elif opcode == OP_VARIABLE:
            self.variables[operands[1]] = operands[0]
        elif opcode == OP_DECORATE:
            self.notes[operands[0]][operands[1]] = operands[-1]

    def element_of(self, variable: int) -> tuple[int, int]:
        """The variable's type without its arrays, and how many of it there are."""
        element, count = self.types[self.variables[variable]][2], 1
        while self.types[element][0] in (OP_TYPE_ARRAY, OP_TYPE_RUNTIME_ARRAY):
            _, element, *length = self.types[element]
            count *= self.constants.get(length[0] if length else 0, UNSIZED_DESCRIPTORS)
        return element, count

    def kind_of(self, variable: int) -> str:
        element = self.element_of(variable)[0]
        opcode, *operands = self.types[element]
        if opcode == OP_TYPE_STRUCT:
            in_class = self.types[self.variables[variable]][1] == CLASS_STORAGE_BUFFER
            is_storage = in_class or BUFFER_BLOCK in self.notes[element]
            return "storage_buffer" if is_storage else "uniform_buffer"
        if opcode == OP_TYPE_SAMPLED_IMAGE:
            is_buffer = self.types[operands[0]][2] == 5
            return "sampled_image" if is_buffer else "combined_sampler"
        if opcode == OP_TYPE_SAMPLER:
            return "sampler"
        return "storage_image" if operands[5] == 2 else "sampled_image"

    def bindings(self, pairs: tuple[str, ...]) -> Iterator[Record]:
        """A resource whose kind is among `pairs` has two descriptors."""
        slots: dict[int, int] = defaultdict(int)
        for set_number, binding, variable in sorted(
            (self.notes[v].get(DESCRIPTOR_SET, 0), self.notes[v][BINDING], v)
            for v in self.variables
            if BINDING in self.notes[v]
        ):
            base, kind = min(set_number, 3), self.kind_of(variable)
            stride, count = 1 + (kind in pairs), self.element_of(variable)[1]
            place = {"base": base, "slot": slots[base], "stride": stride, "count": count}
            yield {"set": set_number, "binding": binding, "kind": kind, **place}
            slots[base] += stride * count

    def half_output_type(self, location: int) -> str:
        for variable, pointer in self.variables.items():
            is_output = self.types[pointer][1] == CLASS_OUTPUT
            if is_output and self.notes[variable].get(LOCATION) == location:
                scalar = self.types[self.element_of(variable)[0]]
                scalar = self.types[scalar[1]] if scalar[0] == OP_TYPE_VECTOR else scalar
                if scalar[0] == OP_TYPE_INT:
                    return "s16" if scalar[2] else "u16"
        return "f16"


def place_of(register: str) -> int:
    number, component = register.lstrip("hrc").split(".")
    return 4 * int(number) + "xyzw".index(component)


def line_after(listing: str, label: str) -> str:
    found = re.search(f"{label}(.*)", listing)
    return found[1] if found else ""


def ports_in(listing: str) -> dict[str, list[Record]]:
    ports: dict[str, list[Record]] = {"inputs": [], "varyings": []}
    pattern = r"(r\d+\.\w) \((\w+) slot=\d+ cm=(\w),il=(\d+),b=(\d)\)"
    for register, name, mask, inloc, is_varying in re.findall(
        pattern, line_after(listing, ": inputs:")
    ):
        if mask == "0" or (register == "r63.x" and is_varying == "0"):
            continue
        numbered = re.fullmatch(r"(?:VARYING_SLOT_VAR|VERT_ATTRIB_GENERIC)(\d+)", name)
        if not numbered and name not in INPUTS:
            raise UnsupportedError(name)
        ports["varyings" if is_varying == "1" else "inputs"].append(
            {
                "meaning": INPUTS.get(name, "location"),
                "location": int(numbered[1]) if numbered else 0,
                "place": int(inloc) if is_varying == "1" else place_of(register),
                "mask": int(mask, 16),
                "type": "u16" if INPUTS.get(name) in ("face", "sample_id") else "u32",
            }
        )
    return ports


def outputs_in(listing: str, module: Module) -> Iterator[Record]:
    """The listing has no masks, so a location is taken to have four components."""
    for register, name in re.findall(r"(h?r\d+\.\w) \((\w+)\)", line_after(listing, ": outputs:")):
        numbered = re.fullmatch(r"(?:VARYING_SLOT_VAR|FRAG_RESULT_DATA)(\d+)", name)
        location = int(numbered[1]) if numbered else 0
        aliases = (
            re.findall(rf"alias\.rt\.\w(\d+)\.0 rt{location}\.(\w)", listing) if numbered else []
        )
        aliased = sum(1 << "xyzw".index(component) for _, component in aliases)
        in_registers = not register.endswith("r63.x")
        if not in_registers and not aliased:
            continue
        if not numbered and name not in OUTPUTS:
            raise UnsupportedError(name)
        meaning, mask = OUTPUTS.get(name, ("location", 15))
        if name == "FRAG_RESULT_DATA1" and any(notes.get(INDEX) for notes in module.notes.values()):
            meaning, location = "second_source", 0
        is_half = aliases[0][0] == "16" if aliases else register[0] == "h"
        yield {
            "meaning": meaning,
            "location": location,
            "place": place_of(register),
            "mask": mask & ~aliased if in_registers else 0,
            "aliased": aliased,
            "type": module.half_output_type(location) if is_half else "u32",
        }


def uploads_in(listing: str, stage: str) -> Iterator[Record]:
    for name, register, size in re.findall(r";   (\w+) +(c\d+\.x) \((\d+) vec4\)", listing):
        if name == "push_consts":
            yield {"meaning": "push_constants", "place": place_of(register), "words": 4 * int(size)}
        for meaning, first, words in DRIVER_PARAMETERS[stage] if name == "driver_params" else []:
            yield {"meaning": meaning, "place": place_of(register) + first, "words": words}
    # A range with no bindless base is of the constant data, which the driver copies.
    pattern = r"block: +\d+\n; +offset: +(\S+)\n; +size: +(\d+) vec4 \((\d+)b"
    for register, size, start in re.findall(pattern, listing):
        where = {"first_word": int(start) // 4, "place": place_of(register), "words": 4 * int(size)}
        yield {"meaning": "constant_data", **where}


def prefetches_in(listing: str, bindings: list[Record]) -> Iterator[Record]:
    """The listing leaves out the sets, so the slots must tell them."""

    def base_of(slot: int, kinds: tuple[str, ...], offset: int) -> object:
        bases = {
            b["base"]
            for b in bindings
            if b["kind"] in kinds and b["slot"] == slot - offset * (b["stride"] == 2)
        }
        if len(bases) != 1:
            raise UnsupportedError("a prefetch whose set is in doubt")
        return bases.pop()

    pattern = r"@tex\((\S+)\)\tsrc=(\d+), bindless=1, samp=(\d+), tex=(\d+), wrmask=(\w+)"
    for register, varying, sampler, texture, mask in re.findall(pattern, listing):
        yield {
            "varying": int(varying),
            "place": place_of(register),
            "mask": int(mask, 16),
            "type": "f16" if register[0] == "h" else "u32",
            "texture": int(texture),
            "texture_base": base_of(int(texture), ("combined_sampler", "sampled_image"), 0),
            "sampler": int(sampler),
            "sampler_base": base_of(int(sampler), ("combined_sampler", "sampler"), 1),
        }


def constants_from_driver(listing: str, stage: str) -> Record:
    rows = re.findall(r"@const\((\S+)\)\t(.*)", listing)
    return {
        "uploads": list(uploads_in(listing, stage)),
        "immediates_place": place_of(rows[0][0]) if rows else 0,
        "immediates": [int(word, 16) for _, row in rows for word in row.split(",")],
    }


def constants_from_preamble(listing: str, stage: str, has_constant_data: bool) -> Record:
    """Turnip numbers its own buffers from 1, as it comes to need them."""
    return {
        "early_preamble": "1 early-preamble" in listing,
        "push_words": 64,
        "constant_data_slot": 1,
        "parameters_slot": 1 + has_constant_data,
        "parameters": [
            {"meaning": meaning, "place": first, "words": words}
            for meaning, first, words in (DRIVER_PARAMETERS[stage] if stage == "comp" else [])
        ],
        "uploads": [
            upload
            for upload in uploads_in(listing, stage)
            if stage == "vert" and upload["meaning"] not in ("push_constants", "constant_data")
        ],
    }


def manifest_of(target: str, module: Module, listing: str, constant_data: bytes) -> Record:
    stage = STAGES.get(line_after(listing, "Native code for unnamed ").partition(" ")[0])
    if not stage:
        raise UnsupportedError("not a listing of a vertex, fragment or compute shader")
    if target == "a630":
        bindings = list(module.bindings(("combined_sampler",)))
        constants = constants_from_driver(listing, stage)
    else:
        bindings = list(module.bindings(("combined_sampler", "storage_buffer")))
        constants = constants_from_preamble(listing, stage, bool(constant_data))
    return {
        "version": 1,
        "target": target,
        "stage": stage,
        # The listing does not give these sizes, so they are the most that there can be.
        "registers": 48,
        "constlen": 512,
        "wave_size": 128,
        "shared_bytes": 32768,
        "private_bytes": 16384 if "stp." in listing else 0,
        "uses_subgroups": "movmsk" in listing or listing.count("getone") > ("shps" in listing),
        **ports_in(listing),
        "outputs": list(outputs_in(listing, module)),
        "bindings": bindings,
        "prefetches": list(prefetches_in(listing, bindings)),
        **constants,
        "constant_data": [word for (word,) in struct.iter_unpack("<I", constant_data)],
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("module", "listing", "code"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--target", choices=("a630", "a750"), default="a630")
    parser.add_argument("--constants", type=Path, help="the data that follows Mesa's code")
    arguments = parser.parse_args()
    try:
        manifest = manifest_of(
            arguments.target,
            Module(arguments.module.read_bytes()),
            arguments.listing.read_text(encoding="utf-8-sig"),
            arguments.constants.read_bytes() if arguments.constants else b"",
        )
        Path(f"{arguments.code}.json").write_text(json.dumps(manifest, indent=2) + "\n")
    except (OSError, UnicodeError, UnsupportedError) as error:
        print(f"{arguments.listing}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
