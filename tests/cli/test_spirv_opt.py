"""hone-spirv-opt keeps spirv-opt's conventions, and knows each of its flags."""

import re
import resource
import struct
import subprocess

import pytest
from conftest import tool

FLAG = re.compile(r"^  (--[a-z0-9-]+)", re.M)


def test_no_pass_gives_the_same_bytes(spirv_opt, compile_glsl, root):
    original = compile_glsl((root / "examples/shaders/lighting.frag").read_text()).read_bytes()
    words = struct.unpack(f"<{len(original) // 4}I", original)
    for data in (original, struct.pack(f">{len(words)}I", *words)):
        assert spirv_opt("-o", "-", stdin=data).stdout == data
        assert spirv_opt("-", "--target-env=vulkan1.1", "-o", "-", stdin=data).stdout == data


@pytest.mark.parametrize("level", ["-O", "-Os"])
def test_a_link_named_spirv_opt_optimizes_in_place_as_hone_does(
    spirv_opt, hone, program, module, tmp_path, level
):
    (tmp_path / "spirv-opt").symlink_to(program.with_name("hone-spirv-opt"))
    (tmp_path / "a.spv").write_bytes(module)
    expected = hone("opt", level, "a.spv", "-o", "-", binary=True).stdout
    spirv_opt("a.spv", "-o", "a.spv", level, program=tmp_path / "spirv-opt")
    assert (tmp_path / "a.spv").read_bytes() == expected != module


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("a.spv", "-o required"),
        ("a.spv -o", "-o needs a value"),
        ("a.spv a.spv -o out.spv", "more than one input"),
        ("none.spv -o out.spv", "none.spv: cannot read"),
        ("cut.spv -o out.spv", "cut.spv: word"),
        ("cut.spv --skip-validation -O -o out.spv", "cut.spv: word"),
        ("a.spv --strip -o out.spv", "unknown flag '--strip'"),
        ("a.spv -o=out.spv", "unknown flag '-o=out.spv'"),
        ("a.spv --ccp=3 -o out.spv", "--ccp takes no value"),
        ("a.spv --scalar-replacement=x -o out.spv", "--scalar-replacement takes a number"),
        ("a.spv --target-env=metal -o out.spv", "not 'metal'"),
        ("new.spv --target-env=vulkan1.1 -o out.spv", "1.5, but the target environment stops"),
        ("a.spv --max-id-bound=100 -o out.spv", "from 4194303"),
        ("sparse.spv -O -o out.spv", "over the limit"),
        ("a.spv --set-spec-const-default-value 1 -o out.spv", "pairs of ID:VALUE"),
        ("a.spv -Oconfig=none -o out.spv", "none: cannot read"),
        ("a.spv -Oconfig=loop.cfg -o out.spv", "loop.cfg: -Oconfig"),
    ],
)
def test_an_error_exits_1_and_leaves_the_output(spirv_opt, module, tmp_path, arguments, complaint):
    (tmp_path / "a.spv").write_bytes(module)
    (tmp_path / "cut.spv").write_bytes(module[:-8])
    (tmp_path / "new.spv").write_bytes(module[:5] + b"\5" + module[6:])
    (tmp_path / "sparse.spv").write_bytes(module[:12] + struct.pack("<I", 5 << 20) + module[16:])
    (tmp_path / "loop.cfg").write_text("-Oconfig=loop.cfg")
    (tmp_path / "out.spv").write_text("precious")
    assert complaint in spirv_opt(*arguments.split(), status=1).stderr.decode()
    assert (tmp_path / "out.spv").read_text() == "precious"


def test_a_full_disk_leaves_the_input_that_was_to_be_replaced(program, module, tmp_path):
    (tmp_path / "a.spv").write_bytes(module)
    result = subprocess.run(
        [program.with_name("hone-spirv-opt"), "-O", "a.spv", "-o", "a.spv"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        capture_output=True,
        cwd=tmp_path,
    )
    assert result.returncode == 1 and b"cannot write a.spv" in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [module]


def test_the_id_bound_can_be_raised(spirv_opt, module):
    sparse = module[:12] + struct.pack("<I", 5 << 20) + module[16:]
    compact = spirv_opt("--max-id-bound=6000000", "--compact-ids", "-o", "-", stdin=sparse).stdout
    assert compact == spirv_opt("--compact-ids", "-o", "-", stdin=module).stdout


def test_passes_run_in_order_and_a_config_stands_in_its_place(spirv_opt, module, tmp_path):
    def run(*flags):
        return spirv_opt(*flags, "-o", "-", stdin=module).stdout

    text = "\ufeff# frozen first\r\n\r\n\t--freeze-spec-const  --ccp # then folded\r\n"
    (tmp_path / "flags.cfg").write_text(text, newline="")
    expected = run("--freeze-spec-const", "--ccp", "-O")
    assert run("-Oconfig=flags.cfg", "-O") == expected
    assert len(run("-O", "-Oconfig=flags.cfg")) > len(expected)


def test_each_flag_of_spirv_opt_is_taken_or_refused_by_name_as_the_manual_says(
    spirv_opt, module, root
):
    theirs = tool("spirv-opt", "--help").decode()
    ours = spirv_opt("--help").stdout.decode()
    taken, refused = (root / "docs/spirv-opt.md").read_text().split("## Refused flags")
    in_recipes = {f"--{name}" for name in re.findall(r"^\t\t([a-z-]+)", theirs, re.M)}
    assert len(in_recipes) > 25 and in_recipes <= set(FLAG.findall(ours))
    for flag in set(FLAG.findall(theirs) + FLAG.findall(ours)):
        if re.search(rf"{flag}[ =\n]", ours) or flag == "--version":
            assert re.search(rf"`{flag}[`=\[ ]", taken), flag
        else:
            assert f"`{flag}`" in refused
            complaint = spirv_opt(flag, "-o", "-", stdin=module, status=1).stderr.decode()
            assert f"does not have spirv-opt's {flag};" in complaint
    assert spirv_opt("--version").stdout.startswith(b"hone-spirv-opt ")


def test_print_all_gives_assembly_around_each_pass(spirv_opt, module, assemble, disassemble):
    result = spirv_opt("--print-all", "--strip-debug", "-O", "-o", "-", stdin=module)
    parts = re.split(r"^; IR (.*)\n", result.stderr.decode(), flags=re.M)
    assert parts[1::2] == ["before pass strip-debug", "before pass O", "after last pass"]
    for text, data in ((parts[2], module), (parts[6], result.stdout)):
        again = tool("spirv-as", "--preserve-numeric-ids", "-", "-o", "-", stdin=text.encode())
        assert again[20:] == data[20:]


def test_a_module_that_hone_cannot_take_apart_is_never_silently_unchanged(spirv_opt, assemble):
    kernel = assemble(
        "OpCapability Addresses\nOpCapability Kernel\nOpCapability Linkage\n"
        "OpMemoryModel Physical32 OpenCL"
    )
    result = spirv_opt("-O", "--ccp", kernel, "-o", "-")
    assert result.stdout == kernel.read_bytes()
    assert result.stderr.count(b"passes through unchanged") == 1
    refusal = spirv_opt("-O", "--strip-debug", kernel, "-o", "-", status=1)
    assert b"cannot do --strip-debug" in refusal.stderr


RICH_DEBUG = """
OpCapability Shader
OpCapability Float64
%set = OpExtInstImport "OpenCL.DebugInfo.100"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%file = OpString "secret.hlsl"
OpName %main "main"
OpName %unit "unit"
%void = OpTypeVoid
%signature = OpTypeFunction %void
%source = OpExtInst %void %set DebugSource %file
%unit = OpExtInst %void %set DebugCompilationUnit 1 4 %source HLSL
%main = OpFunction %void None %signature
%start = OpLabel
%scope = OpExtInst %void %set DebugScope %unit
OpReturn
OpFunctionEnd
"""


def test_opencl_debug_information_stays_unless_it_is_stripped(
    spirv_opt, hone, transform, assemble, disassemble, tmp_path
):
    path = assemble(RICH_DEBUG)
    assert spirv_opt("-O", path, "-o", "out.spv").stderr == b""
    assert not re.search("Debug|secret", transform(path, "-Os", "--strip-debug"))
    stripped = hone("opt", "-Os", "--strip-debug", path, "-o", "-", binary=True)
    assert (stripped.stdout, stripped.stderr) == ((tmp_path / "out.spv").read_bytes(), b"")

    for flag in ("-O", "--strip-nonsemantic", "--trim-capabilities"):
        text = transform(path, flag)
        assert "DebugCompilationUnit 1 4" in text and "DebugScope" in text
    assert "Float64" not in text
    for size in range(20, path.stat().st_size, 4):
        spirv_opt("--strip-debug", "-o", "-", stdin=path.read_bytes()[:size], status=1)
