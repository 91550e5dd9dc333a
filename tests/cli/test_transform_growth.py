"""Passes of hone-spirv-opt on shapes that once took a square of time."""

import re

HEAD = ["OpCapability Shader", "OpMemoryModel Logical GLSL450"]
TYPES = ["%void = OpTypeVoid", "%fn = OpTypeFunction %void", "%float = OpTypeFloat 32"]


def function(name, *body):
    start = [f"%{name} = OpFunction %void None %fn", f"%{name}_start = OpLabel"]
    return [*start, *body, "OpReturn", "OpFunctionEnd"]


def test_each_entry_point_lists_what_its_part_of_a_shared_chain_uses(assemble, transform):
    count = 150  # over two words of entry points
    names = [f"%v{i}" for i in range(count)]
    lines = HEAD + [f'OpEntryPoint GLCompute %e{i} "e{i}" {" ".join(names)}' for i in range(count)]
    lines += [f"OpExecutionMode %e{i} LocalSize 1 1 1" for i in range(count)]
    lines += [f'OpName {name} "{name[1:]}"' for name in names]
    lines += [*TYPES, "%pointer = OpTypePointer Private %float"]
    lines += [f"{name} = OpVariable %pointer Private" for name in names]
    for i in range(count):
        calls = [f"%c{i}_{k} = OpFunctionCall %void %f{k}" for k in (i - 2, i - 1) if k >= 0]
        lines += function(f"f{i}", f"%l{i} = OpLoad %float %v{i}", *calls)
        lines += function(f"e{i}", f"%c{i} = OpFunctionCall %void %f{i}")
    text = transform(
        assemble("\n".join(lines), env="spv1.4"), "--remove-unused-interface-variables"
    )
    listed = [line.split() for line in re.findall(r'OpEntryPoint .*" (.*)', text)]
    assert listed == [names[: i + 1] for i in range(count)]


def test_each_member_of_a_wide_struct_keeps_its_name_binding_and_decoration(assemble, transform):
    count = 2000
    lines = [*HEAD, 'OpEntryPoint GLCompute %main "main"', "OpExecutionMode %main LocalSize 1 1 1"]
    lines += ['OpName %all "all"', *(f'OpMemberName %wide {i} "m{i}"' for i in range(count))]
    lines += ["OpDecorate %all DescriptorSet 0", "OpDecorate %all Binding 5"]
    lines += [f"OpMemberDecorate %wide {i} RelaxedPrecision" for i in range(0, count, 7)]
    lines += [*TYPES, "%sampler = OpTypeSampler", "%wide = OpTypeStruct" + " %sampler" * count]
    lines += ["%pointer = OpTypePointer UniformConstant %wide"]
    lines += ["%all = OpVariable %pointer UniformConstant", *function("main")]
    flags = ["--descriptor-scalar-replacement", "--eliminate-dead-const", "--preserve-bindings"]
    text = transform(assemble("\n".join(lines)), *flags)
    bindings = re.findall(r"%all_m(\d+) Binding (\d+)", text)
    assert bindings == [(str(i), str(5 + i)) for i in range(count)]
    assert re.findall(r"%all_m(\d+) Relaxed", text) == [str(i) for i in range(0, count, 7)]
