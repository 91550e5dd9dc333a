"""hone explain: costs by line, registers, the page, and advice."""

import json
import re

import pytest
from conftest import tool
from test_costs import TARGETS

MAIN = """#version 450
#extension GL_GOOGLE_include_directive : enable
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 at;
layout(location = 0) out vec4 colour;
layout(binding = 0) uniform Frame { vec4 lights[8]; int count; } u;
layout(binding = 1) uniform sampler2D image;
#include "lib/blur.glsl"
void main() {
    vec4 near = blur(at, 2);
    vec4 far = blur(at.yx, 20);
    for (int i = 0; i < u.count; i++)
        near += u.lights[i] * max(dot(normal, u.lights[i].xyz), 0.0);
    colour = near * far;
}
"""
BLUR = """vec4 blur(vec2 centre, int radius) {
    vec4 sum = vec4(0.0);
    for (int i = -radius; i <= radius; i++)
        sum += textureLod(image, centre * exp2(float(i)), sum.x) * sum.wzyx;
    return sum;
}
"""
HOT = "        sum += textureLod(image, centre * exp2(float(i)), sum.x) * sum.wzyx;"

HLSL = """Texture2D<float4> image : register(t1);
SamplerState smooth : register(s2);
float4 tint(float4 c) {
    float4 d = c * c.yzwx + c.zwxy;
    return d * d.wzyx + c * d.yxwz;
}
float4 main(float2 at : TEXCOORD0) : SV_Target {
    float4 sum = 0;
    for (int i = 0; i < 12; i++)
        sum += tint(image.SampleLevel(smooth, at * i, 0));
    return sum;
}
"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "a.frag").write_text(MAIN)
    (tmp_path / "lib/blur.glsl").write_text(BLUR)
    return tmp_path


@pytest.fixture
def explain(hone):
    def run(*arguments, target="a630", advice=0, **keywords):
        flags = ["--target", target, "--format=json", f"--advice={advice}"]
        return json.loads(hone("explain", *flags, *arguments, **keywords).stdout)

    return run


def costs(found):
    return {(line["file"], line["line"]): line["cycles"] for line in found["lines"]}


def line_of(found, file, number):
    (line,) = (line for line in found["lines"] if (line["file"], line["line"]) == (file, number))
    return line


@pytest.mark.parametrize("target", TARGETS)
def test_lines_add_up_through_includes_and_calls(explain, stats, project, target):
    found = explain("a.frag", target=target)
    (row,) = stats("--target", target, "a.frag")
    total = found["weighted"]["cycles"]
    assert sum(line["cycles"] for line in found["lines"]) == total == row["weighted_cycles"]
    assert sum(inst["cycles"] for inst in found["code"]) == pytest.approx(total, abs=0.6)
    assert found["longest_path"]["cycles"] == row["longest_path"]
    assert found["weighted"]["bound"] == row["weighted_bound"]
    first = found["lines"][0]
    assert (first["file"], first["line"], first["text"]) == ("lib/blur.glsl", 4, HOT)
    near, far = (line_of(found, "a.frag", number)["call_cycles"] for number in (10, 11))
    assert far > 5 * near > 0
    blur, main = found["functions"]
    assert (blur["name"], main["name"]) == ("blur", "main")
    assert near + far == pytest.approx(blur["cycles"]) == main["call_cycles"]


def test_how_files_were_saved_changes_nothing(explain, project):
    clean = explain("a.frag")
    for name, text in [("a.frag", MAIN), ("lib/blur.glsl", BLUR)]:
        (project / name).write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert explain("a.frag") == clean
    piped = explain("--stage=frag", "-", input=MAIN)
    assert line_of(piped, "-", 13)["text"] == line_of(clean, "a.frag", 13)["text"]


def test_line_directives_do_not_move_the_lines_of_source(explain, project):
    (project / "a.frag").write_text(MAIN.replace("void main", '#line 3 "b" /* x\n*/\nvoid main'))
    (project / "lib/blur.glsl").write_text("#line 900\n" + BLUR)
    found = explain("a.frag")
    assert line_of(found, "lib/blur.glsl", 5)["text"] == HOT
    assert "u.lights" in line_of(found, "a.frag", 15)["text"]
    # With __LINE__ they are part of the code.
    (project / "lib/blur.glsl").write_text("#line 900\n" + BLUR.replace("0.0", "__LINE__"))
    assert line_of(explain("a.frag"), "lib/blur.glsl", 903)["text"] == HOT


@pytest.mark.parametrize("flag", ["-g", "-gVS", "-gV"])
def test_modules_bring_their_text_or_name_it(explain, stats, project, flag):
    tool("glslang", "-V", "-Od", flag, project / "a.frag", "-o", project / "a.spv")
    if flag != "-gV":
        (project / "lib/blur.glsl").unlink()
        (project / "a.frag").unlink()
    found = explain("a.spv")
    assert (found["lines"][0]["text"], found["hint"]) == (HOT, None)
    assert "u.lights" in line_of(found, str(project / "a.frag"), 13)["text"]
    assert found["weighted"]["cycles"] == stats("--target=a630", "a.spv")[0]["weighted_cycles"]


def test_a_module_whose_text_is_gone_keeps_its_lines(hone, project):
    tool("glslang", "-V", "-gV", project / "a.frag", "-o", project / "a.spv")
    (project / "lib/blur.glsl").unlink()
    text = hone("explain", "--target=t860", "--advice=0", "a.spv").stdout
    assert "lacks its text" in text
    assert re.search(r"Dearest lines\n.*blur.glsl:4\n", text)


def test_a_module_without_lines_has_blocks_and_functions(hone, explain, disassemble, project):
    tool("glslang", "-V", project / "a.frag", "-o", project / "a.spv")
    found = explain("a.spv")
    first = found["lines"][0]
    assert (first["file"], first["line"], first["function"]) == (None, None, "blur")
    block = disassemble(project / "a.spv").split(f"%{first['block']} = OpLabel")[1]
    assert "OpImageSampleExplicitLod" in block.split("OpLabel")[0]
    assert sum(line["cycles"] for line in found["lines"]) == found["weighted"]["cycles"]
    text = hone("explain", "--target=a630", "--advice=0", "a.spv").stdout
    assert "glslang -g" in text
    assert f"blur, block %{first['block']}" in text


def test_hlsl_and_opengl_have_lines(hone, explain, tmp_path):
    (tmp_path / "a.ps.hlsl").write_text(HLSL)
    assert explain("a.ps.hlsl")["lines"][0]["line"] == 10
    (tmp_path / "a.shader_test").write_text(
        "[vertex shader]\nvoid main() { gl_Position = gl_Vertex; }\n[fragment shader]\n"
        "uniform sampler2D t;\nvoid main() {\n  vec4 c = gl_FragCoord;\n"
        "  for (int i = 0; i < 50; i++)\n    c = texture2D(t, sqrt(c.xy));\n"
        "  gl_FragColor = c;\n}\n"
    )
    first = explain("--stage=frag", "a.shader_test")["lines"][0]
    assert (first["line"], first["text"]) == (8, "    c = texture2D(t, sqrt(c.xy));")
    refused = hone("explain", "--target=a630", "--format=json", "a.shader_test", status=1)
    assert (refused.stdout, "--stage" in refused.stderr) == ("", True)


def crowded_shader(count):
    """Values that are all held through the loop on line count + 6."""
    held = "".join(f"vec4 v{i} = texture(image, at * {i + 2}.0);\n" for i in range(count))
    uses = "".join(f"sum = sum * v{i} + v{count - 1 - i}; " for i in range(count))
    return (
        "#version 450\nlayout(location = 0) in vec2 at;\nlayout(location = 0) out vec4 sum;\n"
        "layout(binding = 0) uniform sampler2D image;\nvoid main() { sum = at.xyxy;\n"
        f"{held}while (sum.x < 9.0) {{ {uses}}}\n}}\n"
    )


@pytest.mark.parametrize("target", TARGETS)
def test_the_register_peak_and_the_spills(explain, stats, tmp_path, target):
    (tmp_path / "a.frag").write_text(crowded_shader(9))
    found = explain("a.frag", target=target)
    registers, holders = found["registers"], range(6, 15)
    one = 4 if target == "g610" else 1
    assert 10 * one <= registers["peak"]["registers"] <= registers["count"]
    assert registers["peak"]["line"] in range(6, 16)
    assert sum(line_of(found, "a.frag", n)["registers_at_peak"] for n in holders) > 7 * one
    assert not any(line["spills"] or line["fills"] for line in found["lines"])

    fewer = (registers["count"] - registers["more_waves"]["fewer_registers"]) // one
    tight = explain("a.frag", f"--max-registers={fewer}", target=target)["registers"]
    assert tight["waves"] >= registers["more_waves"]["waves"] > registers["waves"]

    spilling = explain("a.frag", "--max-registers=6", target=target)
    assert sum(line_of(spilling, "a.frag", n)["spills"] for n in holders) >= 4
    assert line_of(spilling, "a.frag", 15)["fills"] >= 4


HOSTILE = (
    b"\t/* </script><img src=x onerror=alert(1)> {{data}} \x1b[2J \xc2\x9b \xe2\x80\xae \xc3\xa9 */"
)


def test_users_text_stays_text(hone, explain, browse, project):
    name = "<b>\x1b[31m.frag"
    text = MAIN.encode().replace(b"far;", b"far;" + HOSTILE).replace(b"0.0);", b"0.0); // caf\xe9")
    (project / name).write_bytes(text)
    printed = hone(
        "explain", "--target=a630", "--advice=0", name, "--html=a.html", binary=True
    ).stdout
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", printed.decode())
    assert "\\x1b[2J \\xc2\\x9b \\xe2\\x80\\xae \xe9" in printed.decode()
    found = explain(name)
    assert line_of(found, name, 14)["text"].endswith(HOSTILE.decode())
    assert line_of(found, name, 13)["text"].endswith("caf\\xe9")
    script = """return [document.querySelectorAll("img, b").length,
                        document.querySelector("h1").textContent,
                        document.getElementById("source").textContent];"""
    elements, title, source = browse(project / "a.html", script)
    assert (elements, title.startswith(name)) == (0, True)
    assert HOSTILE.decode() in source


def test_the_page_links_source_and_code(hone, explain, browse, project):
    hone("explain", "--target=a630", "--advice=9", "a.frag", "--html=a.html")
    assert not re.search(r"https?:|src=|<link", (project / "a.html").read_text())
    script = """
        const rows = id => [...document.querySelectorAll(`#${id} tr`)];
        const chosen = id => [...document.querySelectorAll(`#${id} .chosen .text`)]
            .map(cell => cell.textContent);
        const atFirst = chosen("source");
        rows("source").find(row => row.textContent.includes("near +=")).click();
        const ofLine = chosen("code");
        rows("code").find(row => row.textContent.includes("exp2")).click();
        const [left, right] = ["source", "code"].map(id =>
            document.getElementById(id).closest("section").getBoundingClientRect());
        return [atFirst, ofLine, chosen("source"), rows("code").length - 1,
                innerWidth <= 900 || left.right <= right.left,
                document.querySelectorAll("#advice li").length];"""
    at_first, of_line, of_instruction, instructions, side_by_side, pieces = browse(
        project / "a.html", script
    )
    found = explain("a.frag", advice=9)
    index = found["lines"].index(line_of(found, "a.frag", 13))
    assert of_line == [inst["text"] for inst in found["code"] if index in inst["lines"]] != []
    assert at_first == of_instruction == [HOT]
    assert (instructions, side_by_side) == (len(found["code"]), True)
    assert pieces == len(found["advice"]) > 0


def measure(stats, target, advice, path):
    (row,) = stats("--target", target, *filter(None, [advice["flag"]]), path)
    return row["weighted_cycles"], row.get("waves", row.get("threads"))


def check_each_edit(stats, target, found, folder):
    for advice in found["advice"]:
        originals = {edit["file"]: (folder / edit["file"]).read_text() for edit in advice["edits"]}
        for file, text in originals.items():
            lines = text.split("\n")
            for edit in (edit for edit in advice["edits"] if edit["file"] == file):
                assert lines[edit["line"] - 1] == edit["before"]
                lines[edit["line"] - 1] = edit["after"]
            (folder / file).write_text("\n".join(lines))
        assert measure(stats, target, advice, found["name"]) == (advice["cycles"], advice["waves"])
        assert advice["cycles_gained"] == found["weighted"]["cycles"] - advice["cycles"]
        assert advice["cycles_gained"] > 0 or advice["waves_gained"] > 0
        for file, text in originals.items():
            (folder / file).write_text(text)


@pytest.mark.parametrize("target", TARGETS)
def test_advice_gains_what_it_says(explain, stats, project, target):
    found = explain("a.frag", target=target, advice=7)
    assert (project / "a.frag").read_text() == MAIN
    assert (project / "lib/blur.glsl").read_text() == BLUR
    assert any(edit["file"] == "lib/blur.glsl" for a in found["advice"] for edit in a["edits"])
    check_each_edit(stats, target, found, project)


def test_each_kind_of_loop_may_be_unrolled(explain, tmp_path):
    body = "{ sum += sin(sum.wzyx) * float(i); i++; }"
    (tmp_path / "include").mkdir()
    (tmp_path / "include/turn.glsl").write_bytes(
        b"\xef\xbb\xbf" + f"void turn() {{ int i = 0;\ndo {body}\nwhile (i < 12); }}\n".encode()
    )
    (tmp_path / "turn.glsl").write_text("#error brackets do not look beside the shader\n")
    (tmp_path / "a.frag").write_text(
        "#version 450\n#extension GL_GOOGLE_include_directive : enable\n"
        "layout(location = 0) in vec4 v; // no GL_EXT_control_flow_attributes\n"
        "layout(location = 0) out vec4 sum;\n#include <turn.glsl>\n"
        f"void main() {{ sum = v; turn();\nfor (int i = 0;\ni < 12;) {body}\n"
        f"int i = 0; while (true)\n{{ {body}\nif (i == 12) break; }} }}\n"
    )
    (advice,) = (
        piece
        for piece in explain("a.frag", "-Iinclude", target="t860", advice=2)["advice"]
        if "all loops" in piece["change"]
    )
    marked = [(e["file"], e["line"]) for e in advice["edits"] if "[[unroll]]" in e["after"]]
    assert marked == [("a.frag", 7), ("a.frag", 9), ("include/turn.glsl", 2)]


def test_waves_compare_by_their_invocations(hone, explain, stats, tmp_path):
    source = crowded_shader(11).replace("while (sum.x < 9.0)", "for (int i = 0; i < 40; i++)")
    (tmp_path / "a.frag").write_text(source)
    found = explain("a.frag", target="a750", advice=3)
    now = found["registers"]
    more = now["more_waves"]
    (row,) = stats("--target=a750", "a.frag")
    assert (now["waves"], now["wave_size"]) == (row["waves"], row["wave_size"])
    assert more["waves"] * more["wave_size"] > now["waves"] * now["wave_size"]
    text = hone("explain", "--target=a750", "--advice=0", "a.frag").stdout
    assert f"{now['waves']} waves of {now['wave_size']}." in text
    assert f"would be {more['waves']} of {more['wave_size']}." in text
    assert found["advice"]
    for advice in found["advice"]:
        gains_waves = advice["waves"] * advice["wave_size"] > now["waves"] * now["wave_size"]
        assert gains_waves or advice["cycles_gained"] > 0


def test_advice_that_breaks_the_shader_comes_last(explain, tmp_path):
    (tmp_path / "a.frag").write_text(
        "#version 450\nlayout(location = 0) in vec4 v;\nlayout(location = 0) out vec4 sum;\n"
        "void main() { float x = v.x; for (int i = 0; i < 12; i++) x = sin(x) * v.y + sqrt(x);\n"
        + "sum = v;\n"
        + "sum = sum * v + v;\n" * 60
        + "sum = (sum + x) * 7e4; }\n"
    )
    pieces = explain("a.frag", target="g610", advice=6)["advice"]
    broken = [piece["error"]["wholly_different"] > 0 for piece in pieces]
    assert broken == sorted(broken)
    assert set(broken) == {False, True}
    assert pieces[-1]["cycles"] < pieces[0]["cycles"]
    assert "at most 0 " not in pieces[-1]["error"]["summary"]


def test_advice_for_hlsl(explain, stats, tmp_path):
    (tmp_path / "a.ps.hlsl").write_text(HLSL)
    found = explain("a.ps.hlsl", advice=20)
    changed = "".join(edit["after"] for advice in found["advice"] for edit in advice["edits"])
    assert "[unroll] for" in changed
    check_each_edit(stats, "a630", found, tmp_path)


def test_halves_add_waves_at_a_measured_error(explain, stats, tmp_path):
    source = crowded_shader(12).replace("while (sum.x < 9.0)", "for (int i = 0; i < 2; i++)")
    source = source.replace("uniform", "uniform P")
    (tmp_path / "a.frag").write_text(
        source.replace("\n", "\n#define P highp\nprecision P float;\n", 1)
    )
    found = explain("a.frag", "-j1", advice=5)
    assert found == explain("a.frag", "-j4", advice=5)
    check_each_edit(stats, "a630", found, tmp_path)
    errors = [advice["error"] for advice in found["advice"] if advice["waves_gained"] > 0]
    assert errors
    for error in errors:
        assert 0 < error["mean"] < error["largest"] < 0.05 * error["largest_value"]


def test_errors_are_measured_on_given_inputs(hone, explain, tmp_path):
    products = " + ".join(f"v{i} * c.{'xyzw'[i % 4]}" for i in range(9))
    (tmp_path / "a.frag").write_text(
        "#version 450\nlayout(location = 0) in vec4 a;\nlayout(location = 0) out vec4 c;\n"
        "void main() { vec4 v0 = a * a.yzwx;\n"
        + "".join(f"vec4 v{i + 1} = v{i}.yzwx + a;\n" for i in range(8))
        + f"c = a; while (c.x < 0.0) c = {products};\nc += v8; }}\n"
    )

    def largest(value):
        (tmp_path / "in.json").write_text(json.dumps({"a": [value] * 4}))
        advice = explain("a.frag", "--inputs=in.json", advice=1)["advice"]
        (error,) = (piece["error"] for piece in advice if "default" in piece["change"])
        return error["largest"], error["wholly_different"] > 0

    assert largest(2.0) == (0, False)
    assert largest(1000.0) == (0, True)  # past the largest half
    (tmp_path / "in.json").write_text('{"b": 1}')
    refused = hone("explain", "--target=t860", "a.frag", "--inputs=in.json", status=1)
    assert "in.json" in refused.stderr


def test_advice_for_a_module(explain, stats, compile_glsl, tmp_path):
    source = crowded_shader(9).replace("while (sum.x < 9.0)", "for (int i = 0; i < 5; i++)")
    module = compile_glsl(source)
    found = explain(module, advice=20)
    text = tool("spirv-dis", "--raw-id", module).decode()
    assert any(advice["relaxed_ids"] for advice in found["advice"])
    assert any(a["unrolled_id"] and "(in main)" in a["change"] for a in found["advice"])
    for advice in found["advice"]:
        relaxed = "".join(f"OpDecorate %{id} RelaxedPrecision\n" for id in advice["relaxed_ids"])
        changed = text.replace("OpDecorate", relaxed + "OpDecorate", 1)
        if advice["unrolled_id"]:
            changed = re.sub(r"(OpLoopMerge \S+ \S+) None", r"\1 Unroll", changed)
        flags = ["--preserve-numeric-ids", "--target-env=vulkan1.0", "-o", tmp_path / "b.spv"]
        tool("spirv-as", *flags, "-", stdin=changed.encode())
        tool("spirv-val", tmp_path / "b.spv")
        assert measure(stats, "a630", advice, "b.spv") == (advice["cycles"], advice["waves"])


def test_fast_floats_are_advice_for_a_chain_of_matrices(explain, stats, tmp_path):
    (tmp_path / "a.vert").write_text(
        "#version 450\nlayout(location = 0) in vec4 v;\n"
        "layout(binding = 0) uniform U { mat4 a, b, c; };\n"
        "void main() { gl_Position = a * b * c * v; }"
    )
    found = explain("a.vert", target="t860", advice=1)
    (advice,) = found["advice"]
    assert advice["flag"] == "--float=fast"
    assert 0 < advice["error"]["largest"] < 1e-5 * advice["error"]["largest_value"]
    check_each_edit(stats, "t860", found, tmp_path)


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["a.frag"], 2, "no target"),
        (["--target=a630", "lib"], 2, "is a folder"),
        (["--target=a630", "a.frag", "--format=tsv"], 2, "text or json"),
        (["--target=a630", "a.frag", "--trips=0"], 2, "--trips takes a number"),
        (["--target=a630", "a.frag", "--strip-debug"], 2, "would drop the lines"),
        (["--target=a630", "a.frag", "--html=lib/blur.glsl"], 1, "lib/blur.glsl"),
        (["--target=a630", "a.frag", "-Dsum=1"], 1, "lib/blur.glsl:2"),
        (["--target=a630", "a.frag", "-Dfar=1"], 1, "a.frag:11"),
    ],
)
def test_refusals(hone, project, arguments, status, complaint):
    result = hone("explain", "--advice=0", *arguments, status=status)
    assert complaint in result.stderr
    assert (result.stdout, (project / "lib/blur.glsl").read_text()) == ("", BLUR)
