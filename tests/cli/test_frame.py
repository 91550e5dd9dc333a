"""Usage, folders and output, as every command has them; `hone opt` stands for all."""

import os
import pty
import re
import resource
import signal
import stat
import subprocess
import time
from array import array

import pytest


def put(folder, name, data):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def tree(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def optimized(hone, tmp_path, module):
    """What the module, saved as a.spv, becomes."""
    put(tmp_path, "a.spv", module)
    return hone("opt", "a.spv", "-o", "-", binary=True).stdout


def test_every_command_has_help_with_examples(hone):
    commands = re.findall(r"^  (\w+)  +[A-Z]", hone("--help").stdout, re.M)
    assert {"opt", "stats", "report"} <= set(commands)
    for command in commands:
        text = hone(command, "--help").stdout
        assert text.startswith(f"Usage: hone {command} ")
        assert f"  hone {command}" in text.split("Examples:")[1]
        assert hone("help", command).stdout == text


def test_version(hone):
    assert re.fullmatch(r"hone \d+\.\d+\.\d+\n", hone("--version").stdout)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Usage: hone"),
        ("optimise", "unknown command 'optimise'"),
        ("opt -o x", "too few arguments"),
        ("opt a.spv", "no output"),
        ("opt a.spv -o x --frobnicate", "--frobnicate"),
        ("opt a.spv -o x -O3", "not -O3"),
        ("opt a.spv -o x -j-1", "-j takes a number"),
        ("opt a.spv -o x --bisect=1x", "--bisect takes a number"),
        ("opt a.spv -o x --float loose", "not 'loose'"),
        ("opt a.spv -o x --disable=undef,nonesuch", "nonesuch"),
        ("opt a.spv -o x --target-env vulkan9", "vulkan9"),
        ("opt a.spv -o x --spec 3", "ID=VALUE"),
        ("opt a.spv -o x --stage pixel", "unknown stage"),
        ("opt a.spv b.spv -o -", "name a folder"),
        ("stats a.spv --format xml", "unknown format"),
        ("stats a.spv --target gcn", "unknown target"),
        ("report a b c", "unexpected argument 'c'"),
    ],
)
def test_bad_usage(hone, tmp_path, line, message):
    result = hone(*line.split(), status=2)
    assert message in result.stderr
    assert not result.stdout and not tree(tmp_path)


def test_streams_and_byte_order(hone, module, optimized):
    swapped = array("I", module)
    swapped.byteswap()
    for data in (module, swapped.tobytes()):
        assert hone("opt", "-", "-o", "-", input=data, binary=True).stdout == optimized


def test_input_longer_than_one_read(hone, tmp_path, compile_glsl):
    source = "#version 450\n" + "// padding\n" * 20000 + "void main() {}"
    data = compile_glsl(source, "long.comp", "-g").read_bytes()
    from_file = hone("opt", "-O0", "long.comp.spv", "-o", "-", binary=True).stdout
    assert from_file.count(b"padding") == 20000
    assert hone("opt", "-O0", "-", "-o", "-", input=data, binary=True).stdout == from_file


def test_output_over_the_input_keeps_its_mode(hone, tmp_path, optimized):
    (tmp_path / "a.spv").chmod(0o640)
    assert hone("opt", "a.spv", "-o", "a.spv").stdout == ""
    assert tree(tmp_path) == {"a.spv": optimized}
    assert stat.S_IMODE((tmp_path / "a.spv").stat().st_mode) == 0o640


def test_output_through_a_link(hone, tmp_path, optimized):
    (tmp_path / "link.spv").symlink_to("new/real.spv")
    for _ in ("dangling", "standing"):
        hone("opt", "a.spv", "-o", "link.spv")
        assert (tmp_path / "link.spv").is_symlink()
        assert (tmp_path / "new/real.spv").read_bytes() == optimized


def test_output_to_a_pipe(hone, tmp_path, optimized):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    hone("opt", "a.spv", "-o", "pipe")
    assert os.read(reader, 1 << 16) == optimized
    os.close(reader)


def test_output_to_the_null_device(hone, tmp_path, module):
    put(tmp_path, "in/a.spv", module)
    hone("opt", "in/a.spv", "-o", os.devnull)
    assert "1 shader optimized" in hone("opt", "in", "-o", os.devnull).stdout
    assert list(tree(tmp_path)) == ["in/a.spv"]


@pytest.mark.parametrize(
    ("data", "message"), [(b"", "word 0"), (b"not a shader", "word 0"), (None, "word ")]
)
def test_bad_input_leaves_the_output_alone(hone, tmp_path, module, data, message):
    put(tmp_path, "bad.spv", module[:200] if data is None else data)
    output = put(tmp_path, "out.spv", b"precious")
    assert f"bad.spv: {message}" in hone("opt", "bad.spv", "-o", output, status=1).stderr
    assert output.read_bytes() == b"precious"


def test_missing_and_oversized_inputs(hone, tmp_path):
    assert "gone.spv: cannot read: No such" in hone("opt", "gone.spv", "-o", "x", status=1).stderr
    os.truncate(put(tmp_path, "huge.spv", b""), (256 << 20) + 4)
    assert "limit of 256 MiB" in hone("opt", "huge.spv", "-o", "x", status=1).stderr


def test_a_full_disk_leaves_the_old_file(hone, tmp_path, module):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    put(tmp_path, "in/a.spv", module)
    put(tmp_path, "out/a.spv", b"precious")
    result = hone("opt", "in", "-o", "out", status=1, preexec_fn=limit_files)
    assert "cannot write out/a.spv: File too large" in result.stderr
    assert tree(tmp_path / "out") == {"a.spv": b"precious"}


def test_a_full_standard_output_fails(program, tmp_path, module):
    with open("/dev/full", "wb") as full:
        command = [program, "stats", put(tmp_path, "a.spv", module)]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1 and b"No space left" in result.stderr


def test_a_file_where_a_folder_should_be(hone, tmp_path, module):
    put(tmp_path, "in/a.spv", module)
    put(tmp_path, "out", b"precious")
    assert "cannot make the folder out" in hone("opt", "in", "-o", "out", status=1).stderr
    assert "Not a directory" in hone("opt", "in/a.spv", "-o", "out/a.spv", status=1).stderr
    assert (tmp_path / "out").read_bytes() == b"precious"


def test_odd_names_links_and_loops(hone, tmp_path, module, optimized):
    names = ["a b.spv", "-o.spv", "new\nline.spv", "\udcff.spv", "x" * 251 + ".spv", "d.spv/e.spv"]
    for name in names:
        put(tmp_path / "in", name, module)
    put(tmp_path, "in/notes.txt", b"not a shader")
    put(tmp_path, "elsewhere/far.spv", module)
    (tmp_path / "in/d.spv/up").symlink_to("..")
    (tmp_path / "in/self").symlink_to("self")
    (tmp_path / "in/linked").symlink_to("../elsewhere")
    os.mkfifo(tmp_path / "in/pipe.spv")
    assert "7 shaders optimized, 0 failed" in hone("opt", "in/", "-o", "deep/out").stdout
    assert tree(tmp_path / "deep/out") == dict.fromkeys([*names, "linked/far.spv"], optimized)


def test_one_bad_file_stops_no_other_at_any_thread_count(hone, tmp_path, module, optimized):
    for index in range(40):
        put(tmp_path, f"in/{index:02}.spv", module if index % 4 else module[: 100 + 8 * index])
    one, many = (hone("opt", "in", j, "-o", j[1:], status=1) for j in ("-j1", "-j8"))
    assert one.stderr == many.stderr
    assert re.findall(r"in/(\d+)", one.stderr) == [f"{index:02}" for index in range(0, 40, 4)]
    assert "30 shaders optimized, 10 failed" in many.stdout
    expected = {f"{index:02}.spv": optimized for index in range(40) if index % 4}
    assert tree(tmp_path / "j1") == tree(tmp_path / "j8") == expected


def test_an_output_folder_inside_the_input_is_not_read(hone, tmp_path, optimized):
    for _ in range(2):
        hone("opt", ".", "-o", "out")
    assert tree(tmp_path / "out") == {"a.spv": optimized}


def test_a_folder_without_shaders_fails(hone, tmp_path):
    put(tmp_path, "in/notes.txt", b"")
    assert "in: no shaders found" in hone("opt", "in", "-o", "out", status=1).stderr


def test_two_inputs_never_share_an_output(hone, tmp_path, module):
    for name in ("one/a.spv", "two/a.spv"):
        put(tmp_path, name, module)
    result = hone("opt", "one", "two", "-o", "out", status=1)
    assert "one/a.spv and two/a.spv would be written to one file" in result.stderr
    assert not (tmp_path / "out").exists()


@pytest.fixture
def many_files(tmp_path, module):
    first = put(tmp_path, "in/0.spv", module)
    for index in range(1, 3000):
        os.link(first, tmp_path / f"in/{index}.spv")


@pytest.mark.usefixtures("many_files")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_only_whole_files(program, tmp_path, optimized, number):
    # The last input is a pipe that nobody writes to, so the run cannot end before the signal.
    os.mkfifo(tmp_path / "never.spv")
    process = subprocess.Popen(
        [program, "opt", "-j4", "in", "never.spv", "-o", "out"],
        cwd=tmp_path,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    while not (tmp_path / "out/0.spv").exists() and process.poll() is None:
        time.sleep(0.001)
    process.send_signal(number)
    assert process.wait(timeout=60) == -number
    written = tree(tmp_path / "out")
    assert set(written.values()) == {optimized}
    assert all(name.endswith(".spv") for name in written)


def test_a_terminal_gets_a_progress_bar(program, tmp_path, optimized, module):
    os.mkfifo(tmp_path / "slow.spv")
    screen, terminal = pty.openpty()
    command = [program, "opt", "-j1", "slow.spv", "a.spv", "-o", "out"]
    process = subprocess.Popen(command, cwd=tmp_path, stdout=terminal, stderr=terminal)
    with open(tmp_path / "slow.spv", "wb") as pipe:
        time.sleep(0.2)  # A run that ends at once shows no bar.
        pipe.write(module)
    assert process.wait(timeout=60) == 0
    shown = b""
    while b"\n" not in shown:
        shown += os.read(screen, 4096)
    assert re.match(rb"\r\[#{15}\.{15}\] 1/2.*\r\x1b\[K2 shaders optimized", shown)
    assert (tmp_path / "out/slow.spv").read_bytes() == optimized
    os.close(screen)
    os.close(terminal)
