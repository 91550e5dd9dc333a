"""Modules that use recent extensions, or the corners of SPIR-V, are optimized and stay valid."""

import re
import struct

import pytest


@pytest.fixture
def optimize(hone, assemble, validate, disassemble, tmp_path):
    """optimize(text, *flags) gives the result's text. Input and result must be valid."""

    def run(text, *flags):
        path = assemble(text, env="spv1.6")
        validate(path, "spv1.6")
        assert "warning" not in hone("opt", *flags, path, "-o", "out.spv").stderr
        validate(tmp_path / "out.spv", "spv1.6")
        return disassemble(tmp_path / "out.spv")

    return run


def shader(body, *, head="", sources="", notes="", types="", functions=""):
    """A compute shader with the shared variables %a, %b and %out, which are uints."""
    return f"""
OpCapability Shader
{head}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %a %b %out
OpExecutionMode %main LocalSize 1 1 1
{sources}
OpName %a "a"
OpName %b "b"
OpName %out "out"
{notes}
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u2 = OpConstant %uint 2
%u7 = OpConstant %uint 7
%shared = OpTypePointer Workgroup %uint
%local = OpTypePointer Function %uint
%action = OpTypeFunction %void
%a = OpVariable %shared Workgroup
%b = OpVariable %shared Workgroup
%out = OpVariable %shared Workgroup
{types}
%main = OpFunction %void None %action
%start = OpLabel
{body}
OpReturn
OpFunctionEnd
{functions}
"""


LONG_VECTORS = 'OpCapability LongVectorEXT\nOpExtension "SPV_EXT_long_vector"'


@pytest.mark.parametrize(
    "vector",
    [f"OpTypeVector %uint {count}" for count in (5, 16, 17, 1000)]
    + ["OpTypeVectorIdEXT %uint %u7"],
)
def test_a_lane_of_a_long_vector_is_found(optimize, vector):
    body = """
%v = OpVariable %pointer Function
%first = OpAccessChain %local %v %u1
%second = OpAccessChain %local %v %u2
OpStore %first %u7
OpStore %second %u1
%lane = OpLoad %uint %first
OpStore %out %lane"""
    types = f"%long = {vector}\n%pointer = OpTypePointer Function %long"
    text = optimize(shader(body, head=LONG_VECTORS, types=types))
    assert "OpStore %out %uint_7" in text and "_ptr_Function" not in text


@pytest.mark.parametrize(
    ("pair", "whole", "joining"),
    [
        ("OpTypeVector %uint 2", "OpTypeVectorIdEXT %uint %u4", "OpCompositeConstruct {}"),
        ("OpTypeVectorIdEXT %uint %u2", "OpTypeVector %uint 4", "OpVectorShuffle {} 0 1 2 3"),
    ],
)
def test_a_vector_of_vectors_keeps_its_lanes(optimize, pair, whole, joining):
    types = f"%u4 = OpConstant %uint 4\n%pair = {pair}\n%whole = {whole}"
    body = f"""
%x = OpLoad %uint %a
%y = OpLoad %uint %b
%low = OpCompositeConstruct %pair %x %y
%high = OpCompositeConstruct %pair %u7 %x
%both = {joining.format("%whole %low %high")}
%lane = OpCompositeExtract %uint %both 1
OpStore %out %lane"""
    text = optimize(shader(body, head=LONG_VECTORS, types=types))
    defined = dict(re.findall(r"(%\w+) = (.*)", text))

    def lanes(value):
        op, _, *operands = defined[value].split()
        if op in ("OpCompositeConstruct", "OpVectorShuffle"):
            return [lane for part in operands if part in defined for lane in lanes(part)]
        return [lanes(operands[0])[int(operands[1])]] if op == "OpCompositeExtract" else operands

    assert lanes(re.search(r"OpStore %out (%\w+)", text)[1]) == ["%b"]


UNTYPED = {
    "head": 'OpCapability UntypedPointersKHR\nOpExtension "SPV_KHR_untyped_pointers"',
    "types": """
%float = OpTypeFloat 32
%pair = OpTypeArray %uint %u2
%start_values = OpConstantComposite %pair %u1 %u7
%zeros = OpConstantComposite %pair %u0 %u0
%untyped = OpTypeUntypedPointerKHR Function""",
}


@pytest.mark.parametrize(("initializer", "value"), [("%start_values", 7), ("%zeros", 0)])
def test_an_untyped_local_is_promoted(optimize, initializer, value):
    body = f"""
%v = OpUntypedVariableKHR %untyped Function %pair {initializer}
%second = OpUntypedAccessChainKHR %untyped %pair %v %u1
%x = OpLoad %uint %second
OpStore %out %x"""
    text = optimize(shader(body, **UNTYPED))
    assert f"OpStore %out %uint_{value}" in text and "OpUntypedVariableKHR" not in text
    assert re.search(
        r"OpUntypedVariableKHR %\w+ Function %\w+ %", optimize(shader(body, **UNTYPED), "-O0")
    )


def test_an_untyped_local_that_is_read_as_another_type_stays_in_memory(optimize):
    functions = """
%pun = OpFunction %void None %action
%entry = OpLabel
%v = OpUntypedVariableKHR %untyped Function %uint %u7
%bits = OpLoad %float %v
%x = OpConvertFToU %uint %bits
OpStore %out %x
OpReturn
OpFunctionEnd"""
    body = "OpStore %a %u1\n%call = OpFunctionCall %void %pun"
    text = optimize(shader(body, functions=functions, **UNTYPED))
    assert re.search(
        r"(%\w+) = OpUntypedVariableKHR[^$]*OpStore \1 %uint_7\n.*OpLoad %float \1", text
    )
    assert "OpFunctionCall" not in text


def test_a_copy_through_an_untyped_pointer_reads_the_store_before_it(optimize):
    body = """
%v = OpVariable %local Function
%any = OpUntypedAccessChainKHR %untyped %uint %v
OpStore %v %u7
OpCopyMemory %out %any
OpStore %v %u1
OpCopyMemory %a %any"""
    assert re.search(r"%uint_7\n.*OpCopyMemory %out", optimize(shader(body, **UNTYPED)))


RICH_DEBUG = shader(
    """
%in_main = OpExtInst %void %set DebugScope %main_info
OpLine %file 12 3
%x = OpLoad %uint %a
%y = OpFunctionCall %uint %square %x
OpStore %out %y""",
    head='%set = OpExtInstImport "OpenCL.DebugInfo.100"',
    sources='%file = OpString "secret.hlsl"\n%name = OpString "name"',
    types="""
%mapping = OpTypeFunction %uint %uint
%u32 = OpConstant %uint 32
%source = OpExtInst %void %set DebugSource %file
%unit = OpExtInst %void %set DebugCompilationUnit 1 4 %source HLSL
%number = OpExtInst %void %set DebugTypeBasic %name %u32 Unsigned
%record = OpExtInst %void %set DebugTypeComposite %name Structure %source 2 1
    %unit %name %u32 FlagIsPublic %field
%field = OpExtInst %void %set DebugTypeMember %name %number %source 3 5
    %record %u0 %u32 FlagIsPublic
%type = OpExtInst %void %set DebugTypeFunction FlagIsPublic %number %record
%b_info = OpExtInst %void %set DebugGlobalVariable %name %number %source 5 1
    %unit %name %b FlagIsLocal
%square_info = OpExtInst %void %set DebugFunction %name %type %source 7 1
    %unit %name FlagIsPublic 8 %square
%main_info = OpExtInst %void %set DebugFunction %name %type %source 10 1
    %unit %name FlagIsPublic 11 %main
%n_info = OpExtInst %void %set DebugLocalVariable %name %number %source 7 9
    %square_info FlagIsLocal 1
%t_info = OpExtInst %void %set DebugLocalVariable %name %number %source 8 5 %square_info FlagIsLocal
%plain = OpExtInst %void %set DebugExpression""",
    functions="""
%square = OpFunction %uint None %mapping
%n = OpFunctionParameter %uint
%early = OpExtInst %void %set DebugDeclare %n_info %n %plain
%entry = OpLabel
%t = OpVariable %local Function
%in_square = OpExtInst %void %set DebugScope %square_info
%declared = OpExtInst %void %set DebugDeclare %t_info %t %plain
%product = OpIMul %uint %n %n
OpStore %t %product
%result = OpLoad %uint %t
OpReturnValue %result
OpFunctionEnd""",
)


def test_opencl_debug_information_follows_inlining_and_promotion(optimize):
    text = optimize(RICH_DEBUG)
    assert not re.search(r"OpFunctionCall|OpVariable %\w+ Function|%b\b", text)
    [none] = re.findall(r"(%\w+) = .* DebugInfoNone", text)
    assert re.search(rf"DebugFunction .* 7 1 .* 8 {none}\n", text)
    [main] = re.findall(r"(%\w+) = .* DebugFunction .* 10 1 .* 11 %\w+\n", text)
    assert re.search(rf"DebugInlinedAt 12 {main}\n", text)
    assert re.search(r"(%\w+) = OpIMul[^$]*DebugValue %\w+ \1 ", text)
    assert "DebugTypeMember" in text
    assert "DebugInlinedAt 12 " in optimize(text)
    assert not re.search("Debug|secret", optimize(RICH_DEBUG, "--strip-debug"))
    assert optimize(RICH_DEBUG, "-O0").count("OpExtInst ") == RICH_DEBUG.count("OpExtInst ")


def test_literals_of_an_extended_set_are_not_taken_for_ids(optimize):
    types = """
%u32 = OpConstant %uint 32
%unit = OpExtInst %void %set DebugCompilationUnit %file 4000 5000"""
    head = '%set = OpExtInstImport "DebugInfo"'
    text = optimize(shader("", head=head, sources='%file = OpString "a.cl"', types=types))
    assert re.search(r"DebugCompilationUnit %\w+ 4000 5000", text) and "%uint_32" not in text


GRAPH = """
OpCapability Shader
OpCapability VulkanMemoryModel
OpCapability TensorsARM
OpCapability GraphARM
OpExtension "SPV_ARM_tensors"
OpExtension "SPV_ARM_graph"
%tosa = OpExtInstImport "TOSA.001000.1"
OpMemoryModel Logical Vulkan
OpDecorate %input DescriptorSet 0
OpDecorate %input Binding 0
OpDecorate %output DescriptorSet 0
OpDecorate %output Binding 1
%uint = OpTypeInt 32 0
%u0 = OpConstant %uint 0
%u1 = OpConstant %uint 1
%u4 = OpConstant %uint 4
%unused = OpConstant %uint 99
%one = OpTypeArray %uint %u1
%shape = OpConstantComposite %one %u4
%row = OpTypeTensorARM %uint %u1 %shape
%pointer = OpTypePointer UniformConstant %row
%input = OpVariable %pointer UniformConstant
%output = OpVariable %pointer UniformConstant
%weights = OpGraphConstantARM %row 3
%signature = OpTypeGraphARM 1 %row %row
OpGraphEntryPointARM %graph "main" %input %output
%graph = OpGraphARM %signature
%x = OpGraphInputARM %row %u0
%sum = OpExtInst %row %tosa ADD %x %weights
OpGraphSetOutputARM %sum %u0
OpGraphEndARM
"""


def test_a_graph_stays_whole(optimize, hone, assemble):
    text = optimize(GRAPH)
    assert re.findall(r"OpGraph\w+|ADD", text) == re.findall(r"OpGraph\w+|ADD", GRAPH)
    assert "%uint_99" not in text
    path = assemble(GRAPH, env="spv1.6")
    path.write_bytes(path.read_bytes()[:-4])
    assert "truncated inside a graph" in hone("opt", path, "-o", "out.spv", status=1).stderr


def test_the_addressing_mode_of_bindless_textures_stays(optimize):
    head = 'OpCapability BindlessTextureNV\nOpExtension "SPV_NV_bindless_texture"'
    text = shader("", head=head).replace("GLSL450", "GLSL450\nOpSamplerImageAddressingModeNV 64")
    assert "OpSamplerImageAddressingModeNV 64" in optimize(text)


def test_what_validators_overlook_is_no_reason_to_refuse(optimize):
    types = "%nothing = OpTypePointer Function %void\n%takes_one = OpTypeFunction %void %uint"
    functions = """
%lacks_its_parameter = OpFunction %void None %takes_one
%entry = OpLabel
OpStore %out %u7
OpReturn
OpFunctionEnd"""
    body = (
        "%v = OpVariable %nothing Function\n%call = OpFunctionCall %void %lacks_its_parameter %u1"
    )
    assert "OpStore %out %uint_7" in optimize(shader(body, types=types, functions=functions))


@pytest.mark.parametrize("flags", [["--strip-debug"], ["-O0", "--strip-debug"], ["--spec", "0=1"]])
def test_a_module_that_passes_through_is_refused_if_it_was_to_change(
    hone, assemble, tmp_path, flags
):
    notes, types = "OpDecorate %knob SpecId 0", "%knob = OpSpecConstant %uint 5"
    path = assemble(shader("OpNop", notes=notes, types=types), env="spv1.4")
    nop, unknown = struct.pack("<II", 0x10000, 0x100FD), struct.pack("<II", 0x1FFF0, 0x100FD)
    path.write_bytes(path.read_bytes().replace(nop, unknown))
    assert "passes through" in hone("opt", path, "-o", "same.spv").stderr
    message = hone("opt", *flags, path, "-o", "out.spv", status=1).stderr
    assert "a.spv" in message and "unknown opcode 65520, so hone cannot" in message
    assert not (tmp_path / "out.spv").exists()


def test_offsets_of_a_gather_may_be_vectors_by_id(optimize):
    types = """
%float = OpTypeFloat 32
%u4 = OpConstant %uint 4
%vec2 = OpTypeVector %float 2
%vec4 = OpTypeVector %float 4
%offset = OpTypeVectorIdEXT %uint %u2
%four = OpTypeArray %offset %u4
%offsets = OpConstantNull %four
%where = OpConstantNull %vec2
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampled = OpTypeSampledImage %image
%texture = OpUndef %sampled"""
    body = """
%texels = OpImageGather %vec4 %texture %where %u0 ConstOffsets %offsets
%first = OpCompositeExtract %float %texels 0
%bits = OpBitcast %uint %first
OpStore %out %bits"""
    head = "OpCapability ImageGatherExtended\n" + LONG_VECTORS
    assert "ConstOffsets" in optimize(shader(body, head=head, types=types))


def test_alias_scopes_stay_with_their_accesses(optimize, hone):
    head = 'OpCapability MemoryAccessAliasingINTEL\nOpExtension "SPV_INTEL_memory_access_aliasing"'
    notes = """
%domain = OpAliasDomainDeclINTEL %label
%scope = OpAliasScopeDeclINTEL %domain
%list = OpAliasScopeListDeclINTEL %scope"""
    body = """
%x = OpLoad %uint %a AliasScopeINTELMask %list
OpStore %out %x NoAliasINTELMask %list
OpCopyMemory %b %a NoAliasINTELMask %list"""
    source = shader(body, head=head, sources='%label = OpString "domain"', notes=notes)
    for flag in ("-O0", "--strip-debug"):
        text = optimize(source, flag)
        assert text.count("DeclINTEL") == text.count("INTELMask") == 3
    assert "forbids optimizing" in hone("opt", "out.spv", "-o", "same.spv").stderr
    hone("compile", "--target", "a630", "out.spv", "-o", "out.bin")


def test_a_group_may_hold_what_its_targets_cannot(optimize):
    notes = """
OpDecorate %group RowMajor
%group = OpDecorationGroup
OpDecorate %group Aliased
OpGroupDecorate %group %a"""
    text = optimize(shader("", notes=notes), "-O0")
    assert "OpDecorate %a Aliased" in text and "RowMajor" not in text
