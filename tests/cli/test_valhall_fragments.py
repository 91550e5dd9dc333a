"""The end of a fragment shader on the G610, by the rules of Mesa's bi_ra.c and va_insert_flow.c."""

import json
import re
import struct

import pytest

TARGET = "--target=g610"
SOURCE = """#version 450
#extension GL_ARB_shader_stencil_export : require
layout(location = 0) in vec4 v;
layout(location = 1) flat in ivec2 n;
layout(location = 0) out vec4 o;
%s
void main() { o = v; gl_FragDepth = v.x; gl_FragStencilRefARB = n.x & 255; gl_SampleMask[0] = n.y; }
"""


@pytest.fixture
def build(hone, compile_glsl):
    def run(layout="", *flags):
        module = compile_glsl(SOURCE % layout)
        hone("compile", TARGET, *flags, module, "-o", "a.bin")
        assert "1 same" in hone("check", TARGET, "--binary=a.bin", module).stdout
        return module, hone("disasm", TARGET, "a.bin").stdout

    return run


@pytest.mark.parametrize("flags", [[], ["--max-registers=3"], ["-O0"]], ids=str)
def test_the_mask_is_in_r60_and_the_depth_in_slot_0(build, flags):
    _, listing = build("", *flags)
    assert re.search(r"ATEST\S* @r60, r60\b", listing)
    assert "ZS_EMIT.z.stencil.slot0" in listing


def test_early_tests_leave_no_depth_or_stencil_to_write(build, tmp_path):
    _, listing = build("layout(early_fragment_tests) in;")
    manifest = json.loads((tmp_path / "a.bin.json").read_text())
    assert "ZS_EMIT" not in listing
    assert [manifest[f"writes_{x}"] for x in ("depth", "stencil", "coverage")] == [0, 0, 1]


@pytest.mark.parametrize(
    ("name", "bits", "message"),
    [("ATEST", 60, "ATEST needs its coverage in r60"), ("ZS_EMIT", 1 << 30, "needs slot 0")],
)
def test_the_simulator_holds_code_to_them(hone, build, tmp_path, name, bits, message):
    module, listing = build()
    at = 8 * next(i for i, line in enumerate(listing.splitlines()) if name in line)
    code = bytearray((tmp_path / "a.bin").read_bytes())
    struct.pack_into("<Q", code, at, struct.unpack_from("<Q", code, at)[0] ^ bits)
    (tmp_path / "a.bin").write_bytes(code)
    assert message in hone("check", TARGET, "--binary=a.bin", module, status=1).stdout
