"""Compute shaders in shapes that make optimizers slow or large.

Each grows linearly with its scale, up to SPIR-V's limits, so an optimizer's time and memory should
too. Each is safe to run as one workgroup on any input.
"""

from collections.abc import Callable, Iterable, Iterator

MAX_NESTING = 1000  # SPIR-V allows 1023 levels of control flow.
MAX_CASES = 16383  # (literal, label) pairs in one OpSwitch.
MAX_CONSTITUENTS = 65532  # What fits in one instruction.
MAX_LOCALS = 500_000  # SPIR-V allows 524287 variables in a function.
MAX_MEMBERS = 16383  # In one struct.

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


def members(count: int) -> Iterator[str]:
    """Declare m0, m1 and so on."""
    return (f"uint m{n};" for n in range(count))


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


def call_chain(scale: int) -> Iterator[str]:
    """Functions that each call the one before once. Try it with -gV."""
    depth = 50 * scale
    yield "uint f0(uint v) { return v ^ (v >> 7); }"
    for n in range(1, depth + 1):
        yield f"uint f{n}(uint v) {{"
        yield f"if (v < {n}u) v += 9u;"
        yield f"return f{n - 1}(v * {salt(n)}) + (v >> 3); }}"
    yield from entry_point([f"x = f{depth}(x);"])


def returns_in_loops(scale: int) -> Iterator[str]:
    """A chain of calls, each from a loop that may also return."""
    depth = min(30 * scale, MAX_NESTING // 3)
    yield "uint f0(uint v) { return v ^ (v >> 7); }"
    for n in range(1, depth + 1):
        yield f"uint f{n}(uint v) {{"
        yield "for (uint i = 0u; i < min(v, 1u); i++) {"
        yield f"if (v == {n}u) return i;"
        yield f"v = f{n - 1}(v * {salt(n)}); }}"
        yield "return v + 1u; }"
    yield from entry_point([f"x = f{depth}(x);"])


def coherent_member(scale: int) -> Iterator[str]:
    """A wide buffer block in which one member is coherent."""
    count = min(600 * scale, MAX_MEMBERS - 1)
    yield "layout(binding = 2) buffer Wide {"
    yield from members(count)
    yield "coherent uint flag; };"
    yield from entry_point(f"x = x * 3u + m{n};" for n in range(count))


def wide_local(scale: int) -> Iterator[str]:
    """A local struct with many members, each written and read."""
    count = min(1000 * scale, MAX_MEMBERS)
    yield from ["struct Wide {", *members(count), "};"]
    body = (f"s.m{n} = x; x = x * 3u + s.m{n // 2};" for n in range(count))
    yield from entry_point(["Wide s;", *body])


def register_switch(scale: int) -> Iterator[str]:
    """An interpreter's loop, with a variable for each case of its switch."""
    count = min(100 * scale, MAX_CASES)
    body = [f"uint r{n} = x + {n}u;" for n in range(count)]
    body.append(f"for (uint i = 0u; i < 4u; i++) switch (src[i] % {count}u) {{")
    body += [f"case {n}u: r{n} = r{(n + 1) % count} * {salt(n)}; break;" for n in range(count)]
    body += ["}", *(f"x = x * 3u + r{n};" for n in range(count))]
    return entry_point(body)


def live_across_loops(scale: int) -> Iterator[str]:
    """Many values that stay live while a row of loops updates one each."""
    count = min(100 * scale, MAX_LOCALS // 2)
    loop = "for (uint i = 0u; i < (y & 3u); i++)"
    body = [f"uint v{n} = src[(x + {n}u) & 255u];" for n in range(count)]
    body += [f"{loop} v{n} = v{n} * {salt(n)} + i;" for n in range(count)]
    body += [f"x = x * 3u + v{n};" for n in range(count)]
    return entry_point(body)


def array_argument(scale: int) -> Iterator[str]:
    """A local array passed by value to a function that reads one element."""
    size = 100 * scale
    yield f"uint pick(uint t[{size}], uint i) {{ return t[i % {size}u]; }}"
    body = [f"uint a[{size}];", f"for (uint i = 0u; i < {size}u; i++) a[i] = x + i;"]
    body += [f"a[y % {size}u] = x; x += pick(a, x + {n}u);" for n in range(10 * scale)]
    yield from entry_point(body)


def long_call_chain(scale: int) -> Iterator[str]:
    """A chain of single calls, with work on both sides of each and an early return."""
    depth = 300 * scale
    yield "uint f0(uint v) { return v ^ (v >> 7); }"
    for n in range(1, depth + 1):
        yield f"uint f{n}(uint v) {{ uint r = f{n - 1}(v * {salt(n)});"
        yield f"if (r == {n}u) return v; return r + (v >> 3); }}"
    yield from entry_point([f"x = f{depth}(x);"])


def shared_chain(scale: int) -> Iterator[str]:
    """A chain of calls whose top is called from many places."""
    depth = 50 * scale
    yield "uint f0(uint v) { return v; }"
    yield from (f"uint f{n}(uint v) {{ return f{n - 1}(v); }}" for n in range(1, depth + 1))
    yield from entry_point(f"x = f{depth}(x) * {salt(n)} + y;" for n in range(depth))


def empty_call_tree(scale: int) -> Iterator[str]:
    """Two calls a level that come to nothing, but for their debug records."""
    depth = 8 * scale
    yield "uint f0(uint v) { return v; }"
    for n in range(1, depth + 1):
        yield f"uint f{n}(uint v) {{ return f{n - 1}(f{n - 1}(v)); }}"
    yield from entry_point([f"x = f{depth}(x);"])


def calls_in_cases(scale: int) -> Iterator[str]:
    """A switch with a call in each case, which pays to inline once its argument is known."""
    cases = min(1000 * scale, MAX_CASES)
    yield "uint f(uint v, uint k) { if (v > k) v = src[v & 255u]; return v; }"
    body = (f"case {n}u: y = f(y + {n}u, 9u); break;" for n in range(cases))
    yield from entry_point([f"switch (x % {cases}u) {{", *body, "}"])


def many_functions(scale: int) -> Iterator[str]:
    """Small functions that are each called twice."""
    count = 300 * scale
    for n in range(count):
        yield f"void f{n}(inout uint a, uint b) {{ if (a > b) return; a = a * {salt(n)} + b; }}"
    yield from entry_point(f"f{n}(x, y); f{n}(y, x);" for n in range(count))


def many_returns(scale: int) -> Iterator[str]:
    """A loop with a long row of returns, and work between them."""
    yield "uint f(uint v) { for (uint i = 0u; i < min(v, 2u); i++) {"
    yield from (f"v = v * {salt(n)} + i; if (v == {n}u) return v;" for n in range(1000 * scale))
    yield "} return v + 1u; }"
    yield from entry_point(["x = f(x);"])


def breaks_in_case(scale: int) -> Iterator[str]:
    """A long row of breaks in the first case of a switch."""
    body = (f"y = y * {salt(n)} + x; if (y == {n}u) break;" for n in range(1500 * scale))
    return entry_point(["switch (x & 1u) { case 0u:", *body, "break; case 1u: y++; }"])


def locals_before_breaks(scale: int) -> Iterator[str]:
    """Variables that each change before one of a loop's many breaks."""
    count = 600 * scale
    body = [f"uint v{n} = x;" for n in range(count)]
    body.append("for (uint i = 0u; i < (y & 3u); i++) {")
    body += [f"v{n} += y; if (v{n} == {n}u) break;" for n in range(count)]
    return entry_point([*body, "}", *(f"x = x * 3u + v{n};" for n in range(count))])


def locals_in_nest(scale: int) -> Iterator[str]:
    """Many variables that all change at the bottom of deep loops."""
    depth, count = min(50 * scale, MAX_NESTING), 1000 * scale
    body = [f"uint v{n} = x;" for n in range(count)]
    body += [f"for (uint i{n} = 0u; i{n} < min(x, 1u); i{n}++) {{" for n in range(depth)]
    body += [f"v{n} += y;" for n in range(count)]
    return entry_point([*body, "}" * depth, *(f"x = x * 3u + v{n};" for n in range(count))])


def arrays_across_ifs(scale: int) -> Iterator[str]:
    """Arrays whose elements all stay live across branches."""
    count = 100 * scale
    body = [f"uint a{n}[200]; a{n}[0] = x;" for n in range(count)]
    body += [f"if (y == {n}u) a{n}[1] = a{n}[0];" for n in range(count)]
    return entry_point([*body, *(f"x = x * 3u + a{n}[1];" for n in range(count))])


def empty_cases(scale: int) -> Iterator[str]:
    """A switch that only picks a constant, with many labels on its later cases."""
    cases = min(1600 * scale, MAX_CASES)
    body = [f"case {n}u: y = {salt(n)};" + " dst[id] = x; break;" for n in range(cases // 2)]
    body += [f"case {n}u: y = {salt(n)}; break;" for n in range(cases // 2, cases)]
    return entry_point([f"switch (x % {cases}u) {{", *body, "default: dst[id] = y; }"])


def shared_labels(scale: int) -> Iterator[str]:
    """Many labels on one case, which another falls into after changing many variables."""
    cases, count = min(1600 * scale, MAX_CASES), 400 * scale
    body = [f"uint v{n} = x + {n}u;" for n in range(count)]
    body += [f"switch (x % {cases}u) {{ case 0u:", *(f"v{n} *= y;" for n in range(count))]
    body += [f"case {n}u:" for n in range(1, cases)]
    return entry_point([*body, *(f"x = x * 3u + v{n};" for n in range(count)), "}"])


def folding_loops(scale: int) -> Iterator[str]:
    """Many loops of 64 trips whose copies fold to one operation each."""
    terms = " + ".join(f"(i ^ {n}u) * (i + {n}u)" for n in range(1, 24))
    return entry_point(
        f"for (uint i = 0u; i < 64u; i++) x *= {terms} + {n}u;" for n in range(30 * scale)
    )


def counted_nest(scale: int) -> Iterator[str]:
    """Loops inside one another that all have a known number of trips."""
    depth = min(100 * scale, MAX_NESTING)
    body = [f"for (uint i{n} = 0u; i{n} < 1u; i{n}++) {{ x = x * y + {n}u;" for n in range(depth)]
    return entry_point([*body, "}" * depth])


def wide_callee(scale: int) -> Iterator[str]:
    """A function of few instructions, one of them a wide switch, with many calls."""
    yield "void f(uint v) { switch (v) {"
    yield from (f"case {salt(n)}:" for n in range(min(1000 * scale, MAX_CASES)))
    yield "dst[gl_LocalInvocationIndex] = 1u; } }"
    yield from entry_point(f"f(x + {n}u);" for n in range(200 * scale))


def many_parameters(scale: int) -> Iterator[str]:
    """A function with as many outputs as SPIR-V allows, many returns and many calls."""
    names = [f"v{n}" for n in range(250)]
    yield f"void f(uint k, {', '.join(f'inout uint {name}' for name in names)}) {{"
    yield from (f"v{n % 250} += k; if (k == {n}u) return;" for n in range(300 * scale))
    yield "}"
    body = [f"uint {name} = x;" for name in names]
    body += [f"f(y + {n}u, {', '.join(names)});" for n in range(2 * scale)]
    yield from entry_point([*body, f"x = {' + '.join(names)};"])


def nested_returns(scale: int) -> Iterator[str]:
    """A return at each level of deep loops."""
    depth = min(45 * scale, MAX_NESTING // 2)
    yield "uint f(uint v) {"
    for n in range(depth):
        yield f"for (uint i{n} = 0u; i{n} < min(v, 1u); i{n}++) {{"
        yield f"v = v * {salt(n)} + 1u; if (v == {n}u) return v;"
    yield "}" * depth + " return v + 1u; }"
    yield from entry_point(["x = f(x);"])


def wide_shared(scale: int) -> Iterator[str]:
    """A workgroup's struct with many members, each read."""
    count = min(1500 * scale, MAX_MEMBERS)
    yield from ["struct Wide {", *members(count), "};", "shared Wide s;"]
    yield from entry_point(f"x = x * 3u + (s.m{n} & 0u); s.m{n} = 0u;" for n in range(count))


def many_wide_locals(scale: int) -> Iterator[str]:
    """Many accesses to the last members of a struct that is small enough to be split."""
    count = 400 * min(scale, 10)
    yield from ["struct Wide {", *members(count), "};"]
    body = (
        f"s.m{count - 1 - n % 9} = x; x = x * 3u + s.m{count - 1};" for n in range(2000 * scale)
    )
    yield from entry_point(["Wide s;", *body])


def many_privates(scale: int) -> Iterator[str]:
    """Global variables that are each changed by a function of their own."""
    count = 500 * scale
    for n in range(count):
        yield f"uint g{n} = {n}u; void f{n}(uint v) {{ if (v > g{n}) g{n} += v; }}"
    yield from entry_point(f"f{n}(x); x = x * 3u + g{n};" for n in range(count))


def copied_arrays(scale: int) -> Iterator[str]:
    """A large local array that is copied whole many times."""
    size = 400 * scale
    body = [f"uint a[{size}], b[{size}];", *(f"a[{n}] = x + {n}u;" for n in range(size))]
    body += [f"b = a; b[{n}] = y; x += b[{n // 2}]; a = b;" for n in range(size // 4)]
    return entry_point(body)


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
    call_chain,
    returns_in_loops,
    coherent_member,
    wide_local,
    register_switch,
    live_across_loops,
    array_argument,
    long_call_chain,
    shared_chain,
    empty_call_tree,
    calls_in_cases,
    many_functions,
    many_returns,
    breaks_in_case,
    locals_before_breaks,
    locals_in_nest,
    arrays_across_ifs,
    empty_cases,
    shared_labels,
    folding_loops,
    counted_nest,
    wide_callee,
    many_parameters,
    nested_returns,
    wide_shared,
    many_wide_locals,
    many_privates,
    copied_arrays,
)
