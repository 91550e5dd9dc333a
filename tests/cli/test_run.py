"""hone run: given inputs, outputs by name, and pictures."""

import json
import struct
import zlib

import pytest

FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int n;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D tex;
struct Light { vec3 tint; float power; };
layout(binding = 1) uniform Params { Light lights[2]; layout(row_major) mat2 turn; } params;
layout(push_constant) uniform Push { float gain; };
layout(constant_id = 0) const float BIAS = 0.5;
void main() { %s }
"""
SCAN = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint size; int values[]; };
shared int tile[4];
void main() {
    uint id = gl_LocalInvocationID.x;
    tile[id] = values[gl_GlobalInvocationID.x];
    barrier();
    for (uint i = 0u; i < id; i++)
        values[gl_GlobalInvocationID.x] += tile[i];
    size = values.length();
}
"""


@pytest.fixture(scope="module")
def modules():
    """By source, as glslang is slow to start."""
    return {}


@pytest.fixture
def run(hone, compile_glsl, tmp_path, modules):
    """run(body, inputs, *flags) runs a fragment shader, or a whole shader with a name."""

    def call(body, inputs, *flags, name=None, status=0):
        if body not in modules:
            modules[body] = compile_glsl(body if name else FRAGMENT % body, name or "a.frag")
        (tmp_path / "in.json").write_text(json.dumps(inputs))
        return hone("run", modules[body], "--inputs", "in.json", *flags, status=status)

    return call


def pixels(path):
    """The rows of an 8-bit RGBA PNG file, as lists of tuples."""
    data, at, packed = path.read_bytes(), 8, b""
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        (size,) = struct.unpack(">I", data[at : at + 4])
        packed += data[at + 8 : at + 8 + size] if data[at + 4 : at + 8] == b"IDAT" else b""
        at += size + 12
    raw, above, rows = zlib.decompress(packed), [0] * (4 * width + 4), []
    for y in range(height):
        kind, *deltas = raw[y * (4 * width + 1) : (y + 1) * (4 * width + 1)]
        row = [0] * 4
        for i, delta in enumerate(deltas):
            a, b, c = row[i], above[i + 4], above[i]
            paeth = min((a, b, c), key=lambda x, guess=a + b - c: abs(guess - x))
            row.append((delta + (0, a, b, (a + b) // 2, paeth)[kind]) % 256)
        rows.append([tuple(row[i : i + 4]) for i in range(4, len(row), 4)])
        above = row
    return rows


def test_inputs_and_outputs_go_by_name(run):
    body = "color = vec4(params.turn * uv, params.lights[n].tint.y * gain, BIAS);"
    params = {"lights": [None, {"tint": [1, 2, 3]}], "turn": [[1, 2], [3, 4]]}
    inputs = {"uv": [10, 1], "n": 1, "params": params, "gain": 0.25}
    assert run(body, inputs).stdout == "color = [13, 24, 0.5, 0.5]\n"
    assert run(body, inputs, "--spec", "0=-2").stdout == "color = [13, 24, 0.5, -2]\n"


def test_shown_inputs_can_be_given_back(run):
    body = "color = vec4(params.turn[1] * uv, params.lights[1].tint.y * gain, n);"
    shown = json.loads(run(body, {}, "--json", "--show-inputs", "--seed=5").stdout)
    assert "params.lights[1].tint.y" in shown["inputs"]
    again = json.loads(run(body, shown["inputs"] | {"tex": None}, "--json").stdout)
    assert again["outputs"] == shown["outputs"]


def test_a_given_array_is_undefined_past_its_end(run):
    printed = run(SCAN, {"values": [1, 2.0]}, name="a.comp").stdout
    assert "values[1] = 3\nData.values[2] = undefined\n" in printed


def test_json_holds_what_is_not_a_number(run):
    result = run("float u; color = vec4(u, 1.0 / uv.x, uv.y, 2);", {"uv": [0, "-inf"]}, "--json")
    assert json.loads(result.stdout) == {
        "version": 1,
        "outputs": {"color": [None, "inf", "-inf", 2]},
    }


def test_discard_and_undefined_branches(run):
    assert run("color = vec4(1); if (n > 0) discard;", {"n": 1}).stdout == "discard = true\n"
    assert "undefined" in run("bool u; color = vec4(1); if (u) discard;", {}).stderr


def test_derivatives_span_the_quad(run):
    body = "vec2 p = gl_FragCoord.xy; color = vec4(dFdx(p * 3.0), dFdy(p.y), fwidth(p.x - p.y));"
    assert run(body, {}, "--invocation=3").stdout == "color = [3, 0, 1, 2]\n"


def test_workgroups_share_memory_across_a_barrier(run):
    inputs = {"values": [1, 2, 3, -10, 5, 5, 5, 5]}
    outputs = json.loads(run(SCAN, inputs, "--groups=2", "--json", name="a.comp").stdout)["outputs"]
    sums = {f"Data.values[{i}]": x for i, x in {1: 3, 2: 6, 3: -4, 5: 10, 6: 15, 7: 20}.items()}
    assert outputs == {"Data.size": 8, **sums}


def test_seeded_inputs_repeat_and_can_be_shown(hone, compile_glsl):
    source = "#version 450\nlayout(location = 0) in vec4 p; void main() { gl_Position = p; }"
    module = compile_glsl(source, "a.vert")
    first, again, other = (
        hone("run", module, "--show-inputs", f"--seed={n}").stdout for n in "112"
    )
    given, written = first.splitlines()
    assert first == again != other
    assert given.removeprefix("in p") == written.removeprefix("gl_PerVertex.gl_Position")


def test_a_given_image_is_filtered(run):
    texels = {"width": 2, "height": 1, "texels": [[0, 0, 0, 0], [1, 2, 3, 4]]}
    body = "color = vec4(texture(tex, uv).xy, texelFetch(tex, ivec2(1, 0), 0).z, 0);"
    body += "color.w = textureSize(tex, 0).x;"
    assert run(body, {"tex": texels, "uv": [0.375, 0.5]}).stdout == "color = [0.25, 0.5, 3, 2]\n"


def test_png_is_drawn_and_read_back(run, tmp_path):
    body = "if (gl_FragCoord.x > 2.0 && uv.y > 0.7) discard; color = vec4(uv, gain, 1);"
    run(body, {"gain": 7}, "--png=first.png", "--size=3x3")
    picture = pixels(tmp_path / "first.png")
    assert picture[0][1][1] in (42, 43) and picture[0][1][2:] == (255, 255)
    assert picture[1][2][0] in (212, 213) and picture[2][2] == (0, 0, 0, 0)
    run("color = texture(tex, uv);", {"tex": "first.png"}, "--png=second.png", "--size=3x3")
    assert pixels(tmp_path / "second.png") == picture


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"uvs": 1}, "in.json: uvs: the shader has no such input; it has"),
        ({"uv": [1, 2, 3]}, "uv: expected 2 values, not 3"),
        ({"n": 1.5}, "n: expected an integer"),
        ({"n": 2**32}, "n: expected an integer that fits in 32 bits"),
        ({"params": {"lights": [{"power": "x"}]}}, "params.lights[0].power: expected a number"),
        ({"params": {"light": 1}}, "there is no member 'light'"),
        ({"tex": {"width": 2, "height": 2, "texels": []}}, "a texel for each place"),
        ({"tex": "in.json"}, "not a PNG image"),
        ({"params.lights[2].power": 1}, "params.lights[2].power: the input has no such part"),
        ({"uv.z": 1}, "no such part"),
        ({"n[0]": 1}, "no such part"),
        ([], "expected an object"),
    ],
)
def test_bad_inputs_are_named(run, inputs, message):
    assert message in run("color = vec4(uv, n, 1);", inputs, status=1).stderr


def test_json_as_windows_saves_it(hone, compile_glsl, tmp_path):
    module = compile_glsl(FRAGMENT % "color = uv.xyxy;")
    (tmp_path / "in.json").write_bytes(b'\xef\xbb\xbf{\r\n\t"uv": [1, 2]\r\n}\r\n\r\n')
    assert hone("run", module, "--inputs=in.json").stdout == "color = [1, 2, 1, 2]\n"
    (tmp_path / "in.json").write_text('{\n"uv": [1, 2,]}')
    assert "in.json:2:" in hone("run", module, "--inputs=in.json", status=1).stderr


def test_limits_and_bad_usage(run):
    assert "--steps" in run("while (n == n) color = vec4(1);", {}, "--steps=999", status=1).stderr
    assert "fragment" in run(SCAN, {}, "--png=a.png", name="a.comp", status=1).stderr
    for size in ("0x4", "4x", "4x4x4", "x", "99999"):
        assert "--size" in run("", {}, "--png=a.png", f"--size={size}", status=2).stderr
