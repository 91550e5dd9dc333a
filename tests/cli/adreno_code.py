"""Machine code for an Adreno GPU, to be looked at, damaged and run."""

import json
import re
import struct

SS, SY = 1 << 44, 1 << 60
SMALL_TYPES = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
COLOUR = "layout(location = 0) in vec2 uv; layout(location = 0) out vec4 colour;"


def for_vulkan_12(compile_glsl, source, name):
    return compile_glsl(f"#version 450\n{source}", name, "--target-env", "vulkan1.2")


class Compiled:
    def __init__(self, hone, gpu, module, folder):
        self.hone, self.module, self.binary = hone, module, folder / "a.bin"
        self.target = f"--target={gpu}"
        hone("compile", self.target, module, "-o", "a.bin")
        self.manifest = json.loads((folder / "a.bin.json").read_text())
        self.listing = hone("disasm", self.target, "a.bin").stdout
        self.lines = [line for line in self.listing.splitlines() if not line.endswith(":")]
        self.preamble, _, self.main = self.listing.rpartition("shpe")

    def verdict(self):
        return self.hone("check", self.target, "--binary=a.bin", self.module, status=None).stdout

    def find(self, pattern):
        return next(i for i, line in enumerate(self.lines) if re.search(pattern, line))

    def damage(self, pattern, change):
        at, code = 8 * self.find(pattern), bytearray(self.binary.read_bytes())
        struct.pack_into("<Q", code, at, change(struct.unpack_from("<Q", code, at)[0]))
        self.binary.write_bytes(code)

    def verdict_after(self, pattern, change):
        """The damage is undone again."""
        intact = self.binary.read_bytes()
        self.damage(pattern, change)
        verdict = self.verdict()
        self.binary.write_bytes(intact)
        return verdict
