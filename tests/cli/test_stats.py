"""`hone stats`: what it counts, and its three formats."""

import csv
import io
import re

import pytest

# The comments give each instruction's arithmetic.
COUNTED = """
OpCapability Shader
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %in %out
OpExecutionMode %main OriginUpperLeft
OpName %main "main"
OpDecorate %in Location 0
OpDecorate %out Location 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%bool = OpTypeBool
%float = OpTypeFloat 32
%vec4 = OpTypeVector %float 4
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampled = OpTypeSampledImage %image
%sampled_ptr = OpTypePointer UniformConstant %sampled
%in_ptr = OpTypePointer Input %vec4
%out_ptr = OpTypePointer Output %vec4
%texture = OpVariable %sampled_ptr UniformConstant
%in = OpVariable %in_ptr Input
%out = OpVariable %out_ptr Output
%one = OpConstant %float 1
%main = OpFunction %void None %function
%entry = OpLabel
%a = OpLoad %vec4 %in
%limit = OpDot %float %a %a                   ; 7
OpBranch %head
%head = OpLabel
%i = OpPhi %float %one %entry %next %body
%more = OpFOrdLessThan %bool %i %limit        ; 1
OpLoopMerge %done %body None
OpBranchConditional %more %body %done
%body = OpLabel
%t = OpLoad %sampled %texture
%s = OpImageSampleImplicitLod %vec4 %t %a
%m = OpExtInst %vec4 %glsl FMix %s %s %s      ; 12
OpStore %out %m
%next = OpFAdd %float %i %one                 ; 1
OpBranch %head
%done = OpLabel
OpReturn
OpFunctionEnd
"""


def test_each_measure(assemble, stats):
    size = assemble(COUNTED).stat().st_size
    assert stats("-O0", "a.spv") == [
        {
            "name": "a.spv",
            "stage": "frag",
            "status": "ok",
            "instructions": 13,
            "arithmetic": 21,
            "loads": 2,
            "stores": 1,
            "samples": 1,
            "branches": 1,
            "loops": 1,
            "peak_live": 4,  # %a and %limit last the whole loop, beside %i and one of %t, %s, %m
            "bytes": size,
            "code_bytes": size - 16,
        }
    ]


def test_it_measures_what_opt_writes(hone, tmp_path, module, stats):
    (tmp_path / "a.spv").write_bytes(module)
    [direct] = stats("-Os", "a.spv")
    hone("opt", "-Os", "a.spv", "-o", "a.spv")
    assert stats("-O0", "a.spv") == [direct]
    assert direct["bytes"] == (tmp_path / "a.spv").stat().st_size


def test_shader_db_lines(hone, assemble):
    assemble(COUNTED)
    line = hone("stats", "-O0", "a.spv").stdout
    assert line.startswith("a.spv - FS shader: 13 inst, 21 arithmetic, ")
    # Mesa's report.py takes only a number and one word, and needs the loops.
    assert re.fullmatch(r"\S+ - FS shader: (\d+ \w+, )*1 loops(, \d+ \w+)*\n", line)


def test_a_failure_gets_a_row_in_each_format(hone, tmp_path, assemble, stats):
    assemble(COUNTED, "in/my shader.spv")
    (tmp_path / "in/bad.spv").write_bytes(b"junk" * 8)
    (tmp_path / "in/worse.frag").write_text("#version 450\nvoid main() {\n x; y; }")
    text = hone("stats", "-O0", "--format", "tsv", "in", status=1).stdout
    assert text.startswith("name\tstage\tstatus\tinstructions\t")
    rows = list(csv.DictReader(io.StringIO(text), delimiter="\t"))
    assert [(row["name"], row["status"], row["instructions"]) for row in rows] == [
        ("in/bad.spv", "failed", ""),
        ("in/my shader.spv", "ok", "13"),
        ("in/worse.frag", "failed", ""),
    ]
    assert "word 0" in rows[0]["detail"] and "worse.frag:3" in rows[2]["detail"]
    assert "word 0" in stats("in", status=1)[0]["detail"]
    lines = hone("stats", "in", status=1).stdout.splitlines()
    assert len(lines) == 3 and lines[0].startswith("in/bad.spv - unknown failed: word 0")


@pytest.mark.parametrize("after", ["shader-db", "tsv", "json"])
def test_report_pairs_odd_names_across_formats(hone, assemble, after):
    for name in ("a - b", "tab\there", "new\nline", "back\\tslash", "é <b>", "x shader: 1 y"):
        assemble(COUNTED, f"in/{name}.spv")
    assemble(COUNTED, '"quoted"')
    hone("stats", "-O0", "in", '"quoted"', "--format=tsv", "-o", "before")
    hone("stats", "-O0", "in", '"quoted"', f"--format={after}", "-o", "after")
    text = hone("report", "before", "after").stdout
    assert "total instructions in shared programs: 91 -> 91 (0.00%)\n" in text
    assert text.endswith("LOST:   0\nGAINED: 0\n")


def test_json_holds_a_name_that_is_not_unicode(assemble, stats):
    assemble(COUNTED, "in/\udcff.spv")
    assert stats("in")[0]["name"] == "in/\\xff.spv"


def test_a_folder_is_no_output(hone, tmp_path, assemble):
    assemble(COUNTED)
    assert "Is a directory" in hone("stats", "a.spv", "-o", "new/", status=1).stderr
    assert not (tmp_path / "new").exists()


def test_a_limit_on_registers_needs_a_gpu(hone):
    assert "needs --target" in hone("stats", "--max-registers=4", "a.spv", status=2).stderr
