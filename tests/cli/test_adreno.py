"""hone compile, disasm, stats and check for the Adreno GPUs."""

import json
import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest

SHADERS = sorted((Path(__file__).parents[1] / "adreno").glob("*.*"))
TARGET = "--target=a630"
on_each_gpu = pytest.mark.parametrize("target", [TARGET, "--target=a750"])
SS, JP, SY = 1 << 44, 1 << 59, 1 << 60

LIT = """#version 450
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) uniform Block { float a, b; };
void main() {
    colour = texture(picture, at.xy) * sqrt(abs(at.z) + a * b);
    for (float x = at.x; x < at.y && x > at.y - 4.0; x += 1.0)
        colour.x += x;
}
"""

FOLDING = """#version 450
layout(location = 0) in vec2 a;
layout(location = 0) out vec2 b;
void main() { b = mix(a.yx, a * 3.0, lessThan(a, vec2(0.5))); }
"""


@pytest.fixture
def lit(hone, compile_glsl, tmp_path):
    """A module, its machine code as words, and the text of each."""
    module = compile_glsl(LIT)
    hone("compile", TARGET, module, "-o", "a.bin")
    words = [word for (word,) in struct.iter_unpack("<Q", (tmp_path / "a.bin").read_bytes())]
    listing = hone("disasm", TARGET, "a.bin").stdout.splitlines()
    return module, words, [line for line in listing if not line.endswith(":")]


@pytest.mark.parametrize("source", SHADERS, ids=lambda path: path.name)
@on_each_gpu
def test_code_agrees_with_the_interpreter(hone, compile_glsl, stats, source, target):
    module = compile_glsl(source.read_text(), source.name, "--target-env", "vulkan1.2")
    for flags in [], ["--max-registers=3"], ["-O0"]:
        printed = hone("check", target, "--seeds=2", *flags, module).stdout
        assert printed.endswith("1 same, 0 different, 0 skipped\n")
    (row,) = stats(target, module)
    assert row["instrs"] == sum(row[f"cat{category}"] for category in range(8))
    assert row["cycles"] == row["instrs"] + row["sstall"] + row["systall"]


@pytest.mark.parametrize("registers", [48, 3])
@on_each_gpu
def test_generated_shaders_agree(hone, program, tmp_path, registers, target):
    generate = [program.parent / "tests" / "hone-generate", "--target", "a630", "--count", "150"]
    subprocess.run([*generate, "--write", tmp_path], check=True)
    printed = hone("check", target, "--seeds=2", f"--max-registers={registers}", ".").stdout
    assert int(re.search(r"(\d+) same, 0 different", printed)[1]) > 140


def test_nesting_deeper_than_the_branch_stack(hone, compile_glsl, stats):
    opening = "".join(f"if (v[{n}] + id != {n}u) {{ v[200 + id] += {n}u; " for n in range(70))
    closing = "v[100 + id]++; }" * 70
    module = compile_glsl(
        "#version 450\nlayout(local_size_x = 4) in; layout(binding = 0) buffer B { uint v[204]; };"
        f"void main() {{ uint id = gl_LocalInvocationIndex; {opening}{closing} }}",
        "a.comp",
    )
    assert stats(TARGET, module)[0]["waves"] == 2
    assert "1 same" in hone("check", TARGET, "--seeds=1", module).stdout


@on_each_gpu
def test_few_registers_force_spills(hone, compile_glsl, tmp_path, target):
    module = compile_glsl(SHADERS[0].read_text(), SHADERS[0].name)
    assert "stp." not in hone("compile", target, "-S", module, "-o", "-").stdout
    hone("compile", target, "--max-registers=3", module, "-o", "a.bin")
    manifest = json.loads((tmp_path / "a.bin.json").read_text())
    assert manifest["registers"] == 3
    assert manifest["private_bytes"] > 0
    assert "stp." in hone("disasm", target, "a.bin").stdout


def test_simulator_catches_damage(hone, lit, tmp_path):
    module, words, lines = lit
    main = next(i for i, line in enumerate(lines) if line.endswith("shpe")) + 1

    def verdict(pattern, change):
        at = next(i for i in range(main, len(lines)) if re.search(pattern, lines[i]))
        damaged = [*words[:at], change(words[at]), *words[at + 1 :]]
        (tmp_path / "a.bin").write_bytes(struct.pack(f"<{len(damaged)}Q", *damaged))
        return hone("check", TARGET, "--binary=a.bin", module, status=None).stdout

    assert "1 same" in verdict("end", lambda word: word)
    assert "missing delay" in verdict(r"\(rpt\d\)nop", lambda word: word - (1 << 40))
    assert "missing (sy)" in verdict(r"\(sy\)", lambda word: word & ~SY)
    assert "missing (ss)" in verdict(r"\(ss\).*mul", lambda word: word & ~SS)
    assert "missing (jp)" in verdict(r"\(jp\)end", lambda word: word & ~JP)
    assert re.search(r"DIFFERENT.*colour", verdict("sqrt", lambda word: word ^ 1 << 32))


def test_manifest_and_statistics(lit, stats, tmp_path):
    module, words, _ = lit
    manifest = json.loads((tmp_path / "a.bin.json").read_text())
    assert (manifest["version"], manifest["target"], manifest["stage"]) == (1, "a630", "frag")
    assert [(b["binding"], b["kind"], b["slot"]) for b in manifest["bindings"]] == [
        (0, "combined_sampler", 0),
        (1, "uniform_buffer", 2),
    ]
    assert [(p["texture"], p["sampler"], p["mask"]) for p in manifest["prefetches"]] == [(0, 1, 15)]
    (row,) = stats(TARGET, module)
    assert (row["prefetches"], row["cat5"], row["cat4"], row["loops"]) == (1, 0, 1, 1)
    assert (row["waves"], row["dwords"], row["full"]) == (16, 2 * len(words), manifest["registers"])


def test_uniform_work_goes_to_the_preamble(lit):
    text = "\n".join(lit[2])
    preamble, main = text.split("shpe")
    assert "mul.f" in preamble
    assert "stc.u32" in preamble
    assert "ldc" not in main


def test_folding_conversions_saves_them(compile_glsl, stats):
    module = compile_glsl(FOLDING)
    (folded,), (kept,) = stats(TARGET, module), stats(TARGET, "--disable=fold-conversions", module)
    assert (folded["covs"], kept["covs"]) == (0, 2)
    assert folded["instrs"] < kept["instrs"]


def test_listing_names_source_lines(hone, compile_glsl):
    listing = hone("compile", TARGET, "-S", compile_glsl(LIT, "a.frag", "-g"), "-o", "-").stdout
    lines = re.findall(r"; \S*:(\d+)\n(?:[^;].*\n)*?.*sqrt", listing)
    assert lines == ["7"]
    assert "= location 0" in listing


@pytest.mark.parametrize(
    ("name", "source", "feature"),
    [
        (
            "a.frag",
            "layout(location=0) flat in double d; void main() { gl_FragDepth = float(d); }",
            "64-bit floats",
        ),
        (
            "a.comp",
            "#extension GL_EXT_spirv_intrinsics : require\n"
            "spirv_execution_mode(capabilities = [4468], 4463, 32); void main() {}",
            "RoundingModeRTZ",
        ),
        ("a.comp", "layout(local_size_x=1024, local_size_y=2) in; void main() {}", "1024"),
        ("a.comp", "shared uint s[9000]; void main() { atomicAdd(s[s[0]], 1u); }", "32 KiB"),
        (
            "a.comp",
            "layout(binding=0, r8) uniform image2DMS i;"
            "void main() { imageStore(i, ivec2(0), 0, vec4(0)); }",
            "multisampled",
        ),
    ],
)
def test_what_the_gpu_lacks_is_refused_by_name(hone, compile_glsl, tmp_path, name, source, feature):
    module = compile_glsl(f"#version 450\n{source}", name)
    assert feature in hone("compile", TARGET, module, "-o", "a.bin", status=1).stderr
    assert not (tmp_path / "a.bin").exists()


def test_folders_and_usage(hone, compile_glsl, tmp_path):
    compile_glsl(LIT, "in/deep/a.frag")
    (tmp_path / "in" / "bad.spv").write_bytes(b"junk")
    assert (
        "1 shader compiled, 1 failed" in hone("compile", TARGET, "in", "-o", "out", status=1).stdout
    )
    assert sorted(p.name for p in (tmp_path / "out" / "deep").iterdir()) == [
        "a.frag.bin",
        "a.frag.bin.json",
    ]
    assert "a630" in hone("compile", "in", "-o", "out", status=2).stderr
    assert "a999" in hone("disasm", "--target=a999", "x", status=2).stderr
    assert "SPIR-V" in hone("disasm", TARGET, "in/deep/a.frag.spv", status=1).stderr


def test_bytes_that_are_no_instruction(hone, tmp_path):
    (tmp_path / "a.bin").write_bytes(struct.pack("<QQ", 6 << 55, 2**64 - 1) + b"xyz")
    printed = hone("disasm", TARGET, "a.bin", status=1).stdout
    assert printed == "end\nraw 0xffffffffffffffff\n; 3 bytes are left over\n"


def test_manifests_as_people_save_them(hone, lit, tmp_path):
    path, check = tmp_path / "a.bin.json", ("check", TARGET, "--binary=a.bin", lit[0])
    text = path.read_text()
    path.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").replace("  ", "\t").encode())
    assert "1 same" in hone(*check).stdout
    path.write_text(text.replace('"frag"', '"mesh"'))
    assert 'a.bin.json: "stage" must be' in hone(*check, status=1).stderr


@pytest.fixture
def bench(program, root, tmp_path):
    def run(*arguments):
        command = [sys.executable, root / "bench" / "adreno_mesa.py", "--hone", program, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        return done.returncode, done.stdout

    return run


@pytest.mark.parametrize("gpu", ["a630", "a750"])
def test_mesas_code_runs_in_the_simulator(bench, compile_glsl, root, tmp_path, gpu):
    """The listings and the words are those of Mesa 25.0 and 26.1 for this source."""
    folder, target = root / "tests" / "adreno" / "mesa", f"--target={gpu}"
    code = bytes.fromhex((folder / f"{gpu}.hex").read_text())
    compile_glsl((folder / "shade.frag").read_text(), "m.frag")
    (tmp_path / "m.frag.asm").write_text((folder / f"{gpu}.asm").read_text())
    (tmp_path / "m.frag.bin").write_bytes(code)
    assert bench(target, "run", ".", ".") == (0, "1 frag same\n")
    assert bench(target, "listings", ".") == (0, "1 same\n")

    words = [word & ~SY for (word,) in struct.iter_unpack("<Q", code)]
    (tmp_path / "m.frag.bin").write_bytes(struct.pack(f"<{len(words)}Q", *words))
    assert bench(target, "run", ".", ".")[0] == bench(target, "listings", ".")[0] == 1


def test_tables_are_compared_by_name(bench, hone, lit, tmp_path):
    table = hone("stats", TARGET, "--format=tsv", lit[0].name).stdout
    header, row = (line.split("\t") for line in table.splitlines())
    row[header.index("instrs")] = str(2 * int(row[header.index("instrs")]))
    (tmp_path / "ours.tsv").write_text(table)
    (tmp_path / "mesa.tsv").write_text("\t".join(header) + "\n./" + "\t".join(row) + "\n")
    assert re.search(r"instrs +0.500.*\nwaves +1.000", bench("ratios", "ours.tsv", "mesa.tsv")[1])
    assert bench("counts", "ours.tsv", "ours.tsv") == (0, "1 same\n")
    assert bench("counts", "ours.tsv", "mesa.tsv")[0] == 1


def test_fetches_start_before_any_is_awaited(compile_glsl, stats):
    """Each coordinate comes from the last, so a wait for a texel could fill its delay."""
    steps = "p += step; sum += texture(picture, p).a * step.x;" * 6
    module = compile_glsl(
        f"""#version 450
        layout(location = 0) in vec2 at;
        layout(location = 0) out float sum;
        layout(binding = 0) uniform sampler2D picture;
        layout(push_constant) uniform Block {{ vec2 step; }};
        void main() {{ vec2 p = at; sum = 0.0; {steps} }}"""
    )
    (row,) = stats(TARGET, module)
    assert (row["cat5"], row["sy"]) == (6, 1)


def test_trace_shows_each_phase(hone, compile_glsl):
    trace = hone("compile", TARGET, "--trace", compile_glsl(FOLDING), "-o", "a.bin").stderr
    before, after = trace[trace.index("a630 selection") :].split("fold-conversions")
    assert "lowering" in trace
    assert re.search(r"%h\d+ = cmps.f.lt", before)
    assert "mov.u16u32" in before
    assert re.search(r"%\d+ = cmps.f.lt", after)
    assert "mov.u16u32" not in after


def test_long_chains_fill_each_others_delays(compile_glsl, stats):
    steps = "".join(f"o = o * 0.5 + a * {n}.25;" for n in range(200))
    module = compile_glsl(
        "#version 450\nlayout(location = 0) in vec4 a; layout(location = 0) out vec4 o;"
        f"void main() {{ o = a; {steps} }}",
        "a.vert",
    )
    (row,) = stats(TARGET, module)
    assert (row["nops"], row["waves"]) == (0, 16)
