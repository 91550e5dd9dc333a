"""Compute shaders in shapes that make optimizers slow or large.

Each grows linearly with its scale, up to SPIR-V's limits, so an optimizer's time and memory should
too. Each is safe to run as one workgroup on any input.
"""

from collections.abc import Callable, Iterable, Iterator

MAX_NESTING = 1000  # SPIR-V allows 1023 levels of control flow.
MAX_CASES = 16383  # (literal, label) pairs in one OpSwitch.
MAX_CONSTITUENTS = 65532  # What fits in one instruction.
MAX_LOCALS = 500_000  # SPIR-V allows 524287 variables in a function.

PROLOGUE = """\
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Src { uint src[]; };
layout(binding = 1) writeonly buffer Dst { uint dst[]; };
"""


def salt(n: int) -> str:
    """Return an odd 32-bit literal that differs for each n."""
    return f"{(2 * n + 1) * 0x9E3779B1 & 0xFFFFFFFF}u"


def entry_point(body: Iterable[str]) -> Iterator[str]:
    """Wrap statements that update x and y in a main that stores both."""
    yield "void main() {"
    yield "uint id = gl_LocalInvocationIndex, x = src[id], y = src[id + 64u];"
    yield from body
    yield "dst[id] = x ^ y;"
    yield "}"


def straight_line(scale: int) -> Iterator[str]:
    """One very long block."""
    return entry_point(
        f"x = x * {salt(n)} + y; y ^= x >> {n % 31 + 1};" for n in range(2000 * scale)
    )


def many_ifs(scale: int) -> Iterator[str]:
    """A long chain of selections, each with two phis."""
    return entry_point(
        f"if ((x & {1 << n % 32}u) != 0u) x = x * {salt(n)} + y; else y += x;"
        for n in range(500 * scale)
    )


def deep_nesting(scale: int) -> Iterator[str]:
    """Selections inside one another, every tenth one a loop."""
    depth = min(100 * scale, MAX_NESTING)
    body = []
    for n in range(depth):
        if n % 10 == 9:
            body.append(f"for (uint i{n} = 0u; i{n} < min(x, 1u); i{n}++) {{")
        else:
            body.append(f"if (x != {salt(n)}) {{")
        body.append(f"x = x * {salt(n)} + y;")
    body += [f"}} y += x >> {n % 31 + 1};" for n in range(depth)]
    return entry_point(body)


def many_locals(scale: int) -> Iterator[str]:
    """Variables that all stay live across many branches."""
    count = min(500 * scale, MAX_LOCALS)
    body = [f"uint v{n} = x * {salt(n)};" for n in range(count)]
    body += [
        f"if ((y & {1 << n % 32}u) != 0u) v{n} ^= v{(n + 1) % count};" for n in range(0, count, 5)
    ]
    body += [f"x = (x >> 1) + v{n};" for n in range(count)]
    return entry_point(body)


def call_tree(scale: int) -> Iterator[str]:
    """Two call sites a level: linear to run, exponential to inline."""
    depth = 8 * scale
    yield "uint f0(uint v) { return v ^ (v >> 7); }"
    for n in range(1, depth + 1):
        yield f"uint f{n}(uint v) {{"
        yield f"if ((v & 16u) != 0u) v = f{n - 1}(v * {salt(n)}) + 1u;"
        yield f"else v = f{n - 1}(v + {salt(n)}) >> 1;"
        yield "return v; }"
    yield from entry_point([f"x = f{depth}(x);"])


def huge_switch(scale: int) -> Iterator[str]:
    """One switch in which every fourth case falls through."""
    cases = min(1000 * scale, MAX_CASES)
    body = [f"switch (x % {cases + 1}u) {{"]
    body += [
        f"case {n}u: y = y * {salt(n)} + x;" + (" break;" if n % 4 else "") for n in range(cases)
    ]
    return entry_point([*body, "default: x++;", "}"])


def constant_array(scale: int) -> Iterator[str]:
    """A big table, copied by value and read at fixed and variable indices."""
    size = min(5000 * scale, MAX_CONSTITUENTS)
    yield f"const uint table[{size}] = {{"
    yield from (f"{salt(n)}," for n in range(size))
    yield "};"
    yield f"uint pick(uint t[{size}], uint i) {{ return t[i % {size}u]; }}"
    yield from entry_point(
        f"x += pick(table, y); y ^= x + pick(table, {n * 97}u);" for n in range(10 * scale)
    )


def nested_unroll(scale: int) -> Iterator[str]:
    """Three nested loops that all ask to be unrolled."""
    return entry_point(
        [
            f"[[unroll]] for (uint i = 0u; i < {8 * scale}u; i++)",
            "[[unroll]] for (uint j = 0u; j < 8u; j++)",
            "[[unroll]] for (uint k = 0u; k < 8u; k++)",
            "if ((x >> k & 1u) != 0u) x = x * 5u + y + i; else y += x >> j;",
        ]
    )


def many_unrolls(scale: int) -> Iterator[str]:
    """Many short loops over one local array that all ask to be unrolled."""
    loop = "[[unroll]] for (uint i = 0u; i < 8u; i++)"
    body = ["uint t[8];", f"{loop} t[i] = src[id + i];"]
    body += [f"{loop} t[i] = t[i] * {salt(n)} + t[(i + 3u) & 7u];" for n in range(30 * scale)]
    return entry_point([*body, f"{loop} x += t[i];"])


def boolean_dag(scale: int) -> Iterator[str]:
    """Diamonds of and/or on 0/~0 values: the paths double at each level."""
    body = ["int p0 = x < y ? -1 : 0, q0 = x < 77u ? -1 : 0;"]
    depth = 200 * scale
    for n in range(depth):
        body.append(f"int p{n + 1} = (p{n} | q{n}) & (x < {salt(n)} ? -1 : 0);")
        body.append(f"int q{n + 1} = (p{n} & q{n}) | (y < {salt(n)} ? -1 : 0);")
    return entry_point([*body, f"if ((p{depth} & ~q{depth}) != 0) x++;"])


SHAPES: tuple[Callable[[int], Iterator[str]], ...] = (
    straight_line,
    many_ifs,
    deep_nesting,
    many_locals,
    call_tree,
    huge_switch,
    constant_array,
    nested_unroll,
    many_unrolls,
    boolean_dag,
)
