"""The reader forwards locals and verifies as it goes. Neither may let a wrong module out."""

import pytest

SHADER = """#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uvec4 given; uvec4 results[4]; };
struct Pair { uvec4 a; uint b[2]; };
uvec4 shared_by_calls;
void bump(inout uint x) { x += given.w; shared_by_calls.y += 3u; }
void main() {
    uvec4 v = given, r = uvec4(0);
    uint i = gl_LocalInvocationID.x;
    Pair p = Pair(given.yzwx, uint[2](i, 7u));
    shared_by_calls = given;
    %s
    results[i] = r;
}
"""

BODIES = {
    "a lane after the whole": "r.x = v.y; v = v.wzyx + 1u; r.y = v.y;",
    "the whole after a lane": "r = v; v.z = i; r += v * 3u;",
    "any lane": "v.x = 5u; r.x = v.x; v[i] = 9u; r.y = v.x; r.z = v[3u - i];",
    "lanes twice": "v.x = i; v.y = 2u; v.x = v.y + v.z; v.z = v.x; v.w = 1u; r = v;",
    "a lane in a loop": "for (uint k = 0u; k < i; k++) { r.x += v.y; v.y = r.x + k; } r.w = v.y;",
    "a member": "r.x = p.a.y; p.a = v; r.y = p.a.y; p.b[i & 1u] = 3u; r.z = p.b[1];",
    "the struct": "r.x = p.a.y + p.b[0]; p = Pair(v, uint[2](4u, i)); r.y = p.a.y + p.b[0];",
    "a call": "r.x = shared_by_calls.y + v.x; bump(v.x); r.y = shared_by_calls.y + v.x;",
    "two results": "r.x = v.x; r.y = uaddCarry(v.y, ~i, v.x); r.z = v.x;",
    "a pointer operand": "float w = 2.0; r.x = uint(w); modf(float(i) + 5.5, w); r.y = uint(w);",
}


@pytest.mark.parametrize("case", BODIES)
def test_a_load_sees_the_last_store(hone, compile_glsl, case):
    module = compile_glsl(SHADER % BODIES[case], "a.comp")
    hone("opt", "--validate", module, "-o", "out.spv")
    checked = hone("check", module, "out.spv")
    assert "1 same, 0 different" in checked.stdout + checked.stderr


MODULE = """
OpCapability Shader
OpCapability GroupNonUniform
OpExtension "SPV_KHR_non_semantic_info"
%%set = OpExtInstImport "NonSemantic.Anything"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %%main "main"
OpExecutionMode %%main LocalSize 1 1 1
%%void = OpTypeVoid
%%signature = OpTypeFunction %%void
%%bool = OpTypeBool
%%uint = OpTypeInt 32 0
%%pointer = OpTypePointer Function %%uint
%%u = OpConstant %%uint 3
%%b = OpUndef %%bool
%%main = OpFunction %%void None %%signature
%%start = OpLabel
%%local = OpVariable %%pointer Function
%%record = OpExtInst %%void %%set 1
%%early = OpIAdd %%uint %%u %%u
OpSelectionMerge %%end None
OpBranchConditional %%b %%arm %%end
%%unreached = OpLabel
%%lost = OpIAdd %%uint %%u %%u
OpReturn
%%arm = OpLabel
%%inside = OpIAdd %%uint %%u %%u
OpBranch %%end
%%end = OpLabel
%s
%%late = OpIAdd %%uint %%u %%u
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize(
    "use", ["%x = OpIMul %uint %u {}", "%x = OpNot %uint {}", "OpStore %local {}"]
)
def test_an_operand_must_dominate_its_use(hone, assemble, use):
    hone("opt", assemble(MODULE % use.format("%early")), "-o", "out.spv")
    for wrong in ("%inside", "%lost", "%late"):
        refused = hone("opt", assemble(MODULE % use.format(wrong)), "-o", "out.spv", status=1)
        assert "does not dominate" in refused.stderr


def test_a_record_is_no_operand_of_code(hone, assemble):
    use = "%x = OpGroupNonUniformElect %bool {}"
    hone("opt", assemble(MODULE % use.format("%u")), "-o", "out.spv")
    refused = hone("opt", assemble(MODULE % use.format("%record")), "-o", "out.spv", status=1)
    assert "not a value" in refused.stderr


FAULTS = {
    "%x = OpCompositeExtract %uint %u 0": "do not fit",
    "%x = OpIAdd %bool %b %b": "do not fit",
    "%x = OpLoad %bool %local": "do not fit",
    "%x = OpIAdd %uint %u %uint": "not a value",
    "%x = OpVariable %pointer Function": "out of place",
    "OpBranch %nowhere\n%next = OpLabel": "never defined",
    "OpBranch %u\n%next = OpLabel": "not a block",
    "OpBranchConditional %u %next %next\n%next = OpLabel": "do not fit",
    "OpSelectionMerge %next None\nOpBranch %next\n%next = OpLabel": "a selection must end",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_usual_instruction_is_checked_like_any_other(hone, assemble, fault):
    refused = hone("opt", assemble(MODULE % fault), "-o", "out.spv", status=1)
    assert FAULTS[fault] in refused.stderr


def with_global(line):
    types = "%pair = OpTypeVector %uint 2\n%private = OpTypePointer Private %uint\n"
    return (MODULE % "").replace("%main = ", f"{types}{line}\n%main = ")


GLOBAL_FAULTS = {
    "%x = OpVariable %private Input": "storage class does not fit",
    "%x = OpVariable %pointer Function": "storage class does not fit",
    "%x = OpVariable %uint Private": "storage class does not fit",
    "%x = OpConstantComposite %pair %u %u %u": "do not fit",
    "%x = OpConstantComposite %pair %u %b": "do not fit",
    "%x = OpConstantComposite %pair %u %uint": "not a value",
    "%x = OpConstantComposite %pair %u %early": "before its definition",
}


@pytest.mark.parametrize("fault", GLOBAL_FAULTS)
def test_a_usual_global_is_checked_like_any_other(hone, assemble, fault):
    refused = hone("opt", assemble(with_global(fault)), "-o", "out.spv", status=1)
    assert GLOBAL_FAULTS[fault] in refused.stderr
