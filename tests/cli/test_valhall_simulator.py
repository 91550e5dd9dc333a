"""The Mali G610's simulator and disassembler, on code that Mesa compiled.

tests/valhall/mesa/X.txt has PanVK 26.1's code for the shader X, each word beside Mesa's listing of
it, and X.json the manifest from bench/valhall_mesa.py. Each hazard is shown by damaging one word.
"""

import json
import random
import re
import struct
from pathlib import Path

import pytest

TARGET = "--target=g610"
FOLDER = Path(__file__).parents[1] / "valhall" / "mesa"
FRAG, VERT, VARYING, COMP = "shade.frag", "place.vert", "place.vert.varying", "count.comp"
END_HELPERS = 13


def program(name):
    lines = (FOLDER / f"{name}.txt").read_text().splitlines()
    return [(int(line[:16], 16), line[17:]) for line in lines]


def binary(words):
    return struct.pack(f"<{len(words)}Q", *words)


class Shader:
    def __init__(self, hone, compile_glsl, folder, name):
        self.hone, self.folder, self.part = hone, folder, name
        self.name = name.removesuffix(".varying")
        self.module = compile_glsl((FOLDER / self.name).read_text(), self.name)
        self.manifest = json.loads((FOLDER / f"{self.name}.json").read_text())
        parts = [VERT, VARYING] if self.name == VERT else [name]
        self.words = {part: [word for word, _ in program(part)] for part in parts}

    def damage(self, pattern, change):
        at = next(i for i, (_, line) in enumerate(program(self.part)) if re.search(pattern, line))
        self.words[self.part][at] = change(self.words[self.part][at])

    def check(self, *options, status):
        for part, words in self.words.items():
            (self.folder / f"a{part.removeprefix(self.name)}.bin").write_bytes(binary(words))
        (self.folder / "a.bin.json").write_text(json.dumps(self.manifest))
        done = self.hone("check", TARGET, "--binary=a.bin", *options, self.module, status=status)
        return done.stdout + done.stderr


@pytest.fixture
def shader(hone, compile_glsl, tmp_path):
    return lambda name: Shader(hone, compile_glsl, tmp_path, name)


def field(first, bits, value):
    return lambda word: word & ~((1 << bits) - 1 << first) | value << first


def flow(value):
    return field(59, 4, value)


def source(index, value):
    return field(8 * index, 8, value)


def flip(bit):
    return lambda word: word ^ 1 << bit


@pytest.mark.parametrize("name", [FRAG, VERT, VARYING, COMP])
def test_listings_are_mesas(hone, tmp_path, name):
    words, lines = zip(*program(name), strict=True)
    (tmp_path / "a.bin").write_bytes(binary(words) + bytes(24))
    assert hone("disasm", TARGET, "a.bin").stdout.splitlines() == list(lines)


@pytest.mark.parametrize("name", [FRAG, VERT, COMP])
def test_mesas_code_agrees_with_the_interpreter(shader, name):
    assert "1 same" in shader(name).check(status=0)


HAZARDS = [
    (COMP, r"LD_PKA.*wait0", flow(0), "missing wait before a result is read"),
    (COMP, r"^NOP.wait2", flow(0), "missing wait before a result is overwritten"),
    (COMP, r"STORE.*wait0", flow(0), "missing wait before a barrier"),
    (COMP, "BARRIER", flow(7), "missing wait for a barrier"),
    (COMP, "BARRIER", field(30, 3, 0), "slot 7 is for barriers"),
    (COMP, r"LSHIFT_AND.i32 r4, r1,", flip(6), "reads a register after its last use"),
    (COMP, r"LSHIFT_AND.i32 r0, r0", source(0, 0x41), "last use of a register that is staged"),
    (COMP, r"^BRANCHZ.reconverge", flow(0), "missing .reconverge where threads part"),
    (COMP, "ATOM_RETURN", flow(0), "missing .reconverge where threads wait"),
    (COMP, "ST_CVT", field(40, 6, 3), "not aligned"),
    (COMP, r"^LOAD", source(0, 5), "not aligned"),
    (COMP, r"^IMUL.i32 r4, r2, u5", source(0, 0x80), "too many uniforms"),
    (COMP, r"^IMUL.i32 r4, r2, u5", source(1, 0xBF), "a uniform that the manifest lacks"),
    (COMP, r"^IMUL.i32 r4, r2, u5", field(40, 6, 16), "a register that the manifest does not ask"),
    (COMP, r"^IMUL.i32 r4, r2, u5", flip(47), "only FADD and FMA narrow"),
    (COMP, "LD_PKA", field(33, 3, 2), "the wrong number of registers"),
    (COMP, "ST_CVT", flow(0), "outside the code"),
    (COMP, "LEA_TEX", field(20, 4, 0), "a descriptor of another kind"),
    (COMP, "LEA_TEX", field(20, 4, 9), "a descriptor that the manifest does not list"),
    (COMP, r"offset:-10", field(8, 27, (1 << 27) - 1), "over the limit of steps"),
    (FRAG, "LD_VAR_SPECIAL", flow(0), "missing wait between two varyings"),
    (FRAG, r"^MOV.i32 r2, r1$", flow(END_HELPERS), "helper pixels after they have ended"),
    (FRAG, r"TEX_SINGLE.*\.rg\.", flip(39), "a value that helper pixels skipped"),
    (FRAG, r"TEX_SINGLE.*explicit", field(33, 3, 2), "too few staging registers"),
    (FRAG, r"TEX_SINGLE.*cube", field(28, 2, 1), "the texture has other dimensions"),
    (FRAG, "NOP.wait0126", flow(7), "missing wait before a fragment's tests"),
    (FRAG, "ATEST", flow(0), "missing wait for ATEST"),
    (FRAG, r"MOV.i32.wait r3, r5", flow(7), "missing wait for the tile buffer"),
    (FRAG, "ZS_EMIT", source(2, 0xC1), "the coverage does not come from ATEST"),
    (FRAG, "BLEND", field(8, 8, 0), "calls a blend shader"),
    (FRAG, "TEX_GATHER", field(22, 4, 0b1001), "colour.y of invocation"),
    (VERT, "LD_ATTR", source(0, 0xC1), "the attribute of another vertex"),
    (VERT, "LEA_BUF", source(0, 0xC1), "the outputs of another vertex"),
    (VERT, r"FMA.f32 r1, r1\^, u1", source(1, 0x80), "gl_Position"),
    (VERT, r"FMAX.f32 r4", source(1, 0xDC), "gl_PointSize"),
    (VARYING, r"FMA.f32 r7, r2, r0", source(1, 0xD0), "without perspective lacks its w"),
]


@pytest.mark.parametrize(("name", "pattern", "change", "message"), HAZARDS)
def test_damaged_code_is_caught(shader, name, pattern, change, message):
    code = shader(name)
    code.damage(pattern, change)
    assert message in code.check(status=1)


def test_a_store_must_be_awaited_before_its_memory_is_read(shader):
    code = shader(COMP)
    code.damage(r"STORE.*wait0", flow(0))
    code.damage("BARRIER", lambda _: 0xC0 << 40)
    code.damage(r"^IADD_IMM.i32 r1, r1\^, #0x5C", lambda word: word & ~(0xFFFFFFFF << 8))
    assert "missing wait between two accesses" in code.check(status=1)


@pytest.mark.parametrize(
    ("name", "key", "value", "message"),
    [
        (COMP, "shared_bytes", 92, "a store past the memory"),
        (COMP, "writes_memory", False, "a store that the manifest does not announce"),
        (COMP, "preloads", 0x0080, "DIFFERENT"),
        (FRAG, "kills", False, "a discard that the manifest does not announce"),
        (FRAG, "writes_depth", False, "depth or stencil"),
        (FRAG, "inputs", [], "an input that the manifest does not list"),
        (FRAG, "outputs", [], "a render target that the manifest does not list"),
        (VERT, "outputs", [{"place": 4000, "mask": 1, "format": "f32"}], "outside the vertex"),
        (VERT, "uniforms", [{}] * 129, '"uniforms" must be a list of at most 128'),
        (VERT, "uniforms", [{"meaning": "luck"}], '"meaning" must be "nothing" or'),
        (VERT, "registers", 65, '"registers" must be a whole number from 0 to 64'),
    ],
)
def test_the_manifest_must_fit_the_code(shader, name, key, value, message):
    code = shader(name)
    code.manifest[key] = value
    assert message in code.check(status=None)


def test_bytes_that_are_no_instruction_are_marked(hone, tmp_path):
    move = next(word for word, line in program(COMP) if line == "MOV.i32 r3, r2")
    words = [move | 1 << 63, 0, move | 1 << 12, flow(11)(move), move]
    (tmp_path / "a.bin").write_bytes(binary(words) + b"\1\2\3")
    assert hone("disasm", TARGET, "a.bin", status=1).stdout.splitlines() == [
        *(f"raw 0x{word:016x}" for word in words[:4]),
        "MOV.i32 r3, r2",
        "; 3 bytes are left over",
    ]


@pytest.mark.parametrize("name", [FRAG, VERT, VARYING, COMP])
def test_no_damage_crashes_the_simulator(shader, name):
    code, dice = shader(name), random.Random(name)
    sound, verdicts = code.words[name], set()
    for _ in range(25):
        code.words[name] = list(sound)
        for _ in range(2):
            code.words[name][dice.randrange(len(sound))] ^= 1 << dice.randrange(59)
        verdicts |= set(
            re.findall(r"1 (same|different|skipped)", code.check("--seeds=2", status=None))
        )
    assert {"different", "skipped"} <= verdicts


@pytest.mark.parametrize("gigabytes", range(4, 32, 4))
def test_a_load_far_out_of_bounds_does_not_crash_it(gigabytes, hone, tmp_path):
    (tmp_path / "a.comp").write_text("""#version 450
    layout(local_size_x = 4) in;
    layout(binding = 0) buffer B { uint index, done; vec4 loaded; } b;
    shared vec4 table[4];
    void main() {
        table[gl_LocalInvocationIndex] = vec4(1);
        barrier();
        b.loaded = table[b.index];
        b.done = 7;
    }""")
    (tmp_path / "in.json").write_text(json.dumps({"b": {"index": (gigabytes << 30) // 16}}))
    assert "b.done = 7" in hone("run", "--target=g610", "a.comp", "--inputs=in.json").stdout


def test_parallel_cube_directions_keep_their_own_slopes(hone, tmp_path):
    (tmp_path / "a.frag").write_text("""#version 450
    layout(binding = 0) uniform samplerCube a;
    layout(binding = 1) uniform samplerCube b;
    layout(location = 0) in vec4 v;
    layout(location = 0) out vec4 o;
    void main() {
        vec3 longer = v.xyz * (int(gl_FragCoord.x) % 2 == 0 ? 1 : 64);
        o = texture(a, v.xyz) + texture(b, longer);
    }""")
    assert "1 same" in hone("check", TARGET, "a.frag").stdout
