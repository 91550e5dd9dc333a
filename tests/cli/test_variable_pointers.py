"""Variable pointers, compiled for each GPU whose driver offers them."""

import json
import re

import pytest

TARGETS = ["a630", "a750", "g610"]

# Each invocation has a row of four words in the buffers a, b and c[2], and in two shared arrays.
# %a0 points at the first word of its row of a, and so on. The body leaves %result.
MODULE = """
OpCapability Shader
OpCapability VariablePointers
OpCapability Int64
OpCapability Int16
OpCapability StorageBuffer16BitAccess
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %index %a %b %c %h %out %s %z %kept
OpExecutionMode %main LocalSize 8 1 1
OpName %out "out"
OpDecorate %index BuiltIn LocalInvocationIndex
OpDecorate %Words ArrayStride 4
OpDecorate %word ArrayStride 4
OpDecorate %Buffer Block
OpMemberDecorate %Buffer 0 Offset 0
OpMemberDecorate %Item 0 Offset 0
OpMemberDecorate %Item 1 Offset 2
OpMemberDecorate %Item 2 Offset 4
OpDecorate %Items ArrayStride 12
OpDecorate %item ArrayStride 12
OpDecorate %Mixed Block
OpMemberDecorate %Mixed 0 Offset 16
OpDecorate %a DescriptorSet 0
OpDecorate %a Binding 0
OpDecorate %b DescriptorSet 1
OpDecorate %b Binding 0
OpDecorate %c DescriptorSet 0
OpDecorate %c Binding 1
OpDecorate %h DescriptorSet 0
OpDecorate %h Binding 2
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 3
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%ushort = OpTypeInt 16 0
%ulong = OpTypeInt 64 0
%float = OpTypeFloat 32
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u3 = OpConstant %uint 3
%u4 = OpConstant %uint 4
%u32 = OpConstant %uint 32
%back = OpConstant %uint 0xffffffff
%Words = OpTypeRuntimeArray %uint
%Buffer = OpTypeStruct %Words
%Buffers = OpTypeArray %Buffer %u2
%Item = OpTypeStruct %ushort %ushort %float
%Items = OpTypeRuntimeArray %Item
%Mixed = OpTypeStruct %Items
%Shared = OpTypeArray %uint %u32
%word = OpTypePointer StorageBuffer %uint
%item = OpTypePointer StorageBuffer %Item
%short = OpTypePointer StorageBuffer %ushort
%real = OpTypePointer StorageBuffer %float
%near = OpTypePointer Workgroup %uint
%Table = OpTypeArray %word %u32
%p_input = OpTypePointer Input %uint
%p_buffer = OpTypePointer StorageBuffer %Buffer
%p_buffers = OpTypePointer StorageBuffer %Buffers
%p_mixed = OpTypePointer StorageBuffer %Mixed
%p_shared = OpTypePointer Workgroup %Shared
%p_table = OpTypePointer Function %Table
%p_local = OpTypePointer Function %word
%p_block = OpTypePointer Function %p_buffer
%p_private = OpTypePointer Private %word
%null = OpConstantNull %word
%nowhere = OpConstantNull %near
%zeros = OpConstantNull %Shared
%index = OpVariable %p_input Input
%a = OpVariable %p_buffer StorageBuffer
%b = OpVariable %p_buffer StorageBuffer
%c = OpVariable %p_buffers StorageBuffer
%h = OpVariable %p_mixed StorageBuffer
%out = OpVariable %p_buffer StorageBuffer
%s = OpVariable %p_shared Workgroup
%z = OpVariable %p_shared Workgroup %zeros
%kept = OpVariable %p_private Private %null
%void_fn = OpTypeFunction %void
%pick_fn = OpTypeFunction %word %bool %word %word
%pick = OpFunction %word None %pick_fn
%first = OpFunctionParameter %bool
%left = OpFunctionParameter %word
%right = OpFunctionParameter %word
%start = OpLabel
OpSelectionMerge %late None
OpBranchConditional %first %early %late
%early = OpLabel
OpReturnValue %left
%late = OpLabel
OpReturnValue %right
OpFunctionEnd
%main = OpFunction %void None %void_fn
%entry = OpLabel
%local = OpVariable %p_local Function
%block = OpVariable %p_block Function %b
%table = OpVariable %p_table Function
%id = OpLoad %uint %index
%row = OpIMul %uint %id %u4
%bit = OpBitwiseAnd %uint %id %u1
%two_bits = OpBitwiseAnd %uint %id %u3
%odd = OpIEqual %bool %bit %u1
%low = OpULessThan %bool %id %u3
%a0 = OpAccessChain %word %a %u0 %row
%b0 = OpAccessChain %word %b %u0 %row
%c0 = OpAccessChain %word %c %u0 %u0 %row
%d0 = OpAccessChain %word %c %u1 %u0 %row
%s0 = OpAccessChain %near %s %row
BODY
%place = OpAccessChain %word %out %u0 %id
OpStore %place %result
OpReturn
OpFunctionEnd
"""

BODIES = {
    "two buffers": """%p = OpSelect %word %odd %a0 %b0
        %q = OpPtrAccessChain %word %p %two_bits
        %x = OpLoad %uint %q
        OpStore %p %id
        %y = OpLoad %uint %a0
        %result = OpIAdd %uint %x %y""",
    "descriptors": """%p = OpSelect %word %odd %c0 %d0
        %q = OpSelect %word %low %p %b0
        %result = OpAtomicIAdd %uint %q %u1 %u0 %id
        %r = OpPtrAccessChain %word %p %u2
        OpCopyMemory %r %q""",
    "whole blocks": """%initial = OpLoad %p_buffer %block
        %p = OpSelect %p_buffer %odd %a %initial
        %q = OpAccessChain %word %p %u0 %row
        %result = OpLoad %uint %q""",
    "walk": """%from = OpSelect %word %odd %a0 %b0
        %end = OpPtrAccessChain %word %from %two_bits
        %last = OpPtrAccessChain %word %from %u3
        OpBranch %loop
        %loop = OpLabel
        %p = OpPhi %word %last %entry %q %loop
        %sum = OpPhi %uint %u0 %entry %result %loop
        %x = OpLoad %uint %p
        OpStore %p %sum
        %result = OpIAdd %uint %sum %x
        %more = OpPtrNotEqual %bool %p %end
        %step = OpSelect %uint %more %back %u0
        %q = OpPtrAccessChain %word %p %step
        OpLoopMerge %done %loop None
        OpBranchConditional %more %loop %done
        %done = OpLabel""",
    "function result": """%p = OpFunctionCall %word %pick %odd %a0 %d0
        %q = OpFunctionCall %word %pick %low %b0 %p
        %result = OpLoad %uint %q
        OpStore %q %id""",
    "null": """OpSelectionMerge %set None
        OpBranchConditional %odd %sets %set
        %sets = OpLabel
        OpStore %kept %a0
        OpBranch %set
        %set = OpLabel
        %p = OpLoad %word %kept
        %is_null = OpPtrEqual %bool %p %null
        OpSelectionMerge %done None
        OpBranchConditional %is_null %done %reads
        %reads = OpLabel
        %x = OpLoad %uint %p
        OpBranch %done
        %done = OpLabel
        %result = OpPhi %uint %u4 %set %x %reads""",
    "equality": """%p = OpSelect %word %odd %a0 %b0
        %q = OpSelect %word %low %c0 %d0
        %in_a = OpPtrEqual %bool %p %a0
        %in_d = OpPtrNotEqual %bool %q %c0
        %x = OpSelect %uint %in_a %u1 %u0
        %y = OpSelect %uint %in_d %u2 %u0
        %result = OpIAdd %uint %x %y""",
    "kept in variables": """%i0 = OpAccessChain %p_local %table %id
        %i1 = OpAccessChain %p_local %table %bit
        OpStore %i1 %b0
        OpStore %i0 %a0
        %p = OpLoad %word %i1
        OpStore %local %p
        %q = OpLoad %word %local
        %result = OpLoad %uint %q""",
    "members": """%i0 = OpAccessChain %item %h %u0 %row
        %i1 = OpPtrAccessChain %item %i0 %u3
        %p = OpSelect %item %odd %i0 %i1
        %first_half = OpAccessChain %short %p %u0
        %second_half = OpAccessChain %short %p %u1
        %q = OpSelect %short %low %first_half %second_half
        %x = OpLoad %ushort %q
        OpStore %second_half %x
        %whole = OpAccessChain %real %p %u2
        %number = OpConvertUToF %float %id
        %fraction = OpExtInst %float %glsl Modf %number %whole
        %distance = OpPtrDiff %ulong %i0 %p
        %high = OpShiftRightLogical %ulong %distance %u4
        %y = OpUConvert %uint %high
        %wide = OpUConvert %uint %x
        %result = OpIAdd %uint %wide %y""",
    "shared": """OpStore %s0 %id
        %array = OpSelect %p_shared %odd %s %z
        %p = OpAccessChain %near %array %row
        %x = OpLoad %uint %p
        %q = OpPtrAccessChain %near %p %two_bits
        OpStore %q %row
        %r = OpSelect %near %low %nowhere %q
        %is_null = OpPtrEqual %bool %r %nowhere
        %distance = OpPtrDiff %uint %p %q
        %y = OpAtomicIAdd %uint %p %u2 %u0 %u1
        %sum = OpIAdd %uint %x %y
        %result = OpSelect %uint %is_null %distance %sum""",
    "steps that may leave the array": """%step = OpLoad %uint %a0
        %p = OpPtrAccessChain %word %b0 %step
        %x = OpLoad %uint %p
        %z0 = OpAccessChain %near %z %row
        %q = OpPtrAccessChain %near %z0 %bit
        %y = OpLoad %uint %q
        %result = OpIAdd %uint %x %y""",
}


@pytest.fixture
def build(assemble):
    return lambda body: assemble(MODULE.replace("BODY", body), env="vulkan1.3")


@pytest.mark.parametrize("name", BODIES)
def test_code_agrees_with_the_interpreter(hone, build, validate, name):
    module = build(BODIES[name])
    validate(module)
    for target in TARGETS:
        for flags in [], ["-O0"]:
            printed = hone("check", "--target", target, "--seeds=6", "-v", *flags, module).stdout
            assert printed.endswith("1 same, 0 different, 0 skipped\n")
            assert int(re.search(r"(\d+) values agree", printed)[1]) >= 8


@pytest.mark.parametrize("target", [[], *(["--target", name] for name in TARGETS)], ids=str)
def test_a_difference_counts_elements(hone, build, target):
    module = build(
        """%p = OpAccessChain %item %h %u0 %id
        %q = OpAccessChain %item %h %u0 %u3
        %result = OpPtrDiff %uint %p %q"""
    )
    printed = hone("run", *target, "--groups=1x1x1", "--json", "--raw", module).stdout
    words = [int(word, 16) for word in json.loads(printed)["outputs"].values()]
    assert words == [(i - 3) % 2**32 for i in range(8)]


def test_one_buffer_needs_no_branch(hone, build):
    module = build(
        """%a1 = OpAccessChain %word %a %u0 %id
        %p = OpSelect %word %odd %a0 %a1
        %result = OpLoad %uint %p"""
    )
    listing = hone("compile", "--target=g610", "-S", module, "-o", "-").stdout
    assert listing.count("LD_PKA") == 1
    assert "BRANCH" not in listing


def test_refusals(hone, build):
    module = build(BODIES["two buffers"])
    assert "variable pointers" in hone("stats", "--target=t860", module, status=1).stderr
    module = build("%p = OpSelect %p_buffer %odd %a %b\n%result = OpArrayLength %uint %p 0")
    assert "through a variable pointer" in hone("stats", "--target=g610", module, status=1).stderr
