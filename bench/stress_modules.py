"""Modules in shapes that GLSL cannot express, as assembly. See stress_shapes.py."""

from collections.abc import Callable, Iterable, Iterator

from stress_shapes import MAX_MEMBERS

ASSEMBLY_TYPES = """\
OpDecorate %words ArrayStride 4
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpDecorate %src DescriptorSet 0
OpDecorate %src Binding 0
OpDecorate %dst DescriptorSet 0
OpDecorate %dst Binding 1
%void = OpTypeVoid
%void_fn = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
%one = OpConstant %uint 1
%words = OpTypeRuntimeArray %uint
%block = OpTypeStruct %words
%block_ptr = OpTypePointer StorageBuffer %block
%word_ptr = OpTypePointer StorageBuffer %uint
%src = OpVariable %block_ptr StorageBuffer
%dst = OpVariable %block_ptr StorageBuffer"""


def assembly_header(*kernels: str, notes: Iterable[str] = ()) -> Iterator[str]:
    """Declare entry points, the two buffers and their types. `notes` are modes and decorations."""
    yield "OpCapability Shader"
    yield "OpMemoryModel Logical GLSL450"
    yield from (f'OpEntryPoint GLCompute %{name} "{name}"' for name in kernels)
    yield from (f"OpExecutionMode %{name} LocalSize 1 1 1" for name in kernels)
    yield from notes
    yield ASSEMBLY_TYPES


def kernel(name: str, body: Iterable[str]) -> Iterator[str]:
    """Wrap instructions that make %<name>_out of %<name>_in in an entry point."""
    yield f"%{name} = OpFunction %void None %void_fn"
    yield f"%{name}_start = OpLabel"
    yield f"%{name}_from = OpAccessChain %word_ptr %src %zero %zero"
    yield f"%{name}_in = OpLoad %uint %{name}_from"
    yield from body
    yield f"%{name}_to = OpAccessChain %word_ptr %dst %zero %zero"
    yield f"OpStore %{name}_to %{name}_out"
    yield "OpReturn"
    yield "OpFunctionEnd"


def insert_chain(scale: int) -> Iterator[str]:
    """An array value built by one OpCompositeInsert an element, and read back."""
    size = 1000 * scale
    yield from assembly_header("main")
    yield f"%size = OpConstant %uint {size}"
    yield "%array = OpTypeArray %uint %size"
    yield "%a0 = OpConstantNull %array"
    body = ["%x0 = OpIAdd %uint %main_in %one"]
    for n in range(size):
        body.append(f"%a{n + 1} = OpCompositeInsert %array %x{n} %a{n} {n}")
        body.append(f"%e{n} = OpCompositeExtract %uint %a{n + 1} {n // 2}")
        body.append(f"%p{n} = OpIMul %uint %x{n} %e{n}")
        body.append(f"%x{n + 1} = OpIAdd %uint %p{n} %one")
    yield from kernel("main", [*body, f"%main_out = OpIAdd %uint %x{size} %one"])


def many_kernels(scale: int) -> Iterator[str]:
    """A library of small entry points in one module."""
    names = [f"k{n}" for n in range(300 * scale)]
    yield from assembly_header(*names)
    for n, name in enumerate(names):
        yield f"%{name}_by = OpConstant %uint {n + 2}"
    for name in names:
        yield from kernel(name, [f"%{name}_out = OpIMul %uint %{name}_in %{name}_by"])


def fast_math_kernels(scale: int) -> Iterator[str]:
    """Many entry points that each state their float permissions."""
    names = [f"k{n}" for n in range(1000 * scale)]
    modes = (f"OpExecutionModeId %{name} FPFastMathDefault %float %one" for name in names)
    first, *rest = assembly_header(*names, notes=modes)
    yield from [first, "OpCapability FloatControls2", 'OpExtension "SPV_KHR_float_controls2"']
    yield from [*rest, "%float = OpTypeFloat 32"]
    for name in names:
        yield from kernel(name, [f"%{name}_out = OpIAdd %uint %{name}_in %one"])


def wide_output(scale: int) -> Iterator[str]:
    """A vertex shader that writes each member of a wide block, and its position."""
    count = min(1000 * scale, MAX_MEMBERS)
    yield from ["OpCapability Shader", "OpMemoryModel Logical GLSL450"]
    yield 'OpEntryPoint Vertex %main "main" %out %position'
    yield from ["OpDecorate %position BuiltIn Position", "OpDecorate %wide Block"]
    yield from (f"OpMemberDecorate %wide {n} Location {n}" for n in range(count))
    yield """%void = OpTypeVoid
    %void_fn = OpTypeFunction %void
    %uint = OpTypeInt 32 0
    %float = OpTypeFloat 32
    %vec4 = OpTypeVector %float 4
    %zeros = OpConstantNull %vec4
    %vec4_ptr = OpTypePointer Output %vec4"""
    yield "%wide = OpTypeStruct" + " %vec4" * count
    yield from ["%wide_ptr = OpTypePointer Output %wide", "%out = OpVariable %wide_ptr Output"]
    yield "%position = OpVariable %vec4_ptr Output"
    yield from (f"%n{n} = OpConstant %uint {n}" for n in range(count))
    yield from ["%main = OpFunction %void None %void_fn", "%start = OpLabel"]
    for n in range(count):
        yield from [f"%p{n} = OpAccessChain %vec4_ptr %out %n{n}", f"OpStore %p{n} %zeros"]
    yield from ["OpStore %position %zeros", "OpReturn", "OpFunctionEnd"]


def phi_of_calls(scale: int) -> Iterator[str]:
    """A switch whose cases each call a function with a branch, and meet in a phi."""
    cases = range(1000 * scale)
    yield from assembly_header("main")
    yield from ["%bool = OpTypeBool", "%uint_fn = OpTypeFunction %uint %uint"]
    for n in cases:
        yield f"""%f{n} = OpFunction %uint None %uint_fn
        %v{n} = OpFunctionParameter %uint
        %start{n} = OpLabel
        %odd{n} = OpIEqual %bool %v{n} %one
        OpSelectionMerge %end{n} None
        OpBranchConditional %odd{n} %then{n} %end{n}
        %then{n} = OpLabel
        OpBranch %end{n}
        %end{n} = OpLabel
        OpReturnValue %v{n}
        OpFunctionEnd"""
    body = ["OpSelectionMerge %merge None"]
    body.append("OpSwitch %main_in %merge " + " ".join(f"{n} %case{n}" for n in cases))
    for n in cases:
        body += [f"%case{n} = OpLabel", f"%r{n} = OpFunctionCall %uint %f{n} %main_in"]
        body.append("OpBranch %merge")
    inputs = " ".join(f"%r{n} %case{n}" for n in cases)
    body += ["%merge = OpLabel", f"%main_out = OpPhi %uint %one %main_start {inputs}"]
    yield from kernel("main", body)


def chain_of_chains(scale: int) -> Iterator[str]:
    """A pointer that goes through a long row of access chains, with a load from each."""
    count = 5000 * scale
    yield from assembly_header("main")
    body = ["%p0 = OpCopyObject %word_ptr %main_from"]
    for n in range(count):
        body += [f"%p{n + 1} = OpAccessChain %word_ptr %p{n}", f"%v{n} = OpLoad %uint %p{n + 1}"]
    yield from kernel("main", [*body, f"%main_out = OpCopyObject %uint %v{count - 1}"])


MODULES: tuple[Callable[[int], Iterator[str]], ...] = (
    insert_chain,
    many_kernels,
    fast_math_kernels,
    wide_output,
    phi_of_calls,
    chain_of_chains,
)
