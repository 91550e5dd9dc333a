"""`hone opt` reads and writes small modules in groups. Each still has an outcome of its own."""

import resource

import pytest

SHADER = "#version 450\nlayout(location = 0) out float color;\nvoid main() {{ color = {}.0; }}\n"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_failure_touches_no_neighbour(hone, compile_glsl, tmp_path, threads):
    modules = [compile_glsl(SHADER.format(n), f"{n}.frag") for n in range(3)]
    wanted = [hone("opt", path, "-o", "-", binary=True).stdout for path in modules]
    (tmp_path / "in").mkdir()
    for n in range(40):
        (tmp_path / f"in/{n:02}.spv").write_bytes(modules[n % 3].read_bytes())
    (tmp_path / "in/05.spv").write_bytes(modules[0].read_bytes()[:-8])
    (tmp_path / "in/20.spv").unlink()
    (tmp_path / "in/20.frag").write_text(SHADER.format(2))
    (tmp_path / "out/03.spv").mkdir(parents=True)

    result = hone("opt", f"-j{threads}", "in", "-o", "out", status=1)
    assert "38 shaders optimized, 2 failed" in result.stdout
    unwritten, truncated = result.stderr.splitlines()
    assert "in/03.spv: cannot write out/03.spv" in unwritten
    assert "in/05.spv" in truncated and "truncated" in truncated
    assert not (tmp_path / "out/05.spv").exists()
    assert (tmp_path / "out/20.frag.spv").exists()
    for n in set(range(40)) - {3, 5, 20}:
        assert (tmp_path / f"out/{n:02}.spv").read_bytes() == wanted[n % 3]


def test_large_and_small_modules_keep_their_own_results(hone, compile_glsl, tmp_path):
    steps = "0.0; color = gl_FragCoord.x; " + "color = sin(color) * color; " * 1000 + "color += {}"
    for n in range(6):
        source = SHADER.format(n if n % 3 == 0 else steps.format(n))
        module = compile_glsl(source, f"in/{n}.frag")
        assert (module.stat().st_size > 64 << 10) == (n % 3 != 0)
    hone("opt", "-j1", "in", "-o", "out")
    for n in range(6):
        alone = hone("opt", f"in/{n}.frag.spv", "-o", "-", binary=True).stdout
        assert (tmp_path / f"out/{n}.frag.spv").read_bytes() == alone


def test_a_full_disk_leaves_a_new_folder_empty(hone, compile_glsl, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    compile_glsl(SHADER.format(1), "in/a.frag")
    result = hone("opt", "in", "-o", "out", status=1, preexec_fn=limit_files)
    assert "cannot write out/a.frag.spv: File too large" in result.stderr
    assert not list((tmp_path / "out").iterdir())
