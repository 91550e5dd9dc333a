"""Missing permissions, and each limit under a cap on memory. test_frame.py has the full disk,
interrupts, links and odd names."""

import os
import resource
import subprocess
from array import array

import pytest

MIB = 1 << 20
# Root may read and write anything unless it gives that right up.
AS_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.geteuid() == 0)

HEAD = """OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%bool = OpTypeBool
%maybe = OpSpecConstantTrue %bool
%signature = OpTypeFunction %void
%main = OpFunction %void None %signature
"""


def nested(depth):
    enter = "%h{0} = OpLabel OpSelectionMerge %m{0} None OpBranchConditional %maybe %h{1} %m{0}\n"
    return (
        HEAD
        + "".join(enter.format(level, level + 1) for level in range(depth))
        + f"%h{depth} = OpLabel\n"
        + "".join(f"OpBranch %m{level} %m{level} = OpLabel\n" for level in reversed(range(depth)))
        + "OpReturn OpFunctionEnd\n"
    )


def with_bound(module, bound):
    words = array("I", module)
    words[3] = bound
    return words.tobytes()


def capped(mebibytes=64):
    """Also caps the stack, and CPU time so that a hang ends."""

    def apply():
        for kind, limit in [
            (resource.RLIMIT_AS, mebibytes * MIB),
            (resource.RLIMIT_STACK, MIB // 4),
            (resource.RLIMIT_CPU, 10),
        ]:
            resource.setrlimit(kind, (limit, limit))

    return {"preexec_fn": apply}


@pytest.fixture
def as_user(program, tmp_path, module):
    """Runs a `hone opt` that must fail, beside in/a.spv and in/sub/b.spv, and gives its errors."""
    (tmp_path / "in/sub").mkdir(parents=True)
    for name in ("in/a.spv", "in/sub/b.spv"):
        (tmp_path / name).write_bytes(module)

    def run(*arguments):
        command = [*AS_USER, program, "opt", *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert result.returncode == 1, result.stderr
        return result.stderr

    return run


def test_an_unwritable_folder_keeps_what_it_holds(as_user, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "a.spv").write_bytes(b"precious")
    out.chmod(0o555)
    errors = as_user("in", "-o", "out")
    assert "cannot write out/a.spv: Permission denied" in errors
    assert "cannot write out/sub/b.spv: Permission denied" in errors
    assert "the folder out/new: Permission denied" in as_user("in", "-o", "out/new")
    assert [(path.name, path.read_bytes()) for path in out.iterdir()] == [("a.spv", b"precious")]


@pytest.mark.parametrize("locked", ["in/sub", "in/sub/b.spv"])
def test_an_unreadable_input_stops_no_other(as_user, tmp_path, locked):
    (tmp_path / locked).chmod(0)
    errors = as_user("in", "-o", "out")
    (tmp_path / locked).chmod(0o700)
    assert errors.startswith(f"hone: {locked}") and "Permission denied" in errors
    assert os.listdir(tmp_path / "out") == ["a.spv"]


def test_a_loop_of_links_as_input_or_output(hone, tmp_path, module):
    (tmp_path / "a.spv").write_bytes(module)
    (tmp_path / "loop.spv").symlink_to("loop.spv")
    for source, target in [("loop.spv", "b.spv"), ("a.spv", "loop.spv")]:
        errors = hone("opt", source, "-o", target, status=1).stderr
        assert "loop.spv" in errors and "Too many levels" in errors
    assert sorted(os.listdir(tmp_path)) == ["a.spv", "loop.spv"]


@pytest.mark.release_only
class TestUnderACapOnMemory:
    def test_a_file_over_256_mib(self, hone, tmp_path, module):
        (tmp_path / "huge.spv").write_bytes(module)
        for size in (256 * MIB + 4, 1 << 36):
            os.truncate(tmp_path / "huge.spv", size)
            result = hone("opt", "huge.spv", "-o", "out", status=1, **capped())
            assert "huge.spv: the file is over the limit of 256 MiB" in result.stderr

    def test_a_stream_without_end(self, hone):
        assert "limit of 256" in hone("opt", "/dev/zero", "-o", "x", status=1, **capped(900)).stderr
        assert "out of memory" in hone("opt", "/dev/zero", "-o", "x", status=1, **capped()).stderr

    @pytest.mark.parametrize("bound", [0x400000, 0xFFFFFFFF])
    def test_an_id_bound_over_the_limit(self, hone, tmp_path, module, bound):
        (tmp_path / "a.spv").write_bytes(with_bound(module, bound))
        result = hone("opt", "a.spv", "-o", "out", status=1, **capped())
        assert f"word 3: the id bound {bound} is over the limit of 4194303" in result.stderr

    def test_the_highest_id_bound(self, hone, tmp_path, module, validate):
        (tmp_path / "a.spv").write_bytes(with_bound(module, 0x3FFFFF))
        hone("opt", "a.spv", "-o", "out", **capped(512))
        validate(tmp_path / "out")

    def test_nesting(self, hone, assemble):
        hone("opt", assemble(nested(1023)), "-o", "out", **capped())
        for depth in (1024, 30000):
            result = hone("opt", assemble(nested(depth)), "-o", "out", status=1, **capped())
            assert "nests deeper than the limit of 1023" in result.stderr

    def test_running_out_fails_only_the_shaders_that_need_more(self, hone, tmp_path, module):
        (tmp_path / "in").mkdir()
        for index in range(100):
            (tmp_path / f"in/{index:02}.spv").write_bytes(module)
            os.truncate(tmp_path / f"in/{index:02}.spv", 200 * MIB if index % 2 else len(module))

        def limit():
            capped()["preexec_fn"]()
            resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

        result = hone("opt", "-j1", "in", "-o", "out", status=1, preexec_fn=limit)
        assert "50 shaders optimized, 50 failed" in result.stdout
        assert result.stderr.count("out of memory") == 50
