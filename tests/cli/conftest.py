"""Fixtures for the tests that drive the hone program.

The program is $HONE, or build/hone. spirv-as, spirv-dis, spirv-val and glslang come from PATH.
"""

import json
import os
import subprocess
import urllib.parse
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HONE", ROOT / "build" / "hone")).resolve()
TIMEOUT = 120


def pytest_addoption(parser):
    parser.addoption("--bless", action="store_true", help="rewrite the pass tests' expected output")


def tool(*command, stdin=None):
    """Runs a program that must succeed, and returns what it printed."""
    result = subprocess.run(
        [str(word) for word in command], input=stdin, capture_output=True, timeout=TIMEOUT
    )
    assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
    return result.stdout


@pytest.fixture(scope="session")
def root():
    """The project's folder."""
    return ROOT


@pytest.fixture(scope="session")
def program():
    """The path of the program under test."""
    return PROGRAM


@pytest.fixture
def hone(tmp_path):
    """hone("opt", path, "-o", "out.spv", status=0) runs in tmp_path and checks the exit status.

    Returns the CompletedProcess. Its streams are text unless binary=True. status=None accepts
    any exit, but no signal.
    """

    def run(*arguments, status=0, binary=False, **keywords):
        keywords.setdefault("cwd", tmp_path)
        if not binary:
            keywords.update(encoding="utf-8", errors="surrogateescape")
        result = subprocess.run(
            [PROGRAM, *map(str, arguments)], capture_output=True, timeout=TIMEOUT, **keywords
        )
        assert result.returncode >= 0, result.stderr
        assert status in (None, result.returncode), (result.stdout, result.stderr)
        return result

    return run


@pytest.fixture
def spirv_opt(tmp_path):
    """spirv_opt(*arguments, status=0) runs hone-spirv-opt in tmp_path. Its streams are bytes."""

    def run(*arguments, status=0, stdin=b"", program=None):
        command = [program or PROGRAM.with_name("hone-spirv-opt"), *map(str, arguments)]
        result = subprocess.run(
            command, input=stdin, capture_output=True, timeout=TIMEOUT, cwd=tmp_path
        )
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def transform(spirv_opt, validate, disassemble, tmp_path):
    """transform(path, *flags) gives the text of hone-spirv-opt's out.spv, which must be valid."""

    def run(path, *flags):
        assert spirv_opt(*flags, "--validate-after-all", path, "-o", "out.spv").stderr == b""
        validate(tmp_path / "out.spv")
        return disassemble(tmp_path / "out.spv")

    return run


@pytest.fixture
def assemble(tmp_path):
    """assemble(text, name="a.spv", env="spv1.3") gives the path of a module in tmp_path."""

    def run(text, name="a.spv", env="spv1.3"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        tool("spirv-as", "--target-env", env, "-o", path, "-", stdin=text.encode())
        return path

    return run


@pytest.fixture
def compile_glsl(tmp_path):
    """compile_glsl(source, "a.frag", *flags) gives the path of a.frag.spv, unoptimized."""

    def run(source, name="a.frag", *flags):
        path = tmp_path / f"{name}.spv"
        path.parent.mkdir(parents=True, exist_ok=True)
        stage = name.rsplit(".", 1)[1]
        command = ["glslang", "-V", "-Od", "--stdin", "-S", stage, *flags, "-o", path]
        tool(*command, stdin=source.encode())
        return path

    return run


@pytest.fixture(scope="session")
def validate():
    """validate(path) fails the test unless spirv-val accepts the module."""
    return lambda path, env="vulkan1.3": tool(
        "spirv-val", "--target-env", env, "--scalar-block-layout", path
    )


@pytest.fixture(scope="session")
def disassemble():
    """disassemble(path) gives the module's assembly text."""
    return lambda path: tool("spirv-dis", "--no-header", path).decode()


@pytest.fixture(scope="session")
def module():
    """The bytes of a small fragment shader, unoptimized."""
    source = ROOT / "examples" / "shaders" / "uber.frag"
    return tool(PROGRAM, "opt", "-O0", source, "-o", "-")


@pytest.fixture
def stats(hone):
    """stats(*arguments) gives the rows of `hone stats` as dictionaries."""

    def run(*arguments, status=0):
        printed = hone("stats", "--format=json", *arguments, status=status).stdout
        return json.loads(printed)["shaders"]

    return run


@pytest.fixture
def browse(tmp_path):
    """browse(page, script) runs a function body in the loaded page, and gives what it returns."""

    def run(page, script):
        probe = (
            "<script>let answer;"
            f"try {{ answer = (() => {{ {script} }})(); }}"
            "catch (error) { answer = `${error}`; }"
            "document.body.textContent = `@@${encodeURIComponent(JSON.stringify(answer))}@@`;"
            "</script></body>"
        )
        probed = tmp_path / "probed.html"
        probed.write_text(page.read_text().replace("</body>", probe))
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--dump-dom"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        dom = tool("chromium", *flags, f"--user-data-dir={tmp_path}/profile", probed.as_uri())
        return json.loads(urllib.parse.unquote(dom.decode().split("@@")[1]))

    return run
